#include "targets/bindings/names.h"

#include "targets/bindings/c_text.h"
#include "targets/bindings/reserved.h"

#include <limits.h>
#include <string.h>

enum { FORTRAN_NAME_LIMIT = 63 };
// Leaves room for a prefix and suffixes in a file name of 255 bytes.
enum { MODULE_NAME_LIMIT = 240 };

typedef struct {
    const char *name, *spelling;
    const char **result;
} Request;

struct NameScope {
    Arena *arena;
    HostLanguage language;
    GHashTable *taken;
    LIST(Request) requests;
};

NameScope *name_scope_new(Arena *arena, HostLanguage language) {
    GHashTable *taken = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    arena_adopt(arena, taken, (GDestroyNotify)g_hash_table_unref);
    return NEW(arena, NameScope, arena, language, taken);
}

// Returns whether the word was still free.
static bool take(NameScope *scope, const char *word) {
    bool ignores_case = scope->language == HOST_FORTRAN;
    return g_hash_table_add(scope->taken,
                            ignores_case ? g_ascii_strdown(word, -1) : g_strdup(word));
}

static bool claim(NameScope *scope, const char *word) {
    static bool (*const is_reserved[])(const char *name) = {[HOST_C] = reserved_in_c,
                                                            [HOST_PYTHON] = reserved_in_python,
                                                            [HOST_FORTRAN] = reserved_in_fortran};
    return !is_reserved[scope->language](word) && take(scope, word);
}

void name_scope_reserve(NameScope *scope, const char *words) {
    g_auto(GStrv) list = g_strsplit(words, " ", -1);
    for (char **word = list; *word; word++)
        take(scope, *word);
}

// Generated code and the runtime own the prefix stn_; compilers own a leading underscore.
static char *compiled_spelling(const char *name) {
    g_autofree char *word = c_identifier(name);
    bool intrudes = word[0] == '_' || g_ascii_strncasecmp(word, "stn_", 4) == 0 ||
                    g_ascii_strcasecmp(word, "stn") == 0;
    return g_strconcat(intrudes ? "n" : "", word, NULL);
}

static bool is_python_identifier(const char *word) {
    return g_regex_match_simple("^[_\\p{L}\\p{Nl}][_\\p{L}\\p{Nl}\\p{Nd}\\p{Mn}\\p{Mc}]*$", word, 0,
                                0);
}

// Python reads identifiers in NFKC, and inside a class rewrites those that open with `__`.
static char *python_spelling(const char *name) {
    g_autofree char *normal = g_utf8_normalize(name, -1, G_NORMALIZE_NFKC);
    g_autofree char *word = is_python_identifier(normal) ? g_strdup(normal) : c_identifier(name);
    return g_strconcat(g_str_has_prefix(word, "__") ? "n" : "", word, NULL);
}

static char *spelling(HostLanguage language, const char *name) {
    char *word = language == HOST_PYTHON ? python_spelling(name) : compiled_spelling(name);
    if (language == HOST_FORTRAN && strlen(word) > FORTRAN_NAME_LIMIT)
        word[FORTRAN_NAME_LIMIT] = '\0';
    return word;
}

void name_scope_request(NameScope *scope, const char *name, const char **result) {
    *result = NULL;
    char *word = arena_adopt(scope->arena, spelling(scope->language, name), g_free);
    PUSH(scope->arena, scope->requests, (Request){name, word, result});
}

// Where Fortran has no room for more underscores, a number takes the place of the word's end.
static const char *variant(NameScope *scope, const char *word, int attempt) {
    if (scope->language == HOST_FORTRAN && (int)strlen(word) + attempt > FORTRAN_NAME_LIMIT)
        return arena_printf(scope->arena, "%.*s_%d", FORTRAN_NAME_LIMIT - 8, word, attempt);
    g_autofree char *underscores = g_strnfill((gsize)attempt, '_');
    return arena_printf(scope->arena, "%s%s", word, underscores);
}

// Gives the request the first free variant, if there is one among the first `attempts`.
static void serve(NameScope *scope, Request request, int attempts) {
    for (int attempt = 0; attempt < attempts && !*request.result; attempt++) {
        const char *candidate = variant(scope, request.spelling, attempt);
        if (claim(scope, candidate))
            *request.result = candidate;
    }
}

void name_scope_settle(NameScope *scope) {
    EACH (request, scope->requests)
        serve(scope, request, g_str_equal(request.spelling, request.name) ? 1 : 0);
    EACH (request, scope->requests)
        serve(scope, request, g_str_equal(request.spelling, request.name) ? INT_MAX : 0);
    EACH (request, scope->requests)
        serve(scope, request, INT_MAX);
    scope->requests.count = 0;
}

const char **name_scope_request_parameters(NameScope *scope, const stn_kernel_info *kernel) {
    const char **names = NEW_ARRAY(scope->arena, const char *, kernel->parameter_count);
    for (int p = 0; p < kernel->parameter_count; p++)
        name_scope_request(scope, kernel->parameters[p].name, &names[p]);
    return names;
}

char *module_name_for_path(const char *path) {
    g_autofree char *stem = g_path_get_basename(path);
    char *suffix = strrchr(stem, '.');
    if (suffix && suffix != stem)
        *suffix = '\0';
    g_autofree char *word = compiled_spelling(stem);
    return g_strdup_printf("%.*s%s", MODULE_NAME_LIMIT, word,
                           reserved_for_modules(word) ? "_" : "");
}
