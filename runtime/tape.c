/* Recording on a tape.
 *
 * A tape goes on listening after its `with` block, until its backward pass or the next tape's block, so that it also
 * saves what is overwritten in between. */
#include "runtime/tape.h"

#include <stdlib.h>

#include "runtime/buffer.h"
#include "runtime/object.h"

int32_t akc_rt_tape_new(AkcThread *thread, int64_t site, AkcObject **result) {
    Tape *tape = malloc(sizeof *tape);
    if (!tape) return akc_fail_no_memory(thread, site);
    *tape = (Tape){.object = {.references = 1, .kind = AKC_OBJECT_TAPE}};
    *result = &tape->object;
    return OK;
}

static void free_step(const Step *step) {
    for (int64_t i = 0; i < step->operand_count; i++) akc_rt_release(step->operands[i].saved);
    free(step->operands);
}

void akc_rt_tape_clear(AkcObject *object) {
    Tape *tape = (Tape *)object;
    akc_tape_forget_pass(tape);
    for (int64_t i = 0; i < tape->step_count; i++) free_step(&tape->steps[i]);
    for (int64_t i = 0; i < tape->tracked_count; i++) {
        akc_rt_release(tape->tracked[i].object);
        akc_rt_release(tape->tracked[i].gradient);
    }
    if (tape->slots) memset(tape->slots, 0, 2 * tape->tracked_capacity * sizeof *tape->slots);
    tape->step_count = tape->tracked_count = tape->current = 0;
}

void akc_tape_free(AkcObject *object) {
    Tape *tape = (Tape *)object;
    akc_rt_tape_clear(object);
    free(tape->steps);
    free(tape->tracked);
    free(tape->slots);
    free(tape);
}

static Tape *listener(const AkcThread *thread) {
    return thread->in_region ? NULL : (Tape *)thread->run->tape;
}

int64_t akc_rt_tape_is_listening(AkcThread *thread) {
    return listener(thread) != NULL;
}

int32_t akc_rt_tape_begin(AkcThread *thread, int64_t site, AkcObject *object) {
    if (thread->in_region) return akc_fail(thread, site, "RuntimeError", "a tape cannot record in a parallel loop");
    if (listener(thread) && listener(thread)->is_recording)
        return akc_fail(thread, site, "RuntimeError", "Warp: Error, entering a tape while one is already active");
    akc_rt_retain(object);
    akc_rt_release(thread->run->tape);
    thread->run->tape = object;
    ((Tape *)object)->is_recording = true;
    return OK;
}

void akc_rt_tape_end(AkcObject *object) {
    ((Tape *)object)->is_recording = false;
}

/* ---- The objects that a tape has met. It owns them, so their addresses stay their own. */

static int64_t *slot_of(const Tape *tape, const AkcObject *object) {
    uint64_t mask = 2 * (uint64_t)tape->tracked_capacity - 1;
    for (uint64_t at = (uintptr_t)object * UINT64_C(0x9E3779B97F4A7C15) >> 32;; at++) {
        int64_t *slot = &tape->slots[at & mask];
        if (!*slot || tape->tracked[*slot - 1].object == object) return slot;
    }
}

static Tracked *find(const Tape *tape, const AkcObject *object) {
    int64_t position = tape->slots ? *slot_of(tape, object) : 0;
    return position ? &tape->tracked[position - 1] : NULL;
}

static bool make_room_to_track(Tape *tape) {
    if (tape->tracked_count < tape->tracked_capacity) return true;
    int64_t capacity = max64(16, 2 * tape->tracked_capacity);
    Tracked *tracked = realloc(tape->tracked, capacity * sizeof *tracked);
    if (tracked) tape->tracked = tracked;
    int64_t *slots = tracked ? calloc(2 * capacity, sizeof *slots) : NULL;
    if (!slots) return false;
    free(tape->slots);
    tape->slots = slots;
    tape->tracked_capacity = capacity;
    for (int64_t i = 0; i < tape->tracked_count; i++) *slot_of(tape, tracked[i].object) = i + 1;
    return true;
}

/* NULL if there is no memory. */
static Tracked *track(Tape *tape, AkcObject *object) {
    Tracked *known = find(tape, object);
    if (known || !make_room_to_track(tape)) return known;
    akc_rt_retain(object);
    tape->tracked[tape->tracked_count] = (Tracked){.object = object};
    *slot_of(tape, object) = tape->tracked_count + 1;
    return &tape->tracked[tape->tracked_count++];
}

int32_t akc_rt_tape_watch(AkcThread *thread, int64_t site, AkcObject *array, AkcObject *gradient, int64_t fits,
                          int64_t is_source) {
    Tape *tape = listener(thread);
    if (!tape || !tape->is_recording || !array || !gradient) return OK;
    Tracked *tracked = track(tape, array);
    if (!tracked) return akc_fail_no_memory(thread, site);
    if (!fits || gradient->length < array->length || (tracked->gradient && tracked->gradient != gradient))
        return akc_fail(thread, site, "ValueError",
                        "a view on a tape must share its gradient with its array; set requires_grad before slicing");
    if (!tracked->gradient) akc_rt_retain(gradient);
    tracked->gradient = gradient;
    tracked->is_source |= is_source;
    tracked->retains_gradient = as_buffer(gradient)->is_retained;
    return OK;
}

