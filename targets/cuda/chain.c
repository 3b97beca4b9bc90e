#include "targets/cuda/chain.h"

#include "targets/c/c.h"
#include "targets/c/chain.h"
#include "targets/c/scalars.h"
#include "targets/cuda/stream.h"

// The points at which every group may run its body for the interior. An end that is NULL is open.
typedef struct {
    Expr *ends[2][MAX_CHAIN_RANK];
} Interior;

static void tighten(Interior *interior, int side, int axis, Expr *bound) {
    Expr **end = &interior->ends[side][axis];
    if (bound)
        *end = *end ? expr_binary(side ? OP_MIN : OP_MAX, *end, bound) : bound;
}

static void keep_rules_out(Interior *interior, const Chain *chain, const Group *group, int axis) {
    EACH (reach, group->reads) {
        const Layer *layer = &chain->layers.items[reach.layer];
        Expr *extent = layer->extents[axis];
        if (layer->ends[axis][0].rule != RULE_NONE)
            tighten(interior, 0, axis, expr_integer(extent->program, -reach.low[axis]));
        if (layer->ends[axis][1].rule != RULE_NONE)
            tighten(interior, 1, axis, expr_offset(extent, -reach.high[axis]));
    }
}

static Interior interior_of(const Chain *chain) {
    Interior interior = {0};
    EACH_REF (group, chain->groups) {
        int thin = thin_axis(group);
        for (int axis = 0; axis < chain->rank; axis++) {
            const Range *range = &group->indices.items[axis]->range;
            if (axis == thin)
                tighten(&interior, !expr_is_constant(range->from), axis,
                        expr_is_constant(range->from) ? range->to : range->from);
            if (thin >= 0 || chain->periodic[axis])
                continue;
            tighten(&interior, 0, axis, range->from);
            tighten(&interior, 1, axis, range->to);
            tighten(&interior, 0, axis, group_for_blocks(group)->from[axis]);
            tighten(&interior, 1, axis, group_for_blocks(group)->to[axis]);
            keep_rules_out(&interior, chain, group, axis);
        }
    }
    return interior;
}

// The largest or the least of the layers' extents.
static const char *extents_entry(Writer *host, const Chain *chain, Op choice) {
    const char *extents[MAX_CHAIN_RANK] = {0};
    for (int axis = 0; axis < chain->rank; axis++) {
        Expr *chosen = chain->layers.items[0].extents[axis];
        EACH (layer, chain->layers)
            chosen = expr_binary(choice, chosen, layer.extents[axis]);
        extents[axis] = print_scalar(host, chosen);
    }
    return by_axis(host, chain, extents, "1");
}

static void describe_stream(Writer *host, const Chain *chain) {
    const char *largest = extents_entry(host, chain, OP_MAX);
    const char *least = extents_entry(host, chain, OP_MIN);
    Interior interior = interior_of(chain);
    line(host, "stn_stream stream = {%d, %d, %d, %d, %s, %s, %s, {}, {}};", chain->rank,
         chain->groups.count, chain->stream->points, chain->stream->threads, largest, least,
         box_entry(host, chain, interior.ends[0], interior.ends[1]));
}

static int moved_bytes(const StreamPlan *plan) {
    int bytes = 0;
    EACH (ring, plan->rings)
        bytes += ring.is_needed && ring.port >= 0 ? type_info[ring.layer->type].bytes : 0;
    EACH (store, plan->stores)
        bytes += type_info[plan->rings.items[store.ring].layer->type].bytes;
    return bytes;
}

// The view of a port's layer in the given variable.
static const char *layer_view(Writer *host, const Chain *chain, const Port *port,
                              const char *field) {
    const char *offset = "0";
    for (int axis = 0; axis < port->field->rank - chain->rank; axis++)
        offset = text(host, "%s + %d * %s.stride[%d]", offset, port->component[axis], field, axis);
    return text(host, ", stn_layer_in<%s>(%s, %d, %s)", c_type(port->field->type), field,
                chain->rank, offset);
}

static const char *next_name(Writer *host, const Symbol *field) {
    return text(host, "%s_next", name_of(field));
}

