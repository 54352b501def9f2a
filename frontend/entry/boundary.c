/* A call through akc.h: forms become terms over the entry's parameters, and the result becomes a form again. */
#include "frontend/entry/entry.h"

/* ---- Inwards */

static NumberType type_of(const Form *form) {
    if (form->flags & AKC_JAX) return (NumberType){(Dtype)form->dtype, DIALECT_JAX};
    Dialect typed = form->flags & AKC_DEVICE_ARRAY ? DIALECT_CUDA : DIALECT_NUMPY;
    return (NumberType){(Dtype)form->dtype, form->flags & AKC_WEAK ? DIALECT_PYTHON : typed};
}

static Term *array_pattern(Specialiser *s, const Form *form) {
    Term *array = sample_array(s, (Dtype)form->dtype, form->rank, form->is_contiguous ? LAYOUT_C : LAYOUT_ANY);
    array->dialect = type_of(form).dialect;
    for (int axis = 0; axis < form->rank && !form->is_contiguous; axis++)
        if (form->unit_axes >> axis & 1)
            array->leaves.items[2 + form->rank + axis] = build_i64(&s->b, dtype_info[form->dtype].parts);
    return generalise(s, array, false);
}

static Term *pattern_of(Specialiser *s, const Form *form);

/* What is learnt about the items must outlive a restart. */
static Term *list_pattern(Specialiser *s, const Form *form) {
    Term *items = form->count ? pattern_of(s, form->items) : NULL;
    bool is_typed = form->flags & AKC_TYPED;
    ListType **type = (ListType **)map_slot(&s->list_types, (const void *)&form, sizeof(Form *));
    ListType first = {.item = items, .likely_length = -1, .is_typed = is_typed, .is_fixed = is_typed && items};
    if (!*type) *type = arena_copy(s->arena, &first, sizeof first);
    Term list = {.kind = TERM_LIST, .list = *type};
    return generalise(s, term_with_leaves(s, list, VALUES(const_blank(s->b.module, TY_OBJECT))), false);
}

/* A tuple whose name has a dot stands for one of the library's records, with the same fields. */
static Term *as_record(Specialiser *s, const Form *form, Term *tuple) {
    const char *name = arena_string(s->arena, form->text, strcspn(form->text, " ")), *dot = strrchr(name, '.');
    if (!dot) return tuple;
    Namespace *module = library_module(s, intern_bytes(s->cx, name, (size_t)(dot - name)));
    const Term *class = module ? namespace_find(s, module, intern(s->cx, dot + 1)) : NULL;
    if (!class || class->kind != TERM_CLASS || class->class->fields.count != form->count)
        fail_usage(s, NULL, "'%s' cannot be the name of a tuple", name);
    Term *record = term_new(s, TERM_RECORD, class->class);
    record->items = tuple->items;
    return record;
}

static Term *group_pattern(Specialiser *s, const Form *form) {
    TermList items = {0}, keys = {0};
    for (int i = 0; i < form->count; i++) {
        Term *pattern = pattern_of(s, &form->items[i]);
        if (form->kind == AKC_DICT && i % 2 == 0)
            PUSH(s->arena, keys, pattern);
        else
            PUSH(s->arena, items, pattern);
    }
    if (form->kind == AKC_DICT) return make_dict(s, keys, items);
    Term *tuple = make_tuple(s, items);
    if (form->kind == AKC_LIST) tuple->flags = TUPLE_IS_LIST;
    if (!form->text) return tuple;
    tuple->text = intern(s->cx, form->text);
    return as_record(s, form, tuple);
}

/* An expression can be evaluated only once the top level has run, so it waits as a handle with no leaves. */
static Term *pattern_of(Specialiser *s, const Form *form) {
    switch (form->kind) {
    case AKC_NONE: return s->none;
    case AKC_NUMBER:
        if (form->is_constant)
            return make_number(s, type_of(form), const_int(s->b.module, dtype_info[form->dtype].type, form->integer));
        return generalise(s, sample_number(s, type_of(form)), false);
    case AKC_ARRAY: return array_pattern(s, form);
    case AKC_STRING: return generalise(s, make_string(s, form->is_constant ? form->text : ""), !form->is_constant);
    case AKC_EXPRESSION: return term_new(s, TERM_HANDLE, form->text);
    default: return is_runtime_list(form) ? list_pattern(s, form) : group_pattern(s, form);
    }
}

