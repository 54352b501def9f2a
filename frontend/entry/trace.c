/* A call whose arguments and results are the ports of a StableHLO function. Trees are flattened in JAX's order. */
#include "frontend/entry/trace.h"

TermList children_of(Specialiser *s, const Term *tree) {
    if (!is_dict(tree)) return tree->items;
    Term *keys = call(s, find_intrinsic(s, intern(s->cx, "sorted_constants")), ARGS(item(tree, 0)));
    TermList values = {0};
    EACH (i, keys->items)
        EACH (k, keys->items)
            if (same_term(item(keys, i), item(item(tree, 0), k))) PUSH(s->arena, values, item(item(tree, 1), k));
    return values;
}

bool is_tree(const Term *term) {
    return term->kind == TERM_TUPLE || is_dict(term);
}

Port port_for(const Term *term) {
    const DtypeInfo *info = &dtype_info[term->dtype];
    return (Port){{info->type, term->rank, info->parts}, term->kind == TERM_ARRAY, info->kind == 'u', term->leaves};
}

void require_static_shape(Specialiser *s, const Term *array) {
    int64_t size = 1;
    EACH (axis, array_shape(array)) {
        const Value *extent = array_shape(array).items[axis];
        if (!extent->is_constant)
            fail(s, "TypeError", "make the array with a shape that is written in the program",
                 "StableHLO needs the shape of each argument at compile time");
        if (__builtin_mul_overflow(size, extent->integer ? extent->integer : 1, &size) || size >> EXTENT_BITS)
            fail(s, "ValueError", NULL, "an argument has too many elements");
    }
}

static Term *with_parameters(Specialiser *s, Term *term) {
    Region *body = s->at.unit->func->body;
    if (term->kind == TERM_NUMBER)
        return is_constant(term) ? term : rebuild_from_params(s, generalise(s, term, false), body);
    if (term->kind == TERM_ARRAY) {
        require_static_shape(s, term);
        Value *buffer = region_add_param(s->b.module, body, TY_BUFFER);
        return make_array(s, number_type(term), buffer, build_i64(&s->b, 0), array_shape(term), NULL);
    }
    if (!is_tree(term) && !is_constant(term))
        fail(s, "TypeError", "pass arrays and numbers, alone or in tuples and dicts",
             "a StableHLO function cannot take %s", describe(s, term));
    Term *copy = term_copy(s, term);
    for (int i = is_dict(term); is_tree(term) && i < term->items.count; i++)
        copy->items.items[i] = with_parameters(s, item(term, i));
    return copy;
}

static void add_inputs(Specialiser *s, const Term *term, PortList *inputs) {
    if (term->kind == TERM_ARRAY || (term->kind == TERM_NUMBER && !is_constant(term)))
        PUSH(s->arena, *inputs, port_for(term));
    TermList children = is_tree(term) ? children_of(s, term) : (TermList){0};
    EACH (i, children) add_inputs(s, children.items[i], inputs);
}

void add_outputs(Specialiser *s, Term *term, PortList *outputs, ValueList *words) {
    if (is_tree(usable(s, term, NULL))) {
        TermList children = children_of(s, term);
        EACH (i, children) add_outputs(s, children.items[i], outputs, words);
    } else if (term->kind == TERM_NUMBER || term->kind == TERM_ARRAY) {
        if (term->dialect == DIALECT_PYTHON && imports_jax(s))
            term = cast(s, term, promote_jax(s, number_type(term), number_type(term)));
        PUSH(s->arena, *outputs, port_for(term));
        EACH (i, term->leaves) PUSH(s->arena, *words, leaf(term, i));
    } else if (term->kind != TERM_NONE) {
        if (term->kind == TERM_LIST) retry_as_static(s, list_type(term));
        fail(s, "TypeError", "return arrays and numbers, alone or in tuples and dicts",
             "a StableHLO function cannot return %s", describe(s, term));
    }
}

typedef struct {
    Term *callee;
    Args args;
    Traced *traced;
} Call;

/* A plain function is expanded, so that it sees the shapes. A decorated one keeps the type of a number that it returns.
 */
static Term *result_of(Specialiser *s, const Call *job) {
    Term *callee = job->callee;
    s->at.user_rules.options |= OPTION_OPTIMISED;
    if (callee->kind != TERM_FUNCTION) return call(s, callee, job->args);
    if (callee->flags & OPTION_KERNEL)
        fail(s, "TypeError", "emit a function that returns its results", "a kernel cannot be a StableHLO function");
    if (callee->flags & OPTION_JIT) s->at.user_rules.scalars = &numba_rules;
    bool is_plain = !callee->flags && !callee->scope->first_yield && !callee->scope->def->is_async;
    return is_plain ? expand(s, callee, bind_arguments(s, callee, job->args), NULL) : call(s, callee, job->args);
}

static Term *call_and_return(Specialiser *s, void *data) {
    const Call *job = data;
    ValueList words = {0};
    add_outputs(s, result_of(s, job), &job->traced->outputs, &words);
    Func *fn = s->at.unit->func;
    EACH (i, words) PUSH(s->arena, fn->result_types, words.items[i]->type);
    build_op(&s->b, OP_YIELD, words);
    return s->none;
}

void trace_call(Specialiser *s, Term *callee, Args args, Traced *traced) {
    *traced = (Traced){traced->name, s->b.loc, s->at.unit->func, {0}, {0}};
    TermList names = {0};
    EACH (i, args.names) PUSH(s->arena, names, make_string(s, args.names.items[i]));
    Term *all =
        with_parameters(s, make_tuple(s, TERMS(make_tuple(s, args.positional), make_dict(s, names, args.keyword))));
    add_inputs(s, all, &traced->inputs);
    run_path(s, call_and_return, &(Call){callee, arguments_from(s, item(all, 0), item(all, 1)), traced});
}
