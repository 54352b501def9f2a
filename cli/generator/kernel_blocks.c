/* CUDA kernels whose threads work together, through shared memory or shuffles.
 *
 * Every thread reaches every barrier and shuffle. One past the end of the data contributes zero. */
#include "cli/generator/kernel.h"

typedef struct {
    int axis, size;                   /* of the data; the threads in a block */
    const char *index, *thread, *tpb; /* names */
    Variable *value;                  /* what this thread contributes */
} Team;

static Scope enter_bounds(Script *script, const Team *team) {
    Scope scope = open_scope(script, "if %s < %s", team->index, axis_extent(script, team->axis).text);
    add_cursor(script, team->index, team->axis);
    script->routine->trips *= script->axes.items[team->axis].length;
    return scope;
}

static Team begin_team(Script *script, int size, const char *thread_names, const char *thread_source) {
    int length = draw_length(script);
    Team team = {.axis = add_axis(script, length, NULL), .size = size, .index = claim_index_name(script, "i")};
    script->draft->sample.block[0] = size;
    script->draft->sample.grid[0] = (length + size - 1) / size;
    put_line(script, "%s = cuda.grid(1)", team.index);
    if (thread_names) put_line(script, "%s = %s", team.thread = claim_name(script, thread_names), thread_source);
    Sort sort = draw_sort(script);
    team.value = assign_variable(script, "mine partial own", phrase_literal(script, sort, 0));
    team.value->hidden = true;
    Scope scope = enter_bounds(script, &team);
    write_main_steps(script);
    double limit = sort == SORT_INTEGER ? 65536 : 32;
    Phrase value =
        phrase_widen(script, phrase_confine(script, draw_closing_phrase(script, sort, scope), -limit, limit));
    put_line(script, "%s = %s", team.value->value.text, value.text);
    close_scope(script, scope);
    team.value->value = phrase_union(team.value->value, value);
    team.value->hidden = false;
    team.value->used = true;
    return team;
}

static void finish_team(Script *script, const Team *team) {
    Scope scope = enter_bounds(script, team);
    write_store(script, (Scope){0});
    close_scope(script, scope);
}

static void put_barrier(Script *script) {
    put_line(script, "cuda.syncthreads()");
    note_op(script->draft, "barrier");
}

static Buffer *add_shared(Script *script, Sort sort, int rank, const int *axes) {
    Buffer *tile = add_buffer(script, "tile cache shared smem", ROLE_LOCAL, sort, rank, axes);
    const char *shape = axis_extent(script, axes[0]).text;
    if (rank == 2) shape = FORMAT(script, "(%s, %s)", shape, axis_extent(script, axes[1]).text);
    text_printf(&script->allocations, "    %s = cuda.shared.array(%s, %s)\n", tile->name, shape,
                spell_dtype(script, tile->dtype));
    note_op(script->draft, "shared_memory");
    return tile;
}

static int add_constant_axis(Script *script, const char *words, int length) {
    return add_axis(script, length, define_constant(script, words, FORMAT(script, "%d", length)));
}

/* Writes one step of joining the values of `count` threads, and gives the bounds after the last. */
static Phrase combine_across(Script *script, Phrase own, const char *how, Phrase other, int count) {
    Phrase joined = phrase_join(script, own, how, other);
    if (!streq(how, "+")) {
        put_line(script, "%s = %s", own.text, joined.text);
        return own;
    }
    put_line(script, "%s += %s", own.text, other.text);
    return phrase_union(own, phrase_repeated(own, count));
}

/* The first thread of each block or warp hands its result on, or all threads go on to use it. */
static void deliver(Script *script, const Team *team, Phrase result, const char *how, bool all_have_it) {
    if (all_have_it) {
        assign_variable(script, "pooled overall", result);
        finish_team(script, team);
        return;
    }
    Scope scope = open_scope(script, "if %s == 0", team->thread);
    bool per_block = team->tpb && CHANCE(script, 50);
    int axis = add_axis(script, per_block ? (int)script->draft->sample.grid[0] : 1, "1");
    Buffer *totals = add_totals(script, "partials totals summary", result.sort, 1, &axis);
    if (per_block)
        put_line(script, "%s[cuda.blockIdx.x] = %s", totals->name, result.text);
    else
        write_accumulation(script, totals, "0", result, streq(how, "+") ? "add" : how);
    close_scope(script, scope);
}

