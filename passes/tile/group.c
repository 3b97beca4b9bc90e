// One pointwise stage as a group. Its reads at constant offsets become reads of layers, and their
// boundary rules become ghost cells, so that one body serves the edges and the interior.
#include "ir/linear.h"
#include "passes/pointwise.h"
#include "passes/tile/builder.h"

#include <stdlib.h>

enum { MAX_REACH = 32, MIN_VECTOR_AXIS = 16 };

typedef struct {
    Builder *builder;
    Group group;
    Expr *point[MAX_CHAIN_RANK]; // the subscripts that the stage writes at
    GHashTable *unconditional;   // what is evaluated at every point
} Grouping;

static bool find_offsets(const Grouping *grouping, const Expr *read, int *offsets) {
    int rank = grouping->builder->chain->rank;
    for (int axis = 0; axis < rank; axis++) {
        int64_t offset = 0;
        if (!constant_difference(read->operands[read->symbol->rank - rank + axis],
                                 grouping->point[axis], &offset) ||
            offset < -MAX_REACH || offset > MAX_REACH)
            return false;
        offsets[axis] = (int)offset;
    }
    return true;
}

static Reach *reach_of(Grouping *grouping, int layer) {
    EACH_REF (reach, grouping->group.reads)
        if (reach->layer == layer)
            return reach;
    Builder *builder = grouping->builder;
    const Layer *model = &builder->chain->layers.items[layer];
    Symbol *symbol = symbol_new(builder->program, SYMBOL_VALUE, model->name, model->type);
    symbol->rank = builder->chain->rank;
    for (int axis = 0; axis < symbol->rank; axis++)
        symbol->extents[axis] = model->extents[axis];
    PUSH(builder->program->arena, grouping->group.reads, (Reach){layer, .symbol = symbol});
    return &LAST(grouping->group.reads);
}

// Ghost cells lie next to the field, so the group's box must end there too, or a little beyond.
static void want_rule(Grouping *grouping, int layer, int axis, const End ends[2], int offset) {
    Builder *builder = grouping->builder;
    const Layer *read = &builder->chain->layers.items[layer];
    const Range *range = &grouping->group.indices.items[axis]->range;
    bool folds = ends[0].rule >= RULE_PERIODIC || ends[1].rule >= RULE_PERIODIC;
    int slack = 0;
    while (slack < (folds ? 1 : MAX_REACH) &&
           !surely_at_most(range->to, -slack, read->extents[axis]))
        slack++;
    if (slack == (folds ? 1 : MAX_REACH))
        refuse(builder, grouping->group.span, "it reads `%s` under a rule, from a larger grid",
               read->name);
    want_ghosts(builder, grouping->group.span, layer, axis, ends, abs(offset) + slack);
}

static Expr *read_layer(Grouping *grouping, Expr *read, int layer, const int *offsets) {
    Chain *chain = grouping->builder->chain;
    Boundary boundary = read_boundary(read);
    Reach *reach = reach_of(grouping, layer);
    Expr *indices[MAX_CHAIN_RANK];
    for (int axis = 0; axis < chain->rank; axis++) {
        int own = read->symbol->rank - chain->rank + axis;
        End *ends = boundary.ends[own];
        reach->low[axis] = MIN(reach->low[axis], offsets[axis]);
        reach->high[axis] = MAX(reach->high[axis], offsets[axis]);
        indices[axis] = expr_offset(expr_of(grouping->group.indices.items[axis]), offsets[axis]);
        // A vector evaluates both ways of a choice, so a guard no longer keeps a read inside.
        if (!g_hash_table_contains(grouping->unconditional, read) &&
            !expr_equals(expr_inside(read->operands[own], read->symbol->extents[own]), true))
            chain->layers.items[layer].needs_margin = true;
        if (ends[0].rule != RULE_NONE || ends[1].rule != RULE_NONE)
            want_rule(grouping, layer, axis, ends, offsets[axis]);
    }

    return expr_read(reach->symbol, indices, NULL);
}

// A read that is the same in all lanes may be guarded too, so it gets a rule at each open end.
static Expr *read_harmlessly(const Expr *read, Expr *const *operands) {
    Boundary boundary = read_boundary(read);
    for (int axis = 0; axis < read->symbol->rank; axis++)
        for (int side = 0; side < 2; side++)
            if (boundary.ends[axis][side].rule == RULE_NONE)
                boundary.ends[axis][side] =
                    (End){RULE_CONSTANT, expr_number(read->program, read->type, 0)};
    return expr_read(read->symbol, operands, &boundary);
}

