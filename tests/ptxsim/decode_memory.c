/* Decodes loads, stores, atomics, fences and conversions of addresses.
 *
 * One warp runs at a time and its accesses take effect at once, so orderings, scopes and cache hints change nothing. */
#include "decode.h"
#include "machine.h"

#define SCOPES "cta cluster gpu sys"
#define CACHE_HINTS "ca cg cs lu cv wb wt L1::no_allocate L{1,2}::evict_{normal,unchanged,first,last} L2::{64,128,256}B"

static Space take_space(Statement *statement) {
    int space = take_choice(statement, SPACE_NAMES);
    if (space == SPACE_GENERIC) unknown_instruction(statement); /* it has no modifier */
    return space < 0 ? SPACE_GENERIC : (Space)space;
}

static Space need_space(Statement *statement) {
    Space space = take_space(statement);
    if (space == SPACE_GENERIC) unknown_instruction(statement);
    return space;
}

static void decode_values(Statement *statement, const Argument *values, Instr *instr, bool is_store) {
    bool is_list = values->kind == ARGUMENT_LIST;
    if ((is_list ? values->count : 1) != instr->count)
        reject(statement->parser, statement->line, "'%s' takes %u values", statement->mnemonic, instr->count);
    for (uint32_t i = 0; i < instr->count; i++)
        instr->operands[1 + i] =
            (is_store ? source : result)(statement, is_list ? &values->items[i] : values, instr->type, FIT_WIDER);
}

void decode_load_store(Statement *statement) {
    bool is_store = same(statement->opcode, "st");
    Instr instr = {.kind = KIND_STEP, .space = take_space(statement)};
    instr.type = need_type(statement, "{b,u,s}{8,16,32,64} f32 f64");
    instr.count = 1 << (take_choice(statement, "v2 v4") + 1);
    bool is_ordered = take(statement, is_store ? "relaxed release" : "relaxed acquire");
    if (is_ordered) need_choice(statement, SCOPES);
    if (is_ordered || take(statement, "volatile")) instr.flags |= FLAG_POLLS;
    if (!is_store && instr.space == SPACE_GLOBAL && take(statement, "nc")) instr.flags |= FLAG_NON_COHERENT;
    take(statement, "weak");
    while (take(statement, CACHE_HINTS)) continue;
    need_arguments(statement, 2);
    bool is_constant = decode_address(statement, &statement->arguments[is_store ? 0 : 1], &instr);
    decode_values(statement, &statement->arguments[is_store ? 1 : 0], &instr, is_store);
    instr.step = is_store ? step_store : is_constant ? step_load_uniform : step_load;
    emit(statement, instr);
}

void decode_atomic(Statement *statement) {
    static const char *const types[] = {
        [ATOMIC_ADD] = "u32 s32 u64 f32 f64 {f,bf}16{,x2}",
        [ATOMIC_MIN] = "{u,s}{32,64}",
        [ATOMIC_MAX] = "{u,s}{32,64}",
        [ATOMIC_AND] = "b32 b64",
        [ATOMIC_OR] = "b32 b64",
        [ATOMIC_XOR] = "b32 b64",
        [ATOMIC_INC] = "u32",
        [ATOMIC_DEC] = "u32",
        [ATOMIC_EXCH] = "b32 b64",
        [ATOMIC_CAS] = "b16 b32 b64",
    };
    bool has_result = same(statement->opcode, "atom");
    Instr instr = {.kind = KIND_STEP, .step = step_atomic, .count = 1, .space = take_space(statement)};
    instr.operation = need_choice(statement, ATOMIC_OPERATION_NAMES);
    instr.type = need_type(statement, types[instr.operation]);
    if (!has_result && instr.operation >= ATOMIC_EXCH) unknown_instruction(statement);
    if (instr.type->kind == TYPE_FLOAT && (instr.type->bits == 16 || instr.type->element))
        need_choice(statement, "noftz");
    take(statement, "relaxed acquire release acq_rel");
    take(statement, SCOPES);
    uint32_t value_count = instr.operation == ATOMIC_CAS ? 2 : 1;
    need_arguments(statement, has_result + 1 + value_count);
    const Argument *argument = statement->arguments;
    if (has_result) instr.operands[1] = result(statement, argument++, instr.type, FIT_EXACT);
    decode_address(statement, argument++, &instr);
    for (uint32_t i = 0; i < value_count; i++)
        instr.operands[2 + i] = source(statement, argument++, instr.type, FIT_EXACT);
    emit(statement, instr);
}

void decode_cvta(Statement *statement) {
    const char *mnemonic = take(statement, "to") ? "sub.u64" : "add.u64";
    Slot window = constant(statement, generic_offset(need_space(statement)));
    const Type *type = need_type(statement, "u64");
    need_arguments(statement, 2);
    Slot address = source(statement, &statement->arguments[1], type, FIT_EXACT);
    EMIT(statement, mnemonic, result(statement, statement->arguments, type, FIT_EXACT), address, window);
}

void decode_isspacep(Statement *statement) {
    Slot wanted = constant(statement, window_base(need_space(statement)) >> WINDOW_SHIFT);
    need_arguments(statement, 2);
    Slot address = source(statement, &statement->arguments[1], find_type("u64"), FIT_EXACT);
    Slot window = EMIT(statement, "shr.u64", temporary(statement), address, constant(statement, WINDOW_SHIFT));
    Slot answer = result(statement, statement->arguments, find_type("pred"), FIT_EXACT);
    EMIT(statement, "setp.eq.u64", answer, window, wanted);
}

void decode_fence(Statement *statement) {
    bool is_membar = same(statement->opcode, "membar");
    if (!is_membar) take(statement, "sc acq_rel acquire release");
    need_choice(statement, is_membar ? "cta gl sys" : SCOPES);
    need_arguments(statement, 0);
}
