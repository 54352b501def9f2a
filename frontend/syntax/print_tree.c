/* The `ast` stage. Each node takes one line, with its source line in the margin and its children indented below:
 *
 *     3  for
 *     3    target: name i
 *     3    in: name rows
 *     4    pass
 *
 * A child has a role before the colon wherever its position alone would not say what it is. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "frontend/ast.h"

/* Where a node is printed. */
typedef struct {
    Text *out;
    int depth;
} Printer;

static void print_expr(Printer outside, const char *role, const Expr *expr);
static void print_block(Printer at, const char *role, StmtList block);

/* Starts a node's line, ending the one before. Returns the printer for its children. */
static Printer start_node(Printer at, Span span, const char *role, const char *kind) {
    text_printf(at.out, "\n%5u  %*s%s%s%s", span.line, 2 * at.depth, "", role ? role : "", role ? ": " : "", kind);
    return (Printer){at.out, at.depth + 1};
}

/* Adds a word, if there is one, to the line that was started last. */
static void add_word(Printer at, const char *word) {
    if (!word) return;
    text_puts(at.out, " ");
    text_puts(at.out, word);
}

static void add_words(Printer at, NameList words) {
    EACH (i, words) add_word(at, words.items[i]);
}

static void add_alias(Printer at, Name alias) {
    if (alias) text_printf(at.out, " as %s", alias);
}

static void add_type_params(Printer at, NameList names) {
    EACH (i, names) text_printf(at.out, "%s%s", i ? ", " : "[", names.items[i]);
    if (names.count) text_puts(at.out, "]");
}

/* Uses 15 digits where they identify the number, and a point whatever the locale. */
static void add_real(Printer at, double value) {
    char digits[40];
    for (int precision = 15; precision <= 17; precision++) {
        snprintf(digits, sizeof digits, "%.*g", precision, value);
        if (strtod(digits, NULL) == value) break;
    }
    char *comma = strchr(digits, ',');
    if (comma) *comma = '.';
    add_word(at, digits);
}

/* Escapes whatever would make the dump invalid UTF-8: a high byte in bytes, a lone surrogate in a string. */
static void add_quoted(Printer at, const Expr *expr) {
    const unsigned char *bytes = (const unsigned char *)expr->string.bytes;
    text_puts(at.out, " \"");
    for (size_t i = 0; i < expr->string.length; i++) {
        unsigned char c = bytes[i];
        if (c == '"' || c == '\\' || c == '\n') {
            text_printf(at.out, "\\%c", c == '\n' ? 'n' : c);
        } else if (c < ' ' || c == 0x7f || (c > 0x7f && expr->kind == EXPR_BYTES)) {
            text_printf(at.out, "\\x%02x", c);
        } else if (c == 0xed && bytes[i + 1] >= 0xa0) {
            text_printf(at.out, "\\ud%03x", (bytes[i + 1] & 0x3f) << 6 | (bytes[i + 2] & 0x3f));
            i += 2;
        } else {
            text_append(at.out, expr->string.bytes + i, 1);
        }
    }
    text_puts(at.out, "\"");
}

static void print_exprs(Printer at, const char *role, ExprList exprs) {
    EACH (i, exprs) print_expr(at, role, exprs.items[i]);
}

static void print_pair(Printer at, const char *first_role, const Expr *first, const char *second_role,
                       const Expr *second) {
    print_expr(at, first_role, first);
    print_expr(at, second_role, second);
}

static void print_keywords(Printer at, KeywordList keywords) {
    EACH (i, keywords) {
        const Keyword *keyword = &keywords.items[i];
        Printer inside = start_node(at, keyword->span, NULL, "keyword");
        add_word(at, keyword->name ? keyword->name : "**");
        print_expr(inside, NULL, keyword->value);
    }
}

static void print_function(Printer at, const FunctionDef *def) {
    static const char *const kinds[] = {
        [PARAM_POSITIONAL_ONLY] = "positional-only", [PARAM_PLAIN] = "parameter",    [PARAM_VARARGS] = "var-positional",
        [PARAM_KEYWORD_ONLY] = "keyword-only",       [PARAM_KWARGS] = "var-keyword",
    };
    print_exprs(at, "decorator", def->decorators);
    EACH (i, def->params) {
        const Param *param = &def->params.items[i];
        Printer inside = start_node(at, param->span, NULL, kinds[param->kind]);
        add_word(at, param->name);
        print_pair(inside, "annotation", param->annotation, "default", param->default_value);
    }
    print_expr(at, "returns", def->returns);
    print_block(at, NULL, def->body);
}

