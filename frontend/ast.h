/* The syntax tree of Python 3.12. It follows CPython's `ast` module, with plain names for contexts and operators. */
#ifndef AKC_FRONTEND_AST_H
#define AKC_FRONTEND_AST_H

#include "support/context.h"

typedef struct Expr Expr;
typedef struct Stmt Stmt;
typedef struct Pattern Pattern;
typedef VEC(Expr *) ExprList;
typedef VEC(Stmt *) StmtList;
typedef VEC(Name) NameList;

typedef enum {
    /* binary */
    OPR_ADD,
    OPR_SUB,
    OPR_MUL,
    OPR_DIV,
    OPR_FLOORDIV,
    OPR_MOD,
    OPR_POW,
    OPR_MATMUL,
    OPR_LSHIFT,
    OPR_RSHIFT,
    OPR_BITAND,
    OPR_BITOR,
    OPR_BITXOR,
    /* comparisons */
    OPR_EQ,
    OPR_NE,
    OPR_LT,
    OPR_LE,
    OPR_GT,
    OPR_GE,
    OPR_IS,
    OPR_IS_NOT,
    OPR_IN,
    OPR_NOT_IN,
    /* unary */
    OPR_NEG,
    OPR_POS,
    OPR_INVERT,
    OPR_NOT,
    /* short-circuit */
    OPR_AND,
    OPR_OR,
} Operator;

/* The operator as it is written: "+", "not in". */
const char *operator_symbol(Operator op);

typedef enum { PARAM_POSITIONAL_ONLY, PARAM_PLAIN, PARAM_VARARGS, PARAM_KEYWORD_ONLY, PARAM_KWARGS } ParamKind;

typedef struct {
    ParamKind kind;
    Name name;
    Span span;
    Expr *annotation, *default_value; /* either may be NULL */
} Param;

/* A `def` or a lambda. A lambda is named "<lambda>" and its body is one return statement. */
typedef struct {
    Name name;
    Span span; /* of the name, or of the word `lambda` */
    VEC(Param) params;
    ExprList decorators;
    Expr *returns;
    NameList type_params;
    StmtList body;
    bool is_async;
} FunctionDef;

typedef struct {
    Name name; /* NULL for `**value` */
    Span span;
    Expr *value;
} Keyword;
typedef VEC(Keyword) KeywordList;

/* One `for` clause of a comprehension, with the `if` clauses that follow it. */
typedef struct {
    Expr *target, *iterable;
    ExprList conditions;
    bool is_async;
} Generator;

typedef enum {
    EXPR_NAME,
    EXPR_NONE,
    EXPR_ELLIPSIS,
    EXPR_BOOL,
    EXPR_INT,
    EXPR_FLOAT,
    EXPR_IMAGINARY,
    EXPR_STRING,
    EXPR_BYTES,
    EXPR_FSTRING,
    EXPR_FORMATTED,
    EXPR_TUPLE,
    EXPR_LIST,
    EXPR_SET,
    EXPR_DICT,
    EXPR_LIST_COMP,
    EXPR_SET_COMP,
    EXPR_DICT_COMP,
    EXPR_GENERATOR,
    EXPR_UNARY,
    EXPR_BINARY,
    EXPR_LOGICAL,
    EXPR_COMPARE,
    EXPR_CONDITIONAL,
    EXPR_NAMED,
    EXPR_LAMBDA,
    EXPR_CALL,
    EXPR_ATTRIBUTE,
    EXPR_SUBSCRIPT,
    EXPR_SLICE,
    EXPR_STARRED,
    EXPR_AWAIT,
    EXPR_YIELD,
    EXPR_YIELD_FROM,
} ExprKind;

struct Expr {
    ExprKind kind;
    Span span;
    union {
        Name name;   /* NAME */
        bool truth;  /* BOOL */
        double real; /* FLOAT, IMAGINARY */
        struct {
            uint64_t value;
            bool too_large;
        } integer; /* INT; too_large from 2**64 */
        struct {
            const char *bytes;
            size_t length;
            Name template; /* the specialiser's form of it, once it has been evaluated */
        } string;          /* STRING (UTF-8), BYTES; NUL-terminated */
        struct {
            Expr *value, *spec;
            char conversion;
        } formatted;    /* spec: FSTRING or NULL; 'r' 's' 'a' or 0 */
        ExprList items; /* TUPLE, LIST, SET; FSTRING: STRING and FORMATTED parts */
        struct {
            ExprList keys, values;
        } dict; /* a NULL key is `**value` */
        struct {
            Expr *key, *element;
            VEC(Generator) generators;
        } comp; /* key: DICT_COMP only */
        struct {
            Operator op;
            Expr *operand;
        } unary;
        struct {
            Operator op;
            Expr *left, *right;
        } binary; /* BINARY; LOGICAL nests to the right */
        struct {
            ExprList operands;
            VEC(Operator) ops;
        } compare;
        struct {
            Expr *test, *then, *otherwise;
        } conditional;
        struct {
            Expr *target, *value;
        } named;
        FunctionDef *lambda;
        struct {
            Expr *callee;
            ExprList args;
            KeywordList keywords;
        } call;
        struct {
            Expr *object;
            Name name;
        } attribute;
        struct {
            Expr *object, *index;
        } subscript; /* a[i, j] has a TUPLE index */
        struct {
            Expr *start, *stop, *step;
        } slice;       /* any may be NULL */
        Expr *operand; /* STARRED, AWAIT, YIELD (or NULL), YIELD_FROM */
    };
};

