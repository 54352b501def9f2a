/* Spreading a prange loop's inner loops over threads.
 *
 * With a thread for each `i` of `out[i, j] = ...`, a warp touches 32 different rows at once. If the `j` loop's
 * iterations are independent, each of `width` neighbouring threads can take every `width`th of them, and the warp then
 * touches one run of memory. Independence usually rests on strides and on which arrays are the same, so the host tests
 * for it at each launch. If the test fails every width is 1, and the same kernel runs the loops in order. */
#include "backend_ptx/ptx.h"

enum {
    MOST_STEPS = 400,
    WIDEST_ELEMENT = 16, /* neighbouring threads that are further apart than this gain nothing */
    WIDTH_BITS = 36,     /* for all the widths together */
    COUNT_BITS = 26,
    STRIDE_BITS = 31,
};

typedef struct {
    const Host *host;
    const Launch *launch;
    Builder b; /* in the host's code */
    const Op *loops[MOST_NESTED];
    int depth, steps;
    VEC(const Op *) accesses;
    Value *is_safe;
} Search;

/* The loop that does all of a region's writing and looping, if it is a plain count. */
static const Op *sole_loop(const Region *region) {
    const Op *busy = NULL;
    EACH_OP (op, region) {
        bool loops = op_is_loop(op);
        EACH_REGION (inner, op) loops |= region_has_loop(inner);
        if (!loops && !(op_effects(op) & WRITES)) continue;
        if (busy) return NULL;
        busy = op;
    }
    if (!busy) return NULL;
    if (busy->code == OP_FOR)
        return !busy->results.count && is_int(arg(busy, 2), 1) && !op_has_escape(busy) ? busy : NULL;
    if (busy->code == OP_BLOCK) return sole_loop(busy->regions[0]);
    for (int arm = 0; busy->code == OP_IF && arm < 2; arm++)
        if (!(region_effects(busy->regions[!arm]) & WRITES)) return sole_loop(busy->regions[arm]);
    return NULL;
}

/* NULL if the value differs between iterations. */
static Value *on_host(const Search *s, Value *value) {
    if (value->is_constant) return value;
    bool is_captured = is_parameter(value) && value->position < s->launch->capture_count;
    return is_captured ? captured_value(s->host, s->launch, value->position) : NULL;
}

/* How far a value moves with each trip of a loop, as a host value; or NULL if that varies. */
static Value *stride_of(Search *s, Value *value, const Op *loop) {
    Builder *b = &s->b;
    if (!value_is_inside(value, s->loops[0])) return build_i64(b, 0);
    for (int level = 0; level < s->depth; level++)
        if (value == param(s->loops[level]->regions[0], 0)) return build_i64(b, s->loops[level] == loop);
    const Op *op = value->op;
    if (!op || !(op_flags(op) & STABLE) || s->steps++ > MOST_STEPS) return NULL;
    Value *strides[2] = {0};
    bool moves = false;
    EACH (i, op->args) {
        Value *stride = strides[i % 2] = stride_of(s, arg(op, i), loop);
        if (!stride) return NULL;
        moves |= !is_int(stride, 0);
    }
    if (!moves) return build_i64(b, 0);
    if (op->code == OP_ADD || op->code == OP_SUB) return build2(b, op->code, strides[0], strides[1]);
    for (int side = 0; op->code == OP_MUL && side < 2; side++)
        if (on_host(s, arg(op, side))) return build2(b, OP_MUL, strides[!side], on_host(s, arg(op, side)));
    return NULL;
}

static bool collect_access(const Op *op, void *search) {
    Search *s = search;
    if (op->code != OP_LOAD && op->code != OP_STORE) return op_flags(op) & (READS | WRITES);
    Value *buffer = arg(op, 0);
    if (defined_by(buffer, OP_SCRATCH)) return !value_is_inside(buffer, s->loops[s->depth - 1]);
    PUSH(s->b.module->arena, s->accesses, op);
    return buffer->is_constant || !on_host(s, buffer);
}

static void require(Search *s, Opcode comparison, Value *x, Value *y) {
    s->is_safe = build2(&s->b, OP_AND, s->is_safe, build2(&s->b, comparison, x, y));
}

static Value *base_of(const Op *access, int64_t *offset) {
    Value *index = arg(access, 1);
    bool is_offset = defined_by(index, OP_ADD) && arg(index->op, 1)->is_constant &&
                     arg(index->op, 1)->integer == (int16_t)arg(index->op, 1)->integer;
    *offset = is_offset ? arg(index->op, 1)->integer : 0;
    return is_offset ? arg(index->op, 0) : index;
}

