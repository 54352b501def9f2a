/* Calling a function. */
#include <stdatomic.h>
#include <stdlib.h>

#include "api/words.h"
#include "runtime/interrupt.h"

/* Once the GPU has been started, a run needs to save only what its own start and end cost. */
static const double WARM_START_SECONDS = 0.002;
static atomic_bool has_used_gpu;

enum { EXIT_NO_DEVICE = 3 };

/* In place: copying a value that was just written in pieces stalls the processor, for a tenth of a small call. */
static void set_tuple(akc_value *value, const akc_value *items, size_t count) {
    *value = (akc_value){AKC_TUPLE, .as.group = {items, count, NULL, NULL}};
}

static void set_launch(akc_value *value, const akc_call_options *options, akc_value *numbers) {
    for (int i = 0; options->launches && i < LAUNCH_NUMBERS; i++) {
        int64_t number = i < LAUNCH_BLOCK          ? options->grid[i]
                         : i < LAUNCH_SHARED_BYTES ? options->block[i - LAUNCH_BLOCK]
                                                   : options->shared_bytes;
        numbers[i] = (akc_value){AKC_NUMBER, AKC_I64, AKC_WEAK, .as.integer = number};
    }
    set_tuple(value, numbers, options->launches ? LAUNCH_NUMBERS : 0);
}

akc_status start_call(Call *call, Room *room, const akc_value *items, size_t count, const akc_call_options *given) {
    call->pile = (Pile){room->pile, room->pile + sizeof room->pile, NULL};
    call->array_flags = 0;
    call->array_count = call->list_count = 0;
    const akc_call_options *options = &call->options;
    akc_status status = read_options(&call->options, sizeof call->options, given);
    if (status) return status;
    if (options->changed_lists) set_tuple(options->changed_lists, NULL, 0);
    if (!call->function) return record_usage("the function is NULL");
    if (options->keyword_count > count || (options->keyword_count && !options->keywords))
        return record_usage("each keyword needs a name and an argument");
    if (!call->function->name && (count || options->launches)) return record_usage("the top level takes no arguments");
    set_tuple(&room->parts[PART_INPUTS], options->inputs, options->input_count);
    set_launch(&room->parts[PART_LAUNCH], options, room->launch);
    set_tuple(&room->parts[PART_ARGUMENTS], items, count);
    set_tuple(&call->given, room->parts, PART_COUNT);
    return describe_call(call);
}

/* ---- Running */

typedef struct {
    const Call *call;
    const Version *version;
    Passing passing;
    uint64_t *words;
    bool has_returned;
    Error error; /* a copy, since the run reports its own only as text */
} Visit;

/* Kernels are generated once, for the first run that wants them. */
static bool generate_once(void *self, const AkcGpuInfo *gpu, AkcProgram *program, AkcReason *why) {
    Version *version = self;
    const AkcCompiler *compiler = &version->compiler;
    pthread_mutex_lock(&version->lock);
    bool is_ready = version->with_kernels.regions != NULL;
    if (is_ready) *program = version->with_kernels;
    if (!is_ready && (is_ready = compiler->generate(compiler->self, gpu, program, why)))
        version->with_kernels = *program;
    pthread_mutex_unlock(&version->lock);
    has_used_gpu = true;
    return is_ready;
}

static double estimate(void *self, int region, const uint64_t *captures) {
    const AkcCompiler *compiler = &((const Version *)self)->compiler;
    return compiler->estimate(compiler->self, region, captures);
}

static int32_t run_entry(AkcThread *thread, void *data) {
    Visit *visit = data;
    int32_t status = visit->version->entry(thread, visit->words);
    visit->has_returned = status == OK;
    return status;
}

static int32_t run_with_arguments(AkcThread *thread, Visit *visit) {
    const Passing *passing = &visit->passing;
    if (!fill_lists(passing, thread)) return FAILED;
    for (int i = 0; thread->run->gpu && i < passing->buffer_count; i++)
        if (passing->buffers[i].is_on_gpu && akc_lent_attach(thread, &passing->buffers[i])) return FAILED;
    if (visit->call->options.threads > 0) akc_rt_set_thread_count(thread, visit->call->options.threads);
    return visit->version->is_brief ? run_entry(thread, visit) : akc_interruptibly(thread, run_entry, visit);
}

