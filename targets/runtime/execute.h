// What compiled and interpreted stages share: sparse lookups, journals of writes, and messages.
#ifndef STN_EXECUTE_H
#define STN_EXECUTE_H

#include "lang/scalar_math.h"
#include "targets/runtime/kernel.h"
#include "targets/runtime/scalar.h"

// The position of the point in this row and column, or -1.
STN_INLINE int64_t stn_find(const stn_space *space, int64_t row, int64_t column) {
    int64_t low = space->start[row];
    int64_t end = space->start[row + 1];
    for (int64_t left = end - low; left > 1; left -= left / 2)
        low += space->column[low + left / 2] <= column ? left / 2 : 0;
    return low < end && space->column[low] == column ? low : -1;
}

typedef enum { STN_ASSIGN, STN_PLUS, STN_MINUS, STN_TIMES, STN_LEAST, STN_MOST } stn_combiner;

// Both are floats, or both integers.
STN_ROUTINE stn_scalar stn_combine(stn_combiner combiner, bool is_float, stn_scalar a,
                                   stn_scalar b) {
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

typedef struct {
    void *element;
    stn_scalar value;
    stn_combiner combiner;
    int64_t iteration;
} stn_write;

// The writes of one `forall` to one variable, in a thread's private slot.
typedef struct {
    int thread, slot;
    stn_type type;
    int64_t iteration; // the loop counts it up
    int64_t count, capacity;
    stn_write *writes;
} stn_journal;

STN_INTERNAL int stn_journal_add(stn_context *context, stn_journal *journal, void *element,
                                 stn_combiner combiner, stn_scalar value);
// One operation on two f32 in f64, then rounded, gives the bits that it gives in f32.
STN_ROUTINE void stn_apply_write(stn_type type, const stn_write *write) {
    stn_store(type, write->element,
              stn_combine(write->combiner, type == STN_F32 || type == STN_F64,
                          stn_load(type, write->element), write->value));
}

// Carries the writes out, in order.
STN_ROUTINE void stn_journal_apply(const stn_journal *journal) {
    for (int64_t i = 0; i < journal->count; i++)
        stn_apply_write(journal->type, &journal->writes[i]);
}

// Whether a plain write met another iteration's write. The journal must be sorted.
STN_ROUTINE bool stn_journal_has_conflict(const stn_journal *journal) {
    const stn_write *writes = journal->writes;
    for (int64_t first = 0, next = 0; first < journal->count; first = next) {
        bool is_plain = false;
        bool is_shared = false;
        for (; next < journal->count && writes[next].element == writes[first].element; next++) {
            is_plain |= writes[next].combiner == STN_ASSIGN;
            is_shared |= writes[next].iteration != writes[first].iteration;
        }
        if (is_plain && is_shared)
            return true;
    }
    return false;
}

// By element.
STN_INTERNAL void stn_journal_sort(stn_context *context, stn_journal *journal);
STN_INTERNAL STN_COLD int stn_fail_conflict(stn_context *context, const char *place,
                                            const char *name);

// Literal text if `text` is set, else a scalar.
typedef struct {
    const char *text;
    stn_type type;
    stn_scalar value;
} stn_message_part;

// Records the failure of a `require`, and returns `status`.
STN_INTERNAL STN_COLD int stn_fail_with(stn_context *context, int status, const char *place,
                                        const stn_message_part *parts, int count);

// `count` times the extents, or INT64_MAX if that is too large to allocate.
STN_INLINE int64_t stn_times_extent(int64_t count, int64_t extent) {
    return (double)count * (double)extent > 0x1p62 ? INT64_MAX : count * extent;
}

#endif
