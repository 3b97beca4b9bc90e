// Lays each nest out for a GPU: the indices that become threads, and those that the host steps
// through with a launch for each value.
#include "ir/mesh.h"
#include "ir/stream.h"
#include "passes/independence.h"
#include "passes/passes.h"
#include "passes/wavefront.h"

typedef struct {
    Arena *arena;
    const Nest *nest;
    PerfectNest loops; // from the first index that the host does not run
    const Stmt *first;
    Contents contents, writes;
    Launch launch;
} Layout;

// The host can count its values before a launch.
static bool is_countable(const Symbol *index, Symbols serial) {
    const Range *range = &index->range;
    Exprs bounds = range_exprs(index);
    EACH (bound, bounds) {
        EACH (symbol, bound->varying)
            if (!symbols_contain(serial, symbol))
                return false;
        if (bound->can_fail || bound->reads_field || bound->has_block)
            return false;
    }
    return !range->space && !range->guard && expr_is_constant(range->step);
}

static bool accumulates(const Layout *layout, const Symbol *cell) {
    EACH (stmt, layout->contents.stmts)
        if (stmt->kind == STMT_WRITE && stmt->cell == cell && stmt->combiner != OP_NONE)
            return true;
    return false;
}

static bool is_read(const Layout *layout, const Symbol *cell) {
    return symbols_contain(contents_reads(&layout->contents), cell);
}

// The iterations of a `forall` can meet only where they accumulate.
static bool keeps_apart(const Layout *layout, int position, const Symbol *cell) {
    const Stmt *loop = layout->loops.loops.items[position];
    const Symbol *index = layout->loops.indices.items[position];
    if (find_scatter(&layout->launch, cell))
        return true;
    if (cell->rank == 0)
        return !layout->first->ordered && !loop->ordered && layout->launch.serial.count == 0 &&
               is_total(&layout->contents, cell);
    if (loop == layout->first && !loop->ordered)
        return !accumulates(layout, cell) || separating_axis(&layout->writes, cell, index) >= 0;
    return separating_axis(&layout->contents, cell, index) >= 0;
}

static void choose_parallel(Layout *layout) {
    layout->launch.parallel.count = 0;
    for (int position = 0; position < layout->loops.indices.count; position++) {
        Symbol *index = layout->loops.indices.items[position];
        bool is_free = is_countable(index, layout->launch.serial) &&
                       (layout->launch.scatters.count == 0 ||
                        layout->loops.loops.items[position] == layout->first);
        EACH (cell, layout->nest->cells)
            is_free = is_free && keeps_apart(layout, position, cell);
        if (is_free)
            PUSH(layout->arena, layout->launch.parallel, index);
    }
}

// How often the block may write the cell, or NULL if the host cannot tell.
static Expr *most_writes(Block block, const Symbol *cell, Symbols serial) {
    Expr *count = expr_integer(cell->program, 0);
    EACH (stmt, block) {
        Expr *inside = most_writes(stmt->body, cell, serial);
        Expr *otherwise = most_writes(stmt->otherwise, cell, serial);
        if (!inside || !otherwise)
            return NULL;
        EACH (index, stmt->indices) {
            if (!expr_equals(inside, 0) && !is_countable(index, serial))
                return NULL;
            inside = expr_equals(inside, 0)
                         ? inside
                         : expr_binary(OP_MUL, inside, range_size(&index->range));
        }
        count = expr_binary(OP_ADD, count, expr_binary(OP_MAX, inside, otherwise));
        count = expr_offset(count, stmt->kind == STMT_WRITE && stmt->cell == cell);
    }
    return count;
}

// A run that only counts the writes stores nothing, so it must not depend on what it would store.
static bool bound_scatters(Layout *layout) {
    Launch *launch = &layout->launch;
    bool is_sound = true;
    EACH_REF (scatter, launch->scatters) {
        scatter->most_writes = most_writes(launch->body, scatter->cell, launch->serial);
        EACH (cell, layout->nest->cells)
            is_sound &=
                scatter->most_writes || find_scatter(launch, cell) || !is_read(layout, cell);
        is_sound &=
            scatter->cell->rank > 0 &&
            (!scatter->is_checked || launch->parallel.count == layout->first->indices.count);
    }
    return is_sound;
}

