/* The module _akc: what the library cannot say in Python. frontend/lib/README.md describes each name.
 * Only the library can import it, so its arguments are not checked as a user's would be. */
#include <math.h>
#include <stdlib.h>

#include "frontend/classes.h"
#include "frontend/parse.h"
#include "frontend/suggestions.h"

INTRINSIC(kind_of) {
    static const char *const names[TERM_PROBLEM + 1] = {
        [TERM_NONE] = "none",           [TERM_ELLIPSIS] = "ellipsis", [TERM_NUMBER] = "number",
        [TERM_STRING] = "str",          [TERM_TUPLE] = "tuple",       [TERM_LIST] = "list",
        [TERM_ARRAY] = "array",         [TERM_TENSOR] = "tensor",     [TERM_FUNCTION] = "function",
        [TERM_GENERATOR] = "generator", [TERM_CLASS] = "class",       [TERM_OPTIONAL] = "optional",
        [TERM_DTYPE] = "dtype"};
    const Term *term = args[0];
    if (is_object(term)) return make_string(s, "object");
    if (term->kind == TERM_RECORD) return make_string(s, term->class->name);
    Term **known = &s->kind_names[term->kind];
    return *known ? *known : (*known = make_string(s, names[term->kind] ? names[term->kind] : "other"));
}

INTRINSIC(are_identical) {
    return make_constant_bool(s, same_term(args[0], args[1]));
}

INTRINSIC(test_constant) {
    return make_constant_bool(s, is_constant(args[0]));
}

INTRINSIC(test_dialect) {
    return make_constant_bool(s, args[0]->dialect == (Dialect)variant);
}

INTRINSIC(test_flag) {
    return make_constant_bool(s, args[0]->flags & (unsigned)variant);
}

INTRINSIC(test_instance) {
    return make_constant_bool(s, args[1]->kind == TERM_CLASS && class_derives(class_of(s, args[0]), args[1]->class));
}

INTRINSIC(test_caught) {
    return make_bool(s, caught_matches(s, args[0], args[1]->class));
}

static Term *call_first(Specialiser *s, void *data) {
    Term **args = data;
    return usable_or_none(s, call(s, args[0], ARGS(args[2])), NULL);
}

INTRINSIC(either) {
    Term *value;
    return try_action(s, call_first, args, &value) ? value : call(s, args[1], ARGS(args[2]));
}

INTRINSIC(test_library_expression) {
    const Scope *scope = item(args[0], 0)->scope;
    return make_constant_bool(s, scope->home && scope->def->name[0] == '<');
}

INTRINSIC(has_member) {
    const Class *class = args[0]->kind == TERM_CLASS && variant ? args[0]->class : class_of(s, args[0]);
    return make_constant_bool(s, class_member(s, class, string_text(s, args[1])) != NULL);
}

INTRINSIC(caller_is) {
    Rules rules = s->at.user_rules;
    bool in_region = rules.options & OPTION_IN_REGION;
    return make_constant_bool(s, variant == 0   ? rules.scalars->is_strict && !in_region
                                 : variant == 1 ? !rules.scalars->has_weak_scalars
                                                : in_region);
}

INTRINSIC(describe_term) {
    return make_string(s, describe(s, args[0]));
}

INTRINSIC(refuse) {
    const char *kind = args[0]->kind == TERM_CLASS ? args[0]->class->name : NULL;
    fail(s, kind, count > 2 && args[2]->kind != TERM_NONE ? string_text(s, args[2]) : NULL, "%s",
         string_text(s, args[1]));
}

INTRINSIC(make_record) {
    Term *record = term_new(s, TERM_RECORD, args[0]->class);
    record->items = make_tuple(s, (TermList){args + 1, count - 1, 0})->items;
    return record;
}

INTRINSIC(with_option) {
    if (args[0]->kind != TERM_FUNCTION)
        fail(s, "TypeError", NULL, "this decorator needs a function, not %s", describe(s, args[0]));
    if (count > 1 && !is_constant(args[1]))
        fail(s, "TypeError", NULL, "a decorator's options must be known at compile time");
    Term *function = term_copy(s, args[0]);
    function->flags = count == 1 || is_int(truth(s, args[1]), 1) ? function->flags | (unsigned)variant
                                                                 : function->flags & ~(unsigned)variant;
    return function;
}

INTRINSIC(with_signatures) {
    Term *function = term_copy(s, args[0]);
    function->items.items[FUNCTION_SIGNATURES] = args[1];
    return function;
}

/* carrying(function, name, value): a copy that has the value with it, as a closure has its variables. */
INTRINSIC(carrying) {
    Term *function = term_copy(s, args[0]);
    function->items.items[FUNCTION_CAPTURED] =
        operate(s, OPR_ADD, make_tuple(s, TERMS(args[1], args[2])), item(function, FUNCTION_CAPTURED));
    return function;
}

