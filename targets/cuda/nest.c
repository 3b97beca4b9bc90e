#include "targets/cuda/nest.h"

#include "ir/mesh.h"
#include "targets/c/captures.h"
#include "targets/c/failure.h"
#include "targets/c/mesh.h"
#include "targets/c/nest.h"
#include "targets/c/results.h"
#include "targets/c/scalars.h"
#include "targets/c/totals.h"
#include "targets/cuda/arguments.h"

// A nest as it is being printed. Its scalars take one private slot each, its scatters two, and its
// threads' scratch the rest.
typedef struct {
    Writer *host;
    const Action *action;
    const Launch *launch;
    Symbols scalars;
    int scalar_slot, scatter_slot, scratch_slot, scratch_slots;
    bool counts_first; // the writes of its scatters, in a run that stores nothing
    Arguments arguments;
} Printing;

static const Total *total_of(const Printing *printing, int scalar) {
    const Totals *totals = &printing->action->nest->totals;
    return totals->count > 0 ? &totals->items[scalar] : NULL;
}

static void list_arguments(Printing *printing) {
    Writer *host = printing->host;
    const Nest *nest = printing->action->nest;
    Arguments *arguments = &printing->arguments;
    Contents contents = block_contents(host->arena, nest->statements);
    EACH (scatter, printing->launch->scatters)
        for (int axis = 0; axis < scatter.cell->rank; axis++)
            contents_add_expr(&contents, scatter.cell->extents[axis]);
    add_argument(host, arguments, "const stn_threads_context", "context", "threads");
    add_argument(host, arguments, "const stn_span", "span", "span");
    add_captures(host, arguments, find_captures(&contents, nest->cells));
    add_captures(host, arguments, printing->launch->serial);
    for (int i = 0; i < printing->scalars.count; i++) {
        const Symbol *cell = printing->scalars.items[i];
        const char *name = name_of(cell);
        add_argument(host, arguments, c_type(cell->type), name,
                     total_of(printing, i)
                         ? print_scalar(host, total_identity(total_of(printing, i)))
                         : name);
        add_argument(host, arguments, "stn_scalar *", text(host, "%s_out", name),
                     total_of(printing, i)
                         ? text(host, "%s_partials", name)
                         : text(host, "stn_result_place(context, %d)", printing->scalar_slot + i));
    }
    EACH (scatter, printing->launch->scatters) {
        const char *name = text(host, "%s_scatter", name_of(scatter.cell));
        add_argument(host, arguments, "const stn_scatter", name, name);
    }
    if (printing->counts_first)
        add_argument(host, arguments, "bool", "only_counts", "only_counts");
}

// The last index runs along the columns of the span, and the others along its rows.
static void decode_indices(Writer *writer, Symbols parallel) {
    for (int i = parallel.count - 1; i >= 0; i--) {
        const Range *range = &parallel.items[i]->range;
        const char *trip = i == parallel.count - 1 ? "column" : "row";
        const char *size =
            i > 0 && i < parallel.count - 1 ? print_scalar(writer, range_size(range)) : NULL;
        const char *from = print_scalar(writer, range->from);
        line(writer, "STN_LOCAL const int64_t %s = %s + %s * %s;", name_of(parallel.items[i]), from,
             print_scalar(writer, range->step), size ? text(writer, "(row %% %s)", size) : trip);
        if (size)
            line(writer, "row /= %s;", size);
    }
}

static void print_points(Writer *writer, const Printing *printing) {
    int mark = open_scope(
        writer, "auto point = [&](STN_LOCAL int64_t row, STN_LOCAL int64_t column) -> int ");
    if (printing->launch->scatters.count > 0)
        line(writer, "const int64_t iteration = row * span.columns + column;");
    decode_indices(writer, printing->launch->parallel);
    print_statements(writer, printing->launch->body);
    line(writer, "return STN_OK;");
    close_definition(writer, mark);
    line(writer, "if (!stn_has_failed(context.failure))");
    line(writer, "    stn_for_each_point(span, point);");
}

