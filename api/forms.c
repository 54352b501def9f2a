/* The forms of a call's values, which choose the version that it runs. */
#include "api/library.h"
#include "runtime/dtype.h"

enum { DEEPEST_VALUE = 64, MOST_FIXED_ITEMS = 4096, MOST_ITEM_WORDS = 63 };

static akc_status describe_value(Call *call, const akc_value *value, Form *form, int depth);

static akc_status describe_array(Call *call, const akc_value *value, Form *form) {
    const int64_t *shape = value->as.array.shape, *strides = value->as.array.strides;
    if (value->rank < 0 || value->rank > AKC_MAX_RANK || (value->rank && !shape))
        return record_usage("an array needs a shape of at most %d dimensions", AKC_MAX_RANK);
    const DtypeInfo *info = dtype_info((AkcDtype)value->dtype);
    int64_t bytes = info->size, misalignment = (int64_t)(uintptr_t)value->as.array.data;
    form->is_contiguous = true;
    for (int axis = value->rank - 1; axis >= 0; axis--) {
        bool is_walked = strides && shape[axis] > 1;
        if (is_walked) misalignment |= strides[axis];
        form->is_contiguous &= !is_walked || strides[axis] == bytes;
        if (is_walked && strides[axis] == info->size) form->unit_axes = 1U << axis;
        if (shape[axis] < 0 || __builtin_mul_overflow(bytes, shape[axis], &bytes))
            return record_usage("an array's shape is negative, or too large");
    }
    if (bytes && (!value->as.array.data || misalignment & (info->scalar_size - 1)))
        return record_usage("an array of %s is NULL, or is not aligned for its type", info->name);
    form->is_contiguous |= bytes == 0;
    if (form->is_contiguous) form->unit_axes = 0;
    form->rank = value->rank;
    form->flags = value->flags & (AKC_DEVICE_ARRAY | AKC_JAX);
    call->array_flags |= value->flags;
    call->array_count++;
    return AKC_OK;
}

static akc_status describe_number(const akc_value *value, Form *form) {
    akc_dtype dtype = value->dtype;
    bool is_pythons = dtype == AKC_B8 || dtype == AKC_I64 || dtype == AKC_U64 || dtype == AKC_F64 || dtype == AKC_C128;
    if (value->flags & AKC_WEAK && !is_pythons) return record_usage("Python has no number of this type");
    form->flags = value->flags & (AKC_WEAK | AKC_JAX);
    form->integer = dtype == AKC_B8 ? value->as.integer != 0 : value->as.integer;
    return AKC_OK;
}

static bool same_text(const Form *a, const Form *b) {
    return a->length == b->length && (!a->length || memcmp(a->text, b->text, a->length) == 0);
}

/* Makes `form` that of a list which also holds `other`, or returns false. Python's numbers widen as they do in Numba.
 */
static bool widen(Form *form, const Form *other) {
    if (form->kind != other->kind || form->flags != other->flags || form->rank != other->rank) return false;
    if (form->kind == AKC_NUMBER && form->flags & AKC_WEAK && other->dtype > form->dtype) form->dtype = other->dtype;
    if (form->dtype != other->dtype && !(form->flags & AKC_WEAK)) return false;
    if (form->is_contiguous != other->is_contiguous || form->unit_axes != other->unit_axes) form->unit_axes = 0;
    form->is_contiguous &= other->is_contiguous;
    if (is_runtime_list(form) && !form->count) *form = *other;
    if (is_runtime_list(form) && !other->count) return true;
    if (form->count != other->count || (form->kind == AKC_TUPLE && !same_text(form, other))) return false;
    for (int i = 0; i < form->count; i++)
        if (!widen(&form->items[i], &other->items[i])) return false;
    return true;
}

static bool can_be_item(const Form *form) {
    for (int i = 0; i < form->count; i++)
        if (!can_be_item(&form->items[i])) return false;
    return form->kind != AKC_DICT && form->kind != AKC_EXPRESSION && form_words(form) <= MOST_ITEM_WORDS;
}

static akc_status describe_items(Call *call, const akc_value *items, size_t count, Form *form, int depth) {
    if (count > MOST_FIXED_ITEMS)
        return record_usage("a tuple, a dict or a list of mixed types may have at most %d items", MOST_FIXED_ITEMS);
    form->count = (int)count;
    form->items = pile_take(&call->pile, count * sizeof(Form));
    if (!form->items) return record_no_memory();
    for (size_t i = 0; i < count; i++) {
        akc_status status = describe_value(call, &items[i], &form->items[i], depth + 1);
        if (status) return status;
    }
    return AKC_OK;
}

/* A list whose items have no common type is frozen. */
static akc_status describe_list(Call *call, const akc_value *value, Form *form, int depth) {
    const akc_value *items = value->as.group.items, *first = value->as.group.sample;
    size_t count = value->as.group.count;
    if (!first && count) first = items;
    form->flags = value->flags & AKC_TYPED;
    call->list_count++;
    bool is_uniform = !(value->flags & AKC_FROZEN);
    akc_status status = describe_items(call, first, is_uniform && first, form, depth);
    if (!status && form->count) is_uniform = can_be_item(form->items);
    for (size_t i = first == items; i < count && is_uniform && !status; i++) {
        Form other;
        status = describe_value(call, &items[i], &other, depth + 1);
        is_uniform = !status && widen(form->items, &other);
    }
    if (status || is_uniform) return status;
    form->flags = AKC_FROZEN;
    return describe_items(call, items, count, form, depth);
}

