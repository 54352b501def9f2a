/* Loading and saving .npy files. */
#include "runtime/npy.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "runtime/file.h"
#include "runtime/writer.h"

enum { LONGEST_HEADER = MIB, HEADER_ALIGNMENT = 64, VERSION_1_PREFIX = NPY_MAGIC_BYTES + 4 };

/* ---- Layouts */

/* False if the size would overflow, even with the empty axes left out. */
static bool count_bytes(const AkcArray *array, int64_t *bytes) {
    bool is_empty = false;
    *bytes = dtype_info(array->dtype)->size;
    for (int axis = 0; axis < array->rank; axis++) {
        is_empty |= array->shape[axis] == 0;
        if (__builtin_mul_overflow(*bytes, max64(array->shape[axis], 1), bytes)) return false;
    }
    if (is_empty) *bytes = 0;
    return true;
}

static void set_dense_strides(AkcArray *array, bool is_fortran) {
    const DtypeInfo *dtype = dtype_info(array->dtype);
    int64_t stride = dtype->size / dtype->scalar_size;
    for (int i = 0; i < array->rank; i++) {
        int axis = is_fortran ? i : array->rank - 1 - i;
        array->strides[axis] = stride;
        stride *= max64(array->shape[axis], 1);
    }
}

static bool is_in_c_order(const AkcArray *array) {
    AkcArray dense = *array;
    set_dense_strides(&dense, false);
    for (int axis = 0; axis < array->rank; axis++)
        if (array->shape[axis] > 1 && array->strides[axis] != dense.strides[axis]) return false;
    return true;
}

static char *gather(const AkcArray *array, int axis, int64_t offset, char *to) {
    const DtypeInfo *dtype = dtype_info(array->dtype);
    if (axis == array->rank) return mempcpy(to, array->buffer->data + offset * dtype->scalar_size, dtype->size);
    for (int64_t i = 0; i < array->shape[axis]; i++)
        to = gather(array, axis + 1, offset + i * array->strides[axis], to);
    return to;
}

/* Gives `dense` a reference to the elements in C order, copying them only if it must. */
static bool make_dense(const AkcArray *array, int64_t bytes, AkcArray *dense) {
    *dense = *array;
    set_dense_strides(dense, false);
    if (bytes == 0 || is_in_c_order(array)) {
        akc_rt_retain(dense->buffer);
        return true;
    }
    dense->offset = 0;
    dense->buffer = akc_buffer_create(bytes);
    if (dense->buffer) gather(array, 0, array->offset, dense->buffer->data);
    return dense->buffer;
}

/* ---- Loading. Reasons are phrases about "it" until akc_npy_load names the file. */

static bool read_bytes(FILE *file, void *bytes, size_t length, AkcReason *why) {
    if (fread(bytes, 1, length, file) == length) return true;
    char text[128];
    return akc_refuse(why, "%s", ferror(file) ? strerror_r(errno, text, sizeof text) : "it is truncated");
}

static bool read_header_length(FILE *file, uint32_t *length, AkcReason *why) {
    unsigned char magic[NPY_MAGIC_BYTES] = "", version[2];
    if (!read_bytes(file, magic, sizeof magic, why) && ferror(file)) return false;
    if (memcmp(magic, "PK", 2) == 0) return akc_refuse(why, "it is a .npz archive, not a .npy file");
    if (memcmp(magic, NPY_MAGIC, sizeof magic) != 0) return akc_refuse(why, "it is not a .npy file");
    if (!read_bytes(file, version, sizeof version, why)) return false;
    if (version[0] < 1 || version[0] > 3)
        return akc_refuse(why, "its format version, %d.%d, is not supported", version[0], version[1]);
    *length = 0;
    if (!read_bytes(file, length, version[0] == 1 ? 2 : 4, why)) return false;
    return *length <= LONGEST_HEADER || akc_refuse(why, "its header is damaged");
}

static bool read_header(FILE *file, AkcArray *array, NpyLayout *layout, AkcReason *why) {
    uint32_t length = 0;
    if (!read_header_length(file, &length, why)) return false;
    char *text = calloc(length + 1, 1);
    if (!text) return akc_refuse(why, "there is not enough memory");
    bool is_read = read_bytes(file, text, length, why) && akc_npy_parse_header(text, array, layout, why);
    free(text);
    return is_read;
}

