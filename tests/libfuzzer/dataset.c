#include "tests/libfuzzer/dataset.h"

#include <math.h>
#include <string.h>

static bool read_bytes(const Format *format, const void *bytes, size_t size, Dataset *dataset) {
    g_autoptr(GError) error = NULL;
    FILE *file = fmemopen((void *)bytes, size, "rb");
    bool succeeded =
        format->read(&(Stream){file, "f", (int64_t)size}, &(Label){0}, dataset, &error);
    fclose(file);
    g_assert(succeeded == (error == NULL));
    g_assert(succeeded || g_utf8_validate(error->message, -1, NULL));
    return succeeded;
}

static bool has_nan(const Array *array) {
    for (int64_t element = 0; element < array->count; element++)
        if (isnan(array_real(array, element)))
            return true;
    return false;
}

static void assert_same(const Array *a, const Array *b) {
    g_assert(a->type == b->type && a->rank == b->rank);
    g_assert(memcmp(a->shape, b->shape, sizeof a->shape) == 0);
    // Text keeps no NaN's sign, by which the repeats of a point are ordered.
    if (has_nan(a))
        return;
    for (int64_t element = 0; element < a->count; element++)
        g_assert(array_get(a, element).value.i == array_get(b, element).value.i);
}

static void assert_points_inside(const Dataset *matrix) {
    const int64_t *rows = matrix->rows.data, *columns = matrix->columns.data;
    for (int64_t e = 0; e < matrix->rows.count; e++) {
        g_assert(0 <= rows[e] && rows[e] < matrix->shape[0]);
        g_assert(0 <= columns[e] && columns[e] < matrix->shape[1]);
    }
}

void try_format(const Format *format, const uint8_t *bytes, size_t size) {
    g_auto(Dataset) first = {0}, second = {0};
    if (size == 0 || !read_bytes(format, bytes, size, &first))
        return;
    assert_points_inside(&first);
    if (first.is_sparse != format->writes_sparse)
        return;
    g_autofree char *written = NULL;
    FILE *file = open_memstream(&written, &size);
    g_assert(format->write(&(Stream){file}, &first, 1, NULL));
    fclose(file);
    g_assert(read_bytes(format, written, size, &second));
    assert_same(&first.values, &second.values);
    assert_same(&first.rows, &second.rows);
    assert_same(&first.columns, &second.columns);
}
