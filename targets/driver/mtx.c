// The Matrix Market format: coordinate files are sparse datasets, and array files dense ones.
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "targets/driver/fault.h"
#include "targets/driver/format.h"
#include "targets/driver/text_reader.h"

typedef enum { LAYOUT_COORDINATE, LAYOUT_ARRAY } Layout;
typedef enum { VALUES_REAL, VALUES_INTEGER, VALUES_PATTERN } Values;
typedef enum { GENERAL, SYMMETRIC, SKEW_SYMMETRIC } Symmetry;

typedef struct {
    Layout layout;
    Values values;
    Symmetry symmetry;
    int64_t shape[2], stored; // `stored` entries follow, by the header's word
} Header;

typedef struct {
    int64_t row, column;
    stn_scalar value;
} Entry;

// The format's own word for one that other programs write. A real Hermitian matrix is symmetric.
static const char *standard_word(const char *word) {
    static const char *const synonyms[][2] = {
        {"double", "real"}, {"unsigned-integer", "integer"}, {"hermitian", "symmetric"}};
    for (size_t i = 0; i < G_N_ELEMENTS(synonyms); i++)
        if (g_ascii_strcasecmp(word, synonyms[i][0]) == 0)
            return synonyms[i][1];
    return word;
}

// The index of the banner's next word among the choices, or -1.
static int read_choice(TextReader *reader, const char *role, const char *const *choices) {
    const char *word = text_next_word(reader);
    for (int i = 0; word && choices[i]; i++)
        if (g_ascii_strcasecmp(standard_word(word), choices[i]) == 0)
            return i;
    g_autofree char *listed = g_strjoinv(", ", (char **)choices);
    g_autofree char *what = g_strdup_printf("a supported %s (%s)", role, listed);
    text_expected(reader, what, word);
    return -1;
}

static bool read_line_end(TextReader *reader) {
    const char *word = text_next_word(reader);
    return !word || text_expected(reader, "the end of the line", word);
}

static bool read_banner(TextReader *reader, Header *header) {
    static const char *const objects[] = {"matrix", NULL};
    static const char *const layouts[] = {"coordinate", "array", NULL};
    static const char *const types[] = {"real", "integer", "pattern", NULL};
    static const char *const symmetries[] = {"general", "symmetric", "skew-symmetric", NULL};
    if (!text_next_line(reader, '\0') ||
        g_ascii_strcasecmp(text_next_word(reader), "%%MatrixMarket") != 0)
        return text_fault(reader, "a Matrix Market file starts with '%%%%MatrixMarket'");
    int layout, values, symmetry;
    if (read_choice(reader, "object", objects) < 0 ||
        (layout = read_choice(reader, "format", layouts)) < 0 ||
        (values = read_choice(reader, "type", types)) < 0 ||
        (symmetry = read_choice(reader, "symmetry", symmetries)) < 0)
        return false;
    *header = (Header){layout, values, symmetry};
    if (layout == LAYOUT_ARRAY && values == VALUES_PATTERN)
        return text_fault(reader, "an array cannot be a pattern");
    return read_line_end(reader);
}

static bool read_count(TextReader *reader, const char *what, int64_t *count) {
    const char *word = text_next_word(reader);
    return (word && number_parse_integer(word, count) && *count >= 0) ||
           text_expected(reader, what, word);
}

static bool read_sizes(TextReader *reader, Header *header) {
    int64_t *shape = header->shape;
    if (!text_next_line(reader, '%'))
        return text_fault(reader, "the file ends before the matrix's size");
    if (!read_count(reader, "the number of rows", &shape[0]) ||
        !read_count(reader, "the number of columns", &shape[1]))
        return false;
    if (header->symmetry != GENERAL && shape[0] != shape[1])
        return text_fault(reader, "a symmetric matrix must be square, not %" PRId64 " by %" PRId64,
                          shape[0], shape[1]);
    if (header->layout == LAYOUT_COORDINATE)
        return read_count(reader, "the number of entries", &header->stored) &&
               read_line_end(reader);

    header->stored = shape_count(shape, 2);
    if (header->stored < 0)
        return text_fault(reader, "an array of this size is beyond any memory");
    if (header->symmetry != GENERAL)
        header->stored = (header->stored + (header->symmetry == SYMMETRIC ? 1 : -1) * shape[0]) / 2;
    return read_line_end(reader);
}

