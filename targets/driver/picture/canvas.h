// Pixels in memory, and the few shapes that pictures are made of. Drawing is clipped at the edges.
#ifndef STNC_TARGETS_DRIVER_PICTURE_CANVAS_H
#define STNC_TARGETS_DRIVER_PICTURE_CANVAS_H

#include "targets/driver/picture/colours.h"

typedef struct {
    int64_t width, height;
    Colour *pixels; // row by row, from the top
} Canvas;

typedef struct {
    double x, y;
} Point;

typedef struct {
    int64_t x, y, width, height;
} Box;

// Of a character, with the gap after it.
enum { GLYPH_WIDTH = 12, GLYPH_HEIGHT = 14 };

void canvas_fill(Canvas *canvas, Box box, Colour colour);
// Two pixels wide, with smooth edges.
void canvas_line(Canvas *canvas, Point from, Point to, Colour colour);
// `text` is a finite number, and x and y are its top left corner.
void canvas_number(Canvas *canvas, int64_t x, int64_t y, const char *text, Colour colour);

#endif
