/* Reads the command line, and refuses options that make no sense together. */
#include <math.h>
#include <stdlib.h>
#include <unistd.h>

#include "cli/cli.h"
#include "runtime/image.h"

#define SECTION(title)

typedef enum {
#define OPTION(id, name, placeholder, help) OPT_##id,
#include "cli/options.def"
#undef OPTION
    OPT_COUNT
} OptionId;

static const OptionInfo option_info[OPT_COUNT] = {
#define OPTION(id, name, placeholder, help) {name, placeholder},
#include "cli/options.def"
#undef OPTION
};

typedef struct {
    Context *cx;
    Options options;
    bool given[OPT_COUNT];
    const char *file;
} Parser;

static double parse_amount(Context *cx, const char *origin, const char *word) {
    char *end;
    double amount = strtod(word, &end);
    if (*end || !isfinite(amount) || amount < 0)
        refuse(cx, STATUS_USAGE, NULL, "%s must be a number that is not negative, not '%s'", origin, word);
    return amount;
}

static void set_option(Context *cx, Options *options, OptionId id, const char *value) {
    switch (id) {
    case OPT_DEVICE: options->device = parse_device(cx, "--device", value); break;
    case OPT_THREADS: options->threads = parse_thread_count(cx, "--threads", value); break;
    case OPT_COMPARE: options->compare = true; break;
    case OPT_RTOL: options->rtol = parse_amount(cx, "--rtol", value); break;
    case OPT_ATOL: options->atol = parse_amount(cx, "--atol", value); break;
    case OPT_ENTRY: options->entry = value; break;
    case OPT_ARG: PUSH(&cx->arena, options->arguments, value); break;
    case OPT_GRID: options->grid = value; break;
    case OPT_BLOCK: options->block = value; break;
    case OPT_OUT: PUSH(&cx->arena, options->results, value); break;
    case OPT_EMIT: parse_stages(cx, options, value); break;
    case OPT_OUTPUT: options->output = value; break;
    case OPT_SIG: options->signature = value; break;
    case OPT_ARCH: options->arch = parse_arch(cx, value); break;
    case OPT_CPU: options->cpu_level = parse_cpu_level(cx, value); break;
    case OPT_PREFIX: check_prefix(cx, options->prefix = value); break;
    case OPT_SAVE_RUNTIME: options->runtime_output = value; break;
    case OPT_PRINT_AFTER: check_pass_name(cx, options->print_after = value); break;
    case OPT_REPORT: options->report = true; break;
    case OPT_TIME: options->time = true; break;
    case OPT_FAST_MATH: options->fast_math = true; break;
    case OPT_UNCHECKED: options->unchecked = true; break;
    case OPT_CHECK_RACES: options->check_races = true; break;
    case OPT_DEVICES: options->devices = true; break;
    case OPT_VERSION: options->version = true; break;
    case OPT_HELP: options->help = true; break;
    case OPT_NO_CACHE: options->no_cache = true; break;
    case OPT_RUN:
    case OPT_COUNT: break;
    }
}

static void read_file_name(Parser *p, const char *word) {
    if (!p->file && streq(word, "pairs") && access(word, F_OK) != 0)
        refuse(p->cx, STATUS_USAGE, "write akc pairs, and then its options", "'pairs' must be the first word");
    if (p->file)
        refuse(p->cx, STATUS_USAGE, "to pass values to a function, use --entry and --arg",
               "expected one file, but got '%s' and '%s'", p->file, word);
    p->file = word;
    p->options.path = streq(word, "-") ? NULL : word;
}

static void require(const Parser *p, OptionId id, OptionId needed, const char *hint) {
    if (p->given[id] && !p->given[needed])
        refuse(p->cx, STATUS_USAGE, hint, "%s needs %s", option_info[id].name, option_info[needed].name);
}

static void forbid_with_emit(const Parser *p, OptionId id, const char *hint) {
    if (p->given[id] && p->given[OPT_EMIT])
        refuse(p->cx, STATUS_USAGE, hint, "%s cannot be used with --emit, which runs nothing", option_info[id].name);
}

