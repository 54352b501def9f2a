/* Mapping parallel regions to the GPU's grid.
 *
 * A CUDA launch keeps its own grid. Any other region strides over its iterations, so that neighbouring threads touch
 * neighbouring elements. With reductions, a warp takes a block of iterations and combines its lanes by shuffles, in the
 * order that runtime/abi.h fixes. */
#include "backend_llvm/backend.h"
#include "backend_ptx/ptx.h"
#include "ir/walk.h"

enum { MOST_CAPTURES = 500 }; /* a kernel has 4 KB of parameters */

static bool needs_host(const Op *op, void *allows_rare) {
    if (op->code == OP_ALLOC && (op->marks & MARK_RARE) && allows_rare) return false;
    if (op->code == OP_CALL) return op->callee->is_recursive || (op->callee->effects & (HOST | READS | WRITES));
    EACH (i, op->args)
        if (arg(op, i)->type == TY_OBJECT) return true;
    return op_flags(op) & HOST;
}

const Op *gpu_obstacle(const Func *fn, bool allows_rare_allocation) {
    return region_find(fn->body, needs_host, allows_rare_allocation ? (void *)fn : NULL);
}

const char *describe_obstacle(const Op *op) {
    if (op->code == OP_ALLOC || (op->code == OP_RUNTIME && op->runtime.call == RT_buffer_clone))
        return "makes an array";
    if (op->code == OP_LAUNCH) return "starts a parallel region";
    if (op->code == OP_CALL)
        return op->callee->is_recursive ? "calls a recursive function" : "calls a function that needs the host";
    if (op->code == OP_RUNTIME && op->runtime.call == RT_print) return "prints";
    return op->code == OP_TRY || op->code == OP_CELL ? "has a `try`" : "uses a list, a string or the host's state";
}

/* An explicit kernel has no heap, so the temporary for an overlapping assignment becomes an error. */
static bool refuse_allocation(Rewriter *rw, Op *op) {
    static const Failure failure = {"ValueError",
                                    "the two sides of this assignment overlap, which a kernel cannot handle",
                                    "copy the elements with a loop"};
    if (op->code != OP_ALLOC) return false;
    build_op(&rw->b, OP_RAISE, (ValueList){0})->failure = &failure;
    return true;
}

typedef struct {
    Rewriter rw;
    const Launch *launch;
    Value *partials, *count;
    ValueList captures;
} Kernel;

static Value *read_register(Builder *b, GridRegister which, int axis) {
    Op *op = build_op(b, OP_GRID_REGISTER, (ValueList){0});
    op->number = 3 * (int)which + axis;
    return op_add_result(b->module, op, TY_I64);
}

static ValueList run_iterations(Kernel *k, Value *start, Value *stop, Value *step) {
    Builder *b = &k->rw.b;
    Op *loop = build_for(b, start, stop, step, k->launch->identities);
    Value *indices[MAX_RANK];
    split_iteration(b, launch_extents(b->module, k->launch, k->captures), param(b->region, 0), indices);
    build_close(b, inline_launch_body(&k->rw, k->launch, k->captures, indices, values_from(b->region->params, 1)));
    return loop->results;
}

static Value *reduction_block(Builder *b, Value *count) {
    Value *block = build_i64(b, akc_reduction_block(0));
    for (int64_t from = 1; akc_reduction_block(from - 1) < akc_reduction_block(INT64_MAX); from *= 2)
        block = build_select(b, build2(b, OP_SLT, count, build_i64(b, from)), block,
                             build_i64(b, akc_reduction_block(from)));
    return block;
}

/* `remaining` counts the block's iterations from this lane's first. A lane with none is left out, as on the CPU, since
 * even an identity can change bits: a complex product with one turns an infinity into a NaN. */
static ValueList combine_lanes(Kernel *k, ValueList own, Value *remaining) {
    Builder *b = &k->rw.b;
    ValueList values = mapped_list(&k->rw, own);
    for (int distance = 1; distance < AKC_REDUCTION_LANES; distance *= 2) {
        ValueList pair = {0};
        EACH (i, values) PUSH(b->module->arena, pair, values.items[i]);
        EACH (i, values) {
            Op *shuffle = build_op(b, OP_SHUFFLE_DOWN, VALUES(values.items[i], build_i64(b, distance)));
            PUSH(b->module->arena, pair, op_add_result(b->module, shuffle, values.items[i]->type));
        }
        ValueList combined = copy_inline(&k->rw, k->launch->combine->body, pair);
        Value *has_partner = build2(b, OP_SLT, build_i64(b, distance), remaining);
        EACH (i, values) values.items[i] = build_select(b, has_partner, combined.items[i], values.items[i]);
    }
    return values;
}

