/* The backward pass over a tape. Generated code asks for each step, and runs its adjoint. */
#include "runtime/tape.h"

static void drop(AkcObject **object) {
    akc_rt_release(*object);
    *object = NULL;
}

void akc_tape_forget_pass(Tape *tape) {
    for (int64_t i = 0; i < tape->tracked_count; i++) {
        drop(&tape->tracked[i].working);
        drop(&tape->tracked[i].shadow);
        drop(&tape->tracked[i].retained);
    }
}

void akc_rt_tape_rewind(AkcThread *thread, AkcObject *object) {
    Tape *tape = (Tape *)object;
    akc_tape_forget_pass(tape);
    tape->current = tape->step_count;
    if (thread->run->tape == object && !tape->is_recording) drop(&thread->run->tape);
}

static AkcObject *shadow_of(const Tracked *tracked) {
    return tracked->gradient ? tracked->gradient : tracked->shadow;
}

int32_t akc_rt_tape_zero(AkcThread *thread, int64_t site, AkcObject *object) {
    const Tape *tape = (Tape *)object;
    for (int64_t i = 0; i < tape->tracked_count; i++) {
        AkcObject *gradient = tape->tracked[i].gradient;
        if (!gradient) continue;
        if (akc_rt_buffer_to_host(thread, site, gradient, AKC_ACCESS_WRITE)) return FAILED;
        memset(gradient->data, 0, gradient->length);
    }
    return OK;
}

/* ---- Looking at adjoints. A float's last byte has its sign. */

static bool is_zero(const char *scalar, int64_t bytes) {
    for (int64_t i = 0; i < bytes - 1; i++)
        if (scalar[i]) return false;
    return !(scalar[bytes - 1] & INT8_MAX);
}

/* Sets `*is_found` if the array has an adjoint that is not zero. */
static int32_t look_for_adjoints(AkcThread *thread, int64_t site, const Tracked *tracked, int64_t *is_found) {
    AkcObject *shadow = shadow_of(tracked);
    int64_t bytes = tracked->float_bytes;
    if (*is_found || !shadow || !bytes) return OK;
    if (akc_rt_buffer_to_host(thread, site, shadow, AKC_ACCESS_READ)) return FAILED;
    for (int64_t at = 0; at + bytes <= shadow->length && !*is_found; at += bytes)
        *is_found = !is_zero(shadow->data + at, bytes);
    return OK;
}

int32_t akc_rt_tape_is_seeded(AkcThread *thread, int64_t site, AkcObject *object, int64_t *result) {
    const Tape *tape = (Tape *)object;
    *result = false;
    for (int64_t i = tape->tracked_count - 1; i >= 0; i--)
        if (tape->tracked[i].is_varying && look_for_adjoints(thread, site, &tape->tracked[i], result)) return FAILED;
    return OK;
}

/* ---- Retained gradients. An adjoint clears the gradient of what its launch wrote; here the first such values are
 * kept. */

/* Until the adjoint has run, `shadow` holds the gradient as it was. */
static int32_t note_gradient(AkcThread *thread, int64_t site, Tracked *tracked) {
    int64_t length = tracked->gradient->length;
    if (!tracked->retained && akc_rt_buffer_new(thread, site, length, true, &tracked->retained)) return FAILED;
    return tracked->shadow ? OK : akc_rt_buffer_clone(thread, site, tracked->gradient, 0, length, &tracked->shadow);
}

/* Copies those scalars of the source that are zero in the target, and in `gate`. */
static int32_t fill_zeros(AkcThread *thread, int64_t site, AkcObject *target, AkcObject *source, AkcObject *gate,
                          int64_t bytes) {
    if (akc_rt_buffer_to_host(thread, site, source, AKC_ACCESS_READ) ||
        akc_rt_buffer_to_host(thread, site, gate, AKC_ACCESS_READ) ||
        akc_rt_buffer_to_host(thread, site, target, AKC_ACCESS_READ | AKC_ACCESS_WRITE))
        return FAILED;
    for (int64_t at = 0; at + bytes <= target->length; at += bytes)
        if (is_zero(target->data + at, bytes) && is_zero(gate->data + at, bytes))
            memcpy(target->data + at, source->data + at, bytes);
    return OK;
}

