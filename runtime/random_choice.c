/* Shuffling, choosing, and the distributions of vectors. */
#include <stdlib.h>

#include "runtime/random_samplers.h"

/* ---- Shuffling */

/* The partners are drawn a batch ahead, so that their cache misses overlap. */
static inline __attribute__((always_inline)) void shuffle(Stream *stream, char *first, int64_t count, int64_t step,
                                                          size_t size) {
    enum { BATCH = 64 };
    for (int64_t last = count - 1; last > 0; last -= BATCH) {
        char *partners[BATCH], kept[16];
        int64_t batch = min64(BATCH, last);
        for (int64_t i = 0; i < batch; i++)
            __builtin_prefetch(partners[i] = first + (int64_t)akc_sample_position(stream, last - i) * step);
        for (int64_t i = 0; i < batch; i++) {
            memcpy(kept, partners[i], size);
            memmove(partners[i], first + (last - i) * step, size);
            memcpy(first + (last - i) * step, kept, size);
        }
    }
}

int32_t akc_rt_random_shuffle(AkcThread *thread, int64_t site, AkcObject *object, int64_t which, AkcObject *buffer,
                              int64_t offset, int64_t count, int64_t step, int64_t size) {
    if (bring_to_host(thread, site, buffer, ACCESS_ALL)) return FAILED;
    if (size == sizeof(int64_t))
        shuffle(akc_stream(object, which), buffer->data + offset, count, step, sizeof(int64_t));
    else
        shuffle(akc_stream(object, which), buffer->data + offset, count, step, size);
    return OK;
}

/* ---- Choosing distinct positions, all equally likely */

/* Settles the items from the last down to `first`. */
static void shuffle_tail(Stream *stream, int64_t *items, int64_t count, int64_t first) {
    for (int64_t i = count - 1; i >= max64(first, 1); i--) {
        int64_t other = (int64_t)akc_sample_bounded(stream, i), kept = items[other];
        items[other] = items[i];
        items[i] = kept;
    }
}

static bool choose_by_shuffling(Stream *stream, int64_t population, int64_t *out, int64_t count) {
    int64_t *all = calloc(population + 1, sizeof *all);
    if (!all) return false;
    for (int64_t i = 0; i < population; i++) all[i] = i;
    shuffle_tail(stream, all, population, is_legacy(stream) ? 0 : population - count);
    memcpy(out, all + (is_legacy(stream) ? 0 : population - count), count * sizeof *out);
    free(all);
    return true;
}

/* A set of positions, each stored plus one. Returns whether this one is new. */
static bool insert(int64_t *slots, uint64_t mask, int64_t position) {
    uint64_t at = position & mask;
    while (slots[at] && slots[at] != position + 1) at = (at + 1) & mask;
    bool is_new = !slots[at];
    slots[at] = position + 1;
    return is_new;
}

/* Floyd's algorithm. */
static bool choose_by_set(Stream *stream, int64_t population, int64_t *out, int64_t count) {
    uint64_t mask = UINT64_MAX >> __builtin_clzll(2 * count + 1);
    int64_t *slots = calloc(mask + 1, sizeof *slots);
    if (!slots) return false;
    for (int64_t i = 0; i < count; i++) {
        int64_t most = population - count + i;
        out[i] = (int64_t)akc_sample_bounded(stream, most);
        if (!insert(slots, mask, out[i])) insert(slots, mask, out[i] = most);
    }
    free(slots);
    return true;
}

int32_t akc_rt_random_choose_distinct(AkcThread *thread, int64_t site, AkcObject *object, int64_t which,
                                      int64_t population, int64_t shuffles, AkcObject *out, int64_t count) {
    if (bring_to_host(thread, site, out, ACCESS_ALL)) return FAILED;
    Stream *stream = akc_stream(object, which);
    int64_t *chosen = (int64_t *)out->data;
    if (is_legacy(stream) || (population > 10000 && count > population / (shuffles ? 50 : 20)))
        return choose_by_shuffling(stream, population, chosen, count) ? OK : akc_fail_no_memory(thread, site);
    if (!choose_by_set(stream, population, chosen, count)) return akc_fail_no_memory(thread, site);
    if (shuffles) shuffle_tail(stream, chosen, count, 0);
    return OK;
}

/* ---- Choosing by probability */

static double kahan_sum(const double *terms, int64_t count) {
    double sum = 0, lost = 0;
    for (int64_t i = 0; i < count; i++) {
        double term = terms[i] - lost, next = sum + term;
        lost = (next - sum) - term;
        sum = next;
    }
    return sum;
}

static const char *fault_in_probabilities(const double *p, int64_t population, double tolerance, int64_t distinct) {
    double sum = kahan_sum(p, population);
    if (isnan(sum)) return "probabilities contain NaN";
    for (int64_t i = 0; i < population; i++) {
        if (p[i] < 0) return "probabilities are not non-negative";
        distinct -= p[i] > 0;
    }
    if (fabs(sum - 1) > tolerance) return "probabilities do not sum to 1";
    return distinct > 0 ? "Fewer non-zero entries in p than size" : NULL;
}

static void choose_weighted(Stream *stream, const double *p, double *totals, int64_t population, int64_t *out,
                            int64_t count) {
    double total = 0;
    for (int64_t i = 0; i < population; i++) totals[i] = total += p[i];
    for (int64_t i = 0; i < population; i++) totals[i] /= total;
    for (int64_t i = 0; i < count; i++) {
        double u = next_uniform(stream);
        int64_t first = 0;
        for (int64_t length = population; length > 1; length -= length / 2)
            first += totals[first + length / 2 - 1] <= u ? length / 2 : 0;
        out[i] = first;
    }
}

