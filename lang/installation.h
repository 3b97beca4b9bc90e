// Finds stnc's own files from where its executable is, so that an installation can be moved.
#ifndef STNC_LANG_INSTALLATION_H
#define STNC_LANG_INSTALLATION_H

#include "lang/arena.h"

// The folder of the standard library.
const char *installed_stdlib(Arena *arena);
// The object file that a stand-alone program is linked with.
const char *installed_driver(Arena *arena);

#endif