static const char *define_kernel(Printing *printing) {
    Unit *unit = printing->host->unit;
    Writer function = writer_new(unit);
    Writer *writer = &function;
    writer->on_device = true;
    writer->launch = printing->launch;
    writer->guarded_cells = printing->counts_first ? printing->action->nest->cells : (Symbols){0};
    const char *name = text(writer, "stn_nest_%d", ++unit->functions);
    cite(writer, printing->action->span);
    int mark = open_scope(writer, "static __global__ void %s(%s) ", name,
                          parameter_list(writer, printing->arguments));
    line(writer, "STN_LOCAL const stn_space *const spaces = context.spaces;");
    line(writer, "STN_LOCAL const int thread = stn_thread_in_grid();");
    EACH (argument, printing->arguments)
        if (argument.result)
            line(writer, "const %s %s = %s;", c_type(argument.result->type),
                 name_of(argument.result), result_value(writer, argument.result, argument.name));
    printing->scratch_slot = unit->private_slots;
    print_points(writer, printing);
    printing->scratch_slots = unit->private_slots - printing->scratch_slot;
    for (int i = 0; i < printing->scalars.count; i++) {
        const Symbol *cell = printing->scalars.items[i];
        const char *value = scalar_initialiser(writer, cell->type, name_of(cell));
        if (total_of(printing, i))
            line(writer, "stn_keep_total(%s_out, %s, %d, %s);", name_of(cell),
                 combiner_constant(total_of(printing, i)->combiner), type_is_float(cell->type),
                 value);
        else
            line(writer, "*%s_out = %s;", name_of(cell), value);
    }
    close_scope(writer, mark);
    writer_finish(writer);
    return name;
}

// The most that one of a thread's private arrays takes.
static const char *slot_bytes(const Printing *printing) {
    Writer *host = printing->host;
    Contents contents = block_contents(host->arena, printing->launch->body);
    if (printing->launch->has_open_scratch || printing->scratch_slots == 0)
        return "-1";
    const char *most = "0";
    EACH (stmt, contents.stmts) {
        if (stmt->kind != STMT_DECLARE || stmt->cell->rank == 0)
            continue;
        const char *bytes = text(host, "%d", type_info[stmt->cell->type].bytes);
        for (int axis = 0; axis < stmt->cell->rank; axis++)
            bytes = text(host, "stn_times_extent(%s, %s)", bytes,
                         print_scalar(host, stmt->cell->extents[axis]));
        most = text(host, "stn_max(%s, %s)", most, bytes);
    }
    return most;
}

static void print_geometry(const Printing *printing) {
    Writer *host = printing->host;
    Symbols parallel = printing->launch->parallel;
    const char *rows = "1";
    for (int i = 0; i < parallel.count - 1; i++)
        rows = text(host, "stn_times_extent(%s, %s)", rows,
                    print_scalar(host, range_size(&parallel.items[i]->range)));
    line(host, "const stn_span span = {%s, %s};", rows,
         parallel.count ? print_scalar(host, range_size(&LAST(parallel)->range)) : "1");
    line(host, "stn_launch launch = %s;",
         parallel.count == 0       ? "stn_one_thread()"
         : printing->scalars.count ? "stn_cover(span, STN_MAX_TOTAL_BLOCKS)"
                                   : "stn_cover(span, STN_MAX_BLOCKS)");
    line(host, "stn_threads_context threads;");
    try_call(host, "stn_prepare_threads(context, &launch, &threads, %d, %d, %s)",
             printing->scratch_slot, printing->scratch_slots, slot_bytes(printing));
}

static void start_kernel(const Printing *printing, const char *kernel) {
    try_call(printing->host, "stn_start(context, launch, %s, %s)", kernel,
             value_list(printing->host, printing->arguments));
}

static void open_scatters(const Printing *printing, const char *kernel) {
    Writer *host = printing->host;
    const Launch *launch = printing->launch;
    for (int i = 0; i < launch->scatters.count; i++) {
        const char *name = name_of(launch->scatters.items[i].cell);
        const char *capacity =
            printing->counts_first
                ? "-1"
                : text(host, "stn_times_extent(stn_times_extent(span.rows, span.columns), %s)",
                       print_scalar(host, launch->scatters.items[i].most_writes));
        line(host, "stn_scatter %s_scatter;", name);
        try_call(host, "stn_open_scatter(context, %d, &%s, %s, &%s_scatter)",
                 printing->scatter_slot + 2 * i, name, capacity, name);
    }
    if (!printing->counts_first)
        return;
    line(host, "bool only_counts = true;");
    start_kernel(printing, kernel);
    line(host, "only_counts = false;");
    for (int i = 0; i < launch->scatters.count; i++) {
        const char *name = name_of(launch->scatters.items[i].cell);
        try_call(host, "stn_reopen_scatter(context, %d, &%s, &%s_scatter)",
                 printing->scatter_slot + 2 * i, name, name);
    }
}

