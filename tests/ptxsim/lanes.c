/* Turns each row of lanes.def into a loop over a warp. Built once for any CPU and once for AVX2 with FMA. */
#include "lanes.h"

#include <math.h>

#ifndef LANE_SET
#define LANE_SET lanes_portable
#endif

#define U8(x) ((uint64_t)(uint8_t)(x))
#define U16(x) ((uint64_t)(uint16_t)(x))
#define U32(x) ((uint64_t)(uint32_t)(x))
#define U64(x) (x)
#define S16(x) ((int64_t)(int16_t)(x))
#define S32(x) ((int64_t)(int32_t)(x))
#define S64(x) ((int64_t)(x))
#define TRUTH(condition) ((condition) ? UINT64_MAX : 0)

/* Single precision has one NaN. */
static inline uint32_t f32_result(float value) {
    return value == value ? f32_bits(value) : 0x7FFFFFFF;
}

static inline int64_t clamp_s32(int64_t value) {
    return value < INT32_MIN ? INT32_MIN : value > INT32_MAX ? INT32_MAX : value;
}

static inline int32_t to_s32(double value, int32_t if_nan) {
    double clamped = value > INT32_MAX ? INT32_MAX : value >= INT32_MIN ? value : INT32_MIN;
    return value == value ? (int32_t)clamped : if_nan;
}

static inline int64_t to_s64(double value) {
    return value >= 0x1p63 ? INT64_MAX : value >= -0x1p63 ? (int64_t)value : INT64_MIN;
}

static inline uint64_t high_u64(uint64_t a, uint64_t b) {
    return (__uint128_t)a * b >> 64;
}

static inline uint64_t high_s64(int64_t a, int64_t b) {
    return (__int128_t)a * b >> 64;
}

static inline uint64_t signed_quotient(int64_t a, int64_t b) {
    return b == 0 ? UINT64_MAX : b == -1 ? -(uint64_t)a : (uint64_t)(a / b);
}

static inline uint64_t signed_remainder(int64_t a, int64_t b) {
    return b == 0 ? -1 : b == -1 ? 0 : a % b;
}

static inline uint64_t at_most(uint64_t value, uint64_t limit) {
    return value < limit ? value : limit;
}

static inline uint64_t shift_left(uint64_t value, uint64_t count) {
    return value << (count & 63) & TRUTH(count < 64);
}

static inline uint64_t shift_right(uint64_t value, uint64_t count) {
    return value >> (count & 63) & TRUTH(count < 64);
}

/* AVX2 has no arithmetic shift of 64-bit lanes, so a negative value is complemented around a logical one. */
static inline uint64_t shift_right_signed(int64_t value, uint64_t count) {
    return shift_right(value ^ TRUTH(value < 0), count) ^ TRUTH(value < 0);
}

static inline uint64_t pair(uint64_t low, uint64_t high) {
    return U32(low) | high << 32;
}

static inline uint64_t signed_field(int64_t value, unsigned start, unsigned length) {
    return length ? sign_extend(shift_right_signed(value, start), at_most(length, 64)) : 0;
}

static inline uint64_t insert_field(uint64_t field, uint64_t into, unsigned start, unsigned length) {
    uint64_t mask = shift_left(low_bits(length), start);
    return (into & ~mask) | (shift_left(field, start) & mask);
}

static inline int top_bit(uint64_t value) {
    return value ? 63 - __builtin_clzll(value) : -1;
}

static inline int distance_to_top(uint64_t value, int bits) {
    return value ? bits - 1 - top_bit(value) : -1;
}

static inline uint64_t without_sign(int64_t value) {
    return value < 0 ? ~value : value;
}

static inline uint64_t swap_groups(uint64_t value, unsigned width, uint64_t low_groups) {
    return (value >> width & low_groups) | (value & low_groups) << width;
}

static inline uint64_t reverse_bits(uint64_t value) {
    value = swap_groups(value, 1, 0x5555555555555555);
    value = swap_groups(value, 2, 0x3333333333333333);
    return __builtin_bswap64(swap_groups(value, 4, 0x0F0F0F0F0F0F0F0F));
}

/* Each nibble of the selector picks a byte; its top bit asks for that byte's sign instead. */
static inline uint64_t permute_bytes(uint64_t bytes, uint64_t selector) {
    uint64_t result = 0;
    for (int i = 0; i < 4; i++, selector >>= 4) {
        int8_t byte = bytes >> (selector & 7) * 8;
        result |= U8(selector & 8 ? byte >> 7 : byte) << i * 8;
    }
    return result;
}

static inline uint64_t look_up_bits(uint64_t a, uint64_t b, uint64_t c, uint64_t table) {
    uint64_t result = 0;
    for (int row = 0; row < 8; row++)
        result |= (row & 4 ? a : ~a) & (row & 2 ? b : ~b) & (row & 1 ? c : ~c) & TRUTH(table >> row & 1);
    return result;
}

/* The result may be one of the operands, which is harmless as each lane reads only itself: hence `omp simd`. */
#define LANES(name, patterns, signature, value)                                                                        \
    static void run_##name(uint64_t *result, const Row *rows, const Slot *operands) {                                  \
        const uint64_t *as = rows[operands[1]].lane, *bs = rows[operands[2]].lane;                                     \
        const uint64_t *cs = rows[operands[3]].lane, *ds = rows[operands[4]].lane;                                     \
        _Pragma("omp simd") for (int i = 0; i < WARP_SIZE; i++) {                                                      \
            __attribute__((unused)) uint64_t a = as[i], b = bs[i], c = cs[i], d = ds[i];                               \
            result[i] = (value);                                                                                       \
        }                                                                                                              \
    }
#include "lanes.def"
#undef LANES

static const LaneOp ops[] = {
#define LANES(name, patterns, signature, value) {patterns, signature, run_##name},
#include "lanes.def"
#undef LANES
};

#define FOUR_BITS(n) UINT64_C(1) << (n), UINT64_C(2) << (n), UINT64_C(4) << (n), UINT64_C(8) << (n)
static const uint64_t lane_bits[WARP_SIZE] = {FOUR_BITS(0),  FOUR_BITS(4),  FOUR_BITS(8),  FOUR_BITS(12),
                                              FOUR_BITS(16), FOUR_BITS(20), FOUR_BITS(24), FOUR_BITS(28)};

static Mask true_lanes(const Row *predicate) {
    uint64_t mask = 0;
    for (int i = 0; i < WARP_SIZE; i++) mask |= predicate->lane[i] & lane_bits[i];
    return mask;
}

static void blend(Row *restrict to, const Row *restrict from, Mask mask) {
    for (int i = 0; i < WARP_SIZE; i++) to->lane[i] ^= (to->lane[i] ^ from->lane[i]) & TRUTH(mask & lane_bits[i]);
}

const LaneSet LANE_SET = {ops, COUNT(ops), true_lanes, blend};
