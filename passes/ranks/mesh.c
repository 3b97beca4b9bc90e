// A nest over sets. Each rank runs over its own elements, under numbers of its own. Those numbers
// serve only as subscripts: whatever the program computes with stays in the user's.
#include "ir/mesh.h"
#include "passes/independence.h"
#include "passes/ranks/shares.h"

// An element under this rank's number, and how many maps or rows it lies from the loop's own.
typedef struct {
    Expr *number;
    int hops;
} Local;

typedef struct {
    Work *work;
    Share *share;
    Distribution *distribution;
    Symbols anchors;
    GHashTable *declared; // a private cell -> its only value
    const char *refusal;
} Localising;

static bool has_local_rows(const Distribution *distribution, const Space *space) {
    return set_dimension(distribution, space->extents[0]) >= 0;
}

// The axis of a field, or of a space's entries, that takes local numbers; or -1.
static int local_axis(const Symbol *field) {
    if (field->kind != SYMBOL_ENTRIES)
        return set_axis(field);
    return has_local_rows(field->program->distribution, field->space) ? 0 : -1;
}

bool is_on_mesh(const Work *work) {
    const Distribution *distribution = work->program->distribution;
    EACH (expr, work->contents.exprs)
        if (expr->kind == EXPR_READ ? local_axis(expr->symbol) >= 0
                                    : expr->space && has_local_rows(distribution, expr->space))
            return true;
    EACH (stmt, work->contents.stmts) {
        EACH (index, stmt->indices)
            if (index->range.space && has_local_rows(distribution, index->range.space))
                return true;
        if (stmt->kind == STMT_WRITE && set_axis(stmt->cell) >= 0)
            return true;
    }
    return false;
}

G_GNUC_PRINTF(2, 3) static void refuse(Localising *localising, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    if (!localising->refusal)
        localising->refusal = arena_vprintf(localising->work->arena, format, arguments);
    va_end(arguments);
}

static Symbol *table_of(Localising *localising, Role role, CutAxis source, const Symbol *model) {
    EACH (operand, localising->share->operands)
        if (operand.role == role && same_axis(operand.source, source))
            return operand.name;
    bool is_global = role == ROLE_GLOBAL_TABLE;
    Symbol *table = symbol_new(model->program, SYMBOL_VALUE, is_global ? "global" : "local",
                               is_global ? TYPE_I64 : TYPE_I32);
    table->rank = MAX(model->rank, 1);
    for (int axis = 0; axis < table->rank; axis++)
        table->extents[axis] = model->rank ? model->extents[axis] : source.extent;
    PUSH(localising->work->arena, localising->share->operands,
         (Operand){table, NULL, role, .source = source});
    return table;
}

static Expr *local_entry(Localising *localising, Role role, Space *space, Expr *const *subscripts) {
    Symbol *model = space->is_map ? space->entries : space->points;
    Symbol *table = table_of(localising, role, (CutAxis){-1, space, expr_of(model)}, model);
    return expr_convert(expr_read(table, subscripts, NULL), TYPE_I64);
}

// The loop along a sparse space that has this index or position.
static Symbol *row_loop(const Work *work, const Symbol *symbol) {
    EACH (stmt, work->contents.stmts)
        EACH (index, stmt->indices)
            if (index->range.space && (index == symbol || index->range.position == symbol))
                return index;
    return NULL;
}

static Local local_of(Localising *localising, Rewriter *rewriter, Expr *element, Expr *extent);

// The row or, on axis 1, the column of a space. Its hops are those to that line's points.
static Local local_line(Localising *localising, Rewriter *rewriter, const Space *space, int axis,
                        Expr *line) {
    Distribution *distribution = localising->distribution;
    Local local = {0};
    if ((space->is_map || space->rank == 2) &&
        set_dimension(distribution, space->extents[axis]) >= 0)
        local = local_of(localising, rewriter, line, space->extents[axis]);
    if (!local.number)
        refuse(localising, "it reaches into `%s` other than through a rank's own elements",
               space->name);
    local.hops += axis;
    distribution->halo_depth = MAX(distribution->halo_depth, local.hops);
    EACH_REF (dimension, distribution->dimensions)
        dimension->has_columns |= local.number && axis == 1 && dimension->points == space;
    return local;
}

static Local local_row(Localising *localising, Rewriter *rewriter, const Space *space, Expr *row) {
    return local_line(localising, rewriter, space, 0, row);
}

