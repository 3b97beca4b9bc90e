// Carries a wave once round a ring, after which it should be where it started.
#include <algorithm>
#include <cmath>
#include <iostream>
#include <memory>
#include <vector>

#include "advection.h"

int main() {
    const int n = 1000;
    std::vector<double> start(n);
    for (int i = 0; i < n; i++)
        start[i] = std::sin(2 * M_PI * i / n);

    std::unique_ptr<advection_context, decltype(&advection_context_free)> context(
        advection_context_new(), advection_context_free);
    std::vector<double> q = start;
    if (advection_carry(context.get(), {q.data(), {n}}, 0.5, 2 * n) != STN_OK) {
        std::cerr << advection_context_error(context.get()) << '\n';
        return 1;
    }

    double error = 0;
    for (int i = 0; i < n; i++)
        error = std::max(error, std::abs(q[i] - start[i]));
    std::cout << "error: " << error << '\n';
}
