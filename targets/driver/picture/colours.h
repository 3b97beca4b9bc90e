// Colour maps whose lightness changes at an even rate, so that they add no edges to the data.
#ifndef STNC_TARGETS_DRIVER_PICTURE_COLOURS_H
#define STNC_TARGETS_DRIVER_PICTURE_COLOURS_H

#include <stdint.h>

typedef struct {
    uint8_t red, green, blue; // sRGB
} Colour;

typedef enum {
    COLOURS_SEQUENTIAL, // from dark blue through red to pale yellow
    COLOURS_DIVERGING,  // from blue through white to red
    COLOURS_GREY,       // in proportion to the value, as a picture is read
} ColourMap;

// Odd, so that a diverging map has a middle.
enum { PALETTE_COLOURS = 511 };

typedef struct {
    Colour colours[PALETTE_COLOURS];
} Palette;

void palette_init(Palette *palette, ColourMap map);
// A fraction beyond 0..1 gets the colour of that end. It must not be NaN.
Colour palette_colour(const Palette *palette, double fraction);
// The 8-bit sample for a fraction, likewise, but 0 for NaN.
uint8_t colour_sample(double fraction);

#endif