// The axis whose index is fixed in a loop along a sparse space.
static int fixed_axis(const Symbol *index) {
    return !index->range.line[0] && index->range.space->rank == 2;
}

static Local local_of_symbol(Localising *localising, Rewriter *rewriter, Symbol *symbol,
                             Expr *extent) {
    Expr *value = g_hash_table_lookup(localising->declared, symbol);
    if (value)
        return local_of(localising, rewriter, value, extent);
    if (symbols_contain(localising->anchors, symbol))
        return (Local){symbol->range.to == extent ? expr_of(rewriter_symbol(rewriter, symbol))
                                                  : NULL};
    const Symbol *index = row_loop(localising->work, symbol);
    Space *space = index ? index->range.space : NULL;
    if (!space || !has_local_rows(localising->distribution, space) || space->rank != 2)
        return (Local){0};
    int axis = fixed_axis(index);
    if (extent != (symbol == index ? space->extents[1 - axis] : expr_of(space->points)))
        return (Local){0};
    Local line = local_line(localising, rewriter, space, axis, index->range.line[axis]);
    Expr *position = expr_of(rewriter_symbol(rewriter, index->range.position));
    if (symbol != index)
        return (Local){position, line.hops};
    return (Local){
        local_entry(localising, axis ? ROLE_ROW_TABLE : ROLE_LOCAL_TABLE, space, &position),
        line.hops + 1 - axis};
}

static Local local_of_entry(Localising *localising, Rewriter *rewriter, Expr *read) {
    Space *map = read->symbol->space;
    if (!has_local_rows(localising->distribution, map))
        return (Local){0};
    Exprs subscripts = rewrite_exprs(rewriter, (Exprs){read->operands, read->count});
    Local row = local_row(localising, rewriter, map, read->operands[0]);
    subscripts.items[0] = row.number;
    return (Local){row.number ? local_entry(localising, ROLE_LOCAL_TABLE, map, subscripts.items)
                              : NULL,
                   row.hops + 1};
}

// `element` is of the original statements, and `extent` tells its set. The number is NULL if the
// element need not be among the rank's own and their ghosts.
static Local local_of(Localising *localising, Rewriter *rewriter, Expr *element, Expr *extent) {
    Expr *const *parts = element->operands;
    if (expr_symbol(element))
        return local_of_symbol(localising, rewriter, element->symbol, extent);
    if (expr_equals(element, -1))
        return (Local){element};
    if (reads_map(element) && expr_of(element->symbol->set) == extent)
        return local_of_entry(localising, rewriter, element);
    if (element->kind == EXPR_FIND && expr_of(element->space->points) == extent)
        return (Local){rewrite_expr(rewriter, element),
                       local_row(localising, rewriter, element->space, parts[0]).hops};
    if (element->kind == EXPR_CHECK) {
        Local local = local_of(localising, rewriter, parts[0], extent);
        if (local.number)
            local.number = expr_check(local.number, rewrite_expr(rewriter, parts[1]),
                                      rewrite_expr(rewriter, parts[2]), element->site);
        return local;
    }
    if (element->kind != EXPR_SELECT)
        return (Local){0};
    Local then = local_of(localising, rewriter, parts[1], extent);
    Local otherwise = local_of(localising, rewriter, parts[2], extent);
    if (!then.number || !otherwise.number)
        return (Local){0};
    return (Local){expr_select(rewrite_expr(rewriter, parts[0]), then.number, otherwise.number),
                   MAX(then.hops, otherwise.hops)};
}

// Returns the hops. The subscripts are originals, and become those of the rewritten access.
static int localise_subscripts(Localising *localising, Rewriter *rewriter, Symbol *field,
                               Exprs *subscripts) {
    int axis = local_axis(field);
    Local local = local_of(localising, rewriter, subscripts->items[axis], field->extents[axis]);
    *subscripts = rewrite_exprs(rewriter, *subscripts);
    if (local.number)
        subscripts->items[axis] = local.number;
    else
        refuse(localising,
               "it indexes `%s` by no element that the loop reaches through maps or rows",
               field->name);
    localising->distribution->halo_depth = MAX(localising->distribution->halo_depth, local.hops);
    return local.hops;
}

