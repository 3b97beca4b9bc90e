// Point sources and receivers inside a time tile: a stage that touches one layer at a list of
// points, which is the same in every step.
#include "passes/tile/builder.h"

// The stage's one write, and its index if it has a loop.
static const Stmt *only_write(Block statements, Symbol **index) {
    const Stmt *stmt = statements.count == 1 ? statements.items[0] : NULL;
    if (stmt && stmt->kind == STMT_LOOP) {
        if (stmt->indices.count != 1 || stmt->journals.count > 0 ||
            !range_is_box(stmt->indices.items[0]))
            return NULL;
        *index = stmt->indices.items[0];
        stmt = stmt->body.count == 1 ? stmt->body.items[0] : NULL;
    }
    bool is_simple = stmt && stmt->kind == STMT_WRITE && !stmt->value->has_block &&
                     !expr_reads_cell(stmt->value);
    return is_simple ? stmt : NULL;
}

static bool is_written_by_step(const Node *loop, Symbol *carried, const Expr *next) {
    EACH (node, loop->body.nodes) {
        EACH (output, node->outputs) {
            Symbol *index = NULL;
            const Stmt *write =
                output.result == expr_symbol(next) && output.prior == expr_of(carried)
                    ? only_write(node->statements, &index)
                    : NULL;
            for (int axis = 0; write && axis < write->subscripts.count; axis++)
                if (expr_mentions(write->subscripts.items[axis], loop->counter))
                    return true;
        }
    }
    return false;
}

bool is_log(const Node *loop, int position) {
    Arena *arena = loop->counter->program->arena;
    if (loop->body.breaks || loop->carried.items[position]->rank == 0)
        return false;
    Symbol *carried = loop->carried.items[position];
    Expr *next = loop->body.results.items[position];
    if (!is_written_by_step(loop, carried, next))
        return false;
    int uses = 0;
    EACH (node, loop->body.nodes) {
        Contents contents = block_contents(arena, node->statements);
        if (node->value)
            contents_add_expr(&contents, node->value);
        uses += symbols_contain(contents_reads(&contents), carried) +
                symbols_contain(contents_reads(&contents), expr_symbol(next));
        EACH (output, node->outputs)
            uses += output.prior == expr_of(carried) || output.prior == next;
    }
    EACH (result, loop->body.results)
        uses += result == next || result == expr_of(carried);
    return uses == 2;
}

// Returns the component that the indices are in, or -1 if they do not suit a probe.
static int locate(Builder *builder, Probe *probe, Symbol *field, Expr *const *indices) {
    int rank = builder->chain->rank;
    int component = components_of(builder, field) ? component_at(field, indices, rank) : -1;
    for (int axis = 0; component >= 0 && axis < rank; axis++) {
        Expr *index = probe->location[axis] = indices[field->rank - rank + axis];
        if (index->has_block || expr_reads_cell(index) || reads_the_chain(builder, index) ||
            depends_on_step(builder, index))
            return -1;
    }
    probe->element = symbol_new(builder->program, SYMBOL_CELL, field->name, field->type);
    return component;
}

static bool add_source(Builder *builder, Probe *probe, const Stmt *write, Output output) {
    Symbol *prior = output.prior ? expr_symbol(output.prior) : NULL;
    int component = prior ? locate(builder, probe, prior, write->subscripts.items) : -1;
    if (component < 0 || write->value->can_fail || reads_the_chain(builder, write->value))
        return false;
    Components *before = components_of(builder, prior);
    Components *after = components_of(builder, output.result);
    for (int i = 0; i < after->count; i++)
        after->layers[i] = layer_of(builder, before, i);
    after->is_produced = true;
    probe->layer = after->layers[component];
    probe->result = after->layers[component] = new_layer(builder, output.result);
    probe->write = stmt_write(write->span, probe->element, NULL, write->combiner, write->value);
    return true;
}

// A receiver beyond a constant wall is visited at the nearest point, whose value it ignores.
static void index_inside(const Expr *read, Expr **indices) {
    Boundary boundary = read_boundary(read);
    for (int axis = 0; axis < read->symbol->rank; axis++) {
        End *ends = boundary.ends[axis];
        for (int side = 0; side < 2; side++)
            ends[side].rule = ends[side].rule == RULE_CONSTANT ? RULE_CLAMP : ends[side].rule;
        indices[axis] = boundary_fold(ends, read->operands[axis], read->symbol->extents[axis]);
    }
}

// Each point has its own place in the log, so the tiles may fill it in any order.
static bool add_receiver(Builder *builder, Probe *probe, const Stmt *write) {
    Contents contents = expr_contents(write->value);
    Contents always = contents_new(builder->program->arena);
    add_unconditional(&always, write->value, NULL);
    Expr *sample = NULL;
    EACH (read, contents.exprs) {
        if (read->kind != EXPR_READ || !is_produced(builder, read->symbol))
            continue;
        if (sample || !g_hash_table_contains(always.seen, read))
            return false;
        sample = read;
    }
    bool has_own_place = !probe->index;
    EACH (subscript, write->subscripts) {
        if (subscript->can_fail || subscript->has_block || reads_the_chain(builder, subscript))
            return false;
        has_own_place |= expr_symbol(subscript) == probe->index;
    }
    if (!sample || !has_own_place)
        return false;
    Expr *inside[MAX_RANK] = {0};
    index_inside(sample, inside);
    int component = locate(builder, probe, sample->symbol, inside);
    if (component < 0)
        return false;
    Rewriter rewriter = rewriter_new(builder->program);
    rewriter_replace(&rewriter, sample, read_or_fill(sample, expr_of(probe->element)));
    probe->write = stmt_write(write->span, write->cell, write->subscripts.items, write->combiner,
                              rewrite_expr(&rewriter, write->value));
    probe->layer = layer_of(builder, components_of(builder, sample->symbol), component);
    builder->chain->layers.items[probe->layer].needs_margin |= sample->has_rules; // it may be empty
    return !probe->write->value->can_fail;
}

// A loop over a set, or along the only axis, visits as many points as the grid has. Sorting those
// would cost more than tiling in time could save.
static bool visits_many_points(const Builder *builder, const Symbol *index) {
    Contents contents = expr_contents(index->range.to);
    Symbols sizes = contents_reads(&contents);
    EACH (field, builder->fields)
        EACH (size, sizes)
            if (builder->chain->rank == 1 && field->is_produced &&
                expr_mentions(field->field->extents[field->field->rank - 1], size))
                return true;
    return index->set != NULL;
}

bool add_probe(Builder *builder, const Node *stage, bool writes_log) {
    Probe probe = {stage->span, builder->chain->groups.count, .result = -1};
    const Stmt *write =
        only_write(rewrite_block(&builder->scalars, stage->statements), &probe.index);
    if (!write || stage->outputs.count != 1 ||
        (probe.index && (visits_many_points(builder, probe.index) ||
                         changes_by_step(builder, probe.index->range.from) ||
                         changes_by_step(builder, probe.index->range.to))))
        return false;
    if (!(writes_log ? add_receiver(builder, &probe, write)
                     : add_source(builder, &probe, write, stage->outputs.items[0])))
        return false;
    PUSH(builder->program->arena, builder->chain->probes, probe);
    return true;
}