typedef struct {
    Name name;  /* dotted for `import a.b`; "*" for a star import */
    Name alias; /* or NULL */
    Span span;
} ImportName;

typedef struct {
    Span span;
    Expr *type; /* NULL for a bare `except` */
    Name name;  /* or NULL */
    StmtList body;
} Handler;

typedef struct {
    Expr *manager, *target; /* target may be NULL */
} WithItem;

typedef enum {
    PATTERN_VALUE,
    PATTERN_SEQUENCE,
    PATTERN_MAPPING,
    PATTERN_CLASS,
    PATTERN_STAR,
    PATTERN_AS,
    PATTERN_OR,
} PatternKind;

struct Pattern {
    PatternKind kind;
    Span span;
    Expr *value;          /* VALUE: what to equal; CLASS: the class */
    Name name;            /* STAR, AS: the capture, NULL for `_`; MAPPING: the `**rest` */
    VEC(Pattern *) parts; /* AS has at most one */
    ExprList keys;        /* MAPPING */
    NameList keywords;    /* CLASS: the names of the last parts */
};

typedef struct {
    Pattern *pattern;
    Expr *guard;
    StmtList body;
} MatchCase;

typedef enum {
    STMT_EXPR,
    STMT_ASSIGN,
    STMT_AUG_ASSIGN,
    STMT_ANN_ASSIGN,
    STMT_RETURN,
    STMT_PASS,
    STMT_BREAK,
    STMT_CONTINUE,
    STMT_IF,
    STMT_WHILE,
    STMT_FOR,
    STMT_DEF,
    STMT_CLASS,
    STMT_IMPORT,
    STMT_IMPORT_FROM,
    STMT_GLOBAL,
    STMT_NONLOCAL,
    STMT_ASSERT,
    STMT_RAISE,
    STMT_TRY,
    STMT_WITH,
    STMT_DELETE,
    STMT_MATCH,
    STMT_TYPE_ALIAS,
} StmtKind;

struct Stmt {
    StmtKind kind;
    Span span;
    union {
        Expr *value; /* EXPR, RETURN (or NULL) */
        struct {
            ExprList targets;
            Expr *value;
        } assign;
        struct {
            Operator op;
            Expr *target, *value;
        } aug_assign;
        struct {
            Expr *target, *annotation, *value;
        } ann_assign; /* value may be NULL */
        struct {
            Expr *test;
            StmtList body, orelse;
        } branch; /* IF (elif nests in orelse), WHILE */
        struct {
            Expr *target, *iterable;
            StmtList body, orelse;
            bool is_async;
        } loop; /* FOR */
        FunctionDef *def;
        struct {
            Name name;
            ExprList bases, decorators;
            KeywordList keywords;
            NameList type_params;
            StmtList body;
        } class_def;
        struct {
            Name module;
            int level;
            VEC(ImportName) names;
        } import;       /* module: IMPORT_FROM; NULL for `from . import` */
        NameList names; /* GLOBAL, NONLOCAL */
        struct {
            Expr *test, *message;
        } assertion;
        struct {
            Expr *exception, *cause;
        } raise;
        struct {
            StmtList body, orelse, finally;
            VEC(Handler) handlers;
            bool is_star;
        } attempt; /* TRY */
        struct {
            VEC(WithItem) items;
            StmtList body;
            bool is_async;
        } with;
        ExprList targets; /* DELETE */
        struct {
            Expr *subject;
            VEC(MatchCase) cases;
        } match;
        struct {
            Name name;
            NameList type_params;
            Expr *value;
        } alias;
    };
};

/* Calls back for each direct child of a node, in source order. A lambda's or def's children are its decorators,
 * defaults, annotations and body statements. */
typedef struct AstVisitor {
    void (*expr)(struct AstVisitor *visitor, const Expr *expr);
    void (*stmt)(struct AstVisitor *visitor, const Stmt *stmt);
} AstVisitor;

void visit_expr_children(AstVisitor *visitor, const Expr *expr);
void visit_stmt_children(AstVisitor *visitor, const Stmt *stmt);

void ast_print(Text *out, StmtList module);

#endif
