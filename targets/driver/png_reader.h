// Reads a PNG file's samples as they are stored: gamma and transparency are ignored.
#ifndef STNC_TARGETS_DRIVER_PNG_READER_H
#define STNC_TARGETS_DRIVER_PNG_READER_H

#include "targets/driver/format.h"

// Gives [ny, nx, 3] where the label has three axes, and otherwise the grey [ny, nx].
bool read_png(const Stream *file, const Label *label, Dataset *dataset, GError **error);

#endif
