/* Values that are None on some paths: `best = None` before a search, or what `table.get(key)` gives.
 *
 * Such a value can be passed on, stored, tested, compared and printed. Any other use checks at run time that it is not
 * None, and goes on with what it holds. */
#include "frontend/specialiser.h"

Term *present_part(Term *term) {
    return term->kind == TERM_OPTIONAL ? item(term, 0) : term;
}

Term *require_present(Specialiser *s, Term *term, Name name) {
    if (term->kind != TERM_OPTIONAL) return term;
    Term *message = make_string(s, arena_printf(s->arena, "%s is None, where %s is needed",
                                                name ? arena_printf(s->arena, "'%s'", name) : "this value",
                                                describe(s, item(term, 0))));
    check(s, leaf(term, 0), "TypeError", message->text, (ValueList){0});
    return item(term, 0);
}

Term *eval_or_none(Specialiser *s, const Expr *expr) {
    Term *term = eval_loosely(s, expr);
    if (term->kind == TERM_PROBLEM) locate(s, expr->span);
    return usable_or_none(s, term, NULL);
}

TermList all_present(Specialiser *s, TermList terms) {
    if (!s->allows_optionals) return terms;
    terms = make_tuple(s, terms)->items;
    EACH (i, terms) terms.items[i] = require_present(s, terms.items[i], NULL);
    return terms;
}

typedef struct {
    Use use;
    Term *term;
    void *data;
} Case;

static Term *run_case(Specialiser *s, void *data) {
    const Case *one = data;
    return one->use(s, one->term, one->data);
}

Term *in_both_cases(Specialiser *s, Term *optional, Use use, void *data) {
    return branch(s, leaf(optional, 0), run_case, &(Case){use, item(optional, 0), data}, run_case,
                  &(Case){use, s->none, data});
}
