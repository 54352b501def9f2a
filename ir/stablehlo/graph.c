/* Blocks, the sharing of equal nodes, constants and elementwise ops. */
#include "ir/stablehlo/graph.h"

void hlo_refuse(const Graph *g, const char *what, const char *hint) {
    Context *cx = g->module->cx;
    diag_error(cx, g->loc ? *g->loc : (Loc){0}, NULL, "StableHLO cannot express %s", what);
    if (hint) diag_hint(cx, "%s", hint);
    diag_raise(cx);
}

void dims_push(const Graph *g, Dims *dims, int64_t value) {
    if (dims->count == MOST_DIMS) hlo_refuse(g, "an operation over this many axes", "reshape some of them into one");
    dims->at[dims->count++] = value;
}

int64_t dims_product(const Dims *dims) {
    int64_t product = 1;
    EACH (i, *dims) product *= dims->at[i];
    return product;
}

bool dims_equal(const Dims *a, const Dims *b) {
    return a->count == b->count && memcmp(a->at, b->at, (size_t)a->count * sizeof a->at[0]) == 0;
}

int dims_find(const Dims *dims, int64_t value) {
    EACH (i, *dims)
        if (dims->at[i] == value) return i;
    return -1;
}

Dims dims_filled(int count, int64_t value) {
    Dims dims = {.count = count};
    EACH (i, dims) dims.at[i] = value;
    return dims;
}

Block *hlo_open(Graph *g, bool is_isolated) {
    Block *block = NEW(g->arena, Block);
    block->parent = g->block;
    block->root = is_isolated ? block : g->block->root;
    hlo_enter(g, block);
    return block;
}

void hlo_enter(Graph *g, Block *block) {
    block->is_open = true;
    g->block = block;
}

void hlo_leave(Graph *g) {
    g->block->is_open = false;
    g->block = g->block->parent;
}

Node *hlo_parameter(Graph *g, Element element, const Dims *shape) {
    Node *node = NEW(g->arena, Node);
    *node = (Node){HLO_PARAMETER, .element = element, .shape = *shape, .home = g->block,
                   .position = g->block->params.count};
    PUSH(g->arena, g->block->params, node);
    return node;
}

enum { MOST_SHARED_OPERANDS = 2 + MOST_DIMS };

static int add_to_key(int64_t *key, int length, const Dims *dims) {
    key[length++] = dims->count;
    EACH (i, *dims) key[length++] = dims->at[i];
    return length;
}

/* Where a node like this one is kept; NULL for the kinds that are not shared. */
static Node **slot_for(Graph *g, const Node *node) {
    if (node->blocks[0] || node->entries.count || node->operands.count > MOST_SHARED_OPERANDS) return NULL;
    int64_t key[2 + MOST_SHARED_OPERANDS + (1 + MOST_ATTRIBUTES) * (1 + MOST_DIMS)];
    Element element = node->element;
    key[0] = node->kind | element.type << 8 | element.is_unsigned << 16 | element.is_complex << 17;
    key[1] = node->name ? (intptr_t)intern(g->module->cx, node->name) : (intptr_t)node->constant;
    int length = add_to_key(key, 2, &node->shape);
    for (int i = 0; i < node->attribute_count; i++) length = add_to_key(key, length, &node->attributes[i]);
    EACH (i, node->operands) key[length++] = (intptr_t)operand_of(node, i);
    return (Node **)map_slot(&g->known, key, (size_t)length * sizeof key[0]);
}

Node *hlo_add(Graph *g, const Node *model) {
    Node **slot = slot_for(g, model);
    if (slot && *slot && (*slot)->home->is_open && (*slot)->home->root == g->block->root) return *slot;
    Node *node = arena_copy(g->arena, model, sizeof *model);
    node->operands = (NodeList){0};
    EACH (i, model->operands) {
        if (operand_of(model, i)->home->root != g->block->root)
            hlo_refuse(g, "a reduction whose operation uses other values", NULL);
        PUSH(g->arena, node->operands, operand_of(model, i));
    }
    if (node->attribute_count)
        node->attributes = arena_copy(g->arena, model->attributes, (size_t)model->attribute_count * sizeof(Dims));
    for (int i = 0; i < 2 && node->blocks[i]; i++) node->blocks[i]->owner = node;
    node->home = g->block;
    PUSH(g->arena, g->block->nodes, node);
    if (slot && !(*slot && (*slot)->home->is_open)) *slot = node;
    return node;
}

