// The float functions of groups. stn_vf32 and stn_vf64 fill a register; stn_hf32 fills half of one,
// as f32 does in 64-bit lanes. Each gives the bits of the scalar form in operators.def.
#ifndef STN_VECTOR_MATH_H
#define STN_VECTOR_MATH_H

#include "lang/elementary_math.h"
#include "targets/runtime/vector.h"

#if STN_VECTOR_BYTES == 64
#define STN_ALL_LANES(mask) (_mm512_test_epi64_mask((__m512i)(mask), (__m512i)(mask)) == 0xff)
#elif STN_VECTOR_BYTES == 32
#define STN_ALL_LANES(mask) (_mm256_movemask_pd((__m256d)(mask)) == 0xf)
#elif defined(STN_X86)
#define STN_ALL_LANES(mask) (_mm_movemask_pd((__m128d)(mask)) == 0x3)
#else
#define STN_ALL_LANES(mask) ((mask)[0] & (mask)[1])
#endif

STN_DEFINE_F32_MATH(stn_vf32, STN_VECTOR_BYTES, false)
STN_DEFINE_F32_MATH(stn_hf32, STN_VECTOR_BYTES / 2, false)
STN_DEFINE_F64_MATH(stn_vf64, STN_VECTOR_BYTES, false, STN_ALL_LANES)

// sin, cos and pow of f32 are worked out in f64.

STN_INLINE stn_vf64 stn_hf32_widen(stn_hf32 x) {
#if STN_VECTOR_BYTES > 16
    return STN_X86(cvtps_pd)(x);
#else
    return STN_CONVERT(stn_vf64, x);
#endif
}

STN_INLINE stn_hf32 stn_hf32_sin(stn_hf32 x) {
    return STN_CONVERT(stn_hf32, stn_vf64_brief_sin(stn_hf32_widen(x)));
}

STN_INLINE stn_hf32 stn_hf32_cos(stn_hf32 x) {
    return STN_CONVERT(stn_hf32, stn_vf64_brief_cos(stn_hf32_widen(x)));
}

STN_INLINE stn_hf32 stn_hf32_pow(stn_hf32 x, stn_hf32 y) {
    return STN_CONVERT(stn_hf32, stn_vf64_brief_pow(stn_hf32_widen(x), stn_hf32_widen(y)));
}

STN_INLINE stn_hf32 stn_vf32_half(stn_vf32 x, int which) {
    return (union {
               stn_vf32 whole;
               stn_hf32 halves[2];
           }){x}
        .halves[which];
}

STN_INLINE stn_vf32 stn_vf32_join(stn_hf32 low, stn_hf32 high) {
#if STN_VECTOR_BYTES == 64
    return (stn_vf32)_mm512_insertf64x4(_mm512_castpd256_pd512((__m256d)low), (__m256d)high, 1);
#elif STN_VECTOR_BYTES == 32
    return _mm256_set_m128(high, low);
#else
    return (stn_vf32){low[0], low[1], high[0], high[1]};
#endif
}

STN_INLINE stn_vf32 stn_vf32_sin(stn_vf32 x) {
    return stn_vf32_join(stn_hf32_sin(stn_vf32_half(x, 0)), stn_hf32_sin(stn_vf32_half(x, 1)));
}

STN_INLINE stn_vf32 stn_vf32_cos(stn_vf32 x) {
    return stn_vf32_join(stn_hf32_cos(stn_vf32_half(x, 0)), stn_hf32_cos(stn_vf32_half(x, 1)));
}

STN_INLINE stn_vf32 stn_vf32_pow(stn_vf32 x, stn_vf32 y) {
    return stn_vf32_join(stn_hf32_pow(stn_vf32_half(x, 0), stn_vf32_half(y, 0)),
                         stn_hf32_pow(stn_vf32_half(x, 1), stn_vf32_half(y, 1)));
}

// Square roots and multiply-adds: by instruction, or in a loop that is left to the compiler.

#define STN_BY_LANE(V, value)                                                                      \
    __extension__({                                                                                \
        enum { lanes = sizeof(V) / sizeof(V##_element) };                                          \
        STN_EACH_LANE(V, value);                                                                   \
    })

#define STN_DEFINE_ARITHMETIC(V, root, fused)                                                      \
    STN_INLINE V V##_sqrt(V a) {                                                                   \
        return (V)(root);                                                                          \
    }                                                                                              \
    STN_INLINE V V##_fma(V a, V b, V c) {                                                          \
        return STN_FUSED_OR(fused, a * b + c);                                                     \
    }

