// Every chain has three axes at run time: planes, which a tile streams through; rows; and the
// contiguous axis. A 2-D grid has one row in each plane, and a 1-D grid one plane.
#ifndef STN_AXES_H
#define STN_AXES_H

#include <stdint.h>

enum { STN_PLANE, STN_ROW, STN_LANE, STN_AXES };

#define STN_FAR (INT64_C(1) << 60)

typedef struct {
    int64_t from[STN_AXES], to[STN_AXES];
} stn_box;

// How far beyond a tile something is needed: `low` is 0 or less, `high` 0 or more.
typedef struct {
    int low[STN_AXES], high[STN_AXES];
} stn_halo;

#endif
