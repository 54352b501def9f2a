/* Paths through the program: how they end, branch and meet again, and how an attempt is undone.
 *
 * A path that returns, breaks or raises leaves by longjmp, to whoever started it. The code between never sees a path
 * that has ended, and needs no checks for one. */
#include "frontend/specialiser.h"

/* A library function that is compiled on its own has no place, so its errors go to the last one that the user wrote. */
static Loc place_of_error(const Specialiser *s) {
    const Loc *loc = s->b.loc ? s->b.loc : s->at.unit && s->at.unit->caller ? s->cx->place : NULL;
    return loc ? *loc : (Loc){0};
}

void fail(Specialiser *s, const char *kind, const char *hint, const char *format, ...) {
    Text message = {.arena = s->arena};
    va_list args;
    va_start(args, format);
    text_vprintf(&message, format, args);
    va_end(args);
    diag_error(s->cx, place_of_error(s), kind, "%s", text_string(&message));
    s->cx->diag.hint = hint;
    s->error_is_final = false;
    attach_remedies(s);
    diag_raise(s->cx);
}

void unsupported(Specialiser *s, const char *what, const char *hint) {
    fail(s, NULL, hint, "%s is not supported", what);
}

static const char *conflict_hint(const Problem *problem) {
    if (problem->left->kind == TERM_NONE || problem->right->kind == TERM_NONE)
        return "use a value of the same type in place of None, such as -1, math.nan or an empty array";
    if (problem->left->kind == TERM_FUNCTION)
        return "a function cannot be chosen at run time; call each in its own branch";
    const Term *left = problem->left, *right = problem->right;
    if (left->kind == TERM_ARRAY && right->kind == TERM_ARRAY && left->rank == right->rank)
        return "give it the wider type from the start, with `dtype=` or `.astype`";
    if ((left->kind == TERM_ARRAY && right->kind == TERM_NUMBER) ||
        (left->kind == TERM_NUMBER && right->kind == TERM_ARRAY))
        return "use an array in place of the number, such as np.zeros(shape)";
    return "give it one type on every path, or use two names";
}

Term *usable(Specialiser *s, Term *term, Name name) {
    return require_present(s, usable_or_none(s, term, name), name);
}

Term *usable_or_none(Specialiser *s, Term *term, Name name) {
    if (term->kind != TERM_PROBLEM) return term;
    const Problem *problem = term->problem;
    if (problem->loc) s->b.loc = problem->loc;
    if (problem->message) fail(s, problem->kind, problem->hint, "%s", problem->message);
    diag_error(s->cx, place_of_error(s), problem->kind, "%s is %s on one path and %s on another",
               name ? arena_printf(s->arena, "'%s'", name) : "this value", describe(s, problem->left),
               describe(s, problem->right));
    s->cx->diag.hint = conflict_hint(problem);
    offer_for_problems(s, term);
    attach_remedies(s);
    /* Decorated code is typed for every value of its arguments. */
    s->error_is_final = !in_library(s) && !s->at.rules.scalars->is_strict;
    diag_raise(s->cx);
}

/* The library leaves the place alone, so that what goes wrong in it points at the user's call. */
void locate(Specialiser *s, Span span) {
    if (span.source->is_library) return;
    Loc *loc = NEW(s->arena, Loc);
    *loc = (Loc){span, s->at.frame->calls};
    s->b.loc = s->cx->place = loc;
}

const Failure *new_failure(Specialiser *s, const char *kind, const char *message) {
    Failure failure = {kind, message, NULL};
    return arena_copy(s->arena, &failure, sizeof failure);
}

void check(Specialiser *s, Value *condition, const char *kind, const char *message, ValueList words) {
    build_check(&s->b, condition, new_failure(s, kind, message), words);
    if (region_ended(s->b.region)) end_path(s);
}

void end_path(Specialiser *s) {
    longjmp(*s->at.on_path_end, 1);
}

void end_unreachable(Specialiser *s) {
    build_op(&s->b, OP_UNREACHABLE, (ValueList){0});
    end_path(s);
}

Term *run_path(Specialiser *s, Action action, void *data) {
    const Position at = s->at;
    const Frame frame = *at.frame;
    const Loc *const loc = s->b.loc;
    const int slot_count = at.unit->slots.count;
    jmp_buf here;
    Term *volatile outcome = NULL;
    s->at.on_path_end = &here;
    if (!setjmp(here)) outcome = action(s, data);
    s->at = at;
    *at.frame = frame;
    s->b.loc = loc;
    at.unit->slots.count = slot_count;
    return outcome;
}

