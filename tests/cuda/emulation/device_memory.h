// Device memory. It is closed to the host except while work runs, and each allocation starts
// with NaNs and is followed by a page that no access survives.
#ifndef STN_EMULATION_DEVICE_MEMORY_H
#define STN_EMULATION_DEVICE_MEMORY_H

#include <cstdlib>
#include <cstring>
#include <map>
#include <sys/mman.h>

namespace emulation {

inline long setting(const char *name, long usual) {
    const char *text = getenv(name);
    return text ? atol(text) : usual;
}

class Memory {
  public:
    void *allocate(size_t bytes, int device) {
        size_t mapped = round_up(bytes, PAGE);
        long allowed = setting("STN_EMULATION_ALLOCATIONS", -1);
        attempts = allowed < 0 ? 0 : attempts + 1;
        if ((allowed >= 0 && attempts > allowed) ||
            used + bytes > (size_t)setting("STN_EMULATION_MEMORY", 32L << 30))
            return nullptr;
        char *base = (char *)mmap(nullptr, mapped + PAGE, PROT_NONE,
                                  MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
        if (base == MAP_FAILED)
            return nullptr;
        mprotect(base, mapped, PROT_READ | PROT_WRITE);
        memset(base, 0xff, mapped < MOST_FILLED ? mapped : MOST_FILLED);
        mprotect(base, mapped, PROT_NONE);
        char *start = base + mapped - round_up(bytes, ALIGNMENT);
        allocations[start] = {base, mapped, bytes, device};
        used += bytes;
        return start;
    }

    bool free(void *address) {
        auto found = allocations.find((char *)address);
        if (found == allocations.end())
            return false;
        munmap(found->second.base, found->second.mapped + PAGE);
        used -= found->second.bytes;
        allocations.erase(found);
        return true;
    }

    // -1 unless one allocation holds all the bytes.
    int device_of(const void *address, size_t bytes) const {
        auto after = allocations.upper_bound((char *)address);
        if (after == allocations.begin())
            return -1;
        const auto &[start, allocation] = *--after;
        return (const char *)address + bytes <= start + allocation.bytes ? allocation.device : -1;
    }

    void open(bool is_open) const {
        for (const auto &[start, allocation] : allocations)
            mprotect(allocation.base, allocation.mapped,
                     is_open ? PROT_READ | PROT_WRITE : PROT_NONE);
    }

  private:
    // CUDA aligns to 256 bytes. Less leaves a smaller gap before the guard, and serves all types.
    static constexpr size_t PAGE = 4096, ALIGNMENT = 16;
    static constexpr size_t MOST_FILLED = 1 << 20; // the rest takes no memory until it is used

    struct Allocation {
        char *base;
        size_t mapped, bytes;
        int device;
    };

    static size_t round_up(size_t bytes, size_t step) {
        return (bytes + step - 1) / step * step;
    }

    std::map<char *, Allocation> allocations;
    size_t used = 0;
    long attempts = 0;
};

inline Memory memory;

// A block's shared memory, full of NaNs. It touches a closed page at its start and its end in turn.
inline char *fresh_shared_memory(size_t bytes) {
    constexpr size_t ROOM = 1 << 20;
    static char *const start =
        (char *)mmap(nullptr, 3 * ROOM, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) + ROOM;
    static int turn = mprotect(start, ROOM, PROT_READ | PROT_WRITE);
    return (char *)memset(turn++ % 2 ? start : start + ROOM - bytes, 0xff, bytes);
}

} // namespace emulation

#endif
