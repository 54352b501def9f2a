/* The fixed tree in which a reduction's partial results are combined: neighbours first, and an odd one out moves up. */
#ifndef AKC_RUNTIME_TREE_H
#define AKC_RUNTIME_TREE_H

#include "runtime/common.h"

enum { TREE_LEVELS = 64 };

/* Takes its leaves from left to right, and holds one complete subtree for each bit that is set in their count. */
typedef struct {
    AkcCombineFn combine;
    int width;       /* words in a leaf */
    uint64_t *stack; /* room for TREE_LEVELS leaves */
    int64_t leaves;
} Tree;

/* Where to put the next leaf, before calling akc_tree_add. */
uint64_t *akc_tree_next_leaf(const Tree *tree);
void akc_tree_add(Tree *tree);
/* Needs at least one leaf. */
const uint64_t *akc_tree_root(Tree *tree);

/* The same tree over leaves that are all at hand, which it overwrites. The root is then combined into `results`. */
void akc_tree_reduce(AkcCombineFn combine, int width, uint64_t *leaves, int64_t count, uint64_t *results);

#endif
