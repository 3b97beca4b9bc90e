#include "targets/bindings/bindings.h"
#include "targets/bindings/c_api.h"
#include "targets/bindings/describe.h"
#include "targets/bindings/embedded.h"
#include "targets/bindings/template.h"

typedef struct {
    Arena *arena;
    const stn_module *module;
    Exports exports;
    GHashTable *macros; // the names of those defined so far
    GString *out;
} Header;

// Defines MODULE_KERNEL_DEFAULT_PARAMETER. Capitals can merge two names; the later one grows.
static void define_default(Header *header, const char *symbol, const char *name,
                           const stn_parameter_info *parameter) {
    GString *macro = arena_string(header->arena);
    g_string_printf(macro, "%s_DEFAULT_%s", symbol, name);
    g_string_ascii_up(macro);
    while (g_hash_table_contains(header->macros, macro->str))
        g_string_append_c(macro, '_');
    g_hash_table_add(header->macros, macro->str);
    g_string_append_printf(
        header->out, "#define %s %s\n", macro->str,
        c_scalar_literal(header->arena, parameter->type, parameter->default_value));
}

static void declare_kernel(Header *header, int index) {
    const stn_kernel_info *kernel = &header->module->kernels[index];
    NameScope *scope = name_scope_new(header->arena, HOST_C);
    name_scope_reserve(scope, "ctx");
    const char **names = name_scope_request_parameters(scope, kernel);
    name_scope_settle(scope);

    g_string_append_c(header->out, '\n');
    append_comment_lines(
        header->out, "//",
        describe_kernel(header->arena, header->module, kernel, names, AXES_AS_DECLARED));
    g_string_append_printf(
        header->out, "%s;\n",
        c_kernel_prototype(header->arena, header->module, &header->exports, index, names));
    for (int p = 0; p < kernel->parameter_count; p++)
        if (kernel->parameters[p].has_default)
            define_default(header, header->exports.kernels[index], names[p],
                           &kernel->parameters[p]);
}

static void declare_space(Header *header, int index) {
    const stn_module *module = header->module;
    g_string_append_c(header->out, '\n');
    append_comment_lines(header->out, "//",
                         describe_space(header->arena, module, &module->spaces[index]));
    SpaceFunctions functions = c_space_functions(header->arena, module, &header->exports, index);
    EACH (function, functions)
        g_string_append_printf(header->out, "%s;\n", function.prototype);
}

static const char space_functions_note[] =
    "\n"
    "// bind checks and copies a space. update takes a new value for each entry of the bind, in "
    "that\n"
    "// order. count and points give the distinct points, in the order of an array's sparse axis:\n"
    "// `points` is a dense [count, rank] array, and `base` (0 or 1) is added to each index.\n";

// MPI's own C++ classes would need another library.
static const char mpi_include[] = "\n#ifndef OMPI_SKIP_MPICXX\n#define OMPI_SKIP_MPICXX 1\n#endif\n"
                                  "#include <mpi.h>\n";

const char *bindings_c_header(Arena *arena, const stn_module *module, KernelCode code) {
    g_autoptr(GHashTable) macros = g_hash_table_new(g_str_hash, g_str_equal);
    Header header = {arena, module, exports_in_c(arena, module), macros, arena_string(arena)};
    if (code.is_cuda)
        template_expand(header.out, template_cuda_declarations, "NAME", module->name, NULL);
    if (code.is_mpi)
        template_expand(header.out, template_rank_declarations, "NAME", module->name, NULL);
    if (module->space_count > 0)
        g_string_append(header.out, space_functions_note);
    for (int s = 0; s < module->space_count; s++)
        declare_space(&header, s);
    for (int k = 0; k < module->kernel_count; k++)
        declare_kernel(&header, k);

    GString *file = arena_string(arena);
    template_expand(file, template_c_header, "MARK", GENERATED_MARK, "NAME", module->name, "TYPES",
                    embedded_types, "INCLUDES", code.is_mpi ? mpi_include : "", "DECLARATIONS",
                    header.out->str, NULL);
    return file->str;
}
