// The printer's part for the loop IR.
#include "ir/print.h"

#include "ir/mesh.h"

static const char *show_layer(Printer *printer, const Chain *chain, int layer) {
    return layer < 0
               ? "-"
               : arena_printf(printer->arena, "%s#%d", chain->layers.items[layer].name, layer);
}

static void print_ghosts(Printer *printer, const Chain *chain, int number) {
    const Layer *layer = &chain->layers.items[number];
    for (int axis = 0; axis < chain->rank; axis++)
        if (layer->ends[axis][0].rule != RULE_NONE || layer->ends[axis][1].rule != RULE_NONE)
            print_line(printer, "ghosts of %s on axis %d: %d wide, (%s, %s)",
                       show_layer(printer, chain, number), axis, layer->ghost_width[axis],
                       rule_names[layer->ends[axis][0].rule],
                       rule_names[layer->ends[axis][1].rule]);
}

static void print_group(Printer *printer, const Chain *chain, const Group *group) {
    GString *head = arena_string(printer->arena);
    for (int axis = 0; axis < chain->rank; axis++)
        g_string_append_printf(head, " %s x%d,", show_range(printer, group->indices.items[axis]),
                               group->block[axis]);
    print_line(printer, "group%s lanes of %d bytes", head->str, group->lane_bytes);
    printer->depth++;
    EACH (read, group->reads) {
        g_string_truncate(head, 0);
        for (int axis = 0; axis < chain->rank; axis++)
            g_string_append_printf(head, " %d..=%d", read.low[axis], read.high[axis]);
        print_line(printer, "%s is %s at%s", show_symbol(read.symbol),
                   show_layer(printer, chain, read.layer), head->str);
    }
    EACH (write, group->writes) {
        const Total *total = write.layer < 0 ? &chain->totals.items[write.total] : NULL;
        if (total)
            print_line(printer, "%s %s= %s", show_symbol(total->cell),
                       op_info[total->combiner].name, show_expr(printer, write.value));
        else
            print_line(printer, "%s = %s, elsewhere %s", show_layer(printer, chain, write.layer),
                       show_expr(printer, write.value), show_layer(printer, chain, write.prior));
    }
    printer->depth--;
}

static void print_probe(Printer *printer, const Chain *chain, Probe *probe) {
    print_line(printer, "after %d groups, probe %s into %s at [%s]%s%s", probe->groups_before,
               show_layer(printer, chain, probe->layer), show_layer(printer, chain, probe->result),
               show_exprs(printer, (Exprs){probe->location, chain->rank}),
               probe->index ? " for " : "", probe->index ? show_range(printer, probe->index) : "");
    printer->depth++;
    print_block(printer, (Block){&probe->write, 1});
    printer->depth--;
}

static void print_chain(Printer *printer, const Chain *chain) {
    print_line(printer, "tiled%s%s", chain->counter ? " for " : "",
               chain->counter ? show_range(printer, chain->counter) : "");
    printer->depth++;
    EACH (port, chain->ports)
        print_line(printer, "%s gives %s and takes %s", show_symbol(port.field),
                   show_layer(printer, chain, port.input), show_layer(printer, chain, port.output));
    for (int layer = 0; layer < chain->layers.count; layer++)
        print_ghosts(printer, chain, layer);
    EACH (clock, chain->clocks)
        print_line(printer, "the clock %s becomes %s", show_symbol(clock.carried),
                   show_expr(printer, clock.next));
    EACH_REF (probe, chain->probes)
        print_probe(printer, chain, probe);
    EACH_REF (group, chain->groups) {
        print_group(printer, chain, group);
        if (group->interior) {
            print_line(printer, "or, away from the edges,");
            print_group(printer, chain, group->interior);
        }
    }
    printer->depth--;
}

static void print_nest(Printer *printer, const Nest *nest) {
    if (nest->counts[0])
        print_line(printer, "nest in chunks %s..%s of %s", show_symbol(nest->chunk[0]),
                   show_symbol(nest->chunk[1]), show_expr(printer, nest->counts[0]));
    else
        print_line(printer, "nest on one thread");
    printer->depth++;
    print_block(printer, nest->statements);
    printer->depth--;
}

static void print_share(Printer *printer, const Share *share) {
    EACH (stretch, share->stretches)
        print_line(printer, "this rank %s %s..%s of %s, along dimension %d",
                   stretch.is_span ? "runs" : "writes", show_symbol(stretch.from),
                   show_symbol(stretch.to), show_expr(printer, stretch.axis.extent),
                   stretch.axis.dimension);
    EACH (operand, share->operands)
        print_line(printer, "%s is %s", show_symbol(operand.name), role_names[operand.role]);
    EACH (need, share->needs) {
        const Symbol *field = share->operands.items[need.operand].name;
        const char *from = show_exprs(printer, (Exprs){need.from, field->rank});
        const char *to = show_exprs(printer, (Exprs){need.to, field->rank});
        print_line(printer, "it needs %s from [%s] to [%s] if %s", show_symbol(field), from, to,
                   show_expr(printer, need.condition));
    }
}

static void print_actions(Printer *printer, Actions actions);

static void print_action(Printer *printer, Action *action) {
    const char *target = action->target ? show_symbol(action->target) : "";
    const char *value = action->value ? show_expr(printer, action->value) : "";
    if (action->share)
        print_share(printer, action->share);
    switch (action->kind) {
    case ACTION_SET: print_line(printer, "%s = %s", target, value); break;
    case ACTION_ALLOCATE:
        print_line(printer, "allocate %s",
                   show_definitions(printer, (Symbols){&action->target, 1}));
        break;
    case ACTION_SHARE:
        print_line(printer, "%s shares %s", target, show_symbol(action->source));
        break;
    case ACTION_MOVE:
        print_line(printer, "%s takes %s", target, show_symbol(action->source));
        break;
    case ACTION_OWN: print_line(printer, "own %s", target); break;
    case ACTION_RELEASE: print_line(printer, "release %s", target); break;
    case ACTION_NEST: print_nest(printer, action->nest); break;
    case ACTION_TILED: print_chain(printer, action->chain); break;
    case ACTION_LOOP: print_line(printer, "loop %s", show_range(printer, action->target)); break;
    case ACTION_IF: print_line(printer, "if %s", value); break;
    case ACTION_BREAK: print_line(printer, "break"); break;
    case ACTION_CALL:
        print_line(printer, "(%s) = call %s(%s)",
                   show_exprs(printer, exprs_of(printer->arena, action->results)),
                   action->node->callee->name,
                   show_exprs(printer, exprs_of(printer->arena, action->arguments)));
        break;
    case ACTION_INSPECT:
        print_line(printer, "%s = inspect %s", show_symbol(action->results.items[0]),
                   table_text(printer->arena, action->results.items[0]->table));
        break;
    case ACTION_CHECK:
        print_line(printer, "check %s else \"%s\"", value,
                   show_message(printer, action->node->message));
        break;
    }
    print_actions(printer, action->body);
    if (action->otherwise.count > 0)
        print_line(printer, "else");
    print_actions(printer, action->otherwise);
}

static void print_actions(Printer *printer, Actions actions) {
    printer->depth++;
    EACH (action, actions)
        print_action(printer, action);
    printer->depth--;
}

void print_procedure(Printer *printer, const Procedure *procedure) {
    print_signature(printer, procedure->kernel);
    print_actions(printer, procedure->body);
    print_line(printer, "  return (%s)",
               show_exprs(printer, exprs_of(printer->arena, procedure->results)));
}
