/* Ctrl-C. Python's own handler only sets a flag, so ours goes in front of it and interrupts the main thread's call. */
#include "python/native/native.h"

#include <pthread.h>
#include <signal.h>
#include <time.h>

static pthread_t main_thread;
static void (*pythons_handler)(int);
static volatile sig_atomic_t is_in_call, presses, presses_needed = 1;

static void on_interrupt(int number) {
    if (is_in_call && !pthread_equal(pthread_self(), main_thread)) {
        pthread_kill(main_thread, number);
        return;
    }
    pythons_handler(number);
    presses = presses + 1;
    if (is_in_call && was_interrupted()) akc_interrupt();
}

static void adopt_thread(void) {
    main_thread = pthread_self();
    is_in_call = false;
}

void signals_start(unsigned long thread) {
    main_thread = (pthread_t)thread;
    pthread_atfork(NULL, NULL, adopt_thread);
}

/* signal.signal() removes our handler, as Jupyter does before each cell. A program's own handler may not want the call
 * to end, so it then takes a second Ctrl-C. */
static bool install_handler(void) {
    struct sigaction action;
    sigaction(SIGINT, NULL, &action);
    if (action.sa_flags & SA_SIGINFO || action.sa_handler == SIG_DFL || action.sa_handler == SIG_IGN) return true;
    if (action.sa_handler == on_interrupt || (pythons_handler && action.sa_handler != pythons_handler)) return true;
    PyObject *stops_at_once = PyObject_CallNoArgs(hooks.stops_at_once);
    if (!stops_at_once) return false;
    presses_needed = stops_at_once == Py_True ? 1 : 2;
    Py_DECREF(stops_at_once);
    pythons_handler = action.sa_handler;
    action.sa_handler = on_interrupt;
    sigaction(SIGINT, &action, NULL);
    return true;
}

/* Looking takes a system call, which would double the cost of a small call; so it is done once in a clock tick. */
static bool is_time_to_look(void) {
    static struct timespec last;
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
    bool is_new = now.tv_nsec != last.tv_nsec || now.tv_sec != last.tv_sec;
    last = now;
    return is_new;
}

bool watch_for_interrupt(bool *is_watching) {
    *is_watching = false;
    if (!pthread_equal(pthread_self(), main_thread) || is_in_call) return true;
    presses = 0;
    if ((is_time_to_look() && !install_handler()) || PyErr_CheckSignals()) return false;
    is_in_call = *is_watching = true;
    return true;
}

void stop_watching(void) {
    is_in_call = false;
}

bool was_interrupted(void) {
    return presses >= presses_needed;
}