static void print_one_launch(const Printing *printing, const char *kernel) {
    Writer *host = printing->host;
    print_geometry(printing);
    for (int i = 0; i < printing->scalars.count && total_of(printing, i); i++) {
        const char *name = name_of(printing->scalars.items[i]);
        line(host, "stn_scalar *%s_partials;", name);
        try_call(host, "stn_reserve_partials(context, %d, &%s_partials)", printing->scalar_slot + i,
                 name);
    }
    open_scatters(printing, kernel);
    start_kernel(printing, kernel);
    EACH (scatter, printing->launch->scatters)
        try_call(host, "stn_close_scatter(context, %s_scatter, %s, %d)", name_of(scatter.cell),
                 type_constant(scatter.cell->type),
                 scatter.is_checked
                     ? add_failure_site(host->unit,
                                        conflict_report(host, printing->action->span, scatter.cell))
                     : 0);
    for (int i = 0; i < printing->scalars.count && total_of(printing, i); i++) {
        const Symbol *cell = printing->scalars.items[i];
        try_call(host, "stn_finish_total(context, launch, %d, %s, %s)", printing->scalar_slot + i,
                 total_entry(host, total_of(printing, i)),
                 scalar_initialiser(host, cell->type, name_of(cell)));
    }
}

static void print_serial_loops(const Printing *printing, const char *kernel, int level) {
    Symbols serial = printing->launch->serial;
    if (level == serial.count) {
        print_one_launch(printing, kernel);
        return;
    }
    int mark = open_dense_loop(printing->host, serial.items[level], false);
    print_serial_loops(printing, kernel, level + 1);
    close_scope(printing->host, mark);
}

static void print_fronts(const Printing *printing, const char *kernel) {
    Writer *host = printing->host;
    const Symbol *swept = printing->launch->swept;
    const char *const run[] = {"run.from", "run.is_one_front ? run.to - run.from : 1",
                               "run.is_one_front ? 1 : run.to - run.from"};
    line(host, "stn_fronts fronts;");
    try_call(host, "stn_find_fronts(%s, %d, &fronts)", inspector_of(host, swept->table->mesh),
             swept->range.reverse);
    int mark = open_scope(host, "for (int64_t front = 0; front < fronts.count;) ");
    line(host, "const stn_front_run run = stn_next_run(&fronts, &front, fronts.count, "
               "STN_LAUNCHED_FRONT);");
    for (size_t i = 0; i < G_N_ELEMENTS(run); i++)
        line(host, "const int64_t %s = %s;", name_of(printing->launch->serial.items[i]), run[i]);
    print_one_launch(printing, kernel);
    close_scope(host, mark);
}

void print_launch(Writer *host, const Action *action) {
    const Nest *nest = action->nest;
    if (!nest->launch) {
        print_nest(host, action);
        return;
    }
    Printing printing = {host, action, nest->launch, scalar_cells(nest), host->unit->private_slots};
    printing.scatter_slot = printing.scalar_slot + printing.scalars.count;
    host->unit->private_slots = printing.scatter_slot + 2 * nest->launch->scatters.count;
    EACH (scatter, nest->launch->scatters)
        printing.counts_first |= !scatter.most_writes;
    int mark = open_scope(host, "%s", "");
    list_arguments(&printing);
    line(host, "stn_count_pass(context, %s, %d);", nest_points(host, nest), nest->bytes);
    if (nest->launch->swept)
        print_fronts(&printing, define_kernel(&printing));
    else
        print_serial_loops(&printing, define_kernel(&printing), 0);
    for (int i = 0; i < printing.scalars.count; i++)
        take_result(host, printing.scalars.items[i], printing.scalar_slot + i);
    close_scope(host, mark);
}
