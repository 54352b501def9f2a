/* Barriers and warp ops. Ending the phase is all that a barrier needs; the rest is done by the runtime, on arrays with
 * an element for each thread. */
#include "backend_cpu/blocks.h"

/* Raises, blaming a thread, unless `culprit` is zero. Otherwise it is one more than the thread's number. */
static void raise_for(Block *k, Value *culprit, const Failure *failure) {
    Builder *b = &k->rw.b;
    Op *branch = build_if(b, build2(b, OP_NE, culprit, build_i64(b, 0)));
    blame(k, build2(b, OP_SUB, culprit, build_i64(b, 1)));
    build_op(b, OP_RAISE, (ValueList){0})->failure = failure;
    build_leave(b);
    build_enter(b, branch);
    build_close(b, (ValueList){0});
}

static void require_everyone(Block *k) {
    static const Failure missed = {
        "RuntimeError",
        "only some threads of the block reach this barrier: another has skipped it and has "
        "not returned",
        "every thread must reach the same barrier, so move it out of the branch or the loop"};
    if (k->scope && !k->all_active) raise_for(k, read_census(k, FIRST_WAITING), &missed);
}

/* An operand as the runtime takes it: an array, and the step from one thread's element to the next one's. */
typedef struct {
    Value *array, *step;
    Value *uniform; /* still to be stored, or NULL */
} Operand;

static Operand gather(Block *k, Value *value) {
    Builder *b = &k->rw.b;
    if (varies(&k->roles, value)) return (Operand){array_of(k, value), build_i64(b, 1), NULL};
    return (Operand){block_scratch(k, sizeof(int64_t)), build_i64(b, 0), mapped(&k->rw, value)};
}

static void store_uniform(Builder *b, Operand operand) {
    if (operand.uniform) build_store(b, operand.array, build_i64(b, 0), operand.uniform);
}

/* Whether a thread that waits for the end of a block may go on to meet others. If not, it is as good as returned. */
static bool may_meet_later(const Block *k, const Op *block) {
    for (const Op *op = block; op; op = op->parent->owner) {
        if (op_is_loop(op)) return true;
        for (const Op *later = op->next; later; later = later->next)
            if (k->roles.of_op[later->id].has_collective) return true;
    }
    return false;
}

static void check_mask(Block *k, const Op *op, Operand mask) {
    static const Failure outside = {"ValueError", "the mask of this warp operation does not name the lane that runs it",
                                    "set the bit of every lane that takes part"};
    static const Failure absent = {"RuntimeError",
                                   "the mask of this warp operation names a thread that has skipped it and has not "
                                   "returned",
                                   "move it out of the branch, or use cuda.ballot_sync before it to make the mask"};
    Builder *b = &k->rw.b;
    ValueList args = VALUES(block_tags(k), k->threads, mask.array, mask.step);
    if (!arg(op, 0)->is_constant || (uint32_t)arg(op, 0)->integer != UINT32_MAX)
        raise_for(k, build_runtime(b, RT_warp_find_unnamed, NULL, args), &outside);
    if (op->code != OP_SYNC_WARP && !k->all_active && k->scope && may_meet_later(k, k->scope))
        raise_for(k, build_runtime(b, RT_warp_find_absent, NULL, args), &absent);
}

static void run_warp_op(Block *k, const Op *op) {
    Builder *b = &k->rw.b;
    bool has_mask = op->code != OP_ACTIVE_MASK;
    Operand mask = gather(k, has_mask ? arg(op, 0) : build_i64(b, -1));
    Operand lane = op->code == OP_SHUFFLE ? gather(k, arg(op, 2)) : (Operand){0};
    Value *values = op->args.count > 1 ? array_of(k, arg(op, 1)) : block_tags(k);
    end_phase(k);
    b->loc = op->loc;
    store_uniform(b, mask);
    store_uniform(b, lane);
    if (has_mask) check_mask(k, op, mask);
    if (op->code == OP_SYNC_WARP) return;
    Value *tags = block_tags(k), *results = give_array(k, result(op));
    Value *bytes = build_i64(b, has_mask ? type_bytes(arg(op, 1)->type) : 1);
    if (op->code == OP_SHUFFLE)
        build_runtime(
            b, RT_warp_shuffle, NULL,
            VALUES(tags, k->threads, build_i64(b, op->number), lane.array, lane.step, values, bytes, results));
    else if (op->code == OP_MATCH)
        build_runtime(b, RT_warp_match, NULL, VALUES(tags, k->threads, mask.array, mask.step, values, bytes, results));
    else
        build_runtime(b, RT_warp_ballot, NULL, VALUES(tags, k->threads, mask.array, mask.step, values, results));
}

void run_collective(Block *k, const Op *op) {
    Builder *b = &k->rw.b;
    if (op->code != OP_BARRIER && op->code != OP_BARRIER_COUNT) {
        run_warp_op(k, op);
        return;
    }
    Value *votes = op->args.count ? array_of(k, arg(op, 0)) : NULL;
    end_phase(k);
    b->loc = op->loc;
    require_everyone(k);
    if (votes)
        map_value(&k->rw, result(op), build_runtime(b, RT_block_count, NULL, VALUES(block_tags(k), k->threads, votes)));
}
