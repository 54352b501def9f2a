/* Functions, control flow, memory and failures. Structured regions come out as plain branches and phis. */
#include "backend_llvm/lower.h"

static Arena *arena_of(const Lowering *l) {
    return l->backend->module->arena;
}

Lowering lowering_new(Backend *backend, Part *part, const Target *target) {
    LLVMContextRef context = part->context;
    return (Lowering){.backend = backend,
                      .target = target,
                      .part = part,
                      .b = part->builder,
                      .i1 = LLVMInt1TypeInContext(context),
                      .i8 = LLVMInt8TypeInContext(context),
                      .i32 = LLVMInt32TypeInContext(context),
                      .i64 = LLVMInt64TypeInContext(context),
                      .pointer = LLVMPointerTypeInContext(context, 0)};
}

static LLVMValueRef add_constant(Lowering *l, const char *name, LLVMValueRef contents, unsigned space) {
    LLVMValueRef global = LLVMAddGlobalInAddressSpace(l->part->module, LLVMTypeOf(contents), name, space);
    LLVMSetInitializer(global, contents);
    LLVMSetGlobalConstant(global, true);
    LLVMSetLinkage(global, LLVMInternalLinkage);
    return global;
}

LLVMValueRef constant_text(Lowering *l, const char *bytes, size_t length) {
    return add_constant(l, "text", LLVMConstStringInContext(l->part->context, bytes, (unsigned)length, false), 0);
}

/* A placeholder is an empty immortal object too, so that code which looks at its header needs no test for NULL. */
static LLVMValueRef constant_object(Lowering *l, const Value *value) {
    if (!l->target->has_status && !value->string) return LLVMConstNull(lower_type(l, value->type));
    LLVMValueRef *known = (LLVMValueRef *)map_slot(&l->part->globals, (const void *)&value, sizeof(Value *));
    if (*known) return *known;
    Bytes text = value->string ? *value->string : (Bytes){"", 0};
    if (!l->target->has_status) {
        /* A kernel can only print a string, and names it to the host as runtime/abi.h says. */
        Failure holder = {.message = arena_string(arena_of(l), text.bytes, text.length)};
        return *known = LLVMConstIntToPtr(const_i64(l, 2 * add_site(l->backend, &holder, NULL) + 1), l->pointer);
    }
    AkcObjectKind kind = AKC_OBJECT_ASCII;
    for (size_t i = 0; i < text.length; i++)
        if (text.bytes[i] & 0x80) kind = AKC_OBJECT_STRING;
    LLVMValueRef fields[] = {const_i64(l, AKC_IMMORTAL), const_i64(l, kind), constant_text(l, text.bytes, text.length),
                             const_i64(l, (int64_t)text.length), const_i64(l, AKC_ACCESS_READ | AKC_ACCESS_WRITE)};
    return *known = add_constant(l, "string",
                                 LLVMConstStructInContext(l->part->context, fields, COUNT_OF(fields), false), 0);
}

LLVMValueRef value_of(Lowering *l, const Value *value) {
    if (!value->is_constant) return l->values[value->id];
    if (type_is_reference(value->type)) return constant_object(l, value);
    LLVMTypeRef type = lower_type(l, value->type);
    return value->type >= TY_F32 ? LLVMConstReal(type, value->real) : LLVMConstInt(type, const_bits(value), false);
}

void define(Lowering *l, const Value *value, LLVMValueRef lowered) {
    l->values[value->id] = lowered;
    if (l->names_values && value->name && !LLVMIsConstant(lowered))
        LLVMSetValueName2(lowered, value->name, strlen(value->name));
    if (value->type == TY_BUFFER)
        l->data[value->id] = defined_by(value, OP_SCRATCH) ? lowered : l->target->buffer_data(l, lowered);
}

LLVMValueRef data_of(Lowering *l, const Value *buffer) {
    return buffer->is_constant ? LLVMConstNull(lower_type(l, TY_BUFFER)) : l->data[buffer->id];
}

