// Interval arithmetic on the formulas of extents. On single values it is plain evaluation.
#include "targets/runtime/context.h"

static int64_t stn_lesser(int64_t a, int64_t b) {
    return a < b ? a : b;
}

static int64_t stn_greater(int64_t a, int64_t b) {
    return a > b ? a : b;
}

// Operands and results stay within -INT64_MAX..INT64_MAX, and a divisor is not zero.
static int64_t stn_apply_extent(stn_extent_kind kind, int64_t a, int64_t b) {
    int64_t result;
    switch (kind) {
    case STN_EXTENT_SUB: return stn_apply_extent(STN_EXTENT_ADD, a, -b);
    case STN_EXTENT_ADD:
        if (__builtin_add_overflow(a, b, &result))
            return a < 0 ? -INT64_MAX : INT64_MAX;
        return stn_greater(result, -INT64_MAX);
    case STN_EXTENT_MUL:
        if (__builtin_mul_overflow(a, b, &result))
            return (a < 0) != (b < 0) ? -INT64_MAX : INT64_MAX;
        return stn_greater(result, -INT64_MAX);
    case STN_EXTENT_DIV: return a / b - (a % b != 0 && (a < 0) != (b < 0));
    case STN_EXTENT_MOD: return a % b + (a % b != 0 && (a < 0) != (b < 0) ? b : 0);
    case STN_EXTENT_MIN: return stn_lesser(a, b);
    default: return stn_greater(a, b);
    }
}

// An operation that is monotonic in each operand has its extremes at the corners.
static STN_COLD stn_size_range stn_combine_ranges(stn_extent_kind kind, stn_size_range a,
                                                  stn_size_range b) {
    if (kind == STN_EXTENT_MOD)
        return (stn_size_range){stn_lesser(b.low + 1, 0), stn_greater(b.high - 1, 0)};
    if (kind == STN_EXTENT_DIV && b.low < 0 && b.high > 0)
        return (stn_size_range){-INT64_MAX, INT64_MAX};
    stn_size_range range = {INT64_MAX, -INT64_MAX};
    for (int corner = 0; corner < 4; corner++) {
        int64_t value =
            stn_apply_extent(kind, corner & 1 ? a.high : a.low, corner & 2 ? b.high : b.low);
        range.low = stn_lesser(range.low, value);
        range.high = stn_greater(range.high, value);
    }
    return range;
}

static stn_size_range stn_single_value(int64_t value) {
    return (stn_size_range){value, value};
}

__attribute__((noinline)) stn_size_range stn_extent_range(const stn_context *context,
                                                          const stn_extent *extent) {
    if (extent->kind == STN_EXTENT_SIZE)
        return context->size_states[extent->value].range;
    if (extent->kind == STN_EXTENT_CONSTANT)
        return stn_single_value(stn_greater(extent->value, -INT64_MAX));
    if (extent->kind == STN_EXTENT_POINTS)
        return stn_single_value(context->spaces[extent->value].count);

    stn_size_range a = stn_extent_range(context, extent->left);
    stn_size_range b = stn_extent_range(context, extent->right);
    if (extent->kind == STN_EXTENT_DIV || extent->kind == STN_EXTENT_MOD)
        b = (stn_size_range){b.low == 0 ? 1 : b.low, b.high == 0 ? -1 : b.high};
    if (a.high < a.low || b.high < b.low)
        return (stn_size_range){1, 0};
    if (a.low == a.high && b.low == b.high)
        return stn_single_value(stn_apply_extent(extent->kind, a.low, b.low));
    return stn_combine_ranges(extent->kind, a, b);
}

__attribute__((noinline)) bool stn_extent_mentions(const stn_extent *extent, int size) {
    if (extent->kind >= STN_EXTENT_ADD)
        return stn_extent_mentions(extent->left, size) || stn_extent_mentions(extent->right, size);
    return extent->kind == STN_EXTENT_SIZE && extent->value == size;
}

STN_COLD int stn_evaluate_shape(stn_context *context, const char *owner,
                                const stn_extent *const *extents, int rank, int64_t *shape) {
    for (int axis = 0; axis < rank; axis++) {
        stn_size_range range = stn_extent_range(context, extents[axis]);
        const char *fault = range.low != range.high  ? "a division by zero"
                            : range.low < 0          ? "negative"
                            : range.low == INT64_MAX ? "too large"
                                                     : NULL;
        if (fault) {
            stn_fail(context, STN_ERROR_ARGUMENT, "the extent of axis %d of '%s' is %s: ", axis,
                     owner, fault);
            return stn_say_extent(context, extents[axis]);
        }
        shape[axis] = range.low;
    }
    return STN_OK;
}
