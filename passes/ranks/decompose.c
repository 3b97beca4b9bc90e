// Chooses the axes that ranks cut. Each exported kernel has a principal field, the one with the
// most axes that its loops run along. All of those are cut, less any that a stage objects to. Other
// grids that it writes are cut along the same dimensions.
#include "ir/mesh.h"
#include "passes/passes.h"
#include "passes/ranks/classes.h"
#include "passes/ranks/entries.h"
#include "passes/ranks/scalars.h"
#include "passes/ranks/shares.h"
#include "passes/ranks/spans.h"

#include <string.h>

// A cut across the contiguous axis makes halos of short pieces.
enum { APPEAL = 8, APPEAL_OF_LAST_AXIS = 1 };

typedef struct {
    Passes *passes;
    Distribution *distribution;
    Classes classes;
    LIST(Entry) entries;
    LIST(Objection) objections;
    GHashTable *dimensions; // a class of a grid's axes -> 1 + its dimension
} Choice;

static const Objection *objection_to(Choice *choice, int class) {
    EACH_REF (objection, choice->objections)
        if (class_of(&choice->classes, objection->field, objection->axis) == class)
            return objection;
    return NULL;
}

static int dimension_of_class(const Choice *choice, int class) {
    return GPOINTER_TO_INT(g_hash_table_lookup(choice->dimensions, GINT_TO_POINTER(class))) - 1;
}

// Its classes that have no dimension yet take the first ones that its others leave free.
static void cut_grid(Choice *choice, const Grid *grid) {
    bool is_taken[MAX_RANK] = {false};
    for (int round = 0; round < 2; round++) {
        for (int axis = 0, free = 0; axis < grid->field->rank; axis++) {
            int class = class_of(&choice->classes, grid->field, axis);
            int dimension = dimension_of_class(choice, class);
            while (free < MAX_RANK - 1 && is_taken[free])
                free++;
            if (round > 0 && dimension < 0 && grid->is_looped[axis] &&
                !objection_to(choice, class)) {
                dimension = free;
                g_hash_table_insert(choice->dimensions, GINT_TO_POINTER(class),
                                    GINT_TO_POINTER(dimension + 1));
            }
            if (dimension >= 0)
                is_taken[dimension] = true;
        }
    }
}

// Those of grids come first.
static void list_dimensions(Choice *choice) {
    Arena *arena = choice->passes->arena;
    Distribution *distribution = choice->distribution;
    g_hash_table_remove_all(choice->dimensions);
    for (distribution->dimensions.count = 0; distribution->dimensions.count < MAX_RANK;)
        PUSH(arena, distribution->dimensions, (Dimension){0});
    EACH (entry, choice->entries) {
        EACH (size, entry.kernel->sizes)
            if (entry.is_on_mesh && size->is_set && set_dimension(distribution, expr_of(size)) < 0)
                PUSH(arena, distribution->dimensions, (Dimension){size});
        EACH_REF (grid, entry.grids)
            cut_grid(choice, grid);
    }
    EACH (space, choice->passes->program->spaces)
        if (!space->is_map && set_dimension(distribution, space->extents[0]) >= 0)
            PUSH(arena, distribution->dimensions, (Dimension){.points = space});
}

static int dimension_of_extent(const Distribution *distribution, const Expr *extent) {
    for (int d = 0; points_space(extent) && d < distribution->dimensions.count; d++)
        if (distribution->dimensions.items[d].points == points_space(extent))
            return d;
    return set_dimension(distribution, extent);
}

// Only a field's first set is cut, and then no other axis; and only its first axis along one
// dimension.
static void cut_field(Choice *choice, Symbol *field) {
    memset(field->cut, 0, sizeof field->cut);
    for (int axis = 0; axis < field->rank && !field_is_cut(field); axis++)
        field->cut[axis] = dimension_of_extent(choice->distribution, field->extents[axis]) + 1;
    for (int axis = 0; axis < field->rank && set_axis(field) < 0; axis++) {
        int cut = dimension_of_class(choice, class_of(&choice->classes, field, axis)) + 1;
        for (int earlier = 0; earlier < axis; earlier++)
            cut = field->cut[earlier] == cut ? 0 : cut;
        field->cut[axis] = cut;
    }
}

static void refuse(Choice *choice, Span span, const char *reason, const char *mend) {
    if (choice->distribution->refusal)
        return;
    choice->distribution->refusal = reason;
    choice->distribution->mend = mend;
    choice->distribution->refused_at = span;
}

// Returns whether it has found one that is new.
static bool add_objection(Choice *choice) {
    Program *program = choice->passes->program;
    EACH_REF (entry, choice->entries) {
        Nodes stages = stages_of(program->arena, entry);
        EACH (stage, stages) {
            Work work = work_of_stage(program, stage);
            Objection objection = is_on_mesh(&work) ? (Objection){0} : find_spans(&work).objection;
            if (objection.field) {
                PUSH(program->arena, choice->objections, objection);
                return true;
            }
        }
    }
    return false;
}

static void check_mesh_stage(Choice *choice, const Node *stage) {
    static const char mend[] =
        "on ranks, each loop must run over a whole set in any order, and reach "
        "other elements through maps and sparse spaces";
    Work work = work_of_stage(choice->passes->program, stage);
    Share share = {0};
    const char *reason = is_on_mesh(&work) ? share_mesh(&work, &share) : NULL;
    EACH (operand, share.operands)
        if (operand.role == ROLE_HALOED && operand.field->kind == SYMBOL_CELL)
            reason = arena_printf(work.arena, "each element of `%s` waits for others",
                                  operand.field->name);
    if (reason)
        refuse(choice, stage->span, reason, mend);
    else if (share.stretches.count > 0 && choice->passes->for_device)
        refuse(choice, stage->span, "sets are cut among ranks only for the target `cpu`", NULL);
}

