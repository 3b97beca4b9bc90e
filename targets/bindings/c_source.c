#include "targets/bindings/bindings.h"
#include "targets/bindings/c_api.h"
#include "targets/bindings/c_tables.h"
#include "targets/bindings/embedded.h"
#include "targets/bindings/template.h"

static const char prologue[] =
    "// " GENERATED_MARK "\n"
    "// The stnc runtime, then the program's kernels, its tables, and the exported functions.\n"
    "\n"
    "// stnc has chosen which operations to fuse. More fusing would make results depend on "
    "tiling.\n"
    "#if defined(__CUDACC__)\n"
    "#pragma nv_diag_suppress 177, 550 // a name that the program does not use\n"
    "#pragma nv_diag_suppress 111, 128 // what follows a `break` that it always takes\n"
    "#pragma GCC diagnostic ignored \"-Wmissing-field-initializers\" // C's {0}, read as C++\n"
    "#elif defined(__clang__)\n"
    "#pragma STDC FP_CONTRACT OFF\n"
    "#elif defined(__GNUC__)\n"
    "#pragma GCC optimize(\"fp-contract=off\")\n"
    "#endif\n"
    "\n"
    "// A program needs only part of the runtime, and clang warns of inline functions too.\n"
    "#pragma GCC diagnostic ignored \"-Wunused-function\"\n"
    "\n"
    "#ifndef _GNU_SOURCE\n"
    "#define _GNU_SOURCE\n"
    "#endif\n"
    "#define STN_INTERNAL static __attribute__((unused))\n"
    "\n";

const char *bindings_accessor_name(Arena *arena, const char *module) {
    return arena_printf(arena, "%s_module_info", module);
}

static void append_program(Arena *arena, GString *out, const stn_module *module, KernelCode code) {
    g_string_append_printf(out, "#define STN_MAY_HAVE_RANKS %d\n\n", code.is_mpi);
    g_string_append_printf(out, "%s%s%s\n%s\n",
                           code.is_cuda ? embedded_cuda_runtime : embedded_cpu_runtime,
                           code.is_mpi ? embedded_rank_runtime : "",
                           code.is_mpi && !code.is_cuda ? embedded_rank_tiles : "", code.text);
    c_append_tables(arena, out, module, code);
    if (code.is_cuda)
        g_string_append(out, "\nextern \"C\" {\n");
    g_string_append_printf(out, "\nconst stn_module *%s(void) {\n    return &stn_this_module;\n}\n",
                           bindings_accessor_name(arena, module->name));
}

// All that follows the tables is exported, and has C's linkage.
static const char *finish(GString *out, KernelCode code) {
    return g_string_append(out, code.is_cuda ? "\n} // extern \"C\"\n" : "")->str;
}

const char *bindings_c_plugin(Arena *arena, const stn_module *module, KernelCode code) {
    GString *out = g_string_append(arena_string(arena), prologue);
    append_program(arena, out, module, code);
    return finish(out, code);
}

static void append_argument(GString *out, const stn_parameter_info *parameter, const char *name) {
    if (parameter->rank > 0)
        template_expand(out, "        {(void *)@A@.data, @A@.shape, @A@.stride, @A@.memory},\n",
                        "A", name, NULL);
    else
        g_string_append_printf(out, "        {%s%s, NULL, NULL, STN_HOST},\n",
                               parameter->intent == STN_IN ? "&" : "", name);
}

// Parameters go by number here, where the runtime's system headers could hold any macro.
static void define_kernel(Arena *arena, GString *out, const stn_module *module,
                          const Exports *exports, int index) {
    const stn_kernel_info *kernel = &module->kernels[index];
    const char **names = NEW_ARRAY(arena, const char *, kernel->parameter_count);
    for (int p = 0; p < kernel->parameter_count; p++)
        names[p] = arena_printf(arena, "p%d", p);
    g_string_append_printf(out, "\n%s {\n",
                           c_kernel_prototype(arena, module, exports, index, names));
    if (kernel->parameter_count > 0) {
        g_string_append(out, "    const stn_host_argument arguments[] = {\n");
        for (int p = 0; p < kernel->parameter_count; p++)
            append_argument(out, &kernel->parameters[p], names[p]);
        g_string_append(out, "    };\n");
    }
    g_string_append_printf(out, "    return stn_call((stn_context *)ctx, %d, %s);\n}\n", index,
                           kernel->parameter_count > 0 ? "arguments" : "NULL");
}

const char *bindings_c_library(Arena *arena, const stn_module *module, KernelCode code,
                               int threads) {
    GString *out = g_string_append(arena_string(arena), prologue);
    g_string_append_printf(out, "#include \"%s.h\"\n\n", module->name);
    append_program(arena, out, module, code);
    g_string_append_c(out, '\n');
    template_expand(out, template_c_wrappers, "NAME", module->name, "THREADS",
                    arena_printf(arena, "%d", threads), "FIND_SHAPES",
                    code.is_mpi ? "stn_find_block_shapes" : "stn_find_shapes", NULL);
    if (code.is_mpi)
        template_expand(out, template_rank_wrappers, "NAME", module->name, NULL);
    if (code.is_cuda)
        template_expand(out, template_cuda_wrappers, "NAME", module->name, NULL);

    Exports exports = exports_in_c(arena, module);
    for (int s = 0; s < module->space_count; s++) {
        SpaceFunctions functions = c_space_functions(arena, module, &exports, s);
        EACH (function, functions)
            g_string_append_printf(out, "\n%s {\n    return %s;\n}\n", function.prototype,
                                   function.call);
    }
    for (int k = 0; k < module->kernel_count; k++)
        define_kernel(arena, out, module, &exports, k);
    return finish(out, code);
}
