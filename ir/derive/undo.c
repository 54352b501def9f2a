/* The undo log. The backward sweep reads arrays again, so it puts back what each write overwrote as it passes.
 *
 * A store saves one element and an assignment one view. A parallel region saves an element for each store of each
 * iteration; if it writes in an inner loop or atomically, it saves the whole of those buffers instead. */
#include "ir/derive/derive.h"
#include "ir/passes/passes.h"

static bool looks_at(const Op *op, void *buffer) {
    EACH (i, op->args)
        if (arg(op, i) == buffer && op->code != OP_EQ && op->code != OP_BYTES && target_of(op) != buffer) return true;
    return false;
}

bool is_unread(const Value *buffer, const Op *write) {
    if (!defined_by(buffer, OP_ALLOC) && !defined_by(buffer, OP_BUFFER)) return false;
    while (write->parent != buffer->op->parent) write = write->parent->owner;
    for (const Op *op = buffer->op->next; op != write->next; op = op->next) {
        if (looks_at(op, (void *)buffer)) return false;
        EACH_REGION (inner, op)
            if (region_find(inner, looks_at, (void *)buffer)) return false;
    }
    return true;
}

static bool needs_undo(const Deriver *d, const Op *write) {
    const AliasClass *class = class_of_buffer(&d->activity, target_of(write));
    return (class->is_read || class->is_external) && !is_unread(target_of(write), write);
}

typedef struct {
    const Activity *activity;
    const Op *write, *region;
} Reading;

static bool may_read(const Op *op, void *data) {
    const Reading *r = data;
    const Value *source = source_of(op), *target = target_of(r->write);
    if (!source || !may_follow(op, r->write, r->region->regions[0])) return false;
    return r->write->code == OP_ATOMIC ? source == target : may_be_same(r->activity, source, target);
}

bool is_read_back(const Deriver *d, const Op *write, const Op *region) {
    return region_find(region->regions[0], may_read, &(Reading){&d->activity, write, region}) != NULL;
}

/* An iteration that is run again need not repeat a write that it does not read back. */
static bool is_idle_in_replay(Deriver *d, const Op *op) {
    if (!d->replayed || value_is_inside(target_of(op), d->replayed)) return false;
    if (op->code == OP_ATOMIC && d->activity.is_used[result(op)->id])
        refuse_to_derive(d->rw.b.module, op, "a parallel loop whose results depend on the order of its atomic updates",
                         "do the updates in a loop of their own");
    return !is_read_back(d, op, d->replayed);
}

/* In adjoint mode the writes have been made already. */
static bool is_idle_in_adjoint(const Deriver *d, const Op *op) {
    return d->mode == DERIVE_ADJOINT && !class_of_buffer(&d->activity, target_of(op))->is_read;
}

void write_with_undo(Deriver *d, Op *op) {
    Builder *b = &d->rw.b;
    if (target_of(op)->is_constant || is_idle_in_replay(d, op) || is_idle_in_adjoint(d, op)) return;
    Value *buffer = as_mapped(d, target_of(op)), *old = NULL;
    if (needs_undo(d, op) && op->code == OP_ASSIGN) {
        View view = target_view(d, op, as_mapped);
        view.buffer = buffer;
        old = build_buffer(b, build_read(b, &view));
    } else if (needs_undo(d, op)) {
        old = build_load(b, type_moved(op), buffer, as_mapped(d, arg(op, 1)));
    }
    if (old) PUSH(b->module->arena, d->records[op->id].saved, old);
    copy_op(&d->rw, op);
}

void undo_write(Deriver *d, const Op *op) {
    Builder *b = &d->rw.b;
    if (!d->records[op->id].saved.count) return;
    Value *old = saved_value(d, d->records[op->id].saved.items[0]), *buffer = primal_of(d, target_of(op));
    if (op->code != OP_ASSIGN) {
        PUSH(b->module->arena, d->undoings, build_store(b, buffer, primal_of(d, arg(op, 1)), old));
        return;
    }
    View view = target_view(d, op, primal_of), saved = contiguous_view(b, old, view.shape, view.type);
    view.buffer = buffer;
    PUSH(b->module->arena, d->undoings, build_assign(b, &view, build_read(b, &saved)));
}

