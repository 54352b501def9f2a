/* Reading and writing variables.
 *
 * A function that is compiled on its own cannot see its caller's SSA values, so a global or an enclosing variable that
 * it reads becomes a hidden parameter: a capture. Each call passes the current value.
 *
 * A function that rebinds such a variable is expanded in place instead. A recursive or a returned one cannot be, so the
 * variable moves to a box, which is a list of at most one item, and the program is specialised again. */
#include "frontend/classes.h"
#include "frontend/suggestions.h"

Frame *frame_push(Specialiser *s, Scope *scope, Term *function) {
    Unit *unit = s->at.unit;
    Frame *frame = NEW(s->arena, Frame);
    *frame = (Frame){.scope = scope,
                     .function = function,
                     .parent = function ? function->frame : NULL,
                     .caller = s->at.frame,
                     .unit = unit,
                     .base = unit->slots.count,
                     .scalars = s->at.rules.scalars};
    unit->owners.count = unit->slots.count;
    EACH (i, scope->locals) {
        set_slot_term(s, unit->slots.count++, NULL);
        PUSH(s->arena, unit->owners, frame);
    }
    return frame;
}

int push_temporaries(Specialiser *s, int count) {
    Scope *scope = NEW(s->arena, Scope);
    for (int i = 0; i < count; i++) PUSH(s->arena, scope->locals, intern(s->cx, "<temporary>"));
    return frame_push(s, scope, NULL)->base;
}

bool is_box(const Term *term) {
    return term && term->kind == TERM_LIST && term->flags == LIST_IS_BOX;
}

Term *make_box(Specialiser *s, const void *site, const char *role) {
    Term *box = make_storage(s, site, role);
    box->flags = LIST_IS_BOX;
    return box;
}

void fill_box(Specialiser *s, Term *box, Term *value) {
    build_runtime(&s->b, RT_list_remove, NULL, VALUES(leaf(box, 0), build_i64(&s->b, 0), list_length(s, box)));
    if (value) list_store(s, box, build_i64(&s->b, -1), usable_or_none(s, value, NULL), true);
}

void box_variables(Specialiser *s) {
    const Frame *frame = s->at.frame;
    EACH (i, frame->scope->boxed) {
        Name name = frame->scope->boxed.items[i];
        int slot = frame->base + scope_slot(frame->scope, name);
        Term *box = make_box(s, name, arena_printf(s->arena, "the variable '%s'", name));
        fill_box(s, box, slot_term(s, slot));
        write_slot(s, slot, box);
    }
}

/* The nearest scope, from this one outwards, that binds a name. */
static Scope *binding_scope(Scope *scope, Name name) {
    while (scope && scope_slot(scope, name) < 0) scope = scope->enclosing;
    return scope;
}

void exec_declaration(Specialiser *s, const Stmt *stmt) {
    Scope *own = s->at.frame->scope;
    for (int i = 0; own->def && i < stmt->names.count; i++) {
        Name name = stmt->names.items[i];
        const Scope *owner = binding_scope(own, name);
        if (owner == own)
            fail(s, "SyntaxError", NULL, "name '%s' is a parameter, or is assigned before this declaration", name);
        if (stmt->kind == STMT_NONLOCAL && !(owner && owner->def))
            fail(s, "SyntaxError", owner ? "use `global` for a variable of the top level" : NULL,
                 "no binding for nonlocal '%s' found", name);
    }
}

void bind_capture(Specialiser *s, Unit *unit, Capture *capture) {
    Builder saved = s->b;
    s->b.region = unit->prologue;
    capture->value = rebuild_from_params(s, capture->pattern, unit->func->body);
    if (capture->frame && capture->value && capture->value->leaves.count && !leaf(capture->value, 0)->is_constant)
        leaf(capture->value, 0)->name = capture->frame->scope->locals.items[capture->slot];
    s->b = saved;
}

_Noreturn static void refuse_ended_frame(Specialiser *s) {
    unsupported(s, "calling a nested function after its enclosing call has ended",
                "return the function instead of storing it");
}

