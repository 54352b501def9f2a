/* Parameter lists and argument lists, and the order that each must keep. */
#include "frontend/syntax/build.h"
#include "frontend/syntax/refuse.h"

/* What the parameters so far have included. */
typedef struct {
    bool slash, star, double_star, default_value;
} Seen;

Param *new_param(Parser *p, ParamKind kind, Name name, Span span, Expr *annotation, Expr *default_value) {
    if (default_value && kind != PARAM_PLAIN)
        REFUSE(p->cx, default_value->span, "var-%s argument cannot have default value",
               kind == PARAM_VARARGS ? "positional" : "keyword");
    return arena_copy(p->arena, &(Param){kind, name, span, annotation, default_value}, sizeof(Param));
}

static void settle_slash(Parser *p, Param *params, int index, Seen *seen) {
    Span span = params[index].span;
    if (seen->slash) REFUSE(p->cx, span, "/ may appear only once");
    if (seen->star) REFUSE(p->cx, span, "/ must be ahead of *");
    if (index == 0) REFUSE(p->cx, span, "at least one argument must precede /");
    for (int i = 0; i < index; i++) params[i].kind = PARAM_POSITIONAL_ONLY;
    seen->slash = true;
}

static void settle_star(Parser *p, const Param *star, const Param *next, Seen *seen) {
    if (seen->star) REFUSE(p->cx, star->span, "* argument may appear only once");
    if (!star->name && (!next || next->kind == PARAM_KWARGS))
        REFUSE(p->cx, star->span, "named arguments must follow bare *");
    seen->star = true;
}

static void settle_plain(Parser *p, Param *param, Seen *seen) {
    if (seen->star)
        param->kind = PARAM_KEYWORD_ONLY;
    else if (param->default_value)
        seen->default_value = true;
    else if (seen->default_value)
        REFUSE_WITH_HINT(p->cx, param->span, "put the parameters that have defaults last",
                         "parameter without a default follows parameter with a default");
}

static void drop_markers(FunctionDef *def) {
    int kept = 0;
    EACH (i, def->params) {
        if (def->params.items[i].name) def->params.items[kept++] = def->params.items[i];
    }
    def->params.count = kept;
}

void settle_parameters(Parser *p, FunctionDef *def) {
    Seen seen = {0};
    EACH (i, def->params) {
        Param *param = &def->params.items[i];
        if (seen.double_star) REFUSE(p->cx, param->span, "arguments cannot follow var-keyword argument");
        if (param->name && repeats_in(p, def, param->name))
            REFUSE(p->cx, param->span, "duplicate argument '%s' in function definition", param->name);
        switch (param->kind) {
        case PARAM_POSITIONAL_ONLY: settle_slash(p, def->params.items, i, &seen); break;
        case PARAM_VARARGS: settle_star(p, param, i + 1 < def->params.count ? param + 1 : NULL, &seen); break;
        case PARAM_KWARGS: seen.double_star = true; break;
        default: settle_plain(p, param, &seen); break;
        }
    }
    drop_markers(def);
}

void check_type_parameters(Parser *p, Span span, NameList names) {
    EACH (i, names) {
        if (repeats_in(p, names.items, names.items[i]))
            REFUSE(p->cx, span, "duplicate type parameter '%s'", names.items[i]);
    }
}

void finish_lambda(Parser *p, FunctionDef *def, Span keyword, Expr *body) {
    def->name = intern(p->cx, "<lambda>");
    def->span = keyword;
    def->body = one_stmt(p, new_stmt(p, &(Stmt){.kind = STMT_RETURN, .span = body->span, .value = body}));
}

Name keyword_name(Parser *p, const Expr *expr, Span written) {
    if (expr->kind != EXPR_NAME || expr->span.start != written.start)
        REFUSE(p->cx, written, "expression cannot contain assignment, perhaps you meant \"==\"?");
    return expr->name;
}

Keyword *new_keyword(Parser *p, Span span, Name name, Expr *value) {
    return arena_copy(p->arena, &(Keyword){name, span, value}, sizeof(Keyword));
}

Arguments *add_positional(Parser *p, Arguments *arguments, Expr *value) {
    if (value->kind != EXPR_STARRED && arguments->keywords.count)
        REFUSE_WITH_HINT(p->cx, value->span, "move it before the keyword arguments, or give its name too",
                         "positional argument follows keyword argument%s",
                         arguments->unpacks_keywords ? " unpacking" : "");
    if (arguments->unpacks_keywords)
        REFUSE(p->cx, value->span, "iterable argument unpacking follows keyword argument unpacking");
    PUSH(p->arena, arguments->positional, value);
    return arguments;
}

Arguments *add_keyword(Parser *p, Arguments *arguments, const Keyword *keyword) {
    if (!keyword->name) arguments->unpacks_keywords = true;
    PUSH(p->arena, arguments->keywords, *keyword);
    return arguments;
}

void check_keywords(Parser *p, KeywordList keywords) {
    EACH (i, keywords) {
        const Keyword *keyword = &keywords.items[i];
        if (keyword->name && repeats_in(p, keywords.items, keyword->name))
            REFUSE(p->cx, keyword->span, "keyword argument repeated: %s", keyword->name);
    }
}

void refuse_bare_generator(Parser *p, Span span) {
    REFUSE(p->cx, span, "Generator expression must be parenthesized");
}
