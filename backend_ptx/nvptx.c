/* The NVPTX target. A buffer is its device address, and a failing thread fills in the fault record and exits. */
#include <llvm/Config/llvm-config.h>
#include <stddef.h>

#include "backend_llvm/lower.h"
#include "backend_ptx/ptx.h"

enum { GLOBAL_SPACE = 1, WHOLE_WARP = -1, LAST_LANE = 31 };

/* ptxas optimises again, so this only has to leave it clean code. */
static const char PIPELINE[] = "always-inline,function(sroa,early-cse,simplifycfg,instcombine<no-verify-fixpoint>,loop-"
                               "mssa(licm),gvn,simplifycfg),globaldce";

int gpu_best_arch(int capability) {
    /* Each with the first LLVM that has it. PTX for one runs on every later GPU. */
    static const int archs[][2] = {{121, 21}, {120, 20}, {103, 21}, {100, 20}, {90, 19}, {89, 19},
                                   {87, 19},  {86, 19},  {80, 19},  {75, 19},  {72, 19}, {70, 19}};
    for (int i = 0; i < COUNT_OF(archs); i++)
        if (archs[i][0] <= capability && archs[i][1] <= LLVM_VERSION_MAJOR) return archs[i][0];
    return 0;
}

static LLVMValueRef read_register(Lowering *l, int number) {
    static const char *const names[] = {[REGISTER_THREAD] = "tid",
                                        [REGISTER_BLOCK] = "ctaid",
                                        [REGISTER_BLOCK_SIZE] = "ntid",
                                        [REGISTER_GRID_SIZE] = "nctaid"};
    return call_intrinsic(
        l,
        arena_printf(l->backend->module->arena, "llvm.nvvm.read.ptx.sreg.%s.%c", names[number / 3], "xyz"[number % 3]),
        NULL, 0, NULL, 0);
}

static LLVMValueRef const_i32(const Lowering *l, int integer) {
    return LLVMConstInt(l->i32, (uint64_t)integer, true);
}

static void lower_shuffle(Lowering *l, const Op *op) {
    LLVMValueRef word = to_word(l, value_of(l, arg(op, 0))), moved = const_i64(l, 0);
    for (int shift = 0; shift < 8 * type_bytes(result(op)->type); shift += 32) {
        LLVMValueRef half = LLVMBuildTrunc(l->b, LLVMBuildLShr(l->b, word, const_i64(l, shift), ""), l->i32, "");
        LLVMValueRef args[] = {const_i32(l, WHOLE_WARP), half,
                               LLVMBuildTrunc(l->b, value_of(l, arg(op, 1)), l->i32, ""), const_i32(l, LAST_LANE)};
        half = to_word(l, call_intrinsic(l, "llvm.nvvm.shfl.sync.down.i32", NULL, 0, args, COUNT_OF(args)));
        moved = LLVMBuildOr(l->b, moved, LLVMBuildShl(l->b, half, const_i64(l, shift), ""), "");
    }
    define(l, result(op), from_word(l, moved, result(op)->type));
}

/* LLVM 22 turns the usual guard on a shift into PTX's own clamping, which sees only the low half of a 64-bit count.
 * Masking the count keeps it from recognising the guard. */
static void lower_wide_shift(Lowering *l, const Op *op) {
    LLVMValueRef count = value_of(l, arg(op, 1)), most = const_i64(l, 63);
    LLVMValueRef shifted = LLVMBuildBinOp(l->b, op->code == OP_SHL ? LLVMShl : LLVMLShr, value_of(l, arg(op, 0)),
                                          LLVMBuildAnd(l->b, count, most, ""), "");
    LLVMValueRef fits = LLVMBuildICmp(l->b, LLVMIntULE, count, most, "");
    define(l, result(op), LLVMBuildSelect(l->b, fits, shifted, const_i64(l, 0), ""));
}

static bool lower_device_op(Lowering *l, const Op *op) {
    if (op->code == OP_GRID_REGISTER)
        define(l, result(op), to_word(l, read_register(l, op->number)));
    else if (op->code == OP_SHUFFLE_DOWN)
        lower_shuffle(l, op);
    else if ((op->code == OP_SHL || op->code == OP_LSHR) && result(op)->type == TY_I64)
        lower_wide_shift(l, op);
    else
        return false;
    return true;
}

static LLVMValueRef fault_field(Lowering *l, size_t offset) {
    return LLVMBuildGEP2(l->b, l->i8, l->thread, (LLVMValueRef[]){const_i64(l, (int64_t)offset)}, 1, "");
}

