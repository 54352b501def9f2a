/* Inner loops, and the variables that loops carry.
 *
 * A carried real is hidden until its update, so no loop feeds rounding errors back in a way that could grow. */
#include <math.h>

#include "cli/generator/kernel.h"

typedef struct {
    Sort sort;
    const char *names, *partner_names;
    double start;
    void (*update)(Script *script, Fold *fold, Scope scope);
} FoldKind;

struct Fold {
    const FoldKind *kind;
    Variable *variable, *partner;
    double trips; /* around its start */
    bool in_any_order;
};

static double fold_trips(const Script *script, const Fold *fold) {
    return script->routine->trips / fold->trips;
}

static Phrase draw_term(Script *script, const Fold *fold, Scope scope, double limit) {
    Phrase term = draw_closing_phrase(script, fold->kind->sort, scope);
    return phrase_widen(script, phrase_confine(script, term, -limit, limit));
}

static void include_in(Variable *variable, Phrase value) {
    variable->value = phrase_union(variable->value, value);
}

static void update_sum(Script *script, Fold *fold, Scope scope) {
    Phrase term = draw_term(script, fold, scope, fold->kind->sort == SORT_INTEGER ? 4096 : 32);
    bool subtracts = !fold->in_any_order && CHANCE(script, 12);
    put_line(script, "%s %c= %s", fold->variable->value.text, subtracts ? '-' : '+', term.text);
    if (subtracts) term.low = -(term.high = phrase_magnitude(term));
    include_in(fold->variable, phrase_repeated(term, fold_trips(script, fold)));
    note_op(script->draft, "sum");
}

static void update_count(Script *script, Fold *fold, Scope scope) {
    Scope branch = open_scope(script, "if %s", draw_closing_phrase(script, SORT_TRUTH, scope).text);
    put_line(script, "%s += 1", fold->variable->value.text);
    close_scope(script, branch);
    fold->variable->value.high = fold_trips(script, fold);
    note_op(script->draft, "count");
}

static void update_extreme(Script *script, Fold *fold, Scope scope) {
    bool greatest = fold->kind->start <= 0;
    Phrase term = draw_term(script, fold, scope, 1024), old = fold->variable->value;
    if (fold->in_any_order || CHANCE(script, 60)) {
        put_line(script, "%s = %s", old.text, phrase_join(script, old, greatest ? "max" : "min", term).text);
    } else {
        term = use_variable(assign_variable(script, "candidate current", term));
        Scope branch = open_scope(script, "if %s %c %s", term.text, greatest ? '>' : '<', old.text);
        put_line(script, "%s = %s", old.text, term.text);
        close_scope(script, branch);
    }
    include_in(fold->variable, term);
    note_op(script->draft, greatest ? "max" : "min");
}

/* With n factors within 1/n of 1, the product stays between 1/4 and 3. */
static void update_product(Script *script, Fold *fold, Scope scope) {
    Phrase term = draw_term(script, fold, scope, 4);
    double divisor = 10;
    while (divisor < 4 * fold_trips(script, fold)) divisor *= 10;
    Phrase change = phrase_join_number(script, term, "/", divisor);
    Phrase factor = phrase_join(script, phrase_literal(script, SORT_REAL, 1), "+", change);
    put_line(script, "%s *= %s", fold->variable->value.text, factor.text);
    include_in(fold->variable, phrase_atom(NULL, SORT_REAL, 0.25, 3));
    note_op(script->draft, "prod");
}

static void update_average(Script *script, Fold *fold, Scope scope) {
    Phrase term = draw_term(script, fold, scope, 16), old = fold->variable->value;
    Phrase rate = phrase_literal(script, SORT_REAL, BETWEEN(script, 1, 5) / 10.0);
    put_line(script, "%s += %s * (%s - %s)", old.text, rate.text, phrase_operand(script, term, BINDS_SUM), old.text);
    term.places = ROUNDED;
    include_in(fold->variable, term);
}

/* A damped spring, which overshoots its target by less than the target's size. */
static void update_spring(Script *script, Fold *fold, Scope scope) {
    Phrase target = draw_term(script, fold, scope, 8);
    const char *position = fold->variable->value.text, *velocity = fold->partner->value.text;
    const char *step = phrase_literal(script, SORT_REAL, 0.1).text;
    put_line(script, "%s += %s * (%s - %s - %s)", velocity, step, phrase_operand(script, target, BINDS_SUM), position,
             velocity);
    put_line(script, "%s += %s * %s", position, step, velocity);
    double reach = 2 * phrase_magnitude(target);
    include_in(fold->variable, phrase_atom(NULL, SORT_REAL, -reach, reach));
    include_in(fold->partner, fold->variable->value);
}

