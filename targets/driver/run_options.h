// The options that `stnc run` shares with the programs that --driver makes.
#ifndef STNC_TARGETS_DRIVER_RUN_OPTIONS_H
#define STNC_TARGETS_DRIVER_RUN_OPTIONS_H

#include "lang/arena.h"
#include "targets/driver/driver.h"

enum { MAX_TILE = 1 << 24, MAX_DEPTH = 1024 };

// As GLib leaves them. Values are taken as file names, so that no locale alters them.
typedef struct {
    char *threads, *tile, *depth;
    GStrv saves;
    gboolean time, count;
} RunOptions;

// The help of each option that only a run takes starts with `note`.
void run_options_add(GOptionContext *context, RunOptions *given, Arena *arena, const char *note);
// After a parse that succeeded, this hands the values to the arena.
void run_options_adopt(const RunOptions *given, Arena *arena);
// Fills in all but the words. A fault is a G_OPTION_ERROR.
bool run_options_read(const RunOptions *given, DriverOptions *options, GError **error);
// Refuses the first of the words as an unknown option. Among a kernel's arguments, one that has a
// value was probably meant as NAME=VALUE.
void run_options_refuse(char *const *words, bool among_arguments, GError **error);

#endif
