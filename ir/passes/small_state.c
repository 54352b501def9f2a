/* Carries a small array round a loop as its elements.
 *
 * In `state = state + h * slope(state)` each trip makes an array that the next one only reads. With the elements
 * carried instead, nothing is allocated until the loop ends, and a gradient's tape holds numbers and not buffers. */
#include "ir/passes/passes.h"

enum { MOST_ELEMENTS = 16 };

typedef struct {
    Op *loop;
    Value *start, *carried, *next; /* the buffer that the loop is given, its parameter, and the one that a trip makes */
    Type type;
    int length;
    bool is_loaded[MOST_ELEMENTS], is_stored[MOST_ELEMENTS];
    bool is_sure, is_intact; /* so far, every trip gets here; and nothing can have written to the start */
} State;

static bool is_element_of(State *s, const Op *op) {
    if (!is_load_or_store(op)) return false;
    Type type = type_accessed(op);
    if (!s->length) {
        s->type = type;
        s->length = (int)(arg(s->next->op, 0)->integer / type_bytes(type));
    }
    return type == s->type && s->length <= MOST_ELEMENTS && arg(op, 1)->is_constant &&
           (uint64_t)arg(op, 1)->integer < (uint64_t)s->length;
}

static bool may_write_start(const State *s, const Op *op) {
    if (!(op_flags(op) & WRITES)) return false;
    bool is_named = defined_by(s->start, OP_ALLOC) || (s->start->region && !s->start->region->owner);
    if (op->code != OP_STORE || !defined_by(arg(op, 0), OP_ALLOC)) return true;
    return !value_is_inside(arg(op, 0), s->loop) && (!is_named || arg(op, 0) == s->start);
}

static bool is_as_large(const Value *buffer, const Value *other) {
    return defined_by(buffer, OP_ALLOC) && arg(buffer->op, 0) == arg(other->op, 0);
}

/* The first trip's loads will be made ahead of the loop. */
static bool stands_in_the_way(const Op *op, void *data) {
    State *s = data;
    const Region *body = s->loop->regions[0];
    int uses = 0;
    EACH (i, op->args) uses += arg(op, i) == s->carried || arg(op, i) == s->next;
    if (op == body->last) return uses != 1;
    if (uses && !is_element_of(s, op)) return true;
    if (uses && arg(op, 0) == s->carried) {
        bool is_safe = is_as_large(s->start, s->next) || (s->is_sure && op->parent == body);
        s->is_loaded[arg(op, 1)->integer] = true;
        return op->code == OP_STORE || !is_safe || !s->is_intact;
    }
    if (uses && op->code == OP_STORE) s->is_stored[arg(op, 1)->integer] |= op->parent == body;
    s->is_sure &= !(op_flags(op) & (FAILS | TERMINATES)) || op->code == OP_YIELD;
    s->is_intact &= !may_write_start(s, op) && !(op_is_loop(op) && (op_effects(op) & WRITES));
    return false;
}

static bool can_carry_elements(State *s) {
    enum { MOST_BYTES = 8 * MOST_ELEMENTS };
    if (!defined_by(s->next, OP_ALLOC) || s->next->op->parent != s->loop->regions[0]) return false;
    const Value *bytes = arg(s->next->op, 0);
    if (!bytes->is_constant || bytes->integer <= 0 || bytes->integer > MOST_BYTES) return false;
    if (region_find(s->loop->regions[0], stands_in_the_way, s) || !s->length) return false;
    for (int i = 0; i < s->length; i++)
        if (!s->is_stored[i]) return false;
    return s->length * type_bytes(s->type) == bytes->integer;
}

static Op *if_it_runs(Builder *b, const Op *loop) {
    return build_if(b,
                    build2(b, OP_NE, build_trip_count(b, arg(loop, 0), arg(loop, 1), arg(loop, 2)), build_i64(b, 0)));
}

static ValueList load_start(Module *module, const State *s) {
    Builder b = {.module = module, .region = s->loop->parent, .before = s->loop, .loc = s->loop->loc};
    ValueList elements = {0}, blanks = {0};
    Op *choice = if_it_runs(&b, s->loop);
    for (int i = 0; i < s->length; i++) {
        PUSH(module->arena, blanks, const_blank(module, s->type));
        PUSH(module->arena, elements,
             s->is_loaded[i] ? build_load(&b, s->type, s->start, build_i64(&b, i)) : blanks.items[i]);
    }
    build_close(&b, elements);
    build_enter(&b, choice);
    build_close(&b, blanks);
    return choice->results;
}

/* The array that the loop ends with is the one that it was given if it makes no trip. */
static void rebuild_result(Module *module, const State *s, const Value *old, ValueList elements) {
    Builder b = {.module = module, .region = s->loop->parent, .before = s->loop->next, .loc = s->next->op->loc};
    Op *choice = if_it_runs(&b, s->loop);
    Value *array = op_add_result(module, build_op(&b, OP_ALLOC, s->next->op->args), TY_BUFFER);
    EACH (i, elements) build_store(&b, array, build_i64(&b, i), elements.items[i]);
    build_close(&b, VALUES(array));
    build_enter(&b, choice);
    build_close(&b, VALUES(s->start));
    replace_uses(s->loop->parent, old, result(choice));
}

static bool read_carried(const Op *op, void *data) {
    const State *s = data;
    const Region *body = s->loop->regions[0];
    if (op->code != OP_LOAD || arg(op, 0) != s->carried) return false;
    Value *element = param(body, body->params.count - s->length + (int)arg(op, 1)->integer);
    replace_uses(op->parent, result(op), element);
    return false;
}

static void carry_elements(Module *module, State *s, int position) {
    Op *loop = s->loop, *yield = loop->regions[0]->last;
    Builder end = {.module = module, .region = yield->parent, .before = yield, .loc = yield->loc};
    ValueList starts = load_start(module, s);
    EACH (i, starts) {
        PUSH(module->arena, loop->args, starts.items[i]);
        Value *element = build_load(&end, s->type, s->next, build_i64(&end, i));
        PUSH(module->arena, yield->args, element);
        region_add_param(module, loop->regions[0], s->type);
        op_add_result(module, loop, s->type);
    }
    yield->args.items[position] = s->carried;
    region_find(loop->regions[0], read_carried, s);
    rebuild_result(module, s, loop->results.items[position],
                   values_from(loop->results, loop->results.count - s->length));
}

static bool carry_in(Module *module, const Region *region) {
    bool has_changed = false;
    EACH_OP (op, region) {
        EACH_REGION (inner, op) has_changed |= carry_in(module, inner);
        const Op *yield = op->code == OP_FOR ? region_yield(op->regions[0]) : NULL;
        for (int i = 0; yield && i < op->results.count; i++) {
            State s = {
                op, arg(op, 3 + i), param(op->regions[0], 1 + i), arg(yield, i), .is_sure = true, .is_intact = true};
            if (s.carried->type != TY_BUFFER || !can_carry_elements(&s)) continue;
            carry_elements(module, &s, i);
            has_changed = true;
        }
    }
    return has_changed;
}

void carry_small_state(Module *module, Func *fn) {
    if (carry_in(module, fn->body)) simplify_func(module, fn);
}
