/* The NVPTX target: entries and their parameters, and the ops that differ from the CPU's. */
#include "backend_ptx/nvptx.h"

#include <llvm/Config/llvm-config.h>

/* ptxas optimises again, so this only has to leave it clean code. */
static const char PIPELINE[] =
    "always-inline,function(sroa,infer-address-spaces,early-cse,simplifycfg,instcombine<no-verify-fixpoint>,"
    "loop-mssa(licm),gvn,sroa,simplifycfg),globaldce";

int gpu_best_arch(int capability) {
    /* Each with the first LLVM that has it. PTX for one runs on every later GPU. */
    static const int archs[][2] = {{121, 21}, {120, 20}, {103, 21}, {100, 20}, {90, 19}, {89, 19},
                                   {87, 19},  {86, 19},  {80, 19},  {75, 19},  {72, 19}, {70, 19}};
    for (int i = 0; i < COUNT_OF(archs); i++)
        if (archs[i][0] <= capability && archs[i][1] <= LLVM_VERSION_MAJOR) return archs[i][0];
    return 0;
}

const Launch *launch_of(const Lowering *l) {
    static const Launch none = {0};
    const Module *module = l->backend->module;
    EACH (i, module->launches)
        if (module->launches.items[i]->kernel == l->fn) return module->launches.items[i];
    return &none;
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

/* Passes an integer through empty assembly. */
static LLVMValueRef hide(Lowering *l, LLVMValueRef value) {
    LLVMTypeRef type = LLVMTypeOf(value), function = LLVMFunctionType(type, &type, 1, false);
    const char *constraints = type == l->i64 ? "=l,0" : "=r,0";
    LLVMValueRef code = LLVMGetInlineAsm(function, "", 0, constraints, strlen(constraints), false, false,
                                         LLVMInlineAsmDialectATT, false);
    return LLVMBuildCall2(l->b, function, code, &value, 1, "");
}

static void lower_without_wrapping(Lowering *l, const Op *op) {
    LLVMValueRef (*build)(LLVMBuilderRef, LLVMValueRef, LLVMValueRef, const char *) =
        op->code == OP_ADD   ? LLVMBuildNSWAdd
        : op->code == OP_SUB ? LLVMBuildNSWSub
                             : LLVMBuildNSWMul;
    LLVMValueRef value = build(l->b, value_of(l, arg(op, 0)), value_of(l, arg(op, 1)), "");
    define(l, result(op), op->marks & MARK_OPAQUE ? hide(l, value) : value);
}

/* LLVM can turn the 128-bit product in a loop into a 128-bit division, which it then cannot compile. */
static void lower_high_product(Lowering *l, const Op *op) {
    LLVMValueRef factors[] = {value_of(l, arg(op, 0)), value_of(l, arg(op, 1))};
    define(l, result(op), call_intrinsic(l, "llvm.nvvm.mulhi.ull", NULL, 0, factors, 2));
}

static bool lower_device_op(Lowering *l, const Op *op) {
    const Op *owner = op->parent->owner;
    if (op->code == OP_YIELD && owner && (owner->marks & MARK_MAY_WAIT) && (l->fn->effects & FAILS))
        leave_after_fault(l);
    if (op->marks & MARK_NO_WRAP)
        lower_without_wrapping(l, op);
    else if ((op->code == OP_SHL || op->code == OP_LSHR) && result(op)->type == TY_I64)
        lower_wide_shift(l, op);
    else if (op->code == OP_MULHI)
        lower_high_product(l, op);
    else
        return lower_print_op(l, op) || lower_thread_op(l, op) || lower_memory_op(l, op);
    return true;
}

static LLVMTypeRef global_pointer(Lowering *l) {
    return LLVMPointerTypeInContext(l->part->context, GLOBAL_SPACE);
}

/* A parameter that fits is only the low half of its word. */
static LLVMTypeRef parameter_type(Lowering *l, const Value *value) {
    if (value->type == TY_BUFFER) return global_pointer(l);
    if (value->type == TY_F32 || value->type == TY_F64) return lower_type(l, value->type);
    return value->type < TY_I64 || (value->known_bits && value->known_bits < 32) ? l->i32 : l->i64;
}

static LLVMValueRef from_parameter(Lowering *l, LLVMValueRef word, const Value *value) {
    if (value->type == TY_BUFFER) return LLVMBuildAddrSpaceCast(l->b, word, l->pointer, "");
    return LLVMTypeOf(word) == lower_type(l, value->type) ? word : from_word(l, to_word(l, word), value->type);
}

static LLVMTypeRef kernel_type(Lowering *l, const Func *fn) {
    ValueList params = fn->body->params;
    LLVMTypeRef *types = NEW_ARRAY(l->backend->module->arena, LLVMTypeRef, params.count + 1);
    types[0] = global_pointer(l);
    EACH (i, params) types[i + 1] = parameter_type(l, params.items[i]);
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
    l->thread = LLVMBuildAddrSpaceCast(l->b, LLVMGetParam(l->function, 0), l->pointer, "");
    EACH (i, fn->body->params) {
        const Value *value = param(fn->body, i);
        define(l, value, from_parameter(l, LLVMGetParam(l->function, (unsigned)i + 1), value));
    }
}

static LLVMValueRef buffer_data(Lowering *l, LLVMValueRef buffer) {
    (void)l;
    return buffer;
}

static const Target device_target = {.lower_op = lower_device_op,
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

/* LLVM looks through a change of width or of sign. */
static bool may_be_compared_zero(LLVMValueRef arm, LLVMValueRef test) {
    LLVMBool is_inexact;
    if (LLVMIsAConstantFP(arm)) return LLVMConstRealGetDouble(arm, &is_inexact) == 0;
    if (arm == LLVMGetOperand(test, 0) || arm == LLVMGetOperand(test, 1)) return true;
    return (LLVMIsACastInst(arm) || LLVMIsAUnaryOperator(arm)) && may_be_compared_zero(LLVMGetOperand(arm, 0), test);
}

static bool chooses_between_zeros(LLVMValueRef choice) {
    if (!LLVMIsASelectInst(choice) || !LLVMIsAFCmpInst(LLVMGetOperand(choice, 0))) return false;
    LLVMTypeKind kind = LLVMGetTypeKind(LLVMTypeOf(choice));
    if (kind != LLVMHalfTypeKind && kind != LLVMFloatTypeKind && kind != LLVMDoubleTypeKind) return false;
    LLVMValueRef test = LLVMGetOperand(choice, 0);
    return may_be_compared_zero(LLVMGetOperand(choice, 1), test) &&
           may_be_compared_zero(LLVMGetOperand(choice, 2), test);
}

/* The code generator turns `x < y ? x : y` into a minimum, which orders zeros by their signs where the comparison does
 * not. Passing the test through empty assembly keeps it from that. */
static void keep_choices(LLVMModuleRef module) {
    LLVMContextRef context = LLVMGetModuleContext(module);
    LLVMBuilderRef b = LLVMCreateBuilderInContext(context);
    LLVMTypeRef truth = LLVMInt1TypeInContext(context), type = LLVMFunctionType(truth, &truth, 1, false);
    LLVMValueRef code = LLVMGetInlineAsm(type, "", 0, "=b,0", 4, false, false, LLVMInlineAsmDialectATT, false);
    for (LLVMValueRef fn = LLVMGetFirstFunction(module); fn; fn = LLVMGetNextFunction(fn))
        for (LLVMBasicBlockRef block = LLVMGetFirstBasicBlock(fn); block; block = LLVMGetNextBasicBlock(block))
            for (LLVMValueRef at = LLVMGetFirstInstruction(block); at; at = LLVMGetNextInstruction(at)) {
                if (!chooses_between_zeros(at)) continue;
                LLVMValueRef test = LLVMGetOperand(at, 0);
                LLVMPositionBuilderBefore(b, at);
                LLVMSetOperand(at, 0, LLVMBuildCall2(b, type, code, &test, 1, ""));
            }
    LLVMDisposeBuilder(b);
}

const char *gpu_emit(Backend *backend, int arch, bool as_llvm) {
    Module *module = backend->module;
    Part *part =
        part_new(backend, "kernels", "nvptx64-nvidia-cuda", arena_printf(module->arena, "sm_%d", arch), "", true);
    part->pipeline = PIPELINE;
    part->after_pipeline = keep_choices;
    Lowering l = lowering_new(backend, part, &device_target);
    l.names_values = as_llvm;
    EACH (i, module->funcs) {
        Func *fn = module->funcs.items[i];
        if (fn->kind == FUNC_KERNEL || is_device_function(module, fn)) lower_once(&l, fn);
    }
    return part_text(backend, part, as_llvm);
}