static void raise_on_device(Lowering *l, LLVMValueRef *site_and_words) {
    LLVMBasicBlockRef record = new_block(l, "record"), leave = new_block(l, "leave");
    LLVMValueRef claimed =
        LLVMBuildAtomicRMW(l->b, LLVMAtomicRMWBinOpXchg, fault_field(l, offsetof(AkcKernelFault, claimed)),
                           const_i32(l, 1), LLVMAtomicOrderingMonotonic, false);
    LLVMBuildCondBr(l->b, LLVMBuildIsNull(l->b, claimed, ""), record, leave);
    move_to(l, record);
    LLVMBuildStore(l->b, LLVMBuildTrunc(l->b, site_and_words[0], l->i32, ""),
                   fault_field(l, offsetof(AkcKernelFault, site)));
    for (int i = 0; i < AKC_ERROR_WORDS; i++)
        LLVMBuildStore(l->b, site_and_words[1 + i],
                       word_address(l, fault_field(l, offsetof(AkcKernelFault, words)), i));
    for (size_t axis = 0; axis < 3; axis++) {
        LLVMBuildStore(l->b, read_register(l, 3 * REGISTER_BLOCK + (int)axis),
                       fault_field(l, offsetof(AkcKernelFault, block) + axis * sizeof(uint32_t)));
        LLVMBuildStore(l->b, read_register(l, 3 * REGISTER_THREAD + (int)axis),
                       fault_field(l, offsetof(AkcKernelFault, thread) + axis * sizeof(uint32_t)));
    }
    LLVMBuildBr(l->b, leave);
    move_to(l, leave);
    call_intrinsic(l, "llvm.nvvm.exit", NULL, 0, NULL, 0);
    LLVMBuildUnreachable(l->b);
}

static LLVMTypeRef word_type(Lowering *l, Type type) {
    return type == TY_BUFFER || type == TY_F64 ? lower_type(l, type) : l->i64;
}

static LLVMTypeRef kernel_type(Lowering *l, const Func *fn) {
    ValueList params = fn->body->params;
    LLVMTypeRef *types = NEW_ARRAY(l->backend->module->arena, LLVMTypeRef, params.count + 1);
    types[0] = lower_type(l, TY_BUFFER);
    EACH (i, params) types[i + 1] = word_type(l, params.items[i]->type);
    return LLVMFunctionType(LLVMVoidTypeInContext(l->part->context), types, (unsigned)params.count + 1, false);
}

/* Every LLVM from 19 on takes the calling convention as the mark of an entry. */
static void enter(Lowering *l) {
    const Func *fn = l->fn;
    if (fn->kind != FUNC_KERNEL) {
        if (!fn->is_root) LLVMSetLinkage(l->function, LLVMInternalLinkage);
        if (fn->is_primitive && !fn->is_cold) add_attribute(l, l->function, "alwaysinline");
        return;
    }
    LLVMSetFunctionCallConv(l->function, LLVMPTXKernelCallConv);
    l->thread = LLVMGetParam(l->function, 0);
    EACH (i, fn->body->params) {
        const Value *value = param(fn->body, i);
        LLVMValueRef word = LLVMGetParam(l->function, (unsigned)i + 1);
        define(l, value, LLVMTypeOf(word) == l->i64 ? from_word(l, word, value->type) : word);
    }
}

static LLVMValueRef buffer_data(Lowering *l, LLVMValueRef buffer) {
    (void)l;
    return buffer;
}

static const Target device_target = {.buffer_space = GLOBAL_SPACE,
                                     .lower_op = lower_device_op,
                                     .raise = raise_on_device,
                                     .outer_type = kernel_type,
                                     .enter = enter,
                                     .buffer_data = buffer_data};

static bool lower_with_callees(const Op *call, void *lowering);

static void lower_once(Lowering *l, Func *fn) {
    if (LLVMCountBasicBlocks(declare_function(l, fn))) return;
    lower_function(l, fn);
    region_find(fn->body, lower_with_callees, l);
}

static bool lower_with_callees(const Op *call, void *lowering) {
    if (call->code == OP_CALL) lower_once(lowering, call->callee);
    return false;
}

static bool is_device_function(Module *module, const Func *fn) {
    if (!fn->is_root || fn->kind != FUNC_PLAIN) return false;
    const Op *obstacle = gpu_obstacle(fn, false);
    if (obstacle && !(fn->effects & LAUNCHES)) {
        span_print_position(&module->cx->notes, fn->loc->span);
        text_printf(&module->cx->notes, ": note: %s() has no GPU code: it has no parallel region, and it %s\n",
                    fn->source_name, describe_obstacle(obstacle));
    }
    return !obstacle;
}

const char *gpu_emit(Backend *backend, int arch, bool as_llvm) {
    Module *module = backend->module;
    Part *part =
        part_new(backend, "kernels", "nvptx64-nvidia-cuda", arena_printf(module->arena, "sm_%d", arch), "", true);
    part->pipeline = PIPELINE;
    Lowering l = lowering_new(backend, part, &device_target);
    l.names_values = as_llvm;
    EACH (i, module->funcs) {
        Func *fn = module->funcs.items[i];
        if (fn->kind == FUNC_KERNEL || is_device_function(module, fn)) lower_once(&l, fn);
    }
    return part_text(backend, part, as_llvm);
}
