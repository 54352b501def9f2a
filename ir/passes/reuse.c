/* Drops the copy of an array that is dead once it is copied, so that a functional update happens in place.
 *
 * A buffer is *owned* if no other live value names it. A new one is. One that comes out of a branch or round a loop is
 * if each value that flows into it is owned and is not used again. Where only some are, as when a loop starts with its
 * caller's array, a flag travels beside the buffer, and only the first trip copies.
 *
 * Needs: derivatives taken, since they read old values; and no fusion yet, which would move reads past the copy. */
#include "ir/arrays/arrays.h"
#include "ir/passes/passes.h"

typedef enum { OWNED_NEVER = 1, OWNED_ALWAYS = 2, OWNED_SOMETIMES = OWNED_NEVER | OWNED_ALWAYS } Ownership;

/* An op that passes values on, from an operand onwards, and the values that they become. */
typedef struct {
    Op *op;
    int first;
    ValueList targets[2];
} Handover;

typedef struct {
    Module *module;
    Arena *arena;
    OpList *users;         /* by buffer. A tensor's reads count where its elements are computed */
    Ownership *ownerships; /* by buffer; 0 while nothing is known to flow into it */
    Value **flags;         /* by buffer that is sometimes owned */
    Value **reusable;      /* by copy: whether its source is owned */
    VEC(Handover) handovers;
    OpList copies;
} Reuser;

static bool is_buffer(const Value *value) {
    return value->type == TY_BUFFER && !value->is_constant;
}

static bool is_identity(const Op *map) {
    const Region *body = map->code == OP_MAP ? map->regions[0] : NULL;
    if (!body || tensor_operands(map).count != 1 || body->first != region_yield(body)) return false;
    bool same = body->first->args.count == body->params.count;
    for (int i = 0; same && i < body->params.count; i++) same = arg(body->first, i) == param(body, i);
    return same;
}

/* The read whose elements a `buffer` op stores unchanged, or NULL. */
static Op *copied_read(const Op *op) {
    Op *tensor = op->code == OP_BUFFER ? arg(op, 0)->op : NULL;
    if (tensor && is_identity(tensor)) tensor = tensor_operands(tensor).items[0]->op;
    return tensor && tensor->code == OP_READ && is_buffer(read_buffer(tensor)) ? tensor : NULL;
}

static bool is_copy(const Op *op, void *unused) {
    (void)unused;
    return copied_read(op) != NULL;
}

static bool is_or_calls_copy(const Op *op, void *depth) {
    enum { DEEPEST = 4 };
    if (op->code != OP_CALL) return is_copy(op, NULL);
    return *(int *)depth < DEEPEST && (op->callee->effects & LAUNCHES) &&
           region_find(op->callee->body, is_or_calls_copy, &(int){*(int *)depth + 1});
}

bool copies_an_array(const Func *fn) {
    return region_find(fn->body, is_or_calls_copy, &(int){0}) != NULL;
}

/* ---- Who uses each buffer */

static void note_buffers(Reuser *r, ValueList values, Op *user) {
    EACH (i, values)
        if (is_buffer(values.items[i])) PUSH(r->arena, r->users[values.items[i]->id], user);
}

static void note_handover(Reuser *r, Op *op) {
    Op *owner = op->parent->owner;
    Handover handover = {op, op->code == OP_FOR ? 3 : 0, {{0}, {0}}};
    const Op *target = op->code == OP_YIELD ? owner : op->code == OP_EXIT ? op->target : op;
    if (!target) return;
    if (target->code == OP_FOR || target->code == OP_LOOP)
        handover.targets[0] = values_from(target->regions[0]->params, target->code == OP_FOR);
    else if (target == op || (target->code != OP_IF && target->code != OP_BLOCK))
        return;
    handover.targets[1] = target->results;
    PUSH(r->arena, r->handovers, handover);
}

static bool note_op(const Op *constant, void *data) {
    Reuser *r = data;
    Op *op = (Op *)constant;
    note_buffers(r, op->args, op);
    note_handover(r, op);
    if (is_copy(op, NULL)) PUSH(r->arena, r->copies, op);
    if (op->code != OP_BUFFER && op->code != OP_ASSIGN && op->code != OP_REDUCE) return false;
    OpList parts = tensor_ops(r->arena, tensor_operands(op));
    EACH (i, parts) {
        ValueList captures = {0};
        op_collect_captures(r->module, parts.items[i], &captures);
        note_buffers(r, captures, op);
        note_buffers(r, parts.items[i]->args, op);
    }
    return false;
}

