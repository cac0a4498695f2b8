"""The `Runner` whose tasks are `dask.delayed`."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

import dask
from dask.delayed import Delayed

from .._runtime.runner import Runner


class DelayedRunner(Runner):
    """Runs tasks on the workers, which also hold the results."""

    def call(self, task: Callable[..., Any], *arguments: Any) -> Any:
        # Dask would take dataclasses apart in search of tasks, so it sees only the arguments that are tasks.
        lazy = {at: value for at, value in enumerate(arguments) if _is_lazy(value)}
        fixed = [None if at in lazy else value for at, value in enumerate(arguments)]
        name = f"softlink-{getattr(task, '__qualname__', 'task').strip('_')}"
        return dask.delayed(partial(_apply, task, fixed, list(lazy)), name=name, pure=False)(*lazy.values())

    def keep(self, results: list[Any]) -> list[Any]:
        with settings():
            return list(dask.persist(*results))

    def fetch(self, results: list[Any]) -> list[Any]:
        with settings():
            return list(dask.compute(*results))


def _is_lazy(value: Any) -> bool:
    return isinstance(value[0] if isinstance(value, list) and value else value, Delayed)


def _apply(task: Callable[..., Any], fixed: list[Any], places: list[int], *values: Any) -> Any:
    computed = dict(zip(places, values, strict=True))
    return task(*(computed.get(at, value) for at, value in enumerate(fixed)))


@contextmanager
def settings() -> Iterator[None]:
    """Set Dask up for softlink's own graphs and results."""
    changes = {
        # Pairs travel in the task graph on purpose: from there a lost worker's share is redone.
        "distributed.admin.large-graph-warning-threshold": "1TB",
        # Dask would take every object for text, booleans, dates and Decimals included.
        "dataframe.convert-string": False,
    }
    with dask.config.set(changes):
        yield
