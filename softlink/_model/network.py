"""The network, written once for any array library. NumPy runs it for users, and JAX differentiates it in training.

1. `summarise_columns` looks at a sample, and says what each field is like in these tables.
2. `encode_pairs` weighs the fields of each pair by those summaries, and pools them into the pair's state.
3. `add_context` lets each pair see the other pairs of its two records, and a summary of the tables.

The first number of a state is the pair's log odds.
"""

import zlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache
from importlib import resources
from typing import Any, BinaryIO, NamedTuple, Protocol, TypeAlias

import numpy as np

from .._core.arrays import Array
from .._core.kernel import kernel, u
from .._core.work import Work, even_spans

Tensor: TypeAlias = Any  # An array of the backend's library.

ROUNDS = 3
HOPELESS = -6  # Once its log odds are lower, a pair is nobody's rival, and keeps them.
FIELD_WIDTH, POOLED_WIDTH, STATE_WIDTH, END_WIDTH, HIDDEN_WIDTH = 64, 32, 32, 24, 48
COLUMN_SUMMARY, SIDE_SUMMARY = 8, 12
_SURVEYED, _MESSAGE = 12, 8
_SURE = 8  # Log odds are bent towards this, so that sums of odds stay in range.
_NO_RIVAL = 0.003  # The odds that a record has a partner that is not among its candidates.
_SAMPLE = 120  # Records.
_RARE = 0.004  # Smaller shares of a table are all the same.
_PSEUDOCOUNT = 2  # Imagined pairs or records, which keep a tiny table from showing too much.


class Backend(Protocol):
    """An array library, and the weights."""

    @property
    def xp(self) -> Any:
        """The library's namespace."""

    def layer(self, name: str, width: int, *inputs: Tensor) -> Tensor:
        """Apply a linear layer to some matrices, side by side."""

    def sum_by(self, values: Tensor, groups: Tensor, size: int) -> Tensor:
        """Sum the rows of a matrix in each of so many groups. With two rows of `groups`, each is in two."""

    def in_blocks(self, task: Callable[[slice], Tensor], like: Tensor) -> Tensor:
        """Return the matrix of which a task gives any run of rows. It may overwrite one that it is `like`."""

    def summary(self, values: Tensor, tables: Tensor) -> Tensor:
        """Pass on a summary. Training blurs it, and hides that of some `tables`."""


class FieldRows(NamedTuple):
    """A row for each field of each of some pairs."""

    features: Tensor
    pairs: Tensor
    columns: Tensor
    emphasis: Tensor  # Scales the field's gate. 0 leaves it out.
    size: int  # The number of pairs.


class Graph(NamedTuple):
    """Records, and the pairs between them. An array with two rows has one for each end of the pairs."""

    ends: Tensor
    is_rival: Tensor  # Whether other pairs see this one.
    sees_rivals: Tensor  # By end. In a lookup, new rows must not see each other.
    rival_likeness: Tensor  # By end.
    least_log_odds: Tensor  # As other pairs see this one. It is high for a known match.
    sides: Tensor  # By record: twice the number of its task, plus 1 in a right table.
    is_counted: Tensor  # By record: whether it has all its pairs here, and describes its table.
    settings: Tensor  # By side: what is known before any pair is seen.
    common_neighbours: Callable[[Tensor], Tensor]  # Sums the products of weights on the paths of two steps.


