#include "targets/c/chain.h"

#include "targets/c/captures.h"
#include "targets/c/group.h"
#include "targets/c/probe.h"
#include "targets/c/scalars.h"
#include "targets/c/step.h"
#include "targets/c/totals.h"
#include "targets/runtime/chain.h"

// What a division or a call of libm costs, in other vector operations.
enum { DIVISION_COST = 8, FUNCTION_COST = 200 };

const char *by_axis(Writer *writer, const Chain *chain, const char *const *items,
                    const char *absent) {
    const char *all[STN_AXES] = {absent, absent, absent};
    for (int axis = 0; axis < chain->rank; axis++)
        all[walker_axis(chain, axis)] = items[axis];
    return text(writer, "{%s, %s, %s}", all[0], all[1], all[2]);
}

static const char *numbers_by_axis(Writer *writer, const Chain *chain, const int *numbers) {
    const char *items[MAX_CHAIN_RANK] = {0};
    g_assert(chain->rank <= MAX_CHAIN_RANK);
    for (int axis = 0; axis < chain->rank; axis++)
        items[axis] = text(writer, "%d", numbers[axis]);
    return by_axis(writer, chain, items, "0");
}

static const char *fill_entry(Writer *writer, End end) {
    return end.fill ? scalar_initialiser(writer, end.fill->type, print_scalar(writer, end.fill))
                    : "{0}";
}

static const char *layer_entry(Writer *writer, const Chain *chain, const Layer *layer) {
    static const char *const rules[RULE_COUNT] = {"STN_NO_RULE", "STN_CONSTANT", "STN_PERIODIC",
                                                  "STN_CLAMP",   "STN_MIRROR",   "STN_SYMMETRIC"};
    const char *ends[MAX_CHAIN_RANK] = {0};
    const char *extents[MAX_CHAIN_RANK] = {0};
    const char *fills[MAX_CHAIN_RANK] = {0};
    for (int axis = 0; axis < chain->rank; axis++) {
        const End *end = layer->ends[axis];
        const char *low = fill_entry(writer, end[0]);
        ends[axis] = text(writer, "{%s, %s}", rules[end[0].rule], rules[end[1].rule]);
        fills[axis] = text(writer, "{%s, %s}", low, fill_entry(writer, end[1]));
        extents[axis] = print_scalar(writer, layer->extents[axis]);
    }
    return text(writer, "{%s, %s, %s, %s, %s, %s}", type_constant(layer->type),
                layer->needs_margin ? "true" : "false", by_axis(writer, chain, ends, "{0, 0}"),
                numbers_by_axis(writer, chain, layer->ghost_width),
                by_axis(writer, chain, extents, "1"), by_axis(writer, chain, fills, "{{0}, {0}}"));
}

static int group_cost(const Group *group) {
    Contents contents = group_contents(group);
    int cost = group->writes.count;
    EACH (expr, contents.exprs) {
        if (!varies_by_lane(group, expr) || (expr->type == TYPE_I64 && !expr->reads_field))
            continue;
        bool is_function =
            expr->kind == EXPR_OP && op_info[expr->op].typing == TYPING_FLOAT && expr->op != OP_FMA;
        cost += expr_is_op(expr, OP_DIV) || expr_is_op(expr, OP_SQRT) ? DIVISION_COST
                : is_function                                         ? FUNCTION_COST
                                                                      : 1;
    }
    return cost;
}

const char *box_entry(Writer *writer, const Chain *chain, Expr *const *from, Expr *const *to) {
    const char *low[MAX_CHAIN_RANK] = {0};
    const char *high[MAX_CHAIN_RANK] = {0};
    for (int axis = 0; axis < chain->rank; axis++) {
        low[axis] = from[axis] ? print_scalar(writer, from[axis]) : "-STN_FAR";
        high[axis] = to[axis] ? print_scalar(writer, to[axis]) : "STN_FAR";
    }
    return text(writer, "{%s, %s}", by_axis(writer, chain, low, "0"),
                by_axis(writer, chain, high, "1"));
}

