/* Control flow in vector code.
 *
 * What all lanes agree on stays a branch. A divergent `if` runs each arm under its mask; a lane that takes a divergent
 * exit leaves its values in the block's results and goes inactive until the block ends. Values cross joins in stack
 * slots, which LLVM turns into phis. */
#include "backend_cpu/vector.h"

struct Junction {
    LLVMValueRef *slots; /* for the results, or a loop's parameters */
    LLVMValueRef mask;   /* the lanes that get there; NULL if they are those that went in */
    LLVMBasicBlockRef block;
};

static void vectorise_region(Vectoriser *v, const Region *region);

static LLVMTypeRef slot_type(const Vectoriser *v, const Value *value) {
    LLVMTypeRef scalar = lower_type(v->l, value->type);
    if (variation_of(v, value) != VARYING) return scalar;
    return value->type == TY_BOOL ? v->mask_type : LLVMVectorType(scalar, (unsigned)v->lanes);
}

static LLVMValueRef zeroed_slot(Vectoriser *v, LLVMTypeRef type) {
    LLVMValueRef slot = stack_slot(v->l, type);
    LLVMBuildStore(v->b, LLVMConstNull(type), slot);
    return slot;
}

typedef struct {
    const Vectoriser *v;
    const Op *op;
} Search;

static bool is_divergent_escape(const Op *op, void *data) {
    const Search *search = data;
    return op->code == OP_EXIT && search->v->shapes.is_divergent[op->target->id] &&
           op_is_inside(search->op, op->target);
}

static bool is_escape(const Op *op, void *data) {
    return op->code == OP_EXIT && op_is_inside(((const Search *)data)->op, op->target);
}

static bool loses_lanes(const Vectoriser *v, const Op *op) {
    EACH_REGION (inner, op)
        if (region_find(inner, v->shapes.is_divergent[op->id] ? is_escape : is_divergent_escape, &(Search){v, op}))
            return true;
    return false;
}

static Junction *open_junction(Vectoriser *v, const Op *op, ValueList values, const char *name) {
    Junction *junction = &v->junctions[op->id];
    *junction = (Junction){NEW_ARRAY(v->l->backend->module->arena, LLVMValueRef, values.count),
                           loses_lanes(v, op) ? zeroed_slot(v, v->mask_type) : NULL, new_block(v->l, name)};
    EACH (i, values) junction->slots[i] = zeroed_slot(v, slot_type(v, values.items[i]));
    return junction;
}

static LLVMValueRef load_mask(Vectoriser *v, LLVMValueRef slot) {
    return LLVMBuildLoad2(v->b, v->mask_type, slot, "");
}

static LLVMValueRef full_or(const Vectoriser *v, LLVMValueRef mask) {
    return mask ? mask : LLVMConstAllOnes(v->mask_type);
}

/* With `blends`, lanes that have got there before keep what they brought. */
static void deliver(Vectoriser *v, const LLVMValueRef *slots, ValueList targets, ValueList values, bool blends) {
    EACH (i, targets) {
        const Value *target = targets.items[i];
        bool varies = variation_of(v, target) == VARYING;
        LLVMValueRef value = !varies                   ? value_of(v->l, values.items[i])
                             : target->type == TY_BOOL ? mask_of(v, values.items[i])
                                                       : vector_of(v, values.items[i]);
        if (blends && v->mask)
            value = LLVMBuildSelect(v->b, mask_bools(v, v->mask), value,
                                    LLVMBuildLoad2(v->b, LLVMTypeOf(value), slots[i], ""), "");
        LLVMBuildStore(v->b, value, slots[i]);
    }
}

static void collect(Vectoriser *v, const LLVMValueRef *slots, ValueList values) {
    EACH (i, values) {
        LLVMValueRef value = LLVMBuildLoad2(v->b, slot_type(v, values.items[i]), slots[i], "");
        if (LLVMTypeOf(value) == v->mask_type && values.items[i]->type == TY_BOOL)
            define_mask(v, values.items[i], value);
        else
            define(v->l, values.items[i], value);
    }
}

static void add_lanes(Vectoriser *v, LLVMValueRef slot, LLVMValueRef mask) {
    if (slot) LLVMBuildStore(v->b, LLVMBuildOr(v->b, load_mask(v, slot), full_or(v, mask), ""), slot);
}

static void skip_unless_any(Vectoriser *v, LLVMValueRef mask, LLVMBasicBlockRef skip) {
    LLVMBasicBlockRef next = new_block(v->l, "active");
    LLVMBuildCondBr(v->b, any_lane(v, mask), next, skip);
    move_to(v->l, next);
}

/* The active lanes leave an `if` or a block. */
static void arrive(Vectoriser *v, const Op *op, ValueList values, bool is_first) {
    const Junction *junction = &v->junctions[op->id];
    bool diverges = v->shapes.is_divergent[op->id];
    deliver(v, junction->slots, op->results, values, diverges && !is_first);
    add_lanes(v, junction->mask, v->mask);
    LLVMBuildBr(v->b, diverges ? v->skip : junction->block);
}

