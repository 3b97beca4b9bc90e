// The caller's own decomposition: a block of a grid, or the elements of a set.
#include "targets/runtime/ranks/ranks.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

// A decomposition in the making.
typedef struct {
    stn_rank_grid grid;
    stn_region *blocks; // by rank
    int *rank_at;
    int64_t *cuts; // count + 1 for each axis
    const char *name;
} stn_statement;

static int stn_compare_intervals(const void *left, const void *right) {
    const stn_interval *a = (const stn_interval *)left, *b = (const stn_interval *)right;
    return a->from != b->from ? (a->from > b->from) - (a->from < b->from)
                              : (a->to > b->to) - (a->to < b->to);
}

static int stn_refuse_blocks(stn_context *context, const stn_statement *statement) {
    return stn_fail(context, STN_ERROR_ARGUMENT,
                    "the blocks of '%s' must cover it from 0 on, and form a Cartesian grid with "
                    "one rank in each place",
                    statement->name);
}

// The parts along one axis are its distinct intervals, which must follow one another.
static int stn_find_cuts(stn_context *context, const stn_statement *statement, int axis,
                         stn_division *division) {
    int count = statement->grid.count;
    int64_t *cuts = statement->cuts + axis * (count + 1);
    stn_interval *sorted = STN_NEW_TABLE(context, count, stn_interval);
    if (!sorted)
        return STN_ERROR_MEMORY;
    for (int rank = 0; rank < count; rank++)
        sorted[rank] = statement->blocks[rank].along[axis];
    qsort(sorted, (size_t)count, sizeof *sorted, stn_compare_intervals);
    *division = (stn_division){0, 0, 0, 0, cuts};
    for (int i = 0; i < count; i++) {
        if (i > 0 && stn_compare_intervals(&sorted[i - 1], &sorted[i]) == 0)
            continue;
        if (sorted[i].from != division->length || sorted[i].to < sorted[i].from)
            stn_refuse_blocks(context, statement);
        division->length = cuts[++division->parts] = sorted[i].to;
    }
    free(sorted);
    return context->status;
}

static int stn_place_of(const stn_division *division, stn_interval block) {
    int place = 0;
    while (division->cuts[place] != block.from || division->cuts[place + 1] != block.to)
        place++;
    return place;
}

static int stn_place_ranks(stn_context *context, stn_statement *statement, const int *dimensions,
                           int rank) {
    stn_rank_grid *grid = &statement->grid;
    for (int peer = 0; peer < grid->count; peer++)
        statement->rank_at[peer] = -1;
    for (int peer = 0; peer < grid->count; peer++) {
        bool is_own = peer == context->ranks->rank;
        int number = 0;
        for (int axis = 0; axis < rank; axis++) {
            if (dimensions[axis] < 0)
                continue;
            stn_division *division = &grid->divisions[dimensions[axis]];
            int place = stn_place_of(division, statement->blocks[peer].along[axis]);
            number += place * division->stride;
            division->place = is_own ? place : division->place;
        }
        if (statement->rank_at[number] >= 0)
            return stn_refuse_blocks(context, statement);
        statement->rank_at[number] = peer;
        grid->number = is_own ? number : grid->number;
    }
    return STN_OK;
}

static int stn_read_blocks(stn_context *context, stn_statement *statement, const int *dimensions,
                           int rank) {
    const stn_distribution *tables = context->ranks->tables;
    int64_t places = 1;
    for (int d = 0; d < tables->dimension_count; d++)
        statement->grid.divisions[d] = (stn_division){1, 0, 0, 1, NULL};
    for (int axis = rank - 1; axis >= 0 && places <= statement->grid.count; axis--) {
        stn_division division;
        if (stn_find_cuts(context, statement, axis, &division))
            return context->status;
        division.stride = (int)places;
        places *= division.parts;
        if (dimensions[axis] >= 0)
            statement->grid.divisions[dimensions[axis]] = division;
        else if (division.parts > 1)
            return stn_fail(context, STN_ERROR_ARGUMENT,
                            "axis %d of '%s' must be whole on each rank; `stnc explain --mpi` says "
                            "why",
                            axis, statement->name);
    }
    return places == statement->grid.count ? stn_place_ranks(context, statement, dimensions, rank)
                                           : stn_refuse_blocks(context, statement);
}

static int stn_check_statable(stn_context *context, int kernel, const stn_parameter_info *field) {
    bool is_plain = !context->ranks->tables->kernels[kernel].is_on_mesh;
    for (int axis = 0; axis < field->rank; axis++)
        is_plain &= field->extents[axis]->kind != STN_EXTENT_POINTS;
    return is_plain ? STN_OK
                    : stn_fail(context, STN_ERROR_ARGUMENT,
                               "a block can be stated only for a dense field of a kernel on a "
                               "grid, which '%s' is not",
                               field->name);
}

static void stn_swap_pointers(void *a, void *b) {
    void *held;
    memcpy(&held, a, sizeof held);
    memcpy(a, b, sizeof held);
    memcpy(b, &held, sizeof held);
}

