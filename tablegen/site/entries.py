"""The methods that a site presents, and where their files go."""

import os
import re
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

import numpy as np

from lookup import Table, cl_from_sigma, load, registry, standard
from lookup.levels import DEFAULT_CL, LEVEL_TOLERANCE
from lookup.registry.entries import Method, Model
from tablegen import describe
from tablegen.arguments import percent


class Entry(NamedTuple):
    """A method with its table, which another method may share."""

    table: Table
    method: Method
    stem: str  # of the table's file
    slug: str  # of the method's own files

    @property
    def model(self) -> Model:
        return registry.model(self.table.model)

    @property
    def name(self) -> str:
        """The method, and for a custom table what tells it from the standard one."""
        is_plain = self.slug == _plain_slug(self.table, self.method)
        detail = describe.options_text(self.table) or ("" if is_plain else self.stem)
        return self.method.name + (detail and f" ({detail})")

    @property
    def main_level(self) -> int:
        return int(np.argmin(abs(np.array(self.table.levels) - DEFAULT_CL)))

    @property
    def page(self) -> str:
        return f"methods/{self.slug}.html"

    @property
    def hdf5(self) -> str:
        return f"tables/{self.stem}.h5"

    @property
    def csv(self) -> str:
        return f"tables/{self.slug}.csv"

    def figure(self, kind: str) -> str:
        return f"figures/{self.slug}-{kind}.svg"

    def data(self, level: int) -> str:
        """Named by content, so that a browser's cache cannot serve another edition."""
        return f"data/{self.table.sha256[:16]}-{level}.js"


def level_name(cl: float) -> str:
    sigmas = [k for k in range(1, 6) if abs(cl_from_sigma(k) - cl) <= LEVEL_TOLERANCE]
    return percent(cl) + "".join(f" ({k}σ)" for k in sigmas)


def _plain_slug(table: Table, method: Method) -> str:
    return Path(standard.file_name(table.model, method.name)).stem


def _entries_of(table: Table) -> Iterable[Entry]:
    stem = re.sub(r"[^A-Za-z0-9._-]|^[.-]", "_", table.path.stem)
    own = table.entry()
    yield Entry(table, own, stem, stem)
    if stem == _plain_slug(table, own):
        for method in registry.methods(table.model):
            if method.same_table_as == own.name:
                yield Entry(table, method, stem, _plain_slug(table, method))


def load_entries(paths: Iterable[str | os.PathLike[str]]) -> list[Entry]:
    """In the order of the registry."""
    by_slug: dict[str, Entry] = {}
    for path in paths:
        for entry in _entries_of(load(path)):
            other = by_slug.setdefault(entry.slug.lower(), entry)  # hosts may ignore case
            if other.table.sha256 != entry.table.sha256:
                raise ValueError(
                    f"{other.table.path} and {entry.table.path} would both be published as "
                    f"{entry.slug}; rename one of them"
                )
    if not by_slug:
        raise ValueError("there are no tables to publish")
    return sorted(
        by_slug.values(),
        key=lambda e: (registry.MODEL_NAMES.index(e.table.model), e.model.methods.index(e.method)),
    )
