/* Arithmetic on scalars: the current rules are resolved here into explicit ops. Powers, complex arithmetic and floor
 * division of floats are in the library's _arithmetic.py. */
#include "frontend/specialiser.h"

static Value *convert_to_integer(Builder *b, Value *x, Dtype to) {
    Type type = dtype_info[to].type;
    if (x->type == TY_F16) x = build_convert(b, OP_FCONV, TY_F32, x);
    if (to != AKC_UINT64) {
        Type wide = to == AKC_INT64 || to == AKC_UINT32 ? TY_I64 : TY_I32;
        return build_convert(b, OP_NARROW, type, build_convert(b, OP_FTOS, wide, x));
    }
    Value *half = const_real(b->module, x->type, 0x1p63);
    Value *high =
        build2(b, OP_XOR, build_convert(b, OP_FTOS, type, build2(b, OP_FSUB, x, half)), build_i64(b, INT64_MIN));
    return build_select(b, build2(b, OP_FLT, x, half), build_convert(b, OP_FTOS, type, x), high);
}

static Value *convert(Builder *b, Value *x, Dtype from, Dtype to) {
    Type type = dtype_info[to].type;
    bool is_float = type_is_float(x->type), is_signed = dtype_kind(from) == 'i';
    if (x->type == type) return x;
    if (to == AKC_BOOL) return build2(b, is_float ? OP_FNE : OP_NE, x, const_blank(b->module, x->type));
    if (type_is_float(type)) return build_convert(b, is_float ? OP_FCONV : is_signed ? OP_STOF : OP_UTOF, type, x);
    if (is_float) return convert_to_integer(b, x, to);
    return build_convert(b, type < x->type ? OP_NARROW : is_signed ? OP_SEXT : OP_ZEXT, type, x);
}

Term *require_number(Specialiser *s, Term *term) {
    if (term->kind != TERM_NUMBER) fail(s, "TypeError", NULL, "expected a number, not %s", describe(s, term));
    return term;
}

Term *cast(Specialiser *s, Term *number, NumberType type) {
    require_number(s, number);
    if (number->dtype == type.dtype && number->dialect == type.dialect) return number;
    Term *converted = make_number(s, type, convert(&s->b, leaf(number, 0), number->dtype, type.dtype));
    bool has_imaginary = number->leaves.count == 2;
    Value *imaginary = has_imaginary ? convert(&s->b, leaf(number, 1), number->dtype, type.dtype)
                                     : const_blank(s->b.module, leaf(converted, 0)->type);
    if (dtype_kind(type.dtype) == 'c') PUSH(s->arena, converted->leaves, imaginary);
    if (type.dtype == AKC_BOOL) converted->leaves.items[0] = build2(&s->b, OP_OR, leaf(converted, 0), imaginary);
    return converted;
}

/* Whether a 64-bit integer is in the range of another integer type. */
static Value *fits(Builder *b, const Term *number, Dtype dtype) {
    Value *x = leaf(number, 0), *back = convert(b, convert(b, x, number->dtype, dtype), dtype, number->dtype);
    Value *same = build2(b, OP_EQ, x, back);
    return dtype_kind(dtype) == dtype_kind(number->dtype)
               ? same
               : build2(b, OP_AND, same, build2(b, OP_SLE, const_blank(b->module, x->type), x));
}

bool constant_fits(const Term *number, Dtype dtype) {
    if (!is_integer(number) || !leaf(number, 0)->is_constant) return false;
    __int128 value =
        dtype_kind(number->dtype) == 'u' ? (__int128)const_bits(leaf(number, 0)) : leaf(number, 0)->integer;
    __int128 size = dtype == AKC_BOOL ? 2 : (__int128)1 << 8 * dtype_bytes(dtype),
             lowest = dtype_kind(dtype) == 'i' ? -size / 2 : 0;
    return value >= lowest && value < lowest + size;
}

static bool is_strict(const Specialiser *s) {
    return s->at.rules.scalars->is_strict && !(s->at.rules.options & OPTION_IN_REGION);
}

Term *cast_checked(Specialiser *s, Term *number, NumberType type) {
    bool narrows = is_integer(number) && dtype_is_integral(type.dtype) && type.dtype != AKC_BOOL &&
                   number->dtype != AKC_BOOL && number->dtype != type.dtype;
    if (narrows && is_strict(s) && number->dialect == DIALECT_PYTHON && type.dialect != DIALECT_PYTHON)
        check(s, fits(&s->b, number, type.dtype), "OverflowError",
              arena_printf(s->arena, "Python integer {%c} out of bounds for %s", dtype_kind(number->dtype),
                           dtype_info[type.dtype].name),
              number->leaves);
    return cast(s, number, type);
}