static Expr *localise_read(Localising *localising, Rewriter *rewriter, Expr *read) {
    Symbol *field = read->symbol;
    int axis = local_axis(field);
    if (read->count == 0 || MAX(read->rules[axis][0], read->rules[axis][1]) > RULE_CONSTANT) {
        refuse(localising, "it may need any element of `%s`", field->name);
        return read;
    }
    Exprs operands = {read->operands, read->count};
    int hops = localise_subscripts(localising, rewriter, field, &operands);
    if (hops > 0 && field->kind != SYMBOL_ENTRIES)
        operand_of(localising->share, field)->role = ROLE_HALOED;
    return expr_rebuild(read, operands.items);
}

static Block localise_block(Localising *localising, Rewriter *rewriter, Block block);

static Expr *localise_expr(Rewriter *rewriter, Expr *expr) {
    Localising *localising = rewriter->data;
    if (expr->kind == EXPR_BLOCK) {
        Block body = localise_block(localising, rewriter, expr->body);
        return expr_block(body, rewrite_expr(rewriter, expr->operands[0]));
    }
    if (expr->kind == EXPR_FIND && has_local_rows(localising->distribution, expr->space)) {
        Exprs point = rewrite_exprs(rewriter, (Exprs){expr->operands, expr->count});
        Local row = local_row(localising, rewriter, expr->space, expr->operands[0]);
        point.items[0] = row.number ? row.number : point.items[0];
        return expr_rebuild(expr, point.items);
    }
    if (expr->kind != EXPR_READ)
        return NULL;
    if (local_axis(expr->symbol) >= 0)
        return localise_read(localising, rewriter, expr);
    if (!symbols_contain(localising->anchors, expr->symbol))
        return NULL;
    Expr *set = expr->symbol->range.to;
    Expr *local = expr_of(rewriter_symbol(rewriter, expr->symbol));
    CutAxis source = {set_dimension(localising->distribution, set), NULL, set};
    return expr_read(table_of(localising, ROLE_GLOBAL_TABLE, source, set->symbol), &local, NULL);
}

static void localise_index(Localising *localising, Rewriter *rewriter, Symbol *old) {
    Range *range = &rewriter_rebind(rewriter, old)->range;
    if (symbols_contain(localising->anchors, old)) {
        CutAxis set = {set_dimension(localising->distribution, range->to), NULL, range->to};
        range->to =
            expr_binary(OP_MIN, range->to, expr_of(stretch_of(localising->share, set, true)->to));
    } else if (range->space && has_local_rows(localising->distribution, range->space)) {
        int axis = fixed_axis(old);
        Local line = local_line(localising, rewriter, range->space, axis, old->range.line[axis]);
        range->line[axis] = line.number ? line.number : range->line[axis];
    }
}

// In one `forall` over a set, two ranks that write one element are a conflict, as two iterations
// are.
static bool is_assigned_once(const Localising *localising, const Symbol *cell) {
    const Work *work = localising->work;
    const Stmt *loop = work->statements.items[0];
    return only_combiner(&work->contents, cell) == OP_NONE && work->statements.count == 1 &&
           !loop->ordered && localising->anchors.count == 1 &&
           symbols_contain(loop->indices, localising->anchors.items[0]);
}

static void localise_write(Localising *localising, Rewriter *rewriter, const Stmt *old,
                           Stmt *write) {
    const Work *work = localising->work;
    Share *share = localising->share;
    Symbol *cell = old->cell;
    write->subscripts = old->subscripts;
    if (localise_subscripts(localising, rewriter, cell, &write->subscripts) == 0 ||
        operand_of(share, cell)->role >= ROLE_SCATTERED)
        return;
    if (is_accumulated(work, cell)) {
        *operand_of(share, cell) =
            (Operand){cell, cell, ROLE_SCATTERED, only_combiner(&work->contents, cell)};
    } else if (is_assigned_once(localising, cell)) {
        Symbol *marks = symbol_like(cell, SYMBOL_CELL);
        marks->name = "is_written";
        marks->type = TYPE_BOOL;
        operand_of(share, cell)->role = ROLE_ASSIGNED;
        PUSH(work->arena, share->operands, (Operand){marks, NULL, ROLE_MARKS});
    } else {
        refuse(localising, "the order of its writes to other ranks' elements of `%s` matters",
               cell->name);
    }
}

// Follows each write to the cell with one to its marks.
static void mark_writes(Arena *arena, Block *block, const Symbol *cell, Symbol *marks) {
    Block marked = {0};
    EACH (stmt, *block) {
        mark_writes(arena, &stmt->body, cell, marks);
        mark_writes(arena, &stmt->otherwise, cell, marks);
        PUSH(arena, marked, stmt);
        if (stmt->kind == STMT_WRITE && stmt->cell == cell)
            PUSH(arena, marked,
                 stmt_write(stmt->span, marks, stmt->subscripts.items, OP_NONE,
                            expr_bool(cell->program, true)));
    }
    *block = marked;
}

