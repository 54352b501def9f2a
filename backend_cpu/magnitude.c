/* A quick bound on the size of an integer, from the ops that made it. */
#include "backend_cpu/cpu.h"

enum { MOST_DEPTH = 10, ANY_BITS = 64 };

static int magnitude(const Value *value, int depth) {
    if (value->is_constant) return 64 - __builtin_clrsbll(value->integer);
    if (value->known_bits) return value->known_bits;
    if (value->type != TY_I64) return 8 * type_bytes(value->type);
    const Op *op = value->op ? value->op : value->region->owner;
    bool is_counter = op && op->code == OP_FOR && !value->op && !value->position;
    if (!op || !depth || !op->args.count || (!is_counter && (!value->op || op->regions[0]))) return ANY_BITS;
    int left = magnitude(arg(op, 0), depth - 1), right = op->args.count > 1 ? magnitude(arg(op, 1), depth - 1) : 0;
    int larger = left > right ? left : right;
    switch (op->code) {
    case OP_ADD:
    case OP_SUB: return larger + 1;
    case OP_MUL: return left + right;
    case OP_SMOD: return right;
    case OP_AND: return arg(op, 1)->is_constant && arg(op, 1)->integer >= 0 ? right : larger;
    case OP_UMIN: return arg(op, 1)->is_constant && arg(op, 1)->integer >= 0 ? right : ANY_BITS;
    case OP_FOR:
    case OP_SMIN:
    case OP_SMAX: return larger;
    case OP_ZEXT: return 8 * type_bytes(arg(op, 0)->type);
    case OP_SEXT:
    case OP_SDIV:
    case OP_ASHR: return left;
    case OP_UDIV:
    case OP_LSHR: return arg(op, 0)->known_bits ? left : ANY_BITS;
    default: return ANY_BITS;
    }
}

int magnitude_of(const Value *value) {
    return magnitude(value, MOST_DEPTH);
}

static bool has_natural_parts(const Value *value, int depth) {
    if (value->is_constant) return value->integer >= 0;
    if (value->known_bits || defined_by(value, OP_ZEXT)) return true;
    bool keeps_sign = defined_by(value, OP_ADD) || defined_by(value, OP_MUL) || defined_by(value, OP_ASHR) ||
                      defined_by(value, OP_LSHR);
    return keeps_sign && depth && has_natural_parts(arg(value->op, 0), depth - 1) &&
           has_natural_parts(arg(value->op, 1), depth - 1);
}

bool is_natural(const Value *value) {
    return value->type == TY_I64 && is_modest(value) && has_natural_parts(value, MOST_DEPTH);
}
