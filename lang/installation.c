#include "lang/installation.h"

// A build folder has each file beside the executable. `folder` is where it is installed.
static const char *find(Arena *arena, const char *folder, const char *name) {
    g_autofree char *program = g_file_read_link("/proc/self/exe", NULL);
    g_autofree char *home = g_path_get_dirname(program ? program : ".");
    const char *beside = arena_printf(arena, "%s/%s", home, name);
    if (g_file_test(beside, G_FILE_TEST_EXISTS))
        return beside;
    const char *installed = arena_printf(arena, "%s/%s/%s", home, folder, name);
    return arena_adopt(arena, g_canonicalize_filename(installed, NULL), g_free);
}

const char *installed_stdlib(Arena *arena) {
    return find(arena, STNC_BIN_TO_DATA, "stdlib");
}

const char *installed_driver(Arena *arena) {
    return find(arena, STNC_BIN_TO_LIB, "stnc-driver.o");
}
