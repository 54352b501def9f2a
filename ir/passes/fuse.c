/* Fusion of array expressions.
 *
 * The front end puts each NumPy result in a new buffer. If that buffer is only ever read back whole, and its inputs are
 * not written in the meantime, the readers can take the tensor itself, and bufferising makes one loop of them. A tensor
 * that several loops need is computed in each only if that is cheaper than storing it. One that a reader stretches
 * stays in its buffer, since each element would be computed many times.
 *
 * Each region is decided from its end, so that it is known which loops will compute a tensor.
 *
 * Needs: dead code removed, so that the uses are true. */
#include "ir/passes/passes.h"
#include "ir/tensor.h"

enum { MOST_LOOPS = 4, LONGEST_CHAIN = 100, CHEAP = 12, CHEAP_IN_REGION = 40, CALL_COST = 40 };

/* Who computes a tensor's elements. */
typedef struct {
    const Op *loops[MOST_LOOPS];
    int count;
    int last;  /* the id of the last op that does */
    int chain; /* how many fused buffers lie between */
    bool is_excessive;
} Demand;

typedef struct {
    Arena *arena;
    OpList *users;   /* by value */
    Demand *demands; /* by op */
    bool *is_fused;  /* by op */
    bool may_catch;  /* a handler may see which error came first, and what was written before it */
} Fuser;

static bool note_users(const Op *op, void *data) {
    Fuser *f = data;
    EACH (i, op->args)
        if (arg(op, i)->type == TY_TENSOR || defined_by(arg(op, i), OP_BUFFER))
            PUSH(f->arena, f->users[arg(op, i)->id], (Op *)op);
    return false;
}

static void add_loop(Demand *demand, const Op *loop) {
    for (int i = 0; i < demand->count; i++)
        if (demand->loops[i] == loop) return;
    if (demand->count == MOST_LOOPS)
        demand->is_excessive = true;
    else
        demand->loops[demand->count++] = loop;
}

static Demand demand_for(const Fuser *f, const Value *value) {
    Demand demand = {0};
    EACH (i, f->users[value->id]) {
        const Op *user = f->users[value->id].items[i];
        bool passes_on =
            f->is_fused[user->id] || (user->results.count && result(user)->type == TY_TENSOR && !is_staged(user));
        Demand theirs = passes_on ? f->demands[user->id] : (Demand){{user}, 1, .last = user->id};
        for (int k = 0; k < theirs.count; k++) add_loop(&demand, user->code == OP_REDUCE_AXES ? user : theirs.loops[k]);
        if (theirs.last > demand.last) demand.last = theirs.last;
        if (theirs.chain > demand.chain) demand.chain = theirs.chain;
        demand.is_excessive |= theirs.is_excessive || user->parent != value->op->parent ||
                               (user->code == OP_BROADCAST && broadcast_stretches(user));
    }
    return demand;
}

static bool reads_whole(const Op *read, const Op *buffer) {
    const Op *tensor = arg(buffer, 0)->op;
    TensorType type = read->tensor.type;
    bool same = read->code == OP_READ && (read->marks & MARK_CONTIGUOUS) && is_int(arg(read, 2 * type.rank + 1), 0) &&
                type.rank == tensor->tensor.type.rank && type.element == tensor->tensor.type.element &&
                type.parts == tensor->tensor.type.parts;
    for (int axis = 0; same && axis < type.rank; axis++) same = arg(read, axis) == arg(tensor, axis);
    return same;
}

/* ---- What it costs to compute an element again */

typedef struct {
    int cycles, bytes;
} Cost;

static int element_bytes(const Op *tensor) {
    return type_bytes(tensor->tensor.type.element) * tensor->tensor.type.parts;
}

static bool add_cycles(const Op *op, void *cost) {
    bool is_dear = op->code == OP_CALL || op->code == OP_LOAD || op_is_loop(op);
    ((Cost *)cost)->cycles += is_dear ? CALL_COST : op_info[op->code].cost;
    return false;
}

/* A buffer with one reader is taken to be fused. A stretched operand comes from the cache. */
static void add_cost(const Fuser *f, const Op *op, Cost *cost) {
    if (cost->cycles > CHEAP_IN_REGION || (op->code == OP_BROADCAST && broadcast_stretches(op))) return;
    const Value *buffer = op->code == OP_READ ? read_buffer(op) : NULL;
    if (buffer && defined_by(buffer, OP_BUFFER) && f->users[buffer->id].count == 1 && reads_whole(op, buffer->op))
        add_cost(f, arg(buffer->op, 0)->op, cost);
    else if (buffer || is_staged(op))
        cost->bytes += element_bytes(op);
    if (is_staged(op)) return;
    cost->cycles += op_info[op->code].cost + (op->code == OP_MAP && !op->regions[0]->first->next);
    if (op->regions[0]) region_find(op->regions[0], add_cycles, cost);
    ValueList operands = tensor_operands(op);
    EACH (i, operands) add_cost(f, operands.items[i]->op, cost);
}

/* Inside a region the arrays are small, and the temporary is what costs. */
static bool is_worth_repeating(const Fuser *f, const Op *tensor, int loops) {
    Cost cost = {0};
    add_cost(f, tensor, &cost);
    if (in_parallel_region(tensor->parent)) return (loops - 1) * cost.cycles <= CHEAP_IN_REGION;
    return (loops - 1) * cost.cycles <= CHEAP && (loops - 1) * cost.bytes <= (loops + 1) * element_bytes(tensor);
}

