/* Loading the CUDA driver, asking it about GPUs, and putting its failures into words. */
#include "runtime/driver.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdatomic.h>

#define ASK(why, call, ...) akc_driver_check(driver.call(__VA_ARGS__), #call, why)

static const char LIBRARY[] = "libcuda.so.1";

static Driver driver;
static atomic_int closings;

/* Loading is tried once, and its failure remembered. */
static struct {
    pthread_once_t once;
    bool succeeded, finds_no_gpu;
    AkcReason why;
} loading = {.once = PTHREAD_ONCE_INIT};

static const char *known_cause(CUresult result) {
    switch (result) {
    case CUDA_ERROR_OUT_OF_MEMORY: return "the GPU is out of memory";
    case CUDA_ERROR_NOT_INITIALIZED: return "the driver did not start, or was started before a fork";
    case CUDA_ERROR_STUB_LIBRARY: return "libcuda.so.1 is the toolkit's stub library, not a driver";
    case CUDA_ERROR_DEVICE_UNAVAILABLE: return "the GPU is busy or reserved for another process";
    case CUDA_ERROR_NO_DEVICE: return "the driver finds no device";
    case CUDA_ERROR_NO_BINARY_FOR_GPU: return "the code is for a newer GPU";
    case CUDA_ERROR_INVALID_PTX: return "the driver rejects the PTX";
    case CUDA_ERROR_JIT_COMPILER_NOT_FOUND: return "the driver's PTX compiler is not installed";
    case CUDA_ERROR_UNSUPPORTED_PTX_VERSION: return "the driver is too old for this PTX version";
    case CUDA_ERROR_SYSTEM_DRIVER_MISMATCH: return "libcuda and the kernel's driver are of different versions";
    case CUDA_ERROR_SYSTEM_NOT_READY:
        return "a service that the driver needs, such as the fabric manager, is not running";
    case CUDA_ERROR_COMPAT_NOT_SUPPORTED_ON_DEVICE:
        return "libcuda is from a compatibility package that does not support this GPU";
    case CUDA_ERROR_LAUNCH_TIMEOUT: return "a kernel ran too long for a GPU that drives a display";
    default: return NULL;
    }
}

bool akc_driver_check(CUresult result, const char *call, AkcReason *why) {
    if (result == CUDA_SUCCESS) return true;
    const char *cause = known_cause(result), *name = NULL;
    if (!cause && (driver.cuGetErrorString(result, &cause) || !cause)) cause = "the driver gives no reason";
    if (driver.cuGetErrorName(result, &name) || !name)
        return akc_refuse(why, "%s (%s returned %u)", cause, call, result);
    return akc_refuse(why, "%s (%s returned %s)", cause, call, name);
}

static bool find_functions(void *library, AkcReason *why) {
    static const struct {
        const char *symbol;
        size_t offset;
    } functions[] = {
#define FUNCTION(name, symbol, parameters) {#symbol, offsetof(Driver, name)},
#include "runtime/driver.def"
    };
    for (size_t i = 0; i < COUNT_OF(functions); i++) {
        void *address = dlsym(library, functions[i].symbol);
        if (!address) return akc_refuse(why, "the driver is too old: it has no %s", functions[i].symbol);
        memcpy((char *)&driver + functions[i].offset, &address, sizeof address);
    }
    return true;
}

/* RTLD_NOLOAD still searches for the file, and sets an error only if there is none. */
bool akc_gpu_driver_exists(void) {
    dlerror();
    return dlopen(LIBRARY, RTLD_LAZY | RTLD_NOLOAD) || !dlerror();
}

static void load(void) {
    AkcReason *why = &loading.why;
    void *library = dlopen(LIBRARY, RTLD_NOW | RTLD_LOCAL);
    if (!library) {
        loading.finds_no_gpu = true;
        akc_refuse(why, "no NVIDIA driver is installed (%s)", dlerror());
    } else if (find_functions(library, why)) {
        CUresult result = driver.cuInit(0);
        loading.finds_no_gpu = result == CUDA_ERROR_STUB_LIBRARY || result == CUDA_ERROR_NO_DEVICE;
        loading.succeeded = akc_driver_check(result, "cuInit", why);
    }
}

bool akc_driver_finds_no_gpu(void) {
    pthread_once(&loading.once, load);
    return loading.finds_no_gpu;
}

static bool is_loaded(AkcReason *why) {
    pthread_once(&loading.once, load);
    if (!loading.succeeded) *why = loading.why;
    return loading.succeeded;
}

bool akc_gpu_count(int *count, AkcReason *why) {
    *count = 0;
    if (!is_loaded(why) || !ASK(why, cuDeviceGetCount, count)) return false;
    return *count > 0 || akc_refuse(why, "%s (cuDeviceGetCount gives 0)", known_cause(CUDA_ERROR_NO_DEVICE));
}

static bool find_device(int ordinal, CUdevice *device, AkcReason *why) {
    int count;
    return akc_gpu_count(&count, why) && ASK(why, cuDeviceGet, device, ordinal);
}

bool akc_gpu_describe(int ordinal, AkcGpuInfo *info, AkcReason *why) {
    CUdevice device;
    return find_device(ordinal, &device, why) && ASK(why, cuDeviceGetName, info->name, sizeof info->name, device) &&
           ASK(why, cuDeviceGetAttribute, &info->major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, device) &&
           ASK(why, cuDeviceGetAttribute, &info->minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, device) &&
           ASK(why, cuDeviceTotalMem, &info->memory, device) && ASK(why, cuDriverGetVersion, &info->driver_version);
}

bool akc_driver_attribute(int ordinal, CUdevice_attribute attribute, int *value, AkcReason *why) {
    CUdevice device;
    return find_device(ordinal, &device, why) && ASK(why, cuDeviceGetAttribute, value, attribute, device);
}

const Driver *akc_driver_open(int ordinal, CUcontext *context, AkcReason *why) {
    CUdevice device;
    return find_device(ordinal, &device, why) && ASK(why, cuDevicePrimaryCtxRetain, context, device) ? &driver : NULL;
}

void akc_driver_close(int ordinal) {
    CUdevice device;
    AkcReason why;
    if (find_device(ordinal, &device, &why)) driver.cuDevicePrimaryCtxRelease(device);
    closings++;
}

int akc_driver_closings(void) {
    return closings;
}
