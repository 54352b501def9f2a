/* Steps that contract axes: matrix products, einsum and their kin. */
#include "cli/generator/array_writer.h"

/* Each element of the result is a sum of `count` products. */
static Tensor contraction(ArrayWriter *writer, Tensor a, Tensor b, int count, Dims dims) {
    require(writer, (holds_floats(a) || !a.weak) && a.dtype != AKC_B8);
    a.dims = b.dims = dims;
    Tensor result = either(writer, a, b);
    result.spread = spread_total(spread_product(a.spread, b.spread), count);
    result.nouns = dims.rank ? "h projected logits mixed z response hidden" : "score overlap similarity work";
    return checked(writer, result);
}

static Tensor find_factor(ArrayWriter *writer, Tensor x, Dims dims) {
    return find_operand(writer, holds_integers(x) && CHANCE(writer, 80) ? ROLE_INTEGER : ROLE_WEIGHT, dims, x.text);
}

static Dims batch_dims(Dims dims) {
    dims.rank = dims.rank > 2 ? dims.rank - 2 : 0;
    return dims;
}

static Tensor matrix_product(ArrayWriter *writer, Tensor a, Tensor b) {
    if (!require(writer, a.dims.rank && b.dims.rank)) return a;
    Dims dims = broadcast_dims(writer, batch_dims(a.dims), batch_dims(b.dims));
    if (a.dims.rank > 1) dims = with_axis(writer, dims, dims.rank, a.dims.lengths[a.dims.rank - 2]);
    if (b.dims.rank > 1) dims = with_axis(writer, dims, dims.rank, b.dims.lengths[b.dims.rank - 1]);
    Tensor result = contraction(writer, a, b, a.dims.lengths[a.dims.rank - 1], dims);
    if (CHANCE(writer, 30)) {
        const char *name = b.dims.rank <= 2 && CHANCE(writer, 70) ? "dot" : "matmul";
        return result_like(writer, result, "matmul", SPELL(writer, "$.%s(%s, %s)", name, a.text, b.text));
    }
    const char *left = bound_text(writer, a, BINDS_AS_PRODUCT), *right = bound_text(writer, b, BINDS_AS_SIGN);
    result = result_like(writer, result, "matmul", SPELL(writer, "%s @ %s", left, right));
    result.binds = BINDS_AS_PRODUCT;
    return result;
}

static Tensor times_matrix(ArrayWriter *writer, Tensor x) {
    if (!require(writer, x.dims.rank > 0)) return x;
    int inner = x.dims.lengths[x.dims.rank - 1];
    if (CHANCE(writer, 20)) return matrix_product(writer, x, find_factor(writer, x, (Dims){1, {inner}}));
    Dims dims = CHANCE(writer, 40) ? batch_dims(x.dims) : (Dims){0};
    dims = with_axis(writer, dims, dims.rank, inner);
    dims = with_axis(writer, dims, dims.rank, CHANCE(writer, 30) ? inner : any_length(writer));
    if (dims.rank != 2 || CHANCE(writer, 80)) return matrix_product(writer, x, find_factor(writer, x, dims));
    Tensor rows = find_factor(writer, x, (Dims){2, {dims.lengths[1], inner}});
    return matrix_product(writer, x, transposed(writer, rows));
}

static Tensor matrix_times(ArrayWriter *writer, Tensor x) {
    if (!require(writer, x.dims.rank > 0)) return x;
    int inner = x.dims.lengths[x.dims.rank > 1 ? x.dims.rank - 2 : 0];
    Dims dims = {2, {CHANCE(writer, 30) ? inner : any_length(writer), inner}};
    return matrix_product(writer, find_factor(writer, x, CHANCE(writer, 20) ? without_axis(dims, 0) : dims), x);
}

static Tensor dense_layer(ArrayWriter *writer, Tensor x) {
    x = times_matrix(writer, as_floats(writer, x));
    Dims dims = x.dims.rank ? (Dims){1, {x.dims.lengths[x.dims.rank - 1]}} : x.dims;
    x = infix(writer, x, PLUS, find_operand(writer, ROLE_REAL, dims, NULL));
    x.nouns = "logits h pre hidden layer";
    if (CHANCE(writer, 60)) try_steps(writer, &x, maths_steps);
    return x;
}

static Tensor gram_matrix(ArrayWriter *writer, Tensor x) {
    if (!require(writer, x.dims.rank == 1 || x.dims.rank == 2)) return x;
    x = named(writer, x);
    Tensor flipped = x.dims.rank == 2 ? transposed(writer, x) : x;
    Tensor result = CHANCE(writer, 50) ? matrix_product(writer, x, flipped) : matrix_product(writer, flipped, x);
    result.nouns = "gram cov similarity scores";
    return result;
}

