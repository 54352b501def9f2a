/* Local arrays that outlive their phase, and so need a copy for each thread of the block.
 *
 * The copies are interleaved, so that neighbouring threads have their elements side by side. An array that flows
 * through a branch or a loop as a value cannot be recognised where it is used: its copies lie one after another. */
#include "backend_cpu/blocks.h"

enum { MOST_STACK_BYTES = 128 << 10 };

typedef struct {
    const Value *array;
    int bytes; /* of the elements that are accessed; 0 before the first */
} Use;

static bool is_irregular_use(const Op *op, void *data) {
    Use *use = data;
    for (int i = is_element_access(op); i < op->args.count; i++)
        if (arg(op, i) == use->array) return true;
    if (!is_element_access(op) || arg(op, 0) != use->array) return false;
    int bytes = type_bytes(type_accessed(op));
    if (!use->bytes) use->bytes = bytes;
    return bytes != use->bytes;
}

bool can_interleave(const Op *local) {
    return !region_find(local->parent, is_irregular_use, &(Use){result(local), 0});
}

static bool outlives_phase(const Block *k, const Op *local) {
    bool has_ended = k->roles.may_spin;
    if (!can_interleave(local) && (k->has_collectives || has_ended)) return true;
    for (const Op *op = local->next; op; op = op->next) {
        Role role = k->roles.of_op[op->id].role;
        has_ended |= role != FOR_EACH_THREAD && role != UNIFORM_PURE;
        if (has_ended && op_uses(op, result(local))) return true;
    }
    return false;
}

static Value *reserve(Block *k, int64_t bytes) {
    if (bytes <= MOST_STACK_BYTES) return block_scratch(k, (int)bytes);
    Region *body = k->launch->chunk->body;
    Builder start = {k->rw.b.module, body, body->first, .loc = k->rw.b.loc};
    return op_add_result(start.module, build_op(&start, OP_ALLOC, VALUES(build_i64(&start, bytes))), TY_BUFFER);
}

bool spread_local(Block *k, Op *op) {
    if ((op->code != OP_LOCAL && op->code != OP_SCRATCH) || !outlives_phase(k, op)) return false;
    Builder *b = &k->rw.b;
    int64_t bytes = op->code == OP_LOCAL ? op->storage.bytes : op->number;
    if (can_interleave(op)) {
        map_value(&k->rw, result(op), reserve(k, bytes * k->capacity));
        k->is_spread[op->id] = true;
        return true;
    }
    if (op->code == OP_SCRATCH) return false;
    int64_t stride = bytes + HEADER_BYTES;
    Value *offset = build2(b, OP_MUL, k->phase.thread, build_i64(b, stride));
    Op *copy = build_op(b, OP_LOCAL, VALUES(reserve(k, stride * k->capacity), offset));
    copy->storage = op->storage;
    map_value(&k->rw, result(op), op_add_result(b->module, copy, TY_BUFFER));
    return true;
}

void copy_interleaved(Rewriter *rw, Op *access, int copies, Value *which) {
    Builder *b = &rw->b;
    ValueList args = mapped_list(rw, access->args);
    args.items[1] = build2(b, OP_ADD, build2(b, OP_MUL, args.items[1], build_i64(b, copies)), which);
    Op *copy = build_op(b, access->code, args);
    copy->number = access->number;
    EACH (i, access->results) map_value(rw, result(access), op_add_result(b->module, copy, result(access)->type));
}

bool access_spread_local(Block *k, Op *op) {
    if (!is_element_access(op) || !arg(op, 0)->op || !k->is_spread[arg(op, 0)->op->id]) return false;
    copy_interleaved(&k->rw, op, k->capacity, k->phase.thread);
    return true;
}