static void write_tree(Script *script, const Team *team, Buffer *tile) {
    const char *how = draw_word(script, "+ + max min"), *stride = claim_name(script, "half reach gap_size");
    put_line(script, "%s = %s // 2", stride, CHANCE(script, 50) ? team->tpb : "cuda.blockDim.x");
    Scope loop = open_scope(script, "while %s > 0", stride);
    Scope branch = open_scope(script, "if %s < %s", team->thread, stride);
    Phrase own = buffer_item(script, tile, team->thread);
    Phrase other = buffer_item(script, tile, FORMAT(script, "%s + %s", team->thread, stride));
    tile->item = combine_across(script, own, how, other, team->size);
    close_scope(script, branch);
    put_barrier(script);
    put_line(script, CHANCE(script, 50) ? "%s //= 2" : "%s >>= 1", stride);
    close_scope(script, loop);
    deliver(script, team, buffer_item(script, tile, "0"), how, CHANCE(script, 40));
}

static void write_block_scan(Script *script, const Team *team, Buffer *tile) {
    const char *how = draw_word(script, "+ + max"), *offset = claim_name(script, "lag reach");
    Phrase own = team->value->value;
    put_line(script, "%s = 1", offset);
    Scope loop = open_scope(script, "while %s < %s", offset, team->tpb);
    Scope branch = open_scope(script, "if %s >= %s", team->thread, offset);
    Phrase earlier = buffer_item(script, tile, FORMAT(script, "%s - %s", team->thread, offset));
    Phrase combined = combine_across(script, own, how, earlier, team->size);
    close_scope(script, branch);
    put_barrier(script);
    put_line(script, "%s[%s] = %s", tile->name, team->thread, own.text);
    put_barrier(script);
    put_line(script, "%s *= 2", offset);
    close_scope(script, loop);
    team->value->value = combined;
    team->value->used = false;
    note_op(script->draft, "scan");
    finish_team(script, team);
}

static void write_neighbour_exchange(Script *script, const Team *team, Buffer *tile) {
    Scope scope = current_scope(script);
    Variable *thread = add_cursor(script, team->thread, tile->axes[0]);
    const char *indices[] = {NULL, NULL, FORMAT(script, "%s - 1 - %s", team->tpb, team->thread)};
    indices[0] = shifted_index(script, thread, -1);
    indices[1] = shifted_index(script, thread, BETWEEN(script, 1, 2));
    close_scope(script, scope);
    for (int i = 0, forced = BETWEEN(script, 0, 2); i < COUNT_OF(indices); i++)
        if (i == forced || CHANCE(script, 40))
            assign_variable(script, "beside peer opposite_value", buffer_item(script, tile, indices[i]));
    finish_team(script, team);
}

/* Each thread folds the whole tile. */
static void write_tile_sweep(Script *script, const Team *team, Buffer *tile) {
    Scope bounds = enter_bounds(script, team);
    Folds folds = begin_folds(script, false);
    Scope loop = enter_axis_loop(script, tile->axes[0]);
    assign_variable(script, "peer theirs", read_buffer(script, tile));
    script->routine->nesting++;
    update_folds(script, folds, loop);
    script->routine->nesting--;
    close_scope(script, loop);
    end_folds(folds);
    write_store(script, bounds);
    close_scope(script, bounds);
}

