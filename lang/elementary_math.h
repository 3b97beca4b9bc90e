// exp, log, sin, cos, tanh and pow, written once for vectors of any width. A scalar is one lane of
// the smallest vector, and no multiply-add is fused, so all forms give the same bits on every
// processor. Results are within 2 ulp. The rare lanes that need more care go to libm.
//
// Each STN_DEFINE_ macro makes functions V_name for a vector type V, whose elements are T: f32 or
// f64. V_bits is the unsigned vector of the same shape. A mask is all ones or all zeros in a lane.
#ifndef STN_ELEMENTARY_MATH_H
#define STN_ELEMENTARY_MATH_H

#include "lang/inline.h"
#include "lang/math_constants.h"

#include <math.h>
#include <stdbool.h>
#include <stdint.h>

// The order of roundings matters here, and wherever this is inlined, even under -ffast-math.
#if defined(__clang__)
#pragma clang fp reassociate(off)
#elif defined(__ASSOCIATIVE_MATH__)
#pragma GCC optimize("no-unsafe-math-optimizations", "no-associative-math")
#endif

#define STN_POLYNOMIAL(V, x, terms) V##_polynomial(x, terms, sizeof(terms) / sizeof *(terms))

#define STN_DEFINE_BASICS(V, T, Float, Bits, bytes, is_scalar)                                     \
    typedef Float V##_element;                                                                     \
    typedef Float V __attribute__((vector_size(bytes)));                                           \
    typedef Bits V##_bits __attribute__((vector_size(bytes)));                                     \
    /* A scalar can afford a branch around the care that only extreme arguments need. */           \
    STN_INLINE bool V##_is_scalar_in(V x, double from, double to) {                                \
        return (is_scalar) && x[0] >= (Float)from && x[0] <= (Float)to;                            \
    }                                                                                              \
    STN_INLINE V V##_splat(double x) {                                                             \
        return (Float)x - (V){0};                                                                  \
    }                                                                                              \
    STN_INLINE V V##_select(V##_bits mask, V a, V b) {                                             \
        return (V)((mask & (V##_bits)a) | (~mask & (V##_bits)b));                                  \
    }                                                                                              \
    STN_INLINE V##_bits V##_sign_bit(V x) {                                                        \
        return (V##_bits)x & ~((Bits)-1 >> 1);                                                     \
    }                                                                                              \
    STN_INLINE V V##_abs(V x) {                                                                    \
        return (V)((V##_bits)x & ((Bits)-1 >> 1));                                                 \
    }                                                                                              \
    STN_INLINE V V##_flip(V x, V##_bits sign_bit) {                                                \
        return (V)((V##_bits)x ^ sign_bit);                                                        \
    }                                                                                              \
    /* A NaN passes. */                                                                            \
    STN_INLINE V V##_limit(V x, double most) {                                                     \
        V limit = V##_splat(most);                                                                 \
        return V##_select((V##_bits)(V##_abs(x) > limit), V##_flip(limit, V##_sign_bit(x)), x);    \
    }                                                                                              \
    /* The product of two upper halves is exact. */                                                \
    STN_INLINE V V##_upper_half(V x) {                                                             \
        return (V)((V##_bits)x & ((Bits)-1 << (stn_##T##_fraction_bits / 2 + 1)));                 \
    }                                                                                              \
    /* The integer nearest to a small x, which is also left in the low bits of `bits`. */          \
    STN_INLINE V V##_nearest(V x, V##_bits *bits) {                                                \
        V shift = V##_splat((Bits)3 << (stn_##T##_fraction_bits - 1));                             \
        *bits = (V##_bits)(x + shift);                                                             \
        return (x + shift) - shift;                                                                \
    }                                                                                              \
    /* 2^k, of which only the low bits count. */                                                   \
    STN_INLINE V V##_power_of_two(V##_bits k) {                                                    \
        return (V)((k + (Bits)stn_##T##_bias) << (int)stn_##T##_fraction_bits);                    \
    }                                                                                              \
    /* Horner's rule on pairs of terms, which halves the latency. */                               \
    STN_INLINE V V##_polynomial(V x, const Float *terms, int count) {                              \
        V sum = count % 2 ? V##_splat(terms[count - 1]) : terms[count - 2] + terms[count - 1] * x; \
        _Pragma("GCC unroll 8") for (int i = (count - 1) / 2 * 2 - 2; i >= 0; i -= 2) {            \
            sum = sum * (x * x) + (terms[i] + terms[i + 1] * x);                                   \
        }                                                                                          \
        return sum;                                                                                \
    }

// exp(x) = 2^k exp(r), where x = k log(2) + r. The power is applied in two halves, so that the
// result overflows and underflows as it should.
#define STN_DEFINE_EXP(V, T)                                                                       \
    STN_INLINE V V##_exp_reduced(V x, V##_bits *k_bits) {                                          \
        V k = V##_nearest(x * V##_splat(1.4426950408889634), k_bits);                              \
        V r = (x - k * stn_##T##_log_base[0][0]) - k * stn_##T##_log_base[0][1];                   \
        return 1 + (r + r * r * STN_POLYNOMIAL(V, r, stn_##T##_exp_terms));                        \
    }                                                                                              \
    STN_ROUTINE V V##_exp(V x) {                                                                   \
        V##_bits k;                                                                                \
        if (V##_is_scalar_in(V##_abs(x), 0, 80)) {                                                 \
            V reduced = V##_exp_reduced(x, &k);                                                    \
            return reduced * V##_power_of_two(k);                                                  \
        }                                                                                          \
        V reduced = V##_exp_reduced(V##_limit(x, stn_##T##_exp_limit), &k);                        \
        return reduced * V##_power_of_two(k >> 1) * V##_power_of_two(k - (k >> 1));                \
    }

// tanh(x) = 1 - 2 / (exp(2x) + 1), which cancels near 0; there a polynomial serves.
#define STN_DEFINE_TANH(V, T)                                                                      \
    STN_ROUTINE V V##_tanh(V x) {                                                                  \
        V##_bits k;                                                                                \
        V a = V##_limit(V##_abs(x), 20);                                                           \
        V reduced = V##_exp_reduced(a + a, &k);                                                    \
        V large = 1 - 2 / (reduced * V##_power_of_two(k) + 1);                                     \
        V small = a + a * (a * a * STN_POLYNOMIAL(V, a * a, stn_##T##_tanh_terms));                \
        return V##_flip(V##_select((V##_bits)(a >= 0.625F), large, small), V##_sign_bit(x));       \
    }

// With x = 2^e (1 + f) and s = f / (2 + f), log(1 + f) = 2 atanh(s) = f - s (f - s^2 P(s^2)).
#define STN_DEFINE_LOG(V, T)                                                                       \
    /* Gives f, with 1 + f between sqrt(1/2) and sqrt(2), for a positive normal x. */              \
    STN_INLINE V V##_decompose(V x, V *e) {                                                        \
        V##_bits one = (V##_bits)V##_splat(1);                                                     \
        V##_bits moved = (V##_bits)x + (one - (V##_bits)V##_splat(0.7071067811865476));            \
        V##_bits biased = moved >> (int)stn_##T##_fraction_bits;                                   \
        V whole = V##_splat(INT64_C(1) << stn_##T##_fraction_bits);                                \
        *e = (V)(biased | (V##_bits)whole) - (whole + V##_splat(stn_##T##_bias));                  \
        return (V)((V##_bits)x + one - (biased << (int)stn_##T##_fraction_bits)) - 1;              \
    }                                                                                              \
    /* The logarithm of x / 2^scale, for a positive normal x. */                                   \
    STN_INLINE V V##_log_scaled(V x, V scale, const V##_element base[2][2]) {                      \
        V e;                                                                                       \
        V f = V##_decompose(x, &e);                                                                \
        e -= scale;                                                                                \
        V s = f / (2 + f);                                                                         \
        V head = V##_upper_half(f);                                                                \
        V tail = (f - head) - s * (f - s * s * STN_POLYNOMIAL(V, s * s, stn_##T##_log_terms));     \
        V small = tail * (base[1][0] + base[1][1]) + (head * base[1][1] + e * base[0][1]);         \
        return e * base[0][0] + (head * base[1][0] + small);                                       \
    }                                                                                              \
    STN_INLINE V V##_log_in(V x, const V##_element base[2][2]) {                                   \
        if (V##_is_scalar_in(x, 0x1p-100, 0x1p100))                                                \
            return V##_log_scaled(x, V##_splat(0), base);                                          \
        V##_bits is_tiny = (V##_bits)(x < 0x1p-100F);                                              \
        V positive = V##_log_scaled(V##_select(is_tiny, x * 0x1p60F, x),                           \
                                    V##_select(is_tiny, V##_splat(60), V##_splat(0)), base);       \
        V not_positive = V##_select((V##_bits)(x == 0), V##_splat(-INFINITY), V##_splat(NAN));     \
        V finite = V##_select((V##_bits)(x > 0), positive, not_positive);                          \
        return V##_select((V##_bits)(x < V##_splat(INFINITY)), finite, x);                         \
    }                                                                                              \
    STN_ROUTINE V V##_log(V x) {                                                                   \
        return V##_log_in(x, stn_##T##_log_base);                                                  \
    }                                                                                              \
    STN_ROUTINE V V##_log2(V x) {                                                                  \
        return V##_log_in(x, stn_##T##_log2_base);                                                 \
    }                                                                                              \
    STN_ROUTINE V V##_log10(V x) {                                                                 \
        return V##_log_in(x, stn_##T##_log10_base);                                                \
    }

// What follows is for vectors of f64 only. A "brief" function takes f32 values, and is as accurate
// as a result in f32 needs.

// `all` tells whether all lanes of a mask are set.
#define STN_DEFINE_FALLBACK(V, all)                                                                \
    __attribute__((cold, noinline, unused)) static V V##_by_libm(                                  \
        V##_bits is_done, V result, double (*function)(double, double), V x, V y) {                \
        for (unsigned lane = 0; lane < sizeof x / sizeof x[0]; lane++)                             \
            if (!is_done[lane])                                                                    \
                result[lane] = function(x[lane], y[lane]);                                         \
        return result;                                                                             \
    }                                                                                              \
    STN_INLINE V V##_finish(V##_bits is_done, V result, double (*function)(double, double), V x,   \
                            V y) {                                                                 \
        return all(is_done) ? result : V##_by_libm(is_done, result, function, x, y);               \
    }

STN_ROUTINE double stn_libm_sine(double x, double quarter_turns) {
    return quarter_turns == 0 ? sin(x) : cos(x);
}

// sin(x + quarter_turns pi / 2), for 0 or 1 quarter turns. With |x| = k pi / 2 + r, the low bits of
// k choose the sign, and between sin(r) and cos(r). The brief form has bits to spare, so it picks k
// such that sin(r) always serves.
#define STN_DEFINE_SINE(V)                                                                         \
    STN_INLINE V V##_finish_sine(V of_abs, V x, unsigned quarter_turns) {                          \
        V result = quarter_turns ? of_abs : V##_flip(of_abs, V##_sign_bit(x));                     \
        return V##_finish((V##_bits)(V##_abs(x) < 0x1p20), result, stn_libm_sine, x,               \
                          V##_splat(quarter_turns));                                               \
    }                                                                                              \
    STN_INLINE V V##_sine(V x, unsigned quarter_turns) {                                           \
        V##_bits quadrant;                                                                         \
        V k = V##_nearest(V##_abs(x) * 0.6366197723675814, &quadrant);                             \
        V exact = V##_abs(x) - k * stn_half_pi[0];                                                 \
        V head = exact - k * stn_half_pi[1];                                                       \
        V r = head + (((exact - head) - k * stn_half_pi[1]) - k * stn_half_pi[2]);                 \
        V sine = r + r * (r * r * STN_POLYNOMIAL(V, r * r, stn_f64_sin_terms));                    \
        V cosine = 1 + r * r * STN_POLYNOMIAL(V, r * r, stn_f64_cos_terms);                        \
        quadrant += quarter_turns;                                                                 \
        V chosen = V##_select(-(quadrant & 1), cosine, sine);                                      \
        return V##_finish_sine(V##_flip(chosen, quadrant >> 1 << 63), x, quarter_turns);           \
    }                                                                                              \
    STN_INLINE V V##_brief_sine(V x, unsigned quarter_turns) {                                     \
        V##_bits half_turns;                                                                       \
        V turned = V##_abs(x) * 0.3183098861837907;                                                \
        V k = V##_nearest(quarter_turns ? turned + 0.5 : turned, &half_turns);                     \
        k = quarter_turns ? k - 0.5 : k;                                                           \
        V r =                                                                                      \
            (V##_abs(x) - k * (2 * stn_half_pi[0])) - k * (2 * (stn_half_pi[1] + stn_half_pi[2])); \
        V sine = r + r * (r * r) * STN_POLYNOMIAL(V, r * r, stn_brief_sin_terms);                  \
        return V##_finish_sine(V##_flip(sine, half_turns << 63), x, quarter_turns);                \
    }                                                                                              \
    STN_ROUTINE V V##_sin(V x) {                                                                   \
        return V##_sine(x, 0);                                                                     \
    }                                                                                              \
    STN_ROUTINE V V##_cos(V x) {                                                                   \
        return V##_sine(x, 1);                                                                     \
    }                                                                                              \
    STN_ROUTINE V V##_brief_sin(V x) {                                                             \
        return V##_brief_sine(x, 0);                                                               \
    }                                                                                              \
    STN_ROUTINE V V##_brief_cos(V x) {                                                             \
        return V##_brief_sine(x, 1);                                                               \
    }

