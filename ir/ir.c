/* Making and linking the pieces of the IR. */
#include "ir/ir.h"

#include "runtime/half.h"

#include <ctype.h>

const OpInfo op_info[] = {
#define OP(id, name, signature, flags, cost) [OP_##id] = {name, signature, flags, cost},
#include "ir/ops.def"
#undef OP
};

const RuntimeInfo runtime_info[] = {
#define CALL(name, result, parameters, effects) [RT_##name] = {#name, result, parameters, effects},
#include "runtime/calls.def"
#undef CALL
};

int type_bytes(Type type) {
    static const int bytes[] = {[TY_BOOL] = 1, [TY_I8] = 1,  [TY_I16] = 2, [TY_I32] = 4,
                                [TY_I64] = 8,  [TY_F16] = 2, [TY_F32] = 4};
    return type <= TY_F32 ? bytes[type] : 8;
}

const char *type_name(Type type) {
    static const char *const names[] = {"bool", "i8",  "i16",    "i32",    "i64",    "f16",
                                        "f32",  "f64", "buffer", "object", "tensor", "cell"};
    return names[type];
}

Module *module_new(Context *cx) {
    Module *module = NEW(&cx->arena, Module);
    module->cx = cx;
    module->arena = module->constants.arena = module->symbols.arena = &cx->arena;
    return module;
}

/* PTX takes only ASCII letters, digits and underscores, so the user's name is kept as far as those allow. */
static const char *unique_symbol(Module *module, const char *name) {
    char *stem = arena_printf(module->arena, "%s%s", isalpha((unsigned char)name[0]) ? "" : "f", name);
    for (char *c = stem; *c; c++)
        if ((unsigned char)*c > 127 || !isalnum((unsigned char)*c)) *c = '_';
    void **entry = map_slot(&module->symbols, stem, strlen(stem));
    if (!*entry) {
        *entry = NEW(module->arena, int);
        return stem;
    }
    int *repeats = *entry;
    return unique_symbol(module, arena_printf(module->arena, "%s_%d", stem, ++*repeats + 1));
}

Func *func_new(Module *module, const char *name, const Loc *loc) {
    Func *fn = NEW(module->arena, Func);
    fn->name = unique_symbol(module, name);
    fn->loc = loc;
    fn->body = region_new(module, NULL);
    fn->effects = EFFECTS & ~CONVERGENT;
    PUSH(module->arena, module->funcs, fn);
    return fn;
}

Region *region_new(Module *module, Op *owner) {
    Region *region = NEW(module->arena, Region);
    region->owner = owner;
    return region;
}

Value *region_add_param(Module *module, Region *region, Type type) {
    Value *value = NEW(module->arena, Value);
    *value = (Value){.type = type, .region = region, .position = region->params.count};
    PUSH(module->arena, region->params, value);
    return value;
}

Value *op_add_result(Module *module, Op *op, Type type) {
    Value *value = NEW(module->arena, Value);
    *value = (Value){.type = type, .op = op, .position = op->results.count};
    PUSH(module->arena, op->results, value);
    return value;
}

void op_insert(Op *op, Region *region, Op *before) {
    op->parent = region;
    op->next = before;
    op->prev = before ? before->prev : region->last;
    *(op->prev ? &op->prev->next : &region->first) = op;
    *(before ? &before->prev : &region->last) = op;
}

void op_remove(Op *op) {
    *(op->prev ? &op->prev->next : &op->parent->first) = op->next;
    *(op->next ? &op->next->prev : &op->parent->last) = op->prev;
}

static Value *constant(Module *module, Type type, int64_t payload) {
    int64_t key[2] = {type, payload};
    bool is_small = (type == TY_BOOL || type == TY_I64) && (uint64_t)payload < SMALL_CONSTANT_COUNT;
    Value **entry = is_small ? &module->small_constants[type == TY_I64][payload]
                             : (Value **)map_slot(&module->constants, key, sizeof key);
    if (!*entry) {
        Value *value = NEW(module->arena, Value);
        *value = (Value){.type = type, .is_constant = true, .id = -1, .integer = payload};
        *entry = value;
    }
    return *entry;
}

void replace_uses(const Region *region, const Value *old, Value *replacement) {
    EACH_OP (op, region) {
        EACH (i, op->args)
            if (arg(op, i) == old) op->args.items[i] = replacement;
        EACH_REGION (inner, op) replace_uses(inner, old, replacement);
    }
}

Value *const_int(Module *module, Type type, int64_t integer) {
    int spare = 64 - 8 * type_bytes(type);
    return constant(module, type, type == TY_BOOL ? integer & 1 : (int64_t)((uint64_t)integer << spare) >> spare);
}

Value *const_real(Module *module, Type type, double real) {
    if (type == TY_F16) real = half_to_double(half_from_double(real));
    Value bits = {.real = type == TY_F32 ? (float)real : real};
    return constant(module, type, bits.integer);
}

Value *const_string(Module *module, const char *bytes, size_t length) {
    const char *unique = intern_bytes(module->cx, bytes, length);
    void **entry = map_slot(&module->constants, (const void *)&unique, sizeof unique);
    if (!*entry) {
        Bytes *string = NEW(module->arena, Bytes);
        *string = (Bytes){unique, length};
        Value *value = NEW(module->arena, Value);
        *value = (Value){.type = TY_OBJECT, .is_constant = true, .id = -1, .string = string};
        *entry = value;
    }
    return *entry;
}

Value *const_blank(Module *module, Type type) {
    return constant(module, type, 0);
}

uint64_t const_bits(const Value *value) {
    if (value->type == TY_F16) return half_from_double(value->real);
    if (value->type == TY_F32) {
        union {
            float real;
            uint32_t bits;
        } single = {(float)value->real};
        return single.bits;
    }
    return (uint64_t)value->integer & (UINT64_MAX >> (64 - 8 * type_bytes(value->type)));
}
