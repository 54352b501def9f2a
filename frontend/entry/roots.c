/* --emit: makes each chosen function a root of the module.
 *
 * Callers are compiled before their helpers, which then take the types that they were given. A helper that cannot be
 * compiled apart from its caller is left out with a note; its code is in the caller all the same. */
#include "frontend/entry/trace.h"

typedef struct {
    Term *function, *wrapper;
    bool is_visited, is_compiled;
    Name name;
    TermList versions;
} Root;

typedef struct {
    Inference inference;
    VEC(Root) roots;
    const Root *signed_root; /* the one that --sig describes */
    int compiled_count;
    Diag first_excuse; /* why the first function that was left out was */
} Roots;

/* ---- One version of one function */

typedef struct {
    Term *function;
    Term *arguments;
    const Term *result_type; /* that its signature declares, or NULL */
    bool has_thread;
    Term *wrapper; /* the ufunc or the stencil that takes the arguments, or NULL */
    Name name;     /* that the file gives it, or NULL */
} Version;

static Unit *launcher_for(Specialiser *s, const Version *version) {
    if (version->function->flags & OPTION_WARP) return warp_launcher(s, version->function, version->arguments);
    Term *one = make_constant_int(s, 1), *sizes = make_tuple(s, TERMS(one, one, one));
    Term *launcher = library_name(s, "numba.cuda._launch", "run");
    return unit_for(s, launcher, TERMS(version->function, sizes, sizes, version->arguments, make_constant_int(s, 0)));
}

/* A signature's result type is applied by the caller, so the root has to be one. */
static Func *with_result_type(Specialiser *s, const Unit *unit, const Term *type) {
    Term *given = unit->result;
    if (!given || given->kind != TERM_NUMBER || type->kind != TERM_DTYPE || given->dtype == type->dtype)
        return unit->func;
    Func *fn = func_new(s->b.module, unit->patterns.items[0]->scope->def->name, unit->func->loc);
    fn->is_decorated = true;
    Builder outer = s->b;
    s->b = (Builder){.module = outer.module, .region = fn->body, .loc = fn->loc};
    EACH (i, unit->func->body->params) {
        const Value *inner = param(unit->func->body, i);
        region_add_param(outer.module, fn->body, inner->type)->name = inner->name;
    }
    ValueList results = build_call(&s->b, unit->func, fn->body->params)->results;
    ValueList converted = cast(s, rebuild(s, given, &results), number_type(type))->leaves;
    build_op(&s->b, OP_YIELD, converted);
    EACH (i, converted) PUSH(s->arena, fn->result_types, converted.items[i]->type);
    s->b = outer;
    return fn;
}

/* A version that some caller needed may have taken the function's own name first. */
static void claim_name(Module *module, Func *root, const char *name) {
    EACH (i, module->funcs) {
        Func *other = module->funcs.items[i];
        if (other->is_root || !streq(other->name, name)) continue;
        const char *plain = other->name;
        other->name = root->name;
        root->name = plain;
        return;
    }
}

static Term *compile_version(Specialiser *s, void *data) {
    const Version *version = data;
    if (!version->wrapper && (version->function->flags & OPTION_KERNEL)) {
        launcher_for(s, version)->func->is_root = true;
        return s->none;
    }
    if (is_transformed(s, version->wrapper)) {
        Name name = version->name ? version->name : version->function->scope->def->name;
        Func *root = transformed_root(s, (Chosen){version->function, version->wrapper}, version->arguments, name);
        root->is_root = true;
        claim_name(s->b.module, root, name);
        return s->none;
    }
    if (version->wrapper) {
        Term *caller = call_library(s, "numba._wrappers", "caller_of", ARGS(version->wrapper));
        unit_for(s, caller, TERMS(version->function, version->arguments))->func->is_root = true;
        return s->none;
    }
    if (version->has_thread) {
        s->at.thread = thread_pattern(s);
        s->at.user_rules.options |= OPTION_IN_REGION;
    }
    const Unit *unit = unit_for(s, version->function, version->arguments->items);
    if (unit->result) usable_or_none(s, unit->result, NULL);
    Func *root = version->result_type ? with_result_type(s, unit, version->result_type) : unit->func;
    root->is_root = true;
    claim_name(s->b.module, root, version->function->scope->def->name);
    return s->none;
}

static bool is_device_function(const FunctionDef *def) {
    EACH (i, def->decorators) {
        const Expr *decorator = def->decorators.items[i];
        if (decorator->kind != EXPR_CALL) continue;
        EACH (k, decorator->call.keywords) {
            Name keyword = decorator->call.keywords.items[k].name;
            if (keyword && streq(keyword, "device")) return true;
        }
    }
    return false;
}

