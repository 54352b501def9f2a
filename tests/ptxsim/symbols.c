/* Names: PTX's types, and one hash table of symbols keyed by scope and name.
 *
 * Closing a scope removes nothing, so that a label can be resolved later from the scope that used it. */
#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>

#include "parser.h"

static const Type types[] = {
    {"f16", TYPE_FLOAT, 16, 10, NULL},       {"bf16", TYPE_FLOAT, 16, 7, NULL},
    {"f32", TYPE_FLOAT, 32, 23, NULL},       {"f64", TYPE_FLOAT, 64, 52, NULL},
    {"f16x2", TYPE_FLOAT, 32, 0, &types[0]}, {"bf16x2", TYPE_FLOAT, 32, 0, &types[1]},
    {"b8", TYPE_BITS, 8, 0, NULL},           {"b16", TYPE_BITS, 16, 0, NULL},
    {"b32", TYPE_BITS, 32, 0, NULL},         {"b64", TYPE_BITS, 64, 0, NULL},
    {"u8", TYPE_UNSIGNED, 8, 0, NULL},       {"u16", TYPE_UNSIGNED, 16, 0, NULL},
    {"u32", TYPE_UNSIGNED, 32, 0, NULL},     {"u64", TYPE_UNSIGNED, 64, 0, NULL},
    {"s8", TYPE_SIGNED, 8, 0, NULL},         {"s16", TYPE_SIGNED, 16, 0, NULL},
    {"s32", TYPE_SIGNED, 32, 0, NULL},       {"s64", TYPE_SIGNED, 64, 0, NULL},
    {"pred", TYPE_PREDICATE, 1, 0, NULL},
};

const Type *find_type(const char *name) {
    for (const Type *type = types; type < types + COUNT(types); type++)
        if (type->name[0] == name[0] && same(type->name, name)) return type;
    return NULL;
}

void open_scope(Parser *parser) {
    Scope *scope = NEW(&parser->scratch, Scope, 1);
    scope->parent = parser->scope;
    parser->scope = scope;
}

void close_scope(Parser *parser) {
    parser->scope = parser->scope->parent;
}

static Symbol **bucket(Parser *parser, const Scope *scope, const char *name) {
    uint64_t hash = (uintptr_t)scope;
    for (; *name; name++) hash = (hash ^ (unsigned char)*name) * 0x100000001B3;
    return &parser->symbols[(hash ^ hash >> 32) % SYMBOL_BUCKETS];
}

static Symbol *find_in(Parser *parser, const Scope *scope, const char *name) {
    Symbol *symbol = *bucket(parser, scope, name);
    while (symbol && !(symbol->scope == scope && same(symbol->name, name))) symbol = symbol->next;
    return symbol;
}

static Symbol *insert(Parser *parser, const Scope *scope, const char *name, SymbolKind kind) {
    Symbol **head = bucket(parser, scope, name), *symbol = NEW(&parser->scratch, Symbol, 1);
    *symbol = (Symbol){.next = *head, .scope = scope, .name = name, .kind = kind};
    return *head = symbol;
}

Symbol *declare(Parser *parser, Token name, SymbolKind kind) {
    if (strchr(name.text, '.')) reject(parser, name.line, "'%s' is not a valid name", name.text);
    if (find_in(parser, parser->scope, name.text)) reject(parser, name.line, "'%s' is declared twice", name.text);
    return insert(parser, parser->scope, name.text, kind);
}

/* A range of registers is filed under its prefix and a '<', and each member is added at its first use. */
static char *range_name(Parser *parser, const char *prefix, size_t length) {
    char *name = arena_string(&parser->scratch, prefix, length + 1);
    name[length] = '<';
    return name;
}

void declare_registers(Parser *parser, Token name, const Type *type, uint64_t count) {
    name.text = range_name(parser, name.text, strlen(name.text));
    Symbol *range = declare(parser, name, SYMBOL_REGISTER);
    range->type = type;
    range->size = count;
}

static Symbol *find_in_range(Parser *parser, const Scope *scope, const char *name) {
    size_t length = strlen(name);
    while (length && isdigit(name[length - 1])) length--;
    const Symbol *range = name[length] ? find_in(parser, scope, range_name(parser, name, length)) : NULL;
    if (!range || strtoull(name + length, NULL, 10) >= range->size) return NULL;
    Symbol *symbol = insert(parser, scope, name, SYMBOL_REGISTER);
    symbol->type = range->type;
    return symbol;
}

Symbol *find_symbol(Parser *parser, const Scope *scope, const char *name) {
    for (; scope; scope = scope->parent) {
        Symbol *symbol = find_in(parser, scope, name);
        if (symbol || (symbol = find_in_range(parser, scope, name))) return symbol;
    }
    return NULL;
}

Symbol *expect_symbol(Parser *parser, Token name, SymbolKind kind) {
    static const char *const kinds[] = {"register", "variable", "function", "label", "list of branch targets"};
    Symbol *symbol = find_symbol(parser, parser->scope, name.text);
    if (!symbol || symbol->kind != kind) reject(parser, name.line, "'%s' is not a declared %s", name.text, kinds[kind]);
    return symbol;
}

void use_label(Parser *parser, Token label, uint32_t *target) {
    Body *body = &parser->body;
    *PUSH(&parser->scratch, body->label_uses, body->label_use_count) = (LabelUse){label, parser->scope, target};
}

void resolve_labels(Parser *parser) {
    const Scope *current = parser->scope;
    for (uint32_t i = 0; i < parser->body.label_use_count; i++) {
        const LabelUse *use = &parser->body.label_uses[i];
        parser->scope = use->scope;
        *use->target = expect_symbol(parser, use->label, SYMBOL_LABEL)->address;
    }
    parser->scope = current;
}
