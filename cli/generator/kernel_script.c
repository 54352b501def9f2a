/* The text of a script: its names, lines and scopes, and the file that is put together at the end. */
#include <stdlib.h>

#include "cli/generator/kernel.h"

enum { LINE_WIDTH = 100 };

static int count_words(const char *words) {
    int count = 1;
    for (; *words; words++) count += *words == ' ';
    return count;
}

static const char *word_at(Script *script, const char *words, int index) {
    for (; index > 0; index--) words = strchr(words, ' ') + 1;
    return arena_string(script->arena, words, strcspn(words, " "));
}

const char *draw_word(Script *script, const char *words) {
    return word_at(script, words, draw_below(script->draft, count_words(words)));
}

static bool is_taken(const Script *script, const char *name) {
    EACH (i, script->names)
        if (streq(script->names.items[i], name)) return true;
    return false;
}

static const char *claim_from(Script *script, const char *words, int first) {
    int count = count_words(words);
    for (int i = 0;; i++) {
        const char *name = word_at(script, words, (first + i) % count);
        if (i >= count) name = FORMAT(script, "%s%d", name, i / count + 1);
        if (is_taken(script, name)) continue;
        PUSH(script->arena, script->names, name);
        return name;
    }
}

const char *claim_name(Script *script, const char *words) {
    return claim_from(script, words, draw_below(script->draft, count_words(words)));
}

const char *claim_index_name(Script *script, const char *words) {
    return claim_from(script, words, 0);
}

const char *claim_counter(Script *script) {
    return claim_index_name(script, "i j k r c jj kk");
}

const char *define_constant(Script *script, const char *words, const char *value) {
    const char *name = claim_name(script, words);
    text_printf(&script->constants, is_warp(script) ? "%s = wp.constant(%s)\n" : "%s = %s\n", name, value);
    return name;
}

const char *spell_dtype(Script *script, akc_dtype dtype) {
    static const char *const names[] = {
        [AKC_I8] = "int8",    [AKC_I16] = "int16",  [AKC_I32] = "int32",  [AKC_I64] = "int64",   [AKC_U8] = "uint8",
        [AKC_U16] = "uint16", [AKC_U32] = "uint32", [AKC_U64] = "uint64", [AKC_F32] = "float32", [AKC_F64] = "float64"};
    if (dtype == AKC_B8) return is_warp(script) ? "wp.bool" : "np.bool_";
    if (is_warp(script) && dtype == AKC_I32) return "int";
    if (is_warp(script) && dtype == AKC_F32) return "float";
    return FORMAT(script, "%s.%s", is_warp(script) ? "wp" : "np", names[dtype]);
}

const char *spell_sort(Script *script, Sort sort) {
    const char *suffix = script->real == AKC_F64 ? "d" : "";
    switch (sort) {
    case SORT_INTEGER: return spell_dtype(script, AKC_I32);
    case SORT_TRUTH: return spell_dtype(script, AKC_B8);
    case SORT_VECTOR: return FORMAT(script, "wp.vec%d%s", script->width, suffix);
    case SORT_MATRIX: return FORMAT(script, "wp.mat%d%d%s", script->width, script->width, suffix);
    case SORT_ROTATION: return FORMAT(script, "wp.quat%s", suffix);
    default: return spell_dtype(script, script->real);
    }
}

static void put_indented(Script *script, const char *format, va_list arguments, const char *ending)
    __attribute__((format(printf, 2, 0)));
static void put_indented(Script *script, const char *format, va_list arguments, const char *ending) {
    Routine *routine = script->routine;
    for (int i = 0; i < routine->indent; i++) text_puts(&routine->text, "    ");
    text_vprintf(&routine->text, format, arguments);
    text_puts(&routine->text, ending);
}

void put_line(Script *script, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    put_indented(script, format, arguments, "\n");
    va_end(arguments);
}

Scope current_scope(const Script *script) {
    const Routine *routine = script->routine;
    return (Scope){routine->indent, routine->variables.count, routine->trips};
}

Scope open_scope(Script *script, const char *format, ...) {
    static const char *const keywords[] = {"if", "for", "while"};
    for (int i = 0; i < COUNT_OF(keywords); i++)
        if (strncmp(format, keywords[i], strlen(keywords[i])) == 0) note_op(script->draft, keywords[i]);
    Scope scope = current_scope(script);
    va_list arguments;
    va_start(arguments, format);
    put_indented(script, format, arguments, ":\n");
    va_end(arguments);
    script->routine->indent++;
    return scope;
}

void close_scope(Script *script, Scope scope) {
    script->routine->indent = scope.indent;
    script->routine->variables.count = scope.variable_count;
    script->routine->trips = scope.trips;
}

