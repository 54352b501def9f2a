/* Specialises a whole program, starting again whenever something is learnt that earlier code should have known. */
#include <errno.h>
#include <stdio.h>

#include "frontend/parse.h"
#include "frontend/specialiser.h"
#include "support/unicode.h"

bool file_read(const char *path, Text *bytes) {
    FILE *file = path ? fopen(path, "rb") : stdin;
    if (!file) return false;
    enum { LARGEST = 65 << 20 }; /* past what source_decode takes, which says so */
    char block[1 << 14];
    while (bytes->length < LARGEST && !feof(file) && !ferror(file))
        text_append(bytes, block, fread(block, 1, sizeof block, file));
    int error = ferror(file) ? errno : 0;
    if (path) fclose(file);
    errno = error;
    return !error;
}

Source *source_read(Context *cx, const char *path) {
    Text bytes = {.arena = &cx->arena};
    if (!file_read(path, &bytes)) return NULL;
    return source_decode(cx, path ? path : "<stdin>", text_string(&bytes), bytes.length);
}

typedef struct {
    Specialiser *s;
    Program program;
} Job;

static Term *run_program(Specialiser *s, void *data) {
    Job *job = data;
    Term *passed = s->options->boundary ? receive_call(s) : NULL;
    run_user_module(s, s->user_modules.items[0]);
    if (passed)
        answer_call(s, passed, &job->program);
    else if (s->options->goal != GOAL_SCRIPT)
        build_entries(s, &job->program);
    if (!region_ended(s->b.region)) build_op(&s->b, OP_YIELD, (ValueList){0});
    return s->none;
}

/* With --emit nothing runs, so a top level that is sure to raise has to be reported now. */
static void fail_top_level(Specialiser *s, const Op *last) {
    if (!last || last->code != OP_RAISE) return;
    s->b.loc = last->loc;
    fail(s, last->failure->kind, last->failure->hint, "%s",
         last->args.count ? "the top level always raises this" : last->failure->message);
}

static void build_program(void *data) {
    Job *job = data;
    Specialiser *s = job->s;
    Module *module = s->b.module;
    module->funcs.count = s->units.count = s->edges.count = 0;
    s->is_x64 = false;
    module->symbols = (Map){.arena = s->arena};
    s->seen_arguments = (Map){.arena = s->arena};
    Unit *unit = NEW(s->arena, Unit);
    *unit = (Unit){.func = func_new(module, "script", NULL), .loop_patterns = {.arena = s->arena}};
    unit->func->kind = FUNC_ENTRY;
    unit->func->is_root = s->options->goal != GOAL_FUNCTIONS;
    job->program = (Program){.module = module, .entry = unit->func->is_root ? unit->func : NULL};
    s->b = (Builder){.module = module, .region = unit->func->body};
    s->at = (Position){.unit = unit, .rules = {&python_rules, 0}, .user_rules = {&python_rules, 0}};
    EACH (i, s->user_modules) {
        Namespace *user_module = s->user_modules.items[i];
        user_module->frame = frame_push(s, user_module->frame->scope, NULL);
        user_module->frame->namespace = user_module;
        user_module->star_imports.count = 0;
    }
    s->at.frame = s->user_modules.items[0]->frame;
    if (!run_path(s, run_program, job) && s->options->goal == GOAL_FUNCTIONS) fail_top_level(s, unit->func->body->last);
    if (s->options->boundary) describe_arguments(s);
    attach_derivatives(s);
}

Specialiser *specialiser_new(Context *cx, const Source *source, StmtList body, const FrontendOptions *options) {
    Specialiser *s = NEW(&cx->arena, Specialiser);
    Map empty = {.arena = &cx->arena};
    *s = (Specialiser){.cx = cx,
                       .arena = &cx->arena,
                       .options = options,
                       .b = {.module = module_new(cx)},
                       .store = {.arena = &cx->arena},
                       .modules = empty,
                       .scopes = empty,
                       .list_types = empty,
                       .generators = empty,
                       .classes = empty,
                       .failed_loops = empty,
                       .list_makers = empty,
                       .skipped = empty};
    s->b.module->report = options->report;
    s->none = term_new(s, TERM_NONE, NULL);
    s->b.module->checks_races = options->checks_races;
    user_module_new(s, intern(cx, "__main__"), source, body);
    add_given_modules(s);
    return s;
}

bool specialiser_run(Specialiser *s, Program *program) {
    Job job = {.s = s};
    for (int restarts = 0; restarts < MOST_RESTARTS; restarts++) {
        s->must_restart = false;
        bool built = context_try(s->cx, build_program, &job);
        *program = job.program;
        if (!built) apply_remedies(s);
        if (!built) retry_blamed_lists(s);
        s->described_lists = s->blamed_lists = (TermList){0};
        if (!s->must_restart || s->cx->is_past_limit) return built;
    }
    diag_error(s->cx, s->cx->place ? *s->cx->place : (Loc){0}, "TypeError",
               "the types of this program's lists keep changing");
    return false;
}

Program specialise(Context *cx, const Source *source, const FrontendOptions *options) {
    StmtList body = with_later_texts(cx, options, 0, parse_module(cx, source));
    renew_budget(cx);
    FrontendOptions chosen = *options;
    if (chosen.entry) chosen.entry = intern_identifier(cx, chosen.entry, strlen(chosen.entry));
    Specialiser *s = specialiser_new(cx, source, body, &chosen);
    if (chosen.goal != GOAL_SCRIPT && !prepare_entries(s)) chosen.goal = GOAL_SCRIPT;
    Program program;
    if (!specialiser_run(s, &program)) diag_raise(cx);
    module_order(program.module);
    if (!program.module->funcs.count)
        diag_fail(cx, STATUS_ERROR, "the top level of %s ends without defining a function to compile", source->path);
    return program;
}
