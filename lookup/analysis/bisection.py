"""Inverts a limit that rises with the count, for many true values at once."""

import math
from collections.abc import Callable, Sequence

import numpy as np

from lookup.analysis.study import Study
from lookup.arrays import Floats, Operand


def first_count_past(
    study: Study,
    truth: str,
    limit: int,
    counts: tuple[Operand, Operand],
    guesses: Sequence[Floats] = (),
    limits_at: Callable[[Study, Floats], tuple[Floats, Floats]] = Study.limits,
) -> Floats:
    """The least count whose lower (0) limit exceeds the `truth`, or upper (1) limit reaches it.

    `counts` are the least and greatest possible, the latter perhaps infinite. If none of them
    passes, the answer is one more. The `guesses` are probed first.
    """
    value, untried = study.column(truth), list(guesses)
    passes = np.greater_equal if limit else np.greater
    short, past = np.full(len(value), counts[0] - 1.0), np.full(len(value), counts[1] + 1.0)
    while (pending := np.flatnonzero(past - short > 1)).size:
        below, above = short[pending], past[pending]
        probe = np.where(above < math.inf, np.floor((below + above) / 2), np.ceil(1.25 * below) + 4)
        if untried:
            probe = np.clip(untried.pop(0)[pending], below + 1, above - 1)
        if study.is_uniform:
            distinct, inverse = np.unique(probe, return_inverse=True)
            found = limits_at(study, distinct)[limit][inverse]
        else:
            found = limits_at(study.select(pending), probe)[limit]
        passed = passes(found, value[pending])
        short[pending], past[pending] = np.where(passed, (below, probe), (probe, above))
    return past
