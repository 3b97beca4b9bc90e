// Chooses the axes that ranks cut. Each exported kernel has a principal field, the one with the
// most axes that its loops run along. All of those are cut, less any that a stage objects to.
#include "ir/mesh.h"
#include "passes/passes.h"
#include "passes/ranks/classes.h"
#include "passes/ranks/scalars.h"
#include "passes/ranks/shares.h"
#include "passes/ranks/spans.h"

#include <string.h>

// A cut across the contiguous axis makes halos of short pieces.
enum { APPEAL = 8, APPEAL_OF_LAST_AXIS = 1 };

typedef LIST(Kernel *) Kernels;

typedef struct {
    Kernel *kernel;
    Kernels reached; // itself and all that it calls
    Symbol *principal;
    bool is_looped[MAX_RANK]; // by the principal's axis
} Entry;

typedef struct {
    Passes *passes;
    Distribution *distribution;
    Classes classes;
    LIST(Entry) entries;
    LIST(Objection) objections;
    LIST(int) cut_classes; // by dimension
} Choice;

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

static Nodes stages_of(Arena *arena, Kernels kernels) {
    Nodes stages = {0};
    EACH (kernel, kernels) {
        Contents contents = region_contents(arena, &kernel->body);
        EACH (node, contents.nodes)
            if (node->kind == NODE_STAGE)
                PUSH(arena, stages, node);
    }
    return stages;
}

