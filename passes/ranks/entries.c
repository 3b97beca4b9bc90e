#include "passes/ranks/entries.h"

// A set wins against one axis of a grid, and loses against two.
enum { AXIS_WEIGHT = 2, SET_WEIGHT = 3 };

static void reach(Arena *arena, Kernels *reached, Kernel *kernel) {
    EACH (known, *reached)
        if (known == kernel)
            return;
    PUSH(arena, *reached, kernel);
    Contents contents = region_contents(arena, &kernel->body);
    EACH (node, contents.nodes)
        if (node->kind == NODE_CALL)
            reach(arena, reached, node->callee);
}

Nodes stages_of(Arena *arena, const Entry *entry) {
    Nodes stages = {0};
    EACH (kernel, entry->reached) {
        Contents contents = region_contents(arena, &kernel->body);
        EACH (node, contents.nodes)
            if (node->kind == NODE_STAGE)
                PUSH(arena, stages, node);
    }
    return stages;
}

void empty_other_kernels(Program *program, const char *name) {
    Kernels reached = {0};
    EACH (kernel, program->kernels)
        if ((kernel->exported && g_str_equal(kernel->name, name)) || kernel_derives_space(kernel))
            reach(program->arena, &reached, kernel);
    EACH (kernel, program->kernels) {
        bool is_reached = false;
        EACH (other, reached)
            is_reached |= other == kernel;
        if (is_reached)
            continue;
        kernel->body = (Region){0};
        EACH (parameter, kernel->parameters)
            if (parameter.intent != INTENT_IN)
                PUSH(program->arena, kernel->body.results,
                     parameter.symbol->rank ? expr_of(parameter.symbol)
                                            : expr_number(program, parameter.symbol->type, 0));
    }
}

static Grid grid_of(Classes *classes, const Work *work, Access access) {
    Grid grid = {access.field, .is_written = !access.read};
    if (access.field->kind == SYMBOL_ENTRIES && !set_behind(access.field->extents[0]))
        return grid;
    for (int axis = 0; axis < access.field->rank; axis++) {
        Expr *extent = access.field->extents[axis];
        const Space *space = points_space(extent);
        Place place = place_of(work, access.field, axis, access.subscripts[axis]);
        Symbol *index = leading_index(place.subscript, &(int64_t){0});
        grid.is_looped[axis] = index && !is_short_loop(index) && !is_short(place.axis.extent) &&
                               (!space || space->rank > 1) &&
                               (set_behind(extent) || !is_time_axis(classes, access.field, axis));
        if (grid.is_looped[axis])
            grid.weight +=
                set_behind(extent) ? SET_WEIGHT : AXIS_WEIGHT * (space ? space->rank : 1);
    }
    return grid;
}

static bool runs_over_set(const Grid *grid) {
    for (int axis = 0; axis < MAX_RANK; axis++)
        if (grid->is_looped[axis] && set_behind(grid->field->extents[axis]))
            return true;
    return false;
}

Entry entry_of(Classes *classes, Kernel *kernel, const char *only_kernel) {
    Program *program = kernel->program;
    Entry entry = {kernel};
    LIST(Grid) all = {0};
    Grid principal = {0};
    if (!only_kernel || g_str_equal(kernel->name, only_kernel))
        reach(program->arena, &entry.reached, kernel);
    Nodes stages = stages_of(program->arena, &entry);
    EACH (stage, stages) {
        Work work = work_of_stage(program, stage);
        Accesses accesses = accesses_in(&work, &work.contents);
        EACH (access, accesses) {
            PUSH(program->arena, all, grid_of(classes, &work, access));
            principal = LAST(all).weight > principal.weight ? LAST(all) : principal;
        }
    }
    entry.is_on_mesh = runs_over_set(&principal);
    if (!principal.field || entry.is_on_mesh)
        return entry;
    PUSH(program->arena, entry.grids, principal);
    EACH_REF (grid, all)
        if (grid->is_written && grid->weight >= MIN(principal.weight, 2 * AXIS_WEIGHT) &&
            !runs_over_set(grid))
            PUSH(program->arena, entry.grids, *grid);
    return entry;
}
