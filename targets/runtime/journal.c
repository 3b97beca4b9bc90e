// Writes that wait for the end of their `forall`, or are checked against one another there.
#include "targets/runtime/execute.h"

#include "lang/scalar_math.h"
#include "targets/runtime/host.h"

#include <stdlib.h>

stn_scalar stn_combine(stn_combiner combiner, bool is_float, stn_scalar a, stn_scalar b) {
    switch (combiner) {
    case STN_PLUS: return is_float ? (stn_scalar){.f = a.f + b.f} : (stn_scalar){stn_add(a.i, b.i)};
    case STN_MINUS:
        return is_float ? (stn_scalar){.f = a.f - b.f} : (stn_scalar){stn_sub(a.i, b.i)};
    case STN_TIMES:
        return is_float ? (stn_scalar){.f = a.f * b.f} : (stn_scalar){stn_mul(a.i, b.i)};
    case STN_LEAST:
        return is_float ? (stn_scalar){.f = stn_min_f64(a.f, b.f)}
                        : (stn_scalar){stn_min(a.i, b.i)};
    case STN_MOST:
        return is_float ? (stn_scalar){.f = stn_max_f64(a.f, b.f)}
                        : (stn_scalar){stn_max(a.i, b.i)};
    default: return b;
    }
}

int stn_journal_add(stn_journal *journal, void *element, stn_combiner combiner, stn_scalar value) {
    if (journal->count == journal->capacity) {
        journal->capacity = 2 * journal->capacity + 16;
        journal->writes = stn_private(journal->context, journal->thread, journal->slot,
                                      journal->capacity * (int64_t)sizeof(stn_write));
        if (!journal->writes)
            return STN_ERROR_MEMORY;
    }
    journal->writes[journal->count++] = (stn_write){element, value, combiner, journal->iteration};
    return STN_OK;
}

// One operation on two f32 in f64, then rounded, gives the bits that it gives in f32.
void stn_journal_apply(const stn_journal *journal) {
    bool is_float = journal->type == STN_F32 || journal->type == STN_F64;
    for (const stn_write *write = journal->writes; write < journal->writes + journal->count;
         write++)
        stn_store(journal->type, write->element,
                  stn_combine(write->combiner, is_float, stn_load(journal->type, write->element),
                              write->value));
}

static int stn_compare_writes(const void *a, const void *b) {
    uintptr_t first = (uintptr_t)((const stn_write *)a)->element;
    uintptr_t second = (uintptr_t)((const stn_write *)b)->element;
    return (first > second) - (first < second);
}

int stn_journal_check(stn_journal *journal, const char *place, const char *name) {
    const stn_write *writes = journal->writes;
    if (journal->count > 1)
        qsort(journal->writes, (size_t)journal->count, sizeof *writes, stn_compare_writes);
    for (int64_t first = 0, next = 0; first < journal->count; first = next) {
        bool is_plain = false;
        bool is_shared = false;
        for (; next < journal->count && writes[next].element == writes[first].element; next++) {
            is_plain |= writes[next].combiner == STN_ASSIGN;
            is_shared |= writes[next].iteration != writes[first].iteration;
        }
        if (is_plain && is_shared)
            return stn_fail(
                journal->context, STN_ERROR_CONFLICT,
                "%s: two iterations write one element of `%s`; accumulate, or use a `sweep`", place,
                name);
    }
    return STN_OK;
}
