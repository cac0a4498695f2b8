"""Run short chunks of work in threads, with a progress bar when it takes long."""

import copy
import os
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial, wraps
from itertools import islice, pairwise
from typing import TypeVar

import numpy as np

from .arrays import Array
from .checks import check_flag, check_integer
from .loops import IS_ANNOUNCED

Job = TypeVar("Job")
Owner = TypeVar("Owner")
Result = TypeVar("Result")

# Elementary steps in one chunk: hundredths of a second, so that Ctrl-C never waits long.
CHUNK_COST = 2_000_000
_QUIET_SECONDS = 3.0
_ELEMENT_COST = 40


def spans(costs: Array) -> list[slice]:
    """Cut a run of items into slices of about `CHUNK_COST` each."""
    if not len(costs):
        return []
    spent = np.cumsum(costs, dtype=np.int64)
    cuts = np.searchsorted(spent, np.arange(CHUNK_COST, spent[-1], CHUNK_COST))
    return [slice(*ends) for ends in pairwise(sorted({0, *cuts.tolist(), len(costs)}))]


def even_spans(count: int, cost: int) -> list[slice]:
    """Cut `count` items that each cost the same."""
    step = max(1, CHUNK_COST // max(cost, 1))
    return [slice(start, min(start + step, count)) for start in range(0, count, step)]


def once(method: Callable[[Owner], Result]) -> Callable[[Owner], Result]:
    """Keep what a method of an unchanging object returns. What takes work is a method, and never a property."""
    key = f"_result_of_{method.__name__}"

    @wraps(method)
    def kept(self: Owner) -> Result:
        results: dict[str, Result] = vars(self)
        return results[key] if key in results else results.setdefault(key, method(self))

    return kept


def _is_watched() -> bool:
    """Whether a bar would be drawn in a terminal or a notebook, and not into a log."""
    in_notebook = type(sys.stderr).__module__.startswith("ipykernel")
    return in_notebook or (hasattr(sys.stderr, "isatty") and sys.stderr.isatty())


class Work:
    """The threads and the progress bar of one call. Make one for each call: its clock starts at once."""

    def __init__(self, n_jobs: int | None = 1, progress: bool | None = False) -> None:
        if n_jobs is None or n_jobs == -1:
            n_jobs = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
        self.threads = check_integer("n_jobs", n_jobs or 0, "None or -1 uses every core")
        if progress is not None:
            check_flag("progress", progress)
        self._is_shown = _is_watched() if progress is None else progress
        delay = np.inf if not self._is_shown else 0.0 if progress else _QUIET_SECONDS
        self._show_from = time.monotonic() + delay

    def quiet(self) -> "Work":
        """Return the same threads with no progress bar."""
        quiet = copy.copy(self)
        quiet._show_from = np.inf
        return quiet

    def map(self, task: Callable[[Job], Result], jobs: Sequence[Job], label: str) -> list[Result]:
        """Apply `task` to each job, keeping their order."""
        return list(self.each(task, jobs, label))

    def each(self, task: Callable[[Job], Result], jobs: Sequence[Job], label: str) -> Iterator[Result]:
        """Do the same, but pass on each result as it comes, so that memory need not hold them all."""
        task = partial(self._run, task)
        if self.threads == 1 or len(jobs) < 2:
            yield from self.watched(map(task, jobs), len(jobs), label)
            return
        # A pool lives for one call only, so a forked child inherits no dead threads.
        pool = ThreadPoolExecutor(self.threads)
        try:
            yield from self.watched(pool.map(task, jobs), len(jobs), label)
        finally:
            pool.shutdown(wait=False, cancel_futures=True)

    def _run(self, task: Callable[[Job], Result], job: Job) -> Result:
        """Run one job. If it has to wait for the compiler, a user who would see a bar is told so."""
        before = IS_ANNOUNCED.set(self._is_shown)
        try:
            return task(job)
        finally:
            IS_ANNOUNCED.reset(before)

    def in_blocks(self, task: Callable[[slice], Array], count: int, dtype: type) -> Array:
        """Fill an array block by block, so that a formula's temporary arrays stay small, and all threads share it."""
        result: Array = np.empty(count, dtype)

        def fill(span: slice) -> None:
            result[span] = task(span)

        self.quiet().map(fill, even_spans(count, _ELEMENT_COST), "")
        return result

    def watched(self, results: Iterator[Result], total: int, label: str, unit: str = "chunk") -> Iterator[Result]:
        """Pass on up to `total` results as they come, with a progress bar once it is due."""
        for done in range(total):
            if time.monotonic() >= self._show_from:
                from tqdm import tqdm

                yield from tqdm(results, desc=label, initial=done, total=total, unit=unit, leave=False)
                return
            yield from islice(results, 1)
