/* The text of a function's stages. */
#include <stdio.h>
#include <stdlib.h>

#include "api/compiling.h"
#include "api/targets.h"
#include "frontend/dialect.h"

static akc_status emit(const akc_module *module, CompileOptions options, const char *name, akc_value *text) {
    Stage stage = 0;
    while (name && stage < STAGE_COUNT && !streq(stage_name(stage), name)) stage++;
    if (!name || stage == STAGE_COUNT) return record_usage("unknown stage '%s'", name ? name : "");
    AkcReason why;
    if (stage_is_for_gpu(stage) && !options.arch) options.arch = target_present_arch(&why);
    if (!options.arch) options.arch = DEFAULT_ARCH;
    Compilation *c = compilation_new(&options);
    if (!c) return record_no_memory();
    const char *printed = NULL;
    akc_status status = AKC_OK;
    if (compilation_read(c, NULL) != STATUS_OK || compilation_emit(c, stage, &printed) != STATUS_OK)
        status = record_diag(compilation_error(c));
    else if (!make_text(printed, strlen(printed), text))
        status = record_no_memory();
    pass_on_notes(module, c);
    compilation_free(c);
    return status;
}

static CompileOptions emit_options(const akc_function *function) {
    return compile_options(function, GOAL_FUNCTIONS,
                           function->module->options.device == AKC_GPU ? AKC_ON_GPU : AKC_ON_CPU);
}

akc_status akc_emit(akc_function *function, const char *stage, const char *signature, akc_value *text) {
    if (!function || !text) return record_usage("akc_emit needs a function, and somewhere to put the text");
    *text = (akc_value){.kind = AKC_NONE};
    CompileOptions options = emit_options(function);
    options.frontend.signature = signature;
    return emit(function->module, options, stage, text);
}

/* As --sig takes them, with their shapes, which a form leaves out. Returns false for what --sig cannot say. */
static bool write_types(FILE *out, const akc_value *values, size_t count) {
    for (const akc_value *value = values; value < values + count; value++) {
        if (value->kind == AKC_TUPLE || value->kind == AKC_LIST) {
            fputc('(', out);
            if (!write_types(out, value->as.group.items, value->as.group.count)) return false;
            fputc(')', out);
        } else if (value->kind == AKC_NUMBER || value->kind == AKC_ARRAY) {
            const DtypeInfo *info = &dtype_info[value->dtype];
            const char *python_name = info->kind == 'f' ? "float" : info->kind == 'i' ? "int" : info->name;
            fprintf(out, "%s[", value->kind == AKC_NUMBER && (value->flags & AKC_WEAK) ? python_name : info->name);
            for (int axis = 0; value->kind == AKC_ARRAY && axis < value->rank; axis++)
                fprintf(out, "%s%lld", axis ? "," : "", (long long)value->as.array.shape[axis]);
            fputc(']', out);
        } else {
            return false;
        }
        fputc(',', out);
    }
    return true;
}

static akc_status emit_traced(Call *call, const akc_value *arguments, size_t count, akc_value *text) {
    Boundary boundary = {0};
    char *types = NULL;
    size_t length;
    FILE *out = open_memstream(&types, &length);
    if (!out) return record_no_memory();
    bool can_be_said = !call->options.keyword_count && write_types(out, arguments, count);
    bool has_memory = fclose(out) == 0 && copy_form(&call->pile, &boundary.given, &call->form);
    CompileOptions options = emit_options(call->function);
    options.frontend.boundary = &boundary;
    options.frontend.signature = types;
    akc_status status = !can_be_said
                            ? record_usage("StableHLO takes only positional numbers and arrays, alone or in tuples")
                        : !has_memory ? record_no_memory()
                                      : emit(call->function->module, options, stage_name(STAGE_STABLEHLO), text);
    free(types);
    return status;
}

/* A function that needs some of its arguments as constants has no code of its own, so the whole call is shown. */
static akc_status emit_for(Call *call, const char *stage, akc_value *text) {
    Boundary boundary = {.keywords = call->options.keywords, .keyword_count = (int)call->options.keyword_count};
    if (!copy_form(&call->pile, &boundary.given, &call->form)) return record_no_memory();
    CompileOptions options = emit_options(call->function);
    options.frontend.boundary = &boundary;
    akc_status status = emit(call->function->module, options, stage, text);
    options.frontend.goal = GOAL_CALL;
    for (Fixing level = FIX_NOTHING; level < FIX_LEVELS && status == AKC_COMPILE_ERROR; level++)
        if (fix_constants(&boundary.given, level) || level == FIX_NOTHING)
            status = emit(call->function->module, options, stage, text);
    return status;
}

akc_status akc_emit_call(akc_function *function, const char *stage, const akc_value *arguments, size_t count,
                         const akc_call_options *options, akc_value *text) {
    if (!function || !function->name || !text)
        return record_usage("akc_emit_call needs a function with a name, and somewhere to put the text");
    *text = (akc_value){.kind = AKC_NONE};
    Room room;
    Call call = {.function = function};
    akc_status status = start_call(&call, &room, arguments, count, options);
    bool is_traced = stage && streq(stage, stage_name(STAGE_STABLEHLO));
    if (!status) status = is_traced ? emit_traced(&call, arguments, count, text) : emit_for(&call, stage, text);
    pile_free(&call.pile);
    return status;
}
