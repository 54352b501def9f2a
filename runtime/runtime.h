/* The runtime as its host sees it: start it, run a program, move arrays in and out. */
#ifndef AKC_RUNTIME_RUNTIME_H
#define AKC_RUNTIME_RUNTIME_H

#include <stdbool.h>
#include <stddef.h>

#include "runtime/abi.h"
#include "runtime/comparison.h"

enum { AKC_MAX_RANK = 32 };

/* ---- GPUs. A function that returns false has put the cause, as a phrase, in `why`. */

typedef struct {
    char text[512];
} AkcReason;

typedef struct {
    char name[256];
    int major, minor;   /* compute capability */
    int driver_version; /* 12040 for CUDA 12.4 */
    size_t memory;
} AkcGpuInfo;

/* Whether there is a driver to load. It only looks for the file. */
bool akc_gpu_driver_exists(void);
/* Loads the driver at first need. */
bool akc_gpu_count(int *count, AkcReason *why);
bool akc_gpu_describe(int ordinal, AkcGpuInfo *info, AkcReason *why);

/* ---- Running */

/* Where the regions that have a kernel run. The last two need those regions' CPU code as well. */
typedef enum { AKC_ON_CPU, AKC_ON_GPU, AKC_AUTOMATIC, AKC_ON_BOTH } AkcPlacement;

/* What a run may ask of the compiler, always from its first thread. Either function may be NULL. */
typedef struct {
    void *self;
    /* Gives the program kernels that this GPU can run. It may change the PTX and add sites, and nothing else. */
    bool (*generate)(void *self, const AkcGpuInfo *gpu, AkcProgram *program, AkcReason *why);
    /* Rough cycles for a typical iteration of a region whose cost depends on its captures. */
    double (*estimate)(void *self, int region, const uint64_t *captures);
} AkcCompiler;

typedef struct {
    int64_t on_cpu, on_gpu; /* launches */
} AkcTally;

typedef struct {
    int threads; /* 0 for the default */
    AkcPlacement placement;
    AkcCompiler compiler;
    double least_saving;        /* AKC_AUTOMATIC: the seconds that the GPU must promise before it is started */
    bool mixes;                 /* AKC_AUTOMATIC: ignore the forecasts and keep changing device, as a test */
    AkcComparison *comparisons; /* AKC_ON_BOTH: one for each region, then one for a product at each site */
    AkcTally *tallies;          /* one for each region, or NULL */
    void **kept_module;         /* where the loaded kernels wait for the program's next run, or NULL */
    /* Takes the output in place of the descriptors, and returns 0 or an errno; or NULL. */
    int (*write)(void *context, int descriptor, const char *text, size_t length);
    void *context;
} AkcRunOptions;

typedef struct {
    int64_t launches, uploads, downloads, uploaded_bytes, downloaded_bytes;
} AkcGpuTraffic;

typedef struct {
    int status;    /* the exit status: 0, 1 for an uncaught error, 3 if the GPU cannot be used, or sys.exit's */
    char *message; /* whole lines for standard error, or NULL; the caller frees it */
    AkcGpuTraffic traffic;
    bool has_returned; /* so the entry's results are there, as they are not after sys.exit(0) */
} AkcOutcome;

/* The CPUs that this process may use, after AKC_NUM_THREADS, its affinity and its cgroup. */
int akc_default_thread_count(void);

/* Runs a program's entry to its end: the GPU is synchronised and output flushed. A buffer that outlives the run, such
 * as an argument or a result, is then current on the host. */
AkcOutcome akc_run(const AkcProgram *program, AkcEntryFn entry, uint64_t *words, AkcRunOptions options);

/* Frees a run's `kept_module`. */
void akc_gpu_unload(void *module);

/* The address of akc_rt_<name>, for a JIT; NULL if calls.def has no such row. */
void *akc_runtime_symbol(const char *name);

void akc_rt_release(AkcObject *object);

/* strtod, with a decimal point whatever the locale. */
double akc_read_real(const char *text, char **end);

/* ---- .npy files */

/* The offset and strides count scalars: a complex element is two. */
typedef struct {
    AkcObject *buffer;
    AkcDtype dtype;
    int rank;
    int64_t offset, shape[AKC_MAX_RANK], strides[AKC_MAX_RANK];
} AkcArray;

/* The array is in C order whatever the file's order, and the caller releases its buffer. */
bool akc_npy_load(const char *path, AkcArray *array, AkcReason *why);
/* Writes the bytes that np.save would: all of the files whole, or else it leaves the old ones as they were. */
bool akc_npy_save_all(const char *const *paths, const AkcArray *arrays, int count, AkcReason *why);
/* The same promise, for any bytes. A path that is no regular file, such as /dev/stdout, is written directly. */
bool akc_write_file(const char *path, const void *bytes, size_t length, AkcReason *why);
/* A zeroed host buffer, or NULL. */
AkcObject *akc_buffer_create(int64_t bytes);

#endif
