/* Making terms, and naming their types in messages. */
#include "frontend/specialiser.h"

Term *term_new(Specialiser *s, TermKind kind, const void *identity) {
    Term *term = NEW(s->arena, Term);
    term->kind = kind;
    term->identity = identity;
    return term;
}

Term *term_with_leaves(Specialiser *s, Term shape, ValueList leaves) {
    Term *term = arena_copy(s->arena, &shape, sizeof shape);
    term->parts = 0;
    term->leaves = (ValueList){arena_copy(s->arena, leaves.items, (size_t)leaves.count * sizeof(Value *)), leaves.count,
                               leaves.count};
    return term;
}

static TermList copy_items(Specialiser *s, TermList items) {
    return (TermList){arena_copy(s->arena, items.items, (size_t)items.count * sizeof(Term *)), items.count,
                      items.count};
}

Term *term_copy(Specialiser *s, const Term *term) {
    Term *copy = term_with_leaves(s, *term, term->leaves);
    copy->items = copy_items(s, term->items);
    return copy;
}

Term *make_number(Specialiser *s, NumberType type, Value *value) {
    Term *term = term_new(s, TERM_NUMBER, NULL);
    term->dtype = type.dtype;
    term->dialect = type.dialect;
    term->leaves = (ValueList){NEW(s->arena, Value *), 1, 1};
    term->leaves.items[0] = value;
    return term;
}

Term *make_int(Specialiser *s, Value *value) {
    return make_number(s, (NumberType){AKC_INT64, DIALECT_PYTHON}, value);
}

Term *make_constant_int(Specialiser *s, int64_t integer) {
    return make_int(s, build_i64(&s->b, integer));
}

Term *make_bool(Specialiser *s, Value *value) {
    return make_number(s, (NumberType){AKC_BOOL, DIALECT_PYTHON}, value);
}

Term *make_constant_bool(Specialiser *s, bool truth) {
    return make_bool(s, build_bool(&s->b, truth));
}

Term *make_tuple(Specialiser *s, TermList items) {
    Term *tuple = term_new(s, TERM_TUPLE, NULL);
    tuple->items = copy_items(s, items);
    return tuple;
}

Term *make_int_tuple(Specialiser *s, ValueList values) {
    Term *tuple = term_new(s, TERM_TUPLE, NULL);
    EACH (i, values) PUSH(s->arena, tuple->items, make_int(s, values.items[i]));
    return tuple;
}

Term *make_dtype(Specialiser *s, Dtype dtype, Dialect dialect) {
    Term *term = term_new(s, TERM_DTYPE, NULL);
    term->dtype = dtype;
    term->dialect = dialect;
    return term;
}

Term *make_problem(Specialiser *s, const char *kind, const char *message, const char *hint) {
    Problem problem = {.kind = kind, .message = message, .hint = hint};
    return term_new(s, TERM_PROBLEM, arena_copy(s->arena, &problem, sizeof problem));
}

Term *make_array(Specialiser *s, NumberType type, Value *buffer, Value *offset, ValueList shape,
                 const ValueList *strides) {
    if (shape.count > MAX_RANK) fail(s, "ValueError", NULL, "an array may have at most %d dimensions", MAX_RANK);
    Term array = {.kind = TERM_ARRAY, .dtype = type.dtype, .dialect = type.dialect, .rank = shape.count};
    Value *leaves[2 + 2 * MAX_RANK] = {buffer, offset};
    Value *stride = build_i64(&s->b, dtype_info[type.dtype].parts);
    bool is_unit = strides && shape.count == 1 && strides->items[0] == stride;
    if (!strides || is_unit || !shape.count) array.flags = ARRAY_CONTIGUOUS;
    for (int axis = shape.count - 1; axis >= 0; axis--) {
        leaves[2 + axis] = shape.items[axis];
        leaves[2 + shape.count + axis] = strides ? strides->items[axis] : stride;
        if (!strides && axis > 0) stride = build2(&s->b, OP_MUL, stride, shape.items[axis]);
    }
    return term_with_leaves(s, array, (ValueList){leaves, 2 + 2 * shape.count, 0});
}

