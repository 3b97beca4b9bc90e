// What the vector extension of GCC and Clang lacks. The width follows the processor that the C is
// compiled for. A lane that is not wanted never touches memory.
#ifndef STN_VECTOR_H
#define STN_VECTOR_H

#include "lang/scalar_math.h"

#include <string.h>

#if defined(__AVX512F__) && defined(__AVX512BW__)
#include <immintrin.h>
#define STN_VECTOR_BYTES 64
#define STN_X86(name) _mm512_##name
#define STN_X86_HALF(name) _mm256_##name
#elif defined(__AVX2__)
#include <immintrin.h>
#define STN_VECTOR_BYTES 32
#define STN_X86(name) _mm256_##name
#define STN_X86_HALF(name) _mm_##name
#elif defined(__SSE2__)
#include <immintrin.h>
#define STN_VECTOR_BYTES 16
#define STN_X86(name) _mm_##name
#elif defined(__aarch64__) && defined(__ARM_NEON)
#include <arm_neon.h>
#define STN_VECTOR_BYTES 16
#define STN_NEON
#else
#define STN_VECTOR_BYTES 16
#endif

#define STN_VECTOR(name, element)                                                                  \
    typedef element name __attribute__((vector_size(lanes * sizeof(element)), unused))

// Declares `lanes`, and a vector type of that many for each element type.
#define STN_VECTOR_TYPES(count)                                                                    \
    enum { lanes = (count) };                                                                      \
    STN_VECTOR(vf32, float);                                                                       \
    STN_VECTOR(vf64, double);                                                                      \
    STN_VECTOR(vi8, int8_t);                                                                       \
    STN_VECTOR(vi16, int16_t);                                                                     \
    STN_VECTOR(vi32, int32_t);                                                                     \
    STN_VECTOR(vi64, int64_t);                                                                     \
    STN_VECTOR(vu8, uint8_t);                                                                      \
    STN_VECTOR(vu16, uint16_t);                                                                    \
    STN_VECTOR(vu32, uint32_t);                                                                    \
    STN_VECTOR(vu64, uint64_t)

// The vector whose element `lane` is `value`.
#define STN_EACH_LANE(Vector, value)                                                               \
    __extension__({                                                                                \
        __typeof__((Vector){0}[0]) each_[lanes];                                                   \
        for (int lane = 0; lane < lanes; lane++)                                                   \
            each_[lane] = value;                                                                   \
        STN_LOAD(Vector, each_);                                                                   \
    })

#define STN_SPLAT(Vector, value) ((__typeof__((Vector){0}[0]))(value) - (Vector){0})
#define STN_CONVERT(Vector, value) __builtin_convertvector(value, Vector)

#if STN_VECTOR_BYTES > 16
STN_INLINE __m128i stn_to_m128(const void *from, size_t bytes) {
    int64_t low = 0;
    memcpy(&low, from, bytes < sizeof low ? bytes : sizeof low);
    return bytes <= sizeof low ? _mm_set_epi64x(0, low) : _mm_loadu_si128(from);
}
#endif

#if STN_VECTOR_BYTES == 64
// A vector of any size at the start of a register. A wide load after a narrow store would stall.
STN_INLINE __m512i stn_to_m512(const void *from, size_t bytes) {
    return bytes == 64   ? _mm512_loadu_si512(from)
           : bytes == 32 ? _mm512_castsi256_si512(_mm256_loadu_si256(from))
                         : _mm512_castsi128_si512(stn_to_m128(from, bytes));
}

#define STN_REGISTER(Vector, value) stn_to_m512((const Vector[]){(Vector)(value)}, sizeof(Vector))
#endif

// Each lane of `mask` is all ones or all zeros, and as wide as those of a and b.
#define STN_SELECT_BITS(Mask, mask, a, b) (((mask) & (Mask)(a)) | (~(mask) & (Mask)(b)))
#if STN_VECTOR_BYTES == 64
// GCC makes three instructions of that.
#define STN_SELECT(Mask, mask, a, b)                                                               \
    ((__typeof__(a))__builtin_choose_expr(sizeof(Mask) == 64,                                      \
                                          _mm512_ternarylogic_epi32(STN_REGISTER(Mask, mask),      \
                                                                    STN_REGISTER(Mask, a),         \
                                                                    STN_REGISTER(Mask, b), 0xca),  \
                                          STN_SELECT_BITS(Mask, mask, a, b)))
#else
#define STN_SELECT(Mask, mask, a, b) ((__typeof__(a))STN_SELECT_BITS(Mask, mask, a, b))
#endif

// 0, 1, 2, ...
#define STN_LANE_NUMBERS(Vector)                                                                   \
    __extension__({                                                                                \
        static const __typeof__((Vector){0}[0])                                                    \
            numbers_[64] = {0,  1,  2,  3,  4,  5,  6,  7,  8,  9,  10, 11, 12, 13, 14, 15,        \
                            16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31,        \
                            32, 33, 34, 35, 36, 37, 38, 39, 40, 41, 42, 43, 44, 45, 46, 47,        \
                            48, 49, 50, 51, 52, 53, 54, 55, 56, 57, 58, 59, 60, 61, 62, 63};       \
        STN_LOAD(Vector, numbers_);                                                                \
    })

