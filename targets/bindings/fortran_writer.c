#include "targets/bindings/fortran_writer.h"

#include <string.h>

enum { LINE_WIDTH = 100 };

const char *fortran_type(stn_type type) {
    // Fortran has no unsigned integers; the signed ones of the same width carry the bits.
    static const char *const types[] = {
        [STN_F32] = "real(c_float)",      [STN_F64] = "real(c_double)",
        [STN_U8] = "integer(c_int8_t)",   [STN_I16] = "integer(c_int16_t)",
        [STN_U16] = "integer(c_int16_t)", [STN_I32] = "integer(c_int32_t)",
        [STN_I64] = "integer(c_int64_t)", [STN_BOOL] = "logical(c_bool)"};
    return types[type];
}

const char *fortran_assumed_shape(Arena *arena, int rank) {
    GString *out = arena_string(arena);
    for (int axis = 0; axis < rank; axis++)
        g_string_append_printf(out, "%s:%s", axis ? " " : "(", axis + 1 < rank ? "," : ")");
    return out->str;
}

// With an ampersand on both sides a line may break anywhere, even inside a name or a string.
static void append_folded(GString *out, const char *line) {
    bool is_comment = line[strspn(line, " ")] == '!';
    while (!is_comment && strlen(line) > LINE_WIDTH) {
        const char *comma = g_strrstr_len(line, LINE_WIDTH, ", ");
        int width = comma ? (int)(comma - line) + 2 : LINE_WIDTH;
        g_string_append_printf(out, "%.*s&\n      &", width, line);
        line += width;
    }
    g_string_append(out, line);
}

const char *fortran_fold_lines(Arena *arena, const char *text) {
    GString *out = arena_string(arena);
    // CMake runs the C preprocessor over Fortran, to which a user's `data/*.npy` opens a comment.
    g_autoptr(GString) safe = g_string_new(text);
    g_string_replace(safe, "/*", "/ *", 0);
    g_auto(GStrv) lines = g_strsplit(safe->str, "\n", -1);
    for (char **line = lines; *line; line++) {
        append_folded(out, *line);
        if (line[1])
            g_string_append_c(out, '\n');
    }
    return out->str;
}
