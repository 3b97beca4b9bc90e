#include "targets/driver/array.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/sysinfo.h>

#include "targets/driver/fault.h"
#include "targets/runtime/host.h"

enum { CACHE_LINE_BYTES = 64, HUGE_PAGE_BYTES = 2 << 20, TRANSPOSED_STRIP = 64 };

int64_t shape_count(const int64_t *shape, int rank) {
    const int64_t limit = INT64_MAX / 16;
    int64_t count = 1;
    bool is_empty = false;
    for (int axis = 0; axis < rank; axis++) {
        if (shape[axis] < 0 || shape[axis] > limit / count)
            return -1;
        is_empty |= shape[axis] == 0;
        count *= MAX(shape[axis], 1);
    }
    return is_empty ? 0 : count;
}

char *shape_text(const int64_t *shape, int rank) {
    GString *text = g_string_new("[");
    for (int axis = 0; axis < rank; axis++)
        g_string_append_printf(text, "%s%" PRId64, axis ? ", " : "", shape[axis]);
    return g_string_free(g_string_append_c(text, ']'), false);
}

double machine_memory_bytes(void) {
    struct sysinfo machine;
    sysinfo(&machine);
    return ((double)machine.totalram + (double)machine.totalswap) * machine.mem_unit;
}

// Huge pages save most of the page faults in loading, and most of the TLB misses in the kernel.
static void *allocate(size_t bytes) {
    size_t alignment = bytes >= HUGE_PAGE_BYTES ? HUGE_PAGE_BYTES : CACHE_LINE_BYTES;
    size_t padded = (bytes / alignment + 1) * alignment;
    void *data = aligned_alloc(alignment, padded);
#ifdef MADV_HUGEPAGE
    if (data && alignment == HUGE_PAGE_BYTES)
        madvise(data, padded, MADV_HUGEPAGE);
#endif
    return data;
}

size_t array_bytes(const Array *array) {
    return (size_t)array->count * stn_type_bytes(array->type);
}

bool array_init(Array *array, stn_type type, int rank, const int64_t *shape, GError **error) {
    *array = (Array){.type = type, .rank = rank, .count = shape_count(shape, rank)};
    for (int axis = 0; axis < rank; axis++)
        array->shape[axis] = shape[axis];
    if (array->count >= 0 && (double)array_bytes(array) <= machine_memory_bytes())
        array->data = allocate(array_bytes(array));
    if (array->data)
        return true;
    g_autofree char *text = shape_text(shape, rank);
    return data_fault(error, "there is not enough memory for %s%s", element_name(type), text);
}

void array_clear(Array *array) {
    free(array->data);
    *array = (Array){0};
}

static void array_replace(Array *array, Array *replacement) {
    array_clear(array);
    *array = *replacement;
    *replacement = (Array){0};
}

static char *address_of(const Array *array, int64_t element) {
    return (char *)array->data + element * stn_type_bytes(array->type);
}

TypedNumber array_get(const Array *array, int64_t element) {
    return (TypedNumber){array->type, stn_load(array->type, address_of(array, element))};
}

double array_real(const Array *array, int64_t element) {
    stn_scalar value = array_get(array, element).value;
    return element_is_float(array->type) ? value.f : (double)value.i;
}

void array_set(Array *array, int64_t element, stn_scalar value) {
    stn_store(array->type, address_of(array, element), value);
}

// Copies from a prefix that doubles until it fills a cache, which is as fast as memset.
void array_fill(Array *array, stn_scalar value) {
    if (array->count > 0)
        array_set(array, 0, value);
    for (int64_t done = 1, part; done < array->count; done += part) {
        part = MIN(MIN(done, 1 << 14), array->count - done);
        memcpy(address_of(array, done), array->data, part * stn_type_bytes(array->type));
    }
}

static bool refuse_element(const Array *array, int64_t element, stn_type type, GError **error) {
    NumberText value = number_text(array_get(array, element));
    if (array->rank == 0)
        return data_fault(error, "%s is not a value of type %s", value.text, element_name(type));
    int64_t index[STN_MAX_RANK];
    for (int axis = array->rank - 1; axis >= 0; axis--) {
        index[axis] = element % array->shape[axis];
        element /= array->shape[axis];
    }
    g_autofree char *place = shape_text(index, array->rank);
    return data_fault(error, "element %s is %s, which is not a value of type %s", place, value.text,
                      element_name(type));
}

bool array_convert(Array *array, stn_type type, GError **error) {
    if (array->type == type)
        return true;
    g_auto(Array) converted = {0};
    if (!array_init(&converted, type, array->rank, array->shape, error))
        return false;
    for (int64_t element = 0; element < array->count; element++) {
        stn_scalar value;
        if (!number_fit(array_get(array, element), type, &value))
            return refuse_element(array, element, type, error);
        array_set(&converted, element, value);
    }
    array_replace(array, &converted);
    return true;
}

// Where a row's first element is in column-major order.
static int64_t column_major_start(const Array *array, int64_t row) {
    int64_t offset = 0;
    for (int axis = array->rank - 2; axis >= 0; axis--) {
        offset = offset * array->shape[axis] + row % array->shape[axis];
        row /= array->shape[axis];
    }
    return offset;
}

// Goes down narrow strips of the last axis, so that each cache line that is read is used up.
bool array_from_column_major(Array *array, GError **error) {
    if (array->rank < 2 || array->count == 0)
        return true;
    g_auto(Array) ordered = {0};
    if (!array_init(&ordered, array->type, array->rank, array->shape, error))
        return false;
    int64_t width = array->shape[array->rank - 1], rows = array->count / width;
    int64_t bytes = stn_type_bytes(array->type);
    for (int64_t first = 0; first < width; first += TRANSPOSED_STRIP) {
        for (int64_t row = 0; row < rows; row++) {
            const char *from = address_of(array, column_major_start(array, row));
            char *to = address_of(&ordered, row * width);
            for (int64_t i = first; i < MIN(first + TRANSPOSED_STRIP, width); i++)
                memcpy(to + i * bytes, from + i * rows * bytes, bytes);
        }
    }
    array_replace(array, &ordered);
    return true;
}
