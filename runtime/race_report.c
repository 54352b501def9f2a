/* The message for a data race. */
#include <stdlib.h>

#include "runtime/races.h"

enum { MOST_AXES = 32 };

/* Undoes offset + sum(index * stride), from the longest stride down. */
static void find_indices(Element element, int64_t *indices) {
    const int64_t *shape = element.layout + 1, *strides = shape + element.rank;
    int64_t rest = element.position - element.layout[0];
    bool is_found[MOST_AXES] = {0};
    for (int axis = 0; axis < element.rank; axis++)
        if (strides[axis] < 0) rest -= (shape[axis] - 1) * strides[axis];
    for (int round = 0; round < element.rank; round++) {
        int widest = -1;
        for (int axis = 0; axis < element.rank; axis++)
            if (!is_found[axis] && (widest < 0 || llabs(strides[axis]) > llabs(strides[widest]))) widest = axis;
        int64_t stride = llabs(strides[widest]), steps = stride ? min64(rest / stride, shape[widest] - 1) : 0;
        rest -= steps * stride;
        indices[widest] = strides[widest] < 0 ? shape[widest] - 1 - steps : steps;
        is_found[widest] = true;
    }
}

static void write_element(Writer *out, Element element) {
    if (element.rank < 0 || element.rank > MOST_AXES) {
        akc_write_printf(out, "element %lld of %s", (long long)element.position,
                         *element.array ? element.array : "an array");
        return;
    }
    int64_t indices[MOST_AXES];
    find_indices(element, indices);
    akc_write_printf(out, "%s[%s", *element.array ? element.array : "element ", element.rank ? "" : "()");
    for (int axis = 0; axis < element.rank; axis++)
        akc_write_printf(out, "%s%lld", axis ? ", " : "", (long long)indices[axis]);
    akc_write_text(out, *element.array ? "]" : "] of an array");
}

static void write_place(Writer *out, const char *name, int64_t number, const int64_t size[3]) {
    akc_write_printf(out, "%s (%lld, %lld, %lld)", name, (long long)(number % size[0]),
                     (long long)(number / size[0] % size[1]), (long long)(number / size[0] / size[1]));
}

static void write_deed(Writer *out, const Races *races, Conflict conflict) {
    int64_t who = conflict.access.who;
    if (races->scope == AKC_RACE_GRID) {
        write_place(out, "block", who >> AKC_RACE_THREAD_BITS, races->grid);
        write_place(out, ", thread", who % BLOCK_THREADS, races->block_size);
    } else {
        akc_write_printf(out, "iteration %lld", (long long)who);
    }
    akc_write_text(out, conflict.kind == AKC_RACE_READ    ? " reads it"
                        : conflict.kind == AKC_RACE_WRITE ? " writes it"
                                                          : " updates it atomically");
}

static const char *hint_for(const Races *races, Conflict current, Conflict earlier) {
    if (races->scope != AKC_RACE_GRID)
        return "give each iteration its own elements, reduce into a scalar, or use range for this loop";
    bool is_one_block = current.access.who >> AKC_RACE_THREAD_BITS == earlier.access.who >> AKC_RACE_THREAD_BITS;
    return is_one_block
               ? "put cuda.syncthreads() between the two, or use cuda.atomic for both"
               : "blocks run in any order: write to another array, use two launches, or use cuda.atomic for both";
}

char *akc_race_report(const Races *races, const AkcProgram *program, Element element, Conflict current,
                      Conflict earlier) {
    const AkcSite *here = &program->sites[current.access.site], *there = &program->sites[earlier.access.site];
    Writer out = {0};
    akc_write_printf(&out, "%s: error: RuntimeError: data race on ", here->position);
    write_element(&out, element);
    akc_write_text(&out, ": ");
    write_deed(&out, races, current);
    akc_write_printf(&out, "\n%s%s: note: ", here->excerpt, there->position);
    write_deed(&out, races, earlier);
    akc_write_printf(&out, "%s, and nothing orders the two\n%shint: %s\n", current.kind == earlier.kind ? " too" : "",
                     there->excerpt, hint_for(races, current, earlier));
    return out.data;
}
