/* String operations. */
#include "runtime/str.h"

#include <stdlib.h>

#include "runtime/thread.h"
#include "runtime/utf8.h"

AkcObject *akc_string_new(const char *bytes, int64_t length) {
    AkcObject *string = malloc(sizeof *string + length + 1);
    if (!string) return NULL;
    bool is_ascii = akc_utf8_count(bytes, length) == length;
    *string = (AkcObject){1, is_ascii ? AKC_OBJECT_ASCII : AKC_OBJECT_STRING, (char *)(string + 1), length};
    if (length) memcpy(string->data, bytes, length);
    string->data[length] = '\0';
    return string;
}

int32_t akc_string_from_writer(AkcThread *thread, int64_t site, Writer *text, AkcObject **result) {
    *result = text->failed ? NULL : akc_string_new(text->data, (int64_t)text->length);
    free(text->data);
    return *result ? OK : akc_fail_no_memory(thread, site);
}

int64_t akc_rt_string_length(AkcObject *string) {
    return string->kind == AKC_OBJECT_ASCII ? string->length : akc_utf8_count(string->data, string->length);
}

/* UTF-8 sorts bytewise as its code points do. */
int64_t akc_rt_string_compare(AkcObject *a, AkcObject *b) {
    int64_t order = memcmp(a->data, b->data, min64(a->length, b->length));
    if (order == 0) order = a->length - b->length;
    return (order > 0) - (order < 0);
}

static const char *step_over(const AkcObject *string, const char *at, int64_t step) {
    if (string->kind == AKC_OBJECT_ASCII) return at + min64(step, string->data + string->length - at);
    if (step > 0) return at + akc_utf8_offset(at, string->data + string->length - at, step);
    while (step < 0) step += !is_continuation_byte(*--at);
    return at;
}

int64_t akc_rt_string_find(AkcObject *string, AkcObject *wanted, int64_t start) {
    if (start < 0) start = max64(0, start + akc_rt_string_length(string));
    int64_t from = step_over(string, string->data, start) - string->data;
    if (from == string->length && start > akc_rt_string_length(string)) return -1;
    const char *rest = string->data + from;
    const char *found = memmem(rest, string->length - from, wanted->data, wanted->length);
    return found ? start + akc_utf8_count(rest, found - rest) : -1;
}

int32_t akc_rt_string_slice(AkcThread *thread, int64_t site, AkcObject *string, int64_t first, int64_t count,
                            int64_t step, AkcObject **result) {
    Writer text = {0};
    const char *at = count > 0 ? step_over(string, string->data, first) : string->data;
    if (step == 1) {
        *result = akc_string_new(at, step_over(string, at, max64(count, 0)) - at);
        return *result ? OK : akc_fail_no_memory(thread, site);
    }
    for (int64_t taken = 0; taken < count; taken++) {
        if (taken) at = step_over(string, at, step);
        akc_write(&text, at, step_over(string, at, 1) - at);
    }
    return akc_string_from_writer(thread, site, &text, result);
}

int32_t akc_rt_string_repeat(AkcThread *thread, int64_t site, AkcObject *string, int64_t times, AkcObject **result) {
    int64_t length;
    if (__builtin_mul_overflow(string->length, max64(times, 0), &length))
        return akc_fail(thread, site, "OverflowError", "repeated string is too long");
    Writer text = {0};
    char *space = akc_write_space(&text, length);
    for (int64_t at = 0; space && at < length; at += string->length) memcpy(space + at, string->data, string->length);
    return akc_string_from_writer(thread, site, &text, result);
}

int32_t akc_rt_string_join(AkcThread *thread, int64_t site, AkcObject *separator, AkcObject *list, AkcObject **result) {
    Writer text = {0};
    int64_t count = __atomic_load_n(&list->length, __ATOMIC_ACQUIRE);
    AkcObject *const *pieces = (AkcObject **)__atomic_load_n(&list->data, __ATOMIC_ACQUIRE);
    for (int64_t i = 0; i < count; i++) {
        if (i) akc_write(&text, separator->data, separator->length);
        akc_write(&text, pieces[i]->data, pieces[i]->length);
    }
    return akc_string_from_writer(thread, site, &text, result);
}

/* FNV-1a, with the high bits folded down, since a table looks at the low ones first. */
int64_t akc_rt_string_hash(AkcObject *string) {
    uint64_t hash = 0xcbf29ce484222325;
    for (int64_t i = 0; i < string->length; i++) hash = (hash ^ (unsigned char)string->data[i]) * 0x100000001b3;
    return (int64_t)(hash ^ hash >> 32);
}

int64_t akc_rt_string_code(AkcObject *string) {
    const char *text = string->data;
    return akc_utf8_next(&text);
}
