/* Fusion of array expressions.
 *
 * The front end puts each NumPy result in a new buffer. If that buffer's only use is to be read back whole, and nothing
 * is written in between, the reader can take the tensor itself. Bufferising then makes one loop of the two. A tensor
 * that its reader stretches is left in its buffer, since each element would be computed many times.
 *
 * Needs: dead code removed, so that use counts are true. */
#include "ir/passes/passes.h"
#include "ir/tensor.h"

typedef struct {
    int *uses;
    bool *is_stretched;
} Fuser;

static bool stretches(const Op *broadcast) {
    const Op *source = arg(broadcast, broadcast->tensor.type.rank)->op;
    bool grows = source->tensor.type.rank != broadcast->tensor.type.rank;
    for (int axis = 0; !grows && axis < source->tensor.type.rank; axis++)
        grows = is_int(arg(source, axis), 1) && !is_int(arg(broadcast, axis), 1);
    return grows;
}

/* Whether an op is the second read in `d * d`, which the first can stand for. */
static bool repeats_read(const Op *op) {
    const Op *first = op->prev, *map = op->next;
    if (op->code != OP_READ || !first || first->code != OP_READ || map->code != OP_MAP) return false;
    int last = map->args.count - 1;
    bool same = last > 0 && arg(map, last - 1) == result(first) && arg(map, last) == result(op) &&
                first->args.count == op->args.count && first->tensor.type.parts == op->tensor.type.parts &&
                first->tensor.type.element == op->tensor.type.element;
    for (int i = 0; same && i < op->args.count; i++) same = arg(first, i) == arg(op, i);
    return same;
}

static bool count_uses(const Op *op, void *data) {
    Fuser *fuser = data;
    if (repeats_read(op)) return false;
    EACH (i, op->args)
        if (!arg(op, i)->is_constant) fuser->uses[arg(op, i)->id]++;
    if (op->code == OP_BROADCAST && stretches(op)) fuser->is_stretched[arg(op, op->tensor.type.rank)->id] = true;
    return false;
}

static bool reads_whole(const Op *read, const Op *tensor) {
    TensorType type = read->tensor.type;
    bool same = (read->marks & MARK_CONTIGUOUS) && is_int(arg(read, 2 * type.rank + 1), 0) &&
                type.rank == tensor->tensor.type.rank && type.element == tensor->tensor.type.element &&
                type.parts == tensor->tensor.type.parts;
    for (int axis = 0; same && axis < type.rank; axis++) same = arg(read, axis) == arg(tensor, axis);
    return same;
}

static bool intercept(Rewriter *rw, Op *read) {
    const Fuser *fuser = rw->data;
    if (read->code != OP_READ) return false;
    if (repeats_read(read)) {
        map_value(rw, result(read), mapped(rw, result(read->prev)));
        return true;
    }
    const Value *buffer = arg(read, 2 * read->tensor.type.rank);
    if (!defined_by(buffer, OP_BUFFER) || fuser->uses[buffer->id] != 1 || buffer->op->parent != read->parent)
        return false;
    Value *tensor = arg(buffer->op, 0);
    if (fuser->is_stretched[result(read)->id] || is_staged(tensor->op) || !reads_whole(read, tensor->op)) return false;
    for (const Op *between = buffer->op->next; between != read; between = between->next)
        if (op_effects(between) & WRITES) return false;
    map_value(rw, result(read), mapped(rw, tensor));
    report(rw->b.module, buffer->op->loc, "array expression: fused into its use");
    return true;
}

void fuse(Module *module) {
    EACH (i, module->funcs) {
        Func *fn = module->funcs.items[i];
        if (!(fn->effects & LAUNCHES)) continue;
        Fuser fuser = {NEW_ARRAY(module->arena, int, fn->value_count), NEW_ARRAY(module->arena, bool, fn->value_count)};
        region_find(fn->body, count_uses, &fuser);
        rewrite_func(module, fn, intercept, &fuser);
        remove_dead(module, fn);
    }
}
