#include "ir/chain.h"

#include "ir/linear.h"

bool as_index_test(Symbol *index, const Expr *comparison, Op *op, Expr **bound) {
    static const Op mirrored[] = {OP_EQ, OP_NE, OP_GT, OP_GE, OP_LT, OP_LE};
    if (comparison->kind != EXPR_OP || !op_is_comparison(comparison->op) ||
        comparison->operands[0]->type != TYPE_I64)
        return false;
    int side = symbols_contain(comparison->operands[1]->varying, index);
    Expr *other = comparison->operands[1 - side];
    int64_t offset = 0;
    if (symbols_contain(other->varying, index) ||
        !constant_difference(comparison->operands[side], expr_of(index), &offset) ||
        offset < -MAX_EXTENT || offset > MAX_EXTENT)
        return false;
    Expr *limit = expr_integer(other->program, 4 * MAX_EXTENT); // so that the offset cannot wrap it
    other = expr_binary(OP_MIN, expr_binary(OP_MAX, other, expr_unary(OP_NEG, limit)), limit);
    *op = side ? mirrored[comparison->op - OP_EQ] : comparison->op;
    *bound = expr_offset(other, -offset);
    return true;
}

const Reach *find_reach(const Group *group, const Symbol *symbol) {
    EACH_REF (reach, group->reads)
        if (reach->symbol == symbol)
            return reach;
    return NULL;
}

Contents group_contents(const Group *group) {
    Contents contents = contents_new(LAST(group->indices)->program->arena);
    EACH (write, group->writes)
        contents_add_expr(&contents, write.value);
    return contents;
}

Contents chain_contents(Arena *arena, const Chain *chain) {
    Contents contents = contents_new(arena);
    EACH (group, chain->groups)
        EACH (write, group.writes)
            contents_add_expr(&contents, write.value);
    EACH (clock, chain->clocks)
        contents_add_expr(&contents, clock.next);
    EACH_REF (probe, chain->probes) {
        contents_add_block(&contents, (Block){&probe->write, 1});
        for (int axis = 0; axis < chain->rank; axis++)
            contents_add_expr(&contents, probe->location[axis]);
        if (probe->index)
            contents_add_expr(&contents, probe->index->range.from);
    }
    return contents;
}

bool tells_step(const Chain *chain, const Symbol *symbol) {
    EACH (clock, chain->clocks)
        if (clock.carried == symbol)
            return true;
    return symbol == chain->counter;
}
