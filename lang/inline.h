// The forms of the small functions that stnc, generated C and generated CUDA all share.
#ifndef STN_INLINE_H
#define STN_INLINE_H

#ifdef __CUDACC__
#define STN_ANYWHERE __host__ __device__
#else
#define STN_ANYWHERE
#endif

#define STN_INLINE static inline STN_ANYWHERE __attribute__((always_inline, unused))
// Too long to force into each of its callers.
#define STN_ROUTINE static inline STN_ANYWHERE __attribute__((unused))

#endif
