/* Vector loads and stores: whole, masked, interleaved, or an element at a time. */
#include <llvm/Config/llvm-config.h>

#include "backend_cpu/vector.h"

/* LLVM 22 moved the alignment of these intrinsics from an operand to an attribute, whose absence means one byte. */
static LLVMValueRef call_masked(Vectoriser *v, const char *name, LLVMValueRef stored, LLVMTypeRef type,
                                LLVMValueRef address, LLVMValueRef bools) {
    LLVMValueRef args[4];
    int count = 0;
    if (stored) args[count++] = stored;
    args[count++] = address;
    if (LLVM_VERSION_MAJOR < 22) args[count++] = LLVMConstInt(v->l->i32, 1, false);
    args[count++] = bools;
    if (!stored) args[count++] = LLVMConstNull(type);
    return call_intrinsic(v->l, name, (LLVMTypeRef[]){type, LLVMTypeOf(address)}, 2, args, count);
}

typedef struct {
    LLVMValueRef base, stored; /* `stored` is NULL for a load */
    const Value *index;
    Type type;
    bool is_scratch;
    LLVMValueRef header; /* of the buffer, or NULL */
} Access;

static LLVMValueRef access_whole(Vectoriser *v, const Access *access, LLVMValueRef stored, LLVMValueRef address) {
    LLVMTypeRef type = vector_type(v, memory_type(v->l, access->type));
    LLVMValueRef instruction = stored ? LLVMBuildStore(v->b, stored, address) : LLVMBuildLoad2(v->b, type, address, "");
    LLVMSetAlignment(instruction, (unsigned)type_bytes(access->type));
    return instruction;
}

/* A masked store is slow on some processors, and a mask is usually full. */
static void store_masked(Vectoriser *v, const Access *access, LLVMValueRef stored, LLVMValueRef address,
                         LLVMValueRef bools) {
    LLVMBasicBlockRef partial = new_block(v->l, "partial"), whole = new_block(v->l, "whole"),
                      end = new_block(v->l, "stored");
    LLVMBuildCondBr(v->b, any_lane(v, LLVMBuildNot(v->b, v->mask, "")), partial, whole);
    move_to(v->l, whole);
    access_whole(v, access, stored, address);
    LLVMBuildBr(v->b, end);
    move_to(v->l, partial);
    call_masked(v, "llvm.masked.store", stored, LLVMTypeOf(stored), address, bools);
    LLVMBuildBr(v->b, end);
    move_to(v->l, end);
}

/* x86 masks a load of bytes or halves lane by lane. Reading the inactive lanes does no harm inside the buffer. */
static LLVMValueRef load_masked(Vectoriser *v, const Access *access, LLVMValueRef address, LLVMValueRef bools) {
    Lowering *l = v->l;
    LLVMTypeRef type = vector_type(v, memory_type(l, access->type));
    if (type_bytes(access->type) >= 4 || !access->header)
        return call_masked(v, "llvm.masked.load", NULL, type, address, bools);
    LLVMValueRef offset = LLVMBuildSub(v->b, to_word(l, address), to_word(l, access->base), "");
    LLVMValueRef room = LLVMBuildSub(v->b, object_length(l, access->header), offset, "");
    LLVMValueRef is_short =
        LLVMBuildICmp(v->b, LLVMIntSLT, room, const_i64(l, (int64_t)v->lanes * type_bytes(access->type)), "");
    LLVMValueRef is_early = LLVMBuildICmp(v->b, LLVMIntSLT, offset, const_i64(l, 0), "");
    Fork fork = fork_rarely(l, LLVMBuildOr(v->b, is_short, is_early, ""));
    take_rare_side(l, &fork, access_whole(v, access, NULL, address));
    return join_fork(l, &fork, call_masked(v, "llvm.masked.load", NULL, type, address, bools));
}

static LLVMValueRef access_contiguous(Vectoriser *v, const Access *access, bool backwards) {
    int first = backwards ? v->lanes - 1 : 0, step = backwards ? -1 : 1;
    LLVMValueRef address = lane_address(v, access->base, access->type,
                                        LLVMBuildSub(v->b, value_of(v->l, access->index), const_i64(v->l, first), ""));
    LLVMValueRef stored = access->stored, bools = mask_bools(v, v->mask), loaded = NULL;
    if (backwards) bools = pick_lanes(v, bools, first, step);
    if (backwards && stored) stored = pick_lanes(v, stored, first, step);
    /* Scratch memory is private, so a mask can be a blend, which lets LLVM keep it in registers. */
    if (v->mask && access->is_scratch && stored)
        stored = LLVMBuildSelect(v->b, bools, stored, access_whole(v, access, NULL, address), "");
    if (!v->mask || access->is_scratch)
        loaded = access_whole(v, access, stored, address);
    else if (stored)
        store_masked(v, access, stored, address, bools);
    else
        loaded = load_masked(v, access, address, bools);
    return stored ? NULL : backwards ? pick_lanes(v, loaded, first, step) : loaded;
}

