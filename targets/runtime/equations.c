// Solves equations between extents and the lengths of axes, for sizes that are not negative.
// Most yield to undoing one operation after another. The rest, such as n * n or a pair in n + m and
// n - m, are searched by halving the sizes' ranges and dropping the halves that cannot hold.
#include "targets/runtime/context.h"

#include <inttypes.h>

enum { STN_SEARCH_BUDGET = 100000, STN_MANY_SOLUTIONS = 2 };

static const stn_size_range stn_any_size = {0, STN_MAX_BYTES};

void stn_reset_sizes(stn_context *context) {
    context->equation_count = 0;
    for (int size = 0; size < context->module->size_count; size++) {
        stn_size_state *state = &context->size_states[size];
        state->range = stn_any_size;
        state->is_needed = false;
        if (state->given != STN_UNSET)
            stn_fix_size(context, size, state->given, "as given", NULL);
    }
}

bool stn_size_is_fixed(const stn_context *context, int size) {
    return context->size_states[size].range.low == context->size_states[size].range.high;
}

void stn_fix_size(stn_context *context, int size, int64_t value, const char *reason,
                  const char *source) {
    stn_size_state *state = &context->size_states[size];
    state->range = (stn_size_range){value, value};
    state->reason = reason;
    state->source = source;
    state->source_axis = -1;
    context->sizes[size] = value;
}

static void stn_fix_size_from(stn_context *context, int size, int64_t value,
                              const stn_equation *source) {
    stn_fix_size(context, size, value, NULL, source->owner);
    if (source->rank > 1)
        context->size_states[size].source_axis = source->axis;
}

static int64_t stn_length_of(const stn_equation *equation) {
    return equation->shape[equation->axis];
}

static bool stn_may_hold(const stn_context *context, const stn_equation *equation) {
    stn_size_range range = stn_extent_range(context, equation->extent);
    return range.low <= stn_length_of(equation) && stn_length_of(equation) <= range.high;
}

static __attribute__((noinline)) bool stn_has_unknown(const stn_context *context,
                                                      const stn_extent *extent) {
    if (extent->kind >= STN_EXTENT_ADD)
        return stn_has_unknown(context, extent->left) || stn_has_unknown(context, extent->right);
    return extent->kind == STN_EXTENT_SIZE && !stn_size_is_fixed(context, (int)extent->value);
}

static STN_COLD int stn_refuse_equation(stn_context *context, const stn_equation *equation) {
    stn_size_range range = stn_extent_range(context, equation->extent);
    stn_fail_shape(context, equation->owner, equation->shape, equation->rank);
    if (range.low != range.high)
        stn_say(context, ", but no sizes give %" PRId64 " for axis %d", stn_length_of(equation),
                equation->axis);
    else
        stn_say(context, ", but expected %" PRId64 " for axis %d", range.low, equation->axis);
    if (equation->extent->kind == STN_EXTENT_CONSTANT)
        return STN_ERROR_ARGUMENT;
    stn_say(context, ": that is ");
    return stn_say_extent(context, equation->extent);
}

int stn_check_equation(stn_context *context, const stn_equation *equation) {
    return stn_may_hold(context, equation) ? STN_OK : stn_refuse_equation(context, equation);
}

// Fixes the one unknown size in an equation, if that takes only +, - and *.
static STN_COLD void stn_invert(stn_context *context, const stn_equation *equation) {
    const stn_extent *extent = equation->extent;
    int64_t value = stn_length_of(equation);
    while (extent->kind >= STN_EXTENT_ADD) {
        bool goes_left = stn_has_unknown(context, extent->left);
        stn_size_range other = stn_extent_range(context, goes_left ? extent->right : extent->left);
        int64_t known = other.low;
        if (known != other.high || value == INT64_MIN)
            return;
        bool fails = true;
        if (extent->kind == STN_EXTENT_ADD)
            fails = __builtin_sub_overflow(value, known, &value);
        else if (extent->kind == STN_EXTENT_SUB)
            fails = __builtin_add_overflow(known, goes_left ? value : -value, &value);
        else if (extent->kind == STN_EXTENT_MUL && known != 0 && value % known == 0)
            fails = false, value /= known;
        if (fails)
            return;
        extent = goes_left ? extent->left : extent->right;
    }
    if (value >= 0 && stn_has_unknown(context, extent))
        stn_fix_size_from(context, (int)extent->value, value, equation);
}

