/* Runs ops, one after another. */
#include "ir/kernel.h"
#include "ir/stablehlo/translate.h"

Lifted *lifted_of(Translator *t, Value *value) {
    return value->is_constant ? lift_constant(t, value) : t->values[value->id];
}

LiftedList all_lifted(Translator *t, ValueList values) {
    LiftedList lifted = {NEW_ARRAY(t->g.arena, Lifted *, values.count), values.count, values.count};
    EACH (i, values) lifted.items[i] = lifted_of(t, values.items[i]);
    return lifted;
}

void bind_values(Translator *t, ValueList values, LiftedList given) {
    EACH (i, given) t->values[values.items[i]->id] = given.items[i];
}

Lifted *narrowed_predicate(Translator *t, Lifted *condition) {
    return t->predicate ? compute2(t, OP_AND, t->predicate, condition) : condition;
}

static void fail_at(Translator *t, const Op *op, LiftedList words) {
    t->failure = op;
    t->failure_words = (LiftedList){0};
    EACH (i, words) PUSH(t->g.arena, t->failure_words, words.items[i]);
}

/* Whether the value is sure to reach both its bounds. */
static bool reaches_bounds(const Translator *t, Lifted *x) {
    Affine form = affine_of(x);
    for (int i = 0; i < form.count; i++)
        if (!form.terms[i].atom->is_axis || t->predicate) return false;
    return true;
}

/* The check is left out, and its outcome assumed. */
static Lifted *run_index(Translator *t, const Op *op) {
    Lifted *index = lifted_of(t, arg(op, 0)), *length = lifted_of(t, arg(op, 1));
    if (length->constant && (index->low < -length->low || index->high >= length->low) &&
        (!length->low || reaches_bounds(t, index))) {
        fail_at(t, op, LIFTED(lift_int(t, TY_I64, index->high >= length->low ? index->high : index->low), length));
        return index;
    }
    Lifted *is_negative = op->marks & MARK_NOT_NEGATIVE ? lift_int(t, TY_BOOL, false)
                                                        : compute2(t, OP_SLT, index, lift_int(t, TY_I64, 0));
    index = compute_select(t, is_negative, compute2(t, OP_ADD, index, length), index);
    if (index->constant || (index->low >= 0 && index->high < length->high)) return index;
    Lifted *checked = lift_as_it_is(t, spread(t, index, index->axes, element_of(index)), index->axes);
    checked->low = 0;
    checked->high = length->high - 1;
    return checked;
}

static Lifted *run_table(Translator *t, const Op *op) {
    ValueList entries = {op->table->entries, op->table->count, 0};
    Node *table = hlo_table(&t->g, entries, (Element){.type = result(op)->type}, &DIMS(entries.count));
    Affine position = affine_of(lifted_of(t, arg(op, 0)));
    return load_from(t, lift_as_it_is(t, table, 0), &position);
}

/* A size that has a bound takes the bound, as a tape does. */
static Lifted *run_alloc(Translator *t, const Op *op) {
    enum { MOST_SPARE_BYTES = 1 << 20 };
    const Lifted *bytes = lifted_of(t, arg(op, 0));
    int64_t size = (op->marks & MARK_PRIVATE) && bytes->high <= MOST_SPARE_BYTES ? bytes->high : known_extent(t, bytes);
    if (size >> EXTENT_BITS > 0) hlo_refuse(&t->g, "an array this large", NULL);
    return new_buffer(t, size < 0 ? 0 : size, NULL);
}

static Lifted *run_write(Translator *t, const Op *op) {
    static const Opcode combiners[ATOMIC_CAS + 1] = {
        [ATOMIC_SMIN] = OP_SMIN, [ATOMIC_SMAX] = OP_SMAX, [ATOMIC_UMIN] = OP_UMIN,
        [ATOMIC_UMAX] = OP_UMAX, [ATOMIC_FMIN] = OP_FMIN, [ATOMIC_FMAX] = OP_FMAX,
        [ATOMIC_AND] = OP_AND,   [ATOMIC_OR] = OP_OR,     [ATOMIC_XOR] = OP_XOR,
    };
    Lifted *value = lifted_of(t, arg(op, 2));
    Opcode combiner = op->code == OP_STORE         ? OP_STORE
                      : op->number != ATOMIC_ADD   ? combiners[op->number]
                      : type_is_float(value->type) ? OP_FADD
                                                   : OP_ADD;
    if (op->code == OP_ATOMIC && op->number != ATOMIC_ADD && !combiners[op->number]) refuse_op(t, op);
    Affine position = affine_of(lifted_of(t, arg(op, 1)));
    store_scalar(t, lifted_of(t, arg(op, 0)), &position, value, combiner);
    return lift_opaque(t, op, value->type);
}

