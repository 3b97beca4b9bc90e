// A range of values that is laid along an axis or a colour map, and the round numbers in it.
#ifndef STNC_TARGETS_DRIVER_PICTURE_SCALE_H
#define STNC_TARGETS_DRIVER_PICTURE_SCALE_H

#include "targets/driver/array.h"

// Both are finite, and low < high.
typedef struct {
    double low, high;
} Scale;

enum { MAX_TICKS = 12 };

typedef struct {
    int count;
    int widest; // in characters
    struct {
        double fraction;
        NumberText label;
    } at[MAX_TICKS];
} Ticks;

// Spans the finite elements. If they are all alike, it has that value in its middle.
Scale scale_of(const Array *array);
// A little wider at both ends.
Scale scale_with_margins(Scale scale);
// 0 at the low end, and 1 at the high end.
double scale_fraction(Scale scale, double value);
// At most `gaps` + 1 multiples of 1, 2 or 5 times a power of ten, at least `least_step` apart.
Ticks scale_ticks(Scale scale, int gaps, double least_step);

#endif
