/* Choosing how to transform a line, which depends on its length alone.
 *
 * A short line goes to the kernel whole. A long one is folded into a matrix, whose columns and then rows are short
 * lines: Bailey's four-step method, which keeps the work in the cache and fills the lanes and the threads. A length
 * with a large prime factor becomes a convolution with a chirp, by Bluestein's method. */
#include <math.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "runtime/fft.h"
#include "runtime/pool.h"

enum { LONGEST_TABLE = 1024, MOST_KEPT_BYTES = 64 * MIB, MOST_KEPT_PLANS = 256 };

typedef enum { WHOLE, FOLDED, CHIRPED } Method;

struct FftPlan {
    int64_t length, bytes;
    bool is_real, is_kept, is_incomplete;
    const FftPlan *next_kept;
    Method method;
    FftKernel first, second; /* a folded line has `first.length` rows */
    Roots twist, real_roots;
    double *lane_twists;
    FftPlan *padded;
    Complex *chirp, *filter;
};

/* ---- Tables */

/* The angle is brought into the first octant exactly, so that symmetric roots come out symmetric. */
static Complex exact_root(int64_t power, int64_t n) {
    int64_t eighths = 8 * (power % n);
    bool is_below = eighths > 4 * n;
    if (is_below) eighths = 8 * n - eighths;
    bool is_left = eighths > 2 * n;
    if (is_left) eighths = 4 * n - eighths;
    bool is_steep = eighths > n;
    if (is_steep) eighths = 2 * n - eighths;
    long double angle = M_PI_4l * (long double)eighths / (long double)n;
    double cosine = (double)(is_steep ? sinl(angle) : cosl(angle));
    double sine = (double)(is_steep ? cosl(angle) : sinl(angle));
    return (Complex){is_left ? -cosine : cosine, is_below ? sine : 0 - sine};
}

static Complex *new_table(FftPlan *plan, int64_t count) {
    Complex *table = calloc(count, sizeof *table);
    plan->bytes += count * (int64_t)sizeof *table;
    plan->is_incomplete |= !table;
    return table;
}

static Complex *root_table(FftPlan *plan, int64_t n, int64_t count, int64_t step) {
    Complex *table = new_table(plan, count);
    for (int64_t i = 0; table && i < count; i++) table[i] = exact_root(i * step, n);
    return table;
}

/* For the powers below `count`. */
static Roots new_roots(FftPlan *plan, int64_t n, int64_t count) {
    int shift = 0;
    while (INT64_C(1) << (count <= LONGEST_TABLE ? shift : 2 * shift) < count) shift++;
    int64_t fine = INT64_C(1) << shift;
    return (Roots){shift, root_table(plan, n, min64(fine, count), 1), root_table(plan, n, count / fine + 1, fine)};
}

static void free_roots(Roots roots) {
    free(roots.fine);
    free(roots.coarse);
}

static FftKernel new_kernel(FftPlan *plan, int64_t length) {
    return (FftKernel){length, root_table(plan, length, length, 1)};
}

/* ---- Planning */

static bool has_no_factor_above(int64_t length, int most) {
    for (int factor = 2; factor <= most && length > 1; factor++)
        while (length % factor == 0) length /= factor;
    return length == 1;
}

static int64_t next_smooth(int64_t least) {
    int64_t best = INT64_MAX;
    for (int64_t fives = 1; fives < 5 * least; fives *= 5)
        for (int64_t odd = fives; odd < 3 * least; odd *= 3) {
            int64_t length = 16 * odd;
            while (length < least) length *= 2;
            best = min64(best, length);
        }
    return best;
}

static void plan_folded(FftPlan *plan) {
    int64_t length = plan->length, rows = (int64_t)sqrt((double)length);
    while (length % rows) rows--;
    plan->method = FOLDED;
    plan->first = new_kernel(plan, rows);
    plan->second = new_kernel(plan, length / rows);
    plan->twist = new_roots(plan, length, length);
    plan->lane_twists = (double *)new_table(plan, rows * FFT_LANES);
    for (int64_t k = 0; plan->lane_twists && k < rows; k++)
        for (int lane = 0; lane < FFT_LANES; lane++) {
            Complex root = exact_root(k * lane, length);
            plan->lane_twists[2 * k * FFT_LANES + lane] = root[RE];
            plan->lane_twists[(2 * k + 1) * FFT_LANES + lane] = root[IM];
        }
}

