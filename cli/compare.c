/* --compare's report, on standard error. It has a row for each source line's regions of one kind, however often they
 * ran, and under a row that differs, the first element that does. */
#include <math.h>
#include <stdlib.h>

#include "cli/cli.h"

/* From best to worst. */
typedef enum { SAME, CLOSE, UNJUDGED, MISMATCH } Verdict;

typedef struct {
    RegionFacts region;
    const char *excuse;   /* why it was not run on both devices, or NULL */
    const char *cause;    /* of the rounding in its unordered sums */
    double sum_tolerance; /* the widest of theirs, or 0 */
    bool is_reduced;      /* the first difference is in a reduction's result */
    AkcComparison found;
} Row;
typedef VEC(Row) RowList;

void prepare_comparisons(Command *command) {
    const AkcProgram *program = &command->program;
    command->comparisons = NEW_ARRAY(&command->cx.arena, AkcComparison, program->region_count + program->site_count);
    for (int i = 0; i < program->region_count + program->site_count; i++)
        command->comparisons[i] =
            (AkcComparison){.outputs = i < program->region_count ? command->regions[i].outputs : NULL,
                            .rtol = command->options.rtol,
                            .atol = command->options.atol};
}

/* ---- Rows */

static Row region_row(const Command *command, int index) {
    const AkcRegion *region = &command->program.regions[index];
    Row row = {command->regions[index], .cause = "atomic float sums", .found = command->comparisons[index]};
    row.is_reduced = row.found.first.output && row.found.first.output - row.region.outputs >= region->capture_count;
    for (int i = 0; i < region->capture_count + region->reduction_count; i++)
        if (row.region.outputs[i].is_unordered_sum)
            row.sum_tolerance = fmax(row.sum_tolerance, akc_sum_tolerance(&row.region.outputs[i]));
    if (region->kernel) return row;
    row.excuse = "it runs on the CPU only";
    row.found.runs = command->tallies[index].on_cpu;
    return row;
}

static Row product_row(Command *command, int site) {
    Row row = {{.kind = "matrix product"},
               .cause = "BLAS",
               .found = command->comparisons[command->program.region_count + site]};
    const char *position = command->program.sites[site].position, *column = strrchr(position, ':');
    const char *line = column ? memrchr(position, ':', (size_t)(column - position)) : NULL;
    if (line) {
        row.region.path = arena_string(&command->cx.arena, position, (size_t)(line - position));
        row.region.line = (unsigned)strtoul(line + 1, NULL, 10);
    }
    if (row.found.runs) row.sum_tolerance = akc_sum_tolerance(row.found.outputs);
    if (row.found.runs) return row;
    row.excuse = "BLAS rounds in its own way, so only the kernel that stands in for cuBLAS is compared";
    row.found.runs = row.found.skipped_runs;
    return row;
}

/* 0 for rows that are shown as one. */
static int order_rows(const void *left, const void *right) {
    const Row *a = left, *b = right;
    int order =
        !a->region.path || !b->region.path ? !a->region.path - !b->region.path : strcmp(a->region.path, b->region.path);
    if (!order) order = (int)a->region.line - (int)b->region.line;
    if (!order) order = strcmp(a->region.kind, b->region.kind);
    if (!order) order = a->region.depends_on_order - b->region.depends_on_order;
    return order ? order : !b->excuse - !a->excuse;
}

static void merge_rows(Row *row, const Row *other) {
    AkcComparison *sum = &row->found;
    const AkcComparison *more = &other->found;
    if (more->first_agreement > sum->first_agreement) {
        sum->first = more->first;
        sum->first_agreement = more->first_agreement;
        row->is_reduced = other->is_reduced;
    }
    row->sum_tolerance = fmax(row->sum_tolerance, other->sum_tolerance);
    sum->runs += more->runs;
    sum->mismatched_runs += more->mismatched_runs;
    sum->absolute = fmax(sum->absolute, more->absolute);
    sum->relative = fmax(sum->relative, more->relative);
    if (more->ulps > sum->ulps) sum->ulps = more->ulps;
    sum->has_failed_on_gpu |= more->has_failed_on_gpu;
    sum->cpu_seconds += more->cpu_seconds;
    sum->kernel_seconds += more->kernel_seconds;
    sum->transfer_seconds += more->transfer_seconds;
}

static RowList collect_rows(Command *command) {
    RowList rows = {0};
    int regions = command->program.region_count;
    for (int i = 0; i < regions + command->program.site_count; i++) {
        Row row = i < regions ? region_row(command, i) : product_row(command, i - regions);
        if (row.found.runs == 0) continue;
        int same = 0;
        while (same < rows.count && order_rows(&rows.items[same], &row) != 0) same++;
        if (same < rows.count)
            merge_rows(&rows.items[same], &row);
        else
            PUSH(&command->cx.arena, rows, row);
    }
    if (rows.count) qsort(rows.items, (size_t)rows.count, sizeof(Row), order_rows);
    return rows;
}

static Verdict verdict_of(const Row *row) {
    if (row->found.has_failed_on_gpu) return MISMATCH;
    if (row->excuse || row->region.depends_on_order) return UNJUDGED;
    return row->found.mismatched_runs ? MISMATCH : row->found.first_agreement == AKC_CLOSE ? CLOSE : SAME;
}

