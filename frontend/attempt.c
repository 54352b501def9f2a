/* Exceptions: raise, try and with.
 *
 * Any op in a `try` body may fail, so the handler cannot take its variables from an edge. The body is built once to see
 * which variables it assigns, and then again with a copy of each kept in cells, which the handler reads. */
#include "frontend/specialiser.h"

struct Attempt {
    Attempt *outer;
    const Stmt *stmt;
    Slots patterns; /* all that the variable may hold when the body fails; NULL if it is not assigned */
    Slots entry;
    Slots cells; /* for each pattern, a handle whose leaves are the cells */
    bool grew, import_failed;
    Label *end;
    Term *caught;
    int next_handler;
};

Class *exception_root(Specialiser *s) {
    return library_name(s, "builtins", "BaseException")->class;
}

static void store_in_cells(Specialiser *s, const Attempt *attempt, int slot, Term *value) {
    ValueList values = {0};
    fill_holes(s, slots_get(attempt->patterns, slot), value, &values);
    EACH (i, values) build_op(&s->b, OP_CELL_STORE, VALUES(leaf(slots_get(attempt->cells, slot), i), values.items[i]));
}

void attempt_note_write(Specialiser *s, int slot, Term *value) {
    for (Attempt *attempt = s->at.attempt; attempt; attempt = attempt->outer) {
        if (slot >= attempt->patterns.count) continue;
        Term *pattern = slots_get(attempt->patterns, slot);
        Term *joined = join_slot(s, slot, pattern ? pattern : slots_get(attempt->entry, slot), value);
        attempt->grew |= !same_pattern(pattern, joined);
        slots_set(&s->store, &attempt->patterns, slot, joined);
        if (!attempt->grew) store_in_cells(s, attempt, slot, value);
    }
}

void raise_error(Specialiser *s, const char *kind, Term *message) {
    if (message->leaves.count > AKC_ERROR_WORDS) message = make_runtime_string(s, string_object(s, message));
    build_op(&s->b, OP_RAISE, message->leaves)->failure = new_failure(s, kind, message->text);
    end_path(s);
}

void attempt_fail_import(Specialiser *s, Name module) {
    if (!s->at.attempt) return;
    for (Attempt *attempt = s->at.attempt; attempt; attempt = attempt->outer) attempt->import_failed = true;
    raise_error(s, "ModuleNotFoundError", make_string(s, arena_printf(s->arena, "No module named '%s'", module)));
}

_Noreturn static void rethrow(Specialiser *s, const Term *caught) {
    build_runtime(&s->b, RT_error_rethrow, NULL, item(caught, 0)->leaves);
    end_unreachable(s);
}

void exec_raise(Specialiser *s, const Stmt *stmt) {
    Term *error = stmt->raise.exception ? eval(s, stmt->raise.exception) : s->at.frame->handled;
    locate(s, stmt->span);
    if (!error) raise_error(s, "RuntimeError", make_string(s, "No active exception to reraise"));
    if (error->kind == TERM_CLASS) error = call(s, error, (Args){0});
    if (is_instance_of(s, error, "_Caught")) rethrow(s, error);
    if (!is_instance_of(s, error, "BaseException"))
        fail(s, "TypeError", NULL, "exceptions must derive from BaseException, and this is %s", describe(s, error));
    if (is_instance_of(s, error, "SystemExit") && !error->class->own)
        call_library(s, "sys", "exit", ARGS(item(error, 0)));
    s->raises_import_error |= is_instance_of(s, error, "ImportError");
    raise_error(s, error->class->name, format_term(s, error, NULL, 's'));
}

Value *caught_matches(Specialiser *s, const Term *caught, const Class *class) {
    Value *error = leaf(item(caught, 0), 0);
    Value *matches =
        build_runtime(&s->b, RT_error_matches, NULL, VALUES(error, string_object(s, make_string(s, class->name))));
    EACH (i, s->user_exceptions) {
        const Class *derived = s->user_exceptions.items[i];
        if (derived->base && class_derives(derived->base, class))
            matches = build2(&s->b, OP_OR, matches, caught_matches(s, caught, derived));
    }
    return matches;
}

/* The fallback for an import that has worked is not compiled, since its definitions would clash with the import's. */
static bool cannot_arise(Specialiser *s, const Attempt *attempt, const Class *class) {
    return !attempt->import_failed && !s->raises_import_error &&
           class_derives(class, library_name(s, "builtins", "ImportError")->class);
}

