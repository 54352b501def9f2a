/* Arrays as NumPy's str() and repr() lay them out: brackets, wrapped lines, and only the edges of a large array. */
#include <stdlib.h>

#include "runtime/format_element.h"
#include "runtime/str.h"
#include "runtime/thread.h"

static const char REPR_PREFIX[] = "array(";

typedef struct {
    AkcDtype dtype;
    int rank;
    const int64_t *shape, *strides;
    PrintOptions options;
    const char *separator;
    int64_t prefix_width, suffix_width; /* of what the caller puts around the text */
    bool is_empty, is_summary;
    ElementFormat format;
    Writer out;
    int64_t line_start;
} Printer;

/* ---- Which elements are shown */

static bool has_gap(const Printer *printer, int axis) {
    return printer->is_summary && (printer->shape[axis] - 1) / 2 >= printer->options.edge_items;
}

static const char *item_at(const Printer *printer, const char *start, int axis, int64_t index) {
    return start + index * printer->strides[axis] * dtype_info(printer->dtype)->scalar_size;
}

/* Where the gap ends. NumPy shows the last item even if it is asked for none. */
static int64_t first_after_gap(const Printer *printer, int axis) {
    return printer->shape[axis] - max64(printer->options.edge_items, 1);
}

/* The format is chosen from the edges; or from every element, if the edges are empty. */
static int64_t count_sampled_on(const Printer *printer, int axis) {
    return has_gap(printer, axis) && printer->options.edge_items ? 2 * printer->options.edge_items
                                                                 : printer->shape[axis];
}

/* Saturates, since a broadcast view may be of any size. */
static int64_t count_sampled(const Printer *printer) {
    int64_t count = 1;
    for (int axis = 0; axis < printer->rank; axis++)
        if (__builtin_mul_overflow(count, count_sampled_on(printer, axis), &count)) count = INT64_MAX;
    return count;
}

static const char **collect_sampled(const Printer *printer, const char *start, int axis, const char **elements) {
    if (axis == printer->rank) {
        *elements = start;
        return elements + 1;
    }
    for (int64_t i = 0, count = count_sampled_on(printer, axis); i < count; i++) {
        int64_t index = i < count / 2 ? i : printer->shape[axis] - count + i;
        elements = collect_sampled(printer, item_at(printer, start, axis, index), axis + 1, elements);
    }
    return elements;
}

static bool choose_format(Printer *printer, const char *start) {
    int64_t count = count_sampled(printer);
    const char **elements = calloc(count, sizeof *elements);
    if (!elements) return false;
    collect_sampled(printer, start, 0, elements);
    printer->format = akc_choose_element_format(dtype_info(printer->dtype), elements, count, &printer->options);
    if (printer->dtype == AKC_BOOL && printer->rank > 0) printer->format.width = (int)strlen("False");
    free(elements);
    return true;
}

/* ---- Lines */

static int64_t column(const Printer *printer) {
    return (int64_t)printer->out.length - printer->line_start;
}

/* Where the items along an axis start. */
static int64_t indent_of(const Printer *printer, int axis) {
    return printer->prefix_width + axis + 1;
}

static int64_t trimmed_length(const char *text, size_t length) {
    while (length > 0 && is_one_of(text[length - 1], " \t\n")) length--;
    return (int64_t)length;
}

static void break_line(Printer *printer, int newlines, int64_t indent) {
    Writer *out = &printer->out;
    out->length = trimmed_length(out->data, out->length);
    akc_write_repeated(out, '\n', newlines);
    printer->line_start = (int64_t)out->length;
    akc_write_repeated(out, ' ', indent);
}

/* Every line leaves room for all the closing brackets, or for a separator in place of the first. */
static void write_word(Printer *printer, Writer *word) {
    int64_t indent = indent_of(printer, printer->rank - 1);
    int64_t after = max64(trimmed_length(printer->separator, strlen(printer->separator)), 1) + printer->rank - 1;
    bool overflows =
        column(printer) + (int64_t)word->length + after + printer->suffix_width > printer->options.line_width;
    if (overflows && column(printer) > indent) break_line(printer, 1, indent);
    akc_write_and_free(&printer->out, word);
}

