/* Terms by slot: the variables of a unit, or something about a few of them.
 *
 * Every branch, loop and attempt keeps a copy of the variables, and a script may have thousands. So they are a tree of
 * pages that copies share until they are written, and each page knows when it last was. A copy then costs nothing, and
 * a join looks only at the pages that its paths wrote. */
#ifndef AKC_FRONTEND_SLOTS_H
#define AKC_FRONTEND_SLOTS_H

#include "support/arena.h"

struct Term;
typedef struct SlotPage SlotPage;

/* A zeroed one is empty. */
typedef struct {
    SlotPage *root;
    int height; /* the levels of pages below the root */
    int count;  /* the slots that are in use; the owner keeps it */
} Slots;

typedef uint32_t Moment;

typedef struct {
    Arena *arena;
    Moment now, last_shared;
} SlotStore;

/* NULL if the slot has never been set. */
struct Term *slots_get(Slots slots, int slot);
void slots_set(SlotStore *store, Slots *slots, int slot, struct Term *term);
/* A moment that is later than every write so far. */
Moment slots_moment(SlotStore *store);
/* The same, and from now on a copy of any Slots by assignment is independent of the original. */
Moment slots_share(SlotStore *store);
/* The first slot, from `first` on, that may have been set since a moment; else the count. */
int slots_next(Slots slots, int first, Moment since);

#define EACH_SLOT_SINCE(slot, slots, since)                                                                            \
    for (int slot = -1; (slot = slots_next(slots, slot + 1, since)) < (slots).count;)
#define EACH_SLOT(slot, slots) EACH_SLOT_SINCE (slot, slots, 0)

#endif
