// Makes the MPI CUDA-aware under the emulation: `--cflags=-include aware_mpi.h`. Like a real one,
// it reads and writes device memory without waiting for any stream.
#ifndef STN_EMULATION_AWARE_MPI_H
#define STN_EMULATION_AWARE_MPI_H

#define OMPI_SKIP_MPICXX 1
#include "device_memory.h"

#include <cstdio>
#include <list>
#include <mpi.h>
#include <vector>

namespace emulation {

struct Staged {
    void *target; // or NULL for a message that leaves
    std::vector<int64_t> words;
};

inline std::list<Staged> staged;

inline void copy_words(void *to, const void *from, size_t count) {
    memory.open(true);
    memcpy(to, from, count * sizeof(int64_t));
    memory.open(false);
}

// The buffer itself if it is the host's.
inline void *stage(void *buffer, int count, bool leaves) {
    if (memory.device_of(buffer, count * sizeof(int64_t)) < 0)
        return buffer;
    staged.push_back({leaves ? nullptr : buffer, std::vector<int64_t>(count)});
    if (leaves) {
        fputs("sent from the device\n", stderr);
        copy_words(staged.back().words.data(), buffer, count);
    }
    return staged.back().words.data();
}

inline int deliver(int status) {
    for (const Staged &message : staged)
        if (message.target)
            copy_words(message.target, message.words.data(), message.words.size());
    staged.clear();
    return status;
}

} // namespace emulation

#define MPI_Isend(buffer, count, ...)                                                              \
    MPI_Isend(emulation::stage(buffer, count, true), count, __VA_ARGS__)
#define MPI_Irecv(buffer, count, ...)                                                              \
    MPI_Irecv(emulation::stage(buffer, count, false), count, __VA_ARGS__)
#define MPI_Waitall(...) emulation::deliver(MPI_Waitall(__VA_ARGS__))

#endif
