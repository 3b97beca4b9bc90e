// `stnc run --ranks`: starts stnc again under mpiexec, and runs as one of those ranks.
#ifndef STNC_CLI_RANKS_H
#define STNC_CLI_RANKS_H

#include "cli/commands.h"

// Takes the place of this process. It returns only if it cannot.
ExitStatus ranks_launch(const Job *job, const char *plugin, GError **error);
ExitStatus ranks_run_one(Arena *arena, const Options *options, GError **error);

#endif
