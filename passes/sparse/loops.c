// Statements and nodes in a mesh's numbering: loops over sets, and over packed rows.
#include "passes/independence.h"
#include "passes/sparse/localise.h"
#include "passes/sparse/relations.h"

// A sum that starts at 0.0 is never -0.0, so a term of 0.0 need not be added to it.
Block skip_zero_terms(Block sum) {
    Stmt *loop = sum.count == 2 && sum.items[0]->kind == STMT_DECLARE ? sum.items[1] : NULL;
    const Stmt *add =
        loop && loop->kind == STMT_LOOP && loop->body.count == 1 ? loop->body.items[0] : NULL;
    if (!add || add->kind != STMT_WRITE || add->combiner != OP_ADD || add->cell->rank > 0 ||
        add->value->kind != EXPR_SELECT || !LAST(loop->indices)->range.space)
        return sum;
    Arena *arena = add->cell->program->arena;
    Expr *const *choice = add->value->operands;
    Expr *zero = expr_number(add->cell->program, add->cell->type, 0);
    if (choice[2] != zero || sum.items[0]->value != zero)
        return sum;
    Stmt *branch = NEW(arena, Stmt, .kind = STMT_IF, .span = add->span, .value = choice[0]);
    PUSH(arena, branch->body, stmt_write(add->span, add->cell, NULL, OP_ADD, choice[1]));
    loop = arena_copy(arena, loop, sizeof *loop);
    loop->body = (Block){arena_copy(arena, &branch, sizeof(Stmt *)), 1};
    return (Block){arena_copy(arena, (Stmt *[]){sum.items[0], loop}, 2 * sizeof(Stmt *)), 2};
}

// The filter of `where j < i`, if that is all that a row's body tests. The body then loses the
// test.
static stn_filter take_filter(Block *body, Symbol *column, Expr *row) {
    static const stn_filter filters[2][6] = {
        {STN_ALL, STN_OFF_DIAGONAL, STN_BELOW, STN_UP_TO, STN_ABOVE, STN_FROM},
        {STN_ALL, STN_OFF_DIAGONAL, STN_ABOVE, STN_FROM, STN_BELOW, STN_UP_TO}};
    const Stmt *branch = body->count == 1 ? body->items[0] : NULL;
    const Expr *test =
        branch && branch->kind == STMT_IF && branch->otherwise.count == 0 ? branch->value : NULL;
    stn_filter filter = STN_ALL;
    for (int side = 0; test && test->kind == EXPR_OP && op_is_comparison(test->op) && side < 2;
         side++)
        if (test->operands[side] == expr_of(column) && test->operands[1 - side] == row)
            filter = filters[side][test->op - OP_EQ];
    *body = filter == STN_ALL ? *body : branch->body;
    return filter;
}

typedef struct {
    int relation, variant;
    Expr *row;
    Symbol *at;
} PackedRow;

static Expr *by_slice(Op op, Expr *row) {
    return expr_binary(op, row, expr_integer(row->program, STN_SLICE_ROWS));
}

static Symbol *over_entries(Localiser *localiser, const PackedRow *row) {
    bool sliced = localiser->mesh->is_sliced;
    Expr *from = table_read(localiser, STN_STARTS, row->relation, row->variant,
                            sliced ? by_slice(OP_FLOOR_DIV, row->row) : row->row);
    return index_new("at", from,
                     sliced ? expr_binary(OP_ADD, from,
                                          table_read(localiser, STN_LENGTHS, row->relation,
                                                     row->variant, row->row))
                            : table_read(localiser, STN_STARTS, row->relation, row->variant,
                                         expr_offset(row->row, 1)));
}

static Expr *entry_in(Localiser *localiser, stn_table_kind kind, const PackedRow *row) {
    Symbol *table = inspection(localiser, kind, row->relation, row->variant)->results.items[0];
    Expr *entry = expr_read(table, (Expr *[]){expr_of(row->at), by_slice(OP_MOD, row->row)}, NULL);
    return kind == STN_COLUMNS ? expr_convert(entry, TYPE_I64) : entry;
}

