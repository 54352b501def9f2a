/* Strings. A string stays a template and its words until something needs the text itself, so that printing an f-string
 * is one runtime call, and a kernel can raise an error that shows its values. */
#include "frontend/specialiser.h"

static Term *make_template(Specialiser *s, const char *template, ValueList words) {
    return term_with_leaves(s, (Term){.kind = TERM_STRING, .text = intern(s->cx, template)}, words);
}

Term *make_string(Specialiser *s, const char *text) {
    if (!strpbrk(text, "{}")) return term_new(s, TERM_STRING, intern(s->cx, text));
    Text escaped = {.arena = s->arena};
    for (const char *c = text; *c; c++) text_printf(&escaped, *c == '{' || *c == '}' ? "%c%c" : "%c", *c, *c);
    return make_template(s, text_string(&escaped), (ValueList){0});
}

Term *make_runtime_string(Specialiser *s, Value *object) {
    return make_template(s, "{s}", VALUES(object));
}

const char *string_text(Specialiser *s, const Term *string) {
    if (string->kind != TERM_STRING || string->leaves.count)
        fail(s, "TypeError", NULL, "expected a string that is known at compile time, not %s",
             string->kind == TERM_STRING ? "one made at run time" : describe(s, string));
    if (!strpbrk(string->text, "{}")) return string->text;
    Text text = {.arena = s->arena};
    for (const char *c = string->text; *c; c += *c == '{' || *c == '}' ? 2 : 1) text_append(&text, c, 1);
    return text_string(&text);
}

Value *string_object(Specialiser *s, const Term *string) {
    if (string->kind != TERM_STRING) fail(s, "TypeError", NULL, "expected a str, not %s", describe(s, string));
    if (streq(string->text, "{s}")) return leaf(string, 0);
    if (string->leaves.count) return build_runtime(&s->b, RT_format, string->text, string->leaves);
    const char *text = string_text(s, string);
    return const_string(s->b.module, text, strlen(text));
}

/* Each concatenation copies the template, so one that has grown long goes on at run time. */
Term *string_concat(Specialiser *s, const Term *left, const Term *right) {
    bool is_long = strlen(left->text) + strlen(right->text) > LONGEST_JOINED_STRING ||
                   left->leaves.count + right->leaves.count > MOST_STRING_WORDS;
    if (is_long && left->text[0] && right->text[0])
        return make_template(s, "{s}{s}", VALUES(string_object(s, left), string_object(s, right)));
    Term *both = make_template(s, arena_printf(s->arena, "%s%s", left->text, right->text), left->leaves);
    EACH (i, right->leaves) PUSH(s->arena, both->leaves, leaf(right, i));
    return both;
}

static Term *make_field(Specialiser *s, char letter, ValueList words, Term *spec) {
    bool is_written_out = !spec || (is_constant(spec) && !strpbrk(spec->text, "{}*"));
    const char *suffix = !spec ? "" : is_written_out ? arena_printf(s->arena, ":%s", spec->text) : ":*";
    Term *field = make_template(s, arena_printf(s->arena, "{%c%s}", letter, suffix), words);
    if (!is_written_out) PUSH(s->arena, field->leaves, string_object(s, spec));
    return field;
}

static Term *format_number(Specialiser *s, Term *number, Term *spec) {
    /* Numba prints a number by handing it to Python. */
    if (is_integer(number) || !s->at.user_rules.scalars->has_weak_scalars) number = as_python_scalars(s, number);
    if (!is_integer(number)) return make_field(s, "hfdcz"[number->dtype - AKC_FLOAT16], number->leaves, spec);
    const Value *value = leaf(number, 0);
    if (spec || !value->is_constant || number->dtype == AKC_UINT64)
        return make_field(s, dtype_kind(number->dtype), number->leaves, spec);
    if (number->dtype == AKC_BOOL) return make_string(s, value->integer ? "True" : "False");
    return make_string(s, arena_printf(s->arena, "%lld", (long long)value->integer));
}

static Term *text_of(Specialiser *s, Term *term, bool is_repr) {
    if (term->kind == TERM_NONE) return make_string(s, "None");
    Term *own = term->kind == TERM_CLASS ? class_member(s, term->class, "_repr") : NULL;
    if (own) return own;
    if (term->kind == TERM_CLASS)
        return make_string(
            s, arena_printf(s->arena, "<class '%s%s'>", term->class->own ? "__main__." : "", term->class->name));
    if (term->kind == TERM_STRING) return is_repr ? make_field(s, 'r', VALUES(string_object(s, term)), NULL) : term;
    Term *text = is_repr ? NULL : try_method(s, usable(s, term, NULL), "__str__", (Args){0});
    if (!text) text = try_method(s, usable(s, term, NULL), "__repr__", (Args){0});
    if (!text)
        unsupported(s, arena_printf(s->arena, "printing %s", describe(s, term)),
                    "print the values that it holds or gives");
    return text;
}

typedef struct {
    Term *spec;
    char conversion;
} Format;

static Term *format_case(Specialiser *s, Term *term, void *data) {
    const Format *format = data;
    if (term->kind == TERM_NONE && format->spec && !format->conversion)
        raise_error(s, "TypeError", make_string(s, "unsupported format string passed to NoneType.__format__"));
    return format_term(s, term, format->spec, format->conversion);
}

Term *format_term(Specialiser *s, Term *term, Term *spec, char conversion) {
    if (spec && spec->kind != TERM_STRING)
        fail(s, "TypeError", NULL, "a format specification must be a str, not %s", describe(s, spec));
    if (spec && !spec->text[0]) spec = NULL;
    if (term->kind == TERM_OPTIONAL) return in_both_cases(s, term, format_case, &(Format){spec, conversion});
    if (term->kind == TERM_RECORD && !conversion && class_member(s, term->class, "__format__"))
        return try_method(s, term, "__format__", ARGS(spec ? spec : make_string(s, "")));
    /* Unlike str(), format() makes a float32 a Python float first. */
    if (term->kind == TERM_NUMBER && !conversion) return format_number(s, as_python_scalars(s, term), spec);
    if (spec && !conversion && term->kind != TERM_STRING)
        fail(s, "TypeError", "format its items one by one", "%s takes no format specification", describe(s, term));
    Term *text = term->kind == TERM_NUMBER && conversion == 's' ? format_number(s, term, NULL)
                                                                : text_of(s, term, conversion && conversion != 's');
    return spec ? make_field(s, 's', VALUES(string_object(s, text)), spec) : text;
}