void restore_slots(Specialiser *s, Slots slots) {
    s->at.unit->slots = slots;
}

Checkpoint checkpoint(Specialiser *s) {
    return (Checkpoint){s->at,          s->b,     s->b.region->last, s->at.unit->slots, slots_share(&s->store),
                        s->edges.count, s->is_x64};
}

void roll_back(Specialiser *s, const Checkpoint *point) {
    s->at = point->at;
    s->b = point->b;
    while (s->b.region->last != point->last) op_remove(s->b.region->last);
    restore_slots(s, point->slots);
    s->edges.count = point->edge_count;
    s->is_x64 = point->is_x64;
}

typedef struct {
    Specialiser *s;
    Action action;
    void *data;
    Term *outcome;
} Trial;

static void run_trial(void *data) {
    Trial *trial = data;
    trial->outcome = run_path(trial->s, trial->action, trial->data);
}

bool try_action(Specialiser *s, Action action, void *data, Term **outcome) {
    Checkpoint start = checkpoint(s);
    /* Inside a generator, the action goes on into the frames that consume it. */
    VEC(Frame) frames = {0};
    for (const Frame *frame = s->at.frame; frame; frame = frame->consumer ? frame->consumer->at.frame : NULL)
        PUSH(s->arena, frames, *frame);
    int unit_count = s->units.count;
    Trial trial = {s, action, data, NULL};
    if (context_try(s->cx, run_trial, &trial)) {
        if (!trial.outcome) end_path(s);
        *outcome = trial.outcome;
        return true;
    }
    if (s->cx->diag.status != STATUS_ERROR || s->cx->is_past_limit) diag_raise(s->cx);
    roll_back(s, &start);
    s->blamed_lists = s->described_lists;
    s->described_lists = (TermList){0};
    Frame *frame = s->at.frame;
    EACH (i, frames) {
        *frame = frames.items[i];
        if (frame->consumer) frame = frame->consumer->at.frame;
    }
    s->units.count = unit_count;
    return false;
}

Term *deferring_errors(Specialiser *s, Action action, void *data) {
    Term *defined;
    if (try_action(s, action, data, &defined)) return defined;
    bool has_remedy = false;
    EACH (i, s->remedies) has_remedy |= !*s->remedies.items[i];
    if (has_remedy) diag_raise(s->cx);
    Term *problem = make_problem(s, s->cx->diag.kind, s->cx->diag.message, s->cx->diag.hint);
    ((Problem *)problem->problem)->loc = arena_copy(s->arena, &s->cx->diag.loc, sizeof(Loc));
    return problem;
}

Label *label_open(Specialiser *s) {
    Label *label = NEW(s->arena, Label);
    *label = (Label){s->b.region, s->b.region->last, s->at.unit->slots.count, s->edges.count, slots_moment(&s->store)};
    return label;
}

void add_edge(Specialiser *s, Label *label, Term *value) {
    /* Where nothing has branched since the label opened, nothing else runs before it closes. */
    bool is_straight = s->b.region == label->region && s->edges.count == label->first_edge;
    if (!is_straight) slots_share(&s->store);
    Slots slots = s->at.unit->slots;
    slots.count = label->slot_count;
    PUSH(s->arena, s->edges, (Edge){label, s->b.region, s->b.loc, slots, value});
}

void jump(Specialiser *s, Label *label, Term *value) {
    add_edge(s, label, value);
    end_path(s);
}

typedef VEC(Edge) EdgeList;

static EdgeList take_edges(Specialiser *s, const Label *label) {
    EdgeList taken = {0};
    int kept = label->first_edge;
    for (int i = label->first_edge; i < s->edges.count; i++) {
        if (s->edges.items[i].label == label)
            PUSH(s->arena, taken, s->edges.items[i]);
        else
            s->edges.items[kept++] = s->edges.items[i];
    }
    s->edges.count = kept;
    return taken;
}

static bool is_from_outside(const Term *term, const Op *op) {
    if (!term) return true;
    EACH (i, term->leaves)
        if (value_is_inside(leaf(term, i), op)) return false;
    EACH (i, term->items)
        if (!is_from_outside(item(term, i), op)) return false;
    return true;
}

/* A label's variables are numbered from 0, and the value that a path brings comes after them. */
static Term *brought(Edge edge, int slot) {
    return slot < edge.label->slot_count ? slots_get(edge.slots, slot) : edge.value;
}

