"""Puts a site in a directory without harming anything else there.

A manifest lists the hash of each file that publishing wrote. No file is replaced or removed
unless it still has that hash.
"""

import hashlib
import os
from collections.abc import Callable, Mapping
from pathlib import Path

from tablegen.files import replacing

_MANIFEST = ".beltbook-site"
_HEADING = "# Files written by `beltbook publish`, which may replace or remove them."

Records = set[tuple[str, str]]  # (path in the site, hash)


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def _in_the_way(path: Path) -> FileExistsError:
    return FileExistsError(
        f"{path} is in the way: it is not as `beltbook publish` wrote it. Nothing was written; "
        "move it, or choose another directory"
    )


def _owned(root: Path) -> Records:
    """The files that are still as they were published."""
    manifest = root / _MANIFEST
    if not os.path.lexists(manifest):
        return set()
    heading, *lines = manifest.read_text("utf-8", "replace").split("\n")
    if heading != _HEADING:
        raise _in_the_way(manifest)
    owned = set()
    for digest, _, name in (line.partition("  ") for line in lines):
        path = root.resolve() / name
        inside = path.resolve() == path and path.is_relative_to(root.resolve())
        if inside and path.is_file() and _digest(path.read_bytes()) == digest:
            owned.add((name, digest))
    return owned


def check(root: Path, makers: Mapping[str, Callable[[], bytes]]) -> None:
    """Raise if writing these files would change one that is the user's."""
    owned = dict(_owned(root))
    for folder in sorted({root, *((root / name).parent for name in makers)}):
        if os.path.lexists(folder) and not folder.is_dir():
            raise _in_the_way(folder)
    for name, make in makers.items():
        path = root / name
        foreign = os.path.lexists(path) and name not in owned
        if foreign and not (path.is_file() and path.read_bytes() == make()):
            raise _in_the_way(path)


def _record(root: Path, records: Records) -> None:
    lines = [_HEADING, *(f"{digest}  {name}" for name, digest in sorted(records)), ""]
    with replacing(root / _MANIFEST) as stream:
        stream.write("\n".join(lines).encode())


def write(root: Path, files: Mapping[str, bytes]) -> None:
    """Write files that have passed check(), and remove what else the last site had."""
    root.mkdir(parents=True, exist_ok=True)
    before = _owned(root)
    owned = dict(before)
    # An identical file of the user's own stays the user's.
    ours = [name for name in files if name in owned or not (root / name).exists()]
    after = {(name, _digest(files[name])) for name in ours}
    _record(root, before | after)  # so that an interrupted run can be repeated
    for name, _ in sorted(after - before):
        (root / name).parent.mkdir(exist_ok=True)
        with replacing(root / name) as stream:
            stream.write(files[name])
    for name in owned.keys() - files.keys():
        (root / name).unlink()
    _record(root, after)
