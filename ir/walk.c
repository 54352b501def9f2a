#include "ir/walk.h"

#include "runtime/abi.h"

/* A small array on the stack for each reduction. */
static ValueList new_rows(const Walk *walk, int length) {
    ValueList rows = {0};
    EACH (i, walk->identities)
        PUSH(walk->b->module->arena, rows,
             build_scratch(walk->b, length * type_bytes(walk->identities.items[i]->type)));
    return rows;
}

static ValueList load_column(const Walk *walk, ValueList rows, Value *column) {
    ValueList values = {0};
    EACH (i, rows)
        PUSH(walk->b->module->arena, values,
             build_load(walk->b, walk->identities.items[i]->type, rows.items[i], column));
    return values;
}

static void store_column(const Walk *walk, ValueList rows, Value *column, ValueList values) {
    EACH (i, values) build_store(walk->b, rows.items[i], column, values.items[i]);
}

static ValueList combine(const Walk *walk, ValueList left, ValueList right) {
    ValueList pair = {0};
    for (int i = 0; i < 2 * left.count; i++)
        PUSH(walk->b->module->arena, pair, i < left.count ? left.items[i] : right.items[i - left.count]);
    return walk->combine(walk, pair);
}

/* Starts a loop that only keeps the books, and so is not worth vectorising. */
static Op *count_up(Builder *b, Value *start, Value *stop, Value *step, ValueList carried) {
    Op *loop = build_for(b, start, stop, step, carried);
    loop->marks = MARK_RARE;
    return loop;
}

void split_iteration(Builder *b, ValueList extents, Value *iteration, Value **indices) {
    for (int axis = extents.count - 1; axis > 0; axis--) {
        Value *rest = build2(b, OP_UDIV, iteration, extents.items[axis]);
        indices[axis] = build2(b, OP_SUB, iteration, build2(b, OP_MUL, rest, extents.items[axis]));
        iteration = rest;
    }
    indices[0] = iteration;
}

static void run_segment(const Walk *walk, Value *const *first, Value *length, ValueList lanes, Value *first_lane) {
    Builder *b = walk->b;
    int inner = walk->extents.count - 1;
    Value *to_lane = build2(b, OP_SUB, first_lane, first[inner]), *indices[MAX_RANK];
    b->loc = walk->loc;
    Op *loop = build_for(b, first[inner], build2(b, OP_ADD, first[inner], length), build_i64(b, 1), (ValueList){0});
    loop->marks = MARK_INDEPENDENT | walk->marks;
    for (int axis = 0; axis <= inner; axis++) indices[axis] = axis < inner ? first[axis] : param(b->region, 0);
    Value *lane = build2(b, OP_ADD, param(b->region, 0), to_lane);
    store_column(walk, lanes, lane, walk->body(walk, indices, load_column(walk, lanes, lane)));
    build_close(b, (ValueList){0});
}

/* Moves a position, the iteration and then its indices, past a segment. The indices advance as an odometer does. */
static void advance(const Walk *walk, Value *const *position, Value *length, Value **next) {
    Builder *b = walk->b;
    next[0] = build2(b, OP_ADD, position[0], length);
    Value *carry = length;
    for (int axis = walk->extents.count - 1; axis >= 0; axis--) {
        Value *index = build2(b, OP_ADD, position[1 + axis], carry);
        Value *wraps = axis ? build2(b, OP_EQ, index, walk->extents.items[axis]) : build_bool(b, false);
        next[1 + axis] = build_select(b, wraps, build_i64(b, 0), index);
        carry = build_convert(b, OP_ZEXT, TY_I64, wraps);
    }
}

static void run_round(const Walk *walk, Value *first, Value *length, ValueList lanes, unsigned marks) {
    Builder *b = walk->b;
    b->loc = walk->loc;
    build_for(b, build_i64(b, 0), length, build_i64(b, 1), (ValueList){0})->marks =
        MARK_INDEPENDENT | walk->marks | marks;
    Value *lane = param(b->region, 0), *index = build2(b, OP_ADD, first, lane);
    store_column(walk, lanes, lane, walk->body(walk, &index, load_column(walk, lanes, lane)));
    build_close(b, (ValueList){0});
}

