#include "targets/driver/png_reader.h"

#include <math.h>
#include <png.h>

#include "targets/driver/fault.h"

static void stop_reading(png_structp png, const char *message) {
    data_fault(png_get_error_ptr(png), "this is not a sound PNG file: %s", message);
    png_longjmp(png, 1);
}

// These are about chunks that hold no pixels.
static void ignore_warning(G_GNUC_UNUSED png_structp png, G_GNUC_UNUSED const char *message) {}

// Every kind of picture becomes [ny, nx, 3], of u8 or u16. libpng jumps out of this on a fault.
static bool read_samples(png_structp png, png_infop info, Array *samples, GError **error) {
    png_read_info(png, info);
    bool is_deep = png_get_bit_depth(png, info) == 16;
    png_set_expand(png);
    png_set_gray_to_rgb(png);
    png_set_strip_alpha(png);
    if (G_BYTE_ORDER == G_LITTLE_ENDIAN && is_deep)
        png_set_swap(png);
    int passes = png_set_interlace_handling(png);
    png_read_update_info(png, info);
    const int64_t shape[] = {png_get_image_height(png, info), png_get_image_width(png, info), 3};
    if (!array_init(samples, is_deep ? STN_U16 : STN_U8, 3, shape, error))
        return false;
    for (int pass = 0; pass < passes; pass++)
        for (int64_t row = 0; row < shape[0]; row++)
            png_read_row(png, (png_bytep)samples->data + row * png_get_rowbytes(png, info), NULL);
    return true;
}

static bool decode(FILE *stream, Array *samples, GError **error) {
    png_structp png =
        png_create_read_struct(PNG_LIBPNG_VER_STRING, error, stop_reading, ignore_warning);
    png_infop info = png_create_info_struct(png);
    volatile bool succeeded = false;
    if (!info) {
        data_fault(error, "there is not enough memory to read it");
    } else if (setjmp(png_jmpbuf(png)) == 0) {
        png_init_io(png, stream);
        succeeded = read_samples(png, info, samples, error);
    }
    png_destroy_read_struct(&png, &info, NULL);
    return succeeded;
}

// The luma of Rec. 709. Whole weights leave a grey pixel exactly as it is.
static double grey_of(const Array *samples, int64_t pixel) {
    return (2126 * array_real(samples, 3 * pixel) + 7152 * array_real(samples, 3 * pixel + 1) +
            722 * array_real(samples, 3 * pixel + 2)) /
           10000;
}

static stn_scalar value_of(double sample, double white, stn_type type) {
    if (element_is_float(type))
        return (stn_scalar){.f = sample / white};
    if (type == STN_BOOL)
        return (stn_scalar){sample > 0};
    return (stn_scalar){lround(type == STN_U8 ? sample * 255 / white : sample)};
}

static bool read_field(FILE *stream, const Label *label, Array *field, GError **error) {
    if (label->detail)
        return usage_fault(error, "a picture is read as it is, without ':%s'", label->detail);
    g_auto(Array) samples = {0};
    // The caller then refuses a sample that is too large for i16.
    stn_type type = label->type == STN_I16 ? STN_I32 : label->type;
    bool is_colour = label->rank == 3;
    if (!decode(stream, &samples, error) ||
        !array_init(field, type, is_colour ? 3 : 2, samples.shape, error))
        return false;
    double white = samples.type == STN_U16 ? UINT16_MAX : UINT8_MAX;
    for (int64_t element = 0; element < field->count; element++) {
        double sample = is_colour ? array_real(&samples, element) : grey_of(&samples, element);
        array_set(field, element, value_of(sample, white, type));
    }
    return true;
}

bool read_png(const Stream *file, const Label *label, Dataset *dataset, GError **error) {
    if (read_field(file->stream, label, &dataset->values, error))
        return true;
    g_prefix_error(error, "%s: ", file->path);
    return false;
}
