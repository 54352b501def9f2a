#include "ir/builder.h"

Op *build_op(Builder *b, Opcode code, ValueList args) {
    Op *op = NEW(b->module->arena, Op);
    op->code = code;
    op->loc = b->loc;
    if (b->loc) b->module->cx->place = b->loc;
    op->args.count = op->args.capacity = args.count;
    op->args.items = arena_copy(b->module->arena, args.items, (size_t)args.count * sizeof(Value *));
    op_insert(op, b->region, b->before);
    return op;
}

Region *build_enter(Builder *b, Op *op) {
    Region *region = op->regions[op->regions[0] != NULL] = region_new(b->module, op);
    region->is_open = true;
    b->region = region;
    b->before = NULL;
    return region;
}

void build_leave(Builder *b) {
    Op *owner = b->region->owner;
    b->region->is_open = false;
    b->region = owner->parent;
    b->before = owner->next;
}

enum { MOST_KEY_ARGS = 12 };

/* Returns the key's size in bytes, or 0 if the op is too big to be worth looking up. */
static size_t make_key(uintptr_t *key, Opcode code, Type type, const void *attribute, ValueList args) {
    if (args.count > MOST_KEY_ARGS) return 0;
    key[0] = (uintptr_t)code << 8 | type;
    key[1] = (uintptr_t)attribute;
    EACH (i, args) key[2 + i] = (uintptr_t)args.items[i];
    return (size_t)(2 + args.count) * sizeof *key;
}

Op *build_reuse(Builder *b, Op *op) {
    bool by_operands = op->code == OP_INDEX || op->code == OP_CHECK;
    bool by_attribute = op->code == OP_CALL || op->code == OP_TABLE;
    if (!b->known || !(by_operands || by_attribute) || !(op_flags(op) & STABLE)) return op;
    uintptr_t key[2 + MOST_KEY_ARGS];
    const void *attribute = by_operands ? NULL : op->code == OP_CALL ? (const void *)op->callee : op->table;
    size_t size = make_key(key, op->code, TY_BOOL, attribute, op->code == OP_CHECK ? VALUES(arg(op, 0)) : op->args);
    if (!size) return op;
    Op **entry = (Op **)map_slot(b->known, key, size);
    if (*entry && (*entry)->parent->is_open) {
        op_remove(op);
        return *entry;
    }
    return *entry = op;
}

Value *build_pure(Builder *b, Opcode code, Type type, ValueList args) {
    Value *swapped[2];
    if ((op_info[code].flags & COMMUTES) && args.items[0]->is_constant && !args.items[1]->is_constant) {
        swapped[0] = args.items[1];
        swapped[1] = args.items[0];
        args.items = swapped;
    }
    Value *folded = fold(b, code, type, args);
    if (folded) return folded;
    Op **entry = NULL;
    if (b->known) {
        uintptr_t key[2 + MOST_KEY_ARGS];
        entry = (Op **)map_slot(b->known, key, make_key(key, code, type, b->marks ? b : NULL, args));
        if (*entry && (*entry)->parent->is_open) return result(*entry);
    }
    Op *op = build_op(b, code, args);
    if (type_is_float(type)) op->marks = b->marks;
    if (entry) *entry = op;
    return op_add_result(b->module, op, type);
}

Value *build1(Builder *b, Opcode code, Value *x) {
    return build_pure(b, code, x->type, VALUES(x));
}

Value *build2(Builder *b, Opcode code, Value *x, Value *y) {
    return build_pure(b, code, op_info[code].signature[0] == 'b' ? TY_BOOL : x->type, VALUES(x, y));
}

Value *build_convert(Builder *b, Opcode code, Type type, Value *x) {
    return x->type == type ? x : build_pure(b, code, type, VALUES(x));
}

Value *build_select(Builder *b, Value *condition, Value *then, Value *otherwise) {
    return build_pure(b, OP_SELECT, then->type, VALUES(condition, then, otherwise));
}

Value *build_not(Builder *b, Value *x) {
    return build2(b, OP_XOR, x, const_int(b->module, x->type, -1));
}

Value *build_bits_differ(Builder *b, Value *x, Value *y) {
    Type bits = x->type == TY_F32 ? TY_I32 : x->type == TY_F64 ? TY_I64 : x->type;
    Value *first = build_convert(b, OP_BITCAST, bits, x);
    return build2(b, OP_NE, first, build_convert(b, OP_BITCAST, bits, y));
}

Value *build_i64(Builder *b, int64_t integer) {
    return const_int(b->module, TY_I64, integer);
}

Value *build_bool(Builder *b, bool truth) {
    return const_int(b->module, TY_BOOL, truth);
}

Value *build_trip_count(Builder *b, Value *start, Value *stop, Value *step) {
    Value *zero = build_i64(b, 0), *one = build_i64(b, 1);
    if (step == one) return build2(b, OP_SUB, build2(b, OP_SMAX, stop, start), start);
    Value *rising = build2(b, OP_SLT, zero, step);
    Value *low = build_select(b, rising, start, stop), *high = build_select(b, rising, stop, start);
    Value *stride = build_select(b, rising, step, build2(b, OP_SUB, zero, step));
    Value *steps = build2(b, OP_UDIV, build2(b, OP_SUB, build2(b, OP_SUB, high, low), one), stride);
    return build_select(b, build2(b, OP_SLT, low, high), build2(b, OP_ADD, steps, one), zero);
}

