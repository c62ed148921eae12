"""Defers the analysis modules, and with them SciPy, until one of their functions is used."""

from collections.abc import Callable
from importlib import import_module
from typing import Any


def exports(
    namespace: dict[str, Any], own: tuple[str, ...] = ("interval",), **modules: tuple[str, ...]
) -> tuple[Callable[[str], Any], Callable[[], list[str]]]:
    """A module's __getattr__ and __dir__, serving names from modules of lookup.analysis."""
    homes = {name: module for module, names in modules.items() for name in names}
    namespace["__all__"] = sorted([*own, *homes])  # which help() goes by

    def find(name: str) -> Any:
        if name not in homes:
            raise AttributeError(f"module {namespace['__name__']!r} has no attribute {name!r}")
        namespace[name] = getattr(import_module(f"lookup.analysis.{homes[name]}"), name)
        return namespace[name]

    return find, lambda: sorted({*namespace, *homes})
