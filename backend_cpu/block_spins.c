/* Lets a thread that spins step aside, since the thread that it waits for may be a later one of its own block.
 *
 * After some turns of a loop that may spin, a thread saves its values, notes which loop it is in, and leaves the phase.
 * The phase then runs again until no thread has. A thread that resumes walks down to its loop: it computes pure ops
 * again, and takes what any other op gave from what it saved. */
#include "backend_cpu/blocks.h"

enum { TURNS = 256, RUNNING = 0, FINISHED = -1 };

typedef struct {
    Block *k;
    const Phase *phase;
    Value **arrays;                    /* by value */
    ValueList saved;                   /* what a thread that stepped aside here would need */
    Value *places;                     /* for each thread, the number of the loop that it resumes at */
    Value *resumes, *turns, *any_left; /* one element each */
    Value *is_first_round;
    int loops; /* those that may spin, so far. They count from 1 */
} Spins;

static bool holds_spin(const Op *op) {
    EACH_REGION (inner, op)
        if (region_find(inner, may_spin, NULL)) return true;
    return may_spin(op, NULL);
}

static bool count_spin(const Op *op, void *count) {
    *(int *)count += may_spin(op, NULL);
    return false;
}

static Value *get(Builder *b, Value *cell) {
    return build_load(b, TY_I64, cell, build_i64(b, 0));
}

static void set(Builder *b, Value *cell, Value *value) {
    build_store(b, cell, build_i64(b, 0), value);
}

static void end_if(Builder *b, Op *branch) {
    build_close(b, (ValueList){0});
    build_enter(b, branch);
    build_close(b, (ValueList){0});
}

static Value *saved_array(Rewriter *rw, const Value *value) {
    Spins *s = rw->data;
    if (!s->arrays[value->id]) s->arrays[value->id] = block_scratch(s->k, s->k->capacity * type_bytes(value->type));
    return s->arrays[value->id];
}

static ValueList restore(Rewriter *rw, ValueList values) {
    const Spins *s = rw->data;
    ValueList restored = {0};
    EACH (i, values)
        PUSH(rw->b.module->arena, restored,
             build_load(&rw->b, values.items[i]->type, saved_array(rw, values.items[i]), mapped(rw, s->phase->thread)));
    return restored;
}

static void remember(Spins *s, ValueList values) {
    EACH (i, values) PUSH(s->k->rw.b.module->arena, s->saved, values.items[i]);
}

static void step_aside_in_time(Rewriter *rw, int loop) {
    const Spins *s = rw->data;
    Builder *b = &rw->b;
    Value *resumes = get(b, s->resumes), *running = build_i64(b, RUNNING), *thread = mapped(rw, s->phase->thread);
    resumes = build_select(b, build2(b, OP_EQ, resumes, build_i64(b, loop)), running, resumes);
    set(b, s->resumes, resumes);
    Value *turns = build2(b, OP_ADD, get(b, s->turns), build_i64(b, 1));
    set(b, s->turns, turns);
    Op *branch = build_if(
        b, build2(b, OP_AND, build2(b, OP_SLT, build_i64(b, TURNS), turns), build2(b, OP_EQ, resumes, running)));
    EACH (i, s->saved) build_store(b, saved_array(rw, s->saved.items[i]), thread, mapped(rw, s->saved.items[i]));
    build_store(b, s->places, thread, build_i64(b, loop));
    set(b, s->any_left, build_i64(b, 1));
    build_exit(b, s->phase->end->copy, (ValueList){0});
    end_if(b, branch);
}

static void copy_spinning_loop(Rewriter *rw, Op *op) {
    Spins *s = rw->data;
    Builder *b = &rw->b;
    ValueList params = op->regions[0]->params, args = mapped_list(rw, op->args), restored = restore(rw, params);
    Value *starts = build2(b, OP_EQ, get(b, s->resumes), build_i64(b, RUNNING));
    EACH (i, params) {
        Value **initial = &args.items[op->code == OP_FOR && i ? i + 2 : i];
        *initial = build_select(b, starts, *initial, restored.items[i]);
    }
    Op *copy = build_op(b, op->code, args);
    build_enter(b, copy);
    EACH (i, params) copy_param(rw, params.items[i]);
    remember(s, params);
    if (may_spin(op, NULL)) step_aside_in_time(rw, ++s->loops);
    build_close(b, copy_inline(rw, op->regions[0], (ValueList){0}));
    EACH (i, op->results)
        map_value(rw, op->results.items[i], op_add_result(b->module, copy, op->results.items[i]->type));
}

static void copy_resumable(Rewriter *rw, Op *op) {
    Spins *s = rw->data;
    int depth = s->saved.count;
    op_is_loop(op) && holds_spin(op) ? copy_spinning_loop(rw, op) : copy_op(rw, op);
    s->saved.count = depth;
}