/* Whole rounds of the lanes have a constant length, so their vector loop needs no bounds and no tail. */
static void run_rounds(const Walk *walk, Value *begin, Value *end, ValueList lanes) {
    Builder *b = walk->b;
    Value *width = build_i64(b, AKC_REDUCTION_LANES);
    Value *rest = build2(b, OP_AND, build2(b, OP_SUB, end, begin), build_i64(b, AKC_REDUCTION_LANES - 1));
    Value *whole_end = build2(b, OP_SUB, end, rest);
    Op *rounds = count_up(b, begin, whole_end, width, (ValueList){0});
    run_round(walk, param(b->region, 0), width, lanes, 0);
    build_close(b, (ValueList){0});
    bool is_dear = region_has(rounds->regions[0], OP_CALL);
    run_round(walk, whole_end, rest, lanes, is_dear ? 0 : MARK_RARE);
}

static void run_segments(const Walk *walk, Value *begin, Value *end, ValueList lanes) {
    Builder *b = walk->b;
    int rank = walk->extents.count;
    if (rank == 1 && (walk->marks & MARK_ARRAY_OP)) {
        run_rounds(walk, begin, end, lanes);
        return;
    }
    Value *position[1 + MAX_RANK] = {begin};
    split_iteration(b, walk->extents, begin, position + 1);
    Op *done = build_op(b, OP_BLOCK, (ValueList){0});
    build_enter(b, done);
    Region *body = build_enter(b, build_op(b, OP_LOOP, (ValueList){position, 1 + rank, 0}));
    for (int i = 0; i <= rank; i++) region_add_param(b->module, body, TY_I64);
    Op *test = build_if(b, build2(b, OP_SLE, end, param(body, 0)));
    build_exit(b, done, (ValueList){0});
    build_leave(b);
    build_enter(b, test);
    build_close(b, (ValueList){0});
    Value *length = build2(b, OP_SUB, end, param(body, 0)), *width = build_i64(b, AKC_REDUCTION_LANES);
    Value *lane = build2(b, OP_UMOD, build2(b, OP_SUB, param(body, 0), begin), width);
    if (rank > 1)
        length = build2(b, OP_SMIN, length, build2(b, OP_SUB, walk->extents.items[rank - 1], param(body, rank)));
    if (lanes.count) length = build2(b, OP_SMIN, length, build2(b, OP_SUB, width, lane));
    run_segment(walk, body->params.items + 1, length, lanes, lane);
    advance(walk, body->params.items, length, position);
    build_close(b, (ValueList){position, 1 + rank, 0});
    build_leave(b);
}

static Value *bit_length(Builder *b, Value *x) {
    return build2(b, OP_SUB, build_i64(b, 64), build1(b, OP_CLZ, x));
}

static ValueList combine_lanes(const Walk *walk, ValueList lanes, Value *used) {
    Builder *b = walk->b;
    Value *zero = build_i64(b, 0), *one = build_i64(b, 1);
    count_up(b, zero, bit_length(b, build2(b, OP_SUB, used, one)), one, (ValueList){0});
    Value *gap = build2(b, OP_SHL, one, param(b->region, 0));
    count_up(b, gap, used, build2(b, OP_ADD, gap, gap), (ValueList){0});
    Value *right = param(b->region, 0), *left = build2(b, OP_SUB, right, gap);
    ValueList kept = load_column(walk, lanes, left);
    store_column(walk, lanes, left, combine(walk, kept, load_column(walk, lanes, right)));
    build_close(b, (ValueList){0});
    build_close(b, (ValueList){0});
    return load_column(walk, lanes, zero);
}

/* The tree of `count` lanes, `gap` apart, in straight code. */
static ValueList combine_run(const Walk *walk, ValueList lanes, Value *first, int count, int gap) {
    if (count == 1) return load_column(walk, lanes, first);
    Value *middle = build2(walk->b, OP_ADD, first, build_i64(walk->b, (int64_t)count / 2 * gap));
    ValueList left = combine_run(walk, lanes, first, count / 2, gap);
    return combine(walk, left, combine_run(walk, lanes, middle, count / 2, gap));
}

/* An array fills the lanes of all its blocks but the last, so it pays to treat every lane alike. With one accumulator,
 * combining with a lane that still holds the identity changes no bit. */
