// A private temporary directory for the C compiler's files. It goes away with all that it holds.
#ifndef STNC_CLI_WORKSPACE_H
#define STNC_CLI_WORKSPACE_H

#include <glib.h>

typedef struct Workspace Workspace;

Workspace *workspace_new(GError **error);
void workspace_free(Workspace *workspace);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Workspace, workspace_free)

// The path of the file with the given name. It lives as long as the workspace.
const char *workspace_path(Workspace *workspace, const char *format, ...) G_GNUC_PRINTF(2, 3);

#endif
