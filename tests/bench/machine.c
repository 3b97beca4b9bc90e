// The limits that the benchmark's rates are held against.
#include <omp.h>
#include <string.h>

// The C library streams a large copy past the cache.
void copy_by_library(long count, const float *from, float *to) {
#pragma omp parallel
    {
        long part = omp_get_thread_num(), parts = omp_get_num_threads();
        long first = count * part / parts, end = count * (part + 1) / parts;
        memcpy(to + first, from + first, (end - first) * sizeof *to);
    }
}

// The sign keeps the compiler from calling the library.
void copy_by_loop(long count, const float *from, float *to) {
#pragma omp parallel for simd schedule(static)
    for (long i = 0; i < count; i++)
        to[i] = -from[i];
}

#if defined __AVX512F__
enum { LANES = 16 };
#elif defined __AVX__
enum { LANES = 8 };
#else
enum { LANES = 4 };
#endif

typedef float Vector __attribute__((vector_size(LANES * sizeof(float))));

// Enough independent chains to hide the latency, and few enough to stay in 16 registers.
enum { CHAINS = 12 };

static float run_chains(long rounds, float factor) {
    Vector chains[CHAINS], sum = {0};
    for (int c = 0; c < CHAINS; c++)
        chains[c] = sum + (float)c;
    for (long round = 0; round < rounds; round++)
#pragma GCC unroll 12
        for (int c = 0; c < CHAINS; c++)
            chains[c] = chains[c] * factor + factor;
    for (int c = 0; c < CHAINS; c++)
        sum += chains[c];
    float total = 0;
    for (int lane = 0; lane < LANES; lane++)
        total += sum[lane];
    return total;
}

// Returns the operations done by all threads. The sum keeps the compiler from dropping them.
long multiply_add(long rounds, float factor, float *sum) {
    long operations = 0;
    float total = 0;
#pragma omp parallel reduction(+ : operations, total)
    {
        total += run_chains(rounds, factor);
        operations += 2 * rounds * CHAINS * LANES;
    }
    *sum = total;
    return operations;
}
