/* The driver's state: one primary context for each device, with its memory, modules and queues of deferred work. */
#ifndef PTXSIM_CONTEXT_H
#define PTXSIM_CONTEXT_H

#include "machine.h"

typedef struct Context Context;
typedef struct Stream Stream;
typedef struct Event Event;

typedef enum { WORK_LAUNCH, WORK_TO_DEVICE, WORK_TO_HOST, WORK_ON_DEVICE, WORK_FILL, WORK_RECORD, WORK_WAIT } WorkKind;

typedef struct {
    uint64_t to, from, size; /* host or device addresses; a fill's `from` is its byte */
} Transfer;

/* A place in a stream: all its work with tickets up to this one. */
typedef struct {
    Stream *stream;
    uint64_t ticket;
} Milestone;

typedef struct Work {
    struct Work *next;
    uint64_t ticket; /* rises in the order of submission, across streams */
    WorkKind kind;
    union {
        Launch launch; /* the queue owns its parameters */
        Transfer transfer;
        Event *event;
        Milestone awaited;
    };
} Work;

struct Stream {
    Stream *next;
    Context *context;
    Work *first, *last;
    size_t length;
    bool is_blocking, is_destroyed;
};

struct Event {
    Event *next;
    Milestone recorded;
    uint64_t nanoseconds;
    bool has_timing, is_destroyed;
};

struct Context {
    int references;
    CUresult sticky_error;
    Heap heap;
    Module *modules;
    Stream default_stream; /* heads the list of streams */
    Event *events;
};

/* context.c */
typedef enum { NEEDS_NOTHING, NEEDS_INIT, NEEDS_CONTEXT } Need;
CUresult enter_driver(const char *function, Need need);
void leave_driver(const CUresult *status);
Context *current_context(void);

/* Begins every API function: takes the driver's lock until the function returns, and fails as the driver would. */
#define ENTER(need)                                                                                                    \
    __attribute__((cleanup(leave_driver))) const CUresult entry_status = enter_driver(__func__, need);                 \
    if (entry_status) return entry_status

/* streams.c. A handle that is no live stream of the current context gives NULL. */
Stream *find_stream(CUstream handle);
void submit(Stream *stream, Work work);
CUresult synchronize_stream(Stream *stream);
CUresult synchronize_context(Context *context);
void free_streams_and_events(Context *context);

/* transfers.c */
void run_transfer(WorkKind kind, Transfer transfer);

#endif
