// The driver's errors. A GError's code is the exit status that it leads to.
#ifndef STNC_TARGETS_DRIVER_FAULT_H
#define STNC_TARGETS_DRIVER_FAULT_H

#include <glib.h>

#include "targets/runtime/module.h"

// These set the error and return false: for a fault in the data, and for a wrong command line.
bool data_fault(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);
bool usage_fault(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);
// As in "cannot read 'u.npy': No such file or directory", from errno.
bool file_fault(GError **error, const char *verb, const char *path);
// Turns any status but STN_OK into a fault in the data, with the context's message.
bool check_status(const stn_context *context, int status, GError **error);
// Fails after Ctrl-C; see interrupt.h.
bool check_not_interrupted(GError **error);

#endif
