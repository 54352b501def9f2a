/* What is known of integers: bounds, and affine forms. They settle the checks and clamps around indices, and tell
 * access.c what a position is made of. A form is exact where its bounds are, and otherwise holds modulo 2**64. */
#include "ir/stablehlo/translate.h"

void set_full_bounds(Lifted *x) {
    x->high = x->type == TY_BOOL ? 1 : type_is_int(x->type) ? INT64_MAX >> (64 - 8 * type_bytes(x->type)) : 0;
    x->low = x->type == TY_BOOL ? 0 : -x->high - 1;
}

Affine affine_of(Lifted *x) {
    Affine form;
    form.count = 0;
    form.constant = 0;
    affine_add(&form, x, 1);
    return form;
}

static bool add_term(Affine *sum, Lifted *atom, int64_t scale) {
    int at = 0;
    while (at < sum->count && !same_lifted(sum->terms[at].atom, atom)) at++;
    if (at == MOST_AFFINE_TERMS) return false;
    if (at == sum->count) {
        sum->terms[sum->count].atom = atom;
        sum->terms[sum->count++].scale = 0;
    }
    if (__builtin_add_overflow(sum->terms[at].scale, scale, &sum->terms[at].scale)) return false;
    if (!sum->terms[at].scale) sum->terms[at] = sum->terms[--sum->count];
    return true;
}

static bool add_product(int64_t *sum, int64_t x, int64_t y) {
    int64_t product;
    return !__builtin_mul_overflow(x, y, &product) && !__builtin_add_overflow(*sum, product, sum);
}

bool affine_add(Affine *sum, Lifted *x, int64_t scale) {
    if (x->constant) return add_product(&sum->constant, x->constant->integer, scale);
    if (!x->affine) return add_term(sum, x, scale);
    for (int i = 0; i < x->affine->count; i++) {
        int64_t product = 0;
        if (!add_product(&product, x->affine->terms[i].scale, scale) ||
            !add_term(sum, x->affine->terms[i].atom, product))
            return false;
    }
    return add_product(&sum->constant, x->affine->constant, scale);
}

bool affine_bounds(const Affine *form, int64_t *low, int64_t *high) {
    *low = *high = form->constant;
    for (int i = 0; i < form->count; i++) {
        const Lifted *atom = form->terms[i].atom;
        int64_t scale = form->terms[i].scale;
        if (!add_product(scale > 0 ? low : high, atom->low, scale) ||
            !add_product(scale > 0 ? high : low, atom->high, scale))
            return false;
    }
    return true;
}

Axes affine_axes(const Affine *form) {
    Axes axes = 0;
    for (int i = 0; i < form->count; i++) axes |= form->terms[i].atom->axes;
    return axes;
}

Lifted *affine_value(Translator *t, const Affine *form, Type type) {
    Lifted *sum = lift_int(t, type, 0), *constant = lift_int(t, type, form->constant);
    for (int i = 0; i < form->count; i++) {
        int64_t scale = form->terms[i].scale;
        Lifted *term = resized(t, form->terms[i].atom, type);
        if (scale == -1 && i == 0) {
            Lifted *zero = sum;
            sum = constant;
            constant = zero;
        }
        sum = scale == -1 ? compute2(t, OP_SUB, sum, term)
                          : compute2(t, OP_ADD, sum, compute2(t, OP_MUL, term, lift_int(t, type, scale)));
    }
    return compute2(t, OP_ADD, sum, constant);
}

/* ---- One op */

static int64_t least(int64_t a, int64_t b) {
    return a < b ? a : b;
}

static int64_t most(int64_t a, int64_t b) {
    return a > b ? a : b;
}

static bool narrow_bounds(Lifted *x, int64_t low, int64_t high) {
    if (low < x->low || high > x->high) return false;
    x->low = low;
    x->high = high;
    return true;
}

static bool find_form(const Lifted *result, Affine *form) {
    Lifted *x = result->from[0], *y = result->from[1];
    if (!type_is_int(x->type)) return false;
    switch (result->code) {
    case OP_ADD: return affine_add(form, x, 1) && affine_add(form, y, 1);
    case OP_SUB: return affine_add(form, x, 1) && affine_add(form, y, -1);
    case OP_MUL: return y->constant && affine_add(form, x, y->low);
    case OP_SHL: return y->constant && y->low >= 0 && y->low < 63 && affine_add(form, x, INT64_C(1) << y->low);
    case OP_ZEXT: return x->low >= 0 && affine_add(form, x, 1);
    case OP_SEXT:
    case OP_NARROW: return affine_add(form, x, 1);
    default: return false;
    }
}

static Lifted *take_form(Translator *t, Lifted *result, const Affine *form) {
    int64_t low, high;
    bool is_exact = affine_bounds(form, &low, &high) && narrow_bounds(result, low, high);
    if (!form->count) return lift_int(t, result->type, form->constant);
    Lifted *atom = form->terms[0].atom;
    if (form->count == 1 && !form->constant && form->terms[0].scale == 1 && atom->type == result->type) return atom;
    if (is_exact || result->type == TY_I64) result->affine = arena_copy(t->g.arena, form, sizeof *form);
    return NULL;
}

