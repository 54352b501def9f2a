/* The starting states of numba.cuda.random: xoroshiro128+ generators, each 2**64 steps after the one before.
 *
 * A step is linear over GF(2), so a jump is a 128 by 128 bit matrix. With that matrix tabulated by byte, a state costs
 * 16 lookups where stepping would take 128 steps; squaring it reaches a far subsequence in a few rounds. */
#include <stdlib.h>

#include "runtime/buffer.h"

enum { STATE_BITS = 128, STATE_BYTES = 16, BYTE_VALUES = 256 };

__extension__ typedef unsigned __int128 State; /* s0 is the low half */

typedef struct {
    State of_byte[STATE_BYTES][BYTE_VALUES];
} Matrix;

static State make_state(uint64_t s0, uint64_t s1) {
    return (State)s1 << 64 | s0;
}

static uint64_t rotate(uint64_t word, int count) {
    return word << count | word >> (64 - count);
}

static State step(State state) {
    uint64_t first = (uint64_t)state, mixed = first ^ (uint64_t)(state >> 64);
    return make_state(rotate(first, 55) ^ mixed ^ mixed << 14, rotate(mixed, 36));
}

/* Blackman and Vigna's polynomial for 2**64 steps. */
static State jump(State state) {
    State sum = 0;
    for (State terms = make_state(0xbeac0467eba5facb, 0xd86b048b86aa9922); terms; terms >>= 1, state = step(state))
        if (terms & 1) sum ^= state;
    return sum;
}

/* One round of SplitMix64 gives both halves. */
static State state_from_seed(uint64_t seed) {
    uint64_t word = seed + 0x9e3779b97f4a7c15;
    word = (word ^ word >> 30) * 0xbf58476d1ce4e5b9;
    word = (word ^ word >> 27) * 0x94d049bb133111eb;
    word ^= word >> 31;
    return make_state(word, word);
}

static void tabulate(Matrix *matrix, const State columns[STATE_BITS]) {
    for (int byte = 0; byte < STATE_BYTES; byte++) {
        State *table = matrix->of_byte[byte];
        table[0] = 0;
        for (int value = 1; value < BYTE_VALUES; value++)
            table[value] = table[value & (value - 1)] ^ columns[8 * byte + __builtin_ctz(value)];
    }
}

static State apply(const Matrix *matrix, State state) {
    State image = 0;
#pragma GCC unroll 16
    for (int byte = 0; byte < STATE_BYTES; byte++) image ^= matrix->of_byte[byte][(uint8_t)(state >> 8 * byte)];
    return image;
}

static State jump_many(Matrix *scratch, const State one_jump[STATE_BITS], State state, uint64_t count) {
    State columns[STATE_BITS];
    memcpy(columns, one_jump, sizeof columns);
    for (; count; count >>= 1) {
        tabulate(scratch, columns);
        if (count & 1) state = apply(scratch, state);
        for (int bit = 0; bit < STATE_BITS; bit++) columns[bit] = apply(scratch, columns[bit]);
    }
    return state;
}

int32_t akc_rt_xoroshiro_states(AkcThread *thread, int64_t site, AkcObject *buffer, int64_t offset, int64_t stride,
                                int64_t count, int64_t seed, int64_t first_subsequence) {
    if (akc_rt_buffer_to_host(thread, site, buffer, ACCESS_ALL)) return FAILED;
    Matrix *matrix = malloc(sizeof *matrix);
    if (!matrix) return akc_fail_no_memory(thread, site);
    State one_jump[STATE_BITS];
    for (int bit = 0; bit < STATE_BITS; bit++) one_jump[bit] = jump((State)1 << bit);
    State state = jump_many(matrix, one_jump, state_from_seed(seed), first_subsequence);
    tabulate(matrix, one_jump);
    for (int64_t i = 0; i < count; i++, state = apply(matrix, state))
        memcpy(buffer->data + (offset + i * stride) * (int64_t)sizeof(uint64_t), &state, sizeof state);
    free(matrix);
    return OK;
}
