// Copies between layouts on the device, and between the device and the host.
#include "targets/runtime/cuda/launch.cuh"

#include <stdlib.h>

struct stn_device_copy {
    stn_direction direction;
    stn_field inner, outer;
    const int64_t *order[STN_MAX_RANK];
};

template <class Element>
static __global__ void stn_copy_elements(stn_span span, const stn_device_copy copy) {
    stn_for_each_point(span, [&](int64_t row, int64_t column) {
        Element *inner = (Element *)copy.inner.data;
        Element *outer = (Element *)copy.outer.data;
#pragma unroll
        for (int axis = STN_MAX_RANK - 1; axis >= 0; axis--) {
            if (axis >= copy.inner.rank)
                continue;
            bool is_last = axis == copy.inner.rank - 1;
            int64_t index = is_last ? column : axis == 0 ? row : row % copy.inner.shape[axis];
            row = is_last || axis == 0 ? row : row / copy.inner.shape[axis];
            inner += index * copy.inner.stride[axis];
            outer += (copy.order[axis] ? copy.order[axis][index] : index) * copy.outer.stride[axis];
        }
        const Element moved = copy.direction == STN_FETCH ? *outer : *inner;
        if (copy.direction == STN_EXCHANGE)
            *inner = *outer;
        *(copy.direction == STN_FETCH ? inner : outer) = moved;
        return STN_OK;
    });
}

static bool stn_is_dense(const stn_field *field) {
    stn_field dense = *field;
    stn_make_dense(&dense);
    return stn_same_view(&dense, field);
}

static bool stn_has_order(const stn_field *field, const int64_t *const *order) {
    for (int axis = 0; order && axis < field->rank; axis++)
        if (order[axis])
            return true;
    return false;
}

static size_t stn_dense_bytes(const stn_field *field) {
    return (size_t)(stn_element_count(field) * stn_type_bytes(field->type));
}

// The tables lie in blocks that the end of the call takes back.
static int stn_send_orders(stn_context *context, stn_device_copy *copy,
                           const int64_t *const *order) {
    for (int axis = 0; order && axis < copy->inner.rank; axis++) {
        stn_field table = {NULL, NULL, STN_I64, 1, {copy->inner.shape[axis]}, {1}, STN_DEVICE};
        if (order[axis] && (stn_field_new(context, &table, NULL) ||
                            stn_send(context, table.data, order[axis], stn_dense_bytes(&table))))
            return context->status;
        copy->order[axis] = (const int64_t *)table.data;
    }
    return STN_OK;
}

static int stn_transfer_on_device(stn_context *context, stn_direction direction,
                                  const stn_field *inner, const stn_field *outer,
                                  const int64_t *const *order) {
    stn_device_copy copy = {direction, *inner, *outer, {NULL}};
    int64_t count = stn_element_count(inner);
    if (stn_is_dense(inner) && stn_is_dense(outer) && !stn_has_order(inner, order)) {
        copy.inner.rank = 1;
        copy.inner.shape[0] = count;
        copy.inner.stride[0] = copy.outer.stride[0] = 1;
    } else if (stn_send_orders(context, &copy, order)) {
        return context->status;
    }
    int64_t columns = copy.inner.shape[copy.inner.rank - 1];
    const stn_span span = {count / columns, columns};
    int bytes = stn_type_bytes(inner->type);
    return stn_start(context, stn_cover(span, STN_MAX_BLOCKS),
                     bytes == 8   ? stn_copy_elements<uint64_t>
                     : bytes == 4 ? stn_copy_elements<uint32_t>
                     : bytes == 2 ? stn_copy_elements<uint16_t>
                                  : stn_copy_elements<uint8_t>,
                     span, copy);
}

static int stn_cross(stn_context *context, stn_direction direction, const stn_field *on_device,
                     const stn_field *on_host) {
    size_t bytes = stn_dense_bytes(on_device);
    return direction == STN_FETCH ? stn_send(context, on_device->data, on_host->data, bytes)
                                  : stn_fetch(context, on_host->data, on_device->data, bytes);
}

// Only dense arrays cross, so the host packs or unpacks any other.
static int stn_cross_packed(stn_context *context, stn_direction direction,
                            const stn_field *on_device, const stn_field *on_host,
                            const int64_t *const *order) {
    if (stn_is_dense(on_host) && !stn_has_order(on_host, order))
        return stn_cross(context, direction, on_device, on_host);
    stn_field packed = *on_device;
    if (!(packed.data = stn_new_table(context, (int64_t)stn_dense_bytes(on_device), 1)))
        return STN_ERROR_MEMORY;
    if (direction == STN_FETCH)
        stn_transfer_on_host(context, STN_FETCH, &packed, on_host, order);
    if (stn_cross(context, direction, on_device, &packed) == STN_OK && direction == STN_DELIVER)
        stn_transfer_on_host(context, STN_DELIVER, &packed, on_host, order);
    free(packed.data);
    return context->status;
}

// A failure stays in the context, where the end of the call finds it.
void stn_transfer_with_device(stn_context *context, stn_direction direction, const stn_field *inner,
                              const stn_field *outer, const int64_t *const *order) {
    if (stn_element_count(inner) == 0 || context->status != STN_OK)
        return;
    context->counts.passes++;
    context->counts.moved_bytes +=
        (direction == STN_EXCHANGE ? 4 : 2) * (int64_t)stn_dense_bytes(inner);
    stn_field dense = *inner;
    if (outer->memory == STN_DEVICE) {
        stn_transfer_on_device(context, direction, inner, outer, order);
    } else if (stn_is_dense(inner)) {
        stn_cross_packed(context, direction, inner, outer, order);
    } else if (stn_field_new(context, &dense, NULL) == STN_OK) { // a caller's array, or a halo
        bool fetches = direction == STN_FETCH;
        if ((fetches || stn_transfer_on_device(context, STN_FETCH, &dense, inner, NULL) == STN_OK) &&
            stn_cross_packed(context, direction, &dense, outer, order) == STN_OK && fetches)
            stn_transfer_on_device(context, STN_FETCH, inner, &dense, NULL);
        stn_field_release(&dense);
    }
}
