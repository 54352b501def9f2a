/* A run's standard output, between print and the operating system. */
#ifndef AKC_RUNTIME_OUTPUT_H
#define AKC_RUNTIME_OUTPUT_H

#include <pthread.h>

#include "runtime/writer.h"

typedef struct {
    pthread_mutex_t lock;
    Writer pending;
    bool has_printed, is_terminal;
} Output;

/* Writes what is pending, for the last time. */
int32_t akc_output_finish(AkcThread *thread);

/* For a signal handler on a run's first thread that is about to end the process: writes what the run has printed.
 * Returns false, having done nothing, if a thread is in the middle of printing. */
bool akc_output_salvage(void);

#endif
