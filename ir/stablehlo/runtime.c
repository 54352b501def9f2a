/* The calls to the runtime that have a meaning in StableHLO: sorting, copying, and lists.
 *
 * A list that changes only in the block that made it has known items, and leaves no trace. A gradient's tape gains one
 * item in each trip of a loop, so it is a buffer with room for every trip. */
#include "ir/stablehlo/translate.h"
#include "runtime/abi.h"

/* ---- Sorting */

/* NaN goes last. */
static Block *order_block(Translator *t, Element element, bool has_positions) {
    Graph *g = &t->g;
    Block *block = hlo_open(g, true);
    Lifted *x = lift_as_it_is(t, hlo_parameter(g, element, &(Dims){0}), 0);
    Lifted *y = lift_as_it_is(t, hlo_parameter(g, element, &(Dims){0}), 0);
    for (int i = 0; i < 2 * has_positions; i++) hlo_parameter(g, (Element){.type = TY_I64}, &(Dims){0});
    Lifted *is_before = compute2(t, type_is_float(x->type) ? OP_FLT : element.is_unsigned ? OP_ULT : OP_SLT, x, y);
    if (type_is_float(x->type)) {
        Lifted *is_number = compute2(t, OP_FEQ, x, x);
        is_before = compute2(t, OP_OR, is_before, compute2(t, OP_AND, is_number, compute2(t, OP_FNE, y, y)));
    }
    PUSH(g->arena, block->yields, is_before->node);
    hlo_leave(g);
    return block;
}

static Element sorted_element(AkcDtype dtype) {
    if (dtype == AKC_FLOAT32 || dtype == AKC_FLOAT64) return (Element){.type = dtype == AKC_FLOAT32 ? TY_F32 : TY_F64};
    return (Element){dtype == AKC_INT32 || dtype == AKC_UINT32 ? TY_I32 : TY_I64,
                     dtype == AKC_UINT32 || dtype == AKC_UINT64, false};
}

static Lifted *sort_rows(Translator *t, const Op *op) {
    enum { BUFFER, DTYPE, OFFSET, ROWS, LENGTH };
    Graph *g = &t->g;
    int first = t->extents.count;
    LiftedList args = all_lifted(t, op->args), indices = {0};
    if (!open_shape(t, values_slice(op->args, ROWS, 2), &indices)) return new_buffer(t, 0, NULL);
    Element element = sorted_element((AkcDtype)args.items[DTYPE]->low);
    Affine position = view_position(t, args.items[OFFSET], LIFTED(args.items[LENGTH], lift_int(t, TY_I64, 1)), indices);
    Lifted *keys = load_scalar(t, args.items[BUFFER], element.type, &position), *column = indices.items[1];
    bool wants_positions = op->runtime.call == RT_argsort;
    if (column->constant) return buffer_of(t, LIFTED(wants_positions ? column : keys), first);
    Axes axes = keys->axes | column->axes;
    NodeList operands = {0};
    PUSH(g->arena, operands, spread(t, keys, axes, element));
    if (wants_positions) PUSH(g->arena, operands, spread(t, column, axes, element_of(column)));
    Node *sort = hlo_add(g, &(Node){HLO_SORT, .operands = operands, .attributes = &DIMS(__builtin_popcount(axes) - 1),
                                    .attribute_count = 1, .blocks = {order_block(t, element, wants_positions)}});
    EACH (i, operands) hlo_add_result(g, sort, operands.items[i]->element, &operands.items[i]->shape);
    Lifted *sorted = lift_as_it_is(t, sort->results.items[wants_positions], axes);
    sorted->low = (wants_positions ? column : keys)->low;
    sorted->high = (wants_positions ? column : keys)->high;
    return buffer_of(t, LIFTED(sorted), first);
}

static Lifted *clone_buffer(Translator *t, const Op *op) {
    Lifted part = *lifted_of(t, arg(op, 0)), *offset = lifted_of(t, arg(op, 1));
    if (part.origin) refuse_op(t, part.origin);
    part.room = &(Room){.bytes = known_extent(t, lifted_of(t, arg(op, 2)))};
    part.offset = part.offset ? compute2(t, OP_ADD, part.offset, offset) : offset;
    return new_buffer(t, part.room->bytes, contents_of(t, &part));
}

/* ---- Lists */

_Noreturn static void refuse_list(Translator *t) {
    refuse_unless_unrolled(t, "a list whose length or items depend on the values of the arguments", "use an array");
}

static Lifted *new_list(Translator *t) {
    Lifted *list = new_buffer(t, 0, NULL);
    list->type = TY_OBJECT;
    list->room->block = t->g.block;
    return list;
}

static const Lifted *usable_list(Translator *t, const Lifted *list) {
    if (!list->room) refuse_list(t);
    return list;
}

static bool has_known_items(const Translator *t, const Lifted *list) {
    return list->room->block == t->g.block && list->buffer->predicate == t->predicate &&
           list->buffer->axes == open_axes(t) && !list->room->sample;
}

/* Replaces some of the words of a list whose items are known. */
static void splice(Translator *t, const Lifted *list, const Lifted *begin, const Lifted *end, LiftedList words) {
    if (!has_known_items(t, list) || !begin->constant || !end->constant) refuse_list(t);
    Room *room = list->room;
    LiftedList old = room->words;
    int64_t first = begin->low < 0 ? old.count : begin->low * room->width;
    room->words.count = (int)first;
    room->words.capacity = first < old.count ? (int)first : old.capacity;
    EACH (i, words) PUSH(t->g.arena, room->words, words.items[i]);
    for (int64_t i = first + (end->low - begin->low) * room->width; i < old.count; i++)
        PUSH(t->g.arena, room->words, old.items[i]);
}

