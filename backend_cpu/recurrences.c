/* Carries an element from the iteration that stores it to the next one, which loads it.
 *
 * In `u[j] = f(u[j - 1])` each iteration would otherwise wait for a trip through memory. The load moves to the end of
 * the iteration before, next to the store, where LLVM sees that they are one element. */
#include "backend_cpu/cpu.h"

enum { DEEPEST = 6 };

static bool is_plain_position(const Linear *form, const Op *loop) {
    for (int i = 0; i < form->count; i++)
        if (form->terms[i].atom != param(loop->regions[0], 0) && value_is_inside(form->terms[i].atom, loop))
            return false;
    return true;
}

/* The last store to the element that a load will read in the next iteration, or NULL. */
static Op *find_source(const Op *load, const Linear *position) {
    const Region *body = load->parent;
    Linear next = *position;
    int64_t slope = linear_scale_of(position, param(body, 0));
    if (!slope || !linear_add(&next, &(Linear){.constant = slope}, 1)) return NULL;
    for (Op *op = body->last; op != load; op = op->prev) {
        if (op->code != OP_STORE || arg(op, 0) != arg(load, 0) || arg(op, 2)->type != result(load)->type) continue;
        Linear gap = linear_form(arg(op, 1), DEEPEST);
        if (linear_add(&gap, &next, -1) && !gap.count && !gap.constant) return op;
    }
    return NULL;
}

static Value *load_first(Module *module, Func *fn, const Op *load, const Linear *position) {
    Op *loop = load->parent->owner;
    Rewriter rw = rewriter_new(module, fn, NULL, NULL);
    Builder *b = &rw.b;
    *b = (Builder){.module = module, .region = loop->parent, .before = loop, .loc = load->loc};
    map_value(&rw, param(load->parent, 0), arg(loop, 0));
    Op *runs = build_if(b, build2(b, OP_SLT, arg(loop, 0), arg(loop, 1)));
    build_close(b, VALUES(build_load(b, result(load)->type, arg(load, 0), build_form(&rw, position))));
    build_enter(b, runs);
    build_close(b, VALUES(const_blank(module, result(load)->type)));
    return result(runs);
}

static void carry(Module *module, Func *fn, Op *load) {
    Region *body = load->parent;
    Op *loop = body->owner;
    Linear position = linear_form(arg(load, 1), DEEPEST);
    const Op *store = is_plain_position(&position, loop) ? find_source(load, &position) : NULL;
    if (!store) return;
    Type type = result(load)->type;
    Builder end = {.module = module, .region = body, .before = body->last, .loc = load->loc};
    Value *first = load_first(module, fn, load, &position),
          *next = build_load(&end, type, arg(store, 0), arg(store, 1));
    PUSH(module->arena, loop->args, first);
    PUSH(module->arena, body->last->args, next);
    op_add_result(module, loop, type);
    replace_uses(body, result(load), region_add_param(module, body, type));
    op_remove(load);
}

static void carry_in(Module *module, Func *fn, const Region *region) {
    const Op *owner = region->owner;
    bool is_early = owner && owner->code == OP_FOR && !(owner->marks & MARK_RARE) && is_int(arg(owner, 2), 1) &&
                    region_yield(region);
    EACH_OP (op, region) {
        /* A load can move only if nothing ahead of it could change the element or be what makes it safe. */
        is_early &= !(op_effects(op) & (WRITES | FAILS)) && !op_has_escape(op);
        if (is_early && op->code == OP_LOAD && !value_is_inside(arg(op, 0), owner))
            carry(module, fn, op);
        else if (op->code != OP_VECTOR_FOR)
            EACH_REGION (inner, op) carry_in(module, fn, inner);
    }
}

void carry_recurrences(Module *module, Func *fn) {
    if (module->checks_races) return;
    carry_in(module, fn, fn->body);
    func_number(module, fn);
}