// log(x) to 64 bits, as a head of 26 bits and a tail. With s cut to 17 bits, s^3 is exact; what the
// cut loses comes back as d, since atanh(a) = atanh(s) + atanh((a - s) / (1 - a s)).
#define STN_DEFINE_LONG_LOG(V)                                                                     \
    /* a + b, whose rounding error goes to `lost`. a is 0, or at least as large as b. */           \
    STN_INLINE V V##_add_keeping(V a, V b, V *lost) {                                              \
        *lost += (a - (a + b)) + b;                                                                \
        return a + b;                                                                              \
    }                                                                                              \
    STN_INLINE V V##_long_log(V x, V *tail) {                                                      \
        V e;                                                                                       \
        V f = V##_decompose(x, &e);                                                                \
        V s = (V)((V##_bits)(f / (2 + f)) >> 36 << 36);                                            \
        V f_head = V##_upper_half(f);                                                              \
        V d = (((f - 2 * s) - s * f_head) - s * (f - f_head)) / ((2 + f) - f * s);                 \
        V cube = s * s * s;                                                                        \
        V third = cube * (1.0 / 3);                                                                \
        V low = ((((cube - 2 * third) - third) + d * d * d) * (1.0 / 3) + d) * 2 +                 \
                e * stn_f64_log_base[0][1];                                                        \
        V high = V##_add_keeping(e * stn_f64_log_base[0][0], 2 * s, &low);                         \
        high = V##_add_keeping(high, 2 * third, &low);                                             \
        low += cube * (s * s) * STN_POLYNOMIAL(V, s * s, stn_f64_pow_terms);                       \
        V head = V##_upper_half(high + low);                                                       \
        *tail = (high - head) + low;                                                               \
        return head;                                                                               \
    }

// pow(x, y) = exp(y log(x)). The error before the last rounding is well under half an ulp, so a
// power that a float can hold is exact.
#define STN_DEFINE_POW(V)                                                                          \
    STN_INLINE V V##_long_exp(V head, V tail) {                                                    \
        V##_bits k_bits;                                                                           \
        V k = V##_nearest((head + tail) * 1.4426950408889634, &k_bits);                            \
        V low = {0};                                                                               \
        V r = V##_add_keeping(head - k * stn_f64_log_base[0][0],                                   \
                              tail - k * stn_f64_log_base[0][1], &low);                            \
        V high = V##_add_keeping(V##_splat(1), r, &low);                                           \
        low += r * r * STN_POLYNOMIAL(V, r, stn_f64_exp_terms);                                    \
        return (high + low) * V##_power_of_two(k_bits);                                            \
    }                                                                                              \
    /* Fields are often 0 in large parts, which must not take the slow way. */                     \
    STN_INLINE V V##_finish_pow(V power, V logarithm, V x, V y) {                                  \
        if (V##_is_scalar_in(x, 0x1p-100, 0x1p100) && V##_is_scalar_in(logarithm, -700, 700))      \
            return power;                                                                          \
        V##_bits is_zero =                                                                         \
            (V##_bits)(V##_flip(V##_splat(1), (V##_bits)x) == 1) & (V##_bits)(y > 0);              \
        V##_bits is_usual = (V##_bits)(x >= 0x1p-1022) & (V##_bits)(x < V##_splat(INFINITY)) &     \
                            (V##_bits)(V##_abs(logarithm) < 708);                                  \
        return V##_finish(is_usual | is_zero, (V)((V##_bits)power & is_usual), pow, x, y);         \
    }                                                                                              \
    STN_ROUTINE V V##_pow(V x, V y) {                                                              \
        V log_tail;                                                                                \
        V log_head = V##_long_log(x, &log_tail);                                                   \
        V y_head = V##_upper_half(y);                                                              \
        V head = y_head * log_head;                                                                \
        V tail = (y - y_head) * log_head + y * log_tail;                                           \
        return V##_finish_pow(V##_long_exp(head, tail), head, x, y);                               \
    }                                                                                              \
    STN_ROUTINE V V##_brief_pow(V x, V y) {                                                        \
        V e;                                                                                       \
        V f = V##_decompose(x, &e);                                                                \
        V s = f / (2 + f);                                                                         \
        V logarithm = y * (e * 0.6931471805599453 +                                                \
                           s * (2 + s * s * STN_POLYNOMIAL(V, s * s, stn_brief_log_terms)));       \
        V##_bits k;                                                                                \
        V r = logarithm - V##_nearest(logarithm * 1.4426950408889634, &k) * 0.6931471805599453;    \
        V reduced = (1 + r) + r * r * STN_POLYNOMIAL(V, r, stn_brief_exp_terms);                   \
        return V##_finish_pow(reduced * V##_power_of_two(k), logarithm, x, y);                     \
    }

