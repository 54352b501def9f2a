/* Expressions on Warp's vectors, matrices and quaternions. */
#include <math.h>

#include "cli/generator/kernel.h"

enum { COMPONENT_LIMIT = 256, LONGEST_OPERAND = 40, WIDTH = 0 };

/* How a component of the result is bounded by those of the operands, before the form's gain. */
typedef enum { BY_SUM, BY_PRODUCT, BY_QUOTIENT, BY_LAST, BY_ONE } Growth;

/* The operands are letters: r a real, v a vector, m a matrix, q a rotation, c a coefficient, f a fraction, and
 * n a vector that is read from an array and normalised. In the text, # stands for each in turn. */
typedef struct {
    Sort sort;
    const char *operands, *text, *op;
    Binding binding;
    Growth growth;
    double gain; /* or WIDTH, for that of the script's vectors */
    int width;   /* the only one that has it, or 0 */
    const char *names;
} Form;

static const Form forms[] = {
    {SORT_REAL, "vv", "wp.dot(#, #)", "dot", BINDS_ATOM, BY_PRODUCT, WIDTH, 0, "along projection cosine"},
    {SORT_REAL, "v", "wp.length(#)", "length", BINDS_ATOM, BY_SUM, 2, 0, "dist speed radius"},
    {SORT_REAL, "n", "#[0]", "component", BINDS_ATOM, BY_ONE, 1, 0, "facing heading"},
    {SORT_REAL, "v", "#[1]", "component", BINDS_ATOM, BY_SUM, 1, 0, "height lift"},
    {SORT_REAL, "v", "#.x", "component", BINDS_ATOM, BY_SUM, 1, 0, "across side"},
    {SORT_REAL, "m", "wp.trace(#)", "trace", BINDS_ATOM, BY_SUM, WIDTH, 0, "pressure dilation"},
    {SORT_REAL, "m", "#[0, 1]", "component", BINDS_ATOM, BY_SUM, 1, 0, "shear coupling"},
    {SORT_REAL, "mm", "wp.ddot(#, #)", "ddot", BINDS_ATOM, BY_PRODUCT, 16, 0, "work energy"},
    {SORT_VECTOR, "vv", "# + #", "add", BINDS_SUM, BY_SUM, 1, 0, "moved ahead"},
    {SORT_VECTOR, "vv", "# - #", "subtract", BINDS_SUM, BY_SUM, 1, 0, "d offset arm edge"},
    {SORT_VECTOR, "vr", "# * #", "multiply", BINDS_PRODUCT, BY_PRODUCT, 1, 0, "force impulse push"},
    {SORT_VECTOR, "cv", "# * #", "multiply", BINDS_PRODUCT, BY_PRODUCT, 1, 0, "step_vec drift"},
    {SORT_VECTOR, "vc", "# / #", "divide", BINDS_PRODUCT, BY_QUOTIENT, 1, 0, "accel mean_vec"},
    {SORT_VECTOR, "nr", "# * #", "multiply", BINDS_PRODUCT, BY_PRODUCT, 1, 0, "thrust push"},
    {SORT_VECTOR, "vv", "wp.cross(#, #)", "cross", BINDS_ATOM, BY_PRODUCT, 2, 3, "torque normal swirl"},
    {SORT_VECTOR, "vv", "wp.cw_mul(#, #)", "multiply", BINDS_ATOM, BY_PRODUCT, 1, 0, "stretched tinted"},
    {SORT_VECTOR, "vv", "wp.min(#, #)", "minimum", BINDS_ATOM, BY_SUM, 1, 0, "corner box_low"},
    {SORT_VECTOR, "vv", "wp.max(#, #)", "maximum", BINDS_ATOM, BY_SUM, 1, 0, "corner box_high"},
    {SORT_VECTOR, "vvf", "wp.lerp(#, #, #)", "lerp", BINDS_ATOM, BY_SUM, 1, 0, "between eased"},
    {SORT_VECTOR, "rr", "@(#, #)", "vector", BINDS_ATOM, BY_SUM, 1, 2, "p uv"},
    {SORT_VECTOR, "rrr", "@(#, #, #)", "vector", BINDS_ATOM, BY_SUM, 1, 3, "p colour"},
    {SORT_VECTOR, "rrrc", "@(#, #, #, #)", "vector", BINDS_ATOM, BY_SUM, 1, 4, "p rgba"},
    {SORT_VECTOR, "mv", "# * #", "matmul", BINDS_PRODUCT, BY_PRODUCT, WIDTH, 0, "mapped traction"},
    {SORT_VECTOR, "mv", "# @ #", "matmul", BINDS_PRODUCT, BY_PRODUCT, WIDTH, 0, "mapped momentum"},
    {SORT_VECTOR, "m", "wp.get_diag(#)", "diag", BINDS_ATOM, BY_SUM, 1, 0, "diagonal stretches"},
    {SORT_VECTOR, "m", "#[1]", "component", BINDS_ATOM, BY_SUM, 1, 0, "row_vec"},
    {SORT_VECTOR, "qv", "wp.quat_rotate(#, #)", "quat_rotate", BINDS_ATOM, BY_LAST, 2, 3, "world turned"},
    {SORT_VECTOR, "qv", "wp.quat_rotate_inv(#, #)", "quat_rotate", BINDS_ATOM, BY_LAST, 2, 3, "local body"},
    {SORT_MATRIX, "mm", "# + #", "add", BINDS_SUM, BY_SUM, 1, 0, "A total_mat"},
    {SORT_MATRIX, "mm", "# - #", "subtract", BINDS_SUM, BY_SUM, 1, 0, "D strain"},
    {SORT_MATRIX, "mm", "# * #", "matmul", BINDS_PRODUCT, BY_PRODUCT, WIDTH, 0, "F C"},
    {SORT_MATRIX, "mm", "# @ #", "matmul", BINDS_PRODUCT, BY_PRODUCT, WIDTH, 0, "F C"},
    {SORT_MATRIX, "mr", "# * #", "multiply", BINDS_PRODUCT, BY_PRODUCT, 1, 0, "P S"},
    {SORT_MATRIX, "m", "wp.transpose(#)", "transpose", BINDS_ATOM, BY_SUM, 1, 0, "Ft Rt"},
    {SORT_MATRIX, "vv", "wp.outer(#, #)", "outer", BINDS_ATOM, BY_PRODUCT, 1, 0, "cov dyad"},
    {SORT_MATRIX, "v", "wp.diag(#)", "diag", BINDS_ATOM, BY_SUM, 1, 0, "D scaling"},
    {SORT_MATRIX, "v", "wp.skew(#)", "skew", BINDS_ATOM, BY_SUM, 1, 3, "W K"},
    {SORT_MATRIX, "vv", "wp.matrix_from_rows(#, #)", "matrix", BINDS_ATOM, BY_SUM, 1, 2, "basis J"},
    {SORT_MATRIX, "vvv", "wp.matrix_from_cols(#, #, #)", "matrix", BINDS_ATOM, BY_SUM, 1, 3, "basis J"},
    {SORT_MATRIX, "q", "wp.quat_to_matrix(#)", "quat_to_matrix", BINDS_ATOM, BY_ONE, 1, 3, "R basis"},
    {SORT_ROTATION, "qq", "# * #", "quat_multiply", BINDS_PRODUCT, BY_ONE, 1, 3, "q composed"},
    {SORT_ROTATION, "q", "wp.quat_inverse(#)", "quat_inverse", BINDS_ATOM, BY_ONE, 1, 3, "back undo"},
    {SORT_ROTATION, "nr", "wp.quat_from_axis_angle(#, #)", "quat", BINDS_ATOM, BY_ONE, 1, 3, "spin dq"},
    {SORT_ROTATION, "rrr", "wp.quat_rpy(#, #, #)", "quat", BINDS_ATOM, BY_ONE, 1, 3, "attitude tilt"},
};

