#include "targets/bindings/describe.h"

#include "lang/operators.h"
#include "targets/bindings/c_text.h"

#include <math.h>
#include <string.h>

const TypeInfo *describe_type(stn_type type) {
    G_STATIC_ASSERT((int)STN_F32 == (int)TYPE_F32 && (int)STN_BOOL == (int)TYPE_BOOL);
    return &type_info[type];
}

const char *describe_intent(stn_intent intent) {
    return intent == STN_IN ? "in" : intent == STN_INOUT ? "inout" : "out";
}

static const char *describe_float(Arena *arena, stn_type type, double value) {
    char text[32];
    number_format(text, type == STN_F32 ? (float)value : value, (Type)type);
    return arena_printf(arena, "%s%s", text, isfinite(value) && !strpbrk(text, ".e") ? ".0" : "");
}

const char *describe_scalar(Arena *arena, stn_type type, stn_scalar value) {
    if (type == STN_BOOL)
        return value.i ? "true" : "false";
    if (describe_type(type)->is_float)
        return describe_float(arena, type, value.f);
    return arena_printf(arena, "%" G_GINT64_FORMAT, value.i);
}

static const char *describe_extent(Arena *arena, const stn_module *module, const stn_extent *extent,
                                   bool is_operand) {
    static const char *const symbols[] = {
        [STN_EXTENT_ADD] = "+",  [STN_EXTENT_SUB] = "-", [STN_EXTENT_MUL] = "*",
        [STN_EXTENT_DIV] = "//", [STN_EXTENT_MOD] = "%", [STN_EXTENT_MIN] = "min",
        [STN_EXTENT_MAX] = "max"};
    if (extent->kind == STN_EXTENT_CONSTANT)
        return arena_printf(arena, "%" G_GINT64_FORMAT, extent->value);
    if (extent->kind == STN_EXTENT_SIZE)
        return module->sizes[extent->value].name;
    if (extent->kind == STN_EXTENT_POINTS)
        return arena_printf(arena, "count(%s)", module->spaces[extent->value].name);

    const char *symbol = symbols[extent->kind];
    bool is_call = g_ascii_isalpha(symbol[0]);
    const char *left = describe_extent(arena, module, extent->left, !is_call);
    const char *right = describe_extent(arena, module, extent->right, !is_call);
    if (is_call)
        return arena_printf(arena, "%s(%s, %s)", symbol, left, right);
    return arena_printf(arena, is_operand ? "(%s %s %s)" : "%s %s %s", left, symbol, right);
}

static void append_shape(Arena *arena, GString *out, const stn_module *module,
                         const stn_extent *const *extents, int rank, AxisOrder order) {
    bool reversed = order == AXES_REVERSED;
    for (int axis = 0; axis < rank; axis++) {
        const stn_extent *extent = extents[reversed ? rank - 1 - axis : axis];
        g_string_append(out, axis ? ", " : reversed ? "(" : "[");
        g_string_append(out, describe_extent(arena, module, extent, false));
    }
    if (rank > 0)
        g_string_append(out, reversed ? ")" : "]");
}

static void append_indented(GString *out, const char *doc) {
    g_auto(GStrv) lines = g_strsplit(doc ? doc : "", "\n", -1);
    for (char **line = lines; *line; line++)
        g_string_append_printf(out, "      %s\n", *line);
}

const char *describe_kernel(Arena *arena, const stn_module *module, const stn_kernel_info *kernel,
                            const char *const *names, AxisOrder order) {
    GString *out = arena_string(arena);
    if (kernel->doc)
        g_string_append_printf(out, "%s\n", kernel->doc);
    else
        g_string_append_printf(out, "Runs the kernel %s.\n", kernel->name);
    for (int p = 0; p < kernel->parameter_count; p++) {
        const stn_parameter_info *parameter = &kernel->parameters[p];
        g_string_append_printf(out, "  %-5s %s: %s", describe_intent(parameter->intent), names[p],
                               describe_type(parameter->type)->name);
        append_shape(arena, out, module, parameter->extents, parameter->rank, order);
        if (parameter->has_default)
            g_string_append_printf(
                out, " = %s", describe_scalar(arena, parameter->type, parameter->default_value));
        g_string_append_c(out, '\n');
        append_indented(out, parameter->doc);
    }
    for (int s = 0; s < kernel->space_count; s++)
        if (!module->spaces[kernel->spaces[s]].derive)
            g_string_append_printf(out, "  needs %s\n", module->spaces[kernel->spaces[s]].name);
    return g_strchomp(out->str);
}

const char *describe_space(Arena *arena, const stn_module *module, const stn_space_info *space) {
    GString *out = arena_string(arena);
    bool is_map = space->kind == STN_SPACE_MAP;
    g_string_append_printf(out, "%s %s", is_map ? "map" : "sparse", space->name);
    append_shape(arena, out, module, space->extents, space->rank, AXES_AS_DECLARED);
    if (is_map)
        g_string_append_printf(out, " -> %s%s", module->sizes[space->target].name,
                               space->optional ? "?" : "");
    else if (space->has_values)
        g_string_append_printf(out, ": %s", describe_type(space->value_type)->name);
    else if (space->derive)
        g_string_append(out, ", derived from other spaces");
    if (space->doc)
        g_string_append_printf(out, "\n%s", space->doc);
    return g_strchomp(out->str);
}

void append_comment_lines(GString *out, const char *mark, const char *text) {
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    for (char **line = lines; *line; line++) {
        g_string_append_printf(out, "%s%s", mark, **line ? " " : "");
        c_append_comment(out, *line);
        g_string_append_c(out, '\n');
    }
}
