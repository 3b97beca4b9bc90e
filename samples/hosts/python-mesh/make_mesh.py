"""make_mesh.py MESH: writes a disc of triangles in Gmsh's format."""

import sys

import meshio
import numpy as np
import scipy.spatial

RINGS = 20

circles = [r / RINGS * np.exp(2j * np.pi * np.arange(6 * r) / (6 * r)) for r in range(1, RINGS + 1)]
nodes = np.append(0, np.concatenate(circles))
xy = np.column_stack([nodes.real, nodes.imag])
mesh = meshio.Mesh(xy, {"triangle": scipy.spatial.Delaunay(xy).simplices})
mesh.write(sys.argv[1], file_format="gmsh", binary=False)
