/* Launches that a tape records at run time, as runtime/tape.h describes.
 *
 * Each `derive` region in adjoint mode is a *site*. Its ops stay where they are, after a call that tells the tape what
 * they capture. Its adjoints go in one dispatcher, which follows each `tape_step`. A program with no such step keeps
 * nothing but the ops. */
#include "ir/derive/derive.h"
#include "ir/passes/passes.h"
#include "runtime/abi.h"

typedef struct {
    Module *module;
    const Op *op;
    int number;
    ValueList captures; /* the references come first */
    int reference_count;
    Type *elements;    /* by capture: what is accessed in it, or TY_BUFFER if nothing is */
    Func *adjoints[2]; /* if the buffers all differ, and if they may not */
    Diag refusal;      /* if there is no adjoint */
} Site;

static bool holds_floats(const Site *site, int capture) {
    return type_is_float(site->elements[capture]);
}

/* A function of the captures and then of the shadows, with each buffer tied. */
static Func *outline_site(const Site *site, bool may_alias, ValueList *ties) {
    Module *module = site->module;
    Func *fn = detached_func(module, site->op->loc);
    Rewriter rw = rewriter_new(module, fn, NULL, NULL);
    EACH (i, site->captures) copy_param(&rw, site->captures.items[i]);
    for (int i = 0; i < site->reference_count; i++) {
        Value *capture = site->captures.items[i], *buffer = param(fn->body, i);
        if (capture->type != TY_BUFFER) continue;
        Value *shadow =
            holds_floats(site, i) ? region_add_param(module, fn->body, TY_BUFFER) : const_blank(module, TY_BUFFER);
        Op *tie = build_op(&rw.b, OP_TIE, VALUES(buffer, shadow));
        tie->number = may_alias;
        map_value(&rw, capture, op_add_result(module, tie, TY_BUFFER));
    }
    copy_inline(&rw, site->op->regions[0], (ValueList){0});
    if (!region_ended(fn->body)) build_op(&rw.b, OP_YIELD, (ValueList){0});
    derive_func(module, fn);
    inline_all(module, fn);
    for (int i = 0; ties && i < site->reference_count; i++) PUSH(module->arena, *ties, NULL);
    EACH_OP (op, fn->body)
        if (ties && op->code == OP_TIE) ties->items[arg(op, 0)->position] = result(op);
    return fn;
}

/* ---- Recording */

typedef struct {
    const Activity *activity;
    const AliasClass *class;
} Use;

static bool accesses(const Op *op, void *data) {
    const Use *use = data;
    const Value *buffer = source_of(op) ? source_of(op) : target_of(op);
    return buffer && !buffer->is_constant && class_of_buffer(use->activity, buffer) == use->class;
}

static bool accesses_floats(const Op *op, void *use) {
    return accesses(op, use) && type_is_float(type_moved(op));
}

static Type element_of(const Func *fn, Use use) {
    const Op *access = region_find(fn->body, accesses_floats, &use);
    if (!access) access = region_find(fn->body, accesses, &use);
    return access ? type_moved(access) : TY_BUFFER;
}

static Type integer_like(Type type) {
    return type == TY_F64 ? TY_I64 : type == TY_F32 ? TY_I32 : type == TY_F16 ? TY_I16 : type;
}

static Value *as_word(Builder *b, Value *x) {
    if (type_is_float(x->type)) x = build_convert(b, OP_BITCAST, integer_like(x->type), x);
    return x->type == TY_I64 ? x : build_convert(b, OP_ZEXT, TY_I64, x);
}

static Value *from_word(Builder *b, Value *word, Type type) {
    if (type == TY_BOOL) return build2(b, OP_NE, word, build_i64(b, 0));
    if (integer_like(type) != TY_I64) word = build_convert(b, OP_NARROW, integer_like(type), word);
    return type_is_float(type) ? build_convert(b, OP_BITCAST, type, word) : word;
}

/* The words of tape_record. Also finds the site's elements. */
static ValueList describe_captures(Builder *b, Site *site) {
    Arena *arena = site->module->arena;
    ValueList ties = {0}, words = {0};
    Func *fn = outline_site(site, false, &ties);
    Activity activity = analyse_activity(site->module, fn);
    EACH (i, ties) {
        const AliasClass *class = ties.items[i] ? class_of_buffer(&activity, ties.items[i]) : NULL;
        if (class) site->elements[i] = element_of(fn, (Use){&activity, class});
        PUSH(arena, words, site->captures.items[i]);
        PUSH(arena, words,
             build_i64(b, class ? class->is_read * AKC_ACCESS_READ + class->is_written * AKC_ACCESS_WRITE : 0));
        PUSH(arena, words, build_i64(b, holds_floats(site, i) ? type_bytes(site->elements[i]) : 0));
        append_bytes_written(b, fn, site->captures, &activity, class, &words);
    }
    for (int i = ties.count; i < site->captures.count; i++) PUSH(arena, words, as_word(b, site->captures.items[i]));
    return words;
}

