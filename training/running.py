"""Train several networks at once, each in a process of its own."""

import ctypes
import os
from pathlib import Path

import numpy as np

from . import tasks
from .batches import STEPS
from .corpus import corpus

SEED = 1
_FINE_TUNING_SHARE = 0.12  # Of the steps, added after them.
# JAX reads these when it is imported. They make a step a tenth faster on the processors that were tried.
_XLA_FLAGS = "--xla_cpu_prefer_vector_width=512 --xla_cpu_experimental_ynn_fusion_type="
_MALLOPT = {-1: 2**31 - 1, -4: 0, -8: 1}  # M_TRIM_THRESHOLD, M_MMAP_MAX and M_ARENA_MAX.


def arguments(description):
    parser = tasks.arguments(description)
    parser.add_argument(
        "--cache", type=Path, help="a folder that keeps the examples, and the weights before fine-tuning"
    )
    parser.add_argument("--steps", type=int, default=STEPS)
    parser.add_argument("--seed", type=int, default=SEED)
    return parser


def write_weights(left_out, options):
    """Train a network for each path in `left_out`, without the families that it lists, and write its weights there."""
    (early, late), cores = corpus(options.data, options.cache), sorted(os.sched_getaffinity(0))

    def train_one(job):
        turn, (path, families) = job
        _prepare_process(cores[turn % len(cores)])
        from .learning import fine_tune, train  # JAX does not survive a fork, so only the child imports it.

        def allowed(examples):
            return [one for one in examples if one.family not in families]

        first = options.cache and options.cache / f"{path.stem}-{options.steps}-{options.seed}.npz"
        weights = (
            dict(np.load(first)) if first and first.exists() else train(allowed(early), options.steps, options.seed)
        )
        if first:
            np.savez(first, **weights)
        weights = fine_tune(weights, allowed(early + late), round(_FINE_TUNING_SHARE * options.steps), options.seed)
        np.savez_compressed(path, **weights)

    tasks.in_parallel(train_one, enumerate(left_out.items()))


def _prepare_process(core):
    """Keep to one core, so that sums come in one order, and reuse freed memory, which halves the time of a step."""
    os.sched_setaffinity(0, {core})
    os.environ["XLA_FLAGS"] = _XLA_FLAGS
    for option, value in _MALLOPT.items():
        ctypes.CDLL(None).mallopt(option, value)