/* The first variable, from `first` on, that some edge may have written; else the value. */
static int next_to_merge(EdgeList edges, int first) {
    const Label *label = edges.items[0].label;
    int next = first > label->slot_count ? first : label->slot_count;
    for (int i = 0; i < edges.count && next > first; i++) {
        int written = slots_next(edges.items[i].slots, first, label->opened);
        if (written < next) next = written;
    }
    return next;
}

typedef struct {
    int slot;
    Term *pattern;
} Passed;

/* Ends each edge by handing its variables to `op`, and carries on after that op. */
static Term *merge_edges(Specialiser *s, Op *op, EdgeList edges, int slot_count) {
    VEC(Passed) passed = {0};
    for (int slot = -1; (slot = next_to_merge(edges, slot + 1)) <= slot_count;) {
        Term *merged = brought(edges.items[0], slot);
        bool differs = false;
        EACH (i, edges) differs |= !same_term(merged, brought(edges.items[i], slot));
        if (!differs && is_from_outside(merged, op)) continue;
        EACH (i, edges) {
            Term *arriving = brought(edges.items[i], slot);
            merged = slot < slot_count ? join_slot(s, slot, merged, arriving) : join(s, merged, arriving);
        }
        PUSH(s->arena, passed, (Passed){slot, merged});
    }
    ValueList values = {0};
    EACH (i, edges) {
        s->b.region = edges.items[i].region;
        values.count = 0;
        EACH (k, passed) fill_holes(s, passed.items[k].pattern, brought(edges.items[i], passed.items[k].slot), &values);
        if (s->b.region->owner == op)
            build_op(&s->b, OP_YIELD, values);
        else
            build_exit(&s->b, op, values);
    }
    EACH (i, values) op_add_result(s->b.module, op, values.items[i]->type);
    s->b.region = op->parent;
    ValueList results = op->results;
    restore_slots(s, edges.items[0].slots);
    EACH (k, passed) {
        Term *merged = rebuild(s, passed.items[k].pattern, &results);
        if (passed.items[k].slot == slot_count) return merged;
        set_slot_term(s, passed.items[k].slot, merged);
    }
    return edges.items[0].value;
}

/* Moves all that was built since the label opened into a new block. */
static Op *wrap_in_block(Specialiser *s, const Label *label) {
    s->b.region = label->region;
    Op *block = build_op(&s->b, OP_BLOCK, (ValueList){0});
    Region *body = block->regions[0] = region_new(s->b.module, block);
    while (block->prev != label->after) {
        Op *op = block->prev;
        op_remove(op);
        op_insert(op, body, body->first);
    }
    for (int i = label->first_edge; i < s->edges.count; i++)
        if (s->edges.items[i].region == label->region) s->edges.items[i].region = body;
    return block;
}

Term *label_close(Specialiser *s, Label *label) {
    int count = 0;
    bool is_straight = true;
    for (int i = label->first_edge; i < s->edges.count; i++) {
        if (s->edges.items[i].label != label) continue;
        count++;
        is_straight &= s->edges.items[i].region == label->region;
    }
    if (!count) end_path(s);
    Op *block = is_straight ? NULL : wrap_in_block(s, label);
    EdgeList edges = take_edges(s, label);
    if (block) return merge_edges(s, block, edges, label->slot_count);
    s->b.region = label->region;
    restore_slots(s, edges.items[0].slots);
    return edges.items[0].value;
}

Term *run_to_label(Specialiser *s, Label *label, Action action, void *data) {
    Term *value = run_path(s, action, data);
    if (value) add_edge(s, label, value);
    return label_close(s, label);
}

Term *branch(Specialiser *s, Value *condition, Action then, void *then_data, Action otherwise, void *otherwise_data) {
    if (condition->is_constant) return condition->integer ? then(s, then_data) : otherwise(s, otherwise_data);
    Op *op = build_op(&s->b, OP_IF, VALUES(condition));
    Label *end = label_open(s);
    Slots before = checkpoint(s).slots;
    for (int arm = 0; arm < 2; arm++) {
        restore_slots(s, before);
        build_enter(&s->b, op);
        descend(s);
        Term *value = arm ? run_path(s, otherwise, otherwise_data) : run_path(s, then, then_data);
        s->at.depth--;
        if (value) add_edge(s, end, value);
    }
    EdgeList edges = take_edges(s, end);
    s->b.region = op->parent;
    if (!edges.count) end_unreachable(s);
    return merge_edges(s, op, edges, end->slot_count);
}

Term *just(Specialiser *s, void *term) {
    return term ? term : s->none;
}
