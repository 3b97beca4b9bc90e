// A team of threads in which one waits for another, with or without OpenMP.
#ifndef STN_TEAM_H
#define STN_TEAM_H

#include "targets/runtime/nest.h"

#include <sched.h>
#ifdef _OPENMP
#include <omp.h>
#define STN_PRAGMA(text) _Pragma(#text)
#else
#define STN_PRAGMA(text)
#endif

#define STN_PARALLEL_FOR(threads) STN_PRAGMA(omp parallel for num_threads(threads) schedule(static))

enum {
    STN_MAX_TEAM = 64, // of threads that follow one another
    STN_SPINS = 2000,  // before a waiting thread gives up its processor
};

// How far one thread has come. It has a cache line to itself.
typedef struct {
    int64_t reached;
    char padding[128 - sizeof(int64_t)];
} stn_mark;

static inline int stn_team_size(void) {
#ifdef _OPENMP
    return omp_get_num_threads();
#else
    return 1;
#endif
}

static inline void stn_await_value(const int64_t *value, int64_t wanted) {
    for (int spins = 0; __atomic_load_n(value, __ATOMIC_ACQUIRE) < wanted;
         spins += spins <= STN_SPINS)
        if (spins > STN_SPINS)
            sched_yield();
}

static inline void stn_await(const stn_mark *mark, int64_t wanted) {
    stn_await_value(&mark->reached, wanted);
}

static inline void stn_advance(stn_mark *mark, int64_t reached) {
    __atomic_store_n(&mark->reached, reached, __ATOMIC_RELEASE);
}

#endif
