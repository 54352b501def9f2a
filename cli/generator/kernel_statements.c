/* Statements that leave a new value in a variable, for later ones to use. */
#include <math.h>

#include "cli/generator/kernel.h"

enum { DEEPEST_NESTING = 2, MOST_TRIPS_AROUND_LOOP = 2000 };

static void write_assignment(Script *script) {
    bool test = script->recipe->features & WITH_CHOICE && CHANCE(script, 10);
    Sort sort = test ? SORT_TRUTH : draw_sort(script);
    Phrase value = draw_full_phrase(script, sort);
    assign_variable(script, NULL, value)->adjustable = !test && !value.special;
}

/* Changes the variable that the statement before assigned, perhaps under a test. */
static void write_adjustment(Script *script) {
    static const char *const symbols[] = {"+", "-", "*"};
    write_assignment(script);
    Variable *variable = script->routine->variables.items[script->routine->variables.count - 1];
    if (!variable->adjustable) return;
    Phrase old = use_variable(variable);
    Scope scope = current_scope(script);
    if (script->recipe->features & WITH_CHOICE && CHANCE(script, 70))
        open_scope(script, "if %s", draw_test_of(script, old).text);
    script->last_leaf = old.text;
    Phrase change = phrase_widen(script, draw_phrase(script, old.sort, BETWEEN(script, 0, 1)));
    const char *symbol = ONE_OF(script, symbols);
    Phrase updated = phrase_join(script, old, symbol, change);
    const char *unmended = FORMAT(script, "%s %s %s", old.text, symbol, change.text);
    if (streq(updated.text, unmended))
        put_line(script, "%s %s= %s", old.text, symbol, change.text);
    else
        put_line(script, "%s = %s", old.text, updated.text);
    close_scope(script, scope);
    variable->value = phrase_union(old, updated);
    variable->used = false;
}

void write_branch(Script *script) {
    Phrase tests[3] = {0};
    int count = CHANCE(script, 65) ? 1 : script->size == SAMPLE_LARGE ? BETWEEN(script, 2, 3) : 2;
    for (int i = 0; i < count; i++) tests[i] = draw_phrase(script, SORT_TRUTH, i == 0);
    Sort sort = draw_sort(script);
    const char *name = claim_name(script, "result choice level response outcome grade");
    Phrase all = {0};
    script->routine->nesting++;
    for (int i = 0; i <= count; i++) {
        Scope scope = i == 0      ? open_scope(script, "if %s", tests[i].text)
                      : i < count ? open_scope(script, "elif %s", tests[i].text)
                                  : open_scope(script, "else");
        Phrase value = phrase_literal(script, sort, BETWEEN(script, -1, 2));
        if (i == 0 || CHANCE(script, 75)) {
            write_steps(script);
            value = phrase_widen(script, draw_closing_phrase(script, sort, scope));
        }
        put_line(script, "%s = %s", name, value.text);
        all = i ? phrase_union(all, value) : value;
        close_scope(script, scope);
    }
    script->routine->nesting--;
    track_variable(script, name, all);
}

static Routine *write_helper(Script *script) {
    Sort sort = script->recipe->features & WITH_GEOMETRY ? SORT_VECTOR : draw_sort(script);
    const char *names = sort == SORT_INTEGER ? "encode bucket_of mix_bits rank_of digest fold_key"
                                             : "falloff activate response_of potential shape_fn ease limiter transfer";
    Routine *helper = begin_routine(script, claim_name(script, names));
    Scope scope = current_scope(script);
    Phrase early = {0};
    if (CHANCE(script, 40)) {
        open_scope(script, "if %s", draw_phrase(script, SORT_TRUTH, 1).text);
        scope.variable_count = helper->variables.count;
        early = phrase_widen(script, draw_phrase(script, sort, BETWEEN(script, 0, 1)));
        put_line(script, "return %s", early.text);
        note_op(script->draft, "return");
        close_scope(script, scope);
    }
    helper->nesting++;
    write_steps(script);
    helper->result = phrase_widen(script, draw_closing_phrase(script, sort, scope));
    put_line(script, "return %s", helper->result.text);
    helper->result = phrase_union(helper->result, early.text ? early : helper->result);
    finish_helper(script);
    return helper;
}

void write_helper_call(Script *script) {
    bool again = script->helpers.count && !(script->recipe->features & WITH_GEOMETRY) && CHANCE(script, 50);
    Routine *helper =
        again ? script->helpers.items[draw_below(script->draft, script->helpers.count)] : write_helper(script);
    Text call = {.arena = script->arena};
    text_printf(&call, "%s(", helper->name);
    EACH (i, helper->parameters) {
        HelperParameter parameter = helper->parameters.items[i];
        text_printf(&call, "%s%s", i ? ", " : "",
                    (again ? draw_argument(script, parameter.sort) : parameter.actual).text);
    }
    text_puts(&call, ")");
    note_op(script->draft, "call");
    Phrase result = helper->result;
    result.text = text_string(&call);
    assign_variable(script, NULL, result);
}

static Phrase read_neighbour(Script *script, const Buffer *field, Variable **cursors, int along, int offset) {
    Text subscript = {.arena = script->arena};
    for (int i = 0; i < field->rank; i++)
        text_printf(&subscript, "%s%s", i ? ", " : "", shifted_index(script, cursors[i], i == along ? offset : 0));
    return buffer_item(script, field, text_string(&subscript));
}

