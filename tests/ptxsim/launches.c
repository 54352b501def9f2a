/* The driver's functions for modules, kernels and launches. */
#include <stdio.h>
#include <stdlib.h>

#include "context.h"
#include "settings.h"

enum { JIT_MAX_REGISTERS, JIT_INFO_LOG = 3, JIT_INFO_LOG_SIZE, JIT_ERROR_LOG, JIT_ERROR_LOG_SIZE };
enum { EXTRA_END, EXTRA_BUFFER_POINTER, EXTRA_BUFFER_SIZE };
enum {
    FUNCTION_MAX_THREADS,
    FUNCTION_SHARED_SIZE,
    FUNCTION_CONST_SIZE,
    FUNCTION_LOCAL_SIZE,
    FUNCTION_REGISTERS,
    FUNCTION_PTX_VERSION,
    FUNCTION_BINARY_VERSION,
    FUNCTION_CACHE_MODE,
    FUNCTION_MAX_DYNAMIC_SHARED,
    FUNCTION_SHARED_CARVEOUT,
};

typedef struct {
    unsigned count;
    const int *names;
    void **values;
} Options;

static void **find_option(Options options, int name) {
    for (unsigned i = 0; i < options.count; i++)
        if (options.names[i] == name) return &options.values[i];
    return NULL;
}

/* Returns whether the caller asked for this log. The option that gives its capacity receives its length. */
static bool write_log(Options options, int buffer_name, int size_name, const char *text) {
    void **buffer = find_option(options, buffer_name), **size = find_option(options, size_name);
    if (!buffer || !size || !*buffer || !*size) return false;
    snprintf(*buffer, (unsigned)(uintptr_t)*size, "%s", text);
    *size = (void *)(uintptr_t)strlen(*buffer);
    return true;
}

static CUresult load(CUmodule *handle, const char *text, Options options) {
    if (!handle || !text || (options.count && (!options.names || !options.values))) return CUDA_ERROR_INVALID_VALUE;
    dump_module(text);
    Context *context = current_context();
    LoadError error = {0};
    Module *module = module_load(text, &context->heap, &error);
    write_log(options, JIT_INFO_LOG, JIT_INFO_LOG_SIZE, "");
    bool is_logged = write_log(options, JIT_ERROR_LOG, JIT_ERROR_LOG_SIZE, error.message);
    if (!module && !is_logged) complain("%s", error.message);
    if (!module) return error.result;
    void **limit = find_option(options, JIT_MAX_REGISTERS);
    bool is_limited = limit && *limit && (unsigned)(uintptr_t)*limit < (unsigned)settings.registers;
    module->registers = is_limited ? (int)(uintptr_t)*limit : settings.registers;
    log_line("module bytes=%zu", strlen(text));
    module->next = context->modules;
    *handle = context->modules = module;
    return CUDA_SUCCESS;
}

CUresult cuModuleLoadData(CUmodule *module, const void *image) {
    ENTER(NEEDS_CONTEXT);
    return load(module, image, (Options){0});
}

CUresult cuModuleLoadDataEx(CUmodule *module, const void *image, unsigned count, int *options, void **values) {
    ENTER(NEEDS_CONTEXT);
    return load(module, image, (Options){count, options, values});
}

/* The link that points to a module of the current context, or NULL. */
static Module **find_module(CUmodule handle) {
    Module **link = &current_context()->modules;
    while (*link && *link != handle) link = &(*link)->next;
    return *link ? link : NULL;
}

static bool is_kernel(CUfunction handle) {
    for (const Module *module = current_context()->modules; module; module = module->next)
        for (uint32_t i = 0; i < module->function_count; i++)
            if (module->functions[i] == handle) return true;
    return false;
}

CUresult cuModuleUnload(CUmodule module) {
    ENTER(NEEDS_CONTEXT);
    Module **link = find_module(module);
    if (!link) return CUDA_ERROR_INVALID_HANDLE;
    CUresult result = synchronize_context(current_context());
    if (result) return result;
    *link = module->next;
    module_free(module);
    return CUDA_SUCCESS;
}

CUresult cuModuleGetFunction(CUfunction *handle, CUmodule module, const char *name) {
    ENTER(NEEDS_CONTEXT);
    if (!handle || !name) return CUDA_ERROR_INVALID_VALUE;
    if (!find_module(module)) return CUDA_ERROR_INVALID_HANDLE;
    for (uint32_t i = 0; i < module->function_count; i++) {
        Function *function = module->functions[i];
        if (!function->is_kernel || !function->code || !same(function->name, name)) continue;
        *handle = function;
        return CUDA_SUCCESS;
    }
    return CUDA_ERROR_NOT_FOUND;
}

