/* A short cut for brief functions of numbers, where the general call would take many times as long as the function.
 *
 * Such a function has no effects, so one that raises can simply be called again, the long way, for its error. */
#include "api/words.h"

enum { MOST_WORDS = 32 };

static bool are_numbers(const Form *tuple) {
    for (int i = 0; i < tuple->count; i++)
        if (tuple->items[i].kind != AKC_NUMBER || tuple->items[i].is_constant) return false;
    return true;
}

bool takes_short_cut(const Version *version) {
    const Boundary *boundary = &version->boundary;
    const Form *parts = boundary->given.items;
    return version->is_brief && version->word_count <= MOST_WORDS && !boundary->keyword_count &&
           !parts[PART_LAUNCH].count && are_numbers(&parts[PART_INPUTS]) && are_numbers(&parts[PART_ARGUMENTS]) &&
           !boundary->result.is_optional && (boundary->result.kind == AKC_NUMBER || boundary->result.kind == AKC_NONE);
}

/* Returns the next word, or NULL if the values are not of these forms. */
static uint64_t *pass_numbers(const Form *tuple, const akc_value *values, size_t count, uint64_t *words) {
    if ((size_t)tuple->count != count || (count && !values)) return NULL;
    for (size_t i = 0; i < count; i++) {
        const Form *form = &tuple->items[i];
        const akc_value *value = &values[i];
        if (value->kind != AKC_NUMBER || value->dtype != form->dtype || value->flags != form->flags) return NULL;
        if (form->dtype == AKC_F64 || form->dtype == AKC_I64)
            *words++ = (uint64_t)value->as.integer; /* the bits of either */
        else
            words = pass_number(form, value, words);
    }
    return words;
}

/* Raising is all that it can ask of the runtime, and that reads no more of the run and the thread than this. */
static bool run_alone(const Version *version, uint64_t *words) {
    Run run;
    AkcThread thread;
    run.program = (AkcProgram *)&version->program;
    thread.run = &run;
    thread.error.kind = NULL;
    thread.error.message = NULL;
    if (version->entry(&thread, words) == OK) return true;
    akc_error_clear(&thread.error);
    return false;
}

bool call_by_short_cut(const akc_function *function, const akc_value *arguments, size_t count,
                       const akc_call_options *options, akc_value *result) {
    static const akc_call_options defaults = {.size = sizeof defaults};
    if (!options) options = &defaults;
    if (options->size != sizeof *options || options->keyword_count || options->launches || options->changed_lists)
        return false;
    for (const Version *version = function->versions; version; version = version->next) {
        if (!version->is_scalar) continue;
        const Form *parts = version->boundary.given.items;
        uint64_t words[MOST_WORDS];
        uint64_t *next = pass_numbers(&parts[PART_INPUTS], options->inputs, options->input_count, words);
        if (!next || !pass_numbers(&parts[PART_ARGUMENTS], arguments, count, next)) continue;
        if (!run_alone(version, words)) return false;
        take_number(&version->boundary.result, words, result);
        return true;
    }
    return false;
}
