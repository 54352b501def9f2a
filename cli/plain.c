/* Running a script and printing a stage, through akc.h as any other program would. What looks inside a compilation
 * needs more than that interface promises, and is in compile.c. */
#include <errno.h>
#include <stdlib.h>

#include "cli/cli.h"

bool is_plain_request(const Options *options) {
    bool looks_inside = options->compare || options->report || options->time || options->print_after || options->mixes;
    if (looks_inside || options->cpu_level || is_ahead_of_time(options)) return false;
    return options->stages.count ? options->stages.count == 1 : !options->entry;
}

static void print_note(void *unused, const char *text) {
    (void)unused;
    akc_print_message(text);
}

static int expect_crashes(void *unused, akc_event event) {
    (void)unused;
    if (event == AKC_WILL_RUN_LONG) akc_expect_program_crashes();
    return 0;
}

static akc_status open_module(Command *command) {
    static const akc_device devices[] = {[DEVICE_AUTO] = AKC_AUTO, [DEVICE_CPU] = AKC_CPU, [DEVICE_GPU] = AKC_GPU};
    Context *cx = &command->cx;
    const Options *options = &command->options;
    akc_options settings = {.size = sizeof settings,
                            .device = devices[options->device],
                            .flags =
                                (options->fast_math ? AKC_FAST_MATH : 0) | (options->unchecked ? AKC_UNCHECKED : 0) |
                                (options->check_races ? AKC_CHECK_RACES : 0) | (options->no_cache ? AKC_NO_CACHE : 0),
                            .arch = choose_arch(cx, options),
                            .threads = options->threads,
                            .note = print_note};
    const char *path = options->path ? options->path : "<stdin>";
    Text text = {.arena = &cx->arena};
    if (!file_read(options->path, &text)) refuse(cx, STATUS_USAGE, NULL, "cannot read '%s': %s", path, strerror(errno));
    unsetenv("AKC_DEVICE"); /* it has been read, and must not overrule --device=auto */
    return akc_compile(&(akc_source){text_string(&text), text.length, path, NULL}, 1, &settings, &command->module);
}

static akc_status print_stage(Command *command, akc_function *function) {
    const Options *options = &command->options;
    protect_source(&command->cx, options, options->output);
    akc_status status = akc_emit(function, stage_name(options->stages.items[0]), options->signature, &command->text);
    if (status == AKC_OK) write_output(&command->cx, options->output, command->text.as.string.text);
    return status;
}

void serve_plainly(Command *command) {
    akc_function *function = NULL;
    akc_call_options how = {.size = sizeof how, .notify = expect_crashes};
    akc_status status = open_module(command);
    if (status == AKC_OK) status = akc_lookup(command->module, command->options.entry, &function);
    if (status == AKC_OK)
        status =
            command->options.stages.count ? print_stage(command, function) : akc_call(function, NULL, 0, &how, NULL);
    if (status == AKC_OK) return;
    akc_print_message(akc_last_error()->report);
    command->status = akc_last_error()->exit_status;
}