static bool precedes_spin(const Op *op) {
    for (op = op->next; op; op = op->next)
        if (holds_spin(op)) return true;
    return false;
}

static void copy_unless_past(Rewriter *rw, Op *op) {
    Spins *s = rw->data;
    Builder *b = &rw->b;
    int last = s->loops;
    EACH_REGION (inner, op) region_find(inner, count_spin, &last);
    Op *branch = build_if(b, build2(b, OP_SLT, build_i64(b, last), get(b, s->resumes)));
    build_close(b, restore(rw, op->results));
    build_enter(b, branch);
    copy_resumable(rw, op);
    build_close(b, mapped_list(rw, op->results));
    map_values(rw, op->results, branch->results);
    remember(s, op->results);
    s->loops = last;
}

static void copy_thread(Rewriter *rw, Op *end) {
    Spins *s = rw->data;
    Builder *b = &rw->b;
    Value *thread = mapped(rw, s->phase->thread), *finished = build_i64(b, FINISHED);
    Value *place = build_select(b, s->is_first_round, build_i64(b, RUNNING), build_load(b, TY_I64, s->places, thread));
    Op *branch = build_if(b, build2(b, OP_NE, place, finished));
    build_store(b, s->places, thread, finished);
    set(b, s->resumes, place);
    set(b, s->turns, build_i64(b, 0));
    copy_op(rw, end);
    end_if(b, branch);
}

static void copy_in_rounds(Rewriter *rw, const Phase *phase) {
    Spins *s = rw->data;
    Builder *b = &rw->b;
    s->phase = phase;
    s->loops = s->saved.count = 0;
    s->places = block_scratch(s->k, s->k->capacity * type_bytes(TY_I64));
    Value **cells[] = {&s->resumes, &s->turns, &s->any_left};
    for (int i = 0; i < COUNT_OF(cells); i++) *cells[i] = block_scratch(s->k, type_bytes(TY_I64));
    Op *done = build_op(b, OP_BLOCK, (ValueList){0});
    build_enter(b, done);
    s->is_first_round =
        region_add_param(b->module, build_enter(b, build_op(b, OP_LOOP, VALUES(build_bool(b, true)))), TY_BOOL);
    set(b, s->any_left, build_i64(b, 0));
    copy_op(rw, phase->nest);
    Op *branch = build_if(b, build2(b, OP_EQ, get(b, s->any_left), build_i64(b, 0)));
    build_exit(b, done, (ValueList){0});
    end_if(b, branch);
    build_close(b, VALUES(build_bool(b, false)));
    build_leave(b);
    s->phase = NULL;
}

static bool is_in_scope(const Value *value, const Op *op) {
    const Region *home = value->op ? value->op->parent : value->region;
    while (op && op->parent != home) op = op->parent->owner;
    return op != NULL;
}

static bool intercept(Rewriter *rw, Op *op) {
    Spins *s = rw->data;
    if (!s->phase) {
        int at = 0;
        while (at < s->k->spinning.count && s->k->spinning.items[at].nest != op) at++;
        if (at < s->k->spinning.count) copy_in_rounds(rw, &s->k->spinning.items[at]);
        return at < s->k->spinning.count;
    }
    if (op != s->phase->end && !op_is_inside(op, s->phase->end)) return false;
    /* What the first arm of an `if` made is out of reach in the second. */
    while (s->saved.count && !is_in_scope(s->saved.items[s->saved.count - 1], op)) s->saved.count--;
    if (op == s->phase->end)
        copy_thread(rw, op);
    else if ((op_flags(op) & SPECULATES) || op->code == OP_THREAD_ID || !precedes_spin(op))
        copy_resumable(rw, op);
    else
        copy_unless_past(rw, op);
    return true;
}

static bool cannot_be_saved(const Op *op, void *unused) {
    (void)unused;
    ValueList made = op->code == OP_LOOP ? op->args : op->results;
    EACH (i, made)
        if (made.items[i]->type >= TY_BUFFER && !(op_flags(op) & SPECULATES)) return true;
    return op->code == OP_TRY;
}

void note_spinning(Block *k, Phase phase) {
    if (holds_spin(phase.end) && !region_find(phase.end->regions[0], cannot_be_saved, NULL))
        PUSH(k->rw.b.module->arena, k->spinning, phase);
}

void let_threads_step_aside(Block *k) {
    Module *module = k->rw.b.module;
    Func *chunk = k->launch->chunk;
    if (!k->spinning.count) return;
    func_number(module, chunk);
    rewrite_func(module, chunk, intercept,
                 &(Spins){.k = k, .arrays = NEW_ARRAY(module->arena, Value *, chunk->value_count)});
}
