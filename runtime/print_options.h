/* NumPy's print options. frontend/lib/numpy/_printing.py checks them, and knows them by their order. */
#ifndef AKC_RUNTIME_PRINT_OPTIONS_H
#define AKC_RUNTIME_PRINT_OPTIONS_H

#include <stdint.h>

/* NumPy's floatmode: maxprec, maxprec_equal, fixed and unique. */
typedef enum { FLOATS_SHORT, FLOATS_EQUAL, FLOATS_FIXED, FLOATS_UNIQUE } FloatMode;

typedef union {
    struct {
        int64_t precision, threshold, edge_items, line_width, suppress;
        int64_t sign; /* '-', '+' or ' ' */
        int64_t float_mode;
    };
    int64_t by_place[7];
} PrintOptions;

static const PrintOptions DEFAULT_PRINT_OPTIONS = {
    {.precision = 8, .threshold = 1000, .edge_items = 3, .line_width = 75, .sign = '-'}};

#endif