/* ---- Parallel regions */

typedef struct {
    const Deriver *d;
    const Op *region;
    OpList writes;
    bool is_by_element;
} Writes;

static bool note_write(const Op *op, void *data) {
    Writes *w = data;
    const Value *buffer = target_of(op);
    if (!buffer || buffer->is_constant || value_is_inside(buffer, w->region) || !needs_undo(w->d, op)) return false;
    PUSH(w->d->rw.b.module->arena, w->writes, (Op *)op);
    w->is_by_element &= op->code == OP_STORE && !may_follow(op, op, w->region->regions[0]);
    return false;
}

static Writes writes_to_undo(const Deriver *d, const Op *region) {
    Writes w = {d, region, {0}, true};
    if (d->mode != DERIVE_ADJOINT) region_find(region->regions[0], note_write, &w);
    return w;
}

Value *iteration_count(Builder *b, ValueList extents) {
    ValueList lengths = {0};
    EACH (axis, extents) PUSH(b->module->arena, lengths, build2(b, OP_SMAX, extents.items[axis], build_i64(b, 0)));
    return build_product(b, lengths);
}

static View whole_view(Builder *b, Value *buffer, Value *bytes, Type type) {
    ValueList shape = {0};
    PUSH(b->module->arena, shape, build2(b, OP_UDIV, bytes, build_i64(b, type_bytes(type))));
    return contiguous_view(b, buffer, shape, (TensorType){type, 1, 1});
}

static bool repeats_target(const Writes *w, int i) {
    for (int k = 0; k < i; k++)
        if (target_of(w->writes.items[k]) == target_of(w->writes.items[i])) return true;
    return false;
}

/* A store's log is its positions, plus one so that zero means that it did not run, and the values that were there. */
static void open_logs(Deriver *d, const Writes *w) {
    Builder *b = &d->rw.b;
    const Op *op = w->region;
    Value *count = iteration_count(b, mapped_list(&d->rw, values_slice(op->args, 0, op->number)));
    EACH (i, w->writes) {
        const Op *write = w->writes.items[i];
        ValueList *saved = &d->records[write->id].saved;
        Type type = type_moved(write);
        if (w->is_by_element) {
            PUSH(b->module->arena, *saved, build_private(b, build_size(b, count, build_i64(b, 8)), MARK_ZEROED));
            PUSH(b->module->arena, *saved, build_private(b, build_size(b, count, build_i64(b, type_bytes(type))), 0));
        } else if (!repeats_target(w, i)) {
            Value *buffer = as_mapped(d, target_of(write));
            View whole = whole_view(b, buffer, bytes_in(b, buffer), type);
            PUSH(b->module->arena, *saved, build_buffer(b, build_read(b, &whole)));
        }
    }
}

static bool forget(const Op *op, void *d) {
    ((Deriver *)d)->records[op->id] = (Record){0};
    return false;
}

void log_store(Deriver *d, const Op *store) {
    Builder *b = &d->rw.b;
    ValueList log = d->records[store->id].saved;
    if (log.count != 2) return;
    const Op *region = d->logged;
    Value *iteration = build_i64(b, 0), *position = as_mapped(d, arg(store, 1));
    for (int axis = 0; axis < region->number; axis++)
        iteration = build2(b, OP_ADD, build2(b, OP_MUL, iteration, as_mapped(d, arg(region, axis))),
                           as_mapped(d, param(region->regions[0], axis)));
    build_store(b, log.items[0], iteration, build2(b, OP_ADD, position, build_i64(b, 1)));
    build_store(b, log.items[1], iteration, build_load(b, type_moved(store), as_mapped(d, arg(store, 0)), position));
}

