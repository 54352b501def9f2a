/* The elements of a printed array. NumPy gives them all one width and notation, chosen from those that it will show. */
#ifndef AKC_RUNTIME_FORMAT_ELEMENT_H
#define AKC_RUNTIME_FORMAT_ELEMENT_H

#include "runtime/dtype.h"
#include "runtime/print_options.h"
#include "runtime/writer.h"

/* For floats, or for one part of complex numbers. */
typedef struct {
    int bytes;
    bool shows_plus, scientific;
    bool fills_places; /* with digits, and not with spaces */
    int most_places, whole_width, places, exponent_digits;
} FloatLayout;

typedef struct {
    const DtypeInfo *dtype;
    int width; /* of a bool or an integer */
    char sign; /* before an integer that is not negative, or 0 */
    FloatLayout parts[2];
} ElementFormat;

ElementFormat akc_choose_element_format(const DtypeInfo *dtype, const char *const *elements, int64_t count,
                                        const PrintOptions *options);
void akc_write_element(Writer *out, const ElementFormat *format, const char *element);
/* str() of the element as a scalar. */
void akc_write_lone_element(Writer *out, const DtypeInfo *dtype, const char *element);

#endif