/* ---- Printing */

static const char *place_of(Arena *arena, const Row *row) {
    return row->region.path ? arena_printf(arena, "%s:%u", row->region.path, row->region.line) : "(library)";
}

static void print_verdict(Text *out, const Row *row) {
    static const char *const words[] = {
        [SAME] = "same", [CLOSE] = "within tolerance", [UNJUDGED] = "not judged", [MISMATCH] = "MISMATCH"};
    const AkcComparison *found = &row->found;
    Verdict verdict = verdict_of(row);
    text_puts(out, words[verdict]);
    if (found->has_failed_on_gpu)
        text_puts(out, ": it failed on the GPU only");
    else if (verdict == UNJUDGED)
        text_printf(out, ": %s", row->excuse ? row->excuse : "the order of its atomics decides its results");
    else if (verdict == MISMATCH && found->runs > 1)
        text_printf(out, " in %lld of the runs", (long long)found->mismatched_runs);
    if (verdict != UNJUDGED && row->sum_tolerance && found->rtol == 0 && found->atol == 0)
        text_printf(out, " (%s: tolerance %.1e)", row->cause, row->sum_tolerance);
    text_puts(out, "\n");
}

static void print_scalar(Text *out, const AkcOutput *output, uint64_t bits) {
    if (output->is_float)
        text_printf(out, "%.*g", output->bytes == sizeof(float) ? 9 : 17, akc_output_real(output, bits));
    else
        text_printf(out, "%lld", (long long)akc_output_integer(output, bits));
}

static void print_difference(Text *out, const Row *row) {
    const AkcDifference *first = &row->found.first;
    const AkcOutput *output = first->output;
    text_puts(out, "    first difference: ");
    if (row->found.runs > 1) text_printf(out, "run %lld, ", (long long)first->run);
    if (row->is_reduced)
        text_puts(out, "the result of the reduction");
    else
        text_printf(out, "index %lld of %s", (long long)first->index, output->name ? output->name : "the result");
    text_printf(out, " (%s%d): cpu ", output->is_float ? "float" : "int", 8 * output->bytes);
    print_scalar(out, output, first->on_cpu);
    text_puts(out, ", gpu ");
    print_scalar(out, output, first->on_gpu);
    text_puts(out, "\n");
}

typedef struct {
    int place_width;
    bool has_gpu_times;
} Layout;

static void print_heading(Text *out, Layout layout) {
    text_printf(out, "%-*s  %-16s %7s %9s %9s %9s %10s", layout.place_width, "line", "region", "runs", "max abs",
                "max rel", "max ulp", "cpu ms");
    if (layout.has_gpu_times) text_printf(out, " %10s %12s", "kernel ms", "transfer ms");
    text_puts(out, "  result\n");
}

static void print_row(Text *out, const Row *row, Layout layout) {
    const AkcComparison *found = &row->found;
    text_printf(out, "%-*s  %-16s %7lld", layout.place_width, place_of(out->arena, row), row->region.kind,
                (long long)found->runs);
    double ulps = found->ulps == UINT64_MAX ? INFINITY : (double)found->ulps;
    if (!row->excuse)
        text_printf(out, " %9.3g %9.3g %9.*g %10.3f", found->absolute, found->relative, ulps < 1e9 ? 9 : 3, ulps,
                    found->cpu_seconds * 1e3);
    else
        text_printf(out, " %9s %9s %9s %10s", "-", "-", "-", "-");
    if (layout.has_gpu_times && !row->excuse)
        text_printf(out, " %10.3f %12.3f", found->kernel_seconds * 1e3, found->transfer_seconds * 1e3);
    else if (layout.has_gpu_times)
        text_printf(out, " %10s %12s", "-", "-");
    text_puts(out, "  ");
    print_verdict(out, row);
    if (found->first.output) print_difference(out, row);
}

static void print_summary(Text *out, int total, const int counts[MISMATCH + 1]) {
    static const char *const words[] = {
        [SAME] = "the same", [CLOSE] = "within tolerance", [UNJUDGED] = "not judged", [MISMATCH] = "mismatched"};
    text_puts(out, "compare: ");
    print_count(out, total, "region", "regions");
    for (int verdict = SAME; verdict <= MISMATCH; verdict++)
        if (counts[verdict]) text_printf(out, ", %d %s", counts[verdict], words[verdict]);
    text_puts(out, "\n");
}

bool print_comparisons(Command *command) {
    Text out = {.arena = &command->cx.arena};
    RowList rows = collect_rows(command);
    Layout layout = {(int)strlen("line"), !gpu_is_simulated()};
    EACH (i, rows)
        layout.place_width = (int)fmax(layout.place_width, (double)strlen(place_of(out.arena, &rows.items[i])));
    int counts[MISMATCH + 1] = {0};
    if (rows.count) print_heading(&out, layout);
    EACH (i, rows) {
        print_row(&out, &rows.items[i], layout);
        counts[verdict_of(&rows.items[i])]++;
    }
    if (rows.count && !layout.has_gpu_times) text_puts(&out, "compare: the GPU is simulated, so it has no times\n");
    print_summary(&out, rows.count, counts);
    akc_print_plain(text_string(&out));
    return counts[MISMATCH] == 0;
}
