/* Steps that move elements without computing: views, reshapes, joins and broadcasts. */
#include "cli/generator/array_writer.h"

static Tensor as_view(Tensor result, Tensor x, const char *nouns) {
    result.storage = x.storage;
    result.nouns = nouns;
    return result;
}

Tensor transposed(ArrayWriter *writer, Tensor x) {
    require(writer, x.dims.rank > 1 && !streq(x.text + strlen(x.text) - 1, "T"));
    Tensor result = result_like(writer, x, "transpose", SPELL(writer, "%s.T", bound_text(writer, x, BINDS_AS_CALL)));
    for (int axis = 0; axis < x.dims.rank; axis++) result.dims.lengths[axis] = x.dims.lengths[x.dims.rank - 1 - axis];
    return as_view(result, x, "columns flipped swapped");
}

static Tensor permuted(ArrayWriter *writer, Tensor x) {
    if (x.dims.rank < 3) return transposed(writer, x);
    int from = any_axis(writer, x), to = (from + BETWEEN(writer, 1, x.dims.rank - 1)) % x.dims.rank;
    const char *name = any_word(writer, "swapaxes moveaxis transpose");
    Dims order = {x.dims.rank, {0, 1, 2, 3}};
    if (streq(name, "swapaxes")) {
        order.lengths[from] = to;
        order.lengths[to] = from;
    } else {
        order = with_axis(writer, without_axis(order, from), to, from);
    }
    const char *rest = streq(name, "transpose") ? dims_text(writer, order) : SPELL(writer, "%d, %d", from, to);
    Tensor result = (streq(name, "moveaxis") ? call_function : call_method)(writer, name, x, rest);
    for (int axis = 0; axis < order.rank; axis++) result.dims.lengths[axis] = x.dims.lengths[order.lengths[axis]];
    return as_view(result, x, "reordered swapped channels_last moved");
}

/* Whether NumPy copies depends on the layout, and akc's may differ, so no write may tell. */
static Tensor as_reshape(ArrayWriter *writer, Tensor result, Tensor x, Dims dims, const char *nouns) {
    result = as_view(result, x, nouns);
    result.dims = dims;
    result.dense = x.dense;
    return x.dense || !x.storage ? result : frozen(writer, result);
}

static Tensor reshape(ArrayWriter *writer, Tensor x, Dims dims, const char *nouns) {
    Dims spelt = dims;
    if (dims.rank && CHANCE(writer, 70)) spelt.lengths[BETWEEN(writer, 0, dims.rank - 1)] = -1;
    const char *lengths = list_text(writer, spelt.lengths, spelt.rank);
    const char *text = SPELL(writer, "%s.reshape(%s)", bound_text(writer, x, BINDS_AS_CALL), lengths);
    return as_reshape(writer, result_like(writer, x, "reshape", text), x, dims, nouns);
}

static Tensor merged_axes(ArrayWriter *writer, Tensor x) {
    if (!require(writer, x.dims.rank > 1)) return x;
    if (CHANCE(writer, 30))
        return as_reshape(writer, call_method(writer, "ravel", x, ""), x, (Dims){1, {dims_size(x.dims)}}, "flat line");
    int axis = BETWEEN(writer, 0, x.dims.rank - 2);
    Dims dims = without_axis(x.dims, axis);
    dims.lengths[axis] *= x.dims.lengths[axis];
    return reshape(writer, x, dims, "flat rows merged tokens");
}

static Tensor split_axis(ArrayWriter *writer, Tensor x) {
    int axis = any_axis(writer, x), length = x.dims.lengths[axis], factor = BETWEEN(writer, 2, 4);
    while (factor < length && length % factor) factor++;
    if (!require(writer, factor < length)) return x;
    Dims dims = x.dims;
    dims.lengths[axis] /= factor;
    int place = axis + BETWEEN(writer, 0, 1);
    Tensor blocks = reshape(writer, x, with_axis(writer, dims, place, factor), "blocks groups heads windows");
    return !writer->failed && CHANCE(writer, 50) ? reduced_along(writer, blocks, place) : blocks;
}

