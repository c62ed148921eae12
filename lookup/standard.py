"""The tables that ship with the package."""

import os
from functools import cache
from typing import TYPE_CHECKING

from lookup import registry
from lookup.polynomials import Polynomials
from lookup.registry.entries import Method
from lookup.table_file import TableFile

if TYPE_CHECKING:  # a look-up does without pathlib, which is slow to import
    from pathlib import Path


def data_file(directory: str, name: str) -> str:
    """In `tables` or `csrc`, inside the package once installed, and beside it in a clone."""
    package = os.path.dirname(os.path.realpath(__file__))
    root = package if os.path.isdir(os.path.join(package, directory)) else os.path.dirname(package)
    return os.path.join(root, directory, name)


def file_name(model_name: str, method_name: str) -> str:
    return f"{model_name}-{method_name}.h5"


def table_path(model: str, method: str | None = None) -> "Path":
    """The file of a method's standard table, or of the model's default method."""
    from pathlib import Path

    entry = registry.model(model)
    entry.table_axes()
    found = entry.method(method or entry.default_method)
    return Path(data_file("tables", file_name(model, found.same_table_as or found.name)))


def polynomials(model_name: str, method: Method) -> Polynomials | None:
    return _open(model_name, method.same_table_as or method.name)


@cache
def _open(model_name: str, table_name: str) -> Polynomials | None:
    """None without a file, as for a new method whose table has yet to be built."""
    path = data_file("tables", file_name(model_name, table_name))
    if not os.path.exists(path):
        return None
    file = TableFile(path)
    metadata = file.metadata
    if (metadata.model, metadata.method, metadata.options) != (model_name, table_name, {}):
        raise file.error(f"it is not the standard {model_name} {table_name} table")
    return Polynomials(file)
