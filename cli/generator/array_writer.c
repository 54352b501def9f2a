/* Names, statements and suites, and the trying and undoing of steps. */
#include "cli/generator/array_writer.h"

enum { MOST_TRIES = 12, LONG_TEXT = 44, LONGEST_LINE = 120, DEEPEST_CHAIN = 4 };

bool require(ArrayWriter *writer, bool condition) {
    writer->failed |= !condition;
    return condition;
}

Tensor give_up(ArrayWriter *writer, Tensor x) {
    writer->failed = true;
    return x;
}

const char *any_word(ArrayWriter *writer, const char *words) {
    int count = 1;
    for (const char *letter = words; *letter; letter++) count += *letter == ' ';
    for (int skipped = draw_below(writer->draft, count); skipped > 0; skipped--) words += strcspn(words, " ") + 1;
    return arena_string(writer->draft->arena, words, strcspn(words, " "));
}

static bool name_is_taken(const ArrayWriter *writer, const char *name) {
    EACH (i, writer->definition.names)
        if (streq(writer->definition.names.items[i], name)) return true;
    EACH (i, writer->helper_names)
        if (streq(writer->helper_names.items[i], name)) return true;
    return false;
}

const char *unused_name(ArrayWriter *writer, const char *nouns) {
    const char *word = any_word(writer, nouns);
    for (int tries = 0; tries < 6 && name_is_taken(writer, word); tries++) word = any_word(writer, nouns);
    const char *name = word;
    for (int suffix = 2; name_is_taken(writer, name); suffix++) name = SPELL(writer, "%s%d", word, suffix);
    PUSH(writer->draft->arena, writer->definition.names, name);
    return name;
}

void write_statement(ArrayWriter *writer, const char *format, ...) {
    if (writer->failed) return;
    Text raw = {.arena = writer->draft->arena}, line = raw;
    va_list args;
    va_start(args, format);
    text_vprintf(&raw, format, args);
    va_end(args);
    if (raw.length) text_printf(&line, "%*s", 4 * (writer->definition.indent + 1), "");
    for (const char *rest = text_string(&raw); *rest;) {
        size_t plain = strcspn(rest, "$");
        text_append(&line, rest, plain);
        if (rest[plain]) text_puts(&line, writer->jax ? "jnp" : "np");
        rest += plain + (rest[plain] != 0);
    }
    require(writer, line.length <= LONGEST_LINE);
    PUSH(writer->draft->arena, writer->definition.lines, text_string(&line));
}

/* JAX's arrays are never written, so their memory is not followed. */
static Tensor with_storage(ArrayWriter *writer, Tensor x) {
    if (!writer->jax && !x.storage && require(writer, writer->storage_count < 63)) x.storage = ++writer->storage_count;
    return x;
}

Tensor placeholder(ArrayWriter *writer, Tensor like, const char *nouns) {
    like.text = unused_name(writer, nouns);
    like.binds = BINDS_AS_NAME;
    like.literal = false;
    return with_storage(writer, like);
}

Tensor offer(ArrayWriter *writer, Tensor variable) {
    Definition *definition = &writer->definition;
    if (require(writer, definition->local_count < MOST_LOCALS))
        definition->locals[definition->local_count++] = variable;
    return variable;
}

Tensor named(ArrayWriter *writer, Tensor x) {
    if (x.binds == BINDS_AS_NAME || x.literal) return x;
    Tensor variable = placeholder(writer, x, x.nouns);
    write_statement(writer, "%s = %s", variable.text, x.text);
    return offer(writer, variable);
}

Tensor brief(ArrayWriter *writer, Tensor x) {
    return strlen(x.text) > LONG_TEXT ? named(writer, x) : x;
}

Tensor new_parameter(ArrayWriter *writer, Tensor like, const char *nouns) {
    Definition *definition = &writer->definition;
    like.storage = 0;
    like.weak = false;
    like.dense = true;
    Tensor parameter = checked(writer, placeholder(writer, like, nouns));
    if (!require(writer, definition->parameter_count < MOST_PARAMETERS)) return parameter;
    definition->inputs[definition->parameter_count] = parameter.spread;
    definition->parameters[definition->parameter_count++] = parameter;
    return parameter;
}

int open_suite(ArrayWriter *writer, const char *header) {
    write_statement(writer, "%s:", header);
    writer->definition.indent++;
    return writer->definition.local_count;
}