static Value *handler_matches(Specialiser *s, const Attempt *attempt, Term *type) {
    if (type->kind == TERM_CLASS)
        return cannot_arise(s, attempt, type->class) ? build_bool(&s->b, false)
                                                     : caught_matches(s, attempt->caught, type->class);
    if (type->kind != TERM_TUPLE)
        fail(s, "TypeError", NULL, "`except` needs an exception class, not %s", describe(s, type));
    Value *matches = build_bool(&s->b, false);
    EACH (i, type->items) matches = build2(&s->b, OP_OR, matches, handler_matches(s, attempt, item(type, i)));
    return matches;
}

static Term *run_handler(Specialiser *s, void *data) {
    const Attempt *attempt = data;
    const Handler *handler = &attempt->stmt->attempt.handlers.items[attempt->next_handler - 1];
    s->at.frame->handled = attempt->caught;
    if (handler->name) write_name(s, handler->name, attempt->caught);
    exec_block(s, handler->body);
    if (handler->name) write_name(s, handler->name, NULL);
    jump(s, attempt->end, s->none);
}

static Term *try_next_handler(Specialiser *s, void *data) {
    Attempt *attempt = data;
    if (attempt->next_handler == attempt->stmt->attempt.handlers.count) rethrow(s, attempt->caught);
    const Handler *handler = &attempt->stmt->attempt.handlers.items[attempt->next_handler++];
    Term *type = handler->type ? eval(s, handler->type) : library_name(s, "builtins", "BaseException");
    return branch(s, handler_matches(s, attempt, type), run_handler, attempt, try_next_handler, attempt);
}

/* What a `try` protects, and what it does when that fails. */
typedef struct {
    Attempt attempt;
    Action body, on_failure;
} Guard;

/* A kernel's error surfaces at a synchronisation, which must lie on the same side of the `try` as its launch. */
static void synchronise(Specialiser *s) {
    if (!(s->at.rules.options & OPTION_IN_REGION)) build_runtime(&s->b, RT_synchronize, NULL, (ValueList){0});
}

static Term *run_guarded(Specialiser *s, void *data) {
    Guard *guard = data;
    s->at.attempt = &guard->attempt;
    return guard->body(s, &guard->attempt);
}

static Op *build_guarded_body(Specialiser *s, Guard *guard, Label **finished) {
    Attempt *attempt = &guard->attempt;
    EACH_SLOT (slot, attempt->patterns) {
        if (!slots_get(attempt->patterns, slot)) continue;
        Term *cells = term_new(s, TERM_HANDLE, NULL);
        list_holes(s, slots_get(attempt->patterns, slot), &cells->leaves);
        EACH (i, cells->leaves) {
            Op *cell = build_op(&s->b, OP_CELL, (ValueList){0});
            cell->number = leaf(cells, i)->type;
            cells->leaves.items[i] = op_add_result(s->b.module, cell, TY_CELL);
        }
        slots_set(&s->store, &attempt->cells, slot, cells);
        store_in_cells(s, attempt, slot, slots_get(attempt->entry, slot));
    }
    *finished = label_open(s);
    Op *op = build_op(&s->b, OP_TRY, (ValueList){0});
    build_enter(&s->b, op);
    if (run_path(s, run_guarded, guard)) add_edge(s, *finished, s->none);
    for (int i = (*finished)->first_edge; i < s->edges.count && (region_effects(op->regions[0]) & LAUNCHES); i++) {
        s->b.region = s->edges.items[i].region;
        synchronise(s);
    }
    return op;
}

static Term *catch_error(Specialiser *s, void *data) {
    Guard *guard = data;
    Attempt *attempt = &guard->attempt;
    restore_slots(s, attempt->entry);
    EACH_SLOT (slot, attempt->patterns) {
        const Term *cells = slots_get(attempt->cells, slot);
        if (!cells) continue;
        ValueList values = {0};
        EACH (i, cells->leaves) {
            Value *cell = leaf(cells, i);
            PUSH(s->arena, values,
                 op_add_result(s->b.module, build_op(&s->b, OP_CELL_LOAD, VALUES(cell)), (Type)cell->op->number));
        }
        set_slot_term(s, slot, rebuild(s, slots_get(attempt->patterns, slot), &values));
    }
    Value *error = build_runtime(&s->b, RT_error_take, NULL, (ValueList){0});
    attempt->caught =
        call_library(s, "builtins", "_Caught", ARGS(term_with_leaves(s, (Term){.kind = TERM_HANDLE}, VALUES(error))));
    return guard->on_failure(s, attempt);
}

