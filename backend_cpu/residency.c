/* With a GPU in use, host code asks for a buffer before it touches its elements.
 *
 * The request goes ahead of the outermost loop that launches nothing, so a serial loop pays for it once. Outside any
 * such loop, a load asks for its one element, and a store sends its own. A launch
 * fetches the buffers that its region captures. */
#include "backend_cpu/cpu.h"
#include "ir/kernel.h"
#include "runtime/abi.h"

typedef struct {
    Module *module;
    const Func *fn;
    Map asked;
} Tracker;

/* A program that times a call means the GPU's part of it too. */
static void wait_before(Module *module, const Op *op) {
    Builder b = {.module = module, .region = op->parent, .before = (Op *)op, .loc = op->loc};
    build_runtime(&b, RT_synchronize, NULL, (ValueList){0});
}

static bool track(const Op *access, void *data) {
    Tracker *tracker = data;
    if (access->code == OP_RUNTIME && access->runtime.call == RT_clock) wait_before(tracker->module, access);
    if (access->code != OP_LOAD && access->code != OP_STORE && access->code != OP_ATOMIC) return false;
    Value *buffer = arg(access, 0);
    bool is_captured = tracker->fn->kind == FUNC_CHUNK && !buffer->op && buffer->region == tracker->fn->body;
    if (is_captured || defined_by(buffer, OP_SCRATCH) || op_is_storage(buffer->op)) return false;
    const Op *place = access;
    for (const Op *loop = enclosing_loop(access->parent); loop; loop = enclosing_loop(loop->parent)) {
        if (value_is_inside(buffer, loop) || (op_effects(loop) & LAUNCHES)) break;
        place = loop;
    }
    int64_t bits = access->code == OP_LOAD ? AKC_ACCESS_READ : AKC_ACCESS_READ | AKC_ACCESS_WRITE;
    uintptr_t key[] = {(uintptr_t)place, (uintptr_t)buffer, (uintptr_t)bits};
    void **asked = map_slot(&tracker->asked, key, sizeof key);
    if (*asked) return false;
    *asked = buffer;
    Builder b = {.module = tracker->module, .region = place->parent, .before = (Op *)place, .loc = access->loc};
    if (place != access || access->code == OP_ATOMIC) {
        build_runtime(&b, RT_buffer_to_host, NULL, VALUES(buffer, build_i64(&b, bits)));
        return false;
    }
    Value *size = build_i64(&b, type_bytes((access->code == OP_STORE ? arg(access, 2) : result(access))->type));
    Value *offset = build2(&b, OP_MUL, arg(access, 1), size);
    if (access->code == OP_LOAD)
        build_runtime(&b, RT_buffer_peek, NULL, VALUES(buffer, offset, size));
    else
        build_runtime(&b, RT_buffer_poke, NULL, VALUES(buffer, offset, size, arg(access, 2)));
    return false;
}

/* A region that a GPU can run has no buffers but those that it captures and its own. */
static bool has_kernel(const Module *module, const Func *fn) {
    EACH (i, module->launches)
        if (module->launches.items[i]->chunk == fn) return module->launches.items[i]->kernel != NULL;
    return fn->kind == FUNC_KERNEL;
}

void track_residency(Module *module) {
    report_host_work(module);
    Tracker tracker = {module, NULL, {.arena = module->arena}};
    for (int i = 0; i < module->funcs.count && (module->targets_gpu || module->guards_writes); i++) {
        tracker.fn = module->funcs.items[i];
        if (!has_kernel(module, tracker.fn)) region_find(tracker.fn->body, track, &tracker);
    }
}
