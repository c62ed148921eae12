"""The tables that ship with the package."""

from functools import cache
from pathlib import Path

from lookup.polynomials import Polynomials
from lookup.registry.entries import Method
from lookup.table_file import TableFile


def data_directory(name: str) -> Path:
    """`tables` or `csrc`: inside the package once installed, and beside it in a clone."""
    package = Path(__file__).resolve().parent
    return package / name if (package / name).is_dir() else package.parent / name


def file_name(model_name: str, method_name: str) -> str:
    return f"{model_name}-{method_name}.h5"


def path(model_name: str, method: Method) -> Path:
    return data_directory("tables") / file_name(model_name, method.same_table_as or method.name)


def polynomials(model_name: str, method: Method) -> Polynomials | None:
    return _open(model_name, method.same_table_as or method.name)


@cache
def _open(model_name: str, method_name: str) -> Polynomials | None:
    found = data_directory("tables") / file_name(model_name, method_name)
    if not found.exists():
        return None
    file = TableFile(found)
    if (file.metadata.model, file.metadata.method, file.metadata.options) != (
        model_name, method_name, {},
    ):  # fmt: skip
        raise file.error(f"it is not the standard {model_name} {method_name} table")
    return Polynomials(file)
