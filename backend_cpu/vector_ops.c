/* Vector forms of arithmetic and checks. Whatever has none is run lane by lane. */
#include "backend_cpu/vector.h"

LLVMTypeRef vector_type(const Vectoriser *v, LLVMTypeRef scalar) {
    return LLVMVectorType(scalar, (unsigned)v->lanes);
}

static LLVMValueRef counting(const Vectoriser *v, LLVMTypeRef type, int first, int step) {
    LLVMValueRef lanes[MOST_VECTOR_LANES];
    for (int i = 0; i < v->lanes; i++)
        lanes[i] = LLVMConstInt(type, (uint64_t)first + (uint64_t)i * (uint64_t)step, false);
    return LLVMConstVector(lanes, (unsigned)v->lanes);
}

LLVMValueRef pick_lanes(Vectoriser *v, LLVMValueRef vector, int first, int step) {
    return LLVMBuildShuffleVector(v->b, vector, LLVMGetPoison(LLVMTypeOf(vector)), counting(v, v->l->i32, first, step),
                                  "");
}

LLVMValueRef splat(Vectoriser *v, LLVMValueRef scalar) {
    return pick_lanes(
        v,
        LLVMBuildInsertElement(v->b, LLVMGetPoison(vector_type(v, LLVMTypeOf(scalar))), scalar, const_i64(v->l, 0), ""),
        0, 0);
}

LLVMValueRef vector_of(Vectoriser *v, const Value *value) {
    LLVMValueRef lowered = value_of(v->l, value);
    if (variation_of(v, value) != AFFINE) return variation_of(v, value) == VARYING ? lowered : splat(v, lowered);
    return LLVMBuildAdd(v->b, splat(v, lowered),
                        LLVMBuildMul(v->b, splat(v, v->strides[value->id]), counting(v, v->l->i64, 0, 1), ""), "");
}

LLVMValueRef widen_mask(Vectoriser *v, LLVMValueRef bools) {
    return LLVMBuildSExt(v->b, bools, v->mask_type, "");
}

LLVMValueRef mask_bools(Vectoriser *v, LLVMValueRef mask) {
    if (!mask) return LLVMConstAllOnes(vector_type(v, v->l->i1));
    return LLVMBuildICmp(v->b, LLVMIntSLT, mask, LLVMConstNull(v->mask_type), "");
}

/* LLVM would combine conditions as vectors of bits, and pack and unpack them at each step. A fence, which generates no
 * code, keeps it from seeing where a mask came from. */
static LLVMValueRef hide_mask(Vectoriser *v, LLVMValueRef mask) {
    if (target_has(v->l->backend->module, AKC_FEATURE_AVX512VL)) return mask;
    bool is_wide = LLVMGetElementType(v->mask_type) == v->l->i64;
    LLVMTypeRef reals = vector_type(v, lower_type(v->l, is_wide ? TY_F64 : TY_F32));
    mask = LLVMBuildBitCast(v->b, mask, reals, "");
    return LLVMBuildBitCast(v->b, call_intrinsic(v->l, "llvm.arithmetic.fence", &reals, 1, &mask, 1), v->mask_type, "");
}

LLVMValueRef mask_of(Vectoriser *v, const Value *condition) {
    if (variation_of(v, condition) != VARYING) return widen_mask(v, vector_of(v, condition));
    return v->masks[condition->id] ? v->masks[condition->id] : hide_mask(v, widen_mask(v, value_of(v->l, condition)));
}

void define_mask(Vectoriser *v, const Value *condition, LLVMValueRef mask) {
    v->masks[condition->id] = mask;
    define(v->l, condition, mask_bools(v, mask));
}

static bool is_logic(const Op *op) {
    return (op->code == OP_AND || op->code == OP_OR || op->code == OP_XOR) && result(op)->type == TY_BOOL;
}

LLVMValueRef both_masks(Vectoriser *v, LLVMValueRef mask, LLVMValueRef other) {
    return mask ? LLVMBuildAnd(v->b, mask, other, "") : other;
}

static LLVMValueRef mask_bits(Vectoriser *v, LLVMValueRef mask) {
    return LLVMBuildBitCast(v->b, mask_bools(v, mask), LLVMIntTypeInContext(v->l->part->context, (unsigned)v->lanes),
                            "");
}

