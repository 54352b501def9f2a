/* Functions that outlive their frame. As it is returned, a nested function takes along the variables that it uses. */
#include "frontend/specialiser.h"

/* A closed function carries (name, value) pairs. A NULL value stands for the function itself. */
Term *find_carried(Term *function, Name name) {
    const Term *carried = item(function, FUNCTION_CAPTURED);
    for (int i = 0; i < carried->items.count; i += 2)
        if (item(carried, i)->text == name) return item(carried, i + 1) ? item(carried, i + 1) : function;
    return NULL;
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
