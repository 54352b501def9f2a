/* Slower forms that a program falls back on.
 *
 * A dict's keys are constants, an attribute is a value, and None joins nothing else, for as long as the program
 * compiles that way. An error that a slower form would avoid offers the flag that turns it on. Many errors are caught,
 * by expanding a call or unrolling a loop, so the flags are set only if the error ends the compilation. */
#include "frontend/specialiser.h"

void offer_remedy(Specialiser *s, bool *flag) {
    PUSH(s->arena, s->offered, flag);
}

void offer_for_problems(Specialiser *s, const Term *term) {
    if (!term) return;
    EACH (i, term->items) offer_for_problems(s, item(term, i));
    if (term->kind != TERM_PROBLEM || term->problem->message) return;
    const Term *left = term->problem->left, *right = term->problem->right;
    if (left->kind == TERM_NONE || right->kind == TERM_NONE) offer_remedy(s, &s->allows_optionals);
    if (!is_instance_of(s, left, "dict") || !is_instance_of(s, right, "dict")) return;
    offer_dynamic(s, left->origin);
    offer_dynamic(s, right->origin);
}

void attach_remedies(Specialiser *s) {
    s->remedies = s->offered;
    s->offered = (FlagList){0};
}

void apply_remedies(Specialiser *s) {
    if (s->must_restart) return;
    EACH (i, s->remedies) {
        s->must_restart |= !*s->remedies.items[i];
        *s->remedies.items[i] = true;
    }
    /* What was learnt of lists' items may name the faster forms. */
    for (int i = 0; s->must_restart && i < s->all_list_types.count; i++) {
        ListType *type = s->all_list_types.items[i];
        *type = (ListType){.wants_static = type->wants_static, .must_be_dynamic = type->must_be_dynamic};
    }
}