static FftPlan *new_plan(int64_t length);

static void fill_chirp(FftPlan *plan, const Roots *roots, Complex *room) {
    int64_t length = plan->length, padded = plan->padded->length;
    for (int64_t j = 0, square = 0; j < length; square = (square + 2 * j++ + 1) % (2 * length)) {
        Complex w = plan->chirp[j] = root_of(roots, square);
        plan->filter[j] = plan->filter[j ? padded - j : 0] = conjugate(w) / (double)padded;
    }
    FftLines filter = {{plan->filter}, 1, false};
    akc_fft_run(plan->padded, &(FftBatch){filter, filter, 1, 1}, room, 1);
}

static void plan_chirped(FftPlan *plan) {
    plan->method = CHIRPED;
    plan->padded = new_plan(next_smooth(2 * plan->length - 1));
    plan->is_incomplete = !plan->padded || plan->padded->is_incomplete;
    if (plan->is_incomplete) return;
    plan->chirp = new_table(plan, plan->length);
    plan->filter = new_table(plan, plan->padded->length);
    Roots roots = new_roots(plan, 2 * plan->length, 2 * plan->length);
    Complex *room = malloc(akc_fft_room(plan->padded, 1, 1) * sizeof *room);
    plan->is_incomplete |= !room;
    if (!plan->is_incomplete) fill_chirp(plan, &roots, room);
    plan->bytes += plan->padded->bytes;
    free(room);
    free_roots(roots);
}

static FftPlan *new_plan(int64_t length) {
    FftPlan *plan = calloc(1, sizeof *plan);
    if (!plan) return NULL;
    plan->length = length;
    if (!has_no_factor_above(length, LARGEST_RADIX))
        plan_chirped(plan);
    else if (length > LONGEST_WHOLE)
        plan_folded(plan);
    else
        plan->first = new_kernel(plan, length);
    return plan;
}

void akc_fft_release(const FftPlan *plan) {
    if (!plan || plan->is_kept) return;
    akc_fft_release(plan->padded);
    free_roots(plan->twist);
    free_roots(plan->real_roots);
    free(plan->first.roots);
    free(plan->second.roots);
    free(plan->lane_twists);
    free(plan->chirp);
    free(plan->filter);
    free((void *)plan);
}

/* Plans never change and kept ones are never freed, so looking one up needs no lock. */
static const FftPlan *_Atomic kept;

static void keep_if_room(FftPlan *plan) {
    static _Atomic int64_t bytes;
    int64_t share = max64(plan->bytes, MOST_KEPT_BYTES / MOST_KEPT_PLANS);
    if (bytes + share > MOST_KEPT_BYTES) return;
    bytes += share;
    plan->is_kept = true;
    plan->next_kept = kept;
    while (!atomic_compare_exchange_weak(&kept, &plan->next_kept, plan)) continue;
}

const FftPlan *akc_fft_plan(int64_t length, bool is_real) {
    if (is_real) length /= 2;
    for (const FftPlan *plan = kept; plan; plan = plan->next_kept)
        if (plan->length == length && plan->is_real == is_real) return plan;
    FftPlan *plan = new_plan(length);
    if (!plan) return NULL;
    plan->is_real = is_real;
    if (is_real) plan->real_roots = new_roots(plan, 2 * length, length / 2 + 1);
    if (plan->is_incomplete) {
        akc_fft_release(plan);
        return NULL;
    }
    keep_if_room(plan);
    return plan;
}

const Roots *akc_fft_real_roots(const FftPlan *plan) {
    return &plan->real_roots;
}

/* ---- Running */

static int64_t kernel_room(const FftPlan *plan) {
    return 2 * FFT_LANES * max64(plan->first.length, plan->second.length);
}

