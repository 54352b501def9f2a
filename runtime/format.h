/* Values as text, exactly as CPython writes them. */
#ifndef AKC_RUNTIME_FORMAT_H
#define AKC_RUNTIME_FORMAT_H

#include "runtime/writer.h"

/* ---- format_spec.c: [[fill]align][sign][z][#][0][width][grouping][.precision][type]. What is absent is 0. */

typedef enum { FORMAT_BOOL, FORMAT_INT, FORMAT_FLOAT, FORMAT_COMPLEX, FORMAT_STRING } FormatClass;

typedef struct {
    uint32_t fill;
    char align, sign, grouping, type;
    bool no_negative_zero, alternate;
    int64_t width, precision; /* the precision is -1 if absent */
} FormatSpec;

FormatSpec akc_plain_spec(void);
/* Refuses, in the words of Python's ValueError, what is malformed or does not suit the class. */
bool akc_parse_spec(const char *text, size_t length, FormatClass class, FormatSpec *spec, AkcReason *why);
void akc_write_fill(Writer *out, uint32_t fill, int64_t count);
/* Writes `body` in the specification's width, and frees it. */
void akc_write_aligned(Writer *out, Writer *body, const FormatSpec *spec);

/* ---- format_number.c */

void akc_write_integer(Writer *out, uint64_t magnitude, bool negative, const FormatSpec *spec);
void akc_write_float(Writer *out, double value, const FormatSpec *spec);
void akc_write_complex(Writer *out, double real, double imaginary, const FormatSpec *spec);
/* These two are NumPy's str(). */
void akc_write_narrow_float(Writer *out, double value, int bytes);
void akc_write_complex64(Writer *out, float real, float imaginary);

/* ---- format.c */

/* repr() of a string. */
void akc_write_quoted(Writer *out, const AkcObject *string);
/* Fills in a template (see abi.h). On failure the writer has been freed. */
int32_t akc_write_template(AkcThread *thread, int64_t site, Writer *out, const char *template, const uint64_t *words);

#endif