bool is_constant(const Term *term) {
    if (term->kind == TERM_STRING) return term->leaves.count == 0;
    EACH (i, term->leaves)
        if (!leaf(term, i)->is_constant) return false;
    EACH (i, term->items)
        if (item(term, i) && !is_constant(item(term, i))) return false;
    return true;
}

static const char *type_text(Specialiser *s, const Term *term);

static const char *tuple_text(Specialiser *s, const Term *tuple) {
    enum { MOST_SHOWN = 6 };
    Text text = {.arena = s->arena};
    if (tuple->flags & TUPLE_IS_LIST && s->mixed_lists == MIXED_FROZEN) s->mixed_lists = MIXED_BLAMED;
    if (tuple->origin) PUSH(s->arena, s->described_lists, (Term *)tuple);
    text_puts(&text, tuple->flags & TUPLE_IS_LIST ? "list (" : "tuple (");
    for (int i = 0; i < tuple->items.count && i <= MOST_SHOWN; i++)
        text_printf(&text, "%s%s", i ? ", " : "", i < MOST_SHOWN ? type_text(s, item(tuple, i)) : "...");
    text_puts(&text, ")");
    return text_string(&text);
}

static const char *number_text(const Term *number) {
    if (number->dialect != DIALECT_PYTHON) return dtype_info[number->dtype].name;
    switch (dtype_kind(number->dtype)) {
    case 'b': return "bool";
    case 'f': return "float";
    case 'c': return "complex";
    default: return "int";
    }
}

static const char *record_text(Specialiser *s, const Class *class) {
    if (class->own) return arena_printf(s->arena, "%s object", class->name);
    const Term *description = class_member(s, class, "_description");
    return description ? description->text : class->name;
}

static const char *type_text(Specialiser *s, const Term *term) {
    switch (term->kind) {
    case TERM_NONE: return "None";
    case TERM_ELLIPSIS: return "ellipsis";
    case TERM_NUMBER:
        return is_jax(term) ? arena_printf(s->arena, "0-D %s JAX array", number_text(term)) : number_text(term);
    case TERM_STRING: return "str";
    case TERM_TUPLE: return tuple_text(s, term);
    case TERM_LIST:
        return list_type(term)->item ? arena_printf(s->arena, "list of %s", type_text(s, list_type(term)->item))
                                     : "list";
    case TERM_ARRAY:
        return arena_printf(s->arena, "%d-D %s %sarray", term->rank, dtype_info[term->dtype].name,
                            term->dialect == DIALECT_CUDA ? "device "
                            : is_jax(term)                ? "JAX "
                                                          : "");
    case TERM_RECORD: return record_text(s, term->class);
    case TERM_FUNCTION: return arena_printf(s->arena, "function '%s'", term->scope->def->name);
    case TERM_GENERATOR: return "generator";
    case TERM_METHOD:
    case TERM_INTRINSIC: return "function";
    case TERM_CLASS: return arena_printf(s->arena, "class '%s'", term->class->name);
    case TERM_MODULE: return arena_printf(s->arena, "module '%s'", term->module->name);
    case TERM_DTYPE: return arena_printf(s->arena, "type '%s'", number_text(term));
    case TERM_OPTIONAL: return arena_printf(s->arena, "%s or None", type_text(s, item(term, 0)));
    case TERM_MAYBE: return type_text(s, item(term, 0));
    default: return "value";
    }
}

const char *describe(Specialiser *s, const Term *term) {
    const char *text = type_text(s, term);
    if (term->kind == TERM_NONE) return text;
    bool is_named = text[strlen(text) - 1] == '\'';
    return arena_printf(s->arena, "%s %s", is_named ? "the" : strchr("aeioAEIO8", text[0]) ? "an" : "a", text);
}
