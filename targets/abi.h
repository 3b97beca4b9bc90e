// The IR in the runtime's terms, for every target.
#ifndef STNC_TARGETS_ABI_H
#define STNC_TARGETS_ABI_H

#include "ir/ranks.h"
#include "targets/runtime/execute.h"
#include "targets/runtime/ranks/blocks.h"

stn_type abi_type(Type type);
stn_combiner abi_combiner(Op op);
// The status with which a check fails.
int abi_status(const Site *site);
// The place of a size in the module's table.
int abi_size_index(const Symbol *size);
// All but the parameters' dimensions.
stn_kernel_layout abi_layout(const KernelLayout *layout);

typedef int KernelRunner(stn_context *context, const stn_kernel_info *kernel,
                         stn_argument *arguments);

// The program's tables. Each kernel is run by `run`, with its Kernel as the closure.
stn_module *abi_module(Program *program, const char *name, KernelRunner *run);

#endif
