"""The result of every interval function, and how it is shown."""

import math
from typing import NamedTuple

from lookup.arrays import Values

_DIGITS = 4


def format_limit(limit: float, width: float) -> str:
    """Four significant digits, and more where that many would blur the interval's width."""
    digits = _DIGITS
    if 0 < width < limit < math.inf:
        digits = min(17, digits + math.floor(math.log10(limit)) - math.floor(math.log10(width)))
    if 10**digits <= limit < 1e15:
        return f"{limit:.0f}"
    return "0" if limit == 0 else f"{limit:#.{digits}g}".rstrip(".")


class Interval(NamedTuple):
    """Closed limits: floats for scalar input, otherwise arrays or containers like the input.

    The empty set is (0, 0), and nothing else has an upper limit of zero.
    """

    lower: Values
    upper: Values

    @property
    def is_empty(self) -> Values:
        """Whether no parameter value at all is accepted, element by element."""
        return self.upper == 0

    def __format__(self, spec: str) -> str:
        if not isinstance(self.upper, float):
            return repr(self)
        if self.is_empty:
            return "empty"
        width = self.upper - self.lower
        lower, upper = (format(x, spec) if spec else format_limit(x, width) for x in self)
        return f"[{lower}, {upper}]"

    def __str__(self) -> str:
        return format(self)

    def __repr__(self) -> str:
        empty = ", empty" if isinstance(self.upper, float) and self.is_empty else ""
        return f"Interval(lower={self.lower!r}, upper={self.upper!r}{empty})"
