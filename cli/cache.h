// The shared libraries that `stnc run` has compiled, kept per user and found by content.
#ifndef STNC_CLI_CACHE_H
#define STNC_CLI_CACHE_H

#include "cli/toolchain.h"

// The path of the library for this C text, which is compiled unless the cache already holds it.
// Free the result with g_free.
char *cache_library(const Toolchain *toolchain, const char *source, GError **error);

#endif
