/* Finds the code that provably does too little work to repay optimising.
 *
 * Sizes in a script are mostly constants. So the program is run in the abstract, with an interval for each integer, to
 * bound how often each op runs. Optimising an op costs about as much as running it unoptimised some tens of thousands
 * of times, and loops that stay well below that are marked as rare. The bounds only steer effort, so overflow is
 * ignored.
 *
 * Needs: regions outlined, and not yet wrapped in chunks. */
#include <math.h>
#include <stdlib.h>

#include "backend_cpu/host.h"

enum { FEW_RUNS = 10000, MOST_VISITS = 12 };

typedef struct {
    double low, high;
} Interval;

static const Interval ANYTHING = {-INFINITY, INFINITY};

typedef struct {
    double *runs; /* by op */
    int visits;
} Profile;

typedef struct {
    Module *module;
    Map profiles;
    bool reads_clock;
    double product_terms; /* the multiply-adds of the matrix products that go to the runtime */
} Run;

typedef struct {
    Run *run;
    Profile *profile;
    Interval *of; /* by value */
} Activation;

static Profile *profile_of(Run *run, const Func *fn) {
    Profile **profile = (Profile **)map_slot(&run->profiles, (const void *)&fn, sizeof(Func *));
    if (!*profile) {
        *profile = NEW(run->module->arena, Profile);
        (*profile)->runs = NEW_ARRAY(run->module->arena, double, fn->size);
    }
    return *profile;
}

static Interval interval(const Activation *a, const Value *value) {
    if (value->type != TY_I64) return ANYTHING;
    return value->is_constant ? (Interval){(double)value->integer, (double)value->integer} : a->of[value->id];
}

static Interval hull(Interval x, Interval y) {
    return (Interval){fmin(x.low, y.low), fmax(x.high, y.high)};
}

/* fmin and fmax pass over the NaN of zero times infinity. */
static Interval product(Interval x, Interval y) {
    double a = x.low * y.low, b = x.low * y.high, c = x.high * y.low, d = x.high * y.high;
    return (Interval){fmin(fmin(a, b), fmin(c, d)), fmax(fmax(a, b), fmax(c, d))};
}

static Interval evaluate(const Activation *a, const Op *op) {
    if (op->args.count < 2) return ANYTHING;
    Interval x = interval(a, arg(op, op->args.count - 2)), y = interval(a, arg(op, op->args.count - 1));
    switch (op->code) {
    case OP_ADD: return (Interval){x.low + y.low, x.high + y.high};
    case OP_SUB: return (Interval){x.low - y.high, x.high - y.low};
    case OP_MUL: return product(x, y);
    case OP_SMIN: return (Interval){fmin(x.low, y.low), fmin(x.high, y.high)};
    case OP_SMAX: return (Interval){fmax(x.low, y.low), fmax(x.high, y.high)};
    case OP_SELECT: return hull(x, y);
    case OP_SDIV:
    case OP_UDIV:
        return y.low >= 1 ? (Interval){floor(fmin(x.low / y.low, x.low / y.high)), fmax(x.high / y.low, 0)} : ANYTHING;
    case OP_ASHR:
    case OP_LSHR: return y.low == y.high ? (Interval){floor(x.low / exp2(y.low)), x.high / exp2(y.low)} : ANYTHING;
    case OP_INDEX:
    case OP_SMOD:
    case OP_UMOD:
    case OP_AND: return y.low >= 0 ? (Interval){0, y.high} : ANYTHING;
    default: return ANYTHING;
    }
}

static Interval table_interval(const Activation *a, const Table *table) {
    Interval all = interval(a, table->entries[0]);
    for (int i = 1; i < table->count; i++) all = hull(all, interval(a, table->entries[i]));
    return all;
}

static void run_region(const Activation *a, const Region *region, double times);

/* Returns the callee's activation, whose `of` is NULL if nothing is known of it. */
static Activation enter(Run *run, const Func *fn, double *times) {
    Activation callee = {run, profile_of(run, fn), NULL};
    if (callee.profile->visits > MOST_VISITS) return callee;
    if (fn->is_recursive) callee.profile->visits = MOST_VISITS;
    if (++callee.profile->visits > MOST_VISITS) *times = INFINITY;
    callee.of = NEW_ARRAY(run->module->arena, Interval, fn->value_count);
    for (int i = 0; i < fn->value_count; i++) callee.of[i] = ANYTHING;
    return callee;
}

static void pass_arguments(const Activation *a, const Activation *callee, const Func *fn, ValueList args) {
    for (int i = 0; i < args.count && callee->profile->visits <= MOST_VISITS; i++)
        callee->of[param(fn->body, i)->id] = interval(a, args.items[i]);
}

static void run_call(const Activation *a, const Op *op, double times) {
    Activation callee = enter(a->run, op->callee, &times);
    if (!callee.of) return;
    pass_arguments(a, &callee, op->callee, op->args);
    run_region(&callee, op->callee->body, times);
    const Op *yield = region_yield(op->callee->body);
    for (int i = 0; yield && i < op->results.count; i++)
        a->of[op->results.items[i]->id] = interval(&callee, arg(yield, i));
}

