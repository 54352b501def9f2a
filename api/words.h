/* Values as the words and objects of generated code. */
#ifndef AKC_API_WORDS_H
#define AKC_API_WORDS_H

#include "api/library.h"
#include "runtime/lent.h"

/* An array argument. Until the buffers are made, its first two words wait to be filled in. */
typedef struct {
    const akc_value *value;
    char *low, *high; /* the bytes that it spans */
    uint64_t *words;
    LentBuffer *lent;
} PassedArray;

typedef struct {
    const akc_value *value;
    const Form *form;
    AkcObject *object;
    uint64_t *words; /* its items as they were passed */
} PassedList;

/* What a call has made of its arguments. */
typedef struct {
    Pile *pile;
    PassedArray *arrays;
    PassedList *lists;
    LentBuffer *buffers;
    int array_count, list_count, buffer_count;
    struct OwnedString *strings;
} Passing;

/* ---- inwards.c. The first two return false if there is no memory. */
bool pass_arguments(Passing *passing, Call *call, const Form *taken, uint64_t *words);
/* Puts the items in the lists, which needs a thread. */
bool fill_lists(const Passing *passing, AkcThread *thread);
void end_passing(const Passing *passing);
/* Returns the next word. */
uint64_t *pass_number(const Form *form, const akc_value *value, uint64_t *words);

/* ---- outwards.c. Each leaves a value that can be released, even if it returns false for lack of memory. */
/* Releases the references that the words hold. */
bool take_result(const Passing *passing, const Form *form, const uint64_t *words, akc_value *result);
bool take_changed_lists(const Passing *passing, akc_value *lists);
/* For a number or None. */
void take_number(const Form *form, const uint64_t *words, akc_value *result);

/* A list's item with no words still takes one. */
static inline int item_words(const Form *list) {
    int words = list->count ? form_words(list->items) : 0;
    return words ? words : 1;
}

#endif
