// Finds, for each nest, an index whose values touch separate parts of all that the nest writes.
// The whole nest then runs once for each stretch of that index, so a sweep with a free axis is
// threaded in either nesting.
#include "ir/linear.h"
#include "passes/passes.h"

// An index with fewer values is split only if no other can be.
enum { ENOUGH_VALUES = 64 };

typedef struct {
    Nest *nest;
    const Stmt *outermost;
    Contents contents;
} Survey;

// The subscript that decides whose an element is. In a sparse space that is the row's first index.
static Expr *deciding_subscript(const Survey *survey, Expr *subscript) {
    subscript = expr_unchecked(subscript);
    if (subscript->kind == EXPR_FIND)
        return expr_unchecked(subscript->operands[0]);
    EACH (stmt, survey->contents.stmts)
        EACH (index, stmt->indices)
            if (index->range.position && index->range.position == expr_symbol(subscript))
                return index->range.line[0] ? expr_unchecked(index->range.line[0]) : expr_of(index);
    return subscript;
}

static bool differs_with(Expr *subscript, const Symbol *index) {
    Linear form;
    bool found = false;
    if (!linear_of(subscript, &form))
        return false;
    for (int i = 0; i < form.count; i++) {
        if (expr_symbol(form.terms[i].atom) == index)
            found = true;
        else if (!expr_is_closed(form.terms[i].atom))
            return false;
    }
    return found;
}

static bool axis_separates(const Survey *survey, const Symbol *cell, int axis,
                           const Symbol *index) {
    Expr *common = NULL;
    EACH (stmt, survey->contents.stmts) {
        if (stmt->kind != STMT_WRITE || stmt->cell != cell)
            continue;
        Expr *subscript = deciding_subscript(survey, stmt->subscripts.items[axis]);
        if (common && subscript != common)
            return false;
        common = subscript;
    }
    EACH (read, survey->contents.exprs)
        if (read->kind == EXPR_READ && read->symbol == cell &&
            (read->count == 0 || read->rules[axis][0] || read->rules[axis][1] ||
             deciding_subscript(survey, read->operands[axis]) != common))
            return false;
    return !common || differs_with(common, index);
}

// How the nest changes a cell that it never reads; OP_COUNT if it reads it, or in several ways.
static Op only_combiner(const Survey *survey, const Symbol *cell) {
    if (symbols_contain(contents_reads(&survey->contents), cell))
        return OP_COUNT;
    Op only = OP_COUNT;
    EACH (stmt, survey->contents.stmts) {
        if (stmt->kind != STMT_WRITE || stmt->cell != cell)
            continue;
        Op combiner = stmt->combiner == OP_SUB ? OP_ADD : stmt->combiner;
        if (only != OP_COUNT && combiner != only)
            return OP_COUNT;
        only = combiner;
    }
    return only;
}

static bool can_split(const Survey *survey, const Symbol *cell, const Symbol *index) {
    const Stmt *outermost = survey->outermost;
    bool is_forall = !outermost->ordered && outermost->journals.count == 0;
    Op combiner = only_combiner(survey, cell);
    // The minimum of a narrow integer depends on the order in which values are cut to its width.
    bool has_total =
        combiner != OP_NONE && combiner != OP_COUNT &&
        (type_info[cell->type].bytes == 8 || type_is_float(cell->type) || cell->type == TYPE_BOOL);
    if (cell->rank == 0)
        return is_forall && has_total && survey->nest->cells.count <= MAX_TOTALS;
    if (is_forall && combiner == OP_NONE && symbols_contain(outermost->indices, index))
        return true; // sema has proved these writes distinct
    for (int axis = 0; axis < cell->rank; axis++)
        if (axis_separates(survey, cell, axis, index))
            return true;
    return false;
}

static bool leaves_the_nest(const Survey *survey) {
    EACH (stmt, survey->contents.stmts)
        if (stmt->kind == STMT_POINT)
            return true;
    for (Block block = survey->nest->statements;
         block.count == 1 && block.items[0]->kind == STMT_LOOP; block = block.items[0]->body)
        EACH (stmt, survey->contents.stmts)
            if (stmt->kind == STMT_BREAK && stmt->cell == block.items[0]->indices.items[0])
                return true;
    return false;
}

// Returns the cell that stands in the way, if one does.
static const Symbol *choose_split(const Survey *survey) {
    Nest *nest = survey->nest;
    const Symbol *obstacle = NULL;
    EACH (index, nest->box) {
        bool splits = true;
        EACH (cell, nest->cells) {
            if (splits && !can_split(survey, cell, index)) {
                splits = false;
                obstacle = cell;
            }
        }
        int64_t count = range_constant_count(&index->range);
        bool is_long = count < 0 || count >= ENOUGH_VALUES;
        if (splits && (is_long || !nest->split))
            nest->split = index;
        if (splits && is_long)
            break;
    }
    return obstacle;
}

static void thread_nest(Passes *passes, const Kernel *kernel, const Action *action) {
    Nest *nest = action->nest;
    if (nest->box.count == 0)
        return;
    Survey survey = {nest, nest->statements.items[0],
                     block_contents(passes->arena, nest->statements)};
    const Symbol *obstacle = leaves_the_nest(&survey) ? NULL : choose_split(&survey);
    if (!nest->split) {
        remark(passes->report, kernel, action->span, "one thread: %s",
               obstacle ? arena_printf(passes->arena, "iterations meet in `%s`", obstacle->name)
                        : "its order matters");
        return;
    }
    nest->split_is_innermost = nest->split == LAST(nest->box) && nest->box.count > 1;
    EACH (cell, nest->cells)
        if (cell->rank == 0)
            PUSH(passes->arena, nest->totals, (Total){cell, only_combiner(&survey, cell)});
    remark(passes->report, kernel, action->span, "threads share the index `%s`", nest->split->name);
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
