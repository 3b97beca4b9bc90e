// A progress bar on standard error. Only a terminal gets one, and only for work that lasts.
#ifndef STNC_TARGETS_DRIVER_PROGRESS_H
#define STNC_TARGETS_DRIVER_PROGRESS_H

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    const char *unit;
    bool is_wanted;
    int64_t next_drawing;           // times are in microseconds
    int64_t done, total;            // as last reported
    int64_t first_done, first_time; // of the present count, which starts anew with each loop
} Progress;

Progress progress_start(const char *unit);
// An stn_progress_callback for a Progress. It never cancels.
int progress_report(void *progress, int64_t done, int64_t total);
// Clears the bar's line, if there is one, for other output. A signal handler may call it.
void progress_erase(void);

#endif
