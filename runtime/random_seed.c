/* Seeding: the twister's two original methods, and NumPy's SeedSequence, which follows O'Neill's seed_seq_fe. */
#include <stdlib.h>
#include <sys/random.h>
#include <unistd.h>

#include "runtime/random_stream.h"

/* ---- SeedSequence */

static uint32_t hash_word(uint32_t word, uint32_t *multiplier, uint32_t step) {
    word ^= *multiplier;
    word *= *multiplier *= step;
    return word ^ word >> 16;
}

static uint32_t hash_entering(SeedPool *pool, uint32_t word) {
    return hash_word(word, &pool->multiplier, 0x931e8875U);
}

static void stir(SeedPool *pool, int place, uint32_t word) {
    uint32_t mixed = 0xca01f9ddU * pool->words[place] - 0x4973f715U * hash_entering(pool, word);
    pool->words[place] = mixed ^ mixed >> 16;
}

static void absorb(SeedPool *pool, uint32_t word) {
    for (int place = 0; place < SEED_POOL_WORDS; place++) stir(pool, place, word);
}

static SeedPool pool_from(const uint32_t *words, int64_t count) {
    SeedPool pool = {.multiplier = 0x43b0d7e5U};
    for (int i = 0; i < SEED_POOL_WORDS; i++) pool.words[i] = hash_entering(&pool, i < count ? words[i] : 0);
    for (int from = 0; from < SEED_POOL_WORDS; from++)
        for (int to = 0; to < SEED_POOL_WORDS; to++)
            if (from != to) stir(&pool, to, pool.words[from]);
    for (int64_t i = SEED_POOL_WORDS; i < count; i++) absorb(&pool, words[i]);
    return pool;
}

static void generate(const SeedPool *pool, uint32_t *out, int64_t count) {
    uint32_t multiplier = 0x8b51f9ddU;
    for (int64_t i = 0; i < count; i++) out[i] = hash_word(pool->words[i % SEED_POOL_WORDS], &multiplier, 0x58f38dedU);
}

static void restart(Stream *stream) {
    stream->is_seeded = true;
    stream->has_half = stream->has_spare = false;
    stream->unread = 0;
}

static void seed_pcg(Stream *stream, Uint128 start, Uint128 sequence) {
    stream->increment = sequence << 1 | 1;
    stream->state = pcg_step(stream->increment + start, stream->increment);
}

static Uint128 join_words(const uint32_t *words) {
    return (Uint128)((uint64_t)words[1] << 32 | words[0]) << 64 | (uint64_t)words[3] << 32 | words[2];
}

static void seed_from_pool(Stream *stream, SeedPool pool) {
    restart(stream);
    stream->pool = pool;
    generate(&pool, stream->key, stream->is_pcg ? 8 : TWISTER_WORDS);
    if (stream->is_pcg) {
        seed_pcg(stream, join_words(stream->key), join_words(stream->key + 4));
        return;
    }
    stream->key[0] = 0x80000000U;
    akc_twister_temper(stream);
    stream->unread = 1; /* as NumPy leaves it */
}

void akc_stream_seed_from_system(Stream *stream) {
    uint32_t words[SEED_POOL_WORDS];
    if (getrandom(words, sizeof words, GRND_NONBLOCK) != sizeof words) {
        int64_t weak[] = {akc_rt_clock(0), (int64_t)getpid() << 32 ^ (int64_t)(uintptr_t)stream};
        memcpy(words, weak, sizeof words);
    }
    seed_from_pool(stream, pool_from(words, SEED_POOL_WORDS));
}

/* ---- Matsumoto and Nishimura's methods */

static uint32_t scramble(uint32_t word, uint32_t multiplier) {
    return (word ^ word >> 30) * multiplier;
}

static void seed_twister_from_word(Stream *stream, uint32_t word) {
    restart(stream);
    stream->key[0] = word;
    for (uint32_t i = 1; i < TWISTER_WORDS; i++) stream->key[i] = word = scramble(word, 1812433253U) + i;
}

static uint32_t next_place(uint32_t *key, uint32_t place) {
    if (place + 1 < TWISTER_WORDS) return place + 1;
    key[0] = key[place];
    return 1;
}

