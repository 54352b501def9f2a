/* Reading and writing variables.
 *
 * A function that is compiled on its own cannot see its caller's SSA values, so a global or an enclosing variable that
 * it reads becomes a hidden parameter: a capture. Each call passes the current value. */
#include "frontend/specialiser.h"

Frame *frame_push(Specialiser *s, Scope *scope, Term *function) {
    Unit *unit = s->at.unit;
    Frame *frame = NEW(s->arena, Frame);
    *frame = (Frame){.scope = scope,
                     .function = function,
                     .parent = function ? function->frame : NULL,
                     .caller = s->at.frame,
                     .unit = unit,
                     .base = unit->slots.count};
    EACH (i, scope->locals) PUSH(s->arena, unit->slots, NULL);
    return frame;
}

void bind_capture(Specialiser *s, Unit *unit, Capture *capture) {
    Builder saved = s->b;
    s->b.region = unit->prologue;
    capture->value = rebuild_from_params(s, capture->pattern, unit->func->body);
    if (capture->frame && capture->value && capture->value->leaves.count && !leaf(capture->value, 0)->is_constant)
        leaf(capture->value, 0)->name = capture->frame->scope->locals.items[capture->slot];
    s->b = saved;
}

static Term *read_capture(Specialiser *s, Unit *unit, Frame *frame, int slot) {
    EACH (i, unit->captures)
        if (unit->captures.items[i].frame == frame && unit->captures.items[i].slot == slot)
            return unit->captures.items[i].value;
    if (!unit->caller)
        unsupported(s, "calling a nested function after its enclosing call has ended",
                    "return the function instead of storing it");
    Capture capture = {frame, slot, frame ? read_slot(s, unit->caller, frame, slot) : thread_pattern(s), NULL};
    bind_capture(s, unit, &capture);
    PUSH(s->arena, unit->captures, capture);
    return capture.value;
}

Term *read_slot(Specialiser *s, Unit *unit, Frame *frame, int slot) {
    if (frame->unit != unit) return read_capture(s, unit, frame, slot);
    return frame->base + slot < unit->slots.count ? unit->slots.items[frame->base + slot] : NULL;
}

Term *read_thread(Specialiser *s) {
    if (s->at.thread) return s->at.thread;
    if (!s->at.unit->caller || !(s->at.user_rules.options & OPTION_IN_REGION))
        fail(s, "RuntimeError", "launch the kernel as kernel[blocks, threads](...)",
             "there is no CUDA thread here: this code is not inside a kernel");
    return read_capture(s, s->at.unit, NULL, 0);
}

/* A closed function carries (name, value) pairs. */
static Term *find_carried(const Term *function, Name name) {
    const Term *carried = item(function, FUNCTION_CAPTURED);
    for (int i = 0; i < carried->items.count; i += 2)
        if (item(carried, i)->text == name) return item(carried, i + 1);
    return NULL;
}

typedef struct {
    Frame *frame; /* NULL if the name is not a variable */
    int slot;
    Term *term;
} Binding;

static Term *find_in_star_imports(Specialiser *s, const Namespace *module, Name name) {
    for (int i = module->star_imports.count - 1; i >= 0; i--) {
        Namespace *imported =
            map_get(&s->modules, module->star_imports.items[i], strlen(module->star_imports.items[i]));
        Term *term = name[0] == '_' ? NULL : namespace_find(s, imported, name);
        if (term && term->kind != TERM_INTRINSIC) return term;
    }
    return NULL;
}

static Term *find_builtin(Specialiser *s, Name name) {
    Term *term = namespace_find(s, library_module(s, "builtins"), name);
    return term && !in_library(s) && (name[0] == '_' || term->kind == TERM_INTRINSIC) ? NULL : term;
}

static Binding resolve(Specialiser *s, Name name) {
    const Scope *own = s->at.frame->scope;
    bool is_global = names_contain(own->globals, name);
    Term *term = NULL;
    for (Frame *frame = s->at.frame; frame && !term; frame = frame->parent) {
        if (is_global && frame->scope->def) continue;
        int slot = scope_slot(frame->scope, name);
        if (slot >= 0) return (Binding){frame, slot, NULL};
        if (frame->function) term = find_carried(frame->function, name);
        if (!term && frame->function && item(frame->function, FUNCTION_CAPTURED)->items.count &&
            frame->scope->def->name == name)
            term = frame->function;
        if (!term && frame->namespace)
            term = frame->namespace->frame ? find_in_star_imports(s, frame->namespace, name)
                                           : namespace_find(s, frame->namespace, name);
    }
    if (!term && own->home) term = namespace_find(s, own->home, name);
    return (Binding){.term = term ? term : find_builtin(s, name)};
}

Term *peek_name(Specialiser *s, Name name) {
    Binding binding = resolve(s, name);
    return binding.frame ? read_slot(s, s->at.unit, binding.frame, binding.slot) : binding.term;
}

