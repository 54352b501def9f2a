/* Turns exits into values, so that every region runs to its end and can be run backwards.
 *
 * An op that control could leave early gives, after its own results, a status and then the results of each block that
 * it could leave for. The status is 0, or says which block. What follows the op runs only if it is 0. A loop that can
 * end early becomes a `repeat`. */
#include "ir/derive/derive.h"

/* How control comes out of a region. */
typedef struct {
    Value *status;
    ValueList own;      /* none, if control never gets to the end */
    OpList targets;     /* the blocks that it may be leaving for */
    ValueList payloads; /* their results, one after another */
} Outcome;

typedef struct {
    const Op *outer;
    Arena *arena;
    OpList targets;
} Search;

static bool add_target(const Op *op, void *data) {
    Search *search = data;
    bool is_new = op->code == OP_EXIT && !op_is_inside(op->target, search->outer) && op->target != search->outer;
    EACH (i, search->targets) is_new &= search->targets.items[i] != op->target;
    if (is_new) PUSH(search->arena, search->targets, op->target);
    return false;
}

static OpList targets_of(Rewriter *rw, const Op *op) {
    Search search = {op, rw->b.module->arena, {0}};
    EACH_REGION (inner, op) region_find(inner, add_target, &search);
    return search.targets;
}

static void append(Rewriter *rw, ValueList *list, ValueList given, ValueList types) {
    EACH (i, types)
        PUSH(rw->b.module->arena, *list,
             given.count ? given.items[i] : const_blank(rw->b.module, types.items[i]->type));
}

static ValueList payload_for(const Outcome *outcome, const Op *target) {
    ValueList rest = outcome->payloads;
    EACH (i, outcome->targets) {
        int count = outcome->targets.items[i]->results.count;
        if (outcome->targets.items[i] == target) return values_slice(rest, 0, count);
        rest = values_from(rest, count);
    }
    return (ValueList){0};
}

/* `own` gives the types of the op's own results. */
static ValueList pack(Rewriter *rw, const Outcome *outcome, ValueList own, OpList targets) {
    ValueList values = {0};
    append(rw, &values, outcome->own, own);
    PUSH(rw->b.module->arena, values, outcome->status);
    EACH (i, targets) append(rw, &values, payload_for(outcome, targets.items[i]), targets.items[i]->results);
    return values;
}

static Outcome unpack(ValueList values, int own_count, OpList targets) {
    return (Outcome){values.items[own_count], values_slice(values, 0, own_count), targets,
                     values_from(values, own_count + 1)};
}

static Outcome falling_through(Rewriter *rw, ValueList own) {
    return (Outcome){build_i64(&rw->b, 0), .own = own};
}

/* After an `if` whose arms both raise, nothing runs. */
static Outcome outcome_of_if(Rewriter *rw, const Op *choice, int own_count, OpList targets) {
    if (choice->results.count) return unpack(choice->results, own_count, targets);
    build_op(&rw->b, OP_UNREACHABLE, (ValueList){0});
    return falling_through(rw, (ValueList){0});
}

static Outcome copy_leaving(Rewriter *rw, Op *op);

/* Copies the ops from `op` to the end of its region. */
static Outcome copy_from(Rewriter *rw, Op *op, ValueList own, OpList targets) {
    Builder *b = &rw->b;
    for (; op && !region_ended(b->region); op = op->next) {
        b->loc = op->loc;
        b->marks = op->marks & MARK_FAST_MATH;
        if (op->code == OP_YIELD) return falling_through(rw, mapped_list(rw, op->args));
        if (op->code == OP_EXIT) {
            OpList only = {0};
            PUSH(b->module->arena, only, op->target);
            return (Outcome){build_i64(b, 1 + op->target->id), {0}, only, mapped_list(rw, op->args)};
        }
        if (!op_has_escape(op)) {
            if (!rw->intercept(rw, op)) copy_op(rw, op);
            continue;
        }
        Outcome left = copy_leaving(rw, op);
        if (op->code != OP_LOOP) map_values(rw, op->results, left.own);
        left.own = (ValueList){0};
        if (region_ended(b->region) || !op->next || op->next->code == OP_UNREACHABLE) return left;
        Op *choice = build_if(b, build2(b, OP_EQ, left.status, build_i64(b, 0)));
        Outcome rest = copy_from(rw, op->next, own, targets);
        build_close(b, pack(rw, &rest, own, targets));
        build_enter(b, choice);
        build_close(b, pack(rw, &left, own, targets));
        return unpack(choice->results, own.count, targets);
    }
    return falling_through(rw, (ValueList){0});
}

static Outcome copy_if(Rewriter *rw, const Op *op, OpList targets) {
    Op *choice = build_op(&rw->b, OP_IF, VALUES(mapped(rw, arg(op, 0))));
    EACH_REGION (arm, op) {
        build_enter(&rw->b, choice);
        Outcome outcome = copy_from(rw, arm->first, op->results, targets);
        build_close(&rw->b, pack(rw, &outcome, op->results, targets));
    }
    return outcome_of_if(rw, choice, op->results.count, targets);
}