static Phrase draw_operand(Script *script, char letter, int depth) {
    switch (letter) {
    case 'r': return phrase_confine(script, draw_phrase(script, SORT_REAL, depth), -8, 8);
    case 'v': return draw_phrase(script, SORT_VECTOR, depth);
    case 'm': return draw_phrase(script, SORT_MATRIX, depth);
    case 'q': return draw_phrase(script, SORT_ROTATION, depth);
    case 'c': return draw_coefficient(script);
    case 'f': return phrase_literal(script, SORT_REAL, BETWEEN(script, 1, 9) / 10.0);
    default:
        note_op(script->draft, "normalize");
        return phrase_atom(FORMAT(script, "wp.normalize(%s)", read_input(script, SORT_VECTOR).text), SORT_VECTOR, -1,
                           1);
    }
}

static Phrase scaled_down(Script *script, Phrase phrase) {
    double divisor = 1;
    while (phrase.high > COMPONENT_LIMIT * divisor) divisor *= 2;
    if (divisor == 1) return phrase;
    phrase.text = FORMAT(script, "%s / %s", phrase_operand(script, phrase, BINDS_PRODUCT),
                         phrase_literal(script, SORT_REAL, divisor).text);
    phrase.binding = BINDS_PRODUCT;
    phrase.low = -(phrase.high /= divisor);
    return phrase;
}