LLVMValueRef any_lane(Vectoriser *v, LLVMValueRef mask) {
    LLVMValueRef bits = mask_bits(v, mask);
    return LLVMBuildICmp(v->b, LLVMIntNE, bits, LLVMConstNull(LLVMTypeOf(bits)), "");
}

Fork fork_rarely(Lowering *l, LLVMValueRef is_rare) {
    Fork fork = {.rare = new_block(l, "rare"), .end = new_block(l, "joined")};
    branch_rarely(l, is_rare, fork.rare);
    return fork;
}

static void end_side(Lowering *l, Fork *fork, int side, LLVMValueRef value) {
    fork->values[side] = value;
    fork->from[side] = LLVMGetInsertBlock(l->b);
    LLVMBuildBr(l->b, fork->end);
}

void take_rare_side(Lowering *l, Fork *fork, LLVMValueRef usual) {
    end_side(l, fork, 0, usual);
    move_to(l, fork->rare);
}

LLVMValueRef join_fork(Lowering *l, Fork *fork, LLVMValueRef rare) {
    end_side(l, fork, 1, rare);
    move_to(l, fork->end);
    LLVMValueRef value = LLVMBuildPhi(l->b, LLVMTypeOf(rare), "");
    LLVMAddIncoming(value, fork->values, fork->from, 2);
    return value;
}

LLVMValueRef lane_address(Vectoriser *v, LLVMValueRef slot, Type type, LLVMValueRef lane) {
    return LLVMBuildGEP2(v->b, memory_type(v->l, type), slot, &lane, 1, "");
}

static LLVMValueRef spill(Vectoriser *v, LLVMValueRef vector) {
    LLVMValueRef stored = to_memory(v->l, vector), slot = stack_slot(v->l, LLVMTypeOf(stored));
    LLVMBuildStore(v->b, stored, slot);
    return slot;
}

/* Lowers the op as scalar code for one lane. `slots` holds its varying operands, and then receives its results. */
static void run_one_lane(Vectoriser *v, const Op *op, const LLVMValueRef *slots, LLVMValueRef lane) {
    Lowering *l = v->l;
    LLVMValueRef *whole = NEW_ARRAY(l->backend->module->arena, LLVMValueRef, op->args.count);
    EACH (i, op->args) whole[i] = value_of(l, arg(op, i));
    EACH (i, op->args) {
        const Value *value = arg(op, i);
        if (variation_of(v, value) == AFFINE)
            l->values[value->id] =
                LLVMBuildAdd(v->b, whole[i], LLVMBuildMul(v->b, lane, v->strides[value->id], ""), "");
        if (slots[i])
            l->values[value->id] = from_memory(
                l, LLVMBuildLoad2(v->b, memory_type(l, value->type), lane_address(v, slots[i], value->type, lane), ""),
                value->type);
    }
    if (v->first_thread && (op_flags(op) & FAILS))
        LLVMBuildStore(v->b, LLVMBuildAdd(v->b, v->first_thread, lane, ""),
                       word_address(l, l->thread_id, v->thread_axis));
    lower_op(l, op);
    EACH (i, op->results) {
        const Value *value = op->results.items[i];
        LLVMBuildStore(v->b, to_memory(l, value_of(l, value)),
                       lane_address(v, slots[op->args.count + i], value->type, lane));
    }
    EACH (i, op->args)
        if (!arg(op, i)->is_constant) l->values[arg(op, i)->id] = whole[i];
}

