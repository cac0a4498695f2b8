"""Where the tasks on a table's partitions run."""

from collections.abc import Callable
from typing import Self, TypeVar

from .work import Work

Result = TypeVar("Result")


class Runner:
    """Runs tasks here and at once.

    On Dask a result is a handle on a value that a worker holds. So pass results on to other tasks,
    and `fetch` them before looking inside.
    """

    def __init__(self, work: Work) -> None:
        self.work = work

    def call(self, task: Callable[..., Result], *arguments: object) -> Result:
        """Return the result of a task whose arguments may be earlier results, or lists of them."""
        return task(*arguments)

    def quiet(self) -> Self:
        """Return a runner like this one that shows no progress."""
        return type(self)(Work(self.work.threads))

    def keep(self, results: list[Result]) -> list[Result]:
        """Hold on to results that are used more than once."""
        return results

    def fetch(self, results: list[Result]) -> list[Result]:
        """Bring results here."""
        return results
