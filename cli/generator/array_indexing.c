/* Steps that read at indices known only at run time, and the parts of an array that other steps read or update. */
#include "cli/generator/array_writer.h"

Part any_window(ArrayWriter *writer, Tensor x) {
    const char *indices[HIGHEST_RANK] = {":"};
    Part part = {0};
    int chosen = any_axis(writer, x);
    for (int axis = 0; axis < x.dims.rank; axis++) {
        int length = x.dims.lengths[axis], count = length;
        bool cuts = axis == chosen || CHANCE(writer, 25);
        if (cuts && CHANCE(writer, x.dims.rank > 1 ? 30 : 8)) {
            indices[axis] = SPELL(writer, "%d", BETWEEN(writer, -1, length > 2 ? 2 : length - 1));
            continue;
        }
        if (cuts && length > 1)
            count = CHANCE(writer, 40) ? (length + 1) / 2 : length - BETWEEN(writer, 1, length > 2 ? 2 : 1);
        indices[axis] = cuts ? window_text(writer, length, count) : ":";
        part.dims.lengths[part.dims.rank++] = count;
    }
    part.subscript = subscript_text(writer, indices, x.dims.rank);
    require(writer, !streq(part.subscript, ":"));
    return part;
}

Part any_gathered_part(ArrayWriter *writer, Tensor x) {
    int axis = CHANCE(writer, 50) ? 0 : any_axis(writer, x);
    if (!require(writer, x.dims.rank > 0 && x.dims.lengths[axis] > 1)) return (Part){.subscript = ":"};
    Tensor indices =
        find_indices(writer, any_dims(writer, (int)ONE_OF(writer, 0, 1, 1, 1, 1, 2)), x.dims.lengths[axis], true);
    Part part = {subscript_along(writer, x.dims.rank, axis, indices.text), without_axis(x.dims, axis),
                 indices.dims.rank ? dims_size(indices.dims) : 0};
    for (int i = 0; i < indices.dims.rank; i++)
        part.dims = with_axis(writer, part.dims, axis + i, indices.dims.lengths[i]);
    return part;
}

static Tensor as_gather(ArrayWriter *writer, Tensor x, const char *text, Dims dims) {
    Tensor result = result_like(writer, x, "gather", text);
    result.dims = dims;
    result.nouns = "picked gathered chosen rows looked_up";
    return result;
}

static Tensor gathered(ArrayWriter *writer, Tensor x) {
    Part part = any_gathered_part(writer, x);
    const char *text = SPELL(writer, "%s[%s]", bound_text(writer, x, BINDS_AS_CALL), part.subscript);
    Tensor result = as_gather(writer, x, text, part.dims);
    if (!part.index_count) result.storage = x.storage;
    return result;
}

static Tensor taken(ArrayWriter *writer, Tensor x) {
    int axis = any_axis(writer, x);
    bool along = x.dims.rank > 1 && CHANCE(writer, 50);
    Dims dims = x.dims;
    dims.lengths[axis] = any_length(writer);
    Tensor indices = find_indices(writer, along ? dims : (Dims){1, {dims.lengths[axis]}}, x.dims.lengths[axis], false);
    const char *text = SPELL(writer, "$.%s(%s, %s, %s)", along ? "take_along_axis" : "take", x.text, indices.text,
                             axis_text(writer, x, axis));
    return as_gather(writer, x, text, dims);
}

/* An element of each row, as a loss picks the score of each label. */
static Tensor picked_by_label(ArrayWriter *writer, Tensor x) {
    if (!require(writer, x.dims.rank >= 2)) return x;
    x = named(writer, x);
    Tensor labels = find_indices(writer, (Dims){1, {x.dims.lengths[0]}}, x.dims.lengths[1], true);
    const char *rows = CHANCE(writer, 70) ? SPELL(writer, "$.arange(%s)", length_text(writer, x, 0))
                                          : find_indices(writer, labels.dims, x.dims.lengths[0], true).text;
    return as_gather(writer, x, SPELL(writer, "%s[%s, %s]", x.text, rows, labels.text), without_axis(x.dims, 1));
}