typedef struct {
    Module *module;
    Value *x, *y;
    int depth;
} Pair;

static bool may_be_equal(Pair pair);

static bool passes_equal(const Op *op, void *data) {
    const Pair *p = data;
    return op->code == OP_CALL && op->callee->body == p->x->region &&
           may_be_equal((Pair){p->module, arg(op, p->x->position), arg(op, p->y->position), p->depth + 1});
}

/* Two parameters differ if every call passes different buffers. */
static bool may_be_equal(Pair pair) {
    enum { DEEPEST = 4 };
    const Value *is_same = fold(&(Builder){.module = pair.module}, OP_EQ, TY_BOOL, VALUES(pair.x, pair.y));
    if (is_same) return !is_int(is_same, 0);
    const Region *body = pair.x->region;
    if (!body || body != pair.y->region || body->owner || pair.depth == DEEPEST) return true;
    EACH (i, pair.module->funcs) {
        const Func *fn = pair.module->funcs.items[i];
        if ((fn->body == body && fn->is_root) || region_find(fn->body, passes_equal, &pair)) return true;
    }
    return false;
}

static bool may_have_aliases(const Site *site) {
    for (int i = 0; i < site->reference_count; i++)
        for (int k = 0; k < i; k++)
            if (site->elements[i] == site->elements[k] && site->elements[i] != TY_BUFFER &&
                may_be_equal((Pair){site->module, site->captures.items[i], site->captures.items[k], 0}))
                return true;
    return false;
}

static void derive_site(void *data) {
    Site *site = data;
    bool has_floats = false;
    for (int i = 0; i < site->reference_count; i++) has_floats |= holds_floats(site, i);
    for (int may_alias = 0; has_floats && may_alias <= may_have_aliases(site); may_alias++)
        site->adjoints[may_alias] = sweep(site->module, outline_site(site, may_alias, NULL), DERIVE_ADJOINT);
}

static Site new_site(Module *module, const Op *op, int number) {
    Site site = {module, op, .number = number};
    ValueList captures = {0};
    op_collect_captures(module, op, &captures);
    EACH (i, captures)
        if (type_is_reference(captures.items[i]->type)) PUSH(module->arena, site.captures, captures.items[i]);
    site.reference_count = site.captures.count;
    EACH (i, captures)
        if (!type_is_reference(captures.items[i]->type)) PUSH(module->arena, site.captures, captures.items[i]);
    site.elements = NEW_ARRAY(module->arena, Type, captures.count);
    EACH (i, captures) site.elements[i] = TY_BUFFER;
    return site;
}

static Site record_site(Module *module, Op *op, int number) {
    Site site = new_site(module, op, number);
    Builder ahead = {.module = module, .region = op->parent, .before = op, .loc = op->loc};
    Op *choice = build_op(&ahead, OP_IF, VALUES(build_runtime(&ahead, RT_tape_is_listening, NULL, (ValueList){0})));
    Builder b = {.module = module, .region = op->parent, .loc = op->loc};
    build_enter(&b, choice);
    ValueList words = describe_captures(&b, &site);
    if (!context_try(module->cx, derive_site, &site)) {
        if (module->cx->diag.status != STATUS_ERROR || module->cx->is_past_limit) diag_raise(module->cx);
        site.refusal = module->cx->diag;
    }
    Op *record = build_op(&b, OP_RUNTIME,
                          VALUES(build_i64(&b, number), build_bool(&b, site.refusal.message != NULL),
                                 build_i64(&b, site.reference_count),
                                 build_i64(&b, site.captures.count - site.reference_count)));
    record->runtime.call = RT_tape_record;
    EACH (i, words) PUSH(module->arena, record->args, words.items[i]);
    build_close_alone(&b, choice);
    return site;
}

/* ---- Replaying */

static Value *fetch_object(Builder *b, Value *tape, int position, Type type, bool wants_shadow) {
    Value *object =
        build_runtime(b, RT_tape_object, NULL, VALUES(tape, build_i64(b, position), build_bool(b, wants_shadow)));
    object->type = type;
    return object;
}

static ValueList fetch_captures(Builder *b, const Site *site, Value *tape) {
    ValueList args = {0};
    EACH (i, site->captures) {
        Type type = site->captures.items[i]->type;
        Value *value =
            i < site->reference_count
                ? fetch_object(b, tape, i, type, false)
                : from_word(
                      b, build_runtime(b, RT_tape_number, NULL, VALUES(tape, build_i64(b, i - site->reference_count))),
                      type);
        value->known_bits = site->captures.items[i]->known_bits;
        PUSH(b->module->arena, args, value);
    }
    for (int i = 0; i < site->reference_count; i++)
        if (holds_floats(site, i)) PUSH(b->module->arena, args, fetch_object(b, tape, i, TY_BUFFER, true));
    return args;
}

