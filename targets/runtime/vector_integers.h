// The integer operations of groups. Types are named as i16 or u8, and stand for the group's own
// vectors; a `value` is evaluated once, other operands must be variables or constants.
#ifndef STN_VECTOR_INTEGERS_H
#define STN_VECTOR_INTEGERS_H

#include "targets/runtime/vector.h"

// Converts if `Step` lies between the widths of `value` and `Goal`. GCC goes lane by lane unless a
// conversion doubles or halves the width.
#define STN_STEP(Step, Goal, value)                                                                \
    __extension__({                                                                                \
        const __auto_type before_##Step = value;                                                   \
        __builtin_choose_expr(                                                                     \
            (sizeof before_##Step < sizeof(Step) && sizeof(Step) < sizeof(Goal)) ||                \
                (sizeof before_##Step > sizeof(Step) && sizeof(Step) > sizeof(Goal)),              \
            STN_CONVERT(Step, before_##Step), before_##Step);                                      \
    })

// STN_WIDEN gives a full-width vector.
#if STN_VECTOR_BYTES > 16
#define STN_WIDEN(from, to, value)                                                                 \
    __extension__({                                                                                \
        const v##from narrow_ = value;                                                             \
        (v##to) STN_X86(cvtep##from##_ep##to)(__builtin_choose_expr(                               \
            sizeof narrow_ == 32, _mm256_loadu_si256((const void *)&narrow_),                      \
            stn_to_m128(&narrow_, sizeof narrow_)));                                               \
    })
#else
#define STN_WIDEN(from, to, value)                                                                 \
    STN_CONVERT(v##to, STN_STEP(vi32, v##to, STN_STEP(vi16, v##to, value)))
#endif

// STN_NARROW takes a full-width vector, and keeps the low bits.
#if STN_VECTOR_BYTES == 64
#define STN_NARROW(from, to, value)                                                                \
    __extension__({                                                                                \
        const __auto_type packed_ = _mm512_cvtep##from##_ep##to((__m512i)(value));                 \
        STN_LOAD(v##to, &packed_);                                                                 \
    })
#else
#define STN_NARROW(from, to, value)                                                                \
    STN_CONVERT(v##to, STN_STEP(vi16, v##to, STN_STEP(vi32, v##to, value)))
#endif

// From i32 in half a register.
#if STN_VECTOR_BYTES == 64
#define STN_TO_F64(value) _mm512_cvtepi32_pd((__m256i)(value))
#elif STN_VECTOR_BYTES == 32
#define STN_TO_F64(value) _mm256_cvtepi32_pd((__m128i)(value))
#else
#define STN_TO_F64(value) STN_CONVERT(vf64, value)
#endif

// The rest take the lanes' width in bits.

#define STN_NEGATIVE(bits, a) ((vi##bits)((a) < 0))
#define STN_ABS(bits, a)                                                                           \
    ((vi##bits)((vu##bits)((a) ^ STN_NEGATIVE(bits, a)) - (vu##bits)STN_NEGATIVE(bits, a)))
#define STN_SIGN(bits, a) (STN_NEGATIVE(bits, a) - (vi##bits)((a) > 0))

// A count that is negative, or the width or more, shifts every bit out.
#define STN_SHIFTS_OUT(bits, count) ((vi##bits)((vu##bits)(count) >= (bits)))
#define STN_SHL(bits, a, count)                                                                    \
    ((vi##bits)((vu##bits)(a) << ((vu##bits)(count) & ((bits)-1))) & ~STN_SHIFTS_OUT(bits, count))
#define STN_SHR(bits, a, count) ((a) >> (((count) | STN_SHIFTS_OUT(bits, count)) & ((bits)-1)))

// Rounds down, for a positive constant divisor: a // d is ~(~a // d), and one of a and ~a is not
// negative. Compilers turn the division into a multiplication, in vectors up to 32 bits.
#define STN_DIVIDE(bits, a, divisor)                                                               \
    ((vi##bits)((vu##bits)((a) ^ STN_NEGATIVE(bits, a)) / (divisor)) ^ STN_NEGATIVE(bits, a))

// The same for 64-bit lanes, when both operands are under 2^49 in size. (a - (d - 1) / 2) / d is
// further from a tie than f64 can err, and the integer nearest to it is the quotient. Adding
// 1.5 * 2^52 lines a float up with an integer's bits.
#define STN_DIVIDE_IN_F64(a, divisor)                                                              \
    __extension__({                                                                                \
        const vf64 shift_ = STN_SPLAT(vf64, 0x1.8p52);                                             \
        const vf64 centred_ = ((vf64)((vu64)(a) + (vu64)shift_) - shift_) - ((divisor)-1) / 2.0;   \
        (vi64)((vu64)(centred_ * (1.0 / (divisor)) + shift_) - (vu64)shift_);                      \
    })

#define STN_HASH(bits, state, item)                                                                \
    __extension__({                                                                                \
        vu##bits mixed_ = (vu##bits)(state);                                                       \
        STN_STIR(mixed_, (vu##bits)(item));                                                        \
        (vi##bits) mixed_;                                                                         \
    })

#endif
