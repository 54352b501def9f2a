/* `if`. Where its condition varies along an open axis, or its arms are trifles, both run, each under a predicate.
 * Otherwise it is StableHLO's own, which also gives the contents of the buffers that its arms write to. */
#include "ir/stablehlo/translate.h"

typedef struct {
    Block *block;
    LiftedList values, contents; /* the second is NULL but for references */
    ChangeList changes;
} Arm;

static bool leaves(const Region *arm) {
    return !region_yield(arm) && region_has(arm, OP_EXIT) && op_has_escape(arm->owner);
}

static bool excuse_raise(const Op *op, void *t) {
    if (op->code == OP_RAISE) refuse_if_it_matters(t, op);
    return false;
}

static LiftedList run_arm(Translator *t, const Op *op, int side, bool runs_on) {
    LiftedList values = run_ops(t, op->regions[side]->first, NULL);
    if (t->failure || !runs_on || !region_yield(op->regions[side])) return values;
    bind_values(t, op->results, values);
    return run_ops(t, op->next, NULL);
}

static LiftedList run_predicated(Translator *t, const Op *op, Lifted *condition, bool runs_on) {
    Lifted *outer = t->predicate;
    LiftedList values[2];
    bool has_failed[2];
    for (int side = 0; side < 2; side++) {
        t->predicate = narrowed_predicate(t, side ? compute_not(t, condition) : condition);
        values[side] = run_arm(t, op, side, runs_on);
        t->predicate = outer;
        has_failed[side] = t->failure != NULL;
        if (has_failed[side] && !(side && has_failed[0])) excuse_failure(t);
    }
    if (has_failed[0] || has_failed[1]) return values[has_failed[0]];
    return choose_between(t, op, condition, values[0], values[1]);
}

/* ---- stablehlo.if */

static Arm run_in_block(Translator *t, const Op *op, int side, bool runs_on) {
    int journal_length = t->journal.count, first_new = t->buffer_count;
    Arm arm = {.block = hlo_open(&t->g, false)};
    arm.values = run_arm(t, op, side, runs_on);
    EACH (i, arm.values) PUSH(t->g.arena, arm.contents, contents_of(t, arm.values.items[i]));
    hlo_leave(&t->g);
    arm.changes = undo_writes(t, journal_length, first_new);
    return arm;
}

static bool is_outer(const Lifted *reference, int first_new) {
    return reference->buffer && reference->buffer->serial < first_new && !reference->offset;
}

static Lifted *merge_value(Translator *t, const Op *op, Node *choice, const Arm arms[2], int i, int first_new) {
    Lifted *then = arms[0].values.items[i], *otherwise = arms[1].values.items[i];
    if (same_lifted(then, otherwise) || (is_outer(then, first_new) && is_placeholder(otherwise))) return then;
    if (is_outer(otherwise, first_new) && is_placeholder(then)) return otherwise;
    if (!can_be_carried(then) || !can_be_carried(otherwise)) return lift_opaque(t, op, then->type);
    if (then->type > TY_F64) {
        Lifted *contents[] = {arms[0].contents.items[i], arms[1].contents.items[i]};
        return reference_like(t, then, otherwise, add_result(t, choice, larger_size(then, otherwise), contents));
    }
    Lifted *merged = add_result(t, choice, 0, (Lifted *[]){then, otherwise});
    merged->low = then->low < otherwise->low ? then->low : otherwise->low;
    merged->high = then->high > otherwise->high ? then->high : otherwise->high;
    return merged;
}

static void merge_writes(Translator *t, Node *choice, const Arm arms[2]) {
    for (int side = 0; side < 2; side++)
        EACH (i, arms[side].changes) {
            Buffer *buffer = arms[side].changes.items[i].buffer;
            if (side && has_change(arms[0].changes, buffer)) continue;
            Lifted *contents[] = {contents_after(arms[0].changes, buffer), contents_after(arms[1].changes, buffer)};
            set_contents(t, buffer, add_result(t, choice, buffer->bytes, contents));
        }
}

static LiftedList run_branching(Translator *t, const Op *op, Lifted *condition, bool runs_on) {
    int first_new = t->buffer_count;
    Arm arms[2];
    for (int side = 0; side < 2; side++) {
        arms[side] = run_in_block(t, op, side, runs_on);
        if (!t->failure) continue;
        excuse_failure(t);
        return run_arm(t, op, !side, runs_on);
    }
    Node *test = spread(t, condition, 0, element_of(condition));
    Node *choice = hlo_add(&t->g, &(Node){HLO_IF, .operands = NODES(test), .blocks = {arms[0].block, arms[1].block}});
    LiftedList results = {0};
    EACH (i, arms[0].values) PUSH(t->g.arena, results, merge_value(t, op, choice, arms, i, first_new));
    merge_writes(t, choice, arms);
    link_results(t, results, &(Meeting){choice, condition, {arms[0].values, arms[1].values}});
    return results;
}

static bool is_heavy(const Op *op, void *unused) {
    (void)unused;
    return op_is_loop(op) || op->code == OP_BUFFER || op->code == OP_ASSIGN || op->code == OP_REDUCE ||
           op->code == OP_PARALLEL || op->code == OP_RUNTIME;
}

static bool holds_heavy(const Op *op) {
    EACH_REGION (inner, op)
        if (region_find(inner, is_heavy, NULL)) return true;
    return is_heavy(op, NULL);
}

static bool deserves_blocks(const Translator *t, const Op *op, bool runs_on) {
    if (holds_heavy(op) || (!t->extents.count && (runs_on || op->results.count))) return true;
    for (const Op *later = op->next; runs_on && later; later = later->next)
        if (holds_heavy(later)) return true;
    return false;
}

LiftedList run_if(Translator *t, const Op *op, bool *has_left) {
    Lifted *condition = lifted_of(t, arg(op, 0));
    int only = condition->constant ? !condition->constant->integer : -1;
    for (int side = 0; side < 2 && only < 0; side++) {
        if (region_yield(op->regions[side]) || leaves(op->regions[side])) continue;
        region_find(op->regions[side], excuse_raise, t);
        only = !side;
    }
    if (only >= 0) {
        *has_left = !region_yield(op->regions[only]);
        return run_arm(t, op, only, false);
    }
    *has_left = !region_yield(op->regions[0]) || !region_yield(op->regions[1]);
    bool branches = !condition->axes && deserves_blocks(t, op, *has_left);
    return (branches ? run_branching : run_predicated)(t, op, condition, *has_left);
}
