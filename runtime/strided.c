/* What the numerical routines share. */
#include "runtime/strided.h"

#include "runtime/thread.h"

/* It goes in strips, so that a transposing copy uses all of each cache line that it fetches. */
static inline __attribute__((always_inline)) void copy_strips(Matrix to, Matrix from, double scale, bool is_double,
                                                              int parts) {
    enum { STRIP = 64 };
    int unit = is_double ? sizeof(double) : sizeof(float);
    for (int64_t first = 0; first < to.columns; first += STRIP)
        for (int64_t row = 0; row < to.rows; row++) {
            char *target = matrix_at(&to, row, first);
            const char *source = matrix_at(&from, row, first);
            for (int64_t left = min64(to.columns - first, STRIP); left > 0; left--) {
                for (int part = 0; part < parts; part++)
                    set_real(is_double, target + part * unit, scale * get_real(is_double, source + part * unit));
                target += to.column_stride;
                source += from.column_stride;
            }
        }
}

void akc_copy_matrix(const Matrix *to, const Matrix *from, AkcDtype dtype, double scale) {
    int size = dtype_info(dtype)->size;
    if (scale == 1 && to->column_stride == size && from->column_stride == size) {
        for (int64_t row = 0; row < to->rows; row++)
            memcpy(matrix_at(to, row, 0), matrix_at(from, row, 0), to->columns * size);
        return;
    }
    switch (dtype) {
    case AKC_FLOAT32: copy_strips(*to, *from, scale, false, 1); break;
    case AKC_FLOAT64: copy_strips(*to, *from, scale, true, 1); break;
    case AKC_COMPLEX64: copy_strips(*to, *from, scale, false, 2); break;
    default: copy_strips(*to, *from, scale, true, 2);
    }
}

int akc_useful_threads(AkcThread *thread, double cycles) {
    enum { CYCLES_PER_THREAD = 20000 };
    if (thread->in_region || cycles < 2 * CYCLES_PER_THREAD) return 1;
    double most = (double)akc_rt_thread_count(thread);
    return (int)(cycles / CYCLES_PER_THREAD < most ? cycles / CYCLES_PER_THREAD : most);
}
