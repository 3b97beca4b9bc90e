#include "cli/toolchain.h"

#include <glib/gstdio.h>
#include <stdio.h>
#include <string.h>

#if defined(__aarch64__) || defined(__arm__)
#define NATIVE_FLAG "-mcpu=native"
#else
#define NATIVE_FLAG "-march=native"
#endif

struct Toolchain {
    GStrv words; // the compiler's command, then its flags
    const char *role, *suffix;
    bool is_cuda, is_mpi;
};

static bool add_words(GStrvBuilder *builder, const char *origin, const char *text, GError **error) {
    g_auto(GStrv) words = NULL;
    g_autoptr(GError) fault = NULL;
    if (g_shell_parse_argv(text, NULL, &words, &fault))
        g_strv_builder_addv(builder, (const char **)words);
    else if (fault->code != G_SHELL_ERROR_EMPTY_STRING)
        return usage_error(error, "cannot split %s into words: %s", origin, fault->message);
    return true;
}

// The command from the option, else from the environment, else the usual one.
static const char *choose_command(const char *option, const char *variable, const char *usual) {
    const char *command = option ? option : g_getenv(variable);
    return command && *command ? command : usual;
}

static bool add_c_compiler(GStrvBuilder *words, const Options *options, GError **error) {
    if (!add_words(words, options->cc ? "--cc" : "CC", choose_command(options->cc, "CC", "cc"),
                   error))
        return false;
    g_strv_builder_add_many(words, "-O2", NATIVE_FLAG, "-fopenmp", "-fPIC", "-ffp-contract=off",
                            "-fno-math-errno", NULL);
    return true;
}

// Without a choice of the user's, a library has code for Ampere, which later GPUs translate, and
// for Hopper.
static bool add_cuda_compiler(GStrvBuilder *words, const Options *options, GError **error) {
    const char *command = choose_command(options->cc, "CUDACXX", "nvcc");
    g_autofree char *found = g_find_program_in_path(command);
    if (!found && g_str_equal(command, "nvcc")) {
        g_set_error(error, G_SPAWN_ERROR, G_SPAWN_ERROR_NOENT,
                    "the target 'cuda' needs the CUDA toolkit, but there is no nvcc on the PATH; "
                    "install it, or name it with --cc or CUDACXX");
        return false;
    }
    if (!add_words(words, options->cc ? "--cc" : "CUDACXX", command, error))
        return false;
    g_strv_builder_add_many(words, "-O2", "-std=c++20", "-Xcompiler=-fPIC,-ffp-contract=off", NULL);
    if (!options->cflags || !g_regex_match_simple("(^|\\s)-(arch|gencode|-gpu-arch|-generate-code)",
                                                  options->cflags, 0, 0))
        g_strv_builder_add_many(words, "-gencode=arch=compute_80,code=[sm_80,compute_80]",
                                "-gencode=arch=compute_90,code=sm_90", NULL);
    return true;
}

const char *source_suffix(const Options *options) {
    return options->target == TARGET_CUDA ? ".cu" : ".c";
}

const char *toolchain_suffix(const Toolchain *toolchain) {
    return toolchain->suffix;
}

static bool add_mpi_flags(GStrvBuilder *words, GError **error) {
    if (*STNC_MPI_LIBRARIES)
        return add_words(words, "MPI's flags", STNC_MPI_CFLAGS, error);
    g_set_error(error, G_SPAWN_ERROR, G_SPAWN_ERROR_NOENT,
                "this stnc was built without MPI; install it and build stnc again, or compile the "
                "sources from `stnc emit --mpi` with mpicc");
    return false;
}

Toolchain *toolchain_new(const Options *options, GError **error) {
    bool is_cuda = options->target == TARGET_CUDA;
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    if (!(is_cuda ? add_cuda_compiler : add_c_compiler)(words, options, error) ||
        (options->passes.on_ranks && !add_mpi_flags(words, error)) ||
        (options->cflags && !add_words(words, "--cflags", options->cflags, error)))
        return NULL;
    Toolchain *toolchain = g_new(Toolchain, 1);
    *toolchain = (Toolchain){g_strv_builder_end(words), is_cuda ? "CUDA compiler" : "C compiler",
                             source_suffix(options), is_cuda, options->passes.on_ranks};
    return toolchain;
}

void toolchain_free(Toolchain *toolchain) {
    g_strfreev(toolchain->words);
    g_free(toolchain);
}

static void add_text(GChecksum *checksum, const char *text) {
    g_checksum_update(checksum, (const guchar *)text, (gssize)strlen(text) + 1);
}

// An upgrade changes a program's size or date; looking costs far less than asking for a version.
static void fingerprint_file(GChecksum *checksum, const char *path) {
    GStatBuf file;
    if (!path || g_stat(path, &file) != 0 || !S_ISREG(file.st_mode))
        return;
    const int64_t stamp[] = {file.st_size, file.st_mtim.tv_sec, file.st_mtim.tv_nsec};
    add_text(checksum, path);
    g_checksum_update(checksum, (const guchar *)stamp, sizeof stamp);
}

