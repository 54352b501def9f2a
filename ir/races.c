#include "ir/races.h"

#include "ir/kernel.h"

void note_layout(Builder *b, Value *offset, ValueList shape, ValueList strides, bool is_array_op) {
    if (!b->module->checks_races) return;
    Op *access = b->before ? b->before->prev : b->region->last;
    while (access->code != OP_LOAD && access->code != OP_STORE && access->code != OP_ATOMIC) access = access->prev;
    if (is_array_op) access->marks |= MARK_ARRAY_OP;
    PUSH(b->module->arena, access->args, offset);
    EACH (i, shape) PUSH(b->module->arena, access->args, shape.items[i]);
    EACH (i, strides) PUSH(b->module->arena, access->args, strides.items[i]);
}

int own_operand_count(const Op *access) {
    return access->code == OP_LOAD ? 2 : access->code == OP_ATOMIC && access->number == ATOMIC_CAS ? 4 : 3;
}

static bool is_name_byte(char c) {
    return c == '_' || c == '.' || c < 0 || (c >= '0' && c <= '9') || ((c | ' ') >= 'a' && (c | ' ') <= 'z');
}

/* A name and its subscripts, such as `rows[i][j]`. */
typedef struct {
    const char *start, *last_subscript, *end;
} Path;

static Path read_path(const char *text) {
    Path path = {text + strspn(text, " \t"), NULL, NULL};
    const char *at = path.start;
    while (is_name_byte(*at)) at++;
    for (int depth = 0; at > path.start && *at && *at != '\n' && (depth || *at == '['); at++) {
        if (!depth) path.last_subscript = at;
        depth += (*at == '[') - (*at == ']');
    }
    path.end = at;
    return path;
}

static bool is_assigned(Path path) {
    const char *sign = path.end + strspn(path.end, " +-*/%&|^<>");
    return sign[0] == '=' && sign[1] != '=';
}

static bool stores_to_same_array(const Op *op, void *data) {
    const Op *access = data;
    if (op->code != OP_STORE || arg(op, 0) != arg(access, 0) || !op->loc ||
        op->loc->span.line != access->loc->span.line)
        return false;
    ValueList a = values_from(op->args, own_operand_count(op)),
              b = values_from(access->args, own_operand_count(access));
    bool is_same = a.count == b.count;
    for (int i = 0; is_same && i < a.count; i++) is_same = a.items[i] == b.items[i];
    return is_same;
}

/* Whether an array expression's access is to the array that its line assigns. */
static bool is_to_target(const Op *access) {
    const Region *body = access->parent;
    while (body->owner) body = body->owner->parent;
    return region_find(body, stores_to_same_array, (void *)access) != NULL;
}

const char *array_name(Module *module, const Op *access) {
    if (!access->loc) return "";
    Span span = access->loc->span;
    const char *text = span.source->text + span.start;
    Path path = read_path(text);
    const char *end = path.end == span.source->text + span.end || is_assigned(path) ? path.last_subscript : NULL;
    if (access->marks & MARK_ARRAY_OP) {
        while (text > span.source->text && text[-1] != '\n') text--;
        path = read_path(text);
        end = is_to_target(access) && is_assigned(path) ? path.end : NULL;
    } else if (access->code == OP_ATOMIC && *path.end == '(') {
        path = read_path(path.end + 1);
        end = *path.end == ',' ? path.end : NULL;
    }
    return end ? arena_string(module->arena, path.start, (size_t)(end - path.start)) : "";
}

void note_iteration(Module *module, Region *body, Value *index) {
    if (!module->checks_races) return;
    Op *first = index->op ? index->op->next : body->first;
    build_runtime(&(Builder){.module = module, .region = body, .before = first, .loc = body->owner->loc}, RT_race_enter,
                  NULL, VALUES(index));
}
