// Numbers as text, and the .npy and .mtx formats.
#include "tests/unit/module_tables.h"

#include "targets/driver/format.h"

// What a reader makes of the bytes: "f64[2, 2] 1 2 3 4", "3x3 0,1=2 ..." or its error.
static char *read_as_text(const Format *format, const void *bytes, size_t size) {
    g_auto(Dataset) dataset = {0};
    g_autoptr(GError) error = NULL;
    FILE *file = fmemopen((void *)bytes, size, "rb");
    bool succeeded =
        format->read(&(Stream){file, "f", (int64_t)size}, &(Label){0}, &dataset, &error);
    fclose(file);
    if (!succeeded)
        return g_strdup(error->message);

    const Array *values = &dataset.values;
    g_autofree char *shape =
        dataset.is_sparse ? shape_text(dataset.shape, 2) : shape_text(values->shape, values->rank);
    GString *text = g_string_new(element_name(values->type));
    g_string_append(text, shape);
    for (int64_t e = 0; e < values->count; e++) {
        g_string_append_c(text, ' ');
        if (dataset.is_sparse)
            g_string_append_printf(text, "%d,%d=", (int)array_get(&dataset.rows, e).value.i,
                                   (int)array_get(&dataset.columns, e).value.i);
        g_string_append(text, number_text(array_get(values, e)).text);
    }
    return g_string_free(g_string_append_c(text, '.'), false);
}

#define BANNER "%%MatrixMarket matrix "
#define REAL BANNER "coordinate real general\n"

static const char *const matrices[][2] = {
    {REAL "2 3 3\n2 1 -0\n1 3 1.5\n1 1 0\n", "f64[2, 3] 0,0=0 0,2=1.5 1,0=-0."},
    {"\xEF\xBB\xBF%%matrixmarket MATRIX Coordinate Real General\r\n% note\r\n\r\n 1\t1 1 \r\n"
     "\r\n1\t1\t2.5D+01",
     "f64[1, 1] 0,0=25."},
    {BANNER "coordinate real general\r1 1 1\r1 1 .5\r", "f64[1, 1] 0,0=0.5."},
    {BANNER "coordinate pattern symmetric\n2 2 2\n2 1\n2 2\n", "i64[2, 2] 0,1=1 1,0=1 1,1=1."},
    {BANNER "coordinate integer skew-symmetric\n2 2 1\n2 1 9007199254740993\n",
     "0,1=-9007199254740993 1,0=9007199254740993."},
    {BANNER "coordinate double hermitian\n3 3 2\n1 2 5\n3 1 7\n", "0,1=5 0,2=7 1,0=5 2,0=7."},
    {REAL "1 3 3\n1 1 1.0-100\n1 2 2q0\n1 3 0x1d\n", "0,0=1e-100 0,1=2 0,2=29."},
    {REAL "0 0 0\n", "f64[0, 0]."},
    {BANNER "array real general\n2 3\n1\n2\n3\n4\n5\n6\n", "f64[2, 3] 1 3 5 2 4 6."},
    {BANNER "array integer symmetric\n2 2\n1\n2\n3\n", "i64[2, 2] 1 2 2 3."},
    {BANNER "array real skew-symmetric\n3 3\n1\n2\n3\n", "f64[3, 3] 0 -1 -2 1 0 -3 2 3 0."},

    {"1 1 1\n", "f:1: a Matrix Market file starts with '%%MatrixMarket'"},
    {BANNER "coordinate complex general\n", "pattern), but found 'complex'"},
    {BANNER "coordinate real symmetric\n2 2 2\n1 2 5\n2 1 5\n", "row 2, column 1 or its mirror"},
    {BANNER "coordinate integer skew-symmetric\n2 2 1\n2 1 -9223372036854775808\n", "beyond i64"},
    {"\037\213\010", "this is gzip data"},
    {BANNER "array pattern general\n", "cannot be a pattern"},
    {BANNER "coordinate real symmetric\n2 3 0\n", "f:2: a symmetric matrix must be square"},
    {BANNER "coordinate real skew-symmetric\n2 2 1\n1 1 4\n", "f:3: a skew-symmetric"},
    {BANNER "coordinate integer general\n1 1 1\n1 1 1.5\n", "expected an integer"},
    {BANNER "array real general\n100000000 100000000\n1\n", "but the file has only 63 bytes"},
    {REAL "2 2 2\n1 1 1\n", "f:3: the header promises 2 entries, but the file ends after 1"},
    {BANNER "array real general\n9000000000 9000000000\n", "beyond any memory"},
    {REAL, "ends before the matrix's size"},
    {REAL "2 -2 1\n", "f:2: expected the number of columns, but found '-2'"},
    {REAL "2 2 9000000000000000000\n1 1 1\n", "f:2: the header promises 9000000000000000000"},
    {REAL "2 2 1\n1 1 1\n\n2 2 1\n", "f:5: the header promises 1 entries, but more follow"},
    {REAL "2 2 1\n0 1 1\n", "f:3: expected a row from 1 to 2, but found '0'"},
    {REAL "2 2 1\n1 3 1\n", "f:3: expected a column from 1 to 2"},
    {REAL "2 2 1\n1 1\n", "expected a number, but the line ends"},
    {REAL "2 2 1\n1 1 1 1\n", "expected the end of the line"},
    {REAL "2 2 1\n1 1 1,5\n", "write '.' for a decimal point"},
    {REAL "2 2 1\n1 1 \u22121\n", "Unicode minus"},
};

