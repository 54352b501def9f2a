/* A thread's place in its grid, and the ops by which threads work together. */
#include "backend_ptx/nvptx.h"
#include "ir/kernel.h"

enum { WHOLE_WARP = -1, LAST_LANE = WARP_SIZE - 1 };

static LLVMValueRef call_named(Lowering *l, const char *prefix, const char *name, LLVMValueRef *args, int count) {
    return call_intrinsic(l, arena_printf(l->backend->module->arena, "llvm.nvvm.%s%s", prefix, name), NULL, 0, args,
                          count);
}

LLVMValueRef read_register(Lowering *l, GridRegister which, int axis) {
    static const char *const names[] = {[REGISTER_THREAD] = "read.ptx.sreg.tid.",
                                        [REGISTER_BLOCK] = "read.ptx.sreg.ctaid.",
                                        [REGISTER_BLOCK_SIZE] = "read.ptx.sreg.ntid.",
                                        [REGISTER_GRID_SIZE] = "read.ptx.sreg.nctaid."};
    if (which != REGISTER_FLAT) return call_named(l, names[which], (const char[]){"xyz"[axis], 0}, NULL, 0);
    LLVMValueRef blocks = read_register(l, axis ? REGISTER_GRID_SIZE : REGISTER_BLOCK, 0);
    LLVMValueRef threads = LLVMBuildNSWMul(l->b, blocks, read_register(l, REGISTER_BLOCK_SIZE, 0), "");
    return axis ? threads : LLVMBuildNSWAdd(l->b, threads, read_register(l, REGISTER_THREAD, 0), "");
}

static LLVMValueRef lower_register(Lowering *l, const Op *op) {
    LLVMValueRef value = read_register(l, (GridRegister)(op->number / 3), op->number % 3);
    if (!LLVMIsACallInst(value)) return value;
    LLVMContextRef context = l->part->context;
    LLVMMetadataRef range[] = {LLVMValueAsMetadata(const_i32(l, 0)),
                               LLVMValueAsMetadata(LLVMConstInt(l->i32, UINT64_C(1) << result(op)->known_bits, false))};
    LLVMSetMetadata(value, LLVMGetMDKindIDInContext(context, "range", strlen("range")),
                    LLVMMetadataAsValue(context, LLVMMDNodeInContext2(context, range, COUNT_OF(range))));
    return value;
}

static LLVMValueRef low_half(Lowering *l, const Op *op, int operand) {
    return LLVMBuildTrunc(l->b, value_of(l, arg(op, operand)), l->i32, "");
}

/* The hardware moves 32 bits at a time. */
static LLVMValueRef shuffle(Lowering *l, ShuffleMode mode, LLVMValueRef mask, const Value *value, LLVMValueRef lane) {
    static const char *const modes[] = {
        [SHUFFLE_INDEX] = "idx.i32", [SHUFFLE_UP] = "up.i32", [SHUFFLE_DOWN] = "down.i32", [SHUFFLE_XOR] = "bfly.i32"};
    LLVMValueRef word = to_word(l, value_of(l, value)), moved = const_i64(l, 0);
    for (int shift = 0; shift < 8 * type_bytes(value->type); shift += 32) {
        LLVMValueRef half = LLVMBuildTrunc(l->b, LLVMBuildLShr(l->b, word, const_i64(l, shift), ""), l->i32, "");
        LLVMValueRef args[] = {mask, half, lane, const_i32(l, mode == SHUFFLE_UP ? 0 : LAST_LANE)};
        half = to_word(l, call_named(l, "shfl.sync.", modes[mode], args, COUNT_OF(args)));
        moved = LLVMBuildOr(l->b, moved, LLVMBuildShl(l->b, half, const_i64(l, shift), ""), "");
    }
    return from_word(l, moved, value->type);
}

static bool has_intrinsic(const char *name) {
    return LLVMLookupIntrinsicID(name, strlen(name)) != 0;
}

/* LLVM 21 renamed the plain barrier, and LLVM 22 the counting one. */
static void lower_barrier(Lowering *l) {
    if (has_intrinsic("llvm.nvvm.barrier.cta.sync.aligned.all"))
        NVVM(l, "barrier.cta.sync.aligned.all", const_i32(l, 0));
    else
        call_named(l, "barrier0", "", NULL, 0);
}

static LLVMValueRef count_at_barrier(Lowering *l, LLVMValueRef vote) {
    if (has_intrinsic("llvm.nvvm.barrier.cta.red.popc.aligned.all"))
        return NVVM(l, "barrier.cta.red.popc.aligned.all", const_i32(l, 0), vote);
    return NVVM(l, "barrier0.popc", LLVMBuildZExt(l->b, vote, l->i32, ""));
}

static LLVMValueRef lower_match(Lowering *l, const Op *op) {
    LLVMValueRef args[] = {low_half(l, op, 0), value_of(l, arg(op, 1))};
    return call_named(l, "match.any.sync.", arg(op, 1)->type == TY_I64 ? "i64" : "i32", args, COUNT_OF(args));
}

bool lower_thread_op(Lowering *l, const Op *op) {
    static const char *const scopes[] = {[FENCE_BLOCK] = "cta", [FENCE_DEVICE] = "gl", [FENCE_SYSTEM] = "sys"};
    LLVMValueRef value = NULL;
    switch (op->code) {
    case OP_GRID_REGISTER: value = lower_register(l, op); break;
    case OP_BARRIER: lower_barrier(l); break;
    case OP_BARRIER_COUNT: value = count_at_barrier(l, value_of(l, arg(op, 0))); break;
    case OP_SYNC_WARP: NVVM(l, "bar.warp.sync", low_half(l, op, 0)); break;
    case OP_SHUFFLE:
        value = shuffle(l, (ShuffleMode)op->number, low_half(l, op, 0), arg(op, 1), low_half(l, op, 2));
        break;
    case OP_SHUFFLE_DOWN:
        value = shuffle(l, SHUFFLE_DOWN, const_i32(l, WHOLE_WARP), arg(op, 0), low_half(l, op, 1));
        break;
    case OP_BALLOT: value = NVVM(l, "vote.ballot.sync", low_half(l, op, 0), value_of(l, arg(op, 1))); break;
    case OP_MATCH: value = lower_match(l, op); break;
    case OP_ACTIVE_MASK: value = call_named(l, "activemask", "", NULL, 0); break;
    case OP_FENCE: call_named(l, "membar.", scopes[op->number], NULL, 0); break;
    default: return false;
    }
    if (value) define(l, result(op), result(op)->type == TY_I64 ? to_word(l, value) : value);
    return true;
}
