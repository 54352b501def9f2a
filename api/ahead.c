/* The pipeline's ends for code that runs later, and perhaps elsewhere. */
#include "api/ahead.h"

#include "api/compilation.h"
#include "api/header.h"
#include "backend_cpu/object.h"

typedef struct {
    Compilation *c;
    void (*work)(void *order);
    Bytes *object;
    const char *prefix, **text;
    Status status;
} Order;

static void serve(void *data) {
    Order *order = data;
    Context *cx = &order->c->cx;
    order->status = backend_try(cx, &order->c->backend, order->work, order) ? STATUS_OK : cx->diag.status;
}

static Status attempt(Order order) {
    order.c->step_start = monotonic_seconds();
    run_on_large_stack(serve, &order);
    return order.status;
}

static void make_header(void *data) {
    const Order *order = data;
    Compilation *c = order->c;
    Exports *exports = c->options.frontend.exports;
    built_module(c);
    if (!exports->functions.count) {
        diag_error(&c->cx, (Loc){0}, NULL, "%s has no function to export", c->source->path);
        diag_hint(&c->cx, "to compile a script, use --emit=exe");
        diag_raise(&c->cx);
    }
    name_exports(&c->cx, exports, order->prefix);
    *order->text = header_text(&c->cx.arena, exports, c->source->path);
    end_step(c, "header");
}

static void make_object(void *data) {
    const Order *order = data;
    Compilation *c = order->c;
    Backend *backend = lower_to_run(c);
    AkcPlacement placement = c->options.placement;
    const Exports *exports = c->options.frontend.exports;
    ObjectPlan plan = {.script = exports ? exports->script : c->program.entry,
                       .exports = exports,
                       .placement = placement == AKC_ON_BOTH ? AKC_ON_GPU : placement};
    if (c->bodies.count) {
        plan.ptx = gpu_emit(backend, c->options.arch, false);
        end_step(c, "ptx");
    }
    *order->object = cpu_object(backend, &plan);
    end_step(c, "x86");
}

Status compilation_object(Compilation *compilation, Bytes *object) {
    return attempt((Order){compilation, make_object, .object = object});
}

Status compilation_header(Compilation *compilation, const char *prefix, const char **text) {
    return attempt((Order){compilation, make_header, .prefix = prefix, .text = text});
}
