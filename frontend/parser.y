/* The grammar of Python 3.12: LALR(1), with no conflicts.
 *
 * It is looser than the language where that gives a better message or avoids look-ahead. A target is parsed as an
 * expression, and parameters and arguments in any order; the functions in syntax/build.h refuse what is not Python.
 * Soft keywords arrive already resolved. An error unwinds by longjmp, so there are no recovery rules. */

%require "3.6"
%define api.pure full
%define api.prefix {syntax_}
%define api.token.prefix {TOKEN_}
%define api.value.type union
%define api.location.type {Span}
%define api.header.include {"parser.h"}
%define parse.error custom
%locations
%param {Parser *p}
%expect 0

%code requires {
#include "frontend/syntax/build.h"
}

%code provides {
int syntax_lex(SYNTAX_STYPE *value, Span *span, Parser *p);
}

%code {
#include "frontend/syntax/explain.h"
#include "frontend/syntax/literals.h"
#include "frontend/syntax/refuse.h"

#define YYMALLOC(size) arena_alloc(p->arena, size)
#define YYFREE(memory) ((void)(memory))
/* Room for the deepest tree that validate_module accepts: an elif takes four entries. */
#define YYMAXDEPTH (6 * DEEPEST_TREE)
#define YYLLOC_DEFAULT(result, parts, count) ((result) = rule_span(parts, count))

#define EXPR(kind_, at, ...) new_expr(p, &(Expr){.kind = EXPR_##kind_, .span = at, __VA_ARGS__})
#define STMT(kind_, at, ...) new_stmt(p, &(Stmt){.kind = STMT_##kind_, .span = at, __VA_ARGS__})
#define PATTERN(kind_, at, ...) new_pattern(p, &(Pattern){.kind = PATTERN_##kind_, .span = at, __VA_ARGS__})
#define UNARY(at, op, operand) EXPR(UNARY, at, .unary = {OPR_##op, operand})
#define BINARY(at, left, op, right) EXPR(BINARY, at, .binary = {OPR_##op, left, right})
#define ADD(list, ...) PUSH(p->arena, list, __VA_ARGS__)

/* `parts` counts from 1. An empty rule sits at the end of what precedes it, so no rule whose span matters may start
 * with one. */
static Span rule_span(const Span *parts, int count) {
    const Span *first = &parts[count > 0];
    return (Span){first->source, count ? first->start : first->end, parts[count].end, first->line};
}

/* With custom error reports, Bison calls this only when its stack is full. */
static void syntax_error(const Span *at, Parser *p, const char *message) {
    (void)message;
    refuse_depth(p->cx, *at);
}
}

%initial-action {
    @$ = (Span){.source = p->source, .line = 1};
    (void)yynerrs; /* Bison sets it and never reads it, which Clang warns about */
}

%token END 0 NEWLINE INDENT DEDENT
%token <Name> NAME
%token <Expr *> NUMBER STRING FSTRING_MIDDLE
%token FSTRING_START FSTRING_END FIELD_OPEN FIELD_CLOSE SPEC_COLON
%token ITEMS_OPEN /* the parenthesis of `with (a as b, c):` */
%token <Operator> AUGMENTED
%token WALRUS ":=" ARROW "->" ELLIPSIS "..." POWER "**" FLOOR_DIVIDE "//" SHIFT_LEFT "<<" SHIFT_RIGHT ">>"
%token EQUAL "==" NOT_EQUAL "!=" LESS_EQUAL "<=" GREATER_EQUAL ">="

/* token_is_keyword tests for the range from FALSE to TYPE. */
%token FALSE "False" NONE "None" TRUE "True" AND "and" AS "as" ASSERT "assert" ASYNC "async" AWAIT "await"
%token BREAK "break" CLASS "class" CONTINUE "continue" DEF "def" DEL "del" ELIF "elif" ELSE "else" EXCEPT "except"
%token FINALLY "finally" FOR "for" FROM "from" GLOBAL "global" IF "if" IMPORT "import" IN "in" IS "is"
%token LAMBDA "lambda" NONLOCAL "nonlocal" NOT "not" OR "or" PASS "pass" RAISE "raise" RETURN "return" TRY "try"
%token WHILE "while" WITH "with" YIELD "yield" MATCH "match" CASE "case" TYPE "type"

%right "or"
%right "and"
%precedence "not"
%left '|'
%left '^'
%left '&'
%left "<<" ">>"
%left '+' '-'
%left '*' '/' "//" '%' '@'
%precedence SIGN
%right "**"

