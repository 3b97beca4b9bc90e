// NumPy's .npy format: versions 1 to 3 are read, and version 1 is written.
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "targets/driver/fault.h"
#include "targets/driver/format.h"
#include "targets/driver/npy_header.h"
#include "targets/runtime/host.h"

static const char magic[] = "\x93NUMPY";
enum { MAGIC_BYTES = sizeof magic - 1, DATA_ALIGNMENT = 64, MAX_HEADER_BYTES = 1 << 20 };

static const char kinds[] = {
    [STN_F32] = 'f', [STN_F64] = 'f', [STN_U8] = 'u',  [STN_I16] = 'i',
    [STN_U16] = 'u', [STN_I32] = 'i', [STN_I64] = 'i', [STN_BOOL] = 'b',
};

static bool read_header(FILE *file, NpyHeader *header, GError **error) {
    unsigned char start[MAGIC_BYTES + 2] = {0};
    if (fread(start, sizeof start, 1, file) != 1 || memcmp(start, magic, MAGIC_BYTES) != 0)
        return data_fault(error, "this is not a .npy file%s",
                          memcmp(start, "PK", 2) == 0 ? ", but a zip archive such as .npz" : "");
    int version = start[MAGIC_BYTES], minor = start[MAGIC_BYTES + 1];
    if (version < 1 || version > 3 || minor != 0)
        return data_fault(error, "version %d.%d of the .npy format is not supported", version,
                          minor);

    uint32_t length = 0;
    bool has_length = fread(&length, version == 1 ? 2 : 4, 1, file) == 1;
    length = GUINT32_FROM_LE(length);
    if (length > MAX_HEADER_BYTES)
        return data_fault(error, "the header is damaged: it claims %" PRIu32 " bytes", length);
    g_autofree char *text = g_malloc0(length + 1);
    if (!has_length || fread(text, 1, length, file) != length)
        return data_fault(error, "the file ends within its header");
    return npy_header_parse(text, header, error);
}

// The type that matches the file's, or else an integer type that is as wide.
static stn_type storage_type(const NpyHeader *header) {
    for (stn_type type = 0; type < G_N_ELEMENTS(kinds); type++)
        if (kinds[type] == header->kind && stn_type_bytes(type) == header->bytes)
            return type;
    static const stn_type as_wide[] = {[1] = STN_U8, [2] = STN_U16, [4] = STN_I32, [8] = STN_I64};
    return as_wide[header->bytes];
}

#define SWAP_ALL(Word, swap, array)                                                                \
    for (Word *word = (array)->data, *end = word + (array)->count; word < end; word++)             \
    *word = swap(*word)

static void swap_bytes(Array *array) {
    switch (stn_type_bytes(array->type)) {
    case 2: SWAP_ALL(uint16_t, __builtin_bswap16, array); break;
    case 4: SWAP_ALL(uint32_t, __builtin_bswap32, array); break;
    case 8: SWAP_ALL(uint64_t, __builtin_bswap64, array); break;
    default: break;
    }
}

// NumPy takes any byte but 0 as true, and C only 1.
static void normalize_bools(Array *array) {
    for (uint8_t *byte = array->data, *end = byte + array->count; byte < end; byte++)
        *byte = *byte != 0;
}

static double half_value(int64_t bits) {
    int exponent = (bits >> 10) & 31, fraction = bits & 1023;
    double magnitude = exponent == 31  ? (fraction ? NAN : INFINITY)
                       : exponent == 0 ? ldexp(fraction, -24)
                                       : ldexp(fraction + 1024, exponent - 25);
    return bits >> 15 ? -magnitude : magnitude;
}

static bool has_top_bit(const Array *array) {
    for (int64_t element = 0; element < array->count; element++)
        if (array_get(array, element).value.i < 0)
            return true;
    return false;
}

