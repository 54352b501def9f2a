/* Rewrites the control flow around barriers and warp ops so that threads can differ in one way only: by an exit.
 *
 *     if c { A } else { B }         block both { block first { if !c { exit first }; A; exit both }; B }
 *     if c { A } else { plain }     block both { if !c { plain; exit both }; A }
 *     for i in varying bounds       block { loop k { if k >= trips { exit }; i = start + k * step; ... } }
 *
 * The second form runs the arm with no collective first, so that threads which return there have done so in time. */
#include "backend_cpu/blocks.h"
#include "ir/passes/passes.h"

static bool is_disputed(const Op *op, void *data) {
    const Roles *roles = data;
    int controls = op->code == OP_IF ? 1 : op->code == OP_FOR ? 3 : 0;
    for (int i = 0; i < controls && roles->of_op[op->id].has_collective; i++)
        if (varies(roles, arg(op, i))) return true;
    return false;
}

static Op *open_block(Builder *b, ValueList like) {
    Op *block = build_op(b, OP_BLOCK, (ValueList){0});
    EACH (i, like) op_add_result(b->module, block, like.items[i]->type);
    build_enter(b, block);
    return block;
}

/* Ends the first arm of an `if` with an exit, and gives it an empty second one. */
static void exit_from_arm(Builder *b, Op *block, ValueList values) {
    Op *branch = b->region->owner;
    if (!region_ended(b->region)) build_exit(b, block, values);
    build_leave(b);
    build_enter(b, branch);
    build_close(b, (ValueList){0});
}

static void straighten_if(Rewriter *rw, Op *op) {
    Builder *b = &rw->b;
    Value *condition = mapped(rw, arg(op, 0));
    int first = region_find(op->regions[0], is_collective, NULL) != NULL;
    Op *both = open_block(b, op->results);
    if (region_find(op->regions[first], is_collective, NULL)) {
        first = 0;
        Op *first_arm = open_block(b, (ValueList){0});
        build_if(b, build_not(b, condition));
        exit_from_arm(b, first_arm, (ValueList){0});
        ValueList results = copy_inline(rw, op->regions[first], (ValueList){0});
        if (!region_ended(b->region)) build_exit(b, both, results);
        build_leave(b);
    } else {
        build_if(b, first ? build_not(b, condition) : condition);
        exit_from_arm(b, both, copy_inline(rw, op->regions[first], (ValueList){0}));
    }
    build_close(b, copy_inline(rw, op->regions[!first], (ValueList){0}));
    map_values(rw, op->results, both->results);
}

static ValueList with_first(Builder *b, Value *first, ValueList rest) {
    ValueList all = {0};
    PUSH(b->module->arena, all, first);
    EACH (i, rest) PUSH(b->module->arena, all, rest.items[i]);
    return all;
}

static void straighten_for(Rewriter *rw, Op *op) {
    Builder *b = &rw->b;
    ValueList args = mapped_list(rw, op->args);
    Value *trips = build_trip_count(b, args.items[0], args.items[1], args.items[2]);
    Op *done = open_block(b, op->results);
    Op *loop = build_op(b, OP_LOOP, with_first(b, build_i64(b, 0), values_from(args, 3)));
    Region *body = build_enter(b, loop);
    EACH (i, loop->args) region_add_param(b->module, body, arg(loop, i)->type);
    Value *trip = param(body, 0);
    build_if(b, build2(b, OP_ULE, trips, trip));
    exit_from_arm(b, done, values_from(body->params, 1));
    Value *index = build2(b, OP_ADD, args.items[0], build2(b, OP_MUL, trip, args.items[2]));
    Value *next = build2(b, OP_ADD, trip, build_i64(b, 1));
    ValueList carried = copy_inline(rw, op->regions[0], with_first(b, index, values_from(body->params, 1)));
    build_close(b, with_first(b, next, carried));
    build_leave(b);
    map_values(rw, op->results, done->results);
}

static bool straighten(Rewriter *rw, Op *op) {
    if (!is_disputed(op, rw->data)) return false;
    op->code == OP_IF ? straighten_if(rw, op) : straighten_for(rw, op);
    return true;
}

static bool catches_collective(const Op *op, void *roles) {
    return op->code == OP_TRY && ((const Roles *)roles)->of_op[op->id].has_collective;
}

Roles straighten_branches(Module *module, Func *body) {
    Roles roles = assign_roles(module, body);
    const Op *attempt = region_find(body->body, catches_collective, &roles);
    if (attempt) {
        diag_error(module->cx, *(attempt->loc ? attempt->loc : body->loc), NULL,
                   "a barrier or a warp operation inside `try` is not supported");
        diag_hint(module->cx, "move it out of the `try`");
        diag_raise(module->cx);
    }
    /* What a rewritten op gives now varies, which may put more control flow in dispute. */
    while (region_find(body->body, is_disputed, &roles)) {
        rewrite_func(module, body, straighten, &roles);
        remove_dead(module, body);
        roles = assign_roles(module, body);
    }
    return roles;
}