// Threads get equal scratch, which the host must be able to size.
static bool needs_open_scratch(Arena *arena, Block body) {
    Contents contents = block_contents(arena, body);
    EACH (stmt, contents.stmts) {
        for (int axis = 0; stmt->kind == STMT_DECLARE && axis < stmt->cell->rank; axis++) {
            const Expr *extent = stmt->cell->extents[axis];
            if (!expr_is_closed(extent) || extent->can_fail || extent->reads_field)
                return true;
        }
        if (stmt->journals.count > 0)
            return true;
    }
    return false;
}

// Up to the next loop that has a journal or is left early.
static PerfectNest plain_loops_from(PerfectNest loops, int first) {
    int end = first;
    while (end < loops.loops.count && !loop_is_left_early(loops.loops.items[end]) &&
           (loops.loops.items[end] == loops.loops.items[first] ||
            loops.loops.items[end]->journals.count == 0))
        end++;
    return (PerfectNest){{loops.indices.items + first, end - first},
                         {loops.loops.items + first, end - first},
                         end > first ? loops.loops.items[end - 1]->body : (Block){0}};
}

static Block body_of(const Layout *layout) {
    PerfectNest rest = {.body = layout->loops.body};
    for (int i = 0; i < layout->loops.indices.count; i++) {
        if (!symbols_contain(layout->launch.parallel, layout->loops.indices.items[i])) {
            PUSH(layout->arena, rest.indices, layout->loops.indices.items[i]);
            PUSH(layout->arena, rest.loops, layout->loops.loops.items[i]);
        }
    }
    return nest_without(&rest, NULL);
}

// The host runs the indices before `first`. Returns a launch without threads if none can be had.
static Launch lay_out(Arena *arena, const Nest *nest, PerfectNest loops, int first) {
    Layout layout = {arena,
                     nest,
                     plain_loops_from(loops, first),
                     loops.loops.items[first],
                     block_contents(arena, nest->statements),
                     .launch = {{loops.indices.items, first}}};
    layout.writes = (Contents){arena, .stmts = layout.contents.stmts};
    EACH (journal, layout.first->journals) {
        if (!journal.deferred && is_read(&layout, journal.cell))
            return (Launch){0};
        PUSH(arena, layout.launch.scatters, (Scatter){journal.cell, journal.checked});
    }
    choose_parallel(&layout);
    if (layout.launch.parallel.count == 0 && !layout.first->ordered) {
        EACH (cell, nest->cells)
            if (cell->rank > 0 && accumulates(&layout, cell) && !is_read(&layout, cell) &&
                !find_scatter(&layout.launch, cell))
                PUSH(arena, layout.launch.scatters, (Scatter){cell});
        choose_parallel(&layout);
    }
    layout.launch.body = body_of(&layout);
    return bound_scatters(&layout) && !needs_open_scratch(arena, layout.launch.body) ? layout.launch
                                                                                     : (Launch){0};
}

// A wide front has a thread for each element, and a run of narrow ones a single thread.
static Launch by_fronts(Arena *arena, Nest *nest, const Stmt *sweep) {
    Symbol *swept = sweep->indices.items[0];
    Launch launch = {.swept = swept};
    for (int i = 0; i < 3; i++)
        PUSH(arena, launch.serial, nest->chunk[i] = chunk_bound(swept->range.to));
    Exprs run = exprs_of(arena, launch.serial);
    Symbol *thread = index_new("piece", expr_integer(swept->program, 0), run.items[1]);
    swept->range.from =
        expr_binary(OP_ADD, run.items[0], expr_binary(OP_MUL, expr_of(thread), run.items[2]));
    swept->range.to = expr_binary(OP_ADD, swept->range.from, run.items[2]);
    PUSH(arena, launch.parallel, thread);
    launch.body = loop_over(swept, true, sweep->span, sweep->body);
    nest->statements = loop_over(thread, false, sweep->span, launch.body);
    return launch;
}

