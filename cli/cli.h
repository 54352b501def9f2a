/* The `akc` command. Its files raise errors through the command's context, and main.c prints them. */
#ifndef AKC_CLI_CLI_H
#define AKC_CLI_CLI_H

#include "api/akc.h"
#include "api/pipeline.h"
#include "api/targets.h"
#include "runtime/console.h"

typedef VEC(const char *) WordList;
typedef enum { DEVICE_AUTO, DEVICE_CPU, DEVICE_GPU } Device;
/* The stages that are for linking. */
typedef enum {
    PRODUCT_NONE,
    PRODUCT_OBJECT,
    PRODUCT_HEADER,
    PRODUCT_SHARED,
    PRODUCT_EXECUTABLE,
    PRODUCT_COUNT
} Product;

/* What the command line asks for. A pointer is NULL, and a number 0, for an option that was not given. */
typedef struct {
    const char *path; /* NULL for standard input */
    VEC(Stage) stages;
    Product binary; /* any but the header */
    bool header;
    Device device;
    const char *entry, *signature, *grid, *block, *output, *print_after, *prefix, *runtime_output;
    WordList arguments, results;
    int arch, cpu_level, threads;
    double rtol, atol;
    double least_saving; /* the seconds that the GPU must promise before --device=auto starts it */
    bool compare, mixes;
    bool help, version, devices;
    bool time, report, fast_math, unchecked, check_races, no_cache;
} Options;

static inline bool is_ahead_of_time(const Options *options) {
    return options->binary || options->header;
}

typedef struct {
    Context cx;
    Options options;
    akc_module *module; /* for a plain request */
    akc_value text;
    Compilation *compilation; /* for any other */
    VEC(EntryArgument) arguments;
    VEC(AkcArray) arrays; /* those loaded from files, then those that the entry returned */
    bool has_run;
    AkcProgram program;
    const RegionFacts *regions; /* NULL unless they have code for both devices, and a report on them is wanted */
    AkcTally *tallies;
    AkcComparison *comparisons;
    AkcGpuTraffic traffic;
    double run_seconds;
    int status;
} Command;

/* ---- option_reader.c */
typedef struct {
    const char *name, *placeholder; /* an option without a placeholder takes no value */
} OptionInfo;

typedef struct {
    Context *cx;
    const char *command; /* as a hint names it */
    const OptionInfo *options;
    int option_count;
    char **rest, **end; /* the words not yet read */
    bool is_past_options;
} OptionReader;

enum { NOT_AN_OPTION = -1 };

/* Gives the next option's place in the table and its value, or NOT_AN_OPTION and a word. Returns false at the end. */
bool read_word(OptionReader *reader, int *id, const char **value);
void describe_option(Text *out, const char *name, const char *placeholder, const char *help);

/* ---- options.c, values.c, help.c */
Options parse_options(Context *cx, int argc, char **argv);
/* Returns the word's position among the choices, or raises an error that lists them. */
int choose_from(Context *cx, WordList choices, const char *word, const char *noun, const char *origin);
void parse_stages(Context *cx, Options *options, const char *list);
/* `origin` is the option or the environment variable, for a message. */
Device parse_device(Context *cx, const char *origin, const char *word);
int parse_thread_count(Context *cx, const char *origin, const char *word);
int parse_arch(Context *cx, const char *word);
int parse_cpu_level(Context *cx, const char *word);
void check_prefix(Context *cx, const char *word);
void check_pass_name(Context *cx, const char *word);
void print_help(Context *cx);
void print_version(Context *cx);

/* ---- devices.c */
void print_devices(Context *cx);
/* The architecture of the GPU code that the command needs, or 0 if it needs none. */
int choose_arch(Context *cx, const Options *options);

AkcPlacement placement_of(const Options *options);
/* Whether the first GPU is only simulated, so that its times mean nothing. */
bool gpu_is_simulated(void);

/* ---- compare.c */
void prepare_comparisons(Command *command);
/* Returns whether the devices agreed. */
bool print_comparisons(Command *command);

/* ---- plain.c */
/* Whether akc.h is enough for it. */
bool is_plain_request(const Options *options);
void serve_plainly(Command *command);

/* ---- compile.c */
void compile_and_act(Command *command);
/* Shows the compilation's notes, and raises its error as the command's own. */
void check_step(Command *command, Status status);

/* ---- products.c, link.c */
extern const char *const product_names[PRODUCT_COUNT];
void emit_products(Command *command);
/* Refuses an output that is the source file. The path may be NULL. */
void protect_source(Context *cx, const Options *options, const char *path);
/* A shared library, or with a NULL soname an executable. */
Bytes link_object(Context *cx, Bytes object, const char *soname);
/* libakcrt.a */
Bytes embedded_runtime(void);

/* ---- arrays.c */
void load_arguments(Command *command);
/* The entry's words: its arguments, with room for its results. */
uint64_t *pack_arguments(Command *command, const Executable *executable);
void save_results(Command *command, const Executable *executable, const uint64_t *words);

/* ---- statistics.c */
/* Appends "1 run" or "2 runs". */
void print_count(Text *out, int64_t count, const char *one, const char *many);
void print_report(Command *command);
double compile_seconds(const Command *command);
void print_timings(Command *command);

/* ---- messages.c */
/* The hint may be NULL. */
_Noreturn void refuse(Context *cx, Status status, const char *hint, const char *format, ...)
    __attribute__((format(printf, 4, 5)));
/* Writes to a file, or to standard output if the path is NULL or "-". */
void write_output(Context *cx, const char *path, const char *text);
void write_bytes(Context *cx, const char *path, Bytes bytes);

/* ---- pairs/: `akc pairs`, given the words that follow those. It returns the exit status. */
int make_pairs(Context *cx, int count, char **words);

/* ---- process.c */
void prepare_process(void);

#endif