// The index now counts through the packed entries. `body` is NULL unless the index is the
// innermost.
static Symbol *over_packed_row(Localiser *localiser, Symbol *index, int number, Block *body) {
    const Range *range = &index->range;
    const Relation *relation = &localiser->mesh->relations.items[number];
    bool is_transposed = !range->line[0];
    stn_filter filter = body ? take_filter(body, index, range->line[is_transposed]) : STN_ALL;
    PackedRow row = {number, (int)filter | (is_transposed ? STN_TRANSPOSED : 0),
                     element_named(localiser, is_transposed ? relation->to : relation->from,
                                   range->line[is_transposed])};
    row.at = over_entries(localiser, &row);
    row.at->range.reverse = range->reverse;
    row.at->range.guard = rewrite_expr(&localiser->rewriter, range->guard);
    Expr *position = expr_of(range->position);
    bool is_in_place = keeps_layout(localiser->mesh) && row.variant == STN_ALL;
    rewriter_replace(&localiser->rewriter, expr_of(index),
                     user_number(localiser, is_transposed ? relation->from : relation->to,
                                 entry_in(localiser, STN_COLUMNS, &row)));
    rewriter_replace(&localiser->rewriter, position,
                     is_in_place ? expr_of(row.at) : entry_in(localiser, STN_ORIGINS, &row));
    if (range->space->entries)
        g_hash_table_insert(localiser->values, expr_read(range->space->entries, &position, NULL),
                            entry_in(localiser, STN_VALUES, &row));
    return row.at;
}

static Symbol *over_elements(Localiser *localiser, Symbol *index) {
    Symbol *element = index_new(index->name, index->range.from, index->range.to);
    element->range.reverse = index->range.reverse;
    element->set = index->set;
    rewriter_replace(
        &localiser->rewriter, expr_of(index),
        user_number(localiser, mesh_set(localiser->mesh, index->range.to), expr_of(element)));
    return element;
}

static Symbol *localise_index(Localiser *localiser, const Stmt *loop, int position, Block *body) {
    Symbol *index = loop->indices.items[position];
    int relation = index->range.space ? mesh_relation(localiser->mesh, index->range.space) : -1;
    Symbol *fresh = NULL;
    if (relation >= 0)
        fresh = over_packed_row(localiser, index, relation,
                                position == loop->indices.count - 1 ? body : NULL);
    else if (!loop->ordered && whole_set(index) && mesh_set(localiser->mesh, index->range.to) >= 0)
        fresh = over_elements(localiser, index);
    else
        return rewriter_rebind(&localiser->rewriter, index);
    rewriter_rename(&localiser->rewriter, index, fresh); // for a `break`
    return fresh;
}

Block localise_loop(Localiser *localiser, const Stmt *loop, int first) {
    Arena *arena = localiser->passes->arena;
    Stmt *fresh = NEW(arena, Stmt, .kind = STMT_LOOP, .span = loop->span, .ordered = loop->ordered);
    Block body = loop->body;
    for (int position = first; position < loop->indices.count; position++)
        PUSH(arena, fresh->indices, localise_index(localiser, loop, position, &body));
    EACH (journal, loop->journals) {
        journal.cell = rewriter_symbol(&localiser->rewriter, journal.cell);
        PUSH(arena, fresh->journals, journal);
    }
    fresh->body = localise_block(localiser, body);
    Block block = {0};
    append_statement(arena, &block, fresh);
    return block;
}

static Block localise_stmt(Localiser *localiser, Stmt *stmt) {
    if (stmt->kind == STMT_LOOP)
        return localise_loop(localiser, stmt, 0);
    Stmt *bare = arena_copy(localiser->passes->arena, stmt, sizeof *stmt);
    bare->body = bare->otherwise = (Block){0};
    Block block = rewrite_block(&localiser->rewriter, (Block){&bare, 1});
    Stmt *fresh = block.items[0];
    for (int axis = 0; stmt->kind == STMT_WRITE && axis < stmt->cell->rank; axis++)
        fresh->subscripts.items[axis] =
            element_named(localiser, mesh_set(localiser->mesh, stmt->cell->extents[axis]),
                          stmt->subscripts.items[axis]);
    fresh->body = localise_block(localiser, stmt->body);
    fresh->otherwise = localise_block(localiser, stmt->otherwise);
    return block;
}