static Launch choose_launch(Arena *arena, Nest *nest) {
    PerfectNest loops = perfect_nest(arena, nest->statements);
    const Table *division = loops.indices.count > 0 ? loops.indices.items[0]->table : NULL;
    if (division && division->kind == STN_FRONTS && !needs_open_scratch(arena, nest->statements))
        return by_fronts(arena, nest, loops.loops.items[0]);
    for (int first = 0; first < loops.indices.count; first++) {
        const Stmt *loop = loops.loops.items[first];
        bool starts_forall = first > 0 && !loop->ordered && loop != loops.loops.items[first - 1];
        Launch launch =
            first == 0 || starts_forall ? lay_out(arena, nest, loops, first) : (Launch){0};
        if (launch.parallel.count > 0)
            return launch;
        if (loop->journals.count > 0 || loop_is_left_early(loop) ||
            !is_countable(loops.indices.items[first], (Symbols){loops.indices.items, first}))
            break;
    }
    Block fronts =
        needs_open_scratch(arena, nest->statements) ? (Block){0} : whole_wavefront(nest, &loops);
    if (fronts.count == 0)
        return (Launch){.body = nest->statements,
                        .has_open_scratch = needs_open_scratch(arena, nest->statements)};
    nest->statements = fronts;
    const Stmt *rows = fronts.items[0]->body.items[0];
    return (Launch){fronts.items[0]->indices, rows->indices, rows->body};
}

static const char *names_of(Arena *arena, Symbols symbols) {
    GString *names = arena_string(arena);
    EACH (symbol, symbols)
        g_string_append_printf(names, "%s`%s`", names->len ? ", " : "", symbol->name);
    return names->str;
}

static void describe_launch(Passes *passes, const Kernel *kernel, Span span, const Launch *launch) {
    if (launch->swept)
        remark(
            passes->report, kernel, span,
            "a thread for each `%s` of a front, and a launch for each front or run of narrow ones",
            launch->swept->name);
    else if (launch->parallel.count == 0)
        remark(passes->report, kernel, span,
               "one thread: its iterations depend on one another, or it has none");
    else
        remark(passes->report, kernel, span, "a thread for each %s%s%s",
               names_of(passes->arena, launch->parallel),
               launch->serial.count ? ", and a launch for each " : "",
               names_of(passes->arena, launch->serial));
    EACH (scatter, launch->scatters)
        remark(passes->report, kernel, span,
               "the writes to `%s` are listed by element, then made in order", scatter.cell->name);
}

static void launch_action(Passes *passes, const Kernel *kernel, Action *action) {
    if (action->kind == ACTION_TILED) {
        const Stream *stream = action->chain->stream;
        const StreamPlan *deepest = &stream->plans.items[0];
        remark(passes->report, kernel, action->span,
               "up to %s a launch, with %s a thread, %d registers in rings and %d bytes of shared "
               "memory",
               counted(passes->arena, deepest->depth, "step", "steps"),
               counted(passes->arena, stream->points, "point", "points"), deepest->registers,
               plan_shared_bytes(deepest));
    }
    if (action->kind != ACTION_NEST || kernel_derives_space(kernel))
        return;
    Nest *nest = action->nest;
    Launch launch = choose_launch(passes->arena, nest);
    nest->launch = arena_copy(passes->arena, &launch, sizeof launch);
    Contents contents = block_contents(passes->arena, nest->statements);
    EACH (cell, nest->cells)
        if (cell->rank == 0 && launch.parallel.count > 0)
            PUSH(passes->arena, nest->totals, (Total){cell, only_combiner(&contents, cell)});
    describe_launch(passes, kernel, action->span, nest->launch);
}

void pass_launch(Passes *passes) {
    for_each_action(passes, launch_action);
}
