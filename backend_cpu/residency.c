/* With a GPU in use, host code asks for a buffer before it touches its elements.
 *
 * The request goes ahead of the outermost loop that launches nothing, so a serial loop pays for it once. Outside any
 * such loop, a load asks for its one element, and a store sends its one element after it. */
#include "backend_cpu/cpu.h"
#include "runtime/abi.h"

typedef struct {
    Module *module;
    Map asked;
} Tracker;

static bool track(const Op *access, void *data) {
    Tracker *tracker = data;
    if (access->code != OP_LOAD && access->code != OP_STORE && access->code != OP_ATOMIC) return false;
    Value *buffer = arg(access, 0);
    if (defined_by(buffer, OP_SCRATCH)) return false;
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
    if (place != access) {
        build_runtime(&b, RT_buffer_to_host, NULL, VALUES(buffer, build_i64(&b, bits)));
        return false;
    }
    Value *size = build_i64(&b, type_bytes((access->code == OP_STORE ? arg(access, 2) : result(access))->type));
    ValueList element = VALUES(buffer, build2(&b, OP_MUL, arg(access, 1), size), size);
    if (access->code != OP_STORE) build_runtime(&b, RT_buffer_peek, NULL, element);
    b.before = access->next;
    if (access->code != OP_LOAD) build_runtime(&b, RT_buffer_poke, NULL, element);
    return false;
}

void track_residency(Module *module) {
    report_host_work(module);
    Tracker tracker = {module, {.arena = module->arena}};
    for (int i = 0; i < module->funcs.count && module->targets_gpu; i++)
        if (module->funcs.items[i]->kind != FUNC_KERNEL) region_find(module->funcs.items[i]->body, track, &tracker);
}
