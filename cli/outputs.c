#include "cli/outputs.h"

#include "targets/bindings/bindings.h"
#include "targets/driver/interrupt.h"

#include <errno.h>
#include <glib/gstdio.h>

// The mark stands in a generated file's first line.
enum { MARK_REACH = 200 };

static bool refuse(const char *path, const char *reason, GError **error) {
    g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_FAILED, "cannot write '%s': %s", path, reason);
    return false;
}

static bool is_among(const GStatBuf *file, const char *const *paths) {
    for (GStatBuf other; *paths; paths++)
        if (g_stat(*paths, &other) == 0 && other.st_dev == file->st_dev &&
            other.st_ino == file->st_ino)
            return true;
    return false;
}

static bool has_mark(const char *path) {
    g_autofree char *text = NULL;
    return g_file_get_contents(path, &text, NULL, NULL) &&
           g_strstr_len(text, MARK_REACH, GENERATED_MARK);
}

static bool check_output(const Output *output, const char *const *inputs, GError **error) {
    GStatBuf old;
    if (g_stat(output->path, &old) != 0)
        return true;
    if (!S_ISREG(old.st_mode))
        return refuse(output->path, "it is not a regular file", error);
    if (is_among(&old, inputs))
        return refuse(output->path, "it is an input", error);
    if (output->kind == OUTPUT_SOURCE && old.st_size > 0 && !has_mark(output->path))
        return refuse(output->path,
                      "stnc did not make the file that is there; move it, or choose another "
                      "directory with -o",
                      error);
    return true;
}

// Writes the content under a new name beside its place, from where a rename cannot run out of room.
static char *write_draft(const Output *output, GError **error) {
    g_autofree char *directory = g_path_get_dirname(output->path);
    if (g_mkdir_with_parents(directory, 0777) != 0) {
        refuse(output->path, g_strerror(errno), error);
        return NULL;
    }
    g_autofree char *unique = g_uuid_string_random();
    g_autofree char *draft = g_strdup_printf("%s/.stnc-%s", directory, unique);
    g_autoptr(GError) fault = NULL;
    if (g_file_set_contents_full(draft, output->content, (gssize)output->bytes,
                                 G_FILE_SET_CONTENTS_CONSISTENT,
                                 output->kind == OUTPUT_PROGRAM ? 0777 : 0666, &fault))
        return g_steal_pointer(&draft);
    refuse(output->path, fault->message, error);
    return NULL;
}

// A draft that was renamed is no longer there to remove.
static void discard_draft(void *draft) {
    g_remove(draft);
    g_free(draft);
}

static bool replace_files(OutputList outputs, GError **error) {
    g_autoptr(GPtrArray) drafts = g_ptr_array_new_with_free_func(discard_draft);
    EACH_REF (output, outputs) {
        char *draft = write_draft(output, error);
        if (!draft)
            return false;
        g_ptr_array_add(drafts, draft);
    }
    for (int i = 0; i < outputs.count; i++)
        if (g_rename(drafts->pdata[i], outputs.items[i].path) != 0)
            return refuse(outputs.items[i].path, g_strerror(errno), error);
    return true;
}

bool outputs_write(OutputList outputs, const char *const *inputs, GError **error) {
    EACH_REF (output, outputs)
        if (!check_output(output, inputs, error))
            return false;
    interrupt_hold();
    bool succeeded = replace_files(outputs, error);
    interrupt_release();
    return succeeded;
}
