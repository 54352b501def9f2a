/* Reads an instruction's operands and gives each a slot. */
#include "decode.h"
#include "machine.h"

static Argument parse_scalar(Parser *parser) {
    if (accept(parser, "WARP_SZ")) return (Argument){.kind = ARGUMENT_NUMBER, .number = {WARP_SIZE, 0}};
    if (parser->token.kind == TOKEN_NUMBER || at(parser, "-"))
        return (Argument){.kind = ARGUMENT_NUMBER, .number = expect_number(parser)};
    Argument argument = {.kind = ARGUMENT_NAME, .negated = accept(parser, "!")};
    argument.name = expect_name(parser);
    if (accept(parser, "+") || at(parser, "-")) argument.number.bits = expect_integer(parser);
    return argument;
}

static Argument parse_items(Parser *parser, ArgumentKind kind, const char *closer) {
    Argument list = {.kind = kind};
    while (!accept(parser, closer)) {
        if (list.count) expect(parser, ",");
        *PUSH(&parser->scratch, list.items, list.count) = parse_argument(parser);
    }
    return list;
}

Argument parse_argument(Parser *parser) {
    if (accept(parser, "[")) return parse_items(parser, ARGUMENT_ADDRESS, "]");
    if (accept(parser, "{")) return parse_items(parser, ARGUMENT_LIST, "}");
    if (accept(parser, "(")) return parse_items(parser, ARGUMENT_LIST, ")");
    Argument first = parse_scalar(parser);
    if (!accept(parser, "|")) return first;
    Argument pair = {.kind = ARGUMENT_PAIR, .items = NEW(&parser->scratch, Argument, 2), .count = 2};
    pair.items[0] = first;
    pair.items[1] = parse_scalar(parser);
    return pair;
}

static _Noreturn void wrong_operand(Statement *statement) {
    reject(statement->parser, statement->line, "'%s' has an operand of the wrong form", statement->mnemonic);
}

/* A temporary lives until the end of its statement, so all statements share a few. */
Slot temporary(Statement *statement) {
    Body *body = &statement->parser->body;
    if (statement->temporary_count == MAX_TEMPORARIES) return body->function->slot_count++;
    Slot *slot = &body->temporaries[statement->temporary_count++];
    if (!*slot) *slot = body->function->slot_count++;
    return *slot;
}

Slot constant(Statement *statement, uint64_t value) {
    Function *function = statement->parser->body.function;
    for (uint32_t i = 0; i < function->constant_count; i++)
        if (function->constants[i].value == value) return function->constants[i].slot;
    Constant added = {function->slot_count++, value};
    *PUSH(&function->module->arena, function->constants, function->constant_count) = added;
    return added.slot;
}

static Slot register_slot(Statement *statement, Token name, const Type *type, Fit fit) {
    Symbol *symbol = expect_symbol(statement->parser, name, SYMBOL_REGISTER);
    if (fit == FIT_WIDER ? symbol->type->bits < type->bits : symbol->type->bits != type->bits)
        reject(statement->parser, name.line, "'%s' is a .%s register, where a .%s is needed", name.text,
               symbol->type->name, type->name);
    if (!symbol->slot) symbol->slot = statement->parser->body.function->slot_count++;
    return symbol->slot;
}

/* Returns NULL if the name is anything else. Mentioning a shared variable makes it count against the kernel. */
static const Symbol *use_variable(Statement *statement, Token name) {
    Parser *parser = statement->parser;
    const Symbol *symbol = find_symbol(parser, parser->scope, name.text);
    if (!symbol || symbol->kind != SYMBOL_VARIABLE) return NULL;
    if (symbol->space == SPACE_SHARED)
        use_shared_variable(parser->body.function, (symbol->address >> REGION_SHIFT) - 1);
    return symbol;
}

static Slot address_of(Statement *statement, const Symbol *variable, uint64_t offset) {
    Slot address = constant(statement, variable->address + offset);
    if (variable->space != SPACE_LOCAL) return address;
    return EMIT(statement, "add.u64", temporary(statement), SLOT_LOCAL_BASE, address);
}

