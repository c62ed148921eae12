"""The result of every interval function, and how it is shown."""

import math
from functools import partial
from numbers import Real
from typing import TYPE_CHECKING, NamedTuple

from lookup.arrays import Values

if TYPE_CHECKING:
    from lookup.listing import Listing

_DIGITS = 4


def format_limit(limit: float, width: float) -> str:
    """Four significant digits, and more where that many would blur the interval's width."""
    digits = _DIGITS
    if 0 < width < limit < math.inf:
        digits = min(17, digits + math.floor(math.log10(limit / width)))
    if 10**digits <= limit < 1e15:
        return f"{limit:.0f}"
    return "0" if limit == 0 else f"{limit:#.{digits}g}".rstrip(".")


def limit_texts(spec: str, lower: float, upper: float) -> tuple[str, str]:
    """Both limits in a format `spec`, or with "" as format_limit() writes them."""
    if upper == 0:
        return "empty", "empty"
    if spec:
        return format(lower, spec), format(upper, spec)
    return format_limit(lower, upper - lower), format_limit(upper, upper - lower)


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

    def __contains__(self, value: object) -> bool:
        """Whether a value lies within the limits, not whether it is one of the two."""
        return bool(self.lower <= value <= self.upper)

    def __format__(self, spec: str) -> str:
        if not self._is_scalar():
            return self._listing(spec).text()
        cells = limit_texts(spec, *self)
        return cells[0] if self.is_empty else f"[{', '.join(cells)}]"

    def __str__(self) -> str:
        return format(self)

    def __repr__(self) -> str:
        if not self._is_scalar():
            return format(self)
        empty = ", empty" if self.is_empty else ""
        return f"Interval(lower={self.lower!r}, upper={self.upper!r}{empty})"

    def _repr_html_(self) -> str:
        return f"<code>{self}</code>" if self._is_scalar() else self._listing("").html()

    def _is_scalar(self) -> bool:
        return all(isinstance(limit, Real) for limit in self)

    def _listing(self, spec: str) -> "Listing":
        from lookup.listing import listing

        return listing(self.lower, self.upper, partial(limit_texts, spec))
