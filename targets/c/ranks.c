#include "targets/c/ranks.h"

#include "targets/abi.h"
#include "targets/c/captures.h"
#include "targets/c/scalars.h"
#include "targets/c/totals.h"

static const char *define_parameters(Writer *writer, const Kernel *kernel) {
    const char *rows = "";
    EACH (parameter, kernel->parameters) {
        const char *row = parameter.symbol->rank ? "" : "-1";
        for (int axis = 0; axis < parameter.symbol->rank; axis++)
            row = text(writer, "%s%d, ", row, parameter.symbol->cut[axis] - 1);
        rows = text(writer, "%s{%s}, ", rows, row);
    }
    if (!*rows)
        return "NULL";
    const char *name = fresh_name(writer, "stn_cuts_");
    line(writer, "static const int %s[][STN_MAX_RANK] = {%s};", name, rows);
    return name;
}

static const char *layout_entry(Writer *writer, const KernelLayout *layout) {
    stn_kernel_layout table = abi_layout(layout);
    const char *axes = table.axis_count ? "" : "{0, 0, 0, 0}";
    for (const stn_grid_axis *axis = table.axes; axis < table.axes + table.axis_count; axis++)
        axes = text(writer, "%s{%d, %d, %" G_GINT64_FORMAT ", %d}, ", axes, axis->dimension,
                    axis->size, axis->length, axis->appeal);
    return text(writer, "{%s, %d, {%s}, %s}", table.is_on_mesh ? "true" : "false", table.axis_count,
                axes, define_parameters(writer, layout->kernel));
}

// Each table ends in a spare entry, since C has no empty arrays.
void define_distribution(Writer *writer, const Program *program) {
    const Distribution *distribution = program->distribution;
    if (!distribution)
        return;
    const char *dimensions = "";
    const char *layouts = "";
    EACH (dimension, distribution->dimensions)
        dimensions = text(writer, "%s{STN_OF_%s, %d, %d}, ", dimensions,
                          dimension.set      ? "SET"
                          : dimension.points ? "POINTS"
                                             : "GRID",
                          dimension.set      ? abi_size_index(dimension.set)
                          : dimension.points ? dimension.points->index
                                             : -1,
                          dimension.has_columns);
    EACH_REF (layout, distribution->layouts)
        layouts = text(writer, "%s\n    %s,", layouts, layout_entry(writer, layout));
    line(writer, "static const stn_dimension stn_dimensions[] = {%s{STN_OF_GRID, -1, 0}};",
         dimensions);
    line(writer,
         "static const stn_kernel_layout stn_layouts[] = {%s\n    {false, 0, {{0, 0, 0, 0}}, "
         "NULL}};",
         layouts);
    line(writer,
         "static const stn_distribution stn_this_distribution = {%d, %d, %d, stn_dimensions, "
         "stn_layouts};",
         distribution->dimensions.count, distribution->site_count, distribution->halo_depth);
    line(writer, "static const stn_distributor stn_this_distributor = "
                 "STN_DISTRIBUTOR(&stn_this_distribution);");
}

static const char *axis_arguments(Writer *writer, CutAxis axis) {
    return text(writer, "%d, %d, %s", axis.dimension, axis.space ? axis.space->index : -1,
                print_scalar(writer, axis.extent));
}

const char *block_length(Writer *writer, const Symbol *field, int axis) {
    return field->cut[axis] ? text(writer, "stn_block_length(context, %s)",
                                   axis_arguments(writer, cut_axis(field, axis)))
                            : print_scalar(writer, field->extents[axis]);
}

static void unpack_stretches(Writer *writer, const Share *share, const char *table) {
    for (int i = 0; i < share->stretches.count; i++)
        line(writer, "STN_LOCAL const int64_t %s = %s[%d].now.from, %s = %s[%d].now.to;",
             name_of(share->stretches.items[i].from), table, i,
             name_of(share->stretches.items[i].to), table, i);
}

static const char *need_end(Writer *writer, const Symbol *field, const Need *need, int axis,
                            Expr *end) {
    const char *value = print_scalar(writer, end);
    return need->in_rows[axis] ? text(writer, "stn_first_position(context, %d, %s)",
                                      points_space(field->extents[axis])->index, value)
                               : value;
}

static void print_need(Writer *writer, const Share *share, const Need *need, int level) {
    if (level < need->indices.count) {
        int mark = open_dense_loop(writer, need->indices.items[level], false);
        print_need(writer, share, need, level + 1);
        close_scope(writer, mark);
        return;
    }
    const Symbol *field = share->operands.items[need->operand].name;
    const char *box = "";
    for (int axis = 0; axis < field->rank; axis++) {
        const char *from = need_end(writer, field, need, axis, need->from[axis]);
        box = text(writer, "%s{%s, %s}, ", box, from,
                   need_end(writer, field, need, axis, need->to[axis]));
    }
    line(writer, "const stn_region needed = {{%s}};", box);
    try_call(writer, "stn_need(context, share, %d, &needed)", need->operand);
}

static Symbols survey_captures(Arena *arena, const Share *share) {
    Contents contents = needs_contents(arena, share);
    Symbols captures = find_captures(&contents, (Symbols){0});
    EACH (stretch, share->stretches)
        for (int i = captures.count - 1; i >= 0; i--)
            if (captures.items[i] == stretch.from || captures.items[i] == stretch.to)
                REMOVE_AT(captures, i);
    return captures;
}