Node *hlo_add_result(Graph *g, Node *owner, Element element, const Dims *shape) {
    Node *node = NEW(g->arena, Node);
    *node =
        (Node){HLO_RESULT, .element = element, .shape = *shape, .home = owner->home, .position = owner->results.count};
    PUSH(g->arena, node->operands, owner);
    PUSH(g->arena, owner->results, node);
    return node;
}

Node *hlo_splat(Graph *g, Value *constant, Element element, const Dims *shape) {
    return hlo_add(g, &(Node){HLO_SPLAT, .element = element, .shape = *shape, .constant = constant});
}

Node *hlo_zeros(Graph *g, Element element, const Dims *shape) {
    return hlo_splat(g, const_blank(g->module, element.type), element, shape);
}

Node *hlo_table(Graph *g, ValueList entries, Element element, const Dims *shape) {
    EACH (i, entries)
        if (entries.items[i] != entries.items[0])
            return hlo_add(g, &(Node){HLO_TABLE, .element = element, .shape = *shape, .entries = entries});
    return entries.count ? hlo_splat(g, entries.items[0], element, shape) : hlo_zeros(g, element, shape);
}

Node *hlo_iota(Graph *g, Element element, const Dims *shape, int axis) {
    return hlo_add(
        g, &(Node){HLO_IOTA, .element = element, .shape = *shape, .attributes = &DIMS(axis), .attribute_count = 1});
}

Node *hlo_elementwise(Graph *g, const char *name, Element element, NodeList operands) {
    return hlo_add(g, &(Node){HLO_ELEMENTWISE, name, element, operands.items[0]->shape, .operands = operands});
}

static const char convert[] = "stablehlo.convert";

static bool counts_exactly(Element element, int64_t extent) {
    return element.type != TY_BOOL && extent <= (element.type == TY_I8           ? 1 << 7
                                                 : type_bytes(element.type) == 2 ? 1 << 11
                                                                                 : 1 << 24);
}

Node *hlo_convert(Graph *g, Node *x, Element element) {
    if (same_element(x->element, element)) return x;
    if (x->kind == HLO_IOTA) {
        int axis = (int)x->attributes[0].at[0];
        if (counts_exactly(element, x->shape.at[axis]) && counts_exactly(x->element, x->shape.at[axis]))
            return hlo_iota(g, element, &x->shape, axis);
    }
    bool keeps_bits = x->element.type == element.type;
    if (keeps_bits && x->kind == HLO_SPLAT) return hlo_splat(g, x->constant, element, &x->shape);
    if (keeps_bits && x->kind == HLO_TABLE) return hlo_table(g, x->entries, element, &x->shape);
    if (x->kind == HLO_ELEMENTWISE && x->name == convert && type_is_int(x->element.type)) {
        Node *source = operand_of(x, 0);
        bool cuts = type_is_int(element.type) && element.type <= x->element.type && source->element.type <= TY_I64;
        if (cuts || source->element.type == TY_BOOL) return hlo_convert(g, source, element);
    }
    return hlo_elementwise(g, convert, element, NODES(x));
}

Node *hlo_reinterpret(Graph *g, Node *x, Element element) {
    static const char bitcast[] = "stablehlo.bitcast_convert";
    if (x->kind == HLO_ELEMENTWISE && x->name == bitcast) x = operand_of(x, 0);
    if (x->element.type == element.type || x->element.type == TY_BOOL || element.type == TY_BOOL)
        return hlo_convert(g, x, element);
    return hlo_elementwise(g, bitcast, element, NODES(x));
}

Node *hlo_compare(Graph *g, const char *direction, Node *x, Node *y) {
    return hlo_add(g, &(Node){HLO_COMPARE, direction, {.type = TY_BOOL}, x->shape, .operands = NODES(x, y)});
}

Node *hlo_select(Graph *g, Node *condition, Node *then, Node *otherwise) {
    if (then == otherwise) return then;
    return hlo_add(
        g, &(Node){HLO_SELECT, NULL, then->element, then->shape, .operands = NODES(condition, then, otherwise)});
}
