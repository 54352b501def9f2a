/* The types of --sig:
 *
 *     types = [type {"," type}]
 *     type  = "None" | "(" types ")" | dtype ["[" [axis {"," axis}] "]"]
 *     axis  = ":" | "::1" | digits
 *
 * As in Numba, "::1" on the last axis means C order, and on the first Fortran order. StableHLO needs a length for each
 * axis; to the other stages, lengths only mean C order. */
#include <ctype.h>

#include "frontend/entry/entry.h"

typedef struct {
    Specialiser *s;
    const char *at;
    TermList samples;
    bool needs_shapes;
} Reader;

static const struct {
    const char *name;
    NumberType type;
} python_types[] = {
    {"int", {AKC_INT64, DIALECT_PYTHON}},
    {"float", {AKC_FLOAT64, DIALECT_PYTHON}},
    {"complex", {AKC_COMPLEX128, DIALECT_PYTHON}},
    {"boolean", {AKC_BOOL, DIALECT_NUMPY}},
};

static const char example[] =
    "types look like 'f32[:,::1], f64[3,4], i64'; the dtypes are bool, i8 to i64, u8 to u64, f16 to f64, "
    "c64 and c128, or NumPy's names for them";

static bool accept(Reader *r, const char *token) {
    r->at += strspn(r->at, " \t");
    if (strncmp(r->at, token, strlen(token)) != 0) return false;
    r->at += strlen(token);
    return true;
}

_Noreturn static void fail_expecting(Reader *r, const char *what) {
    if (!*r->at) fail_usage(r->s, example, "--sig ends where %s is expected", what);
    fail_usage(r->s, example, "--sig has '%s' where %s is expected", r->at, what);
}

static NumberType read_dtype(Reader *r) {
    size_t length = 0;
    while (isalnum((unsigned char)r->at[length]) || r->at[length] == '_') length++;
    if (!length) fail_expecting(r, "a type");
    Suggestion nearest = {.word = arena_string(r->s->arena, r->at, length)};
    r->at += length;
    for (int i = 0; i < COUNT_OF(python_types); i++)
        if (streq(nearest.word, python_types[i].name)) return python_types[i].type;
    for (int dtype = 0; dtype < DTYPE_COUNT; dtype++) {
        const DtypeInfo *info = &dtype_info[dtype];
        if (streq(nearest.word, info->name) || streq(nearest.word, info->short_name))
            return (NumberType){(Dtype)dtype, DIALECT_NUMPY};
    }
    for (int dtype = 0; dtype < DTYPE_COUNT; dtype++) {
        suggest(&nearest, dtype_info[dtype].name);
        suggest(&nearest, dtype_info[dtype].short_name);
    }
    const char *hint = nearest.best ? arena_printf(r->s->arena, "did you mean '%s'?", nearest.best) : example;
    fail_usage(r->s, hint, "unknown type '%s' in --sig", nearest.word);
}

static bool starts_number(Reader *r) {
    r->at += strspn(r->at, " \t");
    return isdigit((unsigned char)*r->at);
}

static void require_rank(const Reader *r, int rank) {
    if (rank > MAX_RANK) fail_usage(r->s, NULL, "an array in --sig may have at most %d dimensions", MAX_RANK);
}

static Term *read_shape(Reader *r, Dtype dtype) {
    ValueList shape = {0};
    do {
        if (!starts_number(r)) fail_expecting(r, "a length");
        int64_t extent = 0;
        while (isdigit((unsigned char)*r->at) && !(extent >> EXTENT_BITS)) extent = 10 * extent + (*r->at++ - '0');
        if (extent >> EXTENT_BITS) fail_usage(r->s, NULL, "a length in --sig must be below 2**%d", EXTENT_BITS);
        PUSH(r->s->arena, shape, build_i64(&r->s->b, extent));
        require_rank(r, shape.count);
    } while (accept(r, ","));
    if (!accept(r, "]")) fail_expecting(r, "',' or ']'");
    return sample_with_shape(r->s, (NumberType){dtype, DIALECT_NUMPY}, shape);
}

static Term *read_axes(Reader *r, Dtype dtype) {
    if (starts_number(r)) return read_shape(r, dtype);
    if (r->needs_shapes)
        fail_usage(r->s, "write it as in 'f32[3,4]'", "for StableHLO, --sig must give the length of each axis");
    int rank = 0, unit_axis = -1, unit_axes = 0;
    do {
        if (accept(r, "::1")) {
            unit_axis = rank;
            unit_axes++;
        } else if (!accept(r, ":")) {
            fail_expecting(r, rank ? "':' or '::1'" : "':', '::1' or a length");
        }
        require_rank(r, ++rank);
    } while (accept(r, ","));
    if (!accept(r, "]")) fail_expecting(r, "',' or ']'");
    if (unit_axes > 1 || (unit_axis > 0 && unit_axis < rank - 1))
        fail_usage(r->s, NULL, "'::1' in --sig belongs on an array's last axis or on its first");
    return sample_array(r->s, dtype, rank,
                        unit_axis == rank - 1 ? LAYOUT_C
                        : unit_axis == 0      ? LAYOUT_FORTRAN
                                              : LAYOUT_ANY);
}

static TermList read_types(Reader *r);

static Term *read_type(Reader *r) {
    if (accept(r, "None")) return r->s->none;
    if (accept(r, "(")) {
        Term *tuple = make_tuple(r->s, read_types(r));
        if (!accept(r, ")")) fail_expecting(r, "',' or ')'");
        return tuple;
    }
    NumberType type = read_dtype(r);
    return accept(r, "[") && !accept(r, "]") ? read_axes(r, type.dtype) : sample_number(r->s, type);
}

static TermList read_types(Reader *r) {
    TermList samples = {0};
    do {
        r->at += strspn(r->at, " \t");
        if (!*r->at || *r->at == ')') break;
        PUSH(r->s->arena, samples, read_type(r));
    } while (accept(r, ","));
    return samples;
}

static void read_signature(void *data) {
    Reader *r = data;
    r->samples = read_types(r);
    if (*r->at) fail_expecting(r, "','");
}

bool parse_signature(Specialiser *s, const char *text, TermList *samples) {
    Reader reader = {.s = s, .at = text, .needs_shapes = s->options->trace && text == s->options->signature};
    bool is_valid = context_try(s->cx, read_signature, &reader);
    *samples = reader.samples;
    return is_valid;
}

const char *signature_text(Specialiser *s, const Term *sample) {
    Text text = {.arena = s->arena};
    if (sample->kind == TERM_NUMBER || sample->kind == TERM_ARRAY) {
        text_puts(&text, sample->dtype == AKC_BOOL ? "bool" : dtype_info[sample->dtype].short_name);
        for (int axis = 0; axis < sample->rank; axis++) text_puts(&text, axis ? ",:" : "[:");
        if (sample->rank) text_puts(&text, sample->flags & ARRAY_CONTIGUOUS ? ":1]" : "]");
    } else if (sample->kind == TERM_TUPLE) {
        text_puts(&text, "(");
        EACH (i, sample->items) text_printf(&text, "%s%s", i ? ", " : "", signature_text(s, item(sample, i)));
        text_puts(&text, ")");
    } else {
        text_puts(&text, describe(s, sample));
    }
    return text_string(&text);
}
