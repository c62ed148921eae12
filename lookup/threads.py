"""Shares stretches of an array among threads that last for one call."""

import operator
import os
from collections.abc import Callable, Sequence

from lookup.keywords import InputError


class _Stopped(Exception):
    pass


class Stop:
    """Lets the calling thread end its workers promptly, as on Ctrl-C."""

    requested = False

    def check(self) -> None:
        if self.requested:
            raise _Stopped


def available_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def thread_count(workers: int) -> int:
    try:
        count = operator.index(workers)
    except TypeError:
        count = 0
    if count < 1 and count != -1:
        raise InputError(
            f"workers must be a positive integer, or -1 for all cores; got {workers!r}", "workers"
        )
    return 1 if count == 1 else available_cores() if count == -1 else min(count, 256)


def run_over(
    spans: Sequence[slice], task: Callable[[slice, Stop], None], workers: int, shares_each: int
) -> None:
    """Call `task` on pieces that together make up `spans`."""
    stop = Stop()
    if workers == 1:
        for span in spans:
            task(span, stop)
        return
    from concurrent.futures import ThreadPoolExecutor, as_completed

    step = 1 + sum(span.stop - span.start for span in spans) // (workers * shares_each)
    with ThreadPoolExecutor(workers) as pool:
        try:
            futures = [
                pool.submit(task, slice(start, min(start + step, span.stop)), stop)
                for span in spans
                for start in range(span.start, span.stop, step)
            ]
            for future in as_completed(futures):
                future.result()
        finally:
            stop.requested = True
            pool.shutdown(cancel_futures=True)
