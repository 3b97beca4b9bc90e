#include "cli/compile.h"

#include "parser/parser.h"
#include "passes/report.h"
#include "sema/sema.h"
#include "targets/c/c.h"
#include "targets/ref/ref.h"

#include <stdio.h>

struct Compilation {
    Arena *arena;
    LIST(const char *) files;
    Program *program;
    LoopProgram *loops;
    Report *report;
};

static void list_files(Compilation *compilation, const AstModule *module) {
    EACH (path, compilation->files)
        if (path == module->source->path)
            return;
    PUSH(compilation->arena, compilation->files, module->source->path);
    EACH (declaration, module->declarations)
        if (declaration->kind == DECL_USE)
            list_files(compilation, declaration->module);
}

Compilation *compile_file(const char *path) {
    g_autoptr(Compilation) compilation = g_new0(Compilation, 1);
    Arena *arena = compilation->arena = arena_new();
    g_autoptr(GError) error = NULL;
    g_autofree char *bytes = NULL;
    size_t length = 0;
    if (!g_file_get_contents(path, &bytes, &length, &error)) {
        fprintf(stderr, "stnc: error: %s\n", error->message);
        return NULL;
    }
    const Source *source = source_new(arena, arena_printf(arena, "%s", path), bytes, length);
    Diagnostics *diagnostics = diagnostics_new(arena);
    const AstModule *module = parse_program(arena, diagnostics, source);
    compilation->program = module ? check_program(arena, diagnostics, module) : NULL;
    fputs(diagnostics_text(diagnostics), stderr);
    if (!compilation->program)
        return NULL;
    list_files(compilation, module);
    PUSH(arena, compilation->files, NULL);
    return g_steal_pointer(&compilation);
}

void compilation_free(Compilation *compilation) {
    arena_free(compilation->arena);
    g_free(compilation);
}

const char *const *compilation_files(Compilation *compilation) {
    return compilation->files.items;
}

const stn_module *compilation_module(Compilation *compilation, const char *name) {
    return ref_module(compilation->program, arena_printf(compilation->arena, "%s", name));
}

void compilation_schedule(Compilation *compilation, const PassOptions *options) {
    compilation->report = report_new(compilation->program);
    compilation->loops = run_pipeline(compilation->program, options, compilation->report);
}

const char *compilation_c_kernels(Compilation *compilation, int *private_slots) {
    return c_print_kernels(compilation->loops, private_slots);
}

const char *compilation_explain(Compilation *compilation, const char *kernel) {
    return report_text(compilation->report, kernel);
}
