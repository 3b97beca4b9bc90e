// A loop over the points of a sparse space needs no index for each point. If it uses only their
// positions, it is a plain loop. On a subset of a grid it runs stretch by stretch, and finds each
// neighbour a constant number of positions away.
#include "ir/linear.h"
#include "ir/mesh.h"
#include "passes/independence.h"
#include "passes/passes.h"

#include <string.h>

typedef struct {
    const Stmt *loop;
    Space *space;
    Symbols point;  // the indices along the space's axes
    Symbols others; // dense ones
    Symbol *position;
    // Once it runs in stretches.
    Exprs finds; // one for each lookup
    Symbol *stretches, *stretch, *at;
} Subset;

static bool find_point(Subset *subset, Symbol *last) {
    const Range *range = &last->range;
    for (int axis = 0; axis < range->space->rank - 1; axis++) {
        Symbol *index = range->line[axis] ? expr_symbol(range->line[axis]) : NULL;
        if (!index || !symbols_contain(subset->loop->indices, index) || !range_is_box(index) ||
            !expr_equals(index->range.from, 0) || index->range.to != range->space->extents[axis] ||
            !symbols_add(&subset->point, index))
            return false;
    }
    subset->space = range->space;
    subset->position = range->position;
    return symbols_add(&subset->point, last) && !range->guard;
}

static bool as_subset(const Node *stage, Subset *subset) {
    const Stmt *loop = stage->statements.count == 1 ? stage->statements.items[0] : NULL;
    *subset = (Subset){loop};
    if (!loop || loop->kind != STMT_LOOP || loop->ordered || loop->journals.count > 0 ||
        stage->outputs.count == 0)
        return false;
    EACH (index, loop->indices)
        if (index->range.space && (subset->space || !find_point(subset, index)))
            return false;
    EACH (index, loop->indices) {
        if (symbols_contain(subset->point, index))
            continue;
        if (!range_is_box(index))
            return false;
        symbols_add(&subset->others, index);
    }
    return subset->space != NULL;
}

static bool uses_indices(const Subset *subset, const Contents *body) {
    Symbols reads = contents_reads(body);
    EACH (index, subset->point)
        if (symbols_contain(reads, index))
            return true;
    return false;
}

static Block loop_with(const Subset *subset, Symbol *innermost, Rewriter *rewriter) {
    Block block = loop_over(innermost, false, subset->loop->span,
                            rewrite_block(rewriter, subset->loop->body));
    Symbols *indices = &block.items[0]->indices;
    indices->count = 0;
    EACH (index, subset->others)
        symbols_add(indices, index);
    symbols_add(indices, innermost);
    return block;
}

static Block over_positions(const Subset *subset) {
    Program *program = subset->position->program;
    Symbol *at = index_new("at", expr_integer(program, 0), expr_of(subset->space->points));
    Rewriter rewriter = rewriter_new(program);
    rewriter_rename(&rewriter, subset->position, at);
    return loop_with(subset, at, &rewriter);
}

// Each point writes only its own elements, or a total.
static bool keeps_to_own_points(const Subset *subset, const Node *stage, const Contents *body) {
    bool keeps = true;
    EACH (output, stage->outputs)
        keeps &= is_total(body, output.cell) ||
                 separating_axis(body, output.cell, subset->position) >= 0;
    for (int axis = 0; axis < subset->space->rank; axis++)
        keeps &= !is_set_size(subset->space->extents[axis]);
    return keeps;
}

static bool as_lookup(const Subset *subset, const Expr *find, stn_lookup *lookup) {
    memset(lookup, 0, sizeof *lookup);
    for (int axis = 0; axis < find->count; axis++) {
        Expr *index = find->operands[axis];
        if (index->kind == EXPR_OP && op_is_boundary(index->op) &&
            index->operands[1] == subset->space->extents[axis]) {
            lookup->fold[axis] = (stn_fold)(STN_FOLD_PERIODIC + (index->op - OP_PERIODIC));
            index = index->operands[0];
        }
        int64_t offset = 0;
        if (index->can_fail ||
            !constant_difference(index, expr_of(subset->point.items[axis]), &offset) ||
            offset < G_MININT16 || offset > G_MAXINT16)
            return false;
        lookup->offset[axis] = (int)offset;
    }
    return true;
}

