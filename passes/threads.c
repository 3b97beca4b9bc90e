// Shares each nest among threads: by an index whose values touch separate parts of all that the
// nest writes, in whichever loop it stands, or else as a wavefront.
#include "ir/mesh.h"
#include "passes/independence.h"
#include "passes/passes.h"
#include "passes/wavefront.h"

// An index with fewer values is split only if no other can be.
enum { ENOUGH_VALUES = 64 };

static bool can_split(const Nest *nest, const Contents *contents, const Symbol *cell,
                      const Symbol *index) {
    const Stmt *outermost = nest->statements.items[0];
    bool is_forall = !outermost->ordered && outermost->journals.count == 0;
    if (cell->rank == 0)
        return is_forall && is_total(contents, cell) && nest->cells.count <= MAX_TOTALS;
    if (index->table) // an inspector keeps its values apart
        return true;
    // Sema has proved the plain writes of a `forall` distinct.
    return (is_forall && only_combiner(contents, cell) == OP_NONE &&
            symbols_contain(outermost->indices, index)) ||
           separating_axis(contents, cell, index) >= 0;
}

// `obstacle` receives a cell that stands in the way.
static Symbol *choose_split(const Nest *nest, const PerfectNest *loops, const Contents *contents,
                            const Symbol **obstacle) {
    Symbol *best = NULL;
    EACH (index, loops->indices) {
        bool splits = range_is_fixed(index);
        EACH (cell, nest->cells) {
            if (splits && !can_split(nest, contents, cell, index)) {
                splits = false;
                *obstacle = cell;
            }
        }
        int64_t count = range_constant_count(&index->range);
        if (splits && (count < 0 || count >= ENOUGH_VALUES))
            return index;
        best = splits && !best ? index : best;
    }
    return best;
}

static bool runs_along_rows(const Contents *contents, const Symbol *index) {
    EACH (stmt, contents->stmts)
        if (stmt->kind == STMT_WRITE && stmt->cell->rank > 1 &&
            symbols_contain(LAST(stmt->subscripts)->varying, index))
            return true;
    return false;
}

// The index now runs over one chunk of its values.
static void split_at(Nest *nest, const Contents *contents, Symbol *index) {
    Range *range = &index->range;
    nest->split = index;
    nest->split_set = whole_set(index);
    nest->counts[0] = range_size(range);
    nest->splits_rows = runs_along_rows(contents, index);
    Expr *ends[2];
    for (int end = 0; end < 2; end++) {
        nest->chunk[end] = chunk_bound(nest->counts[0]);
        ends[end] = expr_binary(OP_ADD, range->from,
                                expr_binary(OP_MUL, range->step, expr_of(nest->chunk[end])));
    }
    range->from = ends[0];
    range->to = ends[1];
    range->reverse &= index->table != NULL; // a sweep by fronts keeps its direction
    EACH (cell, nest->cells)
        if (cell->rank == 0)
            PUSH(index->program->arena, nest->totals, (Total){cell, only_combiner(contents, cell)});
}

static bool is_left_early(const PerfectNest *loops) {
    EACH (loop, loops->loops)
        if (loop_is_left_early(loop))
            return true;
    return false;
}

static void thread_nest(Passes *passes, const Kernel *kernel, const Action *action) {
    Nest *nest = action->nest;
    PerfectNest loops = perfect_nest(passes->arena, nest->statements);
    if (loops.indices.count == 0)
        return;
    Contents contents = block_contents(passes->arena, nest->statements);
    const Symbol *obstacle = NULL;
    bool has_order = is_left_early(&loops) || block_has(nest->statements, STMT_POINT);
    Symbol *index = has_order ? NULL : choose_split(nest, &loops, &contents, &obstacle);
    if (index) {
        split_at(nest, &contents, index);
        remark(passes->report, kernel, action->span, "threads share the index `%s`", index->name);
    } else if (!has_order && make_wavefront(nest, &loops)) {
        g_assert(loops.indices.items[0] && loops.indices.items[1]);
        remark(passes->report, kernel, action->span, "a wavefront over `%s` and `%s`, skewed by %d",
               loops.indices.items[0]->name, loops.indices.items[1]->name, nest->skew);
    } else {
        remark(passes->report, kernel, action->span, "one thread: %s",
               obstacle ? arena_printf(passes->arena, "iterations meet in `%s`", obstacle->name)
                        : "its order matters");
    }
}

static void thread(Passes *passes, const Kernel *kernel, Action *action) {
    if (action->kind == ACTION_NEST)
        thread_nest(passes, kernel, action);
    if (action->kind == ACTION_TILED) {
        action->chain->uses_threads = true;
        remark(passes->report, kernel, action->span, "threads share the tiles");
    }
}

void pass_threads(Passes *passes) {
    for_each_action(passes, thread);
}
