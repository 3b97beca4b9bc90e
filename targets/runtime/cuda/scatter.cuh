// Writes that many threads may aim at one element. Each is linked into a list for its element; a
// second kernel sorts each list into the order of the iterations and carries it out. So no float is
// added atomically, and the bits do not depend on how the threads ran.
#ifndef STN_SCATTER_CUH
#define STN_SCATTER_CUH

#include "targets/runtime/cuda/thread.cuh"

typedef unsigned long long stn_link; // the number of an entry, from 1; or 0 for none

struct stn_scatter_entry {
    stn_write write;
    int64_t place; // of its element, in row-major order
    stn_link next;
};

// It takes two private slots.
struct stn_scatter {
    stn_link *count;
    stn_link *heads;            // by place; all 0 between nests
    stn_scatter_entry *entries; // NULL while the writes are only counted
    int64_t capacity;
};

static __device__ inline void stn_scatter_add(const stn_scatter &scatter, int64_t place,
                                              stn_write write) {
    stn_link link = atomicAdd(scatter.count, 1ULL) + 1;
    if (scatter.entries)
        scatter.entries[link - 1] = {write, place, atomicExch(&scatter.heads[place], link)};
}

// One thread's entries have rising links, which keeps an iteration's own writes in order.
static __device__ inline stn_link stn_merge_lists(stn_scatter_entry *entries, stn_link a,
                                                  stn_link b) {
    stn_link first = 0;
    stn_link *end = &first;
    while (a && b) {
        int64_t lead = entries[a - 1].write.iteration - entries[b - 1].write.iteration;
        stn_link *earlier = lead < 0 || (lead == 0 && a < b) ? &a : &b;
        *end = *earlier;
        end = &entries[*earlier - 1].next;
        *earlier = *end;
    }
    *end = a ? a : b;
    return first;
}

// A merge sort from the bottom up: runs[k] is empty, or a sorted list of 2^k entries.
static __device__ inline stn_link stn_sort_list(stn_scatter_entry *entries, stn_link rest) {
    stn_link runs[48];
    int levels = 0;
    while (rest) {
        stn_link run = rest;
        rest = entries[run - 1].next;
        entries[run - 1].next = 0;
        int level = 0;
        for (; level < levels && runs[level]; runs[level++] = 0)
            run = stn_merge_lists(entries, runs[level], run);
        runs[level] = run;
        levels += level == levels;
    }
    for (int level = 0; level < levels; level++)
        rest = stn_merge_lists(entries, runs[level], rest);
    return rest;
}

// The thread of the entry that heads a list takes that list. `conflict_site` is 0 for no check.
static __global__ __attribute__((unused)) void
stn_apply_lists(stn_scatter scatter, stn_type type, stn_failure *failure, int conflict_site) {
    stn_scatter_entry *entries = scatter.entries;
    stn_for_each_point({1, (int64_t)*scatter.count}, [&](int64_t, int64_t number) {
        stn_link head = (stn_link)number + 1;
        if (atomicCAS(&scatter.heads[entries[number].place], head, 0ULL) != head)
            return STN_OK;
        bool is_plain = false;
        bool is_shared = false;
        for (stn_link link = stn_sort_list(entries, head); link; link = entries[link - 1].next) {
            const stn_write *write = &entries[link - 1].write;
            is_plain |= write->combiner == STN_ASSIGN;
            is_shared |= write->iteration != entries[number].write.iteration;
            stn_apply_write(type, write);
        }
        if (conflict_site && is_plain && is_shared)
            stn_raise(failure, conflict_site, NULL, 0);
        return STN_OK;
    });
}

// `capacity` is the most writes there can be, or -1 for a run that only counts them.
static inline int stn_open_scatter(stn_context *context, int slot, const stn_field *field,
                                   int64_t capacity, stn_scatter *scatter) {
    stn_link *links = (stn_link *)stn_device_scratch(
        context, slot, (stn_element_count(field) + 1) * (int64_t)sizeof(stn_link));
    void *entries = links && capacity >= 0
                        ? stn_device_scratch(context, slot + 1,
                                             stn_times_extent(capacity, sizeof(stn_scatter_entry)))
                        : NULL;
    if (context->status)
        return context->status;
    *scatter = {links, links + 1, (stn_scatter_entry *)entries, capacity};
    return stn_check_cuda(context,
                          cudaMemsetAsync(links, 0, sizeof *links, context->device->stream),
                          "write to the GPU");
}

// After the run that counted.
static inline int stn_reopen_scatter(stn_context *context, int slot, const stn_field *field,
                                     stn_scatter *scatter) {
    int64_t count = 0;
    return stn_fetch(context, &count, scatter->count, sizeof count)
               ? context->status
               : stn_open_scatter(context, slot, field, count, scatter);
}

static inline int stn_close_scatter(stn_context *context, const stn_scatter &scatter, stn_type type,
                                    int conflict_site) {
    return stn_start(context, stn_cover({1, scatter.capacity}, STN_MAX_BLOCKS), stn_apply_lists,
                     scatter, type, context->device->failure, conflict_site);
}

#endif
