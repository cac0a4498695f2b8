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

    is_local = True  # Whether results are the values themselves.

    def __init__(self, work: Work) -> None:
        self.work = work

    def call(self, task: Callable[..., Result], *arguments: object) -> Result:
        """Return the result of a task whose arguments may be earlier results, or lists of them."""
        return task(*arguments)

    def exchange(self, senders: list[list[Result]], receivers: int) -> list[list[Result]]:
        """Shuffle: given results that each list a piece for every receiver, return the pieces of each receiver."""
        return [[self.call(_piece, pieces, at) for pieces in senders] for at in range(receivers)]

    def share(self, value: Result) -> Result:
        """Turn a value that many tasks need into a result, so that it travels only once."""
        return value

    def quiet(self) -> Self:
        """Return a runner like this one that shows no progress."""
        return type(self)(Work(self.work.threads))

    def keep(self, results: list[Result]) -> list[Result]:
        """Hold on to results that are used more than once."""
        return results

    def fetch(self, results: list[Result]) -> list[Result]:
        """Bring results here."""
        return results


def _piece(pieces: list[Result], at: int) -> Result:
    return pieces[at]
