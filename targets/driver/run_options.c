#include "targets/driver/run_options.h"

#include <string.h>

#include "targets/runtime/host.h"

void run_options_add(GOptionContext *context, RunOptions *given, Arena *arena, const char *note) {
    const GOptionArg text = G_OPTION_ARG_FILENAME, flag = G_OPTION_ARG_NONE;
    GOptionEntry entries[] = {
        {"threads", 0, 0, text, &given->threads, "Use N threads", "N"},
        {"save", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &given->saves, "Save a result", "NAME=PATH"},
        {"time", 0, 0, flag, &given->time, "Show the kernel's time and speed"},
        {"count", 0, 0, flag, &given->count, "Show passes, evaluations and bytes"},
        {"tile", 0, 0, text, &given->tile, "Force the size of a tile", "WIDTH[xHEIGHT]"},
        {"depth", 0, 0, text, &given->depth, "Force the steps in a time block", "N"},
        G_OPTION_ENTRY_NULL,
    };
    for (GOptionEntry *entry = entries + 1; entry->long_name; entry++)
        entry->description = arena_printf(arena, "%s%s", note, entry->description);
    g_option_context_add_main_entries(context, entries, NULL);
}

void run_options_adopt(const RunOptions *given, Arena *arena) {
    arena_adopt(arena, given->threads, g_free);
    arena_adopt(arena, given->tile, g_free);
    arena_adopt(arena, given->depth, g_free);
    arena_adopt(arena, given->saves, (GDestroyNotify)g_strfreev);
}

// Leaves `value` alone if the option was not given.
static bool read_count(const char *option, const char *text, int64_t limit, int64_t *value,
                       GError **error) {
    if (!text || g_ascii_string_to_signed(text, 10, 1, limit, value, NULL))
        return true;
    g_set_error(error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE,
                "%s takes a whole number from 1 to %" G_GINT64_FORMAT ", not '%s'", option, limit,
                text);
    return false;
}

static bool read_schedule(const RunOptions *given, stn_schedule *schedule, GError **error) {
    g_autofree char *width = g_strdup(given->tile);
    char *height = width ? strchr(width, 'x') : NULL;
    if (height)
        *height++ = '\0';
    return read_count("--tile", width, MAX_TILE, &schedule->width, error) &&
           read_count("--tile", height, MAX_TILE, &schedule->height, error) &&
           read_count("--depth", given->depth, MAX_DEPTH, &schedule->depth, error);
}

bool run_options_read(const RunOptions *given, DriverOptions *options, GError **error) {
    int64_t threads = options->threads;
    if (!read_count("--threads", given->threads, STN_MAX_THREADS, &threads, error))
        return false;
    options->threads = (int)threads;
    options->saves = given->saves;
    options->time = given->time;
    options->count = given->count;
    return read_schedule(given, &options->schedule, error);
}

void run_options_refuse(char *const *words, bool among_arguments, GError **error) {
    const char *name = words[0] + strspn(words[0], "-"), *next = words[1];
    g_autofree char *meant = NULL;
    if (strchr(name, '='))
        meant = g_strdup(name);
    else if (next && !strchr(next, '=') && !g_str_has_prefix(next, "--"))
        meant = g_strconcat(name, "=", next, NULL);
    bool has_hint = among_arguments && meant;
    g_set_error(error, G_OPTION_ERROR, G_OPTION_ERROR_UNKNOWN_OPTION, "unknown option '%s'%s%s",
                words[0], has_hint ? "; for a parameter or a size, write " : "",
                has_hint ? meant : "");
}
