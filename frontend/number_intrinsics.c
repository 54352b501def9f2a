/* The intrinsics for numbers and their types. */
#include "frontend/specialiser.h"

static NumberType common_type(Term **args, int count) {
    NumberType type = number_type(args[0]);
    for (int i = 1; i < count; i++) type = promote_scalars(&library_rules, type, number_type(args[i]));
    return type;
}

INTRINSIC(arithmetic) {
    NumberType type = common_type(args, count);
    ValueList values = {0};
    for (int i = 0; i < count; i++) PUSH(s->arena, values, leaf(cast(s, args[i], type), 0));
    return make_number(s, type, build_pure(&s->b, (Opcode)variant, dtype_info[type.dtype].type, values));
}

INTRINSIC(extreme) {
    return scalar_extreme(s, variant, args[0], args[1]);
}

INTRINSIC(select_term) {
    Value *condition = truth(s, args[0]);
    Term *then = args[1], *otherwise = args[2];
    if (then->kind == TERM_NUMBER && otherwise->kind == TERM_NUMBER) {
        then = cast(s, then, common_type(args + 1, 2));
        otherwise = cast(s, otherwise, number_type(then));
    }
    return choose(s, TERMS(otherwise, then), build_convert(&s->b, OP_ZEXT, TY_I64, condition));
}

INTRINSIC(bitcast) {
    return make_number(s, number_type(args[1]),
                       build_convert(&s->b, OP_BITCAST, dtype_info[args[1]->dtype].type, leaf(args[0], 0)));
}

INTRINSIC(cast_to) {
    return cast(s, args[0], number_type(args[1]));
}

INTRINSIC(python_scalar) {
    return as_python_scalars(s, args[0]);
}

INTRINSIC(make_complex) {
    NumberType type = common_type(args, 2);
    Term shape = {.kind = TERM_NUMBER,
                  .dtype = type.dtype == AKC_FLOAT32 || type.dtype == AKC_FLOAT16 ? AKC_COMPLEX64 : AKC_COMPLEX128,
                  .dialect = type.dialect};
    type.dtype = dtype_real(shape.dtype);
    return term_with_leaves(s, shape, VALUES(leaf(cast(s, args[0], type), 0), leaf(cast(s, args[1], type), 0)));
}

INTRINSIC(complex_part) {
    const Term *z = require_number(s, args[0]);
    Value *part = variant < z->leaves.count ? leaf(z, variant) : const_blank(s->b.module, leaf(z, 0)->type);
    return make_number(s, (NumberType){dtype_real(z->dtype), z->dialect}, part);
}

INTRINSIC(dtype_of) {
    return make_dtype(s, args[0]->dtype, DIALECT_NUMPY);
}

/* np.float32 is the class of its scalars, and np.dtype(np.float32) is not. Only printing tells them apart. */
enum { DTYPE_IS_CLASS = 1 << 16 };

INTRINSIC(scalar_type) {
    Term *type = make_dtype(s, args[0]->dtype, DIALECT_NUMPY);
    type->flags = DTYPE_IS_CLASS;
    return type;
}

INTRINSIC(is_scalar_type) {
    return make_constant_bool(s, args[0]->flags & DTYPE_IS_CLASS);
}

INTRINSIC(dtype_kind_of) {
    return make_string(s, (char[]){dtype_kind(args[0]->dtype), 0});
}

INTRINSIC(dtype_size) {
    return make_constant_int(s, dtype_bytes(args[0]->dtype));
}

INTRINSIC(dtype_code) {
    return make_constant_int(s, args[0]->dtype);
}

INTRINSIC(dtype_name) {
    return make_string(s, dtype_info[args[0]->dtype].name);
}

INTRINSIC(promote) {
    NumberType a = number_type(args[0]), b = number_type(args[1]);
    return make_dtype(s, variant ? promote_elements(s->at.user_rules.scalars, a, b) : promote_dtypes(a.dtype, b.dtype),
                      DIALECT_NUMPY);
}

INTRINSIC(operate_by_symbol) {
    const char *symbol = string_text(s, args[0]);
    Operator op = OPR_ADD;
    while (!streq(operator_symbol(op), symbol)) op++;
    return operate(s, op, args[1], args[2]);
}

INTRINSIC(index_of) {
    return make_int(s, as_index(s, args[0]));
}

/* The number and the result type of a row of distributions.def. */
INTRINSIC(distribution) {
    static const struct {
        const char *name;
        Dtype dtype;
    } rows[] = {
#define DISTRIBUTION(name, type, ...) {#name, AKC_##type},
#include "runtime/distributions.def"
#undef DISTRIBUTION
    };
    int number = 0;
    while (!streq(rows[number].name, string_text(s, args[0]))) number++;
    return make_tuple(s, TERMS(make_constant_int(s, number), make_dtype(s, rows[number].dtype, DIALECT_NUMPY)));
}

const Intrinsic number_intrinsics[] = {
    {"fma", arithmetic, OP_FMA},
    {"sqrt", arithmetic, OP_SQRT},
    {"fabs", arithmetic, OP_FABS},
    {"floor", arithmetic, OP_FLOOR},
    {"ceil", arithmetic, OP_CEIL},
    {"trunc", arithmetic, OP_TRUNC},
    {"rint", arithmetic, OP_RINT},
    {"copysign", arithmetic, OP_COPYSIGN},
    {"mulhi", arithmetic, OP_MULHI},
    {"clz", arithmetic, OP_CLZ},
    {"smaller", extreme, false},
    {"larger", extreme, true},
    {"select", select_term, 0},
    {"bitcast", bitcast, 0},
    {"cast", cast_to, 0},
    {"python_scalar", python_scalar, 0},
    {"make_complex", make_complex, 0},
    {"real_part", complex_part, 0},
    {"imag_part", complex_part, 1},
    {"operate", operate_by_symbol, 0},
    {"as_index", index_of, 0},
    {"dtype_of", dtype_of, 0},
    {"scalar_type", scalar_type, 0},
    {"is_scalar_type", is_scalar_type, 0},
    {"dtype_kind", dtype_kind_of, 0},
    {"dtype_size", dtype_size, 0},
    {"dtype_code", dtype_code, 0},
    {"dtype_name", dtype_name, 0},
    {"promote_types", promote, false},
    {"promote_elements", promote, true},
    {"distribution", distribution, 0},
    {NULL, NULL, 0},
};
