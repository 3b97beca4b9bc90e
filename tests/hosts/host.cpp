// Includes all three headers in C++, and links with one of the C libraries.
#include <vector>

#include "mesh.h"
#include "n2d_heat_e.h"
#include "plate.h"

int main() {
    std::vector<int32_t> cells(5);
    plate_context *ctx = plate_context_new();
    int status = plate_ramp(ctx, stn_i32_1d{cells.data(), {5}, {0}, STN_HOST});
    plate_context_free(ctx);
    return status == STN_OK && cells.back() == 4 ? 0 : 1;
}
