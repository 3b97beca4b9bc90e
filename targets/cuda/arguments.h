// What the host hands to a kernel of the GPU.
#ifndef STNC_TARGETS_CUDA_ARGUMENTS_H
#define STNC_TARGETS_CUDA_ARGUMENTS_H

#include "targets/c/writer.h"

typedef struct {
    const char *type, *name;
    const char *value;    // on the host
    const Symbol *result; // of an earlier nest, if this is its place on the device
} Argument;

typedef LIST(Argument) Arguments;

void add_argument(Writer *host, Arguments *arguments, const char *type, const char *name,
                  const char *value);
// Adds what gives the kernel each symbol under its own name.
void add_captures(Writer *host, Arguments *arguments, Symbols captures);

// "type name, ..." and "value, ..."
const char *parameter_list(Writer *writer, Arguments arguments);
const char *value_list(Writer *writer, Arguments arguments);
// The value of a result, from its place as the kernel names it.
const char *result_value(Writer *writer, const Symbol *result, const char *place);

#endif