/* Draws all that are missing, keeps the first of each, and takes their probability away. */
static void choose_weighted_distinct(Stream *stream, double *p, double *totals, int64_t population, int64_t *out,
                                     int64_t count) {
    for (int64_t found = 0; found < count;) {
        choose_weighted(stream, p, totals, population, out + found, count - found);
        for (int64_t i = found; i < count; i++) {
            if (p[out[i]] == 0) continue;
            p[out[i]] = 0;
            out[found++] = out[i];
        }
    }
}

int32_t akc_rt_random_choose_weighted(AkcThread *thread, int64_t site, AkcObject *object, int64_t which,
                                      AkcObject *probabilities, int64_t population, double tolerance, int64_t replaces,
                                      AkcObject *out, int64_t count) {
    if (bring_to_host(thread, site, probabilities, ACCESS_ALL) || bring_to_host(thread, site, out, ACCESS_ALL))
        return FAILED;
    double *p = (double *)probabilities->data;
    const char *fault = fault_in_probabilities(p, population, tolerance, replaces ? 0 : count);
    if (fault) return akc_fail(thread, site, "ValueError", "%s", fault);
    double *totals = calloc(max64(population, 1), sizeof *totals);
    if (!totals) return akc_fail_no_memory(thread, site);
    if (replaces)
        choose_weighted(akc_stream(object, which), p, totals, population, (int64_t *)out->data, count);
    else
        choose_weighted_distinct(akc_stream(object, which), p, totals, population, (int64_t *)out->data, count);
    free(totals);
    return OK;
}

/* ---- Vectors. The output starts as zeros. */

static void sample_multinomial(Stream *stream, int64_t trials, const double *p, int64_t length, int64_t *out) {
    double rest = 1;
    for (int64_t i = 0; i < length - 1; rest -= p[i++]) {
        trials -= out[i] = (int64_t)akc_sample_binomial(stream, (double)trials, fmax(0, fmin(p[i] / rest, 1)));
        if (trials == 0) return;
    }
    out[length - 1] = trials;
}

int32_t akc_rt_random_multinomial(AkcThread *thread, int64_t site, AkcObject *object, int64_t which, int64_t trials,
                                  AkcObject *probabilities, int64_t length, AkcObject *out, int64_t count) {
    if (bring_to_host(thread, site, probabilities, AKC_ACCESS_READ) || bring_to_host(thread, site, out, ACCESS_ALL))
        return FAILED;
    const double *p = (const double *)probabilities->data;
    const char *fault = trials < 0                             ? "n < 0"
                        : trials > INT64_C(1) << 53            ? "n > 2**53, which is not supported"
                        : length == 0                          ? "pvals must not be empty"
                        : kahan_sum(p, length - 1) > 1 + 1e-12 ? "sum(pvals[:-1]) > 1.0"
                                                               : NULL;
    for (int64_t i = 0; i < length; i++)
        if (!(p[i] >= 0 && p[i] <= 1)) fault = "pvals < 0, pvals > 1 or pvals contains NaNs";
    if (fault) return akc_fail(thread, site, "ValueError", "%s", fault);
    for (int64_t i = 0; i < count; i += length)
        sample_multinomial(akc_stream(object, which), trials, p, length, (int64_t *)out->data + i);
    return OK;
}

static void dirichlet_from_gammas(Stream *stream, const double *alpha, int64_t length, double *out) {
    double total = 0;
    for (int64_t i = 0; i < length; i++) total += out[i] = akc_sample_standard_gamma(stream, alpha[i]);
    for (int64_t i = 0; i < length; i++) out[i] *= 1 / total;
}

/* Breaks a stick, for parameters so small that every gamma variate might underflow. Until an element is drawn, it holds
 * the sum of the parameters from there on. */
static void dirichlet_from_betas(Stream *stream, const double *alpha, int64_t length, double *out) {
    double total = 0, stick = 1;
    for (int64_t i = length - 1; i >= 0; i--) out[i] = total += alpha[i];
    if (total == 0) return;
    for (int64_t i = 0; i < length - 1; i++) {
        double later = out[i + 1], share = akc_sample_beta(stream, alpha[i], later);
        out[i] = stick * share;
        stick *= 1 - share;
        if (later == 0) break;
    }
    out[length - 1] = stick;
}

int32_t akc_rt_random_dirichlet(AkcThread *thread, int64_t site, AkcObject *object, int64_t which,
                                AkcObject *parameters, int64_t length, AkcObject *out, int64_t count) {
    if (bring_to_host(thread, site, parameters, AKC_ACCESS_READ) || bring_to_host(thread, site, out, ACCESS_ALL))
        return FAILED;
    Stream *stream = akc_stream(object, which);
    const double *alpha = (const double *)parameters->data;
    bool are_small = !is_legacy(stream);
    for (int64_t i = 0; i < length; i++) {
        if (alpha[i] < 0 || (alpha[i] == 0 && is_legacy(stream)))
            return akc_fail(thread, site, "ValueError", is_legacy(stream) ? "alpha <= 0" : "alpha < 0");
        are_small &= alpha[i] < 0.1;
    }
    for (int64_t i = 0; i < count; i += length)
        (are_small ? dirichlet_from_betas : dirichlet_from_gammas)(stream, alpha, length, (double *)out->data + i);
    return OK;
}