%type <StmtList> statements simple_line simple_statements block else_block else_chain finally_block
%type <Stmt *> simple_statement assignment import_modules import_names import_list compound_statement definition
%type <Stmt *> handlers with_items with_list cases
%type <Handler *> handler
%type <WithItem> with_item
%type <ImportName *> import_module import_name
%type <MatchCase *> case
%type <FunctionDef *> parameters parameter_list lambda_parameters lambda_parameter_list
%type <Param *> parameter lambda_parameter
%type <Arguments *> arguments argument_list bases
%type <Keyword *> keyword
%type <NameList> names type_parameters type_parameter_list
%type <Name> dotted_name alias type_parameter
%type <int> dots conversion
%type <bool> for_keyword with_keyword def_keyword except_keyword echo
%type <Operator> comparator
%type <ExprList> decorators star_expression_list element_list target_list slice_list string_pieces fstring_parts
%type <Expr *> value yield star_expressions star_expression starred element named expression optional_expression
%type <Expr *> logical comparison arithmetic primary constant display targets target slices slice slice_item step
%type <Expr *> dict_items clauses strings string_piece field spec annotation star_annotation initial returns
%type <Expr *> subject guard literal signed_number dotted_value mapping_key
%type <Pattern *> case_pattern pattern alternatives closed_pattern sequence_items sequence_item
%type <Pattern *> mapping_items class_items mapping_pattern

%%

module
    : %empty
    | statements                                    { p->module = $1; }
    ;

comma: %empty | ',' ;

/* Statements */

statements
    : simple_line
    | compound_statement                            { $$ = one_stmt(p, $1); }
    | statements simple_line                        { $$ = $1; EACH(i, $2) ADD($$, $2.items[i]); }
    | statements compound_statement                 { $$ = $1; ADD($$, $2); }
    ;

simple_line
    : simple_statements NEWLINE
    | simple_statements ';' NEWLINE
    ;

simple_statements
    : simple_statement                              { $$ = one_stmt(p, $1); }
    | simple_statements ';' simple_statement        { $$ = $1; ADD($$, $3); }
    ;

simple_statement
    : value                                         { $$ = STMT(EXPR, @$, .value = $1); }
    | assignment
    | value AUGMENTED value                         { $$ = STMT(AUG_ASSIGN, @$, .aug_assign = {$2, $1, $3});
                                                      check_augmented_target(p, $1); }
    | value ':' expression                          { $$ = STMT(ANN_ASSIGN, @$, .ann_assign = {$1, $3, NULL});
                                                      check_annotated_target(p, $1); }
    | value ':' expression '=' value                { $$ = STMT(ANN_ASSIGN, @$, .ann_assign = {$1, $3, $5});
                                                      check_annotated_target(p, $1); }
    | "pass"                                        { $$ = STMT(PASS, @$); }
    | "break"                                       { $$ = STMT(BREAK, @$); }
    | "continue"                                    { $$ = STMT(CONTINUE, @$); }
    | "return"                                      { $$ = STMT(RETURN, @$); }
    | "return" star_expressions                     { $$ = STMT(RETURN, @$, .value = $2); }
    | "raise" optional_expression                   { $$ = STMT(RAISE, @$, .raise = {$2, NULL}); }
    | "raise" expression "from" expression          { $$ = STMT(RAISE, @$, .raise = {$2, $4}); }
    | "assert" expression                           { $$ = STMT(ASSERT, @$, .assertion = {$2, NULL}); }
    | "assert" expression ',' expression            { $$ = STMT(ASSERT, @$, .assertion = {$2, $4}); }
    | "del" target_list comma                       { $$ = STMT(DELETE, @$, .targets = $2); check_deleted(p, $2); }
    | "global" names                                { $$ = STMT(GLOBAL, @$, .names = $2); }
    | "nonlocal" names                              { $$ = STMT(NONLOCAL, @$, .names = $2); }
    | "type" NAME type_parameters '=' expression    { $$ = STMT(TYPE_ALIAS, @$, .alias = {$2, $3, $5}); }
    | "import" import_modules                       { $$ = $2; $$->span = @$; }
    | "from" dotted_name "import" import_names      { $$ = import_from($4, @$, 0, $2); }
    | "from" dots dotted_name "import" import_names { $$ = import_from($5, @$, $2, $3); }
    | "from" dots "import" import_names             { $$ = import_from($4, @$, $2, NULL); }
    ;

assignment
    : value '=' value                               { $$ = STMT(ASSIGN, @$, .assign.value = $1);
                                                      extend_assignment(p, $$, @$, $3); }
    | assignment '=' value                          { $$ = $1; extend_assignment(p, $$, @$, $3); }
    ;

names
    : NAME                                          { $$ = (NameList){0}; ADD($$, $1); }
    | names ',' NAME                                { $$ = $1; ADD($$, $3); }
    ;

