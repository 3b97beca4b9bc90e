// One message to each peer and one from each, through two buffers.
#include "targets/runtime/ranks/ranks.h"

#include <inttypes.h>
#include <limits.h>
#include <string.h>

// MPI counts in an int, so messages are counted in words.
enum { STN_WORD_BYTES = sizeof(int64_t) };

// Standard MPI has no call that would tell.
#ifndef STN_CUDA_AWARE_MPI
#define STN_CUDA_AWARE_MPI 0
#endif

void stn_clear_messages(stn_ranks *ranks) {
    ranks->is_direct = false;
    memset(ranks->sent, 0, (size_t)ranks->grid.count * sizeof *ranks->sent);
    memset(ranks->received, 0, (size_t)ranks->grid.count * sizeof *ranks->received);
}

void stn_clear_field_messages(stn_context *context) {
    stn_clear_messages(context->ranks);
    context->ranks->is_direct =
        STN_CUDA_AWARE_MPI && stn_processor_of(context)->memory == STN_DEVICE;
}

static int stn_reserve_on_gpu(stn_context *context, stn_room *box, int64_t bytes) {
    const stn_processor *processor = stn_processor_of(context);
    if (bytes <= box->capacity)
        return STN_OK;
    processor->free_block(box);
    if (processor->allocate_block(box, bytes))
        return STN_OK;
    return stn_fail(context, STN_ERROR_MEMORY,
                    "there is not enough memory on the GPU for halos of %" PRId64 " bytes", bytes);
}

static int stn_reserve_box(stn_context *context, stn_room *box, const int64_t *lengths) {
    int64_t bytes = 0;
    for (int peer = 0; peer < context->ranks->grid.count; peer++) {
        if (lengths[peer] / STN_WORD_BYTES > INT_MAX)
            return stn_fail(context, STN_ERROR_MEMORY,
                            "a halo of %" PRId64 " bytes is too large for one message",
                            lengths[peer]);
        bytes += lengths[peer];
    }
    if (context->ranks->is_direct)
        return stn_reserve_on_gpu(context, box, bytes);
    return stn_resize(context, box, bytes) ? STN_OK : STN_ERROR_MEMORY;
}

int stn_reserve_messages(stn_context *context) {
    stn_ranks *ranks = context->ranks;
    if (stn_await_messages(context) ||
        stn_reserve_box(context, ranks->is_direct ? &ranks->gpu_outbox : &ranks->outbox,
                        ranks->sent))
        return context->status;
    return stn_reserve_box(context, ranks->is_direct ? &ranks->gpu_inbox : &ranks->inbox,
                           ranks->received);
}

static void stn_start_messages(stn_context *context) {
    stn_ranks *ranks = context->ranks;
    char *in = stn_inbox(ranks), *out = stn_outbox(ranks);
    for (int peer = 0; peer < ranks->grid.count; in += ranks->received[peer++])
        if (ranks->received[peer] > 0)
            stn_check_mpi(context, MPI_Irecv(in, (int)(ranks->received[peer] / STN_WORD_BYTES),
                                             MPI_INT64_T, peer, 0, ranks->comm,
                                             &ranks->requests[ranks->request_count++]));
    for (int peer = 0; peer < ranks->grid.count; out += ranks->sent[peer++])
        if (ranks->sent[peer] > 0)
            stn_check_mpi(context, MPI_Isend(out, (int)(ranks->sent[peer] / STN_WORD_BYTES),
                                             MPI_INT64_T, peer, 0, ranks->comm,
                                             &ranks->requests[ranks->request_count++]));
}

void stn_post_messages(stn_context *context) {
    const stn_ranks *ranks = context->ranks;
    // MPI knows nothing of the stream, which may still be filling one box or reading the other.
    if (ranks->is_direct)
        stn_processor_of(context)->wait(context);
    stn_start_messages(context);
    for (int peer = 0; peer < ranks->grid.count; peer++) {
        int64_t bytes = peer == ranks->rank ? 0 : ranks->sent[peer];
        context->counts.messages += bytes > 0;
        context->counts.message_bytes += bytes;
    }
}

int stn_await_messages(stn_context *context) {
    stn_ranks *ranks = context->ranks;
    if (ranks->request_count > 0)
        stn_check_mpi(context,
                      MPI_Waitall(ranks->request_count, ranks->requests, MPI_STATUSES_IGNORE));
    ranks->request_count = 0;
    return context->status;
}

int stn_send_lists(stn_context *context, const void *lists) {
    stn_ranks *ranks = context->ranks;
    if (stn_agree(context, STN_ON_TABLES, NULL, 0))
        return context->status;
    stn_check_mpi(context, MPI_Alltoall(ranks->sent, 1, MPI_INT64_T, ranks->received, 1,
                                        MPI_INT64_T, ranks->comm));
    stn_reserve_messages(context);
    if (stn_agree(context, STN_ON_TABLES, NULL, 0))
        return context->status;
    if (ranks->outbox.bytes > 0)
        memcpy(ranks->outbox.data, lists, (size_t)ranks->outbox.bytes);
    stn_start_messages(context);
    return stn_await_messages(context);
}
