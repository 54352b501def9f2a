/* Whole functions: the loops or the launch that give each iteration its indices, and what it does with its result. */
#include <math.h>

#include "cli/generator/kernel.h"

typedef struct {
    int rank, axes[3];
    int margin;      /* the iterations keep this far from the edges */
    bool in_strides; /* a CUDA thread takes many iterations */
} Domain;

static Domain draw_domain(Script *script, int rank) {
    Domain domain = {.rank = rank};
    int longest = CHANCE(script, 75) ? rank - 1 : 0;
    for (int i = 0; i < rank; i++) {
        int length = i == longest ? draw_length(script) : BETWEEN(script, 4, rank == 2 ? 7 : 5);
        domain.axes[i] = add_axis(script, rank == 3 && length > 65 ? 65 : length, NULL);
    }
    if (script->recipe->signature == write_neighbours && CHANCE(script, 60)) domain.margin = 1;
    return domain;
}

static int draw_rank(Script *script) {
    return CHANCE(script, 62) ? 1 : CHANCE(script, 80) ? 2 : 3;
}

static void enter_cursor(Script *script, const Domain *domain, int position, const char *name) {
    add_cursor(script, name, domain->axes[position])->margin = domain->margin;
    script->routine->trips *= script->axes.items[domain->axes[position]].length;
}

static void enter_loops(Script *script, const Domain *domain, bool in_parallel) {
    for (int i = 0; i < domain->rank; i++) {
        bool parallel = in_parallel && i == 0;
        if (!parallel && !domain->margin && CHANCE(script, 40)) {
            enter_axis_loop(script, domain->axes[i]);
            continue;
        }
        const char *name = claim_counter(script), *extent = axis_extent(script, domain->axes[i]).text;
        const char *range = domain->margin ? FORMAT(script, "1, %s - 1", extent) : extent;
        open_scope(script, "for %s in %s(%s)", name, parallel ? "prange" : "range", range);
        enter_cursor(script, domain, i, name);
        if (!parallel) continue;
        note_op(script->draft, "prange");
        /* Numba makes this index unsigned. */
        script->routine->variables.items[script->routine->variables.count - 1]->value.special = AKC_U32;
    }
}

static void put_guard(Script *script, const Domain *domain, const char *const *names) {
    bool returns = CHANCE(script, 45);
    Text test = {.arena = script->arena};
    for (int i = 0; i < domain->rank; i++) {
        const char *name = names[i], *extent = axis_extent(script, domain->axes[i]).text;
        if (i) text_puts(&test, returns ? " or " : " and ");
        if (!domain->margin)
            text_printf(&test, "%s %s %s", name, returns ? ">=" : "<", extent);
        else if (returns)
            text_printf(&test, "%s < 1 or %s >= %s - 1", name, name, extent);
        else if (is_warp(script))
            text_printf(&test, "%s > 0 and %s < %s - 1", name, name, extent);
        else
            text_printf(&test, "0 < %s < %s - 1", name, extent);
    }
    Scope guard = open_scope(script, "if %s", text_string(&test));
    if (!returns) return;
    put_line(script, "return");
    close_scope(script, guard);
}

static void draw_launch(Script *script, const Domain *domain, bool reversed) {
    static const int sizes[3][5] = {{16, 32, 32, 48, 64}, {2, 4, 8, 8, 16}, {2, 2, 3, 4, 4}};
    Sample *sample = &script->draft->sample;
    for (int i = 0; i < domain->rank; i++) {
        int length = script->axes.items[domain->axes[reversed ? domain->rank - 1 - i : i]].length;
        int block = is_warp(script) ? 1 : ONE_OF(script, sizes[domain->rank - 1]);
        sample->grid[i] = domain->in_strides ? BETWEEN(script, 1, 2) : (length + block - 1) / block;
        if (!is_warp(script)) sample->block[i] = block;
    }
}

