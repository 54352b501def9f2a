/* Cuts the top level of a file down to what some of its names depend on: a backward slice.
 *
 * Statements are numbered in order. Each variable is needed up to some number: to the statement that reads it, or to
 * the end if a function does. A statement is kept if it binds or changes a variable that is still needed after it. What
 * it reads is then needed too, as are the `if` and the loops around it. */
#include <limits.h>

#include "frontend/entry/entry.h"

typedef struct Node {
    const Stmt *stmt;
    struct Node *parent;
    const struct Node *leader; /* the loop or `try` that this statement steers, and is kept with */
    int end;                   /* the number after those of the statements inside it */
    Effects effects;
    bool is_kept;
} Node;

typedef struct {
    int value_until, contents_until;
    bool has_contents; /* it may hold an array or a list */
} Need;

typedef struct {
    Survey *survey;
    VEC(Node *) nodes;
    Map needs;
    bool grew;
} Slicer;

static Need *need_of(Slicer *slicer, Name name) {
    Need **need = (Need **)map_slot(&slicer->needs, (const void *)&name, sizeof name);
    if (!*need) *need = NEW(slicer->needs.arena, Need);
    return *need;
}

static bool is_loop(const Stmt *stmt) {
    return stmt->kind == STMT_FOR || stmt->kind == STMT_WHILE;
}

static bool is_import(const Stmt *stmt) {
    return stmt->kind == STMT_IMPORT || stmt->kind == STMT_IMPORT_FROM;
}

/* ---- Variables that hold only numbers and the like cannot be changed by passing them around. */

static bool is_plain_value(Slicer *slicer, const Expr *expr) {
    switch (expr->kind) {
    case EXPR_NONE:
    case EXPR_BOOL:
    case EXPR_INT:
    case EXPR_FLOAT:
    case EXPR_IMAGINARY:
    case EXPR_STRING:
    case EXPR_FSTRING:
    case EXPR_LAMBDA: return true;
    case EXPR_NAME: return !need_of(slicer, expr->name)->has_contents;
    case EXPR_UNARY: return is_plain_value(slicer, expr->unary.operand);
    case EXPR_BINARY: return is_plain_value(slicer, expr->binary.left) && is_plain_value(slicer, expr->binary.right);
    case EXPR_SUBSCRIPT: return is_plain_value(slicer, expr->subscript.object);
    case EXPR_ATTRIBUTE:
        return is_one_of(expr->attribute.name, "shape size ndim dtype") ||
               is_plain_value(slicer, expr->attribute.object);
    case EXPR_TUPLE:
        EACH (i, expr->items)
            if (!is_plain_value(slicer, expr->items.items[i])) return false;
        return true;
    case EXPR_CALL: {
        Name root = root_name(expr);
        return root && (is_one_of(root, "int float complex bool len round range math") ||
                        is_one_of(last_name(expr->call.callee), "jit njit"));
    }
    default: return false;
    }
}

static bool binds_plain_value(Slicer *slicer, const Stmt *stmt, Name name) {
    switch (stmt->kind) {
    case STMT_DEF:
    case STMT_CLASS: return true;
    case STMT_IMPORT:
    case STMT_IMPORT_FROM: return !names_contain(slicer->survey->from_siblings, name);
    case STMT_ASSIGN: return is_plain_value(slicer, stmt->assign.value);
    case STMT_ANN_ASSIGN: return is_plain_value(slicer, stmt->ann_assign.value);
    case STMT_AUG_ASSIGN: return is_plain_value(slicer, stmt->aug_assign.value);
    case STMT_FOR: return is_plain_value(slicer, stmt->loop.iterable);
    default: return false;
    }
}

/* ---- Numbering */

static const Node *find_leader(const Node *node) {
    StmtKind kind = node->stmt->kind;
    bool steers_loop = kind == STMT_BREAK || kind == STMT_CONTINUE,
         steers_try = kind == STMT_RAISE || is_import(node->stmt);
    for (const Node *outer = node->parent; outer; outer = outer->parent)
        if ((steers_loop && is_loop(outer->stmt)) || (steers_try && outer->stmt->kind == STMT_TRY)) return outer;
    return NULL;
}

