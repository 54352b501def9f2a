/* Streams and events.
 *
 * Work runs as late as the API allows: only when something waits for it, and then only it and what it depends on.
 * So a missing synchronisation gives stale data every time. Destroyed streams and events keep their records until
 * the context goes, because pending work may refer to them and a stale handle must stay invalid. */
#include <stdlib.h>

#include "context.h"
#include "settings.h"

enum { MAX_PENDING = 1024 }; /* a real queue is finite too */
enum { STREAM_LEGACY = 1, STREAM_NON_BLOCKING = 1, EVENT_DISABLE_TIMING = 2, EVENT_FLAGS = 7 };

static uint64_t last_ticket;

static void run_until(Stream *stream, uint64_t ticket);

/* The default stream and the blocking streams wait for each other's earlier work. */
static void run_implied_work(Stream *stream, uint64_t ticket) {
    Stream *default_stream = &stream->context->default_stream;
    if (stream->is_blocking) run_until(default_stream, ticket);
    if (stream != default_stream) return;
    for (Stream *other = stream->next; other; other = other->next)
        if (other->is_blocking) run_until(other, ticket);
}

static CUresult run_work(const Work *work) {
    switch (work->kind) {
    case WORK_LAUNCH: return run_launch(&work->launch);
    case WORK_RECORD:
        if (work->event->recorded.ticket == work->ticket) work->event->nanoseconds = nanoseconds_now();
        break;
    case WORK_WAIT: run_until(work->awaited.stream, work->awaited.ticket); break;
    default: run_transfer(work->kind, work->transfer);
    }
    return CUDA_SUCCESS;
}

static bool is_pending(Milestone milestone) {
    return milestone.stream && milestone.stream->first && milestone.stream->first->ticket <= milestone.ticket;
}

/* After a fault, work is dropped instead. */
static void run_until(Stream *stream, uint64_t ticket) {
    Context *context = stream->context;
    while (is_pending((Milestone){stream, ticket})) {
        Work *work = stream->first;
        stream->first = work->next;
        stream->length--;
        run_implied_work(stream, work->ticket);
        CUresult result = context->sticky_error ? CUDA_SUCCESS : run_work(work);
        if (result) context->sticky_error = result;
        if (work->kind == WORK_LAUNCH) free(work->launch.parameters);
        free(work);
    }
}

void submit(Stream *stream, Work work) {
    if (stream->length == MAX_PENDING) run_until(stream, stream->first->ticket);
    Work *queued = must_allocate(sizeof *queued);
    *queued = work;
    queued->ticket = ++last_ticket;
    *(stream->first ? &stream->last->next : &stream->first) = queued;
    stream->last = queued;
    stream->length++;
}

CUresult synchronize_stream(Stream *stream) {
    if (stream == &stream->context->default_stream) run_implied_work(stream, last_ticket);
    run_until(stream, last_ticket);
    return stream->context->sticky_error;
}

/* The newest stream goes first, which is the order least likely to be right by luck. */
CUresult synchronize_context(Context *context) {
    for (Stream *stream = context->default_stream.next; stream; stream = stream->next) run_until(stream, last_ticket);
    return synchronize_stream(&context->default_stream);
}

void free_streams_and_events(Context *context) {
    for (Stream *stream; (stream = context->default_stream.next); free(stream))
        context->default_stream.next = stream->next;
    for (Event *event; (event = context->events); free(event)) context->events = event->next;
}

Stream *find_stream(CUstream handle) {
    Stream *stream = &current_context()->default_stream;
    if ((uintptr_t)handle <= STREAM_LEGACY) return stream;
    while (stream && stream != handle) stream = stream->next;
    return stream && !stream->is_destroyed ? stream : NULL;
}

static bool is_event(CUevent handle) {
    const Event *event = current_context()->events;
    while (event && event != handle) event = event->next;
    return event && !event->is_destroyed;
}

/* Says "not ready" and then does the work, so that a polling loop sees both answers. */
static CUresult query(Milestone milestone) {
    if (!is_pending(milestone)) return CUDA_SUCCESS;
    run_until(milestone.stream, milestone.ticket);
    return CUDA_ERROR_NOT_READY;
}