/* Sums the changes of a term from one trip to the next. */
static void update_variation(Script *script, Fold *fold, Scope scope) {
    Phrase current = use_variable(assign_variable(script, "current now", draw_term(script, fold, scope, 16)));
    include_in(fold->partner, current);
    Phrase change = phrase_apply(script, "abs", phrase_join(script, current, "-", fold->partner->value));
    put_line(script, "%s += %s", fold->variable->value.text, change.text);
    put_line(script, "%s = %s", fold->partner->value.text, current.text);
    include_in(fold->variable, phrase_repeated(change, fold_trips(script, fold)));
}

static void update_bits(Script *script, Fold *fold, Scope scope) {
    const char *symbol = CHANCE(script, 65) ? "^" : "|";
    Phrase term = draw_term(script, fold, scope, 65536);
    put_line(script, "%s %s= %s", fold->variable->value.text, symbol, term.text);
    include_in(fold->variable, phrase_join(script, fold->variable->value, symbol, term));
}

static void update_hash(Script *script, Fold *fold, Scope scope) {
    static const int moduli[] = {97, 251, 1009, 65521};
    int modulus = ONE_OF(script, moduli);
    Phrase term = draw_term(script, fold, scope, 65536);
    include_in(fold->variable, phrase_atom(NULL, SORT_INTEGER, is_warp(script) ? -modulus : 0, modulus));
    Phrase old = fold->variable->value;
    Phrase carried =
        fold->partner ? fold->partner->value : phrase_join_number(script, old, "*", BETWEEN(script, 3, 33));
    if (fold->partner) {
        include_in(fold->partner, old);
        carried = phrase_join(script, fold->partner->value, "+", old);
    }
    Phrase next = phrase_join_number(script, phrase_join(script, carried, "+", term), "%", modulus);
    if (fold->partner)
        put_line(script, "%s, %s = %s, %s", fold->partner->value.text, old.text, old.text, next.text);
    else
        put_line(script, "%s = %s", old.text, next.text);
}

/* The longest run of trips that pass a test. */
static void update_run(Script *script, Fold *fold, Scope scope) {
    const char *run = fold->partner->value.text, *longest = fold->variable->value.text;
    fold->variable->value.high = fold->partner->value.high = fold_trips(script, fold);
    Scope branch = open_scope(script, "if %s", draw_closing_phrase(script, SORT_TRUTH, scope).text);
    put_line(script, "%s += 1", run);
    put_line(script, "%s = %s", longest, phrase_join(script, fold->variable->value, "max", fold->partner->value).text);
    close_scope(script, branch);
    open_scope(script, "else");
    put_line(script, "%s = 0", run);
    close_scope(script, branch);
}

/* Keeps what goes with the best score. */
static void update_best(Script *script, Fold *fold, Scope scope) {
    Phrase score = phrase_widen(script, draw_phrase(script, SORT_INTEGER, 1));
    score = use_variable(assign_variable(script, "score merit", score));
    const char *best = fold->partner->value.text;
    Scope branch = open_scope(script, "if %s %s %s", score.text, CHANCE(script, 70) ? ">" : ">=", best);
    put_line(script, "%s = %s", best, score.text);
    Variable *cursors[3];
    int count = find_cursors(script, cursors);
    Phrase kept = count ? use_variable(cursors[count - 1]) : draw_leaf(script, SORT_INTEGER);
    kept = phrase_widen(script, absorb_unused(script, kept, scope));
    put_line(script, "%s = %s", fold->variable->value.text, kept.text);
    close_scope(script, branch);
    include_in(fold->variable, kept);
    include_in(fold->partner, score);
    note_op(script->draft, "argmax");
}

static void update_vector_sum(Script *script, Fold *fold, Scope scope) {
    Phrase term = draw_closing_phrase(script, SORT_VECTOR, scope);
    Phrase share = phrase_literal(script, SORT_REAL, ceil(fold_trips(script, fold)));
    put_line(script, "%s += %s / %s", fold->variable->value.text, phrase_operand(script, term, BINDS_PRODUCT),
             share.text);
    include_in(fold->variable, term);
}