static void write_separator(Printer *printer, int axis) {
    int inner_axes = printer->rank - 1 - axis;
    akc_write_text(&printer->out, printer->separator);
    if (inner_axes) break_line(printer, inner_axes, indent_of(printer, axis));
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
    for (int64_t i = 0; i < printer->shape[axis] && !printer->out.failed; i++) {
        if (i > 0) write_separator(printer, axis);
        if (has_gap(printer, axis) && i == printer->options.edge_items) {
            write_gap(printer, axis);
            i = first_after_gap(printer, axis);
        }
        write_items(printer, item_at(printer, start, axis, i), axis + 1);
    }
    akc_write_char(&printer->out, ']');
}

static void write_body(Printer *printer, const char *start) {
    if (printer->is_empty)
        akc_write_text(&printer->out, "[]");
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
        akc_write_text(out, "shape=(");
        for (int axis = 0; axis < printer->rank; axis++)
            akc_write_printf(out, "%s%lld", axis ? ", " : "", (long long)printer->shape[axis]);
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
        if (column(printer) + (int64_t)extras.length + 1 > printer->options.line_width)
            break_line(printer, 1, printer->prefix_width);
    }
    akc_write_and_free(&printer->out, &extras);
    akc_write_char(&printer->out, ')');
}

static Printer printer_for(const AkcThread *thread, int64_t dtype, int64_t rank, const uint64_t *dimensions) {
    const int64_t *shape = (const int64_t *)dimensions;
    Printer printer = {.dtype = dtype, .rank = (int)rank, .shape = shape, .options = thread->run->print_options};
    if (rank > 0) printer.strides = shape + rank;
    int64_t size = count_sampled(&printer);
    printer.is_empty = size == 0;
    printer.is_summary = size > printer.options.threshold;
    return printer;
}

static const char *first_element(const Printer *printer, const AkcObject *buffer, int64_t offset) {
    return printer->is_empty ? NULL : buffer->data + offset * dtype_info(printer->dtype)->scalar_size;
}

int32_t akc_rt_format_array(AkcThread *thread, int64_t site, AkcObject *buffer, int64_t dtype, int64_t is_repr,
                            int64_t rank, int64_t offset, const uint64_t *dimensions, AkcObject **result) {
    Printer printer = printer_for(thread, dtype, rank, dimensions);
    if (!printer.is_empty && akc_rt_buffer_to_host(thread, site, buffer, AKC_ACCESS_READ)) return FAILED;
    printer.separator = is_repr ? ", " : " ";
    if (is_repr) {
        akc_write_text(&printer.out, REPR_PREFIX);
        printer.prefix_width = strlen(REPR_PREFIX);
        printer.suffix_width = 1;
    }
    if (rank == 0 && !is_repr)
        akc_write_lone_element(&printer.out, dtype_info(dtype), first_element(&printer, buffer, offset));
    else
        write_body(&printer, first_element(&printer, buffer, offset));
    if (is_repr) finish_repr(&printer);
    return akc_string_from_writer(thread, site, &printer.out, result);
}

int32_t akc_rt_array_to_string(AkcThread *thread, int64_t site, AkcObject *buffer, int64_t dtype, AkcObject *separator,
                               int64_t prefix_width, int64_t suffix_width, int64_t rank, int64_t offset,
                               const uint64_t *dimensions, AkcObject **result) {
    Printer printer = printer_for(thread, dtype, rank, dimensions);
    if (!printer.is_empty && akc_rt_buffer_to_host(thread, site, buffer, AKC_ACCESS_READ)) return FAILED;
    printer.separator = separator->data;
    printer.prefix_width = prefix_width;
    printer.suffix_width = suffix_width;
    printer.line_start = -prefix_width;
    write_body(&printer, first_element(&printer, buffer, offset));
    return akc_string_from_writer(thread, site, &printer.out, result);
}

/* ---- The options, by their place among the fields */

int64_t akc_rt_print_option(AkcThread *thread, int64_t place) {
    return thread->run->print_options.by_place[place];
}

void akc_rt_set_print_option(AkcThread *thread, int64_t place, int64_t value) {
    thread->run->print_options.by_place[place] = value;
}
