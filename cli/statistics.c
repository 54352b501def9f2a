/* --report and --time. Both go to standard error, so that they never mix with a program's output. */
#include "cli/cli.h"

void print_count(Text *out, int64_t count, const char *one, const char *many) {
    text_printf(out, "%lld %s", (long long)count, count == 1 ? one : many);
}

static void print_traffic(Text *out, const AkcGpuTraffic *traffic) {
    text_puts(out, "gpu: ");
    print_count(out, traffic->launches, "launch, ", "launches, ");
    print_count(out, traffic->uploads, "upload (", "uploads (");
    print_count(out, traffic->uploaded_bytes, "byte), ", "bytes), ");
    print_count(out, traffic->downloads, "download (", "downloads (");
    print_count(out, traffic->downloaded_bytes, "byte)\n", "bytes)\n");
}

static void print_tallies(Text *out, const Command *command) {
    for (int i = 0; i < command->program.region_count; i++) {
        const RegionFacts *region = &command->regions[i];
        AkcTally tally = command->tallies[i];
        if (!region->path || tally.on_cpu + tally.on_gpu == 0) continue;
        text_printf(out, "%s:%u: %s: ", region->path, region->line, region->kind);
        print_count(out, tally.on_cpu, "launch on the CPU", "launches on the CPU");
        text_printf(out, ", %lld on the GPU\n", (long long)tally.on_gpu);
    }
}

void print_report(Command *command) {
    Text out = {.arena = &command->cx.arena};
    const char *lines;
    if (compilation_report(command->compilation, &lines) == STATUS_OK) text_puts(&out, lines);
    if (command->tallies && !command->options.compare) print_tallies(&out, command);
    if (command->has_run && (command->options.device == DEVICE_GPU || command->traffic.launches))
        print_traffic(&out, &command->traffic);
    akc_print_plain(out.length ? text_string(&out) : "akc: nothing to report\n");
}

static void print_time(Text *out, const char *step, double seconds) {
    text_printf(out, "%-20s %10.3f ms\n", step, seconds * 1e3);
}

double compile_seconds(const Command *command) {
    TimingList timings = compilation_timings(command->compilation);
    double total = 0;
    EACH (i, timings) total += timings.items[i].seconds;
    return total;
}

void print_timings(Command *command) {
    Text out = {.arena = &command->cx.arena};
    TimingList timings = compilation_timings(command->compilation);
    EACH (i, timings) print_time(&out, timings.items[i].step, timings.items[i].seconds);
    print_time(&out, "compile (total)", compile_seconds(command));
    if (command->has_run) print_time(&out, "run", command->run_seconds);
    akc_print_plain(text_string(&out));
}
