// What compiled and interpreted stages share: sparse lookups, journals of writes, and messages.
#ifndef STN_EXECUTE_H
#define STN_EXECUTE_H

#include "lang/scalar_math.h"
#include "targets/runtime/kernel.h"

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
STN_INTERNAL stn_scalar stn_combine(stn_combiner combiner, bool is_float, stn_scalar a,
                                    stn_scalar b);

typedef struct {
    void *element;
    stn_scalar value;
    stn_combiner combiner;
    int64_t iteration;
} stn_write;

// The writes of one `forall` to one variable, in a thread's private slot.
typedef struct {
    stn_context *context;
    int thread, slot;
    stn_type type;
    int64_t iteration; // the loop counts it up
    int64_t count, capacity;
    stn_write *writes;
} stn_journal;

STN_INTERNAL int stn_journal_add(stn_journal *journal, void *element, stn_combiner combiner,
                                 stn_scalar value);
// Carries the writes out, in order.
STN_INTERNAL void stn_journal_apply(const stn_journal *journal);
// Fails if a plain write met another iteration's write. It reorders the journal.
STN_INTERNAL int stn_journal_check(stn_journal *journal, const char *place, const char *name);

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
    int64_t product = 0;
    return __builtin_mul_overflow(count, extent, &product) ? INT64_MAX : product;
}

#endif