void run_lanes(Vectoriser *v, const Op *op, LLVMValueRef mask) {
    Lowering *l = v->l;
    LLVMValueRef *slots = NEW_ARRAY(l->backend->module->arena, LLVMValueRef, op->args.count + op->results.count),
                 *results = slots + op->args.count;
    EACH (i, op->args)
        if (variation_of(v, arg(op, i)) == VARYING) slots[i] = spill(v, value_of(l, arg(op, i)));
    EACH (i, op->results)
        results[i] = spill(v, LLVMConstNull(vector_type(v, lower_type(l, op->results.items[i]->type))));
    LLVMValueRef all = LLVMBuildZExtOrBitCast(v->b, mask_bits(v, mask), l->i64, "");
    LLVMBasicBlockRef before = LLVMGetInsertBlock(v->b), loop = new_block(l, "lane");
    LLVMBuildBr(v->b, loop);
    move_to(l, loop);
    LLVMValueRef left = LLVMBuildPhi(v->b, l->i64, "");
    LLVMAddIncoming(left, &all, &before, 1);
    run_one_lane(v, op, slots,
                 call_intrinsic(l, "llvm.cttz", &l->i64, 1, (LLVMValueRef[]){left, LLVMConstAllOnes(l->i1)}, 2));
    if (op->code == OP_RAISE) return;
    LLVMValueRef rest = LLVMBuildAnd(v->b, left, LLVMBuildSub(v->b, left, const_i64(l, 1), ""), "");
    LLVMBasicBlockRef last = LLVMGetInsertBlock(v->b), end = new_block(l, "endlane");
    LLVMAddIncoming(left, &rest, &last, 1);
    LLVMBuildCondBr(v->b, LLVMBuildIsNull(v->b, rest, ""), end, loop);
    move_to(l, end);
    EACH (i, op->results) {
        Type type = op->results.items[i]->type;
        define(l, op->results.items[i],
               from_memory(l, LLVMBuildLoad2(v->b, vector_type(v, memory_type(l, type)), results[i], ""), type));
    }
}

/* A failing lane repeats the check as scalar code, which raises with that lane's values. */
static void fail_lanes(Vectoriser *v, const Op *op, LLVMValueRef misses) {
    LLVMValueRef failing = both_masks(v, v->mask, widen_mask(v, misses));
    LLVMBasicBlockRef report = v->resume ? v->resume : new_block(v->l, "failed");
    branch_rarely(v->l, any_lane(v, failing), report);
    if (v->resume) return;
    LLVMBasicBlockRef next = LLVMGetInsertBlock(v->b);
    LLVMPositionBuilderAtEnd(v->b, report);
    run_lanes(v, op, failing);
    LLVMBuildUnreachable(v->b);
    LLVMPositionBuilderAtEnd(v->b, next);
}

static void vectorise_index(Vectoriser *v, const Op *op) {
    Variation variation = variation_of(v, result(op));
    LLVMValueRef index = vector_of(v, arg(op, 0)), length = vector_of(v, arg(op, 1));
    if (!(op->marks & MARK_NOT_NEGATIVE))
        index = LLVMBuildSelect(v->b, LLVMBuildICmp(v->b, LLVMIntSLT, index, int_like(index, 0), ""),
                                LLVMBuildAdd(v->b, index, length, ""), index, "");
    fail_lanes(v, op, LLVMBuildICmp(v->b, LLVMIntUGE, index, length, ""));
    if (variation == AFFINE) v->strides[result(op)->id] = v->strides[arg(op, 0)->id];
    if (variation == UNIFORM) index = LLVMBuildExtractElement(v->b, index, const_i64(v->l, 0), "");
    define(v->l, result(op), variation == AFFINE ? value_of(v->l, arg(op, 0)) : index);
}

/* A linear op does to the strides what it does to the values, with zero for a uniform addend. */
static void vectorise_affine(Vectoriser *v, const Op *op) {
    LLVMValueRef strides[2];
    EACH (i, op->args) {
        const Value *value = arg(op, i);
        bool is_addend = op->code == OP_ADD || op->code == OP_SUB;
        strides[i] = variation_of(v, value) == AFFINE ? v->strides[value->id]
                     : is_addend                      ? const_i64(v->l, 0)
                                                      : value_of(v->l, value);
    }
    v->strides[result(op)->id] = lower_arithmetic(v->l, op, strides);
    lower_op(v->l, op);
}

/* Which side of a comparison counts up from lane to lane, if the other is uniform and masks are narrow; or -1. */
static int counting_side(const Vectoriser *v, const Op *op) {
    if (op->code != OP_SLT && op->code != OP_SLE && op->code != OP_EQ && op->code != OP_NE) return -1;
    int side = variation_of(v, arg(op, 0)) == UNIFORM;
    const Value *counter = arg(op, side);
    bool counts = variation_of(v, counter) == AFFINE && v->strides[counter->id] == const_i64(v->l, 1);
    bool is_narrow = LLVMGetElementType(v->mask_type) == v->l->i32;
    return counts && is_narrow && variation_of(v, arg(op, !side)) == UNIFORM && is_modest(counter) ? side : -1;
}