static void print_comprehension(Printer at, const Expr *expr) {
    print_pair(at, "key", expr->comp.key, "element", expr->comp.element);
    EACH (i, expr->comp.generators) {
        const Generator *generator = &expr->comp.generators.items[i];
        print_pair(at, generator->is_async ? "async for" : "for", generator->target, "in", generator->iterable);
        print_exprs(at, "if", generator->conditions);
    }
}

static void print_dict(Printer at, const Expr *expr) {
    EACH (i, expr->dict.keys) {
        const Expr *key = expr->dict.keys.items[i];
        print_pair(at, "key", key, key ? "value" : "**", expr->dict.values.items[i]);
    }
}

static void print_comparison(Printer at, const Expr *expr) {
    EACH (i, expr->compare.ops) text_printf(at.out, "%s %s", i ? "," : "", operator_symbol(expr->compare.ops.items[i]));
    print_exprs(at, NULL, expr->compare.operands);
}

static const char *const expr_names[] = {
    [EXPR_NAME] = "name",
    [EXPR_NONE] = "None",
    [EXPR_ELLIPSIS] = "...",
    [EXPR_BOOL] = "bool",
    [EXPR_INT] = "int",
    [EXPR_FLOAT] = "float",
    [EXPR_IMAGINARY] = "imaginary",
    [EXPR_STRING] = "string",
    [EXPR_BYTES] = "bytes",
    [EXPR_FSTRING] = "f-string",
    [EXPR_FORMATTED] = "formatted",
    [EXPR_TUPLE] = "tuple",
    [EXPR_LIST] = "list",
    [EXPR_SET] = "set",
    [EXPR_DICT] = "dict",
    [EXPR_LIST_COMP] = "list-comprehension",
    [EXPR_SET_COMP] = "set-comprehension",
    [EXPR_DICT_COMP] = "dict-comprehension",
    [EXPR_GENERATOR] = "generator",
    [EXPR_UNARY] = "unary",
    [EXPR_BINARY] = "binary",
    [EXPR_LOGICAL] = "logical",
    [EXPR_COMPARE] = "compare",
    [EXPR_CONDITIONAL] = "conditional",
    [EXPR_NAMED] = "named",
    [EXPR_LAMBDA] = "lambda",
    [EXPR_CALL] = "call",
    [EXPR_ATTRIBUTE] = "attribute",
    [EXPR_SUBSCRIPT] = "subscript",
    [EXPR_SLICE] = "slice",
    [EXPR_STARRED] = "starred",
    [EXPR_AWAIT] = "await",
    [EXPR_YIELD] = "yield",
    [EXPR_YIELD_FROM] = "yield-from",
};

static void print_expr(Printer outside, const char *role, const Expr *expr) {
    if (!expr) return;
    Printer at = start_node(outside, expr->span, role, expr_names[expr->kind]);
    switch (expr->kind) {
    case EXPR_NONE:
    case EXPR_ELLIPSIS: break;
    case EXPR_NAME: add_word(at, expr->name); break;
    case EXPR_BOOL: add_word(at, expr->truth ? "True" : "False"); break;
    case EXPR_INT:
        if (expr->integer.too_large)
            add_word(at, "(over 64 bits)");
        else
            text_printf(at.out, " %" PRIu64, expr->integer.value);
        break;
    case EXPR_FLOAT:
    case EXPR_IMAGINARY: add_real(at, expr->real); break;
    case EXPR_STRING:
    case EXPR_BYTES: add_quoted(at, expr); break;
    case EXPR_FSTRING:
    case EXPR_TUPLE:
    case EXPR_LIST:
    case EXPR_SET: print_exprs(at, NULL, expr->items); break;
    case EXPR_FORMATTED:
        if (expr->formatted.conversion) text_printf(at.out, " !%c", expr->formatted.conversion);
        print_pair(at, NULL, expr->formatted.value, "spec", expr->formatted.spec);
        break;
    case EXPR_DICT: print_dict(at, expr); break;
    case EXPR_LIST_COMP:
    case EXPR_SET_COMP:
    case EXPR_DICT_COMP:
    case EXPR_GENERATOR: print_comprehension(at, expr); break;
    case EXPR_UNARY:
        add_word(at, operator_symbol(expr->unary.op));
        print_expr(at, NULL, expr->unary.operand);
        break;
    case EXPR_BINARY:
    case EXPR_LOGICAL:
        add_word(at, operator_symbol(expr->binary.op));
        print_pair(at, NULL, expr->binary.left, NULL, expr->binary.right);
        break;
    case EXPR_COMPARE: print_comparison(at, expr); break;
    case EXPR_CONDITIONAL:
        print_expr(at, "test", expr->conditional.test);
        print_pair(at, "then", expr->conditional.then, "else", expr->conditional.otherwise);
        break;
    case EXPR_NAMED: print_pair(at, "target", expr->named.target, NULL, expr->named.value); break;
    case EXPR_LAMBDA: print_function(at, expr->lambda); break;
    case EXPR_CALL:
        print_expr(at, "callee", expr->call.callee);
        print_exprs(at, NULL, expr->call.args);
        print_keywords(at, expr->call.keywords);
        break;
    case EXPR_ATTRIBUTE:
        add_word(at, expr->attribute.name);
        print_expr(at, NULL, expr->attribute.object);
        break;
    case EXPR_SUBSCRIPT: print_pair(at, NULL, expr->subscript.object, "index", expr->subscript.index); break;
    case EXPR_SLICE:
        print_expr(at, "start", expr->slice.start);
        print_pair(at, "stop", expr->slice.stop, "step", expr->slice.step);
        break;
    case EXPR_STARRED:
    case EXPR_AWAIT:
    case EXPR_YIELD:
    case EXPR_YIELD_FROM: print_expr(at, NULL, expr->operand); break;
    }
}