static void enter_kernel(Script *script, const Domain *domain) {
    int rank = domain->rank;
    bool reversed = !is_warp(script) && CHANCE(script, 50);
    const char *names[3];
    draw_launch(script, domain, reversed);
    for (int i = 0; i < rank; i++)
        names[i] = claim_index_name(script, rank == 1 && CHANCE(script, 30) ? "tid" : "i j k");
    Text targets = {.arena = script->arena};
    for (int i = 0; i < rank; i++) text_printf(&targets, "%s%s", i ? ", " : "", names[reversed ? rank - 1 - i : i]);
    if (domain->in_strides) {
        note_op(script->draft, "grid_stride");
        for (int i = 0; i < rank; i++) {
            const char *axis = rank == 1 ? "" : FORMAT(script, "[%d]", reversed ? rank - 1 - i : i);
            open_scope(script, "for %s in range(cuda.grid(%d)%s, %s, cuda.gridsize(%d)%s)", names[i], rank, axis,
                       axis_extent(script, domain->axes[i]).text, rank, axis);
        }
    } else if (is_warp(script)) {
        put_line(script, "%s = wp.tid()", text_string(&targets));
    } else if (rank == 1 && CHANCE(script, 30)) {
        put_line(script, "%s = cuda.blockIdx.x * cuda.blockDim.x + cuda.threadIdx.x", names[0]);
    } else {
        put_line(script, "%s = cuda.grid(%d)", text_string(&targets), rank);
    }
    if (!domain->in_strides && (domain->margin || !is_warp(script))) put_guard(script, domain, names);
    for (int i = 0; i < rank; i++) enter_cursor(script, domain, i, names[i]);
}

static Scope enter_domain(Script *script, Domain domain) {
    Scope scope = current_scope(script);
    if (script->dialect == SAMPLE_NUMBA)
        enter_loops(script, &domain, script->parallel);
    else
        enter_kernel(script, &domain);
    return scope;
}

static Sort draw_stored_sort(Script *script) {
    Writer *signature = script->recipe->signature;
    if (script->recipe->features & WITH_GEOMETRY && CHANCE(script, 80)) {
        if (signature == write_vector_step || CHANCE(script, 50)) return SORT_VECTOR;
        return signature == write_matrix_step ? SORT_MATRIX : SORT_ROTATION;
    }
    return script->recipe->features & WITH_CHOICE && CHANCE(script, 5) ? SORT_TRUTH : draw_sort(script);
}

static void allocate_result(Script *script, Buffer *buffer) {
    Text shape = {.arena = script->arena};
    for (int i = 0; i < buffer->rank; i++)
        text_printf(&shape, "%s%s", i ? ", " : "", axis_extent(script, buffer->axes[i]).text);
    text_printf(&script->allocations,
                buffer->rank > 1 ? "    %s = np.zeros((%s), %s)\n" : "    %s = np.zeros(%s, %s)\n", buffer->name,
                text_string(&shape), spell_dtype(script, buffer->dtype));
    buffer->role = ROLE_LOCAL;
    PUSH(script->arena, script->results, buffer->name);
}

/* The value as the buffer's type takes it. */
static Phrase fit_to_buffer(Script *script, const Buffer *buffer, Phrase value) {
    if (value.sort != SORT_INTEGER) return value;
    double low, high;
    dtype_bounds(buffer->dtype, &low, &high);
    value = phrase_confine(script, value, low, high);
    if (is_warp(script) && value.special != buffer->item.special)
        value.text = FORMAT(script, "%s(%s)", spell_dtype(script, buffer->dtype), value.text);
    return value;
}

/* A new array with an element for each iteration. Sets `subscript` to this iteration's. */
static Buffer *add_output(Script *script, Sort sort, const char **subscript) {
    Variable *cursors[3];
    int rank = find_cursors(script, cursors), axes[3];
    bool transposed = rank == 2 && CHANCE(script, 8);
    Text text = {.arena = script->arena};
    for (int i = 0; i < rank; i++) {
        const Variable *cursor = cursors[transposed ? 1 - i : i];
        axes[i] = cursor->axis;
        if (i) text_puts(&text, ", ");
        if (CHANCE(script, 4)) text_printf(&text, "%s - 1 - ", axis_extent(script, axes[i]).text);
        text_puts(&text, cursor->value.text);
    }
    *subscript = text_string(&text);
    return add_buffer(script, "out out output dst res dest", ROLE_OUTPUT, sort, rank, axes);
}

