// All that the host runtime and the driver ask of a module that runs on MPI ranks.
#ifndef STN_DISTRIBUTOR_H
#define STN_DISTRIBUTOR_H

#include "targets/runtime/host.h"

struct stn_distributor {
    const struct stn_distribution *tables;
    // In place of stn_prepare_kernel. The kernel's description becomes that of this rank's part.
    int (*enter)(stn_context *context, const stn_kernel_info **kernel,
                 const stn_host_argument *arguments);
    // Ends each call, however far it came, and leaves all ranks with one status.
    int (*leave)(stn_context *context);
    // Between steps, learns of a failure on another rank.
    int (*poll)(stn_context *context);
    void (*close)(stn_context *context);

    // The rest serve a program that has all inputs whole on each rank. `start` returns the rank.
    int (*start)(void);
    // The lowest rank that says it has failed, or -1.
    int (*first_failure)(bool has_failed);
    // As stn_call. The results reach rank 0, and so do the counts of all ranks.
    int (*call_whole)(stn_context *context, int kernel, const stn_host_argument *arguments,
                      double *seconds);
    void (*stop)(void);
};

#endif
