// Values are halved before they are subtracted, so that no range overflows.
#include "targets/driver/picture/scale.h"

#include <float.h>
#include <math.h>
#include <string.h>

static Scale widened(double low, double high, double margin) {
    return (Scale){fmax(low - margin, -DBL_MAX), fmin(high + margin, DBL_MAX)};
}

Scale scale_of(const Array *array) {
    double low = INFINITY, high = -INFINITY;
    for (int64_t element = 0; element < array->count; element++) {
        double value = array_real(array, element);
        if (isfinite(value)) {
            low = MIN(low, value);
            high = MAX(high, value);
        }
    }
    if (high - low > DBL_MIN)
        return (Scale){low, high};
    double middle = isfinite(low) ? low : 0;
    return widened(middle, middle, fmax(fabs(middle) / 2, 1));
}

Scale scale_with_margins(Scale scale) {
    return widened(scale.low, scale.high, scale.high / 25 - scale.low / 25);
}

double scale_fraction(Scale scale, double value) {
    return (value / 2 - scale.low / 2) / (scale.high / 2 - scale.low / 2);
}

static double round_step(double least) {
    double power = pow(10, floor(log10(least))), leading = least / power;
    return power * (leading <= 1 ? 1 : leading <= 2 ? 2 : leading <= 5 ? 5 : 10);
}

// With enough digits to tell it from its neighbours.
static NumberText tick_label(double value, double step) {
    NumberText label = {"0"};
    if (value != 0) {
        char format[16];
        g_snprintf(format, sizeof format, "%%.%dg",
                   CLAMP((int)ceil(log10(fabs(value) / step)) + 1, 6, DBL_DECIMAL_DIG));
        g_ascii_formatd(label.text, sizeof label.text, format, value);
    }
    return label;
}

Ticks scale_ticks(Scale scale, int gaps, double least_step) {
    // Ticks that are closer than this would round to the same number.
    double resolution = 4 * DBL_EPSILON * fmax(fabs(scale.low), fabs(scale.high));
    double least = (scale.high / 2 - scale.low / 2) / gaps * 2;
    double step = round_step(fmax(fmax(least, least_step), fmax(resolution, DBL_MIN)));
    double first = ceil(scale.low / step);
    Ticks ticks = {0};
    for (; ticks.count < MAX_TICKS; ticks.count++) {
        double value = (first + ticks.count) * step, fraction = scale_fraction(scale, value);
        if (!(fraction <= 1 + 1e-9))
            break;
        NumberText label = tick_label(value, step);
        ticks.at[ticks.count].fraction = fraction;
        ticks.at[ticks.count].label = label;
        ticks.widest = MAX(ticks.widest, (int)strlen(label.text));
    }
    return ticks;
}
