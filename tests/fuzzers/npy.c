/* A libFuzzer target for the .npy reader. Any bytes give an array or a reason, alike from a file and from a stream that
 * has no size, and an array is the same after it has been saved and loaded again. */
#include "runtime/npy.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#define REQUIRE(condition) ((condition) ? (void)0 : broken(#condition))

static _Noreturn void broken(const char *promise) {
    fprintf(stderr, "broken: %s\n", promise);
    abort();
}

/* The path of a file in memory that holds these bytes. */
static const char *file_with(const uint8_t *bytes, size_t length) {
    static int descriptor = -1;
    static char path[64];
    if (descriptor < 0) {
        descriptor = memfd_create("input.npy", MFD_CLOEXEC);
        snprintf(path, sizeof path, "/proc/self/fd/%d", descriptor);
    }
    REQUIRE(ftruncate(descriptor, 0) == 0 && pwrite(descriptor, bytes, length, 0) == (ssize_t)length);
    return path;
}

static const char *element(const AkcArray *array, int64_t position) {
    int64_t offset = array->offset;
    for (int axis = array->rank - 1; axis >= 0; axis--) {
        offset += position % array->shape[axis] * array->strides[axis];
        position /= array->shape[axis];
    }
    const DtypeInfo *dtype = dtype_info(array->dtype);
    REQUIRE(offset >= 0 && offset * dtype->scalar_size + dtype->size <= array->buffer->length);
    return array->buffer->data + offset * dtype->scalar_size;
}

static void require_equal(const AkcArray *a, const AkcArray *b) {
    REQUIRE(a->dtype == b->dtype && a->rank == b->rank && memcmp(a->shape, b->shape, a->rank * sizeof *a->shape) == 0);
    int64_t count = 1;
    for (int axis = 0; axis < a->rank; axis++) count *= a->shape[axis];
    for (int64_t i = 0; i < count; i++) {
        REQUIRE(memcmp(element(a, i), element(b, i), dtype_info(a->dtype)->size) == 0);
        REQUIRE(a->dtype != AKC_BOOL || (unsigned char)*element(a, i) <= 1);
    }
}

static bool read_as_stream(const uint8_t *bytes, size_t length, AkcArray *in_fortran_order) {
    FILE *stream = fmemopen((void *)bytes, length, "rb");
    REQUIRE(stream);
    NpyFile npy;
    bool is_read = akc_npy_read(stream, true, &npy, in_fortran_order);
    REQUIRE(is_read || npy.error || npy.why.text[0]);
    fclose(stream);
    return is_read;
}

static void require_round_trip(const char *path, const AkcArray *array) {
    AkcArray again;
    AkcReason why;
    REQUIRE(akc_npy_save_all(&path, array, 1, &why) && akc_npy_load(path, &again, &why));
    require_equal(array, &again);
    akc_rt_release(again.buffer);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length) {
    const char *path = file_with(bytes, length);
    AkcArray loaded, streamed;
    AkcReason why;
    bool is_loaded = akc_npy_load(path, &loaded, &why);
    REQUIRE(is_loaded == read_as_stream(bytes, length, &streamed));
    if (!is_loaded) {
        REQUIRE(!loaded.buffer && !streamed.buffer && strstr(why.text, path));
        return 0;
    }
    REQUIRE(loaded.buffer->length < (int64_t)length);
    require_equal(&loaded, &streamed);
    require_round_trip(path, &streamed);
    akc_rt_release(loaded.buffer);
    akc_rt_release(streamed.buffer);
    return 0;
}
