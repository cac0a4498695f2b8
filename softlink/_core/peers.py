"""One function, run on every shard of some data, that now and then needs to know what the other shards hold.

It asks its `Peers`. A pandas table is one shard, which has every answer at once. A Dask task cannot wait for
another, so there a question ends the task. Once all shards have asked, further tasks work out the answers, and the
function starts again and gets one question further. Every task thus stays a plain function of its arguments, which
Dask can redo when a worker dies. In return, all shards must ask the same questions in the same order, and must
not write into an answer.
"""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple, TypeAlias, TypeVar, cast

import numpy as np
import pandas as pd

from .arrays import Array, owners, places_by, ranges, run_heads
from .runner import Runner
from .work import Work

Value = TypeVar("Value")
Result = TypeVar("Result")
# Makes one row of those in each group. The groups are sorted, and numbered from 0 with no gaps.
Pool: TypeAlias = Callable[[Array, Array], Array]
# Turns the questions of all shards into their answers. Both are results of the runner.
Service: TypeAlias = Callable[[Runner, list[Any]], list[Any]]


class Peers:
    """The other shards, of which this class knows none. Keys are whole numbers from 0."""

    def summed_up(self, value: Value, summary: Callable[[list[Value]], Result]) -> Result:
        """Return the summary of every shard's value, in the order of the shards."""
        return summary([value])

    def totals(self, keys: Array, values: Array) -> Array:
        """Return for each value the sum of all those with its key. Wide keys are 64-bit, and narrow ones less."""
        groups = pd.factorize(keys)[0] if keys.dtype == np.int64 else keys
        return np.asarray(np.bincount(groups, values)[groups])

    def regrouped(self, keys: Array, *columns: Array) -> Sequence[Array]:
        """Trade entries with the other shards, so that all those with one key are in one shard."""
        return keys, *columns

    def once(self, step: Callable[..., Result], *arguments: object) -> Result:
        """Return the result of a step that asks many questions. It then takes the place of all their answers."""
        return step(*arguments)


ALONE = Peers()


class _Progress(NamedTuple):
    """How far one run of the function came."""

    need: tuple[str, int] | None  # The service, and the place of its answer. None once the function has returned.
    value: object  # Its question, or its result.


class _Done(NamedTuple):
    """The result of a step that runs once, within `depth` others."""

    depth: int
    result: object


class _Asked(BaseException):
    """Ends a run of the function. It is no error, so no `except Exception` may catch it."""


class RemotePeers(Peers):
    """The shards on other workers, and the answers that they have given so far."""

    def __init__(self, answers: list[Any], shards: int) -> None:
        self._is_only_shard = shards == 1
        self._answers, self._asked, self._depth = answers, 0, 0

    def ask(self, service: str, question: Callable[[], object]) -> Any:
        """Return the answer from a service of `in_step`. The question is put together only if it is new."""
        if self._is_only_shard and service in _SERVICES:
            return _SERVICES[service](Runner(Work()), [question()])[0]
        if self._asked == len(self._answers):
            raise _Asked(_Progress((service, self._asked), question()))
        self._asked += 1
        return self._answers[self._asked - 1]

    def once(self, step: Callable[..., Result], *arguments: object) -> Result:
        if self._is_only_shard:
            return step(*arguments)
        start, depth = self._asked, self._depth
        if start < len(self._answers) and isinstance(done := self._answers[start], _Done) and done.depth == depth:
            self._asked += 1
            return cast(Result, done.result)
        self._depth += 1
        raise _Asked(_Progress(("remember", start), _Done(depth, step(*arguments))))

    def summed_up(self, value: Value, summary: Callable[[list[Value]], Result]) -> Result:
        result: Result = self.ask("sum up", lambda: (value, summary))
        return result

    def pooled(self, keys: Array, rows: Callable[[], Array], pool: Pool) -> Array:
        """Return for each row the pool of all those with its key."""
        return np.asarray(self.ask("look up", lambda: Lookup(keys, keys, rows(), pool)).rows)

    def totals(self, keys: Array, values: Array) -> Array:
        return self.pooled(keys, lambda: values, np.bincount)

    def regrouped(self, keys: Array, *columns: Array) -> Sequence[Array]:
        return list(self.ask("regroup", lambda: (keys, *columns)))

    def found(self, wanted: Array, keys: Array, rows: Array) -> "Found":
        """Offer some rows by their keys, and return the rows of all shards that have the `wanted` ones."""
        found: Found = self.ask("look up", lambda: Lookup(wanted, keys, rows))
        return found


