/* A worker's job: from a task to its record. */
#include <stdlib.h>

#include "cli/pairs/pairs.h"

enum { MOST_LENDER_BYTES = 32 << 20 };

akc_source pair_source(const Pair *pair) {
    return (akc_source){pair->sample.source, strlen(pair->sample.source), PAIR_PATH, NULL};
}

SourceList pair_sources(Arena *arena, const Pair *pair) {
    SourceList sources = {0};
    PUSH(arena, sources, pair_source(pair));
    EACH (i, pair->interface.modules) {
        akc_source module = pair->interface.modules.items[i];
        module.length = strlen(module.text);
        PUSH(arena, sources, module);
    }
    return sources;
}

/* The diagnostic's memory goes with its compilation. */
static void note_failure(Arena *arena, const Diag *diag, Findings *findings) {
    Text report = {.arena = arena};
    diag_print(&report, diag);
    findings->error = text_string(&report);
    findings->is_bug = diag->status == STATUS_BUG;
    findings->reason = reason_of(arena, diag);
}

/* The stages go in the pipeline's order, in which each builds on the last. Existing code must be specialised for the
 * sake of its argument types, whatever the stages. */
Findings compile_pair(Context *cx, const Settings *settings, Pair *pair, const char *path) {
    SourceList sources = path ? (SourceList){0} : pair_sources(&cx->arena, pair);
    const char *verify = getenv("AKC_VERIFY");
    Compilation *compilation = compilation_new(&(CompileOptions){
        .frontend = {GOAL_FUNCTIONS, pair->sample.entry, pair->signature, .sources = sources.items,
                     .source_count = sources.count, .interface = pair->path ? &pair->interface : NULL},
        .placement = AKC_ON_CPU,
        .lender = pair->lender,
        .arch = settings->arch,
        .cpu_level = settings->cpu_level,
        .verifies = verify && streq(verify, "1"),
    });
    if (!compilation) refuse(cx, STATUS_ERROR, NULL, "MemoryError: out of memory");
    Findings findings = {0};
    bool needs_types = pair->path && !emits(settings, STAGE_STABLEHLO);
    Status status = compilation_read(compilation, path);
    for (Stage stage = 0; stage < STAGE_COUNT && status == STATUS_OK; stage++) {
        const char *text;
        if (!emits(settings, stage) && !(needs_types && stage == STAGE_SSA)) continue;
        status = compilation_emit(compilation, stage, &text);
        if (status == STATUS_OK) findings.ir[stage] = arena_string(&cx->arena, text, strlen(text));
    }
    if (status != STATUS_OK) note_failure(&cx->arena, compilation_error(compilation), &findings);
    compilation_free(compilation);
    if (status != STATUS_OK || pair->lender->arena.held > MOST_LENDER_BYTES) {
        context_free(pair->lender);
        context_init(pair->lender);
    }
    return findings;
}

static Outcome conclude(Context *cx, const Settings *settings, const Pair *pair, Findings *findings) {
    Arena *arena = &cx->arena;
    if (pair->excuse) return (Outcome){"", skip_remark(arena, pair, pair->excuse)};
    if (settings->validates) validate(cx, settings, pair, findings);
    Outcome outcome = {format_record(arena, settings, pair, findings), ""};
    if (!findings->error) return outcome;
    const char *name = pair->path ? arena_printf(arena, "%s:%u: %s", pair->path, pair->line, pair->sample.entry)
                                  : arena_printf(arena, "pair %s", pair_id(arena, pair));
    outcome.remark =
        arena_printf(arena, "%s failed: %.*s\n", name, (int)strcspn(findings->error, "\n"), findings->error);
    return outcome;
}

Outcome work_on(Context *cx, Context *lender, const Settings *settings, Task task) {
    Pair pair = pair_of_task(cx, settings, task);
    pair.lender = lender;
    Findings findings = {0};
    if (!pair.path)
        findings = compile_pair(cx, settings, &pair, NULL);
    else if (!pair.excuse)
        compile_existing(cx, settings, &pair, &findings);
    return conclude(cx, settings, &pair, &findings);
}

Outcome give_up_on(Context *cx, const Settings *settings, Task task, const char *report) {
    Pair pair = pair_of_task(cx, settings, task);
    return conclude(cx, settings, &pair, &(Findings){.error = report});
}
