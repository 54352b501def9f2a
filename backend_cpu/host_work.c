/* With a GPU in use, reports each runtime call that works on an array, since the array must come to the host for it.
 *
 * The line is named after the call's row in runtime/calls.def. */
#include "backend_cpu/cpu.h"

typedef struct {
    Module *module;
    const Loc *loc; /* of the user's call, inside a library function that has no places of its own */
} Reporter;

/* The calls that manage memory, and matrix products, work on whichever side has the array. */
static bool can_use_gpu(const RuntimeInfo *call) {
    static const char *const prefixes[] = {"buffer_", "product", "tape_"};
    for (int i = 0; i < COUNT_OF(prefixes); i++)
        if (strncmp(call->name, prefixes[i], strlen(prefixes[i])) == 0) return true;
    return call->flags & LAUNCHES;
}

static bool works_on_array(const Op *op) {
    const RuntimeInfo *call = &runtime_info[op->runtime.call];
    bool has_buffer = call->result[0] == 'B';
    EACH (i, op->args) has_buffer |= arg(op, i)->type == TY_BUFFER;
    return has_buffer && !can_use_gpu(call);
}

static void report_call(Module *module, const Loc *loc, const RuntimeInfo *call) {
    Text name = {.arena = module->arena};
    for (const char *letter = call->name; *letter; letter++) text_printf(&name, "%c", *letter == '_' ? ' ' : *letter);
    report(module, loc, "%s: runs on the host", text_string(&name));
}

static bool visit(const Op *op, void *data) {
    const Reporter *reporter = data;
    Reporter here = {reporter->module, op->loc ? op->loc : reporter->loc};
    if (op->code == OP_RUNTIME && works_on_array(op))
        report_call(here.module, here.loc, &runtime_info[op->runtime.call]);
    if (op->code == OP_CALL && !op->callee->loc && !op->callee->is_recursive && (op->callee->effects & HOST))
        region_find(op->callee->body, visit, &here);
    return false;
}

void report_host_work(Module *module) {
    if (!module->targets_gpu || !module->report) return;
    EACH (i, module->funcs) region_find(module->funcs.items[i]->body, visit, &(Reporter){module, NULL});
}
