/* The transforms of numpy.fft along an array's last axis, on the host.
 *
 * Lines are copied out a few at a time, transformed and copied back. Many lines are shared out over the pool, and so
 * are the parts of a single long one. A real line of even length is transformed as a complex one of half the length. */
#include "runtime/fft.h"

#include "runtime/error.h"
#include "runtime/pool.h"
#include "runtime/strided.h"

#define SPECIALISED static inline __attribute__((always_inline))

enum { LONGEST_IN_GROUPS = 1 << 14, CYCLES_PER_ELEMENT = 12 };

/* The elements of a few lines of an array, and what is done to them as they are copied. */
typedef struct {
    char *starts[FFT_LANES];
    int count;
    int64_t length, stride;
    bool is_packed; /* the copy is of real numbers, two to a complex element */
    bool swaps;     /* the real and imaginary parts, which turns a transform into its inverse */
    double scale;
} Copy;

typedef struct {
    Strided from, to;
    int64_t length, line_count;
    double scale;
    bool is_inverse, is_halved;
    const FftPlan *plan;
    int group, inner_threads;
    int64_t gap, room; /* of a line, and of a thread */
    Complex *rooms;
} Job;

/* ---- Copying */

SPECIALISED void copy_element(const Copy *copy, char *at, double *line, int64_t j, bool is_out, bool is_double,
                              bool is_complex) {
    char *imaginary = at + (is_double ? sizeof(double) : sizeof(float));
    double *re = copy->is_packed ? line + (j ^ copy->swaps) : line + 2 * j + copy->swaps;
    double *im = line + 2 * j + !copy->swaps;
    if (is_out) {
        set_real(is_double, at, *re * copy->scale);
        if (is_complex) set_real(is_double, imaginary, *im * copy->scale);
    } else {
        *re = get_real(is_double, at);
        if (is_complex || !copy->is_packed) *im = is_complex ? get_real(is_double, imaginary) : 0;
    }
}

/* Lines along an outer axis share their cache lines, so they are copied together. */
SPECIALISED void copy_as(Copy copy, Complex *lines, int64_t gap, bool is_out, bool is_double, bool is_complex) {
    bool is_together = copy.count > 1 && (copy.stride > CACHE_LINE || copy.stride < -CACHE_LINE);
    for (int64_t j = 0; is_together && j < copy.length; j++)
        for (int i = 0; i < copy.count; i++)
            copy_element(&copy, copy.starts[i] + j * copy.stride, &lines[i * gap].re, j, is_out, is_double, is_complex);
    for (int i = 0; !is_together && i < copy.count; i++)
        for (int64_t j = 0; j < copy.length; j++)
            copy_element(&copy, copy.starts[i] + j * copy.stride, &lines[i * gap].re, j, is_out, is_double, is_complex);
}

SPECIALISED void copy_lines(const Job *job, int64_t first, int count, int64_t length, Complex *lines, bool is_out) {
    const Strided *array = is_out ? &job->to : &job->from;
    const DtypeInfo *type = dtype_info(array->dtype);
    bool is_packed = job->is_halved && type->kind != 'c',
         is_spectrum = !is_out && dtype_info(job->to.dtype)->kind != 'c';
    Copy copy = {.count = count,
                 .length = length,
                 .stride = array->strides[array->rank - 1] * type->scalar_size,
                 .is_packed = is_packed,
                 .swaps = job->is_inverse && !is_spectrum,
                 .scale = job->scale};
    for (int i = 0; i < count; i++)
        copy.starts[i] = array->buffer->data + stack_offset(array, array->rank - 1, first + i);
    switch (array->dtype) {
    case AKC_FLOAT32: copy_as(copy, lines, job->gap, is_out, false, false); break;
    case AKC_FLOAT64: copy_as(copy, lines, job->gap, is_out, true, false); break;
    case AKC_COMPLEX64: copy_as(copy, lines, job->gap, is_out, false, true); break;
    default: copy_as(copy, lines, job->gap, is_out, true, true);
    }
}

/* ---- Real lines */

/* The transform of the packed line mixes those of the even and the odd samples, which symmetry tells apart. */
static void unpack_spectrum(Complex *z, int64_t half, const Roots *roots) {
    z[half] = (Complex){z[0].re - z[0].im, 0};
    z[0] = (Complex){z[0].re + z[0].im, 0};
    for (int64_t k = 1; 2 * k <= half; k++) {
        Complex x = z[k], y = z[half - k], even = {0.5 * (x.re + y.re), 0.5 * (x.im - y.im)};
        Complex odd = complex_times((Complex){0.5 * (x.im + y.im), 0.5 * (y.re - x.re)}, root_of(roots, k));
        z[half - k] = (Complex){even.re - odd.re, odd.im - even.im};
        z[k] = (Complex){even.re + odd.re, even.im + odd.im};
    }
}

