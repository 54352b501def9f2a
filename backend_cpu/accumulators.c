/* Keeps array elements that an inner loop accumulates into, as in `force[i, 0] += ...`, in vector registers.
 *
 * Otherwise each trip would gather and scatter them. The same goes for an element that it only reads, where a mask
 * would keep LLVM from hoisting the gather. An element is read ahead of the loop if it lies in its buffer, and written
 * back only if the program wrote it. A failure loses the pending values, which is why this is for parallel loops alone:
 * their outputs are then unspecified. */
#include "backend_cpu/cpu.h"
#include "ir/passes/passes.h"

typedef struct {
    const Op *owner, *loop;
    Accumulators *found;
} Search;

bool are_apart(Value *a, Value *b) {
    enum { DEPTH = 4 };
    Linear gap = linear_form(a, DEPTH), other = linear_form(b, DEPTH);
    return linear_add(&gap, &other, -1) && !gap.count && gap.constant;
}

int accumulator_of(const Accumulators *all, const Op *access) {
    if (!is_load_or_store(access)) return -1;
    for (int i = 0; i < all->count; i++)
        if (arg(access, 0) == arg(all->accesses[i], 0) && arg(access, 1) == arg(all->accesses[i], 1)) return i;
    return -1;
}

static bool stores_elsewhere(const Op *op, void *data) {
    const Search *search = data;
    Accumulators *all = search->found;
    if (op->code != OP_STORE) return op_flags(op) & WRITES;
    if (accumulator_of(all, op) >= 0 || is_private(arg(op, 0), search->loop)) return false;
    if (value_is_inside(arg(op, 1), search->owner) || all->count == MOST_ACCUMULATORS) return true;
    all->accesses[all->count++] = op;
    all->store_count++;
    return false;
}

static bool add_masked_load(const Op *op, void *data) {
    const Search *search = data;
    Accumulators *all = search->found;
    if (op->code != OP_LOAD || accumulator_of(all, op) >= 0 || all->count == MOST_ACCUMULATORS) return false;
    if (is_private(arg(op, 0), search->loop)) return false;
    bool is_masked = op->parent->owner != search->owner || is_staggered(search->owner, search->loop);
    bool is_fixed = value_is_inside(arg(op, 1), search->loop) && !value_is_inside(arg(op, 1), search->owner);
    if (is_fixed && (is_masked || all->store_count)) all->accesses[all->count++] = op;
    return false;
}

static bool may_clash(const Op *op, void *data) {
    const Accumulators *all = data;
    if (!is_load_or_store(op)) return false;
    for (int i = 0; i < all->count; i++)
        if (arg(op, 0) == arg(all->accesses[i], 0) && accumulator_of(all, op) != i &&
            !are_apart(arg(op, 1), arg(all->accesses[i], 1)))
            return true;
    return false;
}

Accumulators find_accumulators(const Op *op, const Op *loop) {
    Accumulators all = {0};
    bool repeats = op->code == OP_FOR || (op->code == OP_BLOCK && region_has_loop(op->regions[0]));
    if (!repeats || !(loop->marks & MARK_INDEPENDENT) || op_has_escape(op) ||
        region_find(op->regions[0], stores_elsewhere, &(Search){op, loop, &all}) ||
        region_find(op->regions[0], may_clash, &all))
        return (Accumulators){0};
    region_find(op->regions[0], add_masked_load, &(Search){op, loop, &all});
    return all;
}

typedef struct {
    Rewriter *rw;
    const Op *loop;
    Accumulators all;
    Value *are_separate;
} Separation;

static bool separate_access(const Op *op, void *data) {
    Separation *s = data;
    for (int i = 0; i < s->all.store_count && is_load_or_store(op); i++) {
        Value *buffer = arg(s->all.accesses[i], 0);
        if (arg(op, 0) == buffer || is_private(arg(op, 0), s->loop)) continue;
        Value *differs = build2(&s->rw->b, OP_NE, mapped(s->rw, arg(op, 0)), mapped(s->rw, buffer));
        s->are_separate = build2(&s->rw->b, OP_AND, s->are_separate, differs);
    }
    return false;
}

static bool separate_loop(const Op *op, void *data) {
    Separation *s = data;
    s->all = find_accumulators(op, s->loop);
    if (s->all.count) region_find(op->regions[0], separate_access, s);
    return false;
}

Value *accumulators_are_separate(Rewriter *rw, const Op *loop) {
    Separation separation = {rw, loop, {0}, build_bool(&rw->b, true)};
    region_find(loop->regions[0], separate_loop, &separation);
    return separation.are_separate;
}

/* Whether each lane has written an element. The flag is as wide as the data, so that setting it needs no repacking. */
static Value *written_flag(Builder *b, const Op *access, bool is_written) {
    return const_int(b->module, type_bytes(type_accessed(access)) == 8 ? TY_I64 : TY_I32, -(int)is_written);
}

static Value *keep_in_lanes(Builder *b, Value *value, Value *lane, int lanes) {
    Value *array = build_scratch(b, lanes * type_bytes(value->type));
    build_store(b, array, lane, value);
    return array;
}

void open_accumulators(Rewriter *rw, Accumulators *all, int lanes) {
    Builder *b = &rw->b;
    all->lane = build_lane(b);
    for (int i = 0; i < all->count; i++) {
        const Op *access = all->accesses[i];
        Value *buffer = mapped(rw, arg(access, 0)), *bytes = build_bytes_if_any(b, buffer);
        all->values[i] = build_load_or_zero(b, type_accessed(access), buffer, bytes, mapped(rw, arg(access, 1)));
        if (i >= all->store_count) continue;
        all->values[i] = keep_in_lanes(b, all->values[i], all->lane, lanes);
        all->flags[i] = keep_in_lanes(b, written_flag(b, access, false), all->lane, lanes);
    }
}

void access_accumulator(Rewriter *rw, const Accumulators *all, Op *access) {
    Builder *b = &rw->b;
    int i = accumulator_of(all, access);
    if (access->code == OP_STORE) {
        build_store(b, all->values[i], all->lane, mapped(rw, arg(access, 2)));
        build_store(b, all->flags[i], all->lane, written_flag(b, access, true));
    } else {
        map_value(rw, result(access),
                  i < all->store_count ? build_load(b, result(access)->type, all->values[i], all->lane)
                                       : all->values[i]);
    }
}

void close_accumulators(Rewriter *rw, const Accumulators *all) {
    Builder *b = &rw->b;
    for (int i = 0; i < all->store_count && !region_ended(b->region); i++) {
        const Op *store = all->accesses[i];
        Value *unwritten = written_flag(b, store, false);
        Op *written =
            build_if(b, build2(b, OP_NE, build_load(b, unwritten->type, all->flags[i], all->lane), unwritten));
        build_store(b, mapped(rw, arg(store, 0)), mapped(rw, arg(store, 1)),
                    build_load(b, arg(store, 2)->type, all->values[i], all->lane));
        build_close_alone(b, written);
    }
}
