/* The layout of an AkcArray. */
#include "runtime/array.h"

/* The library's limit, below which no stride or offset overflows. */
static const int64_t LARGEST_BYTES = INT64_C(1) << 56;

static bool is_empty(const AkcArray *array) {
    for (int axis = 0; axis < array->rank; axis++)
        if (array->shape[axis] == 0) return true;
    return false;
}

bool akc_array_bytes(const AkcArray *array, int64_t *bytes) {
    *bytes = dtype_info(array->dtype)->size;
    for (int axis = 0; axis < array->rank; axis++)
        if (__builtin_mul_overflow(*bytes, max64(array->shape[axis], 1), bytes) || *bytes >= LARGEST_BYTES)
            return false;
    if (is_empty(array)) *bytes = 0;
    return true;
}

void akc_array_set_dense_strides(AkcArray *array, bool is_fortran) {
    const DtypeInfo *dtype = dtype_info(array->dtype);
    int64_t stride = dtype->size / dtype->scalar_size;
    for (int i = 0; i < array->rank; i++) {
        int axis = is_fortran ? i : array->rank - 1 - i;
        array->strides[axis] = stride;
        stride *= max64(array->shape[axis], 1);
    }
}

bool akc_array_is_in_order(const AkcArray *array, bool is_fortran) {
    AkcArray dense = *array;
    akc_array_set_dense_strides(&dense, is_fortran);
    for (int axis = 0; axis < array->rank; axis++)
        if (array->shape[axis] > 1 && array->strides[axis] != dense.strides[axis]) return is_empty(array);
    return true;
}

static inline __attribute__((always_inline)) char *copy_line(char *to, const char *from, int64_t count, int64_t step,
                                                             int size) {
    for (int64_t i = 0; i < count; i++) to = mempcpy(to, from + i * step, size);
    return to;
}

/* Copies the elements under an offset in C order. The rank is at least 1. */
static char *gather(const AkcArray *array, int axis, int64_t offset, char *to) {
    int64_t count = array->shape[axis], stride = array->strides[axis];
    if (axis + 1 < array->rank) {
        for (int64_t i = 0; i < count; i++) to = gather(array, axis + 1, offset + i * stride, to);
        return to;
    }
    const DtypeInfo *dtype = dtype_info(array->dtype);
    const char *from = array->buffer->data + offset * dtype->scalar_size;
    int64_t step = count > 1 ? stride * dtype->scalar_size : 0;
    if (step == dtype->size) return mempcpy(to, from, count * step);
    if (dtype->size == sizeof(double)) return copy_line(to, from, count, step, sizeof(double));
    if (dtype->size == sizeof(float)) return copy_line(to, from, count, step, sizeof(float));
    return copy_line(to, from, count, step, dtype->size);
}

static AkcArray with_axes_reversed(const AkcArray *array) {
    AkcArray reversed = *array;
    for (int axis = 0; axis < array->rank; axis++) {
        reversed.shape[axis] = array->shape[array->rank - 1 - axis];
        reversed.strides[axis] = array->strides[array->rank - 1 - axis];
    }
    return reversed;
}

bool akc_array_in_order(const AkcArray *array, bool is_fortran, AkcArray *dense) {
    int64_t bytes;
    if (!akc_array_bytes(array, &bytes)) return false;
    *dense = *array;
    akc_array_set_dense_strides(dense, is_fortran);
    if (akc_array_is_in_order(array, is_fortran)) {
        akc_rt_retain(dense->buffer);
        return true;
    }
    dense->offset = 0;
    dense->buffer = akc_buffer_create(bytes);
    AkcArray source = is_fortran ? with_axes_reversed(array) : *array;
    if (dense->buffer) gather(&source, 0, source.offset, dense->buffer->data);
    return dense->buffer;
}