static bool read_index(TextReader *reader, const char *what, int64_t extent, int64_t *index) {
    const char *word = text_next_word(reader);
    if (word && number_parse_integer(word, index) && *index >= 1 && *index <= extent) {
        --*index;
        return true;
    }
    g_autofree char *range = g_strdup_printf("a %s from 1 to %" PRId64, what, extent);
    return text_expected(reader, range, word);
}

static stn_type value_type(const Header *header) {
    return header->values == VALUES_REAL ? STN_F64 : STN_I64;
}

static bool read_value(TextReader *reader, const Header *header, stn_scalar *value) {
    value->i = 1;
    if (header->values == VALUES_PATTERN)
        return true;
    const char *word = text_next_word(reader);
    if (header->values == VALUES_REAL)
        return (word && number_parse_real(word, &value->f)) ||
               text_expected(reader, "a number", word);
    if (!word || !number_parse_integer(word, &value->i))
        return text_expected(reader, "an integer", word);
    return header->symmetry != SKEW_SYMMETRIC || value->i != INT64_MIN ||
           text_fault(reader, "the mirror image of %s is beyond i64", word);
}

static Entry mirror_image(const Header *header, Entry entry) {
    Entry image = {entry.column, entry.row, entry.value};
    if (header->symmetry == SKEW_SYMMETRIC && header->values == VALUES_REAL)
        image.value.f = -entry.value.f;
    else if (header->symmetry == SKEW_SYMMETRIC)
        image.value.i = -entry.value.i;
    return image;
}

// An array lists its columns in turn, and only below the diagonal if it is symmetric.
static void step_through_array(const Header *header, Entry *entry) {
    if (++entry->row < header->shape[0])
        return;
    entry->column++;
    entry->row = header->symmetry == GENERAL ? 0 : entry->column + (header->symmetry != SYMMETRIC);
}

static bool read_entry(TextReader *reader, const Header *header, Entry *entry) {
    if (header->layout == LAYOUT_ARRAY)
        step_through_array(header, entry);
    else if (!read_index(reader, "row", header->shape[0], &entry->row) ||
             !read_index(reader, "column", header->shape[1], &entry->column))
        return false;
    if (!read_value(reader, header, &entry->value))
        return false;
    bool is_zero = header->values == VALUES_REAL ? entry->value.f == 0 : entry->value.i == 0;
    if (header->symmetry == SKEW_SYMMETRIC && entry->row == entry->column && !is_zero)
        return text_fault(reader, "a skew-symmetric matrix has only zeros on its diagonal");
    return read_line_end(reader);
}

static bool read_entries(TextReader *reader, const Header *header, Entry *entries) {
    Entry entry = {.row = header->symmetry == SKEW_SYMMETRIC ? 0 : -1};
    int64_t count = 0;
    while (text_next_line(reader, '%')) {
        if (count == header->stored)
            return text_fault(reader, "the header promises %" PRId64 " entries, but more follow",
                              count);
        if (!read_entry(reader, header, &entry))
            return false;
        entries[count++] = entry;
    }
    return (count == header->stored && !reader->has_failed) ||
           text_fault(reader,
                      "the header promises %" PRId64 " entries, but the file ends after %" PRId64,
                      header->stored, count);
}

static int compare_points(const void *left, const void *right) {
    const Entry *a = left, *b = right;
    if (a->row != b->row)
        return a->row < b->row ? -1 : 1;
    return (a->column > b->column) - (a->column < b->column);
}

// Repeats of a point are ordered too, so that their sum does not depend on the C library's qsort.
static int compare_entries(const void *left, const void *right) {
    const Entry *a = left, *b = right;
    int order = compare_points(a, b);
    return order ? order : (a->value.i > b->value.i) - (a->value.i < b->value.i);
}

// The format asks for the lower triangle. An entry above it is as clear, unless its image is listed
// too: some readers then add the two, and others take one.
static bool check_no_pairs(const Header *header, Entry *entries, GError **error) {
    bool has_upper = false;
    for (int64_t e = 0; e < header->stored; e++)
        has_upper |= entries[e].row < entries[e].column;
    if (!has_upper)
        return true;
    qsort(entries, header->stored, sizeof *entries, compare_points);
    for (int64_t e = 0; e < header->stored; e++) {
        Entry image = mirror_image(header, entries[e]);
        if (image.row > image.column &&
            bsearch(&image, entries, header->stored, sizeof image, compare_points))
            return data_fault(error,
                              "a symmetric matrix lists row %" PRId64 ", column %" PRId64
                              " or its mirror image, but this has both; if it lists all entries, "
                              "call it 'general'",
                              image.row + 1, image.column + 1);
    }
    return true;
}

