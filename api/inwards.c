/* From a call's values to the entry's words.
 *
 * Generated code takes different buffers to be different memory, so arrays whose bytes meet are given one buffer. */
#include <stdlib.h>

#include "api/words.h"
#include "runtime/dtype.h"
#include "runtime/half.h"
#include "runtime/object.h"
#include "runtime/races.h"
#include "runtime/str.h"

typedef struct OwnedString {
    struct OwnedString *next;
    AkcObject *object;
} OwnedString;

/* ---- Numbers */

static uint64_t float_word(double real, int bytes) {
    union {
        double wide;
        float narrow;
        uint64_t word;
    } bits = {.word = 0};
    if (bytes == sizeof(double)) bits.wide = real;
    if (bytes == sizeof(float)) bits.narrow = (float)real;
    return bytes < (int)sizeof(float) ? half_from_double(real) : bits.word;
}

/* The form may be wider than the value, in a list. */
uint64_t *pass_number(const Form *form, const akc_value *value, uint64_t *words) {
    int bytes = dtype_info((AkcDtype)form->dtype)->scalar_size;
    uint64_t bits = value->dtype == AKC_B8 ? value->as.integer != 0 : (uint64_t)value->as.integer;
    if (form->dtype <= AKC_U64) {
        *words++ = bits & UINT64_MAX >> (64 - 8 * bytes);
        return words;
    }
    double whole = value->dtype == AKC_U64 ? (double)bits : (double)(int64_t)bits;
    *words++ = float_word(value->dtype <= AKC_U64 ? whole : value->as.number.real, bytes);
    if (form->dtype >= AKC_C64) *words++ = float_word(value->dtype >= AKC_C64 ? value->as.number.imag : 0, bytes);
    return words;
}

/* ---- Arrays */

static uint64_t *pass_array(Passing *passing, const Form *form, const akc_value *value, uint64_t *words) {
    const DtypeInfo *info = dtype_info((AkcDtype)value->dtype);
    const int64_t *shape = value->as.array.shape;
    int64_t strides[AKC_MAX_RANK], bytes = info->size, below = 0, above = info->size;
    for (int axis = value->rank - 1; axis >= 0; axis--) {
        strides[axis] = value->as.array.strides ? value->as.array.strides[axis] : bytes;
        int64_t reach = shape[axis] ? strides[axis] * (shape[axis] - 1) : 0;
        *(reach < 0 ? &below : &above) += reach;
        bytes *= shape[axis];
    }
    static _Alignas(16) char nothing[1];
    char *data = bytes ? value->as.array.data : nothing;
    passing->arrays[passing->array_count++] =
        (PassedArray){value, bytes ? data + below : data, bytes ? data + above : data, words, NULL};
    words += 2;
    for (int axis = 0; axis < value->rank; axis++) *words++ = (uint64_t)shape[axis];
    for (int axis = 0; axis < value->rank && !form->is_contiguous; axis++)
        if (!(form->unit_axes >> axis & 1)) *words++ = (uint64_t)(strides[axis] / info->scalar_size);
    return words;
}

static int by_address(const void *left, const void *right) {
    const PassedArray *a = left, *b = right;
    return (a->low > b->low) - (a->low < b->low);
}

static void sort_arrays(PassedArray *arrays, int count) {
    enum { MOST_INSERTED = 16 };
    if (count > MOST_INSERTED) qsort(arrays, (size_t)count, sizeof *arrays, by_address);
    for (int i = 1; i < count; i++)
        for (int k = i; k > 0 && arrays[k].low < arrays[k - 1].low; k--) {
            PassedArray later = arrays[k - 1];
            arrays[k - 1] = arrays[k];
            arrays[k] = later;
        }
}

/* Makes a buffer for the first array and for those that meet it, and returns how many they are. Memory that the caller
 * has passed as writable stays so. */
static int share_buffer(LentBuffer *lent, PassedArray *arrays, int most) {
    char *high = arrays->high;
    uint32_t common = UINT32_MAX;
    int count = 0, alignment = 1;
    for (; count == 0 || (count < most && arrays[count].low < high); count++) {
        if (arrays[count].high > high) high = arrays[count].high;
        common &= arrays[count].value->flags;
        alignment = (int)max64(alignment, dtype_info((AkcDtype)arrays[count].value->dtype)->scalar_size);
    }
    char *low = arrays->low - ((uintptr_t)arrays->low & (uintptr_t)(alignment - 1));
    akc_lent_start(lent, low, high - low, common & AKC_READ_ONLY, common & AKC_GPU_MEMORY);
    for (PassedArray *array = arrays; array < arrays + count; array++) {
        int64_t distance = high == low ? 0 : (char *)array->value->as.array.data - low;
        array->lent = lent;
        array->words[0] = (uintptr_t)&lent->buffer;
        array->words[1] = (uint64_t)distance >> __builtin_ctz(dtype_info((AkcDtype)array->value->dtype)->scalar_size);
    }
    return count;
}

