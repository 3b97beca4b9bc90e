#include "targets/driver/format.h"

#include <string.h>
#include <sys/stat.h>

#include "targets/driver/fault.h"

static const Format *const formats[] = {
    &npy_format,
    &mtx_format,
    &png_format,
#ifdef STNC_HAS_NETCDF
    &netcdf_format,
#endif
};

void dataset_clear(Dataset *dataset) {
    array_clear(&dataset->values);
    array_clear(&dataset->rows);
    array_clear(&dataset->columns);
}

static const Format *format_of(const char *path) {
    const char *suffix = strrchr(path, '.');
    for (size_t i = 0; suffix && i < G_N_ELEMENTS(formats); i++)
        if (g_ascii_strcasecmp(suffix, formats[i]->suffix) == 0)
            return formats[i];
    return NULL;
}

bool location_parse(const char *text, Location *location) {
    const char *colon = format_of(text) ? NULL : strrchr(text, ':');
    g_autofree char *path = colon ? g_strndup(text, colon - text) : g_strdup(text);
    const Format *format = format_of(path);
    if (!format || (colon && !format->takes_detail))
        return false;
    *location = (Location){format, g_steal_pointer(&path), colon ? colon + 1 : NULL};
    return true;
}

char *format_suffixes(void) {
    GString *text = g_string_new(formats[0]->suffix);
    for (size_t i = 1; i < G_N_ELEMENTS(formats); i++)
        g_string_append_printf(text, "%s%s", i + 1 < G_N_ELEMENTS(formats) ? ", " : " or ",
                               formats[i]->suffix);
    return g_string_free(text, false);
}

bool format_read(const Location *location, const Label *label, Dataset *dataset, GError **error) {
    const char *path = location->path;
    struct stat status;
    if (stat(path, &status) != 0)
        return file_fault(error, "read", path);
    if (!S_ISREG(status.st_mode))
        return data_fault(error, "cannot read '%s': it is not a regular file", path);
    FILE *file = fopen(path, "rb");
    if (!file)
        return file_fault(error, "read", path);
    bool succeeded =
        location->format->read(&(Stream){file, path, status.st_size}, label, dataset, error);
    fclose(file);
    return succeeded;
}
