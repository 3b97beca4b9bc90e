#include <math.h>

#include "scatter.h"

static const double heat_ratio = 1.4;

// What each edge of a cell would otherwise work out again.
typedef struct {
    double inverse_density, pressure, sound;
} State;

static inline State state_of(const double q[4]) {
    double inverse = 1 / q[0];
    double pressure = (heat_ratio - 1) * (q[3] - 0.5 * inverse * (q[1] * q[1] + q[2] * q[2]));
    return (State){inverse, pressure, sqrt(heat_ratio * pressure * inverse)};
}

static inline void flux(const double q[4], State state, const double normal[2], double f[4]) {
    double v = (q[1] * normal[0] + q[2] * normal[1]) * state.inverse_density;
    f[0] = v * q[0];
    f[1] = v * q[1] + state.pressure * normal[0];
    f[2] = v * q[2] + state.pressure * normal[1];
    f[3] = v * (q[3] + state.pressure);
}

static void add_fluxes(long cells, long edges, const int sides[][2], long copies,
                       double q[restrict][4], const State *restrict states,
                       const double normal[restrict][2], double *restrict sums) {
#pragma omp parallel num_threads(copies)
    {
        double(*residual)[4] = own_copy(sums, 4 * cells);
#pragma omp for schedule(static)
        for (long e = 0; e < edges; e++) {
            int a = sides[e][0], b = sides[e][1];
            double from[4], to[4], f[4], damping = 0.05 * (states[a].sound + states[b].sound);
            flux(q[a], states[a], normal[e], from);
            flux(q[b], states[b], normal[e], to);
            for (int c = 0; c < 4; c++)
                f[c] = 0.5 * (from[c] + to[c]) + damping * (q[a][c] - q[b][c]);
            for (int c = 0; c < 4; c++)
                residual[a][c] += f[c];
            for (int c = 0; c < 4; c++)
                residual[b][c] -= f[c];
        }
    }
}

void advance(long cells, long edges, const int sides[][2], long copies, double q[][4],
             const double normal[][2], double dt, long steps, double *rms, double *work) {
    State *states = (State *)(work + copies * 4 * cells);
#pragma omp parallel for schedule(static)
    for (long cell = 0; cell < cells; cell++)
        states[cell] = state_of(q[cell]);
    for (long t = 0; t < steps; t++) {
        add_fluxes(cells, edges, sides, copies, q, states, normal, work);
        double squares = 0;
#pragma omp parallel for schedule(static) reduction(+ : squares)
        for (long cell = 0; cell < cells; cell++) {
            for (int c = 0; c < 4; c++) {
                double residual = collect(work, 4 * cells, copies, 4 * cell + c);
                q[cell][c] -= dt * residual;
                squares += residual * residual;
            }
            states[cell] = state_of(q[cell]);
        }
        *rms = sqrt(squares / cells);
    }
}
