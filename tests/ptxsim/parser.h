/* The state of reading one module, shared by the lexer, the symbol table, the parser and the decoder. */
#ifndef PTXSIM_PARSER_H
#define PTXSIM_PARSER_H

#include <setjmp.h>

#include "program.h"

typedef enum { TOKEN_END, TOKEN_NAME, TOKEN_DIRECTIVE, TOKEN_NUMBER, TOKEN_STRING, TOKEN_PUNCTUATION } TokenKind;

/* A name includes its dots, so "ld.global.f32" and "%tid.x" are one token each. */
typedef struct {
    TokenKind kind;
    const char *text;
    int line;
} Token;

typedef struct {
    uint64_t bits;
    unsigned float_bits; /* 32 or 64; 0 for an integer */
} Number;

typedef struct Scope {
    const struct Scope *parent;
} Scope;

typedef enum { SYMBOL_REGISTER, SYMBOL_VARIABLE, SYMBOL_FUNCTION, SYMBOL_LABEL, SYMBOL_TARGETS } SymbolKind;

typedef struct Symbol {
    struct Symbol *next;
    const Scope *scope;
    const char *name;
    SymbolKind kind;
    const Type *type;
    Slot slot;              /* of a register, from its first use */
    Space space;            /* where a variable is kept: the .param variables of calls are local */
    uint64_t address, size; /* a local's offset; a label's instruction; how many registers or targets */
    Function *function;
    uint32_t *targets;
} Symbol;

typedef struct {
    Token label;
    const Scope *scope;
    uint32_t *target;
} LabelUse;

enum { SYMBOL_BUCKETS = 1 << 14, MAX_TEMPORARIES = 12 };

/* What is needed only while one function's body is being read. */
typedef struct {
    Function *function;
    LabelUse *label_uses;
    uint32_t label_use_count;
    Slot temporaries[MAX_TEMPORARIES];
} Body;

typedef struct {
    const char *cursor;
    int line;
    Token token; /* the next one */
    Arena scratch;
    Module *module;
    uint64_t constant_size;
    Symbol *symbols[SYMBOL_BUCKETS];
    const Scope *scope;
    Body body;
    LoadError *error;
    jmp_buf on_error;
} Parser;

/* lexer.c */
PRINTF_LIKE(3) _Noreturn void reject(Parser *parser, int line, const char *format, ...);
_Noreturn void unexpected(Parser *parser, const char *expected);
void start_lexer(Parser *parser, const char *text);
Token advance(Parser *parser);
bool at(const Parser *parser, const char *text);
bool accept(Parser *parser, const char *text);
void expect(Parser *parser, const char *text);
Token expect_name(Parser *parser);
Number expect_number(Parser *parser);
uint64_t expect_integer(Parser *parser);
/* The bits of a literal as a value of `type`. */
uint64_t number_as(Parser *parser, int line, Number number, const Type *type);

/* symbols.c */
const Type *find_type(const char *name);
void open_scope(Parser *parser);
void close_scope(Parser *parser);
Symbol *declare(Parser *parser, Token name, SymbolKind kind);
/* Declares name0 to name<count - 1>. */
void declare_registers(Parser *parser, Token name, const Type *type, uint64_t count);
Symbol *find_symbol(Parser *parser, const Scope *scope, const char *name);
Symbol *expect_symbol(Parser *parser, Token name, SymbolKind kind);
/* Stores the label's address in `target` at the end of the function. */
void use_label(Parser *parser, Token label, uint32_t *target);
void resolve_labels(Parser *parser);

/* variables.c. Each is called after the directive that names the state space. */
void parse_registers(Parser *parser);
void parse_variables(Parser *parser, Space space, bool is_extern);
Span parse_parameter(Parser *parser);
void use_shared_variable(Function *function, uint32_t index);

/* decode.c: reads one instruction and appends its code to the function. */
void parse_instruction(Parser *parser);

#endif
