/* The forward sweep: copies each op, and carries its duals along. In reverse mode it also keeps a record of the op. */
#include "ir/derive/derive.h"

Value *as_mapped(Deriver *d, Value *old) {
    return mapped(&d->rw, old);
}

bool is_private(const Deriver *d, const Value *old) {
    return d->mode != DERIVE_FORWARD && (defined_by(old, OP_ALLOC) || defined_by(old, OP_BUFFER)) &&
           !class_of_buffer(&d->activity, old)->is_shared;
}

bool has_dual(const Deriver *d, const Value *old) {
    if (d->is_plain || !is_active(&d->activity, old)) return false;
    return d->mode == DERIVE_FORWARD || (type_is_reference(old->type) && !is_private(d, old));
}

static Value *zeros_like(Builder *b, Value *buffer) {
    return build_private(b, bytes_in(b, buffer), MARK_ZEROED);
}

static _Noreturn void refuse_outer_list(Deriver *d) {
    refuse_to_derive(d->rw.b.module, &(Op){.loc = d->rw.b.loc}, "code that puts its values in a list from outside it",
                     "return the values, or pass the list as an argument that is differentiated");
}

Value *dual_or_zero(Deriver *d, Value *old) {
    Builder *b = &d->rw.b;
    if (has_dual(d, old) && d->duals[old->id]) return d->duals[old->id];
    Value *copy = as_mapped(d, old);
    if (old->type == TY_TENSOR) return build_filled(b, tensor_shape(copy), old->op->tensor.type, (ValueList){0});
    if (old->type == TY_BUFFER && !copy->is_constant) return zeros_like(b, copy);
    bool is_text = defined_by(old, OP_RUNTIME) && old->op->runtime.call != RT_list_new;
    if (old->type == TY_OBJECT && !copy->is_constant && !is_text) refuse_outer_list(d);
    return const_blank(b->module, old->type);
}

/* Arrays from outside that are written to may be one array, and must then have one shadow. */
void shadow_externals(Deriver *d, const Func *fn) {
    Builder *b = &d->rw.b;
    EACH (i, fn->body->params) {
        Value *external = param(fn->body, i);
        if (external->type != TY_BUFFER || !has_dual(d, external)) continue;
        Value *shadow = zeros_like(b, as_mapped(d, external));
        for (int k = 0; k < i; k++) {
            Value *other = param(fn->body, k);
            if (other->type == TY_BUFFER && has_dual(d, other))
                shadow = build_select(b, build2(b, OP_EQ, as_mapped(d, external), as_mapped(d, other)),
                                      d->duals[other->id], shadow);
        }
        d->duals[external->id] = shadow;
    }
}

/* ---- Control. Values are passed on as themselves, and then the duals of those places that have one. */

ValueList with_duals(Deriver *d, ValueList places, ValueList old) {
    ValueList values = mapped_list(&d->rw, old);
    EACH (i, old)
        if (has_dual(d, places.items[i])) PUSH(d->rw.b.module->arena, values, dual_or_zero(d, old.items[i]));
    return values;
}

ValueList bind_duals(Deriver *d, ValueList old, ValueList values) {
    if (!values.count) return values;
    map_values(&d->rw, old, values_slice(values, 0, old.count));
    int next = old.count;
    EACH (i, old) {
        if (!values.items[i]->is_constant && !values.items[i]->known_bits)
            values.items[i]->known_bits = old.items[i]->known_bits;
        if (has_dual(d, old.items[i])) d->duals[old.items[i]->id] = values.items[next++];
    }
    return values_from(values, next);
}

/* Returns what the region yields, with the duals that `places` have. */
static ValueList sweep_region(Deriver *d, const Region *region, ValueList places) {
    copy_inline(&d->rw, region, (ValueList){0});
    return region_ended(d->rw.b.region) ? (ValueList){0} : with_duals(d, places, region->last->args);
}

