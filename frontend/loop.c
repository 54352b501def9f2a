/* Loops and iteration.
 *
 * Which variables a loop carries, and with what types, is found by trying: the body is built, and built again with
 * wider patterns until what reaches its end fits what it started with.
 *
 * A script's loop may change a variable's type for good, as `total = 0` before `total += row` does. Its first iteration
 * is then built apart, ahead of the loop.
 *
 * Only a range and a tuple are iterated here. Everything else is a generator, whose body is expanded in place with the
 * loop's body at each `yield`. */
#include "frontend/specialiser.h"

enum { MOST_PEELED = 2 };

typedef struct {
    Loop *loop;
    Value *index;
} Iteration;

static Term *run_iteration(Specialiser *s, void *data) {
    Iteration *iteration = data;
    iteration->loop->body(s, iteration->loop->data, iteration->index);
    return s->none;
}

static bool is_plain_data(const Term *term) {
    if (term->origin) return false;
    if (term->kind == TERM_MAYBE || term->kind == TERM_TUPLE) {
        EACH (i, term->items)
            if (!is_plain_data(item(term, i))) return false;
        return true;
    }
    return term->kind == TERM_NUMBER || term->kind == TERM_ARRAY || term->kind == TERM_LIST;
}

/* A nested loop is built again whenever an outer one is. Starting from its last patterns keeps that cheap. */
static Slots *recall_patterns(Specialiser *s, Loop *loop, Slots entry) {
    uint64_t key = hash_mix(s->at.path, (uintptr_t)loop->key);
    Slots **remembered = (Slots **)map_slot(&s->at.unit->loop_patterns, &key, sizeof key);
    if (!*remembered) *remembered = NEW(s->arena, Slots);
    Slots *last = *remembered;
    loop->patterns = loop->conflicts = (Slots){.count = entry.count};
    if (last->count != entry.count) return last;
    EACH_SLOT (slot, *last) {
        Term *old = slots_get(*last, slot);
        if (!old || !is_plain_data(old)) continue;
        Term *pattern = join_slot(s, slot, slots_get(entry, slot), old);
        if (!has_problem(pattern)) slots_set(&s->store, &loop->patterns, slot, pattern);
    }
    return last;
}

static Op *open_loop(Specialiser *s, Loop *loop, Slots entry) {
    ValueList initial = {0};
    loop->carried.count = 0;
    EACH_SLOT (slot, loop->patterns) {
        Term *pattern = slots_get(loop->patterns, slot);
        if (!pattern) continue;
        PUSH(s->arena, loop->carried, slot);
        fill_holes(s, pattern, slots_get(loop->conflicts, slot) ? NULL : slots_get(entry, slot), &initial);
    }
    Op *op;
    if (loop->start) {
        op = build_for(&s->b, loop->start, loop->stop, loop->step, initial);
    } else {
        op = build_op(&s->b, OP_LOOP, initial);
        build_enter(&s->b, op);
        EACH (i, initial) region_add_param(s->b.module, s->b.region, initial.items[i]->type);
    }
    if (!s->at.user_rules.scalars->is_strict || (s->at.user_rules.options & OPTION_OPTIMISED)) op->marks |= MARK_HOT;
    return op;
}

static void rebuild_carried(Specialiser *s, const Loop *loop, ValueList values) {
    EACH (i, loop->carried) {
        int slot = loop->carried.items[i];
        set_slot_term(s, slot, rebuild(s, slots_get(loop->patterns, slot), &values));
    }
}

static bool surely_runs(const Loop *loop) {
    if (!loop->start || !loop->start->is_constant || !loop->stop->is_constant || !loop->step->is_constant) return false;
    return loop->step->integer > 0 ? loop->start->integer < loop->stop->integer
                                   : loop->start->integer > loop->stop->integer;
}

