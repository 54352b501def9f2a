/* The CUDA driver, loaded at first need and kept for the life of the process. */
#ifndef AKC_RUNTIME_DRIVER_H
#define AKC_RUNTIME_DRIVER_H

#include "runtime/common.h"

#define TYPE(name, definition) typedef definition name;
#include "runtime/driver.def"

enum {
#define CONSTANT(name, value) name = (value),
#include "runtime/driver.def"
};

typedef struct {
#define FUNCTION(name, symbol, parameters) CUresult(*name) parameters;
#include "runtime/driver.def"
} Driver;

/* Returns the driver and a GPU's primary context, which other CUDA libraries in the process share; or NULL. */
const Driver *akc_driver_open(int ordinal, CUcontext *context, AkcReason *why);
/* Loads the driver, and says whether the machine simply has no GPU, as opposed to one that fails to start. */
bool akc_driver_finds_no_gpu(void);
/* Undoes one opening. The context goes with its last user. */
void akc_driver_close(int ordinal);
/* How often that has happened. A handle that was made before the last time may belong to a context that is gone. */
int akc_driver_closings(void);
bool akc_driver_attribute(int ordinal, CUdevice_attribute attribute, int *value, AkcReason *why);

/* Returns whether a call succeeded, and otherwise names it and the cause. */
bool akc_driver_check(CUresult result, const char *call, AkcReason *why);

#endif