// A field that is read where it lies: the same element in all lanes, or a stretch of one row.
static Expr *read_whole(Grouping *grouping, Rewriter *rewriter, Expr *read) {
    Builder *builder = grouping->builder;
    const Group *group = &grouping->group;
    bool is_unconditional = g_hash_table_contains(grouping->unconditional, read);
    Expr *operands[3 * MAX_RANK];
    bool varies_elsewhere = false;
    bool is_inside = true;
    bool folds = false;
    int last = read->symbol->rank - 1;
    for (int i = 0; i < read->count; i++) {
        operands[i] = rewrite_expr(rewriter, read->operands[i]);
        varies_elsewhere |= i != last && varies_by_lane(group, operands[i]);
        is_inside &=
            i > last || expr_equals(expr_inside(operands[i], read->symbol->extents[i]), true);
        folds |=
            i <= last && (read->rules[i][0] >= RULE_PERIODIC || read->rules[i][1] >= RULE_PERIODIC);
    }
    symbols_add(&builder->whole_reads, read->symbol);
    Expr *rebuilt = expr_rebuild(read, operands);
    bool is_safe = is_unconditional || is_inside;
    if (!varies_by_lane(group, rebuilt) && (is_safe || !folds))
        return is_safe ? rebuilt : read_harmlessly(rebuilt, operands);
    if (varies_elsewhere || read->has_rules || !is_safe || read->symbol->kind == SYMBOL_TABLE ||
        !constant_difference(operands[last], expr_of(LAST(group->indices)), &(int64_t){0}))
        refuse(builder, group->span, "it reads `%s` at no constant offset", read->symbol->name);
    grouping->group.is_exact = true;
    return rebuilt;
}

// Ghost cells are filled once, so a wall that changes becomes a test of position. Returns NULL if
// no wall does.
static Expr *without_changing_walls(const Builder *builder, Expr *read) {
    Boundary boundary = read_boundary(read);
    bool changes = false;
    for (int axis = 0; axis < read->symbol->rank; axis++) {
        for (End *end = boundary.ends[axis]; end < boundary.ends[axis] + 2; end++) {
            if (end->fill && changes_by_step(builder, end->fill)) {
                end->fill = expr_number(read->program, read->type, 0);
                changes = true;
            }
        }
    }
    return changes ? read_or_fill(read, expr_read(read->symbol, read->operands, &boundary)) : NULL;
}

static Expr *rewrite_read(Rewriter *rewriter, Expr *expr) {
    Grouping *grouping = rewriter->data;
    Builder *builder = grouping->builder;
    if (expr->kind == EXPR_FIND)
        refuse(builder, grouping->group.span, "it looks points up in a sparse space");
    if (expr_may_divide_by_zero(expr))
        refuse(builder, grouping->group.span,
               "it divides by an integer that only a guard keeps from 0");
    if (expr->kind != EXPR_READ || expr->count == 0)
        return NULL;
    int offsets[MAX_CHAIN_RANK] = {0};
    Components *components = components_of(builder, expr->symbol);
    int component =
        components ? component_at(expr->symbol, expr->operands, builder->chain->rank) : -1;
    if (component >= 0 && find_offsets(grouping, expr, offsets)) {
        Expr *tested = without_changing_walls(builder, expr);
        return tested
                   ? rewrite_expr(rewriter, tested)
                   : read_layer(grouping, expr, layer_of(builder, components, component), offsets);
    }
    if (is_produced(builder, expr->symbol))
        refuse(builder, grouping->group.span, "it reads `%s` at no constant offset",
               expr->symbol->name);
    return read_whole(grouping, rewriter, expr);
}

// `length` is -1 if it is no constant.
static void check_last_axis(Builder *builder, Span span, int64_t length) {
    if (length >= 0 && length < MIN_VECTOR_AXIS)
        refuse(builder, span, "its last axis is too short for vectors");
}

// An axis that the stage writes at one place only gets an index of one value.
static void find_box(Grouping *grouping, Pointwise view) {
    Builder *builder = grouping->builder;
    int rank = builder->chain->rank;
    Span span = grouping->group.span;
    const Stmt *first = view.writes.items[0];
    EACH (write, view.writes) {
        if (write->value->can_fail || write->value->has_block)
            refuse(builder, span,
                   write->value->can_fail ? "it checks indices as it runs"
                                          : "it has an inner loop");
        if (write->cell->rank < rank || first->cell->rank < rank ||
            !same_subscripts(write->subscripts.items + write->cell->rank - rank,
                             first->subscripts.items + first->cell->rank - rank, rank))
            refuse(builder, span, "it writes fields of other ranks, or at different points");
    }
    for (int axis = 0; !builder->refusal && axis < rank; axis++) {
        Expr *subscript = grouping->point[axis] =
            first->subscripts.items[first->cell->rank - rank + axis];
        Symbol *index = expr_is_closed(subscript) ? index_new(usual_index_names(rank)[axis],
                                                              subscript, expr_offset(subscript, 1))
                                                  : subscript->symbol;
        if (changes_by_step(builder, index->range.from) ||
            changes_by_step(builder, index->range.to))
            refuse(builder, span, "its range depends on the step or on a field");
        PUSH(builder->program->arena, grouping->group.indices, index);
    }
    Expr *width = first->cell->extents[first->cell->rank - 1];
    check_last_axis(builder, span, expr_is_constant(width) ? width->value.i : -1);
}

