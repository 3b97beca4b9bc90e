"""Calls a kernel through `stnc run`, with NumPy arrays in and out."""

from dataclasses import dataclass
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numpy as np
from conftest import Tool


def argument(name: str, value: Any, folder: Path) -> str:
    """A `NAME=VALUE` word; an array goes through a file in `folder`."""
    if np.ndim(value) == 0:
        return f"{name}={str(value).lower()}"
    np.save(folder / f"{name}.npy", value)
    return f"{name}={folder / name}.npy"


@dataclass(frozen=True)
class Runner:
    stnc: Tool
    folder: Path

    def __call__(self, program: Path, results: str, *words: str, **inputs: Any) -> SimpleNamespace:
        """The results that are named, with spaces between. `words` are a kernel and options."""
        paths = {name: self.folder / f"{name}.out.npy" for name in results.split()}
        arguments = [argument(name, value, self.folder) for name, value in inputs.items()]
        saves = [f"--save={name}={path}" for name, path in paths.items()]
        self.stnc("run", program, *words, *arguments, *saves)
        return SimpleNamespace(**{name: np.load(path)[()] for name, path in paths.items()})


def order_of(coarse_error: float, fine_error: float) -> float:
    """The order of convergence, from the errors before and after a step is halved."""
    return float(np.log2(coarse_error / fine_error))