// One kernel can then run on ranks although another in its file cannot.
static void empty_other_kernels(Program *program, const char *name) {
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

// Twice its long axes that loops run along; a set, which a mesh has only one of, wins a tie.
static int weigh(const Work *work, Access access, bool *is_looped) {
    int weight = 0;
    for (int axis = 0; axis < access.field->rank; axis++) {
        Expr *extent = access.field->extents[axis];
        const Space *space = points_space(extent);
        Place place = place_of(work, access.field, axis, access.subscripts[axis]);
        Symbol *index = leading_index(place.subscript, &(int64_t){0});
        is_looped[axis] = index && !is_short_loop(index) && !is_short(place.axis.extent) &&
                          (!space || space->rank > 1);
        if (is_looped[axis])
            weight += set_behind(extent) ? 3 : space ? 2 * space->rank : 2;
    }
    return weight;
}

static Entry entry_of(Program *program, Kernel *kernel) {
    Entry entry = {kernel};
    int heaviest = 0;
    reach(program->arena, &entry.reached, kernel);
    Nodes stages = stages_of(program->arena, entry.reached);
    EACH (stage, stages) {
        Work work = work_of_stage(program, stage);
        Accesses accesses = accesses_in(&work, &work.contents);
        EACH (access, accesses) {
            bool is_looped[MAX_RANK] = {0};
            int weight = weigh(&work, access, is_looped);
            if (weight <= heaviest ||
                (access.field->kind == SYMBOL_ENTRIES && !set_behind(access.field->extents[0])))
                continue;
            heaviest = weight;
            entry.principal = access.field;
            memcpy(entry.is_looped, is_looped, sizeof is_looped);
        }
    }
    return entry;
}

static bool runs_over_set(const Entry *entry) {
    for (int axis = 0; entry->principal && axis < entry->principal->rank; axis++)
        if (entry->is_looped[axis] && set_behind(entry->principal->extents[axis]))
            return true;
    return false;
}

static const Objection *objection_to(Choice *choice, int class) {
    EACH_REF (objection, choice->objections)
        if (class_of(&choice->classes, objection->field, objection->axis) == class)
            return objection;
    return NULL;
}

static int dimension_of_class(const Choice *choice, int class) {
    for (int d = 0; d < choice->cut_classes.count; d++)
        if (choice->cut_classes.items[d] == class)
            return d;
    return -1;
}

// Its class is -1 for a set or its points, which the extent alone tells.
static void add_dimension(Choice *choice, Dimension dimension, int class) {
    PUSH(choice->passes->arena, choice->distribution->dimensions, dimension);
    PUSH(choice->passes->arena, choice->cut_classes, class);
}

static void list_dimensions(Choice *choice) {
    Distribution *distribution = choice->distribution;
    distribution->dimensions.count = choice->cut_classes.count = 0;
    EACH_REF (entry, choice->entries) {
        bool is_on_mesh = runs_over_set(entry);
        EACH (size, entry->kernel->sizes)
            if (is_on_mesh && size->is_set && set_dimension(distribution, expr_of(size)) < 0)
                add_dimension(choice, (Dimension){size}, -1);
        for (int axis = 0; !is_on_mesh && axis < MAX_RANK; axis++) {
            int class = entry->is_looped[axis] ? class_of(&choice->classes, entry->principal, axis)
                                               : -1;
            if (class >= 0 && !objection_to(choice, class) &&
                dimension_of_class(choice, class) < 0 && choice->cut_classes.count < G_MAXINT8)
                add_dimension(choice, (Dimension){0}, class);
        }
    }
    EACH (space, choice->passes->program->spaces)
        if (!space->is_map && set_dimension(distribution, space->extents[0]) >= 0)
            add_dimension(choice, (Dimension){.points = space}, -1);
}

static int dimension_of_extent(const Distribution *distribution, const Expr *extent) {
    for (int d = 0; points_space(extent) && d < distribution->dimensions.count; d++)
        if (distribution->dimensions.items[d].points == points_space(extent))
            return d;
    return set_dimension(distribution, extent);
}

// Only a field's first set is cut, and then no other axis; and only its first axis of one class.
static void cut_field(Choice *choice, Symbol *field) {
    memset(field->cut, 0, sizeof field->cut);
    for (int axis = 0; axis < field->rank && !field_is_cut(field); axis++)
        field->cut[axis] =
            (uint8_t)(dimension_of_extent(choice->distribution, field->extents[axis]) + 1);
    for (int axis = 0; axis < field->rank && set_axis(field) < 0; axis++) {
        int cut = dimension_of_class(choice, class_of(&choice->classes, field, axis)) + 1;
        field->cut[axis] = memchr(field->cut, cut, (size_t)axis) ? 0 : (uint8_t)cut;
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
        Nodes stages = stages_of(program->arena, entry->reached);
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
    static const char mend[] = "on ranks, each loop must run over a whole set, reach other elements "
                               "through maps or rows, and only accumulate into those";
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
    Nodes stages = stages_of(program->arena, entry->reached);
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
    const Symbol *field = entry->principal;
    const Objection *last = NULL;
    for (int axis = 0; field && axis < field->rank; axis++) {
        int class = class_of(&choice->classes, field, axis);
        const Objection *objection = objection_to(choice, class);
        if (objection) {
            remark(passes->report, entry->kernel, objection->span, "axis %d of `%s` stays whole: %s",
                   axis, field->name, objection->reason);
            last = objection;
        }
        if (!field->cut[axis])
            continue;
        bool is_last = axis == field->rank - 1 && axis > 0;
        int appeal = is_gathered(passes->program, entry, field->cut[axis] - 1) ? 0
                     : is_last                                                 ? APPEAL_OF_LAST_AXIS
                                                                               : APPEAL;
        PUSH(passes->arena, layout->axes,
             (GridAxis){field->cut[axis] - 1, length_for(choice, entry, class, field->extents[axis]),
                        appeal});
        remark(passes->report, entry->kernel, (Span){0}, "axis %d of `%s` may be cut%s", axis,
               field->name, appeal ? "" : ", but a stage then needs all of it on each rank");
    }
    if (layout->axes.count == 0 && last)
        refuse(choice, last->span,
               arena_printf(passes->arena, "%s, and no other axis is left to cut", last->reason),
               "a sweep runs on ranks if it leaves one axis free, as a solve down columns does");
}

static KernelLayout layout_of(Choice *choice, const Entry *entry) {
    KernelLayout layout = {entry->kernel};
    EACH (size, entry->kernel->sizes) {
        if (set_dimension(choice->distribution, expr_of(size)) < 0)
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
    Choice choice = {passes, program->distribution, find_classes(program)};
    EACH (kernel, program->kernels)
        if (kernel->exported)
            PUSH(passes->arena, choice.entries, entry_of(program, kernel));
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