import_modules
    : import_module                                 { $$ = STMT(IMPORT, @$); ADD($$->import.names, *$1); }
    | import_modules ',' import_module              { $$ = $1; ADD($$->import.names, *$3); }
    ;

import_names
    : '*'                                           { $$ = STMT(IMPORT_FROM, @$);
                                                      ADD($$->import.names, {intern(p->cx, "*"), NULL, @1}); }
    | import_list
    | import_list ','                               { REFUSE(p->cx, @2, "trailing comma not allowed without "
                                                                        "surrounding parentheses"); }
    | '(' import_list comma ')'                     { $$ = $2; }
    ;

import_list
    : import_name                                   { $$ = STMT(IMPORT_FROM, @$); ADD($$->import.names, *$1); }
    | import_list ',' import_name                   { $$ = $1; ADD($$->import.names, *$3); }
    ;

import_module: dotted_name alias                    { $$ = new_import_name(p, @$, $1, $2); } ;
import_name: NAME alias                             { $$ = new_import_name(p, @$, $1, $2); } ;
dotted_name: module_path                            { $$ = join_dotted_name(p, @1); } ;
module_path: NAME | module_path '.' NAME ;

alias
    : %empty                                        { $$ = NULL; }
    | "as" NAME                                     { $$ = $2; }
    ;

dots
    : '.'                                           { $$ = 1; }
    | "..."                                         { $$ = 3; }
    | dots '.'                                      { $$ = $1 + 1; }
    | dots "..."                                    { $$ = $1 + 3; }
    ;

/* Compound statements. The span of each covers its header. */

block
    : simple_line
    | NEWLINE INDENT statements DEDENT              { $$ = $3; }
    ;

compound_statement
    : "if" named ':' block else_chain
        { $$ = STMT(IF, span_through(@1, @3), .branch = {$2, $4, $5}); }
    | "while" named ':' block else_block
        { $$ = STMT(WHILE, span_through(@1, @3), .branch = {$2, $4, $5}); }
    | for_keyword targets "in" star_expressions ':' block else_block
        { $$ = STMT(FOR, span_through(@1, @5), .loop = {$2, $4, $6, $7, $1}); }
    | with_keyword with_items ':' block
        { $$ = $2; $$->span = span_through(@1, @3); $$->with.body = $4; $$->with.is_async = $1; }
    | "try" ':' block "finally" ':' block
        { $$ = STMT(TRY, span_through(@1, @2), .attempt = {.body = $3, .finally = $6}); }
    | "try" ':' block handlers else_block finally_block
        { $$ = $4; $$->span = span_through(@1, @2);
          $$->attempt.body = $3; $$->attempt.orelse = $5; $$->attempt.finally = $6; }
    | "match" subject ':' NEWLINE INDENT cases DEDENT
        { $$ = $6; $$->span = span_through(@1, @3); $$->match.subject = $2; check_cases(p, $$); }
    | definition
    | decorators definition
        { $$ = $2; *($$->kind == STMT_DEF ? &$$->def->decorators : &$$->class_def.decorators) = $1; }
    ;

for_keyword: "for" { $$ = false; } | "async" "for" { $$ = true; } ;
with_keyword: "with" { $$ = false; } | "async" "with" { $$ = true; } ;
def_keyword: "def" { $$ = false; } | "async" "def" { $$ = true; } ;
except_keyword: "except" { $$ = false; } | "except" '*' { $$ = true; } ;

else_chain
    : else_block
    | "elif" named ':' block else_chain
        { $$ = one_stmt(p, STMT(IF, span_through(@1, @3), .branch = {$2, $4, $5})); }
    ;

else_block
    : %empty                                        { $$ = (StmtList){0}; }
    | "else" ':' block                              { $$ = $3; }
    ;

finally_block
    : %empty                                        { $$ = (StmtList){0}; }
    | "finally" ':' block                           { $$ = $3; }
    ;

handlers
    : except_keyword handler                        { $$ = STMT(TRY, @$); add_handler(p, $$, @1, $1, $2); }
    | handlers except_keyword handler               { $$ = $1; add_handler(p, $$, @2, $2, $3); }
    ;

handler
    : ':' block                                     { $$ = new_handler(p, @1, NULL, NULL, $2); }
    | expression alias ':' block                    { $$ = new_handler(p, @3, $1, $2, $4); }
    | expression ','                                { REFUSE_WITH_HINT(p->cx, @1, "write 'except (A, B) as name:'",
                                                          "multiple exception types must be parenthesized"); }
    ;

with_items
    : with_list
    | ITEMS_OPEN with_list comma ')'                { $$ = $2; }
    ;

with_list
    : with_item                                     { $$ = STMT(WITH, @$); ADD($$->with.items, $1); }
    | with_list ',' with_item                       { $$ = $1; ADD($$->with.items, $3); }
    ;

