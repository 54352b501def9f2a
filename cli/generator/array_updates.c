/* Steps that change part of an array: NumPy's writes in place, and JAX's `.at[]`.
 *
 * A write widens the interval of every variable that may share the memory. No other step writes to what it did not
 * make, and these are never taken within another step, so an expression is never left waiting across a write. */
#include "cli/generator/array_writer.h"

static void require_storable(ArrayWriter *writer, Tensor target, Tensor value) {
    bool is_wide = !target.weak && (target.dtype == AKC_I32 || target.dtype == AKC_I64);
    require(writer, holds_floats(target) || (is_wide && !holds_floats(value)));
}

Tensor writable(ArrayWriter *writer, Tensor x) {
    require(writer, x.dims.rank > 0);
    bool is_argument = false;
    for (int i = 0; i < writer->definition.parameter_count; i++)
        is_argument |= writer->definition.parameters[i].storage == x.storage;
    if ((writer->frozen >> x.storage & 1) || (is_argument && CHANCE(writer, 60))) {
        x = result_like(writer, x, "copy", SPELL(writer, "%s.copy()", bound_text(writer, x, BINDS_AS_CALL)));
        x.nouns = "out work result buffer u";
        x.dense = true;
    }
    return named(writer, x);
}

Tensor note_write(ArrayWriter *writer, Tensor target, Tensor value) {
    Definition *definition = &writer->definition;
    require_storable(writer, target, value);
    target.spread = spread_hull(target.spread, value.spread);
    target = checked(writer, target);
    for (int i = -definition->parameter_count; i < definition->local_count; i++) {
        Tensor *variable = i < 0 ? &definition->parameters[-1 - i] : &definition->locals[i];
        if (variable->storage == target.storage) variable->spread = spread_hull(variable->spread, target.spread);
    }
    note_op(writer->draft, "assign");
    return target;
}

/* What goes into a part: often another part of the same array, which may overlap it. */
static Tensor new_contents(ArrayWriter *writer, Tensor x, Tensor part) {
    if (x.binds != BINDS_AS_NAME || CHANCE(writer, 50)) return partner(writer, part);
    Tensor source = x;
    require(writer, cut_view(writer, &source, part.dims) && !streq(source.text, part.text));
    return CHANCE(writer, 50) ? source : vary(writer, source, 1);
}

/* Writes `target = value` or `target op= value`, where the target is x or part of it. */
static Tensor store(ArrayWriter *writer, Tensor x, Tensor target, Tensor value, int percent_plain) {
    require_storable(writer, x, value);
    if (CHANCE(writer, percent_plain)) {
        write_statement(writer, "%s = %s", target.text, value.text);
        return note_write(writer, x, value);
    }
    Infix symbol = (Infix)BETWEEN(writer, PLUS, holds_floats(x) && value.spread.low >= 0.5 ? OVER : TIMES);
    write_statement(writer, "%s %s= %s", target.text, infix_symbol(symbol), value.text);
    return note_write(writer, x, infix(writer, target, symbol, value));
}

static Tensor write_part(ArrayWriter *writer, Tensor x, Part part) {
    Tensor target = subscripted(writer, x, part.subscript, part.dims);
    return store(writer, x, target, new_contents(writer, x, target), 50);
}

static Tensor write_window(ArrayWriter *writer, Tensor x) {
    x = writable(writer, x);
    return write_part(writer, x, any_window(writer, x));
}

static Tensor write_at_indices(ArrayWriter *writer, Tensor x) {
    x = writable(writer, x);
    Part part = any_gathered_part(writer, x);
    /* With repeated indices, NumPy says which value stays only if they lie along a line. */
    require(writer, part.dims.rank <= x.dims.rank);
    if (strchr(part.subscript, ',') || CHANCE(writer, 60)) return write_part(writer, x, part);
    Tensor value = partner(writer, subscripted(writer, x, part.subscript, part.dims));
    write_statement(writer, "$.add.at(%s, %s, %s)", x.text, part.subscript, value.text);
    note_op(writer->draft, "scatter");
    value.spread = spread_sum(x.spread, spread_total(spread_hull(value.spread, (Spread){0}), part.index_count + 1));
    return note_write(writer, x, value);
}