/* Returns whether the variables at the end of the body need wider patterns than the loop had. */
static bool widen_patterns(Specialiser *s, Loop *loop, const Checkpoint *entry) {
    bool widened = false;
    EACH_SLOT_SINCE (slot, s->at.unit->slots, entry->taken) {
        Term *before = slots_get(entry->slots, slot), *now = slot_term(s, slot);
        Term *pattern = slots_get(loop->patterns, slot);
        if (!pattern && same_term(now, before)) continue;
        Term *joined = join_slot(s, slot, pattern ? pattern : before, now);
        if (pattern && same_pattern(joined, pattern)) continue;
        bool starts_empty = !slots_get(entry->slots, slot) || slots_get(entry->slots, slot)->kind == TERM_NONE;
        if (!pattern && starts_empty) joined = with_own_origins(s, joined);
        /* After `best = None` and a loop that is sure to replace it, only the new type matters. */
        if (!pattern && has_problem(joined) && !has_problem(now) && now && surely_runs(loop)) {
            slots_set(&s->store, &loop->conflicts, slot, joined);
            joined = now;
        }
        slots_set(&s->store, &loop->patterns, slot, joined);
        widened = true;
    }
    return widened;
}

static void enter_body(Specialiser *s, const Loop *loop) {
    rebuild_carried(s, loop, values_from(s->b.region->params, loop->start != NULL));
    EACH (i, loop->carried) {
        int slot = loop->carried.items[i];
        Term *conflict = slots_get(loop->conflicts, slot);
        if (conflict) set_slot_term(s, slot, conflict);
    }
}

static void yield_carried(Specialiser *s, const Loop *loop) {
    ValueList next = {0};
    EACH (i, loop->carried) {
        int slot = loop->carried.items[i];
        fill_holes(s, slots_get(loop->patterns, slot), slot_term(s, slot), &next);
    }
    build_op(&s->b, OP_YIELD, next);
}

static bool note_retyped(Specialiser *s, const Loop *loop, const Checkpoint *entry) {
    EACH_SLOT_SINCE (slot, s->at.unit->slots, entry->taken) {
        Term *before = slots_get(entry->slots, slot), *now = slot_term(s, slot);
        const Frame *owner = s->at.unit->owners.items[slot];
        if (owner->has_ended || !owner->scalars->is_strict || same_term(before, now)) continue;
        if (before && now && before->kind == TERM_TUPLE && now->kind == TERM_TUPLE &&
            before->items.count != now->items.count)
            continue; /* it will go on growing */
        if (!has_problem(before) && !has_problem(now) && has_problem(join_slot(s, slot, before, now)))
            PUSH(s->arena, *loop->retyped, slot);
    }
    return loop->retyped->count;
}

Op *run_loop(Specialiser *s, Loop *loop) {
    Checkpoint entry = checkpoint(s);
    Slots *remembered = recall_patterns(s, loop, entry.slots);
    for (int round = 0; round < MOST_LOOP_ROUNDS + 2 * loop->carried.count; round++) {
        Op *op = open_loop(s, loop, entry.slots);
        Iteration iteration = {loop, loop->start ? param(s->b.region, 0) : NULL};
        enter_body(s, loop);
        bool repeats = run_path(s, run_iteration, &iteration) != NULL;
        if (repeats && loop->retyped && note_retyped(s, loop, &entry)) {
            roll_back(s, &entry);
            return NULL;
        }
        if (repeats && widen_patterns(s, loop, &entry)) {
            roll_back(s, &entry);
            continue;
        }
        if (repeats) yield_carried(s, loop);
        *remembered = loop->patterns;
        s->b.region = op->parent;
        if (!loop->start) end_path(s);
        restore_slots(s, entry.slots);
        rebuild_carried(s, loop, op->results);
        return op;
    }
    fail(s, "TypeError", "give each variable one type throughout the loop", "the types in this loop keep changing");
}

static Term *loop_action(Specialiser *s, void *loop) {
    run_loop(s, loop);
    return s->none;
}

/* ---- First iterations */

typedef struct {
    Loop *loop;
    SlotList retyped;
    int peeled;
} Peeling;

static void run_or_peel(Specialiser *s, Peeling *peeling);