int64_t akc_fft_room(const FftPlan *plan, int count, int threads) {
    if (plan->method == CHIRPED) return count * plan->padded->length + akc_fft_room(plan->padded, count, threads);
    return plan->method == WHOLE ? kernel_room(plan) : round_up(plan->length, FFT_LANES) + threads * kernel_room(plan);
}

/* Each step transforms the columns of a matrix. The first writes them out as rows. */
typedef struct {
    const FftPlan *plan;
    const FftBatch *whole;
    int line;
    Complex *between, *rooms;
} Folding;

static FftLines columns_of(const FftLines *lines, int line, int64_t first, int count, int64_t width) {
    return spaced_lines(lines->starts[line] + first * lines->step, lines->step, count, width * lines->step,
                        lines->is_swapped);
}

static void run_first_step(void *argument, int64_t group, int thread) {
    const Folding *f = argument;
    const FftPlan *plan = f->plan;
    int64_t rows = plan->first.length, columns = plan->second.length, at = group * FFT_LANES;
    int count = (int)min64(columns - at, FFT_LANES);
    FftBatch batch = {columns_of(&f->whole->from, f->line, at, count, columns),
                      spaced_lines(f->between + at * rows, rows, count, 1, false), count, 1};
    akc_fft_run_kernel(&plan->first, &batch, &(FftTwist){&plan->twist, plan->lane_twists, at},
                       f->rooms + thread * kernel_room(plan));
}

static void run_second_step(void *argument, int64_t group, int thread) {
    const Folding *f = argument;
    int64_t rows = f->plan->first.length, at = group * FFT_LANES;
    int count = (int)min64(rows - at, FFT_LANES);
    FftBatch batch = {spaced_lines(f->between + at, 1, count, rows, false),
                      columns_of(&f->whole->to, f->line, at, count, rows), count, f->whole->scale};
    akc_fft_run_kernel(&f->plan->second, &batch, NULL, f->rooms + thread * kernel_room(f->plan));
}

static void run_folded(const FftPlan *plan, const FftBatch *batch, Complex *room, int threads) {
    for (int line = 0; line < batch->count; line++) {
        Folding folding = {plan, batch, line, room, room + round_up(plan->length, FFT_LANES)};
        akc_pool_share(threads, divide_up(plan->second.length, FFT_LANES), run_first_step, &folding);
        akc_pool_share(threads, divide_up(plan->first.length, FFT_LANES), run_second_step, &folding);
    }
}

static void run_chirped(const FftPlan *plan, const FftBatch *batch, Complex *room, int threads) {
    int64_t length = plan->length, padded = plan->padded->length;
    FftLines from = batch->from, to = batch->to, work = spaced_lines(room, padded, batch->count, 1, false);
    for (int i = 0; i < batch->count; i++) {
        for (int64_t j = 0; j < length; j++) {
            Complex x = from.starts[i][j * from.step];
            work.starts[i][j] = complex_times(from.is_swapped ? swapped(x) : x, plan->chirp[j]);
        }
        memset(work.starts[i] + length, 0, (padded - length) * sizeof *room);
    }
    room += batch->count * padded;
    akc_fft_run(plan->padded, &(FftBatch){work, work, batch->count, 1}, room, threads);
    for (int i = 0; i < batch->count; i++)
        for (int64_t k = 0; k < padded; k++) work.starts[i][k] = complex_times(work.starts[i][k], plan->filter[k]);
    work.is_swapped = true;
    akc_fft_run(plan->padded, &(FftBatch){work, work, batch->count, batch->scale}, room, threads);
    for (int i = 0; i < batch->count; i++)
        for (int64_t k = 0; k < length; k++) {
            Complex x = complex_times(work.starts[i][k], plan->chirp[k]);
            to.starts[i][k * to.step] = to.is_swapped ? swapped(x) : x;
        }
}

void akc_fft_run(const FftPlan *plan, const FftBatch *batch, Complex *room, int threads) {
    switch (plan->method) {
    case WHOLE: akc_fft_run_kernel(&plan->first, batch, NULL, room); break;
    case FOLDED: run_folded(plan, batch, room, threads); break;
    case CHIRPED: run_chirped(plan, batch, room, threads); break;
    }
}