void write_store(Script *script, Scope scope) {
    const char *subscript;
    Sort sort = draw_stored_sort(script);
    Buffer *output = add_output(script, sort, &subscript);
    bool adds = sort <= SORT_VECTOR && sort != SORT_TRUTH && !output->item.special && CHANCE(script, 12);
    if (!adds && sort != SORT_TRUTH && CHANCE(script, 10))
        assign_variable(script, "old prior", buffer_item(script, output, subscript));
    else if (!adds && script->dialect == SAMPLE_NUMBA && CHANCE(script, 45))
        allocate_result(script, output);
    bool guarded = script->recipe->features & WITH_CHOICE && CHANCE(script, 18);
    Scope branch = current_scope(script);
    if (guarded) branch = open_scope(script, "if %s", draw_phrase(script, SORT_TRUTH, 1).text);
    Phrase value = fit_to_buffer(script, output, draw_closing_phrase(script, sort, scope));
    put_line(script, "%s[%s] %s %s", output->name, subscript, adds ? "+=" : "=",
             adds && !is_warp(script) ? phrase_widen(script, value).text : value.text);
    if (!guarded) return;
    close_scope(script, branch);
    if (CHANCE(script, 40)) return;
    open_scope(script, "else");
    value = fit_to_buffer(script, output, draw_phrase(script, sort, BETWEEN(script, 0, 1)));
    put_line(script, "%s[%s] = %s", output->name, subscript, value.text);
    close_scope(script, branch);
}

/* The stores absorb all that is unused in `outer`, which may have begun before the loops. */
static void write_map(Script *script, Domain domain, Scope outer) {
    Scope scope = enter_domain(script, domain);
    script->may_return = script->dialect != SAMPLE_NUMBA && !domain.in_strides;
    write_main_steps(script);
    if (script->recipe->features & WITH_CHOICE && CHANCE(script, 10))
        write_jump(script, script->may_return ? "return" : "continue", draw_phrase(script, SORT_TRUTH, 1));
    write_store(script, outer);
    if (CHANCE(script, 15 * ((int)script->size - SAMPLE_SMALL))) write_store(script, outer);
    close_scope(script, scope);
}

void plan_map(Script *script) {
    write_map(script, draw_domain(script, draw_rank(script)), current_scope(script));
}

void plan_product(Script *script) {
    Domain domain = draw_domain(script, CHANCE(script, 70) ? 2 : CHANCE(script, 70) ? 1 : 3);
    write_map(script, domain, current_scope(script));
}

void write_accumulation(Script *script, const Buffer *buffer, const char *index, Phrase value, const char *how) {
    bool sums = streq(how, "add") || streq(how, "sub");
    const char *name = buffer->name;
    if (sums && value.sort == SORT_INTEGER) value = phrase_confine(script, value, -65536, 65536);
    value = phrase_widen(script, value);
    if (script->dialect == SAMPLE_NUMBA) {
        if (sums)
            put_line(script, "%s[%s] %c= %s", name, index, how[0] == 'a' ? '+' : '-', value.text);
        else
            put_line(script, "%s[%s] = %s(%s[%s], %s)", name, index, how, name, index, value.text);
        note_op(script->draft, "scatter");
        return;
    }
    note_op(script->draft, FORMAT(script, "atomic_%s", how));
    script->draft->sample.depends_on_order |= sums && value.sort != SORT_INTEGER;
    if (is_warp(script))
        put_line(script, "wp.atomic_%s(%s, %s, %s)", how, name, index, value.text);
    else
        put_line(script,
                 strchr(index, ',') && !strchr(index, '[') ? "cuda.atomic.%s%s(%s, (%s), %s)"
                                                           : "cuda.atomic.%s%s(%s, %s, %s)",
                 how, streq(how, "or") || streq(how, "and") ? "_" : "", name, index, value.text);
}

Buffer *add_totals(Script *script, const char *words, Sort sort, int rank, const int *axes) {
    Buffer *totals = add_buffer(script, words, ROLE_SETTING, sort, rank, axes);
    totals->role = ROLE_OUTPUT;
    return totals;
}

static const char *draw_accumulation(Script *script, Sort sort) {
    bool bits = sort == SORT_INTEGER && script->dialect != SAMPLE_NUMBA && CHANCE(script, 25);
    return draw_word(script, bits ? "or and xor" : sort == SORT_VECTOR ? "add sub" : "add add add add sub max min");
}