static void seed_twister_from_words(Stream *stream, const uint32_t *words, int64_t count) {
    seed_twister_from_word(stream, 19650218U);
    uint32_t *key = stream->key, at = 1;
    for (int64_t i = 0; i < max64(count, TWISTER_WORDS); i++, at = next_place(key, at))
        key[at] = (key[at] ^ scramble(key[at - 1], 1664525U)) + words[i % count] + (uint32_t)(i % count);
    for (int i = 1; i < TWISTER_WORDS; i++, at = next_place(key, at))
        key[at] = (key[at] ^ scramble(key[at - 1], 1566083941U)) - at;
    key[0] = 0x80000000U;
}

/* ---- What programs call */

/* Each number takes as few words as hold it. */
static int64_t split_numbers(const uint64_t *numbers, int64_t count, uint32_t *words) {
    int64_t used = 0;
    for (int64_t i = 0; i < count; i++) {
        words[used++] = (uint32_t)numbers[i];
        if (numbers[i] >> 32) words[used++] = (uint32_t)(numbers[i] >> 32);
    }
    return used;
}

void akc_rt_random_seed(AkcObject *object, int64_t which, int64_t number) {
    Stream *stream = akc_stream(object, which);
    uint32_t words[2];
    int64_t count = split_numbers(&(uint64_t){number}, 1, words);
    if (stream->style == STYLE_GENERATOR)
        seed_from_pool(stream, pool_from(words, count));
    else if (stream->style == STYLE_PYTHON && !is_numbas(stream))
        seed_twister_from_words(stream, words, count);
    else
        seed_twister_from_word(stream, words[0]);
}

int32_t akc_rt_random_seed_array(AkcThread *thread, int64_t site, AkcObject *object, int64_t which, AkcObject *numbers,
                                 int64_t count) {
    Stream *stream = akc_stream(object, which);
    if (!optional_data(numbers)) {
        akc_stream_seed_from_system(stream);
        return OK;
    }
    if (stream->style != STYLE_GENERATOR && !count)
        return akc_fail(thread, site, "ValueError", "Seed must be non-empty");
    if (bring_to_host(thread, site, numbers, AKC_ACCESS_READ)) return FAILED;
    uint32_t *words = malloc((2 * count + 1) * sizeof *words);
    if (!words) return akc_fail_no_memory(thread, site);
    count = split_numbers(optional_data(numbers), count, words);
    if (stream->style == STYLE_GENERATOR)
        seed_from_pool(stream, pool_from(words, count));
    else
        seed_twister_from_words(stream, words, count);
    free(words);
    return OK;
}

int32_t akc_rt_random_new(AkcThread *thread, int64_t site, int64_t is_pcg, AkcObject **result) {
    if (!(*result = akc_buffer_create(sizeof(Stream)))) return akc_fail_no_memory(thread, site);
    ((Stream *)(*result)->data)->is_pcg = is_pcg;
    return OK;
}

void akc_rt_random_seed_like(AkcObject *object, int64_t which, AkcObject *model, int64_t is_child) {
    SeedPool *source = &((Stream *)model->data)->pool, pool = *source;
    if (is_child) {
        absorb(&pool, source->children++);
        pool.children = 0;
    }
    seed_from_pool(akc_stream(object, which), pool);
}

void akc_rt_random_copy(AkcObject *object, int64_t which, AkcObject *source, int64_t source_which) {
    *akc_stream(object, which) = *akc_stream(source, source_which);
}

int32_t akc_rt_random_generate_state(AkcThread *thread, int64_t site, AkcObject *object, AkcObject *out,
                                     int64_t count) {
    if (bring_to_host(thread, site, out, ACCESS_ALL)) return FAILED;
    generate(&((Stream *)object->data)->pool, (uint32_t *)out->data, count);
    return OK;
}

void akc_rt_random_seed_scratch(int64_t bits) {
    Stream *stream = akc_stream(NULL, HOME_SCRATCH * STYLE_COUNT);
    restart(stream);
    stream->is_pcg = true;
    seed_pcg(stream, (uint64_t)bits, (uint64_t)bits * PCG_MULTIPLIER);
}
