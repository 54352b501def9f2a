/* What has no derivative, and the errors that say so. */
#include "ir/derive/derive.h"

_Noreturn void refuse_to_derive(Module *module, const Op *op, const char *what, const char *hint) {
    diag_error(module->cx, op->loc ? *op->loc : (Loc){0}, "TypeError", "cannot differentiate %s", what);
    if (hint) diag_hint(module->cx, "%s", hint);
    diag_raise(module->cx);
}

typedef struct {
    Module *module;
    const Activity *activity;
    DeriveMode mode;
    Type *types; /* by value: what a buffer was last accessed as; TY_BOOL if not yet */
} Inspector;

static bool has_active_bits(const Activity *a, const Value *integer, int depth) {
    enum { DEEPEST = 8 };
    const Op *op = integer->op;
    if (!op || !type_is_int(integer->type) || depth == DEEPEST || !(op_flags(op) & SPECULATES)) return false;
    if (op->code == OP_BITCAST) return is_active(a, arg(op, 0));
    EACH (i, op->args)
        if (has_active_bits(a, arg(op, i), depth + 1)) return true;
    return false;
}

/* Whether a call may overwrite, with no log, what the backward sweep will read. */
static bool spoils(const Inspector *in, const Op *op, int position) {
    const Value *buffer = arg(op, position);
    if (in->mode == DERIVE_FORWARD || !class_of_buffer(in->activity, buffer)->is_read) return false;
    if (op->code == OP_CALL) return !defined_by(buffer, OP_ALLOC);
    RuntimeCall call = op->runtime.call;
    bool is_target = (call == RT_random_shuffle && position == 2) || (call == RT_buffer_copy && position == 0);
    return is_target && (!buffer->op || op->parent != buffer->op->parent || !is_unread(buffer, op->prev));
}

static void inspect_call(const Inspector *in, const Op *op) {
    const Activity *a = in->activity;
    bool is_primitive = op->code == OP_CALL && op->callee->is_primitive;
    if (item_stored_by(op).count || (is_primitive && op->callee->derivative)) return;
    bool changes_arrays = false;
    EACH (i, op->args) {
        const Value *value = arg(op, i);
        if (value->is_constant || value->type != TY_BUFFER || !(op_flags(op) & WRITES)) continue;
        changes_arrays |= is_active(a, value) || spoils(in, op, i);
    }
    if (op->code == OP_RUNTIME && runtime_info[op->runtime.call].parameters[0] == 'R' && any_active(a, op->args))
        refuse_to_derive(in->module, op, "a random draw by its parameters, or a shuffle of floats",
                         "scale a standard draw, as in mean + scale * rng.standard_normal(n), or shuffle positions");
    bool parses = op->code == OP_RUNTIME && op->runtime.call == RT_string_to_float;
    if (parses && arg(op, 0)->op && any_active(a, arg(op, 0)->op->args))
        refuse_to_derive(in->module, op, "a number that has been through a string", "use the number itself");
    bool is_new_list = op->code == OP_RUNTIME && !any_active(a, op->args);
    if (!changes_arrays && (is_new_list || !any_active(a, op->results))) return;
    const char *name = op->code == OP_CALL ? op->callee->source_name : runtime_info[op->runtime.call].name;
    if (op->code == OP_CALL && op->callee->is_recursive)
        refuse_to_derive(in->module, op, arena_printf(in->module->arena, "the recursive function %s()", name),
                         "write it as a loop");
    refuse_to_derive(in->module, op, arena_printf(in->module->arena, "this call, since `%s` has no derivative", name),
                     "compute it with loops and arithmetic, or outside the function that is differentiated");
}

static void inspect_access(const Inspector *in, const Op *op, const Value *buffer) {
    if (!is_active(in->activity, buffer) || type_moved(op) == TY_BOOL) return;
    Type *type = &in->types[buffer->id];
    if (*type != TY_BOOL && *type != type_moved(op))
        refuse_to_derive(in->module, op, "a view of an array as another type", "convert it with astype()");
    *type = type_moved(op);
}

static bool inspect(const Op *op, void *data) {
    const Inspector *in = data;
    const Activity *a = in->activity;
    Module *module = in->module;
    if (op->code == OP_CALL || op->code == OP_RUNTIME) inspect_call(in, op);
    if (source_of(op) || target_of(op)) inspect_access(in, op, source_of(op) ? source_of(op) : target_of(op));
    if (op->code == OP_BUFFER) in->types[result(op)->id] = arg(op, 0)->op->tensor.type.element;
    if (op->code == OP_TIE) in->types[result(op)->id] = in->types[arg(op, 0)->id];
    if ((op->code == OP_TRY || op->code == OP_CELL_STORE) && takes_part(a, op))
        refuse_to_derive(module, op, "a `try` statement", "test the condition with `if`");
    if (op->code == OP_BITCAST && type_is_float(result(op)->type) && has_active_bits(a, arg(op, 0), 0))
        refuse_to_derive(module, op, "an operation on the bits of a float", NULL);
    if (op->code == OP_BACKWARD && in->mode == DERIVE_FORWARD && any_active(a, op->args))
        refuse_to_derive(module, op, "a custom_vjp function in forward mode", "use reverse mode, or jax.custom_jvp");
    if (op->code == OP_ATOMIC && is_active(a, arg(op, 0)) && (op->number != ATOMIC_ADD || a->is_used[result(op)->id]))
        refuse_to_derive(module, op, "an atomic operation other than an addition whose result is unused", NULL);
    bool is_cooperative = op_is_storage(op) || (op_flags(op) & CONVERGENT);
    if (is_cooperative || (op->code == OP_PARALLEL && (op->marks & MARK_GRID)))
        refuse_to_derive(module, op, "a kernel whose threads work together", "write it as a parallel loop");
    return false;
}

void refuse_what_has_no_rule(Module *module, const Func *fn, const Activity *a, DeriveMode mode) {
    region_find(fn->body, inspect, &(Inspector){module, a, mode, NEW_ARRAY(module->arena, Type, fn->value_count)});
}
