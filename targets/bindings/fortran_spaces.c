#include "targets/bindings/fortran_spaces.h"

#include "targets/bindings/describe.h"
#include "targets/bindings/template.h"

// The C function behind each procedure is known in the module as stn_VERB_S.
static const char c_interface[] =
    "\n"
    "    integer(c_int) function stn_@VERB@_@S@(handle, @DUMMIES@) bind(c, name=\"@SYMBOL@\")\n"
    "      import\n"
    "      type(c_ptr), value :: handle\n"
    "      @DECLARATIONS@\n"
    "    end function\n";

// The specific procedures of a bind are known as stn_bind_S_FORM, and differ in their bodies.
static const char bind_procedure[] =
    "\n"
    "  integer function stn_bind_@S@_@FORM@(ctx, @DUMMIES@) result(stn_status)\n"
    "    type(@MODULE@_context), intent(in) :: ctx\n"
    "@VALUES@@BODY@"
    "  end function\n";

static const char map_body[] =
    "    @INDEX@, intent(in), contiguous, target :: table@AXES@\n"
    "    type(stn_map) :: given\n"
    "    given%extents(@RANK@:1:-1) = shape(table, c_int64_t)\n"
    "    given%index_bits = storage_size(table)\n"
    "    if (size(table, kind=c_int64_t) > 0) given%data = c_loc(table)\n"
    "    stn_status = stn_bind_@S@(ctx%handle, given)\n";

static const char csr_body[] =
    "    @INDEX@, intent(in) :: extents(@RANK@)\n"
    "    @INDEX@, intent(in), contiguous, target :: start(:), columns(:)\n"
    "    type(stn_sparse) :: given\n"
    "    given%format = stn_csr\n"
    "    given%extents(:@RANK@) = extents\n"
    "    given%entries = size(columns, kind=c_int64_t)\n"
    "    given%index_bits = storage_size(start)\n"
    "    if (size(start, kind=c_int64_t) /= product(given%extents(:@RANK@ - 1)) + 1) then\n"
    "      stn_status = stn_refuse(ctx%handle, \"'start' must have an element for each row, and "
    "one more\"//c_null_char)\n"
    "      return\n"
    "    end if\n"
    "    given%start = c_loc(start)\n"
    "    if (given%entries > 0) given%indices(1) = c_loc(columns)\n"
    "@TAKE_VALUES@"
    "    stn_status = stn_bind_@S@(ctx%handle, given)\n";

static const char coo_body[] =
    "    @INDEX@, intent(in) :: extents(@RANK@), points(:, :)\n"
    "    @INDEX@, allocatable, target :: by_axis(:, :)\n"
    "    type(stn_sparse) :: given\n"
    "    integer :: axis\n"
    "    given%format = stn_coo\n"
    "    given%extents(:@RANK@) = extents\n"
    "    given%entries = size(points, 2, c_int64_t)\n"
    "    given%index_bits = storage_size(points)\n"
    "    if (size(points, 1) /= @RANK@) then\n"
    "      stn_status = stn_refuse(ctx%handle, \"'points' must have the shape (@RANK@, "
    "entries)\"//c_null_char)\n"
    "      return\n"
    "    end if\n"
    "    allocate (by_axis, source=transpose(points))\n"
    "    do axis = 1, @RANK@\n"
    "      if (given%entries > 0) given%indices(axis) = c_loc(by_axis(1, axis))\n"
    "    end do\n"
    "@TAKE_VALUES@"
    "    stn_status = stn_bind_@S@(ctx%handle, given)\n";

static const char mask_body[] =
    "    logical, intent(in) :: mask@AXES@\n"
    "    logical(c_bool), allocatable, target :: flags@AXES@\n"
    "    type(stn_sparse) :: given\n"
    "    given%format = stn_mask\n"
    "    given%extents(@RANK@:1:-1) = shape(mask, c_int64_t)\n"
    "    given%entries = count(mask, kind=c_int64_t)\n"
    "    allocate (flags, source=logical(mask, c_bool))\n"
    "    if (size(flags, kind=c_int64_t) > 0) given%mask = c_loc(flags)\n"
    "@TAKE_VALUES@"
    "    stn_status = stn_bind_@S@(ctx%handle, given)\n";

static const char take_values[] = "    if (size(values, kind=c_int64_t) /= given%entries) then\n"
                                  "      stn_status = stn_refuse(ctx%handle, \"'values' must have "
                                  "an element for each entry\"//c_null_char)\n"
                                  "      return\n"
                                  "    end if\n"
                                  "    if (given%entries > 0) given%values = c_loc(values)\n";

static const char update_procedure[] =
    "\n"
    "  ! Takes a new value for each entry of the bind, in that order.\n"
    "  integer function @UPDATE@(ctx, values) result(stn_status)\n"
    "    type(@MODULE@_context), intent(in) :: ctx\n"
    "    @VALUE@, intent(in) :: values(:)\n"
    "    stn_status = stn_update_@S@(ctx%handle, values, size(values, kind=c_int64_t))\n"
    "  end function\n";

