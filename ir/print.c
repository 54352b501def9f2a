/* The IR as text, and the report that passes write. */
#include <stdio.h>
#include <stdlib.h>

#include "ir/kernel.h"

static void print_real(Text *out, const Value *value) {
    char digits[40];
    for (int precision = 1; precision <= 17; precision++) {
        snprintf(digits, sizeof digits, "%.*g", precision, value->real);
        double back = strtod(digits, NULL);
        if ((value->type == TY_F32 ? (float)back : back) == value->real && !strstr(digits, "e+0")) break;
    }
    text_printf(out, "%s%s%s", digits, strpbrk(digits, ".en") ? "" : ".0",
                value->type == TY_F32   ? "f"
                : value->type == TY_F16 ? "h"
                                        : "");
}

static void print_value(Text *out, const Value *value) {
    if (!value->is_constant)
        text_printf(out, "%%%s%s%d", value->name ? value->name : "", value->name ? "." : "", value->id);
    else if (value->type == TY_BOOL)
        text_puts(out, value->integer ? "true" : "false");
    else if (type_is_int(value->type))
        text_printf(out, "%lld", (long long)value->integer);
    else if (type_is_float(value->type))
        print_real(out, value);
    else if (value->string)
        text_quote(out, value->string->bytes, value->string->length);
    else
        text_puts(out, "nothing");
}

static void print_values(Text *out, ValueList values, bool with_types) {
    EACH (i, values) {
        const Value *value = values.items[i];
        if (i) text_puts(out, ", ");
        print_value(out, value);
        if (!with_types) continue;
        text_printf(out, ": %s", type_name(value->type));
        if (value->type != TY_TENSOR) continue;
        TensorType type = value->op->tensor.type;
        text_printf(out, "<%dd %s%s>", type.rank, type_name(type.element), type.parts > 1 ? " pairs" : "");
    }
}

static void print_attribute(Text *out, const Op *op) {
    switch (op->code) {
    case OP_CHECK:
    case OP_RAISE: text_printf(out, " %s", op->failure->kind); break;
    case OP_CALL: text_printf(out, " @%s", op->callee->name); break;
    case OP_LAUNCH:
        text_printf(out, " @%s",
                    op->launch->body ? op->launch->body->name
                                     : (op->launch->kernel ? op->launch->kernel : op->launch->chunk)->name);
        break;
    case OP_BLOCK: text_printf(out, " ^%d", op->id); break;
    case OP_EXIT: text_printf(out, " ^%d", op->target->id); break;
    case OP_TABLE: text_printf(out, " [%d]", op->table->count); break;
    case OP_IOTA: text_printf(out, " [%d]", op->tensor.axis); break;
    case OP_REDUCE_AXES: text_printf(out, " [%#x]", op->tensor.axes); break;
    case OP_DERIVE:
    case OP_PARALLEL:
    case OP_VECTOR_FOR:
    case OP_SCRATCH:
    case OP_GRID_REGISTER: text_printf(out, " [%d]", op->number); break;
    case OP_ATOMIC:
    case OP_SHUFFLE:
    case OP_FENCE: text_printf(out, " %s", kernel_op_variant(op)); break;
    case OP_SHARED:
    case OP_LOCAL: text_printf(out, " [%d]", op->storage.bytes); break;
    case OP_HOLD:
    case OP_HELD:
    case OP_DROP: text_printf(out, " [%d:%d]", op->slots.first, op->slots.first + op->slots.count); break;
    case OP_RUNTIME:
        text_printf(out, " %s%s", runtime_info[op->runtime.call].name, op->runtime.text ? " " : "");
        if (op->runtime.text) text_quote(out, op->runtime.text, strlen(op->runtime.text));
        break;
    default: break;
    }
}

static void print_marks(Text *out, unsigned marks) {
    static const char *const names[] = {"fast",  "not_negative", "zeroed", "rare",    "contiguous", "grid",
                                        "array", "independent",  "hot",    "resumes", "private",    "serial"};
    for (int i = 0; i < COUNT_OF(names); i++)
        if (marks >> i & 1) text_printf(out, " !%s", names[i]);
}

static void print_region(Text *out, const Region *region, int depth, uint32_t line);

static void print_op(Text *out, const Op *op, int depth, uint32_t *line) {
    text_printf(out, "%*s", 2 * depth, "");
    print_values(out, op->results, true);
    text_printf(out, "%s%s", op->results.count ? " = " : "", op_info[op->code].name);
    print_attribute(out, op);
    if (op->args.count) text_puts(out, " ");
    print_values(out, op->args, false);
    print_marks(out, op->marks);
    EACH_REGION (inner, op) {
        if (inner->params.count) {
            text_puts(out, " (");
            print_values(out, inner->params, true);
            text_puts(out, ")");
        }
        text_puts(out, " {");
        if (op->loc && inner == op->regions[0]) text_printf(out, "  # line %u", *line = op->loc->span.line);
        print_region(out, inner, depth + 1, *line);
        text_printf(out, "%*s}", 2 * depth, "");
    }
    if (op->loc && op->loc->span.line != *line) text_printf(out, "  # line %u", *line = op->loc->span.line);
    text_puts(out, "\n");
}

static void print_region(Text *out, const Region *region, int depth, uint32_t line) {
    text_puts(out, "\n");
    EACH_OP (op, region) print_op(out, op, depth, &line);
}

void module_print(Module *module, Text *out) {
    EACH (i, module->funcs) {
        Func *fn = module->funcs.items[i];
        func_number(module, fn);
        text_printf(out, "%sfunc @%s(", i ? "\n" : "", fn->name);
        print_values(out, fn->body->params, true);
        text_puts(out, ")");
        EACH (k, fn->result_types) text_printf(out, "%s%s", k ? ", " : " -> ", type_name(fn->result_types.items[k]));
        text_puts(out, " {");
        if (fn->loc) text_printf(out, "  # line %u", fn->loc->span.line);
        print_region(out, fn->body, 1, 0);
        text_puts(out, "}\n");
    }
}

void report(Module *module, const Loc *loc, const char *format, ...) {
    if (!module->report || !loc) return;
    Text line = {.arena = module->arena};
    text_printf(&line, "%s:%u: ", loc->span.source->path, loc->span.line);
    va_list args;
    va_start(args, format);
    text_vprintf(&line, format, args);
    va_end(args);
    text_puts(&line, "\n");
    if (!strstr(text_string(module->report), line.data)) text_puts(module->report, line.data);
}
