// The options of a run.
#include "targets/driver/driver.h"

void driver_add_options(GOptionContext *parser, DriverOptions *options) {
    stn_schedule *schedule = &options->schedule;
    const GOptionEntry entries[] = {
        {"save", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &options->saves, "Write a result to a file",
         "NAME=PATH"},
        {"time", 0, 0, G_OPTION_ARG_NONE, &options->time, "Report the seconds in the kernel", NULL},
        {"count", 0, 0, G_OPTION_ARG_NONE, &options->count, "Report passes, evaluations and bytes",
         NULL},
        {"threads", 0, 0, G_OPTION_ARG_INT, &options->threads,
         "Run on N threads (default: OMP_NUM_THREADS, or all)", "N"},
        {"tile-width", 0, 0, G_OPTION_ARG_INT64, &schedule->width,
         "Make tiles N points long on the last axis", "N"},
        {"tile-height", 0, 0, G_OPTION_ARG_INT64, &schedule->height,
         "Make 3-D tiles N points long on the axis before it", "N"},
        {"tile-depth", 0, 0, G_OPTION_ARG_INT64, &schedule->depth, "Take N steps in a time block",
         "N"},
        {NULL},
    };
    g_option_context_add_main_entries(parser, entries, NULL);
}

void driver_options_clear(DriverOptions *options) {
    g_clear_pointer(&options->saves, g_strfreev);
}
