#include "targets/traffic/exchanges.h"

#include "ir/stream.h"
#include "targets/abi.h"
#include "targets/runtime/ranks/tiles.h"

typedef struct {
    const Machine *machine;
    const Share *share;
    Known known; // with the stretches of the present rank last
    stn_operand *operands;
    stn_room pieces;
    bool depends_on_data;
} Exchange;

Expr *known_value(const Known *known, Expr *expr) {
    Expr *value = expr_substitute(expr, known->symbols, known->values.items);
    return expr_is_constant(value) ? value : NULL;
}

static int64_t number(Exchange *exchange, Expr *expr) {
    Expr *value = known_value(&exchange->known, expr);
    exchange->depends_on_data |= !value;
    return value ? value->value.i : 0;
}

static stn_axis axis_of(Exchange *exchange, CutAxis axis) {
    const stn_binding *binding =
        axis.space ? &exchange->machine->context->bindings[axis.space->index] : NULL;
    return (stn_axis){axis.dimension, axis.space ? axis.space->index : -1,
                      binding ? binding->space.count : number(exchange, axis.extent)};
}

static void know(Arena *arena, Known *known, Symbol *symbol, Expr *value) {
    PUSH(arena, known->symbols, symbol);
    PUSH(arena, known->values, value);
}

static Exchange exchange_new(const Machine *machine, const Known *known, const Share *share) {
    Arena *arena = machine->program->arena;
    Exchange exchange = {machine, share,
                         .operands = NEW_ARRAY(arena, stn_operand, share->operands.count)};
    for (int i = 0; i < known->symbols.count; i++)
        know(arena, &exchange.known, known->symbols.items[i], known->values.items[i]);
    EACH (stretch, share->stretches) {
        know(arena, &exchange.known, stretch.from, expr_of(stretch.from));
        know(arena, &exchange.known, stretch.to, expr_of(stretch.to));
    }
    for (int i = 0; i < share->operands.count; i++) {
        const Symbol *field = share->operands.items[i].name;
        stn_operand *operand = &exchange.operands[i];
        operand->field = NEW(arena, stn_field, .type = abi_type(field->type), .rank = field->rank);
        for (int axis = 0; axis < field->rank; axis++)
            operand->axes[axis] = axis_of(&exchange, cut_axis(field, axis));
    }
    return exchange;
}

static void become_rank(Exchange *exchange, const stn_rank_grid *grid) {
    const Machine *machine = exchange->machine;
    const Share *share = exchange->share;
    Expr **bounds =
        exchange->known.values.items + exchange->known.values.count - 2 * share->stretches.count;
    EACH (stretch, share->stretches) {
        stn_axis axis = axis_of(exchange, stretch.axis);
        stn_interval own = stn_open_interval(machine->context, grid, &axis);
        *bounds++ = expr_integer(machine->program, own.from);
        *bounds++ = expr_integer(machine->program, own.to);
    }
    for (stn_operand *operand = exchange->operands;
         operand < exchange->operands + share->operands.count; operand++)
        for (int axis = 0; axis < operand->field->rank; axis++)
            operand->own.along[axis] =
                stn_own_interval(machine->context, grid, &operand->axes[axis]);
    exchange->pieces.bytes = 0;
}

// All pieces from one peer are one message.
static void count_pieces(const Exchange *exchange, int rank, int64_t times, Sent *sent) {
    const stn_piece *pieces = exchange->pieces.data;
    g_autoptr(GHashTable) peers = g_hash_table_new(NULL, NULL);
    for (const stn_piece *piece = pieces; piece < pieces + stn_piece_count(&exchange->pieces);
         piece++) {
        const stn_field *field = exchange->operands[piece->operand].field;
        if (piece->peer == rank)
            continue;
        sent[piece->peer].messages += times * g_hash_table_add(peers, &sent[piece->peer]);
        sent[piece->peer].bytes += times * stn_piece_bytes(piece, field->rank, field->type);
    }
}

static void add_need(Exchange *exchange, const stn_rank_grid *grid, const Need *need) {
    stn_context *context = exchange->machine->context;
    const stn_operand *operand = &exchange->operands[need->operand];
    stn_region box = {0};
    if (!number(exchange, need->condition))
        return;
    for (int axis = 0; axis < operand->field->rank; axis++) {
        stn_interval *along = &box.along[axis];
        *along =
            (stn_interval){number(exchange, need->from[axis]), number(exchange, need->to[axis])};
        if (need->in_rows[axis])
            *along =
                (stn_interval){stn_first_position(context, operand->axes[axis].space, along->from),
                               stn_first_position(context, operand->axes[axis].space, along->to)};
    }
    stn_add_pieces(context, grid, &exchange->pieces, need->operand, operand->axes,
                   operand->field->rank, &box);
}

