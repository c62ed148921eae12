"""Confidence intervals for parameters that cannot be negative.

>>> from lookup import poisson
>>> print(poisson.interval(0, 2.88))
[0, 1.078]
"""

import pkgutil

# Run from the root of a clone, this source hides the installed package and its compiled modules.
__path__ = pkgutil.extend_path(__path__, __name__)

from lookup.levels import cl_from_sigma
from lookup.registry import methods
from lookup.result import Interval
from lookup.table import Table, load
from lookup.table_format import TableError

__version__ = "0.1.0"
__all__ = ["Interval", "Table", "TableError", "cl_from_sigma", "load", "methods"]
