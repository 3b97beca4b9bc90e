// The program that `stnc build --driver` makes: a module's library, joined with stnc's driver.
#ifndef STNC_CLI_STANDALONE_H
#define STNC_CLI_STANDALONE_H

#include "cli/commands.h"
#include "cli/toolchain.h"
#include "cli/workspace.h"

// `object` is the compiled library. Returns the program's path in the workspace, or NULL.
const char *standalone_link(const Job *job, const Toolchain *toolchain, Workspace *workspace,
                            const char *object, GError **error);

#endif