#define STN_DEFINE_F32_MATH(V, bytes, is_scalar)                                                   \
    STN_DEFINE_BASICS(V, f32, float, uint32_t, bytes, is_scalar)                                   \
    STN_DEFINE_EXP(V, f32)                                                                         \
    STN_DEFINE_TANH(V, f32)                                                                        \
    STN_DEFINE_LOG(V, f32)

#define STN_DEFINE_F64_MATH(V, bytes, is_scalar, all)                                              \
    STN_DEFINE_BASICS(V, f64, double, uint64_t, bytes, is_scalar)                                  \
    STN_DEFINE_EXP(V, f64)                                                                         \
    STN_DEFINE_TANH(V, f64)                                                                        \
    STN_DEFINE_LOG(V, f64)                                                                         \
    STN_DEFINE_FALLBACK(V, all)                                                                    \
    STN_DEFINE_SINE(V)                                                                             \
    STN_DEFINE_LONG_LOG(V)                                                                         \
    STN_DEFINE_POW(V)

// Device code has no vector types, and takes these functions from CUDA's own library.
#ifdef __CUDACC__
#define stn_exp_f32 expf
#define stn_exp_f64 exp
#define stn_log_f32 logf
#define stn_log_f64 log
#define stn_log2_f32 log2f
#define stn_log2_f64 log2
#define stn_log10_f32 log10f
#define stn_log10_f64 log10
#define stn_tanh_f32 tanhf
#define stn_tanh_f64 tanh
#define stn_sin_f32 sinf
#define stn_sin_f64 sin
#define stn_cos_f32 cosf
#define stn_cos_f64 cos
#define stn_pow_f32 powf
#define stn_pow_f64 pow
#else

