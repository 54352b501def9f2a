/* The sequence of distinct functions. Every shard walks all of it, so they agree on which are repeats. */
#include <stdlib.h>

#include "cli/pairs/pairs.h"

/* So many repeats in a row mean that well under one draw in a hundred is new. */
enum { MOST_REPEATS = 2000, FIRST_CAPACITY = 1024 };

/* ---- The keys seen so far. Zero marks a free place. */

static uint64_t *place_of(const KeySet *set, uint64_t key) {
    size_t mask = set->capacity - 1, i = key & mask;
    while (set->keys[i] && set->keys[i] != key) i = (i + 1) & mask;
    return &set->keys[i];
}

static void grow(Context *cx, KeySet *set) {
    size_t capacity = set->capacity ? 2 * set->capacity : FIRST_CAPACITY;
    KeySet grown = {calloc(capacity, sizeof(uint64_t)), set->count, capacity};
    if (!grown.keys) refuse(cx, STATUS_ERROR, NULL, "MemoryError: out of memory");
    for (size_t i = 0; i < set->capacity; i++)
        if (set->keys[i]) *place_of(&grown, set->keys[i]) = set->keys[i];
    free(set->keys);
    *set = grown;
}

static bool add_if_new(Context *cx, KeySet *set, uint64_t key) {
    if (!key) key = 1;
    if (4 * set->count >= 3 * set->capacity) grow(cx, set);
    uint64_t *place = place_of(set, key);
    if (*place) return false;
    *place = key;
    set->count++;
    return true;
}

/* ---- Generated functions */

static const char *signature_of(Arena *arena, const Sample *sample) {
    if (sample->dialect == SAMPLE_WARP || !sample->arguments.count) return NULL;
    Text text = {.arena = arena};
    EACH (i, sample->arguments) {
        const SampleArgument *argument = &sample->arguments.items[i];
        text_printf(&text, "%s%s", i ? ", " : "", dtype_name(argument->dtype));
        if (argument->rank) json_integers(&text, argument->shape, argument->rank);
    }
    return text_string(&text);
}

static Pair draw_pair(Context *cx, const Settings *settings, Task task) {
    Pair pair = {task, .sample = generate_sample(&cx->arena, &settings->request, task.index)};
    akc_source given = pair_source(&pair);
    pair.fingerprint = fingerprint_of(cx, source_given(cx, &given), pair.sample.dialect);
    return pair;
}

Pair pair_of_task(Context *cx, const Settings *settings, Task task) {
    if (!settings->generates) return existing_pair(cx, settings, task);
    Pair pair = draw_pair(cx, settings, task);
    pair.signature = signature_of(&cx->arena, &pair.sample);
    return pair;
}

static bool next_generated(Supply *supply, Context *cx, Pair *pair) {
    supply->has_run_dry = supply->repeats == MOST_REPEATS;
    if (supply->position == supply->settings->count || supply->has_run_dry) return false;
    *pair = draw_pair(cx, supply->settings, supply->next);
    supply->next.index++;
    supply->repeats = add_if_new(cx, &supply->seen, pair->fingerprint.outline) ? 0 : supply->repeats + 1;
    return true;
}

/* ---- Existing functions. Those that are skipped take their turns too, so that one shard reports each. */

static void excuse_if_repeat(Supply *supply, Context *cx, Pair *pair) {
    const uint64_t *key = pair->fingerprint.meaning;
    const char **first = (const char **)map_slot(&supply->places, key, sizeof pair->fingerprint.meaning);
    if (*first)
        pair->excuse = arena_printf(&cx->arena, "apart from names and constants, it is the same as %s", *first);
    else
        *first = arena_printf(supply->places.arena, "%s (%s:%u)", pair->sample.entry, pair->path, pair->line);
}

static bool next_existing(Supply *supply, Context *cx, Pair *pair) {
    if (supply->next.file == supply->settings->files.count) return false;
    *pair = existing_pair(cx, supply->settings, supply->next);
    if (++supply->next.index >= (uint64_t)pair->function_count) supply->next = (Task){0, supply->next.file + 1};
    if (!pair->excuse) excuse_if_repeat(supply, cx, pair);
    return true;
}

/* ---- Either */

Draw supply_next(Supply *supply, Context *cx, Pair *pair) {
    const Settings *settings = supply->settings;
    if (!(settings->generates ? next_generated : next_existing)(supply, cx, pair)) return DRAW_END;
    if (supply->repeats) return DRAW_UNWANTED;
    return supply->position++ % settings->shard_count == settings->shard ? DRAW_WANTED : DRAW_UNWANTED;
}

double supply_fraction(const Supply *supply, uint64_t pending) {
    const Settings *settings = supply->settings;
    double done = (double)supply->position - (double)pending * (double)settings->shard_count;
    if (done <= 0) return 0;
    if (settings->generates) return done / (double)settings->count;
    return done / (double)supply->position * supply->next.file / settings->files.count;
}

void supply_free(Supply *supply) {
    free(supply->seen.keys);
}
