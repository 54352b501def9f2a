/* The order of the shared passes. */
#include "ir/passes/passes.h"

const Pass shared_passes[] = {
    {"inline", inline_calls},
    {"block_sizes", fix_block_sizes},
    {"simplify", simplify},
    {"batches", lower_batches},
    {"derive", derive},
    {"reuse", reuse_buffers},
    {"products", lower_products},
    {"fuse", fuse},
    {"bufferise", bufferise},
    {"draws", settle_draws},
    {"constants", spread_constants},
    {"remove_checks", remove_checks},
    {"contract", contract},
    {"hoist", hoist},
    {"merge", merge_loops},
    {"atomics", unlock_atomics},
    {"temporaries", stack_temporaries},
    {NULL, NULL},
};

void run_passes(Module *module, const Pass *passes, PassObserver *observer) {
    for (const Pass *pass = passes; pass->name; pass++) {
        pass->run(module);
        module_order(module);
        if (observer) observer->after(observer, module, pass->name);
    }
}