// Returns the number of entries with them.
static int64_t add_mirror_images(const Header *header, Entry *entries) {
    int64_t count = header->stored;
    for (int64_t e = 0; header->symmetry != GENERAL && e < header->stored; e++)
        if (entries[e].row != entries[e].column)
            entries[count++] = mirror_image(header, entries[e]);
    return count;
}

static bool build_dense(const Header *header, const Entry *entries, int64_t count, Array *array,
                        GError **error) {
    if (!array_init(array, value_type(header), 2, header->shape, error))
        return false;
    array_fill(array, (stn_scalar){0});
    for (const Entry *entry = entries; entry < entries + count; entry++)
        array_set(array, entry->row * header->shape[1] + entry->column, entry->value);
    return true;
}

static bool build_sparse(const Header *header, Entry *entries, int64_t count, Dataset *dataset,
                         GError **error) {
    *dataset = (Dataset){.is_sparse = true, .shape = {header->shape[0], header->shape[1]}};
    if (!array_init(&dataset->values, value_type(header), 1, &count, error) ||
        !array_init(&dataset->rows, STN_I64, 1, &count, error) ||
        !array_init(&dataset->columns, STN_I64, 1, &count, error))
        return false;
    qsort(entries, count, sizeof *entries, compare_entries);
    for (int64_t e = 0; e < count; e++) {
        array_set(&dataset->values, e, entries[e].value);
        array_set(&dataset->rows, e, (stn_scalar){entries[e].row});
        array_set(&dataset->columns, e, (stn_scalar){entries[e].column});
    }
    return true;
}

static bool build_dataset(const Header *header, Entry *entries, Dataset *dataset, GError **error) {
    if (header->symmetry != GENERAL && !check_no_pairs(header, entries, error))
        return false;
    int64_t count = add_mirror_images(header, entries);
    return header->layout == LAYOUT_ARRAY
               ? build_dense(header, entries, count, &dataset->values, error)
               : build_sparse(header, entries, count, dataset, error);
}

static bool mtx_read(const Stream *file, G_GNUC_UNUSED const Label *label, Dataset *dataset,
                     GError **error) {
    g_auto(TextReader) reader = {0};
    Header header = {0};
    if (!text_reader_init(&reader, file->stream, file->path, error) ||
        !read_banner(&reader, &header) || !read_sizes(&reader, &header))
        return false;

    if (header.stored > file->size / 2) // an entry takes a digit and a line end at least
        return text_fault(&reader,
                          "the header promises %" PRId64 " entries, but the file has only %" PRId64
                          " bytes",
                          header.stored, file->size);
    int64_t most = header.stored * (header.symmetry == GENERAL ? 1 : 2);
    g_autofree Entry *entries = g_try_new(Entry, most + 1);
    if (!entries)
        return text_fault(&reader, "there is not enough memory for the entries");
    if (!read_entries(&reader, &header, entries))
        return false;
    bool built = build_dataset(&header, entries, dataset, error);
    if (!built)
        g_prefix_error(error, "%s: ", file->path);
    return built;
}

static bool mtx_write(const Stream *stream, const Dataset *dataset, G_GNUC_UNUSED int count,
                      G_GNUC_UNUSED GError **error) {
    FILE *file = stream->stream;
    const Array *values = &dataset->values;
    const int64_t *rows = dataset->rows.data, *columns = dataset->columns.data;
    bool is_real = element_is_float(values->type);
    fprintf(file, "%%%%MatrixMarket matrix coordinate %s general\n", is_real ? "real" : "integer");
    fprintf(file, "%" PRId64 " %" PRId64 " %" PRId64 "\n", dataset->shape[0], dataset->shape[1],
            values->count);
    for (int64_t e = 0; e < values->count; e++) {
        TypedNumber value = {is_real ? values->type : STN_I64, array_get(values, e).value};
        fprintf(file, "%" PRId64 " %" PRId64 " %s\n", rows[e] + 1, columns[e] + 1,
                number_text(value).text);
    }
    return true;
}

static bool mtx_check(G_GNUC_UNUSED const char *path, const Label *label, GError **error) {
    return label->is_matrix ||
           usage_fault(error,
                       "cannot save '%s' as .mtx, which holds a field over a 2-D sparse space",
                       label->name);
}

const Format mtx_format = {".mtx", mtx_read, mtx_write, mtx_check, .writes_sparse = true};
