/* Read-only loads.
 *
 * A load may go through the GPU's non-coherent cache only if nothing writes to its buffer while the kernel runs. That
 * the kernel does not store through that name is not enough, since `kernel[g, b](x, x)` passes one buffer twice. So the
 * buffer must provably differ from each one that is written, which is shown by following both back to where they were
 * made. They are followed as a pair, so that `old, new = new, old` keeps them apart. */
#include "backend_ptx/ptx.h"
#include "runtime/abi.h"

enum { MOST_PAIRS = 200 };

typedef struct {
    const Host *host;
    Map assumed; /* each pair that has been met; a proof of the first needs all of them */
} Proof;

static bool are_distinct(Proof *proof, const Value *x, const Value *y);

static bool is_fresh(const Value *value) {
    const Op *op = value->op;
    if (!op) return false;
    if (op->code == OP_RUNTIME) return op->runtime.call == RT_buffer_new || op->runtime.call == RT_buffer_clone;
    if (op->code != OP_CALL) return op->code == OP_ALLOC;
    const Op *yield = region_yield(op->callee->body);
    return yield && !op->callee->is_recursive && is_fresh(arg(yield, value->position));
}

/* A value that is defined together with others, and a value that is defined with it or before it. */
typedef struct {
    int position, other_position; /* the second is negative for an earlier value */
    const Value *other;
} Pair;

static bool distinct_in(Proof *proof, Pair pair, ValueList passed) {
    return are_distinct(proof, passed.items[pair.position],
                        pair.other_position < 0 ? pair.other : passed.items[pair.other_position]);
}

static bool distinct_on_every_path(Proof *proof, Pair pair, const Op *op) {
    if (op->code == OP_FOR || op->code == OP_LOOP) {
        if (!distinct_in(proof, pair, values_from(op->args, op->code == OP_FOR ? 3 : 0))) return false;
    } else if (op->code != OP_IF && op->code != OP_BLOCK) {
        return false;
    }
    EACH_REGION (inner, op)
        if (region_yield(inner) && !distinct_in(proof, pair, inner->last->args)) return false;
    EACH (i, op->exits)
        if (!distinct_in(proof, pair, op->exits.items[i]->args)) return false;
    return true;
}

static bool distinct_at_every_call(Proof *proof, Pair pair, const Region *body) {
    const Callers *callers = callers_of(proof->host, body);
    if (!callers) return false;
    EACH (i, callers->calls)
        if (!distinct_in(proof, pair, callers->calls.items[i]->args)) return false;
    return true;
}

static bool follow_later(Proof *proof, const Value *later, const Value *earlier) {
    const Op *op = later->op ? later->op : later->region->owner;
    bool together = later->op ? later->op == earlier->op : !earlier->op && later->region == earlier->region;
    int index_params = !later->op && op && op->code == OP_FOR;
    Pair pair = {later->position - index_params, together ? earlier->position - index_params : -1, earlier};
    if (!op) return distinct_at_every_call(proof, pair, later->region);
    if (op->code == OP_SELECT)
        return are_distinct(proof, arg(op, 1), earlier) && are_distinct(proof, arg(op, 2), earlier);
    if (op->code == OP_CALL && together)
        return region_yield(op->callee->body) && distinct_in(proof, pair, op->callee->body->last->args);
    return is_fresh(later) || distinct_on_every_path(proof, pair, op);
}

static bool are_distinct(Proof *proof, const Value *x, const Value *y) {
    if (x->is_constant || y->is_constant) return true; /* a placeholder */
    if (x == y || proof->assumed.count > MOST_PAIRS) return false;
    const Value *pair[] = {x->id > y->id ? x : y, x->id > y->id ? y : x};
    void **seen = map_slot(&proof->assumed, (const void *)pair, sizeof pair);
    if (*seen) return true;
    *seen = proof;
    return follow_later(proof, pair[0], pair[1]);
}

static bool is_read_only(const Host *host, const Launch *launch, int capture) {
    for (int i = 0; i < launch->capture_count; i++) {
        if (!(launch->access[i] & AKC_ACCESS_WRITE)) continue;
        Proof proof = {host, {.arena = host->module->arena}};
        if (i == capture ||
            !are_distinct(&proof, captured_value(host, launch, capture), captured_value(host, launch, i)))
            return false;
    }
    return true;
}

static void mark_loads(const Region *region, const Value *buffer) {
    EACH_OP (op, region) {
        if (op->code == OP_LOAD && arg(op, 0) == buffer) op->marks |= MARK_READ_ONLY;
        EACH_REGION (inner, op) mark_loads(inner, buffer);
    }
}

void mark_read_only(const Host *host, const Launch *launch) {
    const Region *body = launch->kernel->body;
    for (int i = 0; i < launch->capture_count; i++)
        if (launch->access[i] && is_read_only(host, launch, i)) mark_loads(body, param(body, FIRST_CAPTURE + i));
}