/* Where the first iteration does not run, the old values could not join the new ones. */
static Term *unbind_retyped(Specialiser *s, void *data) {
    SlotList retyped = ((Peeling *)data)->retyped;
    EACH (i, retyped) {
        const Frame *owner = s->at.unit->owners.items[retyped.items[i]];
        int position = retyped.items[i] - owner->base;
        set_slot_term(s, retyped.items[i], NULL);
        PUSH(s->arena, s->retyped_names, owner->scope->locals.items[position]);
    }
    return s->none;
}

static Term *peel(Specialiser *s, void *data) {
    Peeling *peeling = data;
    Loop rest = *peeling->loop;
    uint64_t path = s->at.path;
    s->at.path = hash_mix(path, (uint64_t)peeling->peeled);
    rest.body(s, rest.data, rest.start);
    s->at.path = path;
    if (rest.start) {
        Value *next = build2(&s->b, OP_ADD, rest.start, rest.step); /* it could wrap if it is past the end */
        Value *trips = build_trip_count(&s->b, rest.start, rest.stop, rest.step);
        rest.start = is_int(rest.step, 1)
                         ? next
                         : build_select(&s->b, build2(&s->b, OP_EQ, trips, build_i64(&s->b, 1)), rest.stop, next);
    }
    *peeling = (Peeling){&rest, .peeled = peeling->peeled + 1};
    run_or_peel(s, peeling);
    return s->none;
}

static Term *skip_or_peel(Specialiser *s, Peeling *peeling) {
    const Loop *loop = peeling->loop;
    if (!loop->start) return peel(s, peeling);
    Peeling skipped = *peeling;
    Value *trips = build_trip_count(&s->b, loop->start, loop->stop, loop->step);
    return branch(s, build2(&s->b, OP_NE, trips, build_i64(&s->b, 0)), peel, peeling, unbind_retyped, &skipped);
}

/* A change of type does no harm if the loop never reads the old value, so the plain loop is tried first. */
static void run_or_peel(Specialiser *s, Peeling *peeling) {
    Loop *loop = peeling->loop;
    Term *unused;
    loop->retyped = peeling->peeled < MOST_PEELED ? &peeling->retyped : NULL;
    if (run_loop(s, loop)) return;
    loop->retyped = NULL;
    SlotList retyped = peeling->retyped;
    peeling->retyped.count = 0;
    if (try_action(s, loop_action, loop, &unused)) return;
    peeling->retyped = retyped;
    skip_or_peel(s, peeling);
}

/* ---- Statements */

/* Runs a loop's body once, with `break` going to a label. */
static void run_body(Specialiser *s, const StmtList *body, Label *on_break) {
    Frame *frame = s->at.frame;
    Label *outer_break = frame->on_break, *outer_continue = frame->on_continue;
    frame->on_break = on_break;
    frame->on_continue = label_open(s);
    run_to_label(s, frame->on_continue, exec_action, (void *)body);
    frame->on_break = outer_break;
    frame->on_continue = outer_continue;
}

typedef struct {
    const Stmt *stmt;
    Label *on_break, *on_finish;
    Peeling peeling; /* its list is empty except in a first iteration that is built apart */
} While;

static Term *finish_while(Specialiser *s, void *data) {
    unbind_retyped(s, &((While *)data)->peeling);
    jump(s, ((While *)data)->on_finish, s->none);
}

static void while_body(Specialiser *s, void *data, Value *index) {
    (void)index;
    While *loop = data;
    branch(s, eval_condition(s, loop->stmt->branch.test), just, NULL, finish_while, loop);
    run_body(s, &loop->stmt->branch.body, loop->on_break);
}

static Term *repeat(Specialiser *s, void *data) {
    While *loop = data;
    loop->peeling = (Peeling){.loop = &(Loop){.key = loop->stmt, .body = while_body, .data = data}};
    run_or_peel(s, &loop->peeling);
    return s->none;
}

static Term *repeat_then_else(Specialiser *s, void *data) {
    While *loop = data;
    loop->on_finish = label_open(s);
    run_to_label(s, loop->on_finish, repeat, loop);
    return exec_action(s, (void *)&loop->stmt->branch.orelse);
}