void write_neighbours(Script *script) {
    Variable *cursors[3];
    int rank = find_cursors(script, cursors), axes[3];
    for (int i = 0; i < rank; i++) axes[i] = cursors[i]->axis;
    Sort sort = draw_sort(script);
    Buffer *field = add_buffer(script, "u grid image temperature phi height", ROLE_INPUT, sort, rank, axes);
    const char *symbol = draw_word(script, "+ + + - max min");
    note_op(script->draft, "stencil");
    for (int along = 0; along < rank; along++) {
        if (along < rank - 1 && CHANCE(script, 20)) continue;
        int reach = CHANCE(script, 85) ? 1 : 2;
        Phrase before = read_neighbour(script, field, cursors, along, -reach);
        Phrase value = phrase_join(script, read_neighbour(script, field, cursors, along, reach), symbol, before);
        if (symbol[0] == '+' && CHANCE(script, 50)) {
            Phrase centre = read_neighbour(script, field, cursors, along, 0);
            value = phrase_join(script, value, "-", phrase_join(script, phrase_literal(script, sort, 2), "*", centre));
        }
        assign_variable(script, symbol[0] == '-' ? "dx dy gradient slope" : "around ring lap nearby", value);
    }
}

void write_gather(Script *script) {
    int rank = CHANCE(script, 80) ? 1 : 2, axes[2];
    const char *indices[2];
    for (int i = 0; i < rank; i++) {
        axes[i] = add_axis(script, BETWEEN(script, 4, rank == 1 ? 40 : 9), NULL);
        indices[i] = draw_scattered_index(script, axes[i]);
    }
    Buffer *table = add_buffer(script, "table lut palette source embedding", ROLE_TABLE, draw_sort(script), rank, axes);
    note_op(script->draft, "gather");
    const char *subscript = rank == 1 ? indices[0] : FORMAT(script, "%s, %s", indices[0], indices[1]);
    assign_variable(script, "entry fetched found picked", buffer_item(script, table, subscript));
}

/* A 32-bit hash: the one place where integers wrap. Python's dialects mask a wider product. */
void write_bit_mixer(Script *script) {
    static const akc_dtype narrow[] = {AKC_U8, AKC_I8, AKC_U16, AKC_I16};
    bool warp = is_warp(script);
    Phrase seed = draw_phrase(script, SORT_INTEGER, 1);
    const char *name = claim_name(script, "h state mix");
    put_line(script, warp ? "%s = wp.uint32(%s)" : "%s = np.int64(%s) & 0xFFFFFFFF", name, seed.text);
    for (int round = BETWEEN(script, 1, (int)script->size); round > 0; round--) {
        int factor = BETWEEN(script, 1 << 24, 1 << 30) | 1, shift = BETWEEN(script, 11, 17);
        put_line(script, warp ? "%s = %s * wp.uint32(0x%X)" : "%s = (%s * 0x%X) & 0xFFFFFFFF", name, name, factor);
        put_line(script, warp ? "%s ^= %s >> wp.uint32(%d)" : "%s ^= %s >> %d", name, name, shift);
    }
    note_op(script->draft, "hash");
    Phrase result = phrase_atom(NULL, SORT_INTEGER, 0, 0);
    result.special = ONE_OF(script, narrow);
    dtype_bounds(result.special, &result.low, &result.high);
    result.text = FORMAT(script, "%s(%s)", spell_dtype(script, result.special), name);
    assign_variable(script, "digest_low noise fingerprint", result);
}

static Writer *draw_step(Script *script) {
    const Routine *routine = script->routine;
    unsigned features = script->recipe->features;
    bool may_nest = routine->nesting < DEEPEST_NESTING;
    if (features & WITH_GEOMETRY && CHANCE(script, 45))
        return CHANCE(script, 50) ? write_vector_step : script->recipe->signature;
    if (may_nest && features & WITH_CHOICE && CHANCE(script, 18)) return write_branch;
    if (may_nest && features & WITH_LOOPS && routine->trips <= MOST_TRIPS_AROUND_LOOP && CHANCE(script, 18))
        return CHANCE(script, 65) ? write_for : write_while;
    if (may_nest && script->recipe->signature == write_helper_call && CHANCE(script, 30)) return write_helper_call;
    if (features & WITH_GEOMETRY && routine->nesting == 0 && CHANCE(script, 12)) return write_helper_call;
    if (features & WITH_BITS && script->recipe->integer_percent > 50 && CHANCE(script, 12)) return write_bit_mixer;
    return CHANCE(script, 20) ? write_adjustment : write_assignment;
}

void write_steps(Script *script) {
    int size = (int)script->size - SAMPLE_SMALL;
    int count = script->routine->nesting ? CHANCE(script, 15 + 25 * size) : BETWEEN(script, size, 1 + size + size / 2);
    while (count-- > 0) draw_step(script)(script);
}

void write_main_steps(Script *script) {
    Writer *signature = script->recipe->signature;
    bool leads = CHANCE(script, 60);
    if (signature && leads) signature(script);
    write_steps(script);
    if (signature && !leads) signature(script);
}
