// How a text file was saved. All text that stnc reads is UTF-8.
#ifndef STNC_LANG_ENCODING_H
#define STNC_LANG_ENCODING_H

#include <stddef.h>

// The length of the UTF-8 byte-order mark that starts the bytes, or 0.
size_t byte_order_mark_length(const char *bytes, size_t length);

// "UTF-16", "UTF-32" or "gzip data", if a file that starts with these bytes is one; else NULL.
const char *foreign_encoding(const char *bytes, size_t length);

#endif
