"""Solves Poisson's equation with a SciPy matrix, and compares with SciPy's direct solver."""

import numpy as np
import scipy.sparse
import scipy.sparse.linalg
import solver

line = scipy.sparse.diags([-1, 2, -1], [-1, 0, 1], (60, 60), dtype=float)
matrix = scipy.sparse.kronsum(line, line, format="csr")
load = np.random.default_rng(0).random(matrix.shape[0])

x, iterations = solver.Context(A=matrix).solve(load)

print("iterations:", iterations)
print("error:", np.abs(x - scipy.sparse.linalg.spsolve(matrix, load)).max())