static void sweep_if(Deriver *d, const Op *op) {
    Builder *b = &d->rw.b;
    Op *copy = d->records[op->id].copy = build_op(b, OP_IF, VALUES(as_mapped(d, arg(op, 0))));
    EACH_REGION (arm, op) {
        build_enter(b, copy);
        build_close(b, sweep_region(d, arm, op->results));
    }
    bind_duals(d, op->results, copy->results);
    if (!region_yield(copy->regions[0]) && !region_yield(copy->regions[1])) build_op(b, OP_UNREACHABLE, (ValueList){0});
}

static ValueList sweep_trip(Deriver *d, const Op *op) {
    d->loop_depth++;
    ValueList next = sweep_region(d, op->regions[0], op->results);
    d->loop_depth--;
    return next;
}

static void sweep_for(Deriver *d, const Op *op) {
    Builder *b = &d->rw.b;
    Value *start = as_mapped(d, arg(op, 0)), *stop = as_mapped(d, arg(op, 1)), *step = as_mapped(d, arg(op, 2));
    Record record = {.trips = build_trip_count(b, start, stop, step)};
    record.copy = build_for(b, start, stop, step, with_duals(d, op->results, values_from(op->args, 3)));
    record.copy->marks = d->mode == DERIVE_FORWARD ? op->marks : op->marks & ~(unsigned)MARK_INDEPENDENT;
    record.body = b->region;
    record.trip = build2(b, OP_SDIV, build2(b, OP_SUB, param(record.body, 0), start), step);
    map_value(&d->rw, param(op->regions[0], 0), param(record.body, 0));
    bind_duals(d, values_from(op->regions[0]->params, 1), values_from(record.body->params, 1));
    build_close(b, sweep_trip(d, op));
    record.end = region_yield(record.body);
    bind_duals(d, op->results, record.copy->results);
    d->records[op->id] = record;
}

static void sweep_repeat(Deriver *d, const Op *op);

/* Inside a parallel region, running a loop once more to count its trips costs less than tapes that grow, which a GPU
 * cannot have at all. Gives NULL if the loop cannot be run twice. */
static Value *count_trips(Deriver *d, const Op *op) {
    if (d->is_plain || !d->concurrent || (op_effects(op) & (WRITES | HOST))) return NULL;
    d->is_plain = true;
    sweep_repeat(d, op);
    d->is_plain = false;
    return as_mapped(d, op->results.items[1]);
}

static void sweep_repeat(Deriver *d, const Op *op) {
    Builder *b = &d->rw.b;
    Value *trips = count_trips(d, op);
    if (region_ended(b->region)) return;
    ValueList state = with_duals(d, op->results, op->args);
    Record record = {.copy = build_op(b, OP_BLOCK, (ValueList){0})};
    build_enter(b, record.copy);
    Op *loop = build_op(b, OP_LOOP, state);
    loop->marks = op->marks;
    record.body = build_enter(b, loop);
    EACH (i, state) {
        region_add_param(b->module, record.body, state.items[i]->type);
        op_add_result(b->module, record.copy, state.items[i]->type);
    }
    bind_duals(d, op->regions[0]->params, record.body->params);
    ValueList next = sweep_trip(d, op);
    if (next.count) {
        record.end = build_if(b, next.items[0]);
        build_exit(b, record.copy, next);
        build_leave(b);
        build_enter(b, record.end);
        build_close(b, (ValueList){0});
    }
    build_close(b, next);
    build_leave(b);
    bind_duals(d, op->results, record.copy->results);
    record.trips = trips ? trips : record.copy->results.items[1];
    record.trip = trips ? param(record.body, 1) : NULL;
    d->records[op->id] = record;
}

static void add_params(Builder *b, ValueList like) {
    EACH (i, like) region_add_param(b->module, b->region, like.items[i]->type);
}

