#include "cli/variants.h"

#include "cli/plugin.h"

struct Variants {
    const Job *job;
    GHashTable *modules; // by the set of skipped passes
};

Variants *variants_new(const Job *job) {
    return NEW(job->arena, Variants, job, arena_map(job->arena));
}

static KernelCode code_without(const Job *job, PassOptions passes, PassSet skipped) {
    g_autoptr(Compilation) compilation = compilation_copy(job->compilation);
    passes.disabled |= skipped;
    KernelCode code =
        job_kernel_code(&(Job){job->arena, job->options, compilation, job->module, passes});
    code.text = arena_printf(job->arena, "%s", code.text);
    return code;
}

PassSet variants_switches(const Variants *variants) {
    // Passes that change rounding are off under --strict-fp, so there they show no difference.
    PassOptions strict = variants->job->passes;
    strict.strict_fp = true;
    const char *usual = code_without(variants->job, strict, 0).text;
    PassSet switches = 0;
    for (int i = 0; pass_info(i); i++) {
        PassSet pass = pass_set_of(pass_info(i)->name);
        if (pass && !g_str_equal(code_without(variants->job, strict, pass).text, usual))
            switches |= pass;
    }
    return switches;
}

const stn_module *variants_load(Variants *variants, PassSet skipped, GError **error) {
    const Job *job = variants->job;
    const stn_module *module = g_hash_table_lookup(variants->modules, GUINT_TO_POINTER(skipped));
    if (!module) {
        module = plugin_load(job, code_without(job, job->passes, skipped), error);
        g_hash_table_insert(variants->modules, GUINT_TO_POINTER(skipped), (void *)module);
    }
    return module;
}
