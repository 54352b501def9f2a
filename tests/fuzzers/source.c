/* A libFuzzer target: from the bytes of a source file to SSA that is verified after the front end and each shared pass.
 *
 * An input is a script, or, if it starts with "# emit", a file of functions as --emit takes it. It may be refused.
 * An internal error, or an error in the program that names no line, is a finding. */
#include <stdio.h>
#include <stdlib.h>

#include "api/compilation.h"
#include "frontend/parse.h"
#include "ir/passes/passes.h"

/* Imports look beside the file, and nothing can be inside a device. */
static const char path[] = "/dev/null/fuzzed.py";
static const char emit_mark[] = "# emit";

typedef struct {
    Context cx;
    const char *bytes;
    size_t length;
    bool has_source;
} Run;

static void verify(PassObserver *observer, Module *module, const char *pass) {
    (void)observer;
    module_verify(module, pass);
}

static void compile(void *data) {
    Run *run = data;
    const Source *source = source_decode(&run->cx, path, run->bytes, run->length);
    run->has_source = true;
    bool emits = strncmp(source->text, emit_mark, strlen(emit_mark)) == 0;
    Module *module =
        specialise(&run->cx, source, &(FrontendOptions){.goal = emits ? GOAL_FUNCTIONS : GOAL_SCRIPT}).module;
    module_verify(module, "specialise");
    module->targets_gpu = emits;
    run_passes(module, shared_passes, &(PassObserver){verify});
}

static bool is_finding(const Run *run) {
    const Diag *diag = &run->cx.diag;
    return diag->status == STATUS_BUG || (run->has_source && diag->kind && !diag->loc.span.source);
}

static void compile_or_refuse(void *data) {
    Run *run = data;
    if (context_try(&run->cx, compile, run)) return;
    Arena arena = {0};
    Text message = {.arena = &arena};
    diag_print(&message, &run->cx.diag);
    if (is_finding(run)) {
        fputs(text_string(&message), stderr);
        abort();
    }
    arena_free(&arena);
}

/* The specialiser leaves most frames by longjmp, and each time the sanitiser would sweep its record of frames. */
const char *__asan_default_options(void) { /* NOLINT(bugprone-reserved-identifier) */
    return "detect_stack_use_after_return=0";
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    Run run = {.bytes = (const char *)data, .length = size};
    context_init(&run.cx);
    run_on_large_stack(compile_or_refuse, &run);
    context_free(&run.cx);
    return 0;
}
