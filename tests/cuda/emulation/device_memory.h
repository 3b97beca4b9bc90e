// Device memory. It is closed to the host except while work runs, starts as NaNs, and each
// allocation is followed by a page that no access survives.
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
    void *allocate(size_t bytes) {
        size_t mapped = round_up(bytes, PAGE);
        if (bytes > (size_t)setting("STN_EMULATION_MEMORY", 8L << 30) - used)
            return nullptr;
        char *base = (char *)mmap(nullptr, mapped + PAGE, PROT_NONE,
                                  MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
        if (base == MAP_FAILED)
            return nullptr;
        mprotect(base, mapped, PROT_READ | PROT_WRITE);
        memset(base, 0xff, mapped);
        mprotect(base, mapped, PROT_NONE);
        char *start = base + mapped - round_up(bytes, ALIGNMENT);
        allocations[start] = {base, mapped, bytes};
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

    bool holds(const void *address, size_t bytes) const {
        auto after = allocations.upper_bound((char *)address);
        if (after == allocations.begin())
            return false;
        const auto &[start, allocation] = *--after;
        return (const char *)address + bytes <= start + allocation.bytes;
    }

    void open(bool is_open) const {
        for (const auto &[start, allocation] : allocations)
            mprotect(allocation.base, allocation.mapped,
                     is_open ? PROT_READ | PROT_WRITE : PROT_NONE);
    }

  private:
    // CUDA aligns to 256 bytes. Less leaves a smaller gap before the guard, and serves all types.
    static constexpr size_t PAGE = 4096, ALIGNMENT = 16;

    struct Allocation {
        char *base;
        size_t mapped, bytes;
    };

    static size_t round_up(size_t bytes, size_t step) {
        return (bytes + step - 1) / step * step;
    }

    std::map<char *, Allocation> allocations;
    size_t used = 0;
};

inline Memory memory;

} // namespace emulation

#endif
