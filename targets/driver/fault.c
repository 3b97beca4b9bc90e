#include "targets/driver/fault.h"

#include <errno.h>

#include "targets/driver/driver.h"
#include "targets/driver/interrupt.h"
#include "targets/runtime/host.h"

G_GNUC_PRINTF(3, 0)
static void set_fault(GError **error, int status, const char *format, va_list values) {
    GQuark domain = g_quark_from_static_string("stnc-driver");
    g_propagate_error(error, g_error_new_valist(domain, status, format, values));
}

bool data_fault(GError **error, const char *format, ...) {
    va_list values;
    va_start(values, format);
    set_fault(error, DRIVER_FAULT, format, values);
    va_end(values);
    return false;
}

bool usage_fault(GError **error, const char *format, ...) {
    va_list values;
    va_start(values, format);
    set_fault(error, DRIVER_USAGE, format, values);
    va_end(values);
    return false;
}

bool file_fault(GError **error, const char *verb, const char *path) {
    return data_fault(error, "cannot %s '%s': %s", verb, path, g_strerror(errno));
}

bool check_status(const stn_context *context, int status, GError **error) {
    return status == STN_OK || data_fault(error, "%s", stn_context_error(context));
}

bool check_not_interrupted(GError **error) {
    return !interrupt_is_pending() || data_fault(error, "interrupted");
}