Variable *track_variable(Script *script, const char *name, Phrase value) {
    Variable *variable = NEW(script->arena, Variable);
    variable->value = phrase_atom(name, value.sort, value.low, value.high);
    variable->value.places = value.places;
    variable->value.special = value.special;
    variable->axis = NO_AXIS;
    PUSH(script->arena, script->routine->variables, variable);
    return variable;
}

Variable *assign_variable(Script *script, const char *words, Phrase value) {
    static const char *const usual[] = {
        [SORT_REAL] = "value v t s term tmp level sample",
        [SORT_INTEGER] = "key code item num tag word",
        [SORT_TRUTH] = "ok valid inside active keep hit",
        [SORT_VECTOR] = "p d direction offset force axis arm",
        [SORT_MATRIX] = "F R S M basis strain",
        [SORT_ROTATION] = "q rot turn spin pose",
    };
    const char *name = claim_name(script, words ? words : value.names ? value.names : usual[value.sort]);
    put_line(script, "%s = %s", name, value.text);
    return track_variable(script, name, value);
}

Variable *assign_mutable(Script *script, const char *words, Phrase value) {
    value = phrase_widen(script, value);
    /* Warp takes a variable that starts as a literal, or as another's name, for a constant. */
    bool plain = value.binding >= BINDS_UNARY && !strpbrk(value.text, "([");
    if (is_warp(script) && plain) value.text = FORMAT(script, "%s(%s)", spell_sort(script, value.sort), value.text);
    return assign_variable(script, words, value);
}

Phrase use_variable(Variable *variable) {
    variable->used = true;
    return variable->value;
}

Routine *begin_routine(Script *script, const char *name) {
    Routine *routine = NEW(script->arena, Routine);
    *routine = (Routine){.name = name, .caller = script->routine, .text.arena = script->arena, .indent = 1, .trips = 1};
    if (routine->caller) {
        routine->trips = routine->caller->trips;
        routine->nesting = routine->caller->nesting;
    }
    return script->routine = routine;
}

typedef VEC(const char *) Declarations;

static void put_header(Text *text, const char *decorator, const char *name, Declarations parameters) {
    size_t width = strlen(name);
    EACH (i, parameters) width += strlen(parameters.items[i]) + 2;
    bool wraps = width > LINE_WIDTH - strlen("def ():");
    text_printf(text, "\n\n@%s\ndef %s(%s", decorator, name, wraps ? "\n" : "");
    EACH (i, parameters) {
        if (wraps)
            text_printf(text, "    %s,\n", parameters.items[i]);
        else
            text_printf(text, "%s%s", i ? ", " : "", parameters.items[i]);
    }
    text_puts(text, "):\n");
}

void finish_helper(Script *script) {
    Routine *helper = script->routine;
    Declarations parameters = {0};
    EACH (i, helper->parameters) {
        Phrase formal = helper->parameters.items[i].formal;
        PUSH(script->arena, parameters,
             is_warp(script) ? FORMAT(script, "%s: %s", formal.text, spell_sort(script, formal.sort)) : formal.text);
    }
    const char *decorator = is_warp(script)                  ? "wp.func"
                            : script->dialect == SAMPLE_CUDA ? "cuda.jit(device=True)"
                                                             : "njit";
    put_header(&script->definitions, decorator, helper->name, parameters);
    text_puts(&script->definitions, text_string(&helper->text));
    PUSH(script->arena, script->helpers, helper);
    script->routine = helper->caller;
}

static const char *replace_all(Script *script, const char *source, const char *old, const char *new) {
    Text text = {.arena = script->arena};
    for (const char *at; (at = strstr(source, old)); source = at + strlen(old)) {
        text_append(&text, source, (size_t)(at - source));
        text_puts(&text, new);
    }
    text_puts(&text, source);
    return text_string(&text);
}

static const char *measure_axis(Script *script, int axis) {
    EACH (i, script->buffers) {
        const Buffer *buffer = script->buffers.items[i];
        for (int position = 0; position < buffer->rank && buffer->role != ROLE_LOCAL; position++) {
            if (buffer->axes[position] != axis) continue;
            if (buffer->rank == 1 && !is_warp(script) && CHANCE(script, 60))
                return FORMAT(script, CHANCE(script, 60) ? "len(%s)" : "%s.size", buffer->name);
            return FORMAT(script, "%s.shape[%d]", buffer->name, position);
        }
    }
    return NULL;
}

