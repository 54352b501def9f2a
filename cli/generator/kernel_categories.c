/* Elementwise loops and kernels in Numba, numba.cuda and Warp. */
#include "cli/generator/draft.h"

static const char *write_formula(Draft *draft, const char *module, int depth) {
    static const char *const leaves[] = {"x[i]", "y[i]", "alpha"}, *const calls[] = {"sin", "cos", "tanh"};
    static const char *const symbols[] = {"+", "-", "*"}, *const names[] = {"add", "subtract", "multiply"};
    if (depth == 0) return DRAW_FROM(draft, leaves);
    const char *left = write_formula(draft, module, depth - 1);
    const char *right = write_formula(draft, module, draw_below(draft, depth));
    const char *call = DRAW_FROM(draft, calls);
    int op = draw_below(draft, COUNT_OF(symbols));
    note_op(draft, call);
    note_op(draft, names[op]);
    return arena_printf(draft->arena, "%s.%s(%s %s %s)", module, call, left, symbols[op], right);
}

static void write_elementwise(Draft *draft, const char *head, const char *module) {
    static const char *const arrays[] = {"x", "y", "out"};
    for (int i = 0; i < COUNT_OF(arrays); i++)
        add_argument(draft, (SampleArgument){.name = arrays[i], .dtype = AKC_F32, .rank = 1, .shape = {40}}, -2, 2);
    add_argument(draft, (SampleArgument){.name = "alpha", .dtype = AKC_F32}, 1, 2);
    draft->sample.entry = "blend";
    const char *formula = write_formula(draft, module, 2 + (int)draft->sample.size);
    draft->sample.source = arena_printf(draft->arena, "%sout[i] = %s\n", head, formula);
}

static void write_numba(Draft *draft) {
    write_elementwise(draft,
                      "import math\n\nfrom numba import njit, prange\n\n\n@njit(parallel=True)\n"
                      "def blend(x, y, out, alpha):\n    for i in prange(len(out)):\n        ",
                      "math");
}

static void write_cuda(Draft *draft) {
    draft->sample.grid[0] = 2;
    draft->sample.block[0] = 32;
    write_elementwise(draft,
                      "import math\n\nfrom numba import cuda\n\n\n@cuda.jit\n"
                      "def blend(x, y, out, alpha):\n    i = cuda.grid(1)\n    if i < len(out):\n        ",
                      "math");
}

static void write_warp(Draft *draft) {
    draft->sample.grid[0] = 40;
    write_elementwise(draft,
                      "import warp as wp\n\n\n@wp.kernel\ndef blend(x: wp.array[float], y: wp.array[float], "
                      "out: wp.array[float], alpha: float):\n    i = wp.tid()\n    ",
                      "wp");
}

const Category numba_categories[] = {{"elementwise", write_numba}, {0}};
const Category cuda_categories[] = {{"elementwise", write_cuda}, {0}};
const Category warp_categories[] = {{"elementwise", write_warp}, {0}};
