/* Gives a loop a fast copy for its safe range: without the checks that hold there, and vectorised if the plan says so.
 *
 * The original, with every check, runs the iterations on either side. It is also the vector loop's tail, and the
 * fallback when arrays overlap, so errors and their order are always those of the plain loop. */
#include "backend_cpu/loops.h"
#include "ir/passes/passes.h"
#include "ir/reduction.h"

enum { LARGEST_SCALAR_COPY = 400, FEW_TRIPS = 4 };

static ValueList copy_scalar_loop(Rewriter *rw, const Op *op, Value *start, Value *stop, ValueList carried) {
    rw->b.loc = op->loc;
    Op *copy = build_for(&rw->b, start, stop, build_i64(&rw->b, 1), carried);
    const Splitter *splitter = rw->data;
    if (splitter->is_checked_copy && (op->marks & MARK_INDEPENDENT)) copy->marks = MARK_RARE;
    build_close(&rw->b, copy_inline(rw, op->regions[0], rw->b.region->params));
    return copy->results;
}

static ValueList run_checked(Rewriter *rw, const Op *op, Value *start, Value *stop, ValueList carried) {
    Splitter *splitter = rw->data;
    splitter->is_checked_copy = true;
    carried = copy_scalar_loop(rw, op, start, stop, carried);
    splitter->is_checked_copy = false;
    return carried;
}

/* Each lane of a vector loop keeps its own total of a reduction, in a small array that LLVM turns into registers. */
static ValueList open_totals(Builder *b, const Op *op, int lanes) {
    ValueList totals = {0};
    EACH (i, op->results) {
        Type type = op->results.items[i]->type;
        PUSH(b->module->arena, totals, build_scratch(b, lanes * type_bytes(type)));
        Value *identity = combiner_identity(b->module, follow_carried(b->module->arena, op, i).combiner, type);
        for (int lane = 0; lane < lanes; lane++) build_store(b, totals.items[i], build_i64(b, lane), identity);
    }
    return totals;
}

static ValueList add_totals(Builder *b, const Op *op, int lanes, ValueList totals, ValueList carried) {
    ValueList sums = {0};
    EACH (i, totals) {
        Opcode combiner = follow_carried(b->module->arena, op, i).combiner;
        Value *sum = carried.items[i];
        for (int lane = 0; lane < lanes; lane++)
            sum = build2(b, combiner, sum, build_load(b, sum->type, totals.items[i], build_i64(b, lane)));
        PUSH(b->module->arena, sums, sum);
    }
    return sums;
}

/* Starts a vector loop, and enters its body. */
static Op *open_vector_loop(Builder *b, const Op *op, int lanes, ValueList bounds) {
    Op *copy = build_op(b, OP_VECTOR_FOR, bounds);
    copy->number = lanes;
    op_add_result(b->module, copy, TY_I64);
    region_add_param(b->module, build_enter(b, copy), TY_I64)->known_bits = param(op->regions[0], 0)->known_bits;
    return copy;
}

/* Returns the first index that the loop does not run. */
static Value *copy_vector_loop(Rewriter *rw, const Op *op, int lanes, ValueList bounds, ValueList totals) {
    Builder *b = &rw->b;
    Op *copy = open_vector_loop(b, op, lanes, bounds);
    copy->marks = op->marks & MARK_INDEPENDENT ? 0 : MARK_RESUMES;
    ValueList inputs = {0};
    PUSH(b->module->arena, inputs, param(b->region, 0));
    Value *lane = build_lane(b);
    EACH (i, totals) PUSH(b->module->arena, inputs, build_load(b, op->results.items[i]->type, totals.items[i], lane));
    ValueList updated = copy_inline(rw, op->regions[0], inputs);
    EACH (i, updated) build_store(b, totals.items[i], lane, updated.items[i]);
    build_close(b, (ValueList){0});
    if (copy->marks & MARK_RESUMES) return result(copy);
    /* Saying where it stops lets a tail with no iterations fold away. */
    Value *whole = build2(b, OP_AND, build2(b, OP_SUB, bounds.items[1], bounds.items[0]), build_i64(b, -lanes));
    return build2(b, OP_ADD, bounds.items[0], whole);
}

