// The scalar operations that C lacks or leaves undefined. Constant folding, the interpreter and
// generated code all use this one file, so they cannot disagree.
#ifndef STN_SCALAR_MATH_H
#define STN_SCALAR_MATH_H

#include "lang/elementary_math.h"

#include <math.h>
#include <stdbool.h>
#include <stdint.h>

STN_INLINE int64_t stn_add(int64_t a, int64_t b) {
    return (int64_t)((uint64_t)a + (uint64_t)b);
}

STN_INLINE int64_t stn_sub(int64_t a, int64_t b) {
    return (int64_t)((uint64_t)a - (uint64_t)b);
}

STN_INLINE int64_t stn_mul(int64_t a, int64_t b) {
    return (int64_t)((uint64_t)a * (uint64_t)b);
}

STN_INLINE int64_t stn_abs(int64_t a) {
    return a < 0 ? stn_sub(0, a) : a;
}

// The divisor is not 0. Dividing the least integer by -1 would trap.
STN_INLINE int64_t stn_div(int64_t a, int64_t b) {
    return b == -1 ? stn_sub(0, a) : a / b - (a % b != 0 && (a < 0) != (b < 0));
}

STN_INLINE int64_t stn_mod(int64_t a, int64_t b) {
    return stn_sub(a, stn_mul(stn_div(a, b), b));
}

STN_INLINE int64_t stn_min(int64_t a, int64_t b) {
    return a < b ? a : b;
}

STN_INLINE int64_t stn_max(int64_t a, int64_t b) {
    return a > b ? a : b;
}

// A count outside 0..64 shifts every bit out.
STN_INLINE int64_t stn_shl(int64_t a, int64_t count) {
    return (uint64_t)count < 64 ? (int64_t)((uint64_t)a << count) : 0;
}

STN_INLINE int64_t stn_shr(int64_t a, int64_t count) {
    return a >> ((uint64_t)count < 64 ? count : 63);
}

STN_INLINE int64_t stn_truncate(double x) {
    if (x >= 0x1p63)
        return INT64_MAX;
    if (x <= -0x1p63)
        return INT64_MIN;
    return isnan(x) ? 0 : (int64_t)x;
}

// Stirs one more integer into a state, with the finaliser of SplitMix64. Both are uint64_t, or
// vectors of it.
#define STN_STIR(state, item)                                                                      \
    do {                                                                                           \
        (state) += ((item) + 1) * 0x9e3779b97f4a7c15U;                                             \
        (state) = ((state) ^ ((state) >> 30)) * 0xbf58476d1ce4e5b9U;                               \
        (state) = ((state) ^ ((state) >> 27)) * 0x94d049bb133111ebU;                               \
        (state) ^= (state) >> 31;                                                                  \
    } while (0)

STN_INLINE int64_t stn_hash(int64_t state, int64_t item) {
    uint64_t mixed = (uint64_t)state;
    STN_STIR(mixed, (uint64_t)item);
    return (int64_t)mixed;
}

// The boundary rules bring any index into 0..n, for n of 1 or more.

STN_INLINE int64_t stn_periodic(int64_t i, int64_t n) {
    return (uint64_t)i < (uint64_t)n ? i : stn_mod(i, n);
}

STN_INLINE int64_t stn_clamp(int64_t i, int64_t n) {
    return stn_max(0, stn_min(i, n - 1));
}

STN_INLINE int64_t stn_mirror(int64_t i, int64_t n) {
    int64_t folded = stn_periodic(i, stn_max(1, 2 * n - 2));
    return folded < n ? folded : 2 * n - 2 - folded;
}

STN_INLINE int64_t stn_symmetric(int64_t i, int64_t n) {
    int64_t folded = stn_periodic(i, 2 * n);
    return folded < n ? folded : 2 * n - 1 - folded;
}

// Without the instruction, a fused multiply-add would be a slow library call.
#if defined(__FMA__) || defined(__ARM_FEATURE_FMA) || defined(__CUDA_ARCH__)
#define STN_FUSED_OR(fused, unfused) (fused)
#else
#define STN_FUSED_OR(fused, unfused) (unfused)
#endif

// `min` and `max` pass a NaN on, and `%` takes the sign of its divisor.
#define STN_FLOAT_FUNCTIONS(name, Float, suffix)                                                   \
    STN_INLINE Float stn_min_##name(Float a, Float b) {                                            \
        return a < b || isnan(a) ? a : b;                                                          \
    }                                                                                              \
    STN_INLINE Float stn_max_##name(Float a, Float b) {                                            \
        return a > b || isnan(a) ? a : b;                                                          \
    }                                                                                              \
    STN_INLINE Float stn_sign_##name(Float a) {                                                    \
        return a > 0 ? 1 : a < 0 ? -1 : a;                                                         \
    }                                                                                              \
    STN_INLINE Float stn_mod_##name(Float a, Float b) {                                            \
        Float rest = fmod##suffix(a, b);                                                           \
        return rest != 0 && (rest < 0) != (b < 0) ? rest + b : rest;                               \
    }                                                                                              \
    STN_INLINE Float stn_div_##name(Float a, Float b) {                                            \
        Float whole = (a - stn_mod_##name(a, b)) / b;                                              \
        return isfinite(whole) ? rint##suffix(whole) : floor##suffix(a / b);                       \
    }                                                                                              \
    STN_INLINE Float stn_fma_##name(Float a, Float b, Float c) {                                   \
        return STN_FUSED_OR(fma##suffix(a, b, c), a * b + c);                                      \
    }

STN_FLOAT_FUNCTIONS(f32, float, f)
STN_FLOAT_FUNCTIONS(f64, double, )

#endif
