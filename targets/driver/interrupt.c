#include "targets/driver/interrupt.h"

#include <glib.h>
#include <signal.h>
#include <stdatomic.h>

#include "targets/driver/progress.h"

static atomic_int holds, pending;

// To die of the signal, and not by exit, also stops the shell's loop that runs this process.
static void end_if_free(void) {
    int number = pending;
    if (number == 0 || holds > 0)
        return;
    progress_erase();
    signal(number, SIG_DFL);
    raise(number);
}

static void on_signal(int number) {
    pending = number;
    end_if_free();
}

void interrupt_init(void) {
    // A limit on file sizes should fail the write, not end the process and strand a temporary.
    signal(SIGXFSZ, SIG_IGN);
    const int numbers[] = {SIGINT, SIGTERM, SIGHUP};
    const struct sigaction action = {.sa_handler = on_signal, .sa_flags = SA_RESTART};
    for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++) {
        struct sigaction inherited;
        sigaction(numbers[i], NULL, &inherited);
        if (inherited.sa_handler != SIG_IGN) // as under nohup
            sigaction(numbers[i], &action, NULL);
    }
}

void interrupt_hold(void) {
    holds++;
}

void interrupt_release(void) {
    holds--;
    end_if_free();
}

bool interrupt_is_pending(void) {
    return pending != 0;
}