static int32_t keep_cleared_gradients(AkcThread *thread, int64_t site, const Tape *tape, const Step *step) {
    for (int64_t i = 0; i < step->operand_count; i++) {
        Tracked *t = &tape->tracked[step->operands[i].tracked];
        if (!t->retained || !t->shadow) continue;
        if (fill_zeros(thread, site, t->retained, t->shadow, t->gradient, t->float_bytes)) return FAILED;
        drop(&t->shadow);
    }
    return OK;
}

static int32_t finish_pass(AkcThread *thread, int64_t site, Tape *tape) {
    for (int64_t i = 0; i < tape->tracked_count; i++) {
        const Tracked *t = &tape->tracked[i];
        if (t->retained && fill_zeros(thread, site, t->gradient, t->retained, t->gradient, t->float_bytes))
            return FAILED;
    }
    akc_tape_forget_pass(tape);
    return OK;
}

/* ---- Steps */

static int32_t restore(AkcThread *thread, int64_t site, Tracked *tracked, const Operand *operand) {
    if (!operand->saved) return OK;
    AkcObject *saved = operand->saved, *array = tracked->object;
    if (!tracked->working) {
        bool is_whole = saved->length == array->length;
        if (akc_rt_buffer_clone(thread, site, is_whole ? saved : array, 0, array->length, &tracked->working))
            return FAILED;
        if (is_whole) return OK;
    }
    return akc_rt_buffer_copy(thread, site, tracked->working, operand->saved_at, saved, 0, saved->length, true);
}

static int32_t provide_shadow(AkcThread *thread, int64_t site, Tracked *tracked, const Operand *operand) {
    if (!tracked->float_bytes || !tracked->object) return OK;
    if (tracked->retains_gradient && (operand->access & AKC_ACCESS_WRITE)) return note_gradient(thread, site, tracked);
    return shadow_of(tracked) ? OK : akc_rt_buffer_new(thread, site, tracked->object->length, true, &tracked->shadow);
}

/* A launch with no derivative does no harm if nothing depends on what it wrote. */
static int32_t prepare_step(AkcThread *thread, int64_t site, const Tape *tape, const Step *step, int64_t *is_wanted) {
    *is_wanted = step->adjoint != NO_ADJOINT && !step->is_refused;
    for (int64_t i = 0; i < step->operand_count; i++) {
        const Operand *operand = &step->operands[i];
        Tracked *tracked = &tape->tracked[operand->tracked];
        if (restore(thread, site, tracked, operand)) return FAILED;
        if (step->adjoint == NO_ADJOINT) continue;
        if (!step->is_refused && provide_shadow(thread, site, tracked, operand)) return FAILED;
        if ((operand->access & AKC_ACCESS_WRITE) && look_for_adjoints(thread, site, tracked, is_wanted)) return FAILED;
    }
    return OK;
}

int32_t akc_rt_tape_step(AkcThread *thread, int64_t site, AkcObject *object, int64_t *result) {
    Tape *tape = (Tape *)object;
    if (tape->current < tape->step_count && keep_cleared_gradients(thread, site, tape, &tape->steps[tape->current]))
        return FAILED;
    for (int64_t is_wanted = false; tape->current > 0;) {
        const Step *step = &tape->steps[--tape->current];
        if (prepare_step(thread, site, tape, step, &is_wanted)) return FAILED;
        *result = step->adjoint;
        if (is_wanted) return OK;
    }
    *result = NO_ADJOINT;
    return finish_pass(thread, site, tape);
}

AkcObject *akc_rt_tape_object(AkcObject *object, int64_t position, int64_t wants_shadow) {
    const Tape *tape = (Tape *)object;
    const Tracked *tracked = &tape->tracked[tape->steps[tape->current].operands[position].tracked];
    AkcObject *result = wants_shadow ? shadow_of(tracked) : tracked->working ? tracked->working : tracked->object;
    akc_rt_retain(result);
    return result;
}

int64_t akc_rt_tape_number(AkcObject *object, int64_t position) {
    const Tape *tape = (Tape *)object;
    return (int64_t)tape->steps[tape->current].numbers[position];
}
