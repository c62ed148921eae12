"""Array types, and iteration over broadcast arrays in chunks that are never copied whole."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np

# Spelled out because importing numpy.typing would slow the first look-up.
Floats = np.ndarray[Any, np.dtype[np.float64]]
Integers = np.ndarray[Any, np.dtype[np.int64]]
Labels = np.ndarray[Any, np.dtype[np.uint64]]
# A checked argument: a Python float, or an array of any real type with at least one dimension.
Operand = Any
# What users pass and get back: a number, an array, or a container such as a pandas Series.
Values = Any
Numbers = dict[str, Operand]

CHUNK = 16384  # casts of this many elements stay in the processor's cache


def is_array(value: Operand) -> bool:
    return type(value) is not float


def broadcast_shape(operands: Iterable[Operand]) -> tuple[int, ...]:
    shapes = {operand.shape for operand in operands if type(operand) is not float}
    return np.broadcast_shapes(*shapes) if len(shapes) > 1 else shapes.pop() if shapes else ()


def chunks(
    operands: Sequence[Operand], start: int = 0, stop: int | None = None
) -> Iterator[tuple[slice, tuple[Operand, ...]]]:
    """Yield (flat positions, operands) in C order, arrays as float64 and floats as they are."""
    places = [i for i, operand in enumerate(operands) if is_array(operand)]
    iterator: Any = np.nditer(  # its type stubs take iterrange to be read-only
        [operands[i] for i in places],
        flags=["external_loop", "buffered", "ranged", "zerosize_ok", "delay_bufalloc"],
        op_flags=[["readonly", "aligned"]] * len(places),
        op_dtypes=[np.float64] * len(places),
        casting="same_kind",
        order="C",
        buffersize=CHUNK,
    )
    if iterator.itersize == 0:
        return
    iterator.iterrange = (start, iterator.itersize if stop is None else stop)
    current = list(operands)
    for parts in iterator:
        for place, part in zip(places, parts if len(places) > 1 else (parts,), strict=True):
            current[place] = part
        end = start + len(current[places[0]])
        yield slice(start, end), tuple(current)
        start = end


def unwrap(values: Any) -> Operand:
    """A float in place of a NumPy scalar or an array without dimensions."""
    return values if getattr(values, "ndim", 0) else float(values)


def choose(condition: Any, if_true: Operand, if_false: Operand) -> Operand:
    """numpy.where that keeps scalars as floats."""
    if isinstance(condition, (bool, np.bool_)):
        return if_true if condition else if_false
    return unwrap(np.where(condition, if_true, if_false))


def as_double(value: Operand) -> Operand:
    """Arithmetic on float32 or small integers would round or wrap; do it in float64."""
    return value.astype(np.float64, copy=False) if is_array(value) else value
