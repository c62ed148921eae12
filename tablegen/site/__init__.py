"""Publishes tables as a static web site that needs no server and asks nothing of any other."""

import hashlib
import os
from collections.abc import Callable, Iterable
from functools import cache, partial
from pathlib import Path

from tqdm import tqdm

from tablegen.site import calculator, downloads, figures, install, method_page, pages
from tablegen.site.entries import Entry, load_entries
from tablegen.spec import standard_paths

_ASSETS = Path(__file__).parent / "assets"


def publish(
    directory: str | os.PathLike[str],
    tables: Iterable[str | os.PathLike[str]] | None = None,
    *,
    progress: bool = False,
) -> Path:
    """Write the site for these table files (default: the standard set); return its first page.

    Only files left unchanged by an earlier call are replaced or removed. If any other is in the
    way, this raises FileExistsError and writes nothing.
    """
    root = Path(directory)
    entries = load_entries(standard_paths() if tables is None else tables)
    makers = _makers(entries)
    install.check(root, makers)
    steps = tqdm(makers.items(), disable=not progress, unit="file", leave=False)
    install.write(root, {name: make() for name, make in steps})
    return root / "index.html"


def _makers(entries: list[Entry]) -> dict[str, Callable[[], bytes]]:
    """What makes each file, by its path in the site."""
    files: dict[str, Callable[[], bytes]] = {}
    for entry in entries:
        files[entry.hdf5] = partial(downloads.hdf5, entry)
        files[entry.csv] = partial(downloads.csv, entry)
    files = {name: cache(make) for name, make in files.items()}
    tables = {Path(entry.hdf5).name: files[entry.hdf5] for entry in entries}
    files["SHA256SUMS"] = partial(_checksums, dict(files))
    files["tables/SHA256SUMS"] = partial(_checksums, tables)
    for entry in entries:
        files[entry.page] = partial(method_page.page, entry)
        for kind in figures.KINDS:
            files[entry.figure(kind)] = partial(figures.svg, entry, kind)
        for level in range(len(entry.table.levels)):
            files[entry.data(level)] = partial(calculator.level_script, entry, level)
    files["data/catalogue.js"] = partial(calculator.catalogue_script, entries)
    files |= {f"assets/{path.name}": path.read_bytes for path in sorted(_ASSETS.iterdir())}
    return files | {name: partial(page, entries) for name, page in pages.PAGES.items()}


def _checksums(files: dict[str, Callable[[], bytes]]) -> bytes:
    lines = (f"{hashlib.sha256(make()).hexdigest()}  {name}\n" for name, make in files.items())
    return "".join(lines).encode()
