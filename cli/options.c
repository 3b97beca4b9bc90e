#include "cli/options.h"

#include "targets/driver/number.h"
#include "targets/driver/run_options.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

enum { DEFAULT_BUDGET_SECONDS = 20, MAX_RANKS = 1 << 16 };

static const char *const command_names[] = {"run",     "build", "emit", "check",
                                            "explain", "tune",  NULL};

static const char summary[] =
    "Compiles programs in the .stn stencil language.\n"
    "\n"
    "Commands:\n"
    "  run FILE [KERNEL] [NAME=VALUE | NAME=PATH]...   Compile and run a kernel\n"
    "  build FILE [-o DIR]                             Make a library and its bindings\n"
    "  emit FILE [-o DIR]                              Write the same sources, uncompiled\n"
    "  check FILE                                      Report faults in the program\n"
    "  explain FILE [KERNEL]                           Say what each pass did, or why not\n"
    "  tune FILE [KERNEL] [NAME=VALUE | NAME=PATH]...  Find and save the fastest schedule\n"
    "\n"
    "-O0 switches off every optional pass, which leaves one plain loop per statement.";

static const char examples[] =
    "Examples:\n"
    "  $ stnc run heat2d.stn --help\n"
    "  $ stnc run heat2d.stn ny=256 nx=256 steps=2000 --save u=plate.png:legend\n"
    "  $ stnc run heat2d.stn ny=256 nx=256 --save u=plate.npy --time\n"
    "  $ stnc tune heat2d.stn ny=256 nx=256 --budget 5\n"
    "  $ stnc explain heat2d.stn\n"
    "  $ stnc build heat2d.stn -o lib --driver\n"
    "\n"
    "heat2d.stn is one of the samples that come with stnc.\n";

// The options as GLib leaves them. Values are taken as file names, so that no locale alters them.
typedef struct {
    char *target, *cc, *cflags, *depfile, *directory, *ir, *budget, *ranks, *plugin;
    RunOptions run;
    gboolean strict_fp, mpi, no_tuning, driver, graph, help, version;
    gboolean disabled[MAX_PASSES];
} Given;

bool usage_error(GError **error, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_propagate_error(
        error, g_error_new_valist(G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE, format, arguments));
    va_end(arguments);
    return false;
}

static void add_fixed_entries(GOptionContext *context, Given *given) {
    const GOptionArg text = G_OPTION_ARG_FILENAME, flag = G_OPTION_ARG_NONE;
    const GOptionEntry entries[] = {
        {"help", 'h', 0, flag, &given->help, "Show this text; after run FILE, its parameters"},
        {"version", 0, 0, flag, &given->version, "Show the version"},
        {"target", 0, 0, text, &given->target, "cpu (the default), cuda, or ref to interpret",
         "NAME"},
        {"strict-fp", 0, 0, flag, &given->strict_fp, "Evaluate arithmetic exactly as written"},
        {"mpi", 0, 0, flag, &given->mpi, "build, emit, check, explain: for MPI ranks"},
        {"ranks", 0, 0, text, &given->ranks, "run, explain: on N ranks, through mpiexec", "N"},
        {"as-rank", 0, G_OPTION_FLAG_HIDDEN, text, &given->plugin},
        {"cc", 0, 0, text, &given->cc, "The compiler, in place of $CC or $CUDACXX", "COMMAND"},
        {"cflags", 0, 0, text, &given->cflags, "More flags for that compiler", "FLAGS"},
        {"output", 'o', 0, text, &given->directory, "build, emit: write into DIR", "DIR"},
        {"depfile", 0, 0, text, &given->depfile, "build, emit: list the inputs for make", "PATH"},
        {"driver", 0, 0, flag, &given->driver, "build: also make a stand-alone program"},
        {"ir", 0, 0, text, &given->ir, "explain: print the IR after a pass", "PASS"},
        {"graph", 0, 0, flag, &given->graph, "explain: draw the inspectors, for Graphviz"},
        {"budget", 0, 0, text, &given->budget, "tune: search for about this long (20)", "SECONDS"},
        {"no-tuning", 0, 0, flag, &given->no_tuning, "Ignore the .tune file beside the source"},
        G_OPTION_ENTRY_NULL,
    };
    g_option_context_add_main_entries(context, entries, NULL);
}

static void add_pass_entries(Arena *arena, GOptionContext *context, Given *given) {
    for (int i = 0; pass_info(i); i++) {
        const PassInfo *pass = pass_info(i);
        const GOptionEntry entries[] = {
            {arena_printf(arena, "no-%s", pass->name), 0, 0, G_OPTION_ARG_NONE, &given->disabled[i],
             arena_printf(arena, "Skip: %s", pass->summary)},
            G_OPTION_ENTRY_NULL,
        };
        if (pass->optional)
            g_option_context_add_main_entries(context, entries, NULL);
    }
}

