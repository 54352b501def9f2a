/* What the unit tests share: a small program's tables, and ways to run code that plays the part of generated code. */
#ifndef AKC_TESTS_UNIT_HARNESS_H
#define AKC_TESTS_UNIT_HARNESS_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "runtime/common.h"

#define TEST(name) static void name(void **state __attribute__((unused)))
#define ENTRY(name) static int32_t name(AkcThread *thread, uint64_t *words __attribute__((unused)))
#define CHUNK(name)                                                                                                    \
    static int32_t name(AkcThread *thread __attribute__((unused)), const uint64_t *captures __attribute__((unused)),   \
                        int64_t begin, int64_t end, uint64_t *partial __attribute__((unused)))
#define STRING(text) (&(AkcObject){AKC_IMMORTAL, AKC_OBJECT_STRING, text, sizeof(text) - 1})
#define WORD(pointer) ((uint64_t)(uintptr_t)(pointer))
#define assert_ok(status) assert_int_equal(status, OK)

enum { SITE_RUNTIME, SITE_INDEX, SITE_TEXT, SITE_CALL, SITE_OTHER_CALL, SITE_COUNT };

extern const AkcSite test_sites[SITE_COUNT];

/* Runs the entry on the CPU, in a program whose only region, number 0, is the one given. */
AkcOutcome run_on_cpu(AkcEntryFn entry, uint64_t *words, AkcRegion region, int threads);

/* These free the outcome's message. */
void assert_outcome(AkcOutcome outcome, int status, const char *message);
void assert_outcome_mentions(AkcOutcome outcome, int status, const char *part);

/* Runs assertions in a forked child, and fails if any of them does. */
void in_child(void (*body)(void));

/* Neither associative nor commutative, so that any change in the shape of a reduction changes its result. */
void combine_in_order(uint64_t *left, const uint64_t *right);

/* ---- kernels.c: the program that the GPU tests run. Its buffers hold int64 values. */

enum {
    REGION_ADD,         /* out[i] = in[i] + 1, with captures (in, out) */
    REGION_ADD_ON_HOST, /* the same, with no kernel */
    REGION_CHECK,       /* a CUDA launch in which the threads with x equal to capture 7 fail at SITE_INDEX */
    REGION_BLOCK_IDS,   /* a reduction whose partial result for block b is b + 1 */
    REGION_COUNT,
};

extern const AkcProgram gpu_program;

AkcOutcome run_on_gpu(AkcEntryFn entry, uint64_t *words);
int32_t launch_add(AkcThread *thread, int region, AkcObject *in, AkcObject *out);
int32_t launch_check(AkcThread *thread, int site, uint64_t block_size, uint64_t failing_thread);
AkcObject *new_numbers(AkcThread *thread, int64_t count, bool zeroed);

#endif