/* The first ANY_ORDER_COUNT are reductions that prange accepts. */
enum { ANY_ORDER_COUNT = 9 };
static const FoldKind fold_kinds[] = {
    {SORT_REAL, "acc total running", NULL, 0, update_sum},
    {SORT_REAL, "acc energy loss integral", NULL, 0, update_sum},
    {SORT_INTEGER, "tally total checksum", NULL, 0, update_sum},
    {SORT_INTEGER, "count hits matches", NULL, 0, update_count},
    {SORT_REAL, "peak highest largest", NULL, -8, update_extreme},
    {SORT_REAL, "lowest smallest closest", NULL, 8, update_extreme},
    {SORT_INTEGER, "top largest", NULL, 0, update_extreme},
    {SORT_INTEGER, "bottom smallest", NULL, 100, update_extreme},
    {SORT_REAL, "compound survival", NULL, 1, update_product},
    {SORT_REAL, "ema smoothed filtered", NULL, 0, update_average},
    {SORT_REAL, "position_now displacement", "velocity vel", 0, update_spring},
    {SORT_REAL, "variation travelled", "previous prev last", 0, update_variation},
    {SORT_INTEGER, "parity seen", NULL, 0, update_bits},
    {SORT_INTEGER, "digest rolling", NULL, 1, update_hash},
    {SORT_INTEGER, "newer fib", "older before", 1, update_hash},
    {SORT_INTEGER, "longest record", "run streak", 0, update_run},
    {SORT_INTEGER, "winner best_at", "best best_score", -1, update_best},
};
static const FoldKind vector_fold = {SORT_VECTOR, "centroid net pull_sum", NULL, 0, update_vector_sum};

static Variable *start_carried(Script *script, const FoldKind *kind, const char *names) {
    Phrase start = kind->sort == SORT_VECTOR
                       ? phrase_atom(FORMAT(script, "%s()", spell_sort(script, SORT_VECTOR)), SORT_VECTOR, 0, 0)
                       : phrase_literal(script, kind->sort, kind->start);
    Variable *variable = assign_mutable(script, names, start);
    variable->hidden = true;
    return variable;
}

Folds begin_folds(Script *script, bool in_any_order) {
    Folds folds = {.count = 1 + CHANCE(script, 20 * ((int)script->size - SAMPLE_SMALL))};
    for (int i = 0; i < folds.count; i++) {
        Sort sort = CHANCE(script, 15) ? SORT_INTEGER : draw_sort(script);
        const FoldKind *kind;
        do kind = &fold_kinds[draw_below(script->draft, in_any_order ? ANY_ORDER_COUNT : COUNT_OF(fold_kinds))];
        while (kind->sort != sort);
        if (script->recipe->features & WITH_GEOMETRY && CHANCE(script, 60)) kind = &vector_fold;
        Fold *fold = folds.items[i] = NEW(script->arena, Fold);
        *fold = (Fold){.kind = kind, .trips = script->routine->trips, .in_any_order = in_any_order};
        if (kind->partner_names) fold->partner = start_carried(script, kind, kind->partner_names);
        fold->variable = start_carried(script, kind, kind->names);
    }
    return folds;
}

void update_folds(Script *script, Folds folds, Scope scope) {
    for (int i = 0; i < folds.count; i++) {
        Scope outer = current_scope(script);
        bool guarded = script->recipe->features & WITH_CHOICE && CHANCE(script, 20);
        if (guarded) outer = open_scope(script, "if %s", draw_phrase(script, SORT_TRUTH, 1).text);
        folds.items[i]->kind->update(script, folds.items[i], scope);
        if (guarded) close_scope(script, outer);
    }
    end_folds(folds);
}

void end_folds(Folds folds) {
    for (int i = 0; i < folds.count; i++) folds.items[i]->variable->hidden = folds.items[i]->variable->used = false;
}

void write_jump(Script *script, const char *keyword, Phrase test) {
    Scope branch = open_scope(script, "if %s", test.text);
    put_line(script, "%s", keyword);
    note_op(script->draft, keyword);
    close_scope(script, branch);
}

