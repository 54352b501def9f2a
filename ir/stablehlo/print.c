/* The text of the live nodes, in the forms that MLIR itself prints. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "ir/stablehlo/graph.h"

typedef struct {
    Text *out;
    int depth;
    int values, parameters; /* numbered so far */
} Printer;

static void put(Printer *p, const char *text) {
    text_puts(p->out, text);
}

static void put_unsigned(Printer *p, uint64_t number) {
    char digits[20];
    size_t first = sizeof digits;
    do digits[--first] = (char)('0' + number % 10);
    while (number /= 10);
    text_append(p->out, digits + first, sizeof digits - first);
}

static void put_number(Printer *p, int64_t number) {
    if (number < 0) put(p, "-");
    put_unsigned(p, number < 0 ? 0 - (uint64_t)number : (uint64_t)number);
}

static void new_line(Printer *p) {
    put(p, "\n");
    for (int i = 0; i < p->depth; i++) put(p, "  ");
}

static void put_items(Printer *p, const Dims *dims) {
    EACH (i, *dims) {
        if (i) put(p, ", ");
        put_number(p, dims->at[i]);
    }
}

static void put_dims(Printer *p, const char *before, const Dims *dims) {
    put(p, before);
    put(p, "[");
    put_items(p, dims);
    put(p, "]");
}

static void put_type(Printer *p, const Node *node) {
    put(p, "tensor<");
    EACH (i, node->shape) {
        put_number(p, node->shape.at[i]);
        put(p, "x");
    }
    put(p, node->element.is_complex ? "complex<" : node->element.is_unsigned ? "u" : "");
    put(p, node->element.type == TY_BOOL ? "i1" : type_name(node->element.type));
    put(p, node->element.is_complex ? ">>" : ">");
}

/* ---- Values */

static int count_live(NodeList nodes, int before) {
    int count = 0;
    for (int i = 0; i < before; i++) count += nodes.items[i]->is_live;
    return count;
}

static void put_value(Printer *p, const Node *node) {
    const Node *owner = node->kind == HLO_RESULT ? operand_of(node, 0) : node;
    put(p, node->kind == HLO_PARAMETER ? "%arg" : "%");
    put_number(p, owner->number);
    if (count_live(owner->results, owner->results.count) < 2) return;
    put(p, "#");
    put_number(p, count_live(owner->results, node->position));
}

static void put_parameter(Printer *p, const Node *node) {
    ((Node *)node)->number = p->parameters++;
    put_value(p, node);
    put(p, ": ");
    put_type(p, node);
}

/* Those of the nodes whose deciders are live; all of them, if there are none. */
static void put_some(Printer *p, NodeList nodes, NodeList deciders, void (*put_one)(Printer *, const Node *)) {
    bool is_first = true;
    EACH (i, nodes) {
        if (deciders.count && !deciders.items[i]->is_live) continue;
        if (!is_first) put(p, ", ");
        put_one(p, nodes.items[i]);
        is_first = false;
    }
}

static void put_all(Printer *p, NodeList nodes, void (*put_one)(Printer *, const Node *)) {
    put_some(p, nodes, (NodeList){0}, put_one);
}

static void put_signature(Printer *p, const Node *node) {
    bool has_many = count_live(node->results, node->results.count) > 1;
    put(p, " : (");
    put_all(p, node->operands, put_type);
    put(p, has_many ? ") -> (" : ") -> ");
    if (!node->results.count) put_type(p, node);
    put_some(p, node->results, node->results, put_type);
    if (has_many) put(p, ")");
}

/* ---- Constants */

static void put_real(Printer *p, const Value *value) {
    char text[40];
    if (!isfinite(value->real)) {
        text_printf(p->out, "0x%llX", (unsigned long long)const_bits(value));
        return;
    }
    snprintf(text, sizeof text, "%e", value->real);
    double back = strtod(text, NULL);
    if (value->type != TY_F16 && (value->type == TY_F32 ? (float)back : back) != value->real)
        snprintf(text, sizeof text, "%.*e", value->type == TY_F32 ? 8 : 16, value->real);
    char *comma = strchr(text, ','); /* of the host program's locale */
    if (comma) *comma = '.';
    put(p, text);
}

static void put_constant(Printer *p, const Value *value, Element element) {
    if (value->type == TY_BOOL)
        put(p, value->integer ? "true" : "false");
    else if (type_is_float(value->type))
        put_real(p, value);
    else if (element.is_unsigned)
        put_unsigned(p, const_bits(value));
    else
        put_number(p, value->integer);
}

