"""Lets functions of plain arrays take masked arrays and other containers, and return the same.

Each kind of container has a module that takes one layer off and hands the contents back to
`apply`, so a DataArray of a Dask array of masked chunks needs no code of its own.
"""

import sys
from collections.abc import Callable
from functools import cache, partial
from importlib import import_module
from typing import Any

import numpy as np

from lookup.arrays import Values
from lookup.keywords import InputError

# Takes the arguments by name, and returns a fixed number of floats or float arrays.
Elementwise = Callable[[dict[str, Values]], tuple[Values, ...]]

_PLAIN = frozenset({float, int, np.ndarray, np.float64, np.float32, np.int64, np.int32})

# Kind: (the module that defines it, its classes, the kinds it can hold). Outermost first.
_KINDS = {
    "xarray": ("xarray", ("DataArray", "Variable"), ("dask", "masked")),
    "pandas": ("pandas", ("Series", "DataFrame"), ("masked",)),
    "awkward": ("awkward", ("Array",), ("masked",)),
    "dask": ("dask.array", ("Array",), ("masked",)),
    "masked": ("numpy.ma", ("MaskedArray",), ()),
}


def apply(function: Elementwise, arguments: dict[str, Values], outputs: int) -> tuple[Any, ...]:
    """Call `function`, which must pickle, on the contents of the arguments."""
    if _PLAIN.issuperset(map(type, arguments.values())):
        return function(arguments)
    arguments = {name: _accepted(name, value) for name, value in arguments.items()}
    kinds = {name: kind for name, value in arguments.items() if (kind := kind_of(value))}
    if not kinds:
        return function(arguments)
    outer = next(kind for kind in _KINDS if kind in kinds.values())
    held = [name for name, kind in kinds.items() if kind == outer]
    for name, kind in kinds.items():
        if kind != outer and kind not in _KINDS[outer][2]:
            raise InputError(
                f"{held[0]} comes from {outer} and {name} from {kind}, which pair their elements "
                "by different rules; convert one to the other's kind",
                name,
            )
    inner = function if outer == "masked" else partial(apply, function, outputs=outputs)
    layer = import_module(f"lookup.containers.{outer}_layer")
    return tuple(layer.apply(inner, arguments, held, outputs))


def kind_of(value: Values) -> str:
    """The value's kind of container, or "" if it is none. Imports nothing."""
    own: type = type(value)
    return _kind_of_type(own)


@cache
def _kind_of_type(own: type) -> str:
    for kind, (module, classes, _) in _KINDS.items():
        if any(issubclass(own, _class(module, name)) for name in classes):
            return kind
    return ""


def _class(module: str, name: str) -> Any:
    """The class, or () if its module is not imported, for then it can have no instances."""
    return getattr(sys.modules.get(module), name, ())


def _accepted(name: str, value: Values) -> Values:
    """Deal with the types whose meaning numpy.asarray would silently lose."""
    if type(value) in _PLAIN or kind_of(value) not in ("", "masked"):
        return value
    if isinstance(value, _class("xarray", "Dataset")):
        raise InputError(f"{name} is a whole Dataset; pass one of its variables", name)
    if hasattr(value, "__dask_graph__"):
        raise InputError(
            f"{name} is a Dask {type(value).__name__}; pass a Dask array, or use map_partitions",
            name,
        )
    if isinstance(value, _class("pandas.api.typing", "NAType")):
        return np.nan
    if unit := _unit(value):
        raise InputError(
            f"{name} has the unit {unit}, and units are not converted; pass plain numbers, "
            "with a measurement and its errors all in one unit, which is then that of the limits",
            name,
        )
    if isinstance(value, _class("astropy.utils.masked", "Masked")):
        return np.ma.masked_array(np.asarray(value.unmasked), value.mask)
    if value is np.ma.masked:  # Dask cannot hash this constant
        return np.ma.masked_array(np.nan, True)
    return value


def _unit(value: Values) -> str:
    """The physical unit, which astropy calls `unit` and pint `units`, or "" for none."""
    while isinstance(value, list | tuple) and value:
        value = value[0]
    for holder in (value, value.data if kind_of(value) == "masked" else None):
        unit = getattr(holder, "unit", getattr(holder, "units", None))
        if unit is not None and str(unit) != "dimensionless":
            return str(unit)
    return ""