static Tensor write_shifted(ArrayWriter *writer, Tensor x) {
    x = writable(writer, x);
    int axis = any_axis(writer, x), distance = (int)ONE_OF(writer, 1, 1, 1, 2),
        before = distance * BETWEEN(writer, 0, 1);
    Tensor target = shifted_window(writer, x, axis, before, distance - before);
    Tensor source = shifted_window(writer, x, axis, distance - before, before);
    return store(writer, x, target, CHANCE(writer, 50) ? source : vary(writer, source, 1), 35);
}

static Tensor write_whole(ArrayWriter *writer, Tensor x) {
    x = writable(writer, x);
    if (CHANCE(writer, 60)) return store(writer, x, x, new_contents(writer, x, x), 0);
    if (CHANCE(writer, 50)) {
        Tensor target = x;
        target.text = SPELL(writer, "%s[%s]", x.text, any_word(writer, ": ... ::-1"));
        return store(writer, x, target, vary(writer, x, 1), 100);
    }
    static const char *const ufuncs[] = {[PLUS] = "add", [MINUS] = "subtract", [TIMES] = "multiply"};
    Infix symbol = (Infix)BETWEEN(writer, PLUS, TIMES);
    Tensor other = new_contents(writer, x, x);
    const char *mask = CHANCE(writer, 30) ? SPELL(writer, ", where=%s", find_condition(writer, x, x.dims).text) : "";
    write_statement(writer, "$.%s(%s, %s, out=%s%s)", ufuncs[symbol], x.text, other.text, x.text, mask);
    return note_write(writer, x, infix(writer, x, symbol, other));
}

static Tensor write_through_view(ArrayWriter *writer, Tensor x) {
    x = writable(writer, x);
    Part part = any_window(writer, x);
    Tensor view = x.dims.rank > 1 && CHANCE(writer, 25) ? transposed(writer, x)
                                                        : subscripted(writer, x, part.subscript, part.dims);
    if (!require(writer, view.dims.rank > 0)) return x;
    view.nouns = "view interior band strip";
    view = named(writer, view);
    view = CHANCE(writer, 60) ? store(writer, view, view, new_contents(writer, x, view), 0)
                              : write_part(writer, view, any_window(writer, view));
    return note_write(writer, x, view);
}

static Tensor under_mask(ArrayWriter *writer, Tensor x, Tensor mask) {
    /* Its length is not known, so it passes for a scalar, and must meet only literals and its own kind. */
    Tensor selection =
        result_like(writer, x, "mask", SPELL(writer, "%s[%s]", bound_text(writer, x, BINDS_AS_CALL), mask.text));
    selection.dims.rank = 0;
    return selection;
}

static Tensor write_under_mask(ArrayWriter *writer, Tensor x) {
    x = writable(writer, x);
    Dims dims = x.dims;
    if (dims.rank > 1 && CHANCE(writer, 20)) dims.rank--;
    Tensor mask = find_condition(writer, x, dims), value = literal_for(writer, x);
    if (CHANCE(writer, 45)) return store(writer, x, under_mask(writer, x, mask), value, 55);
    mask = named(writer, mask);
    Tensor target = under_mask(writer, x, mask);
    Tensor other = find_operand(writer, holds_floats(x) ? ROLE_REAL : ROLE_INTEGER, x.dims, x.text);
    other = under_mask(writer, other, mask);
    if (CHANCE(writer, 50)) other = CHANCE(writer, 60) ? infix(writer, value, TIMES, other) : squared(writer, other);
    if (CHANCE(writer, 50)) return store(writer, x, target, other, 50);
    return store(writer, x, target, infix(writer, other, (Infix)BETWEEN(writer, PLUS, TIMES), target), 100);
}

static Tensor copy_where(ArrayWriter *writer, Tensor x) {
    x = writable(writer, x);
    Tensor mask = find_condition(writer, x, narrower_dims(writer, x.dims)), value = new_contents(writer, x, x);
    write_statement(writer, "$.copyto(%s, %s, where=%s)", x.text, value.text, mask.text);
    return note_write(writer, x, value);
}

static Tensor with_selected_total(ArrayWriter *writer, Tensor x) {
    require(writer, x.dims.rank > 0 && holds_floats(x));
    x = named(writer, x);
    Tensor total = call_method(writer, "sum", under_mask(writer, x, find_condition(writer, x, x.dims)), "");
    total.spread = spread_total(spread_hull(x.spread, (Spread){0}), dims_size(x.dims));
    total = checked(writer, total);
    return CHANCE(writer, 70) ? infix(writer, x, (Infix)BETWEEN(writer, PLUS, MINUS), total) : total;
}

