/* Parallel regions: prange loops and CUDA launches. */
#include "frontend/specialiser.h"

static void enter_region(Specialiser *s) {
    s->at.rules.options |= OPTION_IN_REGION;
    s->at.user_rules.options |= OPTION_IN_REGION;
    s->at.attempt = NULL;
}

typedef struct {
    const Op *loop; /* NULL inside a callee */
    Map *callees_seen;
} OrderSearch;

/* A list is the iteration's own only if it is plainly made there. */
static bool is_own_list(const Value *list, const Op *loop) {
    return defined_by(list, OP_RUNTIME) && (!loop || value_is_inside(list, loop));
}

static bool has_ordered_effect(const Op *op, void *data) {
    const OrderSearch *search = data;
    if (op->code == OP_CALL) {
        void **seen = map_slot(search->callees_seen, (const void *)&op->callee, sizeof(Func *));
        if (*seen) return false;
        *seen = op->callee;
        return region_find(op->callee->body, has_ordered_effect, &(OrderSearch){NULL, search->callees_seen}) != NULL;
    }
    if (op->code != OP_RUNTIME) return false;
    RuntimeCall call = op->runtime.call;
    bool changes_list = call == RT_list_insert || call == RT_list_replace || call == RT_list_remove;
    return call == RT_print || (changes_list && !is_own_list(arg(op, 0), search->loop));
}

static void require_serial(Specialiser *s, const char *reason) {
    s->at.prange->must_be_serial = true;
    report(s->b.module, s->b.loc, "the enclosing prange runs in order: %s", reason);
}

static bool was_bound_before_loop(const Specialiser *s, Name name) {
    const Frame *frame = s->at.frame;
    int slot = scope_slot(frame->scope, name);
    Slots entry = s->at.prange->entry;
    const Term *before = slot >= 0 && frame->base + slot < entry.count ? slots_get(entry, frame->base + slot) : NULL;
    return before && before->kind != TERM_PROBLEM;
}

static bool is_shared_array(const Specialiser *s, const Term *array) {
    const Op *loop = s->b.region->owner;
    while (loop && loop->parent != s->at.prange->parent) loop = loop->parent->owner;
    return loop && !value_is_inside(leaf(array, 1), loop) && !value_is_inside(leaf(array, 0), loop);
}

void prange_note_write(Specialiser *s, int slot, Term *value) {
    Prange *prange = s->at.prange;
    if (slot >= prange->entry.count) return;
    Term *assigned = slots_get(prange->assigned, slot);
    slots_set(&s->store, &prange->assigned, slot, assigned ? join_slot(s, slot, assigned, value) : value);
}

void prange_note_update(Specialiser *s, Name name, Operator op, const Term *old) {
    if (old->kind == TERM_ARRAY && is_shared_array(s, old)) require_serial(s, "every iteration updates the same array");
    if (old->kind == TERM_NUMBER && dtype_kind(old->dtype) == 'c' && (op == OPR_MUL || op == OPR_DIV) &&
        was_bound_before_loop(s, name))
        require_serial(s, "it takes a product of complex numbers");
}

typedef struct {
    AstVisitor visitor;
    bool has_effects;
} EffectFinder;

static void find_effects(AstVisitor *visitor, const Expr *expr) {
    const Expr *callee = expr->kind == EXPR_CALL ? expr->call.callee : NULL;
    if (expr->kind == EXPR_NAMED || (callee && !(callee->kind == EXPR_NAME && streq(callee->name, "abs"))))
        ((EffectFinder *)visitor)->has_effects = true;
    visit_expr_children(visitor, expr);
}

/* Whether two expressions are written alike, and can be evaluated once for both. */
static bool is_repeated(const Expr *first, const Expr *second) {
    EffectFinder finder = {.visitor = {.expr = find_effects}};
    find_effects(&finder.visitor, first);
    size_t length = first->span.end - first->span.start;
    const char *text = first->span.source->text;
    return !finder.has_effects && length == second->span.end - second->span.start &&
           memcmp(text + first->span.start, text + second->span.start, length) == 0;
}