static void check_sets(Choice *choice, const Entry *entry) {
    EACH (misfit, choice->classes.misfits)
        if (dimension_of_extent(choice->distribution, misfit.field->extents[misfit.axis]) >= 0)
            refuse(choice, misfit.span, misfit.reason, NULL);
    EACH (kernel, entry->reached) {
        Contents contents = region_contents(choice->passes->arena, &kernel->body);
        EACH (node, contents.nodes) {
            for (int i = 0; i < node->sizes.count; i++) {
                Expr *size = expr_of(node->sizes.items[i]);
                if (set_dimension(choice->distribution, size) >= 0 &&
                    node->size_values.items[i] != size)
                    refuse(choice, node->span, "the call gives a set another size", NULL);
            }
            if (node->kind == NODE_STAGE)
                check_mesh_stage(choice, node);
        }
    }
}

// A size of the kernel itself if one fits, so that all kernels cut alike.
static Expr *length_for(Choice *choice, const Entry *entry, int class, Expr *extent) {
    EACH (parameter, entry->kernel->parameters)
        for (int axis = 0; axis < parameter.symbol->rank; axis++)
            if (class_of(&choice->classes, parameter.symbol, axis) == class &&
                length_of(parameter.symbol->extents[axis]))
                return length_of(parameter.symbol->extents[axis]);
    Expr *length = length_of(extent);
    bool is_known = length && (expr_is_constant(length) ||
                               symbols_contain(entry->kernel->sizes, length->symbol));
    return is_known ? length : expr_integer(extent->program, G_MAXINT32);
}

static bool is_gathered(Program *program, const Entry *entry, int dimension) {
    Nodes stages = stages_of(program->arena, entry);
    EACH (stage, stages) {
        Work work = work_of_stage(program, stage);
        Spans spans = find_spans(&work);
        EACH (gathered, spans.gathered)
            if (gathered == dimension)
                return true;
    }
    return false;
}

static void list_axes(Choice *choice, const Entry *entry, KernelLayout *layout) {
    Passes *passes = choice->passes;
    const Symbol *field = entry->grids.count > 0 ? entry->grids.items[0].field : NULL;
    const Objection *last = NULL;
    for (int axis = 0; field && axis < field->rank; axis++) {
        int class = class_of(&choice->classes, field, axis);
        const Objection *objection = objection_to(choice, class);
        if (objection) {
            remark(passes->report, entry->kernel, objection->span,
                   "axis %d of `%s` stays whole: %s", axis, field->name, objection->reason);
            last = objection;
        }
        if (!field->cut[axis])
            continue;
        bool is_last = axis == field->rank - 1 && axis > 0;
        int appeal = is_gathered(passes->program, entry, field->cut[axis] - 1) ? 0
                     : is_last                                                 ? APPEAL_OF_LAST_AXIS
                                                                               : APPEAL;
        PUSH(passes->arena, layout->axes,
             (GridAxis){field->cut[axis] - 1,
                        length_for(choice, entry, class, field->extents[axis]), appeal});
        remark(passes->report, entry->kernel, (Span){0}, "axis %d of `%s` may be cut%s", axis,
               field->name, appeal ? "" : ", as a last choice: a stage reads far along it");
    }
    if (layout->axes.count == 0 && last)
        refuse(choice, last->span,
               arena_printf(passes->arena, "%s, and no other axis is left to cut", last->reason),
               "a sweep runs on ranks if it leaves one axis free, as a solve down columns does");
}

static KernelLayout layout_of(Choice *choice, const Entry *entry) {
    KernelLayout layout = {entry->kernel};
    EACH (size, entry->kernel->sizes) {
        if (entry->reached.count == 0 || set_dimension(choice->distribution, expr_of(size)) < 0)
            continue;
        layout.is_on_mesh = true;
        remark(choice->passes->report, entry->kernel, (Span){0}, "the set `%s` is partitioned",
               size->name);
    }
    if (layout.is_on_mesh)
        check_sets(choice, entry);
    else
        list_axes(choice, entry, &layout);
    return layout;
}

void pass_decompose(Passes *passes) {
    Program *program = passes->program;
    if (passes->options->only_kernel)
        empty_other_kernels(program, passes->options->only_kernel);
    program->distribution = NEW(passes->arena, Distribution, 0);
    Choice choice = {passes, program->distribution, find_classes(program),
                     .dimensions = arena_map(passes->arena)};
    EACH (kernel, program->kernels)
        if (kernel->exported)
            PUSH(passes->arena, choice.entries,
                 entry_of(&choice.classes, kernel, passes->options->only_kernel));
    EACH (misfit, choice.classes.misfits)
        PUSH(passes->arena, choice.objections, misfit);
    do {
        list_dimensions(&choice);
        EACH (field, choice.classes.fields)
            cut_field(&choice, field);
    } while (add_objection(&choice));
    make_scalars_stages(program);
    EACH_REF (entry, choice.entries)
        PUSH(passes->arena, choice.distribution->layouts, layout_of(&choice, entry));
}
