#include "ir/rewrite.h"

Rewriter rewriter_new(Module *module, Func *fn, Interceptor intercept, void *data) {
    Map *known = NEW(module->arena, Map);
    known->arena = module->arena;
    fn->body->is_open = true;
    return (Rewriter){.b = {.module = module, .region = fn->body, .loc = fn->loc, .known = known},
                      .stamp = ++module->stamps,
                      .intercept = intercept,
                      .data = data};
}

void rewrite_func(Module *module, Func *fn, Interceptor intercept, void *data) {
    const Region *old = fn->body;
    fn->body = region_new(module, NULL);
    Rewriter rw = rewriter_new(module, fn, intercept, data);
    ArenaMark mark = arena_mark(&module->cx->scratch);
    rw.b.known->arena = &module->cx->scratch;
    EACH (i, old->params) copy_param(&rw, param(old, i));
    ValueList results = copy_inline(&rw, old, fn->body->params);
    if (!region_ended(fn->body)) build_op(&rw.b, OP_YIELD, results);
    arena_release(&module->cx->scratch, mark);
    func_number(module, fn);
}

Value *mapped(const Rewriter *rw, Value *value) {
    return value->stamp == rw->stamp ? value->copy : value;
}

ValueList mapped_list(Rewriter *rw, ValueList values) {
    ValueList copies = {NEW_ARRAY(rw->b.module->arena, Value *, values.count), values.count, values.count};
    EACH (i, values) copies.items[i] = mapped(rw, values.items[i]);
    return copies;
}

void map_value(Rewriter *rw, Value *old, Value *copy) {
    old->copy = copy;
    old->stamp = rw->stamp;
    if (!copy->name && !copy->is_constant) copy->name = old->name;
}

void map_values(Rewriter *rw, ValueList old, ValueList copies) {
    EACH (i, copies) map_value(rw, old.items[i], copies.items[i]);
}

Value *copy_param(Rewriter *rw, Value *old) {
    Value *copy = region_add_param(rw->b.module, rw->b.region, old->type);
    copy->known_bits = old->known_bits;
    map_value(rw, old, copy);
    return copy;
}

static void copy_result(Rewriter *rw, Value *old, Op *copy) {
    map_value(rw, old, op_add_result(rw->b.module, copy, old->type));
    old->copy->known_bits = old->known_bits;
}

static const Loc *chain(Arena *arena, const Loc *inner, const Loc *outer) {
    if (!inner || !outer) return inner ? inner : outer;
    Loc *loc = NEW(arena, Loc);
    *loc = (Loc){inner->span, chain(arena, inner->caller, outer)};
    return loc;
}

ValueList copy_inline(Rewriter *rw, const Region *region, ValueList args) {
    map_values(rw, region->params, args);
    EACH_OP (op, region) {
        if (region_ended(rw->b.region)) break;
        if (op->code == OP_YIELD) return mapped_list(rw, op->args);
        rw->b.loc = chain(rw->b.module->arena, op->loc, rw->call);
        rw->b.marks = op->marks & MARK_FAST_MATH;
        if (!rw->intercept || !rw->intercept(rw, op)) copy_op(rw, op);
    }
    return (ValueList){0};
}

static void close_region(Rewriter *rw, ValueList values) {
    if (!region_ended(rw->b.region)) build_op(&rw->b, OP_YIELD, values);
    rw->b.loc = rw->b.region->owner->loc;
    build_leave(&rw->b);
}

void copy_region(Rewriter *rw, const Region *region, Op *owner) {
    Region *copy = build_enter(&rw->b, owner);
    EACH (i, region->params) copy_param(rw, param(region, i));
    close_region(rw, copy_inline(rw, region, copy->params));
}

/* Moves a region's ops, but for its yield, to the builder. Returns what it yielded. */
static ValueList splice(Rewriter *rw, Region *region) {
    EACH_OP (op, region) {
        if (op->code == OP_YIELD) return op->args;
        op_remove(op);
        op_insert(op, rw->b.region, NULL);
    }
    return (ValueList){0};
}

