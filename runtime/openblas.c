/* Loading OpenBLAS, and keeping its threads from competing with ours. */
#include "runtime/openblas.h"

#include <dlfcn.h>
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>

static const char LIBRARY[] = "libopenblas.so.0", CORE_SETTING[] = "OPENBLAS_CORETYPE";

static struct {
    void *library; /* NULL if it is missing */
    bool is_ours;  /* nothing else in the process had loaded it */
    bool has_lapack;
    Blas blas[4];
    int (*get_threads)(void);
    void (*set_threads)(int);
    int (*stop_pool)(void); /* or NULL */
} openblas;

/* Held for writing while OpenBLAS has a pool. */
static pthread_rwlock_t users = PTHREAD_RWLOCK_INITIALIZER;

/* As it loads, OpenBLAS starts a thread for each CPU that the loading thread may use, and they spin for a while.
 * Narrowing the affinity prevents that without touching the environment, which other threads may be reading. */
static void *open_without_threads(void) {
    cpu_set_t allowed, here;
    CPU_ZERO(&here);
    CPU_SET((unsigned)sched_getcpu(), &here);
    bool is_narrowed = !sched_getaffinity(0, sizeof allowed, &allowed) && !sched_setaffinity(0, sizeof here, &here);
    void *library = dlopen(LIBRARY, RTLD_LAZY | RTLD_LOCAL);
    if (is_narrowed) sched_setaffinity(0, sizeof allowed, &allowed);
    return library;
}

/* OpenBLAS goes by the processor's model number, and for one newer than itself falls back to SSE kernels. */
static const char *better_core(const char *chosen) {
    bool has_avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
    bool has_avx512 =
        __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512dq");
    bool is_old = strstr("Katmai Prescott Core2 Nehalem Barcelona Sandybridge", chosen) != NULL;
    if (has_avx512 && (is_old || strstr("Haswell Zen", chosen))) return "SkylakeX";
    return has_avx2 && is_old ? "Haswell" : NULL;
}

static void correct_core(void *library) {
    const char *(*core_name)(void) = (const char *(*)(void))dlsym(library, "openblas_get_corename");
    void (*forget)(void) = (void (*)(void))dlsym(library, "gotoblas_dynamic_quit");
    void (*choose)(void) = (void (*)(void))dlsym(library, "gotoblas_dynamic_init");
    const char *core = core_name && forget && choose && !getenv(CORE_SETTING) ? better_core(core_name()) : NULL;
    if (!core || setenv(CORE_SETTING, core, true)) return;
    forget();
    choose();
    unsetenv(CORE_SETTING);
}

static void *find_typed(void *library, char letter, const char *name) {
    char symbol[16];
    snprintf(symbol, sizeof symbol, "%c%s_", letter, name);
    return dlsym(library, symbol);
}

static bool find_functions(void *library) {
    bool found = true;
    for (size_t i = 0; i < COUNT_OF(openblas.blas); i++) {
        char letter = "sdcz"[i];
        Blas *blas = &openblas.blas[i];
        *blas = (Blas){(Gemm *)find_typed(library, letter, "gemm"), (Gemv *)find_typed(library, letter, "gemv"),
                       (Syrk *)find_typed(library, letter, "syrk")};
        found &= blas->gemm && blas->gemv && blas->syrk;
    }
    openblas.has_lapack = find_typed(library, 'd', "gesdd") != NULL;
    openblas.get_threads = (int (*)(void))dlsym(library, "openblas_get_num_threads");
    openblas.set_threads = (void (*)(int))dlsym(library, "openblas_set_num_threads");
    openblas.stop_pool = (int (*)(void))dlsym(library, "blas_thread_shutdown_");
    return found && openblas.get_threads && openblas.set_threads;
}

static void drop_pool(void) {
    openblas.set_threads(1);
    if (openblas.stop_pool) openblas.stop_pool();
}

static void reset_users(void) {
    pthread_rwlock_init(&users, NULL);
}

static void load(void) {
    void *library = dlopen(LIBRARY, RTLD_LAZY | RTLD_LOCAL | RTLD_NOLOAD);
    openblas.is_ours = !library;
    if (!library) library = open_without_threads();
    if (!library || !find_functions(library)) return;
    openblas.library = library;
    pthread_atfork(NULL, NULL, reset_users);
    if (!openblas.is_ours) return;
    correct_core(library);
    if (openblas.get_threads() > 1) drop_pool();
}

bool akc_openblas_load(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load);
    return openblas.library != NULL;
}

const Blas *akc_blas(AkcDtype dtype) {
    return &openblas.blas[dtype == AKC_FLOAT32 ? 0 : dtype == AKC_FLOAT64 ? 1 : dtype == AKC_COMPLEX64 ? 2 : 3];
}

bool akc_openblas_has_lapack(void) {
    return akc_openblas_load() && openblas.has_lapack;
}

/* dlsym takes a lock, and as long as a small factorisation, so each thread remembers what it has found. */
void *akc_openblas_find(char letter, const char *name) {
    static _Thread_local struct {
        char letter;
        const char *name;
        void *address;
    } known[8];
    static _Thread_local unsigned count;
    for (size_t i = 0; i < COUNT_OF(known); i++)
        if (known[i].letter == letter && known[i].name == name) return known[i].address;
    size_t slot = count++ % COUNT_OF(known);
    known[slot].letter = letter;
    known[slot].name = name;
    return known[slot].address = find_typed(openblas.library, letter, name);
}

bool akc_openblas_has_threads(void) {
    return !openblas.is_ours && openblas.get_threads() > 1;
}

bool akc_openblas_enter(int threads) {
    if (threads > 1 && openblas.is_ours && openblas.stop_pool && pthread_rwlock_trywrlock(&users) == 0) {
        openblas.set_threads(threads);
        return true;
    }
    pthread_rwlock_rdlock(&users);
    return false;
}

void akc_openblas_leave(bool has_pool) {
    if (has_pool) drop_pool();
    pthread_rwlock_unlock(&users);
}
