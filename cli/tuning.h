// What a tuning file means for the commands that pick it up.
#ifndef STNC_CLI_TUNING_H
#define STNC_CLI_TUNING_H

#include "cli/commands.h"

// Reads the file beside the source, if there is one and the options allow it, and puts its choices
// into the job's passes and kernel table.
bool tuning_apply(Job *job, GError **error);
// The lines with which `explain` accounts for that.
const char *tuning_explain(const Job *job);

// An entry for choices that were made for the job's program, on this processor.
TunedKernel tuning_entry(const Job *job, const char *kernel, Choices choices);

#endif