static bool read_data(FILE *file, AkcArray *array, AkcReason *why) {
    int64_t bytes;
    if (!count_bytes(array, &bytes)) return akc_refuse(why, "its shape is too large");
    struct stat status;
    if (fstat(fileno(file), &status) == 0 && S_ISREG(status.st_mode) && status.st_size - ftell(file) < bytes)
        return akc_refuse(why, "it is truncated: its shape needs %lld bytes, and it has %lld", (long long)bytes,
                          (long long)(status.st_size - ftell(file)));
    array->buffer = akc_buffer_create(bytes);
    if (!array->buffer) return akc_refuse(why, "there is not enough memory");
    return read_bytes(file, array->buffer->data, bytes, why);
}

static void swap_bytes(AkcObject *buffer, int size) {
    for (char *scalar = buffer->data; scalar < buffer->data + buffer->length; scalar += size)
        for (int low = 0, high = size - 1; low < high; low++, high--) {
            char byte = scalar[low];
            scalar[low] = scalar[high];
            scalar[high] = byte;
        }
}

static bool load(FILE *file, AkcArray *stored, AkcArray *array, AkcReason *why) {
    NpyLayout layout = {0};
    if (!read_header(file, stored, &layout, why) || !read_data(file, stored, why)) return false;
    AkcObject *buffer = stored->buffer;
    if (layout.is_big_endian) swap_bytes(buffer, dtype_info(stored->dtype)->scalar_size);
    if (stored->dtype == AKC_BOOL) /* generated code relies on 0 and 1 */
        for (int64_t i = 0; i < buffer->length; i++) buffer->data[i] = buffer->data[i] != 0;
    set_dense_strides(stored, layout.is_fortran);
    return make_dense(stored, buffer->length, array) || akc_refuse(why, "there is not enough memory");
}

bool akc_npy_load(const char *path, AkcArray *array, AkcReason *why) {
    *array = (AkcArray){0};
    FILE *file = fopen(path, "rbe");
    if (!file) return akc_refuse_file(why, "read", path, errno);
    AkcArray stored = {0};
    AkcReason cause;
    bool is_loaded = load(file, &stored, array, &cause);
    akc_rt_release(stored.buffer);
    fclose(file);
    return is_loaded || akc_refuse(why, "cannot read '%.300s': %s", path, cause.text);
}

/* ---- Saving. A header of AKC_MAX_RANK axes always fits version 1. */

static void write_header(Writer *out, const AkcArray *array) {
    const DtypeInfo *dtype = dtype_info(array->dtype);
    akc_write(out, NPY_MAGIC "\1\0\0\0", VERSION_1_PREFIX);
    akc_write_printf(out, "{'descr': '%c%c%d', 'fortran_order': False, 'shape': (", dtype->size == 1 ? '|' : '<',
                     dtype->kind, dtype->size);
    for (int axis = 0; axis < array->rank; axis++)
        akc_write_printf(out, "%s%lld", axis ? ", " : "", (long long)array->shape[axis]);
    akc_write_text(out, array->rank == 1 ? ",), }" : "), }");
    akc_write_repeated(out, ' ', HEADER_ALIGNMENT - 1 - (int64_t)(out->length % HEADER_ALIGNMENT));
    akc_write_char(out, '\n');
    uint16_t length = (uint16_t)(out->length - VERSION_1_PREFIX);
    if (!out->failed) memcpy(out->data + VERSION_1_PREFIX - sizeof length, &length, sizeof length);
}

bool akc_npy_save(const char *path, const AkcArray *array, AkcReason *why) {
    int64_t bytes;
    AkcArray dense;
    if (!count_bytes(array, &bytes) || !make_dense(array, bytes, &dense))
        return akc_refuse_file(why, "write", path, ENOMEM);
    Writer header = {0};
    write_header(&header, array);
    const char *data = bytes ? dense.buffer->data + dense.offset * dtype_info(dense.dtype)->scalar_size : NULL;
    Bytes pieces[] = {{header.data, header.length}, {data, bytes}};
    bool is_saved = header.failed ? akc_refuse_file(why, "write", path, ENOMEM)
                                  : akc_write_pieces(path, pieces, COUNT_OF(pieces), why);
    free(header.data);
    akc_rt_release(dense.buffer);
    return is_saved;
}
