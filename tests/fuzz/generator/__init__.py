"""Makes random programs that are valid by construction, and whose results are fixed to the bit."""

from .kernel import generate

__all__ = ["generate"]
