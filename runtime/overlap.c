/* Whether two views of one buffer share an element.
 *
 * They do if a sum of strides, each taken a bounded number of times, equals the distance between their corners. That is
 * hard in general, but the views of one array have nested strides, and a search from the largest has few branches. */
#include <stdlib.h>

#include "runtime/common.h"

enum { MOST_TERMS = 2 * 32 + 1, MOST_STEPS = 200 };

typedef struct {
    int64_t stride, most;
    int64_t reach, divisor; /* of this term and all the smaller ones */
} Term;

typedef struct {
    Term terms[MOST_TERMS];
    int count, steps;
    int64_t distance;
    bool is_empty;
} Search;

/* Keeps the terms positive, distinct and in falling order. */
static void add_term(Search *s, int64_t stride, int64_t most) {
    if (stride < 0) s->distance -= stride * most;
    stride = llabs(stride);
    if (stride == 0 || most == 0) return;
    int at = 0;
    while (at < s->count && s->terms[at].stride > stride) at++;
    if (at == s->count || s->terms[at].stride != stride) {
        memmove(&s->terms[at + 1], &s->terms[at], (size_t)(s->count++ - at) * sizeof(Term));
        s->terms[at] = (Term){.stride = stride};
    }
    s->terms[at].most += most;
}

static const int64_t *add_view(Search *s, const int64_t *view, int64_t rank, int sign) {
    const int64_t *shape = view + 2, *strides = shape + rank;
    s->distance -= sign * view[0];
    add_term(s, sign, view[1] - 1);
    for (int axis = 0; axis < rank; axis++) {
        s->is_empty |= shape[axis] == 0;
        add_term(s, sign * strides[axis], shape[axis] - 1);
    }
    return strides + rank;
}

static int64_t common_divisor(int64_t x, int64_t y) {
    return y ? common_divisor(y, x % y) : x;
}

/* A search that takes too long answers yes, which costs only a temporary. */
static bool reaches(Search *s, int first, int64_t distance) {
    if (first == s->count) return distance == 0;
    const Term *term = &s->terms[first];
    if (distance < 0 || distance > term->reach || distance % term->divisor) return false;
    int64_t rest = term->reach - term->stride * term->most;
    for (int64_t times = min64(distance / term->stride, term->most);
         times >= 0 && distance - times * term->stride <= rest; times--)
        if (++s->steps > MOST_STEPS || reaches(s, first + 1, distance - times * term->stride)) return true;
    return false;
}

int64_t akc_rt_views_overlap(int64_t first_rank, int64_t second_rank, const uint64_t *words) {
    Search s;
    s.count = s.steps = 0;
    s.distance = s.is_empty = false;
    add_view(&s, add_view(&s, (const int64_t *)words, first_rank, 1), second_rank, -1);
    if (s.is_empty) return false;
    int64_t reach = 0, divisor = 0;
    for (int i = s.count - 1; i >= 0; i--) {
        s.terms[i].reach = reach += s.terms[i].stride * s.terms[i].most;
        s.terms[i].divisor = divisor = common_divisor(s.terms[i].stride, divisor);
    }
    return reaches(&s, 0, s.distance);
}
