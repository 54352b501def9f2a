/* Shapes: their arithmetic, their draws, and the spelling of axes, slices and subscripts. */
#include "cli/generator/array_writer.h"

int dims_size(Dims dims) {
    int64_t size = 1;
    for (int axis = 0; axis < dims.rank && size <= INT32_MAX; axis++) size *= dims.lengths[axis];
    return size > INT32_MAX ? INT32_MAX : (int)size;
}

bool same_dims(Dims a, Dims b) {
    return a.rank == b.rank && memcmp(a.lengths, b.lengths, sizeof(int) * (size_t)a.rank) == 0;
}

Dims without_axis(Dims dims, int axis) {
    Dims rest = {0};
    for (int i = 0; i < dims.rank; i++)
        if (i != axis) rest.lengths[rest.rank++] = dims.lengths[i];
    return rest;
}

Dims with_axis(ArrayWriter *writer, Dims dims, int axis, int length) {
    if (!require(writer, dims.rank < HIGHEST_RANK && axis <= dims.rank)) return dims;
    for (int i = dims.rank++; i > axis; i--) dims.lengths[i] = dims.lengths[i - 1];
    dims.lengths[axis] = length;
    return dims;
}

Dims broadcast_dims(ArrayWriter *writer, Dims a, Dims b) {
    if (a.rank < b.rank) return broadcast_dims(writer, b, a);
    for (int axis = 0; axis < b.rank; axis++) {
        int *length = &a.lengths[a.rank - b.rank + axis];
        require(writer, *length == b.lengths[axis] || *length == 1 || b.lengths[axis] == 1);
        if (*length == 1) *length = b.lengths[axis];
    }
    return a;
}

Dims narrower_dims(ArrayWriter *writer, Dims dims) {
    if (CHANCE(writer, 50)) return dims;
    for (int dropped = BETWEEN(writer, 0, dims.rank); dropped > 0; dropped--) dims = without_axis(dims, 0);
    for (int axis = 0; dims.rank > 1 && axis < dims.rank; axis++)
        if (CHANCE(writer, 35)) dims.lengths[axis] = 1;
    return dims;
}

int any_length(ArrayWriter *writer) {
    return CHANCE(writer, 5) ? 1 : DRAW_FROM(writer->draft, writer->usual_lengths);
}

Dims any_dims(ArrayWriter *writer, int rank) {
    Dims dims = {.rank = rank};
    for (int axis = 0; axis < rank; axis++) dims.lengths[axis] = any_length(writer);
    return dims;
}

int any_axis(ArrayWriter *writer, Tensor x) {
    return require(writer, x.dims.rank > 0) ? draw_below(writer->draft, x.dims.rank) : 0;
}

const char *axis_text(ArrayWriter *writer, Tensor x, int axis) {
    bool from_end = axis > 0 && CHANCE(writer, axis == x.dims.rank - 1 ? 50 : 10);
    return SPELL(writer, "axis=%d", from_end ? axis - x.dims.rank : axis);
}

const char *list_text(ArrayWriter *writer, const int *numbers, int count) {
    Text text = {.arena = writer->draft->arena};
    for (int i = 0; i < count; i++) text_printf(&text, "%s%d", i ? ", " : "", numbers[i]);
    return text_string(&text);
}

const char *dims_text(ArrayWriter *writer, Dims dims) {
    return SPELL(writer, dims.rank == 1 ? "%s" : "(%s)", list_text(writer, dims.lengths, dims.rank));
}

const char *length_text(ArrayWriter *writer, Tensor x, int axis) {
    if (x.binds != BINDS_AS_NAME) return SPELL(writer, "%d", x.dims.lengths[axis]);
    if (axis == 0 && CHANCE(writer, 40)) return SPELL(writer, "len(%s)", x.text);
    return SPELL(writer, "%s.shape[%d]", x.text, axis);
}

static const char *position_text(ArrayWriter *writer, int position, int length) {
    return SPELL(writer, "%d", 2 * position > length ? position - length : position);
}

const char *window_text(ArrayWriter *writer, int length, int count) {
    if (!require(writer, count >= 1 && count <= length)) return ":";
    int stride = count > 1 && CHANCE(writer, 40) ? BETWEEN(writer, 2, 3) : 1;
    if ((count - 1) * stride >= length) stride = 1;
    int span = (count - 1) * stride + 1, slack = length - span;
    int first = CHANCE(writer, 60) ? slack * BETWEEN(writer, 0, 1) : BETWEEN(writer, 0, slack);
    int last = first + span - 1;
    if (count > 1 && CHANCE(writer, 15)) {
        const char *start = last == length - 1 ? "" : position_text(writer, last, length);
        return SPELL(writer, "%s:%s:%d", start, first < stride ? "" : position_text(writer, first - 1, length),
                     -stride);
    }
    const char *start = first == 0 ? "" : position_text(writer, first, length);
    const char *stop = last + stride >= length ? "" : position_text(writer, last + 1, length);
    return stride == 1 ? SPELL(writer, "%s:%s", start, stop) : SPELL(writer, "%s:%s:%d", start, stop, stride);
}

const char *subscript_text(ArrayWriter *writer, const char *const *indices, int count) {
    int first = 0, end = count;
    while (end > 1 && streq(indices[end - 1], ":")) end--;
    while (first < end - 1 && streq(indices[first], ":")) first++;
    bool elides = first > 1 && end == count;
    Text text = {.arena = writer->draft->arena};
    if (elides) text_puts(&text, "...");
    for (int i = elides ? first : 0; i < end; i++) text_printf(&text, "%s%s", i ? ", " : "", indices[i]);
    return text_string(&text);
}

const char *subscript_along(ArrayWriter *writer, int rank, int axis, const char *index) {
    const char *indices[HIGHEST_RANK + 1];
    for (int i = 0; i < COUNT_OF(indices); i++) indices[i] = i == axis ? index : ":";
    return subscript_text(writer, indices, rank);
}