void run_region_with_undo(Deriver *d, Op *op) {
    if (d->mode == DERIVE_ADJOINT && !op->results.count) return;
    region_find(op->regions[0], forget, d);
    Writes w = writes_to_undo(d, op);
    open_logs(d, &w);
    d->logged = op;
    d->is_plain = true;
    copy_op(&d->rw, op);
    d->is_plain = false;
    d->logged = NULL;
}

static void undo_stores(Deriver *d, const Writes *w) {
    Builder *b = &d->rw.b;
    Value *count = iteration_count(b, primals_of(d, values_slice(w->region->args, 0, w->region->number)));
    Nest nest = open_parallel(b, VALUES(count), (ValueList){0}, 0);
    for (int i = w->writes.count - 1; i >= 0; i--) {
        const Op *store = w->writes.items[i];
        ValueList log = d->records[store->id].saved;
        Value *mark = build_load(b, TY_I64, saved_value(d, log.items[0]), nest.place.index[0]);
        Op *has_run = build_if(b, build2(b, OP_NE, mark, build_i64(b, 0)));
        Value *old = build_load(b, type_moved(store), saved_value(d, log.items[1]), nest.place.index[0]);
        PUSH(b->module->arena, d->undoings,
             build_store(b, primal_of(d, arg(store, 0)), build2(b, OP_SUB, mark, build_i64(b, 1)), old));
        build_close_alone(b, has_run);
    }
    close_nest(b, &nest, (ValueList){0});
}

void undo_region(Deriver *d, const Op *op) {
    Builder *b = &d->rw.b;
    Writes w = writes_to_undo(d, op);
    if (w.writes.count && w.is_by_element) undo_stores(d, &w);
    for (int i = 0; i < w.writes.count && !w.is_by_element; i++) {
        const Op *write = w.writes.items[i];
        if (repeats_target(&w, i)) continue;
        Value *old = saved_value(d, d->records[write->id].saved.items[0]), *bytes = bytes_in(b, old);
        View saved = whole_view(b, old, bytes, type_moved(write));
        View whole = whole_view(b, primal_of(d, target_of(write)), bytes, type_moved(write));
        PUSH(b->module->arena, d->undoings, build_assign(b, &whole, build_read(b, &saved)));
    }
}

/* ---- What need not be put back */

typedef struct {
    Activity activity;
    const Op **last_reads; /* by the value that stands for a class */
    const Op **ops;        /* by op: those that are left */
} LastReads;

static bool note_read(const Op *op, void *data) {
    LastReads *r = data;
    r->ops[op->id] = op;
    bool is_opaque = op->code == OP_CALL || (op->code == OP_RUNTIME && !item_stored_by(op).count);
    EACH (i, op->args) {
        const Value *buffer = arg(op, i);
        if (buffer->type == TY_BUFFER && !buffer->is_constant && (is_opaque || buffer == source_of(op)))
            r->last_reads[class_of_buffer(&r->activity, buffer)->parent] = op;
    }
    return false;
}

void drop_needless_undoings(Deriver *d, Func *derived) {
    Module *module = d->rw.b.module;
    if (!d->undoings.count) return;
    remove_dead(module, derived);
    LastReads r = {.activity = analyse_activity(module, derived)};
    r.ops = NEW_ARRAY(module->arena, const Op *, derived->size);
    r.last_reads = NEW_ARRAY(module->arena, const Op *, derived->value_count);
    region_find(derived->body, note_read, &r);
    EACH (i, d->undoings) {
        Op *write = d->undoings.items[i];
        if (write->id >= derived->size || r.ops[write->id] != write || target_of(write)->is_constant) continue;
        const AliasClass *class = class_of_buffer(&r.activity, target_of(write));
        const Op *read = r.last_reads[class->parent];
        if (!class->is_external && !(read && may_follow(read, write, derived->body))) op_remove(write);
    }
}
