// Calls one kernel again and again on the inputs of a command line, to compare its schedules.
// Every call starts from the same data, and no file is written.
#ifndef STNC_TARGETS_DRIVER_TRIALS_H
#define STNC_TARGETS_DRIVER_TRIALS_H

#include "targets/driver/driver.h"

typedef struct Trials Trials;

typedef enum {
    TRIAL_AGREES,    // bit for bit with the first call
    TRIAL_DIFFERS,   // or has failed
    TRIAL_ABANDONED, // it was taking several times as long as the first call
} TrialOutcome;

// Loads the inputs and makes the first call, whose results all later ones must give.
// The module and the options must outlive the trials.
Trials *trials_new(const stn_module *module, const DriverOptions *options, GError **error);
void trials_free(Trials *trials);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Trials, trials_free)

// Later calls go to this module, which is another compilation of the same program.
bool trials_use_module(Trials *trials, const stn_module *module, GError **error);
TrialOutcome trials_call(Trials *trials, stn_schedule schedule, double *seconds);

// The greatest of the kernel's sizes and its arguments' extents; 0 if it has none.
int64_t trials_longest_axis(const Trials *trials);

#endif
