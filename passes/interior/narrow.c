#include "passes/interior/narrow.h"

// The formula that gives all of a layer, or NULL.
static Expr *formula_of(const Chain *chain, int layer) {
    EACH (group, chain->groups)
        EACH (write, group.writes)
            if (write.layer == layer && write.prior < 0)
                return write.value;
    return NULL;
}

// The layer that this one is a copy of in every step but the first, or itself.
static int source_of(const Chain *chain, int layer) {
    EACH (port, chain->ports)
        if (chain->counter && port.input == layer && port.output >= 0)
            return port.output;
    return layer;
}

// Holds the values of a layer, its walls included; NULL if it holds all that its type does.
static Expr *sample_of(const Chain *chain, int layer) {
    const Layer *source = &chain->layers.items[source_of(chain, layer)];
    Expr *sample =
        type_is_integer(source->type) ? formula_of(chain, source_of(chain, layer)) : NULL;
    if (!sample)
        return NULL;
    Expr *either = expr_of(symbol_new(sample->program, SYMBOL_VALUE, "either", TYPE_BOOL));
    for (int axis = 0; axis < chain->rank; axis++)
        for (int side = 0; side < 2; side++)
            if (source->ends[axis][side].fill)
                sample = expr_select(either, sample, source->ends[axis][side].fill);
    const TypeInfo *type = &type_info[source->type];
    return sample->least >= type->min / 2 && sample->most <= type->max / 2 ? sample : NULL;
}

bool narrow_reads(const Chain *chain, Group *group, Rewriter *rewriter) {
    Program *program = rewriter->program;
    bool narrows = false;
    group->reads.items =
        arena_copy(program->arena, group->reads.items, (size_t)group->reads.count * sizeof(Reach));
    EACH_REF (reach, group->reads) {
        Expr *sample = sample_of(chain, reach->layer);
        if (!sample)
            continue;
        Symbol *bounded = symbol_like(reach->symbol, SYMBOL_VALUE);
        bounded->range =
            (Range){expr_integer(program, sample->least), expr_integer(program, sample->most + 1)};
        rewriter_rename(rewriter, reach->symbol, bounded);
        reach->symbol = bounded;
        group->skips_first_step |= source_of(chain, reach->layer) != reach->layer;
        narrows = true;
    }
    return narrows;
}
