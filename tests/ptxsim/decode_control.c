/* Decodes branches, calls, barriers and the collectives of a warp. */
#include "decode.h"
#include "machine.h"

static Token need_name(Statement *statement, const Argument *argument) {
    if (argument->kind != ARGUMENT_NAME)
        reject(statement->parser, statement->line, "'%s' needs a name here", statement->mnemonic);
    return argument->name;
}

static Slot word_source(Statement *statement, uint32_t index) {
    return source(statement, &statement->arguments[index], find_type("b32"), FIT_EXACT);
}

void decode_branch(Statement *statement) {
    take(statement, "uni");
    need_arguments(statement, 1);
    uint32_t *target = NEW(&statement->parser->scratch, uint32_t, 1);
    use_label(statement->parser, need_name(statement, statement->arguments), target);
    emit(statement, (Instr){.kind = KIND_BRANCH, .targets = target, .count = 1});
}

void decode_switch(Statement *statement) {
    need_choice(statement, "idx");
    take(statement, "uni");
    need_arguments(statement, 2);
    Token name = need_name(statement, &statement->arguments[1]);
    const Symbol *list = expect_symbol(statement->parser, name, SYMBOL_TARGETS);
    Slot index = word_source(statement, 0);
    emit(statement, (Instr){.kind = KIND_SWITCH, .operands = {index}, .targets = list->targets, .count = list->size});
}

static Span call_parameter(Statement *statement, const Argument *argument) {
    const Symbol *symbol = expect_symbol(statement->parser, need_name(statement, argument), SYMBOL_VARIABLE);
    if (symbol->space != SPACE_LOCAL)
        reject(statement->parser, statement->line, "'%s' cannot be passed to a function", symbol->name);
    return (Span){symbol->address, symbol->size};
}

static bool calls_printf(const Call *call) {
    const Signature *given = &call->arguments;
    return same(call->callee->name, "vprintf") && given->parameter_count == 2 && given->parameters[0].size == 8 &&
           given->parameters[1].size == 8 && given->result.size <= 4;
}

/* call (result), function, (arguments), where either list may be missing. */
void decode_call(Statement *statement) {
    take(statement, "uni");
    Parser *parser = statement->parser;
    Arena *arena = &parser->module->arena;
    const Argument *argument = statement->arguments;
    uint32_t count = statement->argument_count;
    bool has_result = count > 0 && argument->kind == ARGUMENT_LIST && argument->count == 1;
    bool has_arguments = count > has_result + 1u && argument[has_result + 1].kind == ARGUMENT_LIST;
    need_arguments(statement, has_result + 1 + has_arguments);
    Call *call = NEW(arena, Call, 1);
    Signature *given = &call->arguments;
    if (has_result) given->result = call_parameter(statement, argument++->items);
    call->callee = expect_symbol(parser, need_name(statement, argument++), SYMBOL_FUNCTION)->function;
    for (uint32_t i = 0; has_arguments && i < argument->count; i++)
        *PUSH(arena, given->parameters, given->parameter_count) = call_parameter(statement, &argument->items[i]);
    if (calls_printf(call))
        emit(statement, (Instr){.kind = KIND_STEP, .step = step_printf, .call = call});
    else
        emit(statement, (Instr){.kind = KIND_CALL, .call = call});
}

void decode_stop(Statement *statement) {
    need_arguments(statement, 0);
    bool is_return = same(statement->opcode, "ret");
    if (is_return) take(statement, "uni");
    if (same(statement->opcode, "trap"))
        emit(statement, (Instr){.kind = KIND_STEP, .step = step_trap});
    else
        emit(statement,
             (Instr){.kind = is_return && !statement->parser->body.function->is_kernel ? KIND_RETURN : KIND_EXIT});
}

void decode_sleep(Statement *statement) {
    need_type(statement, "u32");
    need_arguments(statement, 1);
    Slot duration = word_source(statement, 0);
    emit(statement, (Instr){.kind = KIND_STEP, .step = step_sleep, .operands = {duration}});
}

