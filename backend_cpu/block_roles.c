/* Decides what a block does once and what each of its threads does, by finding the values that vary between threads.
 *
 * A load is the same in all threads only if it is done once, which cuts a phase in two. So it is done once only where
 * the block's control flow depends on it. */
#include "backend_cpu/blocks.h"

bool is_collective(const Op *op, void *unused) {
    (void)unused;
    return op_info[op->code].flags & CONVERGENT;
}

static bool has_effect(const Op *op) {
    return (op_effects(op) & ~(unsigned)READS) || (op_info[op->code].flags & TERMINATES) || op_has_escape(op);
}

bool nothing_follows(const Op *op, const Op *outer) {
    const Op *next = op->next;
    while (next && !has_effect(next)) next = next->next;
    if (!next) return false;
    if (next->code == OP_EXIT) return nothing_follows(next->target, outer);
    const Op *owner = op->parent->owner;
    if (next->code != OP_YIELD) return false;
    return owner == outer || ((owner->code == OP_IF || owner->code == OP_BLOCK) && nothing_follows(owner, outer));
}

static void raise_flag(Roles *roles, bool *flag) {
    roles->changed |= !*flag;
    *flag = true;
}

static void vary(Roles *roles, ValueList values) {
    EACH (i, values) raise_flag(roles, &roles->varies[values.items[i]->id]);
}

static void pass_on(Roles *roles, ValueList from, ValueList to) {
    EACH (i, to)
        if (varies(roles, from.items[i])) vary(roles, values_slice(to, i, 1));
}

typedef struct {
    Roles *roles;
    const Op *outer;
} Search;

static bool leaves(const Op *op, const Op *outer) {
    return op->code == OP_EXIT && op->target != outer && !op_is_inside(op->target, outer);
}

static bool is_own_exit(const Op *op, void *data) {
    const Search *search = data;
    return leaves(op, search->outer) && search->roles->of_op[op->id].role == FOR_EACH_THREAD;
}

Op *find_inside(const Op *op, bool (*test)(const Op *op, void *data), void *data) {
    Op *found = test(op, data) ? (Op *)op : NULL;
    EACH_REGION (inner, op) found = found ? found : region_find(inner, test, data);
    return found;
}

static bool has_operand(const Op *op, void *value) {
    EACH (i, op->args)
        if (arg(op, i) == value) return true;
    return false;
}

bool op_uses(const Op *op, const Value *value) {
    return find_inside(op, has_operand, (void *)value) != NULL;
}

bool loses_threads(const Roles *roles, const Op *op) {
    return find_inside(op, is_own_exit, &(Search){(Roles *)roles, op}) != NULL;
}

static bool take_separately(const Op *op, void *data) {
    const Search *search = data;
    Roles *roles = search->roles;
    roles->of_op[op->id].role = FOR_EACH_THREAD;
    if (!leaves(op, search->outer)) return false;
    OpRole *target = &roles->of_op[op->target->id];
    if (!target->is_final) raise_flag(roles, &target->is_divergent);
    vary(roles, op->target->results);
    return false;
}

static void give_to_threads(Roles *roles, const Op *op) {
    raise_flag(roles, &roles->of_op[op->id].stays_in_threads);
    vary(roles, op->results);
    find_inside(op, take_separately, &(Search){roles, op});
}

static bool uses_varying(const Op *op, void *data) {
    const Search *search = data;
    EACH (i, op->args)
        if (varies(search->roles, arg(op, i))) return true;
    return false;
}

static Role role_of_plain(Roles *roles, const Op *op) {
    if (op->code == OP_SHARED || op->code == OP_DYNAMIC_SHARED) return ONCE;
    if (find_inside(op, uses_varying, &(Search){roles, op})) return FOR_EACH_THREAD;
    if (op_flags(op) & SPECULATES) return UNIFORM_PURE;
    bool is_private = op->code == OP_LOCAL || op->code == OP_SCRATCH || (op_info[op->code].flags & TERMINATES);
    /* A cut between taking a lock and letting it go would leave the other threads spinning for ever. */
    return is_private || roles->may_spin || (op_effects(op) & ~(unsigned)(READS | FAILS)) ? FOR_EACH_THREAD : ONCE;
}

static Role role_of_exit(Roles *roles, const Op *exit) {
    for (const Op *op = exit; op != exit->target;) {
        op = op->parent->owner;
        if (roles->of_op[op->id].is_divergent) return FOR_EACH_THREAD;
    }
    pass_on(roles, exit->args, exit->target->results);
    return STRUCTURE;
}

