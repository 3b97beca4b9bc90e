#include "cli/commands.h"
#include "cli/outputs.h"
#include "cli/standalone.h"
#include "cli/toolchain.h"
#include "cli/workspace.h"

#include <string.h>

typedef struct {
    const Job *job;
    OutputList outputs;
    const char *header, *source;
} Build;

static void add_output(Build *build, OutputKind kind, const char *prefix, const char *suffix,
                       const char *content, size_t bytes) {
    const Job *job = build->job;
    g_autofree char *name = g_strconcat(prefix, job->module->name, suffix, NULL);
    char *path =
        arena_adopt(job->arena, g_build_filename(job->options->directory, name, NULL), g_free);
    PUSH(job->arena, build->outputs, (Output){path, kind, content, bytes});
}

static const char *add_text(Build *build, const char *suffix, const char *text) {
    add_output(build, OUTPUT_SOURCE, "", suffix, text, strlen(text));
    return text;
}

static void add_sources(Build *build, KernelCode code) {
    const Job *job = build->job;
    const char *source =
        bindings_c_library(job->arena, job->module, code, job->options->driver.threads);
    build->source = add_text(build, source_suffix(job->options), source);
    build->header = add_text(build, ".h", bindings_c_header(job->arena, job->module, code));
    add_text(build, ".py", bindings_python(job->arena, job->module));
    add_text(build, ".f90", bindings_fortran(job->arena, job->module, code.is_mpi));
}

static bool add_binary(Build *build, OutputKind kind, const char *prefix, const char *suffix,
                       const char *path, GError **error) {
    char *content;
    gsize bytes;
    if (!g_file_get_contents(path, &content, &bytes, error))
        return false;
    add_output(build, kind, prefix, suffix, arena_adopt(build->job->arena, content, g_free), bytes);
    return true;
}

static bool add_program(Build *build, const Toolchain *toolchain, Workspace *workspace,
                        const char *object, GError **error) {
    const char *program = standalone_link(build->job, toolchain, workspace, object, error);
    return program && add_binary(build, OUTPUT_PROGRAM, "", "", program, error);
}

// One object file serves both libraries and the program.
static bool compile_libraries(Build *build, const Toolchain *toolchain, Workspace *workspace,
                              GError **error) {
    const char *name = build->job->module->name;
    const char *source = workspace_path(workspace, "%s%s", name, toolchain_suffix(toolchain));
    const char *object = workspace_path(workspace, "%s.o", name);
    const char *shared = workspace_path(workspace, "lib%s.so", name);
    const char *archive = workspace_path(workspace, "lib%s.a", name);
    return g_file_set_contents(workspace_path(workspace, "%s.h", name), build->header, -1, error) &&
           g_file_set_contents(source, build->source, -1, error) &&
           toolchain_compile(toolchain, source, object, error) &&
           toolchain_link(toolchain, object, shared, error) &&
           toolchain_archive(object, archive, error) &&
           add_binary(build, OUTPUT_PROGRAM, "lib", ".so", shared, error) &&
           add_binary(build, OUTPUT_DATA, "lib", ".a", archive, error) &&
           (!build->job->options->makes_program ||
            add_program(build, toolchain, workspace, object, error));
}

static bool add_libraries(Build *build, GError **error) {
    const Job *job = build->job;
    bool is_mpi = job->passes.on_ranks;
    add_text(build, ".pc",
             bindings_pkg_config(job->arena, job->module, job->passes.for_device,
                                 is_mpi ? " " STNC_MPI_CFLAGS : "",
                                 is_mpi ? " " STNC_MPI_LIBRARIES : ""));
    g_autoptr(Toolchain) toolchain = toolchain_new(job->options, error);
    g_autoptr(Workspace) workspace = toolchain ? workspace_new(error) : NULL;
    return workspace && compile_libraries(build, toolchain, workspace, error);
}

// No escape keeps make from taking what follows a line end or a semicolon as a command.
static bool append_make_word(GString *rule, const char *path, GError **error) {
    if (strpbrk(path, "\n;"))
        return usage_error(error, "--depfile cannot name '%s', as make has no way to quote it",
                           path);
    for (const char *at = path; *at; at++) {
        char escaped = at[strspn(at, "\\")]; // backslashes before an escape are doubled
        if (*at == '$' || strchr(" \t#:", escaped))
            g_string_append_c(rule, *at == '$' ? '$' : '\\');
        g_string_append_c(rule, *at);
    }
    return true;
}

// Ended by NULL.
static const char *const *list_inputs(const Job *job) {
    LIST(const char *) inputs = {0};
    for (const char *const *file = compilation_files(job->compilation); *file; file++)
        PUSH(job->arena, inputs, *file);
    if (job->tuning)
        PUSH(job->arena, inputs, job->tuning->path);
    PUSH(job->arena, inputs, NULL);
    return inputs.items;
}

static bool add_depfile(Build *build, GError **error) {
    const Job *job = build->job;
    GString *rule = arena_string(job->arena);
    EACH_REF (output, build->outputs) {
        if (!append_make_word(rule, output->path, error))
            return false;
        g_string_append_c(rule, output == &LAST(build->outputs) ? ':' : ' ');
    }
    for (const char *const *input = list_inputs(job); *input; input++)
        if (!append_make_word(g_string_append_c(rule, ' '), *input, error))
            return false;
    g_string_append_c(rule, '\n');
    PUSH(job->arena, build->outputs,
         (Output){job->options->depfile, OUTPUT_DATA, rule->str, rule->len});
    return true;
}

ExitStatus command_build(const Job *job, GError **error) {
    Build build = {job};
    KernelCode code = job_kernel_code(job);
    if (!code.text)
        return EXIT_FAULT;
    add_sources(&build, code);
    if (job->options->command == COMMAND_BUILD && !add_libraries(&build, error))
        return exit_status_of(*error);
    if (job->options->depfile && !add_depfile(&build, error))
        return exit_status_of(*error);
    return outputs_write(build.outputs, list_inputs(job), error) ? EXIT_OK : EXIT_FAULT;
}
