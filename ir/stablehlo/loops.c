/* `for` and `loop`. Each becomes a `while`, unless it can run along an axis, or a refusal has had it unrolled. */
#include "ir/stablehlo/translate.h"

static bool is_to_be_unrolled(const Translator *t, const Op *op) {
    return t->plan->unrolls_all || (t->plan->loops[op->id] & PLAN_UNROLL);
}

static LiftedList with_first(Translator *t, Lifted *first, Lifted *const *rest, int count) {
    LiftedList all = {0};
    PUSH(t->g.arena, all, first);
    for (int i = 0; i < count; i++) PUSH(t->g.arena, all, rest[i]);
    return all;
}

static LiftedList without_first(LiftedList values) {
    return (LiftedList){values.items + 1, values.count - 1, 0};
}

static LiftedList run_for_body(Translator *t, const Op *op, Lifted *index, LiftedList carried) {
    t->values[param(op->regions[0], 0)->id] = index;
    bind_values(t, values_from(op->regions[0]->params, 1), carried);
    return run_ops(t, op->regions[0]->first, NULL);
}

/* ---- for */

typedef struct {
    Loop loop;
    Lifted *stop, *step; /* in the counter's type */
    int64_t low, high;   /* of the counter, in the body */
} For;

static Lifted *test_counter(Translator *t, Loop *loop, LiftedList carried) {
    const For *f = (const For *)loop;
    Lifted *counter = carried.items[0], *rises = compute2(t, OP_SLT, lift_int(t, counter->type, 0), f->step);
    Lifted *is_below = compute2(t, OP_SLT, counter, f->stop);
    return is_known(rises, 1) ? is_below : compute_select(t, rises, is_below, compute2(t, OP_SLT, f->stop, counter));
}

static LiftedList run_counted_trip(Translator *t, Loop *loop, LiftedList carried) {
    const For *f = (const For *)loop;
    Lifted *counter = lift_as_it_is(t, carried.items[0]->node, carried.items[0]->axes);
    counter->low = f->low;
    counter->high = f->high;
    loop->repeated.counter = resized(t, counter, TY_I64);
    LiftedList next = run_for_body(t, loop->op, loop->repeated.counter, without_first(carried));
    if (t->failure) return (LiftedList){0};
    return with_first(t, compute2(t, OP_ADD, carried.items[0], f->step), next.items, next.count);
}

static bool fits_i32(const Lifted *x) {
    return x->low >= INT32_MIN && x->high <= INT32_MAX;
}

/* Sets the bounds of the counter and of the trips, and returns the counter's type. */
static Type bound_counter(For *f, const Lifted *start, const Lifted *stop, const Lifted *step) {
    f->low = step->low > 0 ? start->low : step->high < 0 && stop->low < INT64_MAX ? stop->low + 1 : INT64_MIN;
    f->high = step->high < 0 ? start->high : step->low > 0 && stop->high > INT64_MIN ? stop->high - 1 : INT64_MAX;
    bool is_short = fits_i32(start) && fits_i32(stop) && fits_i32(step) && step->constant && step->low;
    if (f->high < f->low) f->high = f->low;
    f->loop.repeated.most_trips = is_short ? (f->high - f->low) / (step->low < 0 ? -step->low : step->low) + 1 : -1;
    return is_short && f->low + step->low >= INT32_MIN && f->high + step->low <= INT32_MAX ? TY_I32 : TY_I64;
}

static int64_t known_trips(LiftedList bounds) {
    Value *constants[3];
    for (int i = 0; i < 3; i++)
        if (!(constants[i] = bounds.items[i]->constant)) return -1;
    return for_trip_count(&(Op){.args = {constants, 3, 0}});
}

static LiftedList unroll_for(Translator *t, const Op *op, LiftedList args, int64_t trips) {
    LiftedList carried = {args.items + 3, args.count - 3, 0};
    Lifted *index = args.items[0];
    for (int64_t trip = 0; trip < trips && !t->failure; trip++) {
        carried = run_for_body(t, op, index, carried);
        index = compute2(t, OP_ADD, index, args.items[2]);
    }
    return carried;
}