static Lifted *run_on_references(Translator *t, const Op *op, LiftedList args) {
    if (op->code == OP_SELECT)
        return choose_between(t, op, args.items[0], LIFTED(args.items[1]), LIFTED(args.items[2])).items[0];
    const Lifted *x = args.items[0], *y = args.items[1];
    bool is_same = same_lifted(x, y);
    if (x->origin || y->origin || (!is_same && may_alias(x->buffer, y->buffer))) return lift_opaque(t, op, TY_BOOL);
    return lift_int(t, TY_BOOL, is_same == (op->code == OP_EQ));
}

static Lifted *run_pure(Translator *t, const Op *op) {
    Lifted *operands[3] = {0};
    EACH (i, op->args) operands[i] = lifted_of(t, arg(op, i));
    LiftedList args = {operands, op->args.count, 0};
    if (args.items[args.count - 1]->type > TY_F64) return run_on_references(t, op, args);
    EACH (i, args)
        if (args.items[i]->origin) return lift_opaque(t, args.items[i]->origin, result(op)->type);
    return compute(t, op->code, result(op)->type, args);
}

/* An op with at most one result, and no regions. */
static Lifted *run_plain(Translator *t, const Op *op) {
    switch (op->code) {
    case OP_INDEX: return run_index(t, op);
    case OP_TABLE: return run_table(t, op);
    case OP_ALLOC: return run_alloc(t, op);
    case OP_STORE:
    case OP_ATOMIC: return run_write(t, op);
    case OP_LOAD: {
        Affine position = affine_of(lifted_of(t, arg(op, 1)));
        return load_scalar(t, lifted_of(t, arg(op, 0)), result(op)->type, &position);
    }
    case OP_BYTES: return lift_int(t, TY_I64, larger_size(lifted_of(t, arg(op, 0)), lifted_of(t, arg(op, 0))));
    case OP_LIST_LOAD: return list_word(t, op);
    case OP_LIST_LENGTH: return list_length_of(t, lifted_of(t, arg(op, 0)));
    case OP_WITH_DERIVATIVE: return lifted_of(t, arg(op, 0));
    case OP_CALL:
        if (!is_elementary(op->callee)) refuse_op(t, op);
        return call_elementary(t, op->callee, all_lifted(t, op->args));
    default:
        if (!(op_info[op->code].flags & SPECULATES)) refuse_op(t, op);
        return run_pure(t, op);
    }
}

static void run_check(Translator *t, const Op *op) {
    const Lifted *holds = lifted_of(t, arg(op, 0));
    if (is_known(holds, 0)) fail_at(t, op, all_lifted(t, values_from(op->args, 1)));
    if (!holds->constant) refuse_if_it_matters(t, op);
}

static void run_op(Translator *t, const Op *op) {
    if (t->sweep && run_in_sweep(t, op)) return;
    switch (op->code) {
    case OP_CHECK: run_check(t, op); break;
    case OP_RAISE:
    case OP_UNREACHABLE: fail_at(t, op, all_lifted(t, op->args)); break;
    case OP_BLOCK: bind_values(t, op->results, run_ops(t, op->regions[0]->first, NULL)); break;
    case OP_FOR: bind_values(t, op->results, run_for(t, op)); break;
    case OP_REPEAT: bind_values(t, op->results, run_repeat(t, op)); break;
    case OP_PARALLEL: run_parallel(t, op); break;
    case OP_BUFFER: run_buffer(t, op); break;
    case OP_ASSIGN: run_assign(t, op); break;
    case OP_REDUCE: run_reduce(t, op); break;
    case OP_RUNTIME: run_runtime_call(t, op); break;
    default:
        if (op->results.count && result(op)->type == TY_TENSOR) break;
        Lifted *value = run_plain(t, op);
        if (op->results.count) t->values[result(op)->id] = value;
    }
}

LiftedList run_ops(Translator *t, const Op *first, const Op *stop) {
    for (const Op *op = first; op != stop && !t->failure; op = op->next) {
        if (op->loc) t->g.loc = op->loc;
        if (--t->fuel < 0) hlo_refuse(&t->g, "a function this large", "make it smaller");
        if (op->code == OP_YIELD || op->code == OP_EXIT) return all_lifted(t, op->args);
        if (op->code == OP_LOOP) return run_loop_op(t, op);
        if (op->code != OP_IF) {
            run_op(t, op);
            continue;
        }
        bool has_left;
        LiftedList values = run_if(t, op, &has_left);
        if (t->failure) break;
        if (has_left) return values;
        bind_values(t, op->results, values);
    }
    return (LiftedList){0};
}

LiftedList run_region(Translator *t, const Region *region, LiftedList params) {
    bind_values(t, region->params, params);
    return run_ops(t, region->first, NULL);
}
