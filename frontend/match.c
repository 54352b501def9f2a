/* The match statement, as a chain of branches. The tests that depend on types are in the library's _matching.py. */
#include "frontend/specialiser.h"

static Term *match_pattern(Specialiser *s, const Pattern *pattern, Term *subject);

static Term *ask(Specialiser *s, const char *name, Args args) {
    return call_library(s, "_matching", name, args);
}

static Term *if_so(Specialiser *s, Term *test, Action then, void *data) {
    return branch(s, truth(s, test), then, data, just, make_constant_bool(s, false));
}

typedef struct {
    const Pattern *pattern;
    Term *subject;
    int next; /* of the pattern's parts */
} Matching;

static int star_position(const Pattern *pattern) {
    EACH (i, pattern->parts)
        if (pattern->parts.items[i]->kind == PATTERN_STAR) return i;
    return -1;
}

static Term *part_of(Specialiser *s, const Matching *m) {
    const Pattern *pattern = m->pattern;
    if (pattern->kind == PATTERN_MAPPING) return get_item(s, m->subject, eval(s, pattern->keys.items[m->next]));
    Term *position = make_constant_int(s, m->next);
    if (pattern->kind == PATTERN_SEQUENCE)
        return ask(s, "part_of_sequence",
                   ARGS(m->subject, position, make_constant_int(s, pattern->parts.count),
                        make_constant_int(s, star_position(pattern))));
    int keyword = m->next - (pattern->parts.count - pattern->keywords.count);
    return keyword < 0 ? ask(s, "part_of_instance", ARGS(m->subject, position))
                       : get_attribute(s, m->subject, pattern->keywords.items[keyword]);
}

static Term *match_parts(Specialiser *s, void *data) {
    const Matching *m = data;
    if (m->next == m->pattern->parts.count) return make_constant_bool(s, true);
    Term *holds = match_pattern(s, m->pattern->parts.items[m->next], part_of(s, m));
    return if_so(s, holds, match_parts, &(Matching){m->pattern, m->subject, m->next + 1});
}

static Term *match_any(Specialiser *s, void *data) {
    const Matching *m = data;
    if (m->next == m->pattern->parts.count) return make_constant_bool(s, false);
    Term *holds = match_pattern(s, m->pattern->parts.items[m->next], m->subject);
    return branch(s, truth(s, holds), just, make_constant_bool(s, true), match_any,
                  &(Matching){m->pattern, m->subject, m->next + 1});
}

static Term *capture(Specialiser *s, void *data) {
    const Matching *m = data;
    if (m->pattern->name) write_name(s, m->pattern->name, m->subject);
    return make_constant_bool(s, true);
}

static Term *match_mapping(Specialiser *s, Matching *m) {
    if (m->pattern->name) unsupported(s, "`**rest` in a pattern", "read the other keys from the dict itself");
    TermList keys = {0};
    EACH (i, m->pattern->keys) PUSH(s->arena, keys, eval(s, m->pattern->keys.items[i]));
    return if_so(s, ask(s, "has_keys", ARGS(m->subject, make_tuple(s, keys))), match_parts, m);
}

static Term *match_pattern(Specialiser *s, const Pattern *pattern, Term *subject) {
    Matching m = {pattern, subject, 0};
    Term *value = pattern->value ? eval(s, pattern->value) : NULL;
    locate(s, pattern->span);
    switch (pattern->kind) {
    case PATTERN_VALUE: {
        bool is_singleton = pattern->value && (pattern->value->kind == EXPR_NONE || pattern->value->kind == EXPR_BOOL);
        return make_bool(s, truth(s, operate(s, is_singleton ? OPR_IS : OPR_EQ, subject, value)));
    }
    case PATTERN_SEQUENCE: {
        Args args = ARGS(subject, make_constant_int(s, pattern->parts.count),
                         make_constant_bool(s, star_position(pattern) >= 0));
        return if_so(s, ask(s, "is_sequence", args), match_parts, &m);
    }
    case PATTERN_MAPPING: return match_mapping(s, &m);
    case PATTERN_CLASS: return if_so(s, call_library(s, "_types", "isinstance", ARGS(subject, value)), match_parts, &m);
    case PATTERN_OR: return match_any(s, &m);
    default:
        return pattern->parts.count ? if_so(s, match_pattern(s, pattern->parts.items[0], subject), capture, &m)
                                    : capture(s, &m);
    }
}

typedef struct {
    const Stmt *stmt;
    Term *subject;
    int next; /* of the cases */
} Cases;

static Term *test_guard(Specialiser *s, void *guard) {
    return make_bool(s, guard ? eval_condition(s, guard) : build_bool(&s->b, true));
}

static Term *try_cases(Specialiser *s, void *data) {
    const Cases *cases = data;
    if (cases->next == cases->stmt->match.cases.count) return s->none;
    MatchCase *one = &cases->stmt->match.cases.items[cases->next];
    Term *holds = if_so(s, match_pattern(s, one->pattern, cases->subject), test_guard, one->guard);
    return branch(s, leaf(holds, 0), exec_action, &one->body, try_cases,
                  &(Cases){cases->stmt, cases->subject, cases->next + 1});
}

static Term *try_all_cases(Specialiser *s, Term *subject, void *stmt) {
    return try_cases(s, &(Cases){stmt, subject, 0});
}

void exec_match(Specialiser *s, const Stmt *stmt) {
    Term *subject = eval_or_none(s, stmt->match.subject);
    if (subject->kind == TERM_OPTIONAL)
        in_both_cases(s, subject, try_all_cases, (void *)stmt);
    else
        try_all_cases(s, subject, (void *)stmt);
}
