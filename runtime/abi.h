/* The contract between generated code and the runtime. The back ends know the runtime through this header alone.
 *
 * Every runtime function that generated code calls is a row of calls.def. */
#ifndef AKC_RUNTIME_ABI_H
#define AKC_RUNTIME_ABI_H

#include <stdbool.h>
#include <stdint.h>

/* ---- Objects: buffers, strings and lists share a header and are reference counted. NULL is a valid reference. */

typedef enum {
    AKC_OBJECT_BUFFER,
    AKC_OBJECT_STRING,
    AKC_OBJECT_LIST,
    AKC_OBJECT_ERROR,
    AKC_OBJECT_TAPE,
    AKC_OBJECT_ASCII, /* a string that is known to have a byte for each character, so that indexing it needs no search
                       */
} AkcObjectKind;

#define AKC_IMMORTAL (-1) /* the count of an object that is never freed, such as a string literal */

typedef struct {
    int64_t references; /* changed atomically */
    int64_t kind;
    char *data;
    int64_t length; /* bytes of a buffer or a string (UTF-8, with a NUL after them); items of a list */
} AkcObject;

/* A list item is `width` 8-byte words. Bit k of `reference_mask` says that word k is a reference which the list owns.
 * The functions that add items are told both, since a list is made before its item type is known.
 * Code that may race with an append must load `length` before `data`. */

/* A buffer's `data` is its host copy: 64-byte aligned, never NULL and never moved. With a GPU, the runtime tracks which
 * side holds current data. Host code calls buffer_to_host before it touches `data`, unless `host_access` (the word
 * after the header) already has the bits for that access. */
enum { AKC_ACCESS_READ = 1, AKC_ACCESS_WRITE = 2 };

/* What tape_record is told of each object, one word each. Its numbers follow the last. */
typedef struct {
    AkcObject *object;
    int64_t access;      /* AKC_ACCESS bits */
    int64_t float_bytes; /* of one scalar; 0 unless it is a buffer of floats */
    int64_t begin, end;  /* the bytes that may be written, which can reach beyond the buffer */
} AkcTapeOperand;

typedef struct {
    AkcObject object;
    int64_t host_access;
} AkcBufferHeader;

typedef enum {
    AKC_BOOL,
    AKC_INT8,
    AKC_INT16,
    AKC_INT32,
    AKC_INT64,
    AKC_UINT8,
    AKC_UINT16,
    AKC_UINT32,
    AKC_UINT64,
    AKC_FLOAT16,
    AKC_FLOAT32,
    AKC_FLOAT64,
    AKC_COMPLEX64,
    AKC_COMPLEX128,
} AkcDtype;

/* ---- Words and templates.
 *
 * Where values of any type cross the boundary, each is one 8-byte word: its bits, zero-extended.
 * A template is text with fields, "{K}" or "{K:SPEC}", each of which takes the next word; "{{" and "}}" are braces.
 * SPEC is Python's format specification, and "{K:*}" takes it from a string in the word after the value's.
 * Without one, a field prints as Python's str() does; "{K:}" is format(value, ""), which widens h, f and c. K is:
 *     b bool    i int64    u uint64    d float64    f float32 and h float16 (as NumPy prints them)
 *     z complex128 (two words)    c complex64 (two words)    s string    r string, as repr() gives it */

/* ---- Errors. A function that can fail returns non-zero once the thread holds an error. */

enum { AKC_ERROR_WORDS = 4 };

/* A place where the program can fail. Runtime calls that can fail take the index of one. */
typedef struct {
    const char *kind;     /* the exception's name; NULL where the runtime supplies the kind and message */
    const char *message;  /* a template of at most AKC_ERROR_WORDS words */
    const char *position; /* "FILE:LINE:COL" */
    const char *excerpt;  /* whole lines: the source line, its caret and the inlined calls that led there */
    const char *as_call;  /* whole lines: "called from ..." for this place and those calls */
    const char *hint;     /* or NULL */
} AkcSite;

/* The references that a running function owns. Any of them may be NULL. */
typedef struct AkcFrame {
    struct AkcFrame *outer;
    int64_t slot_count;
    AkcObject *slots[];
} AkcFrame;

/* Each function that can fail takes the calling thread's state first. The runtime's own fields follow these. */
typedef struct {
    uintptr_t stack_limit;                     /* a recursive call below this address is a RecursionError */
    int64_t launch_site;                       /* generated code's own: the user's line that is launching a kernel */
    AkcFrame *volatile frame;                  /* the innermost, or NULL */
    volatile int64_t has_reference_in_transit; /* it is counted, but is in no frame yet */
} AkcThreadHeader;

typedef struct AkcThread AkcThread;

/* ---- Parallel regions.
 *
 * A region is `count` iterations. Its captured values are an array of words.
 *
 * A reduction has a fixed shape, so that every device and thread count gives the same bits. The iterations are cut into
 * blocks, of AKC_ARRAY_BLOCK for an array and else akc_reduction_block(count). In a block, iteration i is added in
 * order to lane i % 32. The lanes, and then the blocks, are combined pairwise, neighbours first; an odd one out moves
 * up unchanged. An array of floats with at most 64 elements is never a region: it is reduced in order. */
