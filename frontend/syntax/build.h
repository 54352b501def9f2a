/* What the grammar's actions call to build the tree. Each function refuses, with a located error, the forms that the
 * grammar lets through but Python does not allow. */
#ifndef AKC_FRONTEND_SYNTAX_BUILD_H
#define AKC_FRONTEND_SYNTAX_BUILD_H

#include "frontend/ast.h"
#include "support/limits.h"

typedef struct {
    Context *cx;
    Arena *arena;
    const Source *source;
    struct Lexer *lexer;
    int tokens_read; /* of the lexer's current line */
    Map groups;      /* for each name, the last group it was seen in */
    StmtList module;
} Parser;

typedef struct {
    ExprList positional;
    KeywordList keywords;
    bool unpacks_keywords;
} Arguments;

static inline Span span_through(Span first, Span last) {
    first.end = last.end;
    return first;
}

static inline const char *span_text(Span span) {
    return span.source->text + span.start;
}

/* build.c */
Expr *new_expr(Parser *p, const Expr *fields);
Stmt *new_stmt(Parser *p, const Stmt *fields);
ExprList one_expr(Parser *p, Expr *expr);
StmtList one_stmt(Parser *p, Stmt *stmt);
/* Records a name as a member of a group, which is any unique address. Returns whether it was one already.
 * A group must be finished before the next is begun. */
bool repeats_in(Parser *p, const void *group, Name name);
Expr *add_dict_item(Parser *p, Expr *dict, Expr *key, Expr *value);
void add_condition(Parser *p, Expr *comp, Expr *condition);
Expr *finish_comp(Parser *p, Expr *comp, ExprKind kind, Span span, Expr *element);
/* Turns the value so far into a target, since `= value` follows it. */
void extend_assignment(Parser *p, Stmt *assignment, Span span, Expr *value);
Name join_dotted_name(Parser *p, Span span);
ImportName *new_import_name(Parser *p, Span span, Name name, Name alias);
Stmt *import_from(Stmt *import, Span span, int level, Name module);
Handler *new_handler(Parser *p, Span colon, Expr *type, Name name, StmtList body);
void add_handler(Parser *p, Stmt *attempt, Span keyword, bool is_star, Handler *handler);

/* signatures.c */
/* A parameter with no name is a marker: `/` if it is POSITIONAL_ONLY, a bare `*` if it is VARARGS. */
Param *new_param(Parser *p, ParamKind kind, Name name, Span span, Expr *annotation, Expr *default_value);
/* Checks the order of the parameters, and replaces the markers by the kinds that they imply. */
void settle_parameters(Parser *p, FunctionDef *def);
void check_type_parameters(Parser *p, Span span, NameList names);
void finish_lambda(Parser *p, FunctionDef *def, Span keyword, Expr *body);
Name keyword_name(Parser *p, const Expr *expr, Span written);
Keyword *new_keyword(Parser *p, Span span, Name name, Expr *value);
Arguments *add_positional(Parser *p, Arguments *arguments, Expr *value);
Arguments *add_keyword(Parser *p, Arguments *arguments, const Keyword *keyword);
void check_keywords(Parser *p, KeywordList keywords);
_Noreturn void refuse_bare_generator(Parser *p, Span span);

/* targets.c */
void check_target(Parser *p, const Expr *target);
void check_augmented_target(Parser *p, const Expr *target);
void check_annotated_target(Parser *p, const Expr *target);
/* `written` includes any parentheses around the target. */
void check_named_target(Parser *p, const Expr *target, Span written);
void check_deleted(Parser *p, ExprList targets);
_Noreturn void refuse_lone_star(Parser *p, const Expr *starred);

/* patterns.c */
Pattern *new_pattern(Parser *p, const Pattern *fields);
Pattern *add_part(Parser *p, Pattern *whole, Pattern *part);
Pattern *add_class_part(Parser *p, Pattern *whole, Name keyword, Pattern *part);
Pattern *name_pattern(Parser *p, Span span, Pattern *part, Name name);
/* The name that a pattern binds: NULL for the wildcard. */
Name capture_name(Name name);
/* The same, where the wildcard is not allowed. */
Name target_name(Parser *p, Span span, Name name);
void check_string_pattern(Parser *p, const Expr *string);
void check_complex_pattern(Parser *p, const Expr *sum);
void check_cases(Parser *p, const Stmt *match);

/* validate.c */
/* Makes the checks that depend on where a node stands, and bounds the depth of the tree. */
void validate_module(Context *cx, StmtList module);
_Noreturn void refuse_depth(Context *cx, Span span);

#endif