static Expr *in_table(const Subset *subset, Expr *stretch, int column) {
    return expr_read(subset->stretches, (Expr *[]){stretch, expr_integer(stretch->program, column)},
                     NULL);
}

// What starts a stretch at the value in this column of the table, and goes up by one.
static Expr *along_stretch(const Subset *subset, int column) {
    Expr *stretch = expr_of(subset->stretch);
    return expr_binary(
        OP_ADD, expr_of(subset->at),
        expr_binary(OP_SUB, in_table(subset, stretch, column), in_table(subset, stretch, 0)));
}

static int lookup_column(const Subset *subset, const Expr *find) {
    for (int i = 0; i < subset->finds.count; i++)
        if (subset->finds.items[i] == find)
            return 1 + subset->space->rank + i;
    return -1;
}

// Whether a choice gives beyond a wall what the lookup inside it would give there for no point.
static bool repeats_lookup(const Subset *subset, const Expr *choice) {
    const Expr *inner = choice->operands[2];
    while (inner->kind == EXPR_SELECT && inner->operands[1] == choice->operands[1])
        inner = inner->operands[2];
    const Expr *test = inner->kind == EXPR_SELECT ? inner->operands[0] : NULL;
    if (!test || inner->operands[2] != choice->operands[1] || !expr_is_op(test, OP_GE) ||
        !expr_equals(test->operands[1], 0) || lookup_column(subset, test->operands[0]) < 0)
        return false;
    const Expr *find = test->operands[0];
    bool repeats = false;
    for (int side = 0; side < 2 * find->count; side++)
        repeats |= choice->operands[0] == boundary_beyond(side % 2, find->operands[side / 2],
                                                          subset->space->extents[side / 2]);
    return repeats;
}

// A read at a lookup is guarded by the test that it has found a point.
static Expr *follow_lookups(Rewriter *rewriter, Expr *expr) {
    const Subset *subset = rewriter->data;
    Expr *zero = expr_integer(expr->program, 0);
    if (expr->kind == EXPR_SELECT && repeats_lookup(subset, expr))
        return rewrite_expr(rewriter, expr->operands[2]);
    int own = lookup_column(subset, expr);
    if (own >= 0)
        return expr_select(
            expr_binary(OP_GE, in_table(subset, expr_of(subset->stretch), own), zero),
            along_stretch(subset, own), expr_integer(expr->program, -1));
    int tested = expr_is_op(expr, OP_GE) && expr->operands[1] == zero
                     ? lookup_column(subset, expr->operands[0])
                     : -1;
    if (tested >= 0)
        return expr_binary(OP_GE, in_table(subset, expr_of(subset->stretch), tested), zero);
    if (expr->kind != EXPR_READ || expr->count == 0 || expr->symbol->kind == SYMBOL_CELL)
        return NULL;
    Expr *operands[3 * MAX_RANK];
    for (int i = 0; i < expr->count; i++) {
        int column = lookup_column(subset, expr->operands[i]);
        operands[i] =
            column >= 0 ? along_stretch(subset, column) : rewrite_expr(rewriter, expr->operands[i]);
    }
    return expr_rebuild(expr, operands);
}

static Node *inspect_stretches(Subset *subset, const Contents *body, int *tables) {
    Program *program = subset->position->program;
    Mesh mesh = {0};
    PUSH(program->arena, mesh.relations, (Relation){subset->space, -1, -1});
    Table table = {mesh_intern(program, &mesh), STN_STRETCHES, .variant = ++*tables,
                   .work = expr_of(subset->space->points)};
    EACH (find, body->exprs) {
        stn_lookup lookup;
        if (find->kind != EXPR_FIND || find->space != subset->space ||
            table.lookups.count == STN_MAX_LOOKUPS || !as_lookup(subset, find, &lookup))
            continue;
        PUSH(program->arena, table.lookups, lookup);
        PUSH(program->arena, subset->finds, find);
    }
    return node_inspect(subset->loop->span, table);
}

