"""Output that appears whole or not at all."""

import os
import secrets
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO


def sync(stream: BinaryIO) -> None:
    stream.flush()
    os.fsync(stream.fileno())


@contextmanager
def replacing(path: str | os.PathLike[str]) -> Iterator[BinaryIO]:
    """A stream whose contents replace `path` on success, and vanish on any error."""
    target = Path(path).resolve()
    if Path(path).exists() and not Path(path).is_file():  # a device or pipe cannot be replaced
        with open(path, "wb") as stream:
            yield stream
        return
    if not target.parent.is_dir():
        raise FileNotFoundError(f"cannot write {path}: there is no directory {target.parent}")
    partial = target.with_name(f".{target.name}.{secrets.token_hex(4)}.part")
    try:
        with open(partial, "xb") as stream:
            yield stream
            sync(stream)
        if target.exists():
            partial.chmod(target.stat().st_mode)
        os.replace(partial, target)
    finally:
        partial.unlink(missing_ok=True)


@contextmanager
def output(path: str | os.PathLike[str] | None) -> Iterator[BinaryIO]:
    """replacing(), or standard output for None and "-"."""
    if path is None or path == "-":
        yield sys.stdout.buffer
    else:
        with replacing(path) as stream:
            yield stream
