#include "targets/runtime/vector_math.h"
#include "tests/unit/unit.h"

#include <float.h>
#include <glib.h>

enum { SAMPLES = 20000, SEED = 1 };

static const double MAX_ULPS = 2;

typedef struct {
    const char *name;
    long double (*exact)(long double);
    float (*f32)(float);
    double (*f64)(double);
    stn_vf32 (*vf32)(stn_vf32);
    stn_hf32 (*hf32)(stn_hf32);
    stn_vf64 (*vf64)(stn_vf64);
} Function;

#define FUNCTION(name)                                                                             \
    {                                                                                              \
#name, name##l, stn_##name##_f32, stn_##name##_f64, stn_vf32_##name, stn_hf32_##name,      \
            stn_vf64_##name                                                                        \
    }

static const Function functions[] = {FUNCTION(exp), FUNCTION(log), FUNCTION(log2), FUNCTION(log10),
                                     FUNCTION(sin), FUNCTION(cos), FUNCTION(tanh)};

// Each stands for both of its signs.
static const double specials[] = {
    0,       0.5,          0.625,   1,       2,        3,      88.72, 88.73,        103.9,
    104,     709.78,       709.79,  745.1,   745.2,    0x1p20, 1e22,  FLT_TRUE_MIN, FLT_MIN,
    FLT_MAX, DBL_TRUE_MIN, DBL_MIN, DBL_MAX, INFINITY, NAN};
enum { SPECIAL_COUNT = 2 * G_N_ELEMENTS(specials) };

static double special(int i) {
    return i % 2 ? -specials[i / 2] : specials[i / 2];
}

// From any binade of either type, from the usual range, or from near 1 or a multiple of pi / 2.
static double sample(GRand *random) {
    double x = g_rand_double_range(random, -1, 1);
    switch (g_rand_int_range(random, 0, 6)) {
    case 0: return ldexp(x, g_rand_int_range(random, -1074, 1025));
    case 1: return ldexp(x, g_rand_int_range(random, -149, 129));
    case 2: return ldexp(x, g_rand_int_range(random, 0, 12));
    case 3: return 1 + ldexp(x, -g_rand_int_range(random, 0, 53));
    case 4: return rint(ldexp(x, g_rand_int_range(random, 0, 21))) * M_PI_2;
    default: return 2 * x;
    }
}

static bool same(double a, double b) {
    return isnan(a) ? isnan(b) : a == b && !signbit(a) == !signbit(b);
}

static double ulps(double got, long double exact, bool is_f32) {
    double rounded = is_f32 ? (float)exact : (double)exact;
    if (!isfinite(rounded) || exact == 0)
        return same(got, rounded) ? 0 : INFINITY;
    int exponent = MAX(ilogbl(exact) + 1, is_f32 ? FLT_MIN_EXP : DBL_MIN_EXP);
    return (double)ldexpl(fabsl(got - exact), (is_f32 ? FLT_MANT_DIG : DBL_MANT_DIG) - exponent);
}

// Check logs each assertion that passes, which would take most of the time.
static void expect(bool holds, const char *name, const char *fault, double x, double y) {
    if (!holds)
        ck_abort_msg("%s %s at %a, %a", name, fault, x, y);
}

// Lane 1 holds x, and the others a neighbour that may take another path.
#define BESIDE(V, x, neighbour)                                                                    \
    __extension__({                                                                                \
        V vector = V##_splat(neighbour);                                                           \
        vector[1] = x;                                                                             \
        vector;                                                                                    \
    })

static void check_function(const Function *function, double x, double neighbour) {
    const char *name = function->name;
    float narrow = (float)x;
    float f32 = function->f32(narrow);
    double f64 = function->f64(x);
    expect(ulps(f32, function->exact(narrow), true) <= MAX_ULPS, name, "errs in f32", narrow, 0);
    expect(ulps(f64, function->exact(x), false) <= MAX_ULPS, name, "errs in f64", x, 0);
    expect(same(f32, function->vf32(BESIDE(stn_vf32, narrow, neighbour))[1]) &&
               same(f32, function->hf32(BESIDE(stn_hf32, narrow, neighbour))[1]) &&
               same(f64, function->vf64(BESIDE(stn_vf64, x, neighbour))[1]),
           name, "differs in vectors", x, neighbour);
}