/* Comparing the lanes' numbers with the distance to the limit takes half the registers, and no repacking. */
static void compare_by_lane(Vectoriser *v, const Op *op, int side) {
    Lowering *l = v->l;
    LLVMValueRef gap = call_intrinsic(l, "llvm.ssub.sat", &l->i64, 1,
                                      (LLVMValueRef[]){value_of(l, arg(op, !side)), value_of(l, arg(op, side))}, 2);
    gap = call_intrinsic(l, "llvm.smax", &l->i64, 1, (LLVMValueRef[]){gap, const_i64(l, -1)}, 2);
    gap = call_intrinsic(l, "llvm.smin", &l->i64, 1, (LLVMValueRef[]){gap, const_i64(l, v->lanes)}, 2);
    LLVMValueRef sides[2];
    sides[side] = counting(v, l->i32, 0, 1);
    sides[!side] = splat(v, LLVMBuildTrunc(v->b, gap, l->i32, ""));
    define(l, result(op), lower_arithmetic(l, op, sides));
}

static void vectorise_thread_id(Vectoriser *v, const Op *op) {
    EACH (i, op->args)
        if (variation_of(v, arg(op, i)) == AFFINE) v->first_thread = value_of(v->l, arg(op, v->thread_axis = i));
    lower_op(v->l, op);
}

/* A uniform check fails for every active lane, so the first of them takes the blame. */
static bool is_plainly_scalar(const Vectoriser *v, const Op *op) {
    EACH (i, op->args)
        if (variation_of(v, arg(op, i)) != UNIFORM) return false;
    return op->code != OP_ATOMIC && !((op_flags(op) & FAILS) && (v->resume || (v->mask && v->first_thread)));
}

void vectorise_op(Vectoriser *v, const Op *op) {
    LLVMValueRef args[3] = {0};
    if (op->code == OP_THREAD_ID) {
        vectorise_thread_id(v, op);
    } else if (op->code == OP_LANE) {
        define(v->l, result(op), const_i64(v->l, 0));
        v->strides[result(op)->id] = const_i64(v->l, 1);
    } else if (is_plainly_scalar(v, op)) {
        lower_op(v->l, op);
    } else if (op->code == OP_LOAD || op->code == OP_STORE || op->code == OP_TABLE) {
        vectorise_access(v, op);
    } else if (op->code == OP_INDEX) {
        vectorise_index(v, op);
    } else if (op->code == OP_CHECK) {
        fail_lanes(v, op, LLVMBuildNot(v->b, vector_of(v, arg(op, 0)), ""));
    } else if (op->code == OP_RAISE && v->resume) {
        LLVMBuildBr(v->b, v->resume);
    } else if (!(op_info[op->code].flags & SPECULATES)) {
        run_lanes(v, op, v->mask);
    } else if (counting_side(v, op) >= 0) {
        compare_by_lane(v, op, counting_side(v, op));
    } else if (divides_small_numbers(op)) {
        vectorise_division(v, op);
    } else if (is_logic(op)) {
        EACH (i, op->args) args[i] = mask_of(v, arg(op, i));
        define_mask(v, result(op), lower_arithmetic(v->l, op, args));
    } else if (op->code == OP_ZEXT && arg(op, 0)->type == TY_BOOL) {
        LLVMTypeRef type = vector_type(v, lower_type(v->l, result(op)->type));
        define(v->l, result(op),
               LLVMBuildNeg(v->b, LLVMBuildIntCast2(v->b, mask_of(v, arg(op, 0)), type, true, ""), ""));
    } else if (truncates_to_word(op)) {
        vectorise_truncation(v, op);
    } else if (variation_of(v, result(op)) != VARYING) {
        vectorise_affine(v, op);
    } else {
        EACH (i, op->args) args[i] = vector_of(v, arg(op, i));
        define(v->l, result(op), lower_arithmetic(v->l, op, args));
    }
}