static Term *read_capture(Specialiser *s, Unit *unit, Frame *frame, int slot) {
    EACH (i, unit->captures)
        if (unit->captures.items[i].frame == frame && unit->captures.items[i].slot == slot)
            return unit->captures.items[i].value;
    if (!unit->caller) refuse_ended_frame(s);
    Capture capture = {frame, slot, frame ? read_slot(s, unit->caller, frame, slot) : thread_pattern(s), NULL};
    bind_capture(s, unit, &capture);
    PUSH(s->arena, unit->captures, capture);
    return capture.value;
}

Term *read_slot(Specialiser *s, Unit *unit, Frame *frame, int slot) {
    if (frame->has_ended) refuse_ended_frame(s);
    if (frame->unit != unit) return read_capture(s, unit, frame, slot);
    return frame->base + slot < unit->slots.count ? slots_get(unit->slots, frame->base + slot) : NULL;
}

Term *read_thread(Specialiser *s) {
    if (s->at.thread) return s->at.thread;
    if (!s->at.unit->caller || !(s->at.user_rules.options & OPTION_IN_REGION))
        fail(s, "RuntimeError", "launch the kernel as kernel[blocks, threads](...)",
             "there is no CUDA thread here: this code is not inside a kernel");
    return read_capture(s, s->at.unit, NULL, 0);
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
    if (!s->builtins) s->builtins = library_module(s, "builtins");
    Term *term = namespace_find(s, s->builtins, name);
    if (!term || in_library(s)) return term;
    if (streq(name, "property")) return library_name(s, "_classes", "Property");
    return name[0] == '_' || term->kind == TERM_INTRINSIC ? NULL : term;
}

/* In the body of a class, the variable of the member with this name. A read falls back on the name itself. */
static Name in_class_body(Specialiser *s, Name name, bool is_read) {
    Frame *frame = s->at.frame;
    if (!frame->defining || !names_contain(frame->defining->own->members, name)) return name;
    Name variable = member_variable(s, frame->defining->own->stmt, name);
    return is_read && !read_slot(s, s->at.unit, frame, scope_slot(frame->scope, variable)) ? name : variable;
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
        if (!term && frame->namespace)
            term = frame->namespace->frame ? find_in_star_imports(s, frame->namespace, name)
                                           : namespace_find(s, frame->namespace, name);
    }
    if (!term && own->home) term = namespace_find(s, own->home, name);
    return (Binding){.term = term ? term : find_builtin(s, name)};
}

Term *peek_name(Specialiser *s, Name name) {
    Binding binding = resolve(s, in_class_body(s, name, true));
    return binding.frame ? read_slot(s, s->at.unit, binding.frame, binding.slot) : binding.term;
}

Term *require_bound(Specialiser *s, Term *term, Name name, bool is_global) {
    if (term && term->kind != TERM_MAYBE && !is_box(term)) return usable_or_none(s, term, name);
    const char *message =
        is_global
            ? arena_printf(s->arena, "name '%s' is not defined", name)
            : arena_printf(s->arena, "cannot access local variable '%s' where it is not associated with a value", name);
    if (names_contain(s->retyped_names, name))
        message = arena_printf(
            s->arena, "%s, since the loop that changes its type did not run; give it that type before the loop",
            message);
    Value *is_bound = !term          ? build_bool(&s->b, false)
                      : is_box(term) ? truth(s, make_int(s, list_length(s, term)))
                                     : leaf(term, 0);
    check(s, is_bound, is_global ? "NameError" : "UnboundLocalError", message, (ValueList){0});
    if (!term) end_path(s);
    return is_box(term) ? list_load(s, term, build_i64(&s->b, 0)) : require_bound(s, item(term, 0), name, is_global);
}

