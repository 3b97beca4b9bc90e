// What a loop over edges works out for the cell at either end, such as its pressure, is worked out
// once for each cell, before the loop.
#include "ir/mesh.h"
#include "passes/passes.h"

enum { MAX_STAGE_EXPRS = 2000 };

// A formula of one element of a set.
typedef struct {
    Expr *formula;
    Symbol *element;
    Exprs entries; // of maps, at which the stage evaluates it
    Symbol *field;
} Quantity;

typedef struct {
    Program *program;
    Symbols elements; // one index over each set
    LIST(Quantity *) quantities;
    GHashTable *found; // Expr -> its Quantity
} Precomputing;

// The only entry of a map that the expression reads, if its arithmetic is worth saving; or NULL.
static Expr *only_entry(Expr *expr) {
    Contents contents = expr_contents(expr);
    Expr *entry = NULL;
    int flops = count_flops(&contents);
    EACH (part, contents.exprs) {
        if (!reads_map(part))
            continue;
        if (entry || part->symbol->space->optional)
            return NULL;
        entry = part;
    }
    return flops > 2 ? entry : NULL;
}

static Symbol *element_of(Precomputing *precomputing, Symbol *set) {
    EACH (element, precomputing->elements)
        if (whole_set(element) == set)
            return element;
    symbols_add(&precomputing->elements,
                index_new("i", expr_integer(set->program, 0), expr_of(set)));
    return LAST(precomputing->elements);
}

static Quantity *quantity_of(Precomputing *precomputing, Expr *expr, Expr *entry) {
    Symbol *element = element_of(precomputing, entry->symbol->set);
    Rewriter rewriter = rewriter_new(precomputing->program);
    rewriter_replace(&rewriter, entry, expr_of(element));
    Expr *formula = rewrite_expr(&rewriter, expr);
    Contents contents = expr_contents(formula);
    if (formula->varying.count != 1 || formula->varying.items[0] != element ||
        !needs_no_guard(&contents))
        return NULL;
    EACH (known, precomputing->quantities)
        if (known->formula == formula)
            return known;
    PUSH(precomputing->program->arena, precomputing->quantities,
         NEW(precomputing->program->arena, Quantity, formula, element));
    return LAST(precomputing->quantities);
}

static Expr *find_quantity(Rewriter *rewriter, Expr *expr) {
    Precomputing *precomputing = rewriter->data;
    bool is_plain =
        (expr->type == TYPE_F32 || expr->type == TYPE_F64) && !expr->can_fail && !expr->has_block;
    Expr *entry = is_plain ? only_entry(expr) : NULL;
    Quantity *quantity = entry ? quantity_of(precomputing, expr, entry) : NULL;
    if (!quantity)
        return NULL;
    PUSH(rewriter->program->arena, quantity->entries, entry);
    g_hash_table_insert(precomputing->found, expr, quantity);
    return expr;
}

static Expr *read_quantity(Rewriter *rewriter, Expr *expr) {
    const Precomputing *precomputing = rewriter->data;
    const Quantity *quantity = g_hash_table_lookup(precomputing->found, expr);
    return quantity && quantity->field
               ? expr_read(quantity->field, (Expr *[]){rewrite_expr(rewriter, only_entry(expr))},
                           NULL)
               : NULL;
}

static Block rewrite_with(Precomputing *precomputing, Expr *(*before)(Rewriter *, Expr *),
                          Block statements) {
    Rewriter rewriter = rewriter_new(precomputing->program);
    rewriter.before = before;
    rewriter.data = precomputing;
    return rewrite_block(&rewriter, statements);
}

static Node *stage_for(Span span, Quantity *quantity) {
    Symbol *field = quantity->field =
        symbol_new(quantity->formula->program, SYMBOL_VALUE, "each", quantity->formula->type);
    field->extents[field->rank++] = quantity->element->range.to;
    Symbols indices = indices_over(field);
    return stage_of_formula(span, field, indices,
                            expr_substitute(quantity->formula, (Symbols){&quantity->element, 1},
                                            (Expr *[]){expr_of(indices.items[0])}));
}

static bool gathers_through_map(Arena *arena, Block statements) {
    Contents contents = block_contents(arena, statements);
    EACH (expr, contents.exprs)
        if (reads_map(expr) && !expr_is_closed(expr))
            return contents.exprs.count <= MAX_STAGE_EXPRS;
    return false;
}

// One use for each row need not be more than one for each element, so two are asked for.
static int precompute_stage(Program *program, Node *stage, Nodes *before) {
    Precomputing precomputing = {program, .found = arena_map(program->arena)};
    rewrite_with(&precomputing, find_quantity, stage->statements);
    int count = 0;
    EACH (quantity, precomputing.quantities) {
        if (quantity->entries.count < 2)
            continue;
        PUSH(program->arena, *before, stage_for(stage->span, quantity));
        count++;
    }
    if (count > 0)
        stage->statements = rewrite_with(&precomputing, read_quantity, stage->statements);
    return count;
}

static void precompute_in_region(Kernel *kernel, Region *region, void *data) {
    const Passes *passes = data;
    Nodes nodes = {0};
    EACH (node, region->nodes) {
        int count = node->outputs.count > 0 && gathers_through_map(passes->arena, node->statements)
                        ? precompute_stage(passes->program, node, &nodes)
                        : 0;
        if (count > 0)
            remark(passes->report, kernel, node->span, "%s once for each element, before the loop",
                   counted(passes->arena, count, "value is computed", "values are computed"));
        PUSH(passes->arena, nodes, node);
    }
    region->nodes = nodes;
}

void pass_precompute(Passes *passes) {
    for_each_region(passes->program, precompute_in_region, passes);
}