/* Every second, third or fourth element, as of complex numbers, points or pixels. The last load overlaps the one before
 * it, so that it does not go past the last lane's element. */
static LLVMValueRef load_interleaved(Vectoriser *v, const Access *access, int stride) {
    LLVMValueRef first = lane_address(v, access->base, access->type, value_of(v->l, access->index));
    LLVMValueRef picked = LLVMGetPoison(vector_type(v, memory_type(v->l, access->type))), picks[MOST_VECTOR_LANES];
    for (int part = 0; part < stride; part++) {
        int start = part + 1 < stride ? part * v->lanes : (v->lanes - 1) * (stride - 1);
        for (int lane = 0; lane < v->lanes; lane++) {
            bool is_here = lane * stride / v->lanes == part;
            picks[lane] = LLVMConstInt(v->l->i32, (unsigned)(is_here ? v->lanes + lane * stride - start : lane), false);
        }
        LLVMValueRef whole =
            access_whole(v, access, NULL, lane_address(v, first, access->type, const_i64(v->l, start)));
        picked = LLVMBuildShuffleVector(v->b, picked, whole, LLVMConstVector(picks, (unsigned)v->lanes), "");
    }
    return picked;
}

/* The stride of an access if it is a short constant, and otherwise 0. */
static int short_stride(LLVMValueRef stride) {
    int64_t elements = stride && LLVMIsAConstantInt(stride) ? LLVMConstIntGetSExtValue(stride) : 0;
    return elements >= -1 && elements <= WIDEST_INTERLEAVING ? (int)elements : 0;
}

static LLVMValueRef access_scattered(Vectoriser *v, const Op *op, const Access *access) {
    Lowering *l = v->l;
    if (access->stored && v->mask) {
        run_lanes(v, op, v->mask);
        return NULL;
    }
    LLVMTypeRef element = memory_type(l, access->type);
    LLVMValueRef loaded = LLVMGetPoison(vector_type(v, element)), indices = NULL;
    if (variation_of(v, access->index) != AFFINE || v->mask) indices = vector_of(v, access->index);
    /* An inactive lane reads the buffer's first element. There is one, since an active lane has an element to read. */
    if (v->mask) indices = LLVMBuildSelect(v->b, mask_bools(v, v->mask), indices, int_like(indices, 0), "");
    LLVMValueRef base =
        indices ? access->base : lane_address(v, access->base, access->type, value_of(l, access->index));
    for (int lane = 0; lane < v->lanes; lane++) {
        LLVMValueRef at = const_i64(l, lane);
        LLVMValueRef index = indices ? LLVMBuildExtractElement(v->b, indices, at, "")
                                     : LLVMBuildMul(v->b, v->strides[access->index->id], at, "");
        LLVMValueRef address = lane_address(v, base, access->type, index);
        if (access->stored)
            LLVMBuildStore(v->b, LLVMBuildExtractElement(v->b, access->stored, at, ""), address);
        else
            loaded = LLVMBuildInsertElement(v->b, loaded, LLVMBuildLoad2(v->b, element, address, ""), at, "");
    }
    return loaded;
}

void vectorise_access(Vectoriser *v, const Op *op) {
    Lowering *l = v->l;
    bool is_table = op->code == OP_TABLE, is_store = op->code == OP_STORE;
    Access access = {is_table ? table_address(l, op->table) : data_of(l, arg(op, 0)),
                     is_store ? to_memory(l, vector_of(v, arg(op, 2))) : NULL,
                     arg(op, !is_table),
                     is_store ? arg(op, 2)->type : result(op)->type,
                     has_whole_vectors(arg(op, 0), v->loop),
                     is_table || defined_by(arg(op, 0), OP_SCRATCH) ? NULL : value_of(l, arg(op, 0))};
    int stride = short_stride(variation_of(v, access.index) == AFFINE ? v->strides[access.index->id] : NULL);
    LLVMValueRef loaded;
    if (stride == 1 || stride == -1)
        loaded = access_contiguous(v, &access, stride < 0);
    else if (stride && !is_store && !v->mask)
        loaded = load_interleaved(v, &access, stride);
    else
        loaded = access_scattered(v, op, &access);
    if (!is_store) define(l, result(op), from_memory(l, loaded, access.type));
}
