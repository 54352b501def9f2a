/* stablehlo.while.
 *
 * The body is built again until what was assumed of its values holds. At first each is taken not to change, so shapes
 * stay constants. One that does becomes a parameter, as do the contents of each buffer that the body writes to. Where
 * the test varies along open axes, the loop goes on while any place wants to, and the others are held by a predicate.
 */
#include "ir/stablehlo/translate.h"

/* A value of the loop's own, or the contents of a buffer from outside it. */
typedef struct {
    Lifted *initial, *first; /* the second is what goes in a parameter: the same, or a reference's contents */
    Buffer *outer;
    bool varies, is_opaque;
    Mould mould;
    const Lifted *largest; /* of the references that it takes */
    VEC(Buffer *) sources; /* the buffers from outside that it may be */
    VEC(int) partners;     /* the earlier slots that may be the same buffer */
} Slot;

typedef struct {
    Translator *t;
    Loop *loop;
    VEC(Slot) slots;
    int own_count, first_new;
    bool has_changed;
} State;

static bool is_reference(const Slot *slot) {
    return !slot->outer && slot->initial->type > TY_F64;
}

static bool has_node(const Slot *slot) {
    return slot->varies && !slot->is_opaque && needs_node(&slot->mould);
}

static Lifted *instance_of(State *s, const Slot *slot, Node *node, LiftedList earlier) {
    Translator *t = s->t;
    if (!slot->varies) return slot->initial;
    if (slot->is_opaque) return lift_opaque(t, s->loop->op, slot->initial->type);
    Lifted *value = from_mould(t, node, &slot->mould);
    if (!is_reference(slot)) return value;
    Lifted *reference = reference_like(t, slot->initial, slot->largest, value);
    EACH (i, slot->sources) {
        link_buffers(t, reference->buffer, slot->sources.items[i], NULL);
        reference->buffer->has_shared_items |= slot->sources.items[i]->has_shared_items;
    }
    EACH (i, slot->partners) {
        Buffer *partner = earlier.items[slot->partners.items[i]]->buffer;
        if (partner) link_buffers(t, reference->buffer, partner, NULL);
    }
    return reference;
}

/* Gives the slots parameters of the current block, or results of a node. Returns the loop's own values. */
static LiftedList instantiate(State *s, Node *finished) {
    Translator *t = s->t;
    LiftedList values = {0};
    EACH (i, s->slots) {
        const Slot *slot = &s->slots.items[i];
        Dims shape = mould_shape(t, &slot->mould);
        Node *node = !has_node(slot) ? NULL
                     : finished      ? hlo_add_result(&t->g, finished, slot->mould.element, &shape)
                                     : hlo_parameter(&t->g, slot->mould.element, &shape);
        if (slot->outer)
            set_contents(t, slot->outer, from_mould(t, node, &slot->mould));
        else
            PUSH(t->g.arena, values, instance_of(s, slot, node, values));
    }
    return values;
}

/* ---- Learning from one trip */

static void add_source(State *s, Slot *slot, Buffer *buffer) {
    EACH (i, slot->sources)
        if (slot->sources.items[i] == buffer) return;
    if (buffer->serial >= s->first_new) return;
    PUSH(s->t->g.arena, slot->sources, buffer);
    s->has_changed = true;
}

static void note_aliases(State *s, int position, LiftedList values) {
    Slot *slot = &s->slots.items[position];
    Buffer *buffer = values.items[position]->buffer;
    if (!buffer) return;
    add_source(s, slot, buffer);
    EACH (i, buffer->aliases) add_source(s, slot, buffer->aliases.items[i].buffer);
    for (int other = 0; other < position; other++) {
        bool is_new = may_alias(buffer, values.items[other]->buffer);
        EACH (i, slot->partners) is_new &= slot->partners.items[i] != other;
        if (is_new) PUSH(s->t->g.arena, slot->partners, other);
        s->has_changed |= is_new;
    }
}

static void widen(State *s, Slot *slot, const Lifted *value) {
    s->has_changed |= !slot->varies;
    slot->varies = true;
    s->has_changed |= widen_mould(s->t, &slot->mould, slot->first);
    s->has_changed |= widen_mould(s->t, &slot->mould, value);
}

/* Returns what is to go in the slot's parameter next. */
static Lifted *learn_value(State *s, Slot *slot, Lifted *value) {
    if (slot->is_opaque || (!slot->varies && same_lifted(value, slot->initial))) return NULL;
    if (!can_be_carried(value) || !can_be_carried(slot->initial)) {
        s->has_changed = slot->varies = slot->is_opaque = true;
        return NULL;
    }
    if (is_reference(slot)) {
        if (larger_size(value, value) > slot->mould.bytes) {
            if (slot->varies)
                refuse_unless_unrolled(s->t, "an array that grows in a loop", "make it at its full size first");
            slot->largest = value;
            slot->mould.bytes = value->room->bytes;
        }
        value = contents_of(s->t, value);
    }
    widen(s, slot, value);
    return value;
}