LLVMValueRef table_address(Lowering *l, const Table *table) {
    Value **key = NEW_ARRAY(arena_of(l), Value *, table->count + 1); /* longer than any constant object's key */
    for (int i = 0; i < table->count; i++) key[i] = table->entries[i];
    LLVMValueRef *known =
        (LLVMValueRef *)map_slot(&l->part->globals, (const void *)key, (size_t)(table->count + 1) * sizeof(Value *));
    if (*known) return *known;
    LLVMValueRef *entries = NEW_ARRAY(arena_of(l), LLVMValueRef, table->count);
    for (int i = 0; i < table->count; i++) entries[i] = to_memory(l, value_of(l, table->entries[i]));
    return *known = add_constant(l, "table", LLVMConstArray2(LLVMTypeOf(entries[0]), entries, (uint64_t)table->count),
                                 l->target->buffer_space);
}

LLVMBasicBlockRef new_block(Lowering *l, const char *name) {
    return LLVMAppendBasicBlockInContext(l->part->context, l->function, l->names_values ? name : "");
}

void move_to(Lowering *l, LLVMBasicBlockRef block) {
    LLVMMoveBasicBlockAfter(block, LLVMGetInsertBlock(l->b));
    LLVMPositionBuilderAtEnd(l->b, block);
}

LLVMValueRef stack_slot(Lowering *l, LLVMTypeRef type) {
    LLVMBasicBlockRef here = LLVMGetInsertBlock(l->b), entry = LLVMGetEntryBasicBlock(l->function);
    LLVMPositionBuilder(l->b, entry, LLVMGetFirstInstruction(entry));
    LLVMValueRef slot = LLVMBuildAlloca(l->b, type, "");
    LLVMPositionBuilderAtEnd(l->b, here);
    return slot;
}

static Join new_join(Lowering *l, const char *name, ValueList values) {
    Join join = {new_block(l, name), NEW_ARRAY(arena_of(l), LLVMValueRef, values.count)};
    LLVMBasicBlockRef here = LLVMGetInsertBlock(l->b);
    LLVMPositionBuilderAtEnd(l->b, join.block);
    EACH (i, values) join.phis[i] = LLVMBuildPhi(l->b, lower_type(l, values.items[i]->type), "");
    LLVMPositionBuilderAtEnd(l->b, here);
    return join;
}

static void add_incoming(Lowering *l, LLVMValueRef phi, LLVMValueRef value) {
    LLVMBasicBlockRef here = LLVMGetInsertBlock(l->b);
    LLVMAddIncoming(phi, &value, &here, 1);
}

static void pass_to(Lowering *l, const LLVMValueRef *phis, ValueList values) {
    EACH (i, values) add_incoming(l, phis[i], value_of(l, values.items[i]));
}

static void enter_join(Lowering *l, Join join, ValueList values) {
    move_to(l, join.block);
    EACH (i, values) define(l, values.items[i], join.phis[i]);
}

void branch_rarely(Lowering *l, LLVMValueRef condition, LLVMBasicBlockRef rare) {
    LLVMContextRef context = l->part->context;
    LLVMBasicBlockRef next = new_block(l, "ok");
    LLVMValueRef branch = LLVMBuildCondBr(l->b, condition, rare, next);
    LLVMMetadataRef weights[] = {LLVMMDStringInContext2(context, "branch_weights", strlen("branch_weights")),
                                 LLVMValueAsMetadata(LLVMConstInt(l->i32, 1, false)),
                                 LLVMValueAsMetadata(LLVMConstInt(l->i32, 1 << 20, false))};
    LLVMSetMetadata(branch, LLVMGetMDKindIDInContext(context, "prof", strlen("prof")),
                    LLVMMetadataAsValue(context, LLVMMDNodeInContext2(context, weights, COUNT_OF(weights))));
    move_to(l, next);
}

LLVMBasicBlockRef unwind_block(Lowering *l) {
    if (!l->failure.unwind) l->failure.unwind = new_block(l, "unwind");
    return l->failure.unwind;
}

/* All the failures of a function share one block, which keeps each check down to a compare and a branch. */
void raise_if(Lowering *l, LLVMValueRef condition, const Failure *failure, const Loc *loc, ValueList words) {
    Value *word = const_blank(l->backend->module, TY_I64);
    if (!l->failure.raise.block) l->failure.raise = new_join(l, "raise", VALUES(word, word, word, word, word));
    LLVMValueRef passed[1 + AKC_ERROR_WORDS] = {const_i64(l, add_site(l->backend, failure, loc))};
    for (int i = 0; i < AKC_ERROR_WORDS; i++)
        passed[1 + i] = i < words.count ? to_word(l, value_of(l, words.items[i])) : LLVMGetUndef(l->i64);
    for (int i = 0; i < COUNT_OF(passed); i++) add_incoming(l, l->failure.raise.phis[i], passed[i]);
    if (condition)
        branch_rarely(l, condition, l->failure.raise.block);
    else
        LLVMBuildBr(l->b, l->failure.raise.block);
}

