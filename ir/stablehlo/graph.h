/* A StableHLO function in the making. Nodes are pure, so asking for one may give an older or a simpler one. */
#ifndef AKC_IR_STABLEHLO_GRAPH_H
#define AKC_IR_STABLEHLO_GRAPH_H

#include "ir/ir.h"

enum { MOST_DIMS = 16, MOST_ATTRIBUTES = 4 };

/* A shape, or a list of axes or of positions. */
typedef struct {
    int count;
    int64_t at[MOST_DIMS];
} Dims;

typedef struct {
    Type type;
    bool is_unsigned, is_complex;
} Element;

/* The comments list each kind's attributes. */
typedef enum {
    HLO_PARAMETER,
    HLO_RESULT, /* of its operand, which has blocks */
    HLO_SPLAT,  /* a constant whose elements are all alike */
    HLO_TABLE,  /* any other constant */
    HLO_IOTA,   /* the axis */
    HLO_ELEMENTWISE,
    HLO_COMPARE,
    HLO_SELECT,
    HLO_BROADCAST,     /* where the operand's axes go */
    HLO_RESHAPE,       /**/
    HLO_TRANSPOSE,     /* where the result's axes come from */
    HLO_REVERSE,       /* the axes */
    HLO_SLICE,         /* starts, steps */
    HLO_PAD,           /* starts, steps */
    HLO_CONCATENATE,   /* the axis */
    HLO_DYNAMIC_SLICE, /**/
    HLO_UPDATE_SLICE,  /**/
    HLO_GATHER,        /* the operand's axes that are indexed; the window's length along each of its axes */
    HLO_SCATTER,       /* the same */
    HLO_DOT,           /* the left's batch axes, the right's; the left's contracted axes, the right's */
    HLO_REDUCE,        /* the axes */
    HLO_PREFIX,        /* the axis: a reduce_window over all that comes before each element, and itself */
    HLO_SORT,          /* the axis */
    HLO_IF,
    HLO_WHILE,
} NodeKind;

typedef struct Node Node;
typedef struct Block Block;
typedef VEC(Node *) NodeList;

struct Node {
    NodeKind kind;
    const char *name; /* of an elementwise op, or of a comparison's direction */
    Element element;
    Dims shape;
    NodeList operands, results;
    const Dims *attributes;
    int attribute_count;
    Value *constant;   /* of a splat */
    ValueList entries; /* of a table */
    Block *home, *blocks[2];
    int position; /* of a parameter or a result */
    bool is_live;
    int number; /* in the text */
};

struct Block {
    Block *parent;
    Block *root; /* the nearest that cannot use values from around it */
    Node *owner;
    NodeList params, nodes, yields;
    bool is_open;
};

typedef struct {
    Module *module;
    Arena *arena;
    Block *block;
    Map known;
    const Loc *loc; /* for errors */
} Graph;

#define NODES(...) ((NodeList){(Node *[]){__VA_ARGS__}, sizeof((Node *[]){__VA_ARGS__}) / sizeof(Node *), 0})
#define DIMS(...) ((Dims){sizeof((int64_t[]){__VA_ARGS__}) / sizeof(int64_t), {__VA_ARGS__}})

static inline Node *operand_of(const Node *node, int index) {
    return node->operands.items[index];
}
static inline bool same_element(Element a, Element b) {
    return a.type == b.type && a.is_unsigned == b.is_unsigned && a.is_complex == b.is_complex;
}

/* ---- graph.c */

/* Raises "StableHLO cannot express `what`". The hint may be NULL. */
_Noreturn void hlo_refuse(const Graph *g, const char *what, const char *hint);

void dims_push(const Graph *g, Dims *dims, int64_t value);
int64_t dims_product(const Dims *dims);
bool dims_equal(const Dims *a, const Dims *b);
/* The position of a value, or -1. */
int dims_find(const Dims *dims, int64_t value);
Dims dims_filled(int count, int64_t value);

/* Starts a block inside the current one, and enters it. */
Block *hlo_open(Graph *g, bool is_isolated);
void hlo_enter(Graph *g, Block *block);
void hlo_leave(Graph *g);
Node *hlo_parameter(Graph *g, Element element, const Dims *shape);
/* Adds a copy of a node exactly as given, unless there is one like it already. */
Node *hlo_add(Graph *g, const Node *model);
Node *hlo_add_result(Graph *g, Node *owner, Element element, const Dims *shape);

Node *hlo_splat(Graph *g, Value *constant, Element element, const Dims *shape);
Node *hlo_zeros(Graph *g, Element element, const Dims *shape);
Node *hlo_table(Graph *g, ValueList entries, Element element, const Dims *shape);
Node *hlo_iota(Graph *g, Element element, const Dims *shape, int axis);
/* `name` includes its dialect. */
Node *hlo_elementwise(Graph *g, const char *name, Element element, NodeList operands);
Node *hlo_convert(Graph *g, Node *x, Element element);
/* The same bits as another type of that width. */
Node *hlo_reinterpret(Graph *g, Node *x, Element element);
Node *hlo_compare(Graph *g, const char *direction, Node *x, Node *y);
Node *hlo_select(Graph *g, Node *condition, Node *then, Node *otherwise);

/* ---- moves.c: the ops that only move elements. */

Node *hlo_broadcast(Graph *g, Node *x, const Dims *shape, const Dims *places);
Node *hlo_reshape(Graph *g, Node *x, const Dims *shape);
Node *hlo_transpose(Graph *g, Node *x, const Dims *sources);
Node *hlo_reverse(Graph *g, Node *x, const Dims *axes);
Node *hlo_slice(Graph *g, Node *x, const Dims *starts, const Dims *steps, const Dims *shape);
Node *hlo_concatenate(Graph *g, NodeList parts, int axis);
/* `whole`, with the slice that has these starts and steps replaced. */
Node *hlo_replace(Graph *g, Node *whole, Node *part, const Dims *starts, const Dims *steps);

/* ---- live.c, print.c */

/* Marks what a function's results need. */
void hlo_mark_live(Graph *g, const Block *body);
void hlo_print(const Block *body, const char *name, Text *out);

#endif