static void print_one_launch(Writer *host, const Chain *chain, const StreamPlan *plan,
                             const char *kernel) {
    EACH (destination, plan->destinations) {
        const char *next = next_name(host, destination.field);
        line(host, "stn_field %s = %s;", next,
             destination.buffer ? text(host, "stn_field_share(&%s)", name_of(destination.buffer))
                                : name_of(destination.field));
        if (!destination.buffer)
            try_call(host, "stn_field_new(context, &%s, %s)", next,
                     home_of(host, destination.field));
    }
    GString *views = arena_string(host->arena);
    EACH (ring, plan->rings) {
        if (!ring.is_needed || ring.port < 0)
            continue;
        const Port *port = &chain->ports.items[ring.port];
        g_string_append(views, layer_view(host, chain, port, name_of(port->field)));
    }
    EACH (store, plan->stores) {
        const Port *port = &chain->ports.items[store.port];
        g_string_append(views, layer_view(host, chain, port, next_name(host, port->field)));
    }
    try_call(host, "stn_start(context, launch, %s, stream, captured%s)", kernel, views->str);
    EACH (destination, plan->destinations) {
        line(host, "stn_field_release(&%s);", name_of(destination.field));
        line(host, "%s = %s;", name_of(destination.field), next_name(host, destination.field));
    }
}

// The host works out the readings for all steps of a launch.
static void wind_clocks(Writer *host, const Chain *chain) {
    if (chain->clocks.count == 0)
        return;
    int mark = open_scope(host, "for (int step = 0; step < plan->depth; step++) ");
    line(host, "STN_LOCAL const int64_t %s = captured.first_step + step;", name_of(chain->counter));
    EACH (clock, chain->clocks)
        line(host, "STN_LOCAL const %s %s = captured.%s[step] = %s;", c_type(clock.carried->type),
             name_of(clock.carried), name_of(clock.carried), name_of(clock.result));
    EACH (clock, chain->clocks)
        line(host, "%s = %s;", name_of(clock.result), print_scalar(host, clock.next));
    close_scope(host, mark);
}

static void print_launches(Writer *host, const Action *action, const char *const *kernels) {
    const Chain *chain = action->chain;
    const char *steps = chain->steps ? print_scalar(host, chain->steps) : "1";
    int mark = open_scope(host, "while (captured.first_step < %s) ", steps);
    line(host, "stn_launch launch;");
    line(host, "const stn_stream_plan *plan = plans;");
    try_call(host, "stn_plan_launch(context, &stream, %s - captured.first_step, &plan, &launch)",
             steps);
    wind_clocks(host, chain);
    for (int i = 0; i < chain->stream->plans.count; i++) {
        int chosen = open_scope(host, "if (plan == &plans[%d]) ", i);
        print_one_launch(host, chain, &chain->stream->plans.items[i], kernels[i]);
        close_scope(host, chosen);
    }
    line(host, "captured.first_step += plan->depth;");
    if (action->reports_progress)
        try_call(host, "stn_progress(context, captured.first_step, %s)", steps);
    close_scope(host, mark);
}

// The kernel also tests each group's box and applies the layers' rules.
static Symbols stream_captures(Arena *arena, const Chain *chain) {
    Contents contents = chain_contents(arena, chain);
    for (int number = 0; number < chain->groups.count; number++) {
        EACH (formula, chain->stream->stencils[number].formulas)
            contents_add_expr(&contents, formula);
        EACH (index, chain->groups.items[number].indices) {
            contents_add_expr(&contents, index->range.from);
            contents_add_expr(&contents, index->range.to);
        }
    }
    return chain_captures(chain, &contents);
}

void print_stream(Writer *host, const Action *action) {
    const Chain *chain = action->chain;
    StreamText stream = {host->unit, chain, action->span, ++host->unit->functions};
    int mark = open_scope(host, "%s", "");
    add_argument(host, &stream.captures, "const stn_space *", "spaces", "context->device->spaces");
    add_captures(host, &stream.captures, stream_captures(host->arena, chain));
    define_captures(&stream);
    define_groups(&stream);
    const char **kernels = NEW_ARRAY(host->arena, const char *, chain->stream->plans.count);
    int table = open_scope(host, "const stn_stream_plan plans[] = ");
    for (int i = 0; i < chain->stream->plans.count; i++) {
        const StreamPlan *plan = &chain->stream->plans.items[i];
        kernels[i] = define_stream_kernel(&stream, plan);
        line(host, "{(const void *)%s, %d, %d, %d, %s},", kernels[i], plan->depth,
             plan_shared_bytes(plan), moved_bytes(plan), halo_entry(host, &plan->halo));
    }
    close_definition(host, table);
    describe_stream(host, chain);
    line(host, "stn_captures_%d captured = {};", stream.number);
    EACH (argument, stream.captures)
        line(host, "captured.%s = %s;", argument.name, argument.value);
    print_launches(host, action, kernels);
    close_scope(host, mark);
}
