// Each map is a path through Björn Ottosson's Oklab, a space in which equal steps look equal.
#include "targets/driver/picture/colours.h"

#include <glib.h>
#include <math.h>

uint8_t colour_sample(double fraction) {
    return (uint8_t)lround(255 * fmin(fmax(fraction, 0), 1));
}

static uint8_t encode_light(double light) {
    return colour_sample(light <= 0.0031308 ? 12.92 * light : 1.055 * pow(light, 1 / 2.4) - 0.055);
}

static Colour from_oklab(double lightness, double chroma, double hue_degrees) {
    double hue = hue_degrees * G_PI / 180, a = chroma * cos(hue), b = chroma * sin(hue);
    double l = pow(lightness + 0.3963377774 * a + 0.2158037573 * b, 3);
    double m = pow(lightness - 0.1055613458 * a - 0.0638541728 * b, 3);
    double s = pow(lightness - 0.0894841775 * a - 1.2914855480 * b, 3);
    return (Colour){encode_light(+4.0767416621 * l - 3.3077115913 * m + 0.2309699292 * s),
                    encode_light(-1.2684380046 * l + 2.6097574011 * m - 0.3413193965 * s),
                    encode_light(-0.0041960863 * l - 0.7034186147 * m + 1.7076147010 * s)};
}

// The chroma falls off towards the ends, where sRGB has less room for it.
static Colour map_colour(ColourMap map, double fraction) {
    if (map == COLOURS_SEQUENTIAL)
        return from_oklab(0.18 + 0.78 * fraction, 0.08 + 0.09 * sin(G_PI * fraction),
                          270 + 195 * fraction);
    if (map == COLOURS_DIVERGING) {
        double distance = fabs(2 * fraction - 1);
        return from_oklab(0.97 - 0.57 * distance, 0.15 * sin(2 * distance),
                          fraction < 0.5 ? 240 + 22 * distance : 48 - 26 * distance);
    }
    uint8_t grey = colour_sample(fraction);
    return (Colour){grey, grey, grey};
}

void palette_init(Palette *palette, ColourMap map) {
    for (int i = 0; i < PALETTE_COLOURS; i++)
        palette->colours[i] = map_colour(map, (double)i / (PALETTE_COLOURS - 1));
}

Colour palette_colour(const Palette *palette, double fraction) {
    return palette->colours[lround(CLAMP(fraction, 0, 1) * (PALETTE_COLOURS - 1))];
}
