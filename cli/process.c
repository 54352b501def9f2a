/* The process itself: its heap and its signals. */
#include <malloc.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "cli/cli.h"

enum { HEAP_STEP_BYTES = 16 << 20, HUGE_PAGE_BYTES = 2 << 20, SIGNAL_STACK_BYTES = 64 << 10 };

static volatile sig_atomic_t is_program_running;

void expect_program_crashes(void) {
    is_program_running = true;
}

#ifdef __SANITIZE_ADDRESS__

/* The sanitiser's own report says more. */
static void catch_crashes(void) {}

#else

static const struct {
    int number;
    const char *name;
} crashes[] = {
    {SIGSEGV, "SIGSEGV"}, {SIGBUS, "SIGBUS"},   {SIGILL, "SIGILL"},
    {SIGFPE, "SIGFPE"},   {SIGABRT, "SIGABRT"}, {SIGTRAP, "SIGTRAP"},
};

static void on_crash(int number) {
    print_plain(is_program_running ? "akc: internal error: the compiled program crashed with "
                                   : "akc: internal error: the compiler crashed with ");
    for (int i = 0; i < COUNT_OF(crashes); i++)
        if (crashes[i].number == number) print_plain(crashes[i].name);
    print_plain(is_program_running ? "\nhint: unless index checks were turned off, " : "\nhint: ");
    print_plain("this is a bug in akc; please report it with the program\n");
    _exit(STATUS_BUG);
}

/* The handler has a stack of its own, since the crash may be an overflow of this one. */
static void catch_crashes(void) {
    static char signal_stack[SIGNAL_STACK_BYTES];
    sigaltstack(&(stack_t){.ss_sp = signal_stack, .ss_size = sizeof signal_stack}, NULL);
    struct sigaction action = {.sa_handler = on_crash, .sa_flags = SA_ONSTACK};
    for (int i = 0; i < COUNT_OF(crashes); i++) sigaction(crashes[i].number, &action, NULL);
}

#endif

/* LLVM's many small objects would otherwise grow the heap by as many system calls, and fault it in page by page. */
static void prepare_heap(void) {
    mallopt(M_TOP_PAD, HEAP_STEP_BYTES);
    mallopt(M_MMAP_THRESHOLD, HEAP_STEP_BYTES / 2);
    mallopt(M_TRIM_THRESHOLD, 4 * HEAP_STEP_BYTES);
    char *block = malloc(HUGE_PAGE_BYTES);
    if (!block) return;
    size_t to_boundary = -(uintptr_t)block % HUGE_PAGE_BYTES;
    madvise(block + to_boundary, HEAP_STEP_BYTES, MADV_HUGEPAGE);
    /* What lies below the first huge page stays allocated, so that nothing else goes there. */
    static void *volatile below_boundary;
    below_boundary = realloc(block, to_boundary + 1);
    (void)below_boundary;
}

void prepare_process(void) {
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    catch_crashes();
    prepare_heap();
}