typedef struct {
    char letters[HIGHEST_RANK + 1];
    Dims dims;
} Labels;

static void add_label(ArrayWriter *writer, Labels *labels, char letter, int length) {
    int rank = labels->dims.rank, place = CHANCE(writer, 75) ? rank : BETWEEN(writer, 0, rank);
    labels->dims = with_axis(writer, labels->dims, place, length);
    if (labels->dims.rank == rank) return;
    memmove(labels->letters + place + 1, labels->letters + place, (size_t)(rank - place));
    labels->letters[place] = letter;
}

static Tensor einsum(ArrayWriter *writer, Tensor x) {
    const char *alphabet = any_word(writer, x.dims.rank > 2 ? "bijkl ijklm abcde bhtdk" : "ijk ijk abc ndk");
    Labels other = {0}, output = {0};
    int count = 1, summed = any_axis(writer, x);
    for (int axis = 0; axis < x.dims.rank; axis++) {
        bool sums = axis == summed || CHANCE(writer, 15);
        if (axis == summed || CHANCE(writer, 40)) add_label(writer, &other, alphabet[axis], x.dims.lengths[axis]);
        if (sums) count *= x.dims.lengths[axis];
        if (!sums) add_label(writer, &output, alphabet[axis], x.dims.lengths[axis]);
    }
    if (CHANCE(writer, 65)) {
        int length = any_length(writer);
        add_label(writer, &other, alphabet[x.dims.rank], length);
        add_label(writer, &output, alphabet[x.dims.rank], length);
    }
    /* NumPy and JAX sum narrow integers in different types. */
    require(writer, holds_floats(x) || x.dtype == usual_integer(writer));
    Tensor factor = find_factor(writer, x, other.dims);
    const char *text = SPELL(writer, "$.einsum(\"%.*s,%s->%s\", %s, %s)", x.dims.rank, alphabet, other.letters,
                             output.letters, x.text, factor.text);
    return result_like(writer, contraction(writer, x, factor, count, output.dims), "einsum", text);
}

static Tensor tensor_dot(ArrayWriter *writer, Tensor x) {
    int axis = any_axis(writer, x), length = x.dims.lengths[axis], width = any_length(writer);
    require(writer, x.dims.rank > 1);
    bool leads = CHANCE(writer, 60);
    Tensor factor = find_factor(writer, x, leads ? (Dims){2, {length, width}} : (Dims){2, {width, length}});
    Dims dims = without_axis(x.dims, axis);
    dims = with_axis(writer, dims, dims.rank, width);
    const char *axes = leads && axis == x.dims.rank - 1 ? "1" : SPELL(writer, "([%d], [%d])", axis, !leads);
    const char *text = SPELL(writer, "$.tensordot(%s, %s, axes=%s)", x.text, factor.text, axes);
    return result_like(writer, contraction(writer, x, factor, length, dims), "tensordot", text);
}

static Tensor outer_product(ArrayWriter *writer, Tensor x) {
    require(writer, x.dims.rank == 1);
    Tensor factor = find_factor(writer, x, any_dims(writer, 1));
    Dims dims = {2, {x.dims.lengths[0], factor.dims.lengths[0]}};
    const char *text = SPELL(writer, "$.outer(%s, %s)", x.text, factor.text);
    return result_like(writer, contraction(writer, x, factor, 1, dims), "outer", text);
}

static Tensor convolved(ArrayWriter *writer, Tensor x) {
    int length = x.dims.lengths[0], width = BETWEEN(writer, 2, 4);
    if (!require(writer, x.dims.rank == 1 && length >= width && !writer->jax)) return x;
    Tensor taps = find_factor(writer, x, (Dims){1, {width}});
    bool keeps = CHANCE(writer, 50);
    Tensor result = contraction(writer, x, taps, width, (Dims){1, {keeps ? length : length - width + 1}});
    result.spread = spread_hull(result.spread, (Spread){0});
    const char *text = SPELL(writer, "$.convolve(%s, %s, mode=\"%s\")", x.text, taps.text, keeps ? "same" : "valid");
    return result_like(writer, result, "convolve", text);
}

Step *const product_steps[] = {
    times_matrix, times_matrix, times_matrix, matrix_times, matrix_times,  dense_layer, dense_layer, gram_matrix,
    einsum,       einsum,       einsum,       tensor_dot,   outer_product, convolved,   NULL,
};
