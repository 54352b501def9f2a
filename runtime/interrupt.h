/* Stopping a run from a signal handler. */
#ifndef AKC_RUNTIME_INTERRUPT_H
#define AKC_RUNTIME_INTERRUPT_H

#include "runtime/thread.h"

/* Runs `work`, which may be abandoned with KeyboardInterrupt wherever it is in code that was generated in this process.
 * So it must hold no lock while it calls such code. */
int32_t akc_interruptibly(AkcThread *thread, int32_t (*work)(AkcThread *, void *), void *data);

/* Interrupts the run that the calling thread is in, if it has come through akc_interruptibly. */
void akc_interrupt_run(void);

/* For a runtime call that waits. It must hold no lock and own nothing, since this does not return if the run is over.
 */
void akc_leave_if_interrupted(void);

/* Hands text to the run's own `write`. Whatever code that runs is never abandoned. */
int akc_write_outside(const Run *run, int descriptor, const Writer *text);

/* For the runtime's frequent calls, so that a run which is seldom in its own code stops too. */
static inline int32_t akc_check_interrupt(AkcThread *thread, int64_t site) {
    return thread->run->is_interrupted ? akc_fail(thread, site, "KeyboardInterrupt", "%s", "") : OK;
}

#endif