static Value *as_word(Builder *b, Value *value) {
    if (type_is_float(value->type))
        value = build_convert(b, OP_BITCAST, value->type == TY_F32 ? TY_I32 : TY_I64, value);
    return build_convert(b, OP_ZEXT, TY_I64, value);
}

static void reduce_blocks(Kernel *k, Value *thread, Value *threads) {
    Builder *b = &k->rw.b;
    Value *lanes = build_i64(b, AKC_REDUCTION_LANES),
          *size = k->launch->is_array_op ? build_i64(b, AKC_ARRAY_BLOCK) : reduction_block(b, k->count),
          *lane = build2(b, OP_UMOD, thread, lanes);
    Value *blocks = build_trip_count(b, build_i64(b, 0), k->count, size);
    build_for(b, build2(b, OP_UDIV, thread, lanes), blocks, build2(b, OP_UDIV, threads, lanes), (ValueList){0});
    Value *block = param(b->region, 0), *first = build2(b, OP_MUL, block, size);
    Value *stop = build2(b, OP_SMIN, build2(b, OP_ADD, first, size), k->count);
    Value *start = build2(b, OP_ADD, first, lane);
    ValueList totals = combine_lanes(k, run_iterations(k, start, stop, lanes), build2(b, OP_SUB, stop, start));
    Op *leader = build_if(b, build2(b, OP_EQ, lane, build_i64(b, 0)));
    Value *row = build2(b, OP_MUL, block, build_i64(b, totals.count));
    EACH (i, totals) build_store(b, k->partials, build2(b, OP_ADD, row, build_i64(b, i)), as_word(b, totals.items[i]));
    build_close(b, (ValueList){0});
    build_enter(b, leader);
    build_close(b, (ValueList){0});
    build_close(b, (ValueList){0});
}

static void build_kernel(Module *module, Launch *launch) {
    Func *fn = launch->kernel = func_new(module, arena_printf(module->arena, "%s_kernel", launch->name), launch->loc);
    fn->kind = FUNC_KERNEL;
    Kernel k = {.rw = rewriter_new(module, fn, refuse_allocation, NULL), .launch = launch};
    Builder *b = &k.rw.b;
    k.partials = region_add_param(module, fn->body, TY_BUFFER);
    k.count = region_add_param(module, fn->body, TY_I64);
    for (int i = 0; i < launch->capture_count; i++)
        PUSH(module->arena, k.captures, copy_param(&k.rw, param(launch->body->body, i)));
    if (launch->is_grid) {
        Value *indices[6];
        for (int axis = 0; axis < 6; axis++)
            indices[axis] = read_register(b, axis < 3 ? REGISTER_BLOCK : REGISTER_THREAD, 2 - axis % 3);
        inline_launch_body(&k.rw, launch, k.captures, indices, (ValueList){0});
    } else {
        Value *size = read_register(b, REGISTER_BLOCK_SIZE, 0),
              *threads = build2(b, OP_MUL, size, read_register(b, REGISTER_GRID_SIZE, 0));
        Value *thread = build2(b, OP_ADD, build2(b, OP_MUL, size, read_register(b, REGISTER_BLOCK, 0)),
                               read_register(b, REGISTER_THREAD, 0));
        if (launch->combine)
            reduce_blocks(&k, thread, threads);
        else
            run_iterations(&k, thread, k.count, threads);
    }
    if (!region_ended(fn->body)) build_op(b, OP_YIELD, (ValueList){0});
    remove_dead(module, fn);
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
    launch->is_serial = !module->keeps_cpu_code && region_find(launch->body->body, loads_from_list, NULL) != NULL;
}

static void map_to_grid(Module *module) {
    EACH (i, module->launches) {
        Launch *launch = module->launches.items[i];
        const Op *obstacle = gpu_obstacle(launch->body, launch->is_grid);
        if (obstacle || launch->capture_count > MOST_CAPTURES) {
            keep_on_host(module, launch, obstacle);
            continue;
        }
        build_kernel(module, launch);
        if (!module->keeps_cpu_code) launch->body = NULL;
        report(module, launch->loc, "%s: %s on the GPU as %s", launch->is_grid ? "kernel" : "parallel region",
               launch->body ? "can run" : "runs", launch->kernel->name);
        report_checks(module, launch->loc, launch->kernel->body);
    }
}

const Pass gpu_passes[] = {{"outline", outline_regions}, {"map_to_grid", map_to_grid}, {NULL, NULL}};