static const char *group_entry(Writer *writer, const Chain *chain, const Group *group,
                               Symbols captures) {
    const char *reads = "";
    const char *writes = "";
    EACH (reach, group->reads)
        reads = text(writer, "%s{%d, %s, %s}, ", reads, reach.layer,
                     numbers_by_axis(writer, chain, reach.low),
                     numbers_by_axis(writer, chain, reach.high));
    const Group *fast = group_for_blocks(group);
    EACH (write, fast->writes)
        writes =
            text(writer, "%s{%d, %d, %d}, ", writes, write.layer, write.prior, write.can_stream);
    const char *table = fresh_name(writer, "group");
    if (*reads)
        line(writer, "static const stn_reach %s_reads[] = {%s};", table, reads);
    line(writer, "static const stn_result %s_writes[] = {%s};", table, writes);
    Expr *from[MAX_CHAIN_RANK] = {0};
    Expr *to[MAX_CHAIN_RANK] = {0};
    for (int axis = 0; axis < chain->rank; axis++) {
        from[axis] = group->indices.items[axis]->range.from;
        to[axis] = group->indices.items[axis]->range.to;
    }
    const char *boxes = box_entry(writer, chain, from, to);
    boxes = text(writer, "%s, %s", boxes, box_entry(writer, chain, fast->from, fast->to));
    const char *blocks = define_group(writer->unit, chain, fast, captures, false);
    const char *edges = define_group(writer->unit, chain, group, captures, true);
    return text(
        writer, "{%s, %s, %d, %d, %s, %s_writes, %s, {%d, %d}, %d, %s, %d, %s, NULL}", blocks,
        edges, group->reads.count, group_is_reduction(group) ? 0 : group->writes.count,
        *reads ? text(writer, "%s_reads", table) : "NULL", table, lane_count(writer, fast),
        chain->rank > 1 ? fast->block[0] : 1, chain->rank > 2 ? fast->block[1] : 1,
        group_cost(fast), group->is_exact ? "true" : "false", fast->skips_first_step, boxes);
}

static const char *port_entry(Writer *writer, const Chain *chain, const Port *port) {
    const char *component = port->field->rank == chain->rank ? "0" : "";
    for (int axis = 0; axis < port->field->rank - chain->rank; axis++)
        component = text(writer, "%s%d, ", component, port->component[axis]);
    return text(writer, "{&%s, %d, %d, {%s}}", name_of(port->field), port->input, port->output,
                component);
}

Symbols chain_captures(const Chain *chain, Contents *contents) {
    Symbols own = {0};
    Symbols logs = {0};
    EACH (group, chain->groups)
        EACH (reach, group.reads)
            symbols_add(&own, reach.symbol);
    EACH (handover, chain->handovers)
        if (handover.log)
            symbols_add(&logs, handover.log);
    Symbols captures = find_captures(contents, logs);
    for (int i = captures.count - 1; i >= 0; i--)
        if (tells_step(chain, captures.items[i]) || symbols_contain(own, captures.items[i]))
            REMOVE_AT(captures, i);
    return captures;
}

typedef LIST(const char *) Entries;

static void print_table(Writer *writer, const char *declaration, Entries entries) {
    line(writer, "const %s[] = {", declaration);
    EACH (entry, entries)
        line(writer, "    %s,", entry);
    line(writer, "};");
}

void print_chain(Writer *caller, const Action *action) {
    const Chain *chain = action->chain;
    Contents contents = chain_contents(caller->arena, chain);
    Symbols captures = chain_captures(chain, &contents);
    Entries layers = {0};
    Entries groups = {0};
    Entries ports = {0};
    int mark = open_scope(caller, "%s", "");
    EACH_REF (layer, chain->layers)
        PUSH(caller->arena, layers, layer_entry(caller, chain, layer));
    for (int done = 0; done <= chain->groups.count; done++) {
        EACH_REF (probe, chain->probes)
            if (probe->groups_before == done)
                PUSH(caller->arena, groups, probe_entry(caller, chain, probe, captures));
        if (done < chain->groups.count)
            PUSH(caller->arena, groups,
                 group_entry(caller, chain, &chain->groups.items[done], captures));
    }
    EACH_REF (port, chain->ports)
        PUSH(caller->arena, ports, port_entry(caller, chain, port));
    print_table(caller, "stn_layer layers", layers);
    print_table(caller, "stn_group groups", groups);
    print_table(caller, "stn_port ports", ports);
    const char *clocks = start_clocks(caller, chain, captures);
    int periodic[MAX_CHAIN_RANK] = {chain->periodic[0], chain->periodic[1], chain->periodic[2]};
    line(caller,
         "const stn_chain chain = {%d, %d, %d, %d, layers, groups, ports, %s, %d, %d, %s, %s, %s};",
         chain->rank, layers.count, groups.count, ports.count,
         numbers_by_axis(caller, chain, periodic), chain->uses_threads, action->reports_progress,
         clocks, capture_list(caller, captures, clocks), totals_entry(caller, chain->totals));
    Symbols totals = {0};
    EACH (total, chain->totals)
        symbols_add(&totals, total.cell);
    const char *values = pack_scalars(caller, totals);
    try_call(caller, "%s, &chain, %s, %s)",
             action->share ? "stn_run_chain_of_rank(context, &share" : "stn_run_chain(context",
             chain->steps ? print_scalar(caller, chain->steps) : "1", values);
    unpack_scalars(caller, totals, false);
    read_clocks(caller, chain);
    close_scope(caller, mark);
}
