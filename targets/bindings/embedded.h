// Files that embed.py turns into strings when stnc is built. meson.build lists them.
#ifndef STNC_TARGETS_BINDINGS_EMBEDDED_H
#define STNC_TARGETS_BINDINGS_EMBEDDED_H

extern const char embedded_types[]; // targets/runtime/types.h
extern const char embedded_cpu_runtime[],
    embedded_cuda_runtime[]; // all that kernels and wrappers call
// What MPI adds to either, and to that of the CPU.
extern const char embedded_rank_runtime[], embedded_rank_tiles[];
extern const char embedded_python[]; // support.py

// For template_expand.
extern const char template_c_header[], template_c_wrappers[], template_fortran[];
extern const char template_cuda_declarations[], template_cuda_wrappers[];
extern const char template_rank_declarations[], template_rank_wrappers[];
extern const char template_rank_interfaces[], template_rank_procedures[];

#endif