static void close_junction(Vectoriser *v, const Op *op, const Vectoriser *before) {
    const Junction *junction = &v->junctions[op->id];
    move_to(v->l, junction->block);
    v->skip = before->skip;
    v->mask = junction->mask ? load_mask(v, junction->mask) : before->mask;
    if (junction->mask && v->shapes.is_divergent[op->id]) skip_unless_any(v, v->mask, v->skip);
    collect(v, junction->slots, op->results);
}

/* A short harmless arm costs less than a branch around it would mispredict. */
static bool runs_unguarded(const Region *arm) {
    enum { MOST_CYCLES = 12 };
    int cycles = 0;
    EACH_OP (op, arm) {
        cycles += op_info[op->code].cost;
        if (op->code != OP_YIELD && op->code != OP_EXIT && !(op_info[op->code].flags & SPECULATES)) return false;
    }
    return cycles <= MOST_CYCLES;
}

static void vectorise_if(Vectoriser *v, const Op *op) {
    const Vectoriser before = *v;
    const Junction *junction = open_junction(v, op, op->results, "endif");
    LLVMBasicBlockRef otherwise = new_block(v->l, "else");
    LLVMValueRef taken = NULL;
    if (v->shapes.is_divergent[op->id]) {
        bool is_combined = v->mask || v->masks[arg(op, 0)->id];
        taken = is_combined ? mask_of(v, arg(op, 0)) : widen_mask(v, vector_of(v, arg(op, 0)));
    } else {
        LLVMBasicBlockRef then = new_block(v->l, "then");
        LLVMBuildCondBr(v->b, value_of(v->l, arg(op, 0)), then, otherwise);
        move_to(v->l, then);
    }
    for (int arm = 0; arm < 2; arm++) {
        if (arm) move_to(v->l, otherwise);
        v->mask = before.mask;
        if (taken) {
            v->mask = both_masks(v, before.mask, arm ? LLVMBuildNot(v->b, taken, "") : taken);
            v->skip = arm ? junction->block : otherwise;
            if (!runs_unguarded(op->regions[arm])) skip_unless_any(v, v->mask, v->skip);
        }
        vectorise_region(v, op->regions[arm]);
        if (region_yield(op->regions[arm])) arrive(v, op, op->regions[arm]->last->args, arm == 0);
    }
    close_junction(v, op, &before);
}

static void vectorise_block(Vectoriser *v, const Op *op) {
    const Vectoriser before = *v;
    const Junction *junction = open_junction(v, op, op->results, "end");
    if (v->shapes.is_divergent[op->id]) v->skip = junction->block;
    vectorise_region(v, op->regions[0]);
    if (region_yield(op->regions[0])) arrive(v, op, op->regions[0]->last->args, false);
    close_junction(v, op, &before);
}

static void set_mask(Vectoriser *v, LLVMValueRef slot) {
    if (slot) LLVMBuildStore(v->b, full_or(v, v->mask), slot);
}

static void vectorise_loop(Vectoriser *v, const Op *op) {
    const Region *body = op->regions[0];
    const Junction *top = open_junction(v, op, body->params, "loop");
    deliver(v, top->slots, body->params, op->args, false);
    set_mask(v, top->mask);
    LLVMBuildBr(v->b, top->block);
    move_to(v->l, top->block);
    if (top->mask) v->mask = load_mask(v, top->mask);
    collect(v, top->slots, body->params);
    vectorise_region(v, body);
    if (!region_yield(body)) return;
    deliver(v, top->slots, body->params, body->last->args, false);
    set_mask(v, top->mask);
    LLVMBuildBr(v->b, top->block);
}

typedef struct {
    const Junction *end;
    LLVMBasicBlockRef body;
    LLVMValueRef active; /* a slot for the mask at the top of the body, or NULL */
    bool diverges;
} ForLoop;

/* Sends the lanes for which `goes_on` holds to the top of the body, and the rest to the end. */
static void repeat_while(Vectoriser *v, const ForLoop *loop, LLVMValueRef goes_on) {
    if (loop->diverges) {
        LLVMValueRef staying = widen_mask(v, goes_on);
        add_lanes(v, loop->end->mask, both_masks(v, v->mask, LLVMBuildNot(v->b, staying, "")));
        v->mask = both_masks(v, v->mask, staying);
        goes_on = any_lane(v, v->mask);
    }
    set_mask(v, loop->active);
    LLVMBuildCondBr(v->b, goes_on, loop->body, loop->end->block);
}

static LLVMValueRef bound_of(Vectoriser *v, const ForLoop *loop, const Value *value) {
    return loop->diverges ? vector_of(v, value) : value_of(v->l, value);
}

