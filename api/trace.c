/* The stablehlo stage. Its program is specialised for static shapes, apart from that of the other stages. */
#include "api/compilation.h"

typedef struct {
    Compilation *c;
    Trace trace;
    Text *out;
} Job;

static void print_function(void *data) {
    Job *job = data;
    Compilation *c = job->c;
    FrontendOptions options = c->options.frontend;
    options.goal = GOAL_TRACE;
    options.trace = &job->trace;
    options.exports = NULL;
    options.checks_races = false;
    Module *module = specialise(&c->cx, c->source, &options).module;
    c->observer.after(&c->observer, module, pass_name(0));
    if (!job->trace.traced.fn)
        diag_fail(&c->cx, STATUS_ERROR, "%s has no function to print as StableHLO", c->source->path);
    stablehlo_print(module, &job->trace.traced, &c->observer, job->out);
}

/* The integers that a call passes are arguments if they can be. Otherwise they may be needed for shapes. */
static void print_with_least_fixed(Job *job) {
    Context *cx = &job->c->cx;
    if (context_try(cx, print_function, job)) return;
    if (cx->diag.status != STATUS_ERROR || !job->trace.has_integers) diag_raise(cx);
    Text notes = cx->notes;
    cx->notes = (Text){.arena = &cx->arena};
    job->trace.fixes_integers = true;
    print_function(job);
    cx->notes = notes;
}

void print_stablehlo(Compilation *c, Text *out) {
    for (int index = 0, count = 1; index < count; index++) {
        Job job = {c, {.index = index}, out};
        print_with_least_fixed(&job);
        count = job.trace.count;
    }
}