void exec_while(Specialiser *s, const Stmt *stmt) {
    Label *end = label_open(s);
    While loop = {.stmt = stmt, .on_break = end, .on_finish = end};
    run_to_label(s, end, stmt->branch.orelse.count ? repeat_then_else : repeat, &loop);
}

typedef struct {
    Term *iterable;
    Consumer *consumer;
} Walk;

static void range_body(Specialiser *s, void *data, Value *index) {
    Walk *walk = data;
    walk->consumer->run(s, walk->consumer, make_int(s, index));
}

static void unroll(Specialiser *s, Consumer *consumer, TermList items) {
    uint64_t path = s->at.path;
    EACH (i, items) {
        s->at.path = hash_mix(path, (uint64_t)i);
        consumer->run(s, consumer, items.items[i]);
    }
    s->at.path = path;
}

/* An error that neither way avoids is met twice as often at each level of a nest, so a loop that keeps failing both
 * ways stops trying the first. */
static void try_or_unroll(Specialiser *s, Action loop, void *data, Consumer *consumer, TermList items) {
    enum { MOST_FAILURES = 32 };
    int **entry = (int **)map_slot(&s->failed_loops, (const void *)&consumer->stmt, sizeof(Stmt *));
    int *failures = *entry = *entry ? *entry : NEW(s->arena, int);
    Term *unused;
    if (*failures < MOST_FAILURES && try_action(s, loop, data, &unused)) return;
    *failures += !in_library(s);
    unroll(s, consumer, items);
    *failures = 0;
}

/* The body of a loop such as `for axis in range(a.ndim)` may turn out to need its index as a constant. */
static void run_or_unroll(Specialiser *s, Loop *loop, Consumer *consumer) {
    enum { MOST_TRIPS = 8, MOST_LAYERS = 64 };
    int most = imports_jax(s) ? MOST_LAYERS : MOST_TRIPS;
    bool is_users = !in_library(s) || (imports_jax(s) && s->at.frame->consumer);
    bool is_known = is_users && loop->start->is_constant && loop->stop->is_constant && loop->step->is_constant;
    TermList indices = {0};
    for (__int128 i = loop->start->integer; is_known && indices.count <= most; i += loop->step->integer) {
        if (loop->step->integer > 0 ? i >= loop->stop->integer : i <= loop->stop->integer) break;
        PUSH(s->arena, indices, make_constant_int(s, (int64_t)i));
    }
    if (!indices.count || indices.count > most)
        run_or_peel(s, &(Peeling){.loop = loop});
    else
        try_or_unroll(s, loop_action, loop, consumer, indices);
}

static void iterate_range(Specialiser *s, Walk *walk) {
    enum { START, STOP, STEP, IS_PRANGE };
    Term *range = walk->iterable;
    Loop loop = {.key = walk->consumer->stmt,
                 .start = leaf(item(range, START), 0),
                 .stop = leaf(item(range, STOP), 0),
                 .step = leaf(item(range, STEP), 0),
                 .body = range_body,
                 .data = walk};
    bool asks = item(range, IS_PRANGE)->kind != TERM_NONE && !in_library(s);
    if (asks && (s->at.rules.options & (OPTION_PARALLEL | OPTION_IN_REGION)) == OPTION_PARALLEL)
        run_prange(s, &loop);
    else
        run_or_unroll(s, &loop, walk->consumer);
}

static void tuple_body(Specialiser *s, void *data, Value *index) {
    Walk *walk = data;
    walk->consumer->run(s, walk->consumer, choose(s, walk->iterable->items, index));
}

static Term *loop_over_tuple(Specialiser *s, void *data) {
    Walk *walk = data;
    run_loop(s, &(Loop){.key = walk->consumer->stmt,
                        .start = build_i64(&s->b, 0),
                        .stop = build_i64(&s->b, walk->iterable->items.count),
                        .step = build_i64(&s->b, 1),
                        .body = tuple_body,
                        .data = walk});
    return s->none;
}

static bool is_homogeneous(Specialiser *s, const Term *tuple) {
    Term *first = generalise(s, item(tuple, 0), true);
    EACH (i, tuple->items)
        if (!same_pattern(first, generalise(s, item(tuple, i), true))) return false;
    return true;
}