/* A generator is expanded afresh at each use, where Python would find it exhausted. */
static void use_up(Specialiser *s, Binding binding, Name name) {
    if (!binding.frame || binding.frame->unit != s->at.unit)
        unsupported(s, arena_printf(s->arena, "using the generator '%s' from a recursive or a returned function", name),
                    "make it a list");
    const char *message = arena_printf(s->arena, "the generator '%s' is used a second time", name);
    write_slot(s, binding.frame->base + binding.slot, make_problem(s, NULL, message, "make it a list"));
}

Term *read_name(Specialiser *s, Name name) {
    Binding binding = resolve(s, in_class_body(s, name, true));
    if (!binding.frame && !binding.term)
        fail(s, "NameError", hint_for_variable(s, name), "name '%s' is not defined", name);
    Term *term = binding.frame ? read_slot(s, s->at.unit, binding.frame, binding.slot) : binding.term;
    bool is_global = binding.frame && !binding.frame->scope->def;
    if (!term && is_global) term = find_in_star_imports(s, binding.frame->namespace, name);
    if (!term && is_global) term = find_builtin(s, name);
    term = require_bound(s, term, name, is_global);
    if (term->kind == TERM_GENERATOR && !in_library(s)) use_up(s, binding, name);
    bool is_imported_property = term->kind == TERM_FUNCTION && (term->flags & OPTION_PROPERTY) && !in_library(s);
    return is_imported_property ? call(s, term, (Args){0}) : term;
}

void write_slot(Specialiser *s, int slot, Term *value) {
    set_slot_term(s, slot, value);
    attempt_note_write(s, slot, value);
    if (s->at.prange) prange_note_write(s, slot, value);
}

static void name_leaves(Term *term, Name name) {
    if (!term || term->kind == TERM_TUPLE || !term->leaves.count) return;
    if (!leaf(term, 0)->is_constant && !leaf(term, 0)->name) leaf(term, 0)->name = name;
}

/* The error makes the caller expand this function in place, unless it cannot. The program then starts again with a box,
 * but first goes on, to find the other variables that need one. */
static void fail_to_rebind(Specialiser *s, Binding binding, Name name) {
    Scope *owner = binding.frame ? binding.frame->scope : binding_scope(s->at.frame->scope, name);
    bool cannot_expand = !binding.frame || (s->at.unit->caller && s->at.unit->patterns.items[0]->scope->must_expand);
    if (cannot_expand && owner && !names_contain(owner->boxed, name)) {
        PUSH(s->arena, owner->boxed, name);
        s->must_restart = true;
    }
    if (cannot_expand && owner && s->must_restart) return;
    unsupported(s, arena_printf(s->arena, "rebinding '%s' from this function", name), "keep the value in an array");
}

static void write_binding(Specialiser *s, Binding binding, Name name, Term *value) {
    Frame *frame = binding.frame;
    if (frame && !frame->scope->def && frame != s->at.frame && !s->at.user_rules.scalars->is_strict)
        fail(s, NULL, "return the value, or keep it in an array", "decorated code cannot rebind the global '%s'", name);
    if (frame && names_contain(frame->scope->boxed, name)) binding.term = read_slot(s, s->at.unit, frame, binding.slot);
    if (is_box(binding.term)) {
        fill_box(s, binding.term, value);
        return;
    }
    if (!frame || frame->unit != s->at.unit) {
        fail_to_rebind(s, binding, name);
        return;
    }
    if (frame->has_ended) refuse_ended_frame(s);
    if (!in_library(s)) {
        if (value && value->kind == TERM_STRING && !is_constant(value))
            value = make_runtime_string(s, string_object(s, value));
        if (value && value->kind == TERM_NUMBER && s->at.rules.scalars->narrows_literals)
            value = cast(s, value, narrowed_type(number_type(value)));
        name_leaves(value, name);
    }
    write_slot(s, frame->base + binding.slot, value);
}

void write_name(Specialiser *s, Name name, Term *value) {
    name = in_class_body(s, name, false);
    write_binding(s, resolve(s, name), name, value);
}

void write_variable(Specialiser *s, Frame *frame, Name name, Term *value) {
    write_binding(s, (Binding){frame, scope_slot(frame->scope, name), NULL}, name, value);
}
