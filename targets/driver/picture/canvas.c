#include "targets/driver/picture/canvas.h"

#include <glib.h>
#include <math.h>
#include <string.h>

void canvas_fill(Canvas *canvas, Box box, Colour colour) {
    for (int64_t y = MAX(box.y, 0); y < MIN(box.y + box.height, canvas->height); y++)
        for (int64_t x = MAX(box.x, 0); x < MIN(box.x + box.width, canvas->width); x++)
            canvas->pixels[y * canvas->width + x] = colour;
}

static double distance_to_segment(Point point, Point from, Point to) {
    double dx = to.x - from.x, dy = to.y - from.y, x = point.x - from.x, y = point.y - from.y;
    double squared = dx * dx + dy * dy;
    double along = squared > 0 ? CLAMP((x * dx + y * dy) / squared, 0, 1) : 0;
    return hypot(x - along * dx, y - along * dy);
}

static uint8_t mix(uint8_t under, uint8_t over, double cover) {
    return (uint8_t)lround(under + cover * (over - under));
}

void canvas_line(Canvas *canvas, Point from, Point to, Colour colour) {
    const double reach = 1.5; // half the width, and half a pixel over which it fades
    int64_t left = (int64_t)fmax(fmin(from.x, to.x) - reach, 0);
    int64_t top = (int64_t)fmax(fmin(from.y, to.y) - reach, 0);
    int64_t right = (int64_t)fmin(fmax(from.x, to.x) + reach, (double)canvas->width - 1);
    int64_t bottom = (int64_t)fmin(fmax(from.y, to.y) + reach, (double)canvas->height - 1);
    for (int64_t y = top; y <= bottom; y++) {
        for (int64_t x = left; x <= right; x++) {
            double distance = distance_to_segment((Point){(double)x, (double)y}, from, to);
            double cover = CLAMP(reach - distance, 0, 1);
            Colour *pixel = &canvas->pixels[y * canvas->width + x];
            *pixel =
                (Colour){mix(pixel->red, colour.red, cover), mix(pixel->green, colour.green, cover),
                         mix(pixel->blue, colour.blue, cover)};
        }
    }
}

enum { DOT = 2, DOTS_ACROSS = GLYPH_WIDTH / DOT, DOTS_DOWN = GLYPH_HEIGHT / DOT };

static const char characters[] = "0123456789.-+e";
static const char *const font[DOTS_DOWN] = {
    " ###    #    ###  ####  #   # #####  ###  #####  ###   ###                          ",
    "#   #  ##   #   #     # #   # #     #         # #   # #   #                         ",
    "#   #   #       #     # #   # ####  #         # #   # #   #               #    ###  ",
    "#   #   #     ##   ###  #####     # ####     #   ###   ####        ####  ###  #   # ",
    "#   #   #    #        #     #     # #   #   #   #   #     #               #   ##### ",
    "#   #   #   #         #     # #   # #   #   #   #   #     #                   #     ",
    " ###   ###  ##### ####      #  ###   ###    #    ###   ###    #                ###  ",
};

void canvas_number(Canvas *canvas, int64_t x, int64_t y, const char *text, Colour colour) {
    for (; *text; text++, x += GLYPH_WIDTH) {
        ptrdiff_t glyph = strchr(characters, *text) - characters;
        for (int row = 0; row < DOTS_DOWN; row++)
            for (int dot = 0; dot < DOTS_ACROSS; dot++)
                if (font[row][glyph * DOTS_ACROSS + dot] == '#')
                    canvas_fill(canvas, (Box){x + dot * DOT, y + row * DOT, DOT, DOT}, colour);
    }
}
