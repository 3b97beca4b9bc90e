"""Programs on sets, maps and sparse patterns.

Nearly every statement on a mesh has a sum whose order is free. To compare them bit for bit, no such
sum may round. So in a run that is `EXACT`, each stored float passes through `settle`, which makes
it a short binary fraction, and each term is one of these or a product of two. Other runs leave the
floats alone, and show whether the order depends on the threads.
"""

from .program import mesh_program

__all__ = ["mesh_program"]