static void check_pow(double x, double y) {
    float base = (float)x;
    float exponent = (float)y;
    float f32 = stn_pow_f32(base, exponent);
    double f64 = stn_pow_f64(x, y);
    expect(ulps(f32, powl(base, exponent), true) <= MAX_ULPS, "pow", "errs in f32", base, exponent);
    expect(ulps(f64, powl(x, y), false) <= MAX_ULPS, "pow", "errs in f64", x, y);
    expect(same(f32, stn_vf32_pow(BESIDE(stn_vf32, base, y), stn_vf32_splat(y))[1]) &&
               same(f64, stn_vf64_pow(BESIDE(stn_vf64, x, y), stn_vf64_splat(y))[1]),
           "pow", "differs in vectors", x, y);
}

START_TEST(functions_are_accurate_and_alike_in_vectors) {
    g_autoptr(GRand) random = g_rand_new_with_seed(SEED);
    for (int i = 0; i < SAMPLES; i++) {
        double x = i < SPECIAL_COUNT ? special(i) : sample(random);
        check_function(&functions[_i], x, sample(random));
    }
}

START_TEST(pow_is_accurate_up_to_overflow) {
    g_autoptr(GRand) random = g_rand_new_with_seed(SEED);
    for (int i = 0; i < SAMPLES; i++) {
        double x = sample(random);
        check_pow(x, sample(random));
        check_pow(fabs(x), g_rand_double_range(random, -105, 105) / log(fabs(x)));
        check_pow(fabs(x), g_rand_double_range(random, -750, 750) / log(fabs(x)));
    }
}

START_TEST(pow_knows_the_special_cases) {
    for (int x = 0; x < SPECIAL_COUNT; x++)
        for (int y = 0; y < SPECIAL_COUNT; y++)
            check_pow(special(x), special(y));
}

START_TEST(exact_values_are_exact) {
    ck_assert(stn_exp_f32(0) == 1 && stn_exp_f64(0) == 1);
    ck_assert(stn_cos_f32(0) == 1 && stn_cos_f64(0) == 1);
    ck_assert(stn_tanh_f32(INFINITY) == 1 && stn_tanh_f64(INFINITY) == 1);
    for (int n = -1074; n <= 1023; n++)
        ck_assert(stn_log2_f64(ldexp(1, n)) == n && stn_pow_f64(2, n) == ldexp(1, n));
    for (int n = -149; n <= 127; n++)
        ck_assert(stn_log2_f32(ldexpf(1, n)) == n && stn_pow_f32(2, (float)n) == ldexpf(1, n));
    for (int n = 0; n <= 22; n++) {
        double power = (double)powl(10, n);
        ck_assert(stn_log10_f64(power) == n && stn_pow_f64(10, n) == power);
        ck_assert(n > 10 ||
                  (stn_log10_f32((float)power) == n && stn_pow_f32(10, (float)n) == power));
    }
}

START_TEST(squares_and_their_roots_are_exact) {
    g_autoptr(GRand) random = g_rand_new_with_seed(SEED);
    for (int i = 0; i < SAMPLES; i++) {
        float small = (float)(i % 4096);
        double large = ldexp(g_rand_int_range(random, 1, 1 << 26), i % 900 - 450);
        expect(stn_pow_f32(small * small, 0.5F) == small && stn_pow_f32(small, 2) == small * small,
               "pow", "is inexact in f32", small, 0);
        expect(stn_pow_f64(large * large, 0.5) == large && stn_pow_f64(large, 2) == large * large,
               "pow", "is inexact in f64", large, 0);
    }
}

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, functions_are_accurate_and_alike_in_vectors, 0,
                        G_N_ELEMENTS(functions));
    tcase_add_test(tests, pow_is_accurate_up_to_overflow);
    tcase_add_test(tests, pow_knows_the_special_cases);
    tcase_add_test(tests, exact_values_are_exact);
    tcase_add_test(tests, squares_and_their_roots_are_exact);
}
