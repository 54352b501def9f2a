/* print in a kernel.
 *
 * CUDA's printf cannot write a float as Python does, and would read a `%` in the user's text. So a thread only appends
 * its values to the log that runtime/abi.h describes, and the host formats them as it does its own. */
#include <stddef.h>

#include "backend_ptx/nvptx.h"

/* Counts along x first, as threads and blocks are numbered. */
static LLVMValueRef linear_index(Lowering *l, GridRegister index, GridRegister size) {
    LLVMValueRef linear = const_i64(l, 0);
    for (int axis = 2; axis >= 0; axis--)
        linear = LLVMBuildAdd(l->b, LLVMBuildMul(l->b, linear, to_word(l, read_register(l, size, axis)), ""),
                              to_word(l, read_register(l, index, axis)), "");
    return linear;
}

static LLVMValueRef phase_counter(Lowering *l) {
    LLVMValueRef *known = (LLVMValueRef *)map_slot(&l->part->globals, (const void *)&l->fn, sizeof(Func *));
    return *known ? *known : (*known = new_counter(l, l->i64));
}

static int site_of_print(Lowering *l, const Op *op) {
    char *letters = NEW_ARRAY(l->backend->module->arena, char, op->args.count + 1);
    EACH (i, op->args) letters[i] = arg(op, i)->type == TY_OBJECT ? 'S' : 'i';
    return add_site(l->backend, &(Failure){letters, op->runtime.text, NULL}, op->loc);
}

static void write_record(Lowering *l, const Op *op, LLVMValueRef record) {
    LLVMValueRef thread = LLVMBuildTrunc(l->b, linear_index(l, REGISTER_THREAD, REGISTER_BLOCK_SIZE), l->i32, "");
    LLVMBuildStore(l->b, linear_index(l, REGISTER_BLOCK, REGISTER_GRID_SIZE),
                   byte_address(l, record, offsetof(AkcPrintRecord, block)));
    LLVMBuildStore(l->b, LLVMBuildLoad2(l->b, l->i64, phase_counter(l), ""),
                   byte_address(l, record, offsetof(AkcPrintRecord, phase)));
    LLVMBuildStore(l->b, thread, byte_address(l, record, offsetof(AkcPrintRecord, thread)));
    LLVMBuildStore(l->b, const_i32(l, site_of_print(l, op)), byte_address(l, record, offsetof(AkcPrintRecord, site)));
    store_words(l, byte_address(l, record, sizeof(AkcPrintRecord)), op->args);
}

static void lower_print(Lowering *l, const Op *op) {
    LLVMValueRef log = value_of(l, param(l->fn->body, 0));
    LLVMValueRef bytes = const_i64(l, (int64_t)(sizeof(AkcPrintRecord) + (size_t)op->args.count * sizeof(uint64_t)));
    LLVMValueRef start =
        LLVMBuildAtomicRMW(l->b, LLVMAtomicRMWBinOpAdd, log, bytes, LLVMAtomicOrderingMonotonic, false);
    LLVMBasicBlockRef write = new_block(l, "print"), end = new_block(l, "printed");
    LLVMBuildCondBr(l->b, LLVMBuildICmp(l->b, LLVMIntULT, start, const_i64(l, AKC_PRINT_LOG_BYTES), ""), write, end);
    move_to(l, write);
    write_record(l, op, LLVMBuildGEP2(l->b, l->i8, word_address(l, log, 1), &start, 1, ""));
    LLVMBuildBr(l->b, end);
    move_to(l, end);
}

static void end_phase(Lowering *l, const Op *op) {
    LLVMValueRef phase = LLVMBuildLoad2(l->b, l->i64, phase_counter(l), "");
    if (op->code == OP_BARRIER || op->code == OP_BARRIER_COUNT)
        phase = LLVMBuildOr(l->b, phase, const_i64(l, UINT32_MAX), "");
    LLVMBuildStore(l->b, LLVMBuildAdd(l->b, phase, const_i64(l, 1), ""), phase_counter(l));
}

bool lower_print_op(Lowering *l, const Op *op) {
    if ((op_info[op->code].flags & CONVERGENT) && launch_of(l)->prints) end_phase(l, op);
    if (is_print(op)) lower_print(l, op);
    return op->code == OP_RUNTIME; /* the only other call is a flush, and the log is printed when the kernel ends */
}