typedef struct {
    int equations; // how many of the context's, from the first
    int found, budget;
} stn_size_search;

static STN_COLD stn_size_state *stn_widest_searched(stn_context *context) {
    stn_size_state *widest = NULL;
    int64_t width = 0;
    for (int size = 0; size < context->module->size_count; size++) {
        stn_size_state *state = &context->size_states[size];
        if (state->is_searched && state->range.high - state->range.low > width) {
            width = state->range.high - state->range.low;
            widest = state;
        }
    }
    return widest;
}

// Counts the solutions within the present ranges, and leaves the latest in context->sizes.
static STN_COLD void stn_search_ranges(stn_context *context, stn_size_search *search) {
    if (--search->budget < 0)
        search->found = STN_MANY_SOLUTIONS;
    if (search->found == STN_MANY_SOLUTIONS)
        return;
    for (int e = 0; e < search->equations; e++)
        if (!stn_may_hold(context, &context->equations[e]))
            return;
    stn_size_state *widest = stn_widest_searched(context);
    if (!widest) {
        search->found++;
        for (int size = 0; size < context->module->size_count; size++)
            context->sizes[size] = context->size_states[size].range.low;
        return;
    }
    stn_size_range whole = widest->range;
    int64_t middle = whole.low + (whole.high - whole.low) / 2;
    widest->range = (stn_size_range){whole.low, middle};
    stn_search_ranges(context, search);
    widest->range = (stn_size_range){middle + 1, whole.high};
    stn_search_ranges(context, search);
    widest->range = whole;
}

// The number of solutions of the first equations: 0, 1 or STN_MANY_SOLUTIONS.
static STN_COLD int stn_count_solutions(stn_context *context, int equations) {
    for (int size = 0; size < context->module->size_count; size++) {
        stn_size_state *state = &context->size_states[size];
        state->is_searched = false;
        for (int e = 0; e < equations && !stn_size_is_fixed(context, size); e++) {
            if (stn_extent_mentions(context->equations[e].extent, size)) {
                state->is_searched = true;
                state->source = context->equations[e].owner;
            }
        }
    }
    stn_size_search search = {equations, 0, STN_SEARCH_BUDGET};
    stn_search_ranges(context, &search);
    return search.found;
}

// Fixes the searched sizes if there is just one solution. Returns whether there is any.
static STN_COLD bool stn_settle_sizes(stn_context *context) {
    int solutions = stn_count_solutions(context, context->equation_count);
    for (int size = 0; solutions == 1 && size < context->module->size_count; size++)
        if (context->size_states[size].is_searched)
            stn_fix_size(context, size, context->sizes[size], NULL,
                         context->size_states[size].source);
    return solutions > 0;
}

// Blames the first equation that cannot hold along with those before it.
static STN_COLD int stn_refuse_equations(stn_context *context) {
    int last = 0;
    while (last + 1 < context->equation_count && stn_count_solutions(context, last + 1) > 0)
        last++;
    return stn_refuse_equation(context, &context->equations[last]);
}

int stn_solve_equations(stn_context *context) {
    const stn_equation *first = context->equations, *end = first + context->equation_count;
    for (const stn_equation *e = first; e < end; e++)
        if (e->extent->kind == STN_EXTENT_SIZE && stn_has_unknown(context, e->extent) &&
            stn_length_of(e) >= 0)
            stn_fix_size_from(context, (int)e->extent->value, stn_length_of(e), e);

    bool needs_search = false;
    for (const stn_equation *e = first; e < end; e++) {
        if (stn_has_unknown(context, e->extent))
            stn_invert(context, e);
        if (stn_has_unknown(context, e->extent))
            needs_search = true;
        else if (stn_check_equation(context, e))
            return STN_ERROR_ARGUMENT;
    }
    return needs_search && !stn_settle_sizes(context) ? stn_refuse_equations(context) : STN_OK;
}

void stn_propose_size(stn_context *context, int size, int64_t value, const char *reason) {
    stn_fix_size(context, size, value, reason, NULL);
    if (value < 0 || !stn_settle_sizes(context))
        context->size_states[size].range = stn_any_size;
}
