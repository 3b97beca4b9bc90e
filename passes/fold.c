// Storage folding for whole fields: a stage writes over an input that nothing reads afterwards.
// Chains do the same for themselves, and fold their inner values into rings.
#include "ir/linear.h"
#include "passes/passes.h"
#include "passes/pointwise.h"
#include "passes/uses.h"

// Whether no other point of the stage can write what this read reads.
static bool is_safe_from(const Expr *read, const Stmt *write) {
    bool same_point = true;
    for (int axis = 0; axis < write->cell->rank; axis++) {
        Expr *from = read->operands[axis];
        Expr *to = write->subscripts.items[axis];
        bool has_rule = read_has_rule(read, axis);
        if (!has_rule && expr_is_closed(to) &&
            (surely_at_most(from, 1, to) || surely_at_most(to, 1, from)))
            return true;
        same_point &= expr_is_closed(to) || (from == to && !has_rule);
    }
    return same_point;
}

static bool can_write_over(const Contents *contents, Pointwise view, const Symbol *input,
                           const Symbol *cell) {
    EACH (read, contents->exprs) {
        if (read->kind != EXPR_READ || read->symbol != input)
            continue;
        EACH (write, view.writes)
            if (write->cell == cell && (read->count == 0 || !is_safe_from(read, write)))
                return false;
    }
    return true;
}

static bool is_a_prior(const Node *stage, const Symbol *input, const Output *except) {
    EACH_REF (output, stage->outputs)
        if (output != except && output->prior && expr_symbol(output->prior) == input)
            return true;
    return false;
}

// The input that the output should take the place of, or NULL.
static Symbol *choose_input(const Surroundings *where, int at, const Output *output,
                            Pointwise view) {
    const Node *stage = where->region->nodes.items[at];
    Contents contents = block_contents(where->kernel->program->arena, stage->statements);
    Symbols reads = contents_reads(&contents);
    Symbol *best = NULL;
    EACH (input, reads) {
        bool fits = output->prior ? input == expr_symbol(output->prior)
                                  : input->kind == SYMBOL_VALUE &&
                                        may_overwrite(where, at, input, output->result);
        if (fits && input->rank > 0 && !is_a_prior(stage, input, output) &&
            can_write_over(&contents, view, input, output->cell) &&
            (!best || input->home == output->result->home))
            best = input;
    }
    return best;
}

// All values are computed before any is stored, since they now read what the stores change.
static void read_before_writing(Arena *arena, Block *body) {
    Block reads = {0};
    EACH (write, *body) {
        Symbol *held =
            symbol_new(write->cell->program, SYMBOL_CELL, write->cell->name, write->cell->type);
        PUSH(arena, reads,
             NEW(arena, Stmt, .kind = STMT_DECLARE, .span = write->span, .cell = held,
                 .value = write->value));
        write->value = expr_of(held);
    }
    EACH (write, *body)
        PUSH(arena, reads, write);
    *body = reads;
}

static void fold_stage(Passes *passes, const Surroundings *where, int at) {
    Node *stage = where->region->nodes.items[at];
    Pointwise view;
    if (!as_pointwise(stage, &view))
        return;
    Rewriter rewriter = rewriter_new(passes->program);
    EACH_REF (output, stage->outputs) {
        Symbol *input = choose_input(where, at, output, view);
        if (!input)
            continue;
        output->prior = expr_of(input);
        rewriter_rename(&rewriter, input, output->cell);
        remark(passes->report, where->kernel, stage->span, "`%s` is written over `%s`",
               output->result->name, input->name);
    }
    if (g_hash_table_size(rewriter.symbols) == 0)
        return;
    stage->statements = rewrite_block(&rewriter, stage->statements);
    if (view.writes.count > 1)
        read_before_writing(passes->arena, view.indices.count > 0
                                               ? &stage->statements.items[0]->body
                                               : &stage->statements);
}

static void fold_region(const Surroundings *where, void *passes) {
    Nodes nodes = where->region->nodes;
    for (int at = 0; at < nodes.count; at += nodes_covered(nodes.items[at]))
        if (!nodes.items[at]->chain)
            fold_stage(passes, where, at);
}

void pass_fold(Passes *passes) {
    for_each_open_region(passes->program, fold_region, passes);
}