Value *build_wrap(Builder *b, Value *index, Value *length) {
    return build_select(b, build2(b, OP_SLT, index, build_i64(b, 0)), build2(b, OP_ADD, index, length), index);
}

void build_check(Builder *b, Value *condition, const Failure *failure, ValueList words) {
    if (is_int(condition, 1)) return;
    Op *op = condition->is_constant ? build_op(b, OP_RAISE, words) : build_op(b, OP_CHECK, VALUES(condition));
    op->failure = failure;
    if (op->code == OP_RAISE) return;
    EACH (i, words) PUSH(b->module->arena, op->args, words.items[i]);
    build_reuse(b, op);
}

Value *build_index(Builder *b, Value *index, Value *length, const Failure *failure) {
    if (index->is_constant && length->is_constant && index->integer < length->integer &&
        index->integer + (index->integer < 0 ? length->integer : 0) >= 0)
        return build_wrap(b, index, length);
    Op *op = build_op(b, OP_INDEX, VALUES(index, length));
    op->failure = failure;
    op_add_result(b->module, op, TY_I64);
    op = build_reuse(b, op);
    return index->is_constant ? build_wrap(b, index, length) : result(op);
}

Value *build_table(Builder *b, const Table *table, Value *index) {
    if (index->is_constant && (uint64_t)index->integer < (uint64_t)table->count) return table->entries[index->integer];
    Op *op = build_op(b, OP_TABLE, VALUES(index));
    op->table = table;
    op_add_result(b->module, op, table->entries[0]->type);
    return result(build_reuse(b, op));
}

Value *build_load(Builder *b, Type type, Value *buffer, Value *index) {
    return op_add_result(b->module, build_op(b, OP_LOAD, VALUES(buffer, index)), type);
}

Op *build_store(Builder *b, Value *buffer, Value *index, Value *value) {
    return build_op(b, OP_STORE, VALUES(buffer, index, value));
}

void build_atomic_like(Builder *b, const Op *model, Value *buffer, Value *index, Value *value) {
    Op *op = build_op(b, OP_ATOMIC, VALUES(buffer, index, value));
    op->number = model->number;
    op_add_result(b->module, op, value->type);
}

Op *build_call(Builder *b, Func *callee, ValueList args) {
    Op *op = build_op(b, OP_CALL, args);
    op->callee = callee;
    EACH (i, callee->result_types) op_add_result(b->module, op, callee->result_types.items[i]);
    return op;
}

Value *build_runtime(Builder *b, RuntimeCall call, const char *text, ValueList args) {
    Op *op = build_op(b, OP_RUNTIME, args);
    op->runtime.call = call;
    op->runtime.text = text;
    switch (runtime_info[call].result[0]) {
    case 'v': return NULL;
    case 'b': return op_add_result(b->module, op, TY_BOOL);
    case 'i': return op_add_result(b->module, op, TY_I64);
    case 'd': return op_add_result(b->module, op, TY_F64);
    case 'B': return op_add_result(b->module, op, TY_BUFFER);
    default: return op_add_result(b->module, op, TY_OBJECT);
    }
}

void build_exit(Builder *b, Op *block, ValueList values) {
    Op *op = build_op(b, OP_EXIT, values);
    op->target = block;
    PUSH(b->module->arena, block->exits, op);
}

Value *build_scratch(Builder *b, int bytes) {
    Op *op = build_op(b, OP_SCRATCH, (ValueList){0});
    op->number = bytes;
    return op_add_result(b->module, op, TY_BUFFER);
}

Value *build_lane(Builder *b) {
    return op_add_result(b->module, build_op(b, OP_LANE, (ValueList){0}), TY_I64);
}

Op *build_for(Builder *b, Value *start, Value *stop, Value *step, ValueList carried) {
    Op *op = build_op(b, OP_FOR, VALUES(start, stop, step));
    Region *body = build_enter(b, op);
    region_add_param(b->module, body, TY_I64);
    EACH (i, carried) {
        PUSH(b->module->arena, op->args, carried.items[i]);
        region_add_param(b->module, body, carried.items[i]->type);
        op_add_result(b->module, op, carried.items[i]->type);
    }
    return op;
}

Op *build_if(Builder *b, Value *condition) {
    Op *op = build_op(b, OP_IF, VALUES(condition));
    build_enter(b, op);
    return op;
}

void build_close(Builder *b, ValueList values) {
    Op *owner = b->region->owner;
    if (!region_ended(b->region)) {
        build_op(b, OP_YIELD, values);
        if (owner->code == OP_IF && !owner->results.count)
            EACH (i, values) op_add_result(b->module, owner, values.items[i]->type);
    }
    build_leave(b);
}

void build_close_alone(Builder *b, Op *choice) {
    build_close(b, (ValueList){0});
    build_enter(b, choice);
    build_close(b, (ValueList){0});
}
