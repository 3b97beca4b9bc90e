#include "sema/mends.h"

#include "ir/linear.h"
#include "ir/print.h"
#include "lang/installation.h"
#include "sema/fields.h"
#include "sema/variables.h"

#include <string.h>

// In the library, only a top-level declaration starts in the margin.
static bool declares(const char *path, const char *name) {
    g_autofree char *text = NULL;
    g_autofree char *pattern = g_strdup_printf("^(fn|stencil|const|kernel) \\Q%s\\E[ (]", name);
    return g_file_get_contents(path, &text, NULL, NULL) &&
           g_regex_match_simple(pattern, text, G_REGEX_MULTILINE | G_REGEX_RAW, 0);
}

const char *mend_for_missing_use(Arena *arena, const char *name) {
    const char *folder = installed_stdlib(arena);
    g_autoptr(GDir) modules = name[0] == '_' ? NULL : g_dir_open(folder, 0, NULL);
    for (const char *file; modules && (file = g_dir_read_name(modules));)
        if (g_str_has_suffix(file, ".stn") &&
            declares(arena_printf(arena, "%s/%s", folder, file), name))
            return arena_printf(arena, "`%s` is in the standard library: add `use std.%.*s`", name,
                                (int)(strlen(file) - strlen(".stn")), file);
    return NULL;
}

static bool is_rule(const Wall *wall) {
    return wall->stencil || wall->end.rule != RULE_NONE;
}

// Whether the grid could stand in the field's type from the axis `first` on.
static bool fits_at(const Grid *grid, const Shape *shape, int first) {
    if (first < 0 || first + grid->shape.rank > shape->rank || grid->shape.space != shape->space ||
        (shape->space && shape->space_axis != first))
        return false;
    for (int axis = 0; axis < grid->shape.rank; axis++)
        if (!same_extent(grid->shape.extents[axis], shape->extents[first + axis]))
            return false;
    return true;
}

// The axis from which on the grid would give the field a rule that it lacks on `axis`, or -1.
static int place_of_grid(const Grid *grid, const Field *field, int axis) {
    for (int own = 0; own < grid->shape.rank; own++)
        for (int end = 0; end < 2; end++)
            if (is_rule(&grid->walls.at[own][end]) && !is_rule(&field->walls->at[axis][end]) &&
                fits_at(grid, &field->shape, axis - own))
                return axis - own;
    return -1;
}

static void append_declaration(GString *text, const Field *field, const Grid *grid, int first) {
    Type type = field->type == TYPE_WEAK ? TYPE_F64 : field->type;
    g_string_append_printf(text, "`%s: %s[", field->name, type_info[type].name);
    for (int axis = 0; axis < field->shape.rank; axis += axis == first ? grid->shape.rank : 1)
        g_string_append_printf(text, "%s%s", axis > 0 ? ", " : "",
                               axis == first ? grid->name : expr_text(field->shape.extents[axis]));
    g_string_append(text, "]`");
}

const char *mend_for_lost_rule(const Checker *checker, const Field *field, int axis) {
    enum { MAX_GRIDS_SHOWN = 3 };
    if (field->snapshot && field->snapshot->variable->name.span.source->is_library)
        return arena_printf(checker->arena,
                            "`%s` is the library's copy of an argument, and has its rule: pass a "
                            "named field that has one",
                            field->name);
    GString *text = g_string_append(arena_string(checker->arena),
                                    "a grid's rule holds only for a field that is declared over "
                                    "the grid: write ");
    int shown = 0;
    EACH (grid, checker->grids) {
        int first = shown < MAX_GRIDS_SHOWN ? place_of_grid(grid, field, axis) : -1;
        if (first >= 0)
            append_declaration(g_string_append(text, shown++ > 0 ? " or " : ""), field, grid,
                               first);
    }
    return shown > 0 ? text->str : NULL;
}
