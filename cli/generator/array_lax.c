/* JAX's control flow: cond, switch, fori_loop, while_loop, scan and map, over nested functions. */
#include "cli/generator/array_writer.h"

typedef struct {
    const char *name, *parameters;
    int first_line, body_line, mark;
} Nested;

static Nested open_nested(ArrayWriter *writer, const char *names, const char *parameters) {
    Nested nested = {unused_name(writer, names), parameters, writer->definition.lines.count, 0, 0};
    const char *before = nested.first_line ? writer->definition.lines.items[nested.first_line - 1] : "";
    if (*before && before[strlen(before) - 1] != ':') write_statement(writer, "%s", "");
    nested.mark = open_suite(writer, SPELL(writer, "def %s(%s)", nested.name, parameters));
    nested.body_line = writer->definition.lines.count;
    return nested;
}

/* Returns the function's name, or a lambda in its place if that is short. */
static const char *close_nested(ArrayWriter *writer, Nested nested, const char *results) {
    bool is_short = writer->definition.lines.count == nested.body_line && strlen(results) < 30;
    write_statement(writer, "return %s", results);
    close_suite(writer, nested.mark);
    if (is_short && CHANCE(writer, 70)) {
        writer->definition.lines.count = nested.first_line;
        return SPELL(writer, "lambda %s: %s", nested.parameters, results);
    }
    write_statement(writer, "%s", "");
    return nested.name;
}

static Tensor lax_call(ArrayWriter *writer, Tensor like, const char *name, const char *arguments) {
    like.weak = false;
    like.nouns = "out final result y";
    return result_like(writer, like, name, SPELL(writer, "lax.%s(%s)", name, arguments));
}

static const char *write_branch(ArrayWriter *writer, Tensor x, const char *names, Spread *spread) {
    Tensor operand = placeholder(writer, x, "v z p q s r");
    Nested nested = open_nested(writer, names, operand.text);
    Tensor value = CHANCE(writer, 10) ? operand : vary(writer, operand, body_length(writer));
    *spread = spread_hull(*spread, value.spread);
    return close_nested(writer, nested, value.text);
}

static Tensor cond(ArrayWriter *writer, Tensor x) {
    x = named(writer, as_floats(writer, x));
    Tensor condition = find_condition(writer, x, (Dims){0}), like = x;
    like.spread = (Spread){INT32_MAX, INT32_MIN, 0};
    const char *first = write_branch(writer, x, "on_true boost when_high", &like.spread);
    const char *second = write_branch(writer, x, "on_false damp when_low", &like.spread);
    return named(
        writer, lax_call(writer, like, "cond", SPELL(writer, "%s, %s, %s, %s", condition.text, first, second, x.text)));
}

static Tensor switched(ArrayWriter *writer, Tensor x) {
    Tensor like = x = named(writer, as_floats(writer, x));
    like.spread = (Spread){INT32_MAX, INT32_MIN, 0};
    Tensor index = find_indices(writer, (Dims){0}, 3, false);
    const char *branches[3];
    for (int i = 0; i < 3; i++) branches[i] = write_branch(writer, x, "gentle steep plain sharp", &like.spread);
    const char *arguments =
        SPELL(writer, "%s, [%s, %s, %s], %s", index.text, branches[0], branches[1], branches[2], x.text);
    return named(writer, lax_call(writer, like, "switch", arguments));
}

Step *const cond_steps[] = {cond, cond, cond, cond, switched, NULL};

static Tensor new_carry(ArrayWriter *writer, Tensor first) {
    first.weak = false;
    return placeholder(writer, first, "carry state acc h u");
}

static Tensor fori_call(ArrayWriter *writer, Tensor like, const char *limit, const char *body, Tensor first) {
    return named(writer, lax_call(writer, like, "fori_loop", SPELL(writer, "0, %s, %s, %s", limit, body, first.text)));
}

static Tensor fori_iterated(ArrayWriter *writer, Tensor x) {
    x = brief(writer, as_floats(writer, x));
    int trips = BETWEEN(writer, 2, 5);
    const char *limit =
        !writer->reverses && CHANCE(writer, 25) ? new_count(writer, trips).text : SPELL(writer, "%d", trips);
    Tensor state = new_carry(writer, x);
    Nested nested = open_nested(writer, "body step advance", SPELL(writer, "_, %s", state.text));
    Tensor next = next_state(writer, &state, NULL, trips);
    return fori_call(writer, next, limit, close_nested(writer, nested, next.text), x);
}

