/* Loads, stores and atomics. Each lane's address is checked for its state space, its bounds and its alignment. */
#include <inttypes.h>

#include "floats.h"
#include "machine.h"
#include "settings.h"

typedef enum { ACCESS_READ, ACCESS_WRITE, ACCESS_ATOMIC } AccessKind;

typedef struct {
    Frame *frame;
    const Instr *instr;
    Space space;
    AccessKind kind;
    unsigned size;
} Access;

static _Noreturn void refuse(const Access *access, unsigned lane, uint64_t address, CUresult result, const char *why) {
    static const char *const spaces[] = {"generic", "global", "const", "shared", "local", "param"};
    static const char *const kinds[] = {"read", "write", "atomic"};
    fault(access->frame, access->instr, lane, result, "%s %s of %u bytes at 0x%" PRIx64 " is %s", spaces[access->space],
          kinds[access->kind], access->size, address, why);
}

/* SPACE_GENERIC if the address lies in no window. */
static Space space_of(uint64_t generic_address) {
    uint64_t space = (generic_address - window_base(SPACE_GENERIC)) >> WINDOW_SHIFT;
    return space <= SPACE_PARAM ? (Space)space : SPACE_GENERIC;
}

static Segment local_segment(const Frame *frame, uint64_t depth) {
    while (frame && frame->depth != depth) frame = frame->caller;
    if (!frame) return (Segment){0};
    return (Segment){region_base(depth), frame->function->local_size, frame->local, frame->function->local_size};
}

static Segment segment_in(const Frame *frame, Space space, uint64_t address) {
    const Module *module = frame->function->module;
    const Launch *launch = frame->warp->block->launch;
    uint64_t region = (address >> REGION_SHIFT) - 1;
    switch (space) {
    case SPACE_GLOBAL:
    case SPACE_CONST: return space_of(address) == space ? heap_segment(module->heap, address) : (Segment){0};
    case SPACE_SHARED: return region < module->shared_count ? module->shared[region] : (Segment){0};
    case SPACE_LOCAL: return local_segment(frame, region);
    case SPACE_PARAM: return (Segment){0, launch->kernel->parameter_size, launch->parameters, 0};
    case SPACE_GENERIC: break;
    }
    return (Segment){0};
}

static inline bool holds(const Segment *segment, uint64_t address, unsigned size) {
    uint64_t offset = address - segment->base;
    return offset < segment->size && offset + size <= segment->size;
}

/* The non-coherent cache may hold stale data, so a launch must not write to an allocation that it reads through it. */
static void check_coherence(const Access *access, unsigned lane, uint64_t address, uint64_t base) {
    Block *block = access->frame->warp->block;
    Touched *touched = block->touched, *end = touched + block->touched_count;
    while (touched < end && touched->base != base) touched++;
    if (touched == block->touched + MAX_TOUCHED) return;
    block->touched_count += touched == end;
    touched->base = base;
    *(access->kind == ACCESS_READ ? &touched->is_cached : &touched->is_written) = true;
    if (touched->is_cached && touched->is_written)
        refuse(access, lane, address, CUDA_ERROR_LAUNCH_FAILED,
               "in memory that is both written and read by ld.global.nc");
}

static Segment checked_segment(const Access *access, unsigned lane, uint64_t address) {
    if (address & (access->size - 1)) refuse(access, lane, address, CUDA_ERROR_MISALIGNED_ADDRESS, "misaligned");
    Space space = access->space == SPACE_GENERIC ? space_of(address) : access->space;
    uint64_t window = access->space == SPACE_GENERIC ? generic_offset(space) : 0;
    Segment segment = segment_in(access->frame, space, address - window);
    segment.base += window;
    if (!holds(&segment, address, access->size))
        refuse(access, lane, address, CUDA_ERROR_ILLEGAL_ADDRESS, "out of bounds");
    if (access->kind != ACCESS_READ && (space == SPACE_CONST || space == SPACE_PARAM))
        refuse(access, lane, address, CUDA_ERROR_ILLEGAL_ADDRESS, "in read-only memory");
    if (access->kind == ACCESS_ATOMIC && space == SPACE_LOCAL)
        refuse(access, lane, address, CUDA_ERROR_INVALID_ADDRESS_SPACE, "in local memory");
    if (space == SPACE_GLOBAL && (access->kind != ACCESS_READ || access->instr->flags & FLAG_NON_COHERENT))
        check_coherence(access, lane, address, segment.base);
    return segment;
}

static inline uint8_t *host_address(const Segment *segment, unsigned lane, uint64_t address) {
    return segment->data + (address - segment->base) + lane * segment->lane_stride;
}

/* Finds each active lane's bytes. Neighbouring lanes nearly always share a segment, so it is looked up once. */
static void locate(Frame *frame, const Instr *instr, Mask active, AccessKind kind, uint8_t **restrict places) {
    unsigned size = instr->type->bits / 8 * instr->count;
    const uint64_t *bases = operand(frame, instr, 0);
    uint64_t offset = instr->offset, address_bits = instr->flags & FLAG_SHORT_ADDRESS ? UINT32_MAX : UINT64_MAX;
    const Access access = {frame, instr, instr->space, kind, size};
    unsigned first = __builtin_ctz(active);
    Segment segment = checked_segment(&access, first, (bases[first] + offset) & address_bits);
    EACH_LANE(lane, active) {
        uint64_t address = (bases[lane] + offset) & address_bits;
        if (__builtin_expect(address & (size - 1) || !holds(&segment, address, size), false))
            segment = checked_segment(&access, lane, address);
        places[lane] = host_address(&segment, lane, address);
    }
}

static inline uint64_t read_bytes(const uint8_t *place, unsigned size) {
    uint64_t value = 0;
    memcpy(&value, place, size);
    return value;
}