START_TEST(reads_matrices) {
    g_autofree char *text = read_as_text(&mtx_format, matrices[_i][0], strlen(matrices[_i][0]));
    assert_contains(text, matrices[_i][1]);
}

START_TEST(names_other_encodings) {
    g_autofree char *text = read_as_text(&mtx_format, "\xFF\xFE%\0%\0", 6);
    assert_contains(text, "UTF-16");
}

#define HEADER(type, order, shape)                                                                 \
    "{'descr': " type ", 'fortran_order': " order ", 'shape': " shape "}"
#define VECTOR(type, length) HEADER("'" type "'", "False", "(" #length ",)")
#define DATA(bytes) bytes, sizeof bytes - 1

static const struct {
    const char *header, *data;
    size_t size;
    const char *expected;
} arrays[] = {
    {VECTOR(">f4", 1), DATA("\x3F\xC0\0\0"), "f32[1] 1.5."},
    {VECTOR(">i2", 2), DATA("\xFF\xFE\1\0"), "i16[2] -2 256."},
    {VECTOR("<f2", 4), DATA("\0\x3E\0\xFC\1\0\1\x7C"), "f32[4] 1.5 -inf 5.9604645e-08 nan."},
    {VECTOR(">h", 1), DATA("\1\0"), "i16[1] 256."},
    {VECTOR("uint8", 1), DATA("\7"), "u8[1] 7."},
    {VECTOR("|i1", 1), DATA("\xFF"), "i16[1] -1."},
    {VECTOR("<u4", 1), DATA("\xFF\xFF\xFF\xFF"), "i64[1] 4294967295."},
    {VECTOR(">u8", 1), DATA("\0\0\0\0\0\0\0\7"), "i64[1] 7."},
    {VECTOR(">u8", 1), DATA("\x80\0\0\0\0\0\0\0"), "f64[1] 9.223372036854776e+18."},
    {VECTOR("|b1", 2), DATA("\2\0"), "bool[2] true false."},
    {HEADER("'|u1'", "True", "(2, 3, 2)"), DATA("\0\6\2\10\4\12\1\7\3\11\5\13"),
     "u8[2, 3, 2] 0 1 2 3 4 5 6 7 8 9 10 11."},
    {HEADER("'<f8'", "True", "(0, 2)"), DATA(""), "f64[0, 2]."},
    {"{\"shape\":(),\"fortran_order\":False,\"descr\":\"u1\",}", DATA("\5"), "u8[] 5."},
    {HEADER("'|u1'", "False", "(1L, 1L)"), DATA("\5"), "u8[1, 1] 5."},

    {VECTOR("<c16", 0), DATA(""), "f: the complex type '<c16' is not supported"},
    {VECTOR("<U3", 0), DATA(""), "string type"},
    {HEADER("[('a', '<i4')]", "False", "(0,)"), DATA(""), "structured type"},
    {VECTOR("<f8", 1000000000000), DATA("1234"), "only 4 bytes follow"},
    {HEADER("'<f8'", "False", "(4294967296, 4294967296)"), DATA(""), "only 0 bytes follow"},
    {HEADER("'<f8'", "False", "(1, 1, 1, 1, 1, 1, 1)"), DATA(""), "more than 6 axes"},
    {VECTOR("<f8", -1), DATA(""), "expected an extent"},
    {"{'descr': '<f8', 'shape': ()}", DATA(""), "lacks 'fortran_order'"},
    {"{'descr': '<f8", DATA(""), "damaged"},
};

