/* Python's functions of paths. The compiler calls them too, to fold constants and to foresee which file is meant. */
#ifndef AKC_RUNTIME_PATHS_H
#define AKC_RUNTIME_PATHS_H

#include <stdbool.h>
#include <stdint.h>

/* frontend/lib/_paths.py has the same numbers. */
typedef enum {
    AKC_PATH_JOIN, /* the only one that takes a second path */
    AKC_PATH_FOLDER,
    AKC_PATH_NAME,
    AKC_PATH_STEM, /* os.path.splitext's two parts */
    AKC_PATH_EXTENSION,
    AKC_PATH_NORMAL,
    AKC_PATH_TIDY,     /* as pathlib spells a path: like NORMAL, but ".." stays */
    AKC_PATH_PARENT,   /* of a tidy path */
    AKC_PATH_NPY,      /* with the ".npy" that np.save adds */
    AKC_PATH_ESCAPED,  /* so that glob takes it literally */
    AKC_PATH_ABSOLUTE, /* from here on they may depend on the process, or on the files */
    AKC_PATH_HOME,
    AKC_PATH_REAL,
} AkcPathFunction;

/* The caller frees the result, which is NULL if there is no memory. */
char *akc_path_function(AkcPathFunction function, const char *path, const char *other);
/* Whether the result is the same wherever and whenever the program runs. */
bool akc_path_is_settled(AkcPathFunction function, const char *path);
/* A template of one number, filled in. The caller frees it. NULL if it is not valid. */
char *akc_format_number(const char *template, uint64_t word);

#endif
