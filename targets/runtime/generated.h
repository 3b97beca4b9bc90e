// The forms that generated functions are written in.
#ifndef STN_GENERATED_H
#define STN_GENERATED_H

#include "targets/runtime/nest.h"

#ifdef __cplusplus
#define STN_RESTRICT __restrict__
#else
#define STN_RESTRICT restrict
#endif

// Whether a name is used is the program's business, and no cause for a warning.
#define STN_LOCAL __attribute__((unused))

// It gives leave to use vectors, and it is no fault if the compiler finds no way to.
#ifdef __clang__
#pragma clang diagnostic ignored "-Wpass-failed"
#endif
#ifdef _OPENMP
#define STN_SIMD _Pragma("omp simd")
#else
#define STN_SIMD
#endif

#define STN_TRY(...)                                                                               \
    do {                                                                                           \
        const int tried_ = (__VA_ARGS__);                                                          \
        if (tried_ != STN_OK)                                                                      \
            return tried_;                                                                         \
    } while (0)

// `sizes` goes by the module's table.
#define STN_KERNEL(name)                                                                           \
    STN_LOCAL static int name(stn_context *context, STN_LOCAL const int64_t *sizes,                \
                              STN_LOCAL stn_argument *arguments)

#define STN_ENTRY(name, body)                                                                      \
    static int name(stn_context *context, STN_LOCAL const stn_kernel_info *kernel,                 \
                    stn_argument *arguments) {                                                     \
        return body(context, stn_sizes(context), arguments);                                       \
    }

#define STN_NEST_BODY(name)                                                                        \
    static int name(STN_LOCAL stn_context *context, const void *const *captured,                   \
                    STN_LOCAL int thread, STN_LOCAL const int64_t *chunk,                          \
                    STN_LOCAL stn_scalar *scalars)

#endif
