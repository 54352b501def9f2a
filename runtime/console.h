/* For a process that is all akc's. A library must leave these to its host. */
#ifndef AKC_RUNTIME_CONSOLE_H
#define AKC_RUNTIME_CONSOLE_H

#include <stdbool.h>
#include <stddef.h>

/* Safe in a signal handler. On failure it leaves the cause in errno. */
bool akc_write_unbuffered(int descriptor, const char *bytes, size_t length);
void akc_print_plain(const char *text);
/* Writes errors and notes to standard error, in colour on a terminal. */
void akc_print_message(const char *text);

/* After this a closed pipe is no signal. A crash ends the process with a message and the status 70, and Ctrl-C with
 * what the program has printed, a message and the status 130. Call it on the main thread. */
void akc_take_over_signals(void);
/* While the main thread has files to clear away, Ctrl-C can be made to wait. */
void akc_defer_interrupt(bool defers);
/* From now on a crash is that of the user's program, not of the compiler. */
void akc_expect_program_crashes(void);

#endif
