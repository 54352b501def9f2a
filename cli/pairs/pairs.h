/* `akc pairs`: functions and their IR, as JSON Lines. docs/pairs.md fixes the format.
 *
 * The first process draws the functions in order and drops repeats. Worker processes compile and run them, so a crash
 * costs one record. The first process writes their records in the order of the draws, whoever finishes first. */
#ifndef AKC_CLI_PAIRS_PAIRS_H
#define AKC_CLI_PAIRS_PAIRS_H

#include <signal.h>
#include <stdio.h>

#include "cli/cli.h"
#include "cli/generator/generator.h"
#include "frontend/fingerprint.h"
#include "frontend/interface.h"

/* ---- settings.c, files.c */

typedef VEC(Stage) StageList;

typedef struct {
    WordList files; /* of existing code */
    bool generates;
    SampleRequest request;
    uint64_t count;
    uint64_t shard, shard_count; /* from 0 */
    StageList stages;
    int arch, cpu_level, jobs;
    Device device;
    bool validates, resumes, help;
    const char *output; /* NULL for standard output */
} Settings;

Settings read_settings(Context *cx, int count, char **words);
void print_pairs_help(Context *cx);
bool emits(const Settings *settings, Stage stage);
WordList find_files(Context *cx, WordList words);

/* ---- supply.c */

/* All that a worker needs to find a function again. */
typedef struct {
    uint64_t index; /* among the generator's samples, or its file's functions */
    int file;
} Task;

typedef struct {
    Task task;
    Sample sample; /* an extent of -1 is known only at run time */
    Fingerprint fingerprint;
    const char *signature; /* as --sig takes it, or NULL if the source gives the types */
    Context *lender;       /* in a worker: it has the library, as far as earlier pairs have read it */

    /* The rest is for existing code. */
    const char *path, *file_text;
    unsigned line;
    int function_count;  /* of its file */
    Interface interface; /* once it is compiled */
    const char *excuse;  /* why it gives no record, or NULL */
} Pair;

typedef struct {
    uint64_t *keys;
    size_t count, capacity;
} KeySet;

typedef struct {
    const Settings *settings;
    Task next;
    uint64_t position; /* of the next pair, among those of all shards */
    KeySet seen;       /* the outlines of generated functions */
    Map places;        /* of existing ones, by their meanings */
    int repeats;       /* in a row */
    bool has_run_dry;
} Supply;

/* One is unwanted if it is generated again, or belongs to another shard. */
typedef enum { DRAW_WANTED, DRAW_UNWANTED, DRAW_END } Draw;

/* The pair is in the context's memory. */
Draw supply_next(Supply *supply, Context *cx, Pair *pair);
/* How far along the pairs before the last `pending` of this shard are, from 0 to 1. */
double supply_fraction(const Supply *supply, uint64_t pending);
void supply_free(Supply *supply);
Pair pair_of_task(Context *cx, const Settings *settings, Task task);

/* ---- product.c, validate.c */

/* A text is NULL if it was not asked for, or could not be made. */
typedef struct {
    const char *ir[STAGE_COUNT];
    const char *inputs, *outputs, *changed; /* JSON */
    const char *error;                      /* the first failure's report */
    const char *reason;                     /* a compiler's failure in one line */
    bool is_bug;
} Findings;

typedef struct {
    const char *record; /* a whole line, or "" */
    const char *remark; /* whole lines for standard error, or "" */
} Outcome;

Outcome work_on(Context *cx, Context *lender, const Settings *settings, Task task);
/* For a task that its worker did not survive. */
Outcome give_up_on(Context *cx, const Settings *settings, Task task, const char *report);

/* The name that the IR and the errors give a record's source. */
#define PAIR_PATH "source.py"
akc_source pair_source(const Pair *pair);
typedef VEC(akc_source) SourceList;
/* Its own, then the modules that it imports. */
SourceList pair_sources(Arena *arena, const Pair *pair);
/* With a path, it compiles the pair's entry in that file. */
Findings compile_pair(Context *cx, const Settings *settings, Pair *pair, const char *path);
void validate(Context *cx, const Settings *settings, const Pair *pair, Findings *findings);