static void put_entries(Printer *p, const Node *table, int axis, int *position) {
    put(p, "[");
    for (int64_t i = 0; i < table->shape.at[axis]; i++) {
        if (i) put(p, ", ");
        if (axis + 1 < table->shape.count)
            put_entries(p, table, axis + 1, position);
        else
            put_constant(p, table->entries.items[(*position)++], table->element);
    }
    put(p, "]");
}

static void print_constant(Printer *p, const Node *node) {
    put(p, "stablehlo.constant dense<");
    if (node->kind == HLO_TABLE)
        put_entries(p, node, 0, &(int){0});
    else if (dims_product(&node->shape))
        put_constant(p, node->constant, node->element);
    put(p, "> : ");
    put_type(p, node);
}

/* ---- Ops with blocks */

static void print_node(Printer *p, Node *node);

static void print_block(Printer *p, const Block *block, const char *ending, NodeList deciders) {
    p->depth++;
    EACH (i, block->nodes)
        if (block->nodes.items[i]->is_live) print_node(p, block->nodes.items[i]);
    new_line(p);
    put(p, ending);
    if (block->yields.count) {
        put(p, " ");
        put_some(p, block->yields, deciders, put_value);
        put(p, " : ");
        put_some(p, block->yields, deciders, put_type);
    }
    p->depth--;
    new_line(p);
    put(p, "}");
}

static void print_inner(Printer *p, const Block *block, NodeList deciders) {
    print_block(p, block, "stablehlo.return", deciders);
}

/* The end of an op in MLIR's generic form. */
static void print_combiner(Printer *p, const Node *node) {
    put(p, "}> ({");
    new_line(p);
    put(p, "^bb0(");
    put_all(p, node->blocks[0]->params, put_parameter);
    put(p, "):");
    print_inner(p, node->blocks[0], (NodeList){0});
    put(p, ")");
    put_signature(p, node);
}

static void start_generic(Printer *p, const Node *node, const char *name) {
    put(p, "\"stablehlo.");
    put(p, name);
    put(p, "\"(");
    put_all(p, node->operands, put_value);
    put(p, ") ");
}

static void print_if(Printer *p, const Node *node) {
    start_generic(p, node, "if");
    put(p, "({");
    print_inner(p, node->blocks[0], node->results);
    put(p, ", {");
    print_inner(p, node->blocks[1], node->results);
    put(p, ")");
    put_signature(p, node);
}

static void put_carried(Printer *p, const Node *parameter) {
    const Node *loop = parameter->home->owner;
    for (int i = 0; i < 2; i++) loop->blocks[i]->params.items[parameter->position]->number = p->parameters;
    p->parameters++;
    put_value(p, parameter);
    put(p, " = ");
    put_value(p, operand_of(loop, parameter->position));
}

static void print_while(Printer *p, const Node *node) {
    put(p, "stablehlo.while(");
    put_some(p, node->blocks[0]->params, node->results, put_carried);
    put(p, ") : ");
    put_some(p, node->results, node->results, put_type);
    new_line(p);
    put(p, "cond {");
    print_inner(p, node->blocks[0], (NodeList){0});
    put(p, " do {");
    print_inner(p, node->blocks[1], node->results);
}

/* The one op that a combiner applies to its two parameters, or NULL. */
static const char *applied_by(const Block *combiner) {
    const Node *op = combiner->yields.items[0];
    bool is_plain = combiner->params.count == 2 && op->kind == HLO_ELEMENTWISE && op->operands.count == 2;
    return is_plain && operand_of(op, 0) == combiner->params.items[0] && operand_of(op, 1) == combiner->params.items[1]
               ? op->name
               : NULL;
}

static void print_reduce(Printer *p, const Node *node) {
    const Block *combiner = node->blocks[0];
    const char *applied = applied_by(combiner);
    int count = node->results.count;
    put(p, "stablehlo.reduce");
    for (int i = 0; i < count; i++) {
        put(p, i ? ", (" : "(");
        put_value(p, operand_of(node, i));
        put(p, " init: ");
        put_value(p, operand_of(node, count + i));
        put(p, ")");
    }
    if (applied) put(p, " applies ");
    if (applied) put(p, applied);
    put_dims(p, " across dimensions = ", &node->attributes[0]);
    put_signature(p, node);
    if (applied) return;
    new_line(p);
    put(p, " reducer");
    for (int i = 0; i < count; i++) {
        put(p, "(");
        put_all(p, NODES(combiner->params.items[i], combiner->params.items[count + i]), put_parameter);
        put(p, ") ");
    }
    put(p, "{");
    print_inner(p, combiner, (NodeList){0});
}

