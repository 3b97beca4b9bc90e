#include "targets/driver/progress.h"

#include <glib.h>
#include <inttypes.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum { DELAY = G_USEC_PER_SEC / 2, INTERVAL = G_USEC_PER_SEC / 10, BAR_WIDTH = 30 };

#define ERASE_LINE "\r\033[K"

static atomic_bool is_drawn;

Progress progress_start(const char *unit) {
    bool is_wanted = isatty(STDERR_FILENO) && g_strcmp0(g_getenv("TERM"), "dumb") != 0;
    return (Progress){unit, is_wanted, g_get_monotonic_time() + DELAY, .done = INT64_MAX};
}

static void append_time_left(GString *line, const Progress *progress, int64_t now) {
    double counted = (double)(progress->done - progress->first_done);
    if (counted <= 0)
        return;
    double seconds = (double)(now - progress->first_time) / G_USEC_PER_SEC / counted *
                     (double)(progress->total - progress->done);
    if (seconds < 100)
        g_string_append_printf(line, ", %.0f s left", seconds);
    else if (seconds < 6000)
        g_string_append_printf(line, ", %.0f min left", seconds / 60);
    else
        g_string_append_printf(line, ", %.1f h left", seconds / 3600);
}

static void draw(const Progress *progress, int64_t now) {
    g_autoptr(GString) line = g_string_new(NULL);
    if (progress->total > 0) {
        double share = (double)progress->done / (double)progress->total;
        g_string_append_c(line, '[');
        for (int i = 1; i <= BAR_WIDTH; i++)
            g_string_append_c(line, i <= share * BAR_WIDTH ? '#' : '.');
        g_string_append_printf(line, "] %d%% of %" PRId64 " %s", (int)(100 * share),
                               progress->total, progress->unit);
        append_time_left(line, progress, now);
    } else {
        g_string_printf(line, "%" PRId64 " %s", progress->done, progress->unit);
    }
    // A line that wraps could not be erased.
    struct winsize window = {0};
    if (ioctl(STDERR_FILENO, TIOCGWINSZ, &window) == 0 && window.ws_col > 0)
        g_string_truncate(line, window.ws_col - 1);
    is_drawn = true;
    fprintf(stderr, ERASE_LINE "%s", line->str);
}

int progress_report(void *state, int64_t done, int64_t total) {
    Progress *progress = state;
    int64_t now = g_get_monotonic_time();
    if (done < progress->done || total != progress->total) {
        progress->first_done = done;
        progress->first_time = now;
    }
    progress->done = done;
    progress->total = total;
    if (progress->is_wanted && now >= progress->next_drawing) {
        progress->next_drawing = now + INTERVAL;
        draw(progress, now);
    }
    return 0;
}

void progress_erase(void) {
    if (is_drawn)
        is_drawn = write(STDERR_FILENO, ERASE_LINE, sizeof ERASE_LINE - 1) < 0;
}