/* Whether an op may give its operand another name, or leave it in a list. */
static bool may_keep(const Op *op) {
    switch (op->code) {
    case OP_LOAD:
    case OP_STORE:
    case OP_ATOMIC:
    case OP_BYTES:
    case OP_READ:
    case OP_BUFFER:
    case OP_ASSIGN:
    case OP_REDUCE: return false;
    case OP_CALL:
        EACH (i, op->results)
            if (type_is_reference(op->results.items[i]->type)) return true;
        break;
    case OP_RUNTIME: break;
    default: return true;
    }
    EACH (i, op->args)
        if (arg(op, i)->type == TY_OBJECT && !arg(op, i)->is_constant) return true;
    return false;
}

/* ---- Whether a use is the last */

static const Region *home_of(const Value *value) {
    return value->op ? value->op->parent : value->region;
}

/* The op of a region that is or holds another, or NULL. */
static const Op *holder_in(const Region *region, const Op *op) {
    while (op && op->parent != region) op = op->parent->owner;
    return op;
}

/* The block that all paths from an op leave, before they do anything outside its region; or NULL. */
static const Op *block_left_after(const Op *op) {
    const Op *last = op->parent->last;
    if (last->code != OP_EXIT) return NULL;
    for (; op != last; op = op->next)
        if (op_has_escape(op)) return NULL;
    return last->target;
}

/* Whether `to` may run after `from` has started, while the values of the region `home` keep their meaning. */
static bool may_follow(const Op *from, const Op *to, const Region *home) {
    if (from != to && op_is_inside(to, from)) return true;
    for (const Op *at = from;;) {
        const Op *holder = holder_in(at->parent, to);
        if (holder && holder->id > at->id) return true;
        if (at->parent == home) return false;
        const Op *block = block_left_after(at);
        if (block && !holder_in(home, block)) return false;
        at = block ? block : at->parent->owner;
        if (at->code != OP_IF && at->code != OP_BLOCK) return true;
    }
}

static bool is_in_attempt(const Op *op, const Region *home) {
    for (; op->parent != home; op = op->parent->owner)
        if (op->parent->owner->code == OP_TRY) return true;
    return false;
}

static bool is_last_use(const Reuser *r, const Value *buffer, const Op *op) {
    const Region *home = home_of(buffer);
    OpList users = r->users[buffer->id];
    int own_uses = 0;
    EACH (i, users) {
        const Op *user = users.items[i];
        own_uses += user == op;
        if (may_follow(op, user, home) || (user != op && may_keep(user) && may_follow(user, op, home))) return false;
    }
    return own_uses == 1 && !is_in_attempt(op, home);
}

/* ---- Ownership */

static bool is_handed_over(const Value *value) {
    const Op *op = value->op ? value->op : value->region->owner;
    return op && (op->code == OP_FOR || op->code == OP_LOOP || op->code == OP_IF || op->code == OP_BLOCK);
}

static Ownership ownership_at(const Reuser *r, const Value *buffer, const Op *op) {
    if (!is_buffer(buffer)) return OWNED_NEVER;
    bool is_new = defined_by(buffer, OP_BUFFER) || defined_by(buffer, OP_ALLOC);
    Ownership own = is_new ? OWNED_ALWAYS : is_handed_over(buffer) ? r->ownerships[buffer->id] : OWNED_NEVER;
    return own == OWNED_NEVER || !is_last_use(r, buffer, op) ? OWNED_NEVER : own;
}

static bool spread_ownership(Reuser *r, const Handover *h) {
    bool changed = false;
    for (int i = h->first; i < h->op->args.count; i++) {
        if (arg(h->op, i)->type != TY_BUFFER) continue;
        Ownership passed = ownership_at(r, arg(h->op, i), h->op);
        for (int side = 0; side < 2; side++) {
            if (!h->targets[side].count) continue;
            Ownership *known = &r->ownerships[h->targets[side].items[i - h->first]->id];
            changed |= (*known | passed) != *known;
            *known |= passed;
        }
    }
    return changed;
}

/* ---- Flags. Those that no copy reads are removed as dead code. */

static Value *flag_at(const Reuser *r, const Value *buffer, const Op *op) {
    Ownership own = ownership_at(r, buffer, op);
    return own == OWNED_SOMETIMES ? r->flags[buffer->id] : const_int(r->module, TY_BOOL, own == OWNED_ALWAYS);
}

static bool needs_flag(const Reuser *r, const Value *value) {
    return value->type == TY_BUFFER && r->ownerships[value->id] == OWNED_SOMETIMES;
}