/* How many neighbouring elements of a store's buffer one iteration touches, or 0 if they are scattered. */
static int64_t footprint(Search *s, const Op *store) {
    int64_t low, offset;
    const Value *base = base_of(store, &low);
    int64_t high = low;
    EACH (i, s->accesses) {
        const Op *other = s->accesses.items[i];
        if (arg(other, 0) != arg(store, 0)) {
            require(s, OP_NE, on_host(s, arg(other, 0)), on_host(s, arg(store, 0)));
            continue;
        }
        if (base_of(other, &offset) != base || element_bytes(other) != element_bytes(store)) return 0;
        low = offset < low ? offset : low;
        high = offset > high ? offset : high;
    }
    return high - low + 1;
}

/* Only the outermost loop may start at a different place in each iteration, as one over a triangle does. */
static Value *trips_of(Search *s, const Op *loop) {
    Value *start = on_host(s, arg(loop, 0)), *stop = on_host(s, arg(loop, 1));
    if (!stop || (!start && loop != s->loops[0])) return NULL;
    Value *limit = build_i64(&s->b, INT64_C(1) << STRIDE_BITS);
    require(s, OP_ULT, stop, limit);
    Value *trips = start ? build2(&s->b, OP_SUB, stop, start) : stop;
    require(s, OP_ULT, trips, limit);
    return trips;
}

/* Each loop must step over all that the loops inside it touch. One that does not move the store stays serial. Returns a
 * bit for each level that moves it, or 0. */
static unsigned separate_iterations(Search *s, const Op *store, Value **trips) {
    Builder *b = &s->b;
    int64_t elements = footprint(s, store);
    Value *span = build_i64(b, elements);
    unsigned levels = 0;
    for (int level = s->depth - 1; level >= 0 && elements; level--) {
        Value *stride = stride_of(s, arg(store, 1), s->loops[level]);
        if (stride && is_int(stride, 0)) continue;
        if (!trips[level]) trips[level] = trips_of(s, s->loops[level]);
        if (!stride || !trips[level]) return 0;
        require(s, OP_SLE, span, stride);
        require(s, OP_SLE, stride, build_i64(b, levels ? INT64_C(1) << STRIDE_BITS : WIDEST_ELEMENT));
        span = build2(b, OP_ADD, span, build2(b, OP_MUL, stride, build2(b, OP_SUB, trips[level], build_i64(b, 1))));
        levels |= 1U << level;
    }
    return levels;
}

static unsigned find_levels(Search *s, Value **trips) {
    const Region *body = s->launch->body->body;
    for (const Op *loop = sole_loop(body); loop && s->depth < MOST_NESTED; loop = sole_loop(loop->regions[0]))
        s->loops[s->depth++] = loop;
    if (!s->depth || region_find(body, collect_access, s)) return 0;
    unsigned levels = 0;
    const Value *written = NULL;
    EACH (i, s->accesses) {
        const Op *store = s->accesses.items[i];
        if (store->code != OP_STORE || arg(store, 0) == written) continue;
        unsigned moving = separate_iterations(s, store, trips);
        if (!moving || (levels && moving != levels)) return 0;
        levels = moving;
        written = arg(store, 0);
    }
    return is_int(s->is_safe, 0) ? 0 : levels;
}

Nest spread_nest(Host *host, Launch *launch) {
    Nest nest = {.first_width = launch->capture_count};
    if (launch->is_grid || launch->combine || launch->capture_count + MOST_NESTED >= MOST_CAPTURES) return nest;
    Search s = {.host = host, .launch = launch, .b = before_launch(host, launch)};
    Builder *b = &s.b;
    s.is_safe = build2(b, OP_ULT, arg(b->before, 0), build_i64(b, INT64_C(1) << COUNT_BITS));
    Value *trips[MOST_NESTED] = {0}, *one = build_i64(b, 1), *threads = one;
    unsigned levels = find_levels(&s, trips);
    if (!levels) return nest;
    int64_t widest = INT64_C(1) << WIDTH_BITS / __builtin_popcount(levels);
    for (int level = 0; level < s.depth; level++) {
        if (!(levels >> level & 1)) continue;
        Value *width = build2(b, OP_SMAX, build2(b, OP_SMIN, trips[level], build_i64(b, widest)), one);
        width = build_select(b, s.is_safe, width, one);
        threads = build2(b, OP_MUL, threads, width);
        add_capture(host, launch, width, (Bounds){1, widest, width->is_constant ? width : NULL});
        nest.loops[nest.depth++] = s.loops[level];
        report(host->module, s.loops[level]->loc, "loop: spread over GPU threads%s",
               s.is_safe->is_constant ? "" : ", if a test at launch shows that its iterations are independent");
    }
    launch->spread_capture = launch->capture_count;
    add_capture(host, launch, threads, (Bounds){1, INT64_C(1) << WIDTH_BITS, threads->is_constant ? threads : NULL});
    return nest;
}