void finish_raising(Lowering *l) {
    if (!l->failure.raise.block) return;
    LLVMPositionBuilderAtEnd(l->b, l->failure.raise.block);
    l->target->raise(l, l->failure.raise.phis);
}

static void lower_if(Lowering *l, const Op *op) {
    LLVMBasicBlockRef arms[2] = {new_block(l, "then"), new_block(l, "else")};
    Join end = l->joins[op->id] = new_join(l, "endif", op->results);
    LLVMBuildCondBr(l->b, value_of(l, arg(op, 0)), arms[0], arms[1]);
    for (int arm = 0; arm < 2; arm++) {
        move_to(l, arms[arm]);
        lower_region(l, op->regions[arm]);
    }
    enter_join(l, end, op->results);
}

static LLVMValueRef by_direction(Lowering *l, LLVMValueRef step, LLVMValueRef rising, LLVMValueRef falling) {
    LLVMValueRef rises = LLVMBuildICmp(l->b, LLVMIntSGT, step, int_like(step, 0), "");
    return LLVMIsAConstantInt(rises) ? LLVMIsNull(rises) ? falling : rising
                                     : LLVMBuildSelect(l->b, rises, rising, falling, "");
}

LLVMValueRef for_starts(Lowering *l, LLVMValueRef index, LLVMValueRef stop, LLVMValueRef step) {
    return LLVMBuildICmp(l->b, LLVMIntSLT, by_direction(l, step, index, stop), by_direction(l, step, stop, index), "");
}

static LLVMValueRef distance_left(Lowering *l, LLVMValueRef index, LLVMValueRef stop, LLVMValueRef step) {
    return LLVMBuildSub(l->b, by_direction(l, step, stop, index), by_direction(l, step, index, stop), "");
}

static LLVMValueRef stride_of(Lowering *l, LLVMValueRef step) {
    return by_direction(l, step, step, LLVMBuildNeg(l->b, step, ""));
}

/* Comparing the distance left, where the next index would do, cannot overflow and needs no division. */
LLVMValueRef for_continues(Lowering *l, LLVMValueRef index, LLVMValueRef stop, LLVMValueRef step) {
    if (step == int_like(step, 1) || step == int_like(step, -1))
        return for_starts(l, LLVMBuildAdd(l->b, index, step, ""), stop, step);
    LLVMValueRef left = distance_left(l, index, stop, step);
    return LLVMBuildICmp(l->b, LLVMIntUGT, left, stride_of(l, step), "");
}

/* LLVM's strength reduction is slow, and is wasted on a loop that is rare or is only a tail. It cannot see through
 * this intrinsic, which generates no code. */
static LLVMValueRef hide_counter(Lowering *l, const Op *loop, LLVMValueRef next) {
    if (!(loop->marks & MARK_RARE) || !l->target->has_status || !l->part->optimises) return next;
    return call_intrinsic(l, "llvm.expect", &l->i64, 1, (LLVMValueRef[]){next, const_i64(l, 0)}, 2);
}

/* A step of unknown sign would be tested at every trip. Instead, the distance to the stop is carried round. */
static LLVMValueRef count_down(Lowering *l, const Op *op, LLVMValueRef left, LLVMBasicBlockRef before) {
    LLVMValueRef start = value_of(l, arg(op, 0)), stop = value_of(l, arg(op, 1)), step = value_of(l, arg(op, 2));
    LLVMBasicBlockRef here = LLVMGetInsertBlock(l->b);
    LLVMPositionBuilderBefore(l->b, LLVMGetBasicBlockTerminator(before));
    LLVMValueRef distance = distance_left(l, start, stop, step), stride = stride_of(l, step);
    LLVMAddIncoming(left, &distance, &before, 1);
    LLVMPositionBuilderAtEnd(l->b, here);
    add_incoming(l, left, LLVMBuildSub(l->b, left, stride, ""));
    return LLVMBuildICmp(l->b, LLVMIntUGT, left, stride, "");
}

