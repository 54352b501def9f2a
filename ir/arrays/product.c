/* Matrix products as generated loops.
 *
 * Each element is a chain of fused multiply-adds in the order of the shared axis. The runtime's own kernel does the
 * same, so a product that reaches no BLAS has the same bits everywhere. */
#include "ir/arrays/product.h"

enum { TILE = 4, MOST_PARTS = 2 };

typedef struct {
    Value *parts[MOST_PARTS];
} Element;

static Value *scaled(Builder *b, Value *x, Value *scale) {
    return scale ? build2(b, OP_FMUL, x, scale) : x;
}

static Value *advance(Builder *b, Value *position, Value *index, Value *stride) {
    return build2(b, OP_ADD, position, build2(b, OP_MUL, index, stride));
}

/* Where a row of the left factor or a column of the right one starts. */
static Value *line_start(Builder *b, const Factor *factor, Value *const *stack, int axis, Value *index) {
    Value *position = factor->offset;
    for (int outer = 0; outer < factor->shape.count - 2; outer++)
        position = advance(b, position, stack[outer], factor->strides.items[outer]);
    return advance(b, position, index, factor->strides.items[axis]);
}

static Element load_factor(Builder *b, TensorType type, const Factor *factor, Value *position) {
    Element element = {{0}};
    for (int part = 0; part < type.parts; part++) {
        Value *at = build2(b, OP_ADD, position, build_i64(b, part));
        element.parts[part] = scaled(b, build_load(b, type.element, factor->buffer, at), factor->scale);
    }
    return element;
}

static Value *multiply_add(Builder *b, Value *x, Value *y, Value *sum) {
    if (type_is_float(sum->type)) return build_pure(b, OP_FMA, sum->type, VALUES(x, y, sum));
    if (sum->type == TY_BOOL) return build2(b, OP_OR, sum, build2(b, OP_AND, x, y));
    return build2(b, OP_ADD, sum, build2(b, OP_MUL, x, y));
}

static void add_term(Builder *b, Element x, Element y, Value **sum) {
    sum[0] = multiply_add(b, x.parts[0], y.parts[0], sum[0]);
    if (!x.parts[1]) return;
    sum[0] = multiply_add(b, x.parts[1], build1(b, OP_FNEG, y.parts[1]), sum[0]);
    sum[1] = multiply_add(b, x.parts[1], y.parts[0], multiply_add(b, x.parts[0], y.parts[1], sum[1]));
}

/* The parts of the elements where these rows and columns of one product cross, row by row. */
static ValueList sum_tile(Builder *b, const Contraction *c, Value *const *stack, ValueList rows, ValueList columns) {
    int last = c->type.rank - 1, parts = c->type.parts;
    Value *left[TILE], *right[TILE];
    EACH (i, rows) left[i] = line_start(b, &c->left, stack, last - 1, rows.items[i]);
    EACH (j, columns) right[j] = line_start(b, &c->right, stack, last, columns.items[j]);
    ValueList sums = {0};
    for (int i = 0; i < rows.count * columns.count * parts; i++)
        PUSH(b->module->arena, sums, const_blank(b->module, c->type.element));
    Op *loop = build_for(b, build_i64(b, 0), contraction_depth(c), build_i64(b, 1), sums);
    loop->marks = MARK_HOT | MARK_ARRAY_OP;
    EACH (i, sums) sums.items[i] = param(b->region, 1 + i);
    Value *k = param(b->region, 0);
    Element terms[TILE];
    EACH (j, columns)
        terms[j] = load_factor(b, c->type, &c->right, advance(b, right[j], k, c->right.strides.items[last - 1]));
    EACH (i, rows) {
        Element factor = load_factor(b, c->type, &c->left, advance(b, left[i], k, c->left.strides.items[last]));
        EACH (j, columns) add_term(b, factor, terms[j], &sums.items[(i * columns.count + j) * parts]);
    }
    build_close(b, sums);
    EACH (i, sums) sums.items[i] = scaled(b, loop->results.items[i], c->scale);
    return sums;
}

