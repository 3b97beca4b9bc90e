#include "cli/ranks.h"

#include "cli/plugin.h"
#include "targets/bindings/names.h"

#include <errno.h>
#include <stdio.h>
#include <unistd.h>

// Open MPI 4 and 5 would refuse more ranks than cores, tie all of a rank's threads to one core, and
// bury a program's error under a report of their own. The user's settings stand.
static const char *const settings[][2] = {
    {"OMPI_MCA_rmaps_base_oversubscribe", "1"},
    {"OMPI_MCA_hwloc_base_binding_policy", "none"},
    {"OMPI_MCA_orte_execute_quiet", "1"},
    {"PRTE_MCA_rmaps_default_mapping_policy", ":oversubscribe"},
    {"PRTE_MCA_hwloc_default_binding_policy", "none"},
};

static void prepare_environment(Arena *arena, int ranks) {
    for (size_t i = 0; i < G_N_ELEMENTS(settings); i++)
        g_setenv(settings[i][0], settings[i][1], FALSE);
    int threads = MAX(1, (int)g_get_num_processors() / ranks);
    g_setenv("OMP_NUM_THREADS", arena_printf(arena, "%d", threads), FALSE);
}

ExitStatus ranks_launch(const Job *job, const char *plugin, GError **error) {
    Arena *arena = job->arena;
    g_autofree char *self = g_file_read_link("/proc/self/exe", error);
    if (!self)
        return EXIT_FAULT;
    g_autoptr(GStrvBuilder) command = g_strv_builder_new();
    g_strv_builder_add_many(command, "mpiexec", "-n",
                            arena_printf(arena, "%d", job->options->ranks), self,
                            arena_printf(arena, "--as-rank=%s", plugin), NULL);
    g_strv_builder_addv(command, (const char **)job->options->arguments);
    g_auto(GStrv) words = g_strv_builder_end(command);
    prepare_environment(arena, job->options->ranks);
    // mpiexec would read the input of the script that runs this, to hand it to the first rank.
    if (freopen("/dev/null", "r", stdin))
        execvp(words[0], words);
    g_set_error(error, G_SPAWN_ERROR, G_SPAWN_ERROR_FAILED, "--ranks needs mpiexec: %s",
                g_strerror(errno));
    return EXIT_FAULT;
}

ExitStatus ranks_run_one(Arena *arena, const Options *options, GError **error) {
    g_autofree char *name = module_name_for_path(options->file);
    const stn_module *module = plugin_open(arena, options->plugin, name, error);
    return module ? (ExitStatus)driver_run(module, &options->driver) : EXIT_FAULT;
}
