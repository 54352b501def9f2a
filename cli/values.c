/* The values of options: devices, stages, passes, architectures and counts. */
#include <ctype.h>
#include <stdlib.h>

#include "cli/cli.h"
#include "runtime/features.h"

enum { MOST_THREADS = 1 << 20 };

static int position_in(WordList words, const char *word) {
    EACH (i, words)
        if (streq(words.items[i], word)) return i;
    return -1;
}

int choose_from(Context *cx, WordList choices, const char *word, const char *noun, const char *origin) {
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

static void add_product(Context *cx, Options *options, Product product) {
    if (product != PRODUCT_HEADER && options->binary && options->binary != product)
        refuse(cx, STATUS_USAGE, "run akc once for each", "--emit cannot make both %s and %s",
               product_names[options->binary], product_names[product]);
    if (product == PRODUCT_HEADER)
        options->header = true;
    else
        options->binary = product;
}

static void add_stage(Context *cx, Options *options, const char *word) {
    WordList names = {0};
    for (Stage stage = 0; stage < STAGE_COUNT; stage++) PUSH(&cx->arena, names, stage_name(stage));
    for (Product product = PRODUCT_OBJECT; product < PRODUCT_COUNT; product++)
        PUSH(&cx->arena, names, product_names[product]);
    int position = choose_from(cx, names, word, "stage", "--emit");
    if (position < STAGE_COUNT)
        PUSH(&cx->arena, options->stages, (Stage)position);
    else
        add_product(cx, options, (Product)(PRODUCT_OBJECT + position - STAGE_COUNT));
}

void parse_stages(Context *cx, Options *options, const char *list) {
    do {
        size_t length = strcspn(list, ",");
        add_stage(cx, options, arena_string(&cx->arena, list, length));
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

int parse_cpu_level(Context *cx, const char *word) {
    WordList names = {0};
    for (int level = 0; level <= AKC_HIGHEST_CPU_LEVEL; level++)
        PUSH(&cx->arena, names, level ? akc_level_name(level) : "native");
    return choose_from(cx, names, word, "CPU", "--cpu");
}

void check_prefix(Context *cx, const char *word) {
    bool is_valid = !isdigit((unsigned char)*word);
    for (const char *at = word; *at; at++) is_valid &= isalnum((unsigned char)*at) || *at == '_';
    if (!is_valid) refuse(cx, STATUS_USAGE, NULL, "--prefix must be the start of a C name, not '%s'", word);
}

int parse_thread_count(Context *cx, const char *origin, const char *word) {
    char *rest;
    long count = strtol(word, &rest, 10);
    if (*rest || count < 1)
        refuse(cx, STATUS_USAGE, NULL, "%s must be a whole number from 1 up, not '%s'", origin, word);
    return count < MOST_THREADS ? (int)count : MOST_THREADS;
}
