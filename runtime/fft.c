/* The transforms of numpy.fft along an array's last axis, on the host.
 *
 * Lines are taken a few at a time, through a copy unless they are of doubles and lie well. Many lines are shared out
 * over the pool, and so are the parts of a single long one. A real line of even length is transformed as a complex one
 * of half the length. */
#include "runtime/fft.h"

#include "runtime/error.h"
#include "runtime/pool.h"
#include "runtime/strided.h"

#define SPECIALISED static inline __attribute__((always_inline))

enum { LONGEST_IN_GROUPS = 1 << 14, CYCLES_PER_ELEMENT = 12 };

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

static bool is_real(const Strided *array) {
    return dtype_info(array->dtype)->kind != 'c';
}

static int64_t line_length(const Strided *array) {
    return array->shape[array->rank - 1];
}

static int64_t line_stride(const Strided *array) {
    return array->strides[array->rank - 1];
}

static char *line_start(const Strided *array, int64_t line) {
    return array->buffer->data + stack_offset(array, array->rank - 1, line);
}

/* ---- Copying */

typedef struct {
    char *starts[FFT_LANES];
    int count;
    int64_t length, stride;
    bool is_packed; /* the copy is of real numbers, two to a complex element */
} Copy;

SPECIALISED void copy_element(char *at, Complex *line, int64_t j, bool is_out, bool is_double, bool is_complex,
                              bool is_packed) {
    char *imaginary = at + (is_double ? sizeof(double) : sizeof(float));
    double *re = (double *)line + (is_packed ? j : 2 * j);
    if (is_out) {
        set_real(is_double, at, *re);
        if (is_complex) set_real(is_double, imaginary, re[IM]);
    } else if (is_packed) {
        *re = get_real(is_double, at);
    } else {
        line[j] = (Complex){get_real(is_double, at), is_complex ? get_real(is_double, imaginary) : 0};
    }
}

/* Lines along an outer axis share their cache lines, so they are copied in turns. */
SPECIALISED void copy_as(Copy copy, const FftLines *lines, bool is_out, bool is_double, bool is_complex) {
    int64_t turn = copy.stride > CACHE_LINE || copy.stride < -CACHE_LINE ? 8 : copy.length;
    for (int64_t first = 0; first < copy.length; first += turn)
        for (int i = 0; i < copy.count; i++) {
            char *start = copy.starts[i];
            Complex *line = lines->starts[i];
            for (int64_t j = first, end = min64(first + turn, copy.length); j < end; j++)
                copy_element(start + j * copy.stride, line, j, is_out, is_double, is_complex,
                             !is_complex && copy.is_packed);
        }
}

SPECIALISED void copy_lines(const Job *job, int64_t first, int count, int64_t length, const FftLines *lines,
                            bool is_out) {
    const Strided *array = is_out ? &job->to : &job->from;
    Copy copy = {{0}, count, length, line_stride(array) * dtype_info(array->dtype)->scalar_size, job->is_halved};
    for (int i = 0; i < count; i++) copy.starts[i] = line_start(array, first + i);
    switch (array->dtype) {
    case AKC_FLOAT32: copy_as(copy, lines, is_out, false, false); break;
    case AKC_FLOAT64: copy_as(copy, lines, is_out, true, false); break;
    case AKC_COMPLEX64: copy_as(copy, lines, is_out, false, true); break;
    default: copy_as(copy, lines, is_out, true, true);
    }
}

/* ---- Real lines */

/* The conjugate, with no negative zero to show in print. */
static Complex mirrored(Complex x) {
    return conjugate(x) + (Complex){-0.0, 0.0};
}

/* The transform of the packed line mixes those of the even and the odd samples, which symmetry tells apart. */
static void unpack_spectrum(Complex *z, int64_t half, Roots roots) {
    z[half] = (Complex){z[0][RE] - z[0][IM], 0};
    z[0] = (Complex){z[0][RE] + z[0][IM], 0};
    for (int64_t k = 1; 2 * k <= half; k++) {
        Complex x = 0.5 * z[k], y = z[half - k] * (Complex){0.5, -0.5}, even = x + y;
        Complex odd = complex_times(conjugate(swapped(x - y)), root_of(&roots, k));
        z[half - k] = mirrored(even - odd);
        z[k] = even + odd;
    }
}