void sweep_parallel(Deriver *d, const Op *op) {
    Builder *b = &d->rw.b;
    int rank = op->number, count = op->results.count;
    ValueList starts = with_duals(d, op->results, values_slice(op->args, rank, count));
    ValueList identities = with_duals(d, op->results, values_slice(op->args, rank + count, count));
    Nest nest = open_parallel(b, mapped_list(&d->rw, values_slice(op->args, 0, rank)), identities, 0);
    Op *copy = nest.outermost;
    copy->marks = op->marks;
    EACH (i, starts) copy->args.items[rank + i] = starts.items[i];
    map_values(&d->rw, op->regions[0]->params, values_slice(b->region->params, 0, rank));
    bind_duals(d, values_from(op->regions[0]->params, rank), nest.carried);
    build_close(b, sweep_region(d, op->regions[0], op->results));
    if (op->regions[1]) {
        ValueList sides = op->regions[1]->params;
        build_enter(b, copy);
        add_params(b, starts);
        add_params(b, starts);
        bind_duals(d, values_from(sides, count), bind_duals(d, values_slice(sides, 0, count), b->region->params));
        build_close(b, sweep_region(d, op->regions[1], op->results));
    }
    bind_duals(d, op->results, copy->results);
}

/* ---- Lists. A shadow list has an item for each item. In reverse mode it holds a cell for each float. */

static void sweep_list_write(Deriver *d, const Op *op) {
    Builder *b = &d->rw.b;
    ValueList args = mapped_list(&d->rw, op->args), item = item_stored_by(op), cells = {0};
    args.items[0] = dual_or_zero(d, arg(op, 0));
    int64_t references = 0;
    EACH (i, item) {
        Value *word = item.items[i], **dual = &args.items[args.count - item.count + i];
        bool is_boxed = d->mode != DERIVE_FORWARD && type_is_float(word->type);
        *dual = is_boxed ? build_private(b, build_i64(b, type_bytes(word->type)), MARK_ZEROED) : dual_or_zero(d, word);
        references |= (int64_t)type_is_reference((*dual)->type) << i;
        PUSH(b->module->arena, cells, *dual);
    }
    if (op->runtime.call == RT_list_insert) args.items[2] = build_i64(b, references);
    build_runtime(b, op->runtime.call, NULL, args);
    d->records[op->id].saved = cells;
}

static void sweep_list_load(Deriver *d, const Op *op) {
    Builder *b = &d->rw.b;
    bool is_boxed = !has_dual(d, result(op));
    Op *load = build_op(b, OP_LIST_LOAD, VALUES(dual_or_zero(d, arg(op, 0)), as_mapped(d, arg(op, 1))));
    d->duals[result(op)->id] = op_add_result(b->module, load, is_boxed ? TY_BUFFER : result(op)->type);
    d->records[op->id].saved = load->results;
}

/* ---- The sweep */

void copy_without_duals(Deriver *d, Op *op) {
    bool was_plain = d->is_plain;
    d->is_plain = true;
    copy_op(&d->rw, op);
    d->is_plain = was_plain;
}

/* A branch or an inner loop that only computes is cheaper to run again than to put on a tape. */
static bool is_replayed_later(const Deriver *d, const Op *op) {
    bool is_pure = !(op_effects(op) & (WRITES | HOST | LAUNCHES));
    EACH (i, op->results) is_pure &= !type_is_reference(op->results.items[i]->type);
    return d->mode != DERIVE_FORWARD && d->loop_depth > 0 && is_pure && op->code != OP_REPEAT;
}

static bool sweep_control(Deriver *d, Op *op) {
    if (op->code == OP_REPEAT)
        sweep_repeat(d, op);
    else if (d->is_plain || !takes_part(&d->activity, op) || is_replayed_later(d, op))
        copy_without_duals(d, op);
    else if (op->code == OP_IF)
        sweep_if(d, op);
    else
        sweep_for(d, op);
    return true;
}