/* The reverse. It leaves the parts swapped, ready for an inverse transform. */
static void pack_spectrum(Complex *z, int64_t half, const Roots *roots) {
    z[0] = (Complex){z[0].re - z[half].re, z[0].re + z[half].re};
    for (int64_t k = 1; 2 * k <= half; k++) {
        Complex x = z[k], y = z[half - k], root = root_of(roots, k), even = {x.re + y.re, x.im - y.im};
        Complex odd = complex_times((Complex){x.re - y.re, x.im + y.im}, (Complex){root.re, -root.im});
        z[half - k] = (Complex){odd.re - even.im, even.re + odd.im};
        z[k] = (Complex){even.im + odd.re, even.re - odd.im};
    }
}

static void mirror(Complex *z, int64_t length) {
    z[0].im = 0;
    for (int64_t k = 1; 2 * k < length; k++) z[length - k] = (Complex){z[k].re, 0 - z[k].im};
}

static void prepare_spectrum(const Job *job, Complex *z) {
    if (job->is_halved) {
        pack_spectrum(z, job->length / 2, akc_fft_real_roots(job->plan));
        return;
    }
    mirror(z, job->length);
    for (int64_t k = 0; k < job->length; k++) z[k] = (Complex){z[k].im, z[k].re};
}

static void finish_spectrum(const Job *job, Complex *z, int64_t wanted) {
    if (job->is_halved) unpack_spectrum(z, job->length / 2, akc_fft_real_roots(job->plan));
    z[0].im = 0;
    if (wanted == job->length) mirror(z, job->length);
}

/* ---- Running */

static void run_group(void *argument, int64_t group, int thread) {
    const Job *job = argument;
    bool is_from_reals = dtype_info(job->from.dtype)->kind != 'c', is_to_reals = dtype_info(job->to.dtype)->kind != 'c';
    int64_t first = group * job->group, wanted = job->to.shape[job->to.rank - 1];
    int count = (int)min64(job->line_count - first, job->group);
    int64_t needed = is_to_reals ? job->length / 2 + 1 : job->length;
    int64_t given = min64(job->from.shape[job->from.rank - 1], needed), parts = is_from_reals && job->is_halved ? 1 : 2;
    Complex *lines = job->rooms + thread * job->room;
    copy_lines(job, first, count, given, lines, false);
    for (int i = 0; i < count; i++) {
        memset(&lines[i * job->gap].re + given * parts, 0, (needed - given) * parts * sizeof(double));
        if (is_to_reals) prepare_spectrum(job, lines + i * job->gap);
    }
    akc_fft_run(job->plan, lines, job->gap, count, lines + job->group * job->gap, job->inner_threads);
    for (int i = 0; is_from_reals && !job->is_inverse && i < count; i++)
        finish_spectrum(job, lines + i * job->gap, wanted);
    copy_lines(job, first, count, wanted, lines, true);
}

static int32_t run_job(AkcThread *thread, int64_t site, Job *job) {
    job->group = job->length > LONGEST_IN_GROUPS ? 1 : (int)min64(job->line_count, FFT_LANES);
    int64_t groups = divide_up(job->line_count, job->group);
    int useful = akc_useful_threads(thread, (double)job->line_count * (double)job->length * CYCLES_PER_ELEMENT);
    bool splits_lines = job->length > LONGEST_IN_GROUPS && groups < useful;
    int threads = splits_lines ? 1 : (int)min64(useful, groups);
    job->inner_threads = splits_lines ? useful : 1;
    job->gap = round_up(job->length + 1, FFT_LANES);
    job->room = job->group * job->gap + akc_fft_room(job->plan, job->group, job->inner_threads);
    AkcObject *memory;
    if (akc_rt_buffer_new(thread, site, threads * job->room * (int64_t)sizeof(Complex), false, &memory)) return FAILED;
    job->rooms = (Complex *)memory->data;
    akc_pool_share(threads, groups, run_group, job);
    akc_rt_release(memory);
    return OK;
}

/* A real result is that of irfft, and a short one that of rfft. */
int32_t akc_rt_fft(AkcThread *thread, int64_t site, int64_t length, int64_t is_inverse, double scale,
                   const uint64_t *words) {
    Job job = {.length = length, .scale = scale, .is_inverse = is_inverse};
    job.from = take_strided(&words);
    job.to = take_strided(&words);
    job.line_count = stack_size(&job.to, job.to.rank - 1);
    if (job.line_count == 0) return OK;
    if (akc_rt_buffer_to_host(thread, site, job.from.buffer, AKC_ACCESS_READ) ||
        akc_rt_buffer_to_host(thread, site, job.to.buffer, AKC_ACCESS_WRITE))
        return FAILED;
    job.is_halved = length % 2 == 0 && dtype_info(is_inverse ? job.to.dtype : job.from.dtype)->kind != 'c';
    job.plan = akc_fft_plan(length, job.is_halved);
    if (!job.plan) return akc_fail_no_memory(thread, site);
    int32_t status = run_job(thread, site, &job);
    akc_fft_release(job.plan);
    return status;
}
