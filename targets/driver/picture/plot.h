// Draws values against their index.
#ifndef STNC_TARGETS_DRIVER_PICTURE_PLOT_H
#define STNC_TARGETS_DRIVER_PICTURE_PLOT_H

#include "targets/driver/picture/canvas.h"
#include "targets/driver/picture/scale.h"

enum { PLOT_WIDTH = 800, PLOT_HEIGHT = 450 };

// Rows of an array that follow one another, from the element `first`.
typedef struct {
    const Array *values;
    int64_t first, count, length;
} Curves;

// A value that is not finite leaves a gap.
void plot_draw(Canvas *canvas, Curves curves, Scale scale);

#endif
