/* What host code has that a GPU's does not: the runtime, references, launches, statuses and handlers. */
#include "backend_cpu/host.h"

#include <stddef.h>

static LLVMValueRef load_field(Lowering *l, LLVMTypeRef type, LLVMValueRef object, size_t offset) {
    return LLVMBuildLoad2(l->b, type, word_address(l, object, (int)(offset / sizeof(uint64_t))), "");
}

static LLVMValueRef buffer_data(Lowering *l, LLVMValueRef buffer) {
    return load_field(l, l->pointer, buffer, offsetof(AkcObject, data));
}

LLVMValueRef object_length(Lowering *l, LLVMValueRef object) {
    return load_field(l, l->i64, object, offsetof(AkcObject, length));
}

/* One array serves every call that takes words, and grows to fit the longest. */
static LLVMValueRef word_array(Lowering *l, int count) {
    if (!l->words || count > l->word_count) {
        LLVMValueRef larger = stack_slot(l, LLVMArrayType2(l->i64, (uint64_t)(l->word_count = 2 * count + 1)));
        if (l->words) LLVMReplaceAllUsesWith(l->words, larger);
        l->words = larger;
    }
    return l->words;
}

static LLVMValueRef call_runtime(Lowering *l, RuntimeCall call, LLVMValueRef *args, int count) {
    const RuntimeInfo *info = &runtime_info[call];
    const char *symbol = arena_printf(l->backend->module->arena, "akc_rt_%s", info->name);
    LLVMValueRef function = LLVMGetNamedFunction(l->part->module, symbol);
    if (!function) {
        LLVMTypeRef *types = NEW_ARRAY(l->backend->module->arena, LLVMTypeRef, count), returned = l->pointer;
        for (int i = 0; i < count; i++) types[i] = LLVMTypeOf(args[i]);
        if (strchr("bi", info->result[0])) returned = l->i64;
        if (info->result[0] == 'd') returned = lower_type(l, TY_F64);
        if (info->result[0] == 'v') returned = LLVMVoidTypeInContext(l->part->context);
        function =
            LLVMAddFunction(l->part->module, symbol,
                            LLVMFunctionType(info->flags & FAILS ? l->i32 : returned, types, (unsigned)count, false));
        add_attribute(l, function, "nounwind");
    }
    return LLVMBuildCall2(l->b, LLVMGlobalGetValueType(function), function, args, (unsigned)count, "");
}

#define CALL_RUNTIME(l, call, ...)                                                                                     \
    call_runtime(l, call, (LLVMValueRef[]){__VA_ARGS__},                                                               \
                 (int)(sizeof((LLVMValueRef[]){__VA_ARGS__}) / sizeof(LLVMValueRef)))

static LLVMValueRef has_failed(Lowering *l, LLVMValueRef status) {
    return LLVMBuildICmp(l->b, LLVMIntNE, status, LLVMConstNull(l->i32), "");
}

static void unwind_if(Lowering *l, LLVMValueRef status) {
    branch_rarely(l, has_failed(l, status), unwind_block(l));
}

static LLVMValueRef site_of(Lowering *l, const Op *op) {
    return const_i64(l, add_site(l->backend, NULL, op->loc));
}

static void call_by_row(Lowering *l, const Op *op, RuntimeCall call, const char *text, ValueList values) {
    enum { MOST_ARGS = 12 };
    const RuntimeInfo *info = &runtime_info[call];
    LLVMValueRef args[MOST_ARGS], words = word_array(l, values.count + 1);
    int count = 0, used = 0;
    if (info->flags & (FAILS | THREAD)) args[count++] = l->thread;
    if (info->flags & FAILS) args[count++] = site_of(l, op);
    for (const char *kind = info->parameters; *kind; kind++) {
        if (*kind == 'w')
            store_words(l, args[count] = word_address(l, words, 1), values_from(values, used));
        else if (*kind == 't')
            args[count] = constant_text(l, text, strlen(text));
        else
            args[count] = value_of(l, values.items[used++]);
        if (*kind == 'b' || *kind == 'i') args[count] = to_word(l, args[count]);
        count++;
    }
    if ((info->flags & FAILS) && op->results.count) args[count++] = words;
    if (op->results.count && type_is_reference(result(op)->type)) expect_reference(l);
    LLVMValueRef returned = call_runtime(l, call, args, count);
    if (info->flags & FAILS) {
        unwind_if(l, returned);
        load_words(l, words, op->results);
    } else if (op->results.count) {
        define(l, result(op), from_memory(l, returned, result(op)->type));
    }
}

