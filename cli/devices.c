/* Lists the devices, and picks the GPU's architecture. Starting the driver is slow, so it is done only at need. */
#include <cpuid.h>

#include "cli/cli.h"

static void describe_cpu(Text *out) {
    enum { FIRST_BRAND_LEAF = 2, BRAND_LEAVES = 3 };
    unsigned brand[4 * BRAND_LEAVES + 1] = {0};
    for (unsigned i = 0; i < BRAND_LEAVES; i++) {
        unsigned *part = &brand[4 * i];
        __get_cpuid(0x80000000 + FIRST_BRAND_LEAF + i, &part[0], &part[1], &part[2], &part[3]);
    }
    const char *name = (const char *)brand + strspn((const char *)brand, " ");
    int length = (int)strlen(name), threads = akc_default_thread_count();
    while (length > 0 && name[length - 1] == ' ') length--;
    text_printf(out, "cpu: %.*s, %d thread%s\n", length, name, threads, threads == 1 ? "" : "s");
}

static void describe_gpu(Text *out, int ordinal) {
    AkcGpuInfo gpu;
    AkcReason why;
    text_printf(out, "gpu %d: ", ordinal);
    if (!akc_gpu_describe(ordinal, &gpu, &why)) {
        text_printf(out, "unusable: %s\n", why.text);
        return;
    }
    text_printf(out, "%s, sm_%d%d, %.1f GiB, CUDA %d.%d", gpu.name, gpu.major, gpu.minor,
                (double)gpu.memory / (1 << 30), gpu.driver_version / 1000, gpu.driver_version % 1000 / 10);
    int arch = target_arch_of(&gpu);
    if (!arch) text_puts(out, " (too old to use)");
    if (arch && arch != 10 * gpu.major + gpu.minor)
        text_printf(out, " (LLVM %s does not know this card, so it runs code for sm_%d)", target_llvm_version(), arch);
    text_puts(out, "\n");
}

void print_devices(Context *cx) {
    Text out = {.arena = &cx->arena};
    describe_cpu(&out);
    int count = 0;
    AkcReason why;
    if (!akc_gpu_count(&count, &why)) text_printf(&out, "gpu: none: %s\n", why.text);
    for (int ordinal = 0; ordinal < count; ordinal++) describe_gpu(&out, ordinal);
    write_output(cx, NULL, text_string(&out));
}

static int arch_to_emit(const Options *options) {
    bool is_needed = options->binary && options->device != DEVICE_CPU;
    EACH (i, options->stages) is_needed |= stage_is_for_gpu(options->stages.items[i]);
    if (!is_needed || options->arch) return options->arch;
    AkcReason why;
    int present = target_present_arch(&why);
    return present ? present : DEFAULT_ARCH;
}

static void note_unknown_card(Context *cx, int arch) {
    AkcGpuInfo gpu;
    AkcReason why;
    if (!akc_gpu_describe(0, &gpu, &why) || 10 * gpu.major + gpu.minor <= target_newest_arch()) return;
    akc_print_message(arena_printf(&cx->arena,
                                   "akc: note: %s (sm_%d%d) is newer than LLVM %s knows, so it runs code for sm_%d\n",
                                   gpu.name, gpu.major, gpu.minor, target_llvm_version(), arch));
}

static int arch_to_run(Context *cx, const Options *options) {
    AkcReason why;
    int present = target_present_arch(&why);
    const char *hint = options->compare ? "--compare needs a GPU; without it, --device=cpu runs the program on the CPU"
                                        : "run on the CPU with --device=cpu";
    if (!present) refuse(cx, STATUS_NO_DEVICE, hint, "the GPU cannot be used: %s", why.text);
    if (options->arch > present)
        refuse(cx, STATUS_NO_DEVICE, "leave --arch out, or run on the CPU with --device=cpu",
               "the GPU cannot be used: it runs code up to sm_%d, not sm_%d", present, options->arch);
    if (!options->arch) note_unknown_card(cx, present);
    return options->arch ? options->arch : present;
}

int choose_arch(Context *cx, const Options *options) {
    if (options->stages.count || is_ahead_of_time(options)) return arch_to_emit(options);
    return options->compare || options->device == DEVICE_GPU ? arch_to_run(cx, options) : options->arch;
}

AkcPlacement placement_of(const Options *options) {
    static const AkcPlacement placements[] = {
        [DEVICE_AUTO] = AKC_AUTOMATIC, [DEVICE_CPU] = AKC_ON_CPU, [DEVICE_GPU] = AKC_ON_GPU};
    /* Code that is compiled ahead of time for a GPU can still be told to run on the CPU. */
    bool needs_both = options->compare || (options->device == DEVICE_GPU && is_ahead_of_time(options));
    return needs_both ? AKC_ON_BOTH : placements[options->device];
}

bool gpu_is_simulated(void) {
    AkcGpuInfo gpu;
    AkcReason why;
    return akc_gpu_describe(0, &gpu, &why) && strstr(gpu.name, "simulator");
}