/* Computes from an array, writes to it, and only then uses the result, which therefore may not be computed late. */
static Tensor write_after_read(ArrayWriter *writer, Tensor x) {
    static Step *const writes[] = {write_window, write_shifted, write_whole, write_through_view, write_under_mask};
    x = writable(writer, x);
    Tensor before = CHANCE(writer, 70) ? vary(writer, x, 1) : wander(writer, x, 1);
    before.nouns = "before old saved previous";
    before = named(writer, before);
    x = DRAW_FROM(writer->draft, writes)(writer, x);
    if (before.storage == x.storage) before.spread = x.spread;
    return absorbed(writer, x, before);
}

Step *const in_place_steps[] = {
    write_window,       write_window,     write_shifted,    write_shifted,    write_whole,      write_whole,
    write_through_view, write_at_indices, write_after_read, write_after_read, write_after_read, NULL,
};

Step *const mask_steps[] = {write_under_mask, write_under_mask,    write_under_mask,
                            copy_where,       with_selected_total, NULL};

Tensor updated_at(ArrayWriter *writer, Tensor x, Part part, const char *method, Tensor value) {
    require_storable(writer, x, value);
    const char *base = bound_text(writer, x, BINDS_AS_CALL);
    const char *text = SPELL(writer, "%s.at[%s].%s(%s)", base, part.subscript, method, value.text);
    Tensor result = result_like(writer, x, part.index_count ? "scatter" : "update", text);
    Spread changed = value.spread;
    if (streq(method, "multiply")) changed = spread_product(x.spread, changed);
    if (streq(method, "add"))
        changed = spread_sum(x.spread, spread_total(changed, part.index_count ? part.index_count : 1));
    result.spread = spread_hull(x.spread, changed);
    result.nouns = "updated patched out edited";
    return checked(writer, result);
}

static Tensor update_part(ArrayWriter *writer, Tensor x, Part part) {
    Tensor target = x;
    target.text = SPELL(writer, "%s[%s]", x.text, part.subscript);
    target.dims = part.dims;
    Tensor value = new_contents(writer, x, target);
    const char *method = any_word(writer, "set set set add add add multiply max min");
    bool is_extreme = streq(method, "max") || streq(method, "min");
    /* JAX does not say which value stays at a repeated index, and cannot differentiate a product there. */
    require(writer, !part.index_count || is_extreme || streq(method, "add") || (streq(method, "set") && value.literal));
    require(writer, !writer->differentiated || (!is_extreme && !streq(method, "multiply")));
    return updated_at(writer, x, part, method, value);
}

static Tensor update_window(ArrayWriter *writer, Tensor x) {
    if (CHANCE(writer, 70)) x = named(writer, x);
    return update_part(writer, x, any_window(writer, x));
}

static Tensor update_at_indices(ArrayWriter *writer, Tensor x) {
    return update_part(writer, x, any_gathered_part(writer, x));
}

static Tensor segment_sum(ArrayWriter *writer, Tensor x) {
    if (!require(writer, x.dims.rank > 0)) return x;
    Tensor bins = x = as_floats(writer, x);
    bins.dims.lengths[0] = any_length(writer) + 1;
    bins = zeros(writer, bins, "zeros");
    Tensor segments = find_indices(writer, (Dims){1, {x.dims.lengths[0]}}, bins.dims.lengths[0], false);
    Tensor result = updated_at(writer, bins, (Part){segments.text, x.dims, x.dims.lengths[0]}, "add", x);
    result.nouns = "totals bins histogram";
    return result;
}

/* Uses the old array after the update, which therefore may not be made in place. */
static Tensor update_and_compare(ArrayWriter *writer, Tensor x) {
    x = named(writer, x);
    Tensor updated = named(writer, (CHANCE(writer, 70) ? update_window : update_at_indices)(writer, x));
    return absorbed(writer, updated, x);
}

Step *const at_steps[] = {
    update_window,     update_window, update_window,      update_at_indices,
    update_at_indices, segment_sum,   update_and_compare, NULL,
};