static Tensor with_table_entry(ArrayWriter *writer, Tensor x) {
    Dims dims = narrower_dims(writer, x.dims);
    int row_rank = dims.rank > 1 && CHANCE(writer, 60), length = any_length(writer) + 1;
    Tensor table = find_operand(writer, ROLE_REAL,
                                (Dims){1 + row_rank, {length, dims.lengths[row_rank ? dims.rank - 1 : 0]}}, NULL);
    Tensor indices = find_indices(writer, row_rank ? without_axis(dims, dims.rank - 1) : dims, length, true);
    Tensor entry = as_gather(writer, table, SPELL(writer, "%s[%s]", table.text, indices.text), dims);
    return infix(writer, x, (Infix)BETWEEN(writer, PLUS, TIMES), entry);
}

static Tensor dynamic_window(ArrayWriter *writer, Tensor x) {
    int axis = any_axis(writer, x), length = x.dims.lengths[axis];
    if (!require(writer, length > 2)) return x;
    Dims dims = x.dims;
    int count = dims.lengths[axis] = BETWEEN(writer, length / 2, length - 1);
    Tensor start = named(writer, find_indices(writer, (Dims){0}, length - count + 1, false));
    if (!writer->jax) {
        const char *slice = SPELL(writer, "%s:%s + %d", start.text, start.text, count);
        return subscripted(writer, x, subscript_along(writer, dims.rank, axis, slice), dims);
    }
    const char *rest = SPELL(writer, "%s, %d, axis=%d", start.text, count, axis);
    Tensor result =
        dims.rank > 1 ? call_function(writer, "lax.dynamic_slice_in_dim", x, rest)
                      : call_function(writer, "lax.dynamic_slice", x, SPELL(writer, "(%s,), (%d,)", start.text, count));
    result.dims = dims;
    result.nouns = "window segment chunk";
    return result;
}

static Tensor times_one_hot(ArrayWriter *writer, Tensor x) {
    if (!require(writer, x.dims.rank > 0)) return x;
    int last = x.dims.rank - 1;
    Tensor labels = find_indices(writer, without_axis(x.dims, last), x.dims.lengths[last], false);
    Tensor targets = call_function(writer, "jax.nn.one_hot", labels, length_text(writer, x, last));
    targets.dtype = AKC_F32;
    targets.dims = x.dims;
    targets.spread = (Spread){0, 1, 0};
    return infix(writer, x, (Infix)BETWEEN(writer, MINUS, TIMES), targets);
}

static Tensor sorted(ArrayWriter *writer, Tensor x) {
    int axis = any_axis(writer, x);
    if (!require(writer, !writer->jax && x.dims.lengths[axis] > 1)) return x;
    if (CHANCE(writer, 50)) {
        /* Zeros of both signs may come in either order, which no later step can tell. */
        Tensor result = call_function(writer, "sort", x, x.dims.rank > 1 ? axis_text(writer, x, axis) : "");
        result.nouns = "ordered ranked ascending";
        return result;
    }
    Tensor keys = find_operand(writer, ROLE_EXACT, (Dims){1, {x.dims.lengths[axis]}}, NULL);
    const char *order = call_function(writer, "argsort", keys, "kind=\"stable\"").text;
    const char *subscript = subscript_along(writer, x.dims.rank, axis, order);
    return as_gather(writer, x, SPELL(writer, "%s[%s]", bound_text(writer, x, BINDS_AS_CALL), subscript), x.dims);
}

Step *const indexing_steps[] = {
    gathered,       gathered,      gathered, taken, picked_by_label, with_table_entry, with_table_entry,
    dynamic_window, times_one_hot, sorted,   NULL,
};
