// Follows each `use` to its file, and loads every file once.
#include "parser/parser.h"

#include "lang/installation.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_FILES = 1000 };

typedef struct {
    const char *identity; // the interned real path, which is the same under any link or spelling
    const Source *source;
} OpenFile;

typedef struct {
    Arena *arena;
    Diagnostics *diagnostics;
    GHashTable *modules;  // identity -> AstModule, or NULL for a file with errors
    LIST(OpenFile) chain; // the files being loaded; each uses the next
    int files, bytes;     // so far
} Loader;

static bool is_over_limit(const Loader *loader) {
    return loader->files > MAX_FILES || loader->bytes > MAX_SOURCE_BYTES;
}

static AstModule *load_module(Loader *loader, const Source *source);

static const char *file_identity(const char *path) {
    g_autofree char *real = realpath(path, NULL);
    return g_intern_string(real != NULL ? real : path);
}

static const char *quoted_path(Loader *loader, AstName name) {
    if (g_path_is_absolute(name.text))
        return name.text;
    const char *user = name.span.source->path, *slash = strrchr(user, '/');
    int folder = slash != NULL ? (int)(slash + 1 - user) : 0;
    return arena_printf(loader->arena, "%.*s%s", folder, user, name.text);
}

static const char *find_own_file(Loader *loader, AstName name) {
    const char *path = quoted_path(loader, name);
    if (g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return path;
    report_error(loader->diagnostics, name.span, "there is no file `%s`", path);
    return NULL;
}

static const char *find_standard_module(Loader *loader, AstName name) {
    if (!g_str_has_prefix(name.text, "std.")) {
        report_error(loader->diagnostics, name.span, "there is no module `%s`", name.text);
        report_help(loader->diagnostics, "a library module is `std.name`; a file of your own goes "
                                         "in quotes, as in `use \"mine.stn\"`");
        return NULL;
    }
    g_autofree char *relative = g_strdelimit(g_strdup(name.text + strlen("std.")), ".", '/');
    const char *path =
        arena_printf(loader->arena, "%s/%s.stn", installed_stdlib(loader->arena), relative);
    if (g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return path;
    report_error(loader->diagnostics, name.span, "there is no standard module `%s`", name.text);
    report_help(loader->diagnostics, "it would be the file %s", path);
    return NULL;
}

static bool closes_cycle(Loader *loader, const char *identity, Span use) {
    int first = 0;
    while (first < loader->chain.count && loader->chain.items[first].identity != identity)
        first++;
    if (first == loader->chain.count)
        return false;
    GString *cycle = arena_string(loader->arena);
    for (int i = first; i < loader->chain.count; i++)
        g_string_append_printf(cycle, "%s -> ", loader->chain.items[i].source->path);
    report_error(loader->diagnostics, use, "this `use` closes a cycle: %s%s", cycle->str,
                 loader->chain.items[first].source->path);
    report_help(loader->diagnostics, "move what the files share into one that uses none of them");
    return true;
}

static bool has_room_for(Loader *loader, const Source *source, Span use) {
    if (++loader->files > MAX_FILES)
        report_error(loader->diagnostics, use, "the program has more than %d files", MAX_FILES);
    else if ((loader->bytes += source->length) > MAX_SOURCE_BYTES)
        report_error(loader->diagnostics, use, "with this file, the program is larger than %d MB",
                     MAX_SOURCE_BYTES >> 20);
    return !is_over_limit(loader);
}

static AstModule *read_module(Loader *loader, const char *path, Span use, bool is_library) {
    g_autoptr(GError) error = NULL;
    Source *source = source_read(loader->arena, path, &error);
    if (source == NULL)
        report_error(loader->diagnostics, use, "%s", error->message);
    else
        source->is_library = is_library;
    return source && has_room_for(loader, source, use) ? load_module(loader, source) : NULL;
}

static AstModule *used_module(Loader *loader, AstName name) {
    bool is_quoted = name.span.source->text[name.span.offset] == '"';
    const char *path = is_quoted ? find_own_file(loader, name) : find_standard_module(loader, name);
    if (path == NULL)
        return NULL;
    const char *identity = file_identity(path);
    if (closes_cycle(loader, identity, name.span))
        return NULL;
    if (!g_hash_table_contains(loader->modules, identity))
        g_hash_table_insert(loader->modules, (char *)identity,
                            read_module(loader, path, name.span, !is_quoted));
    return g_hash_table_lookup(loader->modules, identity);
}

static AstModule *load_module(Loader *loader, const Source *source) {
    AstModule *module = parse_file(loader->arena, loader->diagnostics, source);
    if (module == NULL)
        return NULL;
    PUSH(loader->arena, loader->chain, {file_identity(source->path), source});
    EACH (declaration, module->declarations)
        if (declaration->kind == DECL_USE && !is_over_limit(loader) &&
            !diagnostics_are_full(loader->diagnostics))
            declaration->module = used_module(loader, declaration->name);
    loader->chain.count--;
    return module;
}

AstModule *parse_program(Arena *arena, Diagnostics *diagnostics, const Source *source) {
    int errors_before = diagnostics_error_count(diagnostics);
    Loader loader = {arena, diagnostics, arena_map(arena), .files = 1, .bytes = source->length};
    AstModule *module = load_module(&loader, source);
    return diagnostics_error_count(diagnostics) == errors_before ? module : NULL;
}
