// What tuning decides for one kernel.
#ifndef STNC_CLI_CHOICES_H
#define STNC_CLI_CHOICES_H

#include "passes/pipeline.h"

typedef enum { TILE_WIDTH, TILE_HEIGHT, TILE_DEPTH, TILE_DIMENSIONS } TileDimension;

// All zeros is the default schedule.
typedef struct {
    PassSet skipped;
    int64_t tile[TILE_DIMENSIONS]; // a zero leaves that choice to the model of the caches
} Choices;

// "width", "height" or "depth". Tuning files have these as keys.
const char *tile_dimension_name(TileDimension dimension);

// A set that holds the optional pass of this name; empty if there is none.
PassSet pass_set_of(const char *name);
// The names in a set of passes, in the pipeline's order.
const char *pass_set_text(Arena *arena, PassSet passes, const char *separator);

// As in "width 256, depth 8, without fuse".
const char *choices_text(Arena *arena, Choices choices);

#endif