static int32_t leave_gpu(AkcThread *thread, const Passing *passing, int32_t status) {
    if (!status) akc_error_clear(&thread->error);
    if (thread->run->gpu->has_pending_work) status |= akc_rt_synchronize(thread, NO_SITE);
    for (int i = 0; i < passing->buffer_count; i++)
        if (passing->buffers[i].is_on_gpu) status |= akc_lent_detach(thread, &passing->buffers[i]);
    return status;
}

/* Stands in for the entry, so its `words` are the visit. */
static int32_t pay_visit(AkcThread *thread, uint64_t *data) {
    Visit *visit = (Visit *)data;
    int32_t status = run_with_arguments(thread, visit);
    if (thread->run->gpu) status = leave_gpu(thread, &visit->passing, status);
    if (status && thread->error.kind) {
        visit->error = thread->error;
        akc_rt_retain(visit->error.message);
    }
    return status;
}

static akc_status record_outcome(const Visit *visit, AkcOutcome outcome) {
    const Error *error = &visit->error;
    bool lacks_gpu = error->kind ? error->is_unusable_gpu : outcome.status == EXIT_NO_DEVICE;
    const char *message = !error->kind ? outcome.message : error->message ? error->message->data : NULL;
    return record_error((akc_error){lacks_gpu ? AKC_DEVICE_ERROR : AKC_RAISED, outcome.status,
                                    lacks_gpu     ? NULL
                                    : error->kind ? error->kind
                                                  : "RuntimeError",
                                    message, outcome.message});
}

static akc_status run(Visit *visit, Version *version) {
    const akc_module *module = visit->call->function->module;
    AkcRunOptions how = {.threads = module->options.threads,
                         .placement = version->placement,
                         .compiler = {version, generate_once, estimate},
                         .least_saving = module->least_saving,
                         .kept_module = &version->gpu_module,
                         .write = visit->call->options.write,
                         .context = visit->call->options.context};
    if (has_used_gpu && how.least_saving > WARM_START_SECONDS) how.least_saving = WARM_START_SECONDS;
    akc_error_init(&visit->error);
    AkcOutcome outcome = akc_run(&version->program, pay_visit, (uint64_t *)visit, how);
    if (!visit->error.kind && !outcome.status) return AKC_OK;
    akc_status status = record_outcome(visit, outcome);
    akc_error_clear(&visit->error);
    free(outcome.message);
    return status;
}

static akc_status call_version(Call *call, Version *version, akc_value *result) {
    const akc_call_options *options = &call->options;
    if (!version->is_brief && options->notify && options->notify(options->context, AKC_WILL_RUN_LONG))
        return record_interrupt();
    Visit visit;
    visit.call = call;
    visit.version = version;
    visit.has_returned = false;
    visit.words = pile_take(&call->pile, (size_t)version->word_count * sizeof(uint64_t));
    if (!visit.words) return record_no_memory();
    bool has_memory = pass_arguments(&visit.passing, call, &version->boundary.taken, visit.words);
    akc_status status = has_memory ? run(&visit, version) : AKC_OK;
    if (visit.has_returned) has_memory = take_result(&visit.passing, &version->boundary.result, visit.words, result);
    if (has_memory && options->changed_lists && call->list_count && status != AKC_DEVICE_ERROR)
        has_memory = take_changed_lists(&visit.passing, options->changed_lists);
    end_passing(&visit.passing);
    return has_memory ? status : record_no_memory();
}

static akc_status call_in_full(akc_function *function, const akc_value *arguments, size_t count,
                               const akc_call_options *options, akc_value *result) {
    Room room;
    Call call;
    Version *version;
    result->kind = AKC_NONE;
    call.function = function;
    akc_status status = start_call(&call, &room, arguments, count, options);
    if (!status) status = find_version(&call, &version);
    if (!status) status = call_version(&call, version, result);
    if (call.pile.blocks) pile_free(&call.pile);
    return status;
}

akc_status akc_call(akc_function *function, const akc_value *arguments, size_t count, const akc_call_options *options,
                    akc_value *result) {
    akc_value unwanted, *value = result ? result : &unwanted;
    if (function && call_by_short_cut(function, arguments, count, options, value)) return AKC_OK;
    akc_status status = call_in_full(function, arguments, count, options, value);
    if (status || !result) akc_release(value);
    return status;
}

void akc_interrupt(void) {
    akc_interrupt_run();
}