Value *as_index(Specialiser *s, Term *term) {
    if (!is_integer(term))
        fail(s, "TypeError", term->kind == TERM_NUMBER ? "use // to divide integers, or convert with int()" : NULL,
             "%s cannot be interpreted as an integer", describe(s, term));
    Value *index = convert(&s->b, leaf(term, 0), term->dtype, AKC_INT64);
    return term->dtype == AKC_UINT64 ? build2(&s->b, OP_UMIN, index, build_i64(&s->b, INT64_MAX)) : index;
}

Term *as_python_scalars(Specialiser *s, Term *term) {
    static const Dtype widest[] = {
        ['b'] = AKC_BOOL, ['i'] = AKC_INT64, ['u'] = AKC_INT64, ['f'] = AKC_FLOAT64, ['c'] = AKC_COMPLEX128};
    if (term->kind == TERM_NUMBER)
        return cast(s, term,
                    (NumberType){term->dtype == AKC_UINT64 ? AKC_UINT64 : widest[(int)dtype_kind(term->dtype)],
                                 DIALECT_PYTHON});
    if (term->kind != TERM_TUPLE) return term;
    Term *tuple = term_copy(s, term);
    EACH (i, term->items) tuple->items.items[i] = as_python_scalars(s, item(term, i));
    return tuple;
}

static Value *compare_values(Builder *b, Operator op, char kind, Value *x, Value *y) {
    if (op == OPR_GT || op == OPR_GE) return compare_values(b, op == OPR_GT ? OPR_LT : OPR_LE, kind, y, x);
    static const Opcode codes[][4] = {
        {OP_EQ, OP_NE, OP_SLT, OP_SLE}, {OP_EQ, OP_NE, OP_ULT, OP_ULE}, {OP_FEQ, OP_FNE, OP_FLT, OP_FLE}};
    return build2(b, codes[kind == 'f' ? 2 : kind == 'u'][op - OPR_EQ], x, y);
}

/* Integers are compared exactly, whatever their types. */
static Value *compare_integers(Specialiser *s, Operator op, const Term *left, const Term *right) {
    Builder *b = &s->b;
    Dtype common = promote_dtypes(left->dtype, right->dtype);
    if (constant_fits(right, left->dtype))
        common = left->dtype;
    else if (constant_fits(left, right->dtype))
        common = right->dtype;
    bool mixed = !dtype_is_integral(common);
    if (mixed || common == AKC_BOOL) common = AKC_UINT64;
    Value *x = convert(b, leaf(left, 0), left->dtype, common), *y = convert(b, leaf(right, 0), right->dtype, common);
    Value *answer = compare_values(b, op, dtype_kind(common), x, y);
    if (!mixed) return answer;
    bool left_signed = left->dtype != AKC_UINT64;
    Value *if_negative = compare_values(b, op, 'i', build_i64(b, !left_signed), build_i64(b, left_signed));
    return build_select(b, build2(b, OP_SLT, left_signed ? x : y, build_i64(b, 0)), if_negative, answer);
}

static Term *call_arithmetic(Specialiser *s, const char *name, Operator op, Term *left, Term *right) {
    return call_library(s, "_arithmetic", name, ARGS(make_string(s, operator_symbol(op)), left, right));
}

static Term *compare(Specialiser *s, Operator op, Term *left, Term *right) {
    const ScalarRules *rules = s->at.rules.scalars;
    NumberType type = promote_scalars(rules, number_type(left), number_type(right)), answer = {AKC_BOOL, type.dialect};
    bool as_floats = rules->widens_integers && !dtype_is_integral(promote_dtypes(left->dtype, right->dtype)) &&
                     !is_constant(left) && !is_constant(right);
    if (dtype_is_integral(type.dtype) && as_floats)
        type.dtype = AKC_FLOAT64;
    else if (is_integer(left) && is_integer(right))
        return make_number(s, answer, compare_integers(s, op, left, right));
    left = cast(s, left, type);
    right = cast(s, right, type);
    if (dtype_kind(type.dtype) == 'c') return call_arithmetic(s, "complex_operation", op, left, right);
    return make_number(s, answer, compare_values(&s->b, op, 'f', leaf(left, 0), leaf(right, 0)));
}

