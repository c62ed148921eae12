"""The kinds of argument that models take. Each turns user input into numbers and checks them."""

import math
import sys
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from lookup._runner import first_outside
from lookup.arrays import Numbers, Operand, Values, broadcast_shape, chunks, is_array


class InputError(ValueError):
    """An argument's value is not valid. `index` locates it within that argument, if an array."""

    def __init__(self, message: str, argument: str = "", index: tuple[int, ...] = ()) -> None:
        super().__init__(message)
        self.argument, self.index = argument, index


def show(value: float) -> str:
    return f"{value:.15g}"


def place(index: tuple[int, ...]) -> str:
    return f" at index {index[0] if len(index) == 1 else index}" if index else ""


def unravel(position: int, shape: tuple[int, ...]) -> tuple[int, ...]:
    return tuple(int(i) for i in np.unravel_index(position, shape))


def refuse(bad: Any, argument: str, message: str, **operands: Operand) -> None:
    """Raise for the first element at which `bad` holds, formatting `message` with its operands."""
    if bad is False or not np.any(bad):
        return
    bad, *arrays = np.broadcast_arrays(bad, *operands.values())
    index = unravel(int(np.argmax(bad)), bad.shape)
    shown = {name: show(array[index]) for name, array in zip(operands, arrays, strict=True)}
    raise InputError(
        message.format(**shown) + (place(index) and f" (first{place(index)})"), argument, index
    )


class Number(NamedTuple):
    """A real argument from `least` to `greatest`; `above` and `below` exclude those ends."""

    name: str
    meaning: str
    least: float = -sys.float_info.max
    greatest: float = sys.float_info.max
    default: float | None = None
    whole: bool = False
    above: bool = False
    below: bool = False
    in_units: bool = False  # of the measurement, so that it scales with sigma
    hint: Callable[[float], str] | None = None  # the likely intent behind a bad value

    @property
    def parts(self) -> tuple["Number", ...]:
        return (self,)

    def split(self, value: Values) -> dict[str, Values]:
        return {self.name: value}

    def convert(self, value: Values) -> Operand:
        """A float, or a real array in its own type."""
        if type(value) is float:
            return value
        try:
            if type(value) is int:
                return float(value)
            array = np.asarray(value)
            if array.dtype.kind == "O" and value is not None:
                array = array.astype(np.float64)
        except (TypeError, ValueError, OverflowError) as error:
            raise InputError(f"{self.name} must be numeric: {error}", self.name) from None
        if array.dtype.kind not in "fiub":
            given = repr(value) if array.ndim == 0 else f"an array of {array.dtype}"
            raise InputError(f"{self.name} must be a real number, not {given}", self.name)
        return array if array.ndim else float(array)

    def closed_range(self) -> tuple[float, float]:
        least = math.nextafter(self.least, math.inf) if self.above else self.least
        return least, math.nextafter(self.greatest, -math.inf) if self.below else self.greatest

    def check(self, value: Operand) -> None:
        """Raise for the first value outside the range. NaN passes."""
        least, greatest = self.closed_range()
        if not is_array(value):
            if value < least or value > greatest or (self.whole and value % 1 > 0):
                raise self._error(value, ())
            return
        for span, (part,) in chunks([value]):
            if (first := first_outside(part, least, greatest, self.whole)) >= 0:
                raise self._error(part[first], unravel(span.start + first, value.shape))

    def checked(self, value: Values) -> Operand:
        converted = self.convert(value)
        self.check(converted)
        return converted

    @property
    def valid_range(self) -> str:
        bounds = []
        if self.least > -sys.float_info.max:
            bounds.append(f"{'above' if self.above else 'at least'} {show(self.least)}")
        if self.greatest < sys.float_info.max:
            bounds.append(f"{'below' if self.below else 'at most'} {show(self.greatest)}")
        kind = "a whole number" if self.whole else "a number" if len(bounds) == 2 else "finite"
        return ", ".join([kind, " and ".join(bounds)]) if bounds else kind

    def _error(self, value: float, index: tuple[int, ...]) -> InputError:
        hint = self.hint(value) if self.hint else ""
        return InputError(
            f"{self.name} ({self.meaning}) must be {self.valid_range}; "
            f"got {show(value)}{place(index)}{hint and '; ' + hint}",
            self.name,
            index,
        )


class Pair(NamedTuple):
    """Two numbers given as one tuple. The parts are named like `selected_low`."""

    name: str
    meaning: str
    parts: tuple[Number, Number]
    default: None = None

    def split(self, value: Values) -> dict[str, Values]:
        first, second = (part.name for part in self.parts)
        if isinstance(value, str) or not np.iterable(value) or len(list(value)) != 2:
            raise InputError(
                f"{self.name} must be a pair ({first}, {second}); got {value!r}", self.name
            )
        return dict(zip((first, second), value, strict=True))


class Choice(NamedTuple):
    """One of a few words, the first being the default. Kernels see its position."""

    name: str
    meaning: str
    choices: tuple[str, ...]

    @property
    def default(self) -> str:
        return self.choices[0]

    @property
    def parts(self) -> tuple[Number, ...]:
        return (Number(self.name, self.meaning, default=0.0),)

    def split(self, value: Values) -> dict[str, Values]:
        if not isinstance(value, str) or value not in self.choices:
            raise InputError(
                f"{self.name} must be one of {', '.join(self.choices)}; got {value!r}", self.name
            )
        return {self.name: float(self.choices.index(value))}


Keyword = Number | Pair | Choice


def check_shapes(numbers: Numbers) -> None:
    try:
        broadcast_shape(numbers.values())
    except ValueError:
        listed = ", ".join(f"{k} has shape {v.shape}" for k, v in numbers.items() if is_array(v))
        raise InputError(f"the arguments do not broadcast together: {listed}") from None
