/* Runs a program from its entry to its exit status. */
#include <stdlib.h>

#include "runtime/gpu.h"
#include "runtime/races.h"
#include "runtime/stack.h"

/* Lost output is an error unless the program has already failed. */
static void finish_output(AkcThread *thread) {
    if (!thread->run->output.has_printed) return;
    Error earlier = {0};
    if (thread->error.kind && thread->error.exit_status != 0) akc_error_move(&earlier, &thread->error);
    akc_output_finish(thread);
    if (earlier.kind) akc_error_move(&thread->error, &earlier);
}

typedef struct {
    AkcEntryFn entry;
    uint64_t *words;
} Start;

static int32_t run_entry(AkcThread *thread, void *data) {
    const Start *start = data;
    AkcPlacement placement = thread->run->options.placement;
    if (placement != AKC_ON_CPU && placement != AKC_AUTOMATIC && akc_gpu_start(thread, NO_SITE)) return FAILED;
    return start->entry(thread, start->words);
}

AkcOutcome akc_run(const AkcProgram *program, AkcEntryFn entry, uint64_t *words, AkcRunOptions options) {
    AkcProgram own = *program;
    Run run = {.print_options = DEFAULT_PRINT_OPTIONS,
               .program = &own,
               .options = options,
               .output.lock = PTHREAD_MUTEX_INITIALIZER,
               .thread_limit = options.threads};
    AkcThread thread;
    akc_thread_start(&thread, &run);
    if (akc_with_stack(&thread, run_entry, &(Start){entry, words}) == OK)
        akc_error_clear(&thread.error);
    else if (!thread.error.kind)
        akc_fail(&thread, NO_SITE, "SystemError", "error return without exception set");
    akc_rt_release(run.tape);
    if (run.gpu) akc_gpu_finish(&thread, NO_SITE, false);
    AkcOutcome outcome = {.traffic = run.traffic};
    finish_output(&thread);
    outcome.has_returned = !thread.error.kind;
    if (thread.error.kind) {
        outcome.status = thread.error.exit_status;
        outcome.message = akc_error_report(&thread.error, &own);
    }
    akc_races_finish(&run, &outcome);
    akc_error_clear(&thread.error);
    free(run.placer);
    return outcome;
}
