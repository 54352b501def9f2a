/* Describes the chosen function's arguments to a caller outside the compiler. */
#include "frontend/interface.h"

#include <inttypes.h>

#include "frontend/entry/entry.h"

static const char *kept(const Interface *interface, const char *text) {
    return arena_string(interface->arena, text, strlen(text));
}

static int64_t extent_of(const Specialiser *s, const Term *array, int axis) {
    const Value *extent = array_shape(array).items[axis];
    return s->options->trace && extent->is_constant ? extent->integer : -1;
}

/* Returns false if --sig has no way to say it. A constant that a trace keeps would become an argument. */
static bool write_type(Specialiser *s, Text *out, const Term *sample) {
    if (sample->kind == TERM_NONE) {
        text_puts(out, "None");
    } else if (sample->kind == TERM_NUMBER) {
        char kind = dtype_info[sample->dtype].kind;
        const char *weak = kind == 'b' ? "bool" : kind == 'f' ? "float" : kind == 'c' ? "complex" : "int";
        text_puts(out, sample->dialect == DIALECT_PYTHON ? weak : dtype_info[sample->dtype].name);
        return !(s->options->trace && is_constant(sample));
    } else if (sample->kind == TERM_ARRAY && s->options->trace) {
        text_printf(out, "%s[", dtype_info[sample->dtype].name);
        for (int axis = 0; axis < sample->rank; axis++)
            text_printf(out, "%s%" PRId64, axis ? "," : "", extent_of(s, sample, axis));
        text_puts(out, "]");
    } else if (sample->kind == TERM_ARRAY) {
        text_printf(out, "%s%s", dtype_info[sample->dtype].name, strchrnul(signature_text(s, sample), '['));
    } else if (sample->kind == TERM_TUPLE && !sample->flags && !sample->text) {
        text_puts(out, "(");
        EACH (i, sample->items) {
            if (i) text_puts(out, ", ");
            if (!write_type(s, out, item(sample, i))) return false;
        }
        text_puts(out, ")");
    } else {
        return false;
    }
    return true;
}

/* `inner` has the extents of the last axes, which are those of each element. */
static Parameter numeric_parameter(Specialiser *s, Arena *arena, const Term *sample, TermList inner) {
    int rank = sample->kind == TERM_ARRAY ? sample->rank : inner.count, outer = rank - inner.count;
    int64_t *shape = NEW_ARRAY(arena, int64_t, rank);
    for (int axis = 0; axis < rank; axis++)
        shape[axis] = axis < outer ? extent_of(s, sample, axis) : leaf(inner.items[axis - outer], 0)->integer;
    return (Parameter){
        .dtype = (akc_dtype)sample->dtype, .is_weak = sample->dialect == DIALECT_PYTHON, .rank = rank, .shape = shape};
}

static Parameter parameter_of(Specialiser *s, const Interface *interface, Term *sample) {
    if (sample->kind == TERM_NUMBER || sample->kind == TERM_ARRAY)
        return numeric_parameter(s, interface->arena, sample, (TermList){0});
    enum { NUMBERS, INNER_SHAPE, ELEMENT };
    const Term *layout = interface->is_warp ? call_library(s, "warp._entry", "layout_of", ARGS(sample)) : s->none;
    if (layout->kind == TERM_NONE) return (Parameter){.type = kept(interface, describe(s, sample))};
    Parameter parameter =
        numeric_parameter(s, interface->arena, item(layout, NUMBERS), item(layout, INNER_SHAPE)->items);
    if (item(layout, INNER_SHAPE)->items.count)
        parameter.element = arena_printf(interface->arena, "wp.%s", string_text(s, item(layout, ELEMENT)));
    return parameter;
}

static void list_modules(const Specialiser *s, Interface *interface) {
    const char *main_path = main_module(s)->source->path, *slash = strrchr(main_path, '/');
    for (int i = 1; i < s->user_modules.count; i++) {
        const Namespace *module = s->user_modules.items[i];
        const char *path = module->source->path + (slash ? slash + 1 - main_path : 0);
        PUSH(interface->arena, interface->modules,
             (akc_source){kept(interface, module->source->text), 0, kept(interface, path),
                          kept(interface, module->name)});
    }
}

static int needed_count(const Term *function, TermList samples) {
    const Term *defaults = item(function, FUNCTION_DEFAULTS);
    int count = samples.count;
    while (count && count <= defaults->items.count && samples.items[count - 1] == item(defaults, count - 1)) count--;
    return count;
}

void describe_interface(Specialiser *s, Interface *interface, Term *function, Args samples) {
    if (!interface) return;
    const FunctionDef *def = function->scope->def;
    *interface = (Interface){interface->arena, .is_warp = function->flags & OPTION_WARP};
    if (function->flags & OPTION_KERNEL)
        interface->launch_axes = interface->is_warp ? warp_launch_shape(s, def)->items.count : 1;
    Text signature = {.arena = interface->arena};
    bool is_sayable = !interface->is_warp && !samples.keyword.count &&
                      (s->options->trace || item(function, FUNCTION_SIGNATURES)->kind == TERM_NONE);
    int count = needed_count(function, samples.positional);
    for (int i = 0; i < count + samples.keyword.count; i++) {
        Term *sample = i < count ? samples.positional.items[i] : samples.keyword.items[i - count];
        Parameter parameter = parameter_of(s, interface, sample);
        parameter.name = i >= count              ? kept(interface, samples.names.items[i - count])
                         : i < def->params.count ? kept(interface, def->params.items[i].name)
                                                 : arena_printf(interface->arena, "argument %d", i + 1);
        PUSH(interface->arena, interface->parameters, parameter);
        if (i) text_puts(&signature, ", ");
        is_sayable &= write_type(s, &signature, sample);
    }
    interface->signature = is_sayable ? signature.data : NULL;
    list_modules(s, interface);
}
