/* libakc: compile Python source for the CPU and the GPU, and call it.
 *
 *     akc_compile(&source, 1, NULL, &module);
 *     akc_lookup(module, "scale", &function);
 *     akc_call(function, arguments, 2, NULL, &result);
 *
 * A function is compiled at its first call with each set of argument types. Any number of threads may compile and call
 * at once, on one module or on several. The library never ends the process. A function that fails returns a status
 * other than AKC_OK, and leaves the reason in akc_last_error().
 *
 * An options struct starts with its own size, so that later versions can add fields. Zero is each field's default, and
 * a NULL pointer to options asks for all the defaults. Enumerations may gain members. */
#ifndef AKC_H
#define AKC_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* "MAJOR.MINOR.PATCH" */
const char *akc_version(void);

/* ---- Errors */

typedef enum {
    AKC_OK = 0,
    AKC_COMPILE_ERROR = 1, /* the source is wrong, or is outside the subset */
    AKC_USAGE_ERROR = 2,   /* the request is wrong */
    AKC_DEVICE_ERROR = 3,  /* the GPU cannot be used */
    AKC_RAISED = 4,        /* the program raised an exception, which may be SystemExit or KeyboardInterrupt */
    AKC_OUT_OF_MEMORY = 5,
    AKC_INTERNAL_ERROR = 6, /* a bug in akc */
} akc_status;

/* No string is NULL. */
typedef struct {
    akc_status status;
    int exit_status;     /* the one that the akc command would give */
    const char *kind;    /* Python's name for the exception, or "" */
    const char *message; /* what str() of the exception would give */
    const char *report;  /* whole lines: "FILE:LINE:COL: error: ...", the source line, the calls and a hint */
} akc_error;

/* The calling thread's last failure. It lasts until that thread's next one. */
const akc_error *akc_last_error(void);

/* ---- Values */

typedef enum {
    AKC_NONE = 0,
    AKC_NUMBER = 1,
    AKC_ARRAY = 2,
    AKC_STRING = 3,
    AKC_TUPLE = 4,
    AKC_LIST = 5,
    AKC_DICT = 6,       /* its items are a key, a value, a key and so on; the keys are compiled in */
    AKC_EXPRESSION = 7, /* an argument only: Python text, such as a function's name, evaluated in the main module */
} akc_kind;

typedef enum {
    AKC_B8 = 0, /* bool */
    AKC_I8 = 1,
    AKC_I16 = 2,
    AKC_I32 = 3,
    AKC_I64 = 4,
    AKC_U8 = 5,
    AKC_U16 = 6,
    AKC_U32 = 7,
    AKC_U64 = 8,
    AKC_F16 = 9,
    AKC_F32 = 10,
    AKC_F64 = 11,
    AKC_C64 = 12,
    AKC_C128 = 13,
} akc_dtype;

enum {
    AKC_WEAK = 1 << 0,         /* a number that is Python's bool, int, float or complex, and not NumPy's */
    AKC_READ_ONLY = 1 << 1,    /* an array: code that would write to it raises ValueError */
    AKC_DEVICE_ARRAY = 1 << 2, /* an array that the program sees as one of numba.cuda's */
    AKC_GPU_MEMORY = 1 << 3,   /* an array whose `data` is an address in the first GPU's primary context */
    AKC_JAX = 1 << 4,          /* an array or a number that follows JAX's rules */
    AKC_TYPED = 1 << 5,        /* a list that is a numba.typed.List */
    AKC_FROZEN = 1 << 6,       /* a list that cannot change. Its length is compiled in, and its items may differ */
};

typedef struct akc_value akc_value;

struct akc_value {
    akc_kind kind;
    akc_dtype dtype; /* of a number or an array */
    uint32_t flags;
    int32_t rank; /* of an array */
    /* The caller's own mark on an array or a list. A result that is that list, or a view of that array, has it too. */
    void *owner;
    union {
        int64_t integer; /* a bool or any integer type */
        struct {
            double real, imag;
        } number; /* any float or complex type */
        struct {
            void *data; /* the element at index 0, aligned for its type */
            const int64_t *shape;
            const int64_t *strides; /* in bytes; NULL in an argument for C order */
            void *memory;           /* akc's own: NULL unless it allocated the elements */
        } array;
        struct {
            const char *text; /* UTF-8 */
            size_t length;
        } string; /* also an expression */
        struct {
            const akc_value *items;
            size_t count;
            const char *names;       /* of a named tuple: "Point x y"; else NULL */
            const akc_value *sample; /* of an empty list: a value of its items' type, or NULL */
        } group;                     /* a tuple, a list or a dict */
    } as;
};