INTRINSIC(carried) {
    Term *value = find_carried(args[0], args[1]->text);
    return value ? value : s->none;
}

INTRINSIC(function_doc) {
    return docstring(s, args[0]->scope->def->body);
}

INTRINSIC(function_name) {
    return make_string(s, args[0]->scope->def->name);
}

INTRINSIC(arguments_for) {
    return make_tuple(s, bind_arguments(s, args[0], arguments_from(s, args[1], count > 2 ? args[2] : NULL)));
}

typedef struct {
    Context *cx;
    Source *source;
    StmtList body;
} Parsing;

static void parse_expression(void *data) {
    Parsing *job = data;
    job->body = parse_module(job->cx, job->source);
}

/* The text becomes a library source, so that a mistake in it is reported at the user's line. */
INTRINSIC(evaluate) {
    const char *text = string_text(s, args[0]);
    Parsing job = {s->cx, NEW(s->arena, Source), {0}};
    *job.source = (Source){"<text>", text, strlen(text), true};
    if (!context_try(s->cx, parse_expression, &job) || job.body.count != 1 || job.body.items[0]->kind != STMT_EXPR)
        fail(s, "TypeError", NULL, "'%s' is not a type or a signature", text);
    return eval_in(s, library_module(s, string_text(s, args[1])), job.body.items[0]->value);
}

/* program_state([value]): one variable, for what a library module must remember. It starts as None. */
INTRINSIC(program_state) {
    Frame *frame = s->user_modules.items[0]->frame;
    Name name = intern(s->cx, "__state__");
    if (count) write_variable(s, frame, name, args[0]);
    return require_bound(s, read_slot(s, s->at.unit, frame, scope_slot(frame->scope, name)), name, true);
}

INTRINSIC(present) {
    return usable(s, args[0], NULL);
}

INTRINSIC(is_in_environment) {
    return make_constant_bool(s, getenv(string_text(s, args[0])) != NULL);
}

INTRINSIC(script_path) {
    return make_string(s, s->user_modules.items[0]->source->path);
}

INTRINSIC(call_runtime) {
    RuntimeCall call = 0;
    while (!streq(runtime_info[call].name, string_text(s, args[0]))) call++;
    ValueList values = {0};
    const char *letter = runtime_info[call].parameters;
    for (int i = 1; i < count; i++, letter += *letter != 'w')
        PUSH(s->arena, values,
             args[i]->kind == TERM_NONE ? const_blank(s->b.module, TY_BUFFER)
             : *letter == 'S'           ? string_object(s, args[i])
             : *letter == 'i'           ? as_index(s, args[i])
                                        : leaf(args[i], 0));
    Value *value = build_runtime(&s->b, call, NULL, values);
    if (value && count > 1 && args[1]->kind == TERM_ARRAY) value->op->runtime.element = dtype_info[args[1]->dtype].type;
    if (call == RT_list_remove) {
        list_type(args[1])->likely_length = -1;
        note_item_change(s, list_type(args[1]));
    }
    if (call == RT_exit) end_unreachable(s);
    switch (runtime_info[call].result[0]) {
    case 'v': return s->none;
    case 'b': return make_bool(s, value);
    case 'i': return make_int(s, value);
    case 'd': return make_number(s, (NumberType){AKC_FLOAT64, DIALECT_PYTHON}, value);
    case 'S': return make_runtime_string(s, value);
    default: return term_with_leaves(s, (Term){.kind = TERM_HANDLE}, VALUES(value));
    }
}

static Term *run_kernel(Specialiser *s, void *data) {
    Term **args = data;
    if (call_bound(s, args[0], args[3]->items)->kind != TERM_NONE)
        fail(s, "TypeError", "store the result in an array argument", "the kernel '%s' must not return a value",
             args[0]->scope->def->name);
    return s->none;
}

INTRINSIC(launch) {
    Value *sizes[6];
    for (int i = 0; i < 6; i++) sizes[i] = leaf(item(args[1 + i / 3], i % 3), 0);
    Value *dynamic_bytes = count > 4 ? as_index(s, args[4]) : build_i64(&s->b, 0);
    launch_kernel(s, (ValueList){sizes, 3, 0}, (ValueList){sizes + 3, 3, 0}, dynamic_bytes, run_kernel, args);
    return s->none;
}

INTRINSIC(thread_register) {
    return make_int(s, leaf(read_thread(s), (int)leaf(args[0], 0)->integer));
}

