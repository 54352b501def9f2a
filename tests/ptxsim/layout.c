/* Orders a function's basic blocks for reconvergence.
 *
 * warp.c always runs the lanes at the lowest address. In a weak topological order (Bourdoncle, "Efficient chaotic
 * iteration strategies with widenings", 1993) a join comes after all that leads to it and a loop is contiguous, so
 * lanes wait for each other at every join and after every loop. Back edges are sent through one latch at the loop's
 * end, where lanes wait for the rest of the iteration. Unlike post-dominators, this is not spoilt by early exits. */
#include "program.h"

#define FINISHED UINT32_MAX

typedef struct Node {
    uint32_t begin, end;      /* its instructions; none for a latch */
    struct Node **successors; /* the branch targets, then the next block if control can fall through */
    uint32_t successor_count;
    bool falls_through;
    uint32_t visit, rank; /* the rank falls along the order */
    uint32_t address;
    struct Node *latch, *below, *next; /* `below` links the search's stack, and `next` the order */
} Node;

typedef struct {
    Arena *scratch;
    Node *stack, *first;
    uint32_t visits, placed;
} Search;

static bool has_targets(const Instr *instr) {
    return instr->kind == KIND_BRANCH || instr->kind == KIND_SWITCH;
}

static bool ends_block(const Instr *instr) {
    return has_targets(instr) || instr->kind == KIND_RETURN || instr->kind == KIND_EXIT;
}

/* Returns, for each instruction, the block that it begins or NULL. */
static Node **find_leaders(const Function *function, Arena *scratch) {
    Node **leaders = NEW(scratch, Node *, function->code_count + 1);
    leaders[0] = NEW(scratch, Node, 1);
    for (uint32_t i = 0; i < function->code_count; i++) {
        const Instr *instr = &function->code[i];
        if (ends_block(instr)) leaders[i + 1] = NEW(scratch, Node, 1);
        for (uint32_t k = 0; has_targets(instr) && k < instr->count; k++)
            leaders[instr->targets[k]] = NEW(scratch, Node, 1);
    }
    return leaders;
}

/* Returns the entry block. The code ends with an unguarded return, so nothing falls off its end. */
static Node *build_graph(const Function *function, Arena *scratch) {
    Node **leaders = find_leaders(function, scratch);
    for (uint32_t begin = 0, end = 1; begin < function->code_count; begin = end++) {
        while (!leaders[end]) end++;
        Node *node = leaders[begin];
        const Instr *last = &function->code[end - 1];
        *node = (Node){.begin = begin, .end = end, .falls_through = !ends_block(last) || last->guard};
        for (uint32_t k = 0; has_targets(last) && k < last->count; k++)
            *PUSH(scratch, node->successors, node->successor_count) = leaders[last->targets[k]];
        if (node->falls_through) *PUSH(scratch, node->successors, node->successor_count) = leaders[end];
    }
    return leaders[0];
}

static void place_first(Search *search, Node *node) {
    node->rank = search->placed++;
    node->next = search->first;
    search->first = node;
}

static uint32_t visit(Search *search, Node *node);

/* Orders the body of a loop, whose blocks are on the stack, as a graph of its own without the header. */
static void place_loop_body(Search *search, Node *header) {
    for (; search->stack != header; search->stack = search->stack->below) search->stack->visit = 0;
    Node *latch = header->latch = NEW(search->scratch, Node, 1);
    latch->falls_through = true;
    *PUSH(search->scratch, latch->successors, latch->successor_count) = header;
    place_first(search, latch);
    for (uint32_t i = 0; i < header->successor_count; i++)
        if (!header->successors[i]->visit) visit(search, header->successors[i]);
}

/* Tarjan's search for strongly connected components. Returns the earliest visit that `node` leads back to. */
static uint32_t visit(Search *search, Node *node) {
    node->below = search->stack;
    search->stack = node;
    node->visit = ++search->visits;
    uint32_t earliest = FINISHED;
    for (uint32_t i = 0; i < node->successor_count; i++) {
        Node *successor = node->successors[i];
        uint32_t reached = successor->visit ? successor->visit : visit(search, successor);
        if (reached < earliest) earliest = reached;
    }
    if (earliest < node->visit) return earliest;
    bool is_header = earliest == node->visit;
    node->visit = FINISHED;
    if (is_header) place_loop_body(search, node);
    search->stack = node->below;
    place_first(search, node);
    return FINISHED;
}

static const Node *destination(const Node *from, uint32_t index) {
    const Node *to = from->successors[index];
    return to->rank >= from->rank && from != to->latch ? to->latch : to;
}

static bool needs_jump(const Node *node) {
    return node->falls_through && destination(node, node->successor_count - 1) != node->next;
}

static uint32_t *target_addresses(Arena *arena, const Node *node, uint32_t first, uint32_t count) {
    uint32_t *targets = NEW(arena, uint32_t, count);
    for (uint32_t i = 0; i < count; i++) targets[i] = destination(node, first + i)->address;
    return targets;
}

static void emit_block(Arena *arena, Instr *code, const Instr *original, const Node *node) {
    Instr *out = code + node->address;
    for (uint32_t i = node->begin; i < node->end; i++, out++) {
        *out = original[i];
        if (has_targets(out)) out->targets = target_addresses(arena, node, 0, out->count);
    }
    if (!needs_jump(node)) return;
    *out = (Instr){.kind = KIND_BRANCH, .count = 1};
    out->targets = target_addresses(arena, node, node->successor_count - 1, 1);
}

void lay_out(Function *function, Arena *scratch) {
    Search search = {.scratch = scratch};
    visit(&search, build_graph(function, scratch));
    uint32_t count = 0;
    for (Node *node = search.first; node; node = node->next) {
        node->address = count;
        count += node->end - node->begin + needs_jump(node);
    }
    Arena *arena = &function->module->arena;
    Instr *code = NEW(arena, Instr, count);
    for (const Node *node = search.first; node; node = node->next) emit_block(arena, code, function->code, node);
    function->code = code;
    function->code_count = count;
}
