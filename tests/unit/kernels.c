/* The program that the GPU tests run, with its kernels written by hand to the convention of abi.h. */
#include "tests/unit/harness.h"

#define HEAD ".param .u64 fault, .param .u64 partials, .param .u64 count"
#define REGISTERS ".reg .pred %p; .reg .b32 %r<4>; .reg .b64 %i, %stride, %n, %a, %b, %x, %y;\n"
#define FIRST_AND_STRIDE                                                                                               \
    "mov.u32 %r0, %ctaid.x; mov.u32 %r1, %ntid.x; mov.u32 %r2, %tid.x; mov.u32 %r3, %nctaid.x;\n"                      \
    "cvt.u64.u32 %i, %r2; mad.wide.u32 %i, %r0, %r1, %i; mul.wide.u32 %stride, %r1, %r3; ld.param.u64 %n, [count];\n"

static const char ptx[] =
    ".version 7.0\n.target sm_75\n.address_size 64\n"

    ".visible .entry add_one(" HEAD ", .param .u64 in, .param .u64 out) {\n" REGISTERS FIRST_AND_STRIDE
    "ld.param.u64 %a, [in]; ld.param.u64 %b, [out];\n"
    "next: setp.ge.s64 %p, %i, %n; @%p ret;\n"
    "mad.lo.u64 %y, %i, 8, %a; ld.global.u64 %x, [%y]; add.u64 %x, %x, 1;\n"
    "mad.lo.u64 %y, %i, 8, %b; st.global.u64 [%y], %x;\n"
    "add.u64 %i, %i, %stride; bra next;\n}\n"

    ".visible .entry check(" HEAD ", .param .u64 gx, .param .u64 gy, .param .u64 gz,\n"
    ".param .u64 bx, .param .u64 by, .param .u64 bz, .param .u64 shared, .param .u64 failing, .param .u64 unused) "
    "{\n" REGISTERS
    "mov.u32 %r0, %tid.x; cvt.u64.u32 %i, %r0; ld.param.u64 %x, [failing]; setp.ne.u64 %p, %i, %x; @%p ret;\n"
    "ld.param.u64 %a, [fault]; atom.global.cas.b32 %r1, [%a], 0, 1; setp.ne.u32 %p, %r1, 0; @%p ret;\n"
    "mov.u32 %r1, 1; st.global.u32 [%a+4], %r1; st.global.u64 [%a+8], %x;\n"
    "mov.u32 %r1, 0; st.global.v2.u32 [%a+40], {%r1, %r1}; st.global.v4.u32 [%a+48], {%r1, %r0, %r1, %r1};\n"
    "ret;\n}\n"

    ".visible .entry block_ids(" HEAD ", .param .u64 block) {\n" REGISTERS FIRST_AND_STRIDE
    "shr.u64 %i, %i, 5; shr.u64 %stride, %stride, 5; ld.param.u64 %a, [partials]; ld.param.u64 %b, [block];\n"
    "next: mul.lo.u64 %x, %i, %b; setp.ge.s64 %p, %x, %n; @%p ret;\n"
    "mad.lo.u64 %y, %i, 8, %a; add.u64 %x, %i, 1; st.global.u64 [%y], %x;\n"
    "add.u64 %i, %i, %stride; bra next;\n}\n";

static const uint8_t in_and_out[] = {AKC_ACCESS_READ, AKC_ACCESS_WRITE}, no_buffers[1];
static const uint8_t last_is_written[9] = {[8] = AKC_ACCESS_WRITE};

static const AkcRegion regions[REGION_COUNT] = {
    [REGION_ADD] = {"add_one", in_and_out, .capture_count = 2, .cost = 1},
    [REGION_ADD_ON_HOST] = {NULL, in_and_out, .capture_count = 2, .cost = 1},
    [REGION_CHECK] = {"check", last_is_written, .capture_count = 9, .is_grid = true, .can_fail = true},
    [REGION_BLOCK_IDS] = {"block_ids", no_buffers, .capture_count = 1, .reduction_count = 1, .cost = 1},
};

const AkcProgram gpu_program = {test_sites, regions, SITE_COUNT, REGION_COUNT, ptx, 0};

AkcOutcome run_on_gpu(AkcEntryFn entry, uint64_t *words) {
    return akc_run(&gpu_program, entry, words, (AkcRunOptions){.threads = 3, .placement = AKC_ON_GPU});
}

CHUNK(add_one) {
    const int64_t *in = (int64_t *)word_as_object(captures[0])->data;
    int64_t *out = (int64_t *)word_as_object(captures[1])->data;
    for (int64_t i = begin; i < end; i++) out[i] = in[i] + 1;
    return OK;
}

int32_t launch_add(AkcThread *thread, int region, AkcObject *in, AkcObject *out) {
    uint64_t captures[] = {WORD(in), WORD(out)};
    return akc_rt_launch(thread, SITE_CALL, region, out->length / 8, add_one, NULL, captures, NULL);
}

int32_t launch_check(AkcThread *thread, int site, uint64_t block_size, uint64_t failing_thread) {
    uint64_t captures[] = {1, 1, 1, block_size, 1, 1, 0, failing_thread, WORD(NULL)};
    return akc_rt_launch(thread, site, REGION_CHECK, (int64_t)block_size, NULL, NULL, captures, NULL);
}

AkcObject *new_numbers(AkcThread *thread, int64_t count, bool zeroed) {
    AkcObject *buffer = NULL;
    assert_ok(akc_rt_buffer_new(thread, SITE_RUNTIME, 8 * count, zeroed, &buffer));
    return buffer;
}