static void write_total(Script *script, Phrase value, const char *how) {
    int axis = add_axis(script, 1, "1");
    write_accumulation(script, add_totals(script, "totals summary stats", value.sort, 1, &axis), "0", value, how);
}

static void write_scatter(Script *script, Scope scope, bool counts) {
    int rank = CHANCE(script, 85) ? 1 : 2, axes[2];
    const char *index = "";
    for (int i = 0; i < rank; i++) {
        axes[i] = add_axis(script, BETWEEN(script, 4, rank == 1 ? 20 : 6), NULL);
        const char *next = draw_scattered_index(script, axes[i]);
        if (rank > 1 && strchr(next, '['))
            next = use_variable(assign_variable(script, "row col", phrase_atom(next, SORT_INTEGER, -20, 20))).text;
        if (rank > 1) script->routine->variables.items[script->routine->variables.count - 1]->hidden = true;
        index = FORMAT(script, "%s%s%s", index, i ? ", " : "", next);
    }
    Sort sort = counts ? SORT_INTEGER : is_warp(script) && CHANCE(script, 15) ? SORT_VECTOR : draw_sort(script);
    Buffer *bins = add_totals(script, counts ? "hist bins tallies" : "bins cells sums", sort, rank, axes);
    if (script->dialect == SAMPLE_NUMBA && CHANCE(script, 40)) allocate_result(script, bins);
    Scope branch = current_scope(script);
    if (counts || CHANCE(script, 25))
        branch = open_scope(script, "if %s", draw_closing_phrase(script, SORT_TRUTH, scope).text);
    Phrase value = counts ? phrase_literal(script, SORT_INTEGER, 1)
                          : absorb_unused(script, draw_phrase(script, sort, sort != SORT_VECTOR), scope);
    write_accumulation(script, bins, index, value, counts ? "add" : draw_accumulation(script, sort));
    close_scope(script, branch);
}

void plan_histogram(Script *script) {
    script->parallel = false;
    Scope scope = enter_domain(script, draw_domain(script, draw_rank(script)));
    write_main_steps(script);
    write_scatter(script, scope, CHANCE(script, 40));
    close_scope(script, scope);
}

void plan_atomics(Script *script) {
    Scope scope = enter_domain(script, draw_domain(script, draw_rank(script)));
    write_main_steps(script);
    for (int count = BETWEEN(script, 1, (int)script->size); count > 0; count--) {
        if (CHANCE(script, 40)) {
            write_scatter(script, scope, false);
            continue;
        }
        Scope branch = current_scope(script);
        if (CHANCE(script, 35)) branch = open_scope(script, "if %s", draw_phrase(script, SORT_TRUTH, 1).text);
        Phrase value = draw_closing_phrase(script, draw_sort(script), scope);
        write_total(script, value, draw_accumulation(script, value.sort));
        close_scope(script, branch);
    }
    close_scope(script, scope);
}

static void write_folded_domain(Script *script, Domain domain, bool in_any_order) {
    Folds folds = begin_folds(script, in_any_order);
    Scope scope = enter_domain(script, domain);
    write_main_steps(script);
    update_folds(script, folds, scope);
    close_scope(script, scope);
    end_folds(folds);
}

static void return_unused(Script *script) {
    EACH (i, script->routine->variables) {
        Variable *variable = script->routine->variables.items[i];
        if (!variable->used && !variable->hidden) PUSH(script->arena, script->results, use_variable(variable).text);
    }
}

void plan_grid_stride(Script *script) {
    Domain domain = draw_domain(script, CHANCE(script, 80) ? 1 : 2);
    domain.in_strides = true;
    Scope outer = current_scope(script);
    if (CHANCE(script, 55)) {
        write_map(script, domain, outer);
        return;
    }
    write_folded_domain(script, domain, true);
    for (int i = 0, count = script->routine->variables.count; i < count; i++) {
        Variable *partial = script->routine->variables.items[i];
        write_total(script, use_variable(partial), CHANCE(script, 70) ? "add" : "max");
    }
}