// From the bits of a float16, int8, uint32 or uint64, which the language lacks, to their values.
// A uint64 beyond i64 can only ever go to a float, so such an array becomes one.
static bool widen(Array *array, const NpyHeader *header, GError **error) {
    stn_type type = header->kind == 'f'                        ? STN_F32
                    : header->kind == 'i'                      ? STN_I16
                    : header->bytes == 8 && has_top_bit(array) ? STN_F64
                                                               : STN_I64;
    g_auto(Array) narrow = *array;
    if (!array_init(array, type, narrow.rank, narrow.shape, error))
        return false;
    for (int64_t element = 0; element < narrow.count; element++) {
        stn_scalar value = array_get(&narrow, element).value;
        if (type == STN_F32)
            value.f = half_value(value.i);
        else if (type == STN_F64)
            value.f = (double)(uint64_t)value.i;
        else if (type == STN_I16)
            value.i = (value.i ^ 0x80) - 0x80; // a signed byte
        else if (header->bytes == 4)
            value.i = (uint32_t)value.i;
        array_set(array, element, value);
    }
    return true;
}

static bool read_array(FILE *file, int64_t size, Array *array, GError **error) {
    NpyHeader header = {0};
    if (!read_header(file, &header, error))
        return false;
    int64_t count = shape_count(header.shape, header.rank), available = size - ftell(file);
    if (count < 0 || count * header.bytes > available) {
        g_autofree char *shape = shape_text(header.shape, header.rank);
        return data_fault(error,
                          "the header promises shape %s of %d-byte elements, but only %" PRId64
                          " bytes follow it",
                          shape, header.bytes, available);
    }
    if (!array_init(array, storage_type(&header), header.rank, header.shape, error))
        return false;
    if (fread(array->data, header.bytes, count, file) != (size_t)count)
        return data_fault(error, "reading stopped before the end of the data");

    if (header.is_swapped)
        swap_bytes(array);
    if (array->type == STN_BOOL)
        normalize_bools(array);
    return (kinds[array->type] == header.kind || widen(array, &header, error)) &&
           (!header.is_column_major || array_from_column_major(array, error));
}

static bool npy_read(const Stream *file, G_GNUC_UNUSED const Label *label, Dataset *dataset,
                     GError **error) {
    if (read_array(file->stream, file->size, &dataset->values, error))
        return true;
    g_prefix_error(error, "%s: ", file->path);
    return false;
}

static GString *header_text(const Array *array) {
    int bytes = stn_type_bytes(array->type);
    char order = bytes == 1 ? '|' : G_BYTE_ORDER == G_LITTLE_ENDIAN ? '<' : '>';
    GString *text = g_string_new(NULL);
    g_string_printf(text, "{'descr': '%c%c%d', 'fortran_order': False, 'shape': (", order,
                    kinds[array->type], bytes);
    for (int axis = 0; axis < array->rank; axis++)
        g_string_append_printf(text, "%s%" PRId64, axis ? ", " : "", array->shape[axis]);
    g_string_append(text, array->rank == 1 ? ",), }" : "), }");
    // The version and the length take two bytes each, and a line feed ends the header.
    while ((MAGIC_BYTES + 4 + text->len + 1) % DATA_ALIGNMENT != 0)
        g_string_append_c(text, ' ');
    return g_string_append_c(text, '\n');
}

static bool npy_write(const Stream *stream, const Dataset *dataset, G_GNUC_UNUSED int count,
                      G_GNUC_UNUSED GError **error) {
    FILE *file = stream->stream;
    const Array *array = &dataset->values;
    g_autoptr(GString) header = header_text(array);
    const unsigned char version_and_length[] = {1, 0, header->len & 255, header->len >> 8};
    fputs(magic, file);
    fwrite(version_and_length, sizeof version_and_length, 1, file);
    fputs(header->str, file);
    fwrite(array->data, stn_type_bytes(array->type), array->count, file);
    return true;
}

const Format npy_format = {".npy", npy_read, npy_write};
