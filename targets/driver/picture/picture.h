// A field as one or more frames of pixels.
#ifndef STNC_TARGETS_DRIVER_PICTURE_PICTURE_H
#define STNC_TARGETS_DRIVER_PICTURE_PICTURE_H

#include "targets/driver/picture/canvas.h"
#include "targets/driver/picture/style.h"

typedef enum {
    PICTURE_MAP,    // each value is looked up in the palette
    PICTURE_COLOUR, // the last axis holds red, green and blue
    PICTURE_PLOT,   // each row is a curve
} PictureKind;

typedef struct {
    const Array *values;
    PictureKind kind;
    Style style; // with its map and scale settled, for all frames alike
    Palette palette;
    int64_t frames, rows, columns;
    Array pixels;
    Canvas canvas; // over the pixels
} Picture;

// The array has 1 to 3 axes. The picture must be cleared whether or not this succeeds.
bool picture_init(Picture *picture, const Array *values, Style style, GError **error);
void picture_clear(Picture *picture);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Picture, picture_clear)

// Replaces all of the canvas.
void picture_draw(Picture *picture, int64_t frame);

#endif
