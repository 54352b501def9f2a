/* The command line of `akc pairs`. */
#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>

#include "cli/pairs/pairs.h"

enum { DEFAULT_CPU_LEVEL = 3, MOST_JOBS = 512 };

#define SECTION(title)

typedef enum {
#define OPTION(id, name, placeholder, help) OPT_##id,
#include "cli/pairs/options.def"
#undef OPTION
    OPTION_COUNT
} OptionId;

static const OptionInfo option_info[OPTION_COUNT] = {
#define OPTION(id, name, placeholder, help) {name, placeholder},
#include "cli/pairs/options.def"
#undef OPTION
};

#undef SECTION

/* ---- Values */

static bool read_whole_number(const char **text, uint64_t *number) {
    if (!isdigit((unsigned char)**text)) return false;
    errno = 0;
    *number = strtoull(*text, (char **)text, 10);
    return errno == 0;
}

static uint64_t parse_whole_number(Context *cx, const char *option, const char *word) {
    const char *rest = word;
    uint64_t number;
    if (!read_whole_number(&rest, &number) || *rest)
        refuse(cx, STATUS_USAGE, NULL, "%s must be a whole number from 0 to 2**64 - 1, not '%s'", option, word);
    return number;
}

static void parse_shard(Context *cx, Settings *settings, const char *word) {
    const char *rest = word;
    uint64_t shard, count;
    bool has_slash = read_whole_number(&rest, &shard) && *rest == '/';
    rest += has_slash;
    if (!has_slash || !read_whole_number(&rest, &count) || *rest || !count || shard > count)
        refuse(cx, STATUS_USAGE, "the four shards of a set are 1/4, 2/4, 3/4 and 4/4",
               "--shard must be K/N, with N from 1 up and K at most N, not '%s'", word);
    settings->shard = (shard ? shard : count) - 1;
    settings->shard_count = count;
}

static void add_stages(Context *cx, Settings *settings, const char *list) {
    Options parsed = {0};
    parse_stages(cx, &parsed, list);
    if (is_ahead_of_time(&parsed))
        refuse(cx, STATUS_USAGE, NULL, "akc pairs takes stages of the compiler, and --emit=%s is for linking",
               product_names[parsed.binary ? parsed.binary : PRODUCT_HEADER]);
    EACH (i, parsed.stages)
        if (!emits(settings, parsed.stages.items[i])) PUSH(&cx->arena, settings->stages, parsed.stages.items[i]);
}

static SampleDialect parse_dialect(Context *cx, const char *word) {
    WordList names = {0};
    for (SampleDialect each = 0; each < SAMPLE_DIALECT_COUNT; each++)
        PUSH(&cx->arena, names, sample_dialect_name(each));
    return (SampleDialect)choose_from(cx, names, word, "dialect", "--dialect");
}

static SampleSize parse_size(Context *cx, const char *word) {
    WordList names = {0};
    for (SampleSize each = SAMPLE_SMALL; each < SAMPLE_SIZE_COUNT; each++)
        PUSH(&cx->arena, names, sample_size_name(each));
    return (SampleSize)(SAMPLE_SMALL + choose_from(cx, names, word, "size", "--size"));
}

static WordList categories_of(Context *cx, SampleDialect dialect) {
    WordList names = {0};
    for (int i = 0; sample_category(dialect, i); i++) PUSH(&cx->arena, names, sample_category(dialect, i));
    return names;
}

static Device parse_fixed_device(Context *cx, const char *word) {
    const char *names[] = {"cpu", "gpu"};
    return choose_from(cx, (WordList){names, COUNT_OF(names), 0}, word, "device", "--device") ? DEVICE_GPU : DEVICE_CPU;
}

static void set_option(Context *cx, Settings *settings, OptionId id, const char *value) {
    switch (id) {
    case OPT_COUNT: settings->count = parse_whole_number(cx, "--count", value); break;
    case OPT_SEED: settings->request.seed = parse_whole_number(cx, "--seed", value); break;
    case OPT_DIALECT: settings->request.dialect = parse_dialect(cx, value); break;
    case OPT_CATEGORY: settings->request.category = value; break;
    case OPT_SIZE: settings->request.size = parse_size(cx, value); break;
    case OPT_EMIT: add_stages(cx, settings, value); break;
    case OPT_ARCH: settings->arch = parse_arch(cx, value); break;
    case OPT_CPU: settings->cpu_level = parse_cpu_level(cx, value); break;
    case OPT_VALIDATE: settings->validates = true; break;
    case OPT_DEVICE: settings->device = parse_fixed_device(cx, value); break;
    case OPT_OUTPUT: settings->output = streq(value, "-") ? NULL : value; break;
    case OPT_RESUME: settings->resumes = true; break;
    case OPT_JOBS: settings->jobs = parse_thread_count(cx, "--jobs", value); break;
    case OPT_SHARD: parse_shard(cx, settings, value); break;
    case OPT_HELP: settings->help = true; break;
    case OPTION_COUNT: break;
    }
}

/* ---- Combinations */

bool emits(const Settings *settings, Stage stage) {
    EACH (i, settings->stages)
        if (settings->stages.items[i] == stage) return true;
    return false;
}

