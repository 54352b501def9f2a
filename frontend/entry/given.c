/* Modules that come as text, and not as files. */
#include "frontend/entry/entry.h"
#include "frontend/parse.h"

Source *source_given(Context *cx, const akc_source *given) {
    return source_decode(cx, given->path, given->text, given->length);
}

static bool same_module(const akc_source *a, const akc_source *b) {
    return a->module && b->module ? streq(a->module, b->module) : a->module == b->module;
}

StmtList with_later_texts(Context *cx, const FrontendOptions *options, int first, StmtList body) {
    for (int i = first + 1; i < options->source_count; i++) {
        if (!same_module(&options->sources[i], &options->sources[first])) continue;
        StmtList more = parse_module(cx, source_given(cx, &options->sources[i]));
        EACH (k, more) PUSH(&cx->arena, body, more.items[k]);
    }
    return body;
}

void add_given_modules(Specialiser *s) {
    for (int i = 0; i < s->options->source_count; i++) {
        const akc_source *given = &s->options->sources[i];
        if (!given->module || map_get(&s->modules, given->module, strlen(given->module))) continue;
        const Source *source = source_given(s->cx, given);
        StmtList body = with_later_texts(s->cx, s->options, i, parse_module(s->cx, source));
        user_module_new(s, intern(s->cx, given->module), source, body);
    }
    if (!s->options->boundary) return;
    EACH (i, s->user_modules) scope_add(s->user_modules.items[i]->frame->scope, intern(s->cx, "__inputs__"));
}
