#include "cli/commands.h"
#include "cli/ranks.h"
#include "cli/tuning.h"
#include "targets/bindings/names.h"
#include "targets/driver/interrupt.h"

#include <errno.h>
#include <pthread.h>
#include <stdio.h>

// The walks over trees recurse. Only the pages that they touch take memory.
#define STACK_BYTES ((size_t)256 << 20)

static ExitStatus run_command(Arena *arena, const Options *options, GError **error) {
    if (options->command == COMMAND_NONE)
        return EXIT_OK;
    if (options->plugin)
        return ranks_run_one(arena, options, error);
    g_autoptr(Compilation) compilation = compile_file(options->file);
    if (!compilation)
        return EXIT_FAULT;
    const char *name = arena_adopt(arena, module_name_for_path(options->file), g_free);
    Job job = {arena, options, compilation, compilation_module(compilation, name), options->passes};
    if (options->describes_kernels)
        return (ExitStatus)driver_help(job.module, options->kernel);
    if (!tuning_apply(&job, error))
        return EXIT_FAULT;
    switch (options->command) {
    case COMMAND_RUN: return command_run(&job, error);
    case COMMAND_BUILD:
    case COMMAND_EMIT: return command_build(&job, error);
    case COMMAND_EXPLAIN: return command_explain(&job, error);
    case COMMAND_TUNE: return command_tune(&job, error);
    case COMMAND_CHECK:
        return !job.passes.on_ranks || compilation_schedule(compilation, &job.passes) ? EXIT_OK
                                                                                      : EXIT_FAULT;
    case COMMAND_NONE: break;
    }
    return EXIT_OK;
}

static void *run_command_line(void *argv) {
    g_autoptr(Arena) arena = arena_new();
    g_autoptr(GError) error = NULL;
    const Options *options = options_parse(arena, argv, &error);
    ExitStatus status = options ? run_command(arena, options, &error) : EXIT_USAGE;
    if (error)
        fprintf(stderr, "stnc: error: %s\n", error->message);
    if (!options)
        fputs("See 'stnc --help'.\n", stderr);
    return GINT_TO_POINTER(status);
}

static ExitStatus fail(const char *action, int code) {
    fprintf(stderr, "stnc: error: cannot %s: %s\n", action, g_strerror(code));
    return EXIT_FAULT;
}

int main(G_GNUC_UNUSED int argc, char **argv) {
    g_set_prgname("stnc");
    interrupt_init();
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    pthread_t thread;
    int code = pthread_create(&thread, &attributes, run_command_line, argv);
    pthread_attr_destroy(&attributes);
    if (code != 0)
        return fail("reserve the compiler's stack", code);

    void *status;
    pthread_join(thread, &status);
    if (fflush(stdout) != 0 || ferror(stdout))
        return fail("write to standard output", errno ? errno : EIO);
    return GPOINTER_TO_INT(status);
}
