// The sizes and spaces that each kernel needs, itself or through what it calls.
#ifndef STNC_SEMA_NEEDS_H
#define STNC_SEMA_NEEDS_H

#include "ir/stage.h"

// Also makes each call require that the sizes it gives agree with the spaces that are bound.
void find_needs(Program *program);

#endif
