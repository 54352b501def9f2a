#include <stdlib.h>

#include "api/library.h"

enum { SMALLEST_BLOCK = 4096 };

struct PileBlock {
    PileBlock *previous;
    _Alignas(16) char data[];
};

void *pile_grow(Pile *pile, size_t bytes) {
    size_t size = bytes < SMALLEST_BLOCK ? SMALLEST_BLOCK : bytes;
    PileBlock *block = malloc(sizeof *block + size);
    if (!block) return NULL;
    block->previous = pile->blocks;
    *pile = (Pile){block->data + bytes, block->data + size, block};
    return block->data;
}

void pile_free(Pile *pile) {
    for (PileBlock *block = pile->blocks, *previous; block; block = previous) {
        previous = block->previous;
        free(block);
    }
    *pile = (Pile){0};
}

char *pile_string(Pile *pile, const char *text, size_t length) {
    char *copy = pile_take(pile, length + 1);
    if (!copy) return NULL;
    if (length) memcpy(copy, text, length);
    copy[length] = '\0';
    return copy;
}
