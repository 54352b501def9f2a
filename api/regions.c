/* What a comparison of the devices needs to know of a region: the types that it writes, and whether the order of its
 * atomics can change them. */
#include "api/compilation.h"
#include "ir/kernel.h"

typedef struct {
    const Launch *launch;
    const Func *body;
    AkcOutput *outputs;
    Type stray_type; /* that is stored through a buffer which is no plain capture */
    bool depends_on_order, has_stray_sum;
} Survey;

static AkcOutput output_of(Type type, const char *name) {
    return (AkcOutput){name, type_bytes(type), type_is_float(type), false};
}

static bool is_captured(const Survey *survey, const Value *buffer) {
    return !buffer->op && buffer->region == survey->body->body;
}

static bool uses(const Op *op, void *value) {
    EACH (i, op->args)
        if (arg(op, i) == value) return true;
    return false;
}

static bool loads_from(const Op *op, void *buffer) {
    return op->code == OP_LOAD && arg(op, 0) == buffer;
}

static void note_atomic(Survey *survey, const Op *op, AkcOutput *output) {
    const Region *body = survey->body->body;
    if (op->number == ATOMIC_EXCH || op->number == ATOMIC_CAS || region_find(body, uses, result(op)))
        survey->depends_on_order = true;
    if (op->number != ATOMIC_ADD || !type_is_float(result(op)->type)) return;
    if (output) output->is_unordered_sum = true;
    /* A sum that is read back, as one in shared memory is, may reach any output. */
    survey->has_stray_sum |= !output || region_find(body, loads_from, arg(op, 0));
}

static bool note_write(const Op *op, void *data) {
    Survey *survey = data;
    if (op->code != OP_STORE && op->code != OP_ATOMIC) return false;
    const Value *buffer = arg(op, 0);
    Type type = arg(op, 2)->type;
    AkcOutput *output = is_captured(survey, buffer) ? &survey->outputs[buffer->position] : NULL;
    if (output && !output->bytes) *output = output_of(type, buffer->name);
    if (!output && !op_is_storage(buffer->op)) survey->stray_type = type;
    if (op->code == OP_ATOMIC) note_atomic(survey, op, output);
    return false;
}

static bool note_read(const Op *op, void *data) {
    const Survey *survey = data;
    const Value *buffer = op->code == OP_LOAD ? arg(op, 0) : NULL;
    if (buffer && is_captured(survey, buffer) && !survey->outputs[buffer->position].bytes)
        survey->outputs[buffer->position] = output_of(result(op)->type, buffer->name);
    return false;
}

static const char *kind_of(const Launch *launch) {
    if (launch->is_grid) return "kernel";
    if (!launch->is_array_op) return "parallel loop";
    return launch->identities.count ? "reduction" : "array expression";
}

RegionFacts describe_region(Arena *arena, const Launch *launch, const Func *body) {
    int captures = launch->capture_count, count = captures + launch->identities.count;
    Survey survey = {launch, body, NEW_ARRAY(arena, AkcOutput, count), TY_I8, false, false};
    region_find(body->body, note_write, &survey);
    region_find(body->body, note_read, &survey);
    for (int i = 0; i < count; i++) {
        AkcOutput *output = &survey.outputs[i];
        if (i >= captures) *output = output_of(launch->identities.items[i - captures]->type, NULL);
        if (!output->bytes) *output = output_of(survey.stray_type, param(body->body, i)->name);
        output->is_unordered_sum |= survey.has_stray_sum && output->is_float;
    }
    const Loc *loc = launch->loc;
    return (RegionFacts){loc ? loc->span.source->path : NULL, loc ? loc->span.line : 0, kind_of(launch),
                         survey.depends_on_order, survey.outputs};
}
