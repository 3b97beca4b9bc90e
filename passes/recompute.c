// A value such as `north = u[j-1, i] - u[j, i]` costs less to compute again than to store and load,
// in a later stage that reads `u` anyway.
#include "passes/passes.h"
#include "passes/pointwise.h"
#include "passes/simplify/simplify.h"

enum { MAX_RECOMPUTED_FLOPS = 2, MAX_RECOMPUTED_EXPRS = 16 };

typedef struct {
    Symbols indices;
    Expr *value;
} Recipe;

typedef struct {
    GHashTable *recipes; // Symbol -> Recipe, for the cheap fields so far
    Symbols indices, reads;
    int recomputed;
} Recomputing;

static bool is_cheap(Expr *value) {
    Contents contents = expr_contents(value);
    EACH (part, contents.exprs)
        if (!expr_is_closed(part) &&
            (part->kind == EXPR_SELECT || (part->kind == EXPR_OP && part->op > OP_MUL)))
            return false;
    return !value->can_fail && !value->has_block && value->reads_field &&
           contents.exprs.count <= MAX_RECOMPUTED_EXPRS &&
           count_flops(&contents) <= MAX_RECOMPUTED_FLOPS;
}

static void note_recipes(Arena *arena, GHashTable *recipes, const Node *stage, Pointwise view) {
    EACH (output, stage->outputs)
        EACH (write, view.writes)
            if (write->cell == output.cell && !output.prior &&
                output.cell->rank == view.indices.count &&
                same_subscripts(write->subscripts.items, exprs_of(arena, view.indices).items,
                                view.indices.count))
                g_hash_table_insert(
                    recipes, output.result,
                    is_cheap(write->value) ? NEW(arena, Recipe, view.indices, write->value) : NULL);
}

static Expr *recompute_read(Rewriter *rewriter, Expr *read) {
    Recomputing *recomputing = rewriter->data;
    const Recipe *recipe =
        read->kind == EXPR_READ ? g_hash_table_lookup(recomputing->recipes, read->symbol) : NULL;
    if (!recipe || read->has_rules ||
        !is_own_point((Exprs){read->operands, read->count}, recomputing->indices))
        return read;
    Contents contents = expr_contents(recipe->value);
    EACH (part, contents.exprs)
        if (part->kind == EXPR_FIND || (part->kind == EXPR_READ && part->count > 0 &&
                                        !symbols_contain(recomputing->reads, part->symbol)))
            return read;
    recomputing->recomputed++;
    return expr_substitute(recipe->value, recipe->indices, read->operands);
}

static void recompute_in_region(Kernel *kernel, Region *region, void *data) {
    const Passes *passes = data;
    GHashTable *recipes = arena_map(passes->arena);
    EACH (stage, region->nodes) {
        Pointwise view;
        if (!as_pointwise(stage, &view) || view.indices.count == 0)
            continue;
        Contents contents = block_contents(passes->arena, view.writes);
        Recomputing recomputing = {recipes, view.indices, contents_reads(&contents)};
        Rewriter rewriter = rewriter_new(passes->program);
        rewriter.after = recompute_read;
        rewriter.data = &recomputing;
        view.writes = rewrite_block(&rewriter, view.writes);
        set_pointwise(stage, stage->statements.items[0]->span, view);
        note_recipes(passes->arena, recipes, stage, view);
        if (recomputing.recomputed > 0)
            remark(passes->report, kernel, stage->span, "%s again, not stored",
                   counted(passes->arena, recomputing.recomputed, "value is computed",
                           "values are computed"));
    }
}

void pass_recompute(Passes *passes) {
    for_each_region(passes->program, recompute_in_region, passes);
    EACH (kernel, passes->program->kernels)
        drop_dead_code(kernel);
}
