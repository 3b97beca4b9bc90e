#include "targets/bindings/c_tables.h"

#include "targets/bindings/c_api.h"
#include "targets/bindings/c_text.h"
#include "targets/bindings/describe.h"

// The runtime's enumerator for a word of the language, as STN_F32 for `f32`.
static void append_enumerator(GString *out, const char *member, const char *word) {
    g_autofree char *capitals = g_ascii_strup(word, -1);
    g_string_append_printf(out, ", .%s = STN_%s", member, capitals);
}

static void append_name(GString *out, const char *name, const char *doc) {
    g_string_append(out, ".name = ");
    c_append_string(out, name);
    if (doc) {
        g_string_append(out, ", .doc = ");
        c_append_string(out, doc);
    }
}

static void append_extent(GString *out, const stn_extent *extent) {
    static const char *const kinds[] = {
        [STN_EXTENT_CONSTANT] = "CONSTANT", [STN_EXTENT_SIZE] = "SIZE",
        [STN_EXTENT_POINTS] = "POINTS",     [STN_EXTENT_ADD] = "ADD",
        [STN_EXTENT_SUB] = "SUB",           [STN_EXTENT_MUL] = "MUL",
        [STN_EXTENT_DIV] = "DIV",           [STN_EXTENT_MOD] = "MOD",
        [STN_EXTENT_MIN] = "MIN",           [STN_EXTENT_MAX] = "MAX"};
    g_string_append_printf(out, "&(const stn_extent){.kind = STN_EXTENT_%s", kinds[extent->kind]);
    if (extent->left) {
        g_string_append(out, ", .left = ");
        append_extent(out, extent->left);
        g_string_append(out, ", .right = ");
        append_extent(out, extent->right);
    } else {
        g_string_append_printf(out, ", .value = %" G_GINT64_FORMAT, extent->value);
    }
    g_string_append_c(out, '}');
}

static void append_shape(GString *out, const stn_extent *const *extents, int rank) {
    if (rank == 0)
        return;
    g_string_append_printf(out, ", .rank = %d, .extents = {", rank);
    for (int axis = 0; axis < rank; axis++) {
        g_string_append(out, "\n            ");
        append_extent(out, extents[axis]);
        g_string_append_c(out, axis + 1 < rank ? ',' : '}');
    }
}

static void append_parameter(Arena *arena, GString *out, const stn_parameter_info *parameter) {
    const TypeInfo *type = describe_type(parameter->type);
    g_string_append(out, "\n        {");
    append_name(out, parameter->name, parameter->doc);
    append_enumerator(out, "type", type->name);
    append_enumerator(out, "intent", describe_intent(parameter->intent));
    g_string_append_printf(out, ", .size = %d", parameter->size);
    if (parameter->has_default)
        g_string_append_printf(out, ",\n         .has_default = true, .default_value = {.%c = %s}",
                               type->is_float ? 'f' : 'i',
                               c_scalar_literal(arena, parameter->type, parameter->default_value));
    append_shape(out, parameter->extents, parameter->rank);
    g_string_append(out, "},");
}

// Opens the member ITEMs and its count. C has no empty arrays, so for none it returns false.
static bool open_array(GString *out, const char *item, const char *type, int count) {
    if (count > 0)
        g_string_append_printf(out, ",\n     .%s_count = %d, .%ss = (const %s[]){", item, count,
                               item, type);
    return count > 0;
}

static void append_indices(GString *out, const char *item, const int *indices, int count) {
    open_array(out, item, "int", count);
    for (int i = 0; i < count; i++)
        g_string_append_printf(out, "%d%s", indices[i], i + 1 < count ? ", " : "}");
}

static void append_tuned_tile(GString *out, const stn_tuned_tile *tile) {
    if (tile->width || tile->height || tile->depth)
        g_string_append_printf(out, ",\n     .tuned = {.width = %d, .height = %d, .depth = %d}",
                               (int)tile->width, (int)tile->height, (int)tile->depth);
}

static void append_kernel(Arena *arena, GString *out, const stn_kernel_info *kernel,
                          const char *stem, int index) {
    g_string_append_c(out, '{');
    append_name(out, kernel->name ? kernel->name : "", kernel->doc);
    g_string_append_printf(out, ", .run = stn_%s_%d", stem, index);
    append_tuned_tile(out, &kernel->tuned);
    append_indices(out, "size", kernel->sizes, kernel->size_count);
    append_indices(out, "space", kernel->spaces, kernel->space_count);
    if (open_array(out, "parameter", "stn_parameter_info", kernel->parameter_count)) {
        for (int p = 0; p < kernel->parameter_count; p++)
            append_parameter(arena, out, &kernel->parameters[p]);
        g_string_append(out, "\n     }");
    }
    g_string_append_c(out, '}');
}

static void append_size_entry(Arena *arena, GString *out, const stn_module *module, int index) {
    const stn_size_info *size = &module->sizes[index];
    g_string_append_c(out, '{');
    append_name(out, size->name, NULL);
    if (size->is_set)
        g_string_append(out, ", .is_set = true");
    if (size->has_default)
        g_string_append_printf(out, ", .has_default = true, .default_value = %s",
                               c_scalar_literal(arena, STN_I64, (stn_scalar){size->default_value}));
    g_string_append_c(out, '}');
}

static void append_space_entry(Arena *arena, GString *out, const stn_module *module, int index) {
    const stn_space_info *space = &module->spaces[index];
    g_string_append_c(out, '{');
    append_name(out, space->name, space->doc);
    append_enumerator(out, "kind", space->kind == STN_SPACE_MAP ? "space_map" : "space_sparse");
    g_string_append_printf(out, ", .target = %d", space->target);
    if (space->optional)
        g_string_append(out, ", .optional = true");
    if (space->has_values) {
        g_string_append(out, ", .has_values = true");
        append_enumerator(out, "value_type", describe_type(space->value_type)->name);
    }
    append_shape(out, space->extents, space->rank);
    if (space->derive) {
        g_string_append(out, ",\n     .derive = &(const stn_kernel_info)");
        append_kernel(arena, out, space->derive, "derive", index);
    }
    g_string_append_c(out, '}');
}

static void append_kernel_entry(Arena *arena, GString *out, const stn_module *module, int index) {
    append_kernel(arena, out, &module->kernels[index], "run", index);
}

void c_append_tables(Arena *arena, GString *out, const stn_module *module, int private_slots) {
    const struct {
        const char *item;
        int count;
        void (*append_entry)(Arena *arena, GString *out, const stn_module *module, int index);
    } tables[] = {
        {"size", module->size_count, append_size_entry},
        {"space", module->space_count, append_space_entry},
        {"kernel", module->kernel_count, append_kernel_entry},
    };
    g_string_append(out, "static const stn_module stn_this_module = {\n     ");
    append_name(out, module->name, NULL);
    g_string_append_printf(out, ", .private_slots = %d", private_slots);
    for (size_t t = 0; t < G_N_ELEMENTS(tables); t++) {
        const char *type = arena_printf(arena, "stn_%s_info", tables[t].item);
        if (!open_array(out, tables[t].item, type, tables[t].count))
            continue;
        for (int i = 0; i < tables[t].count; i++) {
            g_string_append(out, i ? ",\n    " : "\n    ");
            tables[t].append_entry(arena, out, module, i);
        }
        g_string_append_c(out, '}');
    }
    g_string_append(out, "\n};\n");
}