/* A row's last few elements take as long in scalar code as many vectors do. If that does no harm, one more vector ends
 * where the row does, and repeats some elements of the one before. */
static Value *copy_with_overlap(Rewriter *rw, const Op *op, int lanes, Value *start, Value *stop, Value *can_repeat) {
    Builder *b = &rw->b;
    Value *zero = build_i64(b, 0), *one = build_i64(b, 1), *width = build_i64(b, lanes);
    Value *count = build2(b, OP_SUB, stop, start), *rest = build2(b, OP_AND, count, build_i64(b, lanes - 1));
    Value *has_tail = build2(b, OP_AND, build2(b, OP_SLT, one, rest), build2(b, OP_SLT, width, count));
    Value *runs = build_select(b, build2(b, OP_AND, can_repeat, has_tail), build_i64(b, 2), one);
    runs = build_select(b, build2(b, OP_SLT, count, width), zero, runs); /* a short row skips all the setting up */
    Op *loop = build_for(b, zero, runs, one, VALUES(start));
    loop->marks = MARK_RARE;
    Value *is_first = build2(b, OP_EQ, param(b->region, 0), zero), *last = build2(b, OP_SUB, stop, width);
    /* A run that has stopped at a failing check stops there again. */
    Value *first = build_select(b, is_first, start, build2(b, OP_SMIN, param(b->region, 1), last));
    build_close(b, VALUES(copy_vector_loop(rw, op, lanes, VALUES(first, stop), (ValueList){0})));
    return result(loop);
}

/* Runs the vector half of the strip that starts at `first`. Returns an array for each value that it hands over. */
static ValueList run_ahead(Rewriter *rw, const Op *op, const Plan *plan, Value *first) {
    Splitter *splitter = rw->data;
    Builder *b = &rw->b;
    ValueList handed = plan->strips->handed, arrays = {0};
    EACH (i, handed) PUSH(b->module->arena, arrays, build_scratch(b, STRIP_LENGTH * type_bytes(handed.items[i]->type)));
    open_vector_loop(b, op, plan->lanes, VALUES(build_i64(b, 0), build_i64(b, STRIP_LENGTH)));
    Value *place = param(b->region, 0);
    splitter->is_kept = plan->strips->is_ahead;
    copy_inline(rw, op->regions[0], VALUES(build2(b, OP_ADD, first, place)));
    EACH (i, handed) build_store(b, arrays.items[i], place, mapped(rw, handed.items[i]));
    build_close(b, (ValueList){0});
    return arrays;
}

static ValueList run_behind(Rewriter *rw, const Op *op, const Strips *strips, Value *first, ValueList arrays,
                            ValueList carried) {
    Splitter *splitter = rw->data;
    Builder *b = &rw->b;
    Op *loop = build_for(b, build_i64(b, 0), build_i64(b, STRIP_LENGTH), build_i64(b, 1), carried);
    Value *place = param(b->region, 0);
    EACH (i, arrays)
        map_value(rw, strips->handed.items[i], build_load(b, strips->handed.items[i]->type, arrays.items[i], place));
    map_values(rw, values_from(op->regions[0]->params, 1), values_from(b->region->params, 1));
    splitter->is_vector = false;
    splitter->is_kept = strips->is_behind;
    build_close(b, copy_inline(rw, op->regions[0], VALUES(build2(b, OP_ADD, first, place))));
    splitter->is_kept = NULL;
    return loop->results;
}

static ValueList copy_strips(Rewriter *rw, const Op *op, const Plan *plan, Value *start, Value *stop,
                             ValueList carried) {
    Builder *b = &rw->b;
    Op *loop = build_for(b, start, stop, build_i64(b, STRIP_LENGTH), carried);
    Value *first = param(b->region, 0);
    carried = values_from(b->region->params, 1);
    build_close(b, run_behind(rw, op, plan->strips, first, run_ahead(rw, op, plan, first), carried));
    return loop->results;
}