/* Any function may turn out to ask for its CUDA thread. */
static bool try_version(Specialiser *s, Version version) {
    Term *ignored;
    if (try_action(s, compile_version, &version, &ignored)) return true;
    if (version.has_thread || s->must_restart || (version.function->flags & OPTION_KERNEL)) return false;
    version.has_thread = true;
    return try_action(s, compile_version, &version, &ignored);
}

void build_root(Specialiser *s, Term *function, Term *wrapper, Term *arguments) {
    if (!try_version(s, (Version){function, arguments, .wrapper = wrapper})) diag_raise(s->cx);
}

/* ---- The chosen functions */

static const FunctionDef *def_of(const Root *root) {
    return root->function->scope->def;
}

static bool mentions(const Root *caller, const Root *helper) {
    const Scope *scope = caller->function->scope;
    Name name = def_of(helper)->name;
    return caller != helper && names_contain(scope->mentioned, name) && scope_slot(scope, name) < 0;
}

static bool is_helper(const Roots *all, const Root *root, bool of_compiled) {
    EACH (i, all->roots)
        if (mentions(&all->roots.items[i], root) && (all->roots.items[i].is_compiled || !of_compiled)) return true;
    return false;
}

/* The context's diagnostic says why. */
static void leave_out(Roots *all, const Root *root) {
    Context *cx = all->inference.s->cx;
    if (!all->first_excuse.message) all->first_excuse = cx->diag;
    span_print_position(&all->inference.notes, def_of(root)->span);
    text_printf(&all->inference.notes, ": note: leaving out '%s': %s\n", def_of(root)->name, cx->diag.message);
}

/* Host code that needs a Python package is no reason to refuse the functions beside it. */
static bool is_excusable(const Roots *all, const Root *root) {
    const Specialiser *s = all->inference.s;
    const char *kind = s->cx->diag.kind;
    bool needs_package = kind && streq(kind, "ModuleNotFoundError") && !(root->function->flags & OPTION_JIT);
    return !s->must_restart && (needs_package || is_helper(all, root, true));
}

/* A wrapped function takes elements or rows, and its wrapper whole arrays of them. */
static TermList whole_versions(Specialiser *s, Term *wrapper, TermList versions) {
    EACH (i, versions) {
        Term *types = try_method(s, wrapper, "_whole_types", (Args){.positional = versions.items[i]->items});
        versions.items[i] = sample_of_type(s, types);
    }
    return versions;
}

static TermList versions_of(Roots *all, const Root *root, const char *signature) {
    Specialiser *s = all->inference.s;
    if (root->function->flags & OPTION_WARP) return warp_versions(s, root->function, signature);
    if (is_transformed(s, root->wrapper))
        return transformed_versions(&all->inference, (Chosen){root->function, root->wrapper}, signature);
    if (!root->wrapper) return infer_arguments(&all->inference, root->function, signature);
    if (!signature) return whole_versions(s, root->wrapper, infer_arguments(&all->inference, root->function, NULL));
    TermList given;
    if (!parse_signature(s, signature, &given)) diag_raise(s->cx);
    bool has_array = false;
    EACH (i, given) has_array |= given.items[i]->kind == TERM_ARRAY;
    TermList versions = make_tuple(s, TERMS(make_tuple(s, given)))->items;
    return has_array ? versions : whole_versions(s, root->wrapper, versions);
}

static bool compile_versions(Specialiser *s, const Root *root, TermList versions, bool is_declared) {
    enum { SIGNATURE_RESULT = 0 };
    Term *function = root->function;
    EACH (i, versions) {
        Version version = {function,      versions.items[i], NULL, is_device_function(function->scope->def),
                           root->wrapper, root->name};
        if (is_declared) version.result_type = item(item(item(function, FUNCTION_SIGNATURES), i), SIGNATURE_RESULT);
        if (!try_version(s, version)) return false;
    }
    return true;
}

static bool try_inferred(Roots *all, Root *root, const char *signature, const char *earlier_notes) {
    Inference *inference = &all->inference;
    bool is_declared = !signature && item(root->function, FUNCTION_SIGNATURES)->kind == TERM_TUPLE;
    inference->notes = (Text){.arena = inference->s->arena};
    text_puts(&inference->notes, earlier_notes);
    root->versions = versions_of(all, root, signature);
    return root->is_compiled =
               root->versions.count && compile_versions(inference->s, root, root->versions, is_declared);
}

/* A JAX function whose types are guessed takes vectors if it can, else numbers, else matrices. Under a transformation
 * they may have to be guessed even though the file calls the function, since that call may not be this one. */