static void learn_writes(State *s, ChangeList changes) {
    EACH (i, changes) {
        Buffer *buffer = changes.items[i].buffer;
        int position = s->own_count;
        while (position < s->slots.count && s->slots.items[position].outer != buffer) position++;
        if (position == s->slots.count)
            PUSH(s->t->g.arena, s->slots,
                 (Slot){.first = buffer->contents, .outer = buffer, .mould = {.bytes = buffer->bytes}});
        widen(s, &s->slots.items[position], changes.items[i].contents);
    }
}

/* ---- One attempt */

static Lifted *test_without_writing(State *s, LiftedList carried) {
    Translator *t = s->t;
    int journal_length = t->journal.count, first_new = t->buffer_count;
    Lifted *wanted = s->loop->test(t, s->loop, carried);
    undo_writes(t, journal_length, first_new);
    return wanted;
}

/* Gives the test, or NULL if it fails. */
static Lifted *build_test(State *s, Block **block) {
    Translator *t = s->t;
    int journal_length = t->journal.count;
    *block = hlo_open(&t->g, false);
    Lifted *wanted = test_without_writing(s, instantiate(s, NULL));
    if (!t->failure) {
        Lifted *goes_on = any_of(t, s->loop->surely_runs ? wanted : narrowed_predicate(t, wanted));
        PUSH(t->g.arena, (*block)->yields, spread(t, goes_on, 0, element_of(goes_on)));
    }
    hlo_leave(&t->g);
    undo_writes(t, journal_length, s->first_new);
    return t->failure ? NULL : wanted;
}

static LiftedList run_trip(State *s, LiftedList carried, bool is_predicated) {
    Translator *t = s->t;
    Lifted *outer = t->predicate, *wanted = is_predicated ? test_without_writing(s, carried) : NULL;
    if (wanted) t->predicate = narrowed_predicate(t, wanted);
    s->loop->repeated.first_buffer = t->buffer_count;
    LiftedList next = s->loop->body(t, s->loop, carried);
    t->predicate = outer;
    if (!wanted || t->failure) return next;
    LiftedList held = choose_between(t, s->loop->op, wanted, next, carried);
    if (s->loop->is_counted && !next.items[0]->axes) held.items[0] = next.items[0];
    return held;
}

static Block *build_body(State *s, LiftedList initial, bool is_predicated) {
    Translator *t = s->t;
    int journal_length = t->journal.count;
    Block *block = hlo_open(&t->g, false);
    LiftedList values = run_trip(s, instantiate(s, NULL), is_predicated);
    Lifted **next = NEW_ARRAY(t->g.arena, Lifted *, s->own_count);
    EACH (i, values) next[i] = learn_value(s, &s->slots.items[i], values.items[i]);
    EACH (i, values) {
        if (!s->slots.items[i].varies) continue;
        note_aliases(s, i, initial);
        note_aliases(s, i, values);
    }
    ChangeList changes = undo_writes(t, journal_length, s->first_new);
    if (!t->failure) learn_writes(s, changes);
    for (int i = 0; i < s->slots.count && !s->has_changed && !t->failure; i++) {
        const Slot *slot = &s->slots.items[i];
        if (has_node(slot))
            PUSH(t->g.arena, block->yields,
                 moulded(t, slot->outer ? contents_after(changes, slot->outer) : next[i], &slot->mould));
    }
    hlo_leave(&t->g);
    return block;
}

static void add_own_slot(State *s, Lifted *initial) {
    Slot slot = {initial, initial, .largest = initial};
    if (initial->type > TY_F64) {
        slot.first = contents_of(s->t, initial);
        slot.mould.bytes = larger_size(initial, initial);
    }
    bool is_counter = s->loop->is_counted && !s->slots.count;
    if (is_counter || (type_is_float(initial->type) && !initial->origin)) widen(s, &slot, initial);
    PUSH(s->t->g.arena, s->slots, slot);
}

static LiftedList finish(State *s, Block *test, Block *body) {
    Translator *t = s->t;
    NodeList operands = {0};
    EACH (i, s->slots) {
        const Slot *slot = &s->slots.items[i];
        if (has_node(slot)) PUSH(t->g.arena, operands, moulded(t, slot->first, &slot->mould));
    }
    return instantiate(s, hlo_add(&t->g, &(Node){HLO_WHILE, .operands = operands, .blocks = {test, body}}));
}

static LiftedList settle(State *s, LiftedList initial) {
    Translator *t = s->t;
    for (;;) {
        s->has_changed = false;
        Block *test;
        const Lifted *wanted = build_test(s, &test);
        if (!wanted || is_known(wanted, 0)) return initial;
        Block *body = build_body(s, initial, wanted->axes != 0);
        if (t->failure && !s->loop->surely_runs) {
            excuse_failure(t);
            return initial;
        }
        if (t->failure) return initial;
        if (!s->has_changed) return finish(s, test, body);
    }
}

LiftedList repeat(Translator *t, Loop *loop, LiftedList initial) {
    State s = {t, loop, .own_count = initial.count};
    EACH (i, initial) add_own_slot(&s, initial.items[i]);
    s.first_new = t->buffer_count;
    loop->repeated.outer = t->repeated;
    loop->repeated.op = loop->op;
    t->repeated = &loop->repeated;
    t->loop_depth++;
    LiftedList results = settle(&s, initial);
    t->loop_depth--;
    t->repeated = loop->repeated.outer;
    return results;
}
