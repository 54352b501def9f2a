/* Counting and summing by bin, for np.bincount and the histograms. A negative bin, or one past the last, is skipped. */
#include <stdlib.h>

#include "runtime/pieces.h"

enum { ITEMS_PER_THREAD = 32 * KIB, ITEMS_PER_PRIVATE_BIN = 8, COUNTS_PER_LINE = CACHE_LINE / sizeof(int64_t) };

typedef struct {
    const int64_t *bins;
    int64_t count, bin_count;
    int pieces;
    int64_t *tables, table_stride; /* a table of counts for each piece */
} Tally;

static void count_piece(void *job, int64_t piece, int worker) {
    (void)worker;
    Tally tally = *(const Tally *)job;
    int64_t *counts = tally.tables + piece * tally.table_stride;
    int64_t end = piece_start(tally.count, tally.pieces, piece + 1);
    for (int64_t i = piece_start(tally.count, tally.pieces, piece); i < end; i++) {
        uint64_t bin = tally.bins[i];
        if (bin < (uint64_t)tally.bin_count) counts[bin]++;
    }
}

static int32_t new_totals(AkcThread *thread, int64_t site, AkcObject *bins, int64_t bin_count, AkcObject **result) {
    AkcObject *totals = NULL;
    if (akc_rt_buffer_to_host(thread, site, bins, AKC_ACCESS_READ)) return FAILED;
    if (akc_rt_buffer_new(thread, site, bin_count * (int64_t)sizeof(int64_t), true, &totals)) return FAILED;
    if (akc_rt_buffer_to_host(thread, site, totals, AKC_ACCESS_READ | AKC_ACCESS_WRITE)) {
        akc_rt_release(totals);
        return FAILED;
    }
    *result = totals;
    return OK;
}

int32_t akc_rt_count_by_bin(AkcThread *thread, int64_t site, AkcObject *bins, int64_t offset, int64_t count,
                            int64_t bin_count, AkcObject **result) {
    if (new_totals(thread, site, bins, bin_count, result)) return FAILED;
    int64_t *counts = (int64_t *)(*result)->data, stride = bin_count + COUNTS_PER_LINE;
    int threads = akc_threads_for(thread, count, max64(ITEMS_PER_THREAD, bin_count * ITEMS_PER_PRIVATE_BIN));
    int64_t *tables = threads > 1 ? calloc(threads * stride, sizeof *tables) : NULL;
    Tally tally = {
        (const int64_t *)bins->data + offset, count, bin_count, tables ? threads : 1, tables ? tables : counts, stride};
    akc_run_pieces(tally.pieces, tally.pieces, count_piece, &tally);
    for (int piece = 0; tables && piece < threads; piece++)
        for (int64_t bin = 0; bin < bin_count; bin++) counts[bin] += tables[piece * stride + bin];
    free(tables);
    return OK;
}

/* One thread adds the weights in order, so the sums are NumPy's to the bit. */
int32_t akc_rt_sum_by_bin(AkcThread *thread, int64_t site, AkcObject *bins, int64_t offset, int64_t count,
                          int64_t bin_count, AkcObject *weights, int64_t weights_offset, AkcObject **result) {
    if (akc_rt_buffer_to_host(thread, site, weights, AKC_ACCESS_READ)) return FAILED;
    if (new_totals(thread, site, bins, bin_count, result)) return FAILED;
    const int64_t *places = (const int64_t *)bins->data + offset;
    const double *terms = (const double *)weights->data + weights_offset;
    double *sums = (double *)(*result)->data;
    for (int64_t i = 0; i < count; i++) {
        uint64_t bin = places[i];
        if (bin < (uint64_t)bin_count) sums[bin] += terms[i];
    }
    return OK;
}