// The variables through which gcc, clang, nvcc and the MPI wrappers take flags, headers or tools.
static void fingerprint_environment(GChecksum *checksum) {
    static const char *const names[] = {"CPATH",
                                        "C_INCLUDE_PATH",
                                        "CPLUS_INCLUDE_PATH",
                                        "LIBRARY_PATH",
                                        "LD_RUN_PATH",
                                        "COMPILER_PATH",
                                        "GCC_EXEC_PREFIX",
                                        "CCC_OVERRIDE_OPTIONS",
                                        "NVCC_PREPEND_FLAGS",
                                        "NVCC_APPEND_FLAGS",
                                        "NVCC_CCBIN",
                                        "OMPI_CC",
                                        "OMPI_CFLAGS",
                                        "MPICH_CC"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        const char *value = g_getenv(names[i]);
        add_text(checksum, value ? value : "");
    }
}

// Machines that share a home directory must not share native code.
void processor_fingerprint(GChecksum *checksum) {
    g_autofree char *description = NULL;
    if (!g_file_get_contents("/proc/cpuinfo", &description, NULL, NULL))
        return;
    g_auto(GStrv) lines = g_strsplit(description, "\n", -1);
    for (char **line = lines; *line && **line; line++)
        if (g_regex_match_simple("^(vendor_id|model|flags|Features|CPU|isa)", *line, 0, 0))
            add_text(checksum, *line);
}

void toolchain_fingerprint(const Toolchain *toolchain, GChecksum *checksum) {
    for (char **word = toolchain->words; *word; word++) {
        add_text(checksum, *word);
        fingerprint_file(checksum, *word + (**word == '@')); // as in `-include my.h` or `@flags`
    }
    for (char **word = toolchain->words; *word && **word != '-'; word++) { // as in `ccache gcc`
        g_autofree char *program = g_find_program_in_path(*word);
        fingerprint_file(checksum, program);
    }
    fingerprint_environment(checksum);
    processor_fingerprint(checksum);
}

// Runs a tool that must make the file `product`. Its warnings are passed on.
static bool run_tool(const char *role, GStrvBuilder *command, const char *product, GError **error) {
    g_auto(GStrv) words = g_strv_builder_end(command);
    g_autofree char *out = NULL, *err = NULL;
    g_autoptr(GError) fault = NULL;
    int status;
    if (!g_spawn_sync(NULL, words, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL, &out, &err, &status,
                      &fault)) {
        g_set_error(error, G_SPAWN_ERROR, fault->code, "cannot run the %s '%s': %s", role, words[0],
                    fault->message);
        return false;
    }
    bool succeeded = g_spawn_check_wait_status(status, &fault);
    if (succeeded && g_file_test(product, G_FILE_TEST_IS_REGULAR)) {
        fprintf(stderr, "%s%s", out, err);
        return true;
    }
    g_autofree char *line = g_strjoinv(" ", words);
    g_autofree char *log = g_strconcat(line, "\n", out, err, NULL);
    g_set_error(error, G_SPAWN_ERROR, G_SPAWN_ERROR_FAILED, "the %s '%s' failed: %s\n%s", role,
                words[0], succeeded ? "it wrote no output" : fault->message, g_strchomp(log));
    return false;
}

bool toolchain_compile(const Toolchain *toolchain, const char *source, const char *object,
                       GError **error) {
    g_autoptr(GStrvBuilder) command = g_strv_builder_new();
    g_strv_builder_addv(command, (const char **)toolchain->words);
    g_strv_builder_add_many(command, "-c", source, "-o", object, NULL);
    return run_tool(toolchain->role, command, object, error);
}

// At link time these add start-up code that flushes denormals in the whole host process.
static bool alters_host_arithmetic(const char *flag) {
    static const char *const flags[] = {
        "-ffast-math",     "-Ofast",    "-funsafe-math-optimizations",
        "-ffp-model=fast", "-mdaz-ftz", NULL};
    return g_strv_contains(flags, flag);
}

static GStrvBuilder *link_command(const Toolchain *toolchain) {
    GStrvBuilder *command = g_strv_builder_new();
    for (char **word = toolchain->words; *word; word++)
        if (!alters_host_arithmetic(*word))
            g_strv_builder_add(command, *word);
    return command;
}

static bool run_linker(const Toolchain *toolchain, GStrvBuilder *command, const char *product,
                       GError **error) {
    g_strv_builder_add_many(command, "-o", product, "-lm", NULL);
    return (!toolchain->is_mpi || add_words(command, "MPI's flags", STNC_MPI_LIBRARIES, error)) &&
           run_tool(toolchain->role, command, product, error);
}

bool toolchain_link(const Toolchain *toolchain, const char *object, const char *library,
                    GError **error) {
    g_autoptr(GStrvBuilder) command = link_command(toolchain);
    g_strv_builder_add_many(command, "-shared", object, NULL);
    return run_linker(toolchain, command, library, error);
}

bool toolchain_link_program(const Toolchain *toolchain, const char *const *inputs,
                            const char *program, GError **error) {
    g_autoptr(GStrvBuilder) command = link_command(toolchain);
    // nvcc knows the linker's -l and -L, and must be told to hand on all other options.
    if (toolchain->is_cuda)
        g_strv_builder_add(command, "--forward-unknown-to-host-compiler");
    g_strv_builder_addv(command, (const char **)inputs);
    return run_linker(toolchain, command, program, error);
}

bool toolchain_archive(const char *object, const char *archive, GError **error) {
    g_autoptr(GStrvBuilder) command = g_strv_builder_new();
    if (!add_words(command, "AR", choose_command(NULL, "AR", "ar"), error))
        return false;
    g_strv_builder_add_many(command, "rcs", archive, object, NULL);
    return run_tool("archiver", command, archive, error);
}
