/* Serial loops that can run along an axis, as the library's scatters and running totals can.
 *
 * Such a loop has one store, and loads nothing from that buffer but the element that the store adds to. All that it
 * carries from one trip to the next is running totals. The text shows most of this; the rest is checked as it runs. */
#include "ir/reduction.h"
#include "ir/stablehlo/translate.h"

void give_up_sweep(Translator *t) {
    t->plan->loops[t->sweep->loop->id] |= PLAN_KEEP_ORDER;
    t->plan->has_changed = true;
    hlo_refuse(&t->g, "this loop", NULL);
}

static bool is_obstacle(const Op *op, void *data) {
    const Op **store = data;
    if (op->code != OP_STORE)
        return (op_flags(op) & (WRITES | HOST)) || op->code == OP_PARALLEL || op->code == OP_REDUCE;
    bool is_second = *store != NULL;
    *store = op;
    return is_second;
}

static bool is_total(const Value *value) {
    return defined_by(value, OP_ADD) || defined_by(value, OP_FADD) || defined_by(value, OP_MUL) ||
           defined_by(value, OP_FMUL);
}

/* A loop whose last total is wanted is a `scan` to its reader, and stays one. */
static bool can_carry(const Translator *t, const Op *op, int position) {
    const Region *body = op->regions[0];
    const Value *old = param(body, 1 + position), *next = arg(body->last, position);
    if (old->type > TY_F64 || !t->uses[old->id]) return old->type <= TY_F64;
    return t->uses[old->id] == 1 && !t->uses[op->results.items[position]->id] && is_total(next) &&
           next->op->parent == body && (arg(next->op, 0) == old || arg(next->op, 1) == old);
}

static const Op *accumulated_load(const Translator *t, const Op *store) {
    const Value *sum = arg(store, 2);
    bool subtracts = defined_by(sum, OP_SUB) || defined_by(sum, OP_FSUB);
    if (!(is_total(sum) || subtracts) || t->uses[sum->id] != 1) return NULL;
    for (int side = 0; side < 2 - subtracts; side++) {
        const Value *old = arg(sum->op, side);
        if (defined_by(old, OP_LOAD) && t->uses[old->id] == 1 && old->op->parent == store->parent &&
            arg(old->op, 0) == arg(store, 0) && arg(old->op, 1) == arg(store, 1))
            return old->op;
    }
    return NULL;
}

static void run_store(Translator *t, const Op *op) {
    Sweep *sweep = t->sweep;
    Value *stored = arg(op, 2);
    Opcode combiner = sweep->accumulated ? stored->op->code : OP_STORE;
    if (sweep->accumulated) stored = arg(stored->op, arg(stored->op, 0)->op == sweep->accumulated);
    if (t->loop_depth != sweep->loop_depth || (sweep->stored && combiner == OP_STORE)) give_up_sweep(t);
    Lifted *reference = lifted_of(t, arg(op, 0));
    Affine position = affine_of(lifted_of(t, arg(op, 1)));
    store_scalar(t, reference, &position, lifted_of(t, stored), combiner);
    sweep->stored = reference->buffer;
    if (sweep->stored && sweep->stored->serial >= sweep->first_buffer) give_up_sweep(t);
}

/* `running` stands for the total before this trip. It has the loop's axis, and comes from the first total. */
static Lifted *running_totals(Translator *t, Opcode code, const Lifted *running, const Lifted *term) {
    Graph *g = &t->g;
    Axes axes = term->axes | running->axes;
    Element element = element_of(term);
    Value *identity =
        code == OP_FADD ? const_blank(g->module, term->type) : combiner_identity(g->module, code, term->type);
    Node *terms = spread(t, term, axes, element), *start = hlo_splat(g, identity, element, &(Dims){0});
    Node *op = hlo_add(g, &(Node){HLO_PREFIX, .operands = NODES(terms, start),
                                  .attributes = &DIMS(__builtin_popcount(axes & (running->axes - 1))),
                                  .attribute_count = 1, .blocks = {combiner_block(t, code, element)}});
    return compute2(t, code, running->from[0], lift(t, hlo_add_result(g, op, element, &terms->shape), axes));
}

bool run_in_sweep(Translator *t, const Op *op) {
    if (op == t->sweep->store) run_store(t, op);
    if (op == t->sweep->accumulated)
        t->values[result(op)->id] = lift_constant(t, const_blank(t->g.module, result(op)->type));
    for (int side = 0; side < 2 && op->results.count && is_total(result(op)); side++) {
        const Lifted *operand = lifted_of(t, arg(op, side));
        if (!operand->origin || !operand->from[0]) continue;
        t->values[result(op)->id] = running_totals(t, op->code, operand, lifted_of(t, arg(op, !side)));
        return true;
    }
    return op == t->sweep->store || op == t->sweep->accumulated;
}

static Lifted *last_along(Translator *t, Lifted *x, const Lifted *index) {
    if (!(x->axes & index->axes)) return x;
    return load_from(t, lift_as_it_is(t, x->node, x->axes & ~index->axes), &(Affine){.constant = index->high});
}

static LiftedList run_along_axis(Translator *t, const Op *op, int64_t trips) {
    LiftedList args = all_lifted(t, op->args), params = {0};
    Lifted *index = open_axis(t, trips);
    PUSH(t->g.arena, params, compute2(t, OP_ADD, compute2(t, OP_MUL, index, args.items[2]), args.items[0]));
    for (int i = 3; i < args.count; i++) {
        Lifted *running = lift_opaque(t, op, args.items[i]->type);
        running->axes = index->axes;
        running->from[0] = args.items[i];
        PUSH(t->g.arena, params, running);
    }
    t->sweep->axes |= index->axes;
    LiftedList results = run_region(t, op->regions[0], params);
    EACH (i, results) results.items[i] = last_along(t, results.items[i], index);
    t->extents.count--;
    return results;
}

bool sweep_loop(Translator *t, const Op *op, int64_t trips, LiftedList *results) {
    Sweep sweep = {op, .loop_depth = t->loop_depth, .first_buffer = t->buffer_count};
    const Region *body = op->regions[0];
    if ((t->plan->loops[op->id] & PLAN_KEEP_ORDER) || !region_yield(body)) return false;
    if (region_find(body, is_obstacle, (void *)&sweep.store) || !sweep.store || t->extents.count + 4 > MOST_DIMS)
        return false;
    EACH (i, op->results)
        if (!can_carry(t, op, i)) return false;
    sweep.accumulated = accumulated_load(t, sweep.store);
    if (!t->sweep) t->sweep = &sweep;
    *results = run_along_axis(t, op, trips);
    if (t->sweep != &sweep) return true;
    EACH (i, sweep.loaded)
        if (may_alias(sweep.loaded.items[i], sweep.stored)) give_up_sweep(t);
    t->sweep = NULL;
    return true;
}
