/* The intrinsics for what happens inside a CUDA kernel, and for atomics. */
#include "frontend/specialiser.h"
#include "ir/kernel.h"

/* Fails unless the code is inside a kernel. */
static Op *build_kernel_op(Specialiser *s, Opcode code, ValueList args) {
    read_thread(s);
    return build_op(&s->b, code, args);
}

static Term *finish_word(Specialiser *s, Op *op) {
    return make_int(s, op_add_result(s->b.module, op, TY_I64));
}

/* storage(bytes[, True]): the size is a constant within the limits. With True, each expansion is another array. */
INTRINSIC(storage) {
    Op *op = build_kernel_op(s, (Opcode)variant, (ValueList){0});
    if (count) op->storage.bytes = ((int)leaf(args[0], 0)->integer + STORAGE_ALIGNMENT - 1) & -STORAGE_ALIGNMENT;
    if (count > 1) op->storage.serial = ++s->serial;
    return term_with_leaves(s, (Term){.kind = TERM_HANDLE}, VALUES(op_add_result(s->b.module, op, TY_BUFFER)));
}

INTRINSIC(shared_offset) {
    return finish_word(s, build_kernel_op(s, OP_SHARED_OFFSET, VALUES(as_index(s, args[0]))));
}

/* A function that returns a kernel has hidden its constant arguments from it. Expanding it in place shows them. */
INTRINSIC(expand_factories) {
    for (const Frame *frame = s->at.frame; frame; frame = frame->caller) {
        if (frame->scope->home || !frame->function || !item(frame->function, FUNCTION_CAPTURED)->items.count) continue;
        for (Scope *maker = frame->scope->enclosing; maker && maker->def; maker = maker->enclosing) {
            s->must_restart |= !maker->must_expand;
            maker->must_expand = true;
        }
    }
    return s->none;
}

INTRINSIC(barrier) {
    if (count) return finish_word(s, build_kernel_op(s, OP_BARRIER_COUNT, VALUES(truth(s, args[0]))));
    build_kernel_op(s, OP_BARRIER, (ValueList){0});
    return s->none;
}

INTRINSIC(sync_warp) {
    build_kernel_op(s, OP_SYNC_WARP, VALUES(as_index(s, args[0])));
    return s->none;
}

static void choose_variant(Specialiser *s, Op *op, const Term *name) {
    while (!streq(kernel_op_variant(op), string_text(s, name))) op->number++;
}

/* shuffle(mode, mask, value, operand) */
INTRINSIC(shuffle) {
    Op *op = build_kernel_op(s, OP_SHUFFLE, VALUES(as_index(s, args[1]), leaf(args[2], 0), as_index(s, args[3])));
    choose_variant(s, op, args[0]);
    return make_number(s, number_type(args[2]), op_add_result(s->b.module, op, arg(op, 1)->type));
}

INTRINSIC(ballot) {
    return finish_word(s, build_kernel_op(s, OP_BALLOT, VALUES(as_index(s, args[0]), truth(s, args[1]))));
}

INTRINSIC(match) {
    return finish_word(s, build_kernel_op(s, OP_MATCH, VALUES(as_index(s, args[0]), leaf(args[1], 0))));
}

INTRINSIC(active_mask) {
    return finish_word(s, build_kernel_op(s, OP_ACTIVE_MASK, (ValueList){0}));
}

INTRINSIC(fence) {
    choose_variant(s, build_kernel_op(s, OP_FENCE, (ValueList){0}), args[0]);
    return s->none;
}

INTRINSIC(on_bits) {
    return make_number(s, number_type(args[0]), build1(&s->b, (Opcode)variant, leaf(args[0], 0)));
}

