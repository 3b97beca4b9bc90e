// Agreements, through which all ranks learn of a failure on one.
#include "targets/runtime/ranks/ranks.h"

#include <limits.h>

// The terms that every agreement starts with.
enum { STN_FAILED_RANK, STN_LEAST_TOPIC, STN_GREATEST_TOPIC, STN_OWN_TERMS };
enum { STN_ALL_TERMS = STN_OWN_TERMS + (int)STN_MAX_TOTALS };

int stn_check_mpi(stn_context *context, int error) {
    if (error == MPI_SUCCESS)
        return STN_OK;
    char text[MPI_MAX_ERROR_STRING];
    int length = 0;
    MPI_Error_string(error, text, &length);
    return stn_fail(context, STN_ERROR_DEVICE, "a call of MPI failed: %.*s", length, text);
}

// It is declared not to commute, so every rank gets the same bits, and takes the same branches.
// NOLINTNEXTLINE(readability-non-const-parameter): the signature is MPI's
void stn_combine_terms(void *earlier, void *later, int *count, MPI_Datatype *type) {
    (void)type;
    const stn_term *from = (const stn_term *)earlier;
    stn_term *into = (stn_term *)later;
    for (int i = 0; i < *count; i++)
        into[i].value = stn_combine((stn_combiner)into[i].combiner, into[i].is_float, from[i].value,
                                    into[i].value);
}

static STN_COLD int stn_adopt_failure(stn_context *context, int failed) {
    stn_ranks *ranks = context->ranks;
    ranks->has_failed = true;
    MPI_Bcast(&context->status, 1, MPI_INT, failed, ranks->comm);
    MPI_Bcast(context->message, sizeof context->message, MPI_CHAR, failed, ranks->comm);
    return context->status;
}

int stn_agree(stn_context *context, int64_t topic, stn_term *terms, int count) {
    stn_ranks *ranks = context->ranks;
    if (ranks->has_failed)
        return context->status;
    stn_await_messages(context);
    stn_term all[STN_ALL_TERMS] = {{{context->status ? ranks->rank : INT_MAX}, STN_LEAST, false},
                                   {{topic}, STN_LEAST, false},
                                   {{topic}, STN_MOST, false}};
    for (int i = 0; i < count; i++)
        all[STN_OWN_TERMS + i] = terms[i];
    ranks->has_agreed = true;
    ranks->has_failed =
        stn_check_mpi(context, MPI_Allreduce(MPI_IN_PLACE, all, STN_ALL_TERMS, ranks->term_type,
                                             ranks->term_op, ranks->comm));
    if (!ranks->has_failed && all[STN_FAILED_RANK].value.i != INT_MAX)
        return stn_adopt_failure(context, (int)all[STN_FAILED_RANK].value.i);
    if (all[STN_LEAST_TOPIC].value.i != all[STN_GREATEST_TOPIC].value.i) {
        ranks->has_failed = true;
        stn_fail(context, STN_ERROR_ARGUMENT,
                 "the ranks disagree; each must make the same calls, with the same sizes, "
                 "scalars, spaces and whole fields");
    }
    for (int i = 0; i < count; i++)
        terms[i] = all[STN_OWN_TERMS + i];
    return context->status;
}

int stn_agree_on_any(stn_context *context, int64_t topic, bool *flag) {
    stn_term term = {{*flag}, STN_MOST, false};
    int status = stn_agree(context, topic, &term, 1);
    *flag = term.value.i != 0;
    return status;
}

int stn_leave_ranks(stn_context *context) {
    if (stn_connect(context)) {
        stn_agree(context, STN_ON_LEAVING, NULL, 0);
        context->ranks->has_failed = context->ranks->has_agreed = false;
    }
    return context->status;
}

// A step that communicates has its agreement anyway.
int stn_poll_ranks(stn_context *context) {
    stn_ranks *ranks = context->ranks;
    int status = ranks->has_agreed ? STN_OK : stn_agree(context, STN_ON_STEP, NULL, 0);
    ranks->has_agreed = false;
    return status;
}

int stn_merge_bytes(stn_context *context, void *data, int64_t bytes) {
    const int64_t most = 1 << 24; // MPI counts in an int, and takes as much again for itself
    for (int64_t done = 0; done < bytes; done += most)
        stn_check_mpi(context, MPI_Allreduce(MPI_IN_PLACE, (char *)data + done,
                                             (int)stn_min(most, bytes - done), MPI_BYTE, MPI_BOR,
                                             context->ranks->comm));
    return context->status;
}
