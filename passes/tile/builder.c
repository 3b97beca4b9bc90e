#include "passes/tile/builder.h"

#include "ir/linear.h"
#include "passes/ranks/chains.h"
#include "passes/stream/stream.h"

enum { MAX_COMPONENTS = 64 };

Builder builder_new(const Passes *passes, int rank) {
    Program *program = passes->program;
    return (Builder){program, NEW(program->arena, Chain, .rank = rank),
                     .scalars = rewriter_new(program), .for_device = passes->for_device};
}

void refuse(Builder *builder, Span span, const char *format, ...) {
    if (builder->refusal)
        return;
    va_list arguments;
    va_start(arguments, format);
    builder->refusal = arena_vprintf(builder->program->arena, format, arguments);
    builder->refused_at = span;
    va_end(arguments);
}

Components *components_of(Builder *builder, Symbol *field) {
    EACH (known, builder->fields)
        if (known->field == field)
            return known;
    int64_t count = field->kind == SYMBOL_VALUE && field->rank >= builder->chain->rank;
    for (int axis = 0; axis < field->rank - builder->chain->rank && count <= MAX_COMPONENTS; axis++)
        count *= expr_is_constant(field->extents[axis]) ? field->extents[axis]->value.i : 0;
    if (count == 0 || count > MAX_COMPONENTS)
        return NULL;
    Arena *arena = builder->program->arena;
    Components *components =
        NEW(arena, Components, field, NEW_ARRAY(arena, int, count), (int)count);
    for (int i = 0; i < count; i++)
        components->layers[i] = -1;
    PUSH(arena, builder->fields, components);
    return components;
}

int component_at(const Symbol *field, Expr *const *indices, int rank) {
    int64_t number = 0;
    for (int axis = 0; axis < field->rank - rank; axis++) {
        if (!expr_is_constant(indices[axis]) ||
            !expr_equals(expr_inside(indices[axis], field->extents[axis]), true))
            return -1;
        number = number * field->extents[axis]->value.i + indices[axis]->value.i;
    }
    return (int)number;
}

bool changes_by_step(const Builder *builder, Expr *expr) {
    return depends_on_step(builder, expr) || expr->reads_field || !expr_is_closed(expr);
}

bool is_produced(const Builder *builder, const Symbol *field) {
    EACH (known, builder->fields)
        if (known->field == field)
            return known->is_produced;
    return false;
}

bool reads_the_chain(const Builder *builder, Expr *expr) {
    Contents contents = expr_contents(expr);
    EACH (part, contents.exprs)
        if (part->kind == EXPR_READ && is_produced(builder, part->symbol))
            return true;
    return false;
}

bool depends_on_step(const Builder *builder, Expr *expr) {
    Contents contents = expr_contents(expr);
    EACH (part, contents.exprs)
        if (part->kind == EXPR_READ && tells_step(builder->chain, part->symbol))
            return true;
    return false;
}

int new_layer(Builder *builder, const Symbol *field) {
    Chain *chain = builder->chain;
    Layer layer = {field->name, field->type};
    for (int axis = 0; axis < chain->rank; axis++)
        layer.extents[axis] = field->extents[field->rank - chain->rank + axis];
    PUSH(builder->program->arena, chain->layers, layer);
    return chain->layers.count - 1;
}

int layer_of(Builder *builder, Components *components, int component) {
    if (components->layers[component] < 0)
        components->layers[component] = new_layer(builder, components->field);
    return components->layers[component];
}

void want_ghosts(Builder *builder, Span span, int number, int axis, const End ends[2], int width) {
    Layer *layer = &builder->chain->layers.items[number];
    for (int side = 0; side < 2; side++) {
        End *end = &layer->ends[axis][side];
        if (ends[side].rule == RULE_NONE)
            continue;
        if (end->rule != RULE_NONE &&
            (end->rule != ends[side].rule || end->fill != ends[side].fill))
            refuse(builder, span, "`%s` is read under two different rules", layer->name);
        *end = ends[side];
        layer->ghost_width[axis] = MAX(layer->ghost_width[axis], width);
        layer->needs_margin = true;
    }
}

static void add_port(Builder *builder, Symbol *field, int component, int input, int output) {
    Port port = {field, .input = input, .output = input == output ? -1 : output};
    for (int axis = field->rank - builder->chain->rank - 1; axis >= 0; axis--) {
        port.component[axis] = (int)(component % field->extents[axis]->value.i);
        component /= (int)field->extents[axis]->value.i;
    }
    if (port.input >= 0 || port.output >= 0)
        PUSH(builder->program->arena, builder->chain->ports, port);
}

void add_output(Builder *builder, Symbol *result, Symbol *value, Symbol *prior, Symbol *input) {
    Components *stored = components_of(builder, value);
    Components *given = input ? components_of(builder, input) : NULL;
    for (int i = 0; i < stored->count; i++) {
        int output = layer_of(builder, stored, i);
        add_port(builder, result, i, given ? layer_of(builder, given, i) : -1, output);
    }
    if (given)
        given->is_produced = true; // it now comes from the result's buffer
    PUSH(builder->program->arena, builder->chain->handovers, (Handover){result, prior});
}

