// Whether strided views share memory. That is so if a bounded linear equation has a solution:
//
//     step[0] * x[0] + step[1] * x[1] + ... + rest = target,
//     0 <= x[k] <= most[k],  0 <= rest <= slack
//
// The problem is NP-complete, but for slices of ordinary arrays each unknown, taken from the
// largest step down, has one or two candidates.
#include "targets/runtime/context.h"

enum { STN_OVERLAP_BUDGET = 1 << 20 };

typedef struct {
    int count;
    int64_t step[2 * STN_MAX_RANK], most[2 * STN_MAX_RANK]; // steps descend, and are distinct
    int64_t slack, budget;
} stn_lattice;

static int64_t stn_magnitude(int64_t value) {
    return value < 0 ? -value : value;
}

static STN_COLD void stn_add_unknown(stn_lattice *lattice, int64_t step, int64_t most) {
    if (step == 0 || most == 0)
        return;
    int at = 0;
    while (at < lattice->count && lattice->step[at] > step)
        at++;
    if (at < lattice->count && lattice->step[at] == step) {
        lattice->most[at] += most;
        return;
    }
    for (int k = lattice->count++; k > at; k--) {
        lattice->step[k] = lattice->step[k - 1];
        lattice->most[k] = lattice->most[k - 1];
    }
    lattice->step[at] = step;
    lattice->most[at] = most;
}

static STN_COLD int64_t stn_common_divisor(int64_t a, int64_t b) {
    return b == 0 ? a : stn_common_divisor(b, a % b);
}

// Whether the unknowns from `first` on can make up the target.
static STN_COLD bool stn_reaches(stn_lattice *lattice, int first, int64_t target) {
    if (target < 0 || first == lattice->count)
        return target >= 0 && target <= lattice->slack;
    int64_t step = lattice->step[first], divisor = step, others = lattice->slack;
    for (int k = first + 1; k < lattice->count; k++) {
        divisor = stn_common_divisor(divisor, lattice->step[k]);
        others += lattice->step[k] * lattice->most[k];
    }
    if (target % divisor > lattice->slack)
        return false;
    int64_t x = target > others ? (target - others + step - 1) / step : 0;
    for (; x <= lattice->most[first] && x * step <= target; x++)
        if (--lattice->budget < 0 || stn_reaches(lattice, first + 1, target - x * step))
            return true;
    return false;
}

// The addresses of a view's first and last byte.
typedef struct {
    uintptr_t low, high;
} stn_byte_span;

static stn_byte_span stn_span_of(const stn_field *view) {
    int64_t bytes = stn_type_bytes(view->type);
    stn_byte_span span = {(uintptr_t)view->data, (uintptr_t)view->data + (uintptr_t)bytes - 1};
    for (int axis = 0; axis < view->rank; axis++) {
        int64_t reach = view->stride[axis] * (view->shape[axis] - 1) * bytes;
        *(reach < 0 ? &span.low : &span.high) += (uintptr_t)reach;
    }
    return span;
}

static STN_COLD void stn_add_view(stn_lattice *lattice, const stn_field *view) {
    int64_t bytes = stn_type_bytes(view->type);
    for (int axis = 0; axis < view->rank; axis++)
        stn_add_unknown(lattice, stn_magnitude(view->stride[axis]) * bytes, view->shape[axis] - 1);
    lattice->slack += bytes - 1;
}

// A shared byte lies some way above the start of `a`, and the rest of the way below the end of `b`.
bool stn_views_overlap(const stn_field *a, const stn_field *b) {
    if (stn_element_count(a) == 0 || stn_element_count(b) == 0)
        return false;
    stn_byte_span first = stn_span_of(a), second = stn_span_of(b);
    if (first.high < second.low || second.high < first.low)
        return false;
    stn_lattice lattice = {.budget = STN_OVERLAP_BUDGET};
    stn_add_view(&lattice, a);
    stn_add_view(&lattice, b);
    return stn_reaches(&lattice, 0, (int64_t)(second.high - first.low));
}

// Whether two indices that first differ on `axis` give one element. Their difference is 1..last
// there and -last..last on later axes; each is shifted to start at 0.
static STN_COLD bool stn_collides_from(const stn_field *view, int axis) {
    stn_lattice lattice = {.budget = STN_OVERLAP_BUDGET};
    int64_t target = -stn_magnitude(view->stride[axis]);
    stn_add_unknown(&lattice, -target, view->shape[axis] - 2);
    for (int later = axis + 1; later < view->rank; later++) {
        int64_t step = stn_magnitude(view->stride[later]), last = view->shape[later] - 1;
        stn_add_unknown(&lattice, step, 2 * last);
        target += step * last;
    }
    return stn_reaches(&lattice, 0, target);
}

bool stn_view_overlaps_itself(const stn_field *view) {
    if (stn_element_count(view) == 0)
        return false;
    int64_t inner_reach = 0;
    for (int axis = view->rank - 1; axis >= 0; axis--) {
        int64_t step = stn_magnitude(view->stride[axis]);
        if (view->shape[axis] > 1 && step <= inner_reach && stn_collides_from(view, axis))
            return true;
        inner_reach += step * (view->shape[axis] - 1);
    }
    return false;
}
