// NAME.f90. Inside a kernel's function users' names could hide any intrinsic, so its body calls
// only the module's own stn_ helpers.
#include "targets/bindings/bindings.h"
#include "targets/bindings/describe.h"
#include "targets/bindings/embedded.h"
#include "targets/bindings/fortran_spaces.h"
#include "targets/bindings/template.h"

// Leaves room, within Fortran's 63 letters, for the longest fixed suffix.
enum { MODULE_NAME_LIMIT = 40 };

// In the order of targets/runtime/types.h.
static const char *const statuses[] = {
    "ok",           "error_argument", "error_unbound",  "error_require",
    "error_index",  "error_division", "error_conflict", "error_recursion",
    "error_memory", "cancelled",      "error_device"};

// The layout's first column is the shape and its second the strides, both in the program's order.
static const char view_opening[] =
    "\n"
    "  type(stn_argument) function stn_@TYPE@_@RANK@d(array, layout) result(argument)\n"
    "    @ELEMENT@, target :: array@AXES@\n"
    "    integer(c_int64_t), target :: layout(6, 2)\n"
    "    layout = 0\n"
    "    layout(@RANK@:1:-1, 1) = shape(array, c_int64_t)\n"
    "    argument%extents = c_loc(layout(1, 1))\n"
    "    argument%strides = c_loc(layout(1, 2))\n"
    "    if (size(array, kind=c_int64_t) == 0) return\n"
    "    argument%data = c_loc(array(@FIRST@))\n";

// The subscripts of the first element, or of its neighbour along one axis if it has one.
static const char *subscripts(Arena *arena, int rank, int stepped_axis) {
    GString *out = arena_string(arena);
    for (int axis = 1; axis <= rank; axis++) {
        g_string_append(out, axis > 1 ? ", " : "");
        if (axis == stepped_axis)
            g_string_append_printf(out, "min(2_c_int64_t, layout(%d, 1))", rank + 1 - axis);
        else
            g_string_append_c(out, '1');
    }
    return out->str;
}

// Standard Fortran does not tell an array's strides, so they are measured between addresses.
static void write_view_helper(FortranWriter *writer, stn_type type, int rank) {
    Arena *arena = writer->arena;
    template_expand(writer->procedures, view_opening, "TYPE", describe_type(type)->name, "RANK",
                    arena_printf(arena, "%d", rank), "ELEMENT", fortran_type(type), "AXES",
                    fortran_assumed_shape(arena, rank), "FIRST", subscripts(arena, rank, 0), NULL);
    for (int axis = 1; axis <= rank; axis++)
        g_string_append_printf(writer->procedures,
                               "    layout(%d, 2) = stn_stride(argument%%data, c_loc(array(%s)), "
                               "storage_size(array))\n",
                               rank + 1 - axis, subscripts(arena, rank, axis));
    g_string_append(writer->procedures, "  end function\n");
}

static void write_view_helpers(FortranWriter *writer) {
    bool written[STN_BOOL + 1][STN_MAX_RANK + 1] = {0};
    for (int k = 0; k < writer->module->kernel_count; k++) {
        const stn_kernel_info *kernel = &writer->module->kernels[k];
        for (int p = 0; p < kernel->parameter_count; p++) {
            const stn_parameter_info *parameter = &kernel->parameters[p];
            if (parameter->rank > 0 && !written[parameter->type][parameter->rank])
                write_view_helper(writer, parameter->type, parameter->rank);
            written[parameter->type][parameter->rank] = true;
        }
    }
}

static const char kernel_function[] =
    "  integer function @FUNCTION@(ctx@DUMMIES@) result(stn_status)\n"
    "    type(@MODULE@_context), intent(in) :: ctx\n"
    "@DECLARATIONS@"
    "    type(stn_argument) :: stn_arguments(@COUNT@)\n"
    "@LAYOUTS@@ARGUMENTS@"
    "    stn_status = stn_call(ctx%handle, @K@_c_int, stn_arguments)\n"
    "  end function\n";

static void declare_dummy(Arena *arena, GString *out, const stn_parameter_info *parameter,
                          const char *name) {
    bool optional = parameter->intent == STN_IN && (parameter->has_default || parameter->size >= 0);
    // intent(out) would make the array undefined even when the call is refused.
    const char *intent = parameter->intent == STN_IN ? "in" : "inout";
    g_string_append_printf(out, "    %s, intent(%s)%s, target :: %s%s\n",
                           fortran_type(parameter->type), intent, optional ? ", optional" : "",
                           name, fortran_assumed_shape(arena, parameter->rank));
}

static void pass_dummy(GString *out, const stn_parameter_info *parameter, const char *name,
                       int position) {
    g_string_append_printf(out, "    stn_arguments(%d) = ", position);
    if (parameter->rank == 0)
        g_string_append_printf(out, "stn_scalar(%s)\n", name);
    else
        g_string_append_printf(out, "stn_%s_%dd(%s, stn_layouts(:, :, %d))\n",
                               describe_type(parameter->type)->name, parameter->rank, name,
                               position);
}