static Tensor fori_folded(ArrayWriter *writer, Tensor x) {
    Tensor like = x = named(writer, as_floats(writer, x));
    int axis = any_axis(writer, x);
    if (writer->failed) return x;
    like.dims = without_axis(x.dims, axis);
    Tensor first = first_state(writer, like), state = new_carry(writer, first);
    const char *index = unused_name(writer, "i j t");
    Nested nested = open_nested(writer, "body step accumulate", SPELL(writer, "%s, %s", index, state.text));
    Tensor row = row_at(writer, x, axis, index), next = next_state(writer, &state, &row, x.dims.lengths[axis]);
    const char *body = close_nested(writer, nested, next.text);
    return fori_call(writer, next, length_text(writer, x, axis), body, first);
}

/* Each trip changes one row of the array that it carries, so the rows that it reads are still the first ones. */
static Tensor fori_filled(ArrayWriter *writer, Tensor x) {
    x = named(writer, as_floats(writer, x));
    int axis = any_axis(writer, x);
    if (writer->failed) return x;
    Tensor state = new_carry(writer, x);
    const char *index = unused_name(writer, "i j t");
    Nested nested = open_nested(writer, "body fill update_row", SPELL(writer, "%s, %s", index, state.text));
    Tensor row = row_at(writer, CHANCE(writer, 50) ? state : x, axis, index),
           value = vary(writer, row, body_length(writer));
    Part part = {subscript_along(writer, x.dims.rank, axis, index), row.dims, 0};
    Tensor next = updated_at(writer, state, part, any_word(writer, "set set add"), value);
    const char *body = close_nested(writer, nested, next.text);
    return fori_call(writer, next, length_text(writer, x, axis), body, x);
}

static Tensor while_loop(ArrayWriter *writer, Tensor x) {
    require(writer, !writer->reverses);
    x = brief(writer, as_floats(writer, x));
    int trips = BETWEEN(writer, 2, 5);
    const char *limit = CHANCE(writer, 60) ? new_count(writer, trips).text : SPELL(writer, "%d", trips);
    const char *pair = unused_name(writer, "loop pair val"), *counter = unused_name(writer, "i step count");
    Tensor state = new_carry(writer, x);
    Nested nested = open_nested(writer, "body refine advance", pair);
    write_statement(writer, "%s, %s = %s", counter, state.text, pair);
    Tensor next = next_state(writer, &state, NULL, trips);
    const char *body = close_nested(writer, nested, SPELL(writer, "%s + 1, %s", counter, next.text));
    const char *arguments = SPELL(writer, "lambda %s: %s[0] < %s, %s, (0, %s)", pair, pair, limit, body, x.text);
    Tensor result = placeholder(writer, state, "final settled refined");
    write_statement(writer, "_, %s = %s", result.text, lax_call(writer, state, "while_loop", arguments).text);
    return offer(writer, result);
}

/* Halving is exact, so the number of trips is certain, though under vmap it differs between examples. */
static Tensor while_large(ArrayWriter *writer, Tensor x) {
    require(writer, !writer->reverses && holds_floats(x) && holds_exact(x) && spread_reach(x.spread) > 1);
    Tensor state = new_carry(writer, x), size = absolute(writer, state);
    const char *peak = x.dims.rank ? call_method(writer, "max", size, "").text : size.text;
    const char *arguments =
        SPELL(writer, "lambda %s: %s > 1.0, lambda %s: %s / 2, %s", state.text, peak, state.text, state.text, x.text);
    state.spread = (Spread){x.spread.low < 0 ? -1 : 0, 1, x.spread.grain + 11};
    return named(writer, checked(writer, lax_call(writer, state, "while_loop", arguments)));
}

Step *const lax_loop_steps[] = {fori_iterated, fori_iterated, fori_folded, fori_filled,
                                while_loop,    while_loop,    while_large, NULL};

static Tensor new_row(ArrayWriter *writer, Tensor x) {
    x.dims = without_axis(x.dims, 0);
    return placeholder(writer, x, x.dims.rank ? "row x_t frame item" : "value x_t item");
}