/* Returns the next index, then the carried values. */
static ValueList run_fast(Rewriter *rw, const SafeRange *range, Value *start, ValueList carried) {
    Splitter *splitter = rw->data;
    Builder *b = &rw->b;
    const Op *op = range->loop;
    const Plan *plan = &splitter->plans[op->id];
    int lanes = plan->lanes;
    Value *stop = build2(b, OP_ADD, range->start, range->last);
    splitter->fast = range;
    splitter->is_vector = lanes != 0;
    b->loc = op->loc;
    bool is_row = lanes && enclosing_loop(op->parent) && (for_trip_count(op) < 0 || for_trip_count(op) % lanes);
    Value *can_repeat = is_row ? build_can_repeat(rw, op) : build_bool(b, false);
    if (plan->strips) {
        stop = build2(b, OP_ADD, start, build2(b, OP_AND, build2(b, OP_SUB, stop, start), build_i64(b, -STRIP_LENGTH)));
        carried = copy_strips(rw, op, plan, start, stop, carried);
    } else if (!is_int(can_repeat, 0)) {
        stop = copy_with_overlap(rw, op, lanes, start, stop, can_repeat);
    } else if (lanes) {
        ValueList totals = open_totals(b, op, lanes);
        stop = copy_vector_loop(rw, op, lanes, VALUES(start, stop), totals);
        carried = add_totals(b, op, lanes, totals, carried);
    } else {
        carried = copy_scalar_loop(rw, op, start, stop, carried);
    }
    splitter->fast = NULL;
    splitter->is_vector = false;
    ValueList state = {0};
    PUSH(b->module->arena, state, stop);
    EACH (i, carried) PUSH(b->module->arena, state, carried.items[i]);
    return state;
}

/* One checked copy serves both sides of the range, by running in each of two phases. */
static ValueList run_in_phases(Rewriter *rw, const SafeRange *range, Value *stop, ValueList state) {
    Builder *b = &rw->b;
    Value *fast_start = build2(b, OP_ADD, range->start, range->first);
    Op *phases = build_for(b, build_i64(b, 0), build_i64(b, 2), build_i64(b, 1), state);
    const Region *body = b->region;
    Value *is_first = build2(b, OP_EQ, param(body, 0), build_i64(b, 0));
    ValueList carried = run_checked(rw, range->loop, param(body, 1), build_select(b, is_first, fast_start, stop),
                                    values_from(body->params, 2));
    Op *choice = build_if(b, is_first);
    build_close(b, run_fast(rw, range, fast_start, carried));
    build_enter(b, choice);
    ValueList finished = {0};
    PUSH(b->module->arena, finished, stop);
    EACH (i, carried) PUSH(b->module->arena, finished, carried.items[i]);
    build_close(b, finished);
    build_close(b, choice->results);
    return values_from(phases->results, 1);
}

static bool is_worth_a_scalar_copy(const Op *op) {
    int64_t trips = for_trip_count(op);
    return is_int(arg(op, 2), 1) && !(op->marks & MARK_RARE) && (trips < 0 || trips > FEW_TRIPS) &&
           !region_has_loop(op->regions[0]) && !(region_effects(op->regions[0]) & HOST) &&
           region_size(op->regions[0]) <= LARGEST_SCALAR_COPY;
}

static bool count_uncovered(const Op *op, void *data) {
    SafeRange *range = data;
    range->covered_count +=
        (op->code == OP_INDEX || op->code == OP_CHECK) && !(range->is_covered && range->is_covered[op->id]);
    return false;
}

