/* What a loop computes in either dialect, and NumPy's `for`, `while` and `if` statements.
 *
 * A state's interval must hold for every trip, and a loop must not magnify rounding. So a long loop only accumulates
 * or contracts, and one whose body is any function of the state is short and takes bounded steps. */
#include "cli/generator/array_writer.h"

enum { MOST_FREE_TRIPS = 5 };

static Tensor accumulated(ArrayWriter *writer, Tensor *state, Tensor term, int trips) {
    Spread total = spread_total(spread_hull(term.spread, (Spread){0}), trips);
    state->spread = spread_sum(state->spread, total);
    return infix(writer, *state, PLUS, term);
}

static Tensor averaged(ArrayWriter *writer, Tensor *state, Tensor term) {
    double share = ONE_OF(writer, 0.5, 0.25, 0.1, 0.2);
    state->spread = spread_hull(state->spread, (Spread){term.spread.low, term.spread.high, ROUNDED});
    Tensor kept = infix(writer, float_literal(writer, 1 - share), TIMES, *state);
    return infix(writer, kept, PLUS, infix(writer, float_literal(writer, share), TIMES, term));
}

static Tensor record(ArrayWriter *writer, Tensor *state, Tensor term) {
    state->spread = spread_hull(state->spread, term.spread);
    allow_kink(writer, *state);
    return call_function(writer, any_word(writer, "maximum minimum"), either(writer, *state, term), term.text);
}

static Tensor squashed(ArrayWriter *writer, Tensor *state, Tensor term) {
    state->spread = spread_hull(state->spread, (Spread){-1, 1, ROUNDED});
    Tensor memory = infix(writer, float_literal(writer, ONE_OF(writer, 0.5, 0.75, 0.3)), TIMES, *state);
    return call_function(writer, "tanh", infix(writer, memory, PLUS, term), "");
}

static Tensor integrated(ArrayWriter *writer, Tensor *state, const Tensor *item, int trips) {
    double step = ONE_OF(writer, 0.1, 0.25, 0.125, 0.05), travel = 2 * step * trips;
    state->spread = spread_sum(state->spread, (Spread){-travel, travel, ROUNDED});
    require(writer, spread_reach(state->spread) <= 16);
    Tensor rate = vary(writer, *state, BETWEEN(writer, 1, 2));
    if (item) rate = infix(writer, rate, (Infix)BETWEEN(writer, PLUS, TIMES), *item);
    rate = confined(writer, rate, 2);
    rate.nouns = "rate force drift velocity";
    rate = infix(writer, float_literal(writer, step), TIMES, strlen(rate.text) > 24 ? named(writer, rate) : rate);
    return infix(writer, *state, (Infix)BETWEEN(writer, PLUS, MINUS), rate);
}

static Tensor next_value(ArrayWriter *writer, Tensor *state, const Tensor *item, int trips) {
    if (trips <= MOST_FREE_TRIPS && CHANCE(writer, item ? 40 : 80)) return integrated(writer, state, item, trips);
    Tensor term = item ? *item : companion(writer, ROLE_REAL, *state);
    if (CHANCE(writer, 65)) term = vary(writer, term, BETWEEN(writer, 1, 2));
    int form = BETWEEN(writer, item ? 0 : 3, 6);
    if (form < 3) return form ? accumulated(writer, state, term, trips) : record(writer, state, term);
    return form < 5 ? averaged(writer, state, term) : squashed(writer, state, term);
}

Tensor next_state(ArrayWriter *writer, Tensor *state, const Tensor *item, int trips) {
    Tensor next = next_value(writer, state, item, trips);
    require(writer, next.dtype == state->dtype && same_dims(next.dims, state->dims));
    *state = checked(writer, *state);
    next.spread = state->spread;
    return next;
}

Tensor first_state(ArrayWriter *writer, Tensor item) {
    if (CHANCE(writer, 35)) return find_operand(writer, ROLE_REAL, item.dims, NULL);
    if (item.dims.rank || CHANCE(writer, 30)) return zeros(writer, item, "zeros");
    Tensor zero = float_literal(writer, 0);
    zero.dtype = item.dtype;
    return zero;
}

