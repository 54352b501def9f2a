/* Arrays and the indices that are valid in them.
 *
 * Each axis of an array is one of the script's axes, and a cursor is a variable that stays within one of those. */
#include <math.h>

#include "cli/generator/kernel.h"

enum { WORK_LIMIT = 4000, SHORTEST_AXIS = 4 };

int draw_length(Script *script) {
    static const int near_vector_widths[] = {33, 47, 63, 64, 65, 96, 127, 128, 129};
    int length = script->size == SAMPLE_SMALL    ? BETWEEN(script, SHORTEST_AXIS, 17)
                 : script->size == SAMPLE_MEDIUM ? BETWEEN(script, 15, 40)
                 : CHANCE(script, 50)            ? ONE_OF(script, near_vector_widths)
                                                 : BETWEEN(script, 33, 200);
    return (int)fmax(fmin(length, WORK_LIMIT / script->routine->trips), SHORTEST_AXIS);
}

int add_axis(Script *script, int length, const char *constant) {
    int axis = script->axes.count;
    PUSH(script->arena, script->axes, (Axis){length, constant ? constant : FORMAT(script, "$%d$", axis)});
    return axis;
}

Phrase axis_extent(Script *script, int axis) {
    Axis found = script->axes.items[axis];
    return phrase_atom(found.extent, SORT_INTEGER, found.length, found.length);
}

Variable *add_cursor(Script *script, const char *name, int axis) {
    Phrase range = phrase_atom(name, SORT_INTEGER, 0, script->axes.items[axis].length - 1);
    Variable *cursor = track_variable(script, name, range);
    cursor->axis = axis;
    return cursor;
}

int find_cursors(const Script *script, Variable *cursors[3]) {
    int count = 0;
    EACH (i, script->routine->variables) {
        Variable *variable = script->routine->variables.items[i];
        if (variable->axis == NO_AXIS) continue;
        if (count == 3) {
            cursors[0] = cursors[1];
            cursors[1] = cursors[2];
            count--;
        }
        cursors[count++] = variable;
    }
    return count;
}

bool has_unused_cursor(const Script *script) {
    Variable *cursors[3];
    for (int i = find_cursors(script, cursors); i-- > 0;)
        if (!cursors[i]->used) return true;
    return false;
}

void dtype_bounds(akc_dtype dtype, double *low, double *high) {
    bool is_signed = dtype < AKC_U8;
    int bits = (8 << (dtype - (is_signed ? AKC_I8 : AKC_U8))) - is_signed;
    *high = ldexp(1, bits < 30 ? bits : 30) - 1;
    *low = is_signed ? -*high - 1 : 0;
}

static void draw_integer_type(Script *script, Buffer *buffer) {
    static const akc_dtype special[] = {AKC_U8, AKC_U8, AKC_I8, AKC_I16, AKC_U16, AKC_U32, AKC_U32, AKC_U64};
    static const int limits[] = {9, 20, 100, 100, 255, 1000};
    bool is_special = buffer->role <= ROLE_OUTPUT && CHANCE(script, 35);
    int wide_percent = !is_warp(script) ? 50 : buffer->role <= ROLE_OUTPUT ? 12 : 0;
    buffer->dtype = is_special ? ONE_OF(script, special) : CHANCE(script, wide_percent) ? AKC_I64 : AKC_I32;
    if (is_special || (is_warp(script) && buffer->dtype == AKC_I64)) buffer->item.special = buffer->dtype;
    double low, high, limit = ONE_OF(script, limits);
    dtype_bounds(buffer->dtype, &low, &high);
    buffer->item.low = CHANCE(script, 70) ? fmax(low, -limit) : 0;
    buffer->item.high = fmin(high, limit);
}

