/* The x86 that a module is compiled for: this machine, or one of the x86-64 levels. */
#include "backend_cpu/cpu.h"
#include "backend_cpu/host.h"

unsigned target_features(const Module *module) {
    return module->cpu_level ? akc_level_features(module->cpu_level) : akc_cpu_features();
}

bool target_has(const Module *module, AkcFeature feature) {
    return target_features(module) >> feature & 1;
}

int host_vector_bytes(const Module *module) {
    return target_has(module, AKC_FEATURE_AVX512VL) ? 64 : target_has(module, AKC_FEATURE_AVX2) ? 32 : 16;
}

/* LLVM takes milliseconds to digest the host's full list, of which few matter here. Run-once code does without AVX-512,
 * which the fast instruction selector handles poorly. */
const char *host_features(const Module *module, bool optimises) {
    unsigned wanted = target_features(module) & akc_level_features(optimises ? AKC_HIGHEST_CPU_LEVEL : 3);
    Text list = {.arena = module->arena};
    for (AkcFeature feature = 0; feature < AKC_FEATURE_COUNT; feature++)
        if (wanted >> feature & 1) text_printf(&list, "%s+%s", list.length ? "," : "", akc_feature_name(feature));
    return text_string(&list);
}

void add_setting(Lowering *l, LLVMValueRef function, const char *name, const char *value) {
    LLVMAttributeRef setting =
        LLVMCreateStringAttribute(l->part->context, name, (unsigned)strlen(name), value, (unsigned)strlen(value));
    LLVMAddAttributeAtIndex(function, (LLVMAttributeIndex)LLVMAttributeFunctionIndex, setting);
}

void tune_for_host(Lowering *l, const Func *fn) {
    char *native = l->backend->module->cpu_level ? NULL : LLVMGetHostCPUName();
    add_setting(l, declare_function(l, fn), "tune-cpu", native ? native : "generic");
    if (native) LLVMDisposeMessage(native);
}
