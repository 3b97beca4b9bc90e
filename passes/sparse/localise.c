// Expressions, and the tables that they read.
#include "passes/sparse/localise.h"

typedef struct {
    int set;
    Expr *number;
} Element;

const Node *inspection(Localiser *localiser, stn_table_kind kind, int subject, int variant) {
    EACH (node, localiser->inspections) {
        const Table *table = node->results.items[0]->table;
        if (table->kind == kind && table->subject == subject && table->variant == variant)
            return node;
    }
    PUSH(localiser->passes->arena, localiser->inspections,
         node_inspect(localiser->span, (Table){localiser->mesh, kind, subject, variant}));
    return LAST(localiser->inspections);
}

Expr *table_read(Localiser *localiser, stn_table_kind kind, int subject, int variant, Expr *at) {
    Expr *read =
        expr_read(inspection(localiser, kind, subject, variant)->results.items[0], &at, NULL);
    return read->type == TYPE_I32 && kind != STN_VALUES && kind != STN_DIAGONAL
               ? expr_convert(read, TYPE_I64)
               : read;
}

Expr *user_number(Localiser *localiser, int set, Expr *element) {
    if (localiser->mesh->numbering == STN_AS_GIVEN)
        return element;
    Program *program = element->program;
    Expr *value =
        expr_select(expr_binary(OP_GE, element, expr_integer(program, 0)),
                    table_read(localiser, STN_ORDER, set, 0, element), expr_integer(program, -1));
    g_hash_table_insert(localiser->elements, value, NEW(program->arena, Element, set, element));
    return value;
}

Expr *element_named(Localiser *localiser, int set, Expr *original) {
    Expr *value = rewrite_expr(&localiser->rewriter, original);
    if (set < 0 || localiser->mesh->numbering == STN_AS_GIVEN)
        return value;
    const Element *element = g_hash_table_lookup(localiser->elements, value);
    return element && element->set == set ? element->number
                                          : table_read(localiser, STN_RANK, set, 0, value);
}

static Expr *localise_entry(Localiser *localiser, int number, const Expr *read) {
    const Relation *relation = &localiser->mesh->relations.items[number];
    Expr *subscripts[] = {element_named(localiser, relation->from, read->operands[0]),
                          read->count > 1 ? rewrite_expr(&localiser->rewriter, read->operands[1])
                                          : NULL};
    Symbol *entries = inspection(localiser, STN_ENTRIES, number, 0)->results.items[0];
    return user_number(localiser, relation->to,
                       expr_convert(expr_read(entries, subscripts, NULL), TYPE_I64));
}

static Expr *localise_read(Localiser *localiser, Expr *read) {
    int relation = reads_map(read) ? mesh_relation(localiser->mesh, read->symbol->space) : -1;
    if (relation >= 0)
        return localise_entry(localiser, relation, read);
    if (read->symbol->kind != SYMBOL_VALUE && read->symbol->kind != SYMBOL_CELL)
        return g_hash_table_lookup(localiser->values, read);
    Expr *operands[3 * MAX_RANK];
    for (int i = 0; i < read->count; i++)
        operands[i] = element_named(
            localiser,
            i < read->symbol->rank ? mesh_set(localiser->mesh, read->symbol->extents[i]) : -1,
            read->operands[i]);
    Expr renamed = *read;
    renamed.symbol = rewriter_symbol(&localiser->rewriter, read->symbol);
    return expr_rebuild(&renamed, operands);
}

// `A[i, i]` is a choice between the value at a lookup and 0.
static Expr *localise_diagonal(Localiser *localiser, const Expr *choice) {
    const Expr *value = choice->operands[1];
    Expr *find =
        value->kind == EXPR_READ && value->symbol->kind == SYMBOL_ENTRIES && value->count == 1
            ? value->operands[0]
            : NULL;
    int number = find && find->kind == EXPR_FIND && find->space == value->symbol->space
                     ? mesh_relation(localiser->mesh, find->space)
                     : -1;
    const Relation *relation = number < 0 ? NULL : &localiser->mesh->relations.items[number];
    if (!relation || relation->from != relation->to || find->operands[0] != find->operands[1] ||
        choice->operands[0] != expr_binary(OP_GE, find, expr_integer(find->program, 0)) ||
        choice->operands[2] != expr_number(find->program, choice->type, 0))
        return NULL;
    return table_read(localiser, STN_DIAGONAL, number, 0,
                      element_named(localiser, relation->from, find->operands[0]));
}

// Whether an element exists, and whether two are the same, does not depend on the numbering.
static Expr *localise_comparison(Localiser *localiser, const Expr *comparison) {
    Expr *left = rewrite_expr(&localiser->rewriter, comparison->operands[0]);
    Expr *right = rewrite_expr(&localiser->rewriter, comparison->operands[1]);
    const Element *a = g_hash_table_lookup(localiser->elements, left);
    const Element *b = g_hash_table_lookup(localiser->elements, right);
    Op op = comparison->op;
    if (a && expr_equals(right, 0) && (op == OP_GE || op == OP_LT))
        return expr_binary(op, a->number, right);
    return a && b && a->set == b->set && (op == OP_EQ || op == OP_NE)
               ? expr_binary(op, a->number, b->number)
               : NULL;
}

static Expr *localise_expr(Rewriter *rewriter, Expr *expr) {
    Localiser *localiser = rewriter->data;
    if (expr->kind == EXPR_BLOCK) {
        Block body = localise_block(localiser, skip_zero_terms(expr->body));
        return expr_block(body, rewrite_expr(rewriter, expr->operands[0]));
    }
    if (expr->kind == EXPR_READ && expr->count > 0)
        return localise_read(localiser, expr);
    if (expr->kind == EXPR_SELECT)
        return localise_diagonal(localiser, expr);
    return expr->kind == EXPR_OP && op_is_comparison(expr->op)
               ? localise_comparison(localiser, expr)
               : NULL;
}

void start_localiser(Localiser *localiser, const Passes *passes, const Kernel *kernel, Mesh *mesh,
                     Span span) {
    *localiser = (Localiser){passes,
                             kernel,
                             mesh,
                             span,
                             .elements = arena_map(passes->arena),
                             .values = arena_map(passes->arena),
                             .rewriter = rewriter_new(passes->program)};
    localiser->rewriter.before = localise_expr;
    localiser->rewriter.data = localiser;
}