static ValueList reduce_in_all_lanes(const Walk *walk, Value *begin, Value *end, ValueList lanes) {
    enum { RUN = 8 };
    Builder *b = walk->b;
    Value *zero = build_i64(b, 0), *width = build_i64(b, AKC_REDUCTION_LANES), *run = build_i64(b, RUN);
    count_up(b, zero, width, run, (ValueList){0});
    for (int lane = 0; lane < RUN; lane++)
        store_column(walk, lanes, build2(b, OP_ADD, param(b->region, 0), build_i64(b, lane)), walk->identities);
    build_close(b, (ValueList){0});
    run_segments(walk, begin, end, lanes);
    count_up(b, zero, width, run, (ValueList){0});
    Value *first = param(b->region, 0);
    store_column(walk, lanes, first, combine_run(walk, lanes, first, RUN, 1));
    build_close(b, (ValueList){0});
    return combine_run(walk, lanes, zero, AKC_REDUCTION_LANES / RUN, RUN);
}

ValueList walk_range(const Walk *walk, Value *begin, Value *end) {
    Builder *b = walk->b;
    ValueList lanes = new_rows(walk, AKC_REDUCTION_LANES);
    Value *count = build2(b, OP_SUB, end, begin);
    if (!lanes.count) {
        walk->extents.count == 1 ? run_segment(walk, &begin, count, lanes, begin)
                                 : run_segments(walk, begin, end, lanes);
        return lanes;
    }
    if ((walk->marks & MARK_ARRAY_OP) && lanes.count == 1) return reduce_in_all_lanes(walk, begin, end, lanes);
    Value *used = build2(b, OP_SMIN, count, build_i64(b, AKC_REDUCTION_LANES));
    count_up(b, build_i64(b, 0), used, build_i64(b, 1), (ValueList){0});
    store_column(walk, lanes, param(b->region, 0), walk->identities);
    build_close(b, (ValueList){0});
    run_segments(walk, begin, end, lanes);
    return combine_lanes(walk, lanes, used);
}

static Value *trailing_zeros(Builder *b, Value *x) {
    Value *lowest_bit = build2(b, OP_AND, x, build2(b, OP_SUB, build_i64(b, 0), x));
    return build2(b, OP_SUB, bit_length(b, lowest_bit), build_i64(b, 1));
}

/* Combines `totals` with the subtrees to their left: those at the levels below `levels` whose bit is set in `blocks`.
 */
static ValueList merge_subtrees(const Walk *walk, ValueList pending, Value *blocks, Value *levels, ValueList totals) {
    Builder *b = walk->b;
    Value *one = build_i64(b, 1);
    Op *loop = count_up(b, build_i64(b, 0), levels, one, totals);
    Value *level = param(b->region, 0);
    totals = values_from(b->region->params, 1);
    Op *is_there = build_if(b, build2(b, OP_EQ, build2(b, OP_AND, build2(b, OP_LSHR, blocks, level), one), one));
    build_close(b, combine(walk, load_column(walk, pending, level), totals));
    build_enter(b, is_there);
    build_close(b, totals);
    build_close(b, is_there->results);
    return loop->results;
}

/* The pairwise tree of blocks is built as a binary counter counts: level k of `pending` holds a finished subtree of
 * 2**k blocks. The last block merges with every subtree that is left. */
ValueList walk_array(const Walk *walk, Value *count) {
    Builder *b = walk->b;
    ValueList pending = new_rows(walk, EXTENT_BITS);
    Value *size = build_i64(b, AKC_ARRAY_BLOCK), *one = build_i64(b, 1);
    Value *blocks = build_trip_count(b, build_i64(b, 0), count, size);
    Op *loop = count_up(b, build_i64(b, 0), blocks, one, walk->identities);
    Value *block = param(b->region, 0), *next = build2(b, OP_ADD, block, one), *begin = build2(b, OP_MUL, block, size);
    ValueList totals = walk_range(walk, begin, build2(b, OP_SMIN, build2(b, OP_ADD, begin, size), count));
    Value *levels = build_select(b, build2(b, OP_EQ, next, blocks), bit_length(b, block), trailing_zeros(b, next));
    totals = merge_subtrees(walk, pending, block, levels, totals);
    store_column(walk, pending, levels, totals);
    build_close(b, totals);
    return combine(walk, walk->identities, loop->results);
}
