/* Decodes the arithmetic that lanes.def does not cover. */
#include <stdio.h>

#include "decode.h"
#include "floats.h"
#include "machine.h"

#define ROUNDING_NAMES "rn rz rm rp"
#define NUMERIC_TYPES "{u,s}{8,16,32,64} f16 bf16 f32 f64"

static Slot exact_source(Statement *statement, uint32_t index, const Type *type) {
    return source(statement, &statement->arguments[index], type, FIT_EXACT);
}

static unsigned take_float_flags(Statement *statement) {
    unsigned flags = take(statement, "ftz") ? FLAG_FLUSH : 0;
    return flags | (take(statement, "sat") ? FLAG_SATURATE : 0);
}

/* Takes the rounding mode, where the operation has one. Returns whether the instruction is approximate instead. */
static bool take_precision(Statement *statement, Instr *instr) {
    FloatOperation operation = instr->operation;
    if (operation >= FLOAT_MIN && operation <= FLOAT_NEG) return false;
    if ((operation == FLOAT_DIV || operation >= FLOAT_RCP) && take(statement, "approx full")) return true;
    int rounding = operation <= FLOAT_SQRT ? take_choice(statement, ROUNDING_NAMES) : -1;
    if (rounding < 0 && (operation < FLOAT_ADD || operation > FLOAT_MUL)) unknown_instruction(statement);
    instr->rounding = rounding < 0 ? ROUND_NEAREST : rounding;
    return false;
}

static void decode_float(Statement *statement, FloatOperation operation) {
    const Type *type = need_type(statement, "f32 f64 {f,bf}16{,x2}");
    Instr instr = {.kind = KIND_STEP, .step = step_float, .type = type, .operation = operation};
    bool is_approximate = take_precision(statement, &instr);
    instr.flags = take_float_flags(statement);
    bool is_extremum = operation == FLOAT_MIN || operation == FLOAT_MAX;
    if (is_extremum && take(statement, "NaN")) instr.flags |= FLAG_PROPAGATE_NAN;
    bool has_third = is_extremum && statement->argument_count == 4;
    need_arguments(statement, operation == FLOAT_FMA || has_third ? 4 : operation <= FLOAT_MAX ? 3 : 2);
    for (uint32_t i = 1; i < statement->argument_count; i++) instr.operands[i] = exact_source(statement, i, type);
    if (has_third) {
        instr.operands[0] = temporary(statement);
        emit(statement, instr);
        instr.operands[1] = instr.operands[0];
        instr.operands[2] = instr.operands[3];
    }
    Slot value = instr.operands[0] = result(statement, statement->arguments, type, FIT_EXACT);
    emit(statement, instr);
    /* rcp.approx.ftz.f64 and rsqrt.approx.ftz.f64 give only the upper word. */
    if (is_approximate && type->bits == 64 && instr.flags & FLAG_FLUSH && value)
        EMIT(statement, "and.b64", value, value, constant(statement, ~low_bits(32)));
}

/* add.cc, addc, sub.cc, subc, mad.cc and madc. */
static void decode_carry(Statement *statement) {
    const Type *type = need_type(statement, "{u,s}{32,64}");
    bool multiplies = statement->opcode[0] == 'm';
    Instr instr = {.kind = KIND_STEP, .step = step_carry, .type = type};
    if (take(statement, "cc")) instr.flags |= FLAG_CARRY_OUT;
    if (matches("addc subc madc", statement->opcode)) instr.flags |= FLAG_CARRY_IN;
    if (matches("sub subc", statement->opcode)) instr.flags |= FLAG_SUBTRACT;
    need_arguments(statement, multiplies ? 4 : 3);
    instr.operands[0] = result(statement, statement->arguments, type, FIT_EXACT);
    for (uint32_t i = 1; i < statement->argument_count; i++) instr.operands[i] = exact_source(statement, i, type);
    if (multiplies) {
        char product[32];
        snprintf(product, sizeof product, "mul.%s.%s", need_choice(statement, "lo hi") ? "hi" : "lo", type->name);
        instr.operands[1] = EMIT(statement, product, temporary(statement), instr.operands[1], instr.operands[2]);
        instr.operands[2] = instr.operands[3];
    }
    emit(statement, instr);
}

void decode_arithmetic(Statement *statement) {
    int operation = word_index(FLOAT_OPERATION_NAMES, statement->opcode);
    bool sets_carry = matches("add sub mad", statement->opcode) && strstr(statement->mnemonic, ".cc.");
    if (sets_carry || matches("addc subc madc", statement->opcode))
        decode_carry(statement);
    else if (operation >= 0)
        decode_float(statement, operation);
    else
        unknown_instruction(statement);
}

static void take_conversion_rounding(Statement *statement, Instr *instr) {
    const Type *to = instr->type, *from = instr->source_type;
    bool from_float = from->kind == TYPE_FLOAT, to_float = to->kind == TYPE_FLOAT;
    int rounding = from_float && (!to_float || to == from) ? take_choice(statement, "rni rzi rmi rpi") : -1;
    if (rounding >= 0)
        instr->flags |= FLAG_INTEGRAL;
    else if (to_float && (!from_float || to->bits < from->bits))
        rounding = need_choice(statement, ROUNDING_NAMES);
    else if (to_float && to != from && to->bits == from->bits)
        rounding = take_choice(statement, ROUNDING_NAMES);
    else if (from_float && !to_float)
        unknown_instruction(statement);
    instr->rounding = rounding < 0 ? ROUND_NEAREST : rounding;
}