static Block over_stretches(Subset *subset, const Node *inspect) {
    Program *program = subset->position->program;
    subset->stretches = inspect->results.items[0];
    subset->stretch =
        index_new("stretch", expr_integer(program, 0), expr_of(inspect->results.items[1]));
    Expr *stretch = expr_of(subset->stretch);
    subset->at =
        index_new("at", in_table(subset, stretch, 0), in_table(subset, expr_offset(stretch, 1), 0));
    subset->stretch->table = subset->at->table = subset->stretches->table;
    Rewriter rewriter = rewriter_new(program);
    rewriter.before = follow_lookups;
    rewriter.data = subset;
    rewriter_replace(&rewriter, expr_of(subset->position), expr_of(subset->at));
    for (int axis = 0; axis < subset->point.count; axis++)
        rewriter_replace(&rewriter, expr_of(subset->point.items[axis]),
                         axis == subset->point.count - 1 ? along_stretch(subset, 1 + axis)
                                                         : in_table(subset, stretch, 1 + axis));
    return loop_over(subset->stretch, false, subset->loop->span,
                     loop_with(subset, subset->at, &rewriter));
}

// The one write of a stage, if it is an element of its one output at the point's own position.
static const Stmt *sole_formula(const Subset *subset, const Node *stage) {
    const Stmt *write = subset->loop->body.count == 1 ? subset->loop->body.items[0] : NULL;
    bool is_formula = write && write->kind == STMT_WRITE && write->combiner == OP_NONE &&
                      stage->outputs.count == 1 && write->cell->rank == 1 &&
                      subset->others.count == 0 && !expr_reads_cell(write->value) &&
                      write->subscripts.items[0] == expr_of(subset->position);
    return is_formula ? write : NULL;
}

// A total over the same points, such as a solver's dot product, joins the stage that feeds it.
static bool take_in_total(const Passes *passes, const Kernel *kernel, Node *stage,
                          const Node *next) {
    Arena *arena = passes->arena;
    Subset own;
    Subset later;
    if (!as_subset(stage, &own) || !as_subset(next, &later) || own.space != later.space ||
        later.others.count > 0)
        return false;
    const Stmt *formula = sole_formula(&own, stage);
    Contents body = block_contents(arena, later.loop->body);
    if (!formula || uses_indices(&later, &body) || next->outputs.count > 1 ||
        !is_total(&body, next->outputs.items[0].cell) || next->outputs.items[0].prior->reads_field)
        return false;
    Symbol *result = stage->outputs.items[0].result;
    Expr *position = expr_of(later.position);
    Rewriter rewriter = rewriter_new(result->program);
    rewriter_replace(&rewriter, expr_read(result, &position, NULL), formula->value);
    rewriter_replace(&rewriter, position, expr_of(own.position));
    Block moved = rewrite_block(&rewriter, later.loop->body);
    Contents contents = block_contents(arena, moved);
    if (symbols_contain(contents_reads(&contents), result))
        return false;
    EACH (stmt, moved)
        PUSH(arena, stage->statements.items[0]->body, stmt);
    PUSH(arena, stage->outputs, next->outputs.items[0]);
    remark(passes->report, kernel, next->span, "the total joins the stretches before it");
    return true;
}

typedef struct {
    const Passes *passes;
    int tables; // so far; each has its own lookups
} Stretching;

static void stretch_in_region(Kernel *kernel, Region *region, void *data) {
    Stretching *stretching = data;
    const Passes *passes = stretching->passes;
    Nodes nodes = {0};
    for (int i = 0; i < region->nodes.count; i++) {
        Node *stage = region->nodes.items[i];
        Subset subset;
        bool is_subset = !kernel_derives_space(kernel) && as_subset(stage, &subset);
        Contents body = block_contents(passes->arena, is_subset ? subset.loop->body : (Block){0});
        if (is_subset && !uses_indices(&subset, &body)) {
            stage->statements = over_positions(&subset);
            remark(passes->report, kernel, stage->span, "a plain loop over the points of `%s`",
                   subset.space->name);
        } else if (is_subset && !passes->for_device && keeps_to_own_points(&subset, stage, &body)) {
            i += i + 1 < region->nodes.count &&
                 take_in_total(passes, kernel, stage, region->nodes.items[i + 1]);
            PUSH(passes->arena, nodes, inspect_stretches(&subset, &body, &stretching->tables));
            stage->statements = over_stretches(&subset, LAST(nodes));
            remark(passes->report, kernel, stage->span,
                   "`%s` runs as stretches, with %s at constant distances", subset.space->name,
                   counted(passes->arena, subset.finds.count, "neighbour", "neighbours"));
        }
        PUSH(passes->arena, nodes, stage);
    }
    region->nodes = nodes;
}

void pass_stretches(Passes *passes) {
    for_each_region(passes->program, stretch_in_region, &(Stretching){passes});
}
