/* What the simulated machine is like, and the test aids. README.md lists the environment variables behind them. */
#ifndef PTXSIM_SETTINGS_H
#define PTXSIM_SETTINGS_H

#include "lanes.h"

enum {
    MAX_DEVICES = 16,
    MAX_BLOCK_Z = 64,
    MAX_GRID_X = INT32_MAX,
    MAX_GRID_YZ = 65535,
    PROCESSOR_COUNT = 8, /* few, so that grid-stride loops do stride in small tests */
    PROCESSOR_THREADS = 2048,
    PROCESSOR_BLOCKS = 32,
    BLOCK_REGISTERS = 65536,
    MAX_THREAD_REGISTERS = 255,
};

typedef struct {
    int device_count, driver_version;
    int capability; /* 90 for 9.0 */
    int registers;  /* that each thread of a kernel takes, unless the module was loaded with a limit */
    uint64_t memory_size, seed;
    uint64_t faulty_store, faulty_bit; /* the store to global memory, from 1, in which this bit flips; 0 for none */
    const LaneSet *lanes;
} Settings;

extern Settings settings;

/* Reads the environment. Returns false, having said why, if a variable is malformed. */
bool read_settings(void);

/* The newest PTX version that the driver takes: 87 for 8.7. */
int newest_ptx_version(void);
/* The most shared memory that a block can opt in to. */
uint32_t max_shared_size(void);

/* Counts a call of an API function, and returns the failure that was asked for, if any. */
CUresult injected_failure(const char *function);
PRINTF_LIKE(1) void log_line(const char *format, ...);
void dump_module(const char *text);
uint64_t nanoseconds_now(void);

#endif