Tensor row_at(ArrayWriter *writer, Tensor x, int axis, const char *index) {
    Tensor row = subscripted(writer, x, subscript_along(writer, x.dims.rank, axis, index), without_axis(x.dims, axis));
    row.nouns = row.dims.rank ? "row frame item sample" : "value item v sample";
    return row;
}

static Tensor start_state(ArrayWriter *writer, Tensor first) {
    Tensor state = placeholder(writer, first, "state u acc current level h");
    write_statement(writer, "%s = %s", state.text, first.text);
    state.dense = false;
    return state;
}

static int open_for(ArrayWriter *writer, const char *targets, const char *iterable) {
    note_op(writer->draft, "for");
    return open_suite(writer, SPELL(writer, "for %s in %s", targets, iterable));
}

/* Its body may be skipped, so the state may keep any value that it has had. */
static void write_guarded(ArrayWriter *writer, Tensor state, Tensor next, Tensor subject) {
    if (CHANCE(writer, 75)) {
        write_statement(writer, "%s = %s", state.text, next.text);
        return;
    }
    note_op(writer->draft, "if");
    int mark = open_suite(writer, SPELL(writer, "if %s", find_condition(writer, subject, (Dims){0}).text));
    bool leaves = CHANCE(writer, 40);
    write_statement(writer, "%s",
                    leaves ? any_word(writer, "break continue") : SPELL(writer, "%s = %s", state.text, next.text));
    close_suite(writer, mark);
    if (leaves) write_statement(writer, "%s = %s", state.text, next.text);
}

static Tensor iterated(ArrayWriter *writer, Tensor x) {
    int trips = BETWEEN(writer, 2, MOST_FREE_TRIPS), mark;
    Tensor state = start_state(writer, as_floats(writer, x));
    const char *limit = CHANCE(writer, 35) ? new_count(writer, trips).text : SPELL(writer, "%d", trips);
    const char *counter = CHANCE(writer, 25) ? unused_name(writer, "step sweep done") : NULL;
    if (counter) {
        note_op(writer->draft, "while");
        write_statement(writer, "%s = 0", counter);
        mark = open_suite(writer, SPELL(writer, "while %s < %s", counter, limit));
    } else {
        mark = open_for(writer, "_", SPELL(writer, "range(%s)", limit));
    }
    Tensor next = next_state(writer, &state, NULL, trips);
    write_statement(writer, "%s = %s", state.text, next.text);
    if (counter) write_statement(writer, "%s += 1", counter);
    close_suite(writer, mark);
    return offer(writer, state);
}

static const char *any_range(ArrayWriter *writer, Tensor x, int axis) {
    const char *length = length_text(writer, x, axis);
    if (CHANCE(writer, 80)) return SPELL(writer, "range(%s)", length);
    return SPELL(writer, CHANCE(writer, 50) ? "range(%s - 1, -1, -1)" : "reversed(range(%s))", length);
}

/* Opens a loop over the slices along an axis. With an index, it counts them too. */
static Tensor open_rows(ArrayWriter *writer, Tensor x, int axis, const char *index, int *mark) {
    if (axis == 0 && (!index || CHANCE(writer, 30))) {
        Tensor row = placeholder(writer, x, x.dims.rank > 1 ? "row frame item" : "value item v");
        row.dims = without_axis(x.dims, 0);
        *mark = index
                    ? open_for(writer, SPELL(writer, "%s, %s", index, row.text), SPELL(writer, "enumerate(%s)", x.text))
                    : open_for(writer, row.text, x.text);
        return row;
    }
    if (!index) index = unused_name(writer, "i j t");
    *mark = open_for(writer, index, any_range(writer, x, axis));
    return row_at(writer, x, axis, index);
}