static void check_products(const Parser *p) {
    const Options *options = &p->options;
    const char *name = product_names[options->binary ? options->binary : PRODUCT_HEADER];
    if (options->stages.count)
        refuse(p->cx, STATUS_USAGE, "run akc once for each", "--emit cannot make both %s and %s", name,
               stage_name(options->stages.items[0]));
    if (p->given[OPT_THREADS])
        refuse(p->cx, STATUS_USAGE, "set AKC_NUM_THREADS when it runs", "--threads cannot be used with --emit=%s",
               name);
    if (options->binary == PRODUCT_EXECUTABLE && (options->header || options->entry || options->signature))
        refuse(p->cx, STATUS_USAGE, "for functions, use --emit=obj or --emit=shared",
               "--emit=exe compiles the whole script, so it takes no %s",
               options->header  ? "header"
               : options->entry ? "--entry"
                                : "--sig");
}

static void check_combination(const Parser *p) {
    if (is_ahead_of_time(&p->options)) check_products(p);
    if (p->options.prefix && (!is_ahead_of_time(&p->options) || p->options.binary == PRODUCT_EXECUTABLE))
        refuse(p->cx, STATUS_USAGE, NULL, "--prefix needs --emit=obj, header or shared");
    require(p, OPT_CPU, OPT_EMIT, "a program that akc runs is compiled for this machine");
    forbid_with_emit(p, OPT_RUN, "--print-after=all shows the IR of a program as it is run");
    forbid_with_emit(p, OPT_ARG, "give the arguments' types with --sig");
    forbid_with_emit(p, OPT_OUT, "to write the stage to a file, use -o");
    forbid_with_emit(p, OPT_GRID, NULL);
    forbid_with_emit(p, OPT_BLOCK, NULL);
    forbid_with_emit(p, OPT_COMPARE, NULL);
    if (p->options.compare && p->options.device == DEVICE_CPU)
        refuse(p->cx, STATUS_USAGE, "leave --device out", "--compare needs both devices, not --device=cpu");
    require(p, OPT_RTOL, OPT_COMPARE, NULL);
    require(p, OPT_ATOL, OPT_COMPARE, NULL);
    forbid_with_emit(p, OPT_CHECK_RACES, NULL);
    if (p->options.check_races && (p->options.device == DEVICE_GPU || p->options.compare))
        refuse(p->cx, STATUS_USAGE, "leave out --device=gpu and --compare", "--check-races runs on the CPU");
    require(p, OPT_OUTPUT, OPT_EMIT, "to save a function's results, use --entry and --out");
    require(p, OPT_SIG, OPT_EMIT, "a function that is run takes its types from --arg");
    const OptionId of_a_call[] = {OPT_ARG, OPT_OUT, OPT_GRID, OPT_BLOCK};
    for (int i = 0; i < COUNT_OF(of_a_call); i++) require(p, of_a_call[i], OPT_ENTRY, "name the function to run");
    require(p, OPT_BLOCK, OPT_GRID, NULL);
}

static void read_environment(Parser *p) {
    const char *device = getenv("AKC_DEVICE"), *threads = getenv("AKC_NUM_THREADS");
    if (device && *device && !p->given[OPT_DEVICE]) p->options.device = parse_device(p->cx, "AKC_DEVICE", device);
    if (threads && *threads && !p->given[OPT_THREADS])
        p->options.threads = parse_thread_count(p->cx, "AKC_NUM_THREADS", threads);
    const char *threshold = getenv("AKC_GPU_THRESHOLD");
    p->options.least_saving =
        threshold && *threshold ? parse_amount(p->cx, "AKC_GPU_THRESHOLD", threshold) : AKC_GPU_START_SECONDS;
    const char *place = getenv("AKC_PLACE");
    p->options.mixes = place && streq(place, "mixed");
    if (p->options.mixes) p->options.least_saving = 0;
}

Options parse_options(Context *cx, int argc, char **argv) {
    Parser p = {.cx = cx};
    OptionReader reader = {cx, "akc", option_info, OPT_COUNT, .rest = argv + 1, .end = argv + argc};
    const char *value;
    for (int id; read_word(&reader, &id, &value);) {
        if (id == NOT_AN_OPTION) {
            read_file_name(&p, value);
        } else {
            p.given[id] = true;
            set_option(cx, &p.options, (OptionId)id, value);
        }
    }
    if (p.options.help || p.options.version || p.options.devices || p.options.runtime_output) return p.options;
    check_combination(&p);
    if (!is_ahead_of_time(&p.options)) read_environment(&p); /* the output reads it when it runs */
    if (p.options.check_races) p.options.device = DEVICE_CPU;
    if (!p.file && isatty(STDIN_FILENO))
        akc_print_message("akc: note: reading the program from the terminal; end it with Ctrl-D, or see akc --help\n");
    return p.options;
}