static Slot read_special_register(Statement *statement, int special) {
    Slot slot = temporary(statement);
    emit(statement,
         (Instr){.kind = KIND_STEP, .step = step_special_register, .operands = {slot}, .operation = special});
    return slot;
}

Slot source(Statement *statement, const Argument *argument, const Type *type, Fit fit) {
    if (argument->kind == ARGUMENT_NUMBER)
        return constant(statement, number_as(statement->parser, statement->line, argument->number, type));
    if (argument->kind != ARGUMENT_NAME || (argument->negated && type->kind != TYPE_PREDICATE))
        wrong_operand(statement);
    const Symbol *variable = type->bits >= 32 ? use_variable(statement, argument->name) : NULL;
    if (variable) return address_of(statement, variable, argument->number.bits);
    if (argument->number.bits) wrong_operand(statement);
    int special = type->bits >= 16 ? word_index(SPECIAL_REGISTER_NAMES, argument->name.text) : -1;
    if (special >= 0) return read_special_register(statement, special);
    Slot slot = register_slot(statement, argument->name, type, fit);
    return argument->negated ? EMIT(statement, "not.pred", temporary(statement), slot) : slot;
}

Slot result(Statement *statement, const Argument *argument, const Type *type, Fit fit) {
    if (argument->kind != ARGUMENT_NAME || argument->negated || argument->number.bits) wrong_operand(statement);
    return same(argument->name.text, "_") ? SLOT_NONE : register_slot(statement, argument->name, type, fit);
}

void result_pair(Statement *statement, const Argument *argument, const Type *type, Slot slots[2]) {
    bool is_pair = argument->kind == ARGUMENT_PAIR;
    slots[0] = result(statement, is_pair ? &argument->items[0] : argument, type, FIT_EXACT);
    slots[1] = is_pair ? result(statement, &argument->items[1], find_type("pred"), FIT_EXACT) : SLOT_NONE;
}

static void decode_variable_address(Statement *statement, const Symbol *variable, Instr *instr) {
    bool is_call_parameter = instr->space == SPACE_PARAM && variable->space == SPACE_LOCAL;
    if (instr->space != SPACE_GENERIC && instr->space != variable->space && !is_call_parameter)
        reject(statement->parser, statement->line, "'%s' is in another state space", variable->name);
    instr->space = variable->space;
    instr->offset += variable->address;
    instr->operands[0] = variable->space == SPACE_LOCAL ? SLOT_LOCAL_BASE : constant(statement, 0);
}

static void decode_register_address(Statement *statement, Token name, Instr *instr) {
    Parser *parser = statement->parser;
    if (instr->space == SPACE_PARAM && !parser->body.function->is_kernel) instr->space = SPACE_LOCAL;
    bool is_short = instr->space >= SPACE_SHARED && expect_symbol(parser, name, SYMBOL_REGISTER)->type->bits == 32;
    if (is_short) instr->flags |= FLAG_SHORT_ADDRESS;
    instr->operands[0] = register_slot(statement, name, find_type(is_short ? "b32" : "b64"), FIT_EXACT);
}

bool decode_address(Statement *statement, const Argument *argument, Instr *instr) {
    if (argument->kind != ARGUMENT_ADDRESS || argument->count != 1) wrong_operand(statement);
    const Argument *address = argument->items;
    if (address->kind > ARGUMENT_NUMBER || address->negated) wrong_operand(statement);
    instr->offset = address->number.bits;
    if (address->kind == ARGUMENT_NUMBER) {
        instr->operands[0] = constant(statement, 0);
        return false;
    }
    const Symbol *variable = use_variable(statement, address->name);
    if (variable)
        decode_variable_address(statement, variable, instr);
    else
        decode_register_address(statement, address->name, instr);
    return variable && variable->space != SPACE_LOCAL;
}
