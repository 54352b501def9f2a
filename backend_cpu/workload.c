/* Finds the code that provably does too little work to repay optimising.
 *
 * Sizes in a script are mostly constants. So the program is run in the abstract, with an interval for each integer, to
 * bound how often each op runs. Optimising an op costs about as much as running it unoptimised some tens of thousands
 * of times, and loops that stay well below that are marked as rare. The bounds only steer effort.
 *
 * A loop is first rehearsed, counting nothing, to find what its carried values may be and when a `while` must end.
 *
 * Needs: regions outlined, and not yet wrapped in chunks. */
#include <stdlib.h>

#include "backend_cpu/host.h"
#include "backend_cpu/interval.h"

enum { FEW_RUNS = 50000, MOST_VISITS = 12, MOST_REHEARSALS = 64, MOST_REHEARSED_OPS = 8000 };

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
    Interval *of;      /* by value */
    bool is_rehearsal; /* nothing is counted, and no call is followed */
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
    return interval_of(a->of, value);
}

static bool run_region(const Activation *a, const Region *region, double times);

/* Returns the callee's activation, whose `of` is NULL if nothing is known of it. */
static Activation enter(Run *run, const Func *fn, double *times) {
    Activation callee = {run, profile_of(run, fn), NULL, false};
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

static void set_all(const Activation *a, ValueList values, Interval x) {
    EACH (i, values) a->of[values.items[i]->id] = x;
}

/* Each target may now be its source too. */
static void join_into(const Activation *a, ValueList targets, ValueList sources) {
    EACH (i, targets) a->of[targets.items[i]->id] = hull(a->of[targets.items[i]->id], interval(a, sources.items[i]));
}

static void run_block(const Activation *a, const Op *op, double times) {
    set_all(a, op->results, NOTHING);
    if (run_region(a, op->regions[0], times)) join_into(a, op->results, op->regions[0]->last->args);
    EACH (i, op->results) {
        Interval *x = &a->of[op->results.items[i]->id];
        if (x->low > x->high) *x = ANYTHING;
    }
}

static bool run_if(const Activation *a, const Op *op, double times) {
    Interval condition = interval(a, arg(op, 0));
    bool is_taken[] = {condition.high != 0, condition.low == 0}, goes_on = false;
    set_all(a, op->results, NOTHING);
    for (int arm = 0; arm < 2; arm++) {
        if (!is_taken[arm] || !run_region(a, op->regions[arm], times)) continue;
        join_into(a, op->results, op->regions[arm]->last->args);
        goes_on = true;
    }
    return goes_on;
}

/* Follows a `while` trip by trip. If it must end soon, returns its trips and leaves the carried values covering them
 * all. Otherwise returns infinity. */
static double count_trips(const Activation *rehearsal, const Region *body, ValueList initial) {
    Interval *next = NEW_ARRAY(&rehearsal->run->module->cx->scratch, Interval, 2 * initial.count + 1),
             *all = next + initial.count;
    EACH (i, initial) all[i] = next[i] = interval(rehearsal, initial.items[i]);
    int size = region_size(body);
    for (int trips = 1; trips <= MOST_REHEARSALS && (trips - 1) * size < MOST_REHEARSED_OPS; trips++) {
        EACH (i, initial) rehearsal->of[param(body, i)->id] = next[i];
        if (!run_region(rehearsal, body, 0)) {
            EACH (i, initial) rehearsal->of[param(body, i)->id] = all[i];
            return trips;
        }
        bool has_changed = false;
        EACH (i, initial) {
            Interval yielded = interval(rehearsal, arg(body->last, i));
            has_changed |= !is_within(next[i], yielded);
            all[i] = hull(all[i], next[i] = yielded);
        }
        if (!has_changed) break;
    }
    return INFINITY;
}

/* A carried value may grow once, as a shape that starts out empty does. One that grows again is unknown. */
static void settle_carried(const Activation *rehearsal, const Region *body, ValueList carried, ValueList initial) {
    bool has_grown = false;
    EACH (i, carried) {
        rehearsal->of[carried.items[i]->id] = interval(rehearsal, initial.items[i]);
        has_grown |= !is_within(ANYTHING, rehearsal->of[carried.items[i]->id]);
    }
    for (int round = 0; has_grown && run_region(rehearsal, body, 0); round++) {
        has_grown = false;
        EACH (i, carried) {
            Interval *x = &rehearsal->of[carried.items[i]->id], yielded = interval(rehearsal, arg(body->last, i));
            if (is_within(yielded, *x)) continue;
            *x = round ? ANYTHING : hull(*x, yielded);
            has_grown = true;
        }
    }
}

static void run_loop(const Activation *a, const Op *op, double times) {
    const Region *body = op->regions[0];
    bool is_for = op->code == OP_FOR;
    ValueList carried = values_from(body->params, is_for), initial = values_from(op->args, is_for ? 3 : 0);
    Activation rehearsal = {a->run, a->profile, a->of, true};
    ArenaMark mark = arena_mark(&a->run->module->cx->scratch);
    double trips = is_for ? enter_for(a, op) : a->is_rehearsal ? INFINITY : count_trips(&rehearsal, body, initial);
    arena_release(&a->run->module->cx->scratch, mark);
    if (a->is_rehearsal)
        set_all(a, carried, ANYTHING);
    else if (is_for || isinf(trips))
        settle_carried(&rehearsal, body, carried, initial);
    run_region(a, body, a->is_rehearsal ? 0 : times * trips);
    EACH (i, op->results) a->of[op->results.items[i]->id] = interval(a, carried.items[i]);
}

/* After three factors, each operand is four words, its shape and its strides. */
static double product_terms(const Activation *a, const Op *op) {
    int rank = (int)arg(op, 5)->integer;
    double terms = fmax(interval(a, arg(op, op->args.count - rank - 1)).high, 1);
    for (int axis = 0; axis < rank; axis++) terms *= fmax(interval(a, arg(op, 7 + axis)).high, 1);
    return terms;
}

static void run_simple_op(const Activation *a, const Op *op, double times) {
    set_all(a, op->results, ANYTHING);
    if (op->results.count == 1) a->of[result(op)->id] = interval_of_op(a->of, op);
    if (a->is_rehearsal) return;
    if (op->code == OP_CALL) run_call(a, op, times);
    if (op->code == OP_LAUNCH) run_launch(a, op, times);
    if (op->code == OP_RUNTIME && op->runtime.call == RT_product) a->run->product_terms += times * product_terms(a, op);
    a->run->reads_clock |= op->code == OP_RUNTIME && op->runtime.call == RT_clock;
}

/* Returns whether control may come to the region's yield. */
static bool run_region(const Activation *a, const Region *region, double times) {
    EACH_OP (op, region) {
        a->profile->runs[op->id] += times;
        switch (op->code) {
        case OP_IF:
            if (!run_if(a, op, times)) return false;
            break;
        case OP_BLOCK: run_block(a, op, times); break;
        case OP_EXIT: join_into(a, op->target->results, op->args); break;
        case OP_FOR:
        case OP_LOOP: run_loop(a, op, times); break;
        default:
            EACH_REGION (inner, op) run_region(a, inner, times);
            run_simple_op(a, op, times);
        }
    }
    return region_yield(region) != NULL;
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
        if (fn->kind == FUNC_COMBINE || fn->kind == FUNC_KERNEL) continue; /* they are not followed */
        fn->is_rare = mark_rare(module, fn->body, profile_of(&run, fn)->runs);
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
