/* The pipeline's ends for code that runs later, and perhaps elsewhere. */
#include "api/ahead.h"

#include "api/compilation.h"
#include "backend_cpu/object.h"

typedef struct {
    Compilation *c;
    void (*work)(void *order);
    Bytes *object;
    Status status;
} Order;

static void serve(void *data) {
    Order *order = data;
    Context *cx = &order->c->cx;
    order->status = context_try(cx, order->work, order) ? STATUS_OK : cx->diag.status;
}

static Status attempt(Order order) {
    order.c->step_start = monotonic_seconds();
    run_on_large_stack(serve, &order);
    return order.status;
}

static void make_object(void *data) {
    const Order *order = data;
    Compilation *c = order->c;
    Backend *backend = lower_to_run(c);
    AkcPlacement placement = c->options.placement;
    ObjectPlan plan = {.script = c->program.entry, .placement = placement == AKC_ON_BOTH ? AKC_ON_GPU : placement};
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