static Tensor squeezed(ArrayWriter *writer, Tensor x) {
    int axis = any_axis(writer, x);
    require(writer, x.dims.lengths[axis] == 1 && x.dims.rank > 1);
    Tensor result = as_view(call_method(writer, "squeeze", x, axis_text(writer, x, axis)), x, x.nouns);
    result.dims = without_axis(x.dims, axis);
    return result;
}

static Tensor sliced(ArrayWriter *writer, Tensor x) {
    Part part = any_window(writer, x);
    Tensor view = subscripted(writer, x, part.subscript, part.dims);
    view.nouns = part.dims.rank < x.dims.rank ? "row lane first picked" : "window crop inner part patch";
    return view;
}

static Tensor flipped(ArrayWriter *writer, Tensor x) {
    int axis = any_axis(writer, x);
    require(writer, x.dims.lengths[axis] > 1);
    const char *nouns = "mirrored backwards flipped";
    if (CHANCE(writer, 35)) return as_view(call_function(writer, "flip", x, axis_text(writer, x, axis)), x, nouns);
    return as_view(subscripted(writer, x, subscript_along(writer, x.dims.rank, axis, "::-1"), x.dims), x, nouns);
}

/* The arguments, then the axis unless it is the only one. */
static const char *along(ArrayWriter *writer, const char *arguments, Tensor x, int axis) {
    return x.dims.rank == 1 ? arguments : SPELL(writer, "%s, %s", arguments, axis_text(writer, x, axis));
}

static Tensor rolled(ArrayWriter *writer, Tensor x) {
    int axis = any_axis(writer, x);
    require(writer, x.dims.lengths[axis] > 1);
    Tensor result = call_function(writer, "roll", x, along(writer, any_word(writer, "1 1 -1 -1 2 -3"), x, axis));
    result.nouns = "rolled neighbour previous";
    return result;
}

static Tensor with_own_image(ArrayWriter *writer, Tensor x) {
    x = named(writer, x);
    bool square = x.dims.rank == 2 && x.dims.lengths[0] == x.dims.lengths[1] && CHANCE(writer, 60);
    Tensor image = (square ? transposed : CHANCE(writer, 60) ? rolled : flipped)(writer, x);
    return infix(writer, x, (Infix)BETWEEN(writer, PLUS, TIMES), image);
}

Tensor shifted_window(ArrayWriter *writer, Tensor x, int axis, int before, int after) {
    Dims dims = x.dims;
    if (!require(writer, (dims.lengths[axis] -= before + after) > 0)) return x;
    const char *start = before ? SPELL(writer, "%d", before) : "", *stop = after ? SPELL(writer, "-%d", after) : "";
    return subscripted(writer, x, subscript_along(writer, dims.rank, axis, SPELL(writer, "%s:%s", start, stop)), dims);
}

static Tensor stencil(ArrayWriter *writer, Tensor x) {
    x = named(writer, x);
    int axis = any_axis(writer, x), width = BETWEEN(writer, 1, 2);
    Tensor ahead = shifted_window(writer, x, axis, width, 0), behind = shifted_window(writer, x, axis, 0, width);
    Tensor result = infix(writer, ahead, (Infix)BETWEEN(writer, PLUS, width == 1 ? TIMES : MINUS), behind);
    if (width == 2 && CHANCE(writer, 70)) {
        Tensor middle = infix(writer, integer_literal(writer, 2), TIMES, shifted_window(writer, x, axis, 1, 1));
        result = infix(writer, result, (Infix)BETWEEN(writer, PLUS, MINUS), middle);
    }
    result.nouns = "flux edges laplacian slope neighbours";
    return result;
}

static Tensor padded(ArrayWriter *writer, Tensor x) {
    int axis = any_axis(writer, x), before = BETWEEN(writer, 0, 2), after = BETWEEN(writer, !before, 2);
    Dims dims = x.dims;
    dims.lengths[axis] += before + after;
    Text widths = {.arena = writer->draft->arena};
    for (int i = 0; i < dims.rank; i++)
        text_printf(&widths, "%s(%d, %d)", i ? ", " : "", i == axis ? before : 0, i == axis ? after : 0);
    const char *rest = SPELL(writer, dims.rank == 1 ? "%s" : "(%s)", text_string(&widths));
    if (x.dims.lengths[axis] > 2 && CHANCE(writer, 40))
        rest = SPELL(writer, "%s, mode=\"%s\"", rest, any_word(writer, "edge wrap reflect"));
    Tensor result = call_function(writer, "pad", x, rest);
    result.dims = dims;
    result.spread = spread_hull(x.spread, (Spread){0});
    result.nouns = "padded halo extended";
    return result;
}