static bool is_modest(const Lifted *x) {
    return x->low > INT64_MIN / 4 && x->high < INT64_MAX / 4;
}

/* Whether x + gap <= y everywhere. The gap is 0 or 1. */
static bool is_below(Lifted *x, Lifted *y, int gap) {
    if (gap ? x->high < y->low : x->high <= y->low) return true;
    if (!is_modest(x) || !is_modest(y) || x->constant || y->constant) return false;
    Affine difference = affine_of(y);
    int64_t low, high;
    return affine_add(&difference, x, -1) && affine_bounds(&difference, &low, &high) && low >= gap;
}

static Lifted *decide(Translator *t, Opcode code, Lifted *x, Lifted *y) {
    if (!type_is_int(x->type) || ((code == OP_ULT || code == OP_ULE) && (x->low < 0 || y->low < 0))) return NULL;
    if (code == OP_EQ || code == OP_NE) {
        if (is_below(x, y, 1) || is_below(y, x, 1)) return lift_int(t, TY_BOOL, code == OP_NE);
        return is_below(x, y, 0) && is_below(y, x, 0) ? lift_int(t, TY_BOOL, code == OP_EQ) : NULL;
    }
    bool is_strict = code == OP_SLT || code == OP_ULT;
    if (is_below(x, y, is_strict)) return lift_int(t, TY_BOOL, true);
    return is_below(y, x, !is_strict) ? lift_int(t, TY_BOOL, false) : NULL;
}

static Lifted *bound_extreme(Lifted *result, Lifted *x, Lifted *y) {
    bool is_least = result->code == OP_SMIN;
    if (is_below(x, y, 0)) return is_least ? x : y;
    if (is_below(y, x, 0)) return is_least ? y : x;
    int64_t (*pick)(int64_t, int64_t) = is_least ? least : most;
    narrow_bounds(result, pick(x->low, y->low), pick(x->high, y->high));
    return NULL;
}

static void bound_product(Lifted *result, const Lifted *x, const Lifted *y) {
    int64_t low = INT64_MAX, high = INT64_MIN;
    for (int corner = 0; corner < 4; corner++) {
        int64_t product;
        if (__builtin_mul_overflow(corner & 1 ? x->low : x->high, corner & 2 ? y->low : y->high, &product)) return;
        low = least(low, product);
        high = most(high, product);
    }
    narrow_bounds(result, low, high);
}

static Lifted *bound_division(Lifted *result, Lifted *x, const Lifted *y) {
    bool is_remainder = result->code == OP_SMOD || result->code == OP_UMOD;
    if (y->low <= 0) return NULL;
    if (is_remainder && x->low >= 0 && x->high < y->low) return x;
    if (is_remainder) narrow_bounds(result, 0, y->high - 1);
    if (!is_remainder && x->low >= 0) narrow_bounds(result, x->low / y->high, x->high / y->low);
    return NULL;
}

static Lifted *bound(Translator *t, Lifted *result) {
    Lifted *x = result->from[0], *y = result->from[1];
    switch (result->code) {
    case OP_EQ:
    case OP_NE:
    case OP_SLT:
    case OP_SLE:
    case OP_ULT:
    case OP_ULE: return decide(t, result->code, x, y);
    case OP_SMIN:
    case OP_SMAX: return bound_extreme(result, x, y);
    case OP_SDIV:
    case OP_UDIV:
    case OP_SMOD:
    case OP_UMOD: return bound_division(result, x, y);
    case OP_MUL: bound_product(result, x, y); break;
    case OP_SELECT:
        narrow_bounds(result, least(y->low, result->from[2]->low), most(y->high, result->from[2]->high));
        break;
    case OP_AND:
        if (y->constant && y->low >= 0 && !(y->low & ((uint64_t)y->low + 1)) && x->low >= 0 && x->high <= y->low)
            return x;
        if (x->low >= 0 || y->low >= 0)
            narrow_bounds(result, 0, x->low < 0 ? y->high : y->low < 0 ? x->high : least(x->high, y->high));
        break;
    case OP_ASHR:
    case OP_LSHR:
        if (y->constant && y->low >= 0 && y->low < 64 && (result->code == OP_ASHR || x->low >= 0))
            narrow_bounds(result, x->low >> y->low, x->high >> y->low);
        break;
    case OP_ZEXT: narrow_bounds(result, 0, x->type == TY_BOOL ? 1 : (INT64_C(1) << 8 * type_bytes(x->type)) - 1); break;
    default: break;
    }
    return NULL;
}

Lifted *analyse_integer(Translator *t, Lifted *result) {
    Affine form;
    form.count = 0;
    form.constant = 0;
    Lifted *simpler =
        type_is_int(result->type) && find_form(result, &form) ? take_form(t, result, &form) : bound(t, result);
    return !simpler && result->low == result->high ? lift_int(t, result->type, result->low) : simpler;
}