enum { AKC_REDUCTION_LANES = 32, AKC_ARRAY_BLOCK = 1024 };

/* A loop's iterations may be long, so a short loop gets short blocks, which can spread over threads. */
static inline int64_t akc_reduction_block(int64_t count) {
    int64_t block = AKC_REDUCTION_LANES;
    while (block < 2048 && block * 512 <= count) block *= 2;
    return block;
}

/* Runs iterations [begin, end). With reductions the range lies in one block, and `partial` receives a word for each. */
typedef int32_t (*AkcChunkFn)(AkcThread *thread, const uint64_t *captures, int64_t begin, int64_t end,
                              uint64_t *partial);
/* Combines two sets of partial results into `left`. */
typedef void (*AkcCombineFn)(uint64_t *left, const uint64_t *right);

/* The first failure of a kernel, in device memory. A failing thread claims it by swapping `claimed` from 0 to 1. */
typedef struct {
    uint32_t claimed, site;
    uint64_t words[AKC_ERROR_WORDS];
    uint32_t block[3], thread[3];
} AkcKernelFault;

/* A kernel's print log is a count of bytes, and then records. One that would start past the limit is only counted.
 * A record is followed by the descriptor and the words of its site's message. The site's `kind` has a letter for each:
 * S for a string, which is the host's object, or else 2 * k + 1 for the message of site k. */
enum { AKC_PRINT_LOG_BYTES = 30 << 20, AKC_PRINT_WORDS = 1024 };

typedef struct {
    uint64_t block;
    uint64_t phase; /* the barriers that the thread had passed, times 2**32, plus the warp operations since */
    uint32_t thread, site;
} AkcPrintRecord;

/* PTX can declare 48 KB of shared arrays. A kernel with more keeps them all at the start of its dynamic memory. */
static inline int32_t akc_undeclared_shared_bytes(int32_t static_bytes) {
    return static_bytes > 48 << 10 ? static_bytes : 0;
}

enum { AKC_MOST_FLAT_THREADS = (1 << 30) - 1 };

/* A kernel's parameters are words, or their low halves: the address of the AkcKernelFault, and then those that it takes
 * of the address of the partial results (block by block) or of the print log, `count`, and the captures, with each
 * buffer replaced by its device address. A flat kernel strides over its iterations, so any one-dimensional grid is
 * right, if its blocks are whole warps and it has at most AKC_MOST_FLAT_THREADS. With reductions each warp takes one
 * block of iterations at a time. */
typedef struct {
    const char *kernel;    /* the PTX entry, or NULL to run on the CPU */
    const uint8_t *access; /* for each capture, the AKC_ACCESS bits of a buffer, or 0 for any other value */
    int32_t capture_count, reduction_count;
    int32_t lanes;   /* the CPU code is fastest on multiples of this many iterations */
    int32_t cost;    /* rough cycles for an iteration; 0 when it holds a loop of unknown length */
    int32_t is_grid; /* a CUDA launch: the first six captures are the grid's and the block's x, y, z, and the
                        seventh is the bytes of dynamic shared memory */
    int32_t can_fail;
    int32_t is_serial; /* on the CPU, it must stay on the calling thread */
    int32_t is_array_op;
    int32_t shared_bytes;   /* of a block's static shared arrays */
    const bool *takes;      /* for each possible parameter after the first, whether the kernel has it; NULL for all */
    const int32_t *offsets; /* for each buffer, if not 0, a capture with bytes to add to its address; or NULL */
    int32_t spread_capture; /* if not 0, this capture says how many GPU threads share an iteration */
    int32_t prints;         /* on a GPU */
    int32_t is_exact;       /* its reduction has the same result in any order, so blocks may be longer */
} AkcRegion;

static inline int64_t akc_region_block(const AkcRegion *region, int64_t count) {
    return region->is_array_op ? AKC_ARRAY_BLOCK : akc_reduction_block(count);
}

/* ---- --check-races. A kernel's thread is named by its block's number, shifted up, plus its own; both count along x
 * first. A prange loop's is named by its index. */
enum { AKC_RACE_THREAD_BITS = 10 };
typedef enum { AKC_RACE_NONE, AKC_RACE_LOOP, AKC_RACE_GRID } AkcRaceScope;
/* A fetch is an atomic whose result is used. */
typedef enum { AKC_RACE_READ, AKC_RACE_WRITE, AKC_RACE_ATOMIC, AKC_RACE_FETCH } AkcRaceAccess;

/* The tables that generated code refers to by index. */
typedef struct {
    const AkcSite *sites;
    const AkcRegion *regions;
    int32_t site_count, region_count;
    const char *ptx;     /* every kernel, or NULL */
    int64_t frame_bytes; /* the most stack that its functions take between two tests of the limit */
} AkcProgram;

/* The program's entry. `words` holds the arguments, and receives the results. */
typedef int32_t (*AkcEntryFn)(AkcThread *thread, uint64_t *words);

#endif