static bool add_flags(const Op *constant, void *data) {
    Reuser *r = data;
    Op *op = (Op *)constant;
    for (int i = 0, count = op->results.count; i < count; i++)
        if (needs_flag(r, op->results.items[i]))
            r->flags[op->results.items[i]->id] = op_add_result(r->module, op, TY_BOOL);
    Region *body = op->code == OP_FOR || op->code == OP_LOOP ? op->regions[0] : NULL;
    for (int i = 0, count = body ? body->params.count : 0; i < count; i++)
        if (needs_flag(r, param(body, i))) r->flags[param(body, i)->id] = region_add_param(r->module, body, TY_BOOL);
    return false;
}

static void pass_flags(const Reuser *r, const Handover *h) {
    ValueList targets = h->targets[!h->targets[0].count], args = {0};
    EACH (i, h->op->args) PUSH(r->module->arena, args, arg(h->op, i));
    EACH (i, targets)
        if (needs_flag(r, targets.items[i])) PUSH(r->module->arena, args, flag_at(r, arg(h->op, h->first + i), h->op));
    h->op->args = args;
}

/* ---- Rewriting */

/* Whether the elements already lie where a copy would put them. */
static Value *build_is_whole(Rewriter *rw, const Op *read) {
    Builder *b = &rw->b;
    int rank = read->tensor.type.rank;
    Value *is_whole = build2(b, OP_EQ, mapped(rw, arg(read, 2 * rank + 1)), build_i64(b, 0));
    if (read->marks & MARK_CONTIGUOUS) return is_whole;
    View wanted = contiguous_view(b, NULL, mapped_shape(rw, result(read)), read->tensor.type);
    EACH (axis, wanted.strides)
        is_whole = build2(b, OP_AND, is_whole,
                          build2(b, OP_EQ, mapped(rw, arg(read, rank + axis)), wanted.strides.items[axis]));
    return is_whole;
}

static bool intercept(Rewriter *rw, Op *op) {
    Value *is_owned = is_copy(op, NULL) ? ((const Reuser *)rw->data)->reusable[op->id] : NULL;
    if (!is_owned) return false;
    Builder *b = &rw->b;
    Op *read = copied_read(op);
    Value *source = mapped(rw, read_buffer(read));
    Value *reuses = build2(b, OP_AND, mapped(rw, is_owned), build_is_whole(rw, read));
    if (is_int(reuses, 0)) return false;
    report(b->module, op->loc, reuses->is_constant ? "update: in place" : "update: in place, after at most one copy");
    if (!reuses->is_constant) {
        Op *choice = build_if(b, reuses);
        build_close(b, VALUES(source));
        build_enter(b, choice);
        Value *outer = mapped(rw, result(read));
        copy_op(rw, read);
        Op *copy = build_op(b, OP_BUFFER, VALUES(mapped(rw, result(read))));
        build_close(b, VALUES(op_add_result(b->module, copy, TY_BUFFER)));
        map_value(rw, result(read), outer);
        source = result(choice);
    }
    map_value(rw, result(op), source);
    return true;
}

static void reuse_in(Module *module, Func *fn) {
    Arena *scratch = &module->cx->scratch;
    func_number(module, fn);
    Reuser r = {.module = module,
                .arena = scratch,
                .users = NEW_ARRAY(scratch, OpList, fn->value_count),
                .ownerships = NEW_ARRAY(scratch, Ownership, fn->value_count),
                .flags = NEW_ARRAY(scratch, Value *, fn->value_count),
                .reusable = NEW_ARRAY(scratch, Value *, fn->size)};
    region_find(fn->body, note_op, &r);
    for (bool changed = true; changed;) {
        changed = false;
        EACH (i, r.handovers) changed |= spread_ownership(&r, &r.handovers.items[i]);
    }
    region_find(fn->body, add_flags, &r);
    EACH (i, r.handovers) pass_flags(&r, &r.handovers.items[i]);
    EACH (i, r.copies) {
        Op *copy = r.copies.items[i];
        const Op *read = copied_read(copy);
        if (read->next == copy || (read->next == arg(copy, 0)->op && read->next->next == copy))
            r.reusable[copy->id] = flag_at(&r, read_buffer(read), copy);
    }
    rewrite_func(module, fn, intercept, &r);
}

void reuse_buffers(Module *module) {
    EACH (i, module->funcs) {
        Func *fn = module->funcs.items[i];
        if (!(fn->effects & LAUNCHES) || !region_find(fn->body, is_copy, NULL)) continue;
        ArenaMark mark = arena_mark(&module->cx->scratch);
        reuse_in(module, fn);
        arena_release(&module->cx->scratch, mark);
        simplify_func(module, fn);
    }
}