void close_suite(ArrayWriter *writer, int mark) {
    writer->definition.indent--;
    writer->definition.local_count = mark;
}

void move_last_statement(ArrayWriter *writer, int line) {
    if (writer->failed) return;
    const char **lines = writer->definition.lines.items, *last = lines[writer->definition.lines.count - 1];
    for (int i = writer->definition.lines.count - 1; i > line; i--) lines[i] = lines[i - 1];
    lines[line] = last;
}

Tensor frozen(ArrayWriter *writer, Tensor x) {
    x = with_storage(writer, x);
    if (x.storage) writer->frozen |= UINT64_C(1) << x.storage;
    return x;
}

Tensor absorbed(ArrayWriter *writer, Tensor x, Tensor extra) {
    if (writer->depth == 0 && writer->definition.extra_results.count < 2 && CHANCE(writer, 50)) {
        PUSH(writer->draft->arena, writer->definition.extra_results, extra.text);
        return x;
    }
    if (!same_dims(x.dims, extra.dims)) extra = scalar_summary(writer, extra);
    return infix(writer, x, (Infix)BETWEEN(writer, PLUS, TIMES), extra);
}

const char *definition_text(ArrayWriter *writer, const Definition *definition, const char *name) {
    Text text = {.arena = writer->draft->arena};
    text_printf(&text, "def %s(", name);
    for (int i = 0; i < definition->parameter_count; i++)
        text_printf(&text, "%s%s", i ? ", " : "", definition->parameters[i].text);
    text_puts(&text, "):\n");
    EACH (i, definition->lines) text_printf(&text, "%s\n", definition->lines.items[i]);
    return text_string(&text);
}

typedef bool Acceptance(Tensor before, Tensor after);

static bool try_acceptable_steps(ArrayWriter *writer, Tensor *x, Step *const *steps, Acceptance *accepts) {
    if (writer->failed) return false;
    int count = 0, op_count = writer->draft->sample.ops.count;
    while (steps[count]) count++;
    const ArrayWriter snapshot = *writer;
    for (int tries = writer->depth ? 3 : MOST_TRIES; tries > 0; tries--) {
        Step *step = steps[draw_below(writer->draft, count)];
        Tensor result = step(writer, brief(writer, *x));
        result = checked(writer, result);
        if (!writer->failed && strlen(result.text) < 2 * LONG_TEXT && (!accepts || accepts(*x, result))) {
            *x = result;
            return true;
        }
        *writer = snapshot;
        writer->draft->sample.ops.count = op_count;
    }
    return false;
}

bool try_steps(ArrayWriter *writer, Tensor *x, Step *const *steps) {
    return try_acceptable_steps(writer, x, steps, NULL);
}

static Step *const *any_pure_family(ArrayWriter *writer) {
    static Step *const *const elementwise[] = {arithmetic_steps, arithmetic_steps, maths_steps, maths_steps,
                                               choice_steps};
    static Step *const *const others[] = {
        reduction_steps, running_steps,      normalising_steps, product_steps,
        layout_steps,    broadcasting_steps, indexing_steps,
    };
    return CHANCE(writer, 65) ? DRAW_FROM(writer->draft, elementwise) : DRAW_FROM(writer->draft, others);
}

static Tensor take_inner_steps(ArrayWriter *writer, Tensor x, int step_count, Acceptance *accepts) {
    if (!require(writer, writer->depth < DEEPEST_CHAIN)) return x;
    writer->depth++;
    for (int tries = 4 * step_count; tries > 0 && step_count > 0; tries--)
        step_count -= try_acceptable_steps(writer, &x, any_pure_family(writer), accepts);
    writer->depth--;
    require(writer, step_count == 0);
    return brief(writer, x);
}

Tensor wander(ArrayWriter *writer, Tensor x, int step_count) {
    return take_inner_steps(writer, x, step_count, NULL);
}

static bool keeps_shape(Tensor before, Tensor after) {
    return same_dims(before.dims, after.dims) && holds_floats(after);
}

Tensor vary(ArrayWriter *writer, Tensor x, int step_count) {
    return take_inner_steps(writer, x, step_count, keeps_shape);
}

int body_length(ArrayWriter *writer) {
    return BETWEEN(writer, 1, writer->depth || writer->draft->sample.size == SAMPLE_SMALL ? 2 : 3);
}