static void visit_region(Roles *roles, const Region *region);

/* An op with no collective is part of the structure only for the sake of exits that all threads take together. */
static Role role_of_control(Roles *roles, const Op *op) {
    bool must_be_structure = roles->of_op[op->id].has_collective;
    if (!must_be_structure && op->code != OP_BLOCK && (op->code != OP_IF || varies(roles, arg(op, 0))))
        return FOR_EACH_THREAD;
    if (op->code == OP_LOOP) pass_on(roles, op->args, op->regions[0]->params);
    if (op->code == OP_FOR) {
        pass_on(roles, values_from(op->args, 3), values_from(op->regions[0]->params, 1));
        pass_on(roles, values_from(op->regions[0]->params, 1), op->results);
    }
    EACH_REGION (inner, op) visit_region(roles, inner);
    return must_be_structure || !loses_threads(roles, op) ? STRUCTURE : FOR_EACH_THREAD;
}

static Role find_role(Roles *roles, const Op *op) {
    const OpRole *known = &roles->of_op[op->id];
    const Op *owner = op->parent->owner;
    if (known->stays_in_threads) return FOR_EACH_THREAD;
    if (op->code == OP_EXIT) return role_of_exit(roles, op);
    if (op->code == OP_YIELD) {
        if (owner)
            pass_on(roles, op->args,
                    op_is_loop(owner) ? values_from(op->parent->params, owner->code == OP_FOR) : owner->results);
        return STRUCTURE;
    }
    if (is_collective(op, NULL)) {
        if (op->code != OP_BARRIER_COUNT) vary(roles, op->results);
        return COLLECTIVE;
    }
    return known->has_collective || op_has_escape(op) ? role_of_control(roles, op) : role_of_plain(roles, op);
}

static void visit_region(Roles *roles, const Region *region) {
    EACH_OP (op, region) {
        if (roles->of_op[op->id].stays_in_threads) continue;
        Role role = roles->of_op[op->id].role = find_role(roles, op);
        if (role == FOR_EACH_THREAD) give_to_threads(roles, op);
    }
}

static void settle(Roles *roles) {
    do {
        roles->changed = false;
        visit_region(roles, roles->body->body);
    } while (roles->changed);
}

static bool need_operands(const Op *op, void *is_needed) {
    EACH (i, op->args)
        if (!arg(op, i)->is_constant) ((bool *)is_needed)[arg(op, i)->id] = true;
    return false;
}

/* Walks backwards, so that each op is met after all its users. */
static void release_unneeded(Roles *roles, const Region *region, bool *is_needed) {
    for (const Op *op = region->last; op; op = op->prev) {
        Role role = roles->of_op[op->id].role;
        if (role == STRUCTURE) {
            need_operands(op, is_needed);
            EACH_REGION (inner, op) release_unneeded(roles, inner, is_needed);
        }
        bool is_wanted = op_is_storage(op);
        EACH (i, op->results) is_wanted |= is_needed[op->results.items[i]->id];
        if (is_wanted && (role == ONCE || role == UNIFORM_PURE)) find_inside(op, need_operands, is_needed);
        if (!is_wanted && role == ONCE) give_to_threads(roles, op);
    }
}

static bool describe_op(const Op *op, void *data) {
    Roles *roles = data;
    if (op->code == OP_BLOCK) roles->of_op[op->id].is_final = nothing_follows(op, NULL);
    if (!is_collective(op, NULL)) return false;
    for (; op; op = op->parent->owner) roles->of_op[op->id].has_collective = true;
    return false;
}

Roles assign_roles(Module *module, Func *body) {
    func_number(module, body);
    ValueList params = body->body->params;
    Roles roles = {.body = body,
                   .indices = params.items + params.count - INDEX_COUNT,
                   .of_op = NEW_ARRAY(module->arena, OpRole, body->size),
                   .varies = NEW_ARRAY(module->arena, bool, body->value_count),
                   .may_spin = region_find(body->body, may_spin, NULL) != NULL};
    region_find(body->body, describe_op, &roles);
    for (int place = THREAD_Z; place <= THREAD_X; place++) roles.varies[roles.indices[place]->id] = true;
    settle(&roles);
    release_unneeded(&roles, body->body, NEW_ARRAY(module->arena, bool, body->value_count));
    settle(&roles);
    return roles;
}
