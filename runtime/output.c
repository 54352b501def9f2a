/* print. Standard output is buffered, by lines on a terminal; standard error is written at once, after it. */
#include "runtime/output.h"

#include <stdlib.h>
#include <unistd.h>

#include "runtime/file.h"
#include "runtime/format.h"
#include "runtime/gpu.h"
#include "runtime/interrupt.h"

enum { BUFFER_BYTES = 8 * KIB };

/* That of the run which has text to lose, in a process that has only one run at a time. */
static Output *_Atomic buffering;

/* Text that could not be written is dropped, so that one failure is reported once. */
static int flush(Output *output) {
    Writer *pending = &output->pending;
    int code = pending->length ? akc_write_all(STDOUT_FILENO, pending->data, pending->length) : 0;
    pending->length = 0;
    pending->failed = false;
    return code;
}

static int write_now(Output *output, int descriptor, const Writer *text) {
    int code = flush(output);
    return code ? code : akc_write_all(descriptor, text->data, text->length);
}

static int emit(Output *output, int descriptor, const Writer *text) {
    if (descriptor != STDOUT_FILENO || text->length >= BUFFER_BYTES) return write_now(output, descriptor, text);
    if (!output->has_printed) {
        output->is_terminal = isatty(descriptor);
        buffering = output;
    }
    output->has_printed = true;
    akc_write(&output->pending, text->data, text->length);
    if (output->pending.failed) return write_now(output, descriptor, text);
    bool ends_line = output->is_terminal && text->length && strpbrk(text->data, "\r\n");
    return ends_line || output->pending.length >= BUFFER_BYTES ? flush(output) : 0;
}

static int deliver(Run *run, int descriptor, const Writer *text) {
    if (run->options.write) return akc_write_outside(run, descriptor, text);
    pthread_mutex_lock(&run->output.lock);
    int code = emit(&run->output, descriptor, text);
    pthread_mutex_unlock(&run->output.lock);
    return code;
}

int32_t akc_rt_print(AkcThread *thread, int64_t site, int64_t descriptor, const char *template, const uint64_t *words) {
    if (thread->run->gpu && akc_gpu_raise_pending_fault(thread, site)) return FAILED;
    Writer text = {0};
    if (akc_write_template(thread, site, &text, template, words)) return FAILED;
    int code = deliver(thread->run, (int)descriptor, &text);
    free(text.data);
    return code ? akc_fail_in_system(thread, site, code) : OK;
}

int32_t akc_rt_flush(AkcThread *thread, int64_t site) {
    Output *output = &thread->run->output;
    pthread_mutex_lock(&output->lock);
    int code = flush(output);
    pthread_mutex_unlock(&output->lock);
    return code ? akc_fail_in_system(thread, site, code) : OK;
}

int32_t akc_output_finish(AkcThread *thread) {
    int32_t status = akc_rt_flush(thread, NO_SITE);
    buffering = NULL;
    free(thread->run->output.pending.data);
    return status;
}

/* The lock is kept, so that no other thread prints after the process's last words. */
bool akc_output_salvage(void) {
    Output *output = buffering;
    if (!output) return true;
    if (pthread_mutex_trylock(&output->lock)) return false;
    flush(output);
    return true;
}
