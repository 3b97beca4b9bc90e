#include "targets/c/group.h"

#include "targets/c/scalars.h"
#include "targets/c/step.h"
#include "targets/c/vectors.h"
#include "targets/runtime/chain.h"

G_STATIC_ASSERT((int)AXIS_LANE == (int)STN_LANE);

// One formula at one row of a block.
typedef struct {
    Expr *value;
    Expr *at[MAX_CHAIN_RANK];
    int operand;
    bool can_stream;
    const Total *total;       // that it adds to, or NULL
    const char *row, *vector; // `row` is then a vector of partial totals
} Store;

typedef LIST(Store) Stores;

const char *lane_count(Writer *writer, const Group *group) {
    return group->lane_bytes ? text(writer, "STN_VECTOR_BYTES / %d", group->lane_bytes) : "1";
}

// The copies of the formulas are one graph, in which the rows' common loads stand once.
static Stores block_stores(Arena *arena, const Chain *chain, const Group *group, const int *block) {
    Stores stores = {0};
    int rank = group->indices.count;
    int rows = rank == 3 ? block[1] : 1;
    for (int copy = 0; copy < (rank > 1 ? block[0] : 1) * rows; copy++) {
        Store store = {.operand = group->reads.count};
        for (int axis = 0; axis < rank; axis++)
            store.at[axis] =
                expr_offset(expr_of(group->indices.items[axis]), axis == rank - 1 ? 0
                                                                 : axis == 0      ? copy / rows
                                                                                  : copy % rows);
        Rewriter rewriter = rewriter_new(LAST(group->indices)->program);
        for (int axis = 0; axis < rank; axis++)
            rewriter_replace(&rewriter, expr_of(group->indices.items[axis]), store.at[axis]);
        EACH (write, group->writes) {
            store.value = rewrite_expr(&rewriter, write.value);
            store.can_stream = write.can_stream;
            store.total = write.layer < 0 ? &chain->totals.items[write.total] : NULL;
            PUSH(arena, stores, store);
            store.operand++;
        }
    }
    return stores;
}

static const char *print_row(Lanes *lanes, const char *qualifier, Type type, int operand,
                             Expr *const *at) {
    Writer *writer = lanes->writer;
    int rank = lanes->chain->rank;
    const char *plane = rank > 1 ? print_scalar(writer, at[0]) : "0";
    const char *name = fresh_name(writer, "row");
    line(writer, "%s%s *const %s = stn_row(&views[operands[%d]], %s, %s);", qualifier, c_type(type),
         name, operand, plane, rank > 2 ? print_scalar(writer, at[1]) : "0");
    return name;
}

static void prepare_read(Lanes *lanes, const Expr *read) {
    Writer *writer = lanes->writer;
    Expr *row = row_of(read);
    if (g_hash_table_contains(lanes->rows, row))
        return;
    const Reach *reach = find_reach(lanes->group, read->symbol);
    const char *name = reach ? print_row(lanes, "const ", read->type,
                                         (int)(reach - lanes->group->reads.items), read->operands)
                             : fresh_name(writer, "row");
    if (!reach)
        line(writer, "const %s *const %s = &%s;", c_type(read->type), name,
             print_element(writer, read->symbol, row->operands));
    g_hash_table_insert(lanes->rows, row, (char *)name);
}

// Prints what the loop over the lanes needs but does not change: before all loops what is the same
// everywhere, and before the innermost what is the same along a row.
static void prepare(Lanes *lanes, Expr *expr, bool is_per_row, GHashTable *seen) {
    if (!g_hash_table_add(seen, expr))
        return;
    if (!varies_by_lane(lanes->group, expr)) {
        if (is_per_row || expr_is_closed(expr))
            print_scalar(lanes->writer, expr);
        return;
    }
    if (is_per_row && expr->kind == EXPR_READ && expr->count > 0)
        prepare_read(lanes, expr);
    Exprs operands = vector_operands(lanes->group, expr);
    EACH (operand, operands)
        prepare(lanes, operand, is_per_row, seen);
}

static void prepare_all(Lanes *lanes, Stores stores, bool is_per_row) {
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    EACH_REF (store, stores) {
        prepare(lanes, store->value, is_per_row, seen);
        if (store->total && !is_per_row)
            store->row = start_total(lanes, store->total);
        else if (!store->total && is_per_row)
            store->row = print_row(lanes, "", store->value->type, store->operand, store->at);
    }
}

// All loads come before all stores, since a result may take the place of an operand.
static void print_lane_loop(Lanes *lanes, Stores stores) {
    Writer *writer = lanes->writer;
    const char *index = name_of(LAST(lanes->group->indices));
    int mark =
        open_scope(writer, "for (int64_t %s = bounds.from[%d]; %s < bounds.to[%d]; %s += lanes) ",
                   index, STN_LANE, index, STN_LANE, index);
    if (lanes->is_edge)
        line(writer, "const int64_t count = stn_min(bounds.to[%d] - %s, lanes);", STN_LANE, index);
    EACH_REF (store, stores)
        store->vector = print_vector(lanes, store->value);
    EACH (store, stores) {
        if (store.total)
            add_to_total(lanes, store.total, store.row, store.vector);
        else
            print_vector_store(lanes, store.row, store.value->type, store.vector,
                               store.can_stream ? text(writer, "streams%d", store.operand) : NULL);
    }
    close_scope(writer, mark);
}

// Rows are outermost, so that the planes of a batch reuse each row while it is in the first cache.
static void print_loops(Lanes *lanes, Stores stores, const int *block, int axis) {
    if (axis < 0) {
        prepare_all(lanes, stores, true);
        print_lane_loop(lanes, stores);
        return;
    }
    const char *index = name_of(lanes->group->indices.items[axis]);
    int mark = open_scope(lanes->writer,
                          "for (int64_t %s = bounds.from[%d]; %s < bounds.to[%d]; %s += %d) ",
                          index, axis, index, axis, index, block[axis]);
    print_loops(lanes, stores, block, axis - 1);
    close_scope(lanes->writer, mark);
}

const char *define_group(Unit *unit, const Chain *chain, const Group *group, Symbols captures,
                         bool is_edge) {
    static const int one_row[MAX_CHAIN_RANK] = {1, 1, 1};
    Writer function = writer_new(unit);
    Writer *writer = &function;
    Lanes lanes = {writer, chain, group, is_edge, arena_map(unit->arena), arena_map(unit->arena)};
    const int *block = is_edge ? one_row : group->block;
    const char *name = text(writer, "stn_%s_%d", is_edge ? "edges" : "blocks", ++unit->functions);
    cite(writer, group->span);
    int mark = open_scope(writer, "STN_GROUP_BODY(%s) ", name);
    line(writer, "STN_VECTOR_TYPES(%s);", lane_count(writer, group));
    unpack_step(writer, chain, captures);
    line(writer, "const stn_box bounds = *box;");
    for (int i = 0, operand = group->reads.count; i < group->writes.count; i++, operand++)
        if (group->writes.items[i].can_stream && !is_edge)
            line(writer, "STN_LOCAL const bool streams%d = views[operands[%d]].streams;", operand,
                 operand);
    Stores stores = block_stores(unit->arena, chain, group, block);
    prepare_all(&lanes, stores, false);
    print_loops(&lanes, stores, block, chain->rank - 2);
    EACH (store, stores)
        if (store.total)
            finish_total(&lanes, store.total, store.row);
    close_scope(writer, mark);
    writer_finish(writer);
    return name;
}