static void add_formulas(Grouping *grouping, Rewriter *rewriter, Pointwise view, Output output) {
    Builder *builder = grouping->builder;
    Components *prior = output.prior && expr_is_field(output.prior)
                            ? components_of(builder, output.prior->symbol)
                            : NULL;
    Components *result = components_of(builder, output.result);
    if (!result || (output.prior && !prior)) {
        refuse(builder, grouping->group.span, "`%s` has more axes than a tile",
               output.result->name);
        return;
    }
    // Of two writes to one component, the later counts.
    for (int w = view.writes.count - 1; w >= 0; w--) {
        const Stmt *write = view.writes.items[w];
        int component =
            write->cell == output.cell
                ? component_at(write->cell, write->subscripts.items, builder->chain->rank)
                : 0;
        if (component < 0)
            refuse(builder, write->span, "`%s` has more axes than a tile", output.result->name);
        if (component < 0 || write->cell != output.cell || result->layers[component] >= 0)
            continue;
        Expr *value = rewrite_expr(rewriter, write->value);
        result->layers[component] = new_layer(builder, output.result);
        PUSH(builder->program->arena, grouping->group.writes,
             (Formula){result->layers[component], prior ? layer_of(builder, prior, component) : -1,
                       value});
    }
    for (int component = 0; prior && component < result->count; component++)
        if (result->layers[component] < 0)
            result->layers[component] = layer_of(builder, prior, component);
    result->is_produced = true;
}

static Rewriter layer_reader(Grouping *grouping, Block writes) {
    Program *program = grouping->builder->program;
    Contents always = contents_new(program->arena);
    EACH (write, writes)
        add_unconditional(&always, write->value, NULL);
    grouping->unconditional = always.seen;
    Rewriter rewriter = rewriter_new(program);
    rewriter.before = rewrite_read;
    rewriter.data = grouping;
    return rewriter;
}

void add_group(Builder *builder, const Node *stage) {
    Node copy = *stage;
    copy.statements = rewrite_block(&builder->scalars, stage->statements);
    Grouping grouping = {builder, {.span = stage->span, .block = {1, 1, 1}}};
    Pointwise view;
    if (!as_pointwise(&copy, &view))
        refuse(builder, stage->span, "it is no formula at each point of a box");
    else
        find_box(&grouping, view);
    if (builder->refusal)
        return;
    Rewriter rewriter = layer_reader(&grouping, view.writes);
    EACH (output, stage->outputs)
        add_formulas(&grouping, &rewriter, view, output);
    PUSH(builder->program->arena, builder->chain->groups, grouping.group);
}

// The tiles cover the largest layer, and must not miss a term.
static bool lies_in_tiles(const Chain *chain, int axis, const Range *range) {
    bool ends_inside = false;
    EACH (layer, chain->layers)
        ends_inside |= surely_at_most(range->to, 0, layer.extents[axis]);
    return ends_inside && range->from->least >= 0;
}

void add_reduction(Builder *builder, const Node *stage, Pointwise view) {
    Arena *arena = builder->program->arena;
    Chain *chain = builder->chain;
    Grouping grouping = {builder,
                         {stage->span, view.indices, .is_exact = true, .block = {1, 1, 1}}};
    Contents contents = node_contents(arena, (Node *)stage);
    bool fits = view.indices.count == chain->rank && chain->totals.count < MAX_TOTALS &&
                !reads_the_chain(builder, stage->outputs.items[0].prior);
    EACH (total, chain->totals)
        fits &= !symbols_contain(contents_reads(&contents), total.cell);
    for (int axis = 0; fits && axis < chain->rank; axis++)
        grouping.point[axis] = expr_of(view.indices.items[axis]);
    if (!fits) {
        refuse(builder, stage->span,
               "the reduction runs over another grid, or needs an earlier one");
        return;
    }
    Rewriter rewriter = layer_reader(&grouping, view.writes);
    const Stmt *write = view.writes.items[0];
    Output output = stage->outputs.items[0];
    PUSH(arena, grouping.group.writes,
         (Formula){-1, -1, rewrite_expr(&rewriter, write->value), .total = chain->totals.count});
    for (int axis = 0; axis < chain->rank; axis++)
        if (!lies_in_tiles(chain, axis, &view.indices.items[axis]->range))
            refuse(builder, stage->span, "the reduction goes beyond the fields that it reads");
    check_last_axis(builder, stage->span, range_constant_count(&LAST(view.indices)->range));
    PUSH(arena, chain->totals, (Total){output.result, write->combiner, output.prior});
    PUSH(arena, chain->groups, grouping.group);
}
