// An entry appears by one rename and never changes, so parallel and killed runs need no locks.
#include "cli/cache.h"

#include "cli/workspace.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <string.h>
#include <unistd.h>
#include <utime.h>

enum { CACHE_BYTES = 128 << 20, DIGEST_LENGTH = 64 };

typedef struct {
    char *path;
    int64_t bytes, last_use;
} Entry;

static bool refuse_directory(const char *directory, const char *reason, GError **error) {
    g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_ACCES,
                "cannot keep compiled programs in '%s': %s; set XDG_CACHE_HOME to a directory of "
                "your own",
                directory, reason);
    return false;
}

// What the cache holds is run, so nobody else may be able to write there.
static bool prepare_directory(const char *directory, GError **error) {
    GStatBuf status;
    if (g_mkdir_with_parents(directory, 0700) != 0 || g_stat(directory, &status) != 0)
        return refuse_directory(directory, g_strerror(errno), error);
    if (status.st_uid != geteuid() || (status.st_mode & (S_IWGRP | S_IWOTH)))
        return refuse_directory(directory, "other users can write there", error);
    return true;
}

static char *entry_path(const char *directory, const Toolchain *toolchain, const char *source) {
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
    toolchain_fingerprint(toolchain, checksum);
    g_checksum_update(checksum, (const guchar *)source, -1);
    return g_strdup_printf("%s/%s.so", directory, g_checksum_get_string(checksum));
}

static void entry_clear(void *entry) {
    g_free(((Entry *)entry)->path);
}

static int latest_first(const void *left, const void *right) {
    const Entry *a = left, *b = right;
    return (a->last_use < b->last_use) - (a->last_use > b->last_use);
}

// An entry, or the draft of one. Whatever else the directory holds is not for stnc to remove.
static bool is_entry_name(const char *name) {
    return strspn(name, "0123456789abcdef") == DIGEST_LENGTH &&
           g_str_has_prefix(name + DIGEST_LENGTH, ".so");
}

static GArray *list_entries(const char *directory) {
    GArray *entries = g_array_new(FALSE, FALSE, sizeof(Entry));
    g_array_set_clear_func(entries, entry_clear);
    g_autoptr(GDir) listing = g_dir_open(directory, 0, NULL);
    for (const char *name; listing && (name = g_dir_read_name(listing));) {
        g_autofree char *path = g_build_filename(directory, name, NULL);
        GStatBuf status;
        if (!is_entry_name(name) || g_stat(path, &status) != 0) // another run may remove it
            continue;
        Entry entry = {g_steal_pointer(&path), status.st_size, status.st_mtime};
        g_array_append_val(entries, entry);
    }
    return entries;
}

// Keeps the files that were used last. Those that a killed run left behind age out with the rest.
static void trim(const char *directory) {
    g_autoptr(GArray) entries = list_entries(directory);
    g_array_sort(entries, latest_first);
    int64_t total = 0;
    for (guint i = 0; i < entries->len; i++) {
        const Entry *entry = &g_array_index(entries, Entry, i);
        total += entry->bytes;
        if (total > CACHE_BYTES)
            g_remove(entry->path);
    }
}

static char *digest_of(const char *code, gsize bytes) {
    return g_compute_checksum_for_data(G_CHECKSUM_SHA256, (const guchar *)code, bytes);
}

// An entry is the library and then its digest, which the loader does not look at.
static bool store_entry(const char *library, const char *path, GError **error) {
    g_autofree char *code = NULL;
    gsize bytes;
    if (!g_file_get_contents(library, &code, &bytes, error))
        return false;
    g_autofree char *digest = digest_of(code, bytes);
    g_autoptr(GString) entry = g_string_append(g_string_new_len(code, (gssize)bytes), digest);
    return g_file_set_contents_full(path, entry->str, (gssize)entry->len,
                                    G_FILE_SET_CONTENTS_CONSISTENT, 0700, error);
}

// The loader would crash on a library that a failing disk or a broken copy has cut short.
static bool is_whole(const char *path) {
    g_autofree char *entry = NULL;
    gsize bytes;
    if (!g_file_get_contents(path, &entry, &bytes, NULL) || bytes < DIGEST_LENGTH)
        return false;
    g_autofree char *digest = digest_of(entry, bytes - DIGEST_LENGTH);
    return g_str_equal(digest, entry + bytes - DIGEST_LENGTH);
}

static bool compile_entry(const Toolchain *toolchain, const char *text, const char *path,
                          GError **error) {
    g_autoptr(Workspace) workspace = workspace_new(error);
    if (!workspace)
        return false;
    const char *source = workspace_path(workspace, "program%s", toolchain_suffix(toolchain));
    const char *object = workspace_path(workspace, "program.o");
    const char *library = workspace_path(workspace, "program.so");
    return g_file_set_contents(source, text, -1, error) &&
           toolchain_compile(toolchain, source, object, error) &&
           toolchain_link(toolchain, object, library, error) && store_entry(library, path, error);
}

char *cache_library(const Toolchain *toolchain, const char *source, GError **error) {
    g_autofree char *directory = g_build_filename(g_get_user_cache_dir(), "stnc", NULL);
    if (!prepare_directory(directory, error))
        return NULL;
    g_autofree char *path = entry_path(directory, toolchain, source);
    // Touching an entry both finds it and puts it last in line for any other run's trim.
    if (g_utime(path, NULL) != 0 || !is_whole(path)) {
        trim(directory);
        if (!compile_entry(toolchain, source, path, error))
            return NULL;
    }
    return g_steal_pointer(&path);
}
