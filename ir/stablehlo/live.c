/* Which nodes a function's results need. Each value that an `if` gives or a `while` carries lives or dies on its own.
 */
#include "ir/stablehlo/graph.h"

typedef struct {
    Arena *arena;
    NodeList pending;
} Search;

static void need(Search *search, Node *node) {
    if (node->is_live) return;
    node->is_live = true;
    PUSH(search->arena, search->pending, node);
}

static void need_all(Search *search, NodeList nodes) {
    EACH (i, nodes) need(search, nodes.items[i]);
}

static void need_position(Search *search, Node *owner, int position) {
    need(search, owner->blocks[1]->yields.items[position]);
    need(search, owner->results.items[position]);
    need(search, owner->kind == HLO_IF ? owner->blocks[0]->yields.items[position] : operand_of(owner, position));
}

static void follow(Search *search, Node *node) {
    Node *owner = node->kind == HLO_RESULT      ? operand_of(node, 0)
                  : node->kind == HLO_PARAMETER ? node->home->owner
                                                : NULL;
    if (owner && (owner->kind == HLO_IF || owner->kind == HLO_WHILE)) need_position(search, owner, node->position);
    if (node->kind == HLO_WHILE) {
        need_all(search, node->blocks[0]->yields);
        return;
    }
    need_all(search, node->operands);
    if (node->kind == HLO_IF || !node->blocks[0]) return;
    need_all(search, node->blocks[0]->yields);
    need_all(search, node->results);
}

void hlo_mark_live(Graph *g, const Block *body) {
    Search search = {.arena = g->arena};
    need_all(&search, body->yields);
    while (search.pending.count) follow(&search, search.pending.items[--search.pending.count]);
}