static void lower_for(Lowering *l, const Op *op) {
    const Region *region = op->regions[0];
    Join body = new_join(l, "for", region->params), end = new_join(l, "endfor", op->results);
    LLVMValueRef start = value_of(l, arg(op, 0)), stop = value_of(l, arg(op, 1)), step = value_of(l, arg(op, 2));
    ValueList carried = values_from(op->args, 3);
    add_incoming(l, body.phis[0], start);
    pass_to(l, body.phis + 1, carried);
    pass_to(l, end.phis, carried);
    LLVMBuildCondBr(l->b, for_starts(l, start, stop, step), body.block, end.block);
    LLVMBasicBlockRef before = LLVMGetInsertBlock(l->b);
    move_to(l, body.block);
    bool counts_down = !arg(op, 2)->is_constant && region_yield(region) && l->target->has_status;
    LLVMValueRef left = counts_down ? LLVMBuildPhi(l->b, l->i64, "") : NULL;
    EACH (i, region->params) define(l, param(region, i), body.phis[i]);
    lower_region(l, region);
    if (region_yield(region)) {
        add_incoming(l, body.phis[0], hide_counter(l, op, LLVMBuildAdd(l->b, body.phis[0], step, "")));
        pass_to(l, body.phis + 1, region->last->args);
        pass_to(l, end.phis, region->last->args);
        LLVMValueRef goes_on = left ? count_down(l, op, left, before) : for_continues(l, body.phis[0], stop, step);
        LLVMBuildCondBr(l->b, goes_on, body.block, end.block);
    }
    enter_join(l, end, op->results);
}

static void jump(Lowering *l, const Op *target, ValueList values) {
    pass_to(l, l->joins[target->id].phis, values);
    LLVMBuildBr(l->b, l->joins[target->id].block);
}

static void lower_loop(Lowering *l, const Op *op) {
    l->joins[op->id] = new_join(l, "loop", op->regions[0]->params);
    jump(l, op, op->args);
    enter_join(l, l->joins[op->id], op->regions[0]->params);
    lower_region(l, op->regions[0]);
}

/* An index that is in range as it stands costs one comparison. */
static void lower_index(Lowering *l, const Op *op) {
    LLVMValueRef index = value_of(l, arg(op, 0)), length = value_of(l, arg(op, 1));
    LLVMValueRef misses = LLVMBuildICmp(l->b, LLVMIntUGE, index, length, "");
    if (op->marks & MARK_NOT_NEGATIVE) {
        raise_if(l, misses, op->failure, op->loc, op->args);
        define(l, result(op), index);
        return;
    }
    Join end = new_join(l, "indexed", op->results);
    LLVMBasicBlockRef wrap = new_block(l, "wrap");
    branch_rarely(l, misses, wrap);
    add_incoming(l, end.phis[0], index);
    LLVMBuildBr(l->b, end.block);
    move_to(l, wrap);
    LLVMValueRef wrapped = LLVMBuildAdd(l->b, index, length, "");
    raise_if(l, LLVMBuildICmp(l->b, LLVMIntUGE, wrapped, length, ""), op->failure, op->loc, op->args);
    add_incoming(l, end.phis[0], wrapped);
    LLVMBuildBr(l->b, end.block);
    enter_join(l, end, op->results);
}

LLVMValueRef element_address(Lowering *l, LLVMValueRef base, const Value *index, Type type) {
    return LLVMBuildGEP2(l->b, memory_type(l, type), base, (LLVMValueRef[]){value_of(l, index)}, 1, "");
}

static void lower_load(Lowering *l, const Op *op, LLVMValueRef base, const Value *index) {
    Type type = result(op)->type;
    define(l, result(op),
           from_memory(l, LLVMBuildLoad2(l->b, memory_type(l, type), element_address(l, base, index, type), ""), type));
}

static void lower_scratch(Lowering *l, const Op *op) {
    LLVMValueRef slot = stack_slot(l, LLVMArrayType2(l->i8, (uint64_t)op->number));
    LLVMSetAlignment(slot, 16);
    define(l, result(op), slot);
}

/* A plain function takes the thread's state first if it needs it. One that returns a status takes a place for its
 * results last; any other returns them. */
static bool takes_thread(const Func *fn) {
    return fn->effects & (FAILS | HOST);
}

