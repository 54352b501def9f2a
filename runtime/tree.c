/* The reduction tree. An aligned run of 2**k leaves is a subtree, so threads can each reduce some and agree on the
 * bits. */
#include "runtime/tree.h"

static int subtree_count(const Tree *tree) {
    return __builtin_popcountll(tree->leaves);
}

uint64_t *akc_tree_next_leaf(const Tree *tree) {
    return tree->stack + subtree_count(tree) * tree->width;
}

void akc_tree_add(Tree *tree) {
    uint64_t *top = akc_tree_next_leaf(tree);
    for (int64_t carry = tree->leaves++; carry & 1; carry >>= 1, top -= tree->width)
        tree->combine(top - tree->width, top);
}

const uint64_t *akc_tree_root(Tree *tree) {
    for (uint64_t *top = akc_tree_next_leaf(tree) - tree->width; top > tree->stack; top -= tree->width)
        tree->combine(top - tree->width, top);
    return tree->stack;
}

void akc_tree_reduce(AkcCombineFn combine, int width, uint64_t *leaves, int64_t count, uint64_t *results) {
    for (int64_t span = 1; span < count; span *= 2)
        for (int64_t left = 0; left + span < count; left += 2 * span)
            combine(leaves + left * width, leaves + (left + span) * width);
    if (count > 0) combine(results, leaves);
}
