/* Arrays as NumPy's str() and repr() lay them out: brackets, wrapped lines, and only the edges of a large array. */
#include <stdlib.h>

#include "runtime/format_element.h"
#include "runtime/str.h"
#include "runtime/thread.h"

enum { LINE_WIDTH = 75, LARGEST_SHOWN_WHOLE = 1000, EDGE_ITEMS = 3 };

static const char REPR_PREFIX[] = "array(";

typedef struct {
    AkcDtype dtype;
    int rank;
    const int64_t *shape, *strides;
    bool is_repr, is_empty, is_summary;
    ElementFormat format;
    Writer out;
    size_t line_start;
} Printer;

/* ---- Which elements are shown */

static bool has_gap(const Printer *printer, int axis) {
    return printer->is_summary && printer->shape[axis] > 2 * EDGE_ITEMS;
}

static int64_t next_shown(const Printer *printer, int axis, int64_t index) {
    return has_gap(printer, axis) && index == EDGE_ITEMS - 1 ? printer->shape[axis] - EDGE_ITEMS : index + 1;
}

static const char *item_at(const Printer *printer, const char *start, int axis, int64_t index) {
    return start + index * printer->strides[axis] * dtype_info(printer->dtype)->scalar_size;
}

/* Saturates, since a broadcast view may be of any size. */
static int64_t count_shown(const Printer *printer) {
    int64_t count = 1;
    for (int axis = 0; axis < printer->rank; axis++)
        if (__builtin_mul_overflow(count, has_gap(printer, axis) ? 2 * EDGE_ITEMS : printer->shape[axis], &count))
            count = INT64_MAX;
    return count;
}

static const char **collect_shown(const Printer *printer, const char *start, int axis, const char **elements) {
    if (axis == printer->rank) {
        *elements = start;
        return elements + 1;
    }
    for (int64_t i = 0; i < printer->shape[axis]; i = next_shown(printer, axis, i))
        elements = collect_shown(printer, item_at(printer, start, axis, i), axis + 1, elements);
    return elements;
}

static bool choose_format(Printer *printer, const char *start) {
    int64_t count = count_shown(printer);
    const char **elements = calloc(count, sizeof *elements);
    if (!elements) return false;
    collect_shown(printer, start, 0, elements);
    printer->format = akc_choose_element_format(dtype_info(printer->dtype), elements, count);
    if (printer->dtype == AKC_BOOL && printer->rank > 0) printer->format.width = (int)strlen("False");
    free(elements);
    return true;
}

/* ---- Lines */

static int64_t column(const Printer *printer) {
    return (int64_t)(printer->out.length - printer->line_start);
}

/* Where the items along an axis start. */
static int indent_of(const Printer *printer, int axis) {
    return (printer->is_repr ? (int)strlen(REPR_PREFIX) : 0) + axis + 1;
}

static void break_line(Printer *printer, int newlines, int indent) {
    Writer *out = &printer->out;
    while (out->length > 0 && out->data[out->length - 1] == ' ') out->length--;
    akc_write_repeated(out, '\n', newlines);
    printer->line_start = out->length;
    akc_write_repeated(out, ' ', indent);
}

/* Every line leaves room for all the closing brackets. */
static void write_word(Printer *printer, Writer *word) {
    int indent = indent_of(printer, printer->rank - 1), limit = LINE_WIDTH - printer->is_repr - printer->rank;
    if (column(printer) + (int64_t)word->length > limit && column(printer) > indent) break_line(printer, 1, indent);
    akc_write_and_free(&printer->out, word);
}

static void write_separator(Printer *printer, int axis) {
    int inner_axes = printer->rank - 1 - axis;
    if (printer->is_repr) akc_write_char(&printer->out, ',');
    if (inner_axes)
        break_line(printer, inner_axes, indent_of(printer, axis));
    else
        akc_write_char(&printer->out, ' ');
}

static void write_gap(Printer *printer, int axis) {
    Writer dots = {0};
    akc_write_text(&dots, "...");
    write_word(printer, &dots);
    write_separator(printer, axis);
}

static void write_items(Printer *printer, const char *start, int axis) {
    if (axis == printer->rank) {
        Writer word = {0};
        akc_write_element(&word, &printer->format, start);
        write_word(printer, &word);
        return;
    }
    akc_write_char(&printer->out, '[');
    for (int64_t i = 0; i < printer->shape[axis]; i = next_shown(printer, axis, i)) {
        if (i > 0) write_separator(printer, axis);
        if (has_gap(printer, axis) && i == printer->shape[axis] - EDGE_ITEMS) write_gap(printer, axis);
        write_items(printer, item_at(printer, start, axis, i), axis + 1);
    }
    akc_write_char(&printer->out, ']');
}

static void write_body(Printer *printer, const AkcObject *buffer, int64_t offset) {
    if (printer->is_empty) {
        akc_write_text(&printer->out, "[]");
        return;
    }
    const DtypeInfo *dtype = dtype_info(printer->dtype);
    const char *start = buffer->data + offset * dtype->scalar_size;
    if (printer->rank == 0 && !printer->is_repr)
        akc_write_lone_element(&printer->out, dtype, start);
    else if (choose_format(printer, start))
        write_items(printer, start, 0);
    else
        printer->out.failed = true;
}

/* ---- repr() adds what the elements do not reveal */

static void write_extras(Writer *out, const Printer *printer) {
    AkcDtype dtype = printer->dtype;
    bool is_implied = dtype == AKC_BOOL || dtype == AKC_INT64 || dtype == AKC_FLOAT64 || dtype == AKC_COMPLEX128;
    if (printer->is_summary || (printer->is_empty && printer->rank > 1)) {
        for (int axis = 0; axis < printer->rank; axis++)
            akc_write_printf(out, "%s%lld", axis ? ", " : "shape=(", (long long)printer->shape[axis]);
        akc_write_text(out, printer->rank == 1 ? ",)" : ")");
    }
    if (!is_implied || printer->is_empty)
        akc_write_printf(out, "%sdtype=%s", out->length ? ", " : "", dtype_info(dtype)->name);
}

static void finish_repr(Printer *printer) {
    Writer extras = {0};
    write_extras(&extras, printer);
    if (extras.length) {
        akc_write_text(&printer->out, ", ");
        if (column(printer) + (int64_t)extras.length + 1 > LINE_WIDTH) break_line(printer, 1, (int)strlen(REPR_PREFIX));
    }
    akc_write_and_free(&printer->out, &extras);
    akc_write_char(&printer->out, ')');
}

int32_t akc_rt_format_array(AkcThread *thread, int64_t site, AkcObject *buffer, int64_t dtype, int64_t is_repr,
                            int64_t rank, int64_t offset, const uint64_t *dimensions, AkcObject **result) {
    const int64_t *shape = (const int64_t *)dimensions;
    Printer printer = {.dtype = dtype, .rank = (int)rank, .shape = shape, .is_repr = is_repr};
    if (rank > 0) printer.strides = shape + rank;
    int64_t size = count_shown(&printer);
    printer.is_empty = size == 0;
    printer.is_summary = size > LARGEST_SHOWN_WHOLE;
    if (size > 0 && akc_rt_buffer_to_host(thread, site, buffer, AKC_ACCESS_READ)) return FAILED;
    if (is_repr) akc_write_text(&printer.out, REPR_PREFIX);
    write_body(&printer, buffer, offset);
    if (is_repr) finish_repr(&printer);
    return akc_string_from_writer(thread, site, &printer.out, result);
}