static void raise_refusal(Builder *b, const Diag *refusal) {
    Arena *arena = b->module->arena;
    if (refusal->loc.span.source) b->loc = arena_copy(arena, &refusal->loc, sizeof(Loc));
    Failure failure = {refusal->kind, refusal->message, refusal->hint};
    build_check(b, build_bool(b, false), arena_copy(arena, &failure, sizeof failure), (ValueList){0});
}

static void run_adjoint(Rewriter *rw, const Site *site, Value *tape, const Func *adjoint) {
    rw->b.loc = site->op->loc;
    if (site->refusal.message)
        raise_refusal(&rw->b, &site->refusal);
    else if (adjoint)
        copy_inline(rw, adjoint->body, fetch_captures(&rw->b, site, tape));
}

/* A binary search among the adjoints [first, end), two for each site. */
static void dispatch(Rewriter *rw, const Site *sites, Value *tape, Value *wanted, int first, int end) {
    Builder *b = &rw->b;
    const Site *site = &sites[first / 2];
    if (end - first == 1 || (end - first == 2 && !site->adjoints[1])) {
        run_adjoint(rw, site, tape, site->adjoints[first % 2]);
        return;
    }
    int middle = end - first == 2 ? first + 1 : first + (end - first) / 4 * 2;
    Op *choice = build_if(b, build2(b, OP_SLT, wanted, build_i64(b, middle)));
    dispatch(rw, sites, tape, wanted, first, middle);
    build_close(b, (ValueList){0});
    build_enter(b, choice);
    dispatch(rw, sites, tape, wanted, middle, end);
    build_close(b, (ValueList){0});
}

static Func *build_dispatcher(Module *module, const Site *sites, int count) {
    Func *fn = func_new(module, "backward", sites[0].op->loc);
    fn->is_decorated = true;
    Rewriter rw = rewriter_new(module, fn, NULL, NULL);
    Value *tape = region_add_param(module, fn->body, TY_OBJECT), *wanted = region_add_param(module, fn->body, TY_I64);
    Op *choice = build_if(&rw.b, build2(&rw.b, OP_SLE, build_i64(&rw.b, 0), wanted));
    dispatch(&rw, sites, tape, wanted, 0, 2 * count);
    build_close_alone(&rw.b, choice);
    build_op(&rw.b, OP_YIELD, (ValueList){0});
    finish_derived(module, fn);
    return fn;
}

/* ---- The module */

typedef struct {
    Arena *arena;
    OpList sites, steps, watches;
} Census;

static bool count_op(const Op *op, void *data) {
    Census *c = data;
    if (op->code == OP_DERIVE && op->number == DERIVE_ADJOINT) PUSH(c->arena, c->sites, (Op *)op);
    if (op->code == OP_RUNTIME && op->runtime.call == RT_tape_step) PUSH(c->arena, c->steps, (Op *)op);
    if (op->code == OP_RUNTIME && op->runtime.call == RT_tape_watch) PUSH(c->arena, c->watches, (Op *)op);
    return false;
}

static void unwrap(Op *site) {
    bool returns = region_yield(site->regions[0]);
    while (!returns && site->next) op_remove(site->next);
    EACH_OP (op, site->regions[0]) {
        if (op->code == OP_YIELD) break;
        op_remove(op);
        op_insert(op, site->parent, site);
    }
    op_remove(site);
}

void lower_sites(Module *module) {
    Census c = {.arena = module->arena};
    EACH (i, module->funcs) region_find(module->funcs.items[i]->body, count_op, &c);
    if (!c.sites.count) return;
    Site *sites = NEW_ARRAY(module->arena, Site, c.sites.count);
    for (int i = 0; i < c.sites.count && c.steps.count; i++) sites[i] = record_site(module, c.sites.items[i], i);
    Func *dispatcher = c.steps.count ? build_dispatcher(module, sites, c.sites.count) : NULL;
    EACH (i, c.steps) {
        Op *step = c.steps.items[i];
        Builder b = {.module = module, .region = step->parent, .before = step->next, .loc = step->loc};
        build_call(&b, dispatcher, VALUES(arg(step, 0), result(step)));
    }
    for (int i = 0; i < c.watches.count && !dispatcher; i++) op_remove(c.watches.items[i]);
    EACH (i, c.sites) unwrap(c.sites.items[i]);
    module_order(module);
}
