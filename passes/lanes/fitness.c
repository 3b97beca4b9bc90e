// Whether a loop's body can run in lanes, where both ways of each choice are computed for all.
#include "passes/lanes/lanes.h"

// Choices that are the same for all lanes stay branches, and each repeats what it shares with
// others.
enum { MAX_BRANCH_DEPTH = 3 };

typedef struct {
    const Lane *lane;
    Symbols privates;
    Contents certain;
    GHashTable *depths; // a value -> 1 + the branches on its longest path
    Fitness fitness;
} Examination;

// A slice is padded with entries of its other rows, so each place in it holds a column.
static bool names_element(const Expr *subscript, const Expr *extent) {
    const Expr *read = subscript->kind == EXPR_CONVERT ? subscript->operands[0] : subscript;
    if (!reads_table(read, STN_COLUMNS) && !reads_table(read, STN_ENTRIES) &&
        !reads_table(read, STN_OWNED))
        return false;
    const Table *table = read->symbol->table;
    Relation relation = table->mesh->relations.items[table->subject];
    bool gives_row = table->kind == STN_OWNED || table->variant & STN_TRANSPOSED;
    return (table->kind == STN_OWNED || !relation.space->optional) &&
           mesh_set(table->mesh, extent) == (gives_row ? relation.from : relation.to);
}

// The extent that a subscript must keep to, or NULL if it is the compiler's own and always does.
static Expr *real_extent(const Symbol *field, int axis) {
    const Table *table = field->table;
    if (!table || axis > 0)
        return table && table->kind != STN_ENTRIES ? NULL : field->extents[axis];
    if (table->kind == STN_ORDER || table->kind == STN_RANK)
        return expr_of(table->mesh->sets.items[table->subject]);
    if (table->kind == STN_STARTS) // no row is started for a lane that may not have it
        return expr_integer(field->program, 0);
    if (table->kind != STN_LENGTHS && table->kind != STN_DIAGONAL && table->kind != STN_ENTRIES)
        return NULL;
    return table_rows(table);
}

bool is_always_inside(const Lane *lane, const Symbol *field, Expr *const *subscripts) {
    for (int axis = 0; axis < field->rank; axis++) {
        Expr *subscript = subscripts[axis];
        Expr *extent = real_extent(field, axis);
        if (extent && !(subscript == lane->row && extent == lane->rows) &&
            !names_element(subscript, extent) && !expr_equals(expr_inside(subscript, extent), true))
            return false;
    }
    return true;
}

static bool is_safe_in_all_lanes(const Examination *examination, Expr *way) {
    Contents contents = expr_contents(way);
    EACH (expr, contents.exprs) {
        if (g_hash_table_contains(examination->certain.seen, expr) && !expr_reads_cell(expr))
            continue;
        if (expr->kind == EXPR_FIND || expr_may_divide_by_zero(expr) ||
            (expr->kind == EXPR_READ && expr->count > 0 &&
             !is_always_inside(examination->lane, expr->symbol, expr->operands)))
            return false;
    }
    return true;
}

static void examine_block(Examination *examination, Block block);
static int examine_value(Examination *examination, Expr *expr);

static int examine_operands(Examination *examination, Expr *const *operands, int count) {
    int depth = 0;
    for (int i = 0; i < count; i++) {
        int inside = examine_value(examination, operands[i]);
        depth = MAX(depth, inside);
    }
    return depth;
}

static int examine_access(Examination *examination, const Symbol *field, Expr *const *subscripts) {
    if (field->rank == 0 || is_contiguous(examination->lane->index, field, subscripts))
        return 0;
    examination->fitness.is_scattered = true;
    examination->fitness.lane_bytes = 8;
    return examine_operands(examination, subscripts, field->rank);
}

static int examine_varying(Examination *examination, Expr *expr) {
    Fitness *fitness = &examination->fitness;
    fitness->fits &= expr->kind != EXPR_FIND && !expr->has_rules;
    if (expr->type != TYPE_F32 && expr->type != TYPE_BOOL)
        fitness->lane_bytes = 8;
    if (expr->kind == EXPR_READ) {
        fitness->fits &= expr->count > 0 || expr->symbol == examination->lane->index ||
                         symbols_contain(examination->privates, expr->symbol);
        return examine_access(examination, expr->symbol, expr->operands);
    }
    examine_block(examination, expr->body);
    bool is_choice = expr->kind == EXPR_SELECT;
    bool is_branch = is_choice && !varies_in_lanes(examination->lane->index, expr->operands[0]);
    for (int way = 1; is_choice && !is_branch && way <= 2; way++)
        fitness->fits &= is_safe_in_all_lanes(examination, expr->operands[way]);
    return is_branch + examine_operands(examination, expr->operands, expr->count);
}

static int examine_value(Examination *examination, Expr *expr) {
    int known = GPOINTER_TO_INT(g_hash_table_lookup(examination->depths, expr));
    examination->fitness.fits &= !expr->can_fail;
    if (known || !examination->fitness.fits || !varies_in_lanes(examination->lane->index, expr))
        return MAX(known - 1, 0);
    int depth = examine_varying(examination, expr);
    examination->fitness.fits &= depth <= MAX_BRANCH_DEPTH;
    g_hash_table_insert(examination->depths, expr, GINT_TO_POINTER(depth + 1));
    return depth;
}

static bool is_uniform(const Examination *examination, const Stmt *stmt) {
    Exprs exprs = stmt_exprs(examination->lane->index->program->arena, stmt);
    EACH (expr, exprs)
        if (expr->can_fail || varies_in_lanes(examination->lane->index, expr))
            return false;
    EACH (index, stmt->indices)
        if (index->range.space)
            return false;
    return stmt->journals.count == 0;
}

static void examine_write(Examination *examination, const Stmt *write) {
    Symbol *cell = write->cell;
    if (cell->type != TYPE_F32 && cell->type != TYPE_BOOL)
        examination->fitness.lane_bytes = 8;
    if (cell->rank == 0 && !symbols_contain(examination->privates, cell)) { // a total
        examination->fitness.fits &= write->value->type == cell->type && cell->type != TYPE_BOOL;
        examine_value(examination, write->value);
        return;
    }
    EACH (subscript, write->subscripts)
        examination->fitness.fits &= !subscript->can_fail;
    examine_access(examination, cell, write->subscripts.items);
    examine_value(examination, stmt_stored_value(write));
}

static void examine_block(Examination *examination, Block block) {
    EACH (stmt, block) {
        if (stmt->kind == STMT_WRITE) {
            examine_write(examination, stmt);
        } else if (stmt->kind == STMT_DECLARE && stmt->cell->rank == 0) {
            symbols_add(&examination->privates, stmt->cell);
            examine_value(examination, stmt->value);
            examine_value(examination, expr_of(stmt->cell));
        } else {
            examination->fitness.fits &=
                (stmt->kind == STMT_LOOP || stmt->kind == STMT_IF) && is_uniform(examination, stmt);
            examine_block(examination, stmt->body);
            examine_block(examination, stmt->otherwise);
        }
    }
}

Fitness lane_fitness(const Lane *lane, Block body) {
    Arena *arena = lane->index->program->arena;
    Examination examination = {
        lane, {0}, certain_values(arena, body), arena_map(arena), {true, false, 4}};
    examine_block(&examination, body);
    return examination.fitness;
}
