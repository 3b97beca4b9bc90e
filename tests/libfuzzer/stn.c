// Any text gives either an error or a program that the verifier accepts.
#include "ir/verify.h"
#include "parser/parser.h"
#include "sema/sema.h"
#include "tests/libfuzzer/harness.h"

#include <string.h>

// The linker's --wrap puts this in place of GLib's, which leaks its table each time that it grows.
const char *__wrap_g_intern_string(const char *text) {
    static GStringChunk *strings;
    strings = strings ? strings : g_string_chunk_new(4096);
    return g_string_chunk_insert_const(strings, text);
}

// The source's folder does not exist, so only an absolute path could reach a file of this machine.
static bool may_use_a_file(const Source *source) {
    return strstr(source->text, "\"/") != NULL;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    g_autoptr(Arena) arena = arena_new();
    const Source *source = source_new(arena, "nowhere/a.stn", (const char *)bytes, size);
    if (may_use_a_file(source))
        return 0;
    Diagnostics *diagnostics = diagnostics_new(arena);
    const AstModule *module = parse_program(arena, diagnostics, source);
    Program *program = module ? check_program(arena, diagnostics, module) : NULL;
    g_assert((program == NULL) == (diagnostics_error_count(diagnostics) > 0));
    g_assert(g_utf8_validate(diagnostics_text(diagnostics), -1, NULL));
    if (program)
        g_assert_cmpstr(verify_program(program), ==, NULL);
    return 0;
}