/* Ends a scan's body, and calls it. `rest` is what follows the first carry. */
static Tensor finish_scan(ArrayWriter *writer, Nested nested, Tensor first, Tensor next, int trips, const char *rest) {
    bool emits = CHANCE(writer, 75), keeps_last = !emits || CHANCE(writer, 30);
    next.nouns = "new updated nxt";
    if (emits) next = named(writer, next);
    Tensor output = emits && CHANCE(writer, 40) ? wander(writer, next, 1) : next;
    const char *results = SPELL(writer, "%s, %s", next.text, emits ? output.text : "None");
    /* A lambda could not return the pair without parentheses. */
    nested.body_line = -1;
    const char *body = close_nested(writer, nested, results);
    if (emits) output.dims = with_axis(writer, output.dims, 0, trips);
    require(writer, holds_floats(output));
    Tensor last = placeholder(writer, next, "last final end_state"),
           history = placeholder(writer, output, "history trajectory ys outputs");
    const char *call = lax_call(writer, next, "scan", SPELL(writer, "%s, %s, %s", body, first.text, rest)).text;
    write_statement(writer, "%s, %s = %s", keeps_last ? last.text : "_", emits ? history.text : "_", call);
    if (!emits) return offer(writer, last);
    offer(writer, history);
    return keeps_last ? absorbed(writer, history, last) : history;
}

static Tensor scanned(ArrayWriter *writer, Tensor x) {
    if (!require(writer, x.dims.rank > 0)) return x;
    x = brief(writer, as_floats(writer, x));
    bool is_pair = CHANCE(writer, 30);
    Tensor item = new_row(writer, x), first = first_state(writer, item), state = new_carry(writer, first);
    Tensor gates = is_pair ? find_operand(writer, ROLE_WEIGHT,
                                          CHANCE(writer, 50) ? x.dims : (Dims){1, {x.dims.lengths[0]}}, x.text)
                           : x;
    const char *parameter = is_pair ? unused_name(writer, "inputs pair") : item.text;
    Nested nested = open_nested(writer, "step cell body", SPELL(writer, "%s, %s", state.text, parameter));
    if (is_pair) {
        Tensor gate = new_row(writer, gates);
        write_statement(writer, "%s, %s = %s", item.text, gate.text, parameter);
        item = infix(writer, item, (Infix)BETWEEN(writer, PLUS, TIMES), gate);
    }
    Tensor next = next_state(writer, &state, &item, x.dims.lengths[0]);
    const char *inputs = is_pair ? SPELL(writer, "(%s, %s)", x.text, gates.text) : x.text;
    if (CHANCE(writer, 15)) inputs = SPELL(writer, "%s, reverse=True", inputs);
    return finish_scan(writer, nested, first, next, x.dims.lengths[0], inputs);
}

static Tensor unrolled(ArrayWriter *writer, Tensor x) {
    x = brief(writer, as_floats(writer, x));
    int trips = BETWEEN(writer, 2, 5);
    Tensor state = new_carry(writer, x);
    Nested nested = open_nested(writer, "step advance body", SPELL(writer, "%s, _", state.text));
    Tensor next = next_state(writer, &state, NULL, trips);
    return finish_scan(writer, nested, x, next, trips, SPELL(writer, "None, length=%d", trips));
}

/* Maps a function that closes over the entry's variables. */
static Tensor mapped(ArrayWriter *writer, Tensor x) {
    if (!require(writer, x.dims.rank > 0)) return x;
    x = brief(writer, as_floats(writer, x));
    Tensor row = new_row(writer, x);
    Nested nested = open_nested(writer, "per_row each process", row.text);
    Tensor like = wander(writer, row, body_length(writer));
    require(writer, holds_floats(like));
    const char *body = close_nested(writer, nested, like.text);
    like.dims = with_axis(writer, like.dims, 0, x.dims.lengths[0]);
    if (CHANCE(writer, 50)) return lax_call(writer, like, "map", SPELL(writer, "%s, %s", body, x.text));
    return result_like(writer, like, "vmap", SPELL(writer, "jax.vmap(%s)(%s)", body, x.text));
}

Step *const scan_steps[] = {scanned, scanned, scanned, scanned, unrolled, unrolled, mapped, NULL};
