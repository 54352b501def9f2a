/* Standard error and the signals of a process that is all akc's: the command, or an executable that it made. Nothing is
 * buffered, so messages stay in order with the program's own output, and the process can end at any time. */
#include "runtime/console.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "runtime/output.h"

enum { SIGNAL_STACK_BYTES = 64 * KIB, STATUS_BUG = 70, STATUS_INTERRUPTED = 128 + SIGINT };

bool akc_write_unbuffered(int descriptor, const char *bytes, size_t length) {
    while (length > 0) {
        ssize_t written = write(descriptor, bytes, length);
        if (written >= 0) {
            bytes += written;
            length -= (size_t)written;
        } else if (errno == EAGAIN) {
            poll(&(struct pollfd){.fd = descriptor, .events = POLLOUT}, 1, -1);
        } else if (errno != EINTR) {
            return false;
        }
    }
    return true;
}

void akc_print_plain(const char *text) {
    akc_write_unbuffered(STDERR_FILENO, text, strlen(text));
}

/* ---- Colour */

#define BOLD "\033[1m"
#define RED "\033[1;31m"
#define CYAN "\033[1;36m"

static bool wants_colour(void) {
    const char *refusal = getenv("NO_COLOR"), *terminal = getenv("TERM");
    return isatty(STDERR_FILENO) && !(refusal && *refusal) && !(terminal && strcmp(terminal, "dumb") == 0);
}

/* Returns `end`. The style may be NULL. */
static const char *paint(const char *style, const char *start, const char *end) {
    if (start == end) return end;
    if (style) akc_print_plain(style);
    akc_write_unbuffered(STDERR_FILENO, start, (size_t)(end - start));
    if (style) akc_print_plain("\033[0m");
    return end;
}

/* Paints "PLACE: LABEL", and returns the rest of the line. */
static const char *paint_headline(const char *line, const char *end) {
    static const struct {
        const char *text, *style;
    } labels[] = {{": error:", RED}, {": internal error:", RED}, {": note:", CYAN}};
    for (size_t i = 0; i < COUNT_OF(labels); i++) {
        size_t length = strlen(labels[i].text);
        const char *found = memmem(line, (size_t)(end - line), labels[i].text, length);
        if (found) return paint(labels[i].style, paint(BOLD, line, found + 2), found + length);
    }
    return line;
}

static void paint_line(const char *line, const char *end) {
    const char *after_number = line + strspn(line, " 0123456789");
    if (strncmp(line, "hint:", strlen("hint:")) == 0)
        line = paint(CYAN, line, line + strlen("hint:"));
    else if (*after_number != '|')
        line = paint_headline(line, end);
    else if (after_number == line + strspn(line, " "))
        line = paint(RED, paint(NULL, line, after_number + 1), end);
    paint(NULL, line, end);
}

void akc_print_message(const char *text) {
    if (!*text) return;
    if (!wants_colour()) {
        akc_print_plain(text);
        return;
    }
    while (*text) {
        const char *end = text + strcspn(text, "\n");
        paint_line(text, end);
        text = paint(NULL, end, end + (*end == '\n'));
    }
}

/* ---- Signals */

static volatile sig_atomic_t is_program_running;

void akc_expect_program_crashes(void) {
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
    akc_print_plain(is_program_running ? "akc: internal error: the compiled program crashed with "
                                       : "akc: internal error: the compiler crashed with ");
    for (size_t i = 0; i < COUNT_OF(crashes); i++)
        if (crashes[i].number == number) akc_print_plain(crashes[i].name);
    akc_print_plain(is_program_running ? "\nhint: unless index checks were turned off, " : "\nhint: ");
    akc_print_plain("this is a bug in akc; please report it with the program\n");
    _exit(STATUS_BUG);
}

/* The handler has a stack of its own, since the crash may be an overflow of this one. */
static void catch_crashes(void) {
    static char signal_stack[SIGNAL_STACK_BYTES];
    sigaltstack(&(stack_t){.ss_sp = signal_stack, .ss_size = sizeof signal_stack}, NULL);
    struct sigaction action = {.sa_handler = on_crash, .sa_flags = SA_ONSTACK};
    for (size_t i = 0; i < COUNT_OF(crashes); i++) sigaction(crashes[i].number, &action, NULL);
}

#endif

/* The C library's timer_create is not safe in a signal handler, but the system call is. */
static bool keep_interrupting(void) {
    enum { PERIOD_NANOSECONDS = 2 * 1000 * 1000 };
    struct itimerspec period = {{0, PERIOD_NANOSECONDS}, {0, PERIOD_NANOSECONDS}};
    struct sigevent event = {.sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGINT};
    int timer;
    return !syscall(SYS_timer_create, CLOCK_MONOTONIC, &event, &timer) &&
           !syscall(SYS_timer_settime, timer, 0, &period, NULL);
}

/* The signal is repeated until it finds the output between two prints. If a reader has stopped reading, that never
 * happens or the last write never returns, so the repeats can interrupt this handler too, and they give up in the end.
 */
static bool is_ready_to_end(void) {
    enum { MOST_REPEATS = 500 };
    static volatile sig_atomic_t repeats;
    int earlier = repeats;
    repeats = earlier + 1;
    return (!earlier && !keep_interrupting()) || earlier > MOST_REPEATS || akc_output_salvage();
}

static void on_interrupt(int number) {
    int code = errno;
    if (syscall(SYS_gettid) != getpid()) {
        syscall(SYS_tgkill, getpid(), getpid(), number);
    } else if (is_ready_to_end()) {
        akc_defer_interrupt(true);
        bool has_room = poll(&(struct pollfd){.fd = STDERR_FILENO, .events = POLLOUT}, 1, 0) > 0;
        if (has_room) akc_print_plain("akc: error: KeyboardInterrupt\n");
        _exit(STATUS_INTERRUPTED);
    }
    errno = code;
}

/* A shell has a background job ignore Ctrl-C. */
static void catch_interrupt(void) {
    struct sigaction inherited;
    if (sigaction(SIGINT, NULL, &inherited) == 0 && inherited.sa_handler == SIG_IGN) return;
    sigaction(SIGINT, &(struct sigaction){.sa_handler = on_interrupt, .sa_flags = SA_NODEFER | SA_RESTART}, NULL);
}

void akc_defer_interrupt(bool defers) {
    sigset_t interrupt;
    sigemptyset(&interrupt);
    sigaddset(&interrupt, SIGINT);
    pthread_sigmask(defers ? SIG_BLOCK : SIG_UNBLOCK, &interrupt, NULL);
}

void akc_take_over_signals(void) {
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    catch_crashes();
    catch_interrupt();
}