static void plan_shared_histogram(Script *script) {
    int bins = add_constant_axis(script, "BINS NUM_BINS", BETWEEN(script, 4, 16)), length = draw_length(script);
    Team team = {.axis = add_axis(script, length, NULL), .size = 16 << BETWEEN(script, 0, 2)};
    script->draft->sample.block[0] = team.size;
    script->draft->sample.grid[0] = (length + team.size - 1) / team.size;
    Sort sort = draw_sort(script);
    Buffer *local = add_shared(script, sort, 1, &bins), *global = add_totals(script, "hist bins", sort, 1, &bins);
    put_line(script, "%s = cuda.grid(1)", team.index = claim_index_name(script, "i"));
    put_line(script, "%s = cuda.threadIdx.x", team.thread = claim_name(script, "tx tid"));
    const char *owns_bin = FORMAT(script, "%s < %s", team.thread, axis_extent(script, bins).text);
    Scope scope = open_scope(script, "if %s", owns_bin);
    put_line(script, "%s[%s] = 0", local->name, team.thread);
    close_scope(script, scope);
    put_barrier(script);
    enter_bounds(script, &team);
    write_main_steps(script);
    const char *index = draw_scattered_index(script, bins);
    write_accumulation(script, local, index, draw_closing_phrase(script, sort, scope), "add");
    close_scope(script, scope);
    put_barrier(script);
    open_scope(script, "if %s", owns_bin);
    write_accumulation(script, global, team.thread, buffer_item(script, local, team.thread), "add");
    close_scope(script, scope);
}

/* Loads one element of a tile, or zero beyond the matrix. */
static void write_tile_load(Script *script, Buffer *tile, const char *const indices[2], const int axes[2]) {
    Buffer *matrix = add_buffer(script, "A B lhs_mat rhs_mat", ROLE_INPUT, SORT_REAL, 2, axes);
    Scope scope = open_scope(script, "if %s < %s and %s < %s", indices[0], axis_extent(script, axes[0]).text,
                             indices[1], axis_extent(script, axes[1]).text);
    Phrase value = buffer_item(script, matrix, FORMAT(script, "%s, %s", indices[0], indices[1]));
    put_line(script, "%s[ty, tx] = %s", tile->name, value.text);
    close_scope(script, scope);
    open_scope(script, "else");
    put_line(script, "%s[ty, tx] = 0.0", tile->name);
    close_scope(script, scope);
    tile->item = phrase_union(value, phrase_literal(script, SORT_REAL, 0));
}

static void plan_tiled_product(Script *script) {
    static const char *const reserved[] = {"row", "col", "tx", "ty", "start", "k"};
    for (int i = 0; i < COUNT_OF(reserved); i++) claim_name(script, reserved[i]);
    int size = 4 << BETWEEN(script, 0, 1), side = add_constant_axis(script, "TILE TPB", size), axes[3];
    for (int i = 0; i < 3; i++) axes[i] = add_axis(script, BETWEEN(script, 4, 5 + 4 * (int)script->size), NULL);
    for (int i = 0; i < 2; i++) {
        script->draft->sample.block[i] = size;
        script->draft->sample.grid[i] = (script->axes.items[axes[1 - i]].length + size - 1) / size;
    }
    const char *tile = axis_extent(script, side).text;
    Buffer *left = add_shared(script, SORT_REAL, 2, (int[]){side, side});
    Buffer *right = add_shared(script, SORT_REAL, 2, (int[]){side, side});
    put_line(script, "col, row = cuda.grid(2)");
    put_line(script, "tx, ty = cuda.threadIdx.x, cuda.threadIdx.y");
    Variable *sum = assign_variable(script, "acc dot", phrase_literal(script, SORT_REAL, 0));
    Scope scope = open_scope(script, "for start in range(0, %s, %s)", axis_extent(script, axes[2]).text, tile);
    write_tile_load(script, left, (const char *[]){"row", "start + tx"}, (int[]){axes[0], axes[2]});
    write_tile_load(script, right, (const char *[]){"start + ty", "col"}, (int[]){axes[2], axes[1]});
    put_barrier(script);
    Scope inner = open_scope(script, "for k in range(%s)", tile);
    Phrase term = phrase_join(script, buffer_item(script, left, "ty, k"), "*", buffer_item(script, right, "k, tx"));
    put_line(script, "%s += %s", sum->value.text, term.text);
    close_scope(script, inner);
    put_barrier(script);
    close_scope(script, scope);
    sum->value = phrase_union(sum->value, phrase_repeated(term, script->axes.items[axes[2]].length));
    note_op(script->draft, "matmul");
    open_scope(script, "if row < %s and col < %s", axis_extent(script, axes[0]).text,
               axis_extent(script, axes[1]).text);
    add_cursor(script, "row", axes[0]);
    add_cursor(script, "col", axes[1]);
    script->routine->trips *= script->axes.items[axes[0]].length * script->axes.items[axes[1]].length;
    write_main_steps(script);
    write_store(script, (Scope){0});
    close_scope(script, scope);
}