with_item
    : expression                                    { $$ = (WithItem){$1, NULL}; }
    | expression "as" target                        { $$ = (WithItem){$1, $3}; check_target(p, $3); }
    ;

/* Definitions */

decorators
    : '@' named NEWLINE                             { $$ = one_expr(p, $2); }
    | decorators '@' named NEWLINE                  { $$ = $1; ADD($$, $3); }
    ;

definition
    : def_keyword NAME type_parameters '(' parameters ')' returns ':' block
        { $$ = STMT(DEF, span_through(@1, @8), .def = $5);
          $5->is_async = $1; $5->name = $2; $5->span = @2; $5->type_params = $3; $5->returns = $7; $5->body = $9; }
    | "class" NAME type_parameters bases ':' block
        { $$ = STMT(CLASS, span_through(@1, @5), .class_def = {
              .name = $2, .type_params = $3, .bases = $4->positional, .keywords = $4->keywords, .body = $6}); }
    ;

bases
    : %empty                                        { $$ = NEW(p->arena, Arguments); }
    | '(' arguments ')'                             { $$ = $2; }
    ;

type_parameters
    : %empty                                        { $$ = (NameList){0}; }
    | '[' type_parameter_list comma ']'             { $$ = $2; check_type_parameters(p, @$, $2); }
    ;

type_parameter_list
    : type_parameter                                { $$ = (NameList){0}; ADD($$, $1); }
    | type_parameter_list ',' type_parameter        { $$ = $1; ADD($$, $3); }
    ;

/* The tree keeps only the name. */
type_parameter
    : NAME annotation
    | '*' NAME                                      { $$ = $2; }
    | "**" NAME                                     { $$ = $2; }
    ;

parameters
    : %empty                                        { $$ = NEW(p->arena, FunctionDef); }
    | parameter_list comma                          { $$ = $1; settle_parameters(p, $$); }
    ;

parameter_list
    : parameter                                     { $$ = NEW(p->arena, FunctionDef); ADD($$->params, *$1); }
    | parameter_list ',' parameter                  { $$ = $1; ADD($$->params, *$3); }
    ;

parameter
    : NAME annotation initial                       { $$ = new_param(p, PARAM_PLAIN, $1, @1, $2, $3); }
    | '*' NAME star_annotation initial              { $$ = new_param(p, PARAM_VARARGS, $2, @2, $3, $4); }
    | "**" NAME annotation initial                  { $$ = new_param(p, PARAM_KWARGS, $2, @2, $3, $4); }
    | '/'                                           { $$ = new_param(p, PARAM_POSITIONAL_ONLY, NULL, @1, NULL, NULL); }
    | '*'                                           { $$ = new_param(p, PARAM_VARARGS, NULL, @1, NULL, NULL); }
    ;

lambda_parameters
    : %empty                                        { $$ = NEW(p->arena, FunctionDef); }
    | lambda_parameter_list comma                   { $$ = $1; settle_parameters(p, $$); }
    ;

lambda_parameter_list
    : lambda_parameter                              { $$ = NEW(p->arena, FunctionDef); ADD($$->params, *$1); }
    | lambda_parameter_list ',' lambda_parameter    { $$ = $1; ADD($$->params, *$3); }
    ;

lambda_parameter
    : NAME initial                                  { $$ = new_param(p, PARAM_PLAIN, $1, @1, NULL, $2); }
    | '*' NAME initial                              { $$ = new_param(p, PARAM_VARARGS, $2, @2, NULL, $3); }
    | "**" NAME initial                             { $$ = new_param(p, PARAM_KWARGS, $2, @2, NULL, $3); }
    | '/'                                           { $$ = new_param(p, PARAM_POSITIONAL_ONLY, NULL, @1, NULL, NULL); }
    | '*'                                           { $$ = new_param(p, PARAM_VARARGS, NULL, @1, NULL, NULL); }
    ;

annotation: %empty { $$ = NULL; } | ':' expression { $$ = $2; } ;
star_annotation: %empty { $$ = NULL; } | ':' star_expression { $$ = $2; } ;
initial: %empty { $$ = NULL; } | '=' expression { $$ = $2; } ;
returns: %empty { $$ = NULL; } | "->" expression { $$ = $2; } ;

/* Expressions, from the loosest to the tightest */

value: star_expressions | yield ;

yield
    : "yield"                                       { $$ = EXPR(YIELD, @$); }
    | "yield" star_expressions                      { $$ = EXPR(YIELD, @$, .operand = $2); }
    | "yield" "from" expression                     { $$ = EXPR(YIELD_FROM, @$, .operand = $3); }
    ;