/* Writes the rest of a loop's body, which ends with `advance` if it is a while loop, and leaves the loop. */
static void finish_loop(Script *script, Folds folds, Scope scope, const char *advance) {
    script->routine->nesting++;
    if (!advance && CHANCE(script, 15)) write_jump(script, "continue", draw_phrase(script, SORT_TRUTH, 1));
    write_steps(script);
    update_folds(script, folds, scope);
    if (CHANCE(script, 20)) {
        Phrase carried = folds.items[0]->variable->value;
        bool on_carried = carried.sort != SORT_VECTOR && CHANCE(script, 50);
        bool returns = script->may_return && !script->routine->caller && CHANCE(script, 25);
        write_jump(script, returns ? "return" : "break",
                   on_carried ? draw_test_of(script, carried) : draw_phrase(script, SORT_TRUTH, 1));
    }
    if (advance) put_line(script, "%s", advance);
    script->routine->nesting--;
    close_scope(script, scope);
    end_folds(folds);
}

Scope enter_axis_loop(Script *script, int axis) {
    const char *name = claim_counter(script), *extent = axis_extent(script, axis).text;
    Scope scope;
    switch (draw_below(script->draft, 12)) {
    case 0:
    case 1: scope = open_scope(script, "for %s in range(%s - 1, -1, -1)", name, extent); break;
    case 2: scope = open_scope(script, "for %s in range(0, %s, %d)", name, extent, BETWEEN(script, 2, 3)); break;
    case 3: scope = open_scope(script, "for %s in range(1, %s)", name, extent); break;
    default: scope = open_scope(script, "for %s in range(%s)", name, extent);
    }
    add_cursor(script, name, axis);
    script->routine->trips *= script->axes.items[axis].length;
    return scope;
}

static Scope enter_counted_loop(Script *script) {
    Phrase count = phrase_literal(script, SORT_INTEGER, BETWEEN(script, 2, 8));
    if (CHANCE(script, 50))
        count = phrase_widen(script, phrase_confine(script, draw_leaf(script, SORT_INTEGER), -16, 16));
    const char *name = claim_counter(script);
    Scope scope = open_scope(script, "for %s in range(%s)", name, count.text);
    track_variable(script, name, phrase_atom(name, SORT_INTEGER, 0, fmax(count.high, 1)));
    script->routine->trips *= fmax(count.high, 1);
    return scope;
}

/* Its length depends on the data. */
static Scope enter_ragged_loop(Script *script) {
    int axis = add_axis(script, draw_length(script), NULL);
    Phrase extent = axis_extent(script, axis);
    Phrase count = phrase_join(script, draw_leaf(script, SORT_INTEGER), "min", extent);
    const char *name = claim_counter(script);
    Scope scope = open_scope(script, "for %s in range(%s)", name, count.text);
    add_cursor(script, name, axis);
    script->routine->trips *= extent.high;
    return scope;
}

/* Over the axis of an outer cursor: all pairs, a triangle, or a window. */
static Scope enter_loop_beside(Script *script, Variable *outer) {
    const char *name = claim_counter(script), *at = outer->value.text, *module = is_warp(script) ? "wp." : "";
    Phrase extent = axis_extent(script, outer->axis);
    int radius = BETWEEN(script, 1, 3), form = script->routine->trips * extent.high > 5000 ? 0 : BETWEEN(script, 0, 3);
    const char *range = form == 0 ? FORMAT(script, "%smax(%s - %d, 0), %smin(%s + %d, %s)", module, at, radius, module,
                                           at, radius + 1, extent.text)
                        : form == 1 ? FORMAT(script, "%s + 1", at)
                        : form == 2 ? FORMAT(script, "%s + 1, %s", at, extent.text)
                                    : extent.text;
    outer->used |= form != 3;
    Scope scope = open_scope(script, "for %s in range(%s)", name, range);
    add_cursor(script, name, outer->axis);
    script->routine->trips *= form == 0 ? 2 * radius + 1 : extent.high;
    return scope;
}