/* Builds a `try` op, and carries on where its body finishes. `on_failure` must not return. */
static void run_guard(Specialiser *s, Guard *guard) {
    Attempt *attempt = &guard->attempt;
    synchronise(s);
    Checkpoint start = checkpoint(s);
    attempt->outer = s->at.attempt;
    attempt->entry = start.slots;
    attempt->patterns = (Slots){.count = start.slots.count};
    Label *finished;
    Op *op;
    do {
        roll_back(s, &start);
        attempt->grew = false;
        op = build_guarded_body(s, guard, &finished);
    } while (attempt->grew);
    build_enter(&s->b, op);
    if (region_effects(op->regions[0]) & FAILS)
        run_path(s, catch_error, guard);
    else
        build_op(&s->b, OP_UNREACHABLE, (ValueList){0});
    label_close(s, finished);
}

static Term *run_try_body(Specialiser *s, void *attempt) {
    return exec_action(s, (void *)&((Attempt *)attempt)->stmt->attempt.body);
}

static Term *guard_then_else(Specialiser *s, void *guard) {
    run_guard(s, guard);
    return exec_action(s, (void *)&((Guard *)guard)->attempt.stmt->attempt.orelse);
}

static Term *run_try_except(Specialiser *s, void *data) {
    const Stmt *stmt = ((Attempt *)data)->stmt;
    if (!stmt->attempt.handlers.count) return run_try_body(s, data);
    Guard guard = {{.stmt = stmt, .end = label_open(s)}, run_try_body, try_next_handler};
    return run_to_label(s, guard.attempt.end, guard_then_else, &guard);
}

static Term *clean_up_and_rethrow(Specialiser *s, void *data) {
    const Attempt *attempt = data;
    exec_block(s, attempt->stmt->attempt.finally);
    rethrow(s, attempt->caught);
}

enum { WAYS_OUT = 3 };

/* Code that must run however a body is left. Each of return, break and continue is sent to a label of its own first. */
typedef struct {
    Action body, clean_up;
    void *body_data, *clean_up_data;
    int way_out;
    Label *end, *targets[WAYS_OUT];
    int notes; /* if not 0, the first of the slots, one for each way out, that take its value in place of a jump */
} Finally;

static Term *intercept_way_out(Specialiser *s, void *data) {
    Finally finally = *(Finally *)data;
    Frame *frame = s->at.frame;
    Label **ways[] = {&frame->on_return, &frame->on_break, &frame->on_continue};
    while (finally.way_out < COUNT_OF(ways) && !*ways[finally.way_out]) finally.way_out++;
    if (finally.way_out == COUNT_OF(ways)) {
        finally.body(s, finally.body_data);
        jump(s, finally.end, s->none);
    }
    Label **way = ways[finally.way_out++], *target = *way, *stop = *way = label_open(s);
    run_path(s, intercept_way_out, &finally);
    for (int i = 0; i < COUNT_OF(ways); i++) *ways[i] = finally.targets[i];
    Term *value = label_close(s, stop);
    if (finally.notes) {
        write_slot(s, finally.notes + finally.way_out - 1, value);
        jump(s, finally.end, s->none);
    }
    finally.clean_up(s, finally.clean_up_data);
    jump(s, target, value);
}

static void run_finally(Specialiser *s, Finally finally) {
    const Frame *frame = s->at.frame;
    finally.targets[0] = frame->on_return;
    finally.targets[1] = frame->on_break;
    finally.targets[2] = frame->on_continue;
    finally.end = label_open(s);
    run_to_label(s, finally.end, intercept_way_out, &finally);
    finally.clean_up(s, finally.clean_up_data);
}

static Term *guard_action(Specialiser *s, void *guard) {
    run_guard(s, guard);
    return s->none;
}

void exec_try(Specialiser *s, const Stmt *stmt) {
    if (stmt->attempt.is_star) unsupported(s, "`except*`", "use a plain `except`");
    Guard guard = {{.stmt = stmt}, run_try_except, clean_up_and_rethrow};
    if (stmt->attempt.finally.count)
        run_finally(s, (Finally){.body = guard_action,
                                 .body_data = &guard,
                                 .clean_up = exec_action,
                                 .clean_up_data = (void *)&stmt->attempt.finally});
    else
        run_try_except(s, &guard.attempt);
}

/* ---- with */

typedef struct {
    Guard guard;
    int clause;
    int slot; /* that holds the manager, which its methods may change; or the first of the notes */
    Label *suppressed;
} With;

static void enter_clause(Specialiser *s, const Stmt *stmt, int clause);

