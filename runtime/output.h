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

#endif