/* Whether an arm is cheap and harmless enough to run whichever way the branch goes. */
static bool can_speculate(const Region *arm) {
    enum { MOST_CYCLES = 4 };
    int cycles = 0;
    EACH_OP (op, arm) {
        if (op->code == OP_YIELD) {
            EACH (i, op->args)
                if (arg(op, i)->type > TY_F64) return false;
            return true;
        }
        cycles += op_info[op->code].cost;
        if (!(op_info[op->code].flags & SPECULATES) || cycles > MOST_CYCLES) return false;
    }
    return false;
}

static void copy_if(Rewriter *rw, Op *op) {
    Value *condition = mapped(rw, arg(op, 0));
    if (condition->is_constant) {
        map_values(rw, op->results, copy_inline(rw, op->regions[!condition->integer], (ValueList){0}));
        return;
    }
    Op *copy = build_op(&rw->b, OP_IF, VALUES(condition));
    EACH_REGION (arm, op) copy_region(rw, arm, copy);
    Op *then = region_yield(copy->regions[0]), *otherwise = region_yield(copy->regions[1]);
    if (!then && !otherwise) {
        build_op(&rw->b, OP_UNREACHABLE, (ValueList){0});
    } else if (!then || !otherwise) {
        /* Only one arm comes back, so its code can follow the branch, and what it learns holds from here on. */
        Op *yield = then ? then : otherwise;
        map_values(rw, op->results, splice(rw, yield->parent));
        yield->args.count = 0;
        Op *leaving = copy->regions[then != NULL]->first;
        if (leaving->code != OP_RAISE) return;
        op_remove(leaving);
        Builder at = {.module = rw->b.module, .region = copy->parent, .before = copy, .loc = leaving->loc};
        build_check(&at, then ? condition : build_not(&at, condition), leaving->failure, leaving->args);
        op_remove(copy);
    } else if (can_speculate(copy->regions[0]) && can_speculate(copy->regions[1])) {
        op_remove(copy);
        EACH_REGION (arm, copy) splice(rw, arm);
        EACH (i, op->results)
            map_value(rw, op->results.items[i], build_select(&rw->b, condition, arg(then, i), arg(otherwise, i)));
    } else {
        EACH (i, op->results) {
            copy_result(rw, op->results.items[i], copy);
            if (arg(then, i) == arg(otherwise, i)) map_value(rw, op->results.items[i], arg(then, i));
        }
    }
}

/* The value that every way out of a block gives for one result, if there is one and it comes from outside. */
static Value *common_result(const Op *block, int position) {
    const Op *yield = region_yield(block->regions[0]);
    Value *common = arg(yield ? yield : block->exits.items[0], position);
    EACH (i, block->exits)
        if (arg(block->exits.items[i], position) != common) return NULL;
    return value_is_inside(common, block) ? NULL : common;
}

static void copy_block(Rewriter *rw, Op *op) {
    Op *copy = op->copy = build_op(&rw->b, OP_BLOCK, (ValueList){0});
    copy_region(rw, op->regions[0], copy);
    Op *last = copy->regions[0]->last;
    if (last->code == OP_EXIT && last->target == copy) {
        last->code = OP_YIELD;
        copy->exits.count--;
    }
    if (!copy->exits.count) {
        op_remove(copy);
        map_values(rw, op->results, splice(rw, copy->regions[0]));
        return;
    }
    EACH (i, op->results) {
        copy_result(rw, op->results.items[i], copy);
        Value *common = common_result(copy, i);
        if (common) map_value(rw, op->results.items[i], common);
    }
}

/* Whether a carried value only ever holds what it starts with. It may change places with others that start alike, as
 * the extents of two arrays do when the arrays are swapped. */
static bool keeps_its_start(const Op *loop, ValueList starts, int position) {
    enum { LONGEST_CYCLE = 4 };
    const Region *body = loop->regions[0];
    const Op *yield = region_yield(body);
    int first_arg = loop->args.count - starts.count, first_param = body->params.count - starts.count;
    for (int step = 0, at = position; yield && step < LONGEST_CYCLE; step++) {
        const Value *next = arg(yield, at);
        if (next == arg(loop, first_arg + at)) return true;
        if (next->op || next->region != body || next->position < first_param) return false;
        int from = next->position - first_param;
        if (from == at || from == position) return true;
        if (starts.items[from] != starts.items[position]) return false;
        at = from;
    }
    return !yield;
}

