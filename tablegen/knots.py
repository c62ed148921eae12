"""Finds the jumps and kinks of a kernel, by bisecting every change of its branch label."""

from typing import NamedTuple

import numpy as np

from lookup.arrays import Floats
from tablegen.sampling import ZERO_FLAGS, Sampler, Samples

# Bisection stops here at a kink, which saves time and bytes, but goes on at a jump.
KINK_WIDTH = 2.0**-30
_KINK_STEP = 2e-8


class Segments(NamedTuple):
    """Stretches [start, end) of rows. The kernel is trusted to be smooth from start to last."""

    row: Floats
    start: Floats
    last: Floats
    end: Floats

    def select(self, which: np.typing.ArrayLike) -> "Segments":
        return Segments(*(column[np.asarray(which)] for column in self))

    def cut(self, owner: np.typing.ArrayLike, before: Floats, after: Floats) -> "Segments":
        """Split each segment `owner[i]` between the nearby points before[i] and after[i]."""
        owners = np.append(np.arange(len(self.row)), np.asarray(owner, dtype=int))
        starts, lasts = np.append(self.start, after), np.append(self.last, before)
        by_start, by_last = np.lexsort((starts, owners)), np.lexsort((lasts, owners))
        ends = np.append(self.end, after)[by_last]
        return Segments(self.row[owners[by_start]], starts[by_start], lasts[by_last], ends)


def join(parts: list[Segments]) -> Segments:
    return Segments(*map(np.concatenate, zip(*parts, strict=True)))


def between(left: Floats, right: Floats) -> Floats:
    """Halfway, or halfway in magnitude where that is far nearer zero; either end if neighbours."""
    near, far = np.minimum(abs(left), abs(right)), np.maximum(abs(left), abs(right))
    in_magnitude = np.copysign(np.sqrt(np.maximum(near, 5e-324)) * np.sqrt(far), left + right)
    return np.where((far < 1e-12) & (near < far / 4), in_magnitude, 0.5 * (left + right))


def split_at_knots(sample: Sampler, segments: Segments, points: Floats, at: Samples) -> Segments:
    """Split segments wherever the labels differ between their sorted `points`, a row for each."""
    owner, place = np.nonzero(at.labels[:, 1:] != at.labels[:, :-1])
    sides = (owner[:, None], place[:, None] + (0, 1))
    ends, limits, labels = points[sides], at.limits[sides], at.labels[sides]
    owners, cuts = [owner[:0]], [ends[:0]]
    while owner.size:
        middle = between(ends[:, 0], ends[:, 1])
        is_kink = (
            (ends[:, 1] - ends[:, 0] <= KINK_WIDTH)
            & (abs(limits[:, 1] - limits[:, 0]).max(axis=1) <= _KINK_STEP)
            & ((labels[:, 0] ^ labels[:, 1]) & ZERO_FLAGS == 0)
        )
        found = is_kink | (middle <= ends[:, 0]) | (middle >= ends[:, 1])
        owners.append(owner[found])
        cuts.append(ends[found])
        owner, ends, limits, labels, middle = (
            array[~found] for array in (owner, ends, limits, labels, middle)
        )
        there = sample(segments.row[owner], middle)
        # A third label in the middle keeps both halves.
        bracket, kept_side = np.nonzero(labels != there.labels[:, None])
        owner, ends, limits, labels = (array[bracket] for array in (owner, ends, limits, labels))
        moved = (np.arange(len(bracket)), 1 - kept_side)
        ends[moved] = middle[bracket]
        limits[moved], labels[moved] = there.limits[bracket], there.labels[bracket]
    before, after = np.concatenate(cuts).T
    return segments.cut(np.concatenate(owners), before, after)