static const char **name_dummies(const FortranWriter *writer, int kernel) {
    NameScope *scope = name_scope_new(writer->arena, HOST_FORTRAN);
    name_scope_reserve(scope, arena_printf(writer->arena, "ctx %s_context %s", writer->name,
                                           writer->exports.kernels[kernel]));
    const char **names = name_scope_request_parameters(scope, &writer->module->kernels[kernel]);
    name_scope_settle(scope);
    return names;
}

static void write_kernel(FortranWriter *writer, int index) {
    Arena *arena = writer->arena;
    const stn_kernel_info *kernel = &writer->module->kernels[index];
    const char **names = name_dummies(writer, index);
    GString *dummies = arena_string(arena), *declarations = arena_string(arena);
    GString *arguments = arena_string(arena);
    const char *layouts = "";
    for (int p = 0; p < kernel->parameter_count; p++) {
        g_string_append_printf(dummies, ", %s", names[p]);
        declare_dummy(arena, declarations, &kernel->parameters[p], names[p]);
        pass_dummy(arguments, &kernel->parameters[p], names[p], p + 1);
        if (kernel->parameters[p].rank > 0)
            layouts = arena_printf(
                arena, "    integer(c_int64_t), target :: stn_layouts(6, 2, %d)\n", p + 1);
    }
    g_string_append_printf(writer->declarations, "  public :: %s\n",
                           writer->exports.kernels[index]);
    g_string_append_c(writer->procedures, '\n');
    append_comment_lines(writer->procedures, "  !",
                         describe_kernel(arena, writer->module, kernel, names, AXES_REVERSED));
    template_expand(writer->procedures, kernel_function, "MODULE", writer->name, "FUNCTION",
                    writer->exports.kernels[index], "K", arena_printf(arena, "%d", index), "COUNT",
                    arena_printf(arena, "%d", kernel->parameter_count), "DUMMIES", dummies->str,
                    "DECLARATIONS", declarations->str, "LAYOUTS", layouts, "ARGUMENTS",
                    arguments->str, NULL);
}

// They carry the module's name, since Fortran finds a constant from two modules ambiguous.
static void declare_statuses(FortranWriter *writer, NameScope *scope) {
    g_string_append_c(writer->declarations, '\n');
    for (size_t i = 0; i < G_N_ELEMENTS(statuses); i++) {
        const char *name = arena_printf(writer->arena, "%s_%s", writer->name, statuses[i]);
        name_scope_reserve(scope, name);
        g_string_append_printf(writer->declarations, "  integer, parameter, public :: %s = %zu\n",
                               name, i);
    }
    g_string_append_c(writer->declarations, '\n');
}

static void write_rank_functions(FortranWriter *writer) {
    template_expand(writer->declarations,
                    "  public :: @MODULE@_context_set_comm, @MODULE@_context_block, "
                    "@MODULE@_context_indices\n"
                    "  public :: @MODULE@_context_set_block, @MODULE@_context_set_elements\n",
                    "MODULE", writer->name, NULL);
    template_expand(writer->interfaces, template_rank_interfaces, "NAME", writer->module->name,
                    NULL);
    template_expand(writer->procedures, template_rank_procedures, "MODULE", writer->name, NULL);
}

const char *bindings_fortran(Arena *arena, const stn_module *module, bool is_mpi) {
    const char *name = arena_printf(arena, "%.*s", MODULE_NAME_LIMIT, module->name);
    FortranWriter writer = {arena,
                            module,
                            name,
                            .symbols = exports_in_c(arena, module),
                            .declarations = arena_string(arena),
                            .interfaces = arena_string(arena),
                            .procedures = arena_string(arena)};
    NameScope *scope = name_scope_new(arena, HOST_FORTRAN);
    exports_reserve_context(scope, name);
    if (is_mpi)
        write_rank_functions(&writer);
    declare_statuses(&writer, scope);
    writer.exports = exports_name(arena, module, scope, arena_printf(arena, "%s_", name),
                                  arena_printf(arena, "%s_context_", name));

    write_view_helpers(&writer);
    for (int k = 0; k < module->kernel_count; k++)
        write_kernel(&writer, k);
    for (int s = 0; s < module->space_count; s++)
        fortran_write_space(&writer, s);

    GString *file = arena_string(arena);
    template_expand(file, template_fortran, "MARK", GENERATED_MARK, "MODULE", name, "NAME",
                    module->name, "DECLARATIONS", writer.declarations->str, "INTERFACES",
                    writer.interfaces->str, "PROCEDURES", writer.procedures->str, NULL);
    return fortran_fold_lines(arena, file->str);
}