bool returns_status(const Lowering *l, const Func *fn) {
    return l->target->has_status && (fn->effects & FAILS);
}

static LLVMTypeRef returned_type(Lowering *l, const Func *fn) {
    if (returns_status(l, fn)) return l->i32;
    if (!fn->result_types.count) return LLVMVoidTypeInContext(l->part->context);
    LLVMTypeRef *types = NEW_ARRAY(arena_of(l), LLVMTypeRef, fn->result_types.count);
    EACH (i, fn->result_types) types[i] = lower_type(l, fn->result_types.items[i]);
    return fn->result_types.count == 1
               ? types[0]
               : LLVMStructTypeInContext(l->part->context, types, (unsigned)fn->result_types.count, false);
}

static LLVMTypeRef plain_type(Lowering *l, const Func *fn) {
    VEC(LLVMTypeRef) types = {0};
    if (takes_thread(fn)) PUSH(arena_of(l), types, lower_type(l, l->target->has_status ? TY_OBJECT : TY_BUFFER));
    EACH (i, fn->body->params) PUSH(arena_of(l), types, lower_type(l, param(fn->body, i)->type));
    if (returns_status(l, fn) && fn->result_types.count) PUSH(arena_of(l), types, l->pointer);
    return LLVMFunctionType(returned_type(l, fn), types.items, (unsigned)types.count, false);
}

void add_attribute(Lowering *l, LLVMValueRef function, const char *name) {
    unsigned kind = LLVMGetEnumAttributeKindForName(name, strlen(name));
    LLVMAddAttributeAtIndex(function, (LLVMAttributeIndex)LLVMAttributeFunctionIndex,
                            LLVMCreateEnumAttribute(l->part->context, kind, 0));
}

/* The prefix keeps a user's `exp` or `memcpy` from being taken for the C library's. */
const char *symbol_of(const Backend *backend, const Func *fn) {
    return fn->kind == FUNC_KERNEL ? fn->name : arena_printf(backend->module->arena, "py_%s", fn->name);
}

LLVMValueRef declare_function(Lowering *l, const Func *fn) {
    const char *symbol = symbol_of(l->backend, fn);
    LLVMValueRef function = LLVMGetNamedFunction(l->part->module, symbol);
    if (function) return function;
    function = LLVMAddFunction(l->part->module, symbol,
                               fn->kind == FUNC_PLAIN ? plain_type(l, fn) : l->target->outer_type(l, fn));
    add_attribute(l, function, "nounwind");
    if (fn->is_cold) add_attribute(l, function, "noinline");
    return function;
}

LLVMValueRef build_plain_call(Lowering *l, const Op *op, LLVMValueRef results) {
    const Func *callee = op->callee;
    VEC(LLVMValueRef) args = {0};
    if (takes_thread(callee)) PUSH(arena_of(l), args, l->thread);
    EACH (i, op->args) PUSH(arena_of(l), args, value_of(l, arg(op, i)));
    if (results) PUSH(arena_of(l), args, results);
    LLVMValueRef function = declare_function(l, callee);
    return LLVMBuildCall2(l->b, LLVMGlobalGetValueType(function), function, args.items, (unsigned)args.count, "");
}

static void lower_call(Lowering *l, const Op *op) {
    LLVMValueRef returned = build_plain_call(l, op, NULL);
    EACH (i, op->results)
        define(l, op->results.items[i],
               op->results.count == 1 ? returned : LLVMBuildExtractValue(l->b, returned, (unsigned)i, ""));
}

void store_words(Lowering *l, LLVMValueRef words, ValueList values) {
    EACH (i, values) LLVMBuildStore(l->b, to_word(l, value_of(l, values.items[i])), word_address(l, words, i));
}

void load_words(Lowering *l, LLVMValueRef words, ValueList values) {
    EACH (i, values) {
        Type type = values.items[i]->type;
        define(l, values.items[i],
               from_memory(l, LLVMBuildLoad2(l->b, memory_type(l, type), word_address(l, words, i), ""), type));
    }
}