static double grown(Growth growth, double bound, Phrase operand, bool first) {
    double size = phrase_magnitude(operand);
    if (growth == BY_ONE) return 1;
    if (first || growth == BY_LAST) return size;
    return growth == BY_SUM ? bound + size : growth == BY_PRODUCT ? bound * size : bound / operand.low;
}

static Phrase fill_form(Script *script, const Form *form, Phrase *operands) {
    Text text = {.arena = script->arena};
    double bound = 1;
    int count = 0;
    for (const char *at = form->text; *at; at++) {
        if (*at == '@' && at == form->text) {
            text_puts(&text, spell_sort(script, form->sort));
        } else if (*at != '#') {
            text_append(&text, at, 1);
        } else {
            Phrase operand = operands[count++];
            bool subscripted = at[1] == '[' || at[1] == '.';
            if (strlen(operand.text) > LONGEST_OPERAND || (subscripted && strpbrk(operand.text, " (")))
                operand = use_variable(assign_variable(script, NULL, operand));
            Binding loosest = form->binding == BINDS_ATOM ? BINDS_SELECT : form->binding + (count > 1);
            text_puts(&text, phrase_operand(script, operand, loosest));
            bound = grown(form->growth, bound, operand, count == 1);
        }
    }
    note_op(script->draft, form->op);
    bound *= form->gain == WIDTH ? script->width : form->gain;
    Phrase result = phrase_atom(text_string(&text), form->sort, -bound, bound);
    result.binding = form->binding;
    result.names = form->names;
    result = scaled_down(script, result);
    if (streq(form->op, "length")) result.low = 0;
    return result;
}

/* Matrices and rotations stay out of a script about vectors, and a helper reads no array. */
static bool suits_script(const Script *script, const Form *form) {
    Writer *signature = script->recipe->signature;
    if (form->width && form->width != script->width) return false;
    if (strchr(form->operands, 'n') && script->routine->caller) return false;
    if (strchr(form->operands, 'm') && signature == write_vector_step) return false;
    return !strchr(form->operands, 'q') || signature == write_rotation_step;
}

Phrase draw_geometry(Script *script, Sort sort, int depth) {
    const Form *form;
    do form = &ONE_OF(script, forms);
    while (form->sort != sort || !suits_script(script, form));
    Phrase operands[4];
    for (int i = 0; form->operands[i]; i++)
        operands[i] = draw_operand(script, form->operands[i], i ? draw_below(script->draft, depth) : depth - 1);
    return fill_form(script, form, operands);
}

static Phrase fill_first_form(Script *script, Sort sort, const char *letters, Phrase a, Phrase b) {
    const Form *form = forms;
    while (form->sort != sort || !streq(form->operands, letters)) form++;
    return fill_form(script, form, (Phrase[]){a, b});
}