void decode_convert(Statement *statement) {
    Instr instr = {.kind = KIND_STEP, .step = step_convert, .flags = take_float_flags(statement)};
    instr.type = need_type(statement, NUMERIC_TYPES);
    instr.source_type = need_type(statement, NUMERIC_TYPES);
    take_conversion_rounding(statement, &instr);
    need_arguments(statement, 2);
    instr.operands[0] = result(statement, &statement->arguments[0], instr.type, FIT_WIDER);
    instr.operands[1] = source(statement, &statement->arguments[1], instr.source_type, FIT_WIDER);
    emit(statement, instr);
}

/* Widens a float to single precision, flushing it first if asked. */
static Slot as_single(Statement *statement, Slot value, const Type *type, bool flush) {
    Slot widened = temporary(statement);
    Instr instr = {.kind = KIND_STEP, .step = step_float, .type = type, .flags = FLAG_FLUSH, .operation = FLOAT_MAX};
    instr.operands[0] = widened;
    instr.operands[1] = instr.operands[2] = value; /* max(x, x) is x, flushed */
    if (flush) emit(statement, instr);
    instr = (Instr){.kind = KIND_STEP, .step = step_convert, .type = find_type("f32"), .source_type = type};
    instr.operands[0] = widened;
    instr.operands[1] = flush ? widened : value;
    emit(statement, instr);
    return widened;
}

/* Returns the slot that holds the bare comparison of a setp or a set. */
static Slot emit_comparison(Statement *statement, const char *relation) {
    const Type *type = need_type(statement, "{b,u,s}{16,32,64} f16 bf16 f32 f64");
    Slot a = exact_source(statement, 1, type), b = exact_source(statement, 2, type);
    bool is_narrow = type->kind == TYPE_FLOAT && type->bits < 64, flush = is_narrow && take(statement, "ftz");
    if (flush || (is_narrow && type->bits == 16)) {
        a = as_single(statement, a, type, flush);
        b = as_single(statement, b, type, flush);
        type = find_type("f32");
    }
    char mnemonic[32];
    snprintf(mnemonic, sizeof mnemonic, "setp.%.8s.%s", relation, type->name);
    return EMIT(statement, mnemonic, temporary(statement), a, b);
}

static void emit_set_result(Statement *statement, const Type *type, Slot truth) {
    uint64_t one = low_bits(type->bits - type->fraction_bits - 2) << type->fraction_bits;
    Slot value = result(statement, statement->arguments, type, FIT_EXACT);
    EMIT(statement, "and.b64", value, truth, constant(statement, type->kind == TYPE_FLOAT ? one : UINT64_MAX));
}

void decode_compare(Statement *statement) {
    static const char *const combinations[] = {"and.pred", "or.pred", "xor.pred"};
    const char *relation = statement->modifiers[0];
    statement->modifiers[0] = NULL;
    if (!relation) unknown_instruction(statement);
    int combination = take_choice(statement, "and or xor");
    need_arguments(statement, combination < 0 ? 3 : 4);
    const Type *predicate = find_type("pred");
    const Type *set_type = same(statement->opcode, "set") ? need_type(statement, "{u,s}{16,32} f16 bf16 f32") : NULL;
    Slot truth = emit_comparison(statement, relation);
    Slot opposite = EMIT(statement, "not.pred", temporary(statement), truth);
    if (combination >= 0) {
        Slot other = exact_source(statement, 3, predicate);
        EMIT(statement, combinations[combination], truth, truth, other);
        EMIT(statement, combinations[combination], opposite, opposite, other);
    }
    if (set_type) {
        emit_set_result(statement, set_type, truth);
        return;
    }
    Slot results[2];
    result_pair(statement, statement->arguments, predicate, results);
    bool first_is_guard = results[0] == statement->guard; /* then it must be written last */
    if (first_is_guard) EMIT(statement, "mov.pred", results[1], opposite);
    EMIT(statement, "mov.pred", results[0], truth);
    if (!first_is_guard) EMIT(statement, "mov.pred", results[1], opposite);
}

static void unpack(Statement *statement, const Type *whole, const Type *part) {
    const Argument *list = statement->arguments;
    Slot packed = exact_source(statement, 1, whole);
    for (uint32_t i = 0; i < list->count; i++)
        EMIT(statement, "shr.u64", result(statement, &list->items[i], part, FIT_EXACT), packed,
             constant(statement, i * part->bits));
}

static void pack(Statement *statement, const Type *whole, const Type *part) {
    const Argument *list = &statement->arguments[1];
    Slot packed = result(statement, statement->arguments, whole, FIT_EXACT);
    Slot so_far = source(statement, &list->items[0], part, FIT_EXACT);
    for (uint32_t i = 1; i < list->count && packed; i++)
        so_far = EMIT(statement, "bfi.b64", packed, source(statement, &list->items[i], part, FIT_EXACT), so_far,
                      constant(statement, i * part->bits), constant(statement, part->bits));
}

/* mov.b64 {low, high}, whole and its reverse. */
void decode_packing(Statement *statement) {
    const Type *whole = need_type(statement, "b16 b32 b64");
    need_arguments(statement, 2);
    bool unpacks = statement->arguments[0].kind == ARGUMENT_LIST;
    const Argument *list = &statement->arguments[unpacks ? 0 : 1];
    if (list->kind != ARGUMENT_LIST || (list->count != 2 && list->count != 4) || whole->bits / list->count < 8)
        reject(statement->parser, statement->line, "'%s' needs a list of two or four parts", statement->mnemonic);
    unsigned bits = whole->bits / list->count;
    (unpacks ? unpack : pack)(statement, whole, find_type(bits == 8 ? "b8" : bits == 16 ? "b16" : "b32"));
}