static GOptionContext *context_new(Arena *arena, Given *given) {
    GOptionContext *context = g_option_context_new("COMMAND FILE [ARGUMENT]...");
    g_option_context_set_summary(context, summary);
    g_option_context_set_description(context, examples);
    g_option_context_set_help_enabled(context, FALSE);
    // GLib cannot spell -O0, so it leaves unknown options to take_operands.
    g_option_context_set_ignore_unknown_options(context, TRUE);
    add_fixed_entries(context, given);
    run_options_add(context, &given->run, arena, "run: ");
    add_pass_entries(arena, context, given);
    return context;
}

// help2man takes the synopsis from the first line.
static const char *help_text(Arena *arena, GOptionContext *context) {
    g_autofree char *text = g_option_context_get_help(context, TRUE, NULL);
    GString *help = g_string_append(arena_string(arena), text);
    g_string_replace(help, "\n ", "", 1);
    return help->str;
}

static void adopt_values(Arena *arena, const Given *given) {
    char *values[] = {given->target, given->cc,     given->cflags, given->depfile, given->directory,
                      given->ir,     given->budget, given->ranks,  given->plugin};
    for (size_t i = 0; i < G_N_ELEMENTS(values); i++)
        arena_adopt(arena, values[i], g_free);
    run_options_adopt(&given->run, arena);
}

// The words that are not options, ended by NULL.
static const char **take_operands(Arena *arena, char **words, Options *options, GError **error) {
    const char **operands = NEW_ARRAY(arena, const char *, g_strv_length(words) + 1);
    bool options_ended = false;
    for (int count = 0; *words; words++) {
        if (options_ended || **words != '-') {
            operands[count++] = *words;
        } else if (g_str_equal(*words, "--")) {
            options_ended = true;
        } else if (g_str_equal(*words, "-O0")) {
            options->passes.plain = true;
        } else {
            bool runs =
                count >= 2 && (g_str_equal(operands[0], "run") || g_str_equal(operands[0], "tune"));
            run_options_refuse(words, runs, error);
            return NULL;
        }
    }
    return operands;
}

static bool read_command(const char *word, Options *options, GError **error) {
    for (int i = 0; word && command_names[i]; i++) {
        if (g_str_equal(word, command_names[i])) {
            options->command = (Command)i;
            return true;
        }
    }
    g_autofree char *names = g_strjoinv(", ", (char **)command_names);
    return word ? usage_error(error, "unknown command '%s'; the commands are %s", word, names)
                : usage_error(error, "no command given; the commands are %s", names);
}

static bool is_assignment(const char *word) {
    return word[0] != '=' && strchr(word, '=');
}

static bool read_operands(const char *const *operands, Options *options, GError **error) {
    if (!read_command(operands[0], options, error))
        return false;
    options->file = operands[1];
    if (!options->file)
        return usage_error(error, "'%s' needs a .stn file", operands[0]);
    const char *const *rest = options->driver.words = operands + 2;
    bool takes_kernel = options->command == COMMAND_RUN || options->command == COMMAND_EXPLAIN ||
                        options->command == COMMAND_TUNE;
    if (*rest && !takes_kernel)
        return usage_error(error, "'%s' takes one file, but '%s' follows it", operands[0], *rest);
    if (*rest && !strchr(*rest, '='))
        options->kernel = *rest++;
    for (; *rest; rest++)
        if (!is_assignment(*rest))
            return usage_error(error, "expected NAME=VALUE, found '%s'", *rest);
    return true;
}

static bool check_options_fit_command(const Given *given, Command command, GError **error) {
    const bool runs = command == COMMAND_RUN;
    const struct {
        const char *name;
        bool given, fits;
    } uses[] = {
        {"--save", given->run.saves, runs},
        {"--time", given->run.time, runs},
        {"--count", given->run.count, runs},
        {"--tile", given->run.tile, runs},
        {"--depth", given->run.depth, runs || (command == COMMAND_EXPLAIN && given->ranks)},
        {"--ranks", given->ranks, runs || command == COMMAND_EXPLAIN},
        {"--mpi", given->mpi, !runs && command != COMMAND_TUNE},
        {"--driver", given->driver, command == COMMAND_BUILD},
        {"--ir", given->ir, command == COMMAND_EXPLAIN},
        {"--graph", given->graph, command == COMMAND_EXPLAIN},
        {"--budget", given->budget, command == COMMAND_TUNE},
        {"--no-tuning", given->no_tuning, command != COMMAND_TUNE},
        {"-o", given->directory, command == COMMAND_BUILD || command == COMMAND_EMIT},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(uses); i++)
        if (uses[i].given && !uses[i].fits)
            return usage_error(error, "'%s' does not take %s", command_names[command],
                               uses[i].name);
    return true;
}