star_expressions
    : expression
    | starred                                       { refuse_lone_star(p, $1); }
    | star_expression ','                           { $$ = EXPR(TUPLE, @$, .items = one_expr(p, $1)); }
    | star_expression_list comma                    { $$ = EXPR(TUPLE, @$, .items = $1); }
    ;

star_expression_list
    : star_expression ',' star_expression           { $$ = one_expr(p, $1); ADD($$, $3); }
    | star_expression_list ',' star_expression      { $$ = $1; ADD($$, $3); }
    ;

star_expression: expression | starred ;
starred: '*' arithmetic                             { $$ = EXPR(STARRED, @$, .operand = $2); } ;

/* These stop short of comparisons, which would swallow the `in` of a loop. */
targets
    : target                                        { $$ = $1; check_target(p, $$); }
    | target_list ','                               { $$ = EXPR(TUPLE, @$, .items = $1); check_target(p, $$); }
    | target_list ',' target                        { ADD($1, $3); $$ = EXPR(TUPLE, @$, .items = $1);
                                                      check_target(p, $$); }
    ;

target_list
    : target                                        { $$ = one_expr(p, $1); }
    | target_list ',' target                        { $$ = $1; ADD($$, $3); }
    ;

target: arithmetic | starred ;

named
    : expression
    | expression ":=" expression                    { $$ = EXPR(NAMED, @$, .named = {$1, $3});
                                                      check_named_target(p, $1, @1); }
    ;

optional_expression: %empty { $$ = NULL; } | expression ;

expression
    : logical
    | logical "if" logical "else" expression        { $$ = EXPR(CONDITIONAL, @$, .conditional = {$3, $1, $5}); }
    | "lambda" lambda_parameters ':' expression     { $$ = EXPR(LAMBDA, @$, .lambda = $2);
                                                      finish_lambda(p, $2, @1, $4); }
    ;

logical
    : arithmetic
    | comparison
    | "not" logical                                 { $$ = UNARY(@$, NOT, $2); }
    | logical "and" logical                         { $$ = EXPR(LOGICAL, @$, .binary = {OPR_AND, $1, $3}); }
    | logical "or" logical                          { $$ = EXPR(LOGICAL, @$, .binary = {OPR_OR, $1, $3}); }
    ;

comparison
    : arithmetic comparator arithmetic              { $$ = EXPR(COMPARE, @$, .compare.operands = one_expr(p, $1));
                                                      ADD($$->compare.ops, $2); ADD($$->compare.operands, $3); }
    | comparison comparator arithmetic              { $$ = $1; $$->span = @$;
                                                      ADD($$->compare.ops, $2); ADD($$->compare.operands, $3); }
    ;

comparator
    : "=="                                          { $$ = OPR_EQ; }
    | "!="                                          { $$ = OPR_NE; }
    | '<'                                           { $$ = OPR_LT; }
    | "<="                                          { $$ = OPR_LE; }
    | '>'                                           { $$ = OPR_GT; }
    | ">="                                          { $$ = OPR_GE; }
    | "is"                                          { $$ = OPR_IS; }
    | "is" "not"                                    { $$ = OPR_IS_NOT; }
    | "in"                                          { $$ = OPR_IN; }
    | "not" "in"                                    { $$ = OPR_NOT_IN; }
    ;

arithmetic
    : primary
    | "await" primary                               { $$ = EXPR(AWAIT, @$, .operand = $2); }
    | arithmetic '|' arithmetic                     { $$ = BINARY(@$, $1, BITOR, $3); }
    | arithmetic '^' arithmetic                     { $$ = BINARY(@$, $1, BITXOR, $3); }
    | arithmetic '&' arithmetic                     { $$ = BINARY(@$, $1, BITAND, $3); }
    | arithmetic "<<" arithmetic                    { $$ = BINARY(@$, $1, LSHIFT, $3); }
    | arithmetic ">>" arithmetic                    { $$ = BINARY(@$, $1, RSHIFT, $3); }
    | arithmetic '+' arithmetic                     { $$ = BINARY(@$, $1, ADD, $3); }
    | arithmetic '-' arithmetic                     { $$ = BINARY(@$, $1, SUB, $3); }
    | arithmetic '*' arithmetic                     { $$ = BINARY(@$, $1, MUL, $3); }
    | arithmetic '/' arithmetic                     { $$ = BINARY(@$, $1, DIV, $3); }
    | arithmetic "//" arithmetic                    { $$ = BINARY(@$, $1, FLOORDIV, $3); }
    | arithmetic '%' arithmetic                     { $$ = BINARY(@$, $1, MOD, $3); }
    | arithmetic '@' arithmetic                     { $$ = BINARY(@$, $1, MATMUL, $3); }
    | arithmetic "**" arithmetic                    { $$ = BINARY(@$, $1, POW, $3); }
    | '-' arithmetic %prec SIGN                     { $$ = UNARY(@$, NEG, $2); }
    | '+' arithmetic %prec SIGN                     { $$ = UNARY(@$, POS, $2); }
    | '~' arithmetic %prec SIGN                     { $$ = UNARY(@$, INVERT, $2); }
    ;