static Tensor other_part(ArrayWriter *writer, Tensor x, Dims dims) {
    if (x.binds == BINDS_AS_NAME && same_dims(x.dims, dims) && CHANCE(writer, 60)) return vary(writer, x, 1);
    return find_operand(writer, holds_floats(x) ? ROLE_REAL : ROLE_INTEGER, dims, x.text);
}

static Tensor joined(ArrayWriter *writer, Tensor x) {
    if (CHANCE(writer, 50)) x = named(writer, x);
    bool stacks = x.dims.rank == 0 || CHANCE(writer, 35);
    int axis = BETWEEN(writer, 0, x.dims.rank - !stacks), count = CHANCE(writer, 20) ? 3 : 2;
    Tensor result = x;
    result.dims = stacks ? with_axis(writer, x.dims, axis, count) : x.dims;
    const char *parts = x.text;
    for (int i = 1; i < count; i++) {
        Dims dims = x.dims;
        if (!stacks && CHANCE(writer, 50)) dims.lengths[axis] = any_length(writer);
        Tensor part = other_part(writer, x, dims);
        parts =
            CHANCE(writer, 75) ? SPELL(writer, "%s, %s", parts, part.text) : SPELL(writer, "%s, %s", part.text, parts);
        if (!stacks) result.dims.lengths[axis] += dims.lengths[axis];
        part.dims = result.dims;
        result = either(writer, result, part);
    }
    result.text = SPELL(writer, "[%s]", parts);
    result.nouns = stacks ? "stacked pair channels" : "joined both extended";
    if (!stacks && x.dims.rank == 2 && CHANCE(writer, 30))
        return call_function(writer, axis ? "hstack" : "vstack", result, "");
    return call_function(writer, stacks ? "stack" : "concatenate", result, axis ? axis_text(writer, result, axis) : "");
}

static Tensor halves(ArrayWriter *writer, Tensor x) {
    int axis = any_axis(writer, x);
    if (!require(writer, x.dims.lengths[axis] % 2 == 0)) return x;
    Tensor half = as_view(call_function(writer, "split", x, along(writer, "2", x, axis)), x, x.nouns);
    half.dims.lengths[axis] /= 2;
    Tensor first = placeholder(writer, half, "left lower content"),
           second = placeholder(writer, first, "right upper gate");
    write_statement(writer, "%s, %s = %s", first.text, second.text, half.text);
    offer(writer, first);
    offer(writer, second);
    if (CHANCE(writer, 60)) second = vary(writer, second, 1);
    return infix(writer, first, (Infix)BETWEEN(writer, PLUS, TIMES), second);
}

static Tensor repeated(ArrayWriter *writer, Tensor x) {
    int axis = any_axis(writer, x), count = BETWEEN(writer, 2, 3);
    Dims counts = {x.dims.rank, {1, 1, 1, 1}};
    counts.lengths[axis] = count;
    Tensor result = CHANCE(writer, 50)
                        ? call_function(writer, "tile", x, dims_text(writer, counts))
                        : call_function(writer, "repeat", x, along(writer, SPELL(writer, "%d", count), x, axis));
    result.dims.lengths[axis] *= count;
    result.nouns = "upsampled tiled copies";
    return result;
}

static Tensor triangle(ArrayWriter *writer, Tensor x) {
    require(writer, x.dims.rank >= 2);
    const char *name = any_word(writer, "tril triu");
    Tensor result = call_function(writer, name, x, CHANCE(writer, 30) ? any_word(writer, "k=1 k=-1") : "");
    result.spread = spread_hull(x.spread, (Spread){0});
    result.nouns = "causal triangle banded";
    return result;
}

