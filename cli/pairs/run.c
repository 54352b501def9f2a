/* The first process's loop: hand out tasks, and write their records in order. */
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "api/compilation.h"
#include "cli/pairs/pairs.h"

/* How far the others may run ahead of a slow pair. It bounds the records that are held in memory. */
enum { SLOTS_FOR_EACH_JOB = 32 };

typedef struct {
    char *record, *remark; /* NULL until the outcome is in */
    bool is_missing;       /* the resumed file went on without it, so it should be a function that is skipped */
} Slot;

typedef struct {
    Context *cx;
    const Settings *settings;
    Supply supply;
    Workers *workers;
    Output output;
    Summary summary;
    Slot *slots;
    uint64_t slot_count, issued, delivered;
    bool is_exhausted, has_lost_reader, has_returned;
} Run;

volatile sig_atomic_t is_interrupted;

typedef struct {
    Context cx;
    void (*work)(Context *cx, void *data);
    void *data;
} Errand;

static void run_errand(void *data) {
    Errand *errand = data;
    errand->work(&errand->cx, errand->data);
}

/* The work may also raise on the outer context, which would skip the freeing. */
static void guard_errand(void *data) {
    Errand *errand = data;
    if (context_try(&errand->cx, run_errand, errand)) errand->cx.diag.status = STATUS_OK;
}

void with_new_context(Context *outer, void (*work)(Context *cx, void *data), void *data) {
    Errand errand = {.work = work, .data = data};
    context_init(&errand.cx);
    bool has_returned = context_try(outer, guard_errand, &errand);
    const Diag *diag = &errand.cx.diag;
    if (has_returned && diag->status != STATUS_OK) {
        outer->diag =
            (Diag){diag->status, .kind = diag->kind, .message = arena_printf(&outer->arena, "%s", diag->message),
                   .hint = diag->hint ? arena_printf(&outer->arena, "%s", diag->hint) : NULL};
        has_returned = false;
    }
    context_free(&errand.cx);
    if (!has_returned) diag_raise(outer);
}

/* ---- The loop */

static void receive(void *data, uint64_t number, Outcome outcome) {
    Run *run = data;
    Slot *slot = &run->slots[number % run->slot_count];
    slot->record = strdup(outcome.record);
    slot->remark = strdup(outcome.remark);
    if (!slot->record || !slot->remark) refuse(run->cx, STATUS_ERROR, NULL, "MemoryError: out of memory");
}

static void issue_next(Context *cx, void *data) {
    Run *run = data;
    Pair pair;
    Draw draw = supply_next(&run->supply, cx, &pair);
    run->is_exhausted = draw == DRAW_END;
    if (draw != DRAW_WANTED) return;
    if (pair.excuse) {
        receive(run, run->issued++, (Outcome){"", skip_remark(&cx->arena, &pair, pair.excuse)});
        return;
    }
    const char *old = output_old_record(&run->output);
    if (old && is_record_of(&cx->arena, run->settings, &pair, old)) {
        count_record(&run->summary, old);
        run->summary.resumed++;
        output_keep_old_record(&run->output);
        return;
    }
    run->slots[run->issued % run->slot_count].is_missing = old != NULL;
    workers_submit(run->workers, run->issued++, pair.task);
}

static void empty_slot(Slot *slot) {
    free(slot->record);
    free(slot->remark);
    *slot = (Slot){0};
}

static void deliver(Run *run, Slot *slot) {
    if (*slot->record && slot->is_missing) output_refuse_resume(&run->output);
    if (*slot->record && !output_append(&run->output, slot->record)) {
        run->has_lost_reader = !is_interrupted;
        return;
    }
    if (*slot->record)
        count_record(&run->summary, slot->record);
    else
        run->summary.skipped++;
    if (*slot->remark) show_remark(&run->summary, slot->remark);
    empty_slot(slot);
    run->delivered++;
}