_Noreturn static void fail_undefined(Specialiser *s, Name name) {
    Suggestion suggestion = {.word = name};
    for (const Frame *frame = s->at.frame; frame; frame = frame->parent)
        EACH (i, frame->scope->locals) suggest(&suggestion, frame->scope->locals.items[i]);
    suggest_names(&suggestion, library_module(s, "builtins"));
    fail(s, "NameError", suggestion.best ? arena_printf(s->arena, "did you mean '%s'?", suggestion.best) : NULL,
         "name '%s' is not defined", name);
}

Term *require_bound(Specialiser *s, Term *term, Name name, bool is_global) {
    if (term && term->kind != TERM_MAYBE) return usable(s, term, name);
    const char *message =
        is_global
            ? arena_printf(s->arena, "name '%s' is not defined", name)
            : arena_printf(s->arena, "cannot access local variable '%s' where it is not associated with a value", name);
    check(s, term ? leaf(term, 0) : build_bool(&s->b, false), is_global ? "NameError" : "UnboundLocalError", message,
          (ValueList){0});
    if (!term) end_path(s);
    return usable(s, item(term, 0), name);
}

Term *read_name(Specialiser *s, Name name) {
    Binding binding = resolve(s, name);
    if (!binding.frame && !binding.term) fail_undefined(s, name);
    if (!binding.frame) return require_bound(s, binding.term, name, false);
    Term *term = read_slot(s, s->at.unit, binding.frame, binding.slot);
    bool is_global = !binding.frame->scope->def;
    if (!term && is_global) term = find_in_star_imports(s, binding.frame->namespace, name);
    if (!term && is_global) term = find_builtin(s, name);
    term = require_bound(s, term, name, is_global);
    /* A generator is expanded afresh at each use, where Python would find it exhausted. */
    if (term->kind == TERM_GENERATOR && !in_library(s) && binding.frame->unit == s->at.unit)
        write_slot(s, binding.frame->base + binding.slot,
                   make_problem(s, NULL, arena_printf(s->arena, "the generator '%s' is used a second time", name),
                                "make it a list"));
    return term;
}

void write_slot(Specialiser *s, int slot, Term *value) {
    s->at.unit->slots.items[slot] = value;
    attempt_note_write(s, slot, value);
}

static void name_leaves(Term *term, Name name) {
    if (!term || term->kind == TERM_TUPLE || !term->leaves.count) return;
    if (!leaf(term, 0)->is_constant && !leaf(term, 0)->name) leaf(term, 0)->name = name;
}

void write_name(Specialiser *s, Name name, Term *value) {
    Binding binding = resolve(s, name);
    if (binding.frame && !binding.frame->scope->def && binding.frame != s->at.frame &&
        !s->at.user_rules.scalars->is_strict)
        fail(s, NULL, "return the value, or keep it in an array", "decorated code cannot rebind the global '%s'", name);
    if (!binding.frame || binding.frame->unit != s->at.unit)
        unsupported(s, arena_printf(s->arena, "rebinding '%s' from a recursive or a returned function", name),
                    "keep the value in a list or an array");
    if (!in_library(s)) {
        if (value && value->kind == TERM_STRING && !is_constant(value))
            value = make_runtime_string(s, string_object(s, value));
        name_leaves(value, name);
    }
    write_slot(s, binding.frame->base + binding.slot, value);
}

static Term *close_function(Specialiser *s, Term *function, Frame *frame, int depth);

static Term *close_term(Specialiser *s, Term *term, Frame *frame, int depth) {
    if (!term || !term->items.count) return term;
    Term *closed = term;
    EACH (i, term->items) {
        Term *part = close_term(s, item(term, i), frame, depth);
        if (part == item(term, i)) continue;
        if (closed == term) closed = term_copy(s, term);
        closed->items.items[i] = part;
    }
    return term->kind == TERM_FUNCTION && term->frame == frame ? close_function(s, closed, frame, depth) : closed;
}

static Term *close_function(Specialiser *s, Term *function, Frame *frame, int depth) {
    enum { DEEPEST = 12 };
    if (depth > DEEPEST)
        unsupported(s, "returning nested functions that call each other", "define them at the top level");
    Term *closed = term_copy(s, function), *carried = term_copy(s, item(function, FUNCTION_CAPTURED));
    EACH (i, function->scope->mentioned) {
        Name name = function->scope->mentioned.items[i];
        if (scope_slot(function->scope, name) >= 0 || find_carried(function, name)) continue;
        int slot = scope_slot(frame->scope, name);
        Term *value = slot >= 0 ? read_slot(s, s->at.unit, frame, slot) : find_carried(frame->function, name);
        if (!value) continue;
        PUSH(s->arena, carried->items, make_string(s, name));
        bool is_itself = value->kind == TERM_FUNCTION && value->scope == function->scope && value->frame == frame;
        PUSH(s->arena, carried->items, is_itself ? NULL : close_term(s, value, frame, depth + 1));
    }
    closed->frame = frame->parent;
    closed->items.items[FUNCTION_CAPTURED] = carried;
    return closed;
}

Term *close_over(Specialiser *s, Term *term, Frame *frame) {
    return close_term(s, term, frame, 0);
}