static void print_pattern(Printer outside, const char *role, const Pattern *pattern) {
    static const char *const kinds[] = {
        [PATTERN_VALUE] = "match-value", [PATTERN_SEQUENCE] = "match-sequence", [PATTERN_MAPPING] = "match-mapping",
        [PATTERN_CLASS] = "match-class", [PATTERN_STAR] = "match-star",         [PATTERN_AS] = "match-as",
        [PATTERN_OR] = "match-or",
    };
    Printer at = start_node(outside, pattern->span, role, kinds[pattern->kind]);
    add_word(at, pattern->name);
    print_expr(at, NULL, pattern->value);
    int positional = pattern->parts.count - pattern->keywords.count;
    EACH (i, pattern->parts) {
        if (pattern->kind == PATTERN_MAPPING) print_expr(at, "key", pattern->keys.items[i]);
        print_pattern(at, i < positional ? NULL : pattern->keywords.items[i - positional], pattern->parts.items[i]);
    }
}

static void print_match(Printer at, const Stmt *stmt) {
    print_expr(at, NULL, stmt->match.subject);
    EACH (i, stmt->match.cases) {
        const MatchCase *arm = &stmt->match.cases.items[i];
        Printer inside = start_node(at, arm->pattern->span, NULL, "case");
        print_pattern(inside, NULL, arm->pattern);
        print_expr(inside, "if", arm->guard);
        print_block(inside, NULL, arm->body);
    }
}

static void print_try(Printer at, const Stmt *stmt) {
    print_block(at, NULL, stmt->attempt.body);
    EACH (i, stmt->attempt.handlers) {
        const Handler *handler = &stmt->attempt.handlers.items[i];
        Printer inside = start_node(at, handler->span, NULL, stmt->attempt.is_star ? "except*" : "except");
        add_alias(at, handler->name);
        print_expr(inside, "type", handler->type);
        print_block(inside, NULL, handler->body);
    }
    print_block(at, "else", stmt->attempt.orelse);
    print_block(at, "finally", stmt->attempt.finally);
}

static void print_class(Printer at, const Stmt *stmt) {
    add_word(at, stmt->class_def.name);
    add_type_params(at, stmt->class_def.type_params);
    print_exprs(at, "decorator", stmt->class_def.decorators);
    print_exprs(at, "base", stmt->class_def.bases);
    print_keywords(at, stmt->class_def.keywords);
    print_block(at, NULL, stmt->class_def.body);
}

static void print_import(Printer at, const Stmt *stmt) {
    if (stmt->kind == STMT_IMPORT_FROM) text_puts(at.out, " ");
    for (int i = 0; i < stmt->import.level; i++) text_puts(at.out, ".");
    if (stmt->import.module) text_puts(at.out, stmt->import.module);
    EACH (i, stmt->import.names) {
        const ImportName *name = &stmt->import.names.items[i];
        add_alias(start_node(at, name->span, NULL, name->name), name->alias);
    }
}

static void print_with(Printer at, const Stmt *stmt) {
    EACH (i, stmt->with.items) {
        const WithItem *item = &stmt->with.items.items[i];
        print_pair(at, "manager", item->manager, "as", item->target);
    }
    print_block(at, NULL, stmt->with.body);
}