static bool can_be_constant(const Form *form) {
    if (form->kind == AKC_STRING) return !form->length || !memchr(form->text, '\0', form->length);
    return form->kind == AKC_NUMBER && form->dtype <= AKC_U64;
}

static akc_status describe_group(Call *call, const akc_value *value, Form *form, int depth) {
    if (depth > DEEPEST_VALUE) return record_usage("a value is nested too deeply");
    if (value->as.group.count && !value->as.group.items) return record_usage("the items of a value are NULL");
    if (value->kind == AKC_LIST) return describe_list(call, value, form, depth);
    form->text = value->kind == AKC_TUPLE ? value->as.group.names : NULL;
    form->length = form->text ? strlen(form->text) : 0;
    akc_status status = describe_items(call, value->as.group.items, value->as.group.count, form, depth);
    for (int i = 0; value->kind == AKC_DICT && !status && i < form->count; i += 2) {
        form->items[i].is_constant = true;
        if (i + 1 == form->count || !can_be_constant(&form->items[i]))
            return record_usage("each key of a dict must be a string or an integer, with a value after it");
    }
    return status;
}

static akc_status describe_value(Call *call, const akc_value *value, Form *form, int depth) {
    *form = (Form){.kind = value->kind};
    switch (value->kind) {
    case AKC_NONE: return AKC_OK;
    case AKC_NUMBER:
    case AKC_ARRAY:
        if ((unsigned)value->dtype > AKC_C128) return record_usage("there is no dtype %d", value->dtype);
        form->dtype = value->dtype;
        return value->kind == AKC_NUMBER ? describe_number(value, form) : describe_array(call, value, form);
    case AKC_STRING:
    case AKC_EXPRESSION:
        if (!value->as.string.text) return record_usage("the text of a value is NULL");
        form->text = value->as.string.text;
        form->length = value->as.string.length;
        return AKC_OK;
    case AKC_TUPLE:
    case AKC_LIST:
    case AKC_DICT: return describe_group(call, value, form, depth);
    default: return record_usage("there is no kind of value %d", value->kind);
    }
}

akc_status describe_call(Call *call) {
    return describe_value(call, &call->given, &call->form, 0);
}

bool form_admits(const Form *kept, const Form *fresh) {
    if (kept->kind != fresh->kind || kept->dtype != fresh->dtype || kept->flags != fresh->flags) return false;
    switch (kept->kind) {
    case AKC_NUMBER: return !kept->is_constant || kept->integer == fresh->integer;
    case AKC_ARRAY:
        return kept->rank == fresh->rank && kept->is_contiguous == fresh->is_contiguous &&
               kept->unit_axes == fresh->unit_axes;
    case AKC_STRING: return !kept->is_constant || same_text(kept, fresh);
    default: break;
    }
    if (kept->count != fresh->count || !same_text(kept, fresh)) return false;
    for (int i = 0; i < kept->count; i++)
        if (!form_admits(&kept->items[i], &fresh->items[i])) return false;
    return true;
}

bool copy_form(Pile *pile, Form *to, const Form *from) {
    *to = *from;
    if (from->text && !(to->text = pile_string(pile, from->text, from->length))) return false;
    if (!(to->items = pile_take(pile, (size_t)from->count * sizeof(Form)))) return false;
    for (int i = 0; i < from->count; i++)
        if (!copy_form(pile, &to->items[i], &from->items[i])) return false;
    return true;
}

int form_words(const Form *form) {
    if (form->is_constant) return 0;
    if (form->kind == AKC_NUMBER) return form->dtype >= AKC_C64 ? 2 : 1;
    if (form->kind == AKC_ARRAY)
        return 2 + form->rank + (form->is_contiguous ? 0 : form->rank - __builtin_popcount(form->unit_axes));
    if (form->kind == AKC_STRING || is_runtime_list(form)) return 1;
    int words = form->is_optional;
    for (int i = 0; i < form->count; i++) words += form_words(&form->items[i]);
    return words;
}

static bool fix_within(Form *form, bool integers_too) {
    bool has_changed = false;
    for (int i = 0; i < form->count && !is_runtime_list(form); i++)
        has_changed |= fix_within(&form->items[i], integers_too);
    bool is_wanted = can_be_constant(form) && (integers_too || form->kind == AKC_STRING || form->dtype == AKC_B8);
    if (!is_wanted || form->is_constant) return has_changed;
    return form->is_constant = true;
}

bool fix_constants(Form *given, Fixing level) {
    if (level == FIX_NOTHING) return false;
    bool has_changed = fix_within(&given->items[PART_INPUTS], true);
    return fix_within(&given->items[PART_ARGUMENTS], level == FIX_INTEGERS) || has_changed;
}
