#include "cli/tuning.h"

#include "cli/toolchain.h"

enum { CHECKSUM_DIGITS = 16 };

static const char *short_digest(Arena *arena, GChecksum *checksum) {
    return arena_printf(arena, "%.*s", CHECKSUM_DIGITS, g_checksum_get_string(checksum));
}

TunedKernel tuning_entry(const Job *job, const char *kernel, Choices choices) {
    g_autoptr(GChecksum) program = g_checksum_new(G_CHECKSUM_SHA256);
    g_autoptr(GChecksum) processor = g_checksum_new(G_CHECKSUM_SHA256);
    compilation_fingerprint(job->compilation, program);
    processor_fingerprint(processor);
    return (TunedKernel){kernel, choices, short_digest(job->arena, program),
                         short_digest(job->arena, processor)};
}

static Choices choices_of(const Job *job, int kernel) {
    const TunedKernel *entry = tuning_file_find(job->tuning, job->module->kernels[kernel].name);
    return entry ? entry->choices : (Choices){0};
}

// A pass runs on the whole program, and what suits one kernel could make another much slower.
static PassSet skipped_by_all(const Job *job) {
    PassSet skipped = job->module->kernel_count > 0 ? ~(PassSet)0 : 0;
    for (int k = 0; k < job->module->kernel_count; k++)
        skipped &= choices_of(job, k).skipped;
    return skipped;
}

// Without these passes, --tile and --depth would have nothing to act on.
static PassSet passes_asked_for(const stn_schedule *forced) {
    if (forced->depth)
        return pass_set_of("tile") | pass_set_of("time-tile");
    return forced->width || forced->height ? pass_set_of("tile") : 0;
}

static PassSet passes_to_skip(const Job *job) {
    const Options *options = job->options;
    bool is_for_one_kernel = options->command == COMMAND_RUN || options->kernel;
    int kernel = is_for_one_kernel ? driver_find_kernel(job->module, options->kernel) : -1;
    PassSet skipped = kernel >= 0 ? choices_of(job, kernel).skipped : skipped_by_all(job);
    return skipped & ~passes_asked_for(&options->driver.schedule);
}

static const stn_module *module_with_tiles(const Job *job) {
    stn_module *module = arena_copy(job->arena, job->module, sizeof *module);
    stn_kernel_info *kernels = NEW_ARRAY(job->arena, stn_kernel_info, module->kernel_count);
    for (int k = 0; k < module->kernel_count; k++) {
        Choices choices = choices_of(job, k);
        kernels[k] = module->kernels[k];
        kernels[k].tuned = (stn_tuned_tile){choices.tile[TILE_WIDTH], choices.tile[TILE_HEIGHT],
                                            choices.tile[TILE_DEPTH]};
    }
    module->kernels = kernels;
    return module;
}

bool tuning_apply(Job *job, GError **error) {
    if (!job->options->uses_tuning)
        return true;
    const TuningFile *file =
        tuning_file_read(job->arena, job->options->file, job->passes.for_device, error);
    if (file && file->exists) {
        job->tuning = file;
        job->passes.disabled |= passes_to_skip(job);
        job->module = module_with_tiles(job);
    }
    return file != NULL;
}

static void explain_entry(const Job *job, const TunedKernel *entry, GString *out) {
    const char *path = job->tuning->path;
    if (driver_find_kernel(job->module, entry->kernel) < 0) {
        g_string_append_printf(out, "%s: %s is ignored: the program exports no such kernel\n", path,
                               entry->kernel);
        return;
    }
    g_string_append_printf(out, "%s: %s is tuned: %s\n", path, entry->kernel,
                           choices_text(job->arena, entry->choices));
    TunedKernel here = tuning_entry(job, entry->kernel, entry->choices);
    if (entry->program && !g_str_equal(entry->program, here.program))
        g_string_append(out,
                        "  it was tuned for other program text; that is safe, but may be slow\n");
    if (entry->processor && !g_str_equal(entry->processor, here.processor))
        g_string_append(out,
                        "  it was tuned on another processor; that is safe, but may be slow\n");
    PassSet kept = entry->choices.skipped & ~skipped_by_all(job);
    if (kept)
        g_string_append_printf(out, "  a library keeps %s, for the sake of its other kernels\n",
                               pass_set_text(job->arena, kept, " and "));
    EACH (name, entry->unknown_passes)
        g_string_append_printf(out, "  there is no optional pass '%s' to skip\n", name);
}

const char *tuning_explain(const Job *job) {
    if (!job->tuning)
        return "";
    GString *out = arena_string(job->arena);
    EACH_REF (entry, job->tuning->kernels)
        if (!job->options->kernel || g_str_equal(entry->kernel, job->options->kernel))
            explain_entry(job, entry, out);
    return g_string_append(out, out->len ? "\n" : "")->str;
}