/* A real loop makes less code, so it is tried first. The body may turn out to need its item as a constant. */
static void iterate_tuple(Specialiser *s, Walk *walk) {
    const FunctionDef *def = s->at.frame->scope->def;
    bool is_statement = !in_library(s) && !(def && def->name[0] == '<');
    Term *tuple = walk->iterable;
    /* As under JAX's tracing, each layer of a network gets code of its own, with its shapes. */
    bool is_traced = def && imports_jax(s) && (holds_kind(tuple, TERM_ARRAY) || holds_kind(tuple, TERM_STRING));
    if (is_statement && !is_traced && tuple->items.count > 1 && is_homogeneous(s, tuple))
        try_or_unroll(s, loop_over_tuple, walk, walk->consumer, tuple->items);
    else
        unroll(s, walk->consumer, tuple->items);
}

void iterate(Specialiser *s, Term *iterable, Consumer *consumer) {
    iterable = usable(s, iterable, NULL);
    if (s->has_changed_container && !in_library(s)) iterable = refreshed(s, iterable);
    Walk walk = {iterable, consumer};
    if (iterable->kind == TERM_TUPLE) {
        iterate_tuple(s, &walk);
    } else if (iterable->kind == TERM_GENERATOR) {
        consumer->at = s->at;
        expand(s, item(iterable, 0), (TermList){iterable->items.items + 1, iterable->items.count - 1, 0}, consumer);
    } else if (is_instance_of(s, iterable, "range")) {
        iterate_range(s, &walk);
    } else {
        Term *iterator = try_method(s, iterable, "_iterator", (Args){0});
        if (!iterator) iterator = try_method(s, iterable, "__iter__", (Args){0});
        if (!iterator) fail(s, "TypeError", NULL, "%s is not iterable", describe(s, iterable));
        iterate(s, iterator, consumer);
    }
}

static void yield_value(Specialiser *s, Consumer *unused, Term *value) {
    (void)unused;
    Consumer *consumer = s->at.frame->consumer;
    /* The consumer runs here, so this `try` would catch its errors too. */
    if (s->at.attempt != consumer->at.attempt && !consumer->sends_errors)
        unsupported(s, "`yield` inside `try`", "work the value out inside the `try`, and yield it afterwards");
    Position producer = s->at;
    const Loc *loc = s->b.loc;
    s->at.frame = consumer->at.frame;
    s->at.rules = consumer->at.rules;
    s->at.user_rules = consumer->at.user_rules;
    consumer->run(s, consumer, value);
    s->at = producer;
    s->b.loc = loc;
}

void exec_yield(Specialiser *s, const Stmt *stmt) {
    const Expr *expr = stmt->value;
    Term *value = expr->operand ? eval_or_none(s, expr->operand) : s->none;
    if (expr->kind == EXPR_YIELD)
        yield_value(s, NULL, value);
    else
        iterate(s, value, &(Consumer){.run = yield_value, .stmt = stmt});
}

typedef struct {
    Consumer consumer;
    Term *iterable;
    Label *on_break;
} For;

static void for_body(Specialiser *s, Consumer *consumer, Term *value) {
    const Stmt *stmt = consumer->stmt;
    locate(s, stmt->loop.target->span);
    assign(s, stmt->loop.target, value);
    run_body(s, &stmt->loop.body, ((For *)consumer)->on_break);
}

static Term *iterate_then_else(Specialiser *s, void *data) {
    For *loop = data;
    iterate(s, loop->iterable, &loop->consumer);
    return exec_action(s, (void *)&loop->consumer.stmt->loop.orelse);
}

void exec_for(Specialiser *s, const Stmt *stmt) {
    if (stmt->loop.is_async) unsupported(s, "`async for`", "use a plain `for`");
    For loop = {.consumer = {.run = for_body, .stmt = stmt}, .iterable = eval_frozen(s, stmt->loop.iterable)};
    loop.on_break = label_open(s);
    run_to_label(s, loop.on_break, iterate_then_else, &loop);
}