static void stn_state_blocks(stn_context *context, int kernel, int parameter,
                             const stn_region *own) {
    stn_ranks *ranks = context->ranks;
    const stn_parameter_info *field = &context->module->kernels[kernel].parameters[parameter];
    int count = ranks->grid.count;
    stn_statement statement = {
        {count, 0, STN_NEW_TABLE(context, ranks->tables->dimension_count, stn_division), NULL},
        STN_NEW_TABLE(context, count, stn_region),
        STN_NEW_TABLE(context, count, int),
        STN_NEW_TABLE(context, (count + 1) * STN_MAX_RANK, int64_t),
        field->name};
    stn_check_statable(context, kernel, field);
    if (stn_agree(context, stn_hash(kernel, parameter), NULL, 0) == STN_OK &&
        stn_check_mpi(context, MPI_Allgather(own, sizeof *own, MPI_BYTE, statement.blocks,
                                             sizeof *own, MPI_BYTE, ranks->comm)) == STN_OK)
        stn_read_blocks(context, &statement, ranks->tables->kernels[kernel].dimensions[parameter],
                        field->rank);
    if (stn_agree(context, STN_ON_TABLES, NULL, 0) == STN_OK) {
        stn_swap_pointers(&ranks->stated.divisions, &statement.grid.divisions);
        stn_swap_pointers(&ranks->stated_ranks, &statement.rank_at);
        stn_swap_pointers(&ranks->stated_cuts, &statement.cuts);
        ranks->stated.number = statement.grid.number;
        ranks->stated.rank_at = ranks->stated_ranks;
    }
    free(statement.grid.divisions);
    free(statement.blocks);
    free(statement.rank_at);
    free(statement.cuts);
}

int stn_context_set_block(stn_context *context, const char *kernel_name, const char *name,
                          const int64_t *start, const int64_t *shape) {
    if (stn_begin(context))
        return STN_ERROR_ARGUMENT;
    int kernel = 0, parameter = 0;
    if (!start || !shape) {
        stn_fail(context, STN_ERROR_ARGUMENT, "the start or the shape of a block is NULL");
    } else if (stn_connect(context) &&
               stn_find_field(context, kernel_name, name, &kernel, &parameter) == STN_OK) {
        stn_region own = {{{0, 0}}};
        for (int axis = 0; axis < context->module->kernels[kernel].parameters[parameter].rank;
             axis++)
            own.along[axis] = (stn_interval){start[axis], stn_add(start[axis], shape[axis])};
        stn_state_blocks(context, kernel, parameter, &own);
    }
    return stn_leave_ranks(context);
}

// As the counts add up to the size, no element has two owners if each has one.
static int stn_find_owners(stn_context *context, const char *name, stn_local_set *set) {
    const stn_ranks *ranks = context->ranks;
    for (int64_t i = 0; set->owner && set->stated && i < set->count; i++) {
        if (set->stated[i] < 0 || set->stated[i] >= set->size)
            return stn_fail(context, STN_ERROR_ARGUMENT,
                            "rank %d states an element outside '%s', of which all ranks together "
                            "state %" PRId64,
                            ranks->rank, name, set->size);
        set->owner[set->stated[i]] = ranks->rank + 1;
    }
    if (stn_agree(context, STN_ON_TABLES, NULL, 0) || !set->owner ||
        stn_merge_bytes(context, set->owner, set->size * (int64_t)sizeof(int)))
        return context->status;
    for (int64_t element = 0; element < set->size; element++)
        if (--set->owner[element] < 0)
            return stn_fail(context, STN_ERROR_ARGUMENT,
                            "an element of '%s' is stated twice, and another by no rank", name);
    return STN_OK;
}

static void stn_state_elements(stn_context *context, int size, const int64_t *elements,
                               int64_t count) {
    stn_ranks *ranks = context->ranks;
    stn_term total = {{count}, STN_PLUS, false};
    if (stn_agree(context, size, &total, 1))
        return;
    stn_local_set set = {.size = total.value.i,
                         .owner = STN_NEW_TABLE(context, total.value.i, int),
                         .stated = STN_NEW_TABLE(context, count, int64_t),
                         .count = count};
    if (set.stated && count > 0)
        memcpy(set.stated, elements, (size_t)count * sizeof *elements);
    if (stn_find_owners(context, context->module->sizes[size].name, &set) == STN_OK) {
        stn_local_set *kept = &ranks->sets[stn_set_dimension(ranks, size)];
        stn_swap_pointers(&kept->owner, &set.owner);
        stn_swap_pointers(&kept->stated, &set.stated);
        context->size_states[size].given = kept->size = set.size;
        ranks->binds = -1;
    }
    free(set.owner);
    free(set.stated);
}

int stn_context_set_elements(stn_context *context, const char *name, const int64_t *elements,
                             int64_t count) {
    if (stn_begin(context))
        return STN_ERROR_ARGUMENT;
    int size = context->module->size_count - 1;
    while (size >= 0 && (!name || strcmp(name, context->module->sizes[size].name) != 0))
        size--;
    if (!stn_connect(context))
        return context->status;
    if (size < 0 || stn_set_dimension(context->ranks, size) < 0)
        stn_fail(context, STN_ERROR_ARGUMENT, "there is no set '%s' that is cut among the ranks",
                 name ? name : "");
    else if (count < 0 || count > INT32_MAX || (count > 0 && !elements))
        stn_fail(context, STN_ERROR_ARGUMENT, "expected a list of elements of '%s'", name);
    else
        stn_state_elements(context, size, elements, count);
    return stn_leave_ranks(context);
}