static const char *define_survey(Unit *unit, const Action *action, Symbols captures) {
    Writer function = writer_new(unit);
    Writer *writer = &function;
    const char *name = text(writer, "stn_survey_%d", ++unit->functions);
    cite(writer, action->span);
    int mark = open_scope(writer, "STN_SURVEY(%s) ", name);
    unpack_captures(writer, captures);
    unpack_stretches(writer, action->share, "share->stretches");
    EACH_REF (need, action->share->needs) {
        int guarded = open_scope(writer, "if (%s) ", print_scalar(writer, need->condition));
        print_need(writer, action->share, need, 0);
        close_scope(writer, guarded);
    }
    line(writer, "return STN_OK;");
    close_scope(writer, mark);
    writer_finish(writer);
    return name;
}

static const char *operand_entry(Writer *writer, Span span, const Operand *operand) {
    g_autofree char *role = g_ascii_strup(role_names[operand->role], -1);
    const Symbol *field = operand->field;
    if (!field)
        return text(writer, "{.field = NULL, .role = STN_%s, .axes = {{%d, %d, 0}}}", role,
                    operand->source.dimension,
                    operand->source.space ? operand->source.space->index : -1);
    const char *axes = "";
    for (int axis = 0; axis < field->rank; axis++)
        axes = text(writer, "%s{%s}, ", axes, axis_arguments(writer, cut_axis(field, axis)));
    const char *total =
        operand->combiner == OP_NONE
            ? ""
            : text(writer, ".total = %s, ",
                   total_entry(writer, &(Total){operand->field, operand->combiner}));
    const char *names =
        operand->role != ROLE_ASSIGNED
            ? ""
            : text(writer, ", .place = %s, .name = %s",
                   quoted(writer, span_place(writer->arena, span)), quoted(writer, field->name));
    return text(writer, "{.field = &%s, .role = STN_%s, %s.axes = {%s}%s}", name_of(field), role,
                total, axes, names);
}

// Returns its name, or NULL if it has no entries.
static const char *print_table(Writer *writer, const char *type, const char *name,
                               const GString *entries) {
    if (entries->len > 0)
        line(writer, "%s %s[] = {%s\n%*s};", type, name, entries->str, 4 * writer->depth, "");
    return entries->len > 0 ? name : "NULL";
}

static void print_description(Writer *writer, const Action *action) {
    const Share *share = action->share;
    GString *operands = arena_string(writer->arena);
    GString *stretches = arena_string(writer->arena);
    int indent = 4 * writer->depth + 4;
    EACH_REF (operand, share->operands)
        g_string_append_printf(operands, "\n%*s%s,", indent, "",
                               operand_entry(writer, action->span, operand));
    EACH (stretch, share->stretches)
        g_string_append_printf(stretches, "\n%*s{.axis = {%s}, .is_span = %s},", indent, "",
                               axis_arguments(writer, stretch.axis),
                               stretch.is_span ? "true" : "false");
    const char *tables = print_table(writer, "stn_operand", "operands", operands);
    tables = text(writer, ".operands = %s, .stretches = %s", tables,
                  print_table(writer, "stn_stretch", "stretches", stretches));
    Symbols captures = survey_captures(writer->arena, share);
    const char *survey = share->needs.count == 0
                             ? ""
                             : text(writer, ".survey = %s, .captured = %s, ",
                                    define_survey(writer->unit, action, captures),
                                    capture_list(writer, captures, "NULL"));
    line(writer,
         "stn_share share = {.site = %d, .operand_count = %d, .stretch_count = %d, %s, %s.totals = "
         "%s};",
         share->site, share->operands.count, share->stretches.count, tables, survey,
         totals_entry(writer, share->totals));
}

static void call_with_totals(Writer *writer, const Share *share, const char *function) {
    Symbols cells = {0};
    EACH (total, share->totals)
        symbols_add(&cells, total.cell);
    int mark = open_scope(writer, "%s", "");
    try_call(writer, "%s(context, &share, %s)", function, pack_scalars(writer, cells));
    unpack_scalars(writer, cells, false);
    close_scope(writer, mark);
}

// Inside the loop each field's name stands for its view, so the nest is printed as on one rank.
void print_shared(Writer *writer, const Action *action, void (*print)(Writer *, const Action *)) {
    const Share *share = action->share;
    if (!share) {
        print(writer, action);
        return;
    }
    int outer = open_scope(writer, "%s", "");
    print_description(writer, action);
    call_with_totals(writer, share, "stn_open_share");
    int parts = open_scope(writer, "while (stn_next_part(context, &share)) ");
    Symbols named = {0};
    for (int i = 0; i < share->operands.count; i++)
        if (symbols_add(&named, share->operands.items[i].name))
            line(writer, "STN_LOCAL const stn_field %s = operands[%d].view;", name_of(LAST(named)),
                 i);
    unpack_stretches(writer, share, "stretches");
    print(writer, action);
    close_scope(writer, parts);
    call_with_totals(writer, share, "stn_close_share");
    close_scope(writer, outer);
}
