/* np.load and np.save. A load is compiled for one dtype and rank, and never hands over an array of another. */
#include <stdlib.h>

#include "runtime/npy.h"
#include "runtime/os_error.h"
#include "runtime/stored.h"
#include "runtime/strided.h"
#include "runtime/thread.h"

AkcStored akc_npy_peek(const char *path, AkcReason *why) {
    FILE *file = akc_open_if_regular(path);
    if (!file) return (AkcStored){0};
    NpyFile npy;
    bool is_read = akc_npy_read_header(file, &npy);
    fclose(file);
    *why = npy.why;
    if (!is_read) return (AkcStored){.status = npy.is_unsupported ? AKC_STORED_UNSUPPORTED : AKC_STORED_UNKNOWN};
    return (AkcStored){AKC_STORED_KNOWN, npy.array.dtype, npy.array.rank, !akc_array_is_in_order(&npy.array, false)};
}

static int32_t read_file(AkcThread *thread, int64_t site, const AkcObject *path, bool is_fortran, AkcArray *array) {
    FILE *file = akc_open_to_read(thread, site, path);
    if (!file) return FAILED;
    NpyFile npy;
    bool is_read = akc_npy_read(file, is_fortran, &npy, array), is_empty = ftell(file) == 0;
    fclose(file);
    if (is_read) return OK;
    if (npy.error) return akc_fail_on_file(thread, site, npy.error, path->data);
    return akc_fail(thread, site, is_empty ? "EOFError" : "ValueError", "cannot read '%s': %s", path->data,
                    npy.why.text);
}

static int32_t check_type(AkcThread *thread, int64_t site, const char *path, const AkcArray *array, int64_t dtype,
                          int64_t rank) {
    if (array->dtype == dtype && array->rank == rank) return OK;
    const char *found = dtype_info(array->dtype)->name;
    if (rank < 0)
        return akc_fail(thread, site, "TypeError",
                        "'%s' holds a %d-D %s array, but no such file was found when this load was compiled; put one "
                        "of that dtype and rank at this path, and compile again",
                        path, array->rank, found);
    return akc_fail(thread, site, "TypeError",
                    "'%s' holds a %d-D %s array, but this load was compiled for a %d-D %s one; compile again, or "
                    "keep one dtype and rank for the files that one np.load reads",
                    path, array->rank, found, (int)rank, dtype_info(dtype)->name);
}

int32_t akc_rt_npy_load(AkcThread *thread, int64_t site, AkcObject *path, AkcObject *shape, int64_t dtype, int64_t rank,
                        int64_t is_fortran, AkcObject **result) {
    AkcArray array;
    if (read_file(thread, site, path, is_fortran, &array)) return FAILED;
    if (check_type(thread, site, path->data, &array, dtype, rank) ||
        akc_rt_buffer_to_host(thread, site, shape, AKC_ACCESS_READ | AKC_ACCESS_WRITE)) {
        akc_rt_release(array.buffer);
        return FAILED;
    }
    memcpy(shape->data, array.shape, rank * sizeof *array.shape);
    *result = array.buffer;
    return OK;
}

int32_t akc_rt_npy_save(AkcThread *thread, int64_t site, AkcObject *path, const uint64_t *words) {
    Strided given = take_strided(&words);
    AkcArray array = {.buffer = given.buffer, .dtype = given.dtype, .rank = given.rank, .offset = given.offset};
    memcpy(array.shape, given.shape, given.rank * sizeof *array.shape);
    memcpy(array.strides, given.strides, given.rank * sizeof *array.strides);
    /* A kernel that has failed must not leave its half-made results in a file. */
    if (akc_check_path(thread, site, path) || (!thread->in_region && akc_rt_synchronize(thread, site)) ||
        akc_rt_buffer_to_host(thread, site, array.buffer, AKC_ACCESS_READ))
        return FAILED;
    int failed, code = akc_npy_write((const char *[]){path->data}, &array, 1, &failed);
    return code ? akc_fail_on_file(thread, site, code, path->data) : OK;
}