void plan_shared(Script *script) {
    static void (*const uses[])(Script *, const Team *, Buffer *) = {write_tree, write_tree, write_block_scan,
                                                                     write_neighbour_exchange, write_tile_sweep};
    if (CHANCE(script, 28)) {
        (CHANCE(script, 50) ? plan_shared_histogram : plan_tiled_product)(script);
        return;
    }
    Team team = begin_team(script, 8 << BETWEEN(script, 0, 3), "tx tid", "cuda.threadIdx.x");
    int axis = add_constant_axis(script, "TPB BLOCK THREADS", team.size);
    team.tpb = axis_extent(script, axis).text;
    Buffer *tile = add_shared(script, team.value->value.sort, 1, &axis);
    tile->item = team.value->value;
    put_line(script, "%s[%s] = %s", tile->name, team.thread, team.value->value.text);
    put_barrier(script);
    ONE_OF(script, uses)(script, &team, tile);
}

static Phrase shuffled(Script *script, Phrase value, const char *kind, const char *lane) {
    note_op(script->draft, "shuffle");
    value.text = FORMAT(script, "cuda.shfl%s_sync(0xFFFFFFFF, %s, %s)", kind, value.text, lane);
    return value;
}

/* A reduction down or across the warp, or a scan up it. */
static void write_shuffle_loop(Script *script, const Team *team, const char *kind) {
    const char *how = draw_word(script, "+ + max min"), *offset = claim_name(script, "lag reach hop");
    bool scans = streq(kind, "_up");
    Phrase own = team->value->value;
    put_line(script, "%s = %d", offset, scans ? 1 : 16);
    Scope loop = open_scope(script, scans ? "while %s < 32" : "while %s > 0", offset);
    Phrase other = shuffled(script, own, kind, offset);
    Scope branch = current_scope(script);
    if (scans) {
        other = use_variable(assign_variable(script, "below earlier", other));
        branch = open_scope(script, "if %s >= %s", team->thread, offset);
    }
    Phrase combined = combine_across(script, own, how, other, 32);
    close_scope(script, branch);
    put_line(script, scans ? "%s *= 2" : "%s //= 2", offset);
    close_scope(script, loop);
    team->value->value = combined;
    if (streq(kind, "_down")) {
        deliver(script, team, team->value->value, how, false);
        return;
    }
    team->value->used = false;
    finish_team(script, team);
}

static void write_vote(Script *script, const Team *team) {
    Phrase own = team->value->value;
    const char *test = phrase_join_number(script, own, ">", own.places == ROUNDED ? 0.253 : 0).text;
    note_op(script->draft, "vote");
    if (CHANCE(script, 50)) {
        const char *call = FORMAT(script, "cuda.popc(cuda.ballot_sync(0xFFFFFFFF, %s))", test);
        assign_variable(script, "voters agreeing", phrase_atom(call, SORT_INTEGER, 0, 32));
    } else {
        const char *call = FORMAT(script, "cuda.%s_sync(0xFFFFFFFF, %s)", CHANCE(script, 60) ? "any" : "all", test);
        assign_variable(script, "agreed raised_flag", phrase_atom(call, SORT_TRUTH, 0, 1));
    }
}

void plan_shuffle(Script *script) {
    static const char *const kinds[] = {"_down", "_up", "_xor", ""};
    int kind = BETWEEN(script, 0, 3);
    bool loops = kind < 3 && CHANCE(script, 70);
    const char *source = CHANCE(script, 50) ? "cuda.laneid" : "cuda.threadIdx.x % 32";
    Team team = begin_team(script, 32 * BETWEEN(script, 1, 3), loops && kind < 2 ? "lane" : NULL, source);
    if (loops) {
        write_shuffle_loop(script, &team, kinds[kind]);
        return;
    }
    const char *lane = FORMAT(script, "%d", kind == 3 ? BETWEEN(script, 0, 31) : 1 << BETWEEN(script, 0, 4));
    assign_variable(script, "peer theirs", shuffled(script, team.value->value, kinds[kind], lane));
    if (CHANCE(script, 50)) write_vote(script, &team);
    finish_team(script, &team);
}
