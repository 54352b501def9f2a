/* The patterns of a match statement. Recursion here follows brackets, whose depth the lexer bounds. */
#include "frontend/syntax/build.h"
#include "frontend/syntax/refuse.h"

Pattern *new_pattern(Parser *p, const Pattern *fields) {
    return arena_copy(p->arena, fields, sizeof *fields);
}

Pattern *add_part(Parser *p, Pattern *whole, Pattern *part) {
    PUSH(p->arena, whole->parts, part);
    return whole;
}

Pattern *add_class_part(Parser *p, Pattern *whole, Name keyword, Pattern *part) {
    if (keyword)
        PUSH(p->arena, whole->keywords, keyword);
    else if (whole->keywords.count)
        REFUSE(p->cx, part->span, "positional patterns follow keyword patterns");
    return add_part(p, whole, part);
}

Name capture_name(Name name) {
    return streq(name, "_") ? NULL : name;
}

Name target_name(Parser *p, Span span, Name name) {
    if (!capture_name(name)) REFUSE(p->cx, span, "cannot use '_' as a target");
    return name;
}

Pattern *name_pattern(Parser *p, Span span, Pattern *part, Name name) {
    Pattern fields = {.kind = PATTERN_AS, .span = span, .name = target_name(p, span, name)};
    return add_part(p, new_pattern(p, &fields), part);
}

void check_string_pattern(Parser *p, const Expr *string) {
    if (string->kind == EXPR_FSTRING)
        REFUSE(p->cx, string->span, "patterns may only match literals and attribute lookups");
}

void check_complex_pattern(Parser *p, const Expr *sum) {
    const Expr *real = sum->binary.left, *imaginary = sum->binary.right;
    if (real->kind == EXPR_UNARY) real = real->unary.operand;
    if (real->kind == EXPR_IMAGINARY) REFUSE(p->cx, real->span, "real number required in complex literal");
    if (imaginary->kind != EXPR_IMAGINARY)
        REFUSE(p->cx, imaginary->span, "imaginary number required in complex literal");
}

/* Refuses a pattern that matches everything, given that others follow it. */
static void check_refutable(Parser *p, const Pattern *pattern) {
    if (pattern->kind != PATTERN_AS && pattern->kind != PATTERN_OR) return;
    if (pattern->parts.count)
        check_refutable(p, pattern->parts.items[pattern->parts.count - 1]);
    else if (pattern->name)
        REFUSE_WITH_HINT(p->cx, pattern->span, "a bare name captures; to compare with it, use a guard or a dotted name",
                         "name capture '%s' makes remaining patterns unreachable", pattern->name);
    else
        REFUSE(p->cx, pattern->span, "wildcard makes remaining patterns unreachable");
}

static void collect_captures(Parser *p, const Pattern *pattern, NameList *names);

static NameList distinct_captures(Parser *p, const Pattern *pattern) {
    NameList names = {0};
    collect_captures(p, pattern, &names);
    EACH (i, names) {
        if (repeats_in(p, names.items, names.items[i]))
            REFUSE(p->cx, pattern->span, "multiple assignments to name '%s' in pattern", names.items[i]);
    }
    return names;
}

/* Relies on `group` being the list that distinct_captures returned last. */
static bool all_among(Parser *p, NameList group, NameList names) {
    EACH (i, names) {
        if (!repeats_in(p, group.items, names.items[i])) return false;
    }
    return true;
}

static NameList alternative_captures(Parser *p, const Pattern *pattern) {
    NameList first = distinct_captures(p, pattern->parts.items[0]);
    for (int i = 1; i < pattern->parts.count; i++) {
        check_refutable(p, pattern->parts.items[i - 1]);
        NameList names = distinct_captures(p, pattern->parts.items[i]);
        if (names.count != first.count || !all_among(p, names, first))
            REFUSE(p->cx, pattern->parts.items[i]->span, "alternative patterns bind different names");
    }
    return first;
}

static void check_parts(Parser *p, const Pattern *pattern) {
    int stars = 0;
    EACH (i, pattern->parts) {
        if (pattern->parts.items[i]->kind == PATTERN_STAR && ++stars > 1)
            REFUSE(p->cx, pattern->parts.items[i]->span, "multiple starred names in sequence pattern");
    }
    EACH (i, pattern->keywords) {
        if (repeats_in(p, pattern, pattern->keywords.items[i]))
            REFUSE(p->cx, pattern->span, "attribute name repeated in class pattern: %s", pattern->keywords.items[i]);
    }
}

/* Checks a pattern, and appends the names that it binds. */
static void collect_captures(Parser *p, const Pattern *pattern, NameList *names) {
    if (pattern->kind == PATTERN_OR) {
        NameList bound = alternative_captures(p, pattern);
        EACH (i, bound) PUSH(p->arena, *names, bound.items[i]);
        return;
    }
    check_parts(p, pattern);
    EACH (i, pattern->parts) collect_captures(p, pattern->parts.items[i], names);
    if (pattern->name) PUSH(p->arena, *names, pattern->name);
}

void check_cases(Parser *p, const Stmt *match) {
    EACH (i, match->match.cases) {
        const MatchCase *arm = &match->match.cases.items[i];
        distinct_captures(p, arm->pattern);
        if (!arm->guard && i + 1 < match->match.cases.count) check_refutable(p, arm->pattern);
    }
}
