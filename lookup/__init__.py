"""Confidence intervals for parameters that cannot be negative.

>>> from lookup import poisson
>>> print(poisson.interval(0, 2.88))
[0, 1.078]
"""

from importlib import import_module
from typing import TYPE_CHECKING

try:
    import_module("lookup._runner")
except ModuleNotFoundError:
    # Run from the root of a clone, this source hides the installed package's compiled modules.
    __path__ = import_module("pkgutil").extend_path(__path__, __name__)

from lookup.keywords import InputError
from lookup.levels import cl_from_sigma
from lookup.registry import MODEL_NAMES, methods
from lookup.result import Interval
from lookup.standard import table_path
from lookup.table_format import TableError

if TYPE_CHECKING:
    from lookup.table import Table, load

__version__ = "0.1.0"
__all__ = [
    "InputError",
    "Interval",
    "Table",
    "TableError",
    "cl_from_sigma",
    "load",
    "methods",
    "table_path",
]


def __getattr__(name: str) -> object:
    """Tables and each model's module load when they are first named."""
    if name in ("Table", "load"):
        return getattr(import_module("lookup.table"), name)
    if name not in MODEL_NAMES:
        raise AttributeError(f"module 'lookup' has no attribute {name!r}")
    return import_module(f"lookup.{name}")