Term *receive_call(Specialiser *s) {
    Func *entry = s->at.unit->func;
    entry->is_decorated = s->options->entry != NULL;
    s->options->boundary->result = (Form){.kind = AKC_NONE};
    Term *passed = rebuild_from_params(s, pattern_of(s, &s->options->boundary->given), entry->body);
    EACH (i, s->user_modules) {
        const Frame *frame = s->user_modules.items[i]->frame;
        int slot = scope_slot(frame->scope, intern(s->cx, "__inputs__"));
        if (slot >= 0) write_slot(s, frame->base + slot, item(passed, PART_INPUTS));
    }
    return passed;
}

static Term *with_expressions(Specialiser *s, Term *term) {
    if (term->kind == TERM_HANDLE) {
        Frame *frame = s->at.frame;
        Term *value = option_value(s, term->text, "an argument", NULL);
        s->at.frame = frame;
        return value;
    }
    if (!term->items.count) return term;
    Term *copy = term_copy(s, term);
    EACH (i, term->items) copy->items.items[i] = with_expressions(s, item(term, i));
    return copy;
}

/* ---- Outwards */

/* Its own entries in turn, if it is a tuple, a record or a dict. */
static TermList entries_of(Specialiser *s, const Term *term) {
    if (!is_dict(term)) return term->items;
    TermList entries = {0};
    EACH (i, item(term, 0)->items) {
        PUSH(s->arena, entries, item(item(term, 0), i));
        PUSH(s->arena, entries, item(item(term, 1), i));
    }
    return entries;
}

static uint32_t flags_of(const Term *term) {
    if (is_jax(term)) return AKC_JAX;
    return term->dialect == DIALECT_PYTHON ? AKC_WEAK : term->dialect == DIALECT_CUDA ? AKC_DEVICE_ARRAY : 0;
}

typedef struct {
    Specialiser *s;
    bool is_result;
} Describer;

static Form form_of(Describer d, Term *pattern);

static Form with_items(Describer d, Form form, TermList items) {
    form.count = items.count;
    form.items = NEW_ARRAY(d.s->arena, Form, items.count);
    EACH (i, items) form.items[i] = form_of(d, items.items[i]);
    return form;
}

static Form array_form(const Term *pattern) {
    Form form = {AKC_ARRAY, (akc_dtype)pattern->dtype, flags_of(pattern), pattern->rank,
                 .is_contiguous = pattern->flags & ARRAY_CONTIGUOUS};
    for (int axis = 0; axis < form.rank; axis++)
        form.unit_axes |= (uint32_t)array_strides(pattern).items[axis]->is_constant << axis;
    return form;
}

static Form string_form(Specialiser *s, const Term *pattern) {
    const char *text = is_constant(pattern) ? string_text(s, pattern) : NULL;
    return (Form){AKC_STRING, .is_constant = text != NULL, .text = text, .length = text ? strlen(text) : 0};
}

static Form form_of(Describer d, Term *pattern) {
    Specialiser *s = d.s;
    switch (usable_or_none(s, pattern, NULL)->kind) {
    case TERM_OPTIONAL:
        if (!d.is_result)
            fail(s, "TypeError", "return a new list", "None cannot be stored in a list that the caller has passed");
        return with_items(d, (Form){AKC_NONE, .is_optional = true}, pattern->items);
    case TERM_NONE: return (Form){.kind = AKC_NONE};
    case TERM_NUMBER:
        return (Form){AKC_NUMBER, (akc_dtype)pattern->dtype, flags_of(pattern),
                      .is_constant = leaf(pattern, 0)->is_constant, .integer = leaf(pattern, 0)->integer};
    case TERM_ARRAY: return array_form(pattern);
    case TERM_STRING: return string_form(s, pattern);
    case TERM_LIST: {
        ListType *type = list_type(pattern);
        Form list = {AKC_LIST, .flags = type->is_typed ? AKC_TYPED : 0};
        return with_items(d, list, (TermList){&type->item, type->item != NULL, 0});
    }
    case TERM_TUPLE:
        if (pattern->flags & TUPLE_IS_LIST) return with_items(d, (Form){AKC_LIST, .flags = AKC_FROZEN}, pattern->items);
        return with_items(d, (Form){AKC_TUPLE, .text = pattern->text}, pattern->items);
    default: break;
    }
    if (is_dict(pattern)) return with_items(d, (Form){.kind = AKC_DICT}, entries_of(s, pattern));
    if (!d.is_result)
        return with_items(d, (Form){.kind = pattern->kind == TERM_RECORD ? AKC_TUPLE : AKC_EXPRESSION}, pattern->items);
    fail(s, "TypeError", "return numbers, strings, arrays, and tuples, lists or dicts of them",
         "a compiled function cannot hand %s back to its caller", describe(s, pattern));
}

