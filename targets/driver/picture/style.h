// How a field is drawn: the words after the colon in `u.png:diverging,-1..1,x4`.
#ifndef STNC_TARGETS_DRIVER_PICTURE_STYLE_H
#define STNC_TARGETS_DRIVER_PICTURE_STYLE_H

#include "targets/driver/picture/colours.h"
#include "targets/driver/picture/scale.h"

typedef struct {
    bool has_map, has_scale; // otherwise the data decide
    ColourMap map;
    Scale scale;
    int64_t zoom;
    bool flip, legend, lines;
} Style;

// `words` may be NULL.
bool style_parse(const char *words, Style *style, GError **error);

#endif