void decode_active_mask(Statement *statement) {
    const Type *type = need_type(statement, "b32");
    need_arguments(statement, 1);
    Slot mask = result(statement, statement->arguments, type, FIT_EXACT);
    emit(statement, (Instr){.kind = KIND_STEP, .step = step_active_mask, .operands = {mask}});
}

/* Every collective has the operands `result, value, ..., members`. */
static void emit_collective(Statement *statement, int operation, const Type *result_type, const Type *type) {
    need_choice(statement, "sync");
    bool is_shuffle = operation <= SHUFFLE_INDEX;
    need_arguments(statement, is_shuffle ? 5 : 3);
    Instr instr = {.kind = KIND_COLLECTIVE, .operation = operation, .type = type};
    result_pair(statement, statement->arguments, result_type, &instr.operands[SYNC_RESULT]);
    instr.operands[SYNC_VALUE] = source(statement, &statement->arguments[1], type, FIT_EXACT);
    if (is_shuffle) {
        instr.operands[SYNC_LANE] = word_source(statement, 2);
        instr.operands[SYNC_CLAMP] = word_source(statement, 3);
    }
    instr.operands[SYNC_MEMBERS] = word_source(statement, statement->argument_count - 1);
    emit(statement, instr);
}

void decode_shuffle(Statement *statement) {
    const Type *type = need_type(statement, "b32");
    emit_collective(statement, SHUFFLE_UP + need_choice(statement, "up down bfly idx"), type, type);
}

void decode_vote(Statement *statement) {
    int operation = VOTE_ALL + need_choice(statement, "all any uni ballot");
    const Type *result_type = need_type(statement, operation == VOTE_BALLOT ? "b32" : "pred");
    emit_collective(statement, operation, result_type, find_type("pred"));
}

void decode_match(Statement *statement) {
    const Type *type = need_type(statement, "b32 b64");
    emit_collective(statement, MATCH_ANY + need_choice(statement, "any all"), find_type("b32"), type);
}

void decode_redux(Statement *statement) {
    AtomicOperation operation = need_choice(statement, "add min max and or xor");
    const Type *type = need_type(statement, operation >= ATOMIC_AND ? "b32" : "u32 s32");
    emit_collective(statement, REDUCE + operation, type, type);
}

static void decode_warp_barrier(Statement *statement) {
    need_choice(statement, "sync");
    need_arguments(statement, 1);
    Instr instr = {.kind = KIND_COLLECTIVE, .operation = WARP_BARRIER};
    instr.operands[SYNC_MEMBERS] = word_source(statement, 0);
    emit(statement, instr);
}

/* bar.sync number{, threads} and bar.red result, number{, threads}, predicate. */
static void decode_block_barrier(Statement *statement) {
    Instr instr = {.kind = KIND_BARRIER};
    take(statement, "cta");
    if (same(statement->opcode, "bar") || take(statement, "aligned")) instr.flags |= FLAG_ALIGNED;
    bool reduces = need_choice(statement, "sync red");
    uint32_t least = reduces ? 3 : 1;
    bool has_threads = statement->argument_count > least;
    need_arguments(statement, least + has_threads);
    instr.operands[BARRIER_NUMBER] = word_source(statement, reduces);
    if (has_threads) instr.operands[BARRIER_THREADS] = word_source(statement, reduces + 1);
    if (reduces) {
        instr.operation = need_choice(statement, "popc and or");
        const Type *type = need_type(statement, instr.operation == BARRIER_COUNT ? "u32" : "pred");
        const Argument *last = &statement->arguments[statement->argument_count - 1];
        instr.operands[BARRIER_RESULT] = result(statement, statement->arguments, type, FIT_EXACT);
        instr.operands[BARRIER_VALUE] = source(statement, last, find_type("pred"), FIT_EXACT);
    }
    emit(statement, instr);
}

void decode_barrier(Statement *statement) {
    (take(statement, "warp") ? decode_warp_barrier : decode_block_barrier)(statement);
}