static void pack_spectrum(Complex *z, int64_t half, Roots roots) {
    z[0] = (Complex){z[0][RE] + z[half][RE], z[0][RE] - z[half][RE]};
    for (int64_t k = 1; 2 * k <= half; k++) {
        Complex x = z[k], y = conjugate(z[half - k]), even = x + y;
        Complex odd = swapped(complex_times(x - y, conjugate(root_of(&roots, k))));
        z[half - k] = conjugate(even) + odd;
        z[k] = even - conjugate(odd);
    }
}

/* It is inlined, since GCC 12 can mistake this loop for one that does nothing, and drop a call to it. */
SPECIALISED void mirror(Complex *z, int64_t length) {
    for (Complex *low = z + 1, *high = z + length - 1; low < high; low++, high--) *high = mirrored(*low);
}

static void prepare_spectrum(const Job *job, Complex *z) {
    z[0][IM] = 0;
    if (job->is_halved)
        pack_spectrum(z, job->length / 2, *akc_fft_real_roots(job->plan));
    else
        mirror(z, job->length);
}

static void finish_spectrum(const Job *job, Complex *z) {
    if (job->is_halved) unpack_spectrum(z, job->length / 2, *akc_fft_real_roots(job->plan));
    z[0][IM] = 0;
    if (line_length(&job->to) == job->length) mirror(z, job->length);
}

/* ---- Running */

/* Whether a transform can address an array's lines as they are. A long line is worth gathering first. */
static bool lies_well(const Job *job, const Strided *array) {
    int64_t stride = line_stride(array);
    if (array->dtype == AKC_FLOAT64) return job->is_halved && stride == 1;
    bool may_be_strided = job->length <= LONGEST_WHOLE && !is_real(&job->from);
    return array->dtype == AKC_COMPLEX128 && (stride == 2 || (stride % 2 == 0 && may_be_strided));
}

static void point_at(FftLines *lines, const Strided *array, int64_t first, int count) {
    for (int i = 0; i < count; i++) lines->starts[i] = (Complex *)line_start(array, first + i);
    lines->step = is_real(array) ? 1 : line_stride(array) / 2;
}

static void copy_in(const Job *job, int64_t first, int count, const FftLines *lines) {
    int64_t needed = is_real(&job->to) ? job->length / 2 + 1 : job->length;
    int64_t given = min64(line_length(&job->from), needed), parts = is_real(&job->from) && job->is_halved ? 1 : 2;
    copy_lines(job, first, count, given, lines, false);
    for (int i = 0; i < count; i++) {
        memset((double *)lines->starts[i] + given * parts, 0, (needed - given) * parts * sizeof(double));
        if (is_real(&job->to)) prepare_spectrum(job, lines->starts[i]);
    }
}

static void run_group(void *argument, int64_t group, int thread) {
    const Job *job = argument;
    int64_t first = group * job->group;
    int count = (int)min64(job->line_count - first, job->group);
    Complex *room = job->rooms + thread * job->room;
    FftLines copies = spaced_lines(room, job->gap, count, 1, job->is_inverse);
    FftBatch batch = {copies, copies, count, job->scale};
    bool writes_directly = lies_well(job, &job->to) && (job->is_halved || line_length(&job->to) == job->length);
    if (lies_well(job, &job->from) && line_length(&job->from) >= job->length && !is_real(&job->to))
        point_at(&batch.from, &job->from, first, count);
    else
        copy_in(job, first, count, &copies);
    if (writes_directly) point_at(&batch.to, &job->to, first, count);
    akc_fft_run(job->plan, &batch, room + job->group * job->gap, job->inner_threads);
    for (int i = 0; is_real(&job->from) && !job->is_inverse && i < count; i++) finish_spectrum(job, batch.to.starts[i]);
    if (!writes_directly) copy_lines(job, first, count, line_length(&job->to), &copies, true);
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
    job.is_halved = length % 2 == 0 && is_real(is_inverse ? &job.to : &job.from);
    job.plan = akc_fft_plan(length, job.is_halved);
    if (!job.plan) return akc_fail_no_memory(thread, site);
    int32_t status = run_job(thread, site, &job);
    akc_fft_release(job.plan);
    return status;
}
