/* A call to an exported function: from C's parameters to the entry's words, and back.
 *
 * Calls share only the state that the top level left. Each borrows the state's arrays as it does its arguments, so that
 * its own run can track them on a GPU. Lists cannot be shared like that, so calls that use one take turns. */
#include "runtime/exports.h"

#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "runtime/descriptors.h"
#include "runtime/dtype.h"

/* These agree with akc.h. */
enum { CALL_OK = 0, CALL_USAGE_ERROR = 2, CALL_DEVICE_ERROR = 3, CALL_RAISED = 4, CALL_OUT_OF_MEMORY = 5 };

typedef struct {
    AkcRunOptions options;
    void *gpu_module;
    pthread_mutex_t lists;
    uint64_t state[];
} Started;

/* ---- Running an entry. Its words follow a frame that tells whether it returned, since sys.exit(0) is no result. */

enum { FRAME_ENTRY = -2, FRAME_HAS_RETURNED = -1, FRAME_WORDS = 2 };

static int32_t enter(AkcThread *thread, uint64_t *words) {
    int32_t status = ((AkcEntryFn)(uintptr_t)words[FRAME_ENTRY])(thread, words);
    words[FRAME_HAS_RETURNED] = status == OK;
    return status;
}

static AkcOutcome run(const AkcImage *image, AkcEntryFn entry, uint64_t *words, AkcRunOptions options) {
    words[FRAME_ENTRY] = (uintptr_t)entry;
    words[FRAME_HAS_RETURNED] = false;
    AkcOutcome outcome = akc_image_run(image, enter, words, options);
    if (!outcome.status && words[FRAME_HAS_RETURNED]) return outcome;
    if (!outcome.message) return akc_refusal(CALL_RAISED, NULL, "SystemExit: %d", outcome.status);
    if (outcome.status != CALL_DEVICE_ERROR) outcome.status = CALL_RAISED;
    return outcome;
}

static AkcOutcome no_memory(void) {
    return akc_refusal(CALL_OUT_OF_MEMORY, NULL, "MemoryError: out of memory");
}

/* ---- The first call */

/* Through stdio, so that it stays in order with what the caller prints. */
static int write_in_turn(void *unused, int descriptor, const char *text, size_t length) {
    (void)unused;
    FILE *stream = descriptor == STDERR_FILENO ? stderr : stdout;
    return fwrite(text, 1, length, stream) == length && fflush(stream) == 0 ? 0 : errno;
}

static AkcOutcome run_top_level(AkcLibrary *library) {
    size_t count = strlen(library->state_kinds);
    Started *started = calloc(1, sizeof *started + (FRAME_WORDS + count + 1) * sizeof(uint64_t));
    if (!started) return no_memory();
    AkcOutcome outcome = akc_image_prepare(library->image, &started->options);
    started->options.threads = akc_default_thread_count();
    started->options.kept_module = &started->gpu_module;
    started->options.write = write_in_turn;
    if (!outcome.status)
        outcome = run(library->image, library->image->script, started->state + FRAME_WORDS, started->options);
    if (outcome.status) {
        free(started);
        return outcome;
    }
    memmove(started->state, started->state + FRAME_WORDS, count * sizeof(uint64_t));
    pthread_mutex_init(&started->lists, NULL);
    __atomic_store_n(&library->started, started, __ATOMIC_RELEASE);
    return outcome;
}

/* After a failure, the next call tries again. */
static AkcOutcome start(AkcLibrary *library) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    if (__atomic_load_n(&library->started, __ATOMIC_ACQUIRE)) return (AkcOutcome){0};
    pthread_mutex_lock(&lock);
    AkcOutcome outcome = library->started ? (AkcOutcome){0} : run_top_level(library);
    pthread_mutex_unlock(&lock);
    return outcome;
}

/* ---- Every call */

typedef struct {
    const AkcExport *function;
    void *const *parameters;
    uint64_t *words;
    Loan *loans;
    int word_count, loan_count;
} Call;

