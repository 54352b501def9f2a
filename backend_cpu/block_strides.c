/* Turns a grid-stride loop inside out.
 *
 * In `for i in range(cuda.grid(1), n, cuda.gridsize(1))` each thread jumps through memory, while the block as a whole
 * reads runs of it. So the block runs the loop, and its threads take each step together:
 *
 *     for base in range(start - tid, n, step) { if tid < n - base { i = base + tid; ... }; sync_warp } */
#include "backend_cpu/blocks.h"
#include "ir/passes/passes.h"

enum { MOST_DEPTH = 6, SHORTEST_STRIDE = 32 };

static bool follows_thread(const Roles *roles, const Value *value, int depth) {
    if (!depth || !defined_by(value, OP_ADD)) return value == roles->indices[THREAD_X];
    int fixed = !varies(roles, arg(value->op, 1));
    return !varies(roles, arg(value->op, fixed)) && follows_thread(roles, arg(value->op, !fixed), depth - 1);
}

static Value *in_first_thread(Rewriter *rw, const Value *value) {
    if (!value->op) return build_i64(&rw->b, 0);
    int fixed = !varies(rw->data, arg(value->op, 1));
    return build2(&rw->b, OP_ADD, in_first_thread(rw, arg(value->op, !fixed)), mapped(rw, arg(value->op, fixed)));
}

/* Inside anything but a plain block, the loop would make the threads wait for each other there too. */
static bool is_reached_together(const Roles *roles, const Op *op) {
    const Op *owner = op->parent->owner;
    if (!owner || roles->of_op[owner->id].role == STRUCTURE) return true;
    return owner->code == OP_BLOCK && roles->of_op[owner->id].is_final && is_reached_together(roles, owner);
}

static bool is_stride_loop(const Op *op, void *data) {
    const Roles *roles = data;
    if (op->code != OP_FOR || roles->of_op[op->id].has_collective || !is_reached_together(roles, op)) return false;
    const Value *start = arg(op, 0), *step = arg(op, 2);
    if (varies(roles, arg(op, 1)) || varies(roles, step) || op_has_escape(op)) return false;
    return follows_thread(roles, start, MOST_DEPTH) && is_modest(start) && is_natural(step) &&
           (!step->is_constant || step->integer >= SHORTEST_STRIDE);
}

static bool turn_inside_out(Rewriter *rw, Op *op) {
    const Roles *roles = rw->data;
    if (!is_stride_loop(op, rw->data)) return false;
    Builder *b = &rw->b;
    ValueList args = mapped_list(rw, op->args);
    Value *thread = mapped(rw, roles->indices[THREAD_X]), *stop = args.items[1];
    Op *loop = build_for(b, in_first_thread(rw, arg(op, 0)), stop, args.items[2], values_from(args, 3));
    ValueList params = b->region->params, inputs = mapped_list(rw, params);
    Value *left = build2(b, OP_UMIN, build2(b, OP_SUB, stop, params.items[0]), build_i64(b, MOST_BLOCK_THREADS));
    Op *takes_part = build_if(b, build2(b, OP_SLT, thread, left));
    inputs.items[0] = build2(b, OP_ADD, params.items[0], thread);
    build_close(b, copy_inline(rw, op->regions[0], inputs));
    build_enter(b, takes_part);
    build_close(b, values_from(params, 1));
    b->loc = op->loc;
    build_op(b, OP_SYNC_WARP, VALUES(build_i64(b, -1)));
    build_close(b, takes_part->results);
    map_values(rw, op->results, loop->results);
    return true;
}

void interchange_stride_loops(Module *module, Func *body) {
    if (region_find(body->body, may_spin, NULL) || (region_effects(body->body) & HOST)) return;
    Roles roles = assign_roles(module, body);
    if (!region_find(body->body, is_stride_loop, &roles)) return;
    rewrite_func(module, body, turn_inside_out, &roles);
    remove_dead(module, body);
}