static void lower_return(Lowering *l, ValueList values) {
    if (l->fn->kind != FUNC_PLAIN || returns_status(l, l->fn)) {
        store_words(l, l->results, values);
        bool is_void = LLVMGetReturnType(LLVMGlobalGetValueType(l->function)) != l->i32;
        is_void ? LLVMBuildRetVoid(l->b) : LLVMBuildRet(l->b, LLVMConstNull(l->i32));
        return;
    }
    LLVMValueRef *results = NEW_ARRAY(arena_of(l), LLVMValueRef, values.count);
    EACH (i, values) results[i] = value_of(l, values.items[i]);
    if (values.count > 1)
        LLVMBuildAggregateRet(l->b, results, (unsigned)values.count);
    else
        values.count ? LLVMBuildRet(l->b, results[0]) : LLVMBuildRetVoid(l->b);
}

static void lower_pure(Lowering *l, const Op *op) {
    if (!(op_info[op->code].flags & SPECULATES))
        ICE(l->backend->module->cx, "`%s` has reached a back end that cannot lower it", op_info[op->code].name);
    LLVMValueRef args[3] = {0};
    EACH (i, op->args) args[i] = value_of(l, arg(op, i));
    define(l, result(op), lower_arithmetic(l, op, args));
}

void lower_op(Lowering *l, const Op *op) {
    if (l->target->lower_op(l, op)) return;
    const Op *owner = op->parent->owner;
    switch (op->code) {
    case OP_IF: lower_if(l, op); break;
    case OP_FOR: lower_for(l, op); break;
    case OP_LOOP: lower_loop(l, op); break;
    case OP_BLOCK:
        l->joins[op->id] = new_join(l, "end", op->results);
        lower_region(l, op->regions[0]);
        enter_join(l, l->joins[op->id], op->results);
        break;
    case OP_YIELD:
        if (!owner)
            lower_return(l, op->args);
        else if (owner->code != OP_FOR)
            jump(l, owner, op->args);
        break;
    case OP_EXIT: jump(l, op->target, op->args); break;
    case OP_UNREACHABLE: LLVMBuildUnreachable(l->b); break;
    case OP_RAISE: raise_if(l, NULL, op->failure, op->loc, op->args); break;
    case OP_CHECK:
        raise_if(l, LLVMBuildNot(l->b, value_of(l, arg(op, 0)), ""), op->failure, op->loc, values_from(op->args, 1));
        break;
    case OP_INDEX: lower_index(l, op); break;
    case OP_LOAD: lower_load(l, op, data_of(l, arg(op, 0)), arg(op, 1)); break;
    case OP_TABLE: lower_load(l, op, table_address(l, op->table), arg(op, 0)); break;
    case OP_STORE:
        LLVMBuildStore(l->b, to_memory(l, value_of(l, arg(op, 2))),
                       element_address(l, data_of(l, arg(op, 0)), arg(op, 1), arg(op, 2)->type));
        break;
    case OP_SCRATCH: lower_scratch(l, op); break;
    case OP_ATOMIC:
        define(l, result(op),
               lower_atomic(l, op, element_address(l, data_of(l, arg(op, 0)), arg(op, 1), result(op)->type)));
        break;
    case OP_CALL: lower_call(l, op); break;
    default: lower_pure(l, op);
    }
}

void lower_region(Lowering *l, const Region *region) {
    EACH_OP (op, region) lower_op(l, op);
}

static void enter_plain(Lowering *l) {
    unsigned next = 0;
    if (takes_thread(l->fn)) l->thread = LLVMGetParam(l->function, next++);
    EACH (i, l->fn->body->params) define(l, param(l->fn->body, i), LLVMGetParam(l->function, next++));
    if (next < LLVMCountParams(l->function)) l->results = LLVMGetParam(l->function, next);
}

void lower_function(const Lowering *shared, Func *fn) {
    Lowering state = *shared, *l = &state;
    func_number(l->backend->module, fn);
    l->fn = fn;
    l->function = declare_function(l, fn);
    l->values = NEW_ARRAY(arena_of(l), LLVMValueRef, fn->value_count);
    l->data = NEW_ARRAY(arena_of(l), LLVMValueRef, fn->value_count);
    l->joins = NEW_ARRAY(arena_of(l), Join, fn->size);
    LLVMPositionBuilderAtEnd(l->b, new_block(l, "entry"));
    if (fn->kind == FUNC_PLAIN) enter_plain(l);
    l->target->enter(l);
    lower_region(l, fn->body);
    finish_raising(l);
    if (!l->failure.unwind) return;
    LLVMPositionBuilderAtEnd(l->b, l->failure.unwind);
    l->target->unwind(l);
}