static Tensor folded(ArrayWriter *writer, Tensor x) {
    x = named(writer, as_floats(writer, x));
    int axis = CHANCE(writer, 70) ? 0 : any_axis(writer, x), mark;
    if (!require(writer, x.dims.rank > 0)) return x;
    Tensor like = x;
    like.dims = without_axis(x.dims, axis);
    bool keeps_history = CHANCE(writer, 50);
    Tensor state = start_state(writer, first_state(writer, like)), history = x;
    if (keeps_history) {
        history = named(writer, zeros_like(writer, x, any_word(writer, "empty_like zeros_like")));
        writer->definition.local_count -= writer->definition.local_count > 0; /* nothing may read it until it is full */
    }
    const char *index = keeps_history ? unused_name(writer, "i j t") : NULL;
    Tensor row = open_rows(writer, x, axis, index, &mark);
    Tensor next = next_state(writer, &state, &row, x.dims.lengths[axis]);
    /* A Python number that no trip replaced would have another type. */
    if (keeps_history || state.weak) write_statement(writer, "%s = %s", state.text, next.text);
    if (!keeps_history && !state.weak) write_guarded(writer, state, next, row);
    if (keeps_history) write_statement(writer, "%s = %s", row_at(writer, history, axis, index).text, state.text);
    close_suite(writer, mark);
    state.weak = false;
    return offer(writer, keeps_history ? note_write(writer, history, state) : state);
}

static Tensor mapped(ArrayWriter *writer, Tensor x) {
    x = named(writer, x);
    int axis = CHANCE(writer, 70) ? 0 : any_axis(writer, x), mark, place = writer->definition.lines.count;
    if (!require(writer, x.dims.rank > 0)) return x;
    const char *index = CHANCE(writer, 70) ? unused_name(writer, "i j t") : NULL;
    Tensor row = open_rows(writer, x, axis, index, &mark);
    Tensor out = wander(writer, row, body_length(writer)), value = out;
    out.dims = with_axis(writer, out.dims, 0, x.dims.lengths[axis]);
    out.storage = 0;
    out = placeholder(writer, out, "out results outputs collected");
    if (index) write_statement(writer, "%s[%s] = %s", out.text, index, value.text);
    if (!index) write_statement(writer, "%s.append(%s)", out.text, value.text);
    close_suite(writer, mark);
    write_statement(writer, "%s = %s", out.text,
                    index ? zeros(writer, out, any_word(writer, "empty zeros")).text : "[]");
    move_last_statement(writer, place);
    out.dense = index != NULL;
    return index ? offer(writer, out) : call_function(writer, any_word(writer, "stack array"), out, "");
}

/* Each trip reads what the one before wrote. */
static Tensor swept_in_place(ArrayWriter *writer, Tensor x) {
    x = writable(writer, as_floats(writer, x));
    int axis = any_axis(writer, x), length = x.dims.lengths[axis];
    if (!require(writer, length > 2)) return x;
    const char *index = unused_name(writer, "i j t"), *end = length_text(writer, x, axis);
    bool forwards = CHANCE(writer, 70), sums = CHANCE(writer, 40);
    int mark = open_for(writer, index, SPELL(writer, forwards ? "range(1, %s)" : "range(%s - 2, -1, -1)", end));
    Tensor here = row_at(writer, x, axis, index);
    Tensor before = row_at(writer, x, axis, SPELL(writer, "%s %c 1", index, forwards ? '-' : '+'));
    Tensor next = sums ? accumulated(writer, &before, here, length)
                       : (CHANCE(writer, 50)   ? averaged
                          : CHANCE(writer, 50) ? squashed
                                               : record)(writer, &before, here);
    if (sums) write_statement(writer, "%s += %s", here.text, before.text);
    if (!sums) write_statement(writer, "%s = %s", here.text, next.text);
    close_suite(writer, mark);
    return note_write(writer, x, before);
}

