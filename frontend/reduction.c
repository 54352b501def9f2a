/* The variables of a prange loop: which are reductions, and which are private to an iteration.
 *
 * A prange is built as a plain loop first. Each value that the loop carries is then followed through the body. One that
 * is only ever combined by one operator is a reduction, and so is a flag that is only ever set to one constant. One
 * that is never read, or that may have no value before the loop, is private. Any other is an error. */
#include "ir/reduction.h"
#include "ir/races.h"

#include "frontend/specialiser.h"

typedef enum { ROLE_PRIVATE, ROLE_UNCHANGED, ROLE_REDUCED, ROLE_FLAG } RoleKind;

/* What becomes of one carried value. */
typedef struct {
    RoleKind kind;
    Opcode combiner; /* ROLE_REDUCED */
    Value *raised;   /* ROLE_FLAG: the constant that it is set to */
} Role;

static Name slot_name(const Specialiser *s, int slot) {
    const Frame *frame = s->at.unit->owners.items[slot];
    return frame->scope->locals.items[slot - frame->base];
}

_Noreturn static void refuse_carried(Specialiser *s, const Carried *flow, Name name) {
    if (flow->misuse && flow->misuse->loc) s->b.loc = flow->misuse->loc;
    fail(s, NULL,
         "update it only by one of += -= *= /= &= |= ^= min() max(), or assign it before it is read in each iteration, "
         "or use range",
         "'%s' carries a value from one prange iteration to the next, and is not a reduction", name);
}

static Role role_of(Specialiser *s, const Op *op, int position, int slot, const Term *pattern) {
    Carried flow = follow_carried(s->arena, op, position);
    if (is_reduction(flow)) return (Role){ROLE_REDUCED, flow.combiner, NULL};
    if ((flow.combiner != OP_YIELD || flow.misuse) && pattern->kind != TERM_MAYBE)
        refuse_carried(s, &flow, slot_name(s, slot));
    Term *assigned = slots_get(s->at.prange->assigned, slot);
    if (!is_integer(pattern) || !assigned || !is_integer(assigned) || !is_constant(assigned))
        return (Role){ROLE_PRIVATE, OP_YIELD, NULL};
    return (Role){ROLE_FLAG, OP_YIELD, leaf(cast(s, assigned, number_type(pattern)), 0)};
}

static Term *private_after_loop(Specialiser *s, Name name) {
    Term *problem = make_problem(
        s, NULL,
        arena_printf(s->arena, "'%s' is private to each iteration of the prange loop, and has no value after it", name),
        "store it in an array, or make it a reduction such as `total += x` or `best = max(best, x)`");
    problem->flags = PROBLEM_IS_UNBOUND;
    return problem;
}

/* A variable that may be unbound has a first hole which says whether it is. If private, it starts out unbound. */
static Role *classify(Specialiser *s, const Loop *loop, const Op *op) {
    Role *roles = NEW_ARRAY(s->arena, Role, op->results.count);
    ValueList holes = {0};
    EACH (i, loop->carried) {
        int slot = loop->carried.items[i], first = holes.count;
        Term *pattern = slots_get(loop->patterns, slot);
        list_holes(s, pattern, &holes);
        bool may_be_unbound = pattern->kind == TERM_MAYBE, is_private = may_be_unbound && holes.count == first + 1;
        for (int position = first + may_be_unbound; position < holes.count; position++) {
            roles[position] = role_of(s, op, position, slot, pattern);
            is_private |= roles[position].kind == ROLE_PRIVATE;
        }
        if (is_private) {
            set_slot_term(s, slot, private_after_loop(s, slot_name(s, slot)));
        } else if (may_be_unbound) {
            roles[first].kind = ROLE_UNCHANGED;
            slot_term(s, slot)->leaves.items[0] = arg(op, 3 + first);
        }
    }
    return roles;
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

static Value *identity(Module *module, Role role, Type type) {
    if (role.kind == ROLE_FLAG) return const_int(module, type, !role.raised->integer);
    return combiner_identity(module, role.combiner, type);
}

static Value *combine(Builder *b, Role role, Value *left, Value *right) {
    if (role.kind == ROLE_REDUCED) return build2(b, role.combiner, left, right);
    if (left->type == TY_BOOL) return build2(b, role.raised->integer ? OP_OR : OP_AND, left, right);
    return build_select(b, build2(b, OP_EQ, right, role.raised), right, left);
}

static void build_combiner(Specialiser *s, Op *op, const Role *roles) {
    Region *region = build_enter(&s->b, op);
    ValueList combined = {0};
    for (int i = 0; i < 2 * op->results.count; i++)
        region_add_param(s->b.module, region, op->results.items[i % op->results.count]->type);
    EACH (i, op->results)
        PUSH(s->arena, combined, combine(&s->b, roles[i], param(region, i), param(region, op->results.count + i)));
    build_close(&s->b, combined);
}

static void keep_reductions(Specialiser *s, Op *op, Role *roles, Value *count) {
    Region *body = op->regions[0];
    Op *yield = region_yield(body);
    ValueList args = {0};
    PUSH(s->arena, args, count);
    int kept = 0;
    EACH (i, op->results) {
        Value *carried = param(body, 1 + i);
        if (roles[i].kind == ROLE_PRIVATE || roles[i].kind == ROLE_UNCHANGED) {
            Value *start = roles[i].kind == ROLE_PRIVATE ? const_blank(s->b.module, carried->type) : arg(op, 3 + i);
            region_find(body, substitute, &(Substitution){carried, start});
            continue;
        }
        PUSH(s->arena, args, arg(op, 3 + i));
        (body->params.items[1 + kept] = carried)->position = 1 + kept;
        (op->results.items[kept] = op->results.items[i])->position = kept;
        if (yield) yield->args.items[kept] = arg(yield, i);
        roles[kept++] = roles[i];
    }
    op->results.count = kept;
    body->params.count = 1 + kept;
    if (yield) yield->args.count = kept;
    EACH (i, op->results) PUSH(s->arena, args, identity(s->b.module, roles[i], op->results.items[i]->type));
    op->args = args;
}

void make_parallel(Specialiser *s, const Loop *loop, Op *op) {
    Role *roles = classify(s, loop, op);
    Region *body = op->regions[0];
    Builder ahead = {.module = s->b.module, .region = op->parent, .before = op, .loc = op->loc};
    Value *count = is_int(loop->step, 1) ? build2(&ahead, OP_SUB, loop->stop, loop->start)
                                         : build_trip_count(&ahead, loop->start, loop->stop, loop->step);
    Value *old_index = param(body, 0), *iteration = arena_copy(s->arena, old_index, sizeof *old_index);
    body->params.items[0] = iteration;
    Builder inside = {.module = s->b.module, .region = body, .before = body->first, .loc = op->loc};
    Value *index = build2(&inside, OP_ADD, build2(&inside, OP_MUL, iteration, loop->step), loop->start);
    region_find(body, substitute, &(Substitution){old_index, index});
    keep_reductions(s, op, roles, count);
    op->code = OP_PARALLEL;
    op->number = 1;
    note_iteration(s->b.module, body, index);
    if (op->results.count) build_combiner(s, op, roles);
    s->b.before = NULL;
}
