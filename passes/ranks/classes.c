#include "passes/ranks/classes.h"

#include "ir/mesh.h"

static int root_of(Classes *classes, int node) {
    int *parents = classes->parents.items;
    g_assert(parents);
    while (parents[node] != node)
        node = parents[node] = parents[parents[node]];
    return node;
}

static int node_of(Classes *classes, const void *owner, int axis) {
    int first = GPOINTER_TO_INT(g_hash_table_lookup(classes->first_node, owner)) - 1;
    if (first < 0) {
        first = classes->parents.count;
        g_hash_table_insert(classes->first_node, (void *)owner, GINT_TO_POINTER(first + 1));
        for (int i = 0; i < MAX_RANK; i++)
            PUSH(classes->arena, classes->parents, first + i);
    }
    return root_of(classes, first + axis);
}

int class_of(Classes *classes, const Symbol *field, int axis) {
    return node_of(classes, field, axis);
}

bool is_time_axis(Classes *classes, const Symbol *field, int axis) {
    EACH (node, classes->timed)
        if (root_of(classes, node) == class_of(classes, field, axis))
            return true;
    return false;
}

static bool follows_steps(Expr *subscript) {
    Contents contents = expr_contents(subscript);
    Symbols reads = contents_reads(&contents);
    EACH (symbol, reads)
        if (symbol->kind == SYMBOL_COUNTER)
            return expr_is_closed(subscript) && !subscript->reads_field;
    return false;
}

static void unite(Classes *classes, const void *a, int a_axis, const void *b, int b_axis) {
    int first = node_of(classes, a, a_axis);
    int second = node_of(classes, b, b_axis);
    classes->parents.items[second] = first;
}

Symbol *set_behind(const Expr *extent) {
    const Space *space = points_space(extent);
    extent = space ? space->extents[0] : extent;
    return is_set_size(extent) ? extent->symbol : NULL;
}

Expr *length_of(Expr *extent) {
    const Space *space = points_space(extent);
    if (space)
        return space->rank > 1 && !set_behind(extent) ? length_of(space->extents[0]) : NULL;
    if (expr_is_constant(extent))
        return is_short(extent) ? NULL : extent;
    Contents contents = expr_contents(extent);
    Symbols reads = contents_reads(&contents);
    bool is_one_size = reads.count == 1 && reads.items[0]->kind == SYMBOL_SIZE;
    return is_one_size && !reads.items[0]->is_set ? expr_of(reads.items[0]) : NULL;
}

// The second axis of a size in one field, as in [n, n], goes with the other second ones.
static void add_field(Classes *classes, Symbol *field) {
    if (field->rank == 0 || g_hash_table_contains(classes->first_node, field))
        return;
    PUSH(classes->arena, classes->fields, field);
    node_of(classes, field, 0);
    Expr *keys[MAX_RANK];
    for (int axis = 0; axis < field->rank; axis++) {
        Expr *extent = field->extents[axis];
        keys[axis] = set_behind(extent) ? extent : length_of(extent);
        int earlier = 0;
        for (int other = 0; other < axis; other++)
            earlier += keys[other] == keys[axis];
        if (keys[axis])
            unite(classes, keys[axis], earlier, field, axis);
    }
}

// Sets and points are numbered in ways of their own, which no other axis can take on.
static const Expr *numbering_of(const Expr *extent) {
    return points_space(extent) || is_set_size(extent) ? extent : NULL;
}

static void flow(Classes *classes, Span span, Symbol *to, Symbol *from) {
    if (!from || from->rank == 0)
        return;
    add_field(classes, to);
    add_field(classes, from);
    for (int axis = 0; axis < to->rank; axis++) {
        if (numbering_of(to->extents[axis]) == numbering_of(from->extents[axis])) {
            unite(classes, to, axis, from, axis);
            continue;
        }
        const char *reason =
            arena_printf(classes->arena, "axis %d of `%s` is handed on as an axis of another space",
                         axis, from->name);
        PUSH(classes->arena, classes->misfits, (Objection){to, axis, span, reason});
        PUSH(classes->arena, classes->misfits, (Objection){from, axis, span, reason});
    }
}

static void flow_all(Classes *classes, Span span, Symbols targets, Exprs values) {
    for (int i = 0; i < MIN(targets.count, values.count); i++)
        flow(classes, span, targets.items[i], expr_symbol(values.items[i]));
}

static Symbols parameters_of(Arena *arena, const Kernel *kernel, bool only_results) {
    Symbols symbols = {0};
    EACH (parameter, kernel->parameters)
        if (!only_results || parameter.intent != INTENT_IN)
            PUSH(arena, symbols, parameter.symbol);
    return symbols;
}

static void align_accesses(Classes *classes, const Node *stage) {
    Work work = work_of_stage(classes->program, stage);
    Accesses accesses = accesses_in(&work, &work.contents);
    EACH (access, accesses) {
        if (access.field->kind == SYMBOL_ENTRIES)
            continue;
        add_field(classes, access.field);
        for (int axis = 0; axis < access.field->rank; axis++) {
            Place place = place_of(&work, access.field, axis, access.subscripts[axis]);
            int64_t factor = 0;
            Symbol *index = leading_index(place.subscript, &factor);
            if (index && factor > 0 && !is_short_loop(index) && !is_short(place.axis.extent) &&
                !numbering_of(place.axis.extent))
                unite(classes, index, 0, access.field, axis);
            if (access.field->rank > 1 && follows_steps(place.subscript))
                PUSH(classes->arena, classes->timed, class_of(classes, access.field, axis));
        }
    }
}

// `carried` are the values of the innermost loop.
static void follow_region(Classes *classes, const Region *region, Symbols carried) {
    Arena *arena = classes->arena;
    EACH (node, region->nodes) {
        Span span = node->span;
        EACH (output, node->outputs) {
            flow(classes, span, output.result, output.cell);
            flow(classes, span, output.cell, output.prior ? expr_symbol(output.prior) : NULL);
        }
        if (node->kind == NODE_STAGE)
            align_accesses(classes, node);
        if (node->kind == NODE_LET)
            flow(classes, span, node->results.items[0], expr_symbol(node->value));
        if (node->kind == NODE_REPEAT || node->kind == NODE_BREAK)
            flow_all(classes, span, node->kind == NODE_BREAK ? carried : node->carried,
                     node->arguments);
        if (node->kind == NODE_CALL) {
            flow_all(classes, span, parameters_of(arena, node->callee, false), node->arguments);
            flow_all(classes, span, node->results,
                     exprs_of(arena, parameters_of(arena, node->callee, true)));
        }
        flow_all(classes, span, node->results, exprs_of(arena, node->carried));
        flow_all(classes, span, node->results, node->body.results);
        flow_all(classes, span, node->results, node->otherwise.results);
        follow_region(classes, &node->body, node->kind == NODE_REPEAT ? node->carried : carried);
        follow_region(classes, &node->otherwise, carried);
    }
}

Classes find_classes(Program *program) {
    Classes classes = {program, program->arena, .first_node = arena_map(program->arena)};
    EACH (kernel, program->kernels) {
        if (kernel_derives_space(kernel))
            continue;
        EACH (parameter, kernel->parameters)
            add_field(&classes, parameter.symbol);
        flow_all(&classes, kernel->span, parameters_of(program->arena, kernel, true),
                 kernel->body.results);
        follow_region(&classes, &kernel->body, (Symbols){0});
    }
    return classes;
}