primary
    : NAME                                          { $$ = EXPR(NAME, @$, .name = $1); }
    | NUMBER
    | "..."                                         { $$ = EXPR(ELLIPSIS, @$); }
    | constant
    | strings
    | display
    | primary '.' NAME                              { $$ = EXPR(ATTRIBUTE, @$, .attribute = {$1, $3}); }
    | primary '[' slices ']'                        { $$ = EXPR(SUBSCRIPT, @$, .subscript = {$1, $3}); }
    | primary '(' arguments ')'                     { $$ = EXPR(CALL, @$, .call = {$1, $3->positional, $3->keywords}); }
    | primary '(' named clauses ')'                 { finish_comp(p, $4, EXPR_GENERATOR, span_through(@2, @5), $3);
                                                      $$ = EXPR(CALL, @$, .call = {$1, one_expr(p, $4), {0}}); }
    | primary '(' named clauses ','                 { refuse_bare_generator(p, span_through(@3, @4)); }
    ;

constant
    : "None"                                        { $$ = EXPR(NONE, @$); }
    | "True"                                        { $$ = EXPR(BOOL, @$, .truth = true); }
    | "False"                                       { $$ = EXPR(BOOL, @$, .truth = false); }
    ;

display
    : '(' named ')'                                 { $$ = $2; }
    | '(' yield ')'                                 { $$ = $2; }
    | '(' starred ')'                               { refuse_lone_star(p, $2); }
    | '(' ')'                                       { $$ = EXPR(TUPLE, @$); }
    | '(' element_list ',' ')'                      { $$ = EXPR(TUPLE, @$, .items = $2); }
    | '(' element_list ',' element ')'              { ADD($2, $4); $$ = EXPR(TUPLE, @$, .items = $2); }
    | '(' element clauses ')'                       { $$ = finish_comp(p, $3, EXPR_GENERATOR, @$, $2); }
    | '[' ']'                                       { $$ = EXPR(LIST, @$); }
    | '[' element_list comma ']'                    { $$ = EXPR(LIST, @$, .items = $2); }
    | '[' element clauses ']'                       { $$ = finish_comp(p, $3, EXPR_LIST_COMP, @$, $2); }
    | '{' element_list comma '}'                    { $$ = EXPR(SET, @$, .items = $2); }
    | '{' element clauses '}'                       { $$ = finish_comp(p, $3, EXPR_SET_COMP, @$, $2); }
    | '{' '}'                                       { $$ = EXPR(DICT, @$); }
    | '{' dict_items comma '}'                      { $$ = $2; $$->span = @$; }
    | '{' expression ':' expression clauses '}'     { $$ = finish_comp(p, $5, EXPR_DICT_COMP, @$, $4);
                                                      $$->comp.key = $2; }
    ;

element_list
    : element                                       { $$ = one_expr(p, $1); }
    | element_list ',' element                      { $$ = $1; ADD($$, $3); }
    ;

element: named | starred ;

dict_items
    : expression ':' expression                     { $$ = add_dict_item(p, EXPR(DICT, @$), $1, $3); }
    | "**" arithmetic                               { $$ = add_dict_item(p, EXPR(DICT, @$), NULL, $2); }
    | dict_items ',' expression ':' expression      { $$ = add_dict_item(p, $1, $3, $5); }
    | dict_items ',' "**" arithmetic                { $$ = add_dict_item(p, $1, NULL, $4); }
    ;

clauses
    : for_keyword targets "in" logical              { $$ = EXPR(GENERATOR, @$);
                                                      ADD($$->comp.generators, {$2, $4, {0}, $1}); }
    | clauses for_keyword targets "in" logical      { $$ = $1; ADD($$->comp.generators, {$3, $5, {0}, $2}); }
    | clauses "if" logical                          { $$ = $1; add_condition(p, $$, $3); }
    ;

slices
    : slice
    | '*' expression                                { Expr *item = EXPR(STARRED, @$, .operand = $2);
                                                      $$ = EXPR(TUPLE, @$, .items = one_expr(p, item)); }
    | slice_list ','                                { $$ = EXPR(TUPLE, @$, .items = $1); }
    | slice_list ',' slice_item                     { ADD($1, $3); $$ = EXPR(TUPLE, @$, .items = $1); }
    ;

slice_list
    : slice_item                                    { $$ = one_expr(p, $1); }
    | slice_list ',' slice_item                     { $$ = $1; ADD($$, $3); }
    ;