static SampleDialect usual_dialect(const Settings *settings) {
    if (emits(settings, STAGE_STABLEHLO)) return SAMPLE_JAX;
    return emits(settings, STAGE_PTX) || emits(settings, STAGE_LLVM_GPU) ? SAMPLE_CUDA : SAMPLE_NUMBA;
}

static void settle_generator(Context *cx, Settings *settings, const bool *given) {
    SampleRequest *request = &settings->request;
    if (!given[OPT_COUNT])
        refuse(cx, STATUS_USAGE, "try akc pairs --count=10 --dialect=cuda --emit=ptx, or see akc pairs --help",
               "akc pairs needs --count, or files to take its functions from");
    if (!given[OPT_DIALECT]) request->dialect = usual_dialect(settings);
    if (emits(settings, STAGE_STABLEHLO) && request->dialect != SAMPLE_JAX && request->dialect != SAMPLE_NUMPY)
        refuse(cx, STATUS_USAGE, "use --dialect=jax or --dialect=numpy",
               "--emit=stablehlo is for pure array functions, which --dialect=%s does not make",
               sample_dialect_name(request->dialect));
    if (request->category)
        choose_from(cx, categories_of(cx, request->dialect), request->category, "category",
                    arena_printf(&cx->arena, "the dialect %s", sample_dialect_name(request->dialect)));
}

static void settle_files(Context *cx, Settings *settings, const bool *given) {
    const OptionId of_generator[] = {OPT_COUNT, OPT_SEED, OPT_DIALECT, OPT_CATEGORY, OPT_SIZE};
    for (int i = 0; i < COUNT_OF(of_generator); i++)
        if (given[of_generator[i]])
            refuse(cx, STATUS_USAGE, "to write the records to a file, use -o",
                   "%s is for generated functions, but '%s' asks for existing ones", option_info[of_generator[i]].name,
                   settings->files.items[0]);
    settings->files = find_files(cx, settings->files);
    EACH (i, settings->files) protect_source(cx, &(Options){.path = settings->files.items[i]}, settings->output);
}

Settings read_settings(Context *cx, int count, char **words) {
    Settings settings = {.shard_count = 1, .arch = DEFAULT_ARCH, .cpu_level = DEFAULT_CPU_LEVEL, .device = DEVICE_CPU};
    OptionReader reader = {cx, "akc pairs", option_info, OPTION_COUNT, .rest = words, .end = words + count};
    bool given[OPTION_COUNT] = {0};
    const char *value;
    for (int id; read_word(&reader, &id, &value);) {
        if (id == NOT_AN_OPTION) {
            PUSH(&cx->arena, settings.files, value);
        } else {
            given[id] = true;
            set_option(cx, &settings, (OptionId)id, value);
        }
    }
    if (settings.help) return settings;
    if (given[OPT_DEVICE] && !settings.validates)
        refuse(cx, STATUS_USAGE, "no stage needs a device", "--device needs --validate");
    if (settings.resumes && !settings.output)
        refuse(cx, STATUS_USAGE, "name the file to go on with", "--resume needs -o");
    if (!settings.stages.count) PUSH(&cx->arena, settings.stages, STAGE_SSA);
    if (!settings.jobs) settings.jobs = akc_default_thread_count();
    if (settings.jobs > MOST_JOBS) settings.jobs = MOST_JOBS;
    settings.generates = !settings.files.count;
    (settings.generates ? settle_generator : settle_files)(cx, &settings, given);
    return settings;
}

/* ---- --help */

static const char synopsis[] =
    "akc pairs writes Python functions with their IR, one JSON object a line.\n"
    "\n"
    "usage: akc pairs --count=N [--seed=S] [--dialect=NAME] [--emit=STAGE[,STAGE]] [-o FILE] [OPTION]...\n"
    "       akc pairs FILE_OR_DIR... [--emit=STAGE[,STAGE]] [-o FILE] [OPTION]...\n"
    "\n"
    "The first form generates the functions, and the second takes them from existing code.\n";

void print_pairs_help(Context *cx) {
    Text out = {.arena = &cx->arena};
    text_puts(&out, synopsis);
#define SECTION(title) text_puts(&out, "\n" title ":\n");
#define OPTION(id, name, placeholder, help) describe_option(&out, name, placeholder, help);
#include "cli/pairs/options.def"
#undef OPTION
#undef SECTION
    text_puts(&out, "\nStages:");
    for (Stage stage = 0; stage < STAGE_COUNT; stage++) text_printf(&out, " %s", stage_name(stage));
    text_puts(&out, "\n\nDialects and their categories:\n");
    for (SampleDialect dialect = 0; dialect < SAMPLE_DIALECT_COUNT; dialect++) {
        WordList categories = categories_of(cx, dialect);
        text_printf(&out, "  %-6s", sample_dialect_name(dialect));
        EACH (i, categories) text_printf(&out, " %s", categories.items[i]);
        text_puts(&out, "\n");
    }
    text_puts(&out,
              "\nExit status: 0 success, 1 a pair failed or the run stopped early, 2 wrong usage, 3 missing device.\n");
    write_output(cx, NULL, text_string(&out));
}
