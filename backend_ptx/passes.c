/* Choosing the parallel regions that go to the GPU. */
#include "backend_llvm/backend.h"
#include "backend_ptx/ptx.h"

/* A kernel may print, and so may pass strings around. */
static bool is_for_kernels(const Op *op) {
    switch (op->code) {
    case OP_ALLOC: return op->marks & MARK_RARE;
    case OP_RUNTIME:
        return op->runtime.call == RT_flush || (op->runtime.call == RT_print && op->args.count <= AKC_PRINT_WORDS);
    case OP_SELECT:
    case OP_FOR:
    case OP_LOOP:
    case OP_YIELD:
    case OP_EXIT: return true;
    default: return false;
    }
}

static bool needs_host(const Op *op, void *is_kernel) {
    if (is_kernel && is_for_kernels(op)) return false;
    if (op->code == OP_CALL) return op->callee->is_recursive || (op->callee->effects & (HOST | READS | WRITES));
    EACH (i, op->args)
        if (arg(op, i)->type == TY_OBJECT) return true;
    return op_flags(op) & HOST;
}

const Op *gpu_obstacle(const Func *fn, bool is_kernel) {
    return region_find(fn->body, needs_host, is_kernel ? (void *)fn : NULL);
}

const char *describe_obstacle(const Op *op) {
    if (op->code == OP_ALLOC || (op->code == OP_RUNTIME && op->runtime.call == RT_buffer_clone))
        return "makes an array";
    if (op->code == OP_LAUNCH) return "starts a parallel region";
    if (op->code == OP_CALL)
        return op->callee->is_recursive ? "calls a recursive function" : "calls a function that needs the host";
    if (op->code == OP_RUNTIME && op->runtime.call == RT_print) return "prints";
    if (op->code == OP_RUNTIME && op->runtime.call == RT_format) return "builds a string";
    return op->code == OP_TRY || op->code == OP_CELL ? "has a `try`" : "uses a list, a string or the host's state";
}

static bool loads_from_list(const Op *op, void *unused) {
    (void)unused;
    return (op->code == OP_LIST_LOAD && result(op)->type == TY_BUFFER) ||
           (op->code == OP_CALL && (op->callee->effects & HOST));
}

static void keep_on_host(Module *module, Launch *launch, const Op *obstacle) {
    const char *reason = obstacle ? describe_obstacle(obstacle) : "uses too many values";
    const Loc *loc = obstacle && obstacle->loc ? obstacle->loc : launch->loc;
    if (launch->is_grid && !module->keeps_cpu_code) {
        diag_error(module->cx, *loc, NULL, "the kernel '%s' cannot run on a GPU: it %s", launch->name, reason);
        diag_hint(module->cx, "use only scalars, tuples and the arrays that it is given, or run it with --device=cpu");
        diag_raise(module->cx);
    }
    report(module, launch->loc, "parallel region: stays on the CPU, since it %s (line %u)", reason,
           loc ? loc->span.line : 0);
    /* Only one thread may move arrays between the devices. */
    launch->is_serial |= !module->keeps_cpu_code && region_find(launch->body->body, loads_from_list, NULL) != NULL;
}

static void map_to_grid(Module *module) {
    Host *host = survey_host(module);
    EACH (i, module->launches) {
        Launch *launch = module->launches.items[i];
        const Op *obstacle = gpu_obstacle(launch->body, launch->is_grid);
        if (obstacle || launch->capture_count > MOST_CAPTURES) {
            keep_on_host(module, launch, obstacle);
            continue;
        }
        build_kernel(host, launch);
        if (!module->keeps_cpu_code) launch->body = NULL;
        report(module, launch->loc, "%s: %s on the GPU as %s", launch->is_grid ? "kernel" : "parallel region",
               launch->body ? "can run" : "runs", launch->kernel->name);
        report_checks(module, launch->loc, launch->kernel->body);
    }
}

const Pass gpu_passes[] = {
    {"workspaces", make_workspaces}, {"outline", outline_regions}, {"map_to_grid", map_to_grid}, {NULL, NULL}};
