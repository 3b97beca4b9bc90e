"""harmonic.py MESH RESULT.vtu: solves Laplace's equation on a flat Gmsh or SU2 mesh of triangles.

The boundary is held at x² - y², which is then the solution everywhere. ParaView opens the result.
"""

import sys

import meshio
import numpy as np
import triangles

mesh = meshio.read(sys.argv[1])
xy, corners = mesh.points[:, :2], mesh.cells_dict["triangle"]

# A side of only one triangle is on the boundary.
sides = np.sort(corners[:, [0, 1, 1, 2, 2, 0]].reshape(-1, 2))
sides, uses = np.unique(sides, axis=0, return_counts=True)
fixed = np.isin(np.arange(len(xy)), sides[uses == 1])

exact = xy[:, 0] ** 2 - xy[:, 1] ** 2
u = np.where(fixed, exact, 0)
iterations = triangles.Context(corners=corners).relax(xy, fixed, u)

points = np.pad(xy, [(0, 0), (0, 1)])
meshio.Mesh(points, {"triangle": corners}, point_data={"u": u}).write(sys.argv[2])
print("iterations:", iterations)
print("error:", np.abs(u - exact)[corners].max() / np.abs(exact).max())
