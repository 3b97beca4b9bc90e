#include "cli/compile.h"

#include "parser/parser.h"
#include "passes/report.h"
#include "sema/sema.h"
#include "targets/c/c.h"
#include "targets/cuda/cuda.h"
#include "targets/ref/ref.h"
#include "targets/traffic/traffic.h"

#include <stdio.h>

struct Compilation {
    Arena *arena;
    const AstModule *syntax;
    LIST(const Source *) sources;
    Program *program;
    LoopProgram *loops;
    Report *report;
    bool for_device;
};

static void list_sources(Compilation *compilation, const AstModule *module) {
    EACH (source, compilation->sources)
        if (source == module->source)
            return;
    PUSH(compilation->arena, compilation->sources, module->source);
    EACH (declaration, module->declarations)
        if (declaration->kind == DECL_USE)
            list_sources(compilation, declaration->module);
}

Compilation *compile_file(const char *path) {
    g_autoptr(Compilation) compilation = g_new0(Compilation, 1);
    Arena *arena = compilation->arena = arena_new();
    g_autoptr(GError) error = NULL;
    const Source *source = source_read(arena, path, &error);
    if (!source) {
        fprintf(stderr, "stnc: error: %s\n", error->message);
        return NULL;
    }
    Diagnostics *diagnostics = diagnostics_new(arena);
    const AstModule *module = parse_program(arena, diagnostics, source);
    compilation->program = module ? check_program(arena, diagnostics, module) : NULL;
    fputs(diagnostics_text(diagnostics), stderr);
    if (!compilation->program)
        return NULL;
    compilation->syntax = module;
    list_sources(compilation, module);
    return g_steal_pointer(&compilation);
}

// Passes rewrite a program in place, so the copy is checked anew. Its warnings have been printed.
Compilation *compilation_copy(const Compilation *original) {
    Compilation *copy = g_new(Compilation, 1);
    *copy = (Compilation){arena_new(), original->syntax};
    copy->program = check_program(copy->arena, diagnostics_new(copy->arena), copy->syntax);
    list_sources(copy, copy->syntax);
    return copy;
}

void compilation_free(Compilation *compilation) {
    arena_free(compilation->arena);
    g_free(compilation);
}

void compilation_fingerprint(const Compilation *compilation, GChecksum *checksum) {
    EACH (source, compilation->sources)
        g_checksum_update(checksum, (const guchar *)source->text, source->length + 1);
}

const char *const *compilation_files(Compilation *compilation) {
    const char **files =
        NEW_ARRAY(compilation->arena, const char *, compilation->sources.count + 1);
    for (int i = 0; i < compilation->sources.count; i++)
        files[i] = compilation->sources.items[i]->path;
    return files;
}

const stn_module *compilation_module(Compilation *compilation, const char *name) {
    return ref_module(compilation->program, arena_printf(compilation->arena, "%s", name));
}

bool compilation_schedule(Compilation *compilation, const PassOptions *options) {
    compilation->for_device = options->for_device;
    compilation->report = report_new(compilation->program);
    compilation->loops = run_pipeline(compilation->program, options, compilation->report);
    if (compilation->loops)
        return true;
    const Distribution *distribution = compilation->program->distribution;
    Diagnostics *diagnostics = diagnostics_new(compilation->arena);
    report_error(diagnostics, distribution->refused_at, "ranks cannot share this: %s",
                 distribution->refusal);
    if (distribution->mend)
        report_help(diagnostics, "%s", distribution->mend);
    fputs(diagnostics_text(diagnostics), stderr);
    return false;
}

const char *compilation_c_kernels(Compilation *compilation, int *private_slots) {
    return (compilation->for_device ? cuda_print_kernels : c_print_kernels)(compilation->loops,
                                                                            private_slots);
}

const char *compilation_explain(Compilation *compilation, const char *kernel) {
    return report_text(compilation->report, kernel);
}

const char *compilation_traffic(Compilation *compilation, int kernel, const TrafficQuery *query) {
    return traffic_text(compilation->loops, kernel, query);
}