Buffer *add_buffer(Script *script, const char *words, Role role, Sort sort, int rank, const int *axes) {
    Buffer *buffer = NEW(script->arena, Buffer);
    *buffer = (Buffer){.name = claim_name(script, words), .role = role, .dtype = script->real, .rank = rank};
    for (int i = 0; i < rank; i++) buffer->axes[i] = axes[i];
    buffer->item = phrase_atom(NULL, sort == SORT_EXACT ? SORT_REAL : sort, -1, 1);
    if (sort == SORT_INTEGER) {
        draw_integer_type(script, buffer);
    } else if (sort == SORT_TRUTH) {
        buffer->dtype = AKC_B8;
        buffer->item.low = 0;
        buffer->item.high = 1;
    } else if (sort <= SORT_EXACT) {
        static const int ranges[][2] = {{-1, 1}, {-1, 1}, {-2, 2}, {-4, 4}, {0, 1}, {0, 4}, {1, 3}};
        const int *range = ONE_OF(script, ranges);
        buffer->item.low = range[0];
        buffer->item.high = range[1];
        buffer->item.places = INPUT_PLACES;
        if (role == ROLE_INPUT && CHANCE(script, 6)) buffer->dtype = AKC_F64;
    }
    PUSH(script->arena, script->buffers, buffer);
    return buffer;
}

Phrase buffer_item(Script *script, const Buffer *buffer, const char *subscript) {
    Phrase item = buffer->item;
    item.text = buffer->rank ? FORMAT(script, "%s[%s]", buffer->name, subscript) : buffer->name;
    if (is_warp(script) && item.sort == SORT_REAL && buffer->dtype != script->real)
        item.text = FORMAT(script, "float(%s)", item.text);
    if (item.sort == SORT_ROTATION) item.text = FORMAT(script, "wp.normalize(%s)", item.text);
    return item;
}

const char *shifted_index(Script *script, Variable *cursor, int offset) {
    const char *name = use_variable(cursor).text, *extent = axis_extent(script, cursor->axis).text;
    if (offset == 0) return name;
    int distance = offset < 0 ? -offset : offset;
    const char *index = FORMAT(script, "%s %c %d", name, offset < 0 ? '-' : '+', distance);
    if (distance <= cursor->margin) return index;
    if (script->wraps_edges) {
        if (offset < 0 && CHANCE(script, 40)) return index;
        if (offset < 0 && CHANCE(script, 50)) return FORMAT(script, "(%s + %s) %% %s", index, extent, extent);
        return FORMAT(script, "(%s) %% %s", index, extent);
    }
    const char *module = is_warp(script) ? "wp." : "";
    if (offset < 0) return FORMAT(script, "%smax(%s, 0)", module, index);
    return FORMAT(script, "%smin(%s, %s - 1)", module, index, extent);
}

static const char *draw_index(Script *script, Variable *cursor) {
    static const int offsets[] = {-1, 1, -1, 1, -2, 2};
    bool shifts = script->recipe->features & WITH_SHIFTED_READS || cursor->margin > 0;
    if (CHANCE(script, shifts ? 45 : 4))
        return shifted_index(script, cursor, offsets[BETWEEN(script, 0, shifts ? 5 : 1)]);
    const char *name = use_variable(cursor).text;
    switch (draw_below(script->draft, 60)) {
    case 0:
    case 1: return FORMAT(script, "%s - 1 - %s", axis_extent(script, cursor->axis).text, name);
    case 2: return FORMAT(script, "-1 - %s", name);
    case 3: return FORMAT(script, "%s // 2", name);
    default: return name;
    }
}

/* One that is unused, if there is one. */
static Variable *draw_cursor(Script *script, int axis) {
    Variable *chosen = NULL;
    EACH (i, script->routine->variables) {
        Variable *variable = script->routine->variables.items[i];
        if (variable->axis != axis) continue;
        if (!variable->used) return variable;
        if (!chosen || CHANCE(script, 60)) chosen = variable;
    }
    return chosen;
}

Phrase read_buffer(Script *script, const Buffer *buffer) {
    Text subscript = {.arena = script->arena};
    for (int i = 0; i < buffer->rank; i++)
        text_printf(&subscript, "%s%s", i ? ", " : "", draw_index(script, draw_cursor(script, buffer->axes[i])));
    return buffer_item(script, buffer, text_string(&subscript));
}

