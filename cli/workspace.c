#include "cli/workspace.h"

#include "lang/arena.h"
#include "targets/driver/interrupt.h"

#include <glib/gstdio.h>

struct Workspace {
    Arena *arena;
    const char *directory;
};

Workspace *workspace_new(GError **error) {
    interrupt_hold();
    char *directory = g_dir_make_tmp("stnc-XXXXXX", error);
    if (!directory) {
        interrupt_release();
        return NULL;
    }
    Arena *arena = arena_new();
    return NEW(arena, Workspace, arena, arena_adopt(arena, directory, g_free));
}

void workspace_free(Workspace *workspace) {
    g_autoptr(GDir) listing = g_dir_open(workspace->directory, 0, NULL);
    for (const char *name; listing && (name = g_dir_read_name(listing));)
        g_remove(workspace_path(workspace, "%s", name));
    g_rmdir(workspace->directory);
    arena_free(workspace->arena);
    interrupt_release();
}

const char *workspace_path(Workspace *workspace, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const char *name = arena_vprintf(workspace->arena, format, arguments);
    va_end(arguments);
    return arena_printf(workspace->arena, "%s/%s", workspace->directory, name);
}