static void print_prefix(Printer *p, const Node *node) {
    const Dims *shape = &operand_of(node, 0)->shape;
    int axis = (int)node->attributes[0].at[0];
    Dims window = dims_filled(shape->count, 1);
    window.at[axis] = shape->at[axis];
    start_generic(p, node, "reduce_window");
    put(p, "<{padding = dense<[");
    EACH (i, window) put_dims(p, i ? ", " : "", &DIMS(window.at[i] - 1, 0));
    put(p, "]> : tensor<");
    put_number(p, window.count);
    put(p, "x2xi64>, window_dimensions = array<i64: ");
    put_items(p, &window);
    put(p, ">");
    print_combiner(p, node);
}

static void print_sort(Printer *p, const Node *node) {
    start_generic(p, node, "sort");
    put(p, "<{dimension = ");
    put_number(p, node->attributes[0].at[0]);
    put(p, " : i64, is_stable = true");
    print_combiner(p, node);
}

/* ---- Gathers and scatters. What is moved has the axes of the indices, and then the window's that are longer than 1.
 */

static void put_field(Printer *p, const char *name, const Dims *dims) {
    if (!dims->count) return;
    put_dims(p, name, dims);
    put(p, ", ");
}

static void put_dimension_numbers(Printer *p, const Node *node, const char *const names[3]) {
    const Dims *indexed = &node->attributes[0], *lengths = &node->attributes[1];
    int index_rank = operand_of(node, 1)->shape.count - (indexed->count > 1);
    Dims window = {0}, collapsed = {0};
    EACH (i, *lengths) {
        if (lengths->at[i] == 1) collapsed.at[collapsed.count++] = i;
        if (lengths->at[i] != 1) window.at[window.count] = index_rank + window.count;
        window.count += lengths->at[i] != 1;
    }
    put_field(p, names[0], &window);
    put_field(p, names[1], &collapsed);
    put_field(p, names[2], indexed);
    put(p, "index_vector_dim = ");
    put_number(p, index_rank);
    put(p, ">");
}

static void print_gather(Printer *p, const Node *node) {
    start_generic(p, node, "gather");
    put(p, "<{dimension_numbers = #stablehlo.gather<");
    put_dimension_numbers(p, node, (const char *[]){"offset_dims = ", "collapsed_slice_dims = ", "start_index_map = "});
    put(p, ", slice_sizes = array<i64: ");
    put_items(p, &node->attributes[1]);
    put(p, ">}>");
    put_signature(p, node);
}

static void print_scatter(Printer *p, const Node *node) {
    start_generic(p, node, "scatter");
    put(p, "<{scatter_dimension_numbers = #stablehlo.scatter<");
    put_dimension_numbers(
        p, node,
        (const char *[]){"update_window_dims = ", "inserted_window_dims = ", "scatter_dims_to_operand_dims = "});
    print_combiner(p, node);
}

/* ---- The other ops */

static void start_op(Printer *p, const Node *node, const char *name) {
    put(p, name);
    put(p, " ");
    put_all(p, node->operands, put_value);
}

static void print_elementwise(Printer *p, const Node *node) {
    start_op(p, node, node->name);
    if (!same_element(node->element, operand_of(node, 0)->element) && !streq(node->name, "stablehlo.complex")) {
        put_signature(p, node);
        return;
    }
    put(p, " : ");
    put_type(p, node);
    if (strncmp(node->name, "chlo.", strlen("chlo.")) != 0) return;
    put(p, " -> ");
    put_type(p, node);
}

static void print_compare(Printer *p, const Node *node) {
    Element element = operand_of(node, 0)->element;
    put(p, "stablehlo.compare ");
    put(p, node->name);
    start_op(p, node, ",");
    put(p, type_is_float(element.type)                      ? ", FLOAT"
           : element.is_unsigned || element.type == TY_BOOL ? ", UNSIGNED"
                                                            : ", SIGNED");
    put_signature(p, node);
}

static void print_slice(Printer *p, const Node *node) {
    start_op(p, node, "stablehlo.slice");
    EACH (i, node->shape) {
        int64_t start = node->attributes[0].at[i], step = node->shape.at[i] > 1 ? node->attributes[1].at[i] : 1;
        put(p, i ? ", " : " [");
        put_number(p, start);
        put(p, ":");
        put_number(p, start + (node->shape.at[i] - 1) * step + 1);
        if (step != 1) put(p, ":");
        if (step != 1) put_number(p, step);
    }
    put(p, "]");
    put_signature(p, node);
}