static bool read_target(const char *name, Options *options, GError **error) {
    if (!name || g_str_equal(name, "cpu"))
        return true;
    if (g_str_equal(name, "cuda")) {
        options->target = TARGET_CUDA;
        options->passes.for_device = true;
        return true;
    }
    if (!g_str_equal(name, "ref"))
        return usage_error(error, "unknown target '%s'; the targets are cpu, cuda and ref", name);
    if (options->command == COMMAND_BUILD || options->command == COMMAND_EMIT)
        return usage_error(error, "the target 'ref' is an interpreter, and makes no library");
    if (options->command == COMMAND_TUNE)
        return usage_error(error,
                           "the target 'ref' is an interpreter, and has no schedule to tune");
    options->target = TARGET_REF;
    return true;
}

static bool read_tuning(const Given *given, Options *options, GError **error) {
    options->uses_tuning = !given->no_tuning && !options->passes.plain &&
                           options->target != TARGET_REF && options->command != COMMAND_CHECK &&
                           options->command != COMMAND_TUNE;
    double *budget = &options->budget;
    *budget = DEFAULT_BUDGET_SECONDS;
    if (!given->budget ||
        (number_parse_real(given->budget, budget) && isfinite(*budget) && *budget > 0))
        return true;
    return usage_error(error, "--budget takes a positive number of seconds, not '%s'%s",
                       given->budget, number_hint(given->budget));
}

static bool read_passes(const Given *given, PassOptions *passes, GError **error) {
    passes->strict_fp = given->strict_fp;
    passes->verify = g_strcmp0(g_getenv("STNC_VERIFY"), "1") == 0;
    passes->draws_graph = given->graph;
    if (given->graph && given->ir)
        return usage_error(error, "give --graph or --ir, not both");
    g_autoptr(GString) names = g_string_new(NULL);
    for (int i = 0; pass_info(i); i++) {
        const char *name = pass_info(i)->name;
        g_string_append_printf(names, "%s%s", i ? ", " : "", name);
        if (given->disabled[i])
            passes->disabled |= pass_bit(i);
        if (g_strcmp0(given->ir, name) == 0)
            passes->dump_after = name;
    }
    return !given->ir || passes->dump_after ||
           usage_error(error, "unknown pass '%s'; the passes are %s", given->ir, names->str);
}

static bool read_ranks(const Given *given, Options *options, GError **error) {
    int64_t ranks = 0;
    if (given->ranks && !g_ascii_string_to_signed(given->ranks, 10, 1, MAX_RANKS, &ranks, NULL))
        return usage_error(error, "--ranks takes a whole number from 1 to %d, not '%s'", MAX_RANKS,
                           given->ranks);
    options->ranks = (int)ranks;
    options->plugin = given->plugin;
    options->passes.on_ranks = given->mpi || ranks > 0;
    return !options->passes.on_ranks || options->target != TARGET_REF ||
           usage_error(error, "the target 'ref' is an interpreter, and runs in one process");
}

static bool read_values(const Given *given, Options *options, GError **error) {
    options->cc = given->cc;
    options->cflags = given->cflags;
    options->depfile = given->depfile;
    options->directory = given->directory ? given->directory : ".";
    options->makes_program = given->driver;
    return read_target(given->target, options, error) && read_tuning(given, options, error) &&
           read_ranks(given, options, error) &&
           run_options_read(&given->run, &options->driver, error) &&
           read_passes(given, &options->passes, error);
}

const Options *options_parse(Arena *arena, char **argv, GError **error) {
    Given given = {0};
    g_autoptr(GOptionContext) context = context_new(arena, &given);
    GStrv words = g_strdupv(argv);
    bool parsed = g_option_context_parse_strv(context, &words, error);
    arena_adopt(arena, words, (GDestroyNotify)g_strfreev);
    if (!parsed)
        return NULL;
    adopt_values(arena, &given);

    Options *options = NEW(arena, Options, .command = COMMAND_NONE, .arguments = argv + 1);
    const char **operands = take_operands(arena, words + 1, options, error);
    options->describes_kernels =
        given.help && operands && g_strcmp0(operands[0], "run") == 0 && operands[1];
    if ((given.help || given.version) && !options->describes_kernels) {
        g_clear_error(error);
        fputs(given.help ? help_text(arena, context) : "stnc " STNC_VERSION "\n", stdout);
        return options;
    }
    bool valid = operands && read_operands(operands, options, error) &&
                 check_options_fit_command(&given, options->command, error) &&
                 read_values(&given, options, error);
    return valid ? options : NULL;
}
