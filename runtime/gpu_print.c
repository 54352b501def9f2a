/* Prints a kernel's log: in the CPU's order, whatever order the GPU ran in. */
#include "runtime/gpu_print.h"

#include <stdlib.h>
#include <unistd.h>

#include "runtime/calls.h"

enum { LONGEST_RECORD = sizeof(AkcPrintRecord) + AKC_PRINT_WORDS * sizeof(uint64_t) };

int32_t akc_print_log_open(const GpuAccess *access, PrintLog *log) {
    if (akc_gpu_wait(access) ||
        akc_gpu_allocate(access, sizeof log->bytes + AKC_PRINT_LOG_BYTES + LONGEST_RECORD, &log->block))
        return FAILED;
    return GPU_CALL(access, cuMemsetD8, log->block->address, 0, sizeof log->bytes);
}

int32_t akc_print_log_fetch(const GpuAccess *access, PrintLog *log) {
    CUdeviceptr address = log->block->address;
    if (GPU_CALL(access, cuMemcpyDtoH, &log->bytes, address, sizeof log->bytes)) return FAILED;
    size_t kept = log->bytes < AKC_PRINT_LOG_BYTES ? log->bytes : AKC_PRINT_LOG_BYTES + LONGEST_RECORD;
    char *records = kept ? malloc(kept) : NULL;
    if (kept && !records) return akc_fail_no_memory(access->thread, access->site);
    if (kept && GPU_CALL(access, cuMemcpyDtoH, records, address + sizeof log->bytes, kept)) {
        free(records);
        return FAILED;
    }
    log->records = records;
    return akc_gpu_wait(access);
}

static int compare_records(const void *left, const void *right) {
    const AkcPrintRecord *a = *(AkcPrintRecord *const *)left, *b = *(AkcPrintRecord *const *)right;
    if (a->block != b->block) return a->block < b->block ? -1 : 1;
    if (a->phase != b->phase) return a->phase < b->phase ? -1 : 1;
    if (a->thread != b->thread) return a->thread < b->thread ? -1 : 1;
    return (a > b) - (a < b);
}

static int32_t print_record(AkcThread *thread, AkcPrintRecord *record) {
    const AkcSite *sites = thread->run->program->sites, *site = &sites[record->site];
    uint64_t *words = (uint64_t *)(record + 1);
    size_t count = strlen(site->kind);
    AkcObject strings[count];
    for (size_t i = 0; i < count; i++) {
        if (site->kind[i] != 'S' || !(words[i] & 1)) continue;
        const char *text = sites[words[i] >> 1].message;
        strings[i] = (AkcObject){AKC_IMMORTAL, AKC_OBJECT_STRING, (char *)text, (int64_t)strlen(text)};
        words[i] = (uintptr_t)&strings[i];
    }
    return akc_rt_print(thread, record->site, (int64_t)words[0], site->message, words + 1);
}

static int32_t print_in_order(AkcThread *thread, int64_t site, const PrintLog *log, AkcPrintRecord **order) {
    size_t count = 0, offset = 0;
    while (offset < log->bytes && offset < AKC_PRINT_LOG_BYTES) {
        const AkcPrintRecord *record = order[count++] = (AkcPrintRecord *)(log->records + offset);
        offset += sizeof *record + strlen(thread->run->program->sites[record->site].kind) * sizeof(uint64_t);
    }
    qsort((void *)order, count, sizeof(AkcPrintRecord *), compare_records);
    for (size_t i = 0; i < count; i++)
        if (print_record(thread, order[i])) return FAILED;
    if (offset == log->bytes) return OK;
    return akc_rt_print(thread, site, STDERR_FILENO,
                        "akc: warning: a launch printed more than its log on the GPU holds; {u} prints were kept\n",
                        (const uint64_t[]){count});
}

int32_t akc_print_log_write(AkcThread *thread, int64_t site, PrintLog *log) {
    if (!log->records) return OK;
    size_t most = (log->bytes < AKC_PRINT_LOG_BYTES ? log->bytes : AKC_PRINT_LOG_BYTES) / sizeof(AkcPrintRecord) + 1;
    AkcPrintRecord **order = (AkcPrintRecord **)malloc(most * sizeof(AkcPrintRecord *));
    int32_t status = order ? print_in_order(thread, site, log, order) : akc_fail_no_memory(thread, site);
    free((void *)order);
    free(log->records);
    return status;
}
