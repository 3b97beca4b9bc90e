// The context's communicator, and the life of all that goes with it.
#include "targets/runtime/ranks/ranks.h"

#include <stdlib.h>

static bool stn_mpi_is_running(void) {
    int has_started = 0, has_ended = 0;
    MPI_Initialized(&has_started);
    MPI_Finalized(&has_ended);
    return has_started && !has_ended;
}

static STN_COLD int stn_check_mpi_is_running(stn_context *context) {
    return stn_mpi_is_running() ? STN_OK
                                : stn_fail(context, STN_ERROR_DEVICE,
                                           "this library runs on MPI, so it must be used between "
                                           "MPI_Init and MPI_Finalize");
}

static STN_COLD int stn_make_rank_tables(stn_context *context, stn_ranks *ranks) {
    int count = ranks->grid.count, dimensions = ranks->tables->dimension_count;
    ranks->requests = STN_NEW_TABLE(context, 2 * count, MPI_Request);
    ranks->sent = STN_NEW_TABLE(context, count, int64_t);
    ranks->received = STN_NEW_TABLE(context, count, int64_t);
    ranks->grid.divisions = STN_NEW_TABLE(context, dimensions, stn_division);
    ranks->routes = STN_NEW_TABLE(context, ranks->tables->site_count, stn_route *);
    ranks->spaces = STN_NEW_TABLE(context, context->module->space_count, stn_local_space);
    ranks->sets = STN_NEW_TABLE(context, dimensions, stn_local_set);
    for (int d = 0; ranks->sets && d < dimensions; d++)
        ranks->sets[d].size = -1;
    ranks->binds = -1;
    return ranks->requests && ranks->sent && ranks->received && ranks->grid.divisions &&
                   ranks->routes && ranks->spaces && ranks->sets
               ? STN_OK
               : STN_ERROR_MEMORY;
}

static STN_COLD int stn_ranks_on_node(MPI_Comm comm) {
    MPI_Comm node;
    int count = 1;
    if (MPI_Comm_split_type(comm, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node) == MPI_SUCCESS) {
        MPI_Comm_size(node, &count);
        MPI_Comm_free(&node);
    }
    return count;
}

// The library's messages travel in a copy of the communicator, and never meet the caller's.
static STN_COLD int stn_join(stn_context *context, MPI_Comm comm) {
    MPI_Comm own;
    if (stn_check_mpi(context, MPI_Comm_dup(comm, &own)))
        return STN_ERROR_DEVICE;
    int on_node = stn_ranks_on_node(own);
    stn_disconnect(context);
    stn_ranks *ranks = context->ranks = STN_NEW_TABLE(context, 0, stn_ranks);
    if (ranks) {
        ranks->tables = context->module->distributor->tables;
        ranks->comm = own;
        ranks->on_node = on_node;
        MPI_Comm_rank(own, &ranks->rank);
        MPI_Comm_size(own, &ranks->grid.count);
        MPI_Type_contiguous((int)sizeof(stn_term), MPI_BYTE, &ranks->term_type);
        MPI_Type_commit(&ranks->term_type);
        MPI_Op_create(stn_combine_terms, 0, &ranks->term_op);
    }
    int status = ranks ? stn_make_rank_tables(context, ranks) : STN_ERROR_MEMORY;
    MPI_Allreduce(MPI_IN_PLACE, &status, 1, MPI_INT, MPI_MAX, own);
    if (status == STN_OK)
        return STN_OK;
    if (!ranks)
        MPI_Comm_free(&own);
    stn_disconnect(context);
    return stn_fail(context, status, "a rank has not enough memory to join the others");
}

int stn_context_set_comm(stn_context *context, MPI_Comm comm) {
    if (stn_begin(context))
        return STN_ERROR_ARGUMENT;
    if (stn_check_mpi_is_running(context))
        return context->status;
    if (comm == MPI_COMM_NULL)
        return stn_fail(context, STN_ERROR_ARGUMENT, "the communicator is MPI_COMM_NULL");
    return stn_join(context, comm);
}

int stn_context_set_fortran_comm(stn_context *context, int handle) {
    return stn_context_set_comm(context, stn_mpi_is_running() ? MPI_Comm_f2c((MPI_Fint)handle)
                                                              : MPI_COMM_NULL);
}

stn_ranks *stn_connect(stn_context *context) {
    if (stn_check_mpi_is_running(context))
        return NULL;
    if (!context->ranks)
        stn_join(context, MPI_COMM_WORLD);
    return context->ranks;
}

static STN_COLD void stn_free_routes(stn_ranks *ranks) {
    for (int site = 0; ranks->routes && site < ranks->tables->site_count; site++) {
        for (stn_route *route; (route = ranks->routes[site]) != NULL; free(route)) {
            ranks->routes[site] = route->next;
            free(route->wanted.base);
            free(route->owed.base);
        }
    }
}

void stn_disconnect(stn_context *context) {
    stn_ranks *ranks = context->ranks;
    if (!ranks)
        return;
    if (stn_mpi_is_running()) {
        MPI_Op_free(&ranks->term_op);
        MPI_Type_free(&ranks->term_type);
        MPI_Comm_free(&ranks->comm);
    }
    stn_free_routes(ranks);
    stn_processor_of(context)->free_block(&ranks->gpu_outbox);
    stn_processor_of(context)->free_block(&ranks->gpu_inbox);
    if (ranks->sets && ranks->spaces)
        stn_forget_ghosts(context);
    for (int d = 0; ranks->sets && d < ranks->tables->dimension_count; d++) {
        free(ranks->sets[d].owner);
        free(ranks->sets[d].stated);
    }
    void *const tables[] = {ranks->requests,
                            ranks->sent,
                            ranks->received,
                            ranks->outbox.base,
                            ranks->inbox.base,
                            ranks->terms.base,
                            ranks->needs.base,
                            ranks->pieces.base,
                            ranks->halos.base,
                            ranks->extents.base,
                            ranks->parameters.base,
                            ranks->stated.divisions,
                            ranks->stated_ranks,
                            ranks->stated_cuts,
                            ranks->routes,
                            ranks->grid.divisions,
                            ranks->sets,
                            ranks->spaces,
                            ranks};
    for (size_t i = 0; i < sizeof tables / sizeof *tables; i++)
        free(tables[i]);
    context->ranks = NULL;
}
