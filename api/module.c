/* Modules, and the functions that are looked up in them. */
#include <stdatomic.h>
#include <stdlib.h>

#include "api/compiling.h"
#include "api/targets.h"

static const double GPU_START_SECONDS = 0.5; /* about what the driver, a context and the PTX take */

const char *akc_version(void) {
    return AKC_VERSION;
}

akc_status read_options(void *to, size_t size, const void *from) {
    if (!from) {
        memset(to, 0, size);
        return AKC_OK;
    }
    size_t given = *(const size_t *)from;
    if (given >= size) {
        memcpy(to, from, size);
        for (size_t i = size; i < given; i++)
            if (((const char *)from)[i]) return record_usage("an option is newer than akc %s", AKC_VERSION);
        return AKC_OK;
    }
    if (given < sizeof given) return record_usage("the `size` of the options is not set");
    memset(to, 0, size);
    memcpy(to, from, given);
    return AKC_OK;
}

static akc_status choose_device(akc_device *device) {
    const char *name = *device == AKC_AUTO ? getenv("AKC_DEVICE") : NULL;
    if (name && streq(name, "cpu")) *device = AKC_CPU;
    if (name && streq(name, "gpu")) *device = AKC_GPU;
    if (name && *name && *device == AKC_AUTO && !streq(name, "auto"))
        return record_usage("unknown device '%s' in AKC_DEVICE; the choices are auto, cpu and gpu", name);
    return (unsigned)*device > AKC_GPU ? record_usage("there is no device %d", *device) : AKC_OK;
}

static akc_status settle_options(akc_module *module, const akc_options *given) {
    akc_options *options = &module->options;
    akc_status status = read_options(options, sizeof *options, given);
    if (status || (status = choose_device(&options->device))) return status;
    if (options->arch && !target_has_arch(options->arch)) return record_usage("there is no sm_%d", options->arch);
    if (options->threads < 0) return record_usage("the number of threads cannot be negative");
    if (!options->threads) options->threads = akc_default_thread_count();
    if (options->flags & AKC_CHECK_RACES) options->device = AKC_CPU;
    const char *threshold = getenv("AKC_GPU_THRESHOLD");
    module->least_saving = threshold && *threshold ? akc_read_real(threshold, NULL) : GPU_START_SECONDS;
    return AKC_OK;
}

static bool copy_source(Pile *pile, akc_source *to, const akc_source *from) {
    const char *path = from->path ? from->path : "<string>";
    to->length = from->length ? from->length : strlen(from->text);
    to->text = pile_string(pile, from->text, to->length);
    to->path = pile_string(pile, path, strlen(path));
    to->module = from->module ? pile_string(pile, from->module, strlen(from->module)) : NULL;
    return to->text && to->path && (to->module || !from->module);
}

static akc_status copy_sources(akc_module *module, const akc_source *sources, size_t count) {
    if (!sources || !count || count > INT32_MAX || sources[0].module)
        return record_usage("the first source must be the main module's");
    module->source_count = (int)count;
    module->sources = pile_take(&module->pile, count * sizeof *sources);
    if (!module->sources) return record_no_memory();
    for (size_t i = 0; i < count; i++) {
        if (!sources[i].text) return record_usage("source %zu has no text", i);
        if (!copy_source(&module->pile, &module->sources[i], &sources[i])) return record_no_memory();
    }
    return AKC_OK;
}

akc_status akc_compile(const akc_source *sources, size_t count, const akc_options *options, akc_module **module) {
    if (!module) return record_usage("akc_compile has nowhere to put the module");
    *module = calloc(1, sizeof **module);
    if (!*module) return record_no_memory();
    akc_status status = settle_options(*module, options);
    if (!status) status = copy_sources(*module, sources, count);
    if (!status) return AKC_OK;
    akc_module_free(*module);
    *module = NULL;
    return status;
}

void akc_module_free(akc_module *module) {
    if (!module) return;
    for (akc_function *function = module->functions, *next; function; function = next) {
        next = function->next;
        for (Version *version = function->versions, *older; version; version = older) {
            older = version->next;
            version_free(version);
        }
        free(function);
    }
    pile_free(&module->pile);
    free(module);
}

/* Two threads that ask for a new name at once may each get a handle, which is harmless. */
akc_status akc_lookup(akc_module *module, const char *name, akc_function **function) {
    if (!module || !function) return record_usage("akc_lookup needs a module, and somewhere to put the function");
    for (*function = module->functions; *function; *function = (*function)->next)
        if (name && (*function)->name ? streq(name, (*function)->name) : name == (*function)->name) return AKC_OK;
    akc_function *fresh = calloc(1, sizeof *fresh + (name ? strlen(name) + 1 : 0));
    if (!fresh) return record_no_memory();
    fresh->module = module;
    fresh->name = name ? memcpy(fresh + 1, name, strlen(name) + 1) : NULL;
    while (!atomic_compare_exchange_strong(&module->functions, &fresh->next, fresh)) continue;
    *function = fresh;
    return AKC_OK;
}
