/* Buffers, as values that each write replaces.
 *
 * Where paths that hold different buffers meet, their contents go into a new one. A later write to any of them also
 * goes to its aliases, under the condition that they are the same memory. Loops do not track that condition, so their
 * aliases become stale instead, and reading those is refused. */
#include "ir/stablehlo/translate.h"

Lifted *new_buffer(Translator *t, int64_t bytes, Lifted *contents) {
    Lifted *reference = NEW(t->g.arena, Lifted);
    *reference = (Lifted){.type = TY_BUFFER, .room = NEW(t->g.arena, Room), .buffer = NEW(t->g.arena, Buffer)};
    *reference->buffer = (Buffer){t->buffer_count++, bytes, open_axes(t), t->predicate, contents, .block = t->g.block};
    reference->room->bytes = bytes;
    return reference;
}

_Noreturn static void refuse_aliasing(Translator *t) {
    refuse_unless_unrolled(t, "an update of an array that is one of several, as a branch or a loop decides",
                           "copy the array before updating it");
}

static Lifted *current_contents(Translator *t, const Buffer *buffer) {
    if (buffer->contents == &t->stale) refuse_aliasing(t);
    return buffer->contents;
}

static Lifted *typed_contents(Translator *t, const Buffer *buffer, Element element) {
    Lifted *contents = current_contents(t, buffer);
    if (!contents)
        return lift_as_it_is(t, hlo_zeros(&t->g, element, &DIMS(buffer->bytes / type_bytes(element.type))), 0);
    if (contents->type == element.type) return contents;
    if (type_bytes(contents->type) != type_bytes(element.type))
        hlo_refuse(&t->g, "a view of an array with elements of another size", "convert it with astype()");
    return lift_as_it_is(t, hlo_reinterpret(&t->g, contents->node, element), contents->axes);
}

/* The position in the whole buffer, of which an item of a list is a part. */
static Affine whole_position(Translator *t, const Lifted *reference, Type type, const Affine *position) {
    Affine whole = reference->offset ? affine_of(reference->offset) : *position;
    if (!reference->offset) return whole;
    whole.constant = whole.constant / type_bytes(type) + position->constant;
    for (int i = 0; i < whole.count; i++) whole.terms[i].scale /= type_bytes(type);
    for (int i = 0; i < position->count; i++)
        if (!affine_add(&whole, position->terms[i].atom, position->terms[i].scale))
            hlo_refuse(&t->g, "an index with this many terms", NULL);
    return whole;
}

static bool has_room_for(Translator *t, const Lifted *reference, Type type) {
    if (reference->origin) refuse_op(t, reference->origin);
    return reference->buffer && reference->buffer->bytes >= type_bytes(type);
}

/* A load that can never run may be from a placeholder, or from an empty buffer. */
Lifted *load_scalar(Translator *t, const Lifted *reference, Type type, const Affine *position) {
    if (!has_room_for(t, reference, type)) return lift_constant(t, const_blank(t->g.module, type));
    if (t->sweep) PUSH(t->g.arena, t->sweep->loaded, reference->buffer);
    const Lifted *contents = typed_contents(t, reference->buffer, (Element){.type = type});
    if (contents->node->kind == HLO_SPLAT) return lift_constant(t, contents->node->constant);
    Affine whole = whole_position(t, reference, type, position);
    return load_from(t, contents, &whole);
}

void set_contents(Translator *t, Buffer *buffer, Lifted *contents) {
    PUSH(t->g.arena, t->journal, (Change){buffer, buffer->contents});
    buffer->contents = contents;
}

/* As much of its contents as another buffer has room for. */
static Lifted *start_of(Translator *t, Buffer *buffer, int64_t bytes) {
    Lifted *offset = bytes < buffer->bytes ? lift_int(t, TY_I64, 0) : NULL;
    return contents_of(t, &(Lifted){TY_BUFFER, .room = &(Room){.bytes = bytes}, .buffer = buffer, .offset = offset});
}

static void update_aliases(Translator *t, Buffer *buffer) {
    EACH (i, buffer->aliases) {
        Buffer *alias = buffer->aliases.items[i].buffer;
        Lifted *when = buffer->aliases.items[i].when, *contents = &t->stale;
        if (alias->contents == &t->stale) continue;
        if (when && alias->block->is_open && alias->axes == buffer->axes)
            contents = choose_contents(t, when, start_of(t, buffer, alias->bytes), alias->contents, alias->bytes);
        set_contents(t, alias, contents);
    }
}

