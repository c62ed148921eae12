"""Clocks, inputs and the rows of the report."""

import subprocess
import sys
import tempfile
import time
import timeit
from typing import NamedTuple

import numpy as np

random = np.random.default_rng()  # fresh inputs on every run
MILLION = 10**6


class Row(NamedTuple):
    work: str
    seconds: float
    peer: str
    peer_seconds: float
    target: float | None = None  # the least speed-up; None where the peer is only a sibling

    @property
    def speedup(self):
        return self.peer_seconds / self.seconds

    @property
    def margin(self):
        return self.speedup / (self.target or 1)


def best(function, per=1, budget=0.3):
    """Seconds for each of the `per` elements of one call: the best of several rounds."""
    timer = timeit.Timer(function)
    timer.timeit(1)
    once = timer.timeit(1)
    number = max(1, int(0.005 / once))
    rounds = int(np.clip(budget / (once * number), 2, 40))
    return min(timer.repeat(rounds, number)) / number / per


def each(function, *columns):
    """Seconds for one scalar call, over varied arguments, without the loop's own cost."""
    rows = list(zip(*(column[:1000].tolist() for column in columns), strict=True))

    def loop():
        for first, second in rows:
            function(first, second)

    def empty():
        for _first, _second in rows:
            pass

    return best(loop, len(rows)) - best(empty, len(rows), 0.02)


def processes(*commands, rounds=9):
    """The best wall time of each Python command line, run in turn in an empty directory."""
    times = np.empty((rounds, len(commands)))
    with tempfile.TemporaryDirectory() as directory:
        for attempt, index in np.ndindex(times.shape):
            start = time.perf_counter()
            command = [sys.executable, *commands[index]]
            subprocess.run(command, cwd=directory, check=True, stdout=subprocess.DEVNULL)
            times[attempt, index] = time.perf_counter() - start
    return times.min(axis=0)


def small(size=MILLION):
    return random.integers(0, 21, size), random.uniform(0, 15, size)


def duration(seconds):
    for unit, scale in (("s", 1), ("ms", 1e-3), ("µs", 1e-6)):
        if seconds >= scale:
            return f"{seconds / scale:.3g} {unit}"
    return f"{seconds / 1e-9:.3g} ns"