static Block localise_block(Localising *localising, Rewriter *rewriter, Block block) {
    Block result = {0};
    EACH (old, block) {
        EACH (index, old->indices)
            localise_index(localising, rewriter, index);
        Stmt *head = arena_copy(localising->work->arena, old, sizeof *old);
        head->body = head->otherwise = (Block){0};
        Stmt *stmt = rewrite_block(rewriter, (Block){&head, 1}).items[0];
        if (old->kind == STMT_WRITE && set_axis(old->cell) >= 0)
            localise_write(localising, rewriter, old, stmt);
        stmt->body = localise_block(localising, rewriter, old->body);
        stmt->otherwise = localise_block(localising, rewriter, old->otherwise);
        PUSH(localising->work->arena, result, stmt);
    }
    return result;
}

static Symbol *index_over_cut_set(const Localising *localising, const Stmt *loop) {
    EACH (index, loop->indices)
        if (whole_set(index) && set_dimension(localising->distribution, index->range.to) >= 0)
            return index;
    return NULL;
}

// Every write must lie in a loop over a set, whose iterations the ranks can share.
static void find_anchors(Localising *localising, Block block) {
    EACH (stmt, block) {
        Symbol *index = index_over_cut_set(localising, stmt);
        if (index && iterations_stand_alone(localising->work, stmt))
            symbols_add(&localising->anchors, index);
        else if (index)
            refuse(localising, "the loop over `%s` carries a value from one element to the next",
                   index->range.to->symbol->name);
        else if (stmt->kind == STMT_WRITE && symbols_contain(localising->work->cells, stmt->cell))
            refuse(localising, "it uses single elements of a set, outside a loop over all of them");
        if (!index) {
            find_anchors(localising, stmt->body);
            find_anchors(localising, stmt->otherwise);
        }
    }
}

static GHashTable *find_declared(const Work *work) {
    GHashTable *declared = arena_map(work->arena);
    EACH (stmt, work->contents.stmts) {
        if (stmt->kind == STMT_DECLARE && stmt->cell->rank == 0 && !stmt->value->has_block)
            g_hash_table_insert(declared, stmt->cell, stmt->value);
        if (stmt->kind == STMT_WRITE)
            g_hash_table_remove(declared, stmt->cell);
    }
    // A value is worked out again where it is used, so all that it reads must be as it was.
    EACH (stmt, work->contents.stmts) {
        if (stmt->kind != STMT_DECLARE || !g_hash_table_contains(declared, stmt->cell))
            continue;
        EACH (symbol, stmt->value->varying)
            if (symbol->kind == SYMBOL_CELL && !g_hash_table_contains(declared, symbol))
                g_hash_table_remove(declared, stmt->cell);
    }
    return declared;
}

static void check_results(Localising *localising) {
    const Work *work = localising->work;
    Symbols written = outer_cells(&work->contents);
    EACH (cell, written) {
        if (set_axis(cell) >= 0)
            continue;
        if (!is_accumulated(work, cell))
            refuse(localising, "all elements of a set write `%s`, and do not just accumulate",
                   cell->name);
        else
            add_combined(work, localising->share, cell);
    }
    if (localising->share->totals.count > MAX_TOTALS)
        refuse(localising, "one loop accumulates into more than %d scalars", MAX_TOTALS);
}

const char *share_mesh(Work *work, Share *share) {
    Localising localising = {work, share, work->program->distribution,
                             .declared = find_declared(work)};
    Rewriter rewriter = rewriter_new(work->program);
    rewriter.before = localise_expr;
    rewriter.data = &localising;
    find_anchors(&localising, work->statements);
    check_results(&localising);
    Block statements = localise_block(&localising, &rewriter, work->statements);
    Symbols cells = {0};
    EACH (cell, work->cells)
        symbols_add(&cells, cell);
    EACH_REF (operand, share->operands) {
        if (operand->role == ROLE_MARKS) {
            mark_writes(work->arena, &statements, operand[-1].field, operand->name);
            symbols_add(&cells, operand->name);
        }
    }
    *work = work_new(work->program, statements, cells);
    return localising.refusal;
}