uint64_t read_generic(Frame *frame, const Instr *instr, unsigned lane, uint64_t address, unsigned size) {
    Segment segment = checked_segment(&(Access){frame, instr, SPACE_GENERIC, ACCESS_READ, size}, lane, address);
    return read_bytes(host_address(&segment, lane, address), size);
}

/* Calls `function` with its last argument, the size, as a constant, so that each memcpy becomes one move. */
#define WITH_CONSTANT_SIZE(size, function, ...)                                                                        \
    ((size) == 8   ? function(__VA_ARGS__, 8)                                                                          \
     : (size) == 4 ? function(__VA_ARGS__, 4)                                                                          \
     : (size) == 2 ? function(__VA_ARGS__, 2)                                                                          \
                   : function(__VA_ARGS__, 1))

static inline void gather(uint64_t *values, uint8_t *const *places, Mask active, unsigned element, unsigned size) {
    EACH_LANE(lane, active) {
        values[lane] = read_bytes(places[lane] + element * size, size);
    }
}

static inline void scatter(uint64_t *values, uint8_t *const *places, Mask active, unsigned element, unsigned size) {
    EACH_LANE(lane, active) {
        memcpy(places[lane] + element * size, &values[lane], size);
    }
}

void step_load(Frame *frame, const Instr *instr, Mask active) {
    uint8_t *places[WARP_SIZE];
    locate(frame, instr, active, ACCESS_READ, places);
    unsigned bits = instr->type->bits;
    for (unsigned element = 0; element < instr->count; element++) {
        uint64_t *values = operand(frame, instr, 1 + element);
        WITH_CONSTANT_SIZE(bits / 8, gather, values, places, active, element);
        EACH_LANE(lane, instr->type->kind == TYPE_SIGNED ? active : 0) {
            values[lane] = sign_extend(values[lane], bits);
        }
    }
    if (instr->flags & FLAG_POLLS) frame->warp->polls++;
}

/* A load whose address is a constant: one lane does the work for all. */
void step_load_uniform(Frame *frame, const Instr *instr, Mask active) {
    unsigned first = __builtin_ctz(active);
    step_load(frame, instr, 1u << first);
    for (unsigned element = 0; element < instr->count; element++) {
        uint64_t *values = operand(frame, instr, 1 + element), value = values[first];
        if (active == frame->lanes) {
            for (int lane = 0; lane < WARP_SIZE; lane++) values[lane] = value;
            continue;
        }
        EACH_LANE(lane, active) {
            values[lane] = value;
        }
    }
}

static void plant_fault(uint8_t *const *places, Mask active, unsigned bits) {
    static uint64_t stores;
    unsigned bit = settings.faulty_bit % bits;
    EACH_LANE(lane, active) {
        if (++stores == settings.faulty_store) places[lane][bit / 8] ^= 1 << bit % 8;
    }
}

void step_store(Frame *frame, const Instr *instr, Mask active) {
    uint8_t *places[WARP_SIZE];
    locate(frame, instr, active, ACCESS_WRITE, places);
    for (unsigned element = 0; element < instr->count; element++)
        WITH_CONSTANT_SIZE(instr->type->bits / 8, scatter, operand(frame, instr, 1 + element), places, active, element);
    if (settings.faulty_store && instr->space == SPACE_GLOBAL) plant_fault(places, active, instr->type->bits);
}

uint64_t combine_integers(AtomicOperation operation, const Type *type, uint64_t old, uint64_t value) {
    bool is_less =
        type->kind == TYPE_SIGNED ? sign_extend(value, type->bits) < sign_extend(old, type->bits) : value < old;
    switch (operation) {
    case ATOMIC_ADD: return old + value;
    case ATOMIC_MIN: return is_less ? value : old;
    case ATOMIC_MAX: return is_less ? old : value;
    case ATOMIC_AND: return old & value;
    case ATOMIC_OR: return old | value;
    case ATOMIC_XOR: return old ^ value;
    case ATOMIC_INC: return old >= value ? 0 : old + 1;
    case ATOMIC_DEC: return old == 0 || old > value ? value : old - 1;
    case ATOMIC_EXCH:
    case ATOMIC_CAS: break;
    }
    return value;
}

static uint64_t atomic_update(const Frame *frame, const Instr *instr, unsigned lane, uint64_t old) {
    const Type *type = instr->type;
    uint64_t value = operand(frame, instr, 2)[lane] & low_bits(type->bits);
    if (instr->operation == ATOMIC_CAS) return old == value ? operand(frame, instr, 3)[lane] : old;
    if (type->kind != TYPE_FLOAT) return combine_integers(instr->operation, type, old, value);
    /* The adder that serves global memory flushes single-precision subnormals. */
    Space space = instr->space == SPACE_GENERIC ? space_of(operand(frame, instr, 0)[lane]) : instr->space;
    return float_add(type, old, value, space == SPACE_GLOBAL && type->bits == 32 && !type->element);
}

void step_atomic(Frame *frame, const Instr *instr, Mask active) {
    uint8_t *places[WARP_SIZE];
    locate(frame, instr, active, ACCESS_ATOMIC, places);
    unsigned size = instr->type->bits / 8;
    bool changed = false;
    EACH_LANE(lane, active) {
        uint64_t old = WITH_CONSTANT_SIZE(size, read_bytes, places[lane]);
        uint64_t updated = atomic_update(frame, instr, lane, old) & low_bits(instr->type->bits);
        WITH_CONSTANT_SIZE(size, memcpy, places[lane], &updated);
        operand(frame, instr, 1)[lane] = old;
        changed |= updated != old;
    }
    if (!changed) frame->warp->polls++;
}