static void vectorise_for(Vectoriser *v, const Op *op) {
    const Vectoriser before = *v;
    const Region *body = op->regions[0];
    const Value *index = param(body, 0);
    ValueList carried = values_from(body->params, 1);
    ForLoop loop = {open_junction(v, op, carried, "endfor"), new_block(v->l, "for"), NULL,
                    v->shapes.is_divergent[op->id]};
    loop.active = loop.diverges ? stack_slot(v->l, v->mask_type) : loop.end->mask;
    LLVMValueRef counter = stack_slot(v->l, slot_type(v, index)), stop = bound_of(v, &loop, arg(op, 1)),
                 step = bound_of(v, &loop, arg(op, 2));
    if (variation_of(v, index) == AFFINE) v->strides[index->id] = v->strides[arg(op, 0)->id];
    deliver(v, &counter, values_slice(body->params, 0, 1), op->args, false);
    deliver(v, loop.end->slots, carried, values_from(op->args, 3), false);
    repeat_while(v, &loop, for_starts(v->l, bound_of(v, &loop, arg(op, 0)), stop, step));
    move_to(v->l, loop.body);
    v->mask = loop.active ? load_mask(v, loop.active) : before.mask;
    if (loop.diverges) v->skip = loop.end->block;
    collect(v, &counter, values_slice(body->params, 0, 1));
    collect(v, loop.end->slots, carried);
    vectorise_region(v, body);
    if (region_yield(body)) {
        deliver(v, loop.end->slots, carried, body->last->args, loop.diverges);
        LLVMBuildStore(v->b,
                       LLVMBuildAdd(v->b, value_of(v->l, index),
                                    variation_of(v, index) == VARYING ? step : value_of(v->l, arg(op, 2)), ""),
                       counter);
        repeat_while(v, &loop, for_continues(v->l, bound_of(v, &loop, index), stop, step));
    }
    close_junction(v, op, &before);
}

/* Leaves a closing yield to the region's op. */
static void vectorise_region(Vectoriser *v, const Region *region) {
    EACH_OP (op, region) {
        switch (op->code) {
        case OP_IF: vectorise_if(v, op); break;
        case OP_BLOCK: vectorise_block(v, op); break;
        case OP_FOR: vectorise_for(v, op); break;
        case OP_LOOP: vectorise_loop(v, op); break;
        case OP_EXIT: arrive(v, op->target, op->args, false); break;
        case OP_YIELD: break;
        default: vectorise_op(v, op);
        }
    }
}

static Vectoriser vectoriser_new(Lowering *l, const Op *op) {
    Arena *arena = l->backend->module->arena;
    unsigned lane_bits = op->number * 8 > 2 * host_vector_bytes(l->backend->module) ? 32 : 64;
    return (Vectoriser){.l = l,
                        .b = l->b,
                        .loop = op,
                        .lanes = op->number,
                        .shapes = analyse_shapes(arena, l->fn, op, NULL),
                        .strides = NEW_ARRAY(arena, LLVMValueRef, l->fn->value_count),
                        .masks = NEW_ARRAY(arena, LLVMValueRef, l->fn->value_count),
                        .junctions = NEW_ARRAY(arena, Junction, l->fn->size),
                        .mask_type =
                            LLVMVectorType(LLVMIntTypeInContext(l->part->context, lane_bits), (unsigned)op->number)};
}

void lower_vector_loop(Lowering *l, const Op *op) {
    Vectoriser v = vectoriser_new(l, op);
    const Region *body = op->regions[0];
    LLVMValueRef start = value_of(l, arg(op, 0)), lanes = const_i64(l, v.lanes);
    LLVMValueRef count =
        LLVMBuildAnd(v.b, LLVMBuildSub(v.b, value_of(l, arg(op, 1)), start, ""), const_i64(l, -v.lanes), "");
    LLVMValueRef stop = LLVMBuildAdd(v.b, start, count, "");
    bool is_one_trip = count == lanes && !(op->marks & MARK_RESUMES); /* the pipeline would not find that out */
    LLVMBasicBlockRef before = LLVMGetInsertBlock(v.b), top = new_block(l, "vector"), run = new_block(l, "lanes"),
                      end = new_block(l, "endvector");
    LLVMBuildBr(v.b, top);
    move_to(l, top);
    LLVMValueRef index = LLVMBuildPhi(v.b, l->i64, "");
    LLVMAddIncoming(index, &start, &before, 1);
    LLVMBuildCondBr(v.b, LLVMBuildICmp(v.b, LLVMIntNE, index, stop, ""), run, end);
    move_to(l, run);
    define(l, param(body, 0), index);
    v.strides[param(body, 0)->id] = const_i64(l, 1);
    if (op->marks & MARK_RESUMES) v.resume = end;
    vectorise_region(&v, body);
    if (region_yield(body)) {
        LLVMValueRef next = LLVMBuildAdd(v.b, index, lanes, "");
        LLVMBasicBlockRef last = LLVMGetInsertBlock(v.b);
        if (!is_one_trip) LLVMAddIncoming(index, &next, &last, 1);
        LLVMBuildBr(v.b, is_one_trip ? end : top);
    }
    move_to(l, end);
    define(l, result(op), is_one_trip ? stop : index);
}
