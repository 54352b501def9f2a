/* The message for an error that nothing caught. */
#include "runtime/error.h"

enum { REPEATS_SHOWN = 3 };

static void write_optional(Writer *out, const char *text) {
    if (text) akc_write_text(out, text);
}

static void write_triple(Writer *out, const char *name, const int64_t values[3]) {
    akc_write_printf(out, "%s (%lld, %lld, %lld)", name, (long long)values[0], (long long)values[1],
                     (long long)values[2]);
}

static void write_headline(Writer *out, const Error *error, const char *position) {
    akc_write_printf(out, "%s: error: %s", position ? position : "akc", error->kind);
    if (error->message) {
        akc_write_text(out, ": ");
        akc_write(out, error->message->data, error->message->length);
    }
    if (error->has_gpu_thread) {
        write_triple(out, " (block", error->block);
        write_triple(out, ", thread", error->thread);
        akc_write_char(out, ')');
    }
    akc_write_char(out, '\n');
}

static void write_calls(Writer *out, const Error *error, const AkcProgram *program, int first) {
    for (int i = first; i < error->call_count; i++) {
        const TracedCall *call = &error->calls[i];
        if (i == INNER_CALLS_KEPT && error->calls_left_out)
            akc_write_printf(out, "[%lld more calls]\n", (long long)error->calls_left_out);
        int64_t shown = call->times <= REPEATS_SHOWN ? call->times : 1;
        for (int64_t k = 0; k < shown; k++) write_optional(out, program->sites[call->site].as_call);
        if (shown < call->times)
            akc_write_printf(out, "[repeated %lld more times]\n", (long long)(call->times - shown));
    }
}

static void write_report(Writer *out, const Error *error, const AkcProgram *program) {
    static const AkcSite nowhere = {0};
    const AkcSite *site =
        error->site >= 0 && error->site < program->site_count ? &program->sites[error->site] : &nowhere;
    /* An error inside a compiled function of the library belongs to the nearest call that the user wrote. */
    const AkcSite *place = site;
    int calls_used = 0;
    while (!place->position && calls_used < error->call_count) place = &program->sites[error->calls[calls_used++].site];
    write_headline(out, error, place->position);
    write_optional(out, place->excerpt);
    write_calls(out, error, program, calls_used);
    const char *hint = error->is_unusable_gpu ? "run on the CPU with --device=cpu" : site->hint;
    if (hint) akc_write_printf(out, "hint: %s\n", hint);
}

char *akc_error_report(const Error *error, const AkcProgram *program) {
    Writer out = {0};
    if (strcmp(error->kind, "SystemExit") != 0)
        write_report(&out, error, program);
    else if (error->message && !error->is_exit_code)
        akc_write_printf(&out, "%s\n", error->message->data);
    return out.data;
}
