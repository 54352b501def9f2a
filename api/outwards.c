/* From the entry's words to values that the caller owns. */
#include <stdlib.h>

#include "api/words.h"
#include "runtime/dtype.h"
#include "runtime/half.h"

typedef struct {
    const Passing *passing;
    const uint64_t *words;
    bool owns_references, has_failed;
} Reader;

static void read_value(Reader *reader, const Form *form, akc_value *value);

static void *allocate(Reader *reader, size_t count, size_t size) {
    void *memory = calloc(count + 1, size);
    reader->has_failed |= !memory;
    return memory;
}

static double word_float(uint64_t word, int bytes) {
    union {
        uint64_t word;
        double wide;
        float narrow;
    } bits = {word};
    return bytes == sizeof(double) ? bits.wide : bytes == sizeof(float) ? bits.narrow : half_to_double((uint16_t)word);
}

static void read_number(Reader *reader, akc_value *value) {
    const DtypeInfo *info = dtype_info((AkcDtype)value->dtype);
    uint64_t word = *reader->words++;
    int spare = 64 - 8 * info->scalar_size;
    if (value->dtype <= AKC_U64)
        value->as.integer = info->kind == 'i' ? (int64_t)(word << spare) >> spare : (int64_t)word;
    else
        value->as.number.real = word_float(word, info->scalar_size);
    if (info->kind == 'c') value->as.number.imag = word_float(*reader->words++, info->scalar_size);
}

void take_number(const Form *form, const uint64_t *words, akc_value *result) {
    *result = (akc_value){form->kind, form->dtype, .flags = form->flags};
    if (form->kind == AKC_NUMBER) read_number(&(Reader){.words = words}, result);
}

/* Of the arguments that share the buffer, the one that the result is, or else one that holds its first element. */
static const akc_value *source_of(const Passing *passing, const LentBuffer *lent, const akc_value *result) {
    const char *data = result->as.array.data;
    const PassedArray *best = NULL;
    int best_likeness = -1;
    for (const PassedArray *array = passing->arrays; array < passing->arrays + passing->array_count; array++) {
        if (array->lent != lent) continue;
        const akc_value *value = array->value;
        bool starts_alike = value->as.array.data == data && value->dtype == result->dtype;
        bool is_alike = starts_alike && value->rank == result->rank;
        for (int axis = 0; is_alike && axis < value->rank; axis++)
            is_alike = value->as.array.shape[axis] == result->as.array.shape[axis];
        int likeness = (array->low <= data && data < array->high) + starts_alike + is_alike;
        if (likeness > best_likeness) best = array, best_likeness = likeness;
    }
    return best ? best->value : result;
}

/* A buffer that is never freed, and is not the caller's, is a constant of the module, which the result may outlive. */
static AkcObject *lasting_buffer(AkcObject *buffer) {
    akc_rt_retain(buffer);
    if (buffer->references != AKC_IMMORTAL) return buffer;
    AkcObject *copy = akc_buffer_create(buffer->length);
    if (copy) memcpy(copy->data, buffer->data, (size_t)buffer->length);
    return copy;
}

static void place_array(Reader *reader, AkcObject *buffer, int64_t offset, akc_value *value) {
    const Passing *passing = reader->passing;
    const LentBuffer *lent = (const LentBuffer *)buffer;
    if ((uintptr_t)lent - (uintptr_t)passing->buffers < (size_t)passing->buffer_count * sizeof *lent) {
        value->as.array.data = lent->start + offset;
        const akc_value *source = source_of(passing, lent, value);
        value->owner = source->owner;
        value->flags |= source->flags & (AKC_READ_ONLY | AKC_GPU_MEMORY);
        return;
    }
    value->as.array.memory = buffer = lasting_buffer(buffer);
    reader->has_failed |= !buffer;
    if (buffer) value->as.array.data = buffer->data + offset;
}

static void read_array(Reader *reader, const Form *form, akc_value *value) {
    const DtypeInfo *info = dtype_info((AkcDtype)form->dtype);
    const int64_t *words = (const int64_t *)reader->words, *open_stride = words + form_words(form);
    reader->words += form_words(form);
    int64_t *shape = allocate(reader, 2 * (size_t)form->rank, sizeof *shape), bytes = info->size;
    if (!shape) return;
    int64_t *strides = shape + form->rank;
    for (int axis = form->rank - 1; axis >= 0; axis--) {
        shape[axis] = words[2 + axis];
        strides[axis] = form->is_contiguous           ? bytes
                        : form->unit_axes >> axis & 1 ? info->size
                                                      : *--open_stride * info->scalar_size;
        bytes *= max64(shape[axis], 1);
    }
    value->rank = form->rank;
    value->as.array.shape = shape;
    value->as.array.strides = strides;
    place_array(reader, word_as_object((uint64_t)words[0]), words[1] * info->scalar_size, value);
}