/* Replaces each axis's mark with the length of an array that has the axis, or else with a new parameter. */
static const char *resolve_extents(Script *script, const char *body) {
    static const char *const names = "n m size width depth length";
    Text lines = {.arena = script->arena};
    EACH (axis, script->axes) {
        const char *mark = script->axes.items[axis].extent, *first = strstr(body, mark);
        if (mark[0] != '$' || !first) continue;
        const char *extent = measure_axis(script, axis);
        if (!extent) {
            Buffer *setting = add_buffer(script, names, ROLE_SETTING, SORT_INTEGER, 0, NULL);
            setting->item.low = setting->item.high = script->axes.items[axis].length;
            extent = setting->name;
        } else if (strstr(first + 1, mark) || CHANCE(script, 30)) {
            const char *name = claim_index_name(script, names);
            text_printf(&lines, "    %s = %s\n", name, extent);
            extent = name;
        }
        body = replace_all(script, body, mark, extent);
    }
    return FORMAT(script, "%s%s", text_string(&lines), body);
}

static int compare_doubles(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static void add_buffer_argument(Script *script, const Buffer *buffer) {
    SampleArgument argument = {.name = buffer->name, .dtype = buffer->dtype};
    for (; argument.rank < buffer->rank; argument.rank++)
        argument.shape[argument.rank] = script->axes.items[buffer->axes[argument.rank]].length;
    Sort sort = buffer->item.sort;
    if (sort >= SORT_VECTOR) {
        argument.element = spell_sort(script, sort);
        argument.shape[argument.rank++] = sort == SORT_ROTATION ? 4 : script->width;
        if (sort == SORT_MATRIX) argument.shape[argument.rank++] = script->width;
    }
    add_argument(script->draft, argument, (int)buffer->item.low, (int)buffer->item.high);
    Sample *sample = &script->draft->sample;
    double *values = (double *)sample->arguments.items[sample->arguments.count - 1].values;
    if (buffer->sorted) qsort(values, (size_t)sample_element_count(&argument), sizeof *values, compare_doubles);
}

static const char *declare_buffer(Script *script, const Buffer *buffer, bool subscripted) {
    static const char *const arrays[] = {NULL, "wp.array", "wp.array2d", "wp.array3d"};
    if (!is_warp(script)) return buffer->name;
    Sort sort = buffer->item.sort;
    const char *type = sort >= SORT_VECTOR ? spell_sort(script, sort) : spell_dtype(script, buffer->dtype);
    if (buffer->rank == 0) return FORMAT(script, "%s: %s", buffer->name, type);
    return FORMAT(script, subscripted ? "%s: %s[%s]" : "%s: %s(dtype=%s)", buffer->name, arrays[buffer->rank], type);
}

static Declarations declare_parameters(Script *script) {
    Declarations parameters = {0};
    bool subscripted = CHANCE(script, 50);
    for (Role role = ROLE_INPUT; role < ROLE_LOCAL; role++)
        EACH (i, script->buffers) {
            const Buffer *buffer = script->buffers.items[i];
            if (buffer->role != role) continue;
            add_buffer_argument(script, buffer);
            PUSH(script->arena, parameters, declare_buffer(script, buffer, subscripted));
        }
    return parameters;
}

static const char *draw_decorator(Script *script) {
    if (is_warp(script)) return "wp.kernel";
    if (script->dialect == SAMPLE_CUDA) return "cuda.jit";
    if (script->parallel) return CHANCE(script, 15) ? "njit(parallel=True, fastmath=True)" : "njit(parallel=True)";
    static const char *const decorators[] = {"njit(fastmath=True)", "njit(nogil=True)", "njit(error_model=\"numpy\")"};
    return CHANCE(script, 25) ? ONE_OF(script, decorators) : "njit";
}

static void put_imports(Script *script, Text *file, const char *code) {
    if (is_warp(script)) {
        text_puts(file, "import warp as wp\n");
        return;
    }
    if (strstr(code, "math.")) text_puts(file, "import math\n\n");
    if (strstr(code, "np.")) text_puts(file, "import numpy as np\n");
    const char *names = script->dialect == SAMPLE_CUDA ? "cuda" : script->parallel ? "njit, prange" : "njit";
    text_printf(file, "from numba import %s\n", names);
}

void finish_script(Script *script) {
    Routine *entry = script->routine;
    EACH (i, script->results) text_printf(&entry->text, "%s%s", i ? ", " : "    return ", script->results.items[i]);
    if (script->results.count) text_puts(&entry->text, "\n");
    const char *body = FORMAT(script, "%s%s", text_string(&script->allocations), text_string(&entry->text));
    body = resolve_extents(script, body);
    const char *decorator = draw_decorator(script);
    put_header(&script->definitions, decorator, entry->name, declare_parameters(script));
    text_puts(&script->definitions, body);

    Text file = {.arena = script->arena};
    put_imports(script, &file, text_string(&script->definitions));
    if (script->constants.length) text_printf(&file, "\n%s", text_string(&script->constants));
    text_puts(&file, text_string(&script->definitions));
    script->draft->sample.source = text_string(&file);
    script->draft->sample.entry = entry->name;
}