CUresult cuModuleGetGlobal_v2(CUdeviceptr *address, size_t *size, CUmodule module, const char *name) {
    ENTER(NEEDS_CONTEXT);
    if (!name || (!address && !size)) return CUDA_ERROR_INVALID_VALUE;
    if (!find_module(module)) return CUDA_ERROR_INVALID_HANDLE;
    for (uint32_t i = 0; i < module->global_count; i++) {
        if (!same(module->globals[i].name, name)) continue;
        if (address) *address = module->globals[i].address;
        if (size) *size = module->globals[i].size;
        return CUDA_SUCCESS;
    }
    return CUDA_ERROR_NOT_FOUND;
}

static uint64_t constant_size(const Module *module) {
    uint64_t size = 0;
    for (uint32_t i = 0; i < module->global_count; i++)
        if (module->globals[i].address >= window_base(SPACE_CONST)) size += module->globals[i].size;
    return size;
}

static unsigned most_threads(const Function *kernel) {
    unsigned by_registers = BLOCK_REGISTERS / align_up(kernel->module->registers, 8) / WARP_SIZE * WARP_SIZE;
    return by_registers < kernel->max_threads ? by_registers : kernel->max_threads;
}

CUresult cuFuncGetAttribute(int *value, int attribute, CUfunction kernel) {
    ENTER(NEEDS_CONTEXT);
    if (!is_kernel(kernel)) return CUDA_ERROR_INVALID_HANDLE;
    const int values[] = {
        [FUNCTION_MAX_THREADS] = most_threads(kernel),
        [FUNCTION_SHARED_SIZE] = kernel->shared_size,
        [FUNCTION_CONST_SIZE] = constant_size(kernel->module),
        [FUNCTION_LOCAL_SIZE] = kernel->local_size,
        [FUNCTION_REGISTERS] = kernel->module->registers,
        [FUNCTION_PTX_VERSION] = kernel->module->target,
        [FUNCTION_BINARY_VERSION] = settings.capability,
        [FUNCTION_CACHE_MODE] = 0,
        [FUNCTION_MAX_DYNAMIC_SHARED] = kernel->max_dynamic_shared,
        [FUNCTION_SHARED_CARVEOUT] = -1,
    };
    if (!value || (unsigned)attribute >= COUNT(values)) return CUDA_ERROR_INVALID_VALUE;
    *value = values[attribute];
    return CUDA_SUCCESS;
}

CUresult cuFuncSetAttribute(CUfunction kernel, int attribute, int value) {
    ENTER(NEEDS_CONTEXT);
    if (!is_kernel(kernel)) return CUDA_ERROR_INVALID_HANDLE;
    if (attribute == FUNCTION_SHARED_CARVEOUT && value >= -1 && value <= 100) return CUDA_SUCCESS; /* only a hint */
    if (attribute != FUNCTION_MAX_DYNAMIC_SHARED || (unsigned)value > max_shared_size() - kernel->shared_size)
        return CUDA_ERROR_INVALID_VALUE;
    kernel->max_dynamic_shared = value;
    return CUDA_SUCCESS;
}

static int resident_blocks(const Function *kernel, unsigned threads, size_t dynamic_shared) {
    if (threads > most_threads(kernel) || dynamic_shared > kernel->max_dynamic_shared) return 0;
    size_t blocks = PROCESSOR_THREADS / align_up(threads, WARP_SIZE), shared = kernel->shared_size + dynamic_shared;
    if (shared && max_shared_size() / shared < blocks) blocks = max_shared_size() / shared;
    return blocks < PROCESSOR_BLOCKS ? blocks : PROCESSOR_BLOCKS;
}

CUresult cuOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, CUfunction kernel, int threads, size_t shared_size) {
    ENTER(NEEDS_CONTEXT);
    if (!is_kernel(kernel)) return CUDA_ERROR_INVALID_HANDLE;
    if (!blocks || threads <= 0) return CUDA_ERROR_INVALID_VALUE;
    *blocks = resident_blocks(kernel, threads, shared_size);
    return CUDA_SUCCESS;
}