bool make_text(const char *text, size_t length, akc_value *value) {
    char *copy = malloc(length + 1);
    *value = (akc_value){copy ? AKC_STRING : AKC_NONE, .as.string = {copy, length}};
    if (copy) memcpy(copy, text, length + 1);
    return copy != NULL;
}

static akc_value *start_group(Reader *reader, size_t count, akc_value *value) {
    akc_value *items = allocate(reader, count, sizeof *items);
    value->as.group.items = items;
    value->as.group.count = items ? count : 0;
    return items;
}

static void read_list(Reader *outer, const Form *form, const AkcObject *list, akc_value *value) {
    Reader reader = {.passing = outer->passing};
    akc_value *items = start_group(&reader, (size_t)list->length, value);
    size_t width = (size_t)item_words(form);
    for (size_t i = 0; i < value->as.group.count; i++) {
        reader.words = (const uint64_t *)list->data + i * width;
        read_value(&reader, form->items, &items[i]);
    }
    outer->has_failed |= reader.has_failed;
    /* A list that the call made has one reference. */
    for (int i = 0; list->references > 1 && !value->owner && i < outer->passing->list_count; i++)
        if (outer->passing->lists[i].object == list) value->owner = outer->passing->lists[i].value->owner;
}

static void read_group(Reader *reader, const Form *form, akc_value *value) {
    akc_value *items = start_group(reader, (size_t)form->count, value), lost;
    if (form->text) reader->has_failed |= !(value->as.group.names = strdup(form->text));
    for (int i = 0; i < form->count; i++) {
        read_value(reader, &form->items[i], items ? &items[i] : &lost);
        if (!items) akc_release(&lost);
    }
}

/* Only the key of a dict is one. A number's form holds its bits. */
static void read_constant(Reader *reader, const Form *form, akc_value *value) {
    if (form->kind == AKC_NUMBER)
        read_number(&(Reader){.words = (const uint64_t[]){(uint64_t)form->integer, 0}}, value);
    else
        reader->has_failed |= !make_text(form->text, form->length, value);
}

static void read_value(Reader *reader, const Form *form, akc_value *value) {
    *value = (akc_value){form->kind, form->dtype, .flags = form->flags};
    if (form->is_optional) {
        if (*reader->words++ & 1)
            read_value(reader, form->items, value);
        else
            reader->words += form_words(form->items);
        return;
    }
    if (form->is_constant) {
        read_constant(reader, form, value);
        return;
    }
    bool is_object = form->kind == AKC_ARRAY || form->kind == AKC_STRING || is_runtime_list(form);
    AkcObject *object = is_object ? word_as_object(*reader->words) : NULL;
    if (form->kind == AKC_NUMBER) {
        read_number(reader, value);
    } else if (form->kind == AKC_ARRAY) {
        read_array(reader, form, value);
    } else if (is_object) {
        reader->words++;
        if (form->kind == AKC_LIST) read_list(reader, form, object, value);
        if (form->kind == AKC_STRING) reader->has_failed |= !make_text(object->data, (size_t)object->length, value);
    } else if (form->kind != AKC_NONE) {
        read_group(reader, form, value);
    }
    if (object && reader->owns_references) akc_rt_release(object);
}

bool take_result(const Passing *passing, const Form *form, const uint64_t *words, akc_value *result) {
    Reader reader = {passing, words, true, false};
    read_value(&reader, form, result);
    return !reader.has_failed;
}

static bool has_changed(const PassedList *list) {
    size_t count = list->value->as.group.count, bytes = count * (size_t)item_words(list->form) * sizeof(uint64_t);
    return (size_t)list->object->length != count || (count && memcmp(list->object->data, list->words, bytes) != 0);
}

bool take_changed_lists(const Passing *passing, akc_value *lists) {
    Reader reader = {.passing = passing};
    *lists = (akc_value){.kind = AKC_TUPLE};
    akc_value *next = passing->list_count ? start_group(&reader, (size_t)passing->list_count, lists) : NULL;
    for (int i = 0; next && i < passing->list_count; i++) {
        const PassedList *list = &passing->lists[i];
        if (!list->value->owner || !has_changed(list)) continue;
        *next = (akc_value){AKC_LIST, .flags = list->form->flags, .owner = list->value->owner};
        read_list(&reader, list->form, list->object, next++);
    }
    if (next) lists->as.group.count = (size_t)(next - lists->as.group.items);
    return !reader.has_failed;
}

void akc_release(akc_value *result) {
    if (!result) return;
    if (result->kind == AKC_ARRAY) {
        akc_rt_release(result->as.array.memory);
        free((void *)result->as.array.shape);
    } else if (result->kind == AKC_STRING) {
        free((void *)result->as.string.text);
    } else if (result->kind == AKC_TUPLE || result->kind == AKC_LIST || result->kind == AKC_DICT) {
        for (size_t i = 0; i < result->as.group.count; i++) akc_release((akc_value *)&result->as.group.items[i]);
        free((void *)result->as.group.items);
        free((void *)result->as.group.names);
    }
    *result = (akc_value){.kind = AKC_NONE};
}