static void produce(void *data) {
    Run *run = data;
    output_open(&run->output, run->cx, run->settings);
    while (!is_interrupted && !run->has_lost_reader) {
        Slot *next = &run->slots[run->delivered % run->slot_count];
        if (next->record) {
            deliver(run, next);
        } else if (!run->is_exhausted && run->issued - run->delivered < run->slot_count &&
                   workers_have_room(run->workers)) {
            with_new_context(run->cx, issue_next, run);
        } else if (run->delivered < run->issued) {
            workers_collect(run->workers, receive, run);
        } else {
            output_finish(&run->output);
            return;
        }
        show_progress(&run->summary, supply_fraction(&run->supply, run->issued - run->delivered));
    }
}

/* Reading a file recurses as deeply as compiling it does. */
static void try_to_produce(void *data) {
    Run *run = data;
    run->has_returned = context_try(run->cx, produce, run);
}

/* ---- Before and after */

static void note_interrupt(int number) {
    (void)number;
    is_interrupted = true;
}

/* A signal that the caller ignores, as a shell does for a job in the background, stays ignored. */
static void catch_interrupts(void) {
    static const int signals[] = {SIGINT, SIGTERM};
    for (int i = 0; i < COUNT_OF(signals); i++)
        if (signal(signals[i], SIG_IGN) != SIG_IGN)
            sigaction(signals[i], &(struct sigaction){.sa_handler = note_interrupt}, NULL);
    signal(SIGCHLD, SIG_DFL);
}

static void find_gpu(void *cx) {
    choose_arch(cx, &(Options){.device = DEVICE_GPU});
}

/* A child asks, since the driver cannot be used in the workers once their parent has started it. */
static bool has_gpu(Context *cx) {
    pid_t child = fork();
    if (child == 0) _exit(context_try(cx, find_gpu, cx) ? STATUS_OK : STATUS_NO_DEVICE);
    int status = 0;
    while (child > 0 && waitpid(child, &status, 0) < 0 && errno == EINTR) continue;
    return status == 0;
}

static int conclude(Run *run) {
    const Settings *settings = run->settings;
    if (run->has_lost_reader) return run->summary.failed ? STATUS_ERROR : STATUS_OK;
    print_summary(&run->summary, settings);
    if (is_interrupted)
        refuse(run->cx, STATUS_ERROR, run->output.is_regular ? "the same command with --resume adds the rest" : NULL,
               "the run was interrupted");
    if (run->supply.has_run_dry)
        refuse(run->cx, STATUS_ERROR, "ask for fewer, or leave out --category or --size",
               "the generator ran out of new functions of this kind after %" PRIu64 " of %" PRIu64,
               run->supply.position, settings->count);
    if (run->summary.failed)
        refuse(run->cx, STATUS_ERROR, "the field \"error\" of each one's record says why",
               "%" PRIu64 " of the pairs failed", run->summary.failed);
    if (!settings->generates && !run->summary.records && settings->shard_count == 1)
        refuse(run->cx, STATUS_ERROR, NULL, "every function was skipped");
    return STATUS_OK;
}

int make_pairs(Context *cx, int count, char **words) {
    Settings settings = read_settings(cx, count, words);
    if (settings.help) {
        print_pairs_help(cx);
        return STATUS_OK;
    }
    if (settings.device == DEVICE_GPU && !has_gpu(cx)) find_gpu(cx); /* which says why */
    Run run = {cx, &settings, .supply = {&settings, .places.arena = &cx->arena},
               .slot_count = SLOTS_FOR_EACH_JOB * (uint64_t)settings.jobs};
    run.slots = NEW_ARRAY(&cx->arena, Slot, run.slot_count);
    run.workers = workers_new(cx, &settings);
    run.summary = summary_new(&cx->arena, &settings);
    catch_interrupts();
    run_on_large_stack(try_to_produce, &run);
    workers_stop(run.workers);
    output_close(&run.output);
    supply_free(&run.supply);
    for (uint64_t i = 0; i < run.slot_count; i++) empty_slot(&run.slots[i]);
    show_remark(&run.summary, "");
    if (!run.has_returned) diag_raise(cx);
    return conclude(&run);
}
