/* Format 1 of a record: writing it, and recognising it again.
 *
 * Every quote inside a string is escaped, so `,"name":` in a line is always a key, and needs no parser to find. */
#include <inttypes.h>

#include "cli/pairs/pairs.h"
#include "runtime/features.h"

const char *pair_id(Arena *arena, const Pair *pair) {
    return arena_printf(arena, "%016" PRIx64 "%016" PRIx64, pair->fingerprint.meaning[0], pair->fingerprint.meaning[1]);
}

static void add_key(Text *out, const char *name) {
    text_puts(out, ",\"");
    text_puts(out, name);
    text_puts(out, "\":");
}

static void add_string(Text *out, const char *name, const char *value) {
    add_key(out, name);
    json_string(out, value);
}

static void add_list(Text *out, const char *name, const char *items) {
    add_key(out, name);
    items ? text_printf(out, "[%s]", items) : text_puts(out, "null");
}

/* What is known without compiling: the fields up to the category. */
static void add_head(Text *out, const Settings *settings, const Pair *pair) {
    text_puts(out, "{\"format\":1");
    add_string(out, "id", pair_id(out->arena, pair));
    add_string(out, "compiler", arena_printf(out->arena, "akc %s (LLVM %s)", akc_version(), target_llvm_version()));
    if (emits(settings, STAGE_LLVM) || emits(settings, STAGE_ASM))
        add_string(out, "cpu", settings->cpu_level ? akc_level_name(settings->cpu_level) : "native");
    if (emits(settings, STAGE_LLVM_GPU) || emits(settings, STAGE_PTX))
        add_string(out, "arch", arena_printf(out->arena, "sm_%d", settings->arch));
    add_string(out, "dialect", sample_dialect_name(pair->sample.dialect));
    if (pair->path) {
        add_string(out, "path", pair->path);
        text_printf(out, ",\"line\":%u", pair->line);
    }
    add_string(out, "source", pair->sample.source);
    add_string(out, "entry", pair->sample.entry);
    add_key(out, "category");
}

static void add_arguments(Text *out, const Pair *pair) {
    add_key(out, "args");
    text_puts(out, "[");
    EACH (i, pair->sample.arguments) {
        const SampleArgument *argument = &pair->sample.arguments.items[i];
        text_puts(out, i ? ",{\"name\":" : "{\"name\":");
        json_string(out, argument->name);
        const char *type = pair->path ? pair->interface.parameters.items[i].type : NULL;
        add_string(out, "dtype", type ? NULL : dtype_name(argument->dtype));
        add_key(out, "shape");
        type ? text_puts(out, "null") : json_integers(out, argument->shape, argument->rank);
        if (type) add_string(out, "type", type);
        if (argument->element) add_string(out, "element", argument->element);
        text_puts(out, "}");
    }
    text_puts(out, "]");
    if (pair->signature) add_string(out, "signature", pair->signature);
}

static void add_extents(Text *out, const char *name, const int64_t extents[3]) {
    int count = 0;
    while (count < 3 && extents[count]) count++;
    if (!count) return;
    add_key(out, name);
    json_integers(out, extents, count);
}

/* A package without an __init__.py is only a folder. */
static void add_modules(Text *out, const Interface *interface) {
    int count = 0;
    EACH (i, interface->modules) {
        const akc_source *module = &interface->modules.items[i];
        if (!strchr(module->path, '.')) continue;
        text_puts(out, count++ ? "," : ",\"modules\":{");
        json_string(out, module->path);
        text_puts(out, ":");
        json_string(out, module->text);
    }
    if (count) text_puts(out, "}");
}

static void add_description(Text *out, const Pair *pair) {
    const Sample *sample = &pair->sample;
    json_string(out, sample->category);
    add_string(out, "size", sample_size_name(sample->size));
    add_key(out, "ops");
    text_puts(out, "[");
    EACH (i, sample->ops) {
        if (i) text_puts(out, ",");
        json_string(out, sample->ops.items[i]);
    }
    text_puts(out, "]");
    add_modules(out, &pair->interface);
    add_arguments(out, pair);
    add_extents(out, "grid", sample->grid);
    add_extents(out, "block", sample->block);
    if (sample->depends_on_order) text_puts(out, ",\"depends_on_order\":true");
}

const char *format_record(Arena *arena, const Settings *settings, const Pair *pair, const Findings *findings) {
    Text out = {.arena = arena};
    add_head(&out, settings, pair);
    add_description(&out, pair);
    add_key(&out, "ir");
    EACH (i, settings->stages) {
        text_printf(&out, "%s\"%s\":", i ? "," : "{", stage_name(settings->stages.items[i]));
        json_string(&out, findings->ir[settings->stages.items[i]]);
    }
    text_puts(&out, "}");
    if (settings->validates) {
        add_list(&out, "inputs", findings->inputs);
        add_list(&out, "outputs", findings->outputs);
    }
    if (findings->changed) add_list(&out, "changed", findings->changed);
    if (findings->error) add_string(&out, "error", findings->error);
    text_puts(&out, "}\n");
    return text_string(&out);
}

/* ---- Reading */

const char *record_field(const char *line, const char *name) {
    char key[32];
    int length = snprintf(key, sizeof key, ",\"%s\":", name);
    const char *found = strstr(line, key);
    return found ? found + length : NULL;
}

static bool accept(const char **at, const char *text) {
    if (strncmp(*at, text, strlen(text)) != 0) return false;
    *at += strlen(text);
    return true;
}

static bool accept_string_or_null(const char **at) {
    if (!accept(at, "\"")) return accept(at, "null");
    while (*(*at += strcspn(*at, "\"\\")) == '\\' && (*at)[1]) *at += 2;
    return accept(at, "\"");
}

/* Only compiling tells whether an existing function's source is its excerpt or its whole file. */
static bool accept_head(Arena *arena, const Settings *settings, Pair pair, const char **at) {
    Text head = {.arena = arena};
    add_head(&head, settings, &pair);
    if (accept(at, text_string(&head))) return true;
    if (!pair.path || pair.sample.source == pair.file_text) return false;
    pair.sample.source = pair.file_text;
    return accept_head(arena, settings, pair, at);
}

bool is_record_of(Arena *arena, const Settings *settings, const Pair *pair, const char *line) {
    if (!accept_head(arena, settings, *pair, &line) || !(line = record_field(line, "ir"))) return false;
    EACH (i, settings->stages) {
        const char *key = arena_printf(arena, "%s\"%s\":", i ? "," : "{", stage_name(settings->stages.items[i]));
        if (!accept(&line, key) || !accept_string_or_null(&line)) return false;
    }
    if (!accept(&line, "}") || accept(&line, ",\"inputs\":") != settings->validates) return false;
    return strlen(line) >= 2 && streq(line + strlen(line) - 2, "}\n");
}

/* Outputs from a GPU may differ from run to run, and whether a run fails may too. */
bool starts_record(const char *torn, const char *record) {
    size_t length = strlen(torn), settled = (size_t)(record_field(record, "ir") - record);
    return strncmp(torn, record, length < settled ? length : settled) == 0;
}