void akc_rt_tape_retain(AkcObject *gradient) {
    as_buffer(gradient)->is_retained = true;
}

/* ---- Steps */

typedef struct {
    const uint64_t *words;
    int64_t object_count, number_count;
} Captures;

static AkcTapeOperand operand_at(const Captures *captures, int64_t i) {
    AkcTapeOperand operand;
    memcpy(&operand, (const char *)captures->words + i * sizeof operand, sizeof operand);
    return operand;
}

static bool needs_adjoint(const Tape *tape, const Captures *captures) {
    for (int64_t i = 0; i < captures->object_count && tape->is_recording; i++) {
        AkcTapeOperand operand = operand_at(captures, i);
        const Tracked *tracked = operand.float_bytes ? find(tape, operand.object) : NULL;
        if (tracked && (tracked->is_source || tracked->is_varying)) return true;
    }
    return false;
}

static bool overwrites_what_was_read(const Tape *tape, const Captures *captures) {
    for (int64_t i = 0; i < captures->object_count; i++) {
        AkcTapeOperand operand = operand_at(captures, i);
        const Tracked *tracked = operand.access & AKC_ACCESS_WRITE ? find(tape, operand.object) : NULL;
        if (tracked && tracked->is_read) return true;
    }
    return false;
}

static bool has_aliases(const Tape *tape, const Step *step) {
    for (int64_t i = 0; i < step->operand_count; i++)
        for (int64_t k = 0; k < i; k++) {
            const Tracked *x = &tape->tracked[step->operands[i].tracked],
                          *y = &tape->tracked[step->operands[k].tracked];
            if (x->object && (x == y || (x->gradient && x->gradient == y->gradient))) return true;
        }
    return false;
}

/* NULL if there is no memory. */
static Step *add_step(Tape *tape, const Captures *captures) {
    if (tape->step_count == tape->step_capacity) {
        int64_t capacity = max64(16, 2 * tape->step_capacity);
        Step *steps = realloc(tape->steps, capacity * sizeof *steps);
        if (!steps) return NULL;
        tape->steps = steps;
        tape->step_capacity = capacity;
    }
    int64_t count = captures->object_count, number_bytes = captures->number_count * (int64_t)sizeof(uint64_t);
    Operand *operands = malloc(count * sizeof *operands + number_bytes);
    if (!operands) return NULL;
    Step *step = &tape->steps[tape->step_count++];
    *step = (Step){.adjoint = NO_ADJOINT, .operands = operands, .numbers = (uint64_t *)(operands + count)};
    memcpy(step->numbers, (const char *)captures->words + count * sizeof(AkcTapeOperand), number_bytes);
    for (; step->operand_count < count; step->operand_count++) {
        AkcTapeOperand operand = operand_at(captures, step->operand_count);
        Tracked *tracked = track(tape, operand.object);
        if (!tracked) return NULL;
        if (operand.float_bytes) tracked->float_bytes = operand.float_bytes;
        operands[step->operand_count] = (Operand){.tracked = tracked - tape->tracked, .access = operand.access};
    }
    return step;
}

/* The adjoint that allows for aliases repeats every write, so it needs working copies of all that it writes to. */
static void give_adjoint(Tape *tape, Step *step, int64_t place) {
    bool is_aliased = has_aliases(tape, step);
    step->adjoint = 2 * place + is_aliased;
    for (int64_t i = 0; i < step->operand_count; i++) {
        Tracked *tracked = &tape->tracked[step->operands[i].tracked];
        tracked->is_read |= is_aliased || (step->operands[i].access & AKC_ACCESS_READ);
        tracked->is_varying |= (step->operands[i].access & AKC_ACCESS_WRITE) != 0;
    }
}

/* Outside the `with` block the whole array is saved, so that once is enough. */
static int32_t save(AkcThread *thread, int64_t site, const Tape *tape, Operand *operand, AkcTapeOperand told) {
    Tracked *tracked = &tape->tracked[operand->tracked];
    if (!(told.access & AKC_ACCESS_WRITE) || !tracked->is_read || !told.object) return OK;
    int64_t length = told.object->length;
    int64_t begin = tape->is_recording ? min64(max64(told.begin, 0), length) : 0;
    int64_t end = tape->is_recording ? min64(max64(told.end, begin), length) : length;
    tracked->is_read = tape->is_recording;
    operand->saved_at = begin;
    return akc_rt_buffer_clone(thread, site, told.object, begin, end - begin, &operand->saved);
}

int32_t akc_rt_tape_record(AkcThread *thread, int64_t site, int64_t place, int64_t is_refused, int64_t object_count,
                           int64_t number_count, const uint64_t *words) {
    Tape *tape = listener(thread);
    Captures captures = {words, object_count, number_count};
    bool has_adjoint = needs_adjoint(tape, &captures);
    if (!has_adjoint && !overwrites_what_was_read(tape, &captures)) return OK;
    Step *step = add_step(tape, &captures);
    if (!step) return akc_fail_no_memory(thread, site);
    step->is_refused = is_refused;
    if (has_adjoint) give_adjoint(tape, step, place);
    for (int64_t i = 0; i < object_count; i++)
        if (save(thread, site, tape, &step->operands[i], operand_at(&captures, i))) return FAILED;
    return OK;
}