/* Over the items of a row, which is a view. */
static Scope enter_row_loop(Script *script, Variable *outer) {
    static const char *const slices[] = {", :", ", 1:", ", :-1", ", ::-1", ", ::2", ", -3:"};
    int axes[] = {outer->axis, add_axis(script, draw_length(script), NULL)};
    Buffer *matrix = add_buffer(script, "rows records batch", ROLE_INPUT, draw_sort(script), 2, axes);
    int form = is_warp(script) ? 0 : BETWEEN(script, 0, 3);
    const char *slice = form && CHANCE(script, 50) ? ONE_OF(script, slices) : "";
    const char *row = FORMAT(script, "%s[%s%s]", matrix->name, use_variable(outer).text, slice);
    note_op(script->draft, "view");
    Scope scope;
    if (form == 0) {
        Buffer view = *matrix;
        put_line(script, "%s = %s", view.name = claim_name(script, "line entries"), row);
        view.rank = 1;
        view.axes[0] = axes[1];
        scope = enter_axis_loop(script, axes[1]);
        assign_variable(script, "element entry", read_buffer(script, &view));
        return scope;
    }
    const char *item = claim_name(script, "element entry");
    if (form == 1) {
        scope = open_scope(script, "for %s in %s", item, row);
    } else if (form == 2) {
        const char *name = claim_counter(script);
        scope = open_scope(script, "for %s, %s in enumerate(%s)", name, item, row);
        add_cursor(script, name, axes[1]);
    } else {
        Buffer *weights = add_buffer(script, "taps coeffs", ROLE_INPUT, draw_sort(script), 1, &axes[1]);
        const char *weight = claim_name(script, "tap coeff");
        scope = open_scope(script, "for %s, %s in zip(%s, %s)", item, weight, row, weights->name);
        track_variable(script, weight, weights->item);
    }
    track_variable(script, item, matrix->item);
    script->routine->trips *= script->axes.items[axes[1]].length;
    return scope;
}

/* Fills a small array of the iteration's own, and folds it. */
static void write_scratch_loops(Script *script) {
    int length = BETWEEN(script, 4, 8), axis = add_axis(script, length, FORMAT(script, "%d", length));
    Sort sort = draw_sort(script);
    Buffer *scratch = add_buffer(script, "buf window scratch", ROLE_LOCAL, sort, 1, &axis);
    const char *maker = script->dialect == SAMPLE_CUDA ? "cuda.local.array" : "np.empty";
    put_line(script, "%s = %s(%d, %s)", scratch->name, maker, length, spell_dtype(script, scratch->dtype));
    note_op(script->draft, "local_array");
    const char *name = claim_counter(script);
    Scope scope = open_scope(script, "for %s in range(%d)", name, length);
    add_cursor(script, name, axis);
    Phrase value = phrase_confine(script, draw_phrase(script, sort, 1), -1024, 1024);
    put_line(script, "%s[%s] = %s", scratch->name, name, value.text);
    scratch->item = phrase_union(value, value);
    close_scope(script, scope);
    Folds folds = begin_folds(script, false);
    scope = enter_axis_loop(script, axis);
    assign_variable(script, "held stored", read_buffer(script, scratch));
    finish_loop(script, folds, scope, NULL);
}

void write_for(Script *script) {
    Variable *cursors[3];
    int count = find_cursors(script, cursors), form = count ? draw_below(script->draft, 12) : 0;
    if (form == 11 && !is_warp(script)) {
        write_scratch_loops(script);
        return;
    }
    Folds folds = begin_folds(script, false);
    Scope scope = form < 2   ? enter_counted_loop(script)
                  : form < 4 ? enter_loop_beside(script, cursors[count - 1])
                  : form < 6 ? enter_ragged_loop(script)
                  : form < 8 ? enter_row_loop(script, cursors[count - 1])
                             : enter_axis_loop(script, add_axis(script, draw_length(script), NULL));
    finish_loop(script, folds, scope, NULL);
}

void write_inner_product(Script *script) {
    Variable *cursors[3];
    int rank = find_cursors(script, cursors), inner = add_axis(script, draw_length(script), NULL);
    Sort sort = draw_sort(script);
    Variable *sum = assign_mutable(script, "acc dot total", phrase_literal(script, sort, 0));
    sum->hidden = true;
    const char *name = claim_counter(script);
    Scope scope = open_scope(script, "for %s in range(%s)", name, axis_extent(script, inner).text);
    add_cursor(script, name, inner);
    int left_axes[3] = {cursors[0]->axis, cursors[rank == 3]->axis}, right_axes[2] = {inner, cursors[rank - 1]->axis};
    left_axes[rank == 3 ? 2 : 1] = inner;
    if (rank > 1 && CHANCE(script, 25)) right_axes[0] = right_axes[1], right_axes[1] = inner;
    Buffer *left = add_buffer(script, "A a lhs_mat inputs", ROLE_INPUT, sort, rank == 3 ? 3 : 2, left_axes);
    Buffer *right = add_buffer(script, "B b W weights", ROLE_INPUT, sort, rank == 1 ? 1 : 2, right_axes);
    Phrase term = read_buffer(script, left);
    term = phrase_widen(script, phrase_join(script, term, "*", read_buffer(script, right)));
    script->routine->nesting++;
    if (CHANCE(script, 30)) term = phrase_join(script, term, "*", draw_phrase(script, sort, BETWEEN(script, 0, 1)));
    script->routine->nesting--;
    term = phrase_confine(script, term, -(1 << 20), 1 << 20);
    put_line(script, "%s += %s", sum->value.text, term.text);
    close_scope(script, scope);
    include_in(sum, phrase_repeated(term, script->axes.items[inner].length));
    sum->hidden = false;
    note_op(script->draft, "matmul");
}

