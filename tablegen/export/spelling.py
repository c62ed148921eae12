"""How exports write numbers."""

from lookup.table_format import TOLERANCE

EMPTY = "empty"


def exact(value: float) -> str:
    """The shortest text that reads back as the same number."""
    return repr(float(value)).removesuffix(".0")


def _limit(limit: float, decimals: int) -> str:
    text = f"{limit:.{decimals}f}"
    return f"{limit:.1g}" if limit > 0 and float(text) == 0 else text


def limits(lower: float, upper: float, decimals: int | None) -> tuple[str, str]:
    """Rounded, but a limit that would round to zero keeps one significant digit.

    A lower limit below a table's accuracy has no such digit.
    """
    if decimals is None:
        return exact(lower), exact(upper)
    return _limit(lower if lower >= TOLERANCE else 0.0, decimals), _limit(upper, decimals)
