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

/* rehearse(function): the notebook is a handle whose identity is the tuple of notes. Being new each time, it keeps a
 * function that takes it from being served by an earlier version, whose notes would be lost. */
INTRINSIC(rehearse) {
    Term *notes = make_tuple(s, (TermList){0});
    Checkpoint start = checkpoint(s);
    run_path(s, call_with_notebook, (Term *[]){args[0], term_new(s, TERM_HANDLE, notes)});
    roll_back(s, &start);
    return notes;
}

/* note(notebook, value): only a constant means anything once the code is gone. */
INTRINSIC(note) {
    Term *notes = (Term *)args[0]->identity;
    PUSH(s->arena, notes->items, is_constant(args[1]) ? args[1] : s->none);
    return s->none;
}

const Intrinsic function_intrinsics[] = {
    {"parameter_names", parameter_names, 0},
    {"call_from_numba", call_from_numba, 0},
    {"rehearse", rehearse, 0},
    {"note", note, 0},
    {NULL, NULL, 0},
};