CUresult cuOccupancyMaxPotentialBlockSize(int *min_grid_size, int *block_size, CUfunction kernel,
                                          CUoccupancyB2DSize shared_size_of, size_t shared_size, int block_limit) {
    ENTER(NEEDS_CONTEXT);
    if (!is_kernel(kernel)) return CUDA_ERROR_INVALID_HANDLE;
    if (!min_grid_size || !block_size || block_limit < 0) return CUDA_ERROR_INVALID_VALUE;
    int largest = block_limit && (unsigned)block_limit < kernel->max_threads ? block_limit : (int)kernel->max_threads;
    int best_blocks = 0, best_threads = 0;
    for (int threads = largest; threads > 0; threads = (threads - 1) / WARP_SIZE * WARP_SIZE) {
        int blocks = resident_blocks(kernel, threads, shared_size_of ? shared_size_of(threads) : shared_size);
        if (blocks * threads <= best_blocks * best_threads) continue;
        best_blocks = blocks;
        best_threads = threads;
    }
    *min_grid_size = best_blocks * PROCESSOR_COUNT;
    *block_size = best_threads;
    return CUDA_SUCCESS;
}

static bool has_valid_shape(const Launch *launch) {
    static const uint32_t max_grid[] = {MAX_GRID_X, MAX_GRID_YZ, MAX_GRID_YZ};
    static const uint32_t max_block[] = {MAX_BLOCK_THREADS, MAX_BLOCK_THREADS, MAX_BLOCK_Z};
    const Function *kernel = launch->kernel;
    for (int axis = 0; axis < 3; axis++) {
        uint32_t blocks = launch->grid[axis], threads = launch->block[axis], required = kernel->required_block[axis];
        if (!blocks || blocks > max_grid[axis] || !threads || threads > max_block[axis]) return false;
        if (required && threads != required) return false;
    }
    return launch->block[0] * launch->block[1] * launch->block[2] <= kernel->max_threads &&
           launch->dynamic_shared <= kernel->max_dynamic_shared;
}

static bool copy_packed_parameters(const Launch *launch, void **extra) {
    const void *buffer = NULL;
    const size_t *size = NULL;
    for (; (uintptr_t)extra[0] != EXTRA_END; extra += 2) {
        if ((uintptr_t)extra[0] == EXTRA_BUFFER_POINTER) buffer = extra[1];
        if ((uintptr_t)extra[0] == EXTRA_BUFFER_SIZE) size = extra[1];
    }
    if (!buffer || !size || *size != launch->kernel->parameter_size) return false;
    memcpy(launch->parameters, buffer, *size);
    return true;
}

static bool copy_parameters(const Launch *launch, void **parameters, void **extra) {
    if (extra) return !parameters && copy_packed_parameters(launch, extra);
    const Signature *signature = &launch->kernel->signature;
    for (uint32_t i = 0; i < signature->parameter_count; i++) {
        if (!parameters || !parameters[i]) return false;
        memcpy(launch->parameters + signature->parameters[i].offset, parameters[i], signature->parameters[i].size);
    }
    return true;
}

CUresult cuLaunchKernel(CUfunction kernel, unsigned grid_x, unsigned grid_y, unsigned grid_z, unsigned block_x,
                        unsigned block_y, unsigned block_z, unsigned shared_size, CUstream handle, void **parameters,
                        void **extra) {
    ENTER(NEEDS_CONTEXT);
    Stream *stream = find_stream(handle);
    if (!stream || !is_kernel(kernel)) return CUDA_ERROR_INVALID_HANDLE;
    uint64_t threads = (uint64_t)block_x * block_y * block_z;
    if (threads <= kernel->max_threads && threads > most_threads(kernel)) return CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES;
    Launch launch = {kernel, {grid_x, grid_y, grid_z}, {block_x, block_y, block_z}, shared_size, NULL};
    launch.parameters = must_allocate(kernel->parameter_size);
    if (!has_valid_shape(&launch) || !copy_parameters(&launch, parameters, extra)) {
        free(launch.parameters);
        return CUDA_ERROR_INVALID_VALUE;
    }
    log_line("launch %s grid=%u,%u,%u block=%u,%u,%u shared=%u", kernel->name, grid_x, grid_y, grid_z, block_x, block_y,
             block_z, shared_size);
    submit(stream, (Work){.kind = WORK_LAUNCH, .launch = launch});
    return CUDA_SUCCESS;
}
