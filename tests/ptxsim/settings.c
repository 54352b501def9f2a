/* The PTXSIM_* environment variables: the simulated machine, fault injection, the log and module dumps. */
#include "settings.h"

#include <ctype.h>
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

typedef struct {
    char function[64];
    int result;
    int64_t nth, calls; /* an `nth` of 0 fails every call */
} Injection;

Settings settings;
static Injection injections[16];
static size_t injection_count;
static FILE *log_file;
static char dump_directory[4096];

static const char *variable(const char *name) {
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}

static bool malformed(const char *name, const char *expected) {
    complain("%s=%s: expected %s", name, variable(name), expected);
    return false;
}

/* Leaves `value` alone if the variable is unset. */
static bool read_number(const char *name, uint64_t limit, uint64_t *value) {
    const char *text = variable(name);
    if (!text) return true;
    char *suffix;
    uint64_t number = strtoull(text, &suffix, 10);
    int shift = *suffix ? 10 * (word_index("K M G", suffix) + 1) : 0;
    if (!isdigit((unsigned char)*text) || (*suffix && !shift) || number > limit >> shift)
        return malformed(name, "a whole number in range");
    *value = number << shift;
    return true;
}

static bool read_capability(void) {
    const char *text = variable("PTXSIM_CC");
    settings.capability = text ? parse_dotted(text) : 90;
    return settings.capability > 0 || malformed("PTXSIM_CC", "a compute capability such as 7.5");
}

/* Reads ":number". Returns -1 if something else follows. */
static int scan_field(const char **text) {
    if (**text != ':') return -1;
    ++*text;
    return scan_number(text);
}

static bool scan_injection(const char **text, Injection *injection) {
    size_t length = strcspn(*text, ":,");
    if (length == 0 || length >= sizeof injection->function) return false;
    memcpy(injection->function, *text, length);
    *text += length;
    injection->result = scan_field(text);
    injection->nth = **text == ':' ? scan_field(text) : 0;
    return injection->result >= 0 && injection->nth >= 0 && (!**text || **text == ',');
}

static bool read_injections(void) {
    for (const char *text = variable("PTXSIM_FAIL"); text && *text; text += *text == ',', injection_count++)
        if (injection_count == COUNT(injections) || !scan_injection(&text, &injections[injection_count]))
            return malformed("PTXSIM_FAIL", "cuName:code[:nth], or up to 16 of them between commas");
    return true;
}

static bool open_outputs(void) {
    const char *log = variable("PTXSIM_LOG"), *dump = variable("PTXSIM_DUMP");
    if (log && !(log_file = fopen(log, "ae"))) return malformed("PTXSIM_LOG", "a file that can be written");
    if (dump && mkdir(dump, 0777) != 0 && errno != EEXIST) return malformed("PTXSIM_DUMP", "a directory");
    if (dump) snprintf(dump_directory, sizeof dump_directory, "%s", dump);
    return true;
}

static const LaneSet *fastest_lanes(void) {
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) return &lanes_avx2;
#endif
    return &lanes_portable;
}

bool read_settings(void) {
    uint64_t devices = 1, driver_version = 13000, portable = 0, registers = 32;
    settings.memory_size = UINT64_C(8) << 30;
    bool ok = read_number("PTXSIM_DEVICES", MAX_DEVICES, &devices) &&
              read_number("PTXSIM_DRIVER_VERSION", INT32_MAX, &driver_version) &&
              read_number("PTXSIM_MEMORY", UINT64_MAX, &settings.memory_size) &&
              read_number("PTXSIM_SEED", UINT64_MAX, &settings.seed) && read_number("PTXSIM_PORTABLE", 1, &portable) &&
              read_number("PTXSIM_REGISTERS", MAX_THREAD_REGISTERS, &registers) &&
              read_number("PTXSIM_FAULTY_STORE", UINT64_MAX, &settings.faulty_store) &&
              read_number("PTXSIM_FAULTY_BIT", 63, &settings.faulty_bit) && read_capability() && read_injections() &&
              open_outputs();
    settings.device_count = devices;
    settings.registers = registers ? registers : 1;
    settings.driver_version = driver_version;
    settings.lanes = portable ? &lanes_portable : fastest_lanes();
    return ok;
}

int newest_ptx_version(void) {
    int major = settings.driver_version / 1000, minor = settings.driver_version % 1000 / 10;
    if (major == 10) return 63 + minor;
    if (major == 12 && minor >= 6) minor--; /* CUDA 12.6 brought no new PTX */
    return (major - 4) * 10 + minor;
}

uint32_t max_shared_size(void) {
    switch (settings.capability) {
    case 70: return 96 << 10;
    case 75: return 64 << 10;
    case 80:
    case 87: return 163 << 10;
    case 90:
    case 100:
    case 103: return 227 << 10;
    default: return settings.capability < 70 ? MAX_STATIC_SHARED : 99 << 10;
    }
}

CUresult injected_failure(const char *function) {
    CUresult result = CUDA_SUCCESS;
    for (Injection *injection = injections; injection < injections + injection_count; injection++) {
        size_t length = strlen(injection->function);
        if (strncmp(function, injection->function, length) != 0 || !matches("{,_v2}", function + length)) continue;
        if (++injection->calls == injection->nth || !injection->nth) result = injection->result;
    }
    return result;
}

void log_line(const char *format, ...) {
    if (!log_file) return;
    va_list arguments;
    va_start(arguments, format);
    vfprintf(log_file, format, arguments);
    va_end(arguments);
    fputc('\n', log_file);
    fflush(log_file);
}

void dump_module(const char *text) {
    static unsigned count;
    if (!*dump_directory) return;
    char path[sizeof dump_directory + 64];
    snprintf(path, sizeof path, "%s/module-%ld-%u.ptx", dump_directory, (long)getpid(), ++count);
    FILE *file = fopen(path, "w");
    bool written = file && fputs(text, file) >= 0;
    if ((file && fclose(file) != 0) || !written) complain("cannot write %s: %s", path, strerror(errno));
}

uint64_t nanoseconds_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * UINT64_C(1000000000) + now.tv_nsec;
}
