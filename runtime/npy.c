/* Loading .npy files. */
#include "runtime/npy.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "runtime/file.h"

enum { LONGEST_HEADER = MIB };

static bool fail_with(NpyFile *npy, int error) {
    npy->error = error;
    return false;
}

static bool read_bytes(FILE *file, void *bytes, size_t length, NpyFile *npy) {
    if (fread(bytes, 1, length, file) == length) return true;
    return ferror(file) ? fail_with(npy, errno) : akc_refuse(&npy->why, "it is truncated");
}

static bool read_magic(FILE *file, NpyFile *npy) {
    char magic[NPY_MAGIC_BYTES] = "";
    size_t length = fread(magic, 1, sizeof magic, file);
    if (ferror(file)) return fail_with(npy, errno);
    if (!length) return akc_refuse(&npy->why, "it is empty");
    if (memcmp(magic, NPY_MAGIC, length) == 0) return true; /* if it is cut short, the next read says so */
    bool is_archive = memcmp(magic, "PK", 2) == 0, is_pickle = magic[0] == '\x80' && magic[1] >= 2 && magic[1] <= 5;
    npy->is_unsupported = is_archive || is_pickle;
    return akc_refuse(&npy->why, "it is %s a .npy file",
                      is_archive  ? "a .npz archive, not"
                      : is_pickle ? "a pickle, not"
                                  : "not");
}

static bool read_header_length(FILE *file, uint32_t *length, NpyFile *npy) {
    unsigned char version[2];
    if (!read_magic(file, npy) || !read_bytes(file, version, sizeof version, npy)) return false;
    if (version[0] < 1 || version[0] > 3)
        return akc_refuse(&npy->why, "its format version, %d.%d, is not supported", version[0], version[1]);
    if (!read_bytes(file, length, version[0] == 1 ? 2 : 4, npy)) return false;
    return *length <= LONGEST_HEADER || akc_refuse(&npy->why, "its header is damaged");
}

/* A file's size is tested first, so that a damaged shape does not ask for memory. A pipe has none. */
static bool check_size(FILE *file, NpyFile *npy) {
    int64_t bytes;
    if (!akc_array_bytes(&npy->array, &bytes)) return akc_refuse(&npy->why, "its shape is too large");
    struct stat status;
    if (fstat(fileno(file), &status) || !S_ISREG(status.st_mode) || status.st_size - ftell(file) >= bytes) return true;
    return akc_refuse(&npy->why, "it is truncated: its shape needs %lld bytes, and it has %lld", (long long)bytes,
                      (long long)(status.st_size - ftell(file)));
}

bool akc_npy_read_header(FILE *file, NpyFile *npy) {
    *npy = (NpyFile){0};
    uint32_t length = 0;
    if (!read_header_length(file, &length, npy)) return false;
    char *text = calloc(length + 1, 1);
    if (!text) return fail_with(npy, ENOMEM);
    bool is_read = read_bytes(file, text, length, npy) && akc_npy_parse_header(text, npy) && check_size(file, npy);
    free(text);
    if (is_read) akc_array_set_dense_strides(&npy->array, npy->is_fortran);
    return is_read;
}

static void swap_bytes(AkcObject *buffer, int size) {
    void *data = buffer->data;
    int64_t count = buffer->length / size;
    for (int64_t i = 0; size == 2 && i < count; i++) ((uint16_t *)data)[i] = __builtin_bswap16(((uint16_t *)data)[i]);
    for (int64_t i = 0; size == 4 && i < count; i++) ((uint32_t *)data)[i] = __builtin_bswap32(((uint32_t *)data)[i]);
    for (int64_t i = 0; size == 8 && i < count; i++) ((uint64_t *)data)[i] = __builtin_bswap64(((uint64_t *)data)[i]);
}

static bool read_data(FILE *file, NpyFile *npy) {
    AkcArray *array = &npy->array;
    int64_t bytes;
    akc_array_bytes(array, &bytes);
    AkcObject *buffer = array->buffer = akc_buffer_create(bytes);
    if (!buffer) return fail_with(npy, ENOMEM);
    if (!read_bytes(file, buffer->data, bytes, npy)) return false;
    if (npy->is_big_endian) swap_bytes(buffer, dtype_info(array->dtype)->scalar_size);
    if (array->dtype == AKC_BOOL) /* generated code relies on 0 and 1 */
        for (int64_t i = 0; i < bytes; i++) buffer->data[i] = buffer->data[i] != 0;
    return true;
}

bool akc_npy_read(FILE *file, bool is_fortran, NpyFile *npy, AkcArray *array) {
    *array = (AkcArray){0};
    bool is_read = akc_npy_read_header(file, npy) && read_data(file, npy) &&
                   (akc_array_in_order(&npy->array, is_fortran, array) || fail_with(npy, ENOMEM));
    akc_rt_release(npy->array.buffer);
    npy->array.buffer = NULL;
    return is_read;
}

bool akc_npy_load(const char *path, AkcArray *array, AkcReason *why) {
    *array = (AkcArray){0};
    FILE *file = fopen(path, "rbe");
    if (!file) return akc_refuse_file(why, "read", path, errno);
    NpyFile npy;
    bool is_read = akc_npy_read(file, false, &npy, array);
    fclose(file);
    if (is_read) return true;
    if (npy.error) return akc_refuse_file(why, "read", path, npy.error);
    return akc_refuse(why, "cannot read '%.300s': %s", path, npy.why.text);
}
