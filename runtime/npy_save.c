/* Saving .npy files, with the bytes that NumPy writes. A header of AKC_MAX_RANK axes always fits version 1. */
#include <errno.h>
#include <stdlib.h>

#include "runtime/file.h"
#include "runtime/npy.h"
#include "runtime/writer.h"

/* The header leaves room for the outermost axis to grow to so many digits. */
enum { HEADER_ALIGNMENT = 64, GROWTH_DIGITS = 21, VERSION_1_PREFIX = NPY_MAGIC_BYTES + 4 };

typedef struct {
    Writer header;
    AkcArray dense;
} Encoding;

static void write_header(Writer *out, const AkcArray *array, bool is_fortran) {
    const DtypeInfo *dtype = dtype_info(array->dtype);
    akc_write(out, NPY_MAGIC "\1\0\0\0", VERSION_1_PREFIX);
    akc_write_printf(out, "{'descr': '%c%c%d', 'fortran_order': %s, 'shape': (", dtype->size == 1 ? '|' : '<',
                     dtype->kind, dtype->size, is_fortran ? "True" : "False");
    for (int axis = 0; axis < array->rank; axis++)
        akc_write_printf(out, "%s%lld", axis ? ", " : "", (long long)array->shape[axis]);
    akc_write_text(out, array->rank == 1 ? ",), }" : "), }");
    if (array->rank) {
        long long outermost = array->shape[is_fortran ? array->rank - 1 : 0];
        akc_write_repeated(out, ' ', GROWTH_DIGITS - snprintf(NULL, 0, "%lld", outermost));
    }
    akc_write_repeated(out, ' ', HEADER_ALIGNMENT - (int64_t)((out->length + 1) % HEADER_ALIGNMENT));
    akc_write_char(out, '\n');
    uint16_t length = (uint16_t)(out->length - VERSION_1_PREFIX);
    if (!out->failed) memcpy(out->data + VERSION_1_PREFIX - sizeof length, &length, sizeof length);
}

static bool encode(const AkcArray *array, Encoding *encoding, FileContents *file) {
    int64_t bytes;
    if (!akc_array_bytes(array, &bytes)) return false;
    bool is_fortran = !akc_array_is_in_order(array, false) && akc_array_is_in_order(array, true);
    AkcArray *dense = &encoding->dense;
    if (!akc_array_in_order(array, is_fortran, dense)) return false;
    write_header(&encoding->header, array, is_fortran);
    file->pieces[0] = (Bytes){encoding->header.data, encoding->header.length};
    if (bytes)
        file->pieces[1] = (Bytes){dense->buffer->data + dense->offset * dtype_info(dense->dtype)->scalar_size, bytes};
    return !encoding->header.failed;
}

int akc_npy_write(const char *const *paths, const AkcArray *arrays, int count, int *failed) {
    Encoding *encodings = calloc(count + 1, sizeof *encodings);
    FileContents *files = calloc(count + 1, sizeof *files);
    int code = encodings && files ? 0 : ENOMEM;
    *failed = 0;
    for (int i = 0; i < count && !code; i++) {
        files[ *failed = i].path = paths[i];
        if (!encode(&arrays[i], &encodings[i], &files[i])) code = ENOMEM;
    }
    if (!code) code = akc_write_files(files, count, failed);
    for (int i = 0; encodings && i < count; i++) {
        free(encodings[i].header.data);
        akc_rt_release(encodings[i].dense.buffer);
    }
    free(encodings);
    free(files);
    return code;
}

bool akc_npy_save_all(const char *const *paths, const AkcArray *arrays, int count, AkcReason *why) {
    int failed, code = count ? akc_npy_write(paths, arrays, count, &failed) : 0;
    return !code || akc_refuse_file(why, "write", paths[failed], code);
}