static void print_pad(Printer *p, const Node *node) {
    Dims high = node->shape, interior = node->attributes[1];
    EACH (i, high) {
        high.at[i] -= node->attributes[0].at[i] + (operand_of(node, 0)->shape.at[i] - 1) * interior.at[i] + 1;
        interior.at[i]--;
    }
    start_op(p, node, "stablehlo.pad");
    put_dims(p, ", low = ", &node->attributes[0]);
    put_dims(p, ", high = ", &high);
    put_dims(p, ", interior = ", &interior);
    put_signature(p, node);
}

static void print_dot(Printer *p, const Node *node) {
    start_op(p, node, "stablehlo.dot_general");
    for (int i = node->attributes[0].count ? 0 : 2; i < 4; i += 2) {
        put_dims(p, i ? ", contracting_dims = " : ", batching_dims = ", &node->attributes[i]);
        put_dims(p, " x ", &node->attributes[i + 1]);
    }
    put_signature(p, node);
}

static void print_typed(Printer *p, NodeList types) {
    put(p, " : ");
    put_all(p, types, put_type);
}

static void print_move(Printer *p, Node *node) {
    static const char *const names[] = {
        [HLO_BROADCAST] = "stablehlo.broadcast_in_dim",
        [HLO_RESHAPE] = "stablehlo.reshape",
        [HLO_TRANSPOSE] = "stablehlo.transpose",
        [HLO_REVERSE] = "stablehlo.reverse",
        [HLO_CONCATENATE] = "stablehlo.concatenate",
        [HLO_DYNAMIC_SLICE] = "stablehlo.dynamic_slice",
        [HLO_UPDATE_SLICE] = "stablehlo.dynamic_update_slice",
    };
    start_op(p, node, names[node->kind]);
    if (node->kind == HLO_CONCATENATE) {
        put(p, ", dim = ");
        put_items(p, &node->attributes[0]);
    } else if (node->kind == HLO_DYNAMIC_SLICE) {
        put_dims(p, ", sizes = ", &node->shape);
    } else if (node->attribute_count) {
        put_dims(p, ", dims = ", &node->attributes[0]);
    }
    if (node->kind == HLO_REVERSE)
        print_typed(p, NODES(node));
    else
        put_signature(p, node);
}

static void print_node(Printer *p, Node *node) {
    int results = count_live(node->results, node->results.count);
    new_line(p);
    put(p, "%");
    put_number(p, node->number = p->values++);
    if (results > 1) put(p, ":");
    if (results > 1) put_number(p, results);
    put(p, " = ");
    switch (node->kind) {
    case HLO_SPLAT:
    case HLO_TABLE: print_constant(p, node); break;
    case HLO_IOTA:
        put(p, "stablehlo.iota dim = ");
        put_items(p, &node->attributes[0]);
        print_typed(p, NODES(node));
        break;
    case HLO_ELEMENTWISE: print_elementwise(p, node); break;
    case HLO_COMPARE: print_compare(p, node); break;
    case HLO_SELECT:
        start_op(p, node, "stablehlo.select");
        print_typed(p, NODES(operand_of(node, 0), node));
        break;
    case HLO_SLICE: print_slice(p, node); break;
    case HLO_PAD: print_pad(p, node); break;
    case HLO_GATHER: print_gather(p, node); break;
    case HLO_SCATTER: print_scatter(p, node); break;
    case HLO_DOT: print_dot(p, node); break;
    case HLO_REDUCE: print_reduce(p, node); break;
    case HLO_PREFIX: print_prefix(p, node); break;
    case HLO_SORT: print_sort(p, node); break;
    case HLO_IF: print_if(p, node); break;
    case HLO_WHILE: print_while(p, node); break;
    default: print_move(p, node);
    }
}

/* A name that is not plain ASCII needs quotes. */
static void put_symbol(Printer *p, const char *name) {
    bool is_plain = !name[strspn(name, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_")];
    put(p, is_plain ? "@jit_" : "@\"jit_");
    put(p, name);
    if (!is_plain) put(p, "\"");
}

void hlo_print(const Block *body, const char *name, Text *out) {
    Printer p = {.out = out, .depth = 1};
    put(&p, "module ");
    put_symbol(&p, name);
    put(&p, " {\n  func.func public @main(");
    put_all(&p, body->params, put_parameter);
    put(&p, body->yields.count > 1 ? ") -> (" : body->yields.count ? ") -> " : "");
    put_all(&p, body->yields, put_type);
    put(&p, body->yields.count == 1 ? " {" : ") {");
    print_block(&p, body, "return", (NodeList){0});
    put(&p, "\n}\n");
}