/* Frees what a result holds, and makes it None. To keep an item of a result, copy its struct and zero the original. */
void akc_release(akc_value *result);

/* ---- Compiling */

typedef struct akc_module akc_module;
typedef struct akc_function akc_function;

typedef struct {
    const char *text;
    size_t length;      /* 0 if the text ends with a NUL */
    const char *path;   /* for messages, and for finding the files that the main module imports; may be NULL */
    const char *module; /* its name in an `import`, or NULL for the main module. Texts with one name run in order */
} akc_source;

typedef enum { AKC_AUTO = 0, AKC_CPU = 1, AKC_GPU = 2 } akc_device; /* AKC_AUTO obeys $AKC_DEVICE */

enum { AKC_FAST_MATH = 1 << 0, AKC_UNCHECKED = 1 << 1, AKC_CHECK_RACES = 1 << 2, AKC_NO_CACHE = 1 << 3 };

typedef struct {
    size_t size;
    akc_device device;
    uint32_t flags;
    int32_t arch;    /* of GPU code: 90 for sm_90. The default is the GPU present, or else 75 */
    int32_t threads; /* the most that a call may use. The default is all that the process may use */
    /* Takes the compiler's remarks, such as the types that it had to guess, as whole lines. */
    void (*note)(void *context, const char *text);
    void *context;
} akc_options;

/* Copies the sources, of which the first must be the main module's. Their errors are found when they are first used. */
akc_status akc_compile(const akc_source *sources, size_t count, const akc_options *options, akc_module **module);
/* No call may be running. Results outlive their module. NULL is allowed. */
void akc_module_free(akc_module *module);

/* Any callable of the main module; or with a NULL name, its whole top level. It lives as long as the module. */
akc_status akc_lookup(akc_module *module, const char *name, akc_function **function);

/* ---- Calling */

typedef enum { AKC_WILL_COMPILE = 0, AKC_WILL_RUN_LONG = 1 } akc_event;

typedef struct {
    size_t size;
    const char *const *keywords; /* the names of the last `keyword_count` arguments */
    size_t keyword_count;
    int64_t grid[3], block[3], shared_bytes; /* of a kernel's launch */
    int32_t launches;                        /* 1 for a kernel */
    int32_t threads;                         /* as numba.set_num_threads */
    const akc_value *inputs;                 /* each module's top level sees them as the tuple `__inputs__` */
    size_t input_count;
    /* Receives a tuple of the lists with an owner that the call has changed, even if it raised. Release it. */
    akc_value *changed_lists;
    void *context; /* for the two functions below */
    /* Takes what the program prints, on stream 1 or 2, perhaps from several threads. It returns 0, or an errno. */
    int (*write)(void *context, int stream, const char *text, size_t length);
    /* Called ahead of work that is not surely brief. Any result but 0 ends the call with KeyboardInterrupt. */
    int (*notify)(void *context, akc_event event);
} akc_call_options;

/* Runs the top-level statements that the function needs, and then the function. Arrays are used in place, and may
 * overlap. `result` may be NULL; otherwise release it. */
akc_status akc_call(akc_function *function, const akc_value *arguments, size_t count, const akc_call_options *options,
                    akc_value *result);

/* Makes the call that this thread is running, if any, soon raise KeyboardInterrupt. It is for a signal handler, and
 * from then on the library handles SIGURG. */
void akc_interrupt(void);

/* ---- Looking inside. A stage is "tokens", "ast", "ssa", "opt", "llvm", "asm", "llvm-gpu" or "ptx". */

/* The text, as a string to release. The signature is like "f32[:,::1], i64"; with NULL the types are inferred. For the
 * top level, it gives every function. */
akc_status akc_emit(akc_function *function, const char *stage, const char *signature, akc_value *text);
/* The same, for the types of these arguments. */
akc_status akc_emit_call(akc_function *function, const char *stage, const akc_value *arguments, size_t count,
                         const akc_call_options *options, akc_value *text);

#ifdef __cplusplus
}
#endif

#endif
