"""Runs the steps of a build on an executor, and provides one that uses all of this machine."""

import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_COMPLETED, Executor, Future, ProcessPoolExecutor, wait
from contextlib import contextmanager
from multiprocessing.process import BaseProcess
from typing import Any, NamedTuple

# Enough to keep a cluster busy, yet a table is finished and freed before many more are begun.
_MAX_PENDING = 64


class Task(NamedTuple):
    function: Callable[..., Any]
    arguments: tuple[Any, ...]


def run_stages(
    executor: Executor | None,
    jobs: list[list[Task]],
    final_task: Callable[[int, list[Any]], Task],
    on_step: Callable[[], object],
) -> Iterator[tuple[int, Any]]:
    """Run each job's tasks and then its final one on their results. Yield (job, final result)."""
    queue: deque[tuple[int, int | None, Task]] = deque(
        (job, place, task) for job, tasks in enumerate(jobs) for place, task in enumerate(tasks)
    )
    results: dict[int, dict[int, Any]] = {job: {} for job in range(len(jobs))}
    room = max(_MAX_PENDING, *map(len, jobs), 0) if executor else 1
    pending: dict[Future[Any], tuple[int, int | None]] = {}
    try:
        while queue or pending:
            while queue and len(pending) < room:
                job, place, task = queue.popleft()
                pending[_submit(executor, task)] = job, place
            for future in wait(pending, return_when=FIRST_COMPLETED).done:
                job, place = pending.pop(future)
                on_step()
                if place is None:
                    yield job, future.result()
                    continue
                results[job][place] = future.result()
                if len(results[job]) == len(jobs[job]):
                    ordered = [result for _, result in sorted(results.pop(job).items())]
                    queue.appendleft((job, None, final_task(job, ordered)))
    finally:
        for future in pending:
            future.cancel()


def _submit(executor: Executor | None, task: Task) -> Future[Any]:
    if executor:
        return executor.submit(task.function, *task.arguments)
    done: Future[Any] = Future()
    done.set_result(task.function(*task.arguments))
    return done


class _Pool(ProcessPoolExecutor):
    def submit(self, fn: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Future[Any]:
        # Python 3.11 prints a traceback if workers are killed while a cancelled task is queued.
        future = super().submit(fn, *args, **kwargs)
        future.cancel = lambda: False  # type: ignore[method-assign]
        return future

    def kill(self, workers: set[BaseProcess]) -> None:
        for worker in workers:
            worker.kill()
        # Or the pool would wait for ever for the rest of a result that one of them was sending.
        self._result_queue._writer.close()  # type: ignore[attr-defined]


@contextmanager
def processes(count: int) -> Iterator[Executor]:
    """A process pool that ends at once on an error or Ctrl-C, and never outlives its parent."""
    pool = _Pool(count, multiprocessing.get_context("spawn"), _start_worker)
    others = set(multiprocessing.active_children())
    try:
        yield pool
    except BaseException:
        pool.kill(set(multiprocessing.active_children()) - others)
        raise
    finally:
        pool.shutdown()


def _start_worker() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_exit_with_parent, daemon=True).start()


def _exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