static Phrase reduce_to_real(Script *script, Phrase value) {
    if (value.sort == SORT_ROTATION) value = fill_first_form(script, SORT_MATRIX, "q", value, value);
    if (value.sort == SORT_INTEGER) return phrase_apply(script, "float", value);
    if (value.sort == SORT_REAL) return value;
    return fill_first_form(script, SORT_REAL, value.sort == SORT_MATRIX ? "m" : "v", value, value);
}

Phrase absorb_geometry(Script *script, Phrase value, Phrase extra) {
    static const char letters[] = {[SORT_REAL] = 'r', [SORT_VECTOR] = 'v', [SORT_MATRIX] = 'm', [SORT_ROTATION] = 'q'};
    if (value.sort < SORT_VECTOR) {
        Scope scope = current_scope(script);
        assign_variable(script, NULL, reduce_to_real(script, extra));
        return absorb_unused(script, value, scope);
    }
    if (extra.sort == SORT_TRUTH) return phrase_select(script, extra, value, draw_leaf(script, value.sort));
    if (extra.sort == value.sort || (value.sort == SORT_VECTOR && extra.sort > SORT_VECTOR))
        return fill_first_form(script, value.sort, (char[]){letters[extra.sort], letters[value.sort], 0}, extra, value);
    extra = phrase_confine(script, reduce_to_real(script, extra), -8, 8);
    if (value.sort != SORT_ROTATION)
        return fill_first_form(script, value.sort, (char[]){letters[value.sort], 'r', 0}, value, extra);
    Phrase zero = phrase_literal(script, SORT_REAL, 0);
    const char *turn = FORMAT(script, "wp.quat_rpy(%s, %s, %s)", zero.text, zero.text, extra.text);
    return fill_first_form(script, SORT_ROTATION, "qq", value, phrase_atom(turn, SORT_ROTATION, -1, 1));
}

void write_vector_step(Script *script) {
    Variable *vector = assign_variable(script, NULL, draw_full_phrase(script, SORT_VECTOR));
    if (!CHANCE(script, 25)) return;
    vector->hidden = true;
    Phrase component = phrase_confine(script, draw_phrase(script, SORT_REAL, 1), -8, 8);
    bool adds = CHANCE(script, 50);
    int position = draw_below(script->draft, script->width);
    put_line(script, "%s[%d] %s %s", vector->value.text, position, adds ? "+=" : "=", component.text);
    vector->value.low = -(vector->value.high += phrase_magnitude(component));
    vector->hidden = false;
}

void write_matrix_step(Script *script) {
    Phrase matrix = draw_full_phrase(script, SORT_MATRIX);
    if (!CHANCE(script, 35)) {
        assign_variable(script, NULL, matrix);
        return;
    }
    /* A dominant diagonal keeps the matrix far from singular. */
    Phrase divisor = phrase_literal(script, SORT_REAL, 2 * script->width * ceil(matrix.high));
    matrix.text = FORMAT(script, "wp.identity(n=%d, dtype=%s) + %s / %s", script->width, spell_sort(script, SORT_REAL),
                         phrase_operand(script, matrix, BINDS_PRODUCT), divisor.text);
    Variable *system = assign_variable(script, "F system deform", matrix);
    const char *name = system->value.text;
    system->hidden = true;
    bool inverts = CHANCE(script, 60);
    const char *function = inverts ? "inverse" : "determinant";
    note_op(script->draft, function);
    const char *call = FORMAT(script, "wp.%s(%s)", function, name);
    Phrase result = inverts ? phrase_atom(call, SORT_MATRIX, -2, 2) : phrase_atom(call, SORT_REAL, 0, 6);
    assign_variable(script, inverts ? "inv Finv" : "det volume", result);
}

void write_rotation_step(Script *script) {
    assign_variable(script, NULL, draw_full_phrase(script, SORT_ROTATION));
}