/* The call is made only if the host lacks the access that it wants. */
static void lower_fetch(Lowering *l, const Op *op) {
    RuntimeCall call = op->runtime.call;
    LLVMValueRef wanted = call == RT_buffer_to_host
                              ? value_of(l, arg(op, 1))
                              : const_i64(l, call == RT_buffer_peek ? AKC_ACCESS_READ : AKC_ACCESS_WRITE);
    LLVMValueRef granted = load_field(l, l->i64, value_of(l, arg(op, 0)), offsetof(AkcBufferHeader, host_access));
    LLVMBasicBlockRef fetch = new_block(l, "fetch"), end = new_block(l, "fetched");
    LLVMBuildCondBr(l->b, LLVMBuildICmp(l->b, LLVMIntEQ, LLVMBuildAnd(l->b, granted, wanted, ""), wanted, ""), end,
                    fetch);
    move_to(l, fetch);
    call_by_row(l, op, call, NULL, op->args);
    LLVMBuildBr(l->b, end);
    move_to(l, end);
}

static void lower_runtime(Lowering *l, const Op *op) {
    RuntimeCall call = op->runtime.call;
    if (call == RT_buffer_peek || call == RT_buffer_poke || call == RT_buffer_to_host)
        lower_fetch(l, op);
    else
        call_by_row(l, op, call, op->runtime.text, op->args);
}

/* A kernel has one launcher for all its launches. Its error may surface long after that has returned, so the caller
 * tells it which line to blame. */
static LLVMValueRef launch_site(Lowering *l) {
    return word_address(l, l->thread, offsetof(AkcThreadHeader, launch_site) / sizeof(uint64_t));
}

static bool is_launcher(const Func *fn) {
    EACH_OP (op, fn->body)
        if (op->code == OP_LAUNCH && op->launch->is_grid) return true;
    return false;
}

static void lower_launch(Lowering *l, const Op *op) {
    const Launch *launch = op->launch;
    LLVMValueRef words = word_array(l, op->args.count), none = LLVMConstNull(l->pointer);
    store_words(l, words, values_from(op->args, 1));
    LLVMValueRef site = launch->is_grid ? LLVMBuildLoad2(l->b, l->i64, launch_site(l), "") : site_of(l, op);
    unwind_if(l, CALL_RUNTIME(l, RT_launch, l->thread, site, const_i64(l, launch->index), value_of(l, arg(op, 0)),
                              launch->chunk ? declare_function(l, launch->chunk) : none,
                              launch->combine ? declare_function(l, launch->combine) : none,
                              word_address(l, words, op->results.count), words));
    load_words(l, words, op->results);
}

static void check_stack(Lowering *l, const Op *op) {
    static const Failure too_deep = {"RecursionError", "maximum recursion depth exceeded",
                                     "check that the recursion reaches its base case"};
    LLVMValueRef limit = load_field(l, l->i64, l->thread, offsetof(AkcThreadHeader, stack_limit));
    raise_if(l, LLVMBuildICmp(l->b, LLVMIntULT, to_word(l, word_array(l, 0)), limit, ""), &too_deep, op->loc,
             (ValueList){0});
}

static void lower_failing_call(Lowering *l, const Op *op) {
    if (op->callee->is_recursive && l->fn->is_recursive) check_stack(l, op);
    LLVMValueRef results = op->results.count ? word_array(l, op->results.count) : NULL;
    bool launches = is_launcher(op->callee);
    if (launches) LLVMBuildStore(l->b, site_of(l, op), launch_site(l));
    LLVMBasicBlockRef trace = new_block(l, "trace");
    branch_rarely(l, has_failed(l, build_plain_call(l, op, results)), trace);
    LLVMBasicBlockRef next = LLVMGetInsertBlock(l->b);
    LLVMPositionBuilderAtEnd(l->b, trace);
    if (op->loc && !launches) CALL_RUNTIME(l, RT_trace, l->thread, site_of(l, op));
    LLVMBuildBr(l->b, unwind_block(l));
    LLVMPositionBuilderAtEnd(l->b, next);
    load_words(l, results, op->results);
}

static void lower_try(Lowering *l, const Op *op) {
    FailurePath outer = l->failure;
    l->failure = (FailurePath){0};
    LLVMBasicBlockRef handler = unwind_block(l);
    lower_region(l, op->regions[0]);
    finish_raising(l);
    l->failure = outer;
    LLVMPositionBuilderAtEnd(l->b, handler);
    lower_region(l, op->regions[1]);
}

static void release_slots(Lowering *l, int first, int count) {
    CALL_RUNTIME(l, RT_release_slots, word_address(l, l->slots, first), const_i64(l, count));
}

static void lower_list_load(Lowering *l, const Op *op) {
    LLVMValueRef items = buffer_data(l, value_of(l, arg(op, 0)));
    load_words(l, LLVMBuildGEP2(l->b, l->i64, items, (LLVMValueRef[]){value_of(l, arg(op, 1))}, 1, ""), op->results);
}

/* x86 gives the most negative integer for whatever does not fit, as the op promises, so it needs no guard. */
static void lower_truncation(Lowering *l, const Op *op) {
    static const char *const names[2][2] = {{"llvm.x86.sse.cvttss2si", "llvm.x86.sse.cvttss2si64"},
                                            {"llvm.x86.sse2.cvttsd2si", "llvm.x86.sse2.cvttsd2si64"}};
    Type from = arg(op, 0)->type;
    LLVMValueRef empty = LLVMGetPoison(LLVMVectorType(lower_type(l, from), from == TY_F64 ? 2 : 4));
    LLVMValueRef operand = LLVMBuildInsertElement(l->b, empty, value_of(l, arg(op, 0)), LLVMConstNull(l->i32), "");
    define(l, result(op), call_intrinsic(l, names[from == TY_F64][result(op)->type == TY_I64], NULL, 0, &operand, 1));
}