static int64_t item_bytes(const Lifted *item) {
    return item->type <= TY_F64 ? type_bytes(item->type) : larger_size(item, item);
}

/* The item's memory moves into the tape, so the two are aliases. */
static void copy_to_tape(Translator *t, const Lifted *tape, Lifted *trip, Lifted *item) {
    Lifted *contents = contents_of(t, item);
    if (item->buffer) {
        tape->buffer->has_shared_items |= item->buffer->serial < t->repeated->first_buffer;
        add_alias(t, tape->buffer, item->buffer);
    }
    if (contents == &t->stale) set_contents(t, tape->buffer, contents);
    if (!contents || contents == &t->stale) return;
    int first = t->extents.count;
    Dims shape = inner_shape(contents);
    Affine position = {0};
    int64_t stride = dims_product(&shape), count = stride;
    EACH (i, shape) affine_add(&position, open_axis(t, shape.at[i]), stride /= shape.at[i]);
    Lifted *value = load_from(t, contents, &position);
    affine_add(&position, trip, count);
    write_scalar(t, tape, &position, value, OP_STORE);
    t->extents.count = first;
}

static void append_to_tape(Translator *t, const Op *op, const Lifted *tape, Lifted *item) {
    const Repeated *loop = t->repeated;
    const Op *maker = arg(op, 0)->op;
    if (!maker || !(maker->marks & MARK_PRIVATE) || !can_be_carried(item)) refuse_list(t);
    if (!loop || op->parent->owner != loop->op || loop->most_trips < 0 || loop->most_trips > 1 << 24)
        refuse_unless_unrolled(t, "the reverse-mode derivative of a loop whose length depends on the arguments",
                               "use scan, or fori_loop with constant bounds");
    if (tape->room->sample && item_bytes(tape->room->sample) != item_bytes(item))
        refuse_unless_unrolled(t, "the derivative of a loop whose arrays change their shapes", NULL);
    Lifted *trip = compute2(t, OP_SUB, loop->counter, lifted_of(t, arg(loop->op, 0)));
    trip = compute2(t, OP_SDIV, trip, lifted_of(t, arg(loop->op, 2)));
    tape->room->sample = item;
    if (__builtin_mul_overflow(loop->most_trips, item_bytes(item), &tape->room->bytes)) refuse_list(t);
    tape->buffer->bytes = tape->room->bytes;
    Affine position = affine_of(trip);
    if (item->type <= TY_F64)
        write_scalar(t, tape, &position, item, OP_STORE);
    else
        copy_to_tape(t, tape, trip, item);
}

static void change_list(Translator *t, const Op *op) {
    LiftedList args = all_lifted(t, op->args);
    const Lifted *list = usable_list(t, args.items[0]);
    if (op->runtime.call == RT_list_remove) {
        splice(t, list, args.items[1], args.items[2], (LiftedList){0});
    } else if (op->runtime.call == RT_list_replace) {
        Lifted *end = compute2(t, OP_ADD, args.items[1], lift_int(t, TY_I64, 1));
        splice(t, list, args.items[1], end, (LiftedList){args.items + 2, args.count - 2, 0});
    } else if (has_known_items(t, list)) {
        list->room->width = args.count - 4;
        splice(t, list, args.items[3], args.items[3], (LiftedList){args.items + 4, args.count - 4, 0});
    } else {
        append_to_tape(t, op, list, args.items[4]);
    }
}

Lifted *list_word(Translator *t, const Op *op) {
    const Lifted *list = lifted_of(t, arg(op, 0));
    Lifted *index = lifted_of(t, arg(op, 1));
    Type type = result(op)->type;
    const Room *room = is_placeholder(list) ? NULL : usable_list(t, list)->room;
    if (!room || (!room->sample && !room->words.count)) return lift_constant(t, const_blank(t->g.module, type));
    if (!room->sample) {
        if (!index->constant || index->low < 0 || index->low >= room->words.count) refuse_list(t);
        return room->words.items[index->low];
    }
    Affine position = affine_of(index);
    if (type <= TY_F64) return load_scalar(t, list, type, &position);
    if (!room->sample->room) return room->sample;
    Lifted *item = arena_copy(t->g.arena, room->sample, sizeof(Lifted));
    item->buffer = list->buffer;
    item->offset = compute2(t, OP_MUL, index, lift_int(t, TY_I64, item_bytes(item)));
    if (list->offset) item->offset = compute2(t, OP_ADD, list->offset, item->offset);
    return item;
}

Lifted *list_length_of(Translator *t, const Lifted *list) {
    const Room *room = usable_list(t, list)->room;
    if (room->sample) refuse_list(t);
    return lift_int(t, TY_I64, room->words.count ? room->words.count / room->width : 0);
}

void run_runtime_call(Translator *t, const Op *op) {
    Lifted *value = NULL;
    switch (op->runtime.call) {
    case RT_sort:
    case RT_argsort: value = sort_rows(t, op); break;
    case RT_buffer_clone: value = clone_buffer(t, op); break;
    case RT_views_overlap: value = lift_int(t, result(op)->type, true); break;
    case RT_list_new: value = new_list(t); break;
    case RT_list_insert:
    case RT_list_replace:
    case RT_list_remove: change_list(t, op); break;
    default:
        if ((op_flags(op) & WRITES) || !op->results.count) refuse_op(t, op);
        value = lift_opaque(t, op, result(op)->type);
        value->words = all_lifted(t, op->args);
    }
    if (value) t->values[result(op)->id] = value;
}
