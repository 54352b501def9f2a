/* Gathers once what a vector loop would gather again and again.
 *
 * With a point in each lane, `points[i, d]` is a gather. Inside a loop over centres it is the same gather for every
 * centre, so the rows are first copied, transposed, to the stack, where each `d` is one vector. */
#include "backend_cpu/cpu.h"
#include "ir/passes/passes.h"

enum { MOST_STAGED = 4, LONGEST_ROW = 128 };

typedef struct {
    Arena *arena;
    const SafeRange *range;
    const Shapes *shapes;
    StagedList found;
} Search;

static bool may_overwrite(const Op *op, void *buffer) {
    if (!(op_flags(op) & WRITES)) return false;
    return op->code != OP_STORE || arg(op, 0) == buffer;
}

static bool stores_to_unknown(const Op *op, void *loop) {
    return op->code == OP_STORE && value_is_inside(arg(op, 0), loop) && !is_private(arg(op, 0), loop);
}

/* Whether the load's row stays the same throughout a loop. */
static bool is_fixed_in(const Staged *staged, const Op *loop) {
    for (int i = 0; i < staged->position.count; i++) {
        const Value *atom = staged->position.terms[i].atom;
        if (atom != param(staged->along->regions[0], 0) && value_is_inside(atom, loop)) return false;
    }
    return !value_is_inside(arg(staged->along, 0), loop) && !value_is_inside(arg(staged->along, 1), loop) &&
           !region_find(loop->regions[0], may_overwrite, arg(staged->load, 0));
}

static bool consider(const Op *op, void *data) {
    Search *s = data;
    const Op *loop = s->range->loop, *along = enclosing_loop(op->parent);
    if (op->code != OP_LOAD || along == loop || s->range->is_covered[op->id]) return false;
    Shape shape = shape_of(s->shapes, arg(op, 1));
    if (shape.variation == UNIFORM || shape.stride == 1 || shape.stride == -1) return false;
    if (value_is_inside(arg(op, 0), loop) || is_private(arg(op, 0), loop)) return false;
    if (along->code != OP_FOR || !is_int(arg(along, 2), 1) || s->shapes->is_divergent[along->id] ||
        is_window(s->range, along))
        return false;
    Staged staged = {op, along, NULL, form_in_range(s->range, arg(op, 1)), NULL};
    for (const Op *outer = enclosing_loop(along->parent); outer != loop && is_fixed_in(&staged, outer);
         outer = enclosing_loop(outer->parent))
        staged.around = outer;
    if (staged.around && !region_find(staged.around->regions[0], stores_to_unknown, (void *)loop))
        PUSH(s->arena, s->found, staged);
    return s->found.count == MOST_STAGED;
}

StagedList find_staged(Arena *arena, const SafeRange *range, const Shapes *shapes) {
    Search search = {arena, range, shapes, {0}};
    /* A recursive function's frames must stay small. */
    if (!range->fn->is_recursive) region_find(range->loop->regions[0], consider, &search);
    return search.found;
}

Staged *staging_of(StagedList all, const Op *load) {
    EACH (i, all)
        if (all.items[i].load == load) return &all.items[i];
    return NULL;
}

typedef struct {
    Rewriter *rw;
    const Op *loop;
    Value *buffer, *are_separate;
} Separation;

static bool separate_store(const Op *op, void *data) {
    Separation *s = data;
    if (op->code != OP_STORE || is_private(arg(op, 0), s->loop)) return false;
    Value *differs = build2(&s->rw->b, OP_NE, mapped(s->rw, arg(op, 0)), s->buffer);
    s->are_separate = build2(&s->rw->b, OP_AND, s->are_separate, differs);
    return false;
}

Value *staged_rows_are_separate(Rewriter *rw, StagedList all, const Op *loop) {
    Separation separation = {rw, loop, NULL, build_bool(&rw->b, true)};
    EACH (i, all) {
        separation.buffer = mapped(rw, arg(all.items[i].load, 0));
        region_find(all.items[i].around->regions[0], separate_store, &separation);
    }
    return separation.are_separate;
}

static Value *place_in_rows(Builder *b, Value *column, int lanes) {
    return build2(b, OP_ADD, build2(b, OP_MUL, column, build_i64(b, lanes)), build_lane(b));
}

/* The program may never reach the load, and then its position need not be in the buffer. */
static void stage(Rewriter *rw, Staged *staged, int lanes) {
    Builder *b = &rw->b;
    Type type = result(staged->load)->type;
    Value *buffer = mapped(rw, arg(staged->load, 0)), *bytes = build_bytes_if_any(b, buffer), *one = build_i64(b, 1);
    Value *start = mapped(rw, arg(staged->along, 0));
    Value *count = build2(b, OP_UMIN, build_trip_count(b, start, mapped(rw, arg(staged->along, 1)), one),
                          build_i64(b, LONGEST_ROW));
    staged->rows =
        build_scratch(b, (count->is_constant ? (int)count->integer : LONGEST_ROW) * lanes * type_bytes(type));
    build_for(b, build_i64(b, 0), count, one, (ValueList){0});
    Value *column = param(b->region, 0);
    map_value(rw, param(staged->along->regions[0], 0), build2(b, OP_ADD, start, column));
    Value *element = build_load_or_zero(b, type, buffer, bytes, build_form(rw, &staged->position));
    build_store(b, staged->rows, place_in_rows(b, column, lanes), element);
    build_close(b, (ValueList){0});
}

void stage_rows(Rewriter *rw, StagedList all, const Op *op, int lanes) {
    EACH (i, all)
        if (all.items[i].around == op) stage(rw, &all.items[i], lanes);
}

void load_staged(Rewriter *rw, const Staged *staged, int lanes) {
    Builder *b = &rw->b;
    const Op *load = staged->load, *along = staged->along;
    Type type = result(load)->type;
    Value *column = build2(b, OP_SUB, mapped(rw, param(along->regions[0], 0)), mapped(rw, arg(along, 0)));
    if (for_trip_count(along) >= 0 && for_trip_count(along) <= LONGEST_ROW) {
        map_value(rw, result(load), build_load(b, type, staged->rows, place_in_rows(b, column, lanes)));
        return;
    }
    Op *is_staged = build_if(b, build2(b, OP_ULT, column, build_i64(b, LONGEST_ROW)));
    build_close(b, VALUES(build_load(b, type, staged->rows, place_in_rows(b, column, lanes))));
    build_enter(b, is_staged);
    build_close(b, VALUES(build_load(b, type, mapped(rw, arg(load, 0)), mapped(rw, arg(load, 1)))));
    map_value(rw, result(load), result(is_staged));
}