Value *build_product_map(Builder *b, const Contraction *c) {
    int rank = c->type.rank;
    Value *indices[MAX_RANK];
    for (int axis = 0; axis < rank; axis++) {
        Op *iota = build_op(b, OP_IOTA, c->shape);
        iota->tensor.type = (TensorType){TY_I64, rank, 1};
        iota->tensor.axis = axis;
        indices[axis] = op_add_result(b->module, iota, TY_TENSOR);
    }
    Op *map = build_op(b, OP_MAP, c->shape);
    map->tensor.type = c->type;
    build_enter(b, map);
    for (int axis = 0; axis < rank; axis++) {
        PUSH(b->module->arena, map->args, indices[axis]);
        indices[axis] = region_add_param(b->module, b->region, TY_I64);
    }
    build_close(b, sum_tile(b, c, indices, VALUES(indices[rank - 2]), VALUES(indices[rank - 1])));
    return op_add_result(b->module, map, TY_TENSOR);
}

/* The indices of a tile along one axis. Those beyond the end are clamped for loading, and not stored. */
typedef struct {
    Value *wanted[TILE], *clamped[TILE];
} Lines;

static Lines tile_lines(Builder *b, int count, Value *first, Value *step, Value *extent) {
    Lines lines = {{first}, {first}};
    for (int i = 1; i < count; i++) {
        lines.wanted[i] = advance(b, first, build_i64(b, i), step);
        lines.clamped[i] = build2(b, OP_SMIN, lines.wanted[i], build2(b, OP_SUB, extent, build_i64(b, 1)));
    }
    return lines;
}

static void store_if(Builder *b, Value *condition, Value *buffer, Value *position, ValueList parts) {
    Op *choice = build_if(b, condition);
    Value *first = build2(b, OP_MUL, position, build_i64(b, parts.count));
    EACH (i, parts) build_store(b, buffer, build2(b, OP_ADD, first, build_i64(b, i)), parts.items[i]);
    build_close(b, (ValueList){0});
    build_enter(b, choice);
    build_close(b, (ValueList){0});
}

/* Neighbouring iterations take neighbouring columns. On the CPU they become the lanes of a tile that is a few vectors
 * wide. On a GPU each takes several columns, which lie a whole row of tiles apart. */
Value *build_product_tiles(Builder *b, const Contraction *c) {
    int last = c->type.rank - 1, parts = c->type.parts;
    Value *height = c->shape.items[last - 1], *width = c->shape.items[last],
          *buffer = new_view(b, c->shape, c->type, 0).buffer;
    int rows = is_int(height, 1) ? 1 : TILE, columns = b->module->targets_gpu && !is_int(width, 1) ? TILE / parts : 1;
    Value *across = build_trip_count(b, build_i64(b, 0), width, build_i64(b, columns));
    Value *down = build_trip_count(b, build_i64(b, 0), height, build_i64(b, rows));
    Value *tiles[MAX_RANK];
    EACH (axis, c->shape) tiles[axis] = axis == last ? across : axis == last - 1 ? down : c->shape.items[axis];
    Nest nest = open_parallel(b, (ValueList){tiles, c->type.rank, 0}, (ValueList){0}, 0);
    Value *const *indices = nest.place.index;
    Value *matrix = build_i64(b, 0);
    for (int axis = 0; axis < last - 1; axis++) matrix = advance(b, indices[axis], matrix, c->shape.items[axis]);
    Lines i = tile_lines(b, rows, build2(b, OP_MUL, indices[last - 1], build_i64(b, rows)), build_i64(b, 1), height);
    Lines j = tile_lines(b, columns, indices[last], across, width);
    ValueList sums = sum_tile(b, c, indices, (ValueList){i.clamped, rows, 0}, (ValueList){j.clamped, columns, 0});
    for (int at = 0; at < rows * columns; at++) {
        int row = at / columns, column = at % columns;
        Value *exists = build2(b, OP_AND, build2(b, OP_EQ, i.wanted[row], i.clamped[row]),
                               build2(b, OP_EQ, j.wanted[column], j.clamped[column]));
        Value *position = advance(b, j.wanted[column], advance(b, i.wanted[row], matrix, height), width);
        store_if(b, exists, buffer, position, values_slice(sums, at * parts, parts));
    }
    close_nest(b, &nest, (ValueList){0});
    return buffer;
}
