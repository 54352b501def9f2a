/* The categories of the numba, cuda and warp dialects. */
#include "cli/generator/kernel.h"

enum { USUAL = WITH_MATH | WITH_CHOICE, EVERYTHING = USUAL | WITH_BITS | WITH_LOOPS };

/* The category, its plan, its signature, its features, its share of integers, and the verbs that name its functions. */
#define COMMON_RECIPES(X)                                                                                              \
    X("arithmetic", plan_map, NULL, 0, 20, "scale blend combine update rescale")                                       \
    X("maths", plan_map, NULL, WITH_MATH, 0, "evaluate transform activate modulate")                                   \
    X("conditional", plan_map, write_branch, USUAL, 25, "classify threshold limit filter")                             \
    X("integer", plan_map, NULL, WITH_BITS | WITH_CHOICE, 100, "encode pack scramble quantise")                        \
    X("loop", plan_map, write_for, EVERYTHING, 30, "accumulate integrate sweep simulate")                              \
    X("while", plan_map, write_while, EVERYTHING, 45, "iterate refine converge trace")                                 \
    X("reduction", plan_reduction, NULL, USUAL | WITH_BITS, 25, "reduce summarise measure score")                      \
    X("stencil", plan_map, write_neighbours, USUAL | WITH_SHIFTED_READS, 15, "smooth diffuse relax sharpen")           \
    X("gather", plan_map, write_gather, USUAL | WITH_BITS, 30, "gather lookup remap resample")                         \
    X("histogram", plan_histogram, NULL, USUAL | WITH_BITS, 40, "bin count deposit tally")                             \
    X("matmul", plan_product, write_inner_product, USUAL, 15, "multiply project contract mix")                         \
    X("scan", plan_scan, NULL, USUAL | WITH_BITS, 35, "scan track follow")                                             \
    X("in_place", plan_in_place, NULL, USUAL | WITH_BITS, 35, "propagate settle rearrange")                            \
    X("helper", plan_map, write_helper_call, EVERYTHING, 25, "apply process shade convert")
#define NUMBA_RECIPES(X)                                                                                               \
    X("scalar", plan_scalar, NULL, EVERYTHING, 35, "estimate compute model rate")                                      \
    X("parallel", plan_parallel, NULL, EVERYTHING, 25, "aggregate process evaluate")                                   \
    X("search", plan_search, NULL, USUAL | WITH_BITS, 35, "find locate detect")
#define ATOMIC_RECIPE(X) X("atomic", plan_atomics, NULL, USUAL | WITH_BITS, 40, "collect accumulate tally")
#define CUDA_RECIPES(X)                                                                                                \
    X("grid_stride", plan_grid_stride, NULL, EVERYTHING, 25, "sweep process stream")                                   \
    X("shared", plan_shared, NULL, USUAL | WITH_BITS, 30, "pool tile stage")                                           \
    X("shuffle", plan_shuffle, NULL, USUAL | WITH_BITS, 35, "share exchange pool")
#define WARP_RECIPES(X)                                                                                                \
    X("vector", plan_map, write_vector_step, USUAL | WITH_LOOPS | WITH_GEOMETRY, 5, "advect steer integrate")          \
    X("matrix", plan_map, write_matrix_step, USUAL | WITH_GEOMETRY, 5, "deform stretch transform")                     \
    X("quaternion", plan_map, write_rotation_step, USUAL | WITH_GEOMETRY, 5, "rotate orient align")

#define RECIPE(...) {__VA_ARGS__},
static const Recipe recipes[] = {COMMON_RECIPES(RECIPE) NUMBA_RECIPES(RECIPE) ATOMIC_RECIPE(RECIPE) CUDA_RECIPES(RECIPE)
                                     WARP_RECIPES(RECIPE)};

static void write_script(Draft *draft) {
    static const char *const nouns = "field signal samples cells particles grid image prices series levels batch";
    Arena *arena = draft->arena;
    Script script = {.draft = draft, .arena = arena, .dialect = draft->sample.dialect, .size = draft->sample.size};
    script.constants.arena = script.definitions.arena = script.allocations.arena = arena;
    script.recipe = recipes;
    while (!streq(script.recipe->category, draft->sample.category)) script.recipe++;
    int double_percent = script.dialect == SAMPLE_NUMBA ? 65 : script.dialect == SAMPLE_CUDA ? 35 : 15;
    script.real = CHANCE(&script, double_percent) ? AKC_F64 : AKC_F32;
    script.width =
        script.recipe->signature == write_rotation_step || CHANCE(&script, 65) ? 3 : 2 * BETWEEN(&script, 1, 2);
    script.parallel = script.dialect == SAMPLE_NUMBA && CHANCE(&script, 30);
    script.wraps_edges = CHANCE(&script, 50);
    const char *verb = draw_word(&script, script.recipe->verbs);
    begin_routine(&script, FORMAT(&script, "%s_%s", verb, draw_word(&script, nouns)));
    script.recipe->plan(&script);
    finish_script(&script);
}

#define CATEGORY(name, ...) {name, write_script},
const Category numba_categories[] = {COMMON_RECIPES(CATEGORY) NUMBA_RECIPES(CATEGORY){0}};
const Category cuda_categories[] = {COMMON_RECIPES(CATEGORY) ATOMIC_RECIPE(CATEGORY) CUDA_RECIPES(CATEGORY){0}};
const Category warp_categories[] = {COMMON_RECIPES(CATEGORY) ATOMIC_RECIPE(CATEGORY) WARP_RECIPES(CATEGORY){0}};