/* The variable that a while loop tests. Its bounds are those of every trip. */
static Variable *start_control(Script *script, const char *names, Sort sort, double low, double high) {
    Phrase start = phrase_confine(script, draw_phrase(script, sort, BETWEEN(script, 0, 1)), low, high);
    Variable *control = assign_mutable(script, names, start);
    control->used = true;
    return control;
}

static void run_while(Script *script, const char *test, double trips, const char *advance) {
    Folds folds = begin_folds(script, false);
    Scope scope = open_scope(script, "while %s", test);
    script->routine->trips *= trips;
    finish_loop(script, folds, scope, advance);
}

static void write_digit_loop(Script *script) {
    static const char *const advances[] = {"%s //= 10", "%s >>= 1", "%s //= 3", "%s &= %s - 1"};
    Variable *rest = start_control(script, "rest remaining left", SORT_INTEGER, 0, 4095);
    const char *name = rest->value.text;
    rest->value.low = 0;
    rest->used = false;
    run_while(script, FORMAT(script, "%s > 0", name), 12, FORMAT(script, ONE_OF(script, advances), name, name));
    rest->hidden = true;
}

/* No start below 128 climbs past 9232, or takes more than 118 steps. */
static void write_collatz_loop(Script *script) {
    Variable *value = start_control(script, "orbit hail", SORT_INTEGER, 1, 127);
    const char *name = value->value.text;
    value->value.low = 1;
    value->value.high = 9232;
    const char *advance = FORMAT(script, "%s = %s // 2 if %s %% 2 == 0 else 3 * %s + 1", name, name, name, name);
    run_while(script, FORMAT(script, "%s != 1", name), 118, advance);
    value->hidden = true;
}

static void write_halving_loop(Script *script) {
    Phrase start = phrase_join_number(script, phrase_apply(script, "abs", draw_leaf(script, SORT_EXACT)), "*", 4);
    Variable *size = assign_mutable(script, "span amplitude interval", start);
    size->value.low = 0;
    size->value.places += 6;
    const char *half = phrase_literal(script, SORT_REAL, 0.5).text;
    run_while(script, FORMAT(script, "%s > %s", size->value.text, half), 5,
              FORMAT(script, "%s *= %s", size->value.text, half));
    size->used = true;
}

static void write_gcd_loop(Script *script) {
    Variable *first = start_control(script, "divisor g", SORT_INTEGER, 0, 4095);
    Variable *second = start_control(script, "other modulus", SORT_INTEGER, 0, 4095);
    const char *a = first->value.text, *b = second->value.text;
    Scope scope = open_scope(script, "while %s != 0", b);
    put_line(script, "%s, %s = %s, %s %% %s", a, b, b, a, b);
    close_scope(script, scope);
    include_in(first, second->value);
    first->value.low = 0;
    first->used = false;
    second->hidden = true;
}

/* One more step changes the root by less than rounding does, so it is no matter which step is the last. */
static void write_newton_loop(Script *script) {
    Variable *square = start_control(script, "target square", SORT_REAL, 1, 64);
    Variable *root = assign_mutable(script, "guess estimate", square->value);
    const char *x = root->value.text, *a = square->value.text;
    const char *tolerance = phrase_literal(script, SORT_REAL, script->real == AKC_F32 ? 1e-5 : 1e-12).text;
    Scope scope =
        open_scope(script, "while %sabs(%s * %s - %s) > %s * %s", is_warp(script) ? "wp." : "", x, x, a, tolerance, a);
    put_line(script, "%s = %s * (%s + %s / %s)", x, phrase_literal(script, SORT_REAL, 0.5).text, x, a, x);
    close_scope(script, scope);
    root->value = phrase_atom(x, SORT_REAL, 0.9, 8.1);
}