def summarise_columns(net: Backend, rows: FieldRows, graph: Graph, tasks: Tensor) -> tuple[Tensor, Tensor]:
    """Return a summary of each column, given the task of each, and the first guess at each pair on which it rests.

    A column is seen in the likely links, in the pairs that the other columns speak for, and in all candidates.
    """
    xp = net.xp
    votes = net.layer("vote", 1 + _SURVEYED, _read(net, rows))
    own = votes[:, :1] * rows.emphasis[:, None]
    guess = net.sum_by(own, rows.pairs, rows.size)[:, 0]
    odds = xp.exp(_bent(xp, guess)) * graph.is_rival
    rivals = _sum_by_record(net, graph, odds[:, None])[graph.ends, 0] - odds
    is_counted = _record_weights(net, graph)[graph.ends] * graph.is_rival
    counted = is_counted.sum(axis=0)
    lead = (is_counted * (_bent(xp, guess) - xp.log(xp.maximum(rivals, 0) + _NO_RIVAL))).sum(axis=0) / xp.maximum(
        counted, 1e-9
    )

    guess_, lead, counted = (values[rows.pairs, None] for values in (guess, lead, counted))
    others = guess_ - own
    seen = xp.tanh(votes[:, 1:] + net.layer("survey", _SURVEYED, xp.tanh(others / 4), xp.tanh(lead / 4)))
    views = []
    for weight in (sigmoid(xp, guess_) * sigmoid(xp, lead), sigmoid(xp, others - 1), 1):
        views.append(_mean_by(net, seen, weight * counted * (rows.emphasis[:, None] > 0), rows.columns, len(tasks)))
    column = xp.tanh(net.layer("column", 2 * _SURVEYED, *views))
    is_read = (views[-1][:, -1:] > 0).astype(column.dtype)
    usual = _mean_by(net, column, 8 * is_read, tasks, len(graph.settings) // 2)[tasks, :-1]
    summary = xp.tanh(net.layer("column summary", COLUMN_SUMMARY - 1, column, usual))
    return net.summary(xp.concatenate([summary, views[0][:, -1:]], axis=1), tasks), guess


def encode_pairs(net: Backend, rows: FieldRows, columns: Tensor) -> Tensor:
    """Return the state of each pair by itself, given the summary of each column."""
    xp = net.xp
    weighed = net.layer("weigh", 1 + POOLED_WIDTH, _read(net, rows))
    weighed = weighed + net.layer("weigh by column", 1 + POOLED_WIDTH, columns).take(rows.columns, axis=0)
    gates = sigmoid(xp, weighed[:, :1]) * rows.emphasis[:, None]
    gated = xp.concatenate([gates, gates * xp.maximum(weighed[:, 1:], 0)], axis=1)
    sums = net.sum_by(gated, rows.pairs, rows.size)
    pooled = sums[:, 1:] / (sums[:, :1] + 0.02), xp.log1p(sums)
    return net.layer("state", STATE_WIDTH, xp.maximum(net.layer("pool", HIDDEN_WIDTH, *pooled), 0))


def add_context(net: Backend, states: Tensor, graph: Graph, turn: int, sides: Tensor | None) -> tuple[Tensor, Tensor]:
    """Run one round. Return the new states, and the summary of each side, which is made here unless it is given."""
    xp, name = net.xp, f"round {turn}"

    def seen_log_odds(at: slice) -> Tensor:
        return _bent(xp, xp.maximum(states[at, :1], graph.least_log_odds[at, None]))

    def tell(at: slice) -> Tensor:
        log_odds, is_rival = seen_log_odds(at), graph.is_rival[at, None]
        odds, chance = xp.exp(log_odds) * is_rival, sigmoid(xp, log_odds) * is_rival
        message = odds * xp.tanh(states[at, 1 : 1 + _MESSAGE])
        return xp.concatenate([odds, chance, chance * chance * chance, message], axis=1)

    told = net.in_blocks(tell, xp.empty((len(states), 3 + _MESSAGE), states.dtype))
    chance = told[:, 1:2]
    totals, shared = _sum_by_record(net, graph, told), graph.common_neighbours(chance[:, 0])[:, None]
    if sides is None:
        sides = _summarise_sides(net, name, graph, totals, shared * chance)
    of_side = net.layer(f"{name} side", END_WIDTH, sides, graph.settings)

    def update(at: slice) -> Tensor:
        by_ends, neighbours, log_odds = 0, 0, seen_log_odds(at)
        for end, records in enumerate(graph.ends[:, at]):
            total, sees = xp.take(totals, records, axis=0), graph.sees_rivals[end, at, None]
            rivals = _described(xp, total - told[at])
            lead = xp.tanh(log_odds / 4 - rivals[:, :1])
            seen = (sees * values for values in (rivals, lead, graph.rival_likeness[end, at, None], xp.ones_like(lead)))
            by_ends = by_ends + xp.maximum(
                net.layer(f"{name} end", END_WIDTH, *seen) + of_side.take(graph.sides[records], axis=0), 0
            )
            neighbours = neighbours + xp.maximum(total[:, 1:2] - chance[at], 0)
        in_common = xp.log1p(shared[at]), 2 * shared[at] / (neighbours + 0.3)
        hidden = xp.maximum(net.layer(f"{name} hidden", HIDDEN_WIDTH, states[at], by_ends, *in_common), 0)
        return states[at] + net.layer(f"{name} change", STATE_WIDTH, hidden)

    return net.in_blocks(update, states), sides


def sigmoid(xp: Any, log_odds: Tensor) -> Tensor:
    """Turn log odds into probabilities."""
    return 0.5 + 0.5 * xp.tanh(log_odds / 2)


def _read(net: Backend, rows: FieldRows) -> Tensor:
    return net.xp.maximum(net.layer("read", FIELD_WIDTH, rows.features), 0)


def _summarise_sides(net: Backend, name: str, graph: Graph, totals: Tensor, closed: Tensor) -> Tensor:
    """Pool the records of each side, given the totals of their pairs, and how far each pair closes triangles."""
    xp = net.xp
    closing = _sum_by_record(net, graph, closed)

    def describe(at: slice) -> Tensor:
        """Return for each record what all records are asked, and then what the linked ones are."""
        transitivity, counts = closing[at] / (totals[at, 1:2] ** 2 + 0.3), totals[at, 1:3]
        hidden = xp.maximum(net.layer(f"{name} record", END_WIDTH, _described(xp, totals[at]), transitivity), 0)
        learned = xp.split(sigmoid(xp, 2 * net.layer(f"{name} summary", SIDE_SUMMARY - 6, hidden)), 2, axis=1)
        has_partner, has_second = xp.clip(counts, 0, 1), xp.clip(counts - 1, 0, 1)
        return xp.concatenate([has_partner, learned[0], has_second, learned[1]], axis=1)

    asked = xp.split(net.in_blocks(describe, xp.empty((len(totals), SIDE_SUMMARY - 2), totals.dtype)), 2, axis=1)
    sides, is_counted = len(graph.settings), _record_weights(net, graph)[:, None]
    of_all = _mean_by(net, asked[0], is_counted, graph.sides, sides)
    of_linked = _mean_by(net, asked[1], is_counted * totals[:, :1] / (totals[:, :1] + 2), graph.sides, sides)
    # On a logarithmic scale, one duplicate in a hundred rows is far from five.
    return net.summary(xp.log(xp.concatenate([of_all, of_linked], axis=1) + _RARE) / 3 + 0.5, xp.arange(sides) // 2)


def _record_weights(net: Backend, graph: Graph) -> Tensor:
    """Weigh the counted records so that no side counts for more than a sample, which is all that training sees."""
    records = net.sum_by(graph.is_counted[:, None], graph.sides, len(graph.settings))[:, 0]
    return graph.is_counted * (_SAMPLE / net.xp.maximum(records, _SAMPLE))[graph.sides]


def _described(xp: Any, totals: Tensor) -> Tensor:
    """Turn sums over some pairs into their log odds, how many are likely and how many sure, and their mean message."""
    odds, counts = xp.maximum(totals[:, :1], 0), xp.maximum(totals[:, 1:3], 0)
    return xp.concatenate([xp.log(odds + _NO_RIVAL) / 4, xp.log1p(counts), totals[:, 3:] / (odds + 0.05)], axis=1)


def _sum_by_record(net: Backend, graph: Graph, values: Tensor) -> Tensor:
    return net.sum_by(values, graph.ends, len(graph.sides))


def _mean_by(net: Backend, values: Tensor, weights: Tensor, groups: Tensor, size: int) -> Tensor:
    """Return the weighted mean of each group's rows, and in a last column, from 0 to 1, how many it rests on."""
    sums = net.sum_by(net.xp.concatenate([values * weights, weights], axis=1), groups, size)
    count = sums[:, -1:]
    return net.xp.concatenate([sums[:, :-1] / (count + _PSEUDOCOUNT), count / (count + 10 * _PSEUDOCOUNT)], axis=1)


def _bent(xp: Any, log_odds: Tensor) -> Tensor:
    return _SURE * xp.tanh(log_odds / _SURE)


# Run the network on NumPy, with the weights that training wrote.

# For each layer, a row for each input, and a last one of biases.
Weights: TypeAlias = Mapping[str, Array]

# Weights and inputs are whole numbers of these steps. A layer's sums are then exact in 32 bits, so its result does not
# depend on the order in which BLAS adds them, which changes with the threads and the size of a batch.
WEIGHT_STEP, _INPUT_STEP = 2.0**-9, 2.0**-8
_PAIR_COST = 250  # Blocks then fit the processor's cache, yet are long enough for threads to share Python's lock.
_SMALL_PRODUCT = 2**18  # OpenBLAS starts no threads for so few multiplications.


@dataclass(frozen=True)
class NumpyBackend:
    """The network's `Backend` for users."""

    weights: Weights
    work: Work
    xp = np

    def layer(self, name: str, width: int, *inputs: Array) -> Array:
        steps = np.multiply(
            inputs[0] if len(inputs) == 1 else np.concatenate(inputs, axis=1), 1 / _INPUT_STEP, dtype=np.float32
        )
        outputs = _product(np.rint(steps, out=steps), self.weights[name][:-1] * _INPUT_STEP)
        outputs += self.weights[name][-1]
        return outputs

    def sum_by(self, values: Array, groups: Array, size: int) -> Array:
        sums = np.zeros((size, values.shape[1]))
        for own in np.atleast_2d(groups):
            _add_rows(values.astype(np.float32, copy=False), own.astype(np.int32, copy=False), sums=sums)
        return sums.astype(np.float32)

    def in_blocks(self, task: Callable[[slice], Array], like: Array) -> Array:
        def overwrite(span: slice) -> None:
            like[span] = task(span)

        self.work.map(overwrite, even_spans(len(like), _PAIR_COST), "weighing")
        return like

    def summary(self, values: Array, tables: Array) -> Array:
        return values


def _product(rows: Array, matrix: Array) -> Array:
    """Multiply a stack of small blocks, since threads that BLAS starts would compete with the call's own."""
    (inputs, outputs), size = matrix.shape, _SMALL_PRODUCT // matrix.size
    product, whole = np.empty((len(rows), outputs), np.float32), len(rows) // size * size
    np.matmul(rows[:whole].reshape(-1, size, inputs), matrix, out=product[:whole].reshape(-1, size, outputs))
    np.matmul(rows[whole:], matrix, out=product[whole:])
    return product


@kernel
def _add_rows(values: Array, groups: Array, sums: Array) -> None:
    for row in range(len(values)):
        group = u(groups[row])
        for at in range(values.shape[1]):
            sums[group, at] += values[row, at]


def read_weights(file: BinaryIO) -> Weights:
    """Read a file of plain arrays. No code in it can run."""
    with np.load(file, allow_pickle=False) as arrays:
        return {name: arrays[name] * np.float32(WEIGHT_STEP) for name in arrays}


def checksum(weights: Weights) -> int:
    """Return a number by which a saved model knows its weights."""
    return zlib.crc32(b"".join(weights[name].astype("<f4").tobytes() for name in sorted(weights)))


@cache
def shipped_weights() -> Weights:
    """Return the weights that `python -m training` wrote."""
    with resources.files(__package__).joinpath("weights.npz").open("rb") as file:
        return read_weights(file)  # type: ignore[arg-type]
