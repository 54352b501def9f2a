/* Declarations of registers, parameters and variables: their storage and their initial values. */
#include "parser.h"

enum { MAX_SHARED_VARIABLES = (1 << (32 - REGION_SHIFT)) - 1 }; /* a shared address must fit in 32 bits */

typedef struct {
    const Type *type;
    uint64_t alignment, element_size;
    Token name;
    uint64_t size; /* 0 for name[] */
} Declaration;

static const Type *accept_type(Parser *parser) {
    const Type *type = parser->token.kind == TOKEN_DIRECTIVE ? find_type(parser->token.text + 1) : NULL;
    if (type) advance(parser);
    return type;
}

void parse_registers(Parser *parser) {
    const Type *type = accept_type(parser);
    if (!type) unexpected(parser, "a scalar type");
    do {
        Token name = expect_name(parser);
        if (accept(parser, "<")) {
            declare_registers(parser, name, type, expect_integer(parser));
            expect(parser, ">");
        } else {
            declare(parser, name, SYMBOL_REGISTER)->type = type;
        }
    } while (accept(parser, ","));
    expect(parser, ";");
}

static uint64_t parse_alignment(Parser *parser) {
    int line = parser->token.line;
    uint64_t alignment = expect_integer(parser);
    if (__builtin_popcountll(alignment) != 1 || alignment >> REGION_SHIFT) reject(parser, line, "invalid alignment");
    return alignment;
}

static Declaration parse_element_type(Parser *parser) {
    uint64_t alignment = accept(parser, ".align") ? parse_alignment(parser) : 1;
    unsigned vector = accept(parser, ".v2") ? 2 : accept(parser, ".v4") ? 4 : 1;
    const Type *type = at(parser, ".pred") ? NULL : accept_type(parser);
    if (!type) unexpected(parser, "a type");
    if (accept(parser, ".ptr")) { /* what follows describes the memory pointed to */
        if (matches(".{global,const,shared,local}", parser->token.text)) advance(parser);
        if (accept(parser, ".align")) parse_alignment(parser);
    }
    uint64_t size = type->bits / 8 * vector;
    return (Declaration){.type = type, .alignment = alignment > size ? alignment : size, .element_size = size};
}

static void parse_declarator(Parser *parser, Declaration *declaration) {
    declaration->name = expect_name(parser);
    declaration->size = declaration->element_size;
    while (accept(parser, "[")) {
        uint64_t length = at(parser, "]") ? 0 : expect_integer(parser);
        if (__builtin_mul_overflow(declaration->size, length, &declaration->size) || declaration->size >> 40)
            reject(parser, declaration->name.line, "'%s' is too large", declaration->name.text);
        expect(parser, "]");
    }
}

static Symbol *declare_variable(Parser *parser, const Declaration *declaration, Space space, uint64_t address) {
    Symbol *symbol = declare(parser, declaration->name, SYMBOL_VARIABLE);
    symbol->space = space;
    symbol->address = address;
    symbol->size = declaration->size;
    return symbol;
}

/* Puts a variable at the end of the function's local memory or of the kernel's parameters. */
static Span append_variable(Parser *parser, const Declaration *declaration, Space space) {
    Function *function = parser->body.function;
    uint32_t *used = space == SPACE_LOCAL ? &function->local_size : &function->parameter_size;
    uint64_t limit = space == SPACE_LOCAL ? MAX_LOCAL_SIZE : parser->module->version >= 81 ? 32764 : 4096;
    uint64_t offset = align_up(*used, declaration->alignment);
    if (offset + declaration->size > limit)
        reject(parser, declaration->name.line, "'%s' does not fit in the %u bytes of %s memory", declaration->name.text,
               (unsigned)limit, space == SPACE_LOCAL ? "local" : "parameter");
    *used = offset + declaration->size;
    declare_variable(parser, declaration, space, offset);
    return (Span){offset, declaration->size};
}

Span parse_parameter(Parser *parser) {
    Declaration declaration = parse_element_type(parser);
    parse_declarator(parser, &declaration);
    return append_variable(parser, &declaration, parser->body.function->is_kernel ? SPACE_PARAM : SPACE_LOCAL);
}