static bool lower_host_op(Lowering *l, const Op *op) {
    Module *module = l->backend->module;
    switch (op->code) {
    case OP_RUNTIME: lower_runtime(l, op); break;
    case OP_ALLOC:
        call_by_row(l, op, RT_buffer_new, NULL,
                    VALUES(arg(op, 0), const_int(module, TY_BOOL, (op->marks & MARK_ZEROED) != 0)));
        break;
    case OP_LAUNCH: lower_launch(l, op); break;
    case OP_CALL:
        if (!returns_status(l, op->callee)) return false;
        lower_failing_call(l, op);
        break;
    case OP_FTOS:
        if (arg(op, 0)->type == TY_F16) return false;
        lower_truncation(l, op);
        break;
    case OP_TRY: lower_try(l, op); break;
    case OP_VECTOR_FOR: lower_vector_loop(l, op); break;
    case OP_BYTES:
    case OP_LIST_LENGTH: define(l, result(op), object_length(l, value_of(l, arg(op, 0)))); break;
    case OP_LIST_LOAD: lower_list_load(l, op); break;
    case OP_CELL: define(l, result(op), stack_slot(l, l->i64)); break;
    case OP_CELL_LOAD: load_words(l, value_of(l, arg(op, 0)), op->results); break;
    case OP_CELL_STORE: store_words(l, value_of(l, arg(op, 0)), values_from(op->args, 1)); break;
    case OP_THREAD_ID: store_words(l, l->thread_id, op->args); break;
    case OP_RETAIN:
        expect_reference(l);
        CALL_RUNTIME(l, RT_retain, value_of(l, arg(op, 0)));
        break;
    case OP_HOLD: hold_reference(l, op); break;
    case OP_HELD: load_words(l, word_address(l, l->slots, op->slots.first), op->results); break;
    case OP_DROP: release_slots(l, op->slots.first, op->slots.count); break;
    case OP_YIELD:
        if (!op->parent->owner) close_frame(l);
        return false;
    default: return lower_kernel_op(l, op);
    }
    return true;
}

static void raise_on_host(Lowering *l, LLVMValueRef *words) {
    CALL_RUNTIME(l, RT_raise, l->thread, words[0], words[1], words[2], words[3], words[4]);
    LLVMBuildBr(l->b, unwind_block(l));
}

static void unwind_on_host(Lowering *l) {
    if (l->thread_id) {
        LLVMValueRef args[7] = {l->thread};
        for (int i = 1; i < COUNT_OF(args); i++)
            args[i] = LLVMBuildLoad2(l->b, l->i64, word_address(l, l->thread_id, i - 1), "");
        call_runtime(l, RT_blame_thread, args, COUNT_OF(args));
    }
    if (l->slots) release_slots(l, 0, l->fn->slot_count);
    close_frame(l);
    LLVMBuildRet(l->b, LLVMConstInt(l->i32, 1, false));
}

static LLVMTypeRef outer_type(Lowering *l, const Func *fn) {
    LLVMTypeRef types[] = {l->pointer, l->pointer, l->i64, l->i64, l->pointer};
    return LLVMFunctionType(fn->kind == FUNC_COMBINE ? LLVMVoidTypeInContext(l->part->context) : l->i32, types,
                            fn->kind == FUNC_CHUNK ? 5 : 2, false);
}

static void take_parameters(Lowering *l) {
    const Func *fn = l->fn;
    ValueList params = fn->body->params;
    LLVMValueRef first = LLVMGetParam(l->function, 0), second = LLVMGetParam(l->function, 1);
    l->thread = first;
    if (fn->kind == FUNC_ENTRY) {
        load_words(l, l->results = second, params);
    } else if (fn->kind == FUNC_COMBINE) {
        load_words(l, l->results = first, values_slice(params, 0, params.count / 2));
        load_words(l, second, values_from(params, params.count / 2));
    } else {
        define(l, params.items[0], LLVMGetParam(l->function, 2));
        define(l, params.items[1], LLVMGetParam(l->function, 3));
        load_words(l, second, values_from(params, 2));
        l->results = LLVMGetParam(l->function, 4);
        if (region_has(fn->body, OP_THREAD_ID)) l->thread_id = stack_slot(l, LLVMArrayType2(l->i64, 6));
    }
}

static void enter(Lowering *l) {
    if (l->fn->kind != FUNC_PLAIN) take_parameters(l);
    open_frame(l);
}

const Target host_target = {.has_status = true,
                            .lower_op = lower_host_op,
                            .raise = raise_on_host,
                            .outer_type = outer_type,
                            .enter = enter,
                            .unwind = unwind_on_host,
                            .buffer_data = buffer_data};
