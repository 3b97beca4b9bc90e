#include "cli/choices.h"

const char *tile_dimension_name(TileDimension dimension) {
    static const char *const names[TILE_DIMENSIONS] = {"width", "height", "depth"};
    return names[dimension];
}

PassSet pass_set_of(const char *name) {
    for (int i = 0; pass_info(i); i++)
        if (pass_info(i)->optional && g_str_equal(pass_info(i)->name, name))
            return pass_bit(i);
    return 0;
}

const char *pass_set_text(Arena *arena, PassSet passes, const char *separator) {
    GString *text = arena_string(arena);
    for (int i = 0; pass_info(i); i++)
        if (passes >> i & 1)
            g_string_append_printf(text, "%s%s", text->len ? separator : "", pass_info(i)->name);
    return text->str;
}

const char *choices_text(Arena *arena, Choices choices) {
    GString *text = arena_string(arena);
    for (TileDimension d = 0; d < TILE_DIMENSIONS; d++)
        if (choices.tile[d])
            g_string_append_printf(text, "%s%s %" G_GINT64_FORMAT, text->len ? ", " : "",
                                   tile_dimension_name(d), choices.tile[d]);
    if (choices.skipped)
        g_string_append_printf(text, "%swithout %s", text->len ? ", " : "",
                               pass_set_text(arena, choices.skipped, " and "));
    return text->len ? text->str : "the default schedule";
}