// The lane that holds the index `bound` when the first holds `index`; -1 or 64 if none does.
STN_INLINE int64_t stn_lane_of(int64_t bound, int64_t index) {
    return stn_max(-1, stn_min(bound - index, 64));
}

#define STN_UNALIGNED(Vector, from)                                                                \
    (*(struct __attribute__((packed, may_alias)) { Vector v; } *)(from)).v
#define STN_LOAD(Vector, from) ((Vector)STN_UNALIGNED(Vector, from))
#define STN_STORE(Vector, to, value) (STN_UNALIGNED(Vector, to) = (value))

// A store that, if asked, passes the cache by; it must then be aligned and of full width.
// Such stores are not ordered with others until a fence.
#ifdef STN_X86
#define STN_STREAM(Vector, streams, to, value)                                                     \
    do {                                                                                           \
        if (streams)                                                                               \
            STN_X86(stream_ps)((float *)(to), (__typeof__(STN_X86(setzero_ps)()))(value));         \
        else                                                                                       \
            STN_STORE(Vector, to, value);                                                          \
    } while (0)
#else
#define STN_STREAM(Vector, streams, to, value) STN_STORE(Vector, to, value)
#endif

// These two move the first `count` lanes only.
#if STN_VECTOR_BYTES == 64
#define STN_BYTE_MASK(from, count) (~UINT64_C(0) >> (64 - (count) * (int64_t)sizeof *(from)))
#define STN_LOAD_PART(Vector, from, count)                                                         \
    ((union {                                                                                      \
         __m512i whole;                                                                            \
         Vector part;                                                                              \
     }){_mm512_maskz_loadu_epi8(STN_BYTE_MASK(from, count), from)}                                 \
         .part)
#define STN_STORE_PART(Vector, to, count, value)                                                   \
    _mm512_mask_storeu_epi8(to, STN_BYTE_MASK(to, count), STN_REGISTER(Vector, value))
#else
#define STN_LOAD_PART(Vector, from, count)                                                         \
    __extension__({                                                                                \
        Vector part_ = {0};                                                                        \
        stn_load_part(&part_, from, sizeof part_, sizeof *(from), count);                          \
        part_;                                                                                     \
    })
#define STN_STORE_PART(Vector, to, count, value)                                                   \
    __extension__({                                                                                \
        const Vector part_ = value;                                                                \
        stn_store_part(to, &part_, sizeof part_, sizeof *(to), count);                             \
    })

#if STN_VECTOR_BYTES == 32
STN_INLINE __m256i stn_word_mask(size_t bytes) {
    return _mm256_cmpgt_epi32(_mm256_set1_epi32((int)bytes),
                              _mm256_setr_epi32(0, 4, 8, 12, 16, 20, 24, 28));
}
#endif

// `whole` and `element` are the constant sizes of the vector and of one lane.
STN_INLINE void stn_load_part(void *vector, const void *from, size_t whole, size_t element,
                              int64_t count) {
    size_t bytes = (size_t)count * element;
#if STN_VECTOR_BYTES == 32
    if (element >= 4) {
        __m256i words = _mm256_maskload_epi32(from, stn_word_mask(bytes));
        memcpy(vector, &words, whole);
        return;
    }
#endif
    if (bytes < whole)
        memcpy(vector, from, bytes);
    else
        memcpy(vector, from, whole);
}

// A masked store is slow on some processors, so a whole vector does without.
STN_INLINE void stn_store_part(void *to, const void *vector, size_t whole, size_t element,
                               int64_t count) {
    size_t bytes = (size_t)count * element;
    if (bytes >= whole) {
        memcpy(to, vector, whole);
        return;
    }
#if STN_VECTOR_BYTES == 32
    if (element >= 4) {
        __m256i words = {0};
        memcpy(&words, vector, whole);
        _mm256_maskstore_epi32(to, stn_word_mask(bytes), words);
        return;
    }
#endif
    memcpy(to, vector, bytes);
}
#endif

// The vector `by` elements from an aligned one, for full-width vectors of 4 or 8 bytes an element
// and 0 < |by| < 8. A misaligned 64-byte load always takes two cache lines, so there it is cheaper
// to shift two aligned ones, which the neighbouring offsets load anyway.
#if STN_VECTOR_BYTES == 64
#define STN_LOAD_SHIFTED(Vector, from, by)                                                         \
    ((Vector)_mm512_alignr_epi32((__m512i)STN_LOAD(Vector, (from) + ((by) > 0 ? lanes : 0)),       \
                                 (__m512i)STN_LOAD(Vector, (from) - ((by) > 0 ? 0 : lanes)),       \
                                 ((by) + lanes) % lanes * (16 / lanes)))
#else
#define STN_LOAD_SHIFTED(Vector, from, by) STN_LOAD(Vector, (from) + (by))
#endif

#endif