static const char *stmt_name(const Stmt *stmt) {
    static const char *const names[] = {
        [STMT_EXPR] = "expression",
        [STMT_ASSIGN] = "assign",
        [STMT_AUG_ASSIGN] = "augmented-assign",
        [STMT_ANN_ASSIGN] = "annotated-assign",
        [STMT_RETURN] = "return",
        [STMT_PASS] = "pass",
        [STMT_BREAK] = "break",
        [STMT_CONTINUE] = "continue",
        [STMT_IF] = "if",
        [STMT_WHILE] = "while",
        [STMT_FOR] = "for",
        [STMT_DEF] = "def",
        [STMT_CLASS] = "class",
        [STMT_IMPORT] = "import",
        [STMT_IMPORT_FROM] = "from",
        [STMT_GLOBAL] = "global",
        [STMT_NONLOCAL] = "nonlocal",
        [STMT_ASSERT] = "assert",
        [STMT_RAISE] = "raise",
        [STMT_TRY] = "try",
        [STMT_WITH] = "with",
        [STMT_DELETE] = "del",
        [STMT_MATCH] = "match",
        [STMT_TYPE_ALIAS] = "type",
    };
    if (stmt->kind == STMT_FOR && stmt->loop.is_async) return "async for";
    if (stmt->kind == STMT_WITH && stmt->with.is_async) return "async with";
    if (stmt->kind == STMT_DEF && stmt->def->is_async) return "async def";
    return names[stmt->kind];
}

static void print_stmt(Printer outside, const char *role, const Stmt *stmt) {
    Printer at = start_node(outside, stmt->span, role, stmt_name(stmt));
    switch (stmt->kind) {
    case STMT_PASS:
    case STMT_BREAK:
    case STMT_CONTINUE: break;
    case STMT_EXPR:
    case STMT_RETURN: print_expr(at, NULL, stmt->value); break;
    case STMT_ASSIGN:
        print_exprs(at, "target", stmt->assign.targets);
        print_expr(at, NULL, stmt->assign.value);
        break;
    case STMT_AUG_ASSIGN:
        add_word(at, operator_symbol(stmt->aug_assign.op));
        print_pair(at, "target", stmt->aug_assign.target, NULL, stmt->aug_assign.value);
        break;
    case STMT_ANN_ASSIGN:
        print_expr(at, "target", stmt->ann_assign.target);
        print_pair(at, "annotation", stmt->ann_assign.annotation, NULL, stmt->ann_assign.value);
        break;
    case STMT_IF:
    case STMT_WHILE:
        print_expr(at, "test", stmt->branch.test);
        print_block(at, NULL, stmt->branch.body);
        print_block(at, "else", stmt->branch.orelse);
        break;
    case STMT_FOR:
        print_pair(at, "target", stmt->loop.target, "in", stmt->loop.iterable);
        print_block(at, NULL, stmt->loop.body);
        print_block(at, "else", stmt->loop.orelse);
        break;
    case STMT_DEF:
        add_word(at, stmt->def->name);
        add_type_params(at, stmt->def->type_params);
        print_function(at, stmt->def);
        break;
    case STMT_CLASS: print_class(at, stmt); break;
    case STMT_IMPORT:
    case STMT_IMPORT_FROM: print_import(at, stmt); break;
    case STMT_GLOBAL:
    case STMT_NONLOCAL: add_words(at, stmt->names); break;
    case STMT_ASSERT: print_pair(at, NULL, stmt->assertion.test, "message", stmt->assertion.message); break;
    case STMT_RAISE: print_pair(at, NULL, stmt->raise.exception, "from", stmt->raise.cause); break;
    case STMT_TRY: print_try(at, stmt); break;
    case STMT_WITH: print_with(at, stmt); break;
    case STMT_DELETE: print_exprs(at, NULL, stmt->targets); break;
    case STMT_MATCH: print_match(at, stmt); break;
    case STMT_TYPE_ALIAS:
        add_word(at, stmt->alias.name);
        add_type_params(at, stmt->alias.type_params);
        print_expr(at, NULL, stmt->alias.value);
        break;
    }
}

static void print_block(Printer at, const char *role, StmtList block) {
    EACH (i, block) print_stmt(at, role, block.items[i]);
}

void ast_print(Text *out, StmtList module) {
    text_puts(out, "module");
    print_block((Printer){out, 0}, NULL, module);
    text_puts(out, "\n");
}