static Buffer *add_buffer_at_cursors(Script *script, const char *words, Role role, Sort sort) {
    Variable *cursors[3];
    int count = find_cursors(script, cursors), rank = 0, axes[3];
    for (int i = 0; i < count; i++) {
        bool repeats = false;
        for (int j = 0; j < rank; j++) repeats |= axes[j] == cursors[i]->axis;
        if (repeats) continue;
        if (!cursors[i]->used || (i == count - 1 && rank == 0) || CHANCE(script, 70)) axes[rank++] = cursors[i]->axis;
    }
    if (rank == 2 && CHANCE(script, 10)) {
        int first = axes[0];
        axes[0] = axes[1];
        axes[1] = first;
    }
    return add_buffer(script, words, role, sort, rank, axes);
}

const char *draw_scattered_index(Script *script, int axis) {
    Phrase extent = axis_extent(script, axis);
    if (CHANCE(script, 45)) {
        Buffer *indices = add_buffer_at_cursors(script, "idx indices ids order links", ROLE_TABLE, SORT_INTEGER);
        if (is_warp(script) || extent.high > 127) indices->dtype = AKC_I32;
        indices->item.low = indices->dtype < AKC_U8 && CHANCE(script, 25) ? -extent.high : 0;
        indices->item.high = extent.high - 1;
        return read_buffer(script, indices).text;
    }
    Phrase key = phrase_widen(script, draw_phrase(script, SORT_INTEGER, BETWEEN(script, 0, 1)));
    if (CHANCE(script, 60)) {
        key = phrase_join(script, is_warp(script) ? phrase_apply(script, "abs", key) : key, "%", extent);
    } else {
        Phrase last = phrase_join_number(script, extent, "-", 1);
        key = phrase_join(script, phrase_confine(script, key, 0, INTEGER_LIMIT), "min", last);
    }
    return use_variable(assign_variable(script, "slot pos bucket cell where", key)).text;
}

/* Whether each of its axes has a cursor, and it would use the cursors that nothing has used. */
static bool suits_cursors(Script *script, const Buffer *buffer) {
    Variable *cursors[3];
    int count = find_cursors(script, cursors);
    bool covered[3] = {0};
    for (int i = 0; i < buffer->rank; i++) {
        bool found = false;
        for (int j = 0; j < count; j++)
            if (cursors[j]->axis == buffer->axes[i]) covered[j] = found = true;
        if (!found) return false;
    }
    for (int j = 0; j < count; j++)
        if (!cursors[j]->used && !covered[j]) return false;
    return true;
}

Phrase read_input(Script *script, Sort sort) {
    static const char *const names[] = {
        [SORT_REAL] = "x y a b u w data values signal src field weights samples prices heights mass rho",
        [SORT_INTEGER] = "counts labels keys codes levels pixels ranks votes tokens",
        [SORT_TRUTH] = "mask flags alive enabled",
        [SORT_VECTOR] = "points velocities normals positions targets forces",
        [SORT_MATRIX] = "frames stress inertia jacobians",
        [SORT_ROTATION] = "rotations orientations poses",
    };
    if (sort == SORT_EXACT) sort = SORT_REAL;
    Buffer *chosen = NULL;
    int count = 0;
    EACH (i, script->buffers) {
        Buffer *buffer = script->buffers.items[i];
        if (buffer->role != ROLE_INPUT || buffer->item.sort != sort || !suits_cursors(script, buffer)) continue;
        if (buffer->name != script->last_leaf && draw_below(script->draft, ++count) == 0) chosen = buffer;
    }
    if (!chosen || (count < (int)script->size && CHANCE(script, 20)))
        chosen = add_buffer_at_cursors(script, names[sort], ROLE_INPUT, sort);
    script->last_leaf = chosen->name;
    return read_buffer(script, chosen);
}

Phrase read_setting(Script *script, Sort sort) {
    EACH (i, script->buffers) {
        Buffer *buffer = script->buffers.items[i];
        if (buffer->role == ROLE_SETTING && buffer->item.sort == sort && CHANCE(script, 50))
            return buffer_item(script, buffer, NULL);
    }
    bool integer = sort == SORT_INTEGER;
    const char *words = integer ? "period base stride radix" : "alpha beta gamma scale gain dt rate sigma";
    Buffer *setting = add_buffer(script, words, ROLE_SETTING, sort, 0, NULL);
    setting->item.low = integer ? 2 : 1;
    setting->item.high = integer ? 9 : 2;
    return buffer_item(script, setting, NULL);
}