static bool sweep_marker(Deriver *d, const Op *op) {
    bool takes_tangent = op->code == OP_TANGENT;
    map_value(&d->rw, result(op), takes_tangent ? dual_or_zero(d, arg(op, 0)) : as_mapped(d, arg(op, 0)));
    if (!takes_tangent) d->duals[result(op)->id] = as_mapped(d, arg(op, 1));
    return true;
}

/* The second time round nothing is printed. Checks are known to pass, except on a tape, whose arrays may have changed.
 */
static bool skip_in_replay(Deriver *d, const Op *op) {
    if (d->mode == DERIVE_ADJOINT && op->code != OP_RUNTIME) return false;
    if (op->code == OP_INDEX)
        map_value(&d->rw, result(op), build_wrap(&d->rw.b, as_mapped(d, arg(op, 0)), as_mapped(d, arg(op, 1))));
    return op->code == OP_INDEX || op->code == OP_CHECK || only_prints(op);
}

/* Lists and buffers, whose shadows are alike in both modes. */
static bool sweep_reference(Deriver *d, Op *op) {
    Builder *b = &d->rw.b;
    bool is_list_call = op->code == OP_RUNTIME && (item_stored_by(op).count || op->runtime.call == RT_list_remove);
    bool makes_reference = op->results.count == 1 && type_is_reference(result(op)->type) && has_dual(d, result(op));
    bool loads = op->code == OP_LIST_LOAD && is_active(&d->activity, result(op));
    if (!(is_list_call && has_dual(d, arg(op, 0))) && !makes_reference && !loads) return false;
    if (op->code == OP_BUFFER && has_dual(d, arg(op, 0))) return false;
    copy_without_duals(d, op);
    if (is_list_call)
        sweep_list_write(d, op);
    else if (loads)
        sweep_list_load(d, op);
    else if (op->code == OP_SELECT)
        copy_on_duals(d, op, values_from(op->args, 1));
    else if (result(op)->type == TY_BUFFER)
        d->duals[result(op)->id] = zeros_like(b, as_mapped(d, result(op)));
    else if (op->code == OP_RUNTIME && op->runtime.call == RT_list_new)
        d->duals[result(op)->id] = build_runtime(b, RT_list_new, NULL, (ValueList){0});
    return true;
}

bool sweep_forward(Rewriter *rw, Op *op) {
    Deriver *d = rw->data;
    if (!d->is_plain) d->records[op->id] = (Record){0};
    if (op->code == OP_BACKWARD) return true;
    if (d->replayed && d->replayed->code != OP_BACKWARD && skip_in_replay(d, op)) return true;
    if (op->code == OP_IF || op->code == OP_FOR || op->code == OP_REPEAT) return sweep_control(d, op);
    if (op->code == OP_TIE || op->code == OP_SEED || op->code == OP_TANGENT) return sweep_marker(d, op);
    if (d->logged && op->code == OP_STORE) log_store(d, op);
    if (d->is_plain) return false;
    if (sweep_reference(d, op)) return true;
    if (d->mode == DERIVE_FORWARD && takes_part(&d->activity, op))
        sweep_for_tangents(d, op);
    else if (d->mode != DERIVE_FORWARD && target_of(op))
        write_with_undo(d, op);
    else if (d->mode != DERIVE_FORWARD && op->code == OP_PARALLEL)
        run_region_with_undo(d, op);
    else
        copy_without_duals(d, op);
    return true;
}

View target_view(Deriver *d, const Op *assign, Primal primal) {
    int rank = assign->args.count - 3;
    const Value *tensor = arg(assign, rank + 2);
    View view = {.offset = primal(d, arg(assign, rank + 1)),
                 .type = tensor->op->tensor.type,
                 .is_contiguous = assign->marks & MARK_CONTIGUOUS};
    for (int axis = 0; axis < rank; axis++) {
        PUSH(d->rw.b.module->arena, view.shape, primal(d, arg(tensor->op, axis)));
        PUSH(d->rw.b.module->arena, view.strides, primal(d, arg(assign, axis)));
    }
    return view;
}
