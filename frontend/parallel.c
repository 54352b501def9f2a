/* Parallel regions: prange loops with their reductions, and CUDA launches.
 *
 * A prange is built as a plain loop first. Each value that the loop carries is then followed through the body: one that
 * is only ever combined by one operator is a reduction, and one that is never read is private to its iteration. */
#include "frontend/specialiser.h"
#include "ir/reduction.h"

static Name slot_name(const Specialiser *s, int slot) {
    const Frame *frame = s->at.frame;
    while (frame->base > slot) frame = frame->caller;
    return slot - frame->base < frame->scope->locals.count ? frame->scope->locals.items[slot - frame->base]
                                                           : "a variable";
}

_Noreturn static void refuse_carried(Specialiser *s, const Carried *flow, Name name) {
    if (flow->misuse && flow->misuse->loc) s->b.loc = flow->misuse->loc;
    fail(s, NULL,
         "update it only by one of += -= *= /= &= |= ^= min() max(), or assign it before it is read in each iteration, "
         "or use range",
         "'%s' carries a value from one prange iteration to the next, and is not a reduction", name);
}

/* Gives the combining op of each carried value, or OP_YIELD for a private one, whose variable then has no value. */
static Opcode *classify(Specialiser *s, const Loop *loop, const Op *op) {
    Opcode *combiners = NEW_ARRAY(s->arena, Opcode, op->results.count);
    ValueList holes = {0};
    EACH (i, loop->carried) {
        int slot = loop->carried.items[i], first = holes.count;
        Term *pattern = loop->patterns.items[slot];
        list_holes(s, pattern, &holes);
        bool is_private = false;
        for (int position = first; position < holes.count; position++) {
            Carried flow = follow_carried(s->arena, op, position);
            bool reduces = flow.combiner != OP_YIELD;
            if (flow.misuse || (reduces && flow.is_overwritten)) refuse_carried(s, &flow, slot_name(s, slot));
            combiners[position] = flow.combiner;
            is_private |= !reduces;
        }
        if (!is_private) continue;
        s->at.unit->slots.items[slot] = make_problem(
            s, NULL,
            arena_printf(s->arena, "'%s' is private to each iteration of the prange loop, and has no value after it",
                         slot_name(s, slot)),
            "store it in an array, or make it a reduction such as `total += x` or `found |= test`");
    }
    return combiners;
}

typedef struct {
    const Value *old;
    Value *replacement;
} Substitution;

static bool substitute(const Op *op, void *data) {
    const Substitution *substitution = data;
    EACH (i, op->args)
        if (arg(op, i) == substitution->old) op->args.items[i] = substitution->replacement;
    return false;
}

static void build_combiner(Specialiser *s, Op *op, const Opcode *combiners) {
    Region *region = build_enter(&s->b, op);
    ValueList combined = {0};
    for (int i = 0; i < 2 * op->results.count; i++)
        region_add_param(s->b.module, region, op->results.items[i % op->results.count]->type);
    EACH (i, op->results)
        PUSH(s->arena, combined, build2(&s->b, combiners[i], param(region, i), param(region, op->results.count + i)));
    build_close(&s->b, combined);
}

static void keep_reductions(Specialiser *s, Op *op, Opcode *combiners, Value *count) {
    Region *body = op->regions[0];
    Op *yield = region_yield(body);
    ValueList args = {0};
    PUSH(s->arena, args, count);
    int kept = 0;
    EACH (i, op->results) {
        Value *carried = param(body, 1 + i);
        if (combiners[i] == OP_YIELD) {
            region_find(body, substitute, &(Substitution){carried, const_blank(s->b.module, carried->type)});
            continue;
        }
        PUSH(s->arena, args, arg(op, 3 + i));
        (body->params.items[1 + kept] = carried)->position = 1 + kept;
        (op->results.items[kept] = op->results.items[i])->position = kept;
        if (yield) yield->args.items[kept] = arg(yield, i);
        combiners[kept++] = combiners[i];
    }
    op->results.count = kept;
    body->params.count = 1 + kept;
    if (yield) yield->args.count = kept;
    EACH (i, op->results)
        PUSH(s->arena, args, combiner_identity(s->b.module, combiners[i], op->results.items[i]->type));
    op->args = args;
}