static void define_shared(Parser *parser, const Declaration *declaration, bool is_extern) {
    Module *module = parser->module;
    uint64_t address = region_base(is_extern ? DYNAMIC_SHARED : module->shared_count);
    declare_variable(parser, declaration, SPACE_SHARED, address);
    if (is_extern) return;
    if (declaration->size > MAX_STATIC_SHARED || module->shared_count == MAX_SHARED_VARIABLES)
        reject(parser, declaration->name.line, "'%s' needs too much shared memory", declaration->name.text);
    Segment segment = {address, declaration->size, NEW(&module->arena, uint8_t, declaration->size), 0};
    *PUSH(&module->arena, module->shared, module->shared_count) = segment;
}

void use_shared_variable(Function *function, uint32_t index) {
    for (uint32_t i = 0; i < function->shared_used_count; i++)
        if (function->shared_used[i] == index) return;
    *PUSH(&function->module->arena, function->shared_used, function->shared_used_count) = index;
}

/* name or generic(name), with an optional offset. */
static uint64_t parse_initial_address(Parser *parser) {
    bool is_generic = accept(parser, "generic");
    if (is_generic) expect(parser, "(");
    const Symbol *symbol = expect_symbol(parser, expect_name(parser), SYMBOL_VARIABLE);
    if (is_generic) expect(parser, ")");
    uint64_t offset = accept(parser, "+") || at(parser, "-") ? expect_integer(parser) : 0;
    return symbol->address + offset + (is_generic ? generic_offset(symbol->space) : 0);
}

static uint64_t parse_initial_value(Parser *parser, const Type *type) {
    if (parser->token.kind == TOKEN_NAME) return parse_initial_address(parser);
    int line = parser->token.line;
    uint64_t value = number_as(parser, line, expect_number(parser), type);
    if (!value || !accept(parser, "(")) return value;
    uint64_t masked = parse_initial_address(parser) & value; /* 0xFF00(name) is one byte of an address */
    expect(parser, ")");
    return masked >> __builtin_ctzll(value);
}

typedef struct {
    uint64_t *values;
    size_t count;
} Initialiser;

static void parse_initialiser(Parser *parser, const Type *type, Initialiser *initialiser) {
    if (!accept(parser, "{")) {
        uint64_t value = parse_initial_value(parser, type);
        *PUSH(&parser->scratch, initialiser->values, initialiser->count) = value;
        return;
    }
    do parse_initialiser(parser, type, initialiser);
    while (accept(parser, ","));
    expect(parser, "}");
}

static uint64_t allocate_global(Parser *parser, Token name, uint64_t size, Space space) {
    Module *module = parser->module;
    if (space == SPACE_CONST && (parser->constant_size += size) > MAX_CONSTANT_SIZE)
        reject(parser, name.line, "'%s' does not fit in the %d bytes of constant memory", name.text, MAX_CONSTANT_SIZE);
    uint64_t address = heap_allocate(module->heap, size, space, OWNER_MODULE);
    if (!address) {
        parser->error->result = CUDA_ERROR_OUT_OF_MEMORY;
        reject(parser, name.line, "the device has no memory left for '%s'", name.text);
    }
    Global global = {arena_string(&module->arena, name.text, strlen(name.text)), address, size};
    *PUSH(&module->arena, module->globals, module->global_count) = global;
    return address;
}

static void define_global(Parser *parser, Declaration *declaration, Space space) {
    Initialiser initialiser = {0};
    if (accept(parser, "=")) parse_initialiser(parser, declaration->type, &initialiser);
    size_t width = declaration->type->bits / 8;
    uint64_t size = declaration->size = declaration->size ? declaration->size : initialiser.count * width;
    Token name = declaration->name;
    if (!size || initialiser.count * width > size) reject(parser, name.line, "'%s' has the wrong size", name.text);
    uint64_t address = allocate_global(parser, name, size, space);
    uint8_t *bytes = memset(heap_bytes(address, size), 0, size);
    for (size_t i = 0; i < initialiser.count; i++) memcpy(bytes + i * width, &initialiser.values[i], width);
    declare_variable(parser, declaration, space, address);
}

void parse_variables(Parser *parser, Space space, bool is_extern) {
    Declaration declaration = parse_element_type(parser);
    do {
        parse_declarator(parser, &declaration);
        if (space == SPACE_SHARED)
            define_shared(parser, &declaration, is_extern);
        else if (is_extern)
            reject(parser, declaration.name.line, "unresolved external variable '%s'", declaration.name.text);
        else if (space == SPACE_GLOBAL || space == SPACE_CONST)
            define_global(parser, &declaration, space);
        else
            append_variable(parser, &declaration, SPACE_LOCAL);
    } while (accept(parser, ","));
    expect(parser, ";");
}
