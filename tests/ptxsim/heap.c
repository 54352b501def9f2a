/* The table of allocations. Memory is poisoned a chunk at a time, at first touch, so untouched memory costs nothing. */
#include "heap.h"

#include <stdlib.h>

enum { OFFSET_BITS = 36, TABLE_SIZE = 1 << (WINDOW_SHIFT - OFFSET_BITS), CHUNK_SIZE = 1 << 16 };

typedef struct {
    Heap *heap;
    Owner owner;
    uint64_t base, size, untouched_chunks;
    uint8_t *data;
    bool touched[];
} Allocation;

static Allocation *table[TABLE_SIZE];
static size_t live_count;
/* Entries are handed out in rotation, so that a stale pointer stays invalid for a million allocations. */
static uint64_t next_entry;

void poison(void *memory, size_t size) {
    const uint64_t pattern = POISON;
    uint8_t *bytes = memory;
    for (; size >= sizeof pattern; size -= sizeof pattern, bytes += sizeof pattern)
        memcpy(bytes, &pattern, sizeof pattern);
    memcpy(bytes, &pattern, size);
}

static Allocation **entry_of(uint64_t address) {
    return &table[(address >> OFFSET_BITS) % TABLE_SIZE];
}

static Allocation *find(const Heap *heap, uint64_t address) {
    Allocation *allocation = *entry_of(address);
    return allocation && allocation->heap == heap && address - allocation->base < allocation->size ? allocation : NULL;
}

uint64_t heap_allocate(Heap *heap, uint64_t size, Space space, Owner owner) {
    if (size > heap->capacity - heap->used || size >> OFFSET_BITS || live_count == TABLE_SIZE) return 0;
    uint8_t *data = malloc(size);
    if (!data) return 0;
    while (table[next_entry % TABLE_SIZE]) next_entry++;
    uint64_t base = window_base(space) + (next_entry++ % TABLE_SIZE << OFFSET_BITS);
    uint64_t chunks = align_up(size, CHUNK_SIZE) / CHUNK_SIZE;
    Allocation *allocation = must_allocate(sizeof *allocation + chunks * sizeof(bool));
    *allocation = (Allocation){heap, owner, base, size, chunks, data};
    *entry_of(base) = allocation;
    live_count++;
    heap->used += size;
    return base;
}

uint64_t heap_release(Heap *heap, uint64_t address, Owner owner) {
    Allocation *allocation = find(heap, address);
    if (!allocation || allocation->base != address || allocation->owner != owner) return 0;
    uint64_t size = allocation->size;
    heap->used -= size;
    live_count--;
    *entry_of(address) = NULL;
    free(allocation->data);
    free(allocation);
    return size;
}

void heap_release_all(Heap *heap) {
    for (size_t i = 0; i < TABLE_SIZE && heap->used; i++)
        if (table[i]) heap_release(heap, table[i]->base, table[i]->owner);
}

static Segment touch_chunk(Allocation *allocation, uint64_t chunk) {
    uint64_t start = chunk * CHUNK_SIZE, rest = allocation->size - start;
    Segment segment = {allocation->base + start, rest < CHUNK_SIZE ? rest : CHUNK_SIZE, allocation->data + start, 0};
    if (!allocation->touched[chunk]) {
        poison(segment.data, segment.size);
        allocation->touched[chunk] = true;
        allocation->untouched_chunks--;
    }
    return segment;
}

bool heap_contains(const Heap *heap, uint64_t address, uint64_t size) {
    const Allocation *allocation = find(heap, address);
    return allocation && size <= allocation->base + allocation->size - address;
}

uint8_t *heap_bytes(uint64_t address, uint64_t size) {
    Allocation *allocation = *entry_of(address);
    uint64_t offset = address - allocation->base;
    for (uint64_t chunk = offset / CHUNK_SIZE; chunk * CHUNK_SIZE < offset + size; chunk++)
        touch_chunk(allocation, chunk);
    return allocation->data + offset;
}

Segment heap_segment(const Heap *heap, uint64_t address) {
    Allocation *allocation = find(heap, address);
    if (!allocation) return (Segment){0};
    if (allocation->untouched_chunks) return touch_chunk(allocation, (address - allocation->base) / CHUNK_SIZE);
    return (Segment){allocation->base, allocation->size, allocation->data, 0};
}
