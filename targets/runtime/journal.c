// Writes that wait for the end of their `forall`, or are checked against one another there.
#include "targets/runtime/execute.h"

#include <stdlib.h>

int stn_journal_add(stn_context *context, stn_journal *journal, void *element,
                    stn_combiner combiner, stn_scalar value) {
    if (journal->count == journal->capacity) {
        journal->capacity = 2 * journal->capacity + 16;
        journal->writes = (stn_write *)stn_private(context, journal->thread, journal->slot,
                                                   journal->capacity * (int64_t)sizeof(stn_write));
        if (!journal->writes)
            return STN_ERROR_MEMORY;
    }
    journal->writes[journal->count++] = (stn_write){element, value, combiner, journal->iteration};
    return STN_OK;
}

static int stn_compare_writes(const void *a, const void *b) {
    uintptr_t first = (uintptr_t)((const stn_write *)a)->element;
    uintptr_t second = (uintptr_t)((const stn_write *)b)->element;
    return (first > second) - (first < second);
}

void stn_journal_sort(stn_context *context, stn_journal *journal) {
    (void)context;
    if (journal->count > 1)
        qsort(journal->writes, (size_t)journal->count, sizeof(stn_write), stn_compare_writes);
}

int stn_fail_conflict(stn_context *context, const char *place, const char *name) {
    return stn_fail(context, STN_ERROR_CONFLICT,
                    "%s: two iterations write one element of `%s`; accumulate, or use a `sweep`",
                    place, name);
}
