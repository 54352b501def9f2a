/* The intrinsics that let the library look into a user's function, as ufuncs and stencils must. */
#include "frontend/specialiser.h"

INTRINSIC(parameter_names) {
    const FunctionDef *def = args[0]->scope->def;
    Term *names = make_tuple(s, (TermList){0});
    EACH (i, def->params)
        if (def->params.items[i].kind <= PARAM_PLAIN)
            PUSH(s->arena, names->items, make_string(s, def->params.items[i].name));
    return names;
}

/* call_from_numba(function, *args) */
INTRINSIC(call_from_numba) {
    const ScalarRules *outer = s->at.user_rules.scalars;
    s->at.user_rules.scalars = &numba_rules;
    Term *value = call(s, args[0], (Args){.positional = {args + 1, count - 1, 0}});
    s->at.user_rules.scalars = outer;
    return value;
}

static Term *call_with_notebook(Specialiser *s, void *data) {
    Term **args = data;
    return call(s, args[0], ARGS(args[1]));
}

/* Whether an op changes something that is neither an array nor a list, as printing or a random draw does. */
static bool changes_world(const Op *op, void *data) {
    if (op->code == OP_RUNTIME)
        return (op_flags(op) & WRITES) && !strspn(runtime_info[op->runtime.call].parameters, "BL");
    Map *seen = data;
    if (op->code != OP_CALL || op->callee->is_primitive) return false;
    void **mark = map_slot(seen, (const void *)&op->callee, sizeof(Func *));
    if (*mark) return false;
    *mark = seen;
    return region_find(op->callee->body, changes_world, seen) != NULL;
}

static const char *effects_since(Specialiser *s, const Checkpoint *start) {
    Map seen = {.arena = s->arena};
    bool writes = false;
    for (const Op *op = start->b.region->last; op != start->last; op = op->prev) {
        if (changes_world(op, &seen)) return "world";
        EACH_REGION (inner, op)
            if (region_find(inner, changes_world, &seen)) return "world";
        writes |= (op_effects(op) & WRITES) != 0;
    }
    EACH_SLOT_SINCE (slot, s->at.unit->slots, start->taken)
        writes |= !same_term(slots_get(start->slots, slot), slot_term(s, slot));
    return writes ? "memory" : "none";
}

/* rehearse(function): the notebook is a handle whose identity is the tuple of notes. Being new each time, it keeps a
 * function that takes it from being served by an earlier version, whose notes would be lost. */
INTRINSIC(rehearse) {
    Term *notes = make_tuple(s, (TermList){0});
    Checkpoint start = checkpoint(s);
    run_path(s, call_with_notebook, (Term *[]){args[0], term_new(s, TERM_HANDLE, notes)});
    Term *effects = make_string(s, effects_since(s, &start));
    roll_back(s, &start);
    return make_tuple(s, TERMS(notes, effects));
}

/* note(notebook, value): only a constant means anything once the code is gone. */
INTRINSIC(note) {
    Term *notes = (Term *)args[0]->identity;
    PUSH(s->arena, notes->items, is_constant(args[1]) ? args[1] : s->none);
    return s->none;
}

const Intrinsic function_intrinsics[] = {
    {"parameter_names", parameter_names, TAKES_FUNCTION},
    {"call_from_numba", call_from_numba, 0},
    {"rehearse", rehearse, 0},
    {"note", note, 0},
    {NULL, NULL, 0},
};