static Outcome copy_block(Rewriter *rw, Op *op, OpList targets) {
    Builder *b = &rw->b;
    PUSH(b->module->arena, targets, op);
    Outcome outcome = copy_from(rw, op->regions[0]->first, op->results, targets);
    if (region_ended(b->region)) return outcome;
    Value *arrived = build2(b, OP_EQ, outcome.status, build_i64(b, 1 + op->id));
    ValueList payload = payload_for(&outcome, op), results = {0};
    append(rw, &results, outcome.own.count ? outcome.own : payload, op->results);
    for (int i = 0; i < payload.count && outcome.own.count && region_yield(op->regions[0]); i++)
        results.items[i] = build_select(b, arrived, payload.items[i], outcome.own.items[i]);
    outcome.own = payload.count && !region_yield(op->regions[0]) ? payload : results;
    outcome.status = build_select(b, arrived, build_i64(b, 0), outcome.status);
    return outcome;
}

static Outcome copy_trip(Rewriter *rw, const Op *op, ValueList params, OpList targets) {
    map_values(rw, op->regions[0]->params, params);
    return copy_from(rw, op->regions[0]->first, values_from(params, op->code == OP_FOR), targets);
}

/* A `repeat` always makes one trip, which for an empty range does nothing. */
static Outcome copy_counted_trip(Rewriter *rw, const Op *op, Value *trips, ValueList state, OpList targets) {
    Builder *b = &rw->b;
    Value *trip = state.items[0];
    ValueList carried = values_slice(state, 1, op->results.count), params = {0};
    Op *choice = build_if(b, build2(b, OP_ULT, trip, trips));
    Value *step = mapped(rw, arg(op, 2));
    PUSH(b->module->arena, params, build2(b, OP_ADD, mapped(rw, arg(op, 0)), build2(b, OP_MUL, trip, step)));
    append(rw, &params, carried, carried);
    Outcome outcome = copy_trip(rw, op, params, targets), idle = falling_through(rw, carried);
    build_close(b, pack(rw, &outcome, carried, targets));
    build_enter(b, choice);
    build_close(b, pack(rw, &idle, carried, targets));
    return unpack(choice->results, carried.count, targets);
}

/* The state is whether the loop is done, the number of the trip, and then the outcome of the last one. */
static Outcome copy_loop(Rewriter *rw, const Op *op, OpList targets) {
    Builder *b = &rw->b;
    Arena *arena = b->module->arena;
    ValueList args = mapped_list(rw, op->args), carried = values_from(args, op->code == OP_FOR ? 3 : 0);
    Value *trips = op->code == OP_FOR ? build_trip_count(b, args.items[0], args.items[1], args.items[2]) : NULL;
    Outcome start = falling_through(rw, carried);
    Op *loop = build_op(b, OP_REPEAT, VALUES(build_bool(b, false), build_i64(b, 0)));
    loop->marks = op->marks & MARK_HOT;
    ValueList packed = pack(rw, &start, carried, targets), next = {0};
    append(rw, &loop->args, packed, packed);
    Region *body = build_enter(b, loop);
    EACH (i, loop->args) {
        region_add_param(b->module, body, arg(loop, i)->type);
        op_add_result(b->module, loop, arg(loop, i)->type);
    }
    Outcome outcome = trips ? copy_counted_trip(rw, op, trips, values_from(body->params, 1), targets)
                            : copy_trip(rw, op, values_slice(body->params, 2, carried.count), targets);
    if (!region_ended(b->region)) {
        Value *trip = build2(b, OP_ADD, param(body, 1), build_i64(b, 1));
        Value *has_left = build2(b, OP_NE, outcome.status, build_i64(b, 0));
        PUSH(arena, next, trips ? build2(b, OP_OR, has_left, build2(b, OP_ULE, trips, trip)) : has_left);
        PUSH(arena, next, trip);
        packed = pack(rw, &outcome, carried, targets);
        append(rw, &next, packed, packed);
    }
    build_close(b, next);
    return unpack(values_from(loop->results, 2), carried.count, targets);
}

static Outcome copy_leaving(Rewriter *rw, Op *op) {
    OpList targets = targets_of(rw, op);
    if (op->code == OP_TRY) refuse_to_derive(rw->b.module, op, "a `try` statement", "test the condition with `if`");
    return op->code == OP_IF      ? copy_if(rw, op, targets)
           : op->code == OP_BLOCK ? copy_block(rw, op, targets)
                                  : copy_loop(rw, op, targets);
}

typedef struct {
    bool (*is_kept)(const Op *op);
} Keeper;

static bool intercept(Rewriter *rw, Op *op) {
    const Keeper *keeper = rw->data;
    if ((op->code != OP_BLOCK && op->code != OP_LOOP) || (keeper->is_kept && keeper->is_kept(op))) return false;
    Outcome outcome = copy_leaving(rw, op);
    if (op->code == OP_BLOCK) map_values(rw, op->results, outcome.own);
    if (op->code == OP_LOOP && !region_ended(rw->b.region)) build_op(&rw->b, OP_UNREACHABLE, (ValueList){0});
    return true;
}

void remove_exits(Module *module, Func *fn, bool (*is_kept)(const Op *op)) {
    func_number(module, fn);
    rewrite_func(module, fn, intercept, &(Keeper){is_kept});
}
