/* The requests that need the pipeline itself: compile the file, then print its stages, link it or run it. */
#include <stdlib.h>

#include "cli/cli.h"

void check_step(Command *command, Status status) {
    akc_print_message(compilation_take_notes(command->compilation));
    if (status == STATUS_OK) return;
    command->cx.diag = *compilation_error(command->compilation);
    diag_raise(&command->cx);
}

static FrontendOptions frontend_options(Command *command) {
    const Options *options = &command->options;
    bool exports = is_ahead_of_time(options) && options->binary != PRODUCT_EXECUTABLE;
    return (FrontendOptions){
        .goal = options->stages.count || exports ? GOAL_FUNCTIONS
                : options->entry                 ? GOAL_CALL
                                                 : GOAL_SCRIPT,
        .entry = options->entry,
        .signature = options->signature,
        .arguments = command->arguments.items,
        .argument_count = command->arguments.count,
        .grid = options->grid,
        .block = options->block,
        .kept_results = options->results.count,
        .exports = exports ? NEW(&command->cx.arena, Exports) : NULL,
        .fast_math = options->fast_math,
        .unchecked = options->unchecked,
        .checks_races = options->check_races,
    };
}

static void start_compilation(Command *command) {
    const Options *options = &command->options;
    const char *verify = getenv("AKC_VERIFY");
    command->compilation = compilation_new(&(CompileOptions){
        .frontend = frontend_options(command),
        .placement = placement_of(options),
        .least_saving = options->least_saving,
        .arch = choose_arch(&command->cx, options),
        .cpu_level = options->cpu_level,
        .is_ahead_of_time = is_ahead_of_time(options),
        .verifies = verify && streq(verify, "1"),
        .keeps_report = options->report,
        .skips_cache = options->no_cache,
        .print_after = options->print_after,
        .print = akc_print_plain,
    });
    if (!command->compilation) refuse(&command->cx, STATUS_ERROR, NULL, "MemoryError: out of memory");
    check_step(command, compilation_read(command->compilation, options->path));
}

/* Standard output gets each stage as it is ready. A file gets all of them or none. */
static void emit_stages(Command *command) {
    const Options *options = &command->options;
    protect_source(&command->cx, options, options->output);
    Text out = {.arena = &command->cx.arena};
    EACH (i, options->stages) {
        Stage stage = options->stages.items[i];
        const char *text = NULL;
        check_step(command, compilation_emit(command->compilation, stage, &text));
        if (options->stages.count > 1) text_printf(&out, "%s==> %s <==\n", i ? "\n" : "", stage_name(stage));
        text_puts(&out, text);
        if (options->output && i + 1 < options->stages.count) continue;
        write_output(&command->cx, options->output, text_string(&out));
        out = (Text){.arena = out.arena};
    }
}

static AkcRunOptions prepare_run(Command *command, const Executable *executable) {
    const Options *options = &command->options;
    command->program = executable->program;
    if (options->compare || options->report)
        check_step(command, compilation_describe_regions(command->compilation, &command->regions));
    if (options->compare) prepare_comparisons(command);
    if (command->regions) command->tallies = NEW_ARRAY(&command->cx.arena, AkcTally, command->program.region_count);
    return (AkcRunOptions){.threads = options->threads,
                           .placement = placement_of(options),
                           .compiler = executable->compiler,
                           .least_saving = options->least_saving,
                           .mixes = options->mixes,
                           .comparisons = command->comparisons,
                           .tallies = command->tallies};
}

static void run_program(Command *command) {
    Executable executable;
    check_step(command, compilation_build(command->compilation, &executable));
    uint64_t *words = pack_arguments(command, &executable);
    AkcRunOptions how = prepare_run(command, &executable);
    akc_expect_program_crashes();
    double compiled = compile_seconds(command), start = monotonic_seconds();
    AkcOutcome outcome = akc_run(&executable.program, executable.entry, words, how);
    command->run_seconds = monotonic_seconds() - start - (compile_seconds(command) - compiled);
    command->has_run = true;
    command->traffic = outcome.traffic;
    command->status = outcome.status;
    if (outcome.message) akc_print_message(outcome.message);
    free(outcome.message);
    if (command->options.compare && !print_comparisons(command) && command->status == STATUS_OK)
        command->status = STATUS_ERROR;
    if (outcome.has_returned) save_results(command, &executable, words);
}

void compile_and_act(Command *command) {
    load_arguments(command);
    start_compilation(command);
    if (is_ahead_of_time(&command->options))
        emit_products(command);
    else if (command->options.stages.count)
        emit_stages(command);
    else
        run_program(command);
    if (command->options.report) print_report(command);
    if (command->options.time) print_timings(command);
}
