#include "passes/ranks/shares.h"

#include "passes/independence.h"

// The first and the last rank's indices go on to here; STN_FAR in the runtime.
#define OPEN_END (INT64_C(1) << 60)

bool touches_cut(const Work *work) {
    Symbols fields = contents_reads(&work->contents);
    EACH (cell, work->cells)
        symbols_add(&fields, cell);
    EACH (field, fields)
        if (field_is_cut(field))
            return true;
    return is_on_mesh(work);
}

Operand *operand_of(Share *share, Symbol *field) {
    EACH_REF (operand, share->operands)
        if (operand->name == field)
            return operand;
    PUSH(field->program->arena, share->operands, (Operand){field, field});
    return &LAST(share->operands);
}

static Symbol *bound_new(Program *program, const char *name) {
    Symbol *bound = symbol_new(program, SYMBOL_VALUE, name, TYPE_I64);
    bound->range = (Range){expr_integer(program, -OPEN_END), expr_integer(program, OPEN_END + 1)};
    return bound;
}

Stretch *stretch_of(Share *share, CutAxis axis, bool is_span) {
    Program *program = axis.extent->program;
    EACH_REF (stretch, share->stretches)
        if (same_axis(stretch->axis, axis) && stretch->is_span == is_span)
            return stretch;
    PUSH(program->arena, share->stretches,
         (Stretch){axis, is_span, bound_new(program, "own_from"), bound_new(program, "own_to")});
    return &LAST(share->stretches);
}

void add_combined(const Work *work, Share *share, Symbol *cell) {
    Op combiner = only_combiner(&work->contents, cell);
    if (cell->rank == 0)
        PUSH(work->arena, share->totals, (Total){cell, combiner});
    else
        *operand_of(share, cell) = (Operand){cell, cell, ROLE_PARTIAL, combiner};
}
