"""The tables that ship with the package."""

from functools import cache
from pathlib import Path

from lookup import registry
from lookup.polynomials import Polynomials
from lookup.registry.entries import Method
from lookup.table_file import TableFile


def data_directory(name: str) -> Path:
    """`tables` or `csrc`: inside the package once installed, and beside it in a clone."""
    package = Path(__file__).resolve().parent
    return package / name if (package / name).is_dir() else package.parent / name


def file_name(model_name: str, method_name: str) -> str:
    return f"{model_name}-{method_name}.h5"


def _path(model_name: str, table_name: str) -> Path:
    return data_directory("tables") / file_name(model_name, table_name)


def table_path(model: str, method: str | None = None) -> Path:
    """The file of a method's standard table, or of the model's default method."""
    entry = registry.model(model)
    entry.table_axes()
    found = entry.method(method or entry.default_method)
    return _path(model, found.same_table_as or found.name)


def polynomials(model_name: str, method: Method) -> Polynomials | None:
    return _open(model_name, method.same_table_as or method.name)


@cache
def _open(model_name: str, table_name: str) -> Polynomials | None:
    """None without a file, as for a new method whose table has yet to be built."""
    if not _path(model_name, table_name).exists():
        return None
    file = TableFile(_path(model_name, table_name))
    metadata = file.metadata
    if (metadata.model, metadata.method, metadata.options) != (model_name, table_name, {}):
        raise file.error(f"it is not the standard {model_name} {table_name} table")
    return Polynomials(file)
