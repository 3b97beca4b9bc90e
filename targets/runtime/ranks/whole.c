// Serves `stnc run --ranks`, and programs built with --driver, whose ranks each read whole files.
#include "targets/runtime/ranks/ranks.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

int stn_start_world(void) {
    int provided = 0, rank = 0;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    return rank;
}

int stn_first_failure(bool has_failed) {
    int first = INT_MAX;
    if (has_failed)
        MPI_Comm_rank(MPI_COMM_WORLD, &first);
    MPI_Allreduce(MPI_IN_PLACE, &first, 1, MPI_INT, MPI_MIN, MPI_COMM_WORLD);
    return first == INT_MAX ? -1 : first;
}

void stn_stop_world(void) {
    MPI_Finalize();
}

// This rank's block of a whole array, and where in the array it lies.
typedef struct {
    stn_field block, within;
    int64_t *order[STN_MAX_RANK];
    int64_t whole_bytes;
} stn_cutout;

static void stn_cut_out(stn_context *context, int kernel, int parameter,
                        const stn_host_argument *whole, stn_cutout *cutout) {
    const stn_parameter_info *info = &context->module->kernels[kernel].parameters[parameter];
    stn_axis axes[STN_MAX_RANK];
    stn_region all = {{{0, 0}}}, own = all;
    stn_field array = {whole->data, NULL, info->type, info->rank, {0}, {0}, STN_HOST};
    if (stn_parameter_axes(context, kernel, parameter, axes))
        return;
    for (int axis = 0; axis < info->rank; axis++) {
        array.shape[axis] = axes[axis].extent;
        own.along[axis] = stn_block_interval(context, &axes[axis]);
        int64_t length = own.along[axis].to - own.along[axis].from;
        bool is_listed =
            axes[axis].space >= 0 ||
            (axes[axis].dimension >= 0 && context->ranks->sets[axes[axis].dimension].global);
        if (is_listed && (cutout->order[axis] = STN_NEW_TABLE(context, length, int64_t))) {
            stn_list_indices(context, &axes[axis], cutout->order[axis]);
            own.along[axis] = (stn_interval){0, length};
        }
    }
    cutout->whole_bytes = stn_make_dense(&array) * stn_type_bytes(info->type);
    cutout->block = cutout->within = stn_box_of(array, &all, &own);
    int64_t count = stn_make_dense(&cutout->block);
    cutout->block.data = stn_new_table(context, count, (size_t)stn_type_bytes(info->type));
    if (context->status == STN_OK)
        stn_transfer_on_host(context, STN_FETCH, &cutout->block, &cutout->within,
                             (const int64_t *const *)cutout->order);
}

// The sizes that whole arrays have fixed are set, since blocks do not tell them.
static int stn_cut_arguments(stn_context *context, int kernel, const stn_host_argument *whole,
                             stn_cutout *cutouts, stn_host_argument *blocks) {
    const stn_kernel_info *info = &context->module->kernels[kernel];
    if (!cutouts || !blocks || !stn_connect(context) || stn_start_work(context) ||
        stn_prepare_kernel(context, info, whole) || stn_decompose(context, kernel, STN_ON_TABLES))
        return stn_leave_ranks(context);
    for (int i = 0; i < info->size_count; i++)
        context->size_states[info->sizes[i]].given = context->sizes[info->sizes[i]];
    for (int p = 0; p < info->parameter_count; p++) {
        blocks[p] = whole[p];
        if (info->parameters[p].rank == 0)
            continue;
        stn_cut_out(context, kernel, p, &whole[p], &cutouts[p]);
        blocks[p] = (stn_host_argument){cutouts[p].block.data, cutouts[p].block.shape, NULL, 0};
    }
    return stn_leave_ranks(context);
}

static void stn_join_results(stn_context *context, const stn_kernel_info *kernel,
                             const stn_host_argument *whole, const stn_cutout *cutouts) {
    for (int p = 0; p < kernel->parameter_count; p++) {
        if (kernel->parameters[p].rank == 0 || kernel->parameters[p].intent == STN_IN)
            continue;
        memset(whole[p].data, 0, (size_t)cutouts[p].whole_bytes);
        stn_transfer_on_host(context, STN_DELIVER, &cutouts[p].block, &cutouts[p].within,
                             (const int64_t *const *)cutouts[p].order);
        stn_merge_bytes(context, whole[p].data, cutouts[p].whole_bytes);
    }
}

// Work and messages add up. Passes and memory are those of the rank that has most.
static stn_counts stn_join_counts(const stn_context *context) {
    stn_counts sums = context->counts, most = sums;
    const int words = sizeof sums / sizeof(int64_t);
    MPI_Allreduce(MPI_IN_PLACE, &sums, words, MPI_INT64_T, MPI_SUM, context->ranks->comm);
    MPI_Allreduce(MPI_IN_PLACE, &most, words, MPI_INT64_T, MPI_MAX, context->ranks->comm);
    sums.passes = most.passes;
    sums.field_bytes = most.field_bytes;
    sums.scratch_bytes = most.scratch_bytes;
    return sums;
}

int stn_call_whole(stn_context *context, int kernel, const stn_host_argument *arguments,
                   double *seconds) {
    const stn_kernel_info *info = &context->module->kernels[kernel];
    if (stn_begin(context))
        return STN_ERROR_ARGUMENT;
    stn_cutout *cutouts = STN_NEW_TABLE(context, info->parameter_count, stn_cutout);
    stn_host_argument *blocks = STN_NEW_TABLE(context, info->parameter_count, stn_host_argument);
    if (stn_cut_arguments(context, kernel, arguments, cutouts, blocks) == STN_OK) {
        double start = MPI_Wtime();
        stn_call(context, kernel, blocks);
        *seconds = MPI_Wtime() - start;
    }
    if (context->status == STN_OK && cutouts) {
        stn_counts counts = stn_join_counts(context);
        stn_join_results(context, info, arguments, cutouts);
        context->counts = counts;
    }
    for (int p = 0; cutouts && p < info->parameter_count; p++) {
        free(cutouts[p].block.data);
        for (int axis = 0; axis < STN_MAX_RANK; axis++)
            free(cutouts[p].order[axis]);
    }
    free(cutouts);
    free(blocks);
    return context->status;
}
