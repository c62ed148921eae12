"""Builds tables, on any concurrent.futures.Executor."""

import os
from collections.abc import Iterable
from concurrent.futures import Executor
from pathlib import Path

import numpy as np
from tqdm import tqdm

from lookup.pieces import Pieces
from tablegen import write
from tablegen.fit import MAX_PIECES, FitError, Fitted, fit_rows
from tablegen.spec import Spec, specify, standard_set
from tablegen.tasks import Task, run_stages

__all__ = ["build", "specify", "standard_set"]

_BLOCK_AREA = 10_100  # rows times range in one task; fixed, so that results never depend on workers


def build(
    specs: Spec | Iterable[Spec],
    directory: str | os.PathLike[str],
    *,
    executor: Executor | None = None,
    progress: bool = False,
) -> list[Path]:
    """Build each table into `directory`, and return their paths.

    The work runs on `executor`, or in this process without one, with the same result. Only this
    process writes files, and each replaces any earlier one in a single step.
    """
    chosen = [specs] if isinstance(specs, Spec) else list(specs)
    folder = Path(directory)
    folder.mkdir(parents=True, exist_ok=True)
    if not os.access(folder, os.W_OK):
        raise PermissionError(f"cannot write to {folder}")
    paths = [folder / spec.file_name for spec in chosen]
    if len(set(paths)) < len(paths):
        raise ValueError("two of the tables have the same file name: build them in two directories")
    jobs = [
        [Task(fit_rows, (spec, cl, rows)) for cl in spec.levels for rows in _blocks(spec)]
        for spec in chosen
    ]
    steps = sum(map(len, jobs)) + len(jobs)
    with tqdm(total=steps, desc="building", unit="step", disable=not progress, leave=False) as bar:
        finished = run_stages(
            executor, jobs, lambda i, fitted: Task(_assemble, (chosen[i], fitted)), bar.update
        )
        for index, contents in finished:
            write.save(contents, paths[index])
    return paths


def _blocks(spec: Spec) -> list[tuple[int, ...]]:
    size = max(1, int(_BLOCK_AREA / max(spec.greatest - spec.least, 10)))
    return [spec.rows[i : i + size] for i in range(0, len(spec.rows), size)]


def _assemble(spec: Spec, fitted: list[Fitted]) -> bytes:
    size = len(fitted) // len(spec.levels)
    levels = [
        _joined([block.pieces for block in fitted[i : i + size]])
        for i in range(0, len(fitted), size)
    ]
    if max(len(pieces.starts) for pieces in levels) > MAX_PIECES:
        raise FitError(f"{spec.file_name} needs more than {MAX_PIECES} pieces at one level")
    return write.table_bytes(spec, levels, max(block.error for block in fitted))


def _joined(blocks: list[Pieces]) -> Pieces:
    fields = ("rows", "counts", "starts", "coefficients")
    columns = {
        name: np.concatenate([getattr(block, name) for block in blocks], axis=-1) for name in fields
    }
    return Pieces(least=blocks[0].least, greatest=blocks[0].greatest, **columns)
