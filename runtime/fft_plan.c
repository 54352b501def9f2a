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

enum { LONGEST_WHOLE = 512, LONGEST_TABLE = 1024, MOST_KEPT_BYTES = 64 * MIB, MOST_KEPT_PLANS = 256 };

typedef enum { WHOLE, FOLDED, CHIRPED } Method;

struct FftPlan {
    int64_t length, bytes;
    bool is_real, is_kept, is_incomplete;
    const FftPlan *next_kept;
    Method method;
    FftKernel first, second; /* a folded line has `first.length` rows */
    Roots twist, real_roots;
    Complex *lane_twists;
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
    plan->lane_twists = new_table(plan, rows * FFT_LANES);
    for (int64_t i = 0; plan->lane_twists && i < rows * FFT_LANES; i++)
        plan->lane_twists[i] = exact_root(i / FFT_LANES * (i % FFT_LANES), length);
}

static FftPlan *new_plan(int64_t length);

static void fill_chirp(FftPlan *plan, const Roots *roots, Complex *room) {
    int64_t length = plan->length, padded = plan->padded->length;
    for (int64_t j = 0, square = 0; j < length; square = (square + 2 * j++ + 1) % (2 * length)) {
        Complex w = plan->chirp[j] = root_of(roots, square);
        plan->filter[j] = plan->filter[j ? padded - j : 0] = (Complex){w.re / (double)padded, -w.im / (double)padded};
    }
    akc_fft_run(plan->padded, plan->filter, 0, 1, room, 1);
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
    Complex *line, *between, *rooms;
    bool is_first;
} Step;

static void run_columns(void *argument, int64_t group, int thread) {
    const Step *step = argument;
    const FftPlan *plan = step->plan;
    int64_t rows = plan->first.length, columns = plan->second.length, at = group * FFT_LANES;
    Complex *room = step->rooms + thread * kernel_room(plan);
    if (step->is_first) {
        FftBatch batch = {{step->line + at, columns, 1},
                          {step->between + at * rows, 1, rows},
                          (int)min64(columns - at, FFT_LANES),
                          &plan->twist,
                          plan->lane_twists,
                          at};
        akc_fft_run_kernel(&plan->first, &batch, room);
    } else {
        FftBatch batch = {
            {step->between + at, rows, 1}, {step->line + at, rows, 1}, .count = (int)min64(rows - at, FFT_LANES)};
        akc_fft_run_kernel(&plan->second, &batch, room);
    }
}

static void run_folded(const FftPlan *plan, Complex *line, Complex *room, int threads) {
    Step step = {plan, line, room, room + round_up(plan->length, FFT_LANES), true};
    akc_pool_share(threads, divide_up(plan->second.length, FFT_LANES), run_columns, &step);
    step.is_first = false;
    akc_pool_share(threads, divide_up(plan->first.length, FFT_LANES), run_columns, &step);
}

static Complex swapped(Complex x) {
    return (Complex){x.im, x.re};
}

static void run_chirped(const FftPlan *plan, Complex *lines, int64_t gap, int count, Complex *room, int threads) {
    int64_t length = plan->length, padded = plan->padded->length;
    for (int i = 0; i < count; i++) {
        for (int64_t j = 0; j < length; j++) room[i * padded + j] = complex_times(lines[i * gap + j], plan->chirp[j]);
        memset(room + i * padded + length, 0, (padded - length) * sizeof *room);
    }
    akc_fft_run(plan->padded, room, padded, count, room + count * padded, threads);
    for (Complex *line = room; line < room + count * padded; line += padded)
        for (int64_t k = 0; k < padded; k++) line[k] = swapped(complex_times(line[k], plan->filter[k]));
    akc_fft_run(plan->padded, room, padded, count, room + count * padded, threads);
    for (int i = 0; i < count; i++)
        for (int64_t k = 0; k < length; k++)
            lines[i * gap + k] = complex_times(swapped(room[i * padded + k]), plan->chirp[k]);
}

void akc_fft_run(const FftPlan *plan, Complex *lines, int64_t gap, int count, Complex *room, int threads) {
    FftLines place = {lines, 1, gap};
    if (plan->method == WHOLE) akc_fft_run_kernel(&plan->first, &(FftBatch){place, place, .count = count}, room);
    if (plan->method == CHIRPED) run_chirped(plan, lines, gap, count, room, threads);
    for (int i = 0; plan->method == FOLDED && i < count; i++) run_folded(plan, lines + i * gap, room, threads);
}
