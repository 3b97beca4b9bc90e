#include "passes/pointwise.h"

#include "ir/linear.h"

bool is_own_point(Exprs subscripts, Symbols indices) {
    Symbols seen = {0};
    EACH (subscript, subscripts) {
        Symbol *index = expr_symbol(subscript);
        bool is_index = symbols_contain(indices, index);
        if (is_index ? !symbols_add(&seen, index)
                     : !expr_is_closed(subscript) || subscript->can_fail)
            return false;
    }
    return seen.count == indices.count && subscripts.count > 0;
}

bool same_subscripts(Expr *const *a, Expr *const *b, int rank) {
    for (int axis = 0; axis < rank; axis++)
        if (a[axis] != b[axis])
            return false;
    return true;
}

bool surely_apart(Expr *const *a, Expr *const *b, int rank) {
    for (int axis = 0; axis < rank; axis++)
        if (expr_is_constant(a[axis]) && expr_is_constant(b[axis]) && a[axis] != b[axis])
            return true;
    return false;
}

bool as_pointwise(const Node *node, Pointwise *view) {
    if (node->kind != NODE_STAGE || node->statements.count == 0)
        return false;
    const Stmt *loop = node->statements.items[0];
    bool has_loop = node->statements.count == 1 && loop->kind == STMT_LOOP;
    if (has_loop && (loop->ordered || loop->journals.count > 0))
        return false;
    *view =
        has_loop ? (Pointwise){loop->indices, loop->body} : (Pointwise){.writes = node->statements};
    EACH (index, view->indices)
        if (!range_is_box(index))
            return false;
    EACH (write, view->writes)
        if (write->kind != STMT_WRITE || write->combiner != OP_NONE ||
            expr_reads_cell(write->value) || !is_own_point(write->subscripts, view->indices))
            return false;
    return view->writes.count > 0;
}

bool as_reduction(const Node *node, Pointwise *view) {
    const Stmt *loop =
        node->outputs.count == 1 && node->statements.count == 1 ? node->statements.items[0] : NULL;
    if (!loop || loop->kind != STMT_LOOP || loop->ordered || loop->journals.count > 0 ||
        loop->body.count != 1)
        return false;
    *view = (Pointwise){loop->indices, loop->body};
    EACH (index, view->indices)
        if (!range_is_box(index))
            return false;
    const Stmt *write = loop->body.items[0];
    return write->kind == STMT_WRITE && write->cell->rank == 0 && write->combiner != OP_NONE &&
           write->combiner != OP_SUB && write->value->type == write->cell->type &&
           (type_is_float(write->cell->type) || write->cell->type == TYPE_I64) &&
           symbols_contain(write->value->varying, LAST(view->indices)) &&
           !expr_reads_cell(write->value) && !write->value->can_fail && !write->value->has_block;
}

int loop_rank(const Node *node) {
    Pointwise view;
    return as_pointwise(node, &view) || as_reduction(node, &view) ? view.indices.count : 0;
}

void set_pointwise(Node *stage, Span span, Pointwise view) {
    stage->statements = view.writes;
    if (view.indices.count == 0)
        return;
    Arena *arena = view.indices.items[0]->program->arena;
    stage->statements = (Block){0};
    PUSH(arena, stage->statements,
         NEW(arena, Stmt, .kind = STMT_LOOP, .span = span, .indices = view.indices,
             .body = view.writes));
}

// The number of the component that a write fills whole, and how many the cell has; or -1.
static int64_t whole_component(const Stmt *write, int64_t *components) {
    int64_t number = 0;
    *components = 1;
    for (int axis = 0; axis < write->cell->rank; axis++) {
        Expr *subscript = write->subscripts.items[axis];
        Expr *extent = write->cell->extents[axis];
        if (expr_is_constant(subscript) && expr_is_constant(extent) &&
            extent->value.i <= G_MAXUINT8) {
            number = number * extent->value.i + subscript->value.i;
            *components *= extent->value.i;
        } else if (expr_is_closed(subscript) || !expr_equals(subscript->symbol->range.from, 0) ||
                   !same_extent(subscript->symbol->range.to, extent)) {
            return -1;
        }
    }
    return number;
}

static bool same_axes_vary(const Stmt *a, const Stmt *b) {
    for (int axis = 0; axis < a->cell->rank; axis++)
        if (expr_is_closed(a->subscripts.items[axis]) != expr_is_closed(b->subscripts.items[axis]))
            return false;
    return true;
}

bool writes_cover(Pointwise view, const Symbol *cell) {
    g_autoptr(GHashTable) filled = g_hash_table_new(NULL, NULL);
    const Stmt *first = NULL;
    int64_t components = 1;
    EACH (write, view.writes) {
        if (write->cell != cell)
            continue;
        first = first ? first : write;
        int64_t number = whole_component(write, &components);
        if (number < 0 || !same_axes_vary(first, write))
            return false;
        g_hash_table_add(filled, GSIZE_TO_POINTER(number + 1));
    }
    return g_hash_table_size(filled) == components;
}

bool same_layout(const Symbol *a, const Symbol *b) {
    bool same = a->type == b->type && a->rank == b->rank;
    for (int axis = 0; same && axis < a->rank; axis++)
        same = same_extent(a->extents[axis], b->extents[axis]) && a->cut[axis] == b->cut[axis];
    return same;
}