static Tensor diagonal(ArrayWriter *writer, Tensor x) {
    require(writer, x.dims.rank == 2);
    Tensor result = as_view(call_function(writer, any_word(writer, "diag diagonal"), x, ""), x, "diagonal pivots");
    result.dims = without_axis(x.dims, x.dims.lengths[0] < x.dims.lengths[1]);
    return frozen(writer, result);
}

Step *const layout_steps[] = {
    permuted, permuted, merged_axes,    merged_axes,    split_axis, split_axis, squeezed, sliced, sliced,
    sliced,   flipped,  with_own_image, with_own_image, rolled,     stencil,    stencil,  padded, joined,
    joined,   joined,   halves,         repeated,       triangle,   diagonal,   NULL,
};

static Tensor with_new_axis(ArrayWriter *writer, Tensor x, int axis) {
    require(writer, x.dims.rank > 0);
    Dims dims = with_axis(writer, x.dims, axis, 1);
    if (CHANCE(writer, 85)) return subscripted(writer, x, subscript_along(writer, dims.rank, axis, "None"), dims);
    Tensor result = as_view(call_function(writer, "expand_dims", x, SPELL(writer, "%d", axis)), x, x.nouns);
    result.dims = dims;
    return result;
}

static Tensor combined(ArrayWriter *writer, Tensor a, Tensor b, const char *nouns) {
    Tensor result = infix(writer, a, (Infix)BETWEEN(writer, PLUS, TIMES), b);
    result.nouns = nouns;
    return result;
}

/* A vector, turned to lie along one axis of an array of this rank. */
static Tensor vector_along(ArrayWriter *writer, Tensor x, int length, int axis, int rank) {
    Tensor vector = find_operand(writer, holds_floats(x) ? ROLE_REAL : ROLE_INTEGER, (Dims){1, {length}}, NULL);
    if (axis >= rank - 1) return vector;
    const char *indices[] = {":", "None", "None", "None"};
    return subscripted(writer, vector, subscript_text(writer, indices, rank - axis),
                       (Dims){rank - axis, {length, 1, 1, 1}});
}

static Tensor against_vector(ArrayWriter *writer, Tensor x) {
    int axis = any_axis(writer, x), length = x.dims.lengths[axis] > 1 ? x.dims.lengths[axis] : any_length(writer);
    require(writer, x.dims.rank > 1);
    return combined(writer, x, vector_along(writer, x, length, axis, x.dims.rank), "adjusted biased per_row scaled");
}

static Tensor against_new_axis(ArrayWriter *writer, Tensor x) {
    int axis = BETWEEN(writer, 0, x.dims.rank);
    if (x.dims.rank) x = with_new_axis(writer, x, axis);
    return combined(writer, x, vector_along(writer, x, any_length(writer), axis, x.dims.rank), "table grid expanded");
}

static Tensor pairwise(ArrayWriter *writer, Tensor x) {
    int axis = any_axis(writer, x);
    Dims dims = x.dims;
    dims.lengths[axis] = any_length(writer);
    Tensor other = CHANCE(writer, 50) ? x = named(writer, x) : find_operand(writer, ROLE_REAL, dims, x.text);
    Tensor rows = with_new_axis(writer, x, axis + 1);
    Tensor result = combined(writer, rows, with_new_axis(writer, other, axis), "pairs offsets separation");
    if (writer->failed || CHANCE(writer, 50)) return result;
    return reduced_along(writer, brief(writer, result), result.dims.rank - 1);
}

static Tensor stretched(ArrayWriter *writer, Tensor x) {
    Dims dims = with_axis(writer, x.dims, 0, any_length(writer));
    for (int axis = 1; axis < dims.rank; axis++)
        if (dims.lengths[axis] == 1) dims.lengths[axis] = any_length(writer);
    const char *shape = SPELL(writer, dims.rank == 1 ? "(%s,)" : "%s", dims_text(writer, dims));
    Tensor result = as_view(call_function(writer, "broadcast_to", x, shape), x, "stretched copies batch");
    result.dims = dims;
    return frozen(writer, result);
}

Step *const broadcasting_steps[] = {
    against_vector, against_vector, against_vector, against_new_axis, against_new_axis, pairwise,
    pairwise,       stretched,      NULL,
};