static AtomicKind atomic_kind(const char *name, char letter) {
    if (letter == 'b' && (streq(name, "add") || streq(name, "sub"))) return name[0] == 'a' ? ATOMIC_OR : ATOMIC_XOR;
    if (streq(name, "sub")) return ATOMIC_ADD;
    bool is_max = strstr(name, "max") != NULL;
    if (is_max || strstr(name, "min"))
        return (letter == 'i'    ? ATOMIC_SMIN
                : letter != 'f'  ? ATOMIC_UMIN
                : name[0] == 'n' ? ATOMIC_NANMIN
                                 : ATOMIC_FMIN) +
               is_max;
    Op op = {.code = OP_ATOMIC};
    while (!streq(kernel_op_variant(&op), name)) op.number++;
    return (AtomicKind)op.number;
}

static Type integer_as_wide_as(Type type) {
    int bytes = type_bytes(type);
    return bytes == 1 ? TY_I8 : bytes == 2 ? TY_I16 : bytes == 4 ? TY_I32 : TY_I64;
}

static Value *as_stored(Builder *b, Value *value, Type type) {
    return build_convert(b, value->type == TY_BOOL ? OP_ZEXT : OP_BITCAST, type, value);
}

/* The op itself takes no bools, and compares only integers. `expected` may be NULL. */
static Value *build_atomic(Builder *b, AtomicKind kind, Value *buffer, Value *position, Value *x, Value *expected) {
    Type type = x->type == TY_BOOL || kind >= ATOMIC_EXCH ? integer_as_wide_as(x->type) : x->type;
    Value *operands[] = {buffer, position, as_stored(b, x, type), expected ? as_stored(b, expected, type) : NULL};
    Op *op = build_op(b, OP_ATOMIC, (ValueList){operands, expected ? 4 : 3, 0});
    op->number = kind;
    Value *old = op_add_result(b->module, op, type);
    return x->type == TY_BOOL ? build2(b, OP_NE, old, const_int(b->module, type, 0))
                              : build_convert(b, OP_BITCAST, x->type, old);
}

static Value *negated(Builder *b, Value *x) {
    if (x->type == TY_BOOL) return x;
    return type_is_float(x->type) ? build1(b, OP_FNEG, x) : build2(b, OP_SUB, const_int(b->module, x->type, 0), x);
}

/* atomic(name, array, index, value[, expected]). A complex number is added one part at a time. */
INTRINSIC(atomic) {
    const char *name = string_text(s, args[0]);
    NumberType type = {args[1]->dtype, DIALECT_NUMPY};
    Value *position = element_position(s, args[1], args[2]->kind == TERM_TUPLE ? args[2]->items : TERMS(args[2]), true);
    Value *expected = count > 4 ? leaf(cast(s, args[4], type), 0) : NULL;
    Term *operand = cast(s, args[3], type), *old = term_copy(s, operand);
    EACH (part, operand->leaves) {
        old->leaves.items[part] =
            build_atomic(&s->b, atomic_kind(name, dtype_kind(type.dtype)), leaf(args[1], 0),
                         build2(&s->b, OP_ADD, position, build_i64(&s->b, part)),
                         streq(name, "sub") ? negated(&s->b, leaf(operand, part)) : leaf(operand, part), expected);
        note_array(s, args[1]);
    }
    return old;
}

INTRINSIC(atomic_add) {
    return atomic(s, (Term *[]){make_string(s, "add"), args[0], args[1], args[2]}, 4, 0);
}

const Intrinsic kernel_intrinsics[] = {
    {"shared_memory", storage, OP_SHARED},
    {"dynamic_shared_memory", storage, OP_DYNAMIC_SHARED},
    {"shared_offset", shared_offset, 0},
    {"local_memory", storage, OP_LOCAL},
    {"expand_factories", expand_factories, 0},
    {"barrier", barrier, 0},
    {"sync_warp", sync_warp, 0},
    {"shuffle", shuffle, 0},
    {"ballot", ballot, 0},
    {"match_lanes", match, 0},
    {"active_mask", active_mask, 0},
    {"fence", fence, 0},
    {"popcount", on_bits, OP_POPCOUNT},
    {"bit_reverse", on_bits, OP_BIT_REVERSE},
    {"atomic", atomic, 0},
    {"atomic_add", atomic_add, 0},
    {NULL, NULL, 0},
};