static void infer_and_compile(Roots *all, Root *root, const char *signature) {
    Inference *inference = &all->inference;
    Specialiser *s = inference->s;
    const char *notes = arena_printf(s->arena, "%s", text_string(&inference->notes));
    inference->jax_rank = jax_ranks[0];
    inference->has_used_jax_rank = false;
    if (try_inferred(all, root, signature, notes) || signature) return;
    Diag first = s->cx->diag;
    Text first_notes = inference->notes;
    TermList first_versions = root->versions;
    bool has_guessed = inference->has_used_jax_rank, tries_others = has_guessed || is_transformed(s, root->wrapper);
    inference->ignores_calls = true;
    for (int i = has_guessed; tries_others && !s->must_restart && i < JAX_RANK_COUNT; i++) {
        inference->jax_rank = jax_ranks[i];
        tries_others = !try_inferred(all, root, NULL, notes);
    }
    inference->ignores_calls = false;
    if (root->is_compiled) return;
    s->cx->diag = first;
    inference->notes = first_notes;
    root->versions = first_versions;
}

static void compile_root(Roots *all, Root *root) {
    Specialiser *s = all->inference.s;
    if (root->is_visited) return;
    root->is_visited = true;
    EACH (i, all->roots)
        if (mentions(&all->roots.items[i], root)) compile_root(all, &all->roots.items[i]);
    locate(s, def_of(root)->span);
    const char *signature = root == all->signed_root ? s->options->signature : NULL;
    infer_and_compile(all, root, signature);
    all->compiled_count += root->is_compiled;
    if (root->is_compiled)
        describe_interface(s, s->options->interface, root->function,
                           (Args){.positional = root->versions.items[0]->items});
    if (root->is_compiled) return;
    if (root->wrapper && !s->cx->diag.loc.span.source) s->cx->diag.loc = *s->b.loc;
    if (root->versions.count && !is_excusable(all, root)) diag_raise(s->cx);
    leave_out(all, root);
}

/* --sig is for the one function that no other calls. */
static const Root *find_signed_root(const Roots *all) {
    Specialiser *s = all->inference.s;
    const Root *found = NULL;
    EACH (i, all->roots) {
        const Root *root = &all->roots.items[i];
        if (is_helper(all, root, false)) continue;
        if (found)
            fail_usage(s, "name one with --entry", "--sig could be for '%s' or for '%s'", def_of(found)->name,
                       def_of(root)->name);
        found = root;
    }
    if (!found) fail_usage(s, "name one with --entry", "it is not clear which function --sig is for");
    return found;
}

static void export_roots(Roots *all) {
    Specialiser *s = all->inference.s;
    OfferList offers = {0};
    EACH (i, all->roots) {
        const Root *root = &all->roots.items[i];
        if (!root->is_compiled || is_device_function(def_of(root))) continue;
        EACH (k, root->versions)
            PUSH(s->arena, offers, (Offer){root->name, {root->function, root->wrapper}, root->versions.items[k]});
    }
    build_exports(s, offers, &all->inference.notes);
}

/* A helper is part of its caller's text. */
static void trace_root(Roots *all) {
    Trace *trace = all->inference.s->options->trace;
    const Root *found = NULL;
    trace->count = 0;
    EACH (i, all->roots)
        if (!is_helper(all, &all->roots.items[i], false) && trace->count++ == trace->index)
            found = &all->roots.items[i];
    if (found) trace_chosen(&all->inference, (Chosen){found->function, found->wrapper}, found->name);
}

static void compile_roots(void *data) {
    Roots *all = data;
    Specialiser *s = all->inference.s;
    NameList names = chosen_functions(s);
    EACH (i, names) {
        Chosen chosen = chosen_function(s, names.items[i]);
        if (chosen.function)
            PUSH(s->arena, all->roots,
                 (Root){.function = chosen.function, .wrapper = chosen.wrapper, .name = names.items[i]});
    }
    if (s->options->signature) all->signed_root = find_signed_root(all);
    if (s->options->trace) {
        trace_root(all);
        return;
    }
    EACH (i, all->roots) compile_root(all, &all->roots.items[i]);
    if (s->options->exports) export_roots(all);
}

/* The notes are shown with an error too, since a wrong guess may be its cause. */
void build_roots(Specialiser *s) {
    Roots all = {.inference = {.s = s, .notes = {.arena = s->arena}}};
    bool has_succeeded = context_try(s->cx, compile_roots, &all);
    if (has_succeeded && !all.compiled_count && all.first_excuse.message) {
        s->cx->diag = all.first_excuse;
        diag_raise(s->cx);
    }
    if (!s->must_restart) text_puts(&s->cx->notes, text_string(&all.inference.notes));
    if (!has_succeeded) diag_raise(s->cx);
}
