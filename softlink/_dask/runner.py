"""The `Runner` whose tasks make up Dask graphs. `dask.delayed` is too slow at building shuffles."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from typing import Any
from uuid import uuid4

import dask
from dask import threaded
from dask.base import get_scheduler
from dask.delayed import Delayed
from distributed import Client, Future

from .._core.runner import Runner


@dataclass(frozen=True, eq=False)
class _Result:
    """One entry of a graph, and those that it needs. A result that is kept needs none."""

    key: Any
    task: tuple[object, ...] | Future
    needs: list["_Result"] = field(default_factory=list)


class DaskRunner(Runner):
    """Runs tasks on the workers, which also hold the results."""

    is_local = False

    def call(self, task: Callable[..., Any], *arguments: Any) -> Any:
        # Dask would take other arguments apart in search of tasks and keys, so it sees only the results.
        lazy = {at: value for at, value in enumerate(arguments) if _is_lazy(value)}
        fixed = [None if at in lazy else value for at, value in enumerate(arguments)]
        keys = ([item.key for item in value] if isinstance(value, list) else value.key for value in lazy.values())
        needs = [item for value in lazy.values() for item in (value if isinstance(value, list) else [value])]
        name = getattr(task, "__qualname__", "task").strip("_")  # Dask times and shows tasks by their name.
        return _Result(f"softlink_{name}-{uuid4().hex}", (partial(_apply, task, fixed, list(lazy)), *keys), needs)

    def share(self, value: Any) -> Any:
        return self.keep([self._given(value)])[0]

    def keep(self, results: list[Any]) -> list[Any]:
        if (client := _client()) is None:
            return list(map(self._given, self.fetch(results)))
        with settings():
            futures = client.get(_graph(results), [result.key for result in results], sync=False)
        return [_Result(future.key, future) for future in futures]

    def fetch(self, results: list[Any]) -> list[Any]:
        with settings():
            return list(_scheduler()(_graph(results), [result.key for result in results]))

    def adopt(self, values: list[Delayed]) -> list[Any]:
        """Compute and keep some of Dask's own values."""
        with settings():
            if (client := _client()) is None:
                return list(map(self._given, dask.compute(*values)))
            return [_Result(future.key, future) for future in client.compute(values)]

    def hand_over(self, results: list[Any]) -> list[Delayed]:
        """Keep some results as values that Dask can build on."""
        held = self.fetch(results) if _client() is None else [result.task for result in self.keep(results)]
        return [dask.delayed(value, pure=False, traverse=False) for value in held]

    def _given(self, value: Any) -> Any:
        return self.call(partial(_itself, value))


def _scheduler() -> Callable[..., Any]:
    return get_scheduler() or threaded.get  # type: ignore[no-any-return]


def _client() -> Client | None:
    owner = getattr(_scheduler(), "__self__", None)
    return owner if isinstance(owner, Client) else None


def _graph(results: list[_Result]) -> dict[Any, object]:
    graph: dict[Any, object] = {}
    waiting = list(results)
    while waiting:
        if (result := waiting.pop()).key not in graph:
            graph[result.key] = result.task
            waiting += result.needs
    return graph


def _itself(value: Any) -> Any:
    return value


def _is_lazy(value: Any) -> bool:
    return isinstance(value[0] if isinstance(value, list) and value else value, _Result)


def _apply(task: Callable[..., Any], fixed: list[Any], places: list[int], *values: Any) -> Any:
    computed = dict(zip(places, values, strict=True))
    return task(*(computed.get(at, value) for at, value in enumerate(fixed)))


@contextmanager
def settings() -> Iterator[None]:
    """Set Dask up for softlink's own graphs and results."""
    changes = {
        # Facts on each row travel in the task graph on purpose: from there a lost worker's share is redone.
        "distributed.admin.large-graph-warning-threshold": "1TB",
        # Dask would take every object for text, booleans, dates and Decimals included.
        "dataframe.convert-string": False,
    }
    with dask.config.set(changes):
        yield
