/* Reads an instruction and hands it to its decoder: the table of lanes.def first, then the one for its opcode. */
#include "decode.h"

#include "settings.h"

static const struct {
    const char *opcodes;
    Decoder *decode;
} decoders[] = {
    {"ld ldu st", decode_load_store},
    {"bra", decode_branch},
    {"cvta", decode_cvta},
    {"cvt", decode_convert},
    {"setp set", decode_compare},
    {"mov", decode_packing},
    {"atom red", decode_atomic},
    {"isspacep", decode_isspacep},
    {"membar fence", decode_fence},
    {"brx", decode_switch},
    {"call", decode_call},
    {"ret exit trap", decode_stop},
    {"nanosleep", decode_sleep},
    {"bar barrier", decode_barrier},
    {"shfl", decode_shuffle},
    {"vote", decode_vote},
    {"match", decode_match},
    {"redux", decode_redux},
    {"activemask", decode_active_mask},
};

void unknown_instruction(Statement *statement) {
    reject(statement->parser, statement->line, "unknown instruction '%s'", statement->mnemonic);
}

int take_choice(Statement *statement, const char *choices) {
    for (int i = 0; i < MAX_MODIFIERS; i++) {
        int choice = statement->modifiers[i] ? word_index(choices, statement->modifiers[i]) : -1;
        if (choice < 0) continue;
        statement->modifiers[i] = NULL;
        return choice;
    }
    return -1;
}

int need_choice(Statement *statement, const char *choices) {
    int choice = take_choice(statement, choices);
    if (choice < 0) unknown_instruction(statement);
    return choice;
}

bool take(Statement *statement, const char *choices) {
    return take_choice(statement, choices) >= 0;
}

const Type *need_type(Statement *statement, const char *choices) {
    for (int i = 0; i < MAX_MODIFIERS; i++) {
        const char *name = statement->modifiers[i];
        if (!name || !matches(choices, name)) continue;
        statement->modifiers[i] = NULL;
        return find_type(name);
    }
    unknown_instruction(statement);
}

void need_arguments(Statement *statement, uint32_t count) {
    if (statement->argument_count != count)
        reject(statement->parser, statement->line, "'%s' takes %u operands", statement->mnemonic, count);
}

void emit(Statement *statement, Instr instr) {
    Function *function = statement->parser->body.function;
    instr.guard = statement->guard;
    instr.guard_flip = statement->guard_flip;
    instr.line = statement->line;
    *PUSH(&statement->parser->scratch, function->code, function->code_count) = instr;
}

const LaneOp *find_lane_op(const char *mnemonic) {
    const LaneSet *set = settings.lanes;
    for (const LaneOp *op = set->ops; op < set->ops + set->op_count; op++) {
        bool may_match = op->patterns[0] == mnemonic[0] || op->patterns[0] == '{'; /* a row has a single opcode */
        if (may_match && matches(op->patterns, mnemonic)) return op;
    }
    return NULL;
}

Slot emit_lanes(Statement *statement, const char *mnemonic, Slot result, const Slot *operands) {
    const LaneOp *op = find_lane_op(mnemonic);
    if (!op) unknown_instruction(statement);
    Instr instr = {.kind = KIND_LANES, .lanes = op->run, .operands = {result}};
    for (int i = 0; operands[i]; i++) instr.operands[i + 1] = operands[i];
    emit(statement, instr);
    return result;
}

static const Type *signature_type(char letter, const Type *first, const Type *last) {
    switch (letter) {
    case 'p': return find_type("pred");
    case 'u': return find_type("u32");
    case 'w': return find_type(last->bits == 16 ? "b32" : "b64");
    case 'D': return first;
    default: return last;
    }
}

static bool has_plain_arguments(const Statement *statement, size_t count) {
    for (uint32_t i = 0; i < statement->argument_count; i++)
        if (statement->arguments[i].kind > ARGUMENT_NUMBER) return false;
    return statement->argument_count == count;
}

static bool decode_from_table(Statement *statement) {
    const LaneOp *op = find_lane_op(statement->mnemonic);
    if (!op) return false;
    size_t count = strlen(op->signature);
    if (statement->argument_count < count) need_arguments(statement, count);
    if (!has_plain_arguments(statement, count)) return false; /* a longer form, which a decoder may know */
    const Type *first = NULL, *last = NULL;
    for (int i = 0; statement->modifiers[i]; i++) {
        last = find_type(statement->modifiers[i]);
        if (!first) first = last;
    }
    Instr instr = {.kind = KIND_LANES, .lanes = op->run};
    for (uint32_t i = 0; i < statement->argument_count; i++) {
        const Type *type = signature_type(op->signature[i], first, last);
        Fit fit = strchr("DS", op->signature[i]) ? FIT_WIDER : FIT_EXACT;
        instr.operands[i] = (i == 0 ? result : source)(statement, &statement->arguments[i], type, fit);
    }
    emit(statement, instr);
    return true;
}

static void decode(Statement *statement) {
    if (decode_from_table(statement)) return;
    Decoder *decoder = NULL;
    for (size_t i = 0; i < COUNT(decoders) && !decoder; i++)
        if (matches(decoders[i].opcodes, statement->opcode)) decoder = decoders[i].decode;
    (decoder ? decoder : decode_arithmetic)(statement);
    for (int i = 0; i < MAX_MODIFIERS; i++)
        if (statement->modifiers[i]) unknown_instruction(statement);
}

static void split_mnemonic(Statement *statement) {
    char *text = arena_string(&statement->parser->scratch, statement->mnemonic, strlen(statement->mnemonic));
    statement->opcode = text;
    for (int i = 0; (text = strchr(text, '.')); i++) {
        if (i == MAX_MODIFIERS - 1) unknown_instruction(statement);
        *text++ = '\0';
        statement->modifiers[i] = text;
    }
}

void parse_instruction(Parser *parser) {
    Statement statement = {.parser = parser, .line = parser->token.line};
    if (accept(parser, "@")) {
        statement.guard_flip = accept(parser, "!") ? UINT32_MAX : 0;
        Argument guard = {.kind = ARGUMENT_NAME, .name = expect_name(parser)};
        statement.guard = source(&statement, &guard, find_type("pred"), FIT_EXACT);
    }
    if (parser->token.kind != TOKEN_NAME) unexpected(parser, "an instruction");
    statement.mnemonic = advance(parser).text;
    split_mnemonic(&statement);
    Argument *arguments = NULL;
    while (!accept(parser, ";")) {
        if (arguments && !accept(parser, ",")) unexpected(parser, "',' or ';'");
        *PUSH(&parser->scratch, arguments, statement.argument_count) = parse_argument(parser);
    }
    statement.arguments = arguments;
    decode(&statement);
}
