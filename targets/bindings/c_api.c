#include "targets/bindings/c_api.h"

#include "targets/bindings/describe.h"

#include <math.h>
#include <string.h>

enum { LINE_LIMIT = 100 };

SpaceFunctions c_space_functions(Arena *arena, const stn_module *module, const Exports *exports,
                                 int space) {
    const stn_space_info *info = &module->spaces[space];
    const SpaceExports *symbols = &exports->spaces[space];
    bool is_map = info->kind == STN_SPACE_MAP;
    const char *values = arena_printf(arena, "const %s *values, int64_t count",
                                      describe_type(info->value_type)->c_name);
    const struct {
        const char *symbol, *parameters, *callee, *arguments;
    } rows[] = {
        {is_map ? symbols->bind : NULL, "const stn_map *map", "stn_bind_map", "map"},
        {is_map ? NULL : symbols->bind, "const stn_sparse *sparse", "stn_bind_sparse", "sparse"},
        {symbols->update, values, "stn_update_values", "values, count"},
        {symbols->count, "int64_t *count", "stn_count_points", "count"},
        {symbols->points, "int64_t *points, int base", "stn_list_points", "points, base"},
    };
    SpaceFunctions functions = {0};
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        if (!rows[i].symbol)
            continue;
        const char *prototype = arena_printf(arena, "int %s(%s_context *ctx, %s)", rows[i].symbol,
                                             module->name, rows[i].parameters);
        const char *call = arena_printf(arena, "%s((stn_context *)ctx, %d, %s)", rows[i].callee,
                                        space, rows[i].arguments);
        PUSH(arena, functions, (SpaceFunction){prototype, call});
    }
    return functions;
}

static const char *declare(Arena *arena, const stn_parameter_info *parameter, const char *name) {
    const TypeInfo *type = describe_type(parameter->type);
    bool is_input = parameter->intent == STN_IN;
    if (parameter->rank == 0)
        return arena_printf(arena, "%s %s%s", type->c_name, is_input ? "" : "*", name);
    return arena_printf(arena, "stn_%s%s_%dd %s", is_input ? "const_" : "", type->name,
                        parameter->rank, name);
}

const char *c_kernel_prototype(Arena *arena, const stn_module *module, const Exports *exports,
                               int kernel, const char *const *names) {
    const stn_kernel_info *info = &module->kernels[kernel];
    GString *out = arena_string(arena);
    g_string_printf(out, "int %s(%s_context *ctx", exports->kernels[kernel], module->name);
    int indent = (int)strcspn(out->str, "(") + 1;
    size_t line_start = 0;
    for (int p = 0; p < info->parameter_count; p++) {
        const char *declaration = declare(arena, &info->parameters[p], names[p]);
        bool fits = out->len - line_start + strlen(declaration) + strlen(", );") <= LINE_LIMIT;
        if (!fits)
            line_start = out->len + strlen(",\n");
        g_string_append_printf(out, ",%s%*s%s", fits ? "" : "\n", fits ? 1 : indent, "",
                               declaration);
    }
    return g_string_append_c(out, ')')->str;
}

static const char *float_literal(Arena *arena, stn_type type, double value) {
    const char *suffix = type == STN_F32 ? "f" : "";
    if (type == STN_F32)
        value = (float)value;
    if (isfinite(value))
        return arena_printf(arena, signbit(value) ? "(%s%s)" : "%s%s",
                            describe_scalar(arena, type, (stn_scalar){.f = value}), suffix);
    if (isnan(value))
        return arena_printf(arena, "__builtin_nan%s(\"\")", suffix);
    return arena_printf(arena, "(%s__builtin_inf%s())", value < 0 ? "-" : "", suffix);
}

const char *c_scalar_literal(Arena *arena, stn_type type, stn_scalar value) {
    if (describe_type(type)->is_float)
        return float_literal(arena, type, value.f);
    if (value.i == INT64_MIN)
        return "INT64_MIN";
    return arena_printf(arena, value.i < 0 ? "(%s)" : "%s", describe_scalar(arena, type, value));
}