slice_item
    : slice
    | '*' expression                                { $$ = EXPR(STARRED, @$, .operand = $2); }
    ;

slice
    : named
    | ':' optional_expression step                  { $$ = EXPR(SLICE, @$, .slice = {NULL, $2, $3}); }
    | expression ':' optional_expression step       { $$ = EXPR(SLICE, @$, .slice = {$1, $3, $4}); }
    ;

step: %empty { $$ = NULL; } | ':' optional_expression { $$ = $2; } ;

arguments
    : %empty                                        { $$ = NEW(p->arena, Arguments); }
    | argument_list comma                           { $$ = $1; check_keywords(p, $$->keywords); }
    | argument_list ',' named clauses               { refuse_bare_generator(p, span_through(@3, @4)); }
    ;

argument_list
    : named                                         { $$ = add_positional(p, NEW(p->arena, Arguments), $1); }
    | '*' expression                                { $$ = add_positional(p, NEW(p->arena, Arguments),
                                                                          EXPR(STARRED, @$, .operand = $2)); }
    | keyword                                       { $$ = add_keyword(p, NEW(p->arena, Arguments), $1); }
    | argument_list ',' named                       { $$ = add_positional(p, $1, $3); }
    | argument_list ',' '*' expression              { $$ = add_positional(p, $1,
                                                          EXPR(STARRED, span_through(@3, @4), .operand = $4)); }
    | argument_list ',' keyword                     { $$ = add_keyword(p, $1, $3); }
    ;

keyword
    : expression '=' expression                     { $$ = new_keyword(p, @$, keyword_name(p, $1, @1), $3); }
    | "**" expression                               { $$ = new_keyword(p, @$, NULL, $2); }
    ;

/* Strings */

strings
    : string_piece
    | string_pieces                                 { $$ = join_strings(p->cx, @$, $1); }
    ;

string_pieces
    : string_piece string_piece                     { $$ = one_expr(p, $1); ADD($$, $2); }
    | string_pieces string_piece                    { $$ = $1; ADD($$, $2); }
    ;

string_piece
    : STRING
    | FSTRING_START fstring_parts FSTRING_END       { $$ = join_fstring(p->cx, @$, $2); }
    ;

fstring_parts
    : %empty                                        { $$ = (ExprList){0}; }
    | fstring_parts FSTRING_MIDDLE                  { $$ = $1; ADD($$, $2); }
    | fstring_parts field                           { $$ = $1; ADD($$, $2); }
    ;

field
    : FIELD_OPEN value echo conversion spec FIELD_CLOSE
        { $$ = EXPR(FORMATTED, @$, .formatted = {$2, $5, (char)$4});
          if ($3) $$ = echo_field(p->cx, $$, @3); }
    ;

echo: %empty { $$ = false; } | '=' { $$ = true; } ;

conversion
    : %empty                                        { $$ = 0; }
    | '!' NAME                                      { $$ = field_conversion(p->cx, @$, $2); }
    ;

spec
    : %empty                                        { $$ = NULL; }
    | SPEC_COLON fstring_parts                      { $$ = join_fstring(p->cx, @$, $2); }
    ;

/* Patterns */

subject
    : named
    | element_list ','                              { $$ = EXPR(TUPLE, @$, .items = $1); }
    | element_list ',' element                      { ADD($1, $3); $$ = EXPR(TUPLE, @$, .items = $1); }
    ;

cases
    : case                                          { $$ = STMT(MATCH, @$); ADD($$->match.cases, *$1); }
    | cases case                                    { $$ = $1; ADD($$->match.cases, *$2); }
    ;

case: "case" case_pattern guard ':' block           { $$ = NEW(p->arena, MatchCase); *$$ = (MatchCase){$2, $3, $5}; } ;
guard: %empty { $$ = NULL; } | "if" named { $$ = $2; } ;

case_pattern
    : pattern
    | sequence_items ','                            { $$ = $1; $$->span = @$; }
    | sequence_items ',' sequence_item              { $$ = add_part(p, $1, $3); $$->span = @$; }
    ;

pattern
    : closed_pattern
    | alternatives
    | closed_pattern "as" NAME                      { $$ = name_pattern(p, @$, $1, $3); }
    | alternatives "as" NAME                        { $$ = name_pattern(p, @$, $1, $3); }
    ;

alternatives
    : closed_pattern '|' closed_pattern             { $$ = add_part(p, add_part(p, PATTERN(OR, @$), $1), $3); }
    | alternatives '|' closed_pattern               { $$ = add_part(p, $1, $3); $$->span = @$; }
    ;

