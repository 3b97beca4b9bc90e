// Shapes and strides.
#include "targets/runtime/processor.h"

int64_t stn_make_dense(stn_field *field) {
    int64_t limit = STN_MAX_BYTES / 8, count = 1;
    for (int axis = field->rank - 1; axis >= 0; axis--) {
        field->stride[axis] = count;
        if (field->shape[axis] < 0 || __builtin_mul_overflow(count, field->shape[axis], &count) ||
            count > limit)
            return -1;
    }
    return count;
}

int64_t stn_element_count(const stn_field *field) {
    int64_t count = 1;
    for (int axis = field->rank - 1; axis >= 0; axis--)
        count *= field->shape[axis];
    return count;
}

bool stn_same_shape(const stn_field *a, const stn_field *b) {
    bool same = a->rank == b->rank;
    for (int axis = 0; same && axis < a->rank; axis++)
        same = a->shape[axis] == b->shape[axis];
    return same;
}

bool stn_same_view(const stn_field *a, const stn_field *b) {
    bool same = a->data == b->data && stn_same_shape(a, b);
    for (int axis = 0; same && axis < a->rank; axis++)
        same = a->shape[axis] == 1 || a->stride[axis] == b->stride[axis];
    return same;
}

// An axis with one element keeps its dense stride, since hosts put anything there.
static bool stn_take_strides(stn_field *view, const int64_t *stride) {
    bool is_dense = true;
    for (int axis = 0; axis < view->rank; axis++)
        is_dense &= stride[axis] == 0;
    for (int axis = 0; !is_dense && axis < view->rank; axis++) {
        if (view->shape[axis] == 1)
            continue;
        int64_t span, limit = STN_MAX_BYTES / 8;
        if (__builtin_mul_overflow(stride[axis], view->shape[axis], &span) || span > limit ||
            span < -limit)
            return false;
        view->stride[axis] = stride[axis];
    }
    return true;
}

int stn_take_view(stn_context *context, stn_field *view, const char *name,
                  const stn_host_argument *argument) {
    if (view->rank > 0 && !argument->shape)
        return stn_fail(context, STN_ERROR_ARGUMENT, "'%s' has no shape", name);
    view->data = argument->data;
    view->memory = view->rank > 0 ? argument->memory : STN_HOST;
    for (int axis = 0; axis < view->rank; axis++)
        view->shape[axis] = argument->shape[axis];

    int64_t count = stn_make_dense(view);
    if (count < 0) {
        stn_fail_shape(context, name, view->shape, view->rank);
        return stn_say(context, ", which is negative or too large");
    }
    if (count == 0) {
        view->memory = stn_processor_of(context)->memory;
        view->data = context; // never read, but kernels may add zero to it, which NULL forbids
        return STN_OK;
    }
    if (!view->data)
        return stn_fail(context, STN_ERROR_ARGUMENT, "the data of '%s' is NULL", name);
    if (argument->stride && !stn_take_strides(view, argument->stride)) {
        stn_fail(context, STN_ERROR_ARGUMENT, "'%s' reaches beyond any memory with strides ", name);
        return stn_say_list(context, argument->stride, view->rank);
    }
    return stn_processor_of(context)->check_memory(context, view, name);
}