/* Which operand of the test is `best` in `if x > best: best = x`; -1 if the statement has another form. */
static int side_of_extreme(const Stmt *stmt) {
    const Expr *test = stmt->branch.test;
    const Stmt *update = stmt->branch.body.items[0];
    if (stmt->branch.orelse.count || stmt->branch.body.count != 1 || update->kind != STMT_ASSIGN ||
        update->assign.targets.count != 1 || update->assign.targets.items[0]->kind != EXPR_NAME)
        return -1;
    if (test->kind != EXPR_COMPARE || test->compare.ops.count != 1 || test->compare.ops.items[0] < OPR_LT ||
        test->compare.ops.items[0] > OPR_GE)
        return -1;
    for (int side = 0; side < 2; side++)
        if (is_repeated(test->compare.operands.items[side], update->assign.targets.items[0]) &&
            is_repeated(test->compare.operands.items[!side], update->assign.value))
            return side;
    return -1;
}

bool exec_as_extreme(Specialiser *s, const Stmt *stmt) {
    int side = side_of_extreme(stmt);
    const Expr *test = stmt->branch.test;
    if (side < 0 || !was_bound_before_loop(s, test->compare.operands.items[side]->name)) return false;
    Term *best = eval(s, test->compare.operands.items[side]), *candidate = eval(s, test->compare.operands.items[!side]);
    Operator op = test->compare.ops.items[0];
    /* Where max() keeps the first of two zeros, `>=` takes the second. */
    bool ties_matter = (op == OPR_LE || op == OPR_GE) && !(is_integer(best) && is_integer(candidate));
    if (best->kind != TERM_NUMBER || candidate->kind != TERM_NUMBER || ties_matter) return false;
    bool is_max = (op == OPR_GT || op == OPR_GE) == (side == 1);
    assign(s, test->compare.operands.items[side], scalar_extreme(s, is_max, best, candidate));
    return true;
}

void run_prange(Specialiser *s, Loop *loop) {
    Checkpoint outer = checkpoint(s);
    Prange prange = {.parent = s->b.region, .entry = outer.slots};
    enter_region(s);
    s->at.prange = &prange;
    Op *op = run_loop(s, loop);
    OrderSearch search = {op, &(Map){.arena = s->arena}};
    if (region_find(op->regions[0], has_ordered_effect, &search))
        require_serial(s, "it prints or changes a shared list");
    if (s->edges.count > outer.edge_count) {
        s->b.loc = s->edges.items[outer.edge_count].loc;
        fail(s, NULL, "set a flag with `found = True` and act on it after the loop, or use range",
             "a prange loop cannot be left by `break` or `return`");
    }
    if (!prange.must_be_serial) make_parallel(s, loop, op);
    s->at = outer.at;
    EACH (i, loop->carried) attempt_note_write(s, loop->carried.items[i], slot_term(s, loop->carried.items[i]));
}

Term *thread_pattern(Specialiser *s) {
    Term *thread = term_new(s, TERM_THREAD, NULL);
    for (int i = 0; i < THREAD_REGISTERS; i++) PUSH(s->arena, thread->leaves, build_i64(&s->b, 0));
    return generalise(s, thread, false);
}

/* The launcher's caller has checked the sizes that it passes in. */
static void note_size(Value *size, uint8_t bits) {
    if (size->region && !size->region->owner) size->known_bits = bits;
}

void launch_kernel(Specialiser *s, ValueList grid, ValueList block, Value *dynamic_bytes, Action body, void *data) {
    Position outer = s->at;
    Op *op =
        build_op(&s->b, OP_PARALLEL,
                 VALUES(grid.items[2], grid.items[1], grid.items[0], block.items[2], block.items[1], block.items[0]));
    op->number = op->args.count;
    op->marks = MARK_GRID;
    Region *region = build_enter(&s->b, op);
    EACH (i, op->args) region_add_param(s->b.module, region, TY_I64);
    PUSH(s->arena, op->args, dynamic_bytes);
    Value *registers[THREAD_REGISTERS] = {[DYNAMIC_BYTES] = dynamic_bytes};
    for (int axis = 0; axis < 3; axis++) {
        registers[THREAD_INDEX + axis] = param(region, 5 - axis);
        registers[BLOCK_INDEX + axis] = param(region, 2 - axis);
        registers[BLOCK_SIZE + axis] = block.items[axis];
        registers[GRID_SIZE + axis] = grid.items[axis];
        registers[THREAD_INDEX + axis]->known_bits = 10;
        registers[BLOCK_INDEX + axis]->known_bits = 31;
        note_size(block.items[axis], 11);
        note_size(grid.items[axis], 31);
    }
    enter_region(s);
    s->at.thread = rebuild(s, thread_pattern(s), &(ValueList){registers, THREAD_REGISTERS, 0});
    if (run_path(s, body, data)) build_op(&s->b, OP_YIELD, (ValueList){0});
    s->b.region = op->parent;
    s->at = outer;
}
