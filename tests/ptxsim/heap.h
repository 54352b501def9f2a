/* Device memory.
 *
 * A device address is no host address: its top bits name a window, and in the global window the next bits name the
 * allocation. So every access finds its bounds in one step, and an overrun never lands in a neighbour. */
#ifndef PTXSIM_HEAP_H
#define PTXSIM_HEAP_H

#include "util.h"

typedef enum { SPACE_GENERIC, SPACE_GLOBAL, SPACE_CONST, SPACE_SHARED, SPACE_LOCAL, SPACE_PARAM } Space;
#define SPACE_NAMES "generic global const shared{,::cta} local param{,::entry,::func}"

enum { WINDOW_SHIFT = 56 };

/* Where a state space begins among generic addresses. No such address is canonical on the host. */
static inline uint64_t window_base(Space space) {
    return (uint64_t)(0x40 + space) << WINDOW_SHIFT;
}

/* Global and constant addresses are generic already. The others are small offsets, which cvta moves to their window. */
static inline uint64_t generic_offset(Space space) {
    return space >= SPACE_SHARED ? window_base(space) : 0;
}

/* What memory holds before it is written: a NaN as float or double, and a huge integer. */
#define POISON UINT64_C(0x7FFBADAD7FFBADAD)
void poison(void *memory, size_t size);

/* One device's memory. */
typedef struct {
    uint64_t used, capacity;
} Heap;

/* Addresses [base, base + size) and the host memory behind them. Local memory has one copy for each lane. */
typedef struct {
    uint64_t base, size;
    uint8_t *data;
    size_t lane_stride;
} Segment;

typedef enum { OWNER_USER, OWNER_MODULE } Owner;

/* Returns 0 when the device is full. `space` is global or constant. */
uint64_t heap_allocate(Heap *heap, uint64_t size, Space space, Owner owner);
/* Returns the size freed, or 0 if no allocation of this owner starts at `address`. */
uint64_t heap_release(Heap *heap, uint64_t address, Owner owner);
void heap_release_all(Heap *heap);

bool heap_contains(const Heap *heap, uint64_t address, uint64_t size);
/* The host memory behind a range that the heap contains. */
uint8_t *heap_bytes(uint64_t address, uint64_t size);
/* A segment around `address`; an empty one if the address is not allocated. */
Segment heap_segment(const Heap *heap, uint64_t address);

#endif
