/* The values of options: devices, stages, passes, architectures and counts. */
#include <stdlib.h>

#include "cli/cli.h"

enum { MOST_THREADS = 1 << 20 };

static int position_in(WordList words, const char *word) {
    EACH (i, words)
        if (streq(words.items[i], word)) return i;
    return -1;
}

/* Returns the word's position among the choices, or raises an error that lists them. */
static int choose_from(Context *cx, WordList choices, const char *word, const char *noun, const char *origin) {
    int position = position_in(choices, word);
    if (position >= 0) return position;
    Suggestion nearest = {.word = word};
    EACH (i, choices) suggest(&nearest, choices.items[i]);
    Text hint = {.arena = &cx->arena};
    if (nearest.best) text_printf(&hint, "did you mean '%s'? ", nearest.best);
    text_puts(&hint, nearest.best ? "The choices are " : "the choices are ");
    EACH (i, choices)
        text_printf(&hint, "%s%s", i == 0 ? "" : i + 1 < choices.count ? ", " : " and ", choices.items[i]);
    refuse(cx, STATUS_USAGE, text_string(&hint), "unknown %s '%s' in %s", noun, word, origin);
}

Device parse_device(Context *cx, const char *origin, const char *word) {
    const char *names[] = {[DEVICE_AUTO] = "auto", [DEVICE_CPU] = "cpu", [DEVICE_GPU] = "gpu"};
    return (Device)choose_from(cx, (WordList){names, COUNT_OF(names), 0}, word, "device", origin);
}

static Stage parse_stage(Context *cx, const char *word) {
    const char *absent[] = {"stablehlo", "obj", "header", "shared", "exe"};
    if (position_in((WordList){absent, COUNT_OF(absent), 0}, word) >= 0)
        refuse(cx, STATUS_USAGE, NULL, "--emit=%s is not available in this version", word);
    WordList names = {0};
    for (Stage stage = 0; stage < STAGE_COUNT; stage++) PUSH(&cx->arena, names, stage_name(stage));
    return (Stage)choose_from(cx, names, word, "stage", "--emit");
}

void parse_stages(Context *cx, Options *options, const char *list) {
    do {
        size_t length = strcspn(list, ",");
        PUSH(&cx->arena, options->stages, parse_stage(cx, arena_string(&cx->arena, list, length)));
        list += length;
    } while (*list++);
}

void check_pass_name(Context *cx, const char *word) {
    WordList names = {0};
    for (int i = 0; pass_name(i); i++)
        if (position_in(names, pass_name(i)) < 0) PUSH(&cx->arena, names, pass_name(i));
    PUSH(&cx->arena, names, "all");
    choose_from(cx, names, word, "pass", "--print-after");
}

int parse_arch(Context *cx, const char *word) {
    WordList names = {0};
    for (int arch = 1; arch < ARCH_LIMIT; arch++)
        if (target_has_arch(arch)) PUSH(&cx->arena, names, arena_printf(&cx->arena, "sm_%d", arch));
    choose_from(cx, names, word, "architecture", "--arch");
    return (int)strtol(word + strlen("sm_"), NULL, 10);
}

int parse_thread_count(Context *cx, const char *origin, const char *word) {
    char *rest;
    long count = strtol(word, &rest, 10);
    if (*rest || count < 1)
        refuse(cx, STATUS_USAGE, NULL, "%s must be a whole number from 1 up, not '%s'", origin, word);
    return count < MOST_THREADS ? (int)count : MOST_THREADS;
}
