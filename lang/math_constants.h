// The constants of elementary_math.h.
//
// Each polynomial is the first 26 terms of a Taylor series, economised in exact rationals: the
// highest term is cancelled with a multiple of the interval's Chebyshev polynomial until the wanted
// number is left. Coefficients start with the constant term. The "brief" polynomials are evaluated
// in f64 for a result that is rounded to f32.
#ifndef STN_MATH_CONSTANTS_H
#define STN_MATH_CONSTANTS_H

enum { stn_f32_fraction_bits = 23, stn_f64_fraction_bits = 52 };
enum { stn_f32_bias = 127, stn_f64_bias = 1023 };

// Beyond plus and minus this, exp is infinite or 0.
enum { stn_f32_exp_limit = 105, stn_f64_exp_limit = 746 };

// (exp(r) - 1 - r) / r^2, for |r| <= 0.347.
static const float stn_f32_exp_terms[] = {0x1p-1F, 0x1.5554dcp-3F, 0x1.5554e8p-5F, 0x1.120c04p-7F,
                                          0x1.6d43d6p-10F};
static const double stn_f64_exp_terms[] = {0x1p-1,
                                           0x1.5555555555557p-3,
                                           0x1.5555555555557p-5,
                                           0x1.11111111100b6p-7,
                                           0x1.6c16c16c15a3fp-10,
                                           0x1.a01a01abfcb4fp-13,
                                           0x1.a01a01a9fac1bp-16,
                                           0x1.71de01f008d38p-19,
                                           0x1.27e4d3eb7f83dp-22,
                                           0x1.af4e71a5813d4p-26,
                                           0x1.1f7f7c3c5e32ep-29};
static const double stn_brief_exp_terms[] = {0x1.0000000ba64fbp-1,  0x1.55555567736aap-3,
                                             0x1.5554e88461277p-5,  0x1.1110c5d9e111fp-7,
                                             0x1.6d43d6e897f21p-10, 0x1.a152318fed229p-13};

// (2 atanh(s) - 2s) / s^3 in s^2, for s^2 <= 0.0295.
static const float stn_f32_log_terms[] = {0x1.55555cp-1F, 0x1.997bfap-2F, 0x1.2eee9ep-2F};
static const double stn_f64_log_terms[] = {
    0x1.5555555555558p-1, 0x1.999999999519ap-2, 0x1.2492492e143e6p-2, 0x1.c71c62ba3869bp-3,
    0x1.7462c0aff40b1p-3, 0x1.39fcd91739d16p-3, 0x1.2b6ada4e6cacp-3};
static const double stn_brief_log_terms[] = {0x1.5555554b8d7adp-1, 0x1.9999ec31bc9fcp-2,
                                             0x1.245bec4f5e198p-2, 0x1.dde0671eb9fa9p-3};

// (2 atanh(s) - 2s - 2s^3 / 3) / s^5, likewise.
static const double stn_f64_pow_terms[] = {
    0x1.999999999999ap-2, 0x1.2492492492524p-2, 0x1.c71c71c6e9cdep-3, 0x1.745d177b4c229p-3,
    0x1.3b139587c063ap-3, 0x1.1118d76442769p-3, 0x1.df7998651ab3ep-4, 0x1.e04f4fc7be266p-4};

// (tanh(x) - x) / x^3 in x^2, for |x| <= 0.625.
static const float stn_f32_tanh_terms[] = {-0x1.555552p-2F, 0x1.110e2ep-3F, -0x1.b928ep-5F,
                                           0x1.581fa8p-6F, -0x1.901808p-8F};
static const double stn_f64_tanh_terms[] = {
    -0x1.5555555555555p-2,  0x1.11111111110abp-3,  -0x1.ba1ba1ba0f617p-5,  0x1.664f487e23047p-6,
    -0x1.226e3477c704ep-7,  0x1.d6d39b9dfe8f6p-9,  -0x1.7d9f79f484fp-10,   0x1.35275119f62fcp-11,
    -0x1.f2487320896d9p-13, 0x1.8458569600b76p-14, -0x1.05e45505586d8p-15, 0x1.b3ccbb1749a7ap-18};

// (sin(r) - r) / r^3 in r^2, for r^2 <= 0.617; the brief one for r^2 <= 2.468.
static const double stn_f64_sin_terms[] = {-0x1.5555555555555p-3,  0x1.1111111110bb1p-7,
                                           -0x1.a01a019e83622p-13, 0x1.71de37962729bp-19,
                                           -0x1.ae600a97f7e83p-26, 0x1.5e0af2759efd2p-33};
static const double stn_brief_sin_terms[] = {-0x1.5555555460bfdp-3, 0x1.11110fdaf845ap-7,
                                             -0x1.a01905d75370bp-13, 0x1.719694f401edp-19,
                                             -0x1.9db2051f4b5a7p-26};

// (cos(r) - 1) / r^2 in r^2, for r^2 <= 0.617.
static const double stn_f64_cos_terms[] = {-0x1p-1,
                                           0x1.5555555555551p-5,
                                           -0x1.6c16c16c15d75p-10,
                                           0x1.a01a019de0c0bp-16,
                                           -0x1.27e4f8e43e2acp-22,
                                           0x1.1eea7ed4345aap-29,
                                           -0x1.8ff9a378d7e64p-37};

// The logarithms of 2 and of e in each base, as head and tail. The first head is short enough for
// an exact product with any exponent, the second with the upper half of a float.
static const float stn_f32_log_base[2][2] = {{0x1.62e4p-1F, 0x1.7f7d1cp-20F}, {0x1p0F, 0x0p0F}};
static const float stn_f32_log2_base[2][2] = {{0x1p0F, 0x0p0F}, {0x1.716p0F, -0x1.7135a8p-13F}};
static const float stn_f32_log10_base[2][2] = {{0x1.344p-2F, 0x1.3509f8p-18F},
                                               {0x1.bccp-2F, -0x1.09d5b2p-15F}};
static const double stn_f64_log_base[2][2] = {{0x1.62e42fefa4p-1, -0x1.8432a1b0e2634p-43},
                                              {0x1p0, 0x0p0}};
static const double stn_f64_log2_base[2][2] = {{0x1p0, 0x0p0},
                                               {0x1.7154768p0, -0x1.6a3e80f444178p-27}};
static const double stn_f64_log10_base[2][2] = {{0x1.34413509f8p-2, -0x1.80433b83b532ap-44},
                                                {0x1.bcb7b18p-2, -0x1.6c8d78e6acaa4p-29}};

// pi / 2 as a sum. The first two parts have 33 bits, so their multiples up to 2^20 are exact.
static const double stn_half_pi[] = {0x1.921fb544p0, 0x1.0b4611a6p-34, 0x1.3198a2e037073p-69};

#endif
