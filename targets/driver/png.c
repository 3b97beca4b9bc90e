// The PNG format. libpng knows no animations, so it encodes each frame as a file of its own, and
// the chunks of those are strung together as an animated PNG.
#include <math.h>
#include <png.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

#include "targets/driver/fault.h"
#include "targets/driver/picture/picture.h"
#include "targets/driver/png_reader.h"

enum { SIGNATURE_BYTES = 8, WORD_BYTES = 4, FRAMES_A_SECOND = 15 };

typedef struct {
    FILE *stream;
    Picture *picture;
    uint32_t sequence; // numbers the chunks of the animation
} Encoder;

static void append_word(GByteArray *bytes, uint32_t word) {
    word = GUINT32_TO_BE(word);
    g_byte_array_append(bytes, (const guint8 *)&word, WORD_BYTES);
}

static void write_chunk(FILE *stream, const char *type, const uint32_t *words, int word_count,
                        const void *data, uint32_t length) {
    g_autoptr(GByteArray) chunk = g_byte_array_new();
    append_word(chunk, word_count * WORD_BYTES + length);
    g_byte_array_append(chunk, (const guint8 *)type, WORD_BYTES);
    for (int i = 0; i < word_count; i++)
        append_word(chunk, words[i]);
    g_byte_array_append(chunk, data, length);
    append_word(chunk, crc32(0, chunk->data + WORD_BYTES, chunk->len - WORD_BYTES));
    fwrite(chunk->data, 1, chunk->len, stream);
}

static void announce_frame(Encoder *encoder, int64_t frame) {
    const Picture *picture = encoder->picture;
    if (frame == 0) // to be repeated without end
        write_chunk(encoder->stream, "acTL", (uint32_t[]){picture->frames, 0}, 2, NULL, 0);
    const uint32_t control[] = {
        encoder->sequence++,      picture->canvas.width, picture->canvas.height, 0, 0,
        1 << 16 | FRAMES_A_SECOND};
    const uint8_t replace_all[] = {0, 0};
    write_chunk(encoder->stream, "fcTL", control, G_N_ELEMENTS(control), replace_all, 2);
}

// Takes the pixels from a frame's file, and from the first also what stands before them.
static void copy_chunks(Encoder *encoder, int64_t frame, const char *file) {
    bool needs_announcing = encoder->picture->frames > 1;
    if (frame == 0)
        fwrite(file, 1, SIGNATURE_BYTES, encoder->stream);
    for (const char *chunk = file + SIGNATURE_BYTES;;) {
        uint32_t length = png_get_uint_32((png_const_bytep)chunk);
        const char *type = chunk + WORD_BYTES, *data = type + WORD_BYTES;
        if (memcmp(type, "IEND", WORD_BYTES) == 0)
            return;
        bool has_pixels = memcmp(type, "IDAT", WORD_BYTES) == 0;
        if (has_pixels && needs_announcing) {
            announce_frame(encoder, frame);
            needs_announcing = false;
        }
        if (frame == 0)
            write_chunk(encoder->stream, type, NULL, 0, data, length);
        else if (has_pixels)
            write_chunk(encoder->stream, "fdAT", (uint32_t[]){encoder->sequence++}, 1, data,
                        length);
        chunk = data + length + WORD_BYTES;
    }
}

// A grey picture is stored with one channel. The canvas is of no further use.
static uint32_t pack_pixels(Picture *picture) {
    if (picture->kind != PICTURE_MAP || picture->style.map != COLOURS_GREY)
        return PNG_FORMAT_RGB;
    uint8_t *bytes = picture->pixels.data;
    for (int64_t pixel = 0; pixel < picture->canvas.width * picture->canvas.height; pixel++)
        bytes[pixel] = bytes[pixel * sizeof(Colour)];
    return PNG_FORMAT_GRAY;
}

static bool write_frame(Encoder *encoder, int64_t frame, GError **error) {
    Picture *picture = encoder->picture;
    picture_draw(picture, frame);
    png_image image = {.version = PNG_IMAGE_VERSION,
                       .width = MIN(picture->canvas.width, PNG_UINT_31_MAX),
                       .height = MIN(picture->canvas.height, PNG_UINT_31_MAX),
                       .format = pack_pixels(picture)};
    if (image.width > PNG_USER_WIDTH_MAX || image.height > PNG_USER_HEIGHT_MAX)
        return data_fault(error, "a picture is at most %d pixels wide and %d high",
                          PNG_USER_WIDTH_MAX, PNG_USER_HEIGHT_MAX);
    g_autofree char *file = NULL;
    size_t size;
    FILE *memory = open_memstream(&file, &size);
    bool is_encoded =
        memory && png_image_write_to_stdio(&image, memory, false, picture->pixels.data, 0, NULL);
    if (!memory || fclose(memory) != 0)
        return data_fault(error, "there is not enough memory for the picture");
    if (!is_encoded)
        return data_fault(error, "%s", image.message);
    copy_chunks(encoder, frame, file);
    return true;
}

// The points that a sparse space lacks become NaN.
static bool spread_matrix(const Dataset *matrix, Array *dense, GError **error) {
    if (!array_init(dense, STN_F64, 2, matrix->shape, error))
        return false;
    array_fill(dense, (stn_scalar){.f = NAN});
    const int64_t *rows = matrix->rows.data, *columns = matrix->columns.data;
    for (int64_t e = 0; e < matrix->values.count; e++)
        array_set(dense, rows[e] * matrix->shape[1] + columns[e],
                  (stn_scalar){.f = array_real(&matrix->values, e)});
    return true;
}

static bool write_png(const Stream *file, const Dataset *dataset, G_GNUC_UNUSED int count,
                      GError **error) {
    Style style;
    g_auto(Array) dense = {0};
    g_auto(Picture) picture = {0};
    if (!style_parse(dataset->label.detail, &style, error) ||
        (dataset->is_sparse && !spread_matrix(dataset, &dense, error)) ||
        !picture_init(&picture, dataset->is_sparse ? &dense : &dataset->values, style, error))
        return false;
    Encoder encoder = {file->stream, &picture};
    for (int64_t frame = 0; frame < picture.frames; frame++)
        if (!check_not_interrupted(error) || !write_frame(&encoder, frame, error))
            return false;
    write_chunk(file->stream, "IEND", NULL, 0, NULL, 0);
    return true;
}

static bool check_picture(G_GNUC_UNUSED const char *path, const Label *label, GError **error) {
    if (label->rank < 1 || label->rank > 3)
        return usage_fault(error, "a picture shows a field of 1 to 3 axes, but '%s' has %d",
                           label->name, label->rank);
    return style_parse(label->detail, &(Style){0}, error);
}

const Format png_format = {
    ".png", read_png, write_png, check_picture, .takes_detail = true, .writes_sparse = true};