Block localise_block(Localiser *localiser, Block block) {
    Block result = {0};
    for (int next = 0; next < block.count;) {
        int owned = localiser->ownership ? append_owned_writes(localiser, block, next, &result) : 0;
        Block statements = owned ? (Block){0} : localise_stmt(localiser, block.items[next]);
        EACH (stmt, statements)
            PUSH(localiser->passes->arena, result, stmt);
        next += MAX(owned, 1);
    }
    return result;
}

static Block localise_sweep(Localiser *localiser, const Node *stage) {
    const Stmt *loop = stage->statements.items[0];
    Symbol *element = over_elements(localiser, loop->indices.items[0]);
    element->table = NEW(localiser->passes->arena, Table, localiser->mesh, STN_FRONTS);
    remark(localiser->passes->report, localiser->kernel, stage->span,
           "each `%s` depends only on the elements related to it, so the sweep runs front by front",
           element->name);
    return loop_over(element, true, loop->span, localise_loop(localiser, loop, 1));
}

static Block localise_entries(Localiser *localiser, const Node *stage) {
    const Stmt *loop = stage->statements.items[0];
    const Range *row = &loop->indices.items[1]->range;
    Program *program = localiser->passes->program;
    Symbol *at = index_new("at", expr_integer(program, 0), expr_of(row->space->points));
    Symbol *table =
        inspection(localiser, STN_COORDINATES, mesh_relation(localiser->mesh, row->space), 0)
            ->results.items[0];
    rewriter_replace(&localiser->rewriter, expr_of(row->position), expr_of(at));
    for (int axis = 0; axis < 2; axis++)
        rewriter_replace(
            &localiser->rewriter, expr_of(loop->indices.items[axis]),
            expr_convert(
                expr_read(table, (Expr *[]){expr_of(at), expr_integer(program, axis)}, NULL),
                TYPE_I64));
    remark(localiser->passes->report, localiser->kernel, stage->span,
           "one loop runs over the entries of `%s`, by their coordinates", row->space->name);
    return loop_over(at, false, loop->span, localise_loop(localiser, loop, 2));
}

static Block localise_stage(Localiser *localiser, const Node *stage) {
    const Passes *passes = localiser->passes;
    const Mesh *mesh = localiser->mesh;
    if (mesh->numbering == STN_IN_STEP && swept_set(passes->arena, stage) == mesh->sets.items[0])
        return localise_sweep(localiser, stage);
    if (mesh->numbering == STN_AS_GIVEN && pass_is_on(passes, "coalesce") &&
        runs_entry_by_entry(passes->arena, mesh, stage))
        return localise_entries(localiser, stage);
    Space *map = pass_is_on(passes, "owners") && !passes->for_device
                     ? scattering_map(passes->arena, stage)
                     : NULL;
    return mesh_relation(mesh, map) >= 0 ? localise_scatter(localiser, stage, map)
                                         : localise_block(localiser, stage->statements);
}

static void localise_region(Localiser *localiser, Region *region) {
    EACH (node, region->nodes)
        localise_node(localiser, node);
    region->results = rewrite_exprs(&localiser->rewriter, region->results);
}

void localise_node(Localiser *localiser, Node *node) {
    Node parts = *node;
    node->statements = (Block){0};
    node->body = node->otherwise = (Region){0};
    rewrite_node(&localiser->rewriter, node);
    node->statements = localise_stage(localiser, &parts);
    localise_region(localiser, &parts.body);
    localise_region(localiser, &parts.otherwise);
    node->body = parts.body;
    node->otherwise = parts.otherwise;
    node->mesh = node->kind == NODE_REPEAT ? localiser->mesh : NULL;
}
