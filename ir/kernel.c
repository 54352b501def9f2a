#include "ir/kernel.h"

#include "ir/rewrite.h"

const char *kernel_op_variant(const Op *op) {
    static const char *const atomics[] = {"add",    "smin", "smax", "umin", "umax", "fmin", "fmax", "nanmin",
                                          "nanmax", "and",  "or",   "xor",  "inc",  "dec",  "exch", "cas"};
    static const char *const shuffles[] = {"index", "up", "down", "xor"}, *const fences[] = {"block", "device",
                                                                                             "system"};
    return (op->code == OP_ATOMIC ? atomics : op->code == OP_SHUFFLE ? shuffles : fences)[op->number];
}

static bool is_shared(const Op *op, void *unused) {
    (void)unused;
    return op->code == OP_SHARED || op->code == OP_DYNAMIC_SHARED;
}

/* As in CUDA C, a declaration is one array however often it runs. */
static bool is_same_declaration(const Op *a, const Op *b) {
    if (a->code != b->code) return false;
    return a->code == OP_DYNAMIC_SHARED ||
           (a->storage.bytes == b->storage.bytes && a->storage.serial == b->storage.serial &&
            a->loc->span.source == b->loc->span.source && a->loc->span.start == b->loc->span.start);
}

typedef struct {
    VEC(Op *) arrays;
    int64_t bytes;
} Layout;

static bool place(Rewriter *rw, Op *op) {
    Layout *layout = rw->data;
    Module *module = rw->b.module;
    if (!is_shared(op, NULL)) return false;
    int known = 0;
    while (known < layout->arrays.count && !is_same_declaration(layout->arrays.items[known], op)) known++;
    if (known == layout->arrays.count) {
        Region *body = rw->b.region;
        while (body->owner) body = body->owner->parent;
        Builder start = {module, body, known ? layout->arrays.items[known - 1]->next : body->first, .loc = op->loc};
        Op *array = build_op(&start, op->code, (ValueList){0});
        op_add_result(module, array, TY_BUFFER);
        array->storage.bytes = op->storage.bytes;
        array->storage.offset = op->code == OP_SHARED ? (int)layout->bytes : 0;
        PUSH(module->arena, layout->arrays, array);
        layout->bytes += op->storage.bytes;
    }
    if (layout->bytes > MOST_SHARED_BYTES) {
        diag_error(module->cx, *op->loc, "ValueError",
                   "too much shared memory: with this array a block needs %lld bytes, and the limit is %d",
                   (long long)layout->bytes, MOST_SHARED_BYTES);
        diag_hint(module->cx, "use smaller tiles, or a narrower dtype");
        diag_raise(module->cx);
    }
    map_value(rw, result(op), result(layout->arrays.items[known]));
    return true;
}

static bool needs_its_block(const Op *op, void *seen) {
    if (op->code != OP_CALL) return is_shared(op, NULL) || (op_flags(op) & CONVERGENT);
    void **entry = map_slot(seen, (const void *)&op->callee, sizeof(Func *));
    if (*entry) return false;
    *entry = op->callee;
    return region_find(op->callee->body, needs_its_block, seen) != NULL;
}

static bool calls_what_needs_its_block(const Op *op, void *seen) {
    return op->code == OP_CALL && needs_its_block(op, seen);
}

static void refuse_calls(Module *module, const Launch *launch) {
    const Op *call = region_find(launch->body->body, calls_what_needs_its_block, &(Map){.arena = module->arena});
    if (!call) return;
    diag_error(module->cx, *(call->loc ? call->loc : launch->loc), NULL,
               "shared memory, barriers and warp operations are not supported in %s",
               call->callee->is_recursive ? "a recursive function" : "a function that is too large to inline");
    diag_hint(module->cx, "use them in the kernel itself");
    diag_raise(module->cx);
}

void place_shared_arrays(Builder *b, Launch *launch, Value *dynamic_bytes) {
    static const Failure too_much = {
        "ValueError", "too much shared memory: a block needs {i} static and {i} dynamic bytes, and the limit is {i}",
        "use smaller arrays, or ask for fewer bytes in kernel[blocks, threads, stream, bytes]"};
    refuse_calls(b->module, launch);
    if (!region_find(launch->body->body, is_shared, NULL)) return;
    Layout layout = {0};
    rewrite_func(b->module, launch->body, place, &layout);
    launch->shared_bytes = (int)layout.bytes;
    Builder check = *b;
    check.loc = layout.arrays.items[0]->loc;
    Value *fits = build2(&check, OP_ULE, dynamic_bytes, build_i64(b, MOST_SHARED_BYTES - layout.bytes));
    if (is_int(fits, 1)) return;
    build_op(&check, OP_CHECK, VALUES(fits, build_i64(b, layout.bytes), dynamic_bytes, build_i64(b, MOST_SHARED_BYTES)))
        ->failure = &too_much;
}