#define STN_DEFINE_X86_ARITHMETIC(V, X86, suffix)                                                  \
    STN_DEFINE_ARITHMETIC(V, X86(sqrt_##suffix)(a), X86(fmadd_##suffix)(a, b, c))

#define STN_DEFINE_PLAIN_ARITHMETIC(V, suffix)                                                     \
    STN_DEFINE_ARITHMETIC(V, STN_BY_LANE(V, sqrt##suffix(a[lane])),                                \
                          STN_BY_LANE(V, fma##suffix(a[lane], b[lane], c[lane])))

#ifdef STN_X86
STN_DEFINE_X86_ARITHMETIC(stn_vf32, STN_X86, ps)
STN_DEFINE_X86_ARITHMETIC(stn_vf64, STN_X86, pd)
#elif defined(STN_NEON)
STN_DEFINE_ARITHMETIC(stn_vf32, vsqrtq_f32((float32x4_t)a),
                      (stn_vf32)vfmaq_f32((float32x4_t)c, (float32x4_t)a, (float32x4_t)b))
STN_DEFINE_ARITHMETIC(stn_vf64, vsqrtq_f64((float64x2_t)a),
                      (stn_vf64)vfmaq_f64((float64x2_t)c, (float64x2_t)a, (float64x2_t)b))
#else
STN_DEFINE_PLAIN_ARITHMETIC(stn_vf32, f)
STN_DEFINE_PLAIN_ARITHMETIC(stn_vf64, )
#endif

#if STN_VECTOR_BYTES > 16
STN_DEFINE_X86_ARITHMETIC(stn_hf32, STN_X86_HALF, ps)
#else
STN_DEFINE_PLAIN_ARITHMETIC(stn_hf32, f)
#endif

// Rounding to integers. The results keep the sign of x, even where they are 0.

#define STN_DEFINE_X86_ROUNDING(V, instruction)                                                    \
    STN_INLINE V V##_round(V x) {                                                                  \
        return instruction(x, _MM_FROUND_TO_NEAREST_INT | _MM_FROUND_NO_EXC);                      \
    }                                                                                              \
    STN_INLINE V V##_floor(V x) {                                                                  \
        return instruction(x, _MM_FROUND_TO_NEG_INF | _MM_FROUND_NO_EXC);                          \
    }                                                                                              \
    STN_INLINE V V##_ceil(V x) {                                                                   \
        return instruction(x, _MM_FROUND_TO_POS_INF | _MM_FROUND_NO_EXC);                          \
    }

// From `whole` up, floats have no fraction, so adding it rounds.
#define STN_DEFINE_PLAIN_ROUNDING(V, whole)                                                        \
    STN_INLINE V V##_round(V x) {                                                                  \
        V rounded = V##_flip((V##_abs(x) + (whole)) - (whole), V##_sign_bit(x));                   \
        return V##_select((V##_bits)(V##_abs(x) < (whole)), rounded, x);                           \
    }                                                                                              \
    STN_INLINE V V##_floor(V x) {                                                                  \
        V nearest = V##_round(x);                                                                  \
        return V##_select((V##_bits)(nearest > x), nearest - 1, nearest);                          \
    }                                                                                              \
    STN_INLINE V V##_ceil(V x) {                                                                   \
        return -V##_floor(-x);                                                                     \
    }

#if STN_VECTOR_BYTES == 64
STN_DEFINE_X86_ROUNDING(stn_vf32, _mm512_roundscale_ps)
STN_DEFINE_X86_ROUNDING(stn_vf64, _mm512_roundscale_pd)
STN_DEFINE_X86_ROUNDING(stn_hf32, _mm256_round_ps)
#elif STN_VECTOR_BYTES == 32
STN_DEFINE_X86_ROUNDING(stn_vf32, _mm256_round_ps)
STN_DEFINE_X86_ROUNDING(stn_vf64, _mm256_round_pd)
STN_DEFINE_X86_ROUNDING(stn_hf32, _mm_round_ps)
#else
STN_DEFINE_PLAIN_ROUNDING(stn_vf32, 0x1p23F)
STN_DEFINE_PLAIN_ROUNDING(stn_vf64, 0x1p52)
STN_DEFINE_PLAIN_ROUNDING(stn_hf32, 0x1p23F)
#endif

// The processor's own `min` and `max` give the second operand if either is NaN.
#define STN_DEFINE_MASKED_EXTREME(V, name, suffix)                                                 \
    STN_INLINE V V##_##name(V a, V b) {                                                            \
        return _mm512_mask_##name##_##suffix(a, _mm512_cmp_##suffix##_mask(a, a, _CMP_ORD_Q), a,   \
                                             b);                                                   \
    }

#define STN_DEFINE_EXTREME(V, name, sign)                                                          \
    STN_INLINE V V##_##name(V a, V b) {                                                            \
        return V##_select((V##_bits)((a sign b) | (a != a)), a, b);                                \
    }

#if STN_VECTOR_BYTES == 64
STN_DEFINE_MASKED_EXTREME(stn_vf32, min, ps)
STN_DEFINE_MASKED_EXTREME(stn_vf32, max, ps)
STN_DEFINE_MASKED_EXTREME(stn_vf64, min, pd)
STN_DEFINE_MASKED_EXTREME(stn_vf64, max, pd)
#else
STN_DEFINE_EXTREME(stn_vf32, min, <)
STN_DEFINE_EXTREME(stn_vf32, max, >)
STN_DEFINE_EXTREME(stn_vf64, min, <)
STN_DEFINE_EXTREME(stn_vf64, max, >)
#endif
STN_DEFINE_EXTREME(stn_hf32, min, <)
STN_DEFINE_EXTREME(stn_hf32, max, >)

#define STN_DEFINE_SIGN(V)                                                                         \
    STN_INLINE V V##_sign(V x) {                                                                   \
        return V##_select((V##_bits)(V##_abs(x) > 0), V##_flip(V##_splat(1), V##_sign_bit(x)), x); \
    }

STN_DEFINE_SIGN(stn_vf32)
STN_DEFINE_SIGN(stn_vf64)
STN_DEFINE_SIGN(stn_hf32)

#endif
