// Vectors of 8-byte lanes from scattered places. The processors' own gathers are slower.
//
// `value` and `address` may name `lane`. The lanes from `count` on repeat the first.
#ifndef STN_VECTOR_GATHER_H
#define STN_VECTOR_GATHER_H

#include "targets/runtime/vector.h"

#define STN_AT(number, count, value)                                                               \
    __extension__({                                                                                \
        const int64_t lane = (number) < (count) ? (number) : 0;                                    \
        value;                                                                                     \
    })
#define STN_AT_2(first, count, value) STN_AT(first, count, value), STN_AT((first) + 1, count, value)
#define STN_AT_4(first, count, value)                                                              \
    STN_AT_2(first, count, value), STN_AT_2((first) + 2, count, value)
#if STN_VECTOR_BYTES == 64
#define STN_GATHER(Vector, count, value)                                                           \
    ((Vector){STN_AT_4(0, count, value), STN_AT_4(4, count, value)})
#elif STN_VECTOR_BYTES == 32
#define STN_GATHER(Vector, count, value) ((Vector){STN_AT_4(0, count, value)})
#else
#define STN_GATHER(Vector, count, value) ((Vector){STN_AT_2(0, count, value)})
#endif

// Whether the indices of such a gather go up by one, so that a plain load will do.
STN_INLINE bool stn_are_consecutive(const int32_t *indices) {
    enum { last = STN_VECTOR_BYTES / 8 - 1 };
    if (indices[last] - indices[0] != last)
        return false;
#if STN_VECTOR_BYTES == 64
    return _mm256_movemask_epi8(
               _mm256_cmpeq_epi32(_mm256_sub_epi32(_mm256_loadu_si256((const void *)indices),
                                                   _mm256_set1_epi32(indices[0])),
                                  _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7))) == -1;
#else
    return last == 1 || (indices[1] - indices[0] == 1 && indices[last] - indices[last - 1] == 1);
#endif
}

// The gathers keep the processor from running far enough ahead in a slice's tables by itself.
#define STN_PREFETCH_ENTRIES(entry)                                                                \
    __builtin_prefetch((const void *)((uintptr_t)(entry) + 768 * sizeof *(entry)))

// The first (0) or second (1) of two doubles that lie side by side. Gathering the other as well
// then costs one more instruction.
#define STN_PAIR_AT(number, count, address) _mm_loadu_pd(STN_AT(number, count, address))
#define STN_PAIRS_2(first, count, address)                                                         \
    _mm256_insertf128_pd(_mm256_castpd128_pd256(STN_PAIR_AT(first, count, address)),               \
                         STN_PAIR_AT((first) + 2, count, address), 1)
#if STN_VECTOR_BYTES == 64
#define STN_PAIRS(first, count, address)                                                           \
    _mm512_insertf64x4(_mm512_castpd256_pd512(STN_PAIRS_2(first, count, address)),                 \
                       STN_PAIRS_2((first) + 4, count, address), 1)
#else
#define STN_PAIRS STN_PAIRS_2
#endif
#if STN_VECTOR_BYTES > 16
#define STN_GATHER_OF_PAIR(which, count, address)                                                  \
    __extension__({                                                                                \
        const __auto_type even_ = STN_PAIRS(0, count, address);                                    \
        const __auto_type odd_ = STN_PAIRS(1, count, address);                                     \
        (vf64)((which) ? STN_X86(unpackhi_pd)(even_, odd_) : STN_X86(unpacklo_pd)(even_, odd_));   \
    })
#else
#define STN_GATHER_OF_PAIR(which, count, address) STN_GATHER(vf64, count, (address)[which])
#endif

// The first (0) or second (1) half of the lanes of a and b, in pairs.
#if STN_VECTOR_BYTES == 64
#define STN_ZIP(half, a, b)                                                                        \
    _mm512_permutex2var_pd(a, _mm512_setr_epi64(0, 8, 1, 9, 2, 10, 3, 11) + 4 * (half), b)
#elif STN_VECTOR_BYTES == 32
#define STN_ZIP(half, a, b)                                                                        \
    _mm256_permute2f128_pd(_mm256_unpacklo_pd(a, b), _mm256_unpackhi_pd(a, b), (half) ? 0x31 : 0x20)
#else
#define STN_ZIP(half, a, b) ((vf64){(a)[half], (b)[half]})
#endif
#define STN_STORE_PAIRS(to, a, b)                                                                  \
    (STN_STORE(vf64, to, STN_ZIP(0, a, b)), STN_STORE(vf64, (to) + lanes, STN_ZIP(1, a, b)))

// Compilers do not find this for themselves.
typedef double stn_pair __attribute__((vector_size(16), aligned(8)));
#define STN_UPDATE_PAIR(to, sign, from) (*(stn_pair *)(to)sign * (const stn_pair *)(from))

#endif