bool count_needs(const Machine *machine, const Known *known, const Share *share, int64_t times,
                 Sent *sent) {
    Exchange exchange = exchange_new(machine, known, share);
    for (int rank = 0; rank < machine->ranks && !exchange.depends_on_data; rank++) {
        become_rank(&exchange, &machine->grids[rank]);
        EACH_REF (need, share->needs)
            add_need(&exchange, &machine->grids[rank], need);
        count_pieces(&exchange, rank, times, sent);
    }
    free(exchange.pieces.base);
    return !exchange.depends_on_data;
}

static stn_layer layer_of(Exchange *exchange, const Chain *chain, const Layer *layer) {
    stn_layer table = {abi_type(layer->type), layer->needs_margin, .extent = {1, 1, 1}};
    for (int axis = 0; axis < chain->rank; axis++) {
        int at = walker_axis(chain, axis);
        table.rules[at][0] = (uint8_t)layer->ends[axis][0].rule;
        table.rules[at][1] = (uint8_t)layer->ends[axis][1].rule;
        table.ghost_width[at] = (uint8_t)layer->ghost_width[axis];
        table.extent[at] = number(exchange, layer->extents[axis]);
    }
    return table;
}

static stn_group group_of(Arena *arena, const Chain *chain, const Group *group) {
    LIST(stn_reach) reads = {0};
    LIST(stn_result) writes = {0};
    EACH (reach, group->reads) {
        PUSH(arena, reads, (stn_reach){reach.layer});
        for (int axis = 0; axis < chain->rank; axis++) {
            LAST(reads).low[walker_axis(chain, axis)] = (int8_t)reach.low[axis];
            LAST(reads).high[walker_axis(chain, axis)] = (int8_t)reach.high[axis];
        }
    }
    EACH (write, group->writes)
        if (write.layer >= 0)
            PUSH(arena, writes, (stn_result){write.layer, write.prior});
    return (stn_group){NULL, NULL, reads.count, writes.count, reads.items, writes.items};
}

static stn_group probe_of(Arena *arena, const Probe *probe) {
    if (probe->result < 0)
        return (stn_group){.read_count = 1, .reads = NEW(arena, stn_reach, probe->layer)};
    return (stn_group){.write_count = 1,
                       .writes = NEW(arena, stn_result, probe->result, probe->layer)};
}

// As much of the walker's table as its plan needs.
static stn_chain chain_of(Exchange *exchange, const Chain *chain) {
    Arena *arena = exchange->machine->program->arena;
    LIST(stn_layer) layers = {0};
    LIST(stn_group) groups = {0};
    LIST(stn_port) ports = {0};
    EACH_REF (layer, chain->layers)
        PUSH(arena, layers, layer_of(exchange, chain, layer));
    for (int done = 0; done <= chain->groups.count; done++) {
        EACH_REF (probe, chain->probes)
            if (probe->groups_before == done)
                PUSH(arena, groups, probe_of(arena, probe));
        if (done < chain->groups.count)
            PUSH(arena, groups, group_of(arena, chain, &chain->groups.items[done]));
    }
    EACH (port, chain->ports) {
        PUSH(arena, ports,
             (stn_port){exchange->operands[ports.count].field, port.input, port.output});
        memcpy(LAST(ports).component, port.component, sizeof port.component);
    }
    stn_chain table = {chain->rank,  layers.count, groups.count, ports.count,
                       layers.items, groups.items, ports.items};
    for (int axis = 0; axis < chain->rank; axis++)
        table.periodic[walker_axis(chain, axis)] = chain->periodic[axis];
    return table;
}

bool count_block(const Machine *machine, const Known *known, const Action *tiled, int depth,
                 int64_t times, Sent *sent) {
    Exchange exchange = exchange_new(machine, known, tiled->share);
    stn_chain chain = chain_of(&exchange, tiled->chain);
    stn_box *held = NEW_ARRAY(machine->program->arena, stn_box, chain.port_count);
    stn_walk walk = {machine->context, {&chain}};
    stn_find_margins(&walk);
    for (int rank = 0; !exchange.depends_on_data && rank < machine->ranks; rank++) {
        const stn_rank_grid *grid = &machine->grids[rank];
        become_rank(&exchange, grid);
        stn_cover_blocks(machine->context, grid, exchange.operands, held, &walk.plan);
        if (stn_has_tiles(&walk.plan) &&
            stn_make_plan(machine->context, &walk.plan, depth) == STN_OK)
            stn_add_block_pieces(machine->context, grid, &walk.plan, exchange.operands,
                                 &exchange.pieces);
        count_pieces(&exchange, rank, times, sent);
    }
    free(exchange.pieces.base);
    return !exchange.depends_on_data;
}