static GString *npy_file(int version, int index) {
    GString *file = g_string_new("\x93NUMPY");
    const char version_and_length[] = {
        (char)version, 0, (char)strlen(arrays[index].header), 0, 0, 0};
    g_string_append_len(file, version_and_length, version == 1 ? 4 : 6);
    g_string_append(file, arrays[index].header);
    return g_string_append_len(file, arrays[index].data, (gssize)arrays[index].size);
}

START_TEST(reads_arrays) {
    for (int version = 1; version <= 3; version++) {
        g_autoptr(GString) file = npy_file(version, _i);
        g_autofree char *text = read_as_text(&npy_format, file->str, file->len);
        assert_contains(text, arrays[_i].expected);
    }
}

START_TEST(refuses_an_array_cut_short_anywhere) {
    g_autoptr(GString) file = npy_file(2, 0);
    for (size_t size = 1; size < file->len; size++) {
        g_autofree char *text = read_as_text(&npy_format, file->str, size);
        ck_assert_msg(g_str_has_prefix(text, "f: "), "%s", text);
    }
}

START_TEST(writes_what_it_reads) {
    g_auto(Dataset) dataset = {0};
    ck_assert(array_init(&dataset.values, STN_I16, _i, SHAPE(1, 2), NULL));
    array_fill(&dataset.values, (stn_scalar){-3});
    g_autofree char *bytes = NULL;
    size_t size;
    FILE *file = open_memstream(&bytes, &size);
    npy_format.write(&(Stream){file}, &dataset, 1, NULL);
    fclose(file);
    ck_assert_int_eq((size - 2 * dataset.values.count) % 64, 0);
    assert_contains(bytes + 10,
                    LIST(char *, "'shape': ()", "'shape': (1,)", "'shape': (1, 2)")[_i]);
    g_autofree char *text = read_as_text(&npy_format, bytes, size);
    ck_assert_str_eq(text, LIST(char *, "i16[] -3.", "i16[1] -3.", "i16[1, 2] -3 -3.")[_i]);
}

static const struct {
    const char *text;
    stn_type type;
    const char *expected; // NULL if it is refused
} numbers[] = {
    {"0.1", STN_F32, "0.1"},
    {"0.30000000000000004", STN_F64, "0.30000000000000004"},
    {"16777217", STN_F32, "16777216"},
    {"5e-324", STN_F64, "4.94066e-324"},
    {"-inf", STN_F32, "-inf"},
    {"1_000", STN_I16, "1000"},
    {"1e3", STN_I64, "1000"},
    {"-9223372036854775808", STN_I64, "-9223372036854775808"},
    {"True", STN_BOOL, "true"},
    {"9223372036854775808", STN_I64},
    {"1.5", STN_I32},
    {"nan", STN_I32},
    {"256", STN_U8},
    {"2", STN_BOOL},
    {"1_", STN_F64},
    {"", STN_F64},
};

START_TEST(parses_converts_and_prints_numbers) {
    TypedNumber parsed, converted = {numbers[_i].type};
    bool is_taken = number_parse(numbers[_i].text, &parsed) &&
                    number_fit(parsed, converted.type, &converted.value);
    NumberText printed = number_text(converted);
    ck_assert_pstr_eq(is_taken ? printed.text : NULL, numbers[_i].expected);
}

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, reads_matrices, 0, G_N_ELEMENTS(matrices));
    tcase_add_test(tests, names_other_encodings);
    tcase_add_loop_test(tests, reads_arrays, 0, G_N_ELEMENTS(arrays));
    tcase_add_test(tests, refuses_an_array_cut_short_anywhere);
    tcase_add_loop_test(tests, writes_what_it_reads, 0, 3);
    tcase_add_loop_test(tests, parses_converts_and_prints_numbers, 0, G_N_ELEMENTS(numbers));
}
