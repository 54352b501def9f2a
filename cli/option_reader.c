/* Reads `--name=value` and `--name value` against a table of options, and lists the table for --help. */
#include "cli/cli.h"

static int find_option(const OptionReader *reader, const char *name) {
    Context *cx = reader->cx;
    if (streq(name, "-h")) name = "--help";
    Suggestion nearest = {.word = name};
    for (int id = 0; id < reader->option_count; id++) {
        const char *candidate = reader->options[id].name;
        if (streq(name, candidate)) return id;
        if (strlen(name) > 2) suggest(&nearest, candidate);
    }
    const char *hint = nearest.best ? arena_printf(&cx->arena, "did you mean '%s'?", nearest.best)
                                    : arena_printf(&cx->arena, "%s --help lists the options", reader->command);
    refuse(cx, STATUS_USAGE, hint, "unknown option '%s'", name);
}

/* A value in a word of its own may start with one dash, as a negative number does, but not with two. */
static int read_option(OptionReader *reader, const char *word, const char **value) {
    Context *cx = reader->cx;
    size_t length = strcspn(word, "=");
    int id = find_option(reader, arena_string(&cx->arena, word, length));
    const char *name = reader->options[id].name, *placeholder = reader->options[id].placeholder;
    *value = word[length] ? word + length + 1 : "";
    if (!placeholder && word[length]) refuse(cx, STATUS_USAGE, NULL, "%s takes no value", name);
    if (placeholder && !word[length] && reader->rest < reader->end && strncmp(*reader->rest, "--", 2) != 0)
        *value = *reader->rest++;
    if (placeholder && !**value)
        refuse(cx, STATUS_USAGE, arena_printf(&cx->arena, "write %s %s", name, placeholder), "%s needs a value", name);
    return id;
}

bool read_word(OptionReader *reader, int *id, const char **value) {
    if (!reader->is_past_options && reader->rest < reader->end && streq(*reader->rest, "--")) {
        reader->is_past_options = true;
        reader->rest++;
    }
    if (reader->rest >= reader->end) return false;
    const char *word = *value = *reader->rest++;
    *id = reader->is_past_options || word[0] != '-' || !word[1] ? NOT_AN_OPTION : read_option(reader, word, value);
    return true;
}

void describe_option(Text *out, const char *name, const char *placeholder, const char *help) {
    const char *joint = name[1] == '-' ? "=" : " ";
    const char *form = placeholder ? arena_printf(out->arena, "%s%s%s", name, joint, placeholder) : name;
    text_printf(out, "  %-24s %s\n", form, help);
}