static bool division_raises(const Specialiser *s, NumberType type) {
    Rules rules = s->at.rules;
    if ((rules.options & OPTION_NUMPY_ERRORS) || ((rules.options & OPTION_IN_REGION) && !dtype_is_integral(type.dtype)))
        return false;
    return type.dialect == DIALECT_PYTHON ? rules.scalars->weak_division_raises : rules.scalars->typed_division_raises;
}

static void check_divisor(Specialiser *s, Operator op, Term *divisor, bool were_integers) {
    /* CPython's wording for floats and for integers, then Numba's. */
    static const char *const messages[][2][2] = {
        [OPR_DIV] = {{"float division by zero", "division by zero"}, {"division by zero", "division by zero"}},
        [OPR_FLOORDIV] = {{"float floor division by zero", "integer division or modulo by zero"},
                          {"division by zero", "integer division by zero"}},
        [OPR_MOD] = {{"float modulo", "integer modulo by zero"}, {"modulo by zero", "integer modulo by zero"}},
    };
    const char *message = dtype_kind(divisor->dtype) == 'c'
                              ? "complex division by zero"
                              : messages[op][!s->at.rules.scalars->is_strict][were_integers];
    check(s, truth(s, divisor), "ZeroDivisionError", message, (ValueList){0});
}

static Opcode opcode_for(Operator op, char kind) {
    bool is_float = kind == 'f', is_signed = kind == 'i';
    switch (op) {
    case OPR_ADD: return is_float ? OP_FADD : kind == 'b' ? OP_OR : OP_ADD;
    case OPR_SUB: return is_float ? OP_FSUB : OP_SUB;
    case OPR_MUL: return is_float ? OP_FMUL : kind == 'b' ? OP_AND : OP_MUL;
    case OPR_DIV: return OP_FDIV;
    case OPR_FLOORDIV: return is_signed ? OP_SDIV : OP_UDIV;
    case OPR_MOD: return is_signed ? OP_SMOD : OP_UMOD;
    case OPR_LSHIFT: return OP_SHL;
    case OPR_RSHIFT: return is_signed ? OP_ASHR : OP_LSHR;
    case OPR_BITAND: return OP_AND;
    case OPR_BITOR: return OP_OR;
    default: return OP_XOR;
    }
}

static NumberType operation_type(Specialiser *s, Operator op, Term *left, Term *right) {
    const ScalarRules *rules = s->at.rules.scalars;
    bool is_shift = op == OPR_LSHIFT || op == OPR_RSHIFT, is_bitwise = op >= OPR_LSHIFT;
    NumberType type =
        promote_arithmetic(rules, number_type(left), number_type(is_shift && rules->widens_integers ? left : right));
    if (is_bitwise && !(dtype_is_integral(type.dtype) && is_integer(right)))
        fail(s, "TypeError", NULL, "unsupported operand types for %s: %s and %s", operator_symbol(op),
             describe(s, left), describe(s, right));
    if (is_bitwise && !is_shift && left->dtype == AKC_BOOL && right->dtype == AKC_BOOL) type.dtype = AKC_BOOL;
    if (op == OPR_DIV && dtype_is_integral(type.dtype) && !rules->divides_as_c) type.dtype = AKC_FLOAT64;
    if (op == OPR_POW && rules->widens_integers && !is_integer(left) && is_integer(right)) type.dtype = left->dtype;
    if (type.dtype == AKC_BOOL && op == OPR_SUB)
        fail(s, "TypeError", "use ^ or np.logical_xor", "NumPy booleans cannot be subtracted");
    if (type.dtype == AKC_BOOL && op > OPR_DIV && op < OPR_BITAND) type.dtype = AKC_INT8;
    return type;
}

static Term *power(Specialiser *s, Term *base, Term *exponent, NumberType type) {
    if (is_integer(exponent) && !dtype_is_integral(type.dtype))
        exponent = as_python_scalars(s, exponent);
    else
        exponent = cast(s, exponent, type);
    Term *strict = make_constant_bool(s, is_strict(s)), *raises = make_constant_bool(s, division_raises(s, type));
    return call_library(s, "_arithmetic", "power", ARGS(cast(s, base, type), exponent, strict, raises));
}

