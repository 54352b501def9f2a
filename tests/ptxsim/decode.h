/* One PTX instruction on its way to becoming Instrs. Rare forms are lowered to a few common ones.
 *
 * A decoder takes the modifiers that it understands. If one is left over the instruction is unknown, so that nothing
 * is ever run with part of its meaning ignored. */
#ifndef PTXSIM_DECODE_H
#define PTXSIM_DECODE_H

#include "lanes.h"
#include "parser.h"

typedef enum {
    ARGUMENT_NAME,    /* name, !name or name+offset */
    ARGUMENT_NUMBER,  /* 1, 0f3F800000 */
    ARGUMENT_ADDRESS, /* [item] */
    ARGUMENT_LIST,    /* {items} or (items) */
    ARGUMENT_PAIR,    /* item|item */
} ArgumentKind;

typedef struct Argument {
    ArgumentKind kind;
    Token name;
    bool negated;
    Number number; /* or a name's offset */
    struct Argument *items;
    uint32_t count;
} Argument;

enum { MAX_MODIFIERS = 10 };

typedef struct {
    Parser *parser;
    const char *mnemonic, *opcode;
    const char *modifiers[MAX_MODIFIERS]; /* each becomes NULL when it is taken */
    const Argument *arguments;
    uint32_t argument_count, temporary_count;
    int line;
    Slot guard;
    Mask guard_flip;
} Statement;

typedef void Decoder(Statement *statement);

/* decode.c */
_Noreturn void unknown_instruction(Statement *statement);
/* Takes the first modifier that matches one of `choices`, and returns which; -1 if none does. */
int take_choice(Statement *statement, const char *choices);
int need_choice(Statement *statement, const char *choices);
bool take(Statement *statement, const char *choices);
const Type *need_type(Statement *statement, const char *choices);
void need_arguments(Statement *statement, uint32_t count);
void emit(Statement *statement, Instr instr);
const LaneOp *find_lane_op(const char *mnemonic);
/* Emits an instruction of lanes.def and returns `result`. Its operands end with SLOT_NONE. */
Slot emit_lanes(Statement *statement, const char *mnemonic, Slot result, const Slot *operands);
#define EMIT(statement, mnemonic, result, ...)                                                                         \
    emit_lanes(statement, mnemonic, result, (const Slot[]){__VA_ARGS__, SLOT_NONE})

/* operands.c */
typedef enum { FIT_EXACT, FIT_WIDER } Fit; /* ld, st and cvt allow a register wider than their type */
Argument parse_argument(Parser *parser);
Slot temporary(Statement *statement);
Slot constant(Statement *statement, uint64_t value);
Slot source(Statement *statement, const Argument *argument, const Type *type, Fit fit);
Slot result(Statement *statement, const Argument *argument, const Type *type, Fit fit);
/* A result `value` or `value|predicate`. The second slot is SLOT_NONE if there is no predicate. */
void result_pair(Statement *statement, const Argument *argument, const Type *type, Slot slots[2]);
/* Fills in the first operand and the offset of an access to `instr->space`. Returns whether it is a constant. */
bool decode_address(Statement *statement, const Argument *argument, Instr *instr);

/* decode_arithmetic.c */
Decoder decode_arithmetic, decode_convert, decode_compare, decode_packing;
/* decode_memory.c */
Decoder decode_load_store, decode_atomic, decode_cvta, decode_isspacep, decode_fence;
/* decode_control.c */
Decoder decode_branch, decode_switch, decode_call, decode_stop, decode_sleep, decode_barrier, decode_shuffle,
    decode_vote, decode_match, decode_redux, decode_active_mask;

#endif
