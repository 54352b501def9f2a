/* Starting code that was compiled ahead of time. The environment means what it means to the `akc` command. */
#include "runtime/image.h"

#include <math.h>
#include <stdlib.h>

#include "runtime/console.h"
#include "runtime/features.h"
#include "runtime/writer.h"

enum { STATUS_USAGE = 2, STATUS_NO_DEVICE = 3 };

AkcOutcome akc_refusal(int status, const char *hint, const char *format, ...) {
    Writer text = {0};
    akc_write_text(&text, "akc: error: ");
    va_list args;
    va_start(args, format);
    akc_write_vprintf(&text, format, args);
    va_end(args);
    akc_write_printf(&text, hint ? "\nhint: %s\n" : "\n%s", hint ? hint : "");
    return (AkcOutcome){.status = status, .message = text.data};
}

static AkcOutcome check_cpu(const AkcImage *image) {
    unsigned present = akc_cpu_features(), missing = (unsigned)image->features & ~present;
    if (!missing) return (AkcOutcome){0};
    Writer names = {0}, hint = {0};
    for (AkcFeature feature = 0; feature < AKC_FEATURE_COUNT; feature++)
        if (missing >> feature & 1)
            akc_write_printf(&names, "%s%s", names.length ? ", " : "", akc_feature_name(feature));
    int level = AKC_HIGHEST_CPU_LEVEL;
    while (level > 1 && (akc_level_features(level) & ~present)) level--;
    akc_write_printf(&hint, "compile it with --cpu=%s", akc_level_name(level));
    AkcOutcome outcome = akc_refusal(STATUS_NO_DEVICE, hint.data, "the code needs %s, which this CPU lacks",
                                     names.failed ? "instructions" : names.data);
    free(names.data);
    free(hint.data);
    return outcome;
}

static const char *setting(const char *name) {
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}

static AkcOutcome read_device(const AkcImage *image, AkcRunOptions *options) {
    static const char *const names[] = {[AKC_ON_CPU] = "cpu", [AKC_ON_GPU] = "gpu", [AKC_AUTOMATIC] = "auto"};
    const char *word = setting("AKC_DEVICE");
    size_t choice = word ? 0 : (size_t)image->placement;
    while (word && choice < COUNT_OF(names) && strcmp(word, names[choice]) != 0) choice++;
    if (choice == COUNT_OF(names))
        return akc_refusal(STATUS_USAGE, "the choices are auto, cpu and gpu", "unknown device '%s' in AKC_DEVICE",
                           word);
    if (choice == AKC_ON_GPU && image->placement == AKC_ON_CPU)
        return akc_refusal(STATUS_NO_DEVICE, "run on the CPU with AKC_DEVICE=cpu",
                           "the GPU cannot be used: the code was compiled with --device=cpu");
    bool may_choose = image->placement != AKC_ON_CPU && (choice != AKC_AUTOMATIC || akc_gpu_driver_exists());
    options->placement = may_choose ? (AkcPlacement)choice : AKC_ON_CPU;
    return (AkcOutcome){0};
}

static AkcOutcome read_amounts(AkcRunOptions *options) {
    const char *threads = setting("AKC_NUM_THREADS"), *threshold = setting("AKC_GPU_THRESHOLD");
    char *rest;
    if (threads && (strtol(threads, &rest, 10) < 1 || *rest))
        return akc_refusal(STATUS_USAGE, NULL, "AKC_NUM_THREADS must be a whole number from 1 up, not '%s'", threads);
    options->least_saving = threshold ? akc_read_real(threshold, &rest) : AKC_GPU_START_SECONDS;
    if (threshold && (*rest || !isfinite(options->least_saving) || options->least_saving < 0))
        return akc_refusal(STATUS_USAGE, NULL, "AKC_GPU_THRESHOLD must be a number that is not negative, not '%s'",
                           threshold);
    return (AkcOutcome){0};
}

AkcOutcome akc_image_prepare(const AkcImage *image, AkcRunOptions *options) {
    *options = (AkcRunOptions){0};
    if (strcmp(image->version, AKC_VERSION) != 0)
        return akc_refusal(STATUS_USAGE, "link it with the libakcrt.a of that version",
                           "the code was compiled by akc %s, but its runtime is that of %s", image->version,
                           AKC_VERSION);
    AkcOutcome outcome = check_cpu(image);
    if (!outcome.status) outcome = read_device(image, options);
    return outcome.status ? outcome : read_amounts(options);
}

/* There is no command line for a hint to speak of. */
AkcOutcome akc_image_run(const AkcImage *image, AkcEntryFn entry, uint64_t *words, AkcRunOptions options) {
    static const char option[] = "with --device=cpu\n";
    AkcOutcome outcome = akc_run(&image->program, entry, words, options);
    const char *found = outcome.status == STATUS_NO_DEVICE && outcome.message ? strstr(outcome.message, option) : NULL;
    if (!found) return outcome;
    Writer text = {0};
    akc_write_printf(&text, "%.*swith AKC_DEVICE=cpu\n", (int)(found - outcome.message), outcome.message);
    free(outcome.message);
    outcome.message = text.data;
    return outcome;
}

int akc_image_main(const AkcImage *image) {
    akc_take_over_signals();
    akc_expect_program_crashes();
    AkcRunOptions options;
    AkcOutcome outcome = akc_image_prepare(image, &options);
    if (!outcome.status) outcome = akc_image_run(image, image->script, (uint64_t[1]){0}, options);
    if (outcome.message) akc_print_message(outcome.message);
    free(outcome.message);
    return outcome.status;
}
