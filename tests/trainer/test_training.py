"""Training runs on generated tables, and the trainer's network is the one that users run."""

import io
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from rapidfuzz import fuzz
from samples import messy

pytest.importorskip("threadpoolctl", reason="needs the training extra")

from softlink._model import logistic, logit
from softlink._model.network import HOPELESS, read_weights, shipped_weights
from softlink._model.rules import within_bounds
from training import batches, copies, corpus, examples, generate
from training.focus import FOCUSES
from training.tasks import Task

WEIGHTS = Path(__file__).parents[2] / "softlink" / "_model" / "weights.npz"


def generated(seeds, things=12):
    return filter(None, (generate.generate(seed, things, [], []) for seed in seeds))


def test_a_seed_gives_the_same_task_in_every_process():
    code = "from training.generate import generate; print([generate(n, 9, [], []).left.to_csv() for n in range(5)])"
    runs = (subprocess.check_output([sys.executable, "-c", code], cwd=WEIGHTS.parents[2]) for _ in range(2))
    assert next(runs) == next(runs)


def test_every_focus_is_generated():
    late = filter(None, (generate.generate(seed, 3, [], [], is_late=True) for seed in range(300)))
    assert {task.name for task in [*generated(range(900), 3), *late]} == {
        f"generated/{name}" for name in [*FOCUSES, "any"]
    }


def test_a_noisy_copy_is_nearest_to_its_own_thing():
    def text(name):
        return copies.sorted_words({"name": name})

    tasks = [task for task in generated(range(400)) if task.right is not None and len(task.on) == 1]
    checked = 0
    for task in (task for task in tasks if len(set(task.truth[0])) == task.truth.shape[1]):
        for i, j in task.truth.T:
            scores = [fuzz.ratio(text(task.left.iloc[i, 0]), text(other)) for other in task.right.iloc[:, 0]]
            # Another thing's alias may be nearer than the thing itself is, so only tables without aliases count.
            if "aliases" not in task.name and task.name != "generated/any":
                checked += 1
                assert scores[j] == max(scores)
    assert checked > 200


@pytest.fixture
def learning():
    pytest.importorskip("jax", reason="needs the training extra")
    from training import learning

    return learning


@pytest.mark.parametrize("one_table", [False, True])
def test_numpy_gives_the_trainers_numbers(learning, one_table):
    left, right, truth = messy(40)
    task = Task("sample", left, right, np.array(truth).T)
    task = examples.as_one_table(task) if one_table else task
    [example] = examples.examples_of(task, "whole", 0, np.random.default_rng(0), may_change_mode=False)
    stages = np.array(learning.log_odds(dict(shipped_weights()), batches.packed([example])))[: len(example.truth), 2:]
    own, before_rounds = stages[:, 0], stages[:, :-1]
    rounds = np.cumprod(before_rounds > HOPELESS, axis=1).sum(axis=1)
    linkage, trainers = task.linkage(), stages[np.arange(len(stages)), rounds]
    in_the_end, by_itself = logistic(trainers.astype(float)), logistic(np.array(own, float))
    bounded = within_bounds(in_the_end, by_itself, linkage.evidence.likeness, linkage.one_table)
    users = logit(linkage.prediction.unruled)
    assert np.ptp(users) > 5
    # Users' inputs are rounded to 1/256 at each layer, so a pair that is all but hopeless may fall either way.
    is_clear = (np.abs(before_rounds - HOPELESS) > 0.2).all(axis=1)
    assert users[is_clear] == pytest.approx(logit(bounded)[is_clear], abs=0.2)


@pytest.mark.filterwarnings("ignore:softlink is unsure")  # As it should be, after so few steps.
def test_a_few_steps_make_weights_that_users_can_run(learning):
    taught = corpus.generated_examples("tiny", [], [], range(80))
    np.savez(file := io.BytesIO(), **learning.fine_tune(learning.train(taught, steps=60), taught, steps=5))
    weights = read_weights(io.BytesIO(file.getvalue()))
    assert {name: one.shape for name, one in weights.items()} == {
        name: one.shape for name, one in shipped_weights().items()
    }
    left, right, truth = messy(60)
    linkage = Task("sample", left, right, np.array(truth).T).linkage(weights)
    is_true = (linkage.evidence.i == linkage.evidence.j) & (linkage.evidence.i < len(truth))
    assert linkage.prediction.unruled[is_true].mean() > linkage.prediction.unruled[~is_true].mean() + 0.3


def test_the_weights_are_small():
    assert WEIGHTS.stat().st_size < 500_000