/* A generator's items are collected at once. */
static Term *as_data(Specialiser *s, Term *term) {
    if (term->kind == TERM_GENERATOR) return call_library(s, "builtins", "list", ARGS(term));
    if (term->kind != TERM_TUPLE) return term;
    Term *copy = term_copy(s, term);
    EACH (i, term->items) copy->items.items[i] = as_data(s, usable_or_none(s, item(term, i), NULL));
    return copy;
}

/* The words are in the order of the form's items, which for a dict is not that of its term. */
static void collect_words(Specialiser *s, Term *pattern, Term *term, ValueList *words) {
    if (term->kind == TERM_OPTIONAL) {
        PUSH(s->arena, *words, leaf(term, 0));
        collect_words(s, present_part(pattern), present_part(term), words);
        return;
    }
    if (term->kind != TERM_TUPLE && !is_dict(term)) {
        fill_holes(s, pattern, term, words);
        return;
    }
    TermList patterns = entries_of(s, pattern), entries = entries_of(s, term);
    EACH (i, entries) collect_words(s, patterns.items[i], entries.items[i], words);
}

static void hand_back(Specialiser *s, Term *value, Program *program) {
    Term *pattern = generalise(s, value, true);
    s->options->boundary->result = form_of((Describer){s, true}, pattern);
    ValueList words = {0};
    collect_words(s, pattern, value, &words);
    EACH (i, words) PUSH(s->arena, program->entry->result_types, words.items[i]->type);
    build_op(&s->b, OP_YIELD, words);
}

/* ---- The call */

typedef struct {
    Term *callee, *launch;
    Args args;
    Program *program;
} Request;

static Term *find_callee(Specialiser *s) {
    Name name = intern(s->cx, s->options->entry);
    if (scope_slot(main_module(s)->frame->scope, name) < 0) chosen_function(s, name); /* which explains */
    return read_name(s, name);
}

static Args split_keywords(Specialiser *s, TermList arguments) {
    const Boundary *boundary = s->options->boundary;
    int positional = arguments.count - boundary->keyword_count;
    Args args = {.positional = {arguments.items, positional, 0}};
    for (int i = 0; i < boundary->keyword_count; i++) {
        PUSH(s->arena, args.names, intern(s->cx, boundary->keywords[i]));
        PUSH(s->arena, args.keyword, arguments.items[positional + i]);
    }
    return args;
}

static void make_call(Specialiser *s, const Request *request) {
    Term *callee = request->callee, **numbers = request->launch->items.items;
    if (request->launch->items.count) {
        Term *grid = make_tuple(s, (TermList){numbers + LAUNCH_GRID, 3, 0});
        Term *block = make_tuple(s, (TermList){numbers + LAUNCH_BLOCK, 3, 0});
        callee = get_item(s, callee, make_tuple(s, TERMS(grid, block, s->none, numbers[LAUNCH_SHARED_BYTES])));
    }
    Term *value = usable_or_none(s, call(s, callee, request->args), NULL);
    if (callee->kind == TERM_FUNCTION && !callee->scope->home) locate(s, callee->scope->def->span);
    hand_back(s, as_data(s, value), request->program);
}

/* For a stage's text, the function itself is the root, so that one which launches nothing has GPU code too. */
static void make_root(Specialiser *s, const Request *request) {
    Term *callee = request->callee;
    bool is_own = callee->kind == TERM_FUNCTION && !callee->scope->home;
    TermList arguments = is_own ? bind_arguments(s, callee, request->args) : request->args.positional;
    bool wraps = callee->kind == TERM_RECORD && class_member(s, callee->class, "_wrapped");
    Term *wrapped = wraps ? get_attribute(s, callee, intern(s->cx, "_wrapped")) : NULL;
    build_root(s, wrapped ? wrapped : callee, is_own ? NULL : callee, make_tuple(s, arguments));
}

void answer_call(Specialiser *s, Term *passed, Program *program) {
    if (!s->options->entry) return;
    s->at.rules.options = s->at.user_rules.options =
        (s->options->fast_math ? OPTION_FAST_MATH : 0) | (s->options->unchecked ? OPTION_UNCHECKED : 0);
    s->b.loc = NULL;
    if (s->options->trace) {
        build_roots(s);
        return;
    }
    Request request = {find_callee(s), item(passed, PART_LAUNCH), .program = program};
    request.args = split_keywords(s, with_expressions(s, item(passed, PART_ARGUMENTS))->items);
    if (s->options->goal == GOAL_FUNCTIONS)
        make_root(s, &request);
    else
        make_call(s, &request);
}

void describe_arguments(Specialiser *s) {
    Boundary *boundary = s->options->boundary;
    boundary->taken = form_of((Describer){s, false}, pattern_of(s, &boundary->given));
}
