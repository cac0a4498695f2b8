"""Number and look up 64-bit hashes by the million, where a binary search would mostly wait for memory."""

import numpy as np

from .arrays import Array, locate
from .kernel import kernel, prefetch

# Hash tables here have 2 ** n slots. A key starts at the top n bits of its product with this, and takes the next free.
_SPREAD = np.uint64(0x9E3779B97F4A7C15)
_AHEAD = 16


def _table(keys: int) -> tuple[Array, np.uint64]:
    """Return empty slots for so many keys, and the shift that leaves the top bits."""
    bits = max(keys + keys // 2, 1).bit_length()
    return np.full(2**bits, -1, np.int32), np.uint64(64 - bits)


class Finder:
    """Finds hashes among distinct `known` ones."""

    def __init__(self, known: Array) -> None:
        self._known = known
        self._slots, self._shift = _table(len(known))
        _enter(known, self._shift, slots=self._slots)

    def positions(self, wanted: Array) -> Array:
        """Return the position of each wanted hash, or -1."""
        found = np.empty(len(wanted), np.int32)
        _find(self._known, self._slots, self._shift, wanted, found=found)
        return found


@kernel
def _enter(known: Array, shift: np.uint64, slots: Array) -> None:
    for at in range(len(known)):
        prefetch(slots, known[min(at + _AHEAD, len(known) - 1)] * _SPREAD >> shift)
        slot = np.int64(known[at] * _SPREAD >> shift)
        while slots[slot] >= 0:
            slot = (slot + 1) & (len(slots) - 1)
        slots[slot] = at


@kernel
def _find(known: Array, slots: Array, shift: np.uint64, wanted: Array, found: Array) -> None:
    for at in range(len(wanted)):
        if at + 2 * _AHEAD < len(wanted):
            prefetch(slots, wanted[at + 2 * _AHEAD] * _SPREAD >> shift)
            prefetch(known, slots[wanted[at + _AHEAD] * _SPREAD >> shift])
        slot = np.int64(wanted[at] * _SPREAD >> shift)
        while slots[slot] >= 0 and known[slots[slot]] != wanted[at]:
            slot = (slot + 1) & (len(slots) - 1)
        found[at] = slots[slot]


def numbered(keys: Array) -> tuple[Array, Array]:
    """Number 64-bit keys in order of first appearance, and return the distinct ones, as `pandas.factorize` does."""
    (slots, shift), numbers, known = _table(len(keys)), np.empty(len(keys), np.int32), np.empty(len(keys), np.uint64)
    count = _number(keys.view(np.uint64), shift, slots=slots, numbers=numbers, known=known)
    return numbers, known[:count].astype(keys.dtype)


@kernel
def _number(keys: Array, shift: np.uint64, slots: Array, numbers: Array, known: Array) -> int:
    count = 0
    for at in range(len(keys)):
        prefetch(slots, keys[min(at + _AHEAD, len(keys) - 1)] * _SPREAD >> shift)
        slot = np.int64(keys[at] * _SPREAD >> shift)
        while slots[slot] >= 0 and known[slots[slot]] != keys[at]:
            slot = (slot + 1) & (len(slots) - 1)
        if slots[slot] < 0:
            slots[slot], known[count] = count, keys[at]
            count += 1
        numbers[at] = slots[slot]
    return count


def locate_hashes(known: Array, wanted: Array) -> Array:
    """Return the position of each wanted hash in sorted `known`, or -1."""
    is_worth_a_table = len(wanted) > max(len(known) // 8, 1000)
    return Finder(known).positions(wanted) if is_worth_a_table else locate(known, wanted)


def locate_sorted(known: Array, wanted: Array) -> Array:
    """Return the position of each wanted hash in `known`, or -1. Both are sorted."""
    found = np.empty(len(wanted), np.int32)
    _gallop(known, wanted, found=found)
    return found


@kernel
def _gallop(known: Array, wanted: Array, found: Array) -> None:
    """Go on from the last position in steps that double and then halve, which suits few hashes as well as many."""
    below = 0  # So many known hashes are below the wanted one.
    for at in range(len(wanted)):
        step = 1
        while below + step <= len(known) and known[below + step - 1] < wanted[at]:
            below, step = below + step, 2 * step
        while step > 1:
            step //= 2
            below += step * (below + step <= len(known) and known[below + step - 1] < wanted[at])
        found[at] = below if below < len(known) and known[below] == wanted[at] else -1
        below += found[at] >= 0 and (at + 1 == len(wanted) or wanted[at + 1] != wanted[at])
