/* A function's ports, and the attempts at its body. A refusal may change the plan for a loop, and then there is
 * another. */
#include "ir/stablehlo/translate.h"

enum { FUEL = 2 * 1000 * 1000, ARRAY_BUFFER = 0, ARRAY_OFFSET = 1, ARRAY_SHAPE = 2 };

typedef struct {
    Module *module;
    const Traced *traced;
    Plan plan;
    const int *uses;
    long fuel;
    Translator t;
    Block *body;
} Job;

static Element element_of_port(const Port *port) {
    return (Element){port->type.element, port->is_unsigned, port->type.parts == 2};
}

static Dims shape_of_port(Translator *t, const Port *port, ValueList words) {
    Dims shape = {0};
    for (int axis = 0; axis < port->type.rank; axis++)
        dims_push(&t->g, &shape, known_extent(t, lifted_of(t, words.items[ARRAY_SHAPE + axis])));
    return shape;
}

/* The passes have copied the function's parameters, in order. */
static Lifted **parameter_for(const Job *job, const Value *word) {
    return &job->t.values[param(job->traced->fn->body, word->position)->id];
}

static void take_input(Job *job, const Port *port) {
    Translator *t = &job->t;
    Graph *g = &t->g;
    Dims shape = shape_of_port(t, port, port->words);
    Node *node = hlo_parameter(g, element_of_port(port), &shape);
    LiftedList indices = {0}, parts = {0};
    bool has_elements = open_shape(t, values_slice(port->words, ARRAY_SHAPE, port->type.rank), &indices);
    for (int part = 0; has_elements && part < port->type.parts; part++) {
        Node *own = port->type.parts == 1 ? node
                                          : hlo_elementwise(g, part ? "stablehlo.imag" : "stablehlo.real",
                                                            (Element){.type = port->type.element}, NODES(node));
        PUSH(g->arena, parts, lift_as_it_is(t, hlo_reshape(g, own, &t->extents), open_axes(t)));
        if (!port->is_array) *parameter_for(job, port->words.items[part]) = parts.items[part];
    }
    if (!port->is_array) return;
    Lifted *array = has_elements ? buffer_of(t, parts, 0) : new_buffer(t, 0, NULL);
    array->buffer->is_argument = true;
    *parameter_for(job, port->words.items[ARRAY_BUFFER]) = array;
}

static LiftedList output_parts(Translator *t, const Port *port, ValueList words, LiftedList indices) {
    if (!port->is_array) return all_lifted(t, words);
    LiftedList strides = all_lifted(t, values_from(words, ARRAY_SHAPE + port->type.rank));
    Affine position = view_position(t, lifted_of(t, words.items[ARRAY_OFFSET]), strides, indices);
    return load_parts(t, lifted_of(t, words.items[ARRAY_BUFFER]), port->type, position);
}

static Node *give_output(Translator *t, const Port *port, ValueList words) {
    Graph *g = &t->g;
    Dims shape = shape_of_port(t, port, words);
    Element whole = element_of_port(port), element = {whole.type, whole.is_unsigned, false};
    LiftedList indices = {0};
    if (!open_shape(t, values_slice(words, ARRAY_SHAPE, port->type.rank), &indices)) return hlo_zeros(g, whole, &shape);
    LiftedList parts = output_parts(t, port, words, indices);
    NodeList nodes = {0};
    EACH (i, parts) PUSH(g->arena, nodes, hlo_reshape(g, spread(t, parts.items[i], open_axes(t), element), &shape));
    t->extents.count = 0;
    return nodes.count == 1 ? nodes.items[0] : hlo_elementwise(g, "stablehlo.complex", whole, nodes);
}

/* The values that the function gives stand in for its results, so that a port's words are values again. */
static void give_outputs(Job *job, LiftedList results) {
    Translator *t = &job->t;
    Value *stand_ins = NEW_ARRAY(t->g.arena, Value, results.count);
    ValueList words = {0};
    EACH (i, results) {
        stand_ins[i].id = i;
        PUSH(t->g.arena, words, &stand_ins[i]);
    }
    t->values = results.items;
    EACH (i, job->traced->outputs) {
        const Port *port = &job->traced->outputs.items[i];
        int count = port->is_array ? ARRAY_SHAPE + 2 * port->type.rank : port->type.parts;
        PUSH(t->g.arena, job->body->yields, give_output(t, port, values_slice(words, 0, count)));
        words = values_from(words, count);
    }
}

static void translate(void *data) {
    Job *job = data;
    const Func *fn = job->traced->fn;
    Arena *arena = job->module->arena;
    Translator *t = &job->t;
    *t = (Translator){{job->module, arena, NULL, {.arena = arena}, job->traced->loc},
                      &job->plan,
                      NEW_ARRAY(arena, Lifted *, fn->value_count),
                      job->uses,
                      .fuel = job->fuel};
    job->body = hlo_open(&t->g, true);
    EACH (i, job->traced->inputs) take_input(job, &job->traced->inputs.items[i]);
    EACH (i, fn->body->params)
        if (!t->values[param(fn->body, i)->id] && job->uses[param(fn->body, i)->id])
            hlo_refuse(&t->g, "a global whose value is known only at run time", "pass it as an argument");
    LiftedList results = run_ops(t, fn->body->first, NULL);
    if (t->failure) report_failure(t);
    give_outputs(job, results);
}

static bool count_uses(const Op *op, void *data) {
    int *uses = data;
    EACH (i, op->args)
        if (!arg(op, i)->is_constant) uses[arg(op, i)->id]++;
    return false;
}

void stablehlo_print(Module *module, const Traced *traced, PassObserver *observer, Text *out) {
    Context *cx = module->cx;
    prepare_for_stablehlo(module, traced, observer);
    int *uses = NEW_ARRAY(module->arena, int, traced->fn->value_count);
    region_find(traced->fn->body, count_uses, uses);
    Job job = {module, traced, {.loops = NEW_ARRAY(module->arena, uint8_t, traced->fn->size)}, uses, .fuel = FUEL};
    for (Diag earlier = {0}; !context_try(cx, translate, &job); earlier = cx->diag) {
        if (job.t.fuel < 0 && earlier.message) cx->diag = earlier;
        if (!job.plan.has_changed) diag_raise(cx);
        job.plan.has_changed = false;
        job.fuel = job.t.fuel;
    }
    hlo_mark_live(&job.t.g, job.body);
    hlo_print(job.body, traced->name, out);
}
