#include "ir/ranks.h"

const char *const role_names[ROLE_COUNT] = {"held",   "fetched",      "copied",      "partial",
                                            "logged", "haloed",       "scattered",   "assigned",
                                            "marks",  "global_table", "local_table", "row_table"};

bool field_is_cut(const Symbol *field) {
    for (int axis = 0; axis < field->rank; axis++)
        if (field->cut[axis])
            return true;
    return false;
}

int set_axis(const Symbol *field) {
    for (int axis = 0; axis < field->rank; axis++) {
        if (!field->cut[axis])
            continue;
        Dimension dimension = field->program->distribution->dimensions.items[field->cut[axis] - 1];
        if (dimension.set || dimension.points)
            return axis;
    }
    return -1;
}

Space *points_space(const Expr *extent) {
    const Symbol *symbol = expr_symbol(extent);
    return symbol && symbol->kind == SYMBOL_POINTS ? symbol->space : NULL;
}

CutAxis cut_axis(const Symbol *field, int axis) {
    return (CutAxis){field->cut[axis] - 1, points_space(field->extents[axis]),
                     field->extents[axis]};
}

int set_dimension(const Distribution *distribution, const Expr *size) {
    for (int d = 0; expr_symbol(size) && d < distribution->dimensions.count; d++)
        if (distribution->dimensions.items[d].set == size->symbol)
            return d;
    return -1;
}

Contents needs_contents(Arena *arena, const Share *share) {
    Contents contents = contents_new(arena);
    EACH (need, share->needs) {
        contents_add_expr(&contents, need.condition);
        EACH (index, need.indices) {
            Exprs range = range_exprs(index);
            EACH (bound, range)
                contents_add_expr(&contents, bound);
        }
        for (int axis = 0; axis < share->operands.items[need.operand].name->rank; axis++) {
            contents_add_expr(&contents, need.from[axis]);
            contents_add_expr(&contents, need.to[axis]);
        }
    }
    return contents;
}
