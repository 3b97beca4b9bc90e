#include "targets/driver/picture/style.h"

#include <float.h>
#include <math.h>
#include <string.h>

#include "targets/driver/fault.h"

enum { MAX_ZOOM = 64 };

static const char *const map_names[] = {[COLOURS_SEQUENTIAL] = "sequential",
                                        [COLOURS_DIVERGING] = "diverging",
                                        [COLOURS_GREY] = "grey"};

static bool take_scale(const char *word, Style *style, GError **error) {
    g_auto(GStrv) ends = g_strsplit(word, "..", 2);
    Scale *scale = &style->scale;
    style->has_scale = number_parse_real(ends[0], &scale->low) && isfinite(scale->low) &&
                       number_parse_real(ends[1], &scale->high) && isfinite(scale->high) &&
                       scale->high - scale->low > DBL_MIN;
    return style->has_scale ||
           usage_fault(error, "a range is two numbers, the lower first, but got '%s'", word);
}

static bool take_word(const char *word, Style *style, GError **error) {
    for (ColourMap map = 0; map < G_N_ELEMENTS(map_names); map++) {
        if (g_str_equal(word, map_names[map])) {
            style->map = map;
            return style->has_map = true;
        }
    }
    bool *flag = g_str_equal(word, "flip")     ? &style->flip
                 : g_str_equal(word, "legend") ? &style->legend
                 : g_str_equal(word, "lines")  ? &style->lines
                                               : NULL;
    if (flag)
        return *flag = true;
    if (strstr(word, ".."))
        return take_scale(word, style, error);
    return (*word == 'x' &&
            g_ascii_string_to_signed(word + 1, 10, 1, MAX_ZOOM, &style->zoom, NULL)) ||
           usage_fault(error,
                       "a picture takes sequential, diverging, grey, LOW..HIGH, x1 to x%d, flip, "
                       "legend and lines, but got '%s'",
                       MAX_ZOOM, word);
}

bool style_parse(const char *words, Style *style, GError **error) {
    *style = (Style){.zoom = 1};
    g_auto(GStrv) list = g_strsplit(words ? words : "", ",", -1);
    for (char **word = list; *word; word++)
        if (!take_word(*word, style, error))
            return false;
    return true;
}