/* A size that is left at 0 along y or z is 1. */
static void pack_launch(Call *call, const int64_t *sizes) {
    for (int i = 0; i < AKC_LAUNCH_WORDS; i++)
        call->words[call->word_count++] = (uint64_t)(i % 3 && !sizes[i] ? 1 : sizes[i]);
}

/* Returns NULL, or what is wrong with the argument. */
static const char *pack_argument(Call *call, const AkcSlot *slot, const void *address) {
    const char *problem = NULL;
    if (!address) return "is NULL";
    if (slot->kind == AKC_SLOT_NUMBER) {
        uint64_t word = 0;
        memcpy(&word, address, (size_t)dtype_info(slot->dtype)->size);
        call->words[call->word_count++] = word;
    } else if (slot->kind == AKC_SLOT_LAUNCH) {
        pack_launch(call, address);
    } else {
        call->word_count += akc_describe_loan(slot, address, call->words + call->word_count,
                                              &call->loans[call->loan_count++], &problem);
    }
    return problem;
}

static void pack_state(Call *call, const uint64_t *state, const char *kinds) {
    for (int i = 0; i < call->function->state_count; i++) {
        uint64_t *word = &call->words[call->word_count++];
        const AkcObject *buffer = kinds[i] == 'b' ? word_as_object(state[i]) : NULL;
        *word = state[i];
        if (buffer && buffer->kind == AKC_OBJECT_BUFFER)
            call->loans[call->loan_count++] =
                (Loan){buffer->data, buffer->data, buffer->data + buffer->length, .words = word};
    }
}

/* A kernel's error may come to light after the entry has returned; its results are then dropped. */
static void unpack_results(const Call *call, bool are_wanted) {
    const uint64_t *words = call->words;
    for (int i = 0; i < call->function->slot_count; i++) {
        const AkcSlot *slot = &call->function->slots[i];
        void *address = are_wanted ? call->parameters[i] : NULL;
        if (!slot->is_result) continue;
        if (slot->kind != AKC_SLOT_NUMBER)
            akc_return_array(slot, words, call->loans, call->loan_count, address);
        else if (address)
            memcpy(address, words, (size_t)dtype_info(slot->dtype)->size);
        words += slot->kind == AKC_SLOT_NUMBER ? 1 : 2 + 2 * slot->rank;
    }
}

static AkcOutcome run_call(const AkcLibrary *library, Call *call) {
    Started *started = library->started;
    const AkcExport *function = call->function;
    const char *kinds = library->state_kinds + function->first_state;
    bool takes_turn = memchr(kinds, 'o', (size_t)function->state_count) != NULL;
    pack_state(call, started->state + function->first_state, kinds);
    if (takes_turn) pthread_mutex_lock(&started->lists);
    bool is_open = akc_open_loans(call->loans, call->loan_count);
    AkcOutcome outcome = is_open ? run(library->image, function->entry, call->words, started->options) : no_memory();
    if (is_open && call->words[FRAME_HAS_RETURNED]) unpack_results(call, outcome.status == CALL_OK);
    akc_close_loans(call->loans, call->loan_count);
    if (takes_turn) pthread_mutex_unlock(&started->lists);
    return outcome;
}

static AkcOutcome call_export(const AkcLibrary *library, const AkcExport *function, void *const *parameters) {
    uint64_t words[FRAME_WORDS + function->word_count + 1];
    Loan loans[function->slot_count + function->state_count + 1];
    Call call = {function, parameters, words + FRAME_WORDS, loans, 0, 0};
    for (int i = 0; i < function->slot_count && !function->slots[i].is_result; i++) {
        const char *problem = pack_argument(&call, &function->slots[i], parameters[i]);
        if (problem)
            return akc_refusal(CALL_USAGE_ERROR, NULL, "argument '%s' of %s() %s", function->slots[i].name,
                               function->name, problem);
    }
    return run_call(library, &call);
}

int akc_export_call(AkcLibrary *library, const AkcExport *function, void *const *parameters, char **error) {
    AkcOutcome outcome = start(library);
    if (!outcome.status) outcome = call_export(library, function, parameters);
    if (error)
        *error = outcome.message;
    else
        free(outcome.message);
    return outcome.status;
}
