/* The header for an object file's functions. It stands alone, and any number of them can be included together, since
 * each type has a guard of its own. runtime/descriptors.c has the other side of the arrays. */
#include "api/header.h"

#include "frontend/dialect.h"

static const char conventions[] =
    " *\n"
    " * A function returns 0 for success, 2 for a wrong argument, 3 if it cannot use the CPU or the GPU, 4 if it "
    "raised an\n"
    " * exception, or 5 if there is no memory. `error` is NULL, or receives NULL or a message that you free().\n"
    " * A result's pointer may be NULL. Any number of threads may call at once.\n"
    " *\n"
    " * An array's strides count bytes; all of them 0 means C order. A complex element is two numbers, and a float16 "
    "its\n"
    " * bits. Free an array that is a result with result.release(result.memory); an argument needs neither field. */\n"
    "#include <stdbool.h>\n"
    "#include <stdint.h>\n";

static const char launch_type[] = "\n#ifndef AKC_DEFINED_launch\n"
                                  "#define AKC_DEFINED_launch\n"
                                  "typedef struct {\n"
                                  "    int64_t grid[3], block[3]; /* a 0 along y or z means 1 */\n"
                                  "    int64_t shared_bytes;\n"
                                  "} akc_launch;\n"
                                  "#endif\n";

static const char *c_type(AkcDtype dtype) {
    static const char *const names[DTYPE_COUNT] = {
        [AKC_BOOL] = "bool",       [AKC_INT8] = "int8_t",      [AKC_INT16] = "int16_t",   [AKC_INT32] = "int32_t",
        [AKC_INT64] = "int64_t",   [AKC_UINT8] = "uint8_t",    [AKC_UINT16] = "uint16_t", [AKC_UINT32] = "uint32_t",
        [AKC_UINT64] = "uint64_t", [AKC_FLOAT16] = "uint16_t", [AKC_FLOAT32] = "float",   [AKC_FLOAT64] = "double",
        [AKC_COMPLEX64] = "float", [AKC_COMPLEX128] = "double"};
    return names[dtype];
}

/* Without its "akc_". */
static const char *struct_name(Arena *arena, const AkcSlot *slot) {
    if (slot->kind == AKC_SLOT_LAUNCH) return "launch";
    return arena_printf(arena, "%s_%dd", slot->dtype == AKC_BOOL ? "bool" : dtype_info[slot->dtype].short_name,
                        slot->rank);
}

static void define_array(Text *out, const AkcSlot *slot, const char *name) {
    text_printf(out, "\n#ifndef AKC_DEFINED_%s\n#define AKC_DEFINED_%s\ntypedef struct {\n", name, name);
    text_printf(out, "    %s *data;\n", c_type(slot->dtype));
    if (slot->rank) text_printf(out, "    int64_t shape[%d], strides[%d];\n", slot->rank, slot->rank);
    text_printf(out, "    void *memory;\n    void (*release)(void *memory);\n} akc_%s;\n#endif\n", name);
}

static void define_types(Text *out, const Export *function, Map *defined) {
    EACH (i, function->slots) {
        const AkcSlot *slot = &function->slots.items[i];
        if (slot->kind == AKC_SLOT_NUMBER) continue;
        const char *name = struct_name(out->arena, slot);
        if (map_get(defined, name, strlen(name))) continue;
        *map_slot(defined, name, strlen(name)) = defined;
        if (slot->kind == AKC_SLOT_LAUNCH)
            text_puts(out, launch_type);
        else
            define_array(out, slot, name);
    }
}

/* Nothing in it can open or close a comment, or end a line. */
static void put_in_comment(Text *out, const char *text) {
    for (; *text; text++) text_append(out, *text == '*' || (unsigned char)*text < ' ' ? "_" : text, 1);
}

static void declare(Text *out, const Export *function) {
    text_printf(out, "\n/* Line %u: ", function->span.line);
    put_in_comment(out, function->outline);
    text_printf(out, " */\nint %s(", function->symbol);
    EACH (i, function->slots) {
        const AkcSlot *slot = &function->slots.items[i];
        if (slot->kind == AKC_SLOT_NUMBER)
            text_printf(out, "%s %s%s, ", c_type(slot->dtype), slot->is_result ? "*" : "", slot->name);
        else
            text_printf(out, "%sakc_%s *%s, ", slot->is_result ? "" : "const ", struct_name(out->arena, slot),
                        slot->name);
    }
    text_puts(out, "char **error);\n");
}

const char *header_text(Arena *arena, const Exports *exports, const char *source_path) {
    Text out = {.arena = arena};
    const char *slash = strrchr(source_path, '/');
    text_puts(&out, "/* The functions of ");
    put_in_comment(&out, slash ? slash + 1 : source_path);
    text_printf(&out, ", compiled by akc " AKC_VERSION ".\n%s", conventions);
    Map defined = {.arena = arena};
    EACH (i, exports->functions) define_types(&out, &exports->functions.items[i], &defined);
    text_puts(&out, "\n#ifdef __cplusplus\nextern \"C\" {\n#endif\n");
    EACH (i, exports->functions) declare(&out, &exports->functions.items[i]);
    text_puts(&out, "\n#ifdef __cplusplus\n}\n#endif\n");
    return text_string(&out);
}
