/* Between a caller's array descriptors and buffers. Nothing is copied. */
#include "runtime/descriptors.h"

#include <stdlib.h>

#include "runtime/dtype.h"

/* A descriptor is its data, its shape and its strides in bytes, and then an Ownership. */
typedef struct {
    char *data;
    int64_t axes[];
} Descriptor;

typedef struct {
    AkcObject *memory;
    void (*release)(AkcObject *memory);
} Ownership;

static const int64_t LARGEST_SPAN = INT64_C(1) << 56;

/* ---- Arguments */

static const char *check_shape(const AkcSlot *slot, const int64_t *shape, int64_t *c_strides, bool *is_empty) {
    int64_t bytes = dtype_info(slot->dtype)->size;
    for (int axis = slot->rank - 1; axis >= 0; axis--) {
        if (shape[axis] < 0) return "has a negative length";
        *is_empty |= shape[axis] == 0;
        c_strides[axis] = bytes;
        if (__builtin_mul_overflow(bytes, max64(shape[axis], 1), &bytes) || bytes > LARGEST_SPAN) return "is too large";
    }
    return NULL;
}

static const char *check_stride(const AkcSlot *slot, int axis, int64_t stride, int64_t c_stride) {
    const DtypeInfo *type = dtype_info(slot->dtype);
    if (stride % type->scalar_size) return "has a stride that is not a whole number of elements (strides count bytes)";
    if (slot->kind == AKC_SLOT_C_ARRAY && stride != c_stride) return "must be contiguous, in C order";
    if (slot->kind == AKC_SLOT_FORTRAN_ARRAY && axis == 0 && stride != type->size)
        return "must have a stride of one element along its first axis";
    return NULL;
}

static const char *measure(const AkcSlot *slot, const Descriptor *array, int64_t *strides, Loan *loan) {
    const int64_t *shape = array->axes, *given = shape + slot->rank;
    bool is_empty = false, has_strides = false;
    const char *problem = check_shape(slot, shape, strides, &is_empty);
    if (problem || is_empty) return problem;
    if (!array->data) return "has no data";
    if ((uintptr_t)array->data % loan->unit) return "is not aligned for its type";
    for (int axis = 0; axis < slot->rank; axis++) has_strides |= given[axis] != 0;
    int64_t below = 0, above = dtype_info(slot->dtype)->size, reach;
    for (int axis = 0; axis < slot->rank; axis++) {
        if (shape[axis] == 1) continue;
        int64_t stride = has_strides ? given[axis] : strides[axis];
        if ((problem = check_stride(slot, axis, stride, strides[axis]))) return problem;
        if (__builtin_mul_overflow(stride, shape[axis] - 1, &reach) || reach > LARGEST_SPAN || reach < -LARGEST_SPAN)
            return "is too large";
        *(reach < 0 ? &below : &above) += reach;
        strides[axis] = stride;
    }
    loan->first = array->data;
    loan->low = array->data + below;
    loan->high = array->data + above;
    return NULL;
}

int akc_describe_loan(const AkcSlot *slot, const void *descriptor, uint64_t *words, Loan *loan, const char **problem) {
    const Descriptor *array = descriptor;
    int64_t strides[AKC_MAX_RANK];
    *loan = (Loan){.unit = dtype_info(slot->dtype)->scalar_size, .words = words};
    if ((*problem = measure(slot, array, strides, loan))) return 0;
    int count = 2;
    for (int axis = 0; axis < slot->rank; axis++) words[count++] = (uint64_t)array->axes[axis];
    for (int axis = slot->kind == AKC_SLOT_FORTRAN_ARRAY; axis < slot->rank && slot->kind != AKC_SLOT_C_ARRAY; axis++)
        words[count++] = (uint64_t)(strides[axis] / loan->unit);
    return count;
}

/* ---- Buffers */

static void sort_by_address(Loan *loans, int count) {
    for (int i = 1; i < count; i++) {
        Loan loan = loans[i];
        int k = i;
        for (; k > 0 && (uintptr_t)loans[k - 1].low > (uintptr_t)loan.low; k--) loans[k] = loans[k - 1];
        loans[k] = loan;
    }
}

/* The buffer starts where every offset is a whole number. */
static bool share_buffer(Loan *loans, int count, char *high) {
    AkcObject *buffer = loans->buffer = akc_buffer_create(0);
    if (!buffer) return false;
    loans->own_data = buffer->data;
    char *low = loans->low;
    for (int i = 0; i < count; i++)
        if (loans[i].unit && low) low -= (uintptr_t)low % loans[i].unit;
    if (low) {
        buffer->data = low;
        buffer->length = high - low;
    }
    for (int i = 0; i < count; i++) {
        loans[i].words[0] = (uintptr_t)buffer;
        if (loans[i].unit) loans[i].words[1] = low ? (uint64_t)((loans[i].first - low) / loans[i].unit) : 0;
    }
    return true;
}

bool akc_open_loans(Loan *loans, int count) {
    sort_by_address(loans, count);
    for (int first = 0, end; first < count; first = end) {
        char *high = loans[first].high;
        for (end = first + 1; end < count && (uintptr_t)loans[end].low < (uintptr_t)high; end++)
            if ((uintptr_t)loans[end].high > (uintptr_t)high) high = loans[end].high;
        if (!share_buffer(loans + first, end - first, high)) return false;
    }
    return true;
}

/* The program has put an argument in a global list, which outlasts the caller's memory. */
static void keep_for_ever(AkcObject *buffer, const Loan *loan) {
    char *copy = loan->unit ? malloc((size_t)buffer->length + 1) : NULL;
    if (copy) buffer->data = memcpy(copy, buffer->data, (size_t)buffer->length);
    buffer->references = AKC_IMMORTAL;
}

void akc_close_loans(Loan *loans, int count) {
    for (int i = 0; i < count; i++) {
        AkcObject *buffer = loans[i].buffer;
        if (!buffer) continue;
        if (buffer->references > 1) {
            keep_for_ever(buffer, &loans[i]);
            continue;
        }
        buffer->data = loans[i].own_data;
        buffer->length = 0;
        akc_rt_release(buffer);
    }
}

/* ---- Results */

void akc_return_array(const AkcSlot *slot, const uint64_t *words, const Loan *loans, int count, void *descriptor) {
    AkcObject *buffer = word_as_object(words[0]);
    Descriptor *array = descriptor;
    bool is_owned = array != NULL;
    for (int i = 0; i < count; i++) is_owned &= loans[i].buffer != buffer;
    if (array) {
        int64_t unit = dtype_info(slot->dtype)->scalar_size;
        array->data = buffer->data + (int64_t)words[1] * unit;
        for (int i = 0; i < 2 * slot->rank; i++) array->axes[i] = (int64_t)words[2 + i] * (i < slot->rank ? 1 : unit);
        Ownership ownership = {is_owned ? buffer : NULL, akc_rt_release};
        memcpy(array->axes + 2 * (size_t)slot->rank, &ownership, sizeof ownership);
    }
    if (!is_owned) akc_rt_release(buffer);
}