static void add_nodes(Slicer *slicer, StmtList body, Node *parent) {
    Specialiser *s = slicer->survey->s;
    EACH (i, body) {
        const Stmt *stmt = body.items[i];
        Node *node = NEW(s->arena, Node);
        *node = (Node){.stmt = stmt, .parent = parent, .effects = effects_of_statement(slicer->survey, stmt)};
        node->leader = find_leader(node);
        PUSH(s->arena, slicer->nodes, node);
        EACH (k, node->effects.binds) {
            Name name = node->effects.binds.items[k];
            if (!binds_plain_value(slicer, stmt, name)) need_of(slicer, name)->has_contents = true;
        }
        BlockList blocks = blocks_of(s, stmt);
        EACH (k, blocks) add_nodes(slicer, blocks.items[k], node);
        node->end = slicer->nodes.count;
    }
}

/* ---- Slicing */

static void extend(Slicer *slicer, int *until, int number) {
    if (*until >= number) return;
    *until = number;
    slicer->grew = true;
}

static void need(Slicer *slicer, Name name, int until) {
    Need *need = need_of(slicer, name);
    extend(slicer, &need->value_until, until);
    if (need->has_contents) extend(slicer, &need->contents_until, until);
}

/* A loop's own variable owes nothing to the statements before the loop; any other may come from a later iteration. */
static void need_for_read(Slicer *slicer, const Node *node, int number, Name name) {
    int until = is_loop(node->stmt) ? node->end : number;
    for (const Node *outer = node->parent; outer; outer = outer->parent) {
        if (outer->stmt->kind == STMT_FOR && names_contain(outer->effects.binds, name)) return;
        if (is_loop(outer->stmt)) until = outer->end;
    }
    need(slicer, name, until);
}

static void keep(Slicer *slicer, Node *node) {
    for (; node && !node->is_kept; node = node->parent) node->is_kept = slicer->grew = true;
}

static void need_inputs(Slicer *slicer, const Node *node, int number) {
    const Effects *effects = &node->effects;
    EACH (i, effects->reads) need_for_read(slicer, node, number, effects->reads.items[i]);
    EACH (i, effects->deferred) need(slicer, effects->deferred.items[i], INT_MAX);
    Name random_state = slicer->survey->random_state;
    if (names_contain(effects->changes, random_state)) need_for_read(slicer, node, number, random_state);
}

static void share_needs(Slicer *slicer, Alias alias) {
    Need *one = need_of(slicer, alias.one), *other = need_of(slicer, alias.other);
    if (!one->has_contents || !other->has_contents) return;
    extend(slicer, &one->contents_until, other->contents_until);
    extend(slicer, &other->contents_until, one->contents_until);
}

/* Importing from the library does nothing that could fail, and annotations may need it. */
static bool is_always_kept(const Slicer *slicer, const Node *node) {
    if (!is_import(node->stmt)) return false;
    if (streq(node->stmt->import.names.items[0].name, "*")) return true;
    EACH (i, node->effects.binds)
        if (names_contain(slicer->survey->from_siblings, node->effects.binds.items[i])) return false;
    return !node->parent;
}

static bool is_needed(Slicer *slicer, const Node *node, int number) {
    EACH (i, node->effects.binds)
        if (need_of(slicer, node->effects.binds.items[i])->value_until > number) return true;
    EACH (i, node->effects.changes)
        if (need_of(slicer, node->effects.changes.items[i])->contents_until > number) return true;
    return (node->leader && node->leader->is_kept) || is_always_kept(slicer, node);
}

void slice_module(Survey *survey, NameList wanted) {
    Specialiser *s = survey->s;
    Slicer slicer = {.survey = survey, .needs = {.arena = s->arena}, .grew = true};
    add_nodes(&slicer, main_module(s)->body, NULL);
    need_of(&slicer, survey->random_state)->has_contents = true;
    need_of(&slicer, intern(s->cx, FILES_NAME))->has_contents = true;
    EACH (i, wanted) need(&slicer, wanted.items[i], INT_MAX);
    while (slicer.grew) {
        slicer.grew = false;
        for (int number = slicer.nodes.count - 1; number >= 0; number--) {
            Node *node = slicer.nodes.items[number];
            EACH (i, node->effects.aliases) share_needs(&slicer, node->effects.aliases.items[i]);
            if (is_needed(&slicer, node, number)) keep(&slicer, node);
            if (node->is_kept) need_inputs(&slicer, node, number);
        }
    }
    EACH (i, slicer.nodes) {
        Node *node = slicer.nodes.items[i];
        if (!node->is_kept) *map_slot(&s->skipped, (const void *)&node->stmt, sizeof(Stmt *)) = node;
    }
}
