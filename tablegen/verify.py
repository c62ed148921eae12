"""Checks every part of a table against its hash, and a sample of each against the kernels."""

import os

import numpy as np

from lookup import load
from lookup.analysis.stored_belt import StoredBelt
from lookup.table import Table
from lookup.table_format import GRID_QUANTUM, TOLERANCE, Part
from tablegen import grids
from tablegen.sampling import Sampler, worst_error
from tablegen.spec import Spec

_SAMPLE = 400


def spec_of(table: Table) -> Spec:
    metadata = table.file.metadata
    return Spec(
        table.model, table.method, table.options, table.levels, tuple(table.file.rows.tolist()),
        metadata.variable_min, metadata.variable_max,
    )  # fmt: skip


def verify(path: str | os.PathLike[str], seed: int | None = None) -> float:
    """The largest error found in the polynomials. Raises TableError on any fault."""
    table = load(path)
    spec, random = spec_of(table), np.random.default_rng(seed)
    worst = max(
        worst_error(Sampler(spec, cl), table.file.pieces(level), random, _SAMPLE)
        for level, cl in enumerate(table.levels)
    )
    if not worst <= TOLERANCE:
        raise table.file.error(f"its polynomials differ from the kernel by {worst:.3g}")
    if not _grid_agrees(spec, table.file.read("grid"), random):
        raise table.file.error("its plain grids differ from the kernel")
    if "belt" in table.file.part_hashes and not _belt_agrees(spec, table, random):
        raise table.file.error("its belt is not the inverse of its intervals")
    return worst


def _grid_agrees(spec: Spec, grid: Part, random: np.random.Generator) -> bool:
    axes = grids.grid_axes(spec)
    shape = tuple(map(len, axes.values()))
    if not all(np.array_equal(grid.get(name, ()), values) for name, values in axes.items()):
        return False
    at = tuple(random.integers(size, size=_SAMPLE) for size in shape)
    points = (values[index] for values, index in zip(axes.values(), at, strict=True))
    return all(
        np.shape(grid.get(name, ())) == shape
        and np.array_equal(grid.get(f"{name}@scale_factor", ()), GRID_QUANTUM)
        and np.all(abs(grid[name][at] - exact) <= 1)
        for name, exact in grids.grid_values(spec, points).items()
    )


def _belt_agrees(spec: Spec, table: Table, random: np.random.Generator) -> bool:
    belt = StoredBelt(table.file)
    backgrounds = belt.axes.get("b", np.zeros(1))
    for level, cl in enumerate(table.levels):
        place = random.integers(len(backgrounds))
        inverted = grids.belt_line(spec, table.polynomials, cl, belt.axes["mu"], backgrounds[place])
        for stored, expected in zip(belt.ends, inverted, strict=True):
            line = stored[level, place] if "b" in belt.axes else stored[level]
            if not np.allclose(line, expected, rtol=TOLERANCE, atol=TOLERANCE):
                return False
    return True
