/* The intrinsics for functions that are typed by their annotations, and for the threads of a Warp launch. */
#include <stdlib.h>

#include "frontend/specialiser.h"

/* annotations_of(function): those of its parameters, then that of its result. A decorator must ask, since they are
 * evaluated where the function is being defined. */
INTRINSIC(annotations_of) {
    const FunctionDef *def = args[0]->scope->def;
    if (!args[0]->frame || args[0]->frame->has_ended)
        unsupported(s, "decorating a function after it has been returned", "put the decorator on its `def`");
    Position outer = s->at;
    const Loc *loc = s->b.loc;
    s->at.frame = args[0]->frame;
    Term *annotations = make_tuple(s, (TermList){0});
    for (int i = 0; i <= def->params.count; i++) {
        const Expr *annotation = i < def->params.count ? def->params.items[i].annotation : def->returns;
        PUSH(s->arena, annotations->items, annotation ? eval(s, annotation) : s->none);
    }
    s->at = outer;
    s->b.loc = loc;
    return annotations;
}

INTRINSIC(required_count) {
    const FunctionDef *def = args[0]->scope->def;
    int required = 0;
    EACH (i, def->params) required += !def->params.items[i].default_value;
    return make_constant_int(s, required);
}

INTRINSIC(signatures_of) {
    return term_copy(s, item(args[0], FUNCTION_SIGNATURES));
}

/* replaced_definition(function): what its name stands for, until its `def` is done. */
INTRINSIC(replaced_definition) {
    Frame *frame = args[0]->frame;
    int slot = frame ? scope_slot(frame->scope, args[0]->scope->def->name) : -1;
    Term *earlier = slot < 0 ? NULL : read_slot(s, s->at.unit, frame, slot);
    return earlier && (earlier->kind == TERM_FUNCTION || earlier->kind == TERM_RECORD) ? earlier : s->none;
}

/* run_thread(context, kernel, args). The kernel is expanded in place, so the context needs no passing. */
INTRINSIC(run_thread) {
    const Scope *scope = args[1]->scope;
    Term *outer = s->at.thread_context;
    s->at.thread_context = args[0];
    if (scope->first_yield || expand(s, args[1], args[2]->items, NULL)->kind != TERM_NONE)
        fail(s, "TypeError", "store the result in an array argument", "the kernel '%s' must not return a value",
             scope->def->name);
    s->at.thread_context = outer;
    return s->none;
}

INTRINSIC(thread_context) {
    return s->at.thread_context ? s->at.thread_context : s->none;
}

/* The number of targets in the user's `i, j = f()`; 1 in any other statement. */
INTRINSIC(unpacked_count) {
    const Frame *frame = s->at.frame;
    while (frame->scope->home) frame = frame->caller;
    const Stmt *stmt = frame->statement;
    bool is_bare_call =
        stmt->kind == STMT_ASSIGN && stmt->assign.value->kind == EXPR_CALL && !stmt->assign.value->call.args.count;
    const Expr *target = is_bare_call ? stmt->assign.targets.items[0] : NULL;
    return make_constant_int(s, target && target->kind == EXPR_TUPLE ? target->items.count : 1);
}

Term *as_warp_sees(Specialiser *s, Term *callee) {
    if (s->at.rules.scalars != &warp_rules || in_library(s) || callee->kind != TERM_FUNCTION) return callee;
    const Namespace *home = callee->scope->home;
    if (!home || !(streq(home->name, "builtins") || streq(home->name, "math"))) return callee;
    Term *own = namespace_find(s, library_module(s, "warp._builtins"), callee->scope->def->name);
    return own ? own : callee;
}

/* A loop's index or an array's extent, which a kernel sees as an int32. */
static bool is_count(const Value *value) {
    if (value->type != TY_I64 || value->op || value->is_constant) return false;
    const Op *loop = value->region->owner;
    bool is_index = loop && (loop->code == OP_PARALLEL || (loop->code == OP_FOR && value == param(value->region, 0)));
    return is_index || value->known_bits;
}

static bool is_near_count(const Value *value) {
    enum { FARTHEST = 1 << 16 };
    if (defined_by(value, OP_NARROW)) return is_count(arg(value->op, 0));
    const Value *step = defined_by(value, OP_ADD) ? arg(value->op, 1) : NULL;
    return step && step->is_constant && llabs(step->integer) < FARTHEST && defined_by(arg(value->op, 0), OP_NARROW) &&
           is_near_count(arg(value->op, 0));
}

/* Sums and products agree in both widths unless they overflow, and then the wide index is out of bounds: an error,
 * where Warp would use some other element. Under a min or a max nothing would show, so only counts are widened there.
 */
static Value *widen(Builder *b, Value *value, bool is_checked, int depth) {
    enum { DEEPEST = 6 };
    const Op *op = value->op;
    if (op && op->code == OP_NARROW && is_count(arg(op, 0))) return arg(op, 0);
    bool is_extreme = op && (op->code == OP_SMIN || op->code == OP_SMAX);
    bool is_ring = op && (op->code == OP_ADD || op->code == OP_SUB || op->code == OP_MUL);
    if (depth == DEEPEST || !(is_extreme || (is_ring && (is_checked || is_near_count(value)))))
        return build_convert(b, OP_SEXT, TY_I64, value);
    Value *left = widen(b, arg(op, 0), is_checked && is_ring, depth + 1);
    return build2(b, op->code, left, widen(b, arg(op, 1), is_checked && is_ring, depth + 1));
}

/* Range analysis and the vectoriser follow only 64-bit indices. */
Value *widened_index(Specialiser *s, Term *index) {
    return index->dtype == AKC_INT32 ? widen(&s->b, leaf(index, 0), true, 0) : as_index(s, index);
}

INTRINSIC(caller_is_warp) {
    return make_constant_bool(s, s->at.user_rules.scalars == &warp_rules);
}

const Intrinsic warp_intrinsics[] = {
    {"annotations_of", annotations_of, TAKES_FUNCTION},
    {"required_count", required_count, TAKES_FUNCTION},
    {"signatures_of", signatures_of, TAKES_FUNCTION},
    {"replaced_definition", replaced_definition, TAKES_FUNCTION},
    {"run_thread", run_thread, 0},
    {"thread_context", thread_context, 0},
    {"unpacked_count", unpacked_count, 0},
    {"caller_is_warp", caller_is_warp, 0},
    {NULL, NULL, 0},
};
