#include "sema/needs.h"

#include "ir/walk.h"

static bool add_sizes_in(Symbols *sizes, Expr *const *exprs, int count) {
    bool added = false;
    for (int i = 0; i < count; i++) {
        Contents contents = expr_contents(exprs[i]);
        Symbols reads = contents_reads(&contents);
        EACH (symbol, reads)
            added |= symbol->kind == SYMBOL_SIZE && symbols_add(sizes, symbol);
    }
    return added;
}

static Symbols sizes_of_space(const Space *space) {
    Symbols sizes = {0};
    add_sizes_in(&sizes, space->extents, space->rank);
    if (space->is_map)
        symbols_add(&sizes, space->entries->set);
    for (int i = 0; space->derive && i < space->derive->sizes.count; i++)
        symbols_add(&sizes, space->derive->sizes.items[i]);
    return sizes;
}

static bool add_space(Kernel *kernel, Space *space) {
    EACH (known, kernel->spaces)
        if (known == space)
            return false;
    for (int i = 0; space->derive && i < space->derive->spaces.count; i++)
        add_space(kernel, space->derive->spaces.items[i]);
    PUSH(space->extents[0]->program->arena, kernel->spaces, space);
    Symbols sizes = sizes_of_space(space);
    EACH (size, sizes)
        symbols_add(&kernel->sizes, size);
    return true;
}

static void add_own_needs(Program *program, Kernel *kernel) {
    Contents contents = contents_new(program->arena);
    EACH (parameter, kernel->parameters) {
        contents_add_expr(&contents, expr_of(parameter.symbol));
        for (int axis = 0; axis < parameter.symbol->rank; axis++)
            contents_add_expr(&contents, parameter.symbol->extents[axis]);
    }
    contents_add_region(&contents, &kernel->body);
    EACH (expr, contents.exprs) {
        Space *space = expr->symbol ? expr->symbol->space : expr->space;
        if (space)
            add_space(kernel, space);
        if (expr->symbol && expr->symbol->kind == SYMBOL_SIZE)
            symbols_add(&kernel->sizes, expr->symbol);
    }
    EACH (stmt, contents.stmts)
        EACH (index, stmt->indices)
            if (index->range.space)
                add_space(kernel, index->range.space);
}

static void add_callees_needs(Kernel *kernel, Region *region, void *changed) {
    EACH (node, region->nodes) {
        if (node->kind != NODE_CALL)
            continue;
        EACH (space, node->callee->spaces)
            *(bool *)changed |= add_space(kernel, space);
        EACH (size, node->callee->sizes)
            if (!symbols_contain(node->sizes, size))
                *(bool *)changed |= symbols_add(&kernel->sizes, size);
    }
}

static Node *agreement(const Node *call, const Space *space, Symbol *size, Expr *value) {
    Arena *arena = size->program->arena;
    Node *require = NEW(arena, Node, NODE_REQUIRE, call->span,
                        expr_binary(OP_EQ, value, expr_of(size)), .on_arguments = true);
    MessagePart parts[] = {
        {arena_printf(arena, "this call gives `%s` the size `%s` = ", call->callee->name,
                      size->name)},
        {NULL, value},
        {arena_printf(arena, ", but `%s` is bound with ", space->name)},
        {NULL, expr_of(size)},
    };
    require->message = (Message){arena_copy(arena, parts, sizeof parts), 4, 4};
    return require;
}

static void require_agreement(Kernel *kernel, Region *region, void *arena) {
    (void)kernel;
    Region checked = {.results = region->results, .breaks = region->breaks};
    EACH (node, region->nodes) {
        for (int i = 0; i < node->sizes.count; i++) {
            Symbol *size = node->sizes.items[i];
            EACH (space, node->callee->spaces)
                if (node->size_values.items[i] != expr_of(size) &&
                    symbols_contain(sizes_of_space(space), size))
                    PUSH(arena, checked.nodes,
                         agreement(node, space, size, node->size_values.items[i]));
        }
        PUSH(arena, checked.nodes, node);
    }
    *region = checked;
}

void find_needs(Program *program) {
    // A kernel that derives a space comes before all that use the space.
    EACH (kernel, program->kernels)
        add_own_needs(program, kernel);
    for (bool changed = true; changed;) {
        changed = false;
        for_each_region(program, add_callees_needs, &changed);
    }
    for_each_region(program, require_agreement, program->arena);
}