// The scalar forms. All their lanes are alike.

#define STN_FIRST_LANE(vector) ((vector)[0])
STN_DEFINE_F32_MATH(stn_f32x4, 16, true)
STN_DEFINE_F64_MATH(stn_f64x2, 16, true, STN_FIRST_LANE)

#define STN_DEFINE_SCALAR(name, V32, name32)                                                       \
    STN_ROUTINE float stn_##name##_f32(float x) {                                                  \
        return (float)V32##_##name32(V32##_splat(x))[0];                                           \
    }                                                                                              \
    STN_ROUTINE double stn_##name##_f64(double x) {                                                \
        return stn_f64x2_##name(stn_f64x2_splat(x))[0];                                            \
    }

STN_DEFINE_SCALAR(exp, stn_f32x4, exp)
STN_DEFINE_SCALAR(log, stn_f32x4, log)
STN_DEFINE_SCALAR(log2, stn_f32x4, log2)
STN_DEFINE_SCALAR(log10, stn_f32x4, log10)
STN_DEFINE_SCALAR(tanh, stn_f32x4, tanh)
STN_DEFINE_SCALAR(sin, stn_f64x2, brief_sin)
STN_DEFINE_SCALAR(cos, stn_f64x2, brief_cos)

STN_ROUTINE float stn_pow_f32(float x, float y) {
    return (float)stn_f64x2_brief_pow(stn_f64x2_splat(x), stn_f64x2_splat(y))[0];
}

STN_ROUTINE double stn_pow_f64(double x, double y) {
    return stn_f64x2_pow(stn_f64x2_splat(x), stn_f64x2_splat(y))[0];
}

#endif
#endif
