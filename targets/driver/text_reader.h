// Reads a text file line by line and word by word, whatever its line ends and spacing.
#ifndef STNC_TARGETS_DRIVER_TEXT_READER_H
#define STNC_TARGETS_DRIVER_TEXT_READER_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

typedef struct {
    FILE *file;
    const char *path;
    GString *text; // the present line
    char *cursor;
    int64_t line;
    bool has_failed;
    GError **error;
} TextReader;

// The reader must be cleared whether or not this succeeds.
bool text_reader_init(TextReader *reader, FILE *file, const char *path, GError **error);
void text_reader_clear(TextReader *reader);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(TextReader, text_reader_clear)

// Moves to the next line that is not blank and does not start with `comment`. Returns false at the
// end of the file, and after a failure.
bool text_next_line(TextReader *reader, char comment);
// The line's next word, or NULL.
const char *text_next_word(TextReader *reader);

// These return false. The first failure sets the error, at the present line.
bool text_fault(TextReader *reader, const char *format, ...) G_GNUC_PRINTF(2, 3);
// `found` is NULL at the end of the line.
bool text_expected(TextReader *reader, const char *what, const char *found);

#endif