/* Each iteration reduces a row. */
static void plan_row_reduction(Script *script) {
    Scope scope = enter_domain(script, draw_domain(script, CHANCE(script, 80) ? 1 : 2));
    Folds folds = begin_folds(script, false);
    Scope row = enter_axis_loop(script, add_axis(script, draw_length(script), NULL));
    script->routine->nesting++;
    write_steps(script);
    update_folds(script, folds, row);
    script->routine->nesting--;
    close_scope(script, row);
    end_folds(folds);
    write_steps(script);
    if (script->dialect == SAMPLE_NUMBA || CHANCE(script, 60))
        write_store(script, scope);
    else
        write_total(script, draw_closing_phrase(script, draw_sort(script), scope), "add");
    close_scope(script, scope);
}

void plan_reduction(Script *script) {
    if (script->dialect != SAMPLE_NUMBA || CHANCE(script, 25)) {
        plan_row_reduction(script);
        return;
    }
    Scope outer = current_scope(script);
    Domain domain = draw_domain(script, draw_rank(script));
    write_folded_domain(script, domain, script->parallel);
    if (CHANCE(script, 20 * ((int)script->size - SAMPLE_SMALL))) write_map(script, domain, outer);
    return_unused(script);
}

void plan_parallel(Script *script) {
    script->parallel = true;
    (CHANCE(script, 60) ? plan_reduction : plan_map)(script);
}

void plan_scalar(Script *script) {
    script->parallel = false;
    Scope scope = current_scope(script);
    write_main_steps(script);
    Sort sort = draw_sort(script);
    if (CHANCE(script, 35)) {
        Scope branch = open_scope(script, "if %s", draw_phrase(script, SORT_TRUTH, 1).text);
        put_line(script, "return %s", phrase_widen(script, draw_phrase(script, sort, 1)).text);
        note_op(script->draft, "return");
        close_scope(script, branch);
    }
    PUSH(script->arena, script->results, phrase_widen(script, draw_closing_phrase(script, sort, scope)).text);
}

/* For work that goes along the last axis in order. If there are two axes, this enters the first. */
static Domain enter_rows(Script *script) {
    bool has_rows = script->dialect != SAMPLE_NUMBA || CHANCE(script, 35);
    Domain domain = draw_domain(script, has_rows ? 2 : 1);
    script->parallel &= has_rows;
    if (has_rows) enter_domain(script, (Domain){.rank = 1, .axes = {domain.axes[0]}});
    return domain;
}

void plan_scan(Script *script) {
    Scope outer = current_scope(script);
    Domain domain = enter_rows(script);
    Scope row = current_scope(script);
    Folds folds = begin_folds(script, false);
    Scope scope = enter_axis_loop(script, domain.axes[domain.rank - 1]);
    write_main_steps(script);
    update_folds(script, folds, scope);
    write_store(script, row);
    note_op(script->draft, "scan");
    close_scope(script, outer);
}

void plan_search(Script *script) {
    script->parallel = false;
    Scope scope = enter_domain(script, draw_domain(script, draw_rank(script)));
    write_main_steps(script);
    Phrase test = draw_phrase(script, SORT_TRUTH, 0);
    test = absorb_unused(script, phrase_join(script, test, "and", draw_phrase(script, SORT_TRUTH, 1)), scope);
    open_scope(script, "if %s", test.text);
    Variable *cursors[3];
    int rank = find_cursors(script, cursors);
    Text found = {.arena = script->arena};
    if (CHANCE(script, 60)) {
        for (int i = 0; i < rank; i++) {
            text_printf(&found, "%s%s", i ? ", " : "", cursors[i]->value.text);
            PUSH(script->arena, script->results, "-1");
        }
    } else {
        Phrase value = phrase_widen(script, draw_full_phrase(script, draw_sort(script)));
        text_puts(&found, value.text);
        PUSH(script->arena, script->results, phrase_literal(script, value.sort, 0).text);
    }
    put_line(script, "return %s", text_string(&found));
    note_op(script->draft, "return");
    close_scope(script, scope);
}

