#include "targets/driver/picture/picture.h"

#include <math.h>

#include "targets/driver/fault.h"
#include "targets/driver/picture/plot.h"

enum { CHANNELS = 3, LEGEND_GAP = 12, LEGEND_BAR = 18, LEGEND_HEIGHT = 160, LEGEND_GAPS = 6 };

// Data count as signed if the lesser sign reaches this share of the greater, which the undershoot
// of a scheme does not.
#define SIGNED_SHARE 0.05

static const Colour paper = {255, 255, 255}, ink = {60, 60, 60}, missing = {150, 150, 150};

static void choose_kind(Picture *picture) {
    const Array *values = picture->values;
    const int64_t *shape = values->shape;
    int rank = values->rank;
    picture->kind = rank == 1 || picture->style.lines                              ? PICTURE_PLOT
                    : rank == 3 && shape[2] == CHANNELS && !picture->style.has_map ? PICTURE_COLOUR
                                                                                   : PICTURE_MAP;
    rank -= picture->kind == PICTURE_COLOUR;
    picture->columns = shape[rank - 1];
    picture->rows = rank > 1 ? shape[rank - 2] : 1;
    picture->frames = rank > 2 ? shape[0] : 1;
}

static bool is_signed(Scale scale) {
    return fmin(-scale.low, scale.high) > SIGNED_SHARE * fmax(-scale.low, scale.high);
}

// What was read from a picture is drawn as it was: bytes and colours are not stretched.
static void choose_colours(Picture *picture) {
    Style *style = &picture->style;
    stn_type type = picture->values->type;
    bool is_image =
        picture->kind == PICTURE_COLOUR ||
        (picture->kind == PICTURE_MAP && !style->has_map && (type == STN_U8 || type == STN_BOOL));
    if (!style->has_scale)
        style->scale = is_image ? (Scale){0, element_is_float(type) || type == STN_BOOL ? 1 : 255}
                                : scale_of(picture->values);
    if (!style->has_map)
        style->map = is_image                  ? COLOURS_GREY
                     : is_signed(style->scale) ? COLOURS_DIVERGING
                                               : COLOURS_SEQUENTIAL;
    if (style->map == COLOURS_DIVERGING && picture->kind == PICTURE_MAP && !style->has_scale) {
        double reach = fmax(-style->scale.low, style->scale.high);
        style->scale = (Scale){-reach, reach};
    }
    if (picture->kind == PICTURE_PLOT && !style->has_scale)
        style->scale = scale_with_margins(style->scale);
    palette_init(&picture->palette, style->map);
}

static Ticks legend_ticks(const Picture *picture) {
    return scale_ticks(picture->style.scale, LEGEND_GAPS, 0);
}

static Canvas measure_canvas(const Picture *picture) {
    if (picture->kind == PICTURE_PLOT)
        return (Canvas){PLOT_WIDTH, PLOT_HEIGHT};
    Canvas canvas = {picture->columns * picture->style.zoom, picture->rows * picture->style.zoom};
    if (picture->style.legend) {
        canvas.width += 3 * LEGEND_GAP + LEGEND_BAR + legend_ticks(picture).widest * GLYPH_WIDTH;
        canvas.height = MAX(canvas.height, LEGEND_HEIGHT);
    }
    return canvas;
}

bool picture_init(Picture *picture, const Array *values, Style style, GError **error) {
    *picture = (Picture){values, .style = style};
    if (values->count == 0)
        return data_fault(error, "an empty field makes no picture");
    choose_kind(picture);
    choose_colours(picture);
    picture->canvas = measure_canvas(picture);
    const int64_t shape[] = {picture->canvas.height, picture->canvas.width, sizeof(Colour)};
    if (!array_init(&picture->pixels, STN_U8, G_N_ELEMENTS(shape), shape, error))
        return false;
    picture->canvas.pixels = picture->pixels.data;
    return true;
}

void picture_clear(Picture *picture) {
    array_clear(&picture->pixels);
}

static double fraction_at(const Picture *picture, int64_t element) {
    return scale_fraction(picture->style.scale, array_real(picture->values, element));
}

static Colour colour_at(const Picture *picture, int64_t point) {
    if (picture->kind == PICTURE_COLOUR)
        return (Colour){colour_sample(fraction_at(picture, CHANNELS * point)),
                        colour_sample(fraction_at(picture, CHANNELS * point + 1)),
                        colour_sample(fraction_at(picture, CHANNELS * point + 2))};
    double fraction = fraction_at(picture, point);
    return isnan(fraction) ? missing : palette_colour(&picture->palette, fraction);
}

static void draw_legend(Picture *picture) {
    Canvas *canvas = &picture->canvas;
    int64_t x = picture->columns * picture->style.zoom + LEGEND_GAP;
    int64_t bottom = canvas->height - LEGEND_GAP, length = bottom - LEGEND_GAP;
    canvas_fill(canvas, (Box){0, 0, canvas->width, canvas->height}, paper);
    for (int64_t up = 0; up <= length; up++)
        canvas_fill(canvas, (Box){x, bottom - up, LEGEND_BAR, 1},
                    palette_colour(&picture->palette, (double)up / (double)length));
    Ticks ticks = legend_ticks(picture);
    for (int i = 0; i < ticks.count; i++) {
        int64_t y = bottom - lround(ticks.at[i].fraction * (double)length);
        canvas_fill(canvas, (Box){x + LEGEND_BAR, y, LEGEND_GAP / 2, 1}, ink);
        canvas_number(canvas, x + LEGEND_BAR + LEGEND_GAP, y - GLYPH_HEIGHT / 2,
                      ticks.at[i].label.text, ink);
    }
}

void picture_draw(Picture *picture, int64_t frame) {
    const Style *style = &picture->style;
    int64_t rows = picture->rows, columns = picture->columns, first = frame * rows * columns;
    if (picture->kind == PICTURE_PLOT) {
        plot_draw(&picture->canvas, (Curves){picture->values, first, rows, columns}, style->scale);
        return;
    }
    if (style->legend)
        draw_legend(picture);
    for (int64_t row = 0; row < rows; row++) {
        int64_t y = (style->flip ? rows - 1 - row : row) * style->zoom;
        for (int64_t column = 0; column < columns; column++)
            canvas_fill(&picture->canvas, (Box){column * style->zoom, y, style->zoom, style->zoom},
                        colour_at(picture, first + row * columns + column));
    }
}
