/* What StableHLO cannot express, and the errors that a function is sure to raise. */
#include "ir/stablehlo/translate.h"

static void plan_unrolling(Translator *t) {
    Plan *plan = t->plan;
    if (plan->unrolls_all) return;
    const Repeated *loop = t->repeated;
    while (loop && (!loop->can_unroll || (plan->loops[loop->op->id] & PLAN_UNROLL))) loop = loop->outer;
    if (loop) plan->loops[loop->op->id] |= PLAN_UNROLL;
    plan->unrolls_all = !loop;
    plan->has_changed = true;
}

void refuse_unless_unrolled(Translator *t, const char *what, const char *hint) {
    if (t->sweep) give_up_sweep(t);
    plan_unrolling(t);
    hlo_refuse(&t->g, what, hint);
}

_Noreturn static void refuse_call(Translator *t, const Op *op) {
    static const struct {
        const char *prefix, *what, *hint;
    } reasons[] = {
        {"print", "printing", "return the value instead"},
        {"flush", "printing", "return the value instead"},
        {"random_", "a draw from a random stream", "use jax.random, or pass the numbers in"},
        {"linalg", "this routine of linear algebra", NULL},
        {"fft", "a Fourier transform", NULL},
        {"clock", "reading a clock", NULL},
        {"error_", "an exception handler", "test the condition with `if`"},
        {"", "a call to the runtime", "keep to arithmetic on arrays and numbers"},
    };
    const char *name = runtime_info[op->runtime.call].name;
    int i = 0;
    while (strncmp(name, reasons[i].prefix, strlen(reasons[i].prefix)) != 0) i++;
    hlo_refuse(&t->g,
               reasons[i].prefix[0] ? reasons[i].what : arena_printf(t->g.arena, "%s (%s)", reasons[i].what, name),
               reasons[i].hint);
}

void refuse_op(Translator *t, const Op *op) {
    Graph *g = &t->g;
    if (op->loc) g->loc = op->loc;
    switch (op->code) {
    case OP_RUNTIME: refuse_call(t, op);
    case OP_CALL: hlo_refuse(g, "recursion", "write a loop");
    case OP_ATOMIC: hlo_refuse(g, "an atomic update whose order matters", NULL);
    case OP_TRY:
    case OP_CELL: hlo_refuse(g, "an exception handler", "test the condition with `if`");
    case OP_EQ:
    case OP_NE:
    case OP_SELECT:
    case OP_IF:
    case OP_FOR:
    case OP_LOOP: refuse_unless_unrolled(t, "a choice between lists, strings or shared arrays at run time", NULL);
    default: hlo_refuse(g, arena_printf(g->arena, "the operation '%s'", op_info[op->code].name), NULL);
    }
}

/* ---- Errors */

/* Fills in a template, as runtime/abi.h describes. What is not a constant shows as a question mark. */
static void append_message(Text *out, const char *template, LiftedList words) {
    int used = 0;
    for (const char *at = template; *at; at++) {
        bool is_brace = *at == '{' || *at == '}';
        if (!is_brace || at[1] == *at) {
            text_append(out, at, 1);
            at += is_brace;
            continue;
        }
        const Lifted *word = used < words.count ? words.items[used++] : NULL;
        if (word && word->origin && word->origin->code == OP_RUNTIME && word->origin->runtime.call == RT_format)
            append_message(out, word->origin->runtime.text, word->words);
        else if (!word || !word->constant)
            text_puts(out, "?");
        else if (word->type > TY_F64)
            text_puts(out, word->constant->string ? word->constant->string->bytes : "");
        else if (type_is_float(word->type))
            text_printf(out, "%g", word->constant->real);
        else
            text_printf(out, "%lld", (long long)word->low);
        at += strcspn(at, "}") - !strchr(at, '}');
    }
}

_Noreturn static void raise_failure(Translator *t, const Op *op, LiftedList words) {
    Context *cx = t->g.module->cx;
    if (op->code == OP_UNREACHABLE) hlo_refuse(&t->g, "a function that never returns", NULL);
    Text message = {.arena = t->g.arena};
    append_message(&message, op->failure->message, words);
    diag_error(cx, op->loc ? *op->loc : *t->g.loc, op->failure->kind, "%s", text_string(&message));
    cx->diag.hint = op->failure->hint;
    diag_raise(cx);
}

void report_failure(Translator *t) {
    raise_failure(t, t->failure, t->failure_words);
}

static bool starts_with_word(const Loc *loc, const char *word) {
    return loc && loc->span.source && strncmp(loc->span.source->text + loc->span.start, word, strlen(word)) == 0 &&
           strchr(" (\n", loc->span.source->text[loc->span.start + strlen(word)]);
}

/* StableHLO has no errors, so its text is for the arguments that raise none. That is no excuse for an error that the
 * user wrote, nor for one that the shapes make certain. */
static void refuse_raising(Translator *t, const Op *op, LiftedList words) {
    if (op->code == OP_UNREACHABLE) return;
    if (starts_with_word(op->loc, "raise") || starts_with_word(op->loc, "assert")) {
        t->g.loc = op->loc;
        refuse_unless_unrolled(t, "an error that depends on the values of the arguments",
                               "return a flag or a NaN instead");
    }
    if (op->code != OP_INDEX && (streq(op->failure->kind, "TypeError") || strstr(op->failure->message, "shape"))) {
        plan_unrolling(t);
        raise_failure(t, op, words);
    }
}

void refuse_if_it_matters(Translator *t, const Op *op) {
    LiftedList words = {0};
    for (int i = op->code == OP_CHECK; i < op->args.count; i++)
        PUSH(t->g.arena, words, arg(op, i)->is_constant || op->code == OP_CHECK ? lifted_of(t, arg(op, i)) : NULL);
    refuse_raising(t, op, words);
}

void excuse_failure(Translator *t) {
    refuse_raising(t, t->failure, t->failure_words);
    t->failure = NULL;
}
