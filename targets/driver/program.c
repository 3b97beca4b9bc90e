// The command line of a program that `stnc build --driver` makes.
#include <stdio.h>
#include <string.h>

#include "targets/driver/interrupt.h"
#include "targets/driver/run_options.h"

// The program's main function calls this; see cli/standalone.c.
int stnc_program_main(const stn_module *module, int threads, char **argv);

static int refuse(const GError *error) {
    fprintf(stderr, "%s: error: %s\nSee '%s --help'.\n", g_get_prgname(), error->message,
            g_get_prgname());
    return DRIVER_USAGE;
}

int stnc_program_main(const stn_module *module, int threads, char **argv) {
    g_set_prgname(module->name);
    interrupt_init();
    g_autoptr(Arena) arena = arena_new();
    g_autoptr(GError) error = NULL;
    g_autoptr(GOptionContext) context =
        g_option_context_new("[KERNEL] [NAME=VALUE | NAME=PATH]...");
    gboolean help = false;
    const GOptionEntry entries[] = {{"help", 'h', 0, G_OPTION_ARG_NONE, &help, "Show this text"},
                                    G_OPTION_ENTRY_NULL};
    RunOptions given = {0};
    g_option_context_set_help_enabled(context, false);
    g_option_context_set_ignore_unknown_options(context, true);
    g_option_context_add_main_entries(context, entries, NULL);
    run_options_add(context, &given, arena, "");

    g_auto(GStrv) words = g_strdupv(argv);
    if (!g_option_context_parse_strv(context, &words, &error))
        return refuse(error);
    run_options_adopt(&given, arena);
    for (char **word = words + 1; *word; word++) {
        if (**word == '-' && !g_str_equal(*word, "--")) {
            run_options_refuse(word, true, &error);
            return refuse(error);
        }
    }
    DriverOptions options = {(const char *const *)words + 1, .threads = threads};
    if (!run_options_read(&given, &options, &error))
        return refuse(error);
    if (!help)
        return driver_run(module, &options);
    fputs(arena_adopt(arena, g_option_context_get_help(context, true, NULL), g_free), stdout);
    return driver_help(module, words[1] && !strchr(words[1], '=') ? words[1] : NULL);
}