// A layer that the next step reads under another name needs that name's ghost cells.
static void share_ghosts_across_steps(Builder *builder, Span span) {
    Chain *chain = builder->chain;
    for (int round = 0; round < chain->ports.count; round++) {
        EACH (port, chain->ports) {
            if (port.input < 0 || port.output < 0)
                continue;
            Layer next = chain->layers.items[port.input];
            chain->layers.items[port.output].needs_margin |= next.needs_margin;
            for (int axis = 0; axis < chain->rank; axis++)
                want_ghosts(builder, span, port.output, axis, next.ends[axis],
                            next.ghost_width[axis]);
        }
    }
}

static bool has_rule(const Layer *layer, int axis, bool periodic) {
    for (int side = 0; side < 2; side++) {
        Rule rule = layer->ends[axis][side].rule;
        if (rule != RULE_NONE && (rule == RULE_PERIODIC) == periodic)
            return true;
    }
    return false;
}

static bool uses_position(const Group *group, int axis) {
    const Symbol *index = group->indices.items[axis];
    Contents contents = group_contents(group);
    EACH (expr, contents.exprs) {
        bool reads_layer = expr->kind == EXPR_READ && find_reach(group, expr->symbol);
        int64_t offset = 0;
        if (reads_layer || constant_difference(expr, expr_of((Symbol *)index), &offset))
            continue;
        for (int i = 0; i < expr->count; i++)
            if (constant_difference(expr->operands[i], expr_of((Symbol *)index), &offset))
                return true;
    }
    EACH (write, group->writes)
        if (constant_difference(write.value, expr_of((Symbol *)index), &(int64_t){0}))
            return true;
    return false;
}

// Along a periodic axis a tile computes on past the end, as if the grid repeated.
static void check_periodic_axis(Builder *builder, Span span, int axis) {
    Chain *chain = builder->chain;
    Expr *extent = chain->layers.items[0].extents[axis];
    EACH (probe, chain->probes)
        if (probe.result >= 0)
            refuse(builder, probe.span, "axis %d is periodic, and this is a point source", axis);
    EACH_REF (layer, chain->layers)
        if (has_rule(layer, axis, false) || !same_extent(layer->extents[axis], extent))
            refuse(builder, span, "axis %d is periodic, but `%s` has another rule or extent there",
                   axis, layer->name);
    EACH_REF (group, chain->groups) {
        const Range *range = &group->indices.items[axis]->range;
        if (!expr_equals(range->from, 0) || !same_extent(range->to, extent) ||
            uses_position(group, axis))
            refuse(builder, group->span,
                   "axis %d is periodic, but this stage depends on the place along it", axis);
    }
}

static void check_rules(Builder *builder, Span span) {
    Chain *chain = builder->chain;
    for (int axis = 0; axis < chain->rank; axis++) {
        EACH_REF (layer, chain->layers)
            if (has_rule(layer, axis, true) && has_rule(layer, axis, false))
                refuse(builder, span, "`%s` is periodic at only one end", layer->name);
        EACH (group, chain->groups)
            EACH (write, group.writes)
                chain->periodic[axis] |=
                    write.layer >= 0 && has_rule(&chain->layers.items[write.layer], axis, true);
        EACH (probe, chain->probes)
            chain->periodic[axis] |=
                probe.result >= 0 && has_rule(&chain->layers.items[probe.result], axis, true);
        if (chain->periodic[axis])
            check_periodic_axis(builder, span, axis);
    }
}

static void plan_for_device(Builder *builder, Span span) {
    Chain *chain = builder->chain;
    if (chain->probes.count > 0)
        refuse(builder, chain->probes.items[0].span,
               "on a GPU, sources and receivers run between the steps");
    else if (chain->rank == 1 || chain->totals.count > 0)
        refuse(builder, span, "on a GPU, a thread takes each point of a line or of a reduction");
    else if (!(chain->stream = plan_stream(builder->program->arena, chain)))
        refuse(builder, span, "it reaches too far for the registers of a GPU");
}

Chain *finish_chain(Builder *builder, Span span) {
    EACH (components, builder->fields)
        for (int i = 0; !components->is_produced && i < components->count; i++)
            add_port(builder, components->field, i, components->layers[i], -1);
    if (builder->chain->counter)
        share_ghosts_across_steps(builder, span);
    if (!builder->refusal)
        check_rules(builder, span);
    const char *objection =
        !builder->refusal && builder->program->distribution
            ? chain_objection(builder->program, builder->chain, builder->for_device)
            : NULL;
    if (objection)
        refuse(builder, span, "%s", objection);
    if (!builder->refusal && builder->for_device)
        plan_for_device(builder, span);
    return builder->refusal ? NULL : builder->chain;
}
