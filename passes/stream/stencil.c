// A rule that reflects becomes a choice among the few elements that it can lead to, and a constant
// wall a test of position. A periodic rule is left to the loads.
#include "ir/linear.h"
#include "passes/stream/stream.h"

typedef struct {
    const Chain *chain;
    const Group *group;
} Unfolding;

static int offset_on(const Group *group, const Expr *read, int axis) {
    int64_t offset = 0;
    constant_difference(read->operands[axis], expr_of(group->indices.items[axis]), &offset);
    return (int)offset;
}

static Expr *reflect_from(const Group *group, const Layer *layer, Expr *read, int axis) {
    if (axis < 0)
        return read;
    Expr *value = reflect_from(group, layer, read, axis - 1);
    int offset = offset_on(group, read, axis);
    End ends[2] = {{0}};
    ends[offset > 0] = layer->ends[axis][offset > 0];
    Rule rule = ends[offset > 0].rule;
    if (offset == 0 || rule < RULE_CLAMP)
        return value;
    Expr *index = expr_of(group->indices.items[axis]);
    Expr *beyond = boundary_beyond(offset > 0, read->operands[axis], layer->extents[axis]);
    Expr *folded = boundary_fold(ends, read->operands[axis], layer->extents[axis]);
    Expr *indices[MAX_CHAIN_RANK];
    for (int other = 0; other < read->count; other++)
        indices[other] = read->operands[other];
    Expr *reflected = NULL;
    int towards = offset > 0 ? -1 : 1;
    for (int near = offset + towards; near != (rule == RULE_CLAMP ? 0 : -offset) + towards;
         near += towards) {
        indices[axis] = expr_offset(index, near);
        Expr *element =
            reflect_from(group, layer, expr_read(read->symbol, indices, NULL), axis - 1);
        reflected = reflected
                        ? expr_select(expr_binary(OP_EQ, folded, indices[axis]), element, reflected)
                        : element;
    }
    return expr_select(beyond, reflected, value);
}

static Expr *unfold_rules(Rewriter *rewriter, Expr *read) {
    const Unfolding *unfolding = rewriter->data;
    const Reach *reach =
        read->kind == EXPR_READ ? find_reach(unfolding->group, read->symbol) : NULL;
    if (!reach)
        return NULL;
    const Layer *layer = &unfolding->chain->layers.items[reach->layer];
    Boundary walls = {0};
    for (int axis = 0; axis < read->count; axis++)
        for (int side = 0; side < 2; side++)
            if (layer->ends[axis][side].rule == RULE_CONSTANT)
                walls.ends[axis][side] = layer->ends[axis][side];
    return read_or_fill(expr_read(read->symbol, read->operands, &walls),
                        reflect_from(unfolding->group, layer, read, read->count - 1));
}

Stencil stencil_of(const Chain *chain, const Group *group) {
    Program *program = LAST(group->indices)->program;
    Stencil stencil = {0};
    Contents contents = group_contents(group);
    Rewriter rewriter = rewriter_new(program);
    rewriter.before = unfold_rules;
    rewriter.data = &(Unfolding){chain, group};
    EACH (write, group->writes) {
        PUSH(program->arena, stencil.formulas, rewrite_expr(&rewriter, write.value));
        contents_add_expr(&contents, LAST(stencil.formulas));
    }
    EACH (read, contents.exprs) {
        const Reach *reach = read->kind == EXPR_READ ? find_reach(group, read->symbol) : NULL;
        if (!reach)
            continue;
        Tap tap = {read, (int)(reach - group->reads.items)};
        for (int axis = 0; axis < chain->rank; axis++)
            tap.offset[walker_axis(chain, axis)] = offset_on(group, read, axis);
        PUSH(program->arena, stencil.taps, tap);
    }
    return stencil;
}
