#include "frontend/slots.h"

enum { PAGE_BITS = 4, PAGE_SIZE = 1 << PAGE_BITS };

struct SlotPage {
    Moment written;
    union {
        SlotPage *pages[PAGE_SIZE];
        struct Term *terms[PAGE_SIZE];
    };
};

static int place_in_page(int slot, int height) {
    return (slot >> height * PAGE_BITS) % PAGE_SIZE;
}

static bool has_room(Slots slots, int slot) {
    return slot >> slots.height * PAGE_BITS < PAGE_SIZE;
}

struct Term *slots_get(Slots slots, int slot) {
    const SlotPage *page = has_room(slots, slot) ? slots.root : NULL;
    for (int height = slots.height; page && height; height--) page = page->pages[place_in_page(slot, height)];
    return page ? page->terms[place_in_page(slot, 0)] : NULL;
}

static SlotPage *writable(SlotStore *store, SlotPage **page) {
    if (!*page)
        *page = NEW(store->arena, SlotPage);
    else if ((*page)->written < store->last_shared)
        *page = arena_copy(store->arena, *page, sizeof **page);
    (*page)->written = store->now;
    return *page;
}

void slots_set(SlotStore *store, Slots *slots, int slot, struct Term *term) {
    for (; !has_room(*slots, slot); slots->height++) {
        SlotPage *below = slots->root;
        slots->root = NULL;
        writable(store, &slots->root)->pages[0] = below;
    }
    SlotPage *page = writable(store, &slots->root);
    for (int height = slots->height; height; height--)
        page = writable(store, &page->pages[place_in_page(slot, height)]);
    page->terms[place_in_page(slot, 0)] = term;
}

Moment slots_moment(SlotStore *store) {
    return ++store->now;
}

Moment slots_share(SlotStore *store) {
    return store->last_shared = slots_moment(store);
}

int slots_next(Slots slots, int first, Moment since) {
    while (first < slots.count && has_room(slots, first)) {
        const SlotPage *page = slots.root;
        int height = slots.height;
        for (; page && page->written >= since; height--) {
            if (!height) return first;
            page = page->pages[place_in_page(first, height)];
        }
        first = (first | ((PAGE_SIZE << height * PAGE_BITS) - 1)) + 1;
    }
    return slots.count;
}
