/* --emit=obj, header and shared: gives each version of each chosen function an entry that C can call.
 *
 * The top level runs once. It gives, as its results, the values of the globals that the functions use; the runtime
 * keeps them, and passes them to each entry after its arguments. */
#include "frontend/entry/entry.h"

typedef struct {
    Specialiser *s;
    const Offer *offer;
    Export export;
    ValueList state;
} Job;

/* ---- Slots */

static void add_slot(Job *job, const char *name, AkcSlotKind kind, Dtype dtype, int rank, bool is_result) {
    PUSH(job->s->arena, job->export.slots, (AkcSlot){name, (int32_t)kind, (int32_t)dtype, rank, is_result});
}

static void add_number(Job *job, const char *name, Dtype dtype, bool is_result) {
    if (dtype_info[dtype].parts == 1) {
        add_slot(job, name, AKC_SLOT_NUMBER, dtype, 0, is_result);
        return;
    }
    Dtype part = dtype == AKC_COMPLEX64 ? AKC_FLOAT32 : AKC_FLOAT64;
    add_slot(job, arena_printf(job->s->arena, "%s_real", name), AKC_SLOT_NUMBER, part, 0, is_result);
    add_slot(job, arena_printf(job->s->arena, "%s_imag", name), AKC_SLOT_NUMBER, part, 0, is_result);
}

static AkcSlotKind layout_of(const Term *pattern) {
    if (pattern->flags & ARRAY_CONTIGUOUS) return AKC_SLOT_C_ARRAY;
    return pattern->rank && array_strides(pattern).items[0]->is_constant ? AKC_SLOT_FORTRAN_ARRAY : AKC_SLOT_ARRAY;
}

static const char *item_name(Specialiser *s, const char *name, int index) {
    return arena_printf(s->arena, "%s_%d", name, index);
}

/* What is constant, such as None or a dtype, is compiled in. */
static void add_argument(Job *job, const char *name, Term *pattern) {
    Specialiser *s = job->s;
    ValueList holes = {0};
    list_holes(s, pattern, &holes);
    if (pattern->kind == TERM_NUMBER)
        add_number(job, name, pattern->dtype, false);
    else if (pattern->kind == TERM_ARRAY)
        add_slot(job, name, layout_of(pattern), pattern->dtype, pattern->rank, false);
    else if (pattern->kind == TERM_TUPLE)
        EACH (i, pattern->items) add_argument(job, item_name(s, name, i), item(pattern, i));
    else if (holes.count)
        fail(s, "TypeError", "give it a number, an array or a tuple, with --entry and --sig",
             "C cannot pass %s for '%s'", describe(s, pattern), name);
}

static void add_result(Job *job, const char *name, Term *value, ValueList *words) {
    Specialiser *s = job->s;
    value = usable(s, value, NULL);
    if (value->kind == TERM_ARRAY && !value->rank) value = load_element(s, value, leaf(value, 1));
    if (value->kind == TERM_NUMBER)
        add_number(job, name, value->dtype, true);
    else if (value->kind == TERM_ARRAY)
        add_slot(job, name, AKC_SLOT_ARRAY, value->dtype, value->rank, true);
    else if (value->kind == TERM_TUPLE)
        EACH (i, value->items) add_result(job, item_name(s, name, i), item(value, i), words);
    else if (value->kind != TERM_NONE)
        fail(s, "TypeError", "return numbers, arrays, or tuples of them", "C cannot take %s as a result",
             describe(s, value));
    EACH (i, value->leaves) PUSH(s->arena, *words, leaf(value, i));
}

/* A gufunc also takes its outputs, so a wrapper may have more arguments than its def has parameters. */
static const char *parameter_name(Specialiser *s, const FunctionDef *def, int position) {
    return position < def->params.count ? def->params.items[position].name : item_name(s, "argument", position);
}

static void add_arguments(Job *job, const Term *patterns, bool is_kernel) {
    Specialiser *s = job->s;
    const FunctionDef *def = job->offer->chosen.function->scope->def;
    Text outline = {.arena = s->arena};
    text_printf(&outline, "%s(", def->name);
    if (is_kernel) add_slot(job, "launch", AKC_SLOT_LAUNCH, AKC_INT64, 0, false);
    EACH (i, job->offer->arguments->items) {
        const char *name = parameter_name(s, def, i);
        add_argument(job, name, item(patterns, i + is_kernel));
        text_printf(&outline, "%s%s: %s", i ? ", " : "", name, signature_text(s, item(patterns, i + is_kernel)));
    }
    text_puts(&outline, ")");
    job->export.outline = text_string(&outline);
}

/* ---- Entries */

static Term *with_launch_sizes(Specialiser *s, const Term *arguments) {
    TermList sizes = {0}, all = {0};
    for (int i = 0; i < AKC_LAUNCH_WORDS; i++) PUSH(s->arena, sizes, make_constant_int(s, 1));
    PUSH(s->arena, all, make_tuple(s, sizes));
    EACH (i, arguments->items) PUSH(s->arena, all, item(arguments, i));
    return make_tuple(s, all);
}