def in_step(
    runner: Runner, task: Callable[..., Result], shards: list[tuple[object, ...]], services: Mapping[str, Service]
) -> list[Result]:
    """Return the result of `task(peers, *arguments)` for the arguments of each shard."""
    services = {**_SERVICES, **services}
    answers: list[list[Any]] = [[] for _ in shards]
    while True:
        runs = zip(answers, shards, strict=True)
        progress = runner.keep(
            [runner.call(_advance, task, known, len(shards), *arguments) for known, arguments in runs]
        )
        [need] = set(runner.fetch([runner.call(getattr, shard, "need") for shard in progress]))
        values = [runner.call(getattr, shard, "value") for shard in progress]
        if need is None:
            return runner.keep(values)
        service, place = need
        news = runner.keep(services[service](runner, values))
        answers = [[*known[:place], answer] for known, answer in zip(answers, news, strict=True)]


def _advance(task: Callable[..., object], answers: list[Any], shards: int, *arguments: object) -> _Progress:
    try:
        return _Progress(None, task(RemotePeers(answers, shards), *arguments))
    except _Asked as question:
        return cast(_Progress, question.args[0])


def _remember(runner: Runner, results: list[Any]) -> list[Any]:
    return results


def _sum_up(runner: Runner, questions: list[Any]) -> list[Any]:
    return [runner.call(_summary, questions)] * len(questions)


def _summary(questions: list[tuple[Value, Callable[[list[Value]], Result]]]) -> Result:
    return questions[0][1]([value for value, _ in questions])


def _regroup(runner: Runner, questions: list[Any]) -> list[Any]:
    count = len(questions)
    received = runner.exchange([runner.call(_by_keeper, columns, count) for columns in questions], count)
    return [runner.call(stacked, pieces) for pieces in received]


def _by_keeper(columns: Sequence[Array], count: int) -> list[list[Array]]:
    """Deal out entries by their keys, which are the first column."""
    keys = columns[0].astype(np.int64)
    return [[column[at] for column in columns] for at in places_by((keys ^ keys >> 32) % count, count)]


def stacked(pieces: Sequence[Sequence[Array]]) -> list[Array]:
    """Join the columns of some pieces, one piece after another."""
    return [np.concatenate(column) for column in zip(*pieces, strict=True)]


class Lookup(NamedTuple):
    """The keys that one shard wants, and the rows that it has for some keys."""

    wanted: Array
    keys: Array
    rows: Array
    pool: Pool | None = None


class Found(NamedTuple):
    """The rows that a shard wanted, each with the place of its key among the wanted ones, which rises."""

    places: Array
    rows: Array


class _Letter(NamedTuple):
    """The part of a `Lookup` that goes to the keeper of its keys."""

    places: Array
    lookup: Lookup


def look_up(runner: Runner, lookups: list[Lookup]) -> list[Found]:
    """Shuffle the rows and wishes to the keeper of each key, and the wanted rows back."""
    count = len(lookups)
    letters = runner.exchange([runner.call(_letters, lookup, count) for lookup in lookups], count)
    replies = runner.exchange([runner.call(_replies, received) for received in letters], count)
    return [runner.call(_in_order, received) for received in replies]


def _letters(lookup: Lookup, count: int) -> list[_Letter]:
    wishes = _by_keeper((lookup.wanted, np.arange(len(lookup.wanted), dtype=np.int32)), count)
    both = zip(wishes, _by_keeper((lookup.keys, lookup.rows), count), strict=True)
    return [_Letter(places, Lookup(wanted, keys, rows, lookup.pool)) for (wanted, places), (keys, rows) in both]


def _replies(letters: list[_Letter]) -> list[Found]:
    keys, rows = stacked([(lookup.keys, lookup.rows) for _, lookup in letters])
    order = np.argsort(keys, kind="stable")
    keys, rows = keys[order], rows[order]
    if (pool := letters[0].lookup.pool) is not None:
        heads = run_heads(keys)
        keys, rows = keys[heads], pool(np.cumsum(heads) - 1, rows)
    return list(map(partial(_reply, keys, rows), letters))


def _reply(keys: Array, rows: Array, letter: _Letter) -> Found:
    firsts, stops = (np.searchsorted(keys, letter.lookup.wanted, side) for side in ("left", "right"))
    return Found(letter.places[owners(stops - firsts)], rows[ranges(firsts, stops - firsts)])


def _in_order(replies: list[Found]) -> Found:
    places, rows = stacked(replies)
    order = np.argsort(places, kind="stable")
    return Found(places[order], rows[order])


_SERVICES: dict[str, Service] = {"sum up": _sum_up, "look up": look_up, "regroup": _regroup, "remember": _remember}