/* Jacobi's iteration, whose right side overlaps its target. */
static Tensor relaxed(ArrayWriter *writer, Tensor x) {
    x = writable(writer, as_floats(writer, x));
    int axis = any_axis(writer, x), trips = BETWEEN(writer, 2, MOST_FREE_TRIPS);
    int mark = open_for(writer, "_", SPELL(writer, "range(%d)", trips));
    Tensor inner = shifted_window(writer, x, axis, 1, 1), behind = shifted_window(writer, x, axis, 0, 2);
    Tensor next = infix(writer, behind, PLUS, shifted_window(writer, x, axis, 2, 0));
    bool has_centre = CHANCE(writer, 50);
    if (has_centre) next = infix(writer, next, PLUS, inner);
    next = infix(writer, next, OVER, integer_literal(writer, 2 + has_centre));
    Spread spread = {x.spread.low, x.spread.high, ROUNDED};
    if (CHANCE(writer, 50)) {
        Tensor source = infix(writer, float_literal(writer, 0.1), TIMES,
                              new_input(writer, ROLE_REAL, narrower_dims(writer, inner.dims)));
        next = infix(writer, next, PLUS, source);
        spread = spread_sum(spread, spread_total(spread_hull(source.spread, (Spread){0}), trips));
    }
    write_statement(writer, "%s = %s", inner.text, next.text);
    close_suite(writer, mark);
    next.spread = spread;
    return note_write(writer, x, next);
}

/* Halving is exact, so the number of trips is certain. */
static Tensor halved_until_small(ArrayWriter *writer, Tensor x) {
    require(writer, holds_floats(x) && holds_exact(x) && spread_reach(x.spread) > 1);
    Tensor state = start_state(writer, x), size = absolute(writer, state);
    note_op(writer->draft, "while");
    const char *peak = x.dims.rank ? call_method(writer, "max", size, "").text : size.text;
    int mark = open_suite(writer, SPELL(writer, "while %s > %s", peak, any_word(writer, "1.0 0.5 0.75")));
    write_statement(writer, "%s = %s", state.text, infix(writer, state, OVER, integer_literal(writer, 2)).text);
    close_suite(writer, mark);
    state.spread = (Spread){x.spread.low < 0 ? -1 : 0, 1, x.spread.grain + 11};
    return offer(writer, checked(writer, state));
}

Step *const loop_steps[] = {
    iterated, iterated, folded, folded, folded, mapped, mapped, swept_in_place, relaxed, halved_until_small, NULL,
};

static Tensor write_branch(ArrayWriter *writer, const char *header, Tensor x, const char *target) {
    int mark = open_suite(writer, header);
    Tensor value = vary(writer, x, body_length(writer));
    write_statement(writer, "%s = %s", target, value.text);
    close_suite(writer, mark);
    return value;
}

static Tensor branched(ArrayWriter *writer, Tensor x) {
    x = named(writer, x);
    const char *header = SPELL(writer, "if %s", find_condition(writer, x, (Dims){0}).text);
    const char *second =
        CHANCE(writer, 20) ? SPELL(writer, "elif %s", find_condition(writer, x, (Dims){0}).text) : NULL;
    note_op(writer->draft, "if");
    /* A branch may give a view of x. */
    Tensor result = placeholder(writer, x, "out y chosen adjusted"), all = write_branch(writer, header, x, result.text);
    for (int i = !second; i < 2; i++) {
        Tensor other = write_branch(writer, i ? "else" : second, x, result.text);
        require(writer, other.dtype == all.dtype);
        all.spread = spread_hull(all.spread, other.spread);
    }
    result.dtype = all.dtype;
    result.spread = all.spread;
    result.dense = false;
    return offer(writer, result);
}

static Tensor conditional_expression(ArrayWriter *writer, Tensor x) {
    x = named(writer, as_floats(writer, x));
    Tensor condition = find_condition(writer, x, (Dims){0}), other = vary(writer, x, 1);
    require(writer, other.dtype == x.dtype);
    const char *text = SPELL(writer, "%s if %s else %s", other.text, condition.text, x.text);
    Tensor result = result_like(writer, either(writer, x, other), "if", text);
    result.binds = BINDS_AS_CHOICE;
    result.storage = x.storage;
    return named(writer, result);
}

Step *const branch_steps[] = {branched, branched, branched, conditional_expression, NULL};
