#include "targets/driver/output_file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "targets/driver/fault.h"
#include "targets/driver/interrupt.h"

struct OutputFile {
    const char *path;
    char *target, *temporary;
};

static char *resolve(const char *path) {
    char *existing = realpath(path, NULL);
    if (existing || errno != ENOENT)
        return existing;
    g_autofree char *written_folder = g_path_get_dirname(path);
    g_autofree char *name = g_path_get_basename(path);
    g_autofree char *folder = realpath(written_folder, NULL);
    return folder ? g_build_filename(folder, name, NULL) : NULL;
}

static bool check_target(const char *target, const char *path, GError **error) {
    if (!target)
        return file_fault(error, "write", path);
    struct stat status;
    bool exists = stat(target, &status) == 0;
    if (exists && !S_ISREG(status.st_mode))
        return data_fault(error, "cannot write '%s': it is not a regular file", path);
    g_autofree char *folder = g_path_get_dirname(target);
    return (access(folder, W_OK | X_OK) == 0 && (!exists || access(target, W_OK) == 0)) ||
           file_fault(error, "write", path);
}

char *output_file_target(const char *path, GError **error) {
    g_autofree char *target = resolve(path);
    return check_target(target, path, error) ? g_steal_pointer(&target) : NULL;
}

// A file that is replaced hands on its permissions.
static FILE *open_temporary(OutputFile *file) {
    g_autofree char *folder = g_path_get_dirname(file->target);
    g_autofree char *name = g_build_filename(folder, ".stnc-XXXXXX", NULL);
    int descriptor = g_mkstemp_full(name, O_WRONLY | O_CLOEXEC, 0666);
    if (descriptor < 0)
        return NULL;
    file->temporary = g_steal_pointer(&name);
    struct stat replaced;
    if (stat(file->target, &replaced) == 0)
        fchmod(descriptor, replaced.st_mode & 0777);
    FILE *stream = fdopen(descriptor, "wb");
    if (!stream)
        close(descriptor);
    return stream;
}

static bool write_temporary(OutputFile *file, const Format *format, const Dataset *datasets,
                            int count, GError **error) {
    FILE *stream = open_temporary(file);
    if (!stream)
        return file_fault(error, "write", file->path);
    if (!format->write(&(Stream){stream, file->temporary}, datasets, count, error)) {
        fclose(stream);
        g_prefix_error(error, "cannot write '%s': ", file->path);
        return false;
    }
    bool is_whole = !ferror(stream);
    return (fclose(stream) == 0 && is_whole) || file_fault(error, "write", file->path);
}

OutputFile *output_file_write(const char *path, const Format *format, const Dataset *datasets,
                              int count, GError **error) {
    g_autoptr(OutputFile) file = g_new0(OutputFile, 1);
    interrupt_hold();
    file->path = path;
    file->target = output_file_target(path, error);
    return file->target && write_temporary(file, format, datasets, count, error) &&
                   check_not_interrupted(error)
               ? g_steal_pointer(&file)
               : NULL;
}

bool output_file_commit(OutputFile *file, GError **error) {
    if (rename(file->temporary, file->target) != 0)
        return file_fault(error, "write", file->path);
    g_clear_pointer(&file->temporary, g_free);
    return true;
}

void output_file_free(OutputFile *file) {
    if (file->temporary)
        unlink(file->temporary);
    g_free(file->temporary);
    g_free(file->target);
    g_free(file);
    interrupt_release();
}
