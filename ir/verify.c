/* The verifier: types against ops.def, definitions before uses, and control flow that fits together. */
#include "ir/ir.h"

typedef struct {
    Module *module;
    const Func *fn;
    const char *after;
    const Value **visible; /* by id */
} Verifier;

static void require(const Verifier *v, const Op *op, bool holds, const char *rule) {
    if (holds) return;
    ICE(v->module->cx, "after %s, in @%s, `%s` (op %d, line %u) breaks a rule: %s", v->after, v->fn->name,
        op ? op_info[op->code].name : "a region", op ? op->id : -1, op && op->loc ? op->loc->span.line : 0, rule);
}

static bool fits_letter(char letter, Type type, const Value **same, const Value *value) {
    switch (letter) {
    case '?': return true;
    case 'b': return type == TY_BOOL;
    case 'x': return type == TY_I64;
    case 'm': return type == TY_BUFFER;
    case 'o': return type == TY_OBJECT;
    case 't': return type == TY_TENSOR;
    case 'c': return type == TY_CELL;
    default: break;
    }
    if (!*same) *same = value;
    if ((*same)->type != type) return false;
    return letter == 'a' ||
           (letter == 'f' ? type_is_float(type) : type_is_int(type) || (letter == 'n' && type == TY_BOOL));
}

static bool fits_letters(const char *letters, ValueList values, const Value **same) {
    EACH (i, values) {
        if (letters[i] == '*') return true;
        if (!letters[i] || letters[i] == ':' || !fits_letter(letters[i], values.items[i]->type, same, values.items[i]))
            return false;
    }
    return strchr("*:", letters[values.count]) != NULL;
}

static bool same_types(ValueList a, ValueList b) {
    if (a.count != b.count) return false;
    EACH (i, a)
        if (a.items[i]->type != b.items[i]->type) return false;
    return true;
}

static bool has_result_types(const Func *fn, ValueList values) {
    if (values.count != fn->result_types.count) return false;
    EACH (i, values)
        if (values.items[i]->type != fn->result_types.items[i]) return false;
    return true;
}

static bool yield_fits(const Verifier *v, const Op *yield) {
    const Op *owner = yield->parent->owner;
    if (!owner) return has_result_types(v->fn, yield->args);
    switch (owner->code) {
    case OP_TRY: return false;
    case OP_BACKWARD:
    case OP_BATCH: return true;
    case OP_LOOP: return same_types(yield->args, owner->args);
    case OP_VECTOR_FOR: return yield->args.count == 0;
    case OP_MAP:
        return yield->args.count == owner->tensor.type.parts && arg(yield, 0)->type == owner->tensor.type.element;
    case OP_REDUCE_AXES:
        return same_types(yield->args, values_from(owner->args, owner->args.count - yield->args.count));
    default: return same_types(yield->args, owner->results);
    }
}

static bool exit_fits(const Op *exit) {
    for (const Op *op = exit->parent->owner; op && op->code != OP_PARALLEL && op->code != OP_MAP;
         op = op->parent->owner)
        if (op == exit->target) return op->code == OP_BLOCK && same_types(exit->args, op->results);
    return false;
}

static bool control_fits(const Verifier *v, const Op *op) {
    switch (op->code) {
    case OP_YIELD: return yield_fits(v, op);
    case OP_EXIT: return exit_fits(op);
    case OP_IF:
    case OP_TRY: return op->regions[1] != NULL;
    case OP_LOOP: return same_types(op->args, op->regions[0]->params);
    case OP_FOR:
        return same_types(values_from(op->args, 3), op->results) &&
               same_types(values_from(op->regions[0]->params, 1), op->results);
    case OP_PARALLEL:
        return op->args.count == op->number + 2 * op->results.count + ((op->marks & MARK_GRID) != 0) &&
               same_types(values_from(op->regions[0]->params, op->number), op->results);
    case OP_CALL: return same_types(op->args, op->callee->body->params) && has_result_types(op->callee, op->results);
    default: return true;
    }
}

static void set_visible(Verifier *v, ValueList values, bool visible) {
    EACH (i, values) v->visible[values.items[i]->id] = visible ? values.items[i] : NULL;
}

static void verify_region(Verifier *v, const Region *region) {
    require(v, region->owner, region_ended(region), "a region ends in a terminator");
    set_visible(v, region->params, true);
    EACH_OP (op, region) {
        require(v, op, op->parent == region, "an op knows its region");
        require(v, op, op == region->last || !(op_info[op->code].flags & TERMINATES), "a terminator comes last");
        EACH (i, op->args) {
            const Value *value = arg(op, i);
            require(v, op, value->is_constant || (value->id < v->fn->value_count && v->visible[value->id] == value),
                    "a value is defined before it is used");
        }
        const char *signature = op_info[op->code].signature;
        const Value *same = NULL;
        require(v, op,
                fits_letters(strchr(signature, ':') + 1, op->args, &same) &&
                    fits_letters(signature, op->results, &same),
                "operands and results have the types of the signature");
        require(v, op, control_fits(v, op), "values that are passed on have the types that their target takes");
        EACH_REGION (inner, op) verify_region(v, inner);
        set_visible(v, op->results, true);
    }
    EACH_OP (op, region) set_visible(v, op->results, false);
    set_visible(v, region->params, false);
}

void module_verify(Module *module, const char *after) {
    EACH (i, module->funcs) {
        Func *fn = module->funcs.items[i];
        func_number(module, fn);
        ArenaMark mark = arena_mark(&module->cx->scratch);
        Verifier v = {module, fn, after, NEW_ARRAY(&module->cx->scratch, const Value *, fn->value_count)};
        verify_region(&v, fn->body);
        arena_release(&module->cx->scratch, mark);
    }
}