/* NumPy rounds once, after all the steps of an operation. */
static Term *operate_in_float32(Specialiser *s, Operator op, Term *left, Term *right, NumberType half) {
    NumberType single = {AKC_FLOAT32, half.dialect};
    return cast(s, scalar_binary(s, op, cast(s, cast(s, left, half), single), cast(s, cast(s, right, half), single)),
                half);
}

Term *scalar_binary(Specialiser *s, Operator op, Term *left, Term *right) {
    if (op >= OPR_EQ) return compare(s, op, left, right);
    NumberType type = operation_type(s, op, left, right);
    if (type.dtype == AKC_FLOAT16 && (op == OPR_POW || op == OPR_FLOORDIV || op == OPR_MOD))
        return operate_in_float32(s, op, left, right, type);
    if (op == OPR_POW) return power(s, left, right, type);
    bool were_integers = is_integer(left) && is_integer(right),
         divides = op == OPR_DIV || op == OPR_FLOORDIV || op == OPR_MOD;
    if ((op == OPR_LSHIFT || op == OPR_RSHIFT) && dtype_kind(right->dtype) == 'i' && is_strict(s) &&
        type.dialect == DIALECT_PYTHON)
        check(s, build2(&s->b, OP_SLE, build_i64(&s->b, 0), leaf(right, 0)), "ValueError", "negative shift count",
              (ValueList){0});
    if (divides && division_raises(s, type)) check_divisor(s, op, right, were_integers);
    left = cast_checked(s, left, type);
    right = cast_checked(s, right, type);
    char kind = dtype_kind(type.dtype);
    if (kind == 'c') return call_arithmetic(s, "complex_operation", op, left, right);
    if (s->at.rules.scalars->divides_as_c && divides && (op != OPR_DIV || kind != 'f'))
        return call_library(s, "warp._scalars", "divide", ARGS(make_string(s, operator_symbol(op)), left, right));
    if (kind == 'f' && divides && op != OPR_DIV) return call_arithmetic(s, "floor_division", op, left, right);
    s->b.marks = s->at.rules.options & OPTION_FAST_MATH ? MARK_FAST_MATH : 0;
    Term *answer = make_number(s, type, build2(&s->b, opcode_for(op, kind), leaf(left, 0), leaf(right, 0)));
    s->b.marks = 0;
    return answer;
}

Term *scalar_unary(Specialiser *s, Operator op, Term *operand) {
    NumberType type = promote_arithmetic(s->at.rules.scalars, number_type(operand), number_type(operand));
    if (s->at.rules.scalars->narrows_literals) type = number_type(operand); /* -0.1 is a literal still */
    if (op == OPR_INVERT && operand->dtype == AKC_BOOL &&
        (operand->dialect != DIALECT_PYTHON || !s->at.rules.scalars->is_strict))
        type.dtype = AKC_BOOL;
    if (op == OPR_NEG && type.dtype == AKC_UINT64 && type.dialect == DIALECT_PYTHON) type.dtype = AKC_INT64;
    if (op == OPR_INVERT ? !is_integer(operand) : type.dtype == AKC_BOOL)
        fail(s, "TypeError", NULL, "bad operand type for unary %s: %s", operator_symbol(op), describe(s, operand));
    /* Numba works in the operand's own width, and widens the result. */
    Term *answer = term_copy(s, operand->dtype == AKC_BOOL ? cast(s, operand, type) : operand);
    for (int i = 0; i < answer->leaves.count && op != OPR_POS; i++) {
        Value *x = leaf(answer, i);
        answer->leaves.items[i] = op == OPR_INVERT ? build_not(&s->b, x)
                                  : type_is_float(x->type)
                                      ? build1(&s->b, OP_FNEG, x)
                                      : build2(&s->b, OP_SUB, const_blank(s->b.module, x->type), x);
    }
    return cast(s, answer, type);
}

Term *scalar_extreme(Specialiser *s, bool is_max, Term *left, Term *right) {
    static const Opcode codes[][2] = {
        ['b'] = {OP_AND, OP_OR}, ['i'] = {OP_SMIN, OP_SMAX}, ['u'] = {OP_UMIN, OP_UMAX}, ['f'] = {OP_FMIN, OP_FMAX}};
    NumberType type = number_type(join(s, left, right));
    if (dtype_kind(type.dtype) == 'c') fail(s, "TypeError", "compare their abs()", "complex numbers have no order");
    return make_number(s, type,
                       build2(&s->b, codes[(int)dtype_kind(type.dtype)][is_max], leaf(cast(s, left, type), 0),
                              leaf(cast(s, right, type), 0)));
}
