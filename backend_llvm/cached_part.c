/* Compiles a part, or takes its code from the cache.
 *
 * The key is a digest of all that LLVM is given: the module, the target and the pipeline, with the build of akc. No
 * source file or option is part of it, so none can be forgotten. Code refers to the source only by the numbers of its
 * sites, whose text each compilation makes afresh. */
#include <link.h>
#include <llvm-c/BitWriter.h>
#include <llvm-c/blake3.h>
#include <stdlib.h>

#include "backend_llvm/lower.h"

static void add_bytes(llvm_blake3_hasher *hasher, const void *data, size_t size) {
    llvm_blake3_hasher_update(hasher, &size, sizeof size);
    llvm_blake3_hasher_update(hasher, data, size);
}

static void add_text(llvm_blake3_hasher *hasher, const char *text) {
    add_bytes(hasher, text, strlen(text));
}

static void add_message(llvm_blake3_hasher *hasher, char *message) {
    add_text(hasher, message);
    LLVMDisposeMessage(message);
}

static bool holds_this_code(const struct dl_phdr_info *image) {
    for (const ElfW(Phdr) *segment = image->dlpi_phdr; segment < image->dlpi_phdr + image->dlpi_phnum; segment++)
        if (segment->p_type == PT_LOAD &&
            (uintptr_t)holds_this_code - image->dlpi_addr - segment->p_vaddr < segment->p_memsz)
            return true;
    return false;
}

/* The notes of a program or a library hold the linker's digest of it. */
static int add_build(struct dl_phdr_info *image, size_t size, void *hasher) {
    (void)size;
    if (!holds_this_code(image)) return 0;
    for (const ElfW(Phdr) *segment = image->dlpi_phdr; segment < image->dlpi_phdr + image->dlpi_phnum; segment++)
        if (segment->p_type == PT_NOTE)
            add_bytes(hasher, (const void *)(image->dlpi_addr + segment->p_vaddr), segment->p_memsz);
    return 1;
}

static Digest key_of(const Part *part, LLVMCodeGenFileType type) {
    llvm_blake3_hasher hasher;
    llvm_blake3_hasher_init(&hasher);
    add_text(&hasher, AKC_VERSION);
    add_text(&hasher, backend_llvm_version());
    dl_iterate_phdr(add_build, &hasher);
    add_message(&hasher, LLVMGetTargetMachineCPU(part->machine));
    add_message(&hasher, LLVMGetTargetMachineFeatureString(part->machine));
    add_text(&hasher, part->pipeline ? part->pipeline : "");
    add_bytes(&hasher, (const int[]){(int)type, part->optimises}, 2 * sizeof(int));
    LLVMMemoryBufferRef bitcode = LLVMWriteBitcodeToMemoryBuffer(part->module);
    add_bytes(&hasher, LLVMGetBufferStart(bitcode), LLVMGetBufferSize(bitcode));
    LLVMDisposeMemoryBuffer(bitcode);
    Digest key;
    llvm_blake3_hasher_finalize(&hasher, key.bytes, DIGEST_BYTES);
    return key;
}

static bool load_part(Part *part, Digest key) {
    size_t size = 0;
    char *code = cache_load(part->cache, key, &size);
    if (!code) return false;
    part->output = LLVMCreateMemoryBufferWithMemoryRangeCopy(code, size, "cached");
    free(code);
    return part->is_from_cache = true;
}

void part_compile(Part *part, LLVMCodeGenFileType type) {
    Digest key = part->cache ? key_of(part, type) : (Digest){0};
    if (part->cache && load_part(part, key)) return;
    part_optimise(part);
    part_generate(part, type);
    if (part->cache && !part->error)
        cache_store(part->cache, key, LLVMGetBufferStart(part->output), LLVMGetBufferSize(part->output));
}

void backend_use_cache(Backend *backend) {
    backend->cache = cache_of_user(backend->module->arena);
}

const char *backend_step_name(Backend *backend, const char *step) {
    int count = backend->parts.count - backend->named_parts, cached = 0;
    while (backend->named_parts < backend->parts.count)
        cached += backend->parts.items[backend->named_parts++]->is_from_cache;
    if (!cached) return step;
    return arena_printf(backend->module->arena, cached == count ? "%s (cached)" : "%s (partly cached)", step);
}
