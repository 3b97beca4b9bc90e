#include "targets/c/group.h"

#include "ir/linear.h"
#include "targets/c/scalars.h"
#include "targets/c/step.h"
#include "targets/c/vectors.h"
#include "targets/runtime/chain.h"

#include <stdlib.h>

G_STATIC_ASSERT((int)AXIS_LANE == (int)STN_LANE);

enum { MAX_SHIFT = 7 };

typedef struct {
    Lanes lanes; // first, so that `load` finds the rest
    const Chain *chain;
    const Group *group;
    GHashTable *rows; // a read with its last index set to 0 -> the name of the row's pointer
} Body;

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

// The read that stands for the whole row that a read is in.
static Expr *row_of(const Expr *read) {
    Expr *indices[MAX_RANK] = {0};
    for (int axis = 0; axis < read->symbol->rank; axis++)
        indices[axis] =
            axis == read->symbol->rank - 1 ? expr_integer(read->program, 0) : read->operands[axis];
    return expr_read(read->symbol, indices, NULL);
}

// The operands that computing a vector takes as values; for a lane test, its bound.
static Exprs vector_operands(const Group *group, Expr *expr) {
    Op op = OP_NONE;
    Expr *bound = NULL;
    if (as_lane_test(group, expr, &op, &bound))
        return (Exprs){arena_copy(expr->program->arena, &bound, sizeof(Expr *)), 1};
    return expr->kind == EXPR_READ ? (Exprs){0} : (Exprs){expr->operands, expr->count};
}

static const char *load(Lanes *lanes, const Expr *read) {
    if (read->kind != EXPR_READ)
        return NULL;
    const Body *body = (const Body *)lanes;
    Writer *writer = lanes->writer;
    int64_t offset = 0;
    constant_difference(read->operands[read->count - 1], expr_of(lanes->index), &offset);
    const Reach *reach = find_reach(body->group, read->symbol);
    bool in_ring = reach && body->chain->layers.items[reach->layer].needs_margin;
    const char *from =
        text(writer, "%s + %s", (const char *)g_hash_table_lookup(body->rows, row_of(read)),
             name_of(lanes->index));
    int bytes = type_info[read->type].bytes;
    if (in_ring && !lanes->is_edge && offset != 0 && labs(offset) <= MAX_SHIFT && bytes >= 4 &&
        bytes == lanes->bytes)
        return text(writer, "STN_LOAD_SHIFTED(%s, %s, %d)", stored_type(lanes, read->type), from,
                    (int)offset);
    if (offset != 0)
        from = text(writer, "%s %c %ld", from, offset < 0 ? '-' : '+', labs(offset));
    return vector_load(lanes, read->type, from, lanes->is_edge && !in_ring);
}

static const char *print_row(Body *body, const char *qualifier, Type type, int operand,
                             Expr *const *at) {
    Writer *writer = body->lanes.writer;
    int rank = body->chain->rank;
    const char *plane = rank > 1 ? print_scalar(writer, at[0]) : "0";
    const char *name = fresh_name(writer, "row");
    line(writer, "%s%s *const %s = stn_row(&views[operands[%d]], %s, %s);", qualifier, c_type(type),
         name, operand, plane, rank > 2 ? print_scalar(writer, at[1]) : "0");
    return name;
}

static void prepare_read(Body *body, const Expr *read) {
    Writer *writer = body->lanes.writer;
    Expr *row = row_of(read);
    if (g_hash_table_contains(body->rows, row))
        return;
    const Reach *reach = find_reach(body->group, read->symbol);
    const char *name = reach ? print_row(body, "const ", read->type,
                                         (int)(reach - body->group->reads.items), read->operands)
                             : fresh_name(writer, "row");
    if (!reach)
        line(writer, "const %s *const %s = &%s;", c_type(read->type), name,
             print_element(writer, read->symbol, row->operands));
    g_hash_table_insert(body->rows, row, (char *)name);
}

// Prints what the loop over the lanes needs but does not change: before all loops what is the same
// everywhere, and before the innermost what is the same along a row.
static void prepare(Body *body, Expr *expr, bool is_per_row, GHashTable *seen) {
    if (!g_hash_table_add(seen, expr))
        return;
    if (!varies_by_lane(body->group, expr)) {
        if (is_per_row || expr_is_closed(expr))
            print_scalar(body->lanes.writer, expr);
        return;
    }
    if (is_per_row && expr->kind == EXPR_READ && expr->count > 0)
        prepare_read(body, expr);
    Exprs operands = vector_operands(body->group, expr);
    EACH (operand, operands)
        prepare(body, operand, is_per_row, seen);
}

static void prepare_all(Body *body, Stores stores, bool is_per_row) {
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    EACH_REF (store, stores) {
        prepare(body, store->value, is_per_row, seen);
        if (store->total && !is_per_row) {
            store->row = fresh_name(body->lanes.writer, "partial");
            start_total(&body->lanes, store->total, store->row);
        } else if (!store->total && is_per_row) {
            store->row = print_row(body, "", store->value->type, store->operand, store->at);
        }
    }
}

// All loads come before all stores, since a result may take the place of an operand.
static void print_row_of_vectors(Body *body, Stores stores) {
    Writer *writer = body->lanes.writer;
    const char *index = name_of(LAST(body->group->indices));
    int mark =
        open_scope(writer, "for (int64_t %s = bounds.from[%d]; %s < bounds.to[%d]; %s += lanes) ",
                   index, STN_LANE, index, STN_LANE, index);
    if (body->lanes.is_edge)
        line(writer, "const int64_t count = stn_min(bounds.to[%d] - %s, lanes);", STN_LANE, index);
    EACH_REF (store, stores)
        store->vector = print_vector(&body->lanes, store->value);
    EACH (store, stores) {
        if (store.total)
            add_to_total(&body->lanes, store.total, store.row, store.vector);
        else
            print_vector_store(&body->lanes, text(writer, "%s + %s", store.row, index),
                               store.value->type, store.vector,
                               store.can_stream ? text(writer, "streams%d", store.operand) : NULL);
    }
    close_scope(writer, mark);
}

// Rows are outermost, so that the planes of a batch reuse each row while it is in the first cache.
static void print_loops(Body *body, Stores stores, const int *block, int axis) {
    if (axis < 0) {
        prepare_all(body, stores, true);
        print_row_of_vectors(body, stores);
        return;
    }
    const char *index = name_of(body->group->indices.items[axis]);
    int mark = open_scope(body->lanes.writer,
                          "for (int64_t %s = bounds.from[%d]; %s < bounds.to[%d]; %s += %d) ",
                          index, axis, index, axis, index, block[axis]);
    print_loops(body, stores, block, axis - 1);
    close_scope(body->lanes.writer, mark);
}

const char *define_group(Unit *unit, const Chain *chain, const Group *group, Symbols captures,
                         bool is_edge) {
    static const int one_row[MAX_CHAIN_RANK] = {1, 1, 1};
    Writer function = writer_new(unit);
    Writer *writer = &function;
    Body body = {{writer, LAST(group->indices), group->lane_bytes, is_edge, load},
                 chain,
                 group,
                 arena_map(unit->arena)};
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
    prepare_all(&body, stores, false);
    print_loops(&body, stores, block, chain->rank - 2);
    EACH (store, stores)
        if (store.total)
            finish_total(writer, store.total, store.row,
                         text(writer, "totals[%d]", (int)(store.total - chain->totals.items)));
    close_scope(writer, mark);
    writer_finish(writer);
    return name;
}