static void require_writable(Translator *t, const Buffer *buffer) {
    bool changes_argument = buffer->is_argument;
    if (buffer->has_shared_items) refuse_aliasing(t);
    EACH (i, buffer->aliases) changes_argument |= buffer->aliases.items[i].buffer->is_argument;
    const char *what = "a function that changes its argument", *hint = "change a copy, and return that";
    if (buffer->is_argument) hlo_refuse(&t->g, what, hint);
    if (changes_argument) refuse_unless_unrolled(t, what, hint);
}

void write_scalar(Translator *t, const Lifted *reference, const Affine *position, Lifted *value, Opcode combiner) {
    Buffer *buffer = reference->buffer;
    Affine whole = whole_position(t, reference, value->type, position);
    Store store = {&whole, value, t->predicate == buffer->predicate ? NULL : t->predicate, combiner, 0};
    Lifted *contents = typed_contents(t, buffer, element_of(value));
    store.axes = contents->axes | value->axes | affine_axes(&whole) | (store.predicate ? store.predicate->axes : 0);
    if (combiner != OP_STORE) store.axes |= open_axes(t) & ~buffer->axes;
    Axes own = store.axes & buffer->axes;
    if (own != contents->axes) contents = lift_as_it_is(t, spread(t, contents, own, element_of(contents)), own);
    set_contents(t, buffer, store_into(t, contents, &store));
}

void store_scalar(Translator *t, const Lifted *reference, const Affine *position, Lifted *value, Opcode combiner) {
    if (!has_room_for(t, reference, value->type)) return;
    require_writable(t, reference->buffer);
    write_scalar(t, reference, position, value, combiner);
    update_aliases(t, reference->buffer);
}

Lifted *contents_of(Translator *t, const Lifted *reference) {
    Lifted *whole = reference->buffer ? reference->buffer->contents : NULL;
    if (!whole || whole == &t->stale || !reference->offset) return whole;
    int first = t->extents.count;
    int64_t count = reference->room->bytes / type_bytes(whole->type);
    if (!count) return NULL;
    Affine position = affine_of(open_axis(t, count));
    return buffer_of(t, LIFTED(load_scalar(t, reference, whole->type, &position)), first)->buffer->contents;
}

bool has_change(ChangeList changes, const Buffer *buffer) {
    EACH (i, changes)
        if (changes.items[i].buffer == buffer) return true;
    return false;
}

ChangeList undo_writes(Translator *t, int journal_length, int first_new) {
    ChangeList changes = {0};
    for (int i = journal_length; i < t->journal.count; i++) {
        Buffer *buffer = t->journal.items[i].buffer;
        if (buffer->serial < first_new && !has_change(changes, buffer))
            PUSH(t->g.arena, changes, (Change){buffer, buffer->contents});
    }
    while (t->journal.count > journal_length) {
        const Change *change = &t->journal.items[--t->journal.count];
        if (change->buffer->serial < first_new) change->buffer->contents = change->contents;
    }
    return changes;
}

Lifted *contents_after(ChangeList changes, const Buffer *buffer) {
    EACH (i, changes)
        if (changes.items[i].buffer == buffer) return changes.items[i].contents;
    return buffer->contents;
}

static const Alias *find_alias(const Buffer *a, const Buffer *b) {
    EACH (i, a->aliases)
        if (a->aliases.items[i].buffer == b) return &a->aliases.items[i];
    return NULL;
}

bool may_alias(const Buffer *a, const Buffer *b) {
    return a && b && (a == b || find_alias(a, b));
}

Lifted *aliasing_of(Translator *t, const Buffer *a, const Buffer *b) {
    const Alias *alias = a && b ? find_alias(a, b) : NULL;
    return alias ? alias->when : lift_int(t, TY_BOOL, a && a == b);
}

void link_buffers(Translator *t, Buffer *a, Buffer *b, Lifted *when) {
    if (may_alias(a, b)) return;
    PUSH(t->g.arena, a->aliases, (Alias){b, when});
    PUSH(t->g.arena, b->aliases, (Alias){a, when});
}

void add_alias(Translator *t, Buffer *buffer, Buffer *source) {
    for (int i = 0, count = source->aliases.count; i < count; i++)
        link_buffers(t, buffer, source->aliases.items[i].buffer, NULL);
    link_buffers(t, buffer, source, NULL);
    buffer->has_shared_items |= source->has_shared_items;
}