/* ---- existing.c */

Pair existing_pair(Context *cx, const Settings *settings, Task task);
/* Gives the pair its arguments, or an excuse. */
void compile_existing(Context *cx, const Settings *settings, Pair *pair, Findings *findings);
/* Gives a copy of the pair's sample whole shapes and values. Returns why it cannot, or NULL. */
const char *make_up_inputs(Arena *arena, const Pair *pair, Sample *sample);
const char *reason_of(Arena *arena, const Diag *diag);
const char *skip_remark(Arena *arena, const Pair *pair, const char *reason);

/* ---- record.c, json.c */

const char *pair_id(Arena *arena, const Pair *pair);
const char *format_record(Arena *arena, const Settings *settings, const Pair *pair, const Findings *findings);
/* Whether a whole line is the record that these settings give that pair. */
bool is_record_of(Arena *arena, const Settings *settings, const Pair *pair, const char *line);
/* Whether a torn line could be the start of this record. */
bool starts_record(const char *torn, const char *record);
/* Where a field's value starts in a record, or NULL. */
const char *record_field(const char *line, const char *name);

/* A byte that is not UTF-8 becomes U+FFFD. NULL is null. */
void json_string(Text *out, const char *text);
void json_integers(Text *out, const int64_t *numbers, int count);
/* Writes the members "dtype", "shape" and "data" of a number or an array. */
void json_tensor(Text *out, const akc_value *value);
const char *dtype_name(akc_dtype dtype);
size_t dtype_size(akc_dtype dtype);

/* ---- output.c */

typedef struct {
    Context *cx;
    const char *path; /* NULL for standard output */
    int descriptor;
    bool is_regular;
    off_t length;   /* of the whole records so far */
    FILE *old;      /* with --resume, until all that the file held is accounted for */
    char *old_line; /* the first that is not */
    size_t old_capacity;
    ssize_t old_length; /* or -1 at the end */
    uint64_t old_number;
} Output;

void output_open(Output *output, Context *cx, const Settings *settings);
/* The next whole line that the file held before, or NULL. */
const char *output_old_record(const Output *output);
void output_keep_old_record(Output *output);
_Noreturn void output_refuse_resume(const Output *output);
/* Returns false if the reader has gone, or the run was interrupted. */
bool output_append(Output *output, const char *record);
/* After the last record. */
void output_finish(Output *output);
void output_close(Output *output);

/* ---- workers.c */

typedef struct Workers Workers;
/* Receives what became of the task that was submitted under this number. */
typedef void Receiver(void *context, uint64_t number, Outcome outcome);

Workers *workers_new(Context *cx, const Settings *settings);
bool workers_have_room(const Workers *workers);
void workers_submit(Workers *workers, uint64_t number, Task task);
/* Waits for some outcomes, a signal, or a fraction of a second. */
void workers_collect(Workers *workers, Receiver *receive, void *context);
void workers_stop(Workers *workers);

/* ---- summary.c */

typedef struct {
    const char *name;
    uint64_t count;
} Tally;

typedef struct {
    Map by_name;
    VEC(Tally *) all;
} Tallies;

typedef struct {
    Arena *arena;
    Tallies categories, sizes, ops;
    uint64_t records, resumed, failed, skipped;
    double start, last_drawn;
    bool has_terminal, is_bar_shown;
} Summary;

Summary summary_new(Arena *arena, const Settings *settings);
void count_record(Summary *summary, const char *record);
void show_progress(Summary *summary, double fraction);
/* Takes the progress bar away first. */
void show_remark(Summary *summary, const char *remark);
void print_summary(Summary *summary, const Settings *settings);

/* ---- run.c */

/* Set by Ctrl-C, and by a request to terminate. */
extern volatile sig_atomic_t is_interrupted;

/* Runs `work` with a context that lasts only that long, and passes its error on to `outer`. */
void with_new_context(Context *outer, void (*work)(Context *cx, void *data), void *data);

#endif