/* Chaotic, so it needs float64 and few trips. */
static void write_escape_loop(Script *script) {
    const char *cx = use_variable(assign_variable(script, "cx cr", draw_leaf(script, SORT_EXACT))).text;
    const char *cy = use_variable(assign_variable(script, "cy ci", draw_leaf(script, SORT_EXACT))).text;
    Variable *real = assign_mutable(script, "zx zr", phrase_literal(script, SORT_REAL, 0));
    Variable *imaginary = assign_mutable(script, "zy zi", phrase_literal(script, SORT_REAL, 0));
    Variable *count = assign_mutable(script, "iters escape", phrase_literal(script, SORT_INTEGER, 0));
    const char *x = real->value.text, *y = imaginary->value.text;
    int limit = BETWEEN(script, 8, 24);
    Scope scope = open_scope(script, "while %s < %d and %s * %s + %s * %s < %s", count->value.text, limit, x, x, y, y,
                             phrase_literal(script, SORT_REAL, 4).text);
    put_line(script, "%s, %s = %s * %s - %s * %s + %s, %s * %s * %s + %s", x, y, x, x, y, y, cx,
             phrase_literal(script, SORT_REAL, 2).text, x, y, cy);
    put_line(script, "%s += 1", count->value.text);
    close_scope(script, scope);
    real->hidden = imaginary->hidden = true;
    count->value.high = limit;
}

static void write_bisection_loop(Script *script) {
    int axis = add_axis(script, BETWEEN(script, 4, 40), NULL);
    Phrase key = draw_leaf(script, SORT_EXACT), extent = axis_extent(script, axis);
    Buffer *edges = add_buffer(script, "edges knots bounds", ROLE_TABLE, SORT_REAL, 1, &axis);
    edges->sorted = true;
    Variable *low = assign_mutable(script, "lo first", phrase_literal(script, SORT_INTEGER, 0));
    Variable *high = assign_mutable(script, "hi end", extent);
    const char *from = low->value.text, *to = high->value.text, *middle = claim_name(script, "mid probe");
    Scope scope = open_scope(script, "while %s < %s", from, to);
    put_line(script, "%s = (%s + %s) // 2", middle, from, to);
    Scope branch =
        open_scope(script, "if %s[%s] %s %s", edges->name, middle, CHANCE(script, 50) ? "<" : "<=", key.text);
    put_line(script, "%s = %s + 1", from, middle);
    close_scope(script, branch);
    open_scope(script, "else");
    put_line(script, "%s = %s", to, middle);
    close_scope(script, scope);
    low->value.high = extent.high;
    high->hidden = true;
    note_op(script->draft, "search");
}

/* Walks an axis in steps that the data sets. */
static void write_walking_loop(Script *script) {
    int axis = add_axis(script, draw_length(script), NULL);
    Phrase stride = phrase_literal(script, SORT_INTEGER, 1), extent = axis_extent(script, axis);
    if (CHANCE(script, 60))
        stride = phrase_widen(script, phrase_confine(script, draw_leaf(script, SORT_INTEGER), 1, 4));
    Variable *place = assign_mutable(script, "at cursor head", phrase_literal(script, SORT_INTEGER, 0));
    place->hidden = true;
    Folds folds = begin_folds(script, false);
    Scope scope = open_scope(script, "while %s < %s", place->value.text, extent.text);
    add_cursor(script, place->value.text, axis);
    script->routine->trips *= extent.high;
    finish_loop(script, folds, scope, FORMAT(script, "%s += %s", place->value.text, stride.text));
}

void write_while(Script *script) {
    /* The last three read arrays. */
    static Writer *const loops[] = {write_digit_loop,   write_digit_loop,  write_collatz_loop, write_halving_loop,
                                    write_gcd_loop,     write_newton_loop, write_escape_loop,  write_bisection_loop,
                                    write_walking_loop, write_walking_loop};
    Variable *cursors[3];
    Writer *loop = loops[draw_below(script->draft, COUNT_OF(loops) - (find_cursors(script, cursors) ? 0 : 3))];
    if (loop == write_escape_loop && script->real != AKC_F64) loop = write_halving_loop;
    if (loop == write_collatz_loop && script->routine->trips > 200) loop = write_digit_loop;
    loop(script);
}
