// Any text gives either an error or choices that the command line would accept too.
#include "cli/tuning_file.h"
#include "targets/driver/run_options.h"
#include "tests/libfuzzer/harness.h"

static void assert_in_range(Choices choices) {
    for (TileDimension d = 0; d < TILE_DIMENSIONS; d++)
        g_assert(choices.tile[d] >= 0 &&
                 choices.tile[d] <= (d == TILE_DEPTH ? MAX_DEPTH : MAX_TILE));
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    g_autoptr(Arena) arena = arena_new();
    g_autoptr(GError) error = NULL;
    const TuningFile *file =
        tuning_file_parse(arena, source_new(arena, "a.tune", (const char *)bytes, size), &error);
    g_assert((file == NULL) == (error != NULL));
    if (!file)
        return 0;
    EACH_REF (entry, file->kernels) {
        g_assert(tuning_file_find(file, entry->kernel) == entry);
        g_assert(*choices_text(arena, entry->choices));
        assert_in_range(entry->choices);
    }
    return 0;
}