static void report_loop(Module *module, const Op *op, const Plan *plan, const bool *is_covered) {
    if (!module->report || (op->marks & MARK_RARE)) return;
    SafeRange left = {.is_covered = (bool *)is_covered};
    region_find(op->regions[0], count_uncovered, &left);
    const char *what = op->marks & MARK_GRID          ? "kernel"
                       : op->marks & MARK_ARRAY_OP    ? "array loop"
                       : op->marks & MARK_INDEPENDENT ? "parallel loop"
                                                      : "loop";
    if (plan->strips)
        report(module, op->loc, "%s on the CPU: vectorised in part, since %s; checks left: %d", what, plan->verdict,
               left.covered_count);
    else if (plan->lanes)
        report(module, op->loc, "%s on the CPU: vectorised%s, %d lanes; checks left: %d", what,
               plan->trims_edges ? " away from its edges" : "", plan->lanes, left.covered_count);
    else
        report(module, op->loc, "%s on the CPU: not vectorised, since %s; checks left: %d", what, plan->verdict,
               left.covered_count);
}

static bool split_loop(Rewriter *rw, Op *op) {
    Splitter *splitter = rw->data;
    const Plan *plan = &splitter->plans[op->id];
    SafeRange range = {0};
    if (plan->lanes || is_worth_a_scalar_copy(op))
        range = analyse_safe_range(rw->b.module, splitter->fn, op, plan->trims_edges);
    report_loop(rw->b.module, op, plan, range.is_covered);
    if (!plan->lanes && !range.covered_count) return false;
    if (op->marks & MARK_INDEPENDENT && plan->lanes) splitter->lanes = plan->lanes;
    splitter->staged = plan->lanes ? staged_in(&range) : (StagedList){0};
    build_safe_range(&range, rw, plan);
    if (plan->lanes) range.last = build_select(&rw->b, build_assumptions(rw, op), range.last, range.first);
    Value *stop = mapped(rw, arg(op, 1));
    ValueList state = mapped_list(rw, values_from(op->args, 2));
    state.items[0] = range.start;
    if (is_int(range.first, 0)) {
        state = run_fast(rw, &range, range.start, values_from(state, 1));
        map_values(rw, op->results, run_checked(rw, op, state.items[0], stop, values_from(state, 1)));
    } else {
        map_values(rw, op->results, run_in_phases(rw, &range, stop, state));
    }
    return true;
}

static bool intercept(Rewriter *rw, Op *op) {
    const Splitter *splitter = rw->data;
    if (splitter->is_kept && op->parent->owner == splitter->fast->loop && !splitter->is_kept[op->id]) return true;
    if (op->code == OP_CALL && splitter->is_vector && !op->callee->is_cold) {
        /* The callee's op ids are not this function's. */
        Splitter inside = {.is_vector = true, .is_checked_copy = true};
        rw->data = &inside;
        inline_call(rw, op);
        rw->data = (void *)splitter;
        return true;
    }
    const SafeRange *fast = splitter->fast;
    if (!fast) return op->code == OP_FOR && !splitter->is_checked_copy && split_loop(rw, op);
    if (!fast->is_covered[op->id]) return splitter->is_vector && adapt_to_vectors(rw, op);
    if (op->code == OP_INDEX) {
        Value *index = mapped(rw, arg(op, 0));
        map_value(rw, result(op),
                  value_is_inside(arg(op, 0), fast->loop) ? index : build_wrap(&rw->b, index, mapped(rw, arg(op, 1))));
    }
    return true;
}

void optimise_loops(Module *module) {
    Arena *scratch = &module->cx->scratch;
    EACH (i, module->funcs) {
        Func *fn = module->funcs.items[i];
        if (!fn->is_optimised || fn->is_primitive || !region_has_loop(fn->body)) continue;
        ArenaMark mark = arena_mark(scratch);
        drop_reloads(module, fn);
        prepare_loops(module, fn);
        Splitter splitter = {.fn = fn, .plans = plan_vectors(module, fn), .lanes = 1};
        rewrite_func(module, fn, intercept, &splitter);
        arena_release(scratch, mark);
        hoist_func(module, fn);
        carry_recurrences(module, fn);
        EACH (k, module->launches)
            if (module->launches.items[k]->chunk == fn) module->launches.items[k]->lanes = splitter.lanes;
    }
}
