/* A worker's job: from a task to its record. */
#include <stdlib.h>

#include "cli/pairs/pairs.h"

akc_source pair_source(const Pair *pair) {
    return (akc_source){pair->sample.source, strlen(pair->sample.source), "source.py", NULL};
}

static const char *report_of(Arena *arena, const Diag *diag) {
    Text report = {.arena = arena};
    diag_print(&report, diag);
    return text_string(&report);
}

/* The stages go in the pipeline's order, in which each builds on the last. */
static void emit_stages(Context *cx, const Settings *settings, const Pair *pair, Findings *findings) {
    akc_source source = pair_source(pair);
    const char *verify = getenv("AKC_VERIFY");
    Compilation *compilation = compilation_new(&(CompileOptions){
        .frontend = {GOAL_FUNCTIONS, pair->sample.entry, pair->signature, .sources = &source, .source_count = 1},
        .placement = AKC_ON_CPU,
        .arch = settings->arch,
        .cpu_level = settings->cpu_level,
        .verifies = verify && streq(verify, "1"),
    });
    if (!compilation) refuse(cx, STATUS_ERROR, NULL, "MemoryError: out of memory");
    Status status = compilation_read(compilation, NULL);
    for (Stage stage = 0; stage < STAGE_COUNT && status == STATUS_OK; stage++) {
        const char *text;
        if (!emits(settings, stage)) continue;
        status = compilation_emit(compilation, stage, &text);
        if (status == STATUS_OK) findings->ir[stage] = arena_string(&cx->arena, text, strlen(text));
    }
    if (status != STATUS_OK) findings->error = report_of(&cx->arena, compilation_error(compilation));
    compilation_free(compilation);
}

static Outcome outcome_of(Context *cx, const Settings *settings, const Pair *pair, const Findings *findings) {
    Outcome outcome = {format_record(&cx->arena, settings, pair, findings), ""};
    if (findings->error)
        outcome.remark = arena_printf(&cx->arena, "pair %s failed: %.*s\n", pair_id(&cx->arena, pair),
                                      (int)strcspn(findings->error, "\n"), findings->error);
    return outcome;
}

Outcome work_on(Context *cx, const Settings *settings, Task task) {
    Pair pair = pair_of_task(cx, settings, task);
    Findings findings = {0};
    emit_stages(cx, settings, &pair, &findings);
    if (settings->validates) validate(cx, settings, &pair, &findings);
    return outcome_of(cx, settings, &pair, &findings);
}

Outcome give_up_on(Context *cx, const Settings *settings, Task task, const char *report) {
    Pair pair = pair_of_task(cx, settings, task);
    Findings findings = {.error = report};
    if (settings->validates) validate(cx, settings, &pair, &findings);
    return outcome_of(cx, settings, &pair, &findings);
}
