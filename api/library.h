/* The inside of akc.h's handles, for the files that implement it.
 *
 * Those that run code see the runtime's private headers, and those that compile it the compiler's, but none sees both.
 */
#ifndef AKC_API_LIBRARY_H
#define AKC_API_LIBRARY_H

#include <pthread.h>
#include <string.h>

#include "api/akc.h"
#include "frontend/boundary.h"
#include "runtime/runtime.h"

/* ---- errors.c. Each records the thread's last error, and returns its status. */

akc_status record_error(akc_error error);
akc_status record_usage(const char *format, ...) __attribute__((format(printf, 1, 2)));
akc_status record_no_gpu(const char *why);
akc_status record_no_memory(void);
akc_status record_interrupt(void);

/* ---- pile.c: memory that is freed all at once. Unlike an arena it starts on the stack, and it can give NULL. */

typedef struct PileBlock PileBlock;

typedef struct {
    char *next, *end;
    PileBlock *blocks;
} Pile;

void *pile_grow(Pile *pile, size_t bytes);
void pile_free(Pile *pile);
/* With a NUL after it. */
char *pile_string(Pile *pile, const char *text, size_t length);

/* The memory is not cleared. */
static inline void *pile_take(Pile *pile, size_t bytes) {
    bytes = (bytes + 15) & ~(size_t)15;
    if (!pile->next || bytes > (size_t)(pile->end - pile->next)) return pile_grow(pile, bytes);
    pile->next += bytes;
    return pile->next - bytes;
}

/* ---- Handles */

/* A function's code for one set of argument types. */
typedef struct Version {
    struct Version *next;
    Pile pile;
    Boundary boundary;
    struct Compilation *compilation;
    AkcProgram program;
    AkcEntryFn entry;
    AkcCompiler compiler;
    AkcPlacement placement;
    int word_count;
    bool is_brief;  /* it has no loop, and calls nothing that may have one */
    bool is_scalar; /* it is brief too, takes numbers alone, and gives a number or None */

    pthread_mutex_t lock; /* for kernels that are generated when a run first wants them */
    AkcProgram with_kernels;
    void *gpu_module;
} Version;

struct akc_function {
    akc_function *next;
    akc_module *module;
    const char *name; /* NULL for the top level */
    _Atomic(Version *) versions;
};

struct akc_module {
    Pile pile;
    akc_source *sources;
    int source_count;
    akc_options options; /* with no default left but the architecture's */
    double least_saving;
    _Atomic(akc_function *) functions;
};

/* One call, or one request for a stage's text. */
typedef struct {
    akc_function *function;
    akc_call_options options;
    akc_value given; /* as Boundary has it */
    Form form;
    uint32_t array_flags; /* of all its arrays together */
    int array_count, list_count;
    Pile pile;
} Call;

/* Room on the stack, which is all that most calls need. */
typedef struct {
    akc_value parts[PART_COUNT], launch[LAUNCH_NUMBERS];
    _Alignas(16) char pile[4096];
} Room;

/* ---- call.c */

/* The call has its function already. The caller frees its pile, whatever the status. */
akc_status start_call(Call *call, Room *room, const akc_value *items, size_t count, const akc_call_options *given);

/* ---- scalars.c */

bool takes_short_cut(const Version *version);
/* Makes the call if a scalar version fits it and raises nothing. Otherwise it has had no effect. */
bool call_by_short_cut(const akc_function *function, const akc_value *arguments, size_t count,
                       const akc_call_options *options, akc_value *result);

/* ---- outwards.c */

/* The text has a NUL after it. Returns false if there is no memory. */
bool make_text(const char *text, size_t length, akc_value *value);

/* ---- forms.c */

/* Checks the values, and fills in their form and their counts. Each number and string has its value in its form. */
akc_status describe_call(Call *call);
/* Whether code that was compiled for `kept` takes such values. */
bool form_admits(const Form *kept, const Form *fresh);
bool copy_form(Pile *pile, Form *to, const Form *from);
int form_words(const Form *form);

/* Which arguments are compiled in, when a function does not compile without them. */
typedef enum { FIX_NOTHING, FIX_SETTINGS, FIX_INTEGERS, FIX_LEVELS } Fixing;
/* Returns whether it made anything constant that was not. */
bool fix_constants(Form *given, Fixing level);

/* ---- versions.c */

akc_status find_version(Call *call, Version **version);
void version_free(Version *version);

/* ---- module.c */

/* Copies a struct that starts with its size, which may be that of an older or a newer akc.h. */
akc_status read_options(void *to, size_t size, const void *from);

#endif