static const char points_procedures[] =
    "\n"
    "  integer function @COUNT@(ctx, total) result(stn_status)\n"
    "    type(@MODULE@_context), intent(in) :: ctx\n"
    "    integer(c_int64_t), intent(out) :: total\n"
    "    stn_status = stn_count_@S@(ctx%handle, total)\n"
    "  end function\n"
    "\n"
    "  ! points(:, n) are the indices of element n of an array's sparse axis, from 1.\n"
    "  integer function @POINTS@(ctx, points) result(stn_status)\n"
    "    type(@MODULE@_context), intent(in) :: ctx\n"
    "    integer(c_int64_t), allocatable, intent(out) :: points(:, :)\n"
    "    integer(c_int64_t) :: total\n"
    "    stn_status = stn_count_@S@(ctx%handle, total)\n"
    "    if (stn_status /= 0) return\n"
    "    allocate (points(@RANK@, total))\n"
    "    stn_status = stn_points_@S@(ctx%handle, points, 1_c_int)\n"
    "  end function\n";

typedef struct {
    const char *form, *dummies, *body;
    stn_type index_type;
} BindForm;

static const BindForm map_forms[] = {
    {"32", "table", map_body, STN_I32},
    {"64", "table", map_body, STN_I64},
    {NULL},
};

static const BindForm sparse_forms[] = {
    {"csr_32", "extents, start, columns", csr_body, STN_I32},
    {"csr_64", "extents, start, columns", csr_body, STN_I64},
    {"coo_32", "extents, points", coo_body, STN_I32},
    {"coo_64", "extents, points", coo_body, STN_I64},
    {"mask", "mask", mask_body, STN_BOOL},
    {NULL},
};

// One space, with the values that most of its templates need.
typedef struct {
    FortranWriter *writer;
    const stn_space_info *info;
    const SpaceExports *exports, *symbols;
    const char *index, *rank;
} Space;

static void declare_c_function(const Space *space, const char *verb, const char *symbol,
                               const char *dummies, const char *declarations) {
    template_expand(space->writer->interfaces, c_interface, "VERB", verb, "S", space->index,
                    "SYMBOL", symbol, "DUMMIES", dummies, "DECLARATIONS", declarations, NULL);
}

static void write_bind_form(const Space *space, const BindForm *form) {
    Arena *arena = space->writer->arena;
    bool has_values = space->info->has_values;
    GString *body = arena_string(arena);
    template_expand(body, form->body, "S", space->index, "RANK", space->rank, "AXES",
                    fortran_assumed_shape(arena, space->info->rank), "INDEX",
                    fortran_type(form->index_type), "TAKE_VALUES", has_values ? take_values : "",
                    NULL);
    const char *values =
        arena_printf(arena, "    %s, intent(in), contiguous, target :: values(:)\n",
                     fortran_type(space->info->value_type));
    template_expand(space->writer->procedures, bind_procedure, "MODULE", space->writer->name, "S",
                    space->index, "FORM", form->form, "DUMMIES",
                    arena_printf(arena, "%s%s", form->dummies, has_values ? ", values" : ""),
                    "VALUES", has_values ? values : "", "BODY", body->str, NULL);
}

static void write_bind(const Space *space) {
    bool is_map = space->info->kind == STN_SPACE_MAP;
    declare_c_function(space, "bind", space->symbols->bind, "given",
                       is_map ? "type(stn_map) :: given" : "type(stn_sparse) :: given");
    GString *out = space->writer->declarations;
    template_expand(out, "  public :: @BIND@\n  interface @BIND@\n", "BIND", space->exports->bind,
                    NULL);
    for (const BindForm *form = is_map ? map_forms : sparse_forms; form->form; form++) {
        g_string_append_printf(out, "    module procedure stn_bind_%s_%s\n", space->index,
                               form->form);
        write_bind_form(space, form);
    }
    g_string_append(out, "  end interface\n");
}

static void write_update(const Space *space) {
    FortranWriter *writer = space->writer;
    const char *type = fortran_type(space->info->value_type);
    declare_c_function(
        space, "update", space->symbols->update, "values, total",
        arena_printf(writer->arena,
                     "%s, intent(in) :: values(*)\n      integer(c_int64_t), value :: total",
                     type));
    g_string_append_printf(writer->declarations, "  public :: %s\n", space->exports->update);
    template_expand(writer->procedures, update_procedure, "MODULE", writer->name, "S", space->index,
                    "UPDATE", space->exports->update, "VALUE", type, NULL);
}

static void write_points(const Space *space) {
    FortranWriter *writer = space->writer;
    declare_c_function(space, "count", space->symbols->count, "total",
                       "integer(c_int64_t) :: total");
    declare_c_function(space, "points", space->symbols->points, "points, base",
                       "integer(c_int64_t) :: points(*)\n      integer(c_int), value :: base");
    g_string_append_printf(writer->declarations, "  public :: %s, %s\n", space->exports->count,
                           space->exports->points);
    template_expand(writer->procedures, points_procedures, "MODULE", writer->name, "S",
                    space->index, "RANK", space->rank, "COUNT", space->exports->count, "POINTS",
                    space->exports->points, NULL);
}

void fortran_write_space(FortranWriter *writer, int index) {
    const stn_space_info *info = &writer->module->spaces[index];
    const Space space = {writer,
                         info,
                         &writer->exports.spaces[index],
                         &writer->symbols.spaces[index],
                         arena_printf(writer->arena, "%d", index),
                         arena_printf(writer->arena, "%d", info->rank)};
    g_string_append_c(writer->declarations, '\n');
    append_comment_lines(writer->declarations, "  !",
                         describe_space(writer->arena, writer->module, info));
    if (space.exports->bind)
        write_bind(&space);
    if (space.exports->update)
        write_update(&space);
    if (space.exports->points)
        write_points(&space);
}