/* Copies a `for` or a `loop`. A carried value that never changes becomes its initial value. */
static void copy_loop(Rewriter *rw, Op *op) {
    Op *copy = build_op(&rw->b, op->code, mapped_list(rw, op->args));
    copy->marks = op->marks;
    int first_arg = op->code == OP_FOR ? 3 : 0, first_param = op->code == OP_FOR;
    if (op->code == OP_FOR && for_trip_count(copy) == 0) {
        op_remove(copy);
        map_values(rw, op->results, values_from(copy->args, first_arg));
        return;
    }
    const Region *body = op->regions[0];
    build_enter(&rw->b, copy);
    EACH (i, body->params) copy_param(rw, param(body, i));
    for (int i = 0; i < op->args.count - first_arg; i++) {
        Value *carried = param(body, first_param + i);
        if (op->code == OP_FOR) copy_result(rw, op->results.items[i], copy);
        if (!keeps_its_start(op, values_from(copy->args, first_arg), i)) continue;
        map_value(rw, carried, arg(copy, first_arg + i));
        if (op->code == OP_FOR) map_value(rw, op->results.items[i], arg(copy, first_arg + i));
    }
    close_region(rw, copy_inline(rw, body, (ValueList){0}));
}

static void copy_plain(Rewriter *rw, Op *op) {
    Op *copy = build_op(&rw->b, op->code, mapped_list(rw, op->args));
    Op links = *copy;
    *copy = *op;
    copy->parent = links.parent;
    copy->prev = links.prev;
    copy->next = links.next;
    copy->args = links.args;
    copy->loc = links.loc;
    copy->results = links.results;
    copy->regions[0] = copy->regions[1] = NULL;
    EACH_REGION (inner, op) copy_region(rw, inner, copy);
    EACH (i, op->results) copy_result(rw, op->results.items[i], copy);
    map_values(rw, op->results, build_reuse(&rw->b, copy)->results);
}

static void copy_index(Rewriter *rw, Op *op) {
    const Op *previous = rw->b.region->last;
    Value *index = build_index(&rw->b, mapped(rw, arg(op, 0)), mapped(rw, arg(op, 1)), op->failure);
    if (defined_by(index, OP_INDEX)) {
        Op *check = index->op;
        /* What was proved here need not hold at an earlier check that now stands for this one. */
        if (check == rw->b.region->last && check != previous) check->marks = op->marks;
        /* A check cannot leave its loop. Where the position can be had without it, what is computed from that can. */
        const Op *loop = enclosing_loop(rw->b.region);
        if ((check->marks | op->marks) & MARK_NOT_NEGATIVE)
            index = arg(check, 0);
        else if (loop && !value_is_inside(arg(check, 0), loop) && !value_is_inside(arg(check, 1), loop))
            index = build_wrap(&rw->b, arg(check, 0), arg(check, 1));
    }
    map_value(rw, result(op), index);
}

void copy_op(Rewriter *rw, Op *op) {
    Builder *b = &rw->b;
    switch (op->code) {
    case OP_IF: copy_if(rw, op); break;
    case OP_BLOCK: copy_block(rw, op); break;
    case OP_FOR:
    case OP_LOOP: copy_loop(rw, op); break;
    case OP_EXIT: build_exit(b, op->target->copy, mapped_list(rw, op->args)); break;
    case OP_INDEX: copy_index(rw, op); break;
    case OP_CHECK:
        build_check(b, mapped(rw, arg(op, 0)), op->failure, mapped_list(rw, values_from(op->args, 1)));
        break;
    case OP_TABLE: map_value(rw, result(op), build_table(b, op->table, mapped(rw, arg(op, 0)))); break;
    default:
        if (op_info[op->code].flags & SPECULATES)
            map_value(rw, result(op), build_pure(b, op->code, result(op)->type, mapped_list(rw, op->args)));
        else
            copy_plain(rw, op);
    }
}

void inline_call(Rewriter *rw, Op *call) {
    const Loc *outer = rw->call;
    rw->call = rw->b.loc;
    map_values(rw, call->results, copy_inline(rw, call->callee->body, mapped_list(rw, call->args)));
    rw->call = outer;
}
