/* Folding an array's offset into its address.
 *
 * An array is a buffer and an offset. Where a kernel uses a buffer for one array only, the host adds the two, and the
 * kernel gets a single pointer as it would in C. */
#include "backend_ptx/ptx.h"

enum { DEEPEST_SUM = 8 };

typedef struct {
    Arena *arena;
    const Value *buffer;
    VEC(Op *) accesses;
} Uses;

/* Stops at a use that is not an access, or at one of another size. */
static bool collect_use(const Op *op, void *data) {
    Uses *uses = data;
    bool is_use = false;
    EACH (i, op->args) is_use |= arg(op, i) == uses->buffer;
    if (!is_use) return false;
    if (op->code != OP_LOAD && op->code != OP_STORE && op->code != OP_ATOMIC) return true;
    PUSH(uses->arena, uses->accesses, (Op *)op);
    return element_bytes(op) != element_bytes(uses->accesses.items[0]);
}

/* A parameter among the terms of a sum: `wanted`, or any if that is NULL. */
static Value *find_term(Value *sum, const Value *wanted, int depth) {
    if (is_parameter(sum)) return !wanted || sum == wanted ? sum : NULL;
    if (!defined_by(sum, OP_ADD) || depth == DEEPEST_SUM) return NULL;
    Value *term = find_term(arg(sum->op, 0), wanted, depth + 1);
    return term ? term : find_term(arg(sum->op, 1), wanted, depth + 1);
}

static Value *subtract_term(Builder *b, Value *sum, Value *term, int depth) {
    if (!defined_by(sum, OP_ADD)) return build2(b, OP_SUB, sum, term);
    int side = !find_term(arg(sum->op, 0), term, depth + 1);
    return build2(b, OP_ADD, subtract_term(b, arg(sum->op, side), term, depth + 1), arg(sum->op, !side));
}

/* The term that every position has, apart from those that the host has worked out whole. */
static Value *common_offset(const Uses *uses) {
    Value *offset = NULL;
    EACH (i, uses->accesses) {
        Value *position = arg(uses->accesses.items[i], 1);
        if (position->is_constant || is_parameter(position)) continue;
        offset = find_term(position, offset, 0);
        if (!offset) break;
    }
    return offset;
}

void fold_offsets(Host *host, Launch *launch) {
    Module *module = host->module;
    Region *body = launch->kernel->body;
    launch->offsets = NEW_ARRAY(module->arena, int32_t, MOST_CAPTURES);
    for (int i = 0; i < launch->capture_count && launch->capture_count < MOST_CAPTURES; i++) {
        Uses uses = {module->arena, param(body, FIRST_CAPTURE + i), {0}};
        Value *offset = launch->access[i] && !region_find(body, collect_use, &uses) ? common_offset(&uses) : NULL;
        if (!offset || offset->position < FIRST_CAPTURE) continue;
        EACH (k, uses.accesses) {
            Op *access = uses.accesses.items[k];
            Builder b = {.module = module, .region = access->parent, .before = access, .loc = access->loc};
            access->args.items[1] = subtract_term(&b, arg(access, 1), offset, 0);
        }
        Builder b = before_launch(host, launch);
        Value *bytes = build2(&b, OP_MUL, captured_value(host, launch, offset->position - FIRST_CAPTURE),
                              build_i64(&b, element_bytes(uses.accesses.items[0])));
        launch->offsets[i] = launch->capture_count;
        add_capture(host, launch, bytes, (Bounds){INT64_MIN, INT64_MAX, NULL});
        region_add_param(module, body, TY_I64);
    }
}
