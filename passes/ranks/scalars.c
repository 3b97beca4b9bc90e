#include "passes/ranks/scalars.h"

#include "passes/ranks/shares.h"

typedef struct {
    Arena *arena;
    Nodes nodes; // the region's, with the new stages
} Staging;

// One that declares a variable and accumulates into it, as a reduction does, or NULL.
static const Stmt *accumulator_of(const Expr *value) {
    const Stmt *start =
        value->kind == EXPR_BLOCK && value->body.count > 0 ? value->body.items[0] : NULL;
    return start && start->kind == STMT_DECLARE && start->cell == expr_symbol(value->operands[0]) &&
                   expr_is_constant(start->value)
               ? start
               : NULL;
}

// A reduction keeps its loop as the stage's own, so that the ranks share it.
static Node *stage_of_scalar(Arena *arena, Span span, Expr *value) {
    Program *program = value->program;
    Symbol *result = symbol_new(program, SYMBOL_VALUE, "scalar", value->type);
    Output output = {symbol_like(result, SYMBOL_CELL), result,
                     expr_number(program, value->type, 0)};
    Node *stage = NEW(arena, Node, NODE_STAGE, span);
    bool is_guarded = value->kind == EXPR_SELECT && expr_is_constant(value->operands[2]) &&
                      !value->operands[0]->reads_field;
    Expr *reduction = is_guarded ? value->operands[1] : value;
    const Stmt *start = accumulator_of(reduction);
    Rewriter rewriter = rewriter_new(program);
    Stmt *whole = start ? NEW(arena, Stmt, .kind = STMT_IF, .span = span,
                              .value = is_guarded ? value->operands[0] : expr_bool(program, true),
                              .body = {reduction->body.items + 1, reduction->body.count - 1})
                        : stmt_write(span, output.cell, NULL, OP_NONE, value);
    if (start) {
        rewriter_rename(&rewriter, start->cell, output.cell);
        output.prior =
            expr_select(whole->value, start->value, is_guarded ? value->operands[2] : start->value);
    }
    stage->statements = rewrite_block(&rewriter, (Block){&whole, 1});
    PUSH(arena, stage->outputs, output);
    return stage;
}

static void stage_scalar(Staging *staging, Span span, Expr **slot, Expr *is_evaluated);

// Reductions that are evaluated in any case get stages of their own.
static void stage_reductions(Staging *staging, Span span, Expr **slot) {
    Contents always = contents_new(staging->arena);
    Rewriter replacer = rewriter_new((*slot)->program);
    add_unconditional(&always, *slot, NULL);
    EACH (part, always.exprs) {
        Expr *staged = part;
        if (part != *slot && accumulator_of(part))
            stage_scalar(staging, span, &staged, NULL);
        if (staged != part)
            rewriter_replace(&replacer, part, staged);
    }
    *slot = rewrite_expr(&replacer, *slot);
}

// `is_evaluated` may be NULL, for always.
static void stage_scalar(Staging *staging, Span span, Expr **slot, Expr *is_evaluated) {
    Expr *value = *slot;
    if (!value || expr_is_field(value) || (!value->reads_field && !value->has_block))
        return;
    if (is_evaluated)
        value = expr_select(is_evaluated, value, expr_number(value->program, value->type, 0));
    if (value->has_block)
        stage_reductions(staging, span, &value);
    Node *stage = stage_of_scalar(staging->arena, span, value);
    Work work = work_of_stage(value->program, stage);
    if (!touches_cut(&work)) {
        *slot = is_evaluated ? *slot : value;
        return;
    }
    PUSH(staging->arena, staging->nodes, stage);
    *slot = expr_of(stage->outputs.items[0].result);
}

// Lists may be shared among nodes, so each is copied before it changes.
#define OWN(arena, list)                                                                           \
    ((list).capacity = (list).count,                                                               \
     (list).items = (list).count ? arena_copy(arena, (list).items,                                 \
                                              (size_t)(list).count * sizeof *(list).items)         \
                                 : NULL)

static void stage_all(Staging *staging, Span span, Exprs *values) {
    OWN(staging->arena, *values);
    EACH_REF (value, *values)
        stage_scalar(staging, span, value, NULL);
}

static void stage_node(Staging *staging, Node *node) {
    stage_scalar(staging, node->span, &node->value, NULL);
    stage_all(staging, node->span, &node->arguments);
    stage_all(staging, node->span, &node->size_values);
    OWN(staging->arena, node->outputs);
    OWN(staging->arena, node->message);
    EACH_REF (output, node->outputs)
        stage_scalar(staging, node->span, &output->prior, NULL);
    EACH_REF (part, node->message)
        stage_scalar(staging, node->span, &part->value, expr_unary(OP_NOT, node->value));
}

static void stage_region(Kernel *kernel, Region *region, void *data) {
    Staging *staging = data;
    if (kernel_derives_space(kernel))
        return;
    staging->nodes = (Nodes){0};
    EACH (node, region->nodes) {
        stage_node(staging, node);
        if (node->counter && node->value)
            node->counter->range.to = node->value;
        PUSH(staging->arena, staging->nodes, node);
    }
    stage_all(staging, region->nodes.count ? LAST(region->nodes)->span : kernel->span,
              &region->results);
    region->nodes = staging->nodes;
}

void make_scalars_stages(Program *program) {
    for_each_region(program, stage_region, &(Staging){program->arena});
}