closed_pattern
    : literal                                       { $$ = PATTERN(VALUE, @$, .value = $1); }
    | dotted_value                                  { $$ = $1->kind == EXPR_NAME
                                                          ? PATTERN(AS, @$, .name = capture_name($1->name))
                                                          : PATTERN(VALUE, @$, .value = $1); }
    | dotted_value '(' ')'                          { $$ = PATTERN(CLASS, @$, .value = $1); }
    | dotted_value '(' class_items comma ')'        { $$ = $3; $$->span = @$; $$->value = $1; }
    | '(' pattern ')'                               { $$ = $2; }
    | '(' ')'                                       { $$ = PATTERN(SEQUENCE, @$); }
    | '(' sequence_items ',' ')'                    { $$ = $2; $$->span = @$; }
    | '(' sequence_items ',' sequence_item ')'      { $$ = add_part(p, $2, $4); $$->span = @$; }
    | '[' ']'                                       { $$ = PATTERN(SEQUENCE, @$); }
    | '[' sequence_items comma ']'                  { $$ = $2; $$->span = @$; }
    | '{' mapping_pattern '}'                       { $$ = $2; $$->span = @$; }
    ;

literal
    : constant
    | strings                                       { $$ = $1; check_string_pattern(p, $1); }
    | signed_number
    | signed_number '+' NUMBER                      { $$ = BINARY(@$, $1, ADD, $3); check_complex_pattern(p, $$); }
    | signed_number '-' NUMBER                      { $$ = BINARY(@$, $1, SUB, $3); check_complex_pattern(p, $$); }
    ;

signed_number
    : NUMBER
    | '-' NUMBER                                    { $$ = UNARY(@$, NEG, $2); }
    ;

dotted_value
    : NAME                                          { $$ = EXPR(NAME, @$, .name = $1); }
    | dotted_value '.' NAME                         { $$ = EXPR(ATTRIBUTE, @$, .attribute = {$1, $3}); }
    ;

sequence_items
    : sequence_item                                 { $$ = add_part(p, PATTERN(SEQUENCE, @$), $1); }
    | sequence_items ',' sequence_item              { $$ = add_part(p, $1, $3); }
    ;

sequence_item
    : pattern
    | '*' NAME                                      { $$ = PATTERN(STAR, @$, .name = capture_name($2)); }
    ;

mapping_pattern
    : %empty                                        { $$ = PATTERN(MAPPING, @$); }
    | mapping_items comma
    | "**" NAME comma                               { $$ = PATTERN(MAPPING, @$, .name = target_name(p, @2, $2)); }
    | mapping_items ',' "**" NAME comma             { $$ = $1; $$->name = target_name(p, @4, $4); }
    ;

mapping_items
    : mapping_key ':' pattern                       { $$ = add_part(p, PATTERN(MAPPING, @$), $3); ADD($$->keys, $1); }
    | mapping_items ',' mapping_key ':' pattern     { $$ = add_part(p, $1, $5); ADD($$->keys, $3); }
    ;

mapping_key
    : literal
    | dotted_value '.' NAME                         { $$ = EXPR(ATTRIBUTE, @$, .attribute = {$1, $3}); }
    ;

class_items
    : pattern                                       { $$ = add_class_part(p, PATTERN(CLASS, @$), NULL, $1); }
    | NAME '=' pattern                              { $$ = add_class_part(p, PATTERN(CLASS, @$), $1, $3); }
    | class_items ',' pattern                       { $$ = add_class_part(p, $1, NULL, $3); }
    | class_items ',' NAME '=' pattern              { $$ = add_class_part(p, $1, $3, $5); }
    ;

%%

static unsigned expectation_of(yysymbol_kind_t symbol) {
    switch (symbol) {
    case YYSYMBOL_INDENT: return EXPECTS_INDENT;
    case YYSYMBOL_NAME: return EXPECTS_NAME;
    case YYSYMBOL_NUMBER: return EXPECTS_OPERAND;
    case YYSYMBOL_ELSE: return EXPECTS_ELSE;
    case YYSYMBOL_FINALLY: return EXPECTS_HANDLER;
    case YYSYMBOL_CASE: return EXPECTS_CASE;
    case YYSYMBOL_FIELD_CLOSE: return EXPECTS_FIELD_CLOSE;
    default: break;
    }
    if (symbol == YYTRANSLATE(':')) return EXPECTS_COLON;
    if (symbol == YYTRANSLATE('(')) return EXPECTS_PARENTHESIS;
    return 0;
}

static int yyreport_syntax_error(const yypcontext_t *context, Parser *p) {
    yysymbol_kind_t symbols[YYNTOKENS];
    int count = yypcontext_expected_tokens(context, symbols, YYNTOKENS);
    unsigned expected = 0;
    for (int i = 0; i < count; i++) expected |= expectation_of(symbols[i]);
    explain_unexpected_token(p, expected);
}