LiftedList run_for(Translator *t, const Op *op) {
    LiftedList args = all_lifted(t, op->args), results;
    int64_t trips = known_trips(args);
    bool can_unroll = trips >= 0 && trips <= MOST_UNROLLED_TRIPS;
    if (trips == 0 || trips == 1) return unroll_for(t, op, args, trips);
    if (trips > 0 && sweep_loop(t, op, trips, &results)) return results;
    if (can_unroll && is_to_be_unrolled(t, op)) return unroll_for(t, op, args, trips);
    For f = {.loop = {op, test_counter, run_counted_trip, true, trips > 0, {.can_unroll = can_unroll}}};
    Type type = bound_counter(&f, args.items[0], args.items[1], args.items[2]);
    f.stop = resized(t, args.items[1], type);
    f.step = resized(t, args.items[2], type);
    return without_first(
        repeat(t, &f.loop, with_first(t, resized(t, args.items[0], type), args.items + 3, args.count - 3)));
}

/* ---- loop. What comes before its guard runs for the test, again for the body, and once more on the way out. */

static int staying_side(const Op *guard) {
    return !region_yield(guard->regions[0]);
}

static Lifted *run_header(Translator *t, Loop *loop, LiftedList carried) {
    const Region *body = loop->op->regions[0];
    const Op *guard = loop_guard(loop->op);
    bind_values(t, body->params, carried);
    run_ops(t, body->first, guard);
    if (t->failure) return NULL;
    Lifted *condition = lifted_of(t, arg(guard, 0));
    return staying_side(guard) ? compute_not(t, condition) : condition;
}

static LiftedList run_past_guard(Translator *t, const Op *guard) {
    LiftedList values = run_ops(t, guard->regions[staying_side(guard)]->first, NULL);
    if (t->failure) return values;
    bind_values(t, guard->results, values);
    return run_ops(t, guard->next, NULL);
}

static LiftedList run_guarded_trip(Translator *t, Loop *loop, LiftedList carried) {
    return run_header(t, loop, carried) ? run_past_guard(t, loop_guard(loop->op)) : (LiftedList){0};
}

/* Runs the trips whose test is sure to hold. */
static LiftedList peel_trips(Translator *t, Loop *loop, LiftedList carried, bool *has_ended) {
    for (int trip = 0; trip < MOST_UNROLLED_TRIPS && !t->failure; trip++) {
        int journal_length = t->journal.count, first_new = t->buffer_count;
        const Lifted *goes_on = run_header(t, loop, carried);
        *has_ended = !goes_on || is_known(goes_on, 0);
        if (*has_ended) break;
        if (!goes_on->constant) {
            undo_writes(t, journal_length, first_new);
            break;
        }
        carried = run_past_guard(t, loop_guard(loop->op));
    }
    return carried;
}

LiftedList run_loop_op(Translator *t, const Op *op) {
    const Op *guard = loop_guard(op);
    if (!guard) hlo_refuse(&t->g, "a loop that never ends", NULL);
    Loop loop = {op, run_header, run_guarded_trip, false, false, {.most_trips = -1, .can_unroll = true}};
    LiftedList carried = all_lifted(t, op->args);
    bool has_ended = false;
    if (is_to_be_unrolled(t, op)) carried = peel_trips(t, &loop, carried, &has_ended);
    if (!has_ended && !t->failure) carried = repeat(t, &loop, carried);
    if (!has_ended && !t->failure) run_header(t, &loop, carried);
    return t->failure ? (LiftedList){0} : run_ops(t, guard->regions[!staying_side(guard)]->first, NULL);
}

/* ---- repeat, which is what a loop with other exits has become */

static Lifted *is_not_done(Translator *t, Loop *loop, LiftedList carried) {
    (void)loop;
    return compute_not(t, carried.items[0]);
}

static LiftedList run_whole_body(Translator *t, Loop *loop, LiftedList carried) {
    return run_region(t, loop->op->regions[0], carried);
}

LiftedList run_repeat(Translator *t, const Op *op) {
    Loop loop = {op, is_not_done, run_whole_body, false, false, {.most_trips = -1, .can_unroll = true}};
    LiftedList carried = all_lifted(t, op->args);
    int most = is_to_be_unrolled(t, op) ? MOST_UNROLLED_TRIPS : 0;
    for (int trip = 0; trip < most && !t->failure && is_known(carried.items[0], 0); trip++)
        carried = run_whole_body(t, &loop, carried);
    return t->failure ? carried : repeat(t, &loop, carried);
}