static void run_launch(const Activation *a, const Op *op, double times) {
    const Launch *launch = op->launch;
    if (!launch->body) return;
    times *= fmax(interval(a, arg(op, 0)).high, 1);
    Activation body = enter(a->run, launch->body, &times);
    if (!body.of) return;
    ValueList captures = values_from(op->args, 1 + op->results.count);
    pass_arguments(a, &body, launch->body, captures);
    for (int axis = 0; axis < launch->rank; axis++)
        body.of[param(launch->body->body, captures.count + axis)->id] =
            (Interval){0, interval(a, captures.items[launch_extent(launch, axis)]).high};
    run_region(&body, launch->body->body, times);
}

static double enter_for(const Activation *a, const Op *op) {
    Interval start = interval(a, arg(op, 0)), stop = interval(a, arg(op, 1)), step = interval(a, arg(op, 2));
    Interval index = step.low >= 0    ? (Interval){start.low, stop.high}
                     : step.high <= 0 ? (Interval){stop.low, start.high}
                                      : hull(start, stop);
    a->of[param(op->regions[0], 0)->id] = index;
    double trips = (index.high - index.low) / fmax(fmax(step.low, -step.high), 1);
    return isnan(trips) ? INFINITY : fmax(trips, 1);
}

static void join_arms(const Activation *a, const Op *op) {
    const Op *then = region_yield(op->regions[0]), *otherwise = region_yield(op->regions[1]);
    for (int i = 0; then && otherwise && i < op->results.count; i++)
        a->of[op->results.items[i]->id] = hull(interval(a, arg(then, i)), interval(a, arg(otherwise, i)));
}

/* After three factors, each operand is four words, its shape and its strides. */
static double product_terms(const Activation *a, const Op *op) {
    int rank = (int)arg(op, 5)->integer;
    double terms = fmax(interval(a, arg(op, op->args.count - rank - 1)).high, 1);
    for (int axis = 0; axis < rank; axis++) terms *= fmax(interval(a, arg(op, 7 + axis)).high, 1);
    return terms;
}

static void run_region(const Activation *a, const Region *region, double times) {
    EACH_OP (op, region) {
        a->profile->runs[op->id] += times;
        double trips = op->code == OP_FOR ? enter_for(a, op) : op->code == OP_LOOP ? INFINITY : 1;
        EACH_REGION (inner, op) run_region(a, inner, times * trips);
        if (op->code == OP_IF) join_arms(a, op);
        if (op->code == OP_CALL) run_call(a, op, times);
        if (op->code == OP_LAUNCH) run_launch(a, op, times);
        if (op->code == OP_TABLE) a->of[result(op)->id] = table_interval(a, op->table);
        if ((op_info[op->code].flags & SPECULATES) || op->code == OP_INDEX) {
            Interval value = evaluate(a, op);
            a->of[result(op)->id] = value.low <= value.high ? value : ANYTHING;
        }
        if (op->code == OP_RUNTIME && op->runtime.call == RT_product)
            a->run->product_terms += times * product_terms(a, op);
        a->run->reads_clock |= op->code == OP_RUNTIME && op->runtime.call == RT_clock;
    }
}

/* Marks the rare loops of a region, and returns whether all of it is rare. */
static bool mark_rare(Module *module, const Region *region, const double *runs) {
    bool all_rare = true;
    EACH_OP (op, region) {
        bool is_rare = runs[op->id] <= FEW_RUNS;
        EACH_REGION (inner, op) is_rare &= mark_rare(module, inner, runs);
        if (is_rare && op_is_loop(op)) op->marks |= MARK_RARE;
        if (is_rare && op_is_loop(op) && (op->marks & MARK_HOT))
            report(module, op->loc, "loop on the CPU: not optimised, since it does little work");
        all_rare &= is_rare;
    }
    return all_rare;
}

static Run run_module(Module *module) {
    Run run = {module, {.arena = module->arena}, false, 0};
    EACH (i, module->funcs) {
        const Func *fn = module->funcs.items[i];
        double times = fn->kind == FUNC_ENTRY && !fn->is_decorated ? 1 : INFINITY;
        Activation root = fn->is_root ? enter(&run, fn, &times) : (Activation){0};
        if (root.of) run_region(&root, fn->body, times);
    }
    return run;
}

double most_parallel_ops(Module *module) {
    enum { TERMS_PER_OP = 30 };
    Run run = run_module(module);
    double ops = run.product_terms / TERMS_PER_OP;
    EACH (i, module->launches) {
        const Func *body = module->launches.items[i]->body;
        const double *runs = profile_of(&run, body)->runs;
        for (int id = 0; id < body->size; id++) ops += runs[id];
    }
    return ops;
}

void measure_workload(Module *module) {
    Run run = run_module(module);
    /* A program that times itself is asking how fast its code is, however briefly that runs. */
    if (run.reads_clock || getenv("AKC_VECTORISE")) return;
    EACH (i, module->funcs) {
        Func *fn = module->funcs.items[i];
        if (profile_of(&run, fn)->visits) fn->is_rare = mark_rare(module, fn->body, profile_of(&run, fn)->runs);
    }
    EACH (i, module->launches) {
        Launch *launch = module->launches.items[i];
        if (!launch->body || !launch->body->is_rare) continue;
        launch->is_rare = true;
        report(module, launch->loc, "%s on the CPU: not optimised, since it does little work",
               launch->is_grid       ? "kernel"
               : launch->is_array_op ? "array loop"
                                     : "parallel loop");
    }
}
