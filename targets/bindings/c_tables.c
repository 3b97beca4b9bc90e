#include "targets/bindings/c_tables.h"

#include "targets/bindings/c_api.h"
#include "targets/bindings/c_text.h"
#include "targets/bindings/describe.h"

// The runtime's enumerator for a word of the language, as STN_F32 for `f32`.
static void append_enumerator(GString *out, const char *member, const char *word) {
    g_autofree char *capitals = g_ascii_strup(word, -1);
    g_string_append_printf(out, ", .%s = STN_%s", member, capitals);
}

// Opens an entry.
static void append_name(GString *out, const char *name, const char *doc) {
    c_append_string(g_string_append(out, "{.name = "), name);
    g_string_append(out, doc ? ", .doc = " : ", .doc = NULL");
    if (doc)
        c_append_string(out, doc);
}

// The tables are both C and C++. So members are named in their order, and all that is pointed to is
// defined beforehand.
typedef struct {
    Arena *arena;
    GString *definitions;
    int count;
} Tables;

// Returns the name of a new array.
static const char *define(Tables *tables, const char *type, const GString *items) {
    const char *name = arena_printf(tables->arena, "stn_table_%d", ++tables->count);
    g_string_append_printf(tables->definitions, "static const %s %s[] = {%s};\n", type, name,
                           items->str);
    return name;
}

static const char *define_extent(Tables *tables, const stn_extent *extent) {
    static const char *const kinds[] = {
        [STN_EXTENT_CONSTANT] = "CONSTANT", [STN_EXTENT_SIZE] = "SIZE",
        [STN_EXTENT_POINTS] = "POINTS",     [STN_EXTENT_ADD] = "ADD",
        [STN_EXTENT_SUB] = "SUB",           [STN_EXTENT_MUL] = "MUL",
        [STN_EXTENT_DIV] = "DIV",           [STN_EXTENT_MOD] = "MOD",
        [STN_EXTENT_MIN] = "MIN",           [STN_EXTENT_MAX] = "MAX"};
    GString *item = arena_string(tables->arena);
    const char *left = extent->left ? define_extent(tables, extent->left) : "NULL";
    const char *right = extent->left ? define_extent(tables, extent->right) : "NULL";
    g_string_printf(item, "{STN_EXTENT_%s, %" G_GINT64_FORMAT ", %s, %s}", kinds[extent->kind],
                    extent->value, left, right);
    return define(tables, "stn_extent", item);
}

static void append_shape(Tables *tables, GString *out, const stn_extent *const *extents, int rank) {
    g_string_append_printf(out, ", .rank = %d, .extents = {%s", rank, rank ? "" : "NULL");
    for (int axis = 0; axis < rank; axis++)
        g_string_append_printf(out, "%s%s", axis ? ", " : "", define_extent(tables, extents[axis]));
    g_string_append_c(out, '}');
}

static void append_default(Tables *tables, GString *out, const stn_parameter_info *parameter) {
    stn_scalar value = parameter->has_default ? parameter->default_value : (stn_scalar){0};
    g_string_append_printf(out, ",\n     .has_default = %d, .default_value = {.%c = %s}",
                           parameter->has_default,
                           describe_type(parameter->type)->is_float ? 'f' : 'i',
                           c_scalar_literal(tables->arena, parameter->type, value));
}

typedef void EntryWriter(Tables *tables, GString *out, const void *items, int index);

// C has no empty arrays, so for none it returns "NULL".
static const char *define_array(Tables *tables, const char *type, const void *items, int count,
                                EntryWriter *append_entry) {
    GString *entries = arena_string(tables->arena);
    for (int i = 0; i < count; i++) {
        g_string_append(entries, "\n    ");
        append_entry(tables, entries, items, i);
        g_string_append(entries, i + 1 < count ? "," : "\n");
    }
    return count > 0 ? define(tables, type, entries) : "NULL";
}

static void append_index(Tables *tables, GString *out, const void *items, int index) {
    (void)tables;
    g_string_append_printf(out, "%d", ((const int *)items)[index]);
}

