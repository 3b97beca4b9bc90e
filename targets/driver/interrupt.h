// Ctrl-C, and the other requests to end. They take effect at once, even in the middle of a kernel,
// unless temporary files exist: then the process ends as soon as those are gone.
#ifndef STNC_TARGETS_DRIVER_INTERRUPT_H
#define STNC_TARGETS_DRIVER_INTERRUPT_H

#include <stdbool.h>

void interrupt_init(void);

// These bracket the life of a temporary file, and may nest. The last release may not return.
void interrupt_hold(void);
void interrupt_release(void);
// Long work under a hold should give up if this is true.
bool interrupt_is_pending(void);

#endif