static void make_parallel(Specialiser *s, const Loop *loop, Op *op) {
    Opcode *combiners = classify(s, loop, op);
    Region *body = op->regions[0];
    Builder ahead = {.module = s->b.module, .region = op->parent, .before = op, .loc = op->loc};
    Value *count = is_int(loop->step, 1) ? build2(&ahead, OP_SUB, loop->stop, loop->start)
                                         : build_trip_count(&ahead, loop->start, loop->stop, loop->step);
    Value *old_index = param(body, 0), *iteration = arena_copy(s->arena, old_index, sizeof *old_index);
    body->params.items[0] = iteration;
    Builder inside = {.module = s->b.module, .region = body, .before = body->first, .loc = op->loc};
    Value *index = build2(&inside, OP_ADD, build2(&inside, OP_MUL, iteration, loop->step), loop->start);
    region_find(body, substitute, &(Substitution){old_index, index});
    keep_reductions(s, op, combiners, count);
    op->code = OP_PARALLEL;
    op->number = 1;
    if (op->results.count) build_combiner(s, op, combiners);
    s->b.before = NULL;
}

static void enter_region(Specialiser *s) {
    s->at.rules.options |= OPTION_IN_REGION;
    s->at.user_rules.options |= OPTION_IN_REGION;
    s->at.attempt = NULL;
}

static bool has_ordered_effect(const Op *op, void *unused) {
    (void)unused;
    if (op->code == OP_CALL && !op->callee->is_recursive && op->callee->body->first && (op->callee->effects & HOST))
        return region_find(op->callee->body, has_ordered_effect, NULL) != NULL;
    if (op->code != OP_RUNTIME) return false;
    RuntimeCall call = op->runtime.call;
    bool changes_list = call == RT_list_insert || call == RT_list_replace || call == RT_list_remove;
    return call == RT_print || (changes_list && !(arg(op, 0)->op && defined_by(arg(op, 0), OP_RUNTIME)));
}

static bool changes_outer_list(const Op *op, void *loop) {
    bool is_change = op->code == OP_RUNTIME && (runtime_info[op->runtime.call].flags & WRITES) &&
                     runtime_info[op->runtime.call].parameters[0] == 'L';
    return is_change ? !value_is_inside(arg(op, 0), loop) || !defined_by(arg(op, 0), OP_RUNTIME)
                     : has_ordered_effect(op, NULL);
}

void require_serial(Specialiser *s, const char *reason) {
    if (!s->at.must_be_serial) return;
    *s->at.must_be_serial = true;
    report(s->b.module, s->b.loc, "the enclosing prange runs in order: %s", reason);
}

void run_prange(Specialiser *s, Loop *loop) {
    Position outer = s->at;
    int edge_count = s->edges.count;
    bool must_be_serial = false;
    enter_region(s);
    s->at.must_be_serial = &must_be_serial;
    s->at.region_parent = s->b.region;
    Op *op = run_loop(s, loop);
    if (region_find(op->regions[0], changes_outer_list, op)) require_serial(s, "it prints or changes a shared list");
    s->at = outer;
    if (s->edges.count > edge_count)
        fail(s, NULL, "set a flag with `found |= test` and act on it after the loop, or use range",
             "a prange loop cannot be left by `break` or `return`");
    if (!must_be_serial) make_parallel(s, loop, op);
    EACH (i, loop->carried)
        attempt_note_write(s, loop->carried.items[i], s->at.unit->slots.items[loop->carried.items[i]]);
}

Term *thread_pattern(Specialiser *s) {
    Term *thread = term_new(s, TERM_THREAD, NULL);
    for (int i = 0; i < THREAD_REGISTERS; i++) PUSH(s->arena, thread->leaves, build_i64(&s->b, 0));
    return generalise(s, thread, false);
}

void launch_kernel(Specialiser *s, ValueList grid, ValueList block, Action body, void *data) {
    Position outer = s->at;
    Op *op =
        build_op(&s->b, OP_PARALLEL,
                 VALUES(grid.items[2], grid.items[1], grid.items[0], block.items[2], block.items[1], block.items[0]));
    op->number = op->args.count;
    op->marks = MARK_GRID;
    Region *region = build_enter(&s->b, op);
    EACH (i, op->args) region_add_param(s->b.module, region, TY_I64);
    Value *registers[THREAD_REGISTERS];
    for (int axis = 0; axis < 3; axis++) {
        registers[THREAD_INDEX + axis] = param(region, 5 - axis);
        registers[BLOCK_INDEX + axis] = param(region, 2 - axis);
        registers[BLOCK_SIZE + axis] = block.items[axis];
        registers[GRID_SIZE + axis] = grid.items[axis];
    }
    enter_region(s);
    s->at.thread = rebuild(s, thread_pattern(s), &(ValueList){registers, THREAD_REGISTERS, 0});
    if (run_path(s, body, data)) build_op(&s->b, OP_YIELD, (ValueList){0});
    s->b.region = op->parent;
    s->at = outer;
}
