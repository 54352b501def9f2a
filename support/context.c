#include "support/context.h"

#include "support/limits.h"

static void out_of_memory(void *owner) {
    Context *cx = owner;
    cx->diag = (Diag){.status = STATUS_ERROR, .kind = "MemoryError", .message = "out of memory while compiling"};
    if (cx->place) cx->diag.loc = *cx->place;
    if (cx->arena.is_over_limit || cx->scratch.is_over_limit) {
        cx->diag.message = "the program grows too large to compile";
        cx->diag.hint =
            "something near here is copied over and over: calls that are expanded in place, unrolled loops, "
            "or a string or a tuple that is built at compile time";
    }
    cx->is_past_limit = true;
    cx->arena.limit = cx->scratch.limit = 0;
    diag_raise(cx);
}

void context_init(Context *cx) {
    *cx = (Context){0};
    cx->arena = cx->scratch = (Arena){.on_exhausted = out_of_memory, .owner = cx};
    cx->names.arena = cx->library.arena = cx->scopes.arena = cx->notes.arena = &cx->arena;
    cx->arena.only_grows = true;
    cx->lasting = cx;
}

void context_borrow(Context *cx, Context *lender) {
    cx->lasting = lender;
    lender->arena.owner = lender->scratch.owner = cx;
}

void context_free(Context *cx) {
    arena_free(&cx->arena);
    arena_free(&cx->scratch);
}

void renew_budget(Context *cx) {
    cx->arena.limit = cx->scratch.limit = cx->arena.held + ((size_t)BASE_BUDGET_MIB << 20);
    cx->is_past_limit = false;
}

void add_to_budget(Context *cx, size_t source_bytes) {
    if (cx->arena.limit) cx->scratch.limit = cx->arena.limit += source_bytes * (BUDGET_KIB_PER_BYTE << 10);
}

Name intern_bytes(Context *cx, const char *text, size_t length) {
    return map_intern(&cx->lasting->names, text, length);
}

Name intern(Context *cx, const char *text) {
    return intern_bytes(cx, text, strlen(text));
}

bool context_try(Context *cx, void (*work)(void *), void *data) {
    jmp_buf here, *outer = cx->on_error;
    cx->on_error = &here;
    if (setjmp(here)) {
        cx->on_error = outer;
        return false;
    }
    work(data);
    cx->on_error = outer;
    return true;
}

__attribute__((format(printf, 2, 0))) static const char *formatted(Context *cx, const char *format, va_list args) {
    Text text = {.arena = &cx->arena};
    text_vprintf(&text, format, args);
    return text_string(&text);
}

void diag_error(Context *cx, Loc loc, const char *kind, const char *format, ...) {
    va_list args;
    va_start(args, format);
    cx->diag = (Diag){.status = STATUS_ERROR, .loc = loc, .kind = kind, .message = formatted(cx, format, args)};
    va_end(args);
}

void diag_hint(Context *cx, const char *format, ...) {
    va_list args;
    va_start(args, format);
    cx->diag.hint = formatted(cx, format, args);
    va_end(args);
}

void diag_raise(Context *cx) {
    longjmp(*cx->on_error, 1);
}

void diag_fail(Context *cx, Status status, const char *format, ...) {
    va_list args;
    va_start(args, format);
    cx->diag = (Diag){.status = status, .message = formatted(cx, format, args)};
    va_end(args);
    diag_raise(cx);
}

void diag_print(Text *out, const Diag *diag) {
    bool placed = diag->loc.span.source != NULL;
    if (placed)
        span_print_position(out, diag->loc.span);
    else
        text_puts(out, "akc");
    text_puts(out, diag->status == STATUS_BUG ? ": internal error: " : ": error: ");
    if (diag->kind) text_printf(out, "%s: ", diag->kind);
    text_printf(out, "%s\n", diag->message);
    if (placed) span_print_excerpt(out, diag->loc.span);
    loc_print_calls(out, diag->loc.caller);
    if (diag->hint) text_printf(out, "hint: %s\n", diag->hint);
    if (diag->status == STATUS_BUG) text_puts(out, "hint: this is a bug in akc; please report it with the program\n");
}