static const Intrinsic intrinsics[] = {
    {"kind_of", kind_of, 0},
    {"raw_kind_of", kind_of, TAKES_OPTIONALS},
    {"is_constant", test_constant, TAKES_OPTIONALS},
    {"is_weak", test_dialect, DIALECT_PYTHON},
    {"is_on_device", test_dialect, DIALECT_CUDA},
    {"is_contiguous", test_flag, ARRAY_CONTIGUOUS},
    {"is_list_display", test_flag, TUPLE_IS_LIST},
    {"is_kernel", test_flag, OPTION_KERNEL},
    {"is_instance", test_instance, 0},
    {"has_member", has_member, false},
    {"class_has_member", has_member, true},
    {"caller_is_strict", caller_is, 0},
    {"caller_is_numba", caller_is, 1},
    {"caller_is_parallel", caller_is, 2},
    {"describe", describe_term, TAKES_OPTIONALS},
    {"refuse", refuse, 0},
    {"make", make_record, TAKES_OPTIONALS},
    {"evaluate", evaluate, 0},
    {"either", either, TAKES_OPTIONALS},
    {"is_library_expression", test_library_expression, 0},
    {"primitive", with_option, OPTION_COMPILED | OPTION_PRIMITIVE},
    {"cold", with_option, OPTION_COMPILED | OPTION_PRIMITIVE | OPTION_COLD},
    {"compiled", with_option, OPTION_COMPILED},
    {"callers_rules", with_option, OPTION_CALLERS_RULES},
    {"property", with_option, OPTION_PROPERTY},
    {"takes_spread", with_option, OPTION_TAKES_SPREAD},
    {"set_jit", with_option, OPTION_JIT},
    {"set_warp", with_option, OPTION_JIT | OPTION_WARP},
    {"is_warp", test_flag, OPTION_WARP},
    {"set_kernel", with_option, OPTION_KERNEL},
    {"set_parallel", with_option, OPTION_PARALLEL},
    {"set_fast_math", with_option, OPTION_FAST_MATH},
    {"set_unchecked", with_option, OPTION_UNCHECKED},
    {"set_numpy_errors", with_option, OPTION_NUMPY_ERRORS},
    {"set_signatures", with_signatures, 0},
    {"carrying", carrying, 0},
    {"carried", carried, 0},
    {"function_doc", function_doc, TAKES_FUNCTION},
    {"function_name", function_name, TAKES_FUNCTION},
    {"bind_arguments", arguments_for, TAKES_FUNCTION},
    {"program_state", program_state, 0},
    {"present", present, 0},
    {"is_in_environment", is_in_environment, 0},
    {"are_identical", are_identical, 0},
    {"script_path", script_path, 0},
    {"caught_matches", test_caught, 0},
    {"runtime", call_runtime, 0},
    {"launch", launch, 0},
    {"thread_register", thread_register, 0},
    {NULL, NULL, 0},
};

static Term *find_constant(Specialiser *s, Name name) {
    static const struct {
        const char *name;
        Dtype dtype;
    } python_types[] = {{"python_bool", AKC_BOOL},
                        {"python_int", AKC_INT64},
                        {"python_float", AKC_FLOAT64},
                        {"python_complex", AKC_COMPLEX128}};
    for (int i = 0; i < COUNT_OF(python_types); i++)
        if (streq(name, python_types[i].name)) return make_dtype(s, python_types[i].dtype, DIALECT_PYTHON);
    for (Dtype dtype = 0; dtype < (Dtype)DTYPE_COUNT; dtype++)
        if (streq(name, dtype == AKC_BOOL ? "bool_" : dtype_info[dtype].name))
            return make_dtype(s, dtype, DIALECT_NUMPY);
    if (!streq(name, "INF") && !streq(name, "NAN")) return NULL;
    return make_number(s, (NumberType){AKC_FLOAT64, DIALECT_PYTHON},
                       const_real(s->b.module, TY_F64, name[0] == 'I' ? INFINITY : NAN));
}

Term *find_intrinsic(Specialiser *s, Name name) {
    const Intrinsic *const tables[] = {
        intrinsics,          container_intrinsics, transform_intrinsics, number_intrinsics,
        sequence_intrinsics, function_intrinsics,  array_intrinsics,     kernel_intrinsics,
        derive_intrinsics,   jax_intrinsics,       record_intrinsics,    warp_intrinsics,
        class_intrinsics,    object_intrinsics,    file_intrinsics,      suggestion_intrinsics,
        lowering_intrinsics};
    for (int i = 0; i < COUNT_OF(tables); i++)
        for (const Intrinsic *intrinsic = tables[i]; intrinsic->name; intrinsic++)
            if (streq(intrinsic->name, name)) return term_new(s, TERM_INTRINSIC, intrinsic);
    return find_constant(s, name);
}