CUresult cuStreamCreate(CUstream *handle, unsigned flags) {
    ENTER(NEEDS_CONTEXT);
    if (!handle || flags > STREAM_NON_BLOCKING) return CUDA_ERROR_INVALID_VALUE;
    Context *context = current_context();
    Stream *stream = must_allocate(sizeof *stream);
    *stream = (Stream){.next = context->default_stream.next, .context = context, .is_blocking = !flags};
    *handle = context->default_stream.next = stream;
    return CUDA_SUCCESS;
}

CUresult cuStreamDestroy_v2(CUstream handle) {
    ENTER(NEEDS_CONTEXT);
    if (!handle || find_stream(handle) != handle) return CUDA_ERROR_INVALID_HANDLE;
    handle->is_destroyed = true;
    return CUDA_SUCCESS;
}

CUresult cuStreamSynchronize(CUstream handle) {
    ENTER(NEEDS_CONTEXT);
    Stream *stream = find_stream(handle);
    return stream ? synchronize_stream(stream) : CUDA_ERROR_INVALID_HANDLE;
}

CUresult cuStreamQuery(CUstream handle) {
    ENTER(NEEDS_CONTEXT);
    Stream *stream = find_stream(handle);
    return stream ? query((Milestone){stream, last_ticket}) : CUDA_ERROR_INVALID_HANDLE;
}

CUresult cuStreamWaitEvent(CUstream handle, CUevent event, unsigned flags) {
    ENTER(NEEDS_CONTEXT);
    Stream *stream = find_stream(handle);
    if (!stream || !is_event(event)) return CUDA_ERROR_INVALID_HANDLE;
    if (flags) return CUDA_ERROR_INVALID_VALUE;
    if (is_pending(event->recorded)) submit(stream, (Work){.kind = WORK_WAIT, .awaited = event->recorded});
    return CUDA_SUCCESS;
}

CUresult cuEventCreate(CUevent *handle, unsigned flags) {
    ENTER(NEEDS_CONTEXT);
    if (!handle || flags > EVENT_FLAGS) return CUDA_ERROR_INVALID_VALUE;
    Context *context = current_context();
    Event *event = must_allocate(sizeof *event);
    *event = (Event){.next = context->events, .has_timing = !(flags & EVENT_DISABLE_TIMING)};
    *handle = context->events = event;
    return CUDA_SUCCESS;
}

CUresult cuEventDestroy_v2(CUevent event) {
    ENTER(NEEDS_CONTEXT);
    if (!is_event(event)) return CUDA_ERROR_INVALID_HANDLE;
    event->is_destroyed = true;
    return CUDA_SUCCESS;
}

CUresult cuEventRecord(CUevent event, CUstream handle) {
    ENTER(NEEDS_CONTEXT);
    Stream *stream = find_stream(handle);
    if (!stream || !is_event(event)) return CUDA_ERROR_INVALID_HANDLE;
    submit(stream, (Work){.kind = WORK_RECORD, .event = event});
    event->recorded = (Milestone){stream, last_ticket};
    return CUDA_SUCCESS;
}

CUresult cuEventSynchronize(CUevent event) {
    ENTER(NEEDS_CONTEXT);
    if (!is_event(event)) return CUDA_ERROR_INVALID_HANDLE;
    query(event->recorded);
    return current_context()->sticky_error;
}

CUresult cuEventQuery(CUevent event) {
    ENTER(NEEDS_CONTEXT);
    return is_event(event) ? query(event->recorded) : CUDA_ERROR_INVALID_HANDLE;
}

static bool is_timed(CUevent event) {
    return is_event(event) && event->has_timing && event->recorded.stream;
}

static CUresult elapsed_time(float *milliseconds, CUevent start, CUevent end) {
    if (!milliseconds) return CUDA_ERROR_INVALID_VALUE;
    if (!is_timed(start) || !is_timed(end)) return CUDA_ERROR_INVALID_HANDLE;
    if (is_pending(start->recorded) || is_pending(end->recorded)) return CUDA_ERROR_NOT_READY;
    *milliseconds = (int64_t)(end->nanoseconds - start->nanoseconds) * 1e-6;
    return CUDA_SUCCESS;
}

CUresult cuEventElapsedTime(float *milliseconds, CUevent start, CUevent end) {
    ENTER(NEEDS_CONTEXT);
    return elapsed_time(milliseconds, start, end);
}

CUresult cuEventElapsedTime_v2(float *milliseconds, CUevent start, CUevent end) {
    ENTER(NEEDS_CONTEXT);
    return elapsed_time(milliseconds, start, end);
}
