#include "targets/driver/picture/plot.h"

#include <math.h>
#include <string.h>

enum { MARGIN = 24, GAP = 10, VALUE_GAPS = 8, INDEX_GAPS = 6 };

static const Colour paper = {255, 255, 255}, rule = {225, 225, 225}, ink = {60, 60, 60};

typedef struct {
    Canvas *canvas;
    Box area;
    Scale indices, values;
} Plot;

static Point place(const Plot *plot, double across, double up) {
    Box area = plot->area;
    return (Point){(double)area.x + across * (double)area.width,
                   (double)area.y + (1 - CLAMP(up, 0, 1)) * (double)area.height};
}

static int64_t label_width(const NumberText *label) {
    return (int64_t)strlen(label->text) * GLYPH_WIDTH;
}

static void draw_axes(const Plot *plot, const Ticks *values, const Ticks *indices) {
    Canvas *canvas = plot->canvas;
    Box area = plot->area;
    for (int i = 0; i < values->count; i++) {
        const NumberText *label = &values->at[i].label;
        int64_t y = lround(place(plot, 0, values->at[i].fraction).y);
        canvas_fill(canvas, (Box){area.x, y, area.width, 1}, rule);
        canvas_number(canvas, area.x - GAP - label_width(label), y - GLYPH_HEIGHT / 2, label->text,
                      ink);
    }
    for (int i = 0; i < indices->count; i++) {
        const NumberText *label = &indices->at[i].label;
        int64_t x = lround(place(plot, indices->at[i].fraction, 0).x);
        canvas_fill(canvas, (Box){x, area.y, 1, area.height}, rule);
        canvas_number(canvas, x - label_width(label) / 2, area.y + area.height + GAP, label->text,
                      ink);
    }
    canvas_fill(canvas, (Box){area.x, area.y, 1, area.height}, ink);
    canvas_fill(canvas, (Box){area.x, area.y + area.height, area.width + 1, 1}, ink);
}

// Elements that share a column of pixels are drawn as their two extremes, so no spike is lost.
static void draw_curve(const Plot *plot, const Array *values, int64_t first, int64_t length,
                       Colour colour) {
    int64_t share = length / (2 * plot->area.width) + 1;
    Point pen = {NAN};
    for (int64_t start = 0; start < length; start += share) {
        double low = INFINITY, high = -INFINITY;
        for (int64_t i = start; i < MIN(start + share, length); i++) {
            double value = array_real(values, first + i);
            if (isfinite(value)) {
                low = MIN(low, value);
                high = MAX(high, value);
            }
        }
        if (low > high) {
            pen.x = NAN;
            continue;
        }
        double across = scale_fraction(plot->indices, (double)start);
        Point bottom = place(plot, across, scale_fraction(plot->values, low));
        Point top = place(plot, across, scale_fraction(plot->values, high));
        canvas_line(plot->canvas, isnan(pen.x) ? bottom : pen, bottom, colour);
        if (low < high)
            canvas_line(plot->canvas, bottom, top, colour);
        pen = top;
    }
}

void plot_draw(Canvas *canvas, Curves curves, Scale scale) {
    Plot plot = {canvas, .indices = {0, (double)MAX(curves.length - 1, 1)}, .values = scale};
    Ticks values = scale_ticks(plot.values, VALUE_GAPS, 0);
    Ticks indices = scale_ticks(plot.indices, INDEX_GAPS, 1);
    int64_t left = MARGIN + values.widest * GLYPH_WIDTH;
    int64_t right = MAX(MARGIN, indices.widest * GLYPH_WIDTH / 2);
    plot.area = (Box){left, MARGIN, canvas->width - left - right,
                      canvas->height - 2 * MARGIN - GLYPH_HEIGHT};
    canvas_fill(canvas, (Box){0, 0, canvas->width, canvas->height}, paper);
    draw_axes(&plot, &values, &indices);

    // Later curves are lighter. Neither end of the map would stand out against paper and ink.
    Palette palette;
    palette_init(&palette, COLOURS_SEQUENTIAL);
    for (int64_t curve = 0; curve < curves.count; curve++) {
        double order = (double)curve / (double)MAX(curves.count - 1, 1);
        draw_curve(&plot, curves.values, curves.first + curve * curves.length, curves.length,
                   palette_colour(&palette, 0.2 + 0.55 * order));
    }
}
