#include "cli/standalone.h"

#include "lang/installation.h"
#include "targets/bindings/template.h"

static const char main_source[] =
    "struct stn_module;\n"
    "const struct stn_module *@ACCESSOR@(void);\n"
    "int stnc_program_main(const struct stn_module *module, int threads, char **argv);\n"
    "\n"
    "int main(int argc, char **argv) {\n"
    "    (void)argc;\n"
    "    return stnc_program_main(@ACCESSOR@(), @THREADS@, argv);\n"
    "}\n";

const char *standalone_link(const Job *job, const Toolchain *toolchain, Workspace *workspace,
                            const char *object, GError **error) {
    Arena *arena = job->arena;
    GString *text = arena_string(arena);
    template_expand(text, main_source, "ACCESSOR", bindings_accessor_name(arena, job->module->name),
                    "THREADS", arena_printf(arena, "%d", job->options->driver.threads), NULL);
    // No module's name has a hyphen.
    const char *source = workspace_path(workspace, "driver-main.c");
    const char *program = workspace_path(workspace, "driver-program");
    const char *const inputs[] = {source, object, installed_driver(arena), STNC_DRIVER_LIBRARIES,
                                  NULL};
    return g_file_set_contents(source, text->str, -1, error) &&
                   toolchain_link_program(toolchain, inputs, program, error)
               ? program
               : NULL;
}
