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

/* Returns the driver and the first GPU's primary context, which other CUDA libraries in the process share; or NULL. */
const Driver *akc_driver_open(CUcontext *context, AkcReason *why);

/* Returns whether a call succeeded, and otherwise names it and the cause. */
bool akc_driver_check(CUresult result, const char *call, AkcReason *why);

#endif