static void append_parameter(Tables *tables, GString *out, const void *items, int index) {
    const stn_parameter_info *parameter = (const stn_parameter_info *)items + index;
    append_name(out, parameter->name, parameter->doc);
    append_enumerator(out, "type", describe_type(parameter->type)->name);
    append_enumerator(out, "intent", describe_intent(parameter->intent));
    append_shape(tables, out, parameter->extents, parameter->rank);
    append_default(tables, out, parameter);
    g_string_append_printf(out, ", .size = %d}", parameter->size);
}

static void append_body(Tables *tables, GString *out, const stn_kernel_info *kernel,
                        const char *stem, int index) {
    const char *parameters = define_array(tables, "stn_parameter_info", kernel->parameters,
                                          kernel->parameter_count, append_parameter);
    const char *sizes =
        define_array(tables, "int", kernel->sizes, kernel->size_count, append_index);
    const char *spaces =
        define_array(tables, "int", kernel->spaces, kernel->space_count, append_index);
    append_name(out, kernel->name ? kernel->name : "", kernel->doc);
    g_string_append_printf(out,
                           ",\n     .parameter_count = %d, .size_count = %d, .space_count = %d,\n"
                           "     .parameters = %s, .sizes = %s, .spaces = %s,\n"
                           "     .run = stn_%s_%d, .closure = NULL, .tuned = {%d, %d, %d}}",
                           kernel->parameter_count, kernel->size_count, kernel->space_count,
                           parameters, sizes, spaces, stem, index, (int)kernel->tuned.width,
                           (int)kernel->tuned.height, (int)kernel->tuned.depth);
}

static void append_kernel(Tables *tables, GString *out, const void *items, int index) {
    append_body(tables, out, (const stn_kernel_info *)items + index, "run", index);
}

static void append_size(Tables *tables, GString *out, const void *items, int index) {
    const stn_size_info *size = (const stn_size_info *)items + index;
    g_string_append(out, "{.name = ");
    c_append_string(out, size->name);
    g_string_append_printf(
        out, ", .is_set = %d, .has_default = %d, .default_value = %s}", size->is_set,
        size->has_default,
        c_scalar_literal(tables->arena, STN_I64, (stn_scalar){size->default_value}));
}

static void append_space(Tables *tables, GString *out, const void *items, int index) {
    const stn_space_info *space = (const stn_space_info *)items + index;
    GString *derive = arena_string(tables->arena);
    if (space->derive)
        append_body(tables, derive, space->derive, "derive", index);
    append_name(out, space->name, space->doc);
    append_enumerator(out, "kind", space->kind == STN_SPACE_MAP ? "space_map" : "space_sparse");
    append_shape(tables, out, space->extents, space->rank);
    g_string_append_printf(out, ",\n     .target = %d, .optional = %d, .has_values = %d",
                           space->target, space->optional, space->has_values);
    append_enumerator(out, "value_type", describe_type(space->value_type)->name);
    g_string_append_printf(out, ", .derive = %s}",
                           space->derive ? define(tables, "stn_kernel_info", derive) : "NULL");
}

void c_append_tables(Arena *arena, GString *out, const stn_module *module, KernelCode code) {
    Tables tables = {arena, out};
    const char *sizes =
        define_array(&tables, "stn_size_info", module->sizes, module->size_count, append_size);
    const char *spaces =
        define_array(&tables, "stn_space_info", module->spaces, module->space_count, append_space);
    const char *kernels = define_array(&tables, "stn_kernel_info", module->kernels,
                                       module->kernel_count, append_kernel);
    g_string_append_printf(
        out,
        "static const stn_module stn_this_module = {\"%s\", %d, %d, %d, %s, %s, %s, %d, %s, %s};\n",
        module->name, module->size_count, module->space_count, module->kernel_count, sizes, spaces,
        kernels, code.private_slots, code.is_cuda ? "&stn_gpu" : "NULL",
        code.is_mpi ? "&stn_this_distributor" : "NULL");
}