static void yield_from(Specialiser *s, Func *fn, ValueList words) {
    EACH (i, words) PUSH(s->arena, fn->result_types, words.items[i]->type);
    build_op(&s->b, OP_YIELD, words);
}

/* The unit takes what its closure carries, then the arguments, and then its captures. */
static void build_entry(Job *job, const Unit *unit, int carried) {
    Specialiser *s = job->s;
    Func *entry = func_new(s->b.module, arena_printf(s->arena, "export_%s", job->export.name), s->b.loc);
    entry->kind = FUNC_ENTRY;
    ValueList inner = unit->func->body->params;
    ValueList passed = {NEW_ARRAY(s->arena, Value *, inner.count), inner.count, 0};
    int arguments = inner.count - job->state.count;
    EACH (i, inner) {
        int k = i < arguments ? carried + i : i < arguments + carried ? i - arguments : i;
        passed.items[k] = region_add_param(s->b.module, entry->body, inner.items[k]->type);
    }
    Builder outer = s->b;
    s->b = (Builder){.module = outer.module, .region = entry->body};
    ValueList results = build_call(&s->b, unit->func, passed)->results, words = {0};
    s->b.loc = outer.loc;
    if (unit->result) add_result(job, "result", rebuild(s, unit->result, &results), &words);
    yield_from(s, entry, words);
    s->b = outer;
    entry->is_root = entry->is_decorated = entry->is_optimised = true;
    job->export.entry = entry;
}

static Term *export_version(Specialiser *s, void *data) {
    Job *job = data;
    Chosen chosen = job->offer->chosen;
    bool is_kernel = chosen.function->flags & OPTION_KERNEL;
    Term *samples = job->offer->arguments, *callee = chosen.wrapper ? chosen.wrapper : chosen.function;
    Term *arguments = call_library(s, "_exports", "flattened", ARGS(samples, make_constant_bool(s, false)));
    Term *caller = is_kernel ? call_library(s, "_exports", "launcher_of",
                                            ARGS(callee, samples, warp_launch_shape(s, chosen.function->scope->def)))
                             : call_library(s, "_exports", "caller_of", ARGS(callee, samples));
    if (is_kernel) arguments = with_launch_sizes(s, arguments);
    /* Called from Python, a float32 result would become a float. */
    Rules rules = s->at.user_rules;
    if (!chosen.wrapper && !is_kernel) s->at.user_rules = callee_rules(s, chosen.function);
    const Unit *unit = unit_for(s, caller, TERMS(arguments));
    s->at.user_rules = rules;
    add_arguments(job, unit->patterns.items[1], is_kernel);
    fill_holes(s, unit->patterns.items[0], caller, &job->state);
    int carried = job->state.count;
    EACH (i, unit->captures) {
        const Capture *capture = &unit->captures.items[i];
        Term *value = capture->frame ? read_slot(s, s->at.unit, capture->frame, capture->slot) : read_thread(s);
        fill_holes(s, capture->pattern, value, &job->state);
    }
    build_entry(job, unit, carried);
    return s->none;
}

/* ---- The library */

static const char *kinds_of(Specialiser *s, ValueList state) {
    Text kinds = {.arena = s->arena};
    EACH (i, state) {
        Type type = state.items[i]->type;
        text_puts(&kinds, type == TY_BUFFER ? "b" : type_is_reference(type) ? "o" : "-");
    }
    return text_string(&kinds);
}

void build_exports(Specialiser *s, OfferList offers, Text *notes) {
    Exports *exports = s->options->exports;
    *exports = (Exports){0};
    FuncList funcs = s->b.module->funcs;
    EACH (i, funcs) funcs.items[i]->is_root = funcs.items[i]->is_rule;
    ValueList state = {0};
    Diag first_excuse = {0};
    EACH (i, offers) {
        const FunctionDef *def = offers.items[i].chosen.function->scope->def;
        Job job = {s, &offers.items[i], .export = {.name = offers.items[i].name, .span = def->span}};
        Term *ignored;
        locate(s, def->span);
        if (!try_action(s, export_version, &job, &ignored)) {
            if (s->must_restart || s->cx->diag.status != STATUS_ERROR) diag_raise(s->cx);
            if (!first_excuse.message) first_excuse = s->cx->diag;
            span_print_position(notes, def->span);
            text_printf(notes, ": note: leaving out '%s': %s\n", def->name, s->cx->diag.message);
            continue;
        }
        job.export.first_state = state.count;
        job.export.state_count = job.state.count;
        EACH (k, job.state) PUSH(s->arena, state, job.state.items[k]);
        PUSH(s->arena, exports->functions, job.export);
    }
    if (!exports->functions.count && first_excuse.message) {
        s->cx->diag = first_excuse;
        diag_raise(s->cx);
    }
    exports->state_kinds = kinds_of(s, state);
    exports->script = s->at.unit->func;
    s->at.unit->func->is_root = true;
    yield_from(s, s->at.unit->func, state);
}
