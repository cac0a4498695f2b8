"""Run the network on NumPy, with the weights that training wrote."""

import zlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache
from importlib import resources
from typing import BinaryIO, TypeAlias

import numpy as np

from .._core.arrays import Array
from .._core.kernel import kernel, u
from .._core.work import Work, even_spans

# For each layer, a row for each input, and a last one of biases.
Weights: TypeAlias = Mapping[str, Array]

# Weights and inputs are whole numbers of these steps. A layer's sums are then exact in 32 bits, so its result does not
# depend on the order in which BLAS adds them, which changes with the threads and the size of a batch.
WEIGHT_STEP, _INPUT_STEP = 2.0**-9, 2.0**-8
_PAIR_COST = 1000  # Blocks of states then fit the processor's cache.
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
        _add_rows(values.astype(np.float32, copy=False), groups.astype(np.int32, copy=False), sums=sums)
        return sums.astype(np.float32)

    def updated(self, states: Array, update: Callable[[slice], Array]) -> Array:
        """Overwrite the states, which in large tables take much of the memory."""

        def overwrite(span: slice) -> None:
            states[span] = update(span)

        self.work.map(overwrite, even_spans(len(states), _PAIR_COST), "weighing")
        return states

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
