// Counts what the schedule costs, for `stnc explain`.
#include "passes/passes.h"

typedef struct {
    Passes *passes;
    const Procedure *procedure;
    int traversals, temporaries;
    GHashTable *shared;   // variables whose buffer another also holds
    GHashTable *occupied; // variable -> the parameter in whose array it lies
} Tally;

static void cost_chain(Tally *tally, const Action *action) {
    const Chain *chain = action->chain;
    int bytes = 0;
    int flops = 0;
    EACH (port, chain->ports)
        bytes += type_info[port.field->type].bytes * ((port.input >= 0) + (port.output >= 0));
    EACH_REF (group, chain->groups) {
        Contents contents = group_contents(group);
        flops += count_flops(&contents);
    }
    remark(tally->passes->report, tally->procedure->kernel, action->span,
           chain->counter
               ? "%d bytes a point for each block of steps, %d flops a point for each step"
               : "%d bytes and %d flops a point",
           bytes, flops);
    tally->traversals++;
}

static void cost_nest(Tally *tally, const Action *action) {
    const Nest *nest = action->nest;
    if (nest->box.count == 0)
        return;
    remark(tally->passes->report, tally->procedure->kernel, action->span, "%s and %s a point%s",
           counted(tally->passes->arena, nest->bytes, "byte", "bytes"),
           counted(tally->passes->arena, nest->flops, "flop", "flops"),
           nest->has_inner_loops ? ", counting inner loops once" : "");
    tally->traversals++;
}

static gboolean has_value(gpointer key, gpointer value, gpointer wanted) {
    (void)key;
    return value == wanted;
}

static void new_buffer(Tally *tally, const Action *action) {
    Symbol *field = action->target;
    gpointer home = GINT_TO_POINTER(field->home);
    g_hash_table_remove(tally->occupied, field);
    if (home && !g_hash_table_find(tally->occupied, has_value, home)) {
        g_hash_table_insert(tally->occupied, field, home);
        return;
    }
    tally->temporaries++;
    remark(tally->passes->report, tally->procedure->kernel, action->span,
           "`%s` %s a full-size temporary", field->name,
           action->kind == ACTION_OWN ? "is copied to" : "needs");
}

// Follows the buffers through the text, once.
static void follow_buffer(Tally *tally, const Action *action) {
    Symbol *target = action->target;
    gpointer home = action->source ? g_hash_table_lookup(tally->occupied, action->source) : NULL;
    if (home)
        g_hash_table_insert(tally->occupied, target, home);
    if (action->kind == ACTION_SHARE ||
        (action->kind == ACTION_MOVE && g_hash_table_remove(tally->shared, action->source)))
        g_hash_table_add(tally->shared, target);
    if (action->kind == ACTION_MOVE || action->kind == ACTION_RELEASE)
        g_hash_table_remove(tally->occupied, action->kind == ACTION_MOVE ? action->source : target);
    if (action->kind == ACTION_ALLOCATE ||
        (action->kind == ACTION_OWN && g_hash_table_remove(tally->shared, target)))
        new_buffer(tally, action);
}

static void cost_actions(Tally *tally, Actions actions) {
    EACH (action, actions) {
        follow_buffer(tally, action);
        if (action->kind == ACTION_TILED)
            cost_chain(tally, action);
        if (action->kind == ACTION_NEST)
            cost_nest(tally, action);
        cost_actions(tally, action->body);
        cost_actions(tally, action->otherwise);
    }
}

void pass_cost(Passes *passes) {
    EACH (procedure, passes->loops->procedures) {
        Tally tally = {passes, procedure, .shared = arena_map(passes->arena),
                       .occupied = arena_map(passes->arena)};
        const Kernel *kernel = procedure->kernel;
        for (int i = 0; i < kernel->parameters.count; i++) {
            Symbol *symbol = kernel->parameters.items[i].symbol;
            if (kernel->parameters.items[i].intent == INTENT_IN)
                g_hash_table_add(tally.shared, symbol);
            else
                g_hash_table_insert(tally.occupied, symbol, GINT_TO_POINTER(i + 1));
        }
        cost_actions(&tally, procedure->body);
        remark(passes->report, kernel, (Span){0}, "in all, %s and %s",
               counted(passes->arena, tally.traversals, "pass", "passes"),
               tally.temporaries ? counted(passes->arena, tally.temporaries, "full-size temporary",
                                           "full-size temporaries")
                                 : "no full-size temporary");
    }
}