static void make_buffers(Passing *passing) {
    sort_arrays(passing->arrays, passing->array_count);
    for (int i = 0; i < passing->array_count;)
        i += share_buffer(&passing->buffers[passing->buffer_count++], &passing->arrays[i], passing->array_count - i);
}

/* ---- Everything else. A function that returns the next word returns NULL if there is no memory. */

static uint64_t *pass_value(Passing *passing, const Form *form, const akc_value *value, uint64_t *words);

static uint64_t *pass_string(Passing *passing, const akc_value *value, uint64_t *words) {
    OwnedString *string = pile_take(passing->pile, sizeof *string);
    if (!string) return NULL;
    *string = (OwnedString){passing->strings, akc_string_new(value->as.string.text, (int64_t)value->as.string.length)};
    passing->strings = string;
    *words = (uintptr_t)string->object;
    return string->object ? words + 1 : NULL;
}

/* A list that is passed twice is one list, unless there are too many to search or the code sees two types in it. */
static const PassedList *find_twin(const Passing *passing, const Form *form, const akc_value *value) {
    enum { MOST_SEARCHED = 64 };
    for (int i = 0; value->owner && i < passing->list_count && i < MOST_SEARCHED; i++)
        if (passing->lists[i].value->owner == value->owner && form_admits(passing->lists[i].form, form))
            return &passing->lists[i];
    return NULL;
}

static uint64_t *pass_list(Passing *passing, const Form *form, const akc_value *value, uint64_t *words) {
    const PassedList *twin = find_twin(passing, form, value);
    *words = (uintptr_t)(twin ? twin->object : akc_list_create());
    if (twin || !*words) return twin ? words + 1 : NULL;
    size_t width = (size_t)item_words(form), count = value->as.group.count;
    uint64_t *items = pile_take(passing->pile, count * width * sizeof *items);
    passing->lists[passing->list_count++] = (PassedList){value, form, word_as_object(*words), items};
    for (size_t i = 0; items && i < count; i++) {
        items[i * width] = 0;
        if (!pass_value(passing, form->items, &value->as.group.items[i], items + i * width)) return NULL;
    }
    return items ? words + 1 : NULL;
}

static uint64_t *pass_value(Passing *passing, const Form *form, const akc_value *value, uint64_t *words) {
    if (form->is_constant) return words;
    if (form->kind == AKC_NUMBER) return pass_number(form, value, words);
    if (form->kind == AKC_ARRAY) return pass_array(passing, form, value, words);
    if (form->kind == AKC_STRING) return pass_string(passing, value, words);
    if (is_runtime_list(form)) return pass_list(passing, form, value, words);
    for (int i = 0; words && i < form->count; i++)
        words = pass_value(passing, &form->items[i], &value->as.group.items[i], words);
    return words;
}

bool pass_arguments(Passing *passing, Call *call, const Form *taken, uint64_t *words) {
    Pile *pile = &call->pile;
    *passing = (Passing){pile, pile_take(pile, (size_t)call->array_count * sizeof(PassedArray)),
                         pile_take(pile, (size_t)call->list_count * sizeof(PassedList)),
                         .buffers = pile_take(pile, (size_t)call->array_count * sizeof(LentBuffer))};
    if (!passing->arrays || !passing->lists || !passing->buffers || !pass_value(passing, taken, &call->given, words))
        return false;
    make_buffers(passing);
    return true;
}

/* A bit for each word that is a reference, from this position on. */
static uint64_t references_in(const Form *form, int position) {
    if (form->kind == AKC_ARRAY || form->kind == AKC_STRING || is_runtime_list(form)) return UINT64_C(1) << position;
    uint64_t mask = 0;
    for (int i = 0; i < form->count; position += form_words(&form->items[i++]))
        mask |= references_in(&form->items[i], position);
    return mask;
}

bool fill_lists(const Passing *passing, AkcThread *thread) {
    for (const PassedList *list = passing->lists; list < passing->lists + passing->list_count; list++) {
        int64_t width = item_words(list->form), count = (int64_t)list->value->as.group.count;
        int64_t mask = count ? (int64_t)references_in(list->form->items, 0) : 0;
        for (int64_t i = 0; i < count; i++)
            if (akc_rt_list_insert(thread, NO_SITE, list->object, width, mask, -1, list->words + i * width))
                return false;
    }
    return true;
}

void end_passing(const Passing *passing) {
    for (int i = 0; i < passing->list_count; i++) akc_rt_release(passing->lists[i].object);
    for (const OwnedString *string = passing->strings; string; string = string->next) akc_rt_release(string->object);
    for (int i = 0; i < passing->buffer_count; i++)
        if (passing->buffers[i].buffer.shadow) akc_shadow_free(passing->buffers[i].buffer.shadow);
}
