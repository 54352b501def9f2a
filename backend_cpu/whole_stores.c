/* Keeps LLVM from turning a blend that is stored back where it was loaded into a masked store.
 *
 * A running maximum is such a blend, and so is `a[i] = max(a[i], x)`. A masked store is many times slower than a whole
 * one on some processors, and on others it stalls the next load. The code generator leaves a volatile store alone. */
#include "backend_cpu/host.h"

static bool stores_blend(LLVMValueRef instruction) {
    if (!LLVMIsAStoreInst(instruction)) return false;
    LLVMValueRef value = LLVMGetOperand(instruction, 0);
    return LLVMGetTypeKind(LLVMTypeOf(value)) == LLVMVectorTypeKind &&
           (LLVMIsASelectInst(value) || LLVMIsAIntrinsicInst(value));
}

void keep_stores_whole(LLVMModuleRef module) {
    for (LLVMValueRef fn = LLVMGetFirstFunction(module); fn; fn = LLVMGetNextFunction(fn))
        for (LLVMBasicBlockRef block = LLVMGetFirstBasicBlock(fn); block; block = LLVMGetNextBasicBlock(block))
            for (LLVMValueRef step = LLVMGetFirstInstruction(block); step; step = LLVMGetNextInstruction(step))
                if (stores_blend(step)) LLVMSetVolatile(step, true);
}
