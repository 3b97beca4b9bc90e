// Runs the body of a `forall` symbolically, for one point.
#include "passes/simplify/simplify.h"

#include "passes/pointwise.h"

// The value that an element holds so far, kept as a plain write.
typedef Block Elements;

typedef struct {
    Program *program;
    const Node *stage;
    Symbols indices;
    GHashTable *fills; // private cell -> its first value
    Elements known;
    bool failed;
} Point;

static const Output *output_of(const Point *point, const Symbol *cell) {
    EACH_REF (output, point->stage->outputs)
        if (output->cell == cell)
            return output;
    return NULL;
}

// The entry for an element, or -1 if it is not written yet.
static int find_element(Point *point, Elements elements, const Symbol *cell,
                        Expr *const *subscripts) {
    for (int i = 0; i < elements.count; i++) {
        const Stmt *entry = elements.items[i];
        if (entry->cell != cell)
            continue;
        if (same_subscripts(entry->subscripts.items, subscripts, cell->rank))
            return i;
        point->failed |= !surely_apart(entry->subscripts.items, subscripts, cell->rank);
    }
    return -1;
}

static Expr *element_value(Point *point, Elements elements, Symbol *cell, Expr *const *subscripts) {
    int entry = find_element(point, elements, cell, subscripts);
    if (entry >= 0)
        return elements.items[entry]->value;
    const Output *output = output_of(point, cell);
    Expr *first = output ? output->prior : g_hash_table_lookup(point->fills, cell);
    point->failed |= !first || (output && !is_own_point((Exprs){(Expr **)subscripts, cell->rank},
                                                        point->indices));
    if (!first)
        return expr_number(point->program, cell->type, 0);
    return expr_is_field(first) ? expr_read(first->symbol, subscripts, NULL) : first;
}

static Expr *read_known(Rewriter *rewriter, Expr *expr) {
    Point *point = rewriter->data;
    if (expr->kind != EXPR_READ ||
        (!output_of(point, expr->symbol) && !g_hash_table_contains(point->fills, expr->symbol)))
        return expr;
    point->failed |= expr->has_rules || expr_is_field(expr);
    return point->failed ? expr : element_value(point, point->known, expr->symbol, expr->operands);
}

static Expr *keep_settled(Rewriter *rewriter, Expr *expr) {
    (void)rewriter;
    return expr_reads_cell(expr) ? NULL : expr;
}

static Expr *evaluate(Point *point, Expr *expr) {
    Rewriter rewriter = rewriter_new(point->program);
    rewriter.before = keep_settled;
    rewriter.after = read_known;
    rewriter.data = point;
    return rewrite_expr(&rewriter, expr);
}

static void set_element(Point *point, Span span, Symbol *cell, Expr *const *subscripts,
                        Expr *value) {
    Stmt *write = stmt_write(span, cell, subscripts, OP_NONE, value);
    int entry = find_element(point, point->known, cell, subscripts);
    if (entry >= 0)
        point->known.items[entry] = write;
    else
        PUSH(point->program->arena, point->known, write);
}

static void run_write(Point *point, const Stmt *write) {
    if (output_of(point, write->cell))
        point->failed |= !is_own_point(write->subscripts, point->indices);
    else
        EACH (subscript, write->subscripts)
            point->failed |= !expr_is_constant(subscript);
    set_element(point, write->span, write->cell, write->subscripts.items,
                evaluate(point, stmt_stored_value(write)));
}

static void run_block(Point *point, Block block);

static Elements run_way(Point *point, Elements before, Block block) {
    point->known = (Elements){0};
    EACH (entry, before)
        PUSH(point->program->arena, point->known, entry);
    run_block(point, block);
    return point->known;
}

static void run_branch(Point *point, const Stmt *branch) {
    Expr *condition = evaluate(point, branch->value);
    Elements before = point->known;
    Elements ways[] = {run_way(point, before, branch->body),
                       run_way(point, before, branch->otherwise)};
    point->known = (Elements){0};
    for (int way = 0; way < 2; way++) {
        EACH (entry, ways[way]) {
            Expr *const *at = entry->subscripts.items;
            Expr *first = element_value(point, ways[0], entry->cell, at);
            Expr *second = element_value(point, ways[1], entry->cell, at);
            set_element(point, entry->span, entry->cell, at,
                        first == second ? first : expr_select(condition, first, second));
        }
    }
}

static void run_block(Point *point, Block block) {
    EACH (stmt, block) {
        if (point->failed)
            return;
        if (stmt->kind == STMT_WRITE)
            run_write(point, stmt);
        else if (stmt->kind == STMT_IF)
            run_branch(point, stmt);
        else if (stmt->kind == STMT_DECLARE && !expr_is_field(stmt->value))
            g_hash_table_insert(point->fills, stmt->cell, evaluate(point, stmt->value));
        else
            point->failed = true;
    }
}

// A formula stores even where the statements did not, which is safe only inside the field.
static bool stays_inside(const Stmt *write) {
    for (int axis = 0; axis < write->cell->rank; axis++)
        if (!expr_equals(expr_inside(write->subscripts.items[axis], write->cell->extents[axis]),
                         true))
            return false;
    return true;
}

void reduce_to_formulas(Node *stage) {
    if (stage->outputs.count == 0 || stage->statements.count != 1)
        return;
    const Stmt *loop = stage->statements.items[0];
    if (loop->kind != STMT_LOOP || loop->ordered || loop->journals.count > 0)
        return;
    Program *program = stage->outputs.items[0].cell->program;
    Point point = {program, stage, loop->indices, arena_map(program->arena)};
    run_block(&point, loop->body);
    Pointwise view = {loop->indices};
    bool branches = block_has(loop->body, STMT_IF);
    EACH (write, point.known) {
        if (!output_of(&point, write->cell))
            continue;
        point.failed |= branches && !stays_inside(write);
        PUSH(program->arena, view.writes, write);
    }
    Node reduced = *stage;
    set_pointwise(&reduced, loop->span, view);
    if (point.failed || !as_pointwise(&reduced, &view))
        return;
    *stage = reduced;
    EACH_REF (output, stage->outputs)
        if (writes_cover(view, output->cell))
            output->prior = NULL;
}
