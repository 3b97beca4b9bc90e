"""What the Halide pipelines share. Halide lists axes from the contiguous one outwards."""

from collections.abc import Callable
from typing import Any

import halide as hl

# Halide has no type annotations.
Expr = Any
Func = Any

TARGET = hl.get_jit_target_from_environment()
AXES = x, y, z = hl.Var("x"), hl.Var("y"), hl.Var("z")


def lanes(func: Func) -> int:
    return int(TARGET.natural_vector_size(func.types()[0]))


def define(rank: int, *values: Expr) -> Func:
    func = hl.Func()
    func[AXES[:rank]] = values if len(values) > 1 else values[0]
    return func


def parameter_like(buffer: Any) -> Any:
    """An input whose bounds and strides the compiler may count on."""
    parameter = hl.ImageParam(buffer.type(), buffer.dimensions())
    for axis in range(buffer.dimensions()):
        bounds = buffer.dim(axis)
        parameter.dim(axis).set_bounds(bounds.min(), bounds.extent()).set_stride(bounds.stride())
    return parameter


def compile_for(output: Func, shape: tuple[int, ...], *parameters: Any) -> Callable[..., None]:
    """Gives a function of the parameters' values and then the buffers of the output."""
    for axis, extent in zip(output.args(), reversed(shape), strict=True):
        output.bound(axis, 0, extent)
    compiled: Callable[..., None] = output.compile_to_callable(list(parameters), TARGET)
    return compiled