static Term *run_with_body(Specialiser *s, void *data) {
    const With *with = data;
    const Stmt *stmt = with->guard.attempt.stmt;
    if (with->clause + 1 < stmt->with.items.count)
        enter_clause(s, stmt, with->clause + 1);
    else
        exec_block(s, stmt->with.body);
    return s->none;
}

static void bind_target(Specialiser *s, const With *with, Term *value) {
    const Expr *target = with->guard.attempt.stmt->with.items.items[with->clause].target;
    if (target) assign(s, target, value);
}

static Term *manager_of(const Specialiser *s, const With *with) {
    return slot_term(s, with->slot);
}

static Term *leave_manager(Specialiser *s, void *with) {
    Term *manager = manager_of(s, with);
    try_method(s, manager, "__exit__", manager->class->own ? ARGS(s->none, s->none, s->none) : (Args){0});
    return s->none;
}

static Term *go_on(Specialiser *s, void *with) {
    jump(s, ((With *)with)->suppressed, s->none);
}

static Term *leave_after_error(Specialiser *s, void *data) {
    With *with = data;
    Term *caught = with->guard.attempt.caught;
    Term *suppresses = try_method(s, manager_of(s, with), "_exit_with", ARGS(caught));
    branch(s, truth(s, suppresses ? suppresses : leave_manager(s, with)), go_on, with, just, NULL);
    rethrow(s, caught);
}

/* Few of the library's managers have anything to undo after an exception, so the rest need no guard. */
static Term *run_managed(Specialiser *s, void *data) {
    With *with = data;
    const Class *class = manager_of(s, with)->class;
    bool is_guarded = class_member(s, class, "_exits_on_error") || class_member(s, class, "_exit_with");
    run_finally(s, (Finally){.body = is_guarded ? guard_action : run_with_body,
                             .body_data = with,
                             .clean_up = leave_manager,
                             .clean_up_data = with});
    return s->none;
}

typedef struct {
    Consumer consumer;
    With *with;
} Yielding;

static void run_at_yield(Specialiser *s, Consumer *consumer, Term *value) {
    With *with = ((Yielding *)consumer)->with;
    bind_target(s, with, value);
    run_finally(s, (Finally){.body = run_with_body, .body_data = with, .clean_up = just, .notes = with->slot});
}

typedef struct {
    Label *target;
    Term *value;
} Departure;

static Term *depart(Specialiser *s, void *departure) {
    jump(s, ((Departure *)departure)->target, ((Departure *)departure)->value);
}

/* The body runs at the `yield`. Its return, break or continue is noted, and taken once the generator has finished. */
static void run_in_generator(Specialiser *s, With *with, Term *generator) {
    const Frame *frame = s->at.frame;
    Label *targets[WAYS_OUT] = {frame->on_return, frame->on_break, frame->on_continue};
    with->slot = push_temporaries(s, WAYS_OUT);
    Yielding yielding = {{.run = run_at_yield, .stmt = with->guard.attempt.stmt, .sends_errors = true}, with};
    iterate(s, generator, &yielding.consumer);
    for (int way = 0; way < WAYS_OUT; way++) {
        Term *note = slot_term(s, with->slot + way);
        if (!note) continue;
        bool is_sure = note->kind != TERM_MAYBE;
        branch(s, is_sure ? build_bool(&s->b, true) : leaf(note, 0), depart,
               &(Departure){targets[way], is_sure ? note : item(note, 0)}, just, NULL);
    }
}

static void run_with_manager(Specialiser *s, With *with, Term *manager) {
    if (manager->kind != TERM_RECORD || !class_member(s, manager->class, "__enter__"))
        fail(s, "TypeError", NULL, "%s does not support the context manager protocol", describe(s, manager));
    with->slot = push_temporaries(s, 1);
    write_slot(s, with->slot, manager);
    bind_target(s, with, try_method(s, manager, "__enter__", (Args){0}));
    with->suppressed = label_open(s);
    run_to_label(s, with->suppressed, run_managed, with);
}

static void enter_clause(Specialiser *s, const Stmt *stmt, int clause) {
    With with = {.guard = {{.stmt = stmt}, run_with_body, leave_after_error}, .clause = clause};
    Term *manager = eval(s, stmt->with.items.items[clause].manager);
    Term *generator = try_method(s, manager, "_managing_generator", (Args){0});
    if (generator)
        run_in_generator(s, &with, generator);
    else
        run_with_manager(s, &with, manager);
    s->at.unit->slots.count = with.slot;
}

void exec_with(Specialiser *s, const Stmt *stmt) {
    enter_clause(s, stmt, 0);
}
