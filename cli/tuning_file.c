#include "cli/tuning_file.h"

#include "targets/driver/run_options.h"

#include <string.h>

enum { TUNING_VERSION = 1 };

#define SOURCE_SUFFIX ".stn"
#define HEADER_GROUP "tuning"
#define KERNEL_PREFIX "kernel "

typedef struct {
    Arena *arena;
    GKeyFile *keys;
    GError **error;
} Reader;

G_GNUC_PRINTF(2, 3)
static bool refuse(const Reader *reader, const char *format, ...) {
    va_list values;
    va_start(values, format);
    g_propagate_error(reader->error,
                      g_error_new_valist(G_KEY_FILE_ERROR, G_KEY_FILE_ERROR_PARSE, format, values));
    va_end(values);
    return false;
}

// NULL if the key is missing.
static const char *value_of(const Reader *reader, const char *group, const char *key) {
    char *value = g_key_file_get_value(reader->keys, group, key, NULL);
    return value ? arena_adopt(reader->arena, g_strstrip(value), g_free) : NULL;
}

static bool read_count(const Reader *reader, const char *group, const char *key, int64_t limit,
                       int64_t *count) {
    const char *value = value_of(reader, group, key);
    return g_ascii_string_to_signed(value, 10, 1, limit, count, NULL) ||
           refuse(reader,
                  "'%s' in [%s] takes a whole number from 1 to %" G_GINT64_FORMAT ", not '%s'", key,
                  group, limit, value);
}

static bool check_version(const Reader *reader) {
    int64_t version;
    if (!value_of(reader, HEADER_GROUP, "version"))
        return refuse(reader, "it has no 'version' in a group [" HEADER_GROUP "]");
    if (!read_count(reader, HEADER_GROUP, "version", INT32_MAX, &version))
        return false;
    return version <= TUNING_VERSION ||
           refuse(reader, "it has version %d, from a later stnc; this one reads up to version %d",
                  (int)version, TUNING_VERSION);
}

static void read_skipped(const Reader *reader, const char *list, TunedKernel *entry) {
    g_auto(GStrv) names = g_strsplit_set(list, ";, \t", -1);
    for (char **name = names; *name; name++) {
        entry->choices.skipped |= pass_set_of(*name);
        if (**name && !pass_set_of(*name))
            PUSH(reader->arena, entry->unknown_passes, arena_printf(reader->arena, "%s", *name));
    }
}

static bool read_key(const Reader *reader, const char *group, const char *key, TunedKernel *entry) {
    for (TileDimension d = 0; d < TILE_DIMENSIONS; d++)
        if (g_str_equal(key, tile_dimension_name(d)))
            return read_count(reader, group, key, d == TILE_DEPTH ? MAX_DEPTH : MAX_TILE,
                              &entry->choices.tile[d]);
    const char *value = value_of(reader, group, key);
    if (g_str_equal(key, "skip"))
        read_skipped(reader, value, entry);
    else if (g_str_equal(key, "program"))
        entry->program = value;
    else if (g_str_equal(key, "processor"))
        entry->processor = value;
    else
        return refuse(reader, "[%s] has the unknown key '%s'", group, key);
    return true;
}

static bool read_kernel(const Reader *reader, const char *group, TuningFile *file) {
    if (!g_str_has_prefix(group, KERNEL_PREFIX))
        return refuse(reader, "expected a group [" KERNEL_PREFIX "NAME], but found [%s]", group);
    TunedKernel entry = {arena_printf(reader->arena, "%s", group + strlen(KERNEL_PREFIX))};
    g_auto(GStrv) keys = g_key_file_get_keys(reader->keys, group, NULL, NULL);
    for (char **key = keys; *key; key++)
        if (!read_key(reader, group, *key, &entry))
            return false;
    PUSH(reader->arena, file->kernels, entry);
    return true;
}

static bool read_kernels(const Reader *reader, TuningFile *file) {
    g_auto(GStrv) groups = g_key_file_get_groups(reader->keys, NULL);
    for (char **group = groups; *group; group++)
        if (!g_str_equal(*group, HEADER_GROUP) && !read_kernel(reader, *group, file))
            return false;
    return true;
}

static bool read_text(const Reader *reader, const Source *text, TuningFile *file) {
    Span place;
    const char *fault = source_fault(reader->arena, text, &place);
    if (fault)
        return refuse(reader, "%s", fault);
    return g_key_file_load_from_data(reader->keys, text->text, (gsize)text->length,
                                     G_KEY_FILE_KEEP_COMMENTS, reader->error) &&
           check_version(reader) && read_kernels(reader, file);
}

static bool read_file(const Reader *reader, TuningFile *file) {
    file->exists = g_file_test(file->path, G_FILE_TEST_EXISTS);
    if (!file->exists)
        return true;
    const Source *text = source_read(reader->arena, file->path, reader->error);
    if (text && read_text(reader, text, file))
        return true;
    g_prefix_error(reader->error, "cannot use the tuning file '%s': ", file->path);
    return false;
}

const TuningFile *tuning_file_parse(Arena *arena, const Source *text, GError **error) {
    TuningFile *file = NEW(arena, TuningFile, text->path, .exists = true);
    g_autoptr(GKeyFile) keys = g_key_file_new();
    return read_text(&(Reader){arena, keys, error}, text, file) ? file : NULL;
}

const TuningFile *tuning_file_read(Arena *arena, const char *source_path, bool for_device,
                                   GError **error) {
    const char *suffix = strrchr(source_path, '.');
    size_t stem = suffix && g_ascii_strcasecmp(suffix, SOURCE_SUFFIX) == 0
                      ? (size_t)(suffix - source_path)
                      : strlen(source_path);
    TuningFile *file =
        NEW(arena, TuningFile,
            arena_printf(arena, "%.*s%s.tune", (int)stem, source_path, for_device ? ".cuda" : ""));
    g_autoptr(GKeyFile) keys = g_key_file_new();
    return read_file(&(Reader){arena, keys, error}, file) ? file : NULL;
}

const TunedKernel *tuning_file_find(const TuningFile *file, const char *kernel) {
    EACH_REF (entry, file->kernels)
        if (g_str_equal(entry->kernel, kernel))
            return entry;
    return NULL;
}

static void set_kernel(Arena *arena, GKeyFile *keys, const TunedKernel *entry) {
    const char *group = arena_printf(arena, KERNEL_PREFIX "%s", entry->kernel);
    const Choices *choices = &entry->choices;
    g_key_file_remove_group(keys, group, NULL);
    g_key_file_set_value(keys, group, "program", entry->program);
    g_key_file_set_value(keys, group, "processor", entry->processor);
    for (TileDimension d = 0; d < TILE_DIMENSIONS; d++)
        if (choices->tile[d])
            g_key_file_set_int64(keys, group, tile_dimension_name(d), choices->tile[d]);
    if (choices->skipped)
        g_key_file_set_value(keys, group, "skip", pass_set_text(arena, choices->skipped, ";"));
}

bool tuning_file_save(Arena *arena, const TuningFile *file, const TunedKernel *entry,
                      GError **error) {
    g_autoptr(GKeyFile) keys = g_key_file_new();
    if (!read_file(&(Reader){arena, keys, error}, &(TuningFile){file->path}))
        return false;
    g_key_file_set_integer(keys, HEADER_GROUP, "version", TUNING_VERSION);
    set_kernel(arena, keys, entry);
    if (g_key_file_save_to_file(keys, file->path, error))
        return true;
    g_prefix_error(error, "cannot write '%s': ", file->path);
    return false;
}