/* Each element takes in one that the loop has changed, or has yet to change. */
static void write_recurrence(Script *script, const Buffer *data, const char *own, const char *other, Scope scope) {
    Phrase term = draw_closing_phrase(script, data->item.sort, scope);
    const char *name = data->name;
    if (term.sort == SORT_INTEGER) {
        term = phrase_widen(script, phrase_confine(script, term, -4096, 4096));
        const char *symbol = draw_word(script, "+ - ^");
        Binding loosest = symbol[0] == '^' ? BINDS_UNARY : BINDS_PRODUCT;
        put_line(script, "%s[%s] = %s[%s] %s %s", name, own, name, other, symbol,
                 phrase_operand(script, term, loosest));
        return;
    }
    term = phrase_confine(script, term, -16, 16);
    Phrase share = phrase_literal(script, SORT_REAL, BETWEEN(script, 2, 5) / 10.0);
    put_line(script, "%s[%s] %s %s * %s[%s] + %s", name, own, CHANCE(script, 50) ? "=" : "+=", share.text, name, other,
             phrase_operand(script, term, BINDS_PRODUCT));
}

static void write_exchange(Script *script, const Buffer *data, const char *own, const char *other, Scope scope) {
    const char *name = data->name;
    Phrase test = phrase_atom(FORMAT(script, "%s[%s] > %s[%s]", name, other, name, own), SORT_TRUTH, 0, 1);
    test = phrase_join(script, test, "and", draw_phrase(script, SORT_TRUTH, 1));
    open_scope(script, "if %s", absorb_unused(script, test, scope).text);
    /* Warp unpacks a tuple only into names. */
    if (is_warp(script) || CHANCE(script, 30)) {
        const char *held = assign_variable(script, "held spare", buffer_item(script, data, own))->value.text;
        put_line(script, "%s[%s] = %s[%s]", name, own, name, other);
        put_line(script, "%s[%s] = %s", name, other, held);
    } else {
        put_line(script, "%s[%s], %s[%s] = %s[%s], %s[%s]", name, own, name, other, name, other, name, own);
    }
    note_op(script->draft, "swap");
}

/* Keeps the elements that pass a test, at the front of the array. */
static void plan_compaction(Script *script) {
    script->parallel = false;
    Domain domain = draw_domain(script, 1);
    Buffer *kept = add_totals(script, "kept_items selected survivors", draw_sort(script), 1, domain.axes);
    Variable *count = assign_variable(script, "count filled", phrase_literal(script, SORT_INTEGER, 0));
    count->value.high = script->axes.items[domain.axes[0]].length;
    const char *name = use_variable(count).text;
    Scope scope = enter_domain(script, domain);
    write_main_steps(script);
    open_scope(script, "if %s", draw_phrase(script, SORT_TRUTH, 1).text);
    put_line(script, "%s[%s] = %s", kept->name, name, draw_closing_phrase(script, kept->item.sort, scope).text);
    put_line(script, "%s += 1", name);
    close_scope(script, scope);
    PUSH(script->arena, script->results, name);
}

void plan_in_place(Script *script) {
    note_op(script->draft, "in_place");
    if (script->dialect == SAMPLE_NUMBA && CHANCE(script, 20)) {
        plan_compaction(script);
        return;
    }
    Scope scope = current_scope(script);
    Domain domain = enter_rows(script);
    Buffer *data = add_totals(script, "arr series state_of table", draw_sort(script), domain.rank, domain.axes);
    int margin = CHANCE(script, 50);
    enter_loops(script, &(Domain){.rank = 1, .axes = {domain.axes[domain.rank - 1]}, .margin = margin}, false);
    Variable *cursors[3];
    find_cursors(script, cursors);
    bool ordered_rows = script->dialect == SAMPLE_NUMBA && !script->parallel;
    int along = ordered_rows ? draw_below(script->draft, domain.rank) : domain.rank - 1;
    int offset = BETWEEN(script, 1, 4) * (CHANCE(script, 65) ? -1 : 1);
    if (CHANCE(script, 60)) offset = offset < 0 ? -1 : 1;
    Text own = {.arena = script->arena}, other = {.arena = script->arena};
    write_main_steps(script);
    for (int i = 0; i < domain.rank; i++) {
        text_printf(&own, "%s%s", i ? ", " : "", cursors[i]->value.text);
        text_printf(&other, "%s%s", i ? ", " : "", shifted_index(script, cursors[i], i == along ? offset : 0));
    }
    (CHANCE(script, 75) ? write_recurrence : write_exchange)(script, data, text_string(&own), text_string(&other),
                                                             scope);
    close_scope(script, scope);
}