/* ---- What lies between a tensor and its last use */

static bool is_newer_allocation(const Value *buffer, const Value *other) {
    return (defined_by(buffer, OP_BUFFER) || defined_by(buffer, OP_ALLOC)) && buffer->id > other->id;
}

static bool may_change(const Op *writer, OpList ops) {
    if (!(op_effects(writer) & WRITES) || (writer->code == OP_ASSIGN && (writer->marks & MARK_PRIVATE))) return false;
    if (writer->code != OP_STORE && writer->code != OP_ASSIGN) return true;
    const Value *target = arg(writer, writer->code == OP_STORE ? 0 : writer->args.count - 3);
    EACH (i, ops) {
        const Op *op = ops.items[i];
        if (op->regions[0] && !is_staged(op) && (region_effects(op->regions[0]) & READS)) return true;
        if (op->code == OP_READ && !is_newer_allocation(target, read_buffer(op)) &&
            !is_newer_allocation(read_buffer(op), target))
            return true;
    }
    return false;
}

/* `obstacles` are the ops after the buffer that write or leave, the nearest last. */
static bool can_wait(const Fuser *f, const Op *buffer, int until, OpList obstacles) {
    unsigned effects = tensor_effects(f->arena, buffer->args);
    if (effects & WRITES) return false;
    OpList ops = tensor_ops(f->arena, buffer->args);
    for (int i = obstacles.count - 1; i >= 0 && obstacles.items[i]->id < until; i--)
        if ((effects & FAILS) || may_change(obstacles.items[i], ops)) return false;
    return true;
}

static bool is_assigned(const Demand *demand) {
    for (int i = 0; i < demand->count; i++)
        if (demand->loops[i]->code == OP_ASSIGN && !(demand->loops[i]->marks & MARK_PRIVATE)) return true;
    return false;
}

/* Whether a handler could tell that the tensor fails late: after another failure, or halfway through an assignment. */
static bool must_fail_in_place(const Fuser *f, const Op *buffer, const Demand *demand) {
    if (!f->may_catch || in_parallel_region(buffer->parent) || !(tensor_effects(f->arena, buffer->args) & FAILS))
        return false;
    for (const Op *op = buffer->next; op && op->id < demand->last; op = op->next)
        if (op_effects(op) & FAILS) return true;
    return is_assigned(demand);
}

static bool should_fuse(const Fuser *f, const Op *buffer, const Demand *demand, OpList obstacles) {
    OpList readers = f->users[result(buffer)->id];
    EACH (i, readers)
        if (!reads_whole(readers.items[i], buffer)) return false;
    const Op *tensor = arg(buffer, 0)->op;
    return demand->count && !demand->is_excessive && demand->chain < LONGEST_CHAIN && !is_staged(tensor) &&
           can_wait(f, buffer, demand->last, obstacles) && !must_fail_in_place(f, buffer, demand) &&
           (demand->count == 1 || is_worth_repeating(f, tensor, demand->count));
}

static void decide(Fuser *f, const Region *region) {
    OpList obstacles = {0};
    for (Op *op = region->last; op; op = op->prev) {
        EACH_REGION (inner, op) decide(f, inner);
        Demand *demand = &f->demands[op->id];
        if (op->code == OP_BUFFER || (op->results.count && result(op)->type == TY_TENSOR))
            *demand = demand_for(f, result(op));
        /* An op that is computed along with others must not change what they read. */
        demand->is_excessive |= op->code == OP_MAP && (op_effects(op) & WRITES);
        if (op->code == OP_BUFFER && should_fuse(f, op, demand, obstacles)) {
            f->is_fused[op->id] = true;
            demand->chain++;
        } else if ((op_effects(op) & WRITES) || op_has_escape(op)) {
            PUSH(f->arena, obstacles, op);
        }
    }
}

static bool intercept(Rewriter *rw, Op *op) {
    const Fuser *f = rw->data;
    if (f->is_fused[op->id]) {
        report(rw->b.module, op->loc, "array expression: fused into its use");
        return true;
    }
    const Op *buffer = op->code == OP_READ ? read_buffer(op)->op : NULL;
    if (!buffer || !f->is_fused[buffer->id]) return false;
    map_value(rw, result(op), mapped(rw, arg(buffer, 0)));
    return true;
}

static bool has_handlers(const Module *module) {
    EACH (i, module->funcs)
        if (region_has(module->funcs.items[i]->body, OP_TRY)) return true;
    return false;
}

static void fuse_in(Module *module, Func *fn, bool may_catch) {
    Arena *scratch = &module->cx->scratch;
    ArenaMark mark = arena_mark(scratch);
    Fuser f = {scratch, NEW_ARRAY(scratch, OpList, fn->value_count), NEW_ARRAY(scratch, Demand, fn->size),
               NEW_ARRAY(scratch, bool, fn->size), may_catch};
    region_find(fn->body, note_users, &f);
    decide(&f, fn->body);
    rewrite_func(module, fn, intercept, &f);
    arena_release(scratch, mark);
    remove_dead(module, fn);
}

void fuse_func(Module *module, Func *fn) {
    fuse_in(module, fn, false);
}

void fuse(Module *module) {
    bool may_catch = has_handlers(module);
    EACH (i, module->funcs)
        if (module->funcs.items[i]->effects & LAUNCHES) fuse_in(module, module->funcs.items[i], may_catch);
}
