/* Starting the driver, its devices and contexts, and the checks that begin every call. */
#include "context.h"

#include <pthread.h>
#include <stdio.h>

#include "settings.h"

enum { MAX_CONTEXT_STACK = 64 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static bool has_read_settings, settings_are_valid, is_initialised, is_forked_child;
static Context contexts[MAX_DEVICES];
static _Thread_local Context *stack[MAX_CONTEXT_STACK];
static _Thread_local int stack_depth;

Context *current_context(void) {
    return stack_depth ? stack[stack_depth - 1] : NULL;
}

/* Whether a failure leaves the context unusable, as a fault in a kernel does. */
static bool is_sticky(CUresult result) {
    return result == CUDA_ERROR_ILLEGAL_ADDRESS || result == CUDA_ERROR_LAUNCH_TIMEOUT || result == CUDA_ERROR_ASSERT ||
           (result >= CUDA_ERROR_HARDWARE_STACK_ERROR && result <= CUDA_ERROR_LAUNCH_FAILED);
}

CUresult enter_driver(const char *function, Need need) {
    pthread_mutex_lock(&lock);
    if (!has_read_settings) settings_are_valid = read_settings();
    has_read_settings = true;
    if (!settings_are_valid) return CUDA_ERROR_UNKNOWN;
    Context *context = current_context();
    CUresult injected = injected_failure(function);
    if (is_sticky(injected) && context) context->sticky_error = injected;
    if (injected || need == NEEDS_NOTHING) return injected;
    if (!is_initialised || is_forked_child) return CUDA_ERROR_NOT_INITIALIZED;
    if (need == NEEDS_INIT) return CUDA_SUCCESS;
    if (!context) return CUDA_ERROR_INVALID_CONTEXT;
    return context->references ? context->sticky_error : CUDA_ERROR_CONTEXT_IS_DESTROYED;
}

void leave_driver(const CUresult *status) {
    (void)status;
    pthread_mutex_unlock(&lock);
}

static CUresult describe(CUresult result, const char **description, bool by_name) {
    if (!description) return CUDA_ERROR_INVALID_VALUE;
    *description = NULL;
    switch (result) {
#define RESULT(name, code, text)                                                                                       \
    case name: *description = by_name ? #name : text; break;
#include "results.def"
#undef RESULT
    }
    return *description ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuGetErrorName(CUresult result, const char **name) {
    return describe(result, name, true);
}

CUresult cuGetErrorString(CUresult result, const char **text) {
    return describe(result, text, false);
}

/* The real driver does not survive a fork either. */
static void disable_in_child(void) {
    is_forked_child = true;
    pthread_mutex_init(&lock, NULL);
}

CUresult cuInit(unsigned flags) {
    ENTER(NEEDS_NOTHING);
    if (flags) return CUDA_ERROR_INVALID_VALUE;
    if (is_forked_child) return CUDA_ERROR_NOT_INITIALIZED;
    if (is_initialised) return CUDA_SUCCESS;
    log_line("init");
    if (!settings.device_count) return CUDA_ERROR_NO_DEVICE;
    pthread_atfork(NULL, NULL, disable_in_child);
    is_initialised = true;
    return CUDA_SUCCESS;
}

static CUresult store_int(int *out, int value) {
    if (!out) return CUDA_ERROR_INVALID_VALUE;
    *out = value;
    return CUDA_SUCCESS;
}

CUresult cuDriverGetVersion(int *version) {
    ENTER(NEEDS_NOTHING);
    return store_int(version, settings.driver_version);
}

static bool is_device(CUdevice device) {
    return device >= 0 && device < settings.device_count;
}

CUresult cuDeviceGetCount(int *count) {
    ENTER(NEEDS_INIT);
    return store_int(count, settings.device_count);
}

CUresult cuDeviceGet(CUdevice *device, int ordinal) {
    ENTER(NEEDS_INIT);
    return is_device(ordinal) ? store_int(device, ordinal) : CUDA_ERROR_INVALID_DEVICE;
}

CUresult cuDeviceGetName(char *name, int capacity, CUdevice device) {
    ENTER(NEEDS_INIT);
    if (!is_device(device)) return CUDA_ERROR_INVALID_DEVICE;
    if (!name || capacity <= 0) return CUDA_ERROR_INVALID_VALUE;
    snprintf(name, capacity, "PTX simulator");
    return CUDA_SUCCESS;
}

CUresult cuDeviceTotalMem_v2(size_t *size, CUdevice device) {
    ENTER(NEEDS_INIT);
    if (!is_device(device)) return CUDA_ERROR_INVALID_DEVICE;
    if (!size) return CUDA_ERROR_INVALID_VALUE;
    *size = settings.memory_size;
    return CUDA_SUCCESS;
}

CUresult cuDeviceGetAttribute(int *value, int attribute, CUdevice device) {
    ENTER(NEEDS_INIT);
    if (!is_device(device)) return CUDA_ERROR_INVALID_DEVICE;
    switch (attribute) {
#define ATTRIBUTE(name, number, answer)                                                                                \
    case number: return store_int(value, answer);
#include "attributes.def"
#undef ATTRIBUTE
    }
    complain("device attribute %d is not simulated", attribute);
    return CUDA_ERROR_INVALID_VALUE;
}

CUresult cuDevicePrimaryCtxRetain(CUcontext *handle, CUdevice device) {
    ENTER(NEEDS_INIT);
    if (!is_device(device)) return CUDA_ERROR_INVALID_DEVICE;
    if (!handle) return CUDA_ERROR_INVALID_VALUE;
    Context *context = *handle = &contexts[device];
    if (!context->references)
        *context = (Context){.heap = {.capacity = settings.memory_size}, .default_stream = {.context = context}};
    context->references++;
    return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxRelease_v2(CUdevice device) {
    ENTER(NEEDS_INIT);
    if (!is_device(device)) return CUDA_ERROR_INVALID_DEVICE;
    Context *context = &contexts[device];
    if (!context->references) return CUDA_ERROR_INVALID_CONTEXT;
    if (--context->references) return CUDA_SUCCESS;
    synchronize_context(context);
    free_streams_and_events(context);
    for (Module *module; (module = context->modules); module_free(module)) context->modules = module->next;
    heap_release_all(&context->heap);
    return CUDA_SUCCESS;
}

static bool is_context(const Context *context) {
    for (int device = 0; device < settings.device_count; device++)
        if (context == &contexts[device]) return true;
    return false;
}

CUresult cuCtxSetCurrent(CUcontext context) {
    ENTER(NEEDS_INIT);
    if (context && !is_context(context)) return CUDA_ERROR_INVALID_CONTEXT;
    if (stack_depth) stack_depth--;
    if (context) stack[stack_depth++] = context;
    return CUDA_SUCCESS;
}

CUresult cuCtxGetCurrent(CUcontext *context) {
    ENTER(NEEDS_INIT);
    if (!context) return CUDA_ERROR_INVALID_VALUE;
    *context = current_context();
    return CUDA_SUCCESS;
}

CUresult cuCtxPushCurrent_v2(CUcontext context) {
    ENTER(NEEDS_INIT);
    if (!is_context(context)) return CUDA_ERROR_INVALID_CONTEXT;
    if (stack_depth == MAX_CONTEXT_STACK) return CUDA_ERROR_OUT_OF_MEMORY;
    stack[stack_depth++] = context;
    return CUDA_SUCCESS;
}

CUresult cuCtxPopCurrent_v2(CUcontext *context) {
    ENTER(NEEDS_INIT);
    if (!stack_depth) return CUDA_ERROR_INVALID_CONTEXT;
    if (context) *context = current_context();
    stack_depth--;
    return CUDA_SUCCESS;
}

CUresult cuCtxGetDevice(CUdevice *device) {
    ENTER(NEEDS_INIT);
    return current_context() ? store_int(device, current_context() - contexts) : CUDA_ERROR_INVALID_CONTEXT;
}

CUresult cuCtxSynchronize(void) {
    ENTER(NEEDS_CONTEXT);
    return synchronize_context(current_context());
}
