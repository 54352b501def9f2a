/* Code that was compiled ahead of time, as its object file describes it to the runtime. */
#ifndef AKC_RUNTIME_IMAGE_H
#define AKC_RUNTIME_IMAGE_H

#include "runtime/runtime.h"

#define AKC_GPU_START_SECONDS 0.5 /* about what the driver, a context and the PTX take */

typedef struct {
    const char *version; /* of the akc that made it; it stays first, since the rest may change */
    AkcProgram program;
    AkcEntryFn script;
    int32_t features;  /* that the CPU must have: see features.h */
    int32_t placement; /* unless AKC_DEVICE chooses another; with AKC_ON_CPU, there is no other */
} AkcImage;

/* The whole of an executable's `main`. */
int akc_image_main(const AkcImage *image);

/* Checks that this machine can run the image, and reads the environment. A status other than 0 comes with a message. */
AkcOutcome akc_image_prepare(const AkcImage *image, AkcRunOptions *options);

AkcOutcome akc_image_run(const AkcImage *image, AkcEntryFn entry, uint64_t *words, AkcRunOptions options);

/* An outcome whose message is "akc: error: " and then the text. The hint may be NULL. */
AkcOutcome akc_refusal(int status, const char *hint, const char *format, ...) __attribute__((format(printf, 3, 4)));

#endif
