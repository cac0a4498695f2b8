"""Fit the network's weights with JAX."""

import time

import jax
import jax.numpy as jnp
import numpy as np
import optax

from softlink._model import network
from softlink._model.forward import FAINT, NO_BOUND
from softlink._model.network import WEIGHT_STEP

from .batches import PAIRS, STEPS, TASKS, batches

_LEARNING_RATE, _FINE_TUNING_RATE, _WEIGHT_DECAY = 0.006, 0.0007, 0.05
_FINE_TUNINGS = 3
_SUMMARY_NOISE, _FEATURE_NOISE = 0.08, 0.04
_F1_WEIGHT, _EARLY_WEIGHT = 1.7, 0.15
_F1_CUTOFF, _F1_STEEPNESS = 0.4, 1.5  # Where the smooth F1 turns from no link to link, and how fast.
_F1_FLOOR = 0.05
_LOSS_FLOOR, _LINEAR_WEIGHT = 0.4, 0.3
_FEWEST_TRUE, _LEAST_TRUE_SHARE = 3, 0.015
_SUREST = 0.0005, 0.997  # No label is taken to be surer.


class JaxBackend:
    """The network's `Backend` for training. A layer that has no weights yet gets random ones."""

    xp = jnp

    def __init__(self, weights, has_summaries, key=None):
        self.weights, self._has_summaries, self._key = weights, has_summaries, key

    def layer(self, name, width, *inputs):
        inputs = jnp.concatenate(inputs, axis=1)
        if name not in self.weights:
            spread = (0.2 if name.endswith("change") else 1) / np.sqrt(inputs.shape[1])
            drawn = spread * jax.random.normal(self._next_key(), (inputs.shape[1] + 1, width))
            self.weights[name] = drawn.at[-1].set(0)
        return inputs @ self.weights[name][:-1] + self.weights[name][-1]

    def sum_by(self, values, groups, size):
        return sum(jax.ops.segment_sum(values, own, size, mode="promise_in_bounds") for own in jnp.atleast_2d(groups))

    def in_blocks(self, task, like):
        return task(slice(None))

    def summary(self, values, tasks):
        is_of_sides = values.shape[1] == network.SIDE_SUMMARY
        return (values + self.noise(_SUMMARY_NOISE, values.shape)) * self._has_summaries[int(is_of_sides), tasks, None]

    def noise(self, spread, shape):
        return 0 if self._key is None else spread * jax.random.normal(self._next_key(), shape)

    def _next_key(self):
        self._key, key = jax.random.split(self._key)
        return key


def log_odds(weights, batch, key=None):
    """Return the log odds of each pair at each stage: the first guess, by some fields, by all, and after each round."""
    net = JaxBackend(weights, batch.has_summaries, key)

    def common_neighbours(chances):
        pair, first, second = batch.triangles
        chances = jax.lax.stop_gradient(jnp.where(chances > FAINT, chances, 0).at[-1].set(0))
        return net.sum_by(chances[first] * chances[second], pair, PAIRS)

    # Each column gets its own small shifts, so that the network cannot know a task by its exact figures.
    shifts = jnp.zeros((len(batch.task_of_column), 1)) + net.noise(
        _FEATURE_NOISE, (len(batch.task_of_column), batch.features.shape[1])
    )
    features = batch.features.astype(np.float32) + shifts[batch.columns]
    rows = network.FieldRows(features, batch.pairs, batch.columns, batch.emphasis, PAIRS)
    by_pair = batch.ends, jnp.ones(PAIRS), batch.sees_rivals, batch.rival_likeness, jnp.full(PAIRS, NO_BOUND)
    graph = network.Graph(*by_pair, batch.sides, batch.is_counted, batch.settings, common_neighbours)
    columns, guess = network.summarise_columns(net, rows, graph, batch.task_of_column)
    states = network.encode_pairs(net, rows, columns)
    by_some_fields = network.encode_pairs(net, rows._replace(emphasis=batch.some_emphasis), columns)
    stages = [guess, by_some_fields[:, 0], states[:, 0]]
    for turn in range(network.ROUNDS):
        graph = graph._replace(is_rival=graph.is_rival * (states[:, 0] > network.HOPELESS))
        states, _ = network.add_context(net, states, graph, turn, None)
        stages.append(states[:, 0])
    return jnp.stack(stages, axis=1)


def loss(weights, batch, key):
    """Return the log loss, plus the shortfall of a smooth F1. Each task counts the same, whatever its size."""

    def by_task(values):
        return jax.ops.segment_sum(values * batch.weights[:, None], batch.task_of_pair, TASKS)

    stages, truth = log_odds(weights, batch, key), batch.truth[:, None]
    true, pairs = by_task(truth), by_task(jnp.ones_like(truth))
    log_loss = by_task(optax.sigmoid_binary_cross_entropy(stages, jnp.clip(truth, *_SUREST)))
    log_loss /= jnp.maximum(jnp.maximum(true, _LEAST_TRUE_SHARE * pairs), _FEWEST_TRUE)
    # An easy task must still be learned well, and one that nothing can settle must not drown the others.
    log_loss = jnp.log(_LOSS_FLOOR + log_loss) + _LINEAR_WEIGHT * log_loss
    linked = jax.nn.sigmoid(_F1_STEEPNESS * (stages[:, -1:] - np.log(_F1_CUTOFF / (1 - _F1_CUTOFF))))
    f1 = (2 * by_task(linked * truth) + 1) / (by_task(linked) + true + 1)
    # By its logarithm, a poor F1 has more to gain than a good one.
    each = log_loss[:, -1] + _EARLY_WEIGHT * log_loss[:, :-1].sum(axis=1) - _F1_WEIGHT * jnp.log(_F1_FLOOR + f1[:, 0])
    return batch.task_weights @ each / batch.task_weights.sum()


def first_weights(batch, seed):
    def drawn(batch, key):
        weights = {}
        log_odds(weights, batch, key)
        return weights

    return jax.jit(drawn)(batch, jax.random.key(seed))


def train(examples, steps, seed=0):
    """Return the weights after so many steps, each a whole number of `WEIGHT_STEP`."""
    stream = batches(examples, np.random.default_rng(seed))
    rate = _LEARNING_RATE * (STEPS / steps) ** 0.25  # A short run needs longer steps.
    return _descend(first_weights(next(stream), seed), stream, steps, rate, seed)


def fine_tune(trained, examples, steps, seed=0):
    """Return the mean of several runs of so many further, smaller steps from the `trained` weights.

    Each run has its own chance errors, and the mean has fewer (Wortsman and others, 2022).
    """
    weights = {name: jnp.asarray(values * WEIGHT_STEP, np.float32) for name, values in trained.items()}
    stream = batches(examples, np.random.default_rng([seed, 1]))
    runs = [_descend(weights, stream, steps, _FINE_TUNING_RATE, seed + run) for run in range(_FINE_TUNINGS)]
    return {name: np.rint(np.mean([run[name] for run in runs], axis=0)).astype(np.int16) for name in trained}


def _descend(weights, stream, steps, rate, seed):
    warm = steps // 30 + 1
    rise, fall = optax.linear_schedule(0, rate, warm), optax.linear_schedule(rate, 0, steps - warm)
    # Muon gets further than Adam does in a quarter of the steps.
    muon = optax.contrib.muon(
        optax.join_schedules([rise, fall], [warm]), weight_decay=_WEIGHT_DECAY, consistent_rms=0.2
    )
    optimiser = optax.chain(optax.clip_by_global_norm(1), muon)

    @jax.jit
    def step(weights, state, batch, turn):
        value, gradient = jax.value_and_grad(loss)(weights, batch, jax.random.fold_in(jax.random.key(seed), turn))
        changes, state = optimiser.update(gradient, state, weights)
        return optax.apply_updates(weights, changes), state, value

    state, losses, started = optimiser.init(weights), [], time.monotonic()
    for turn in range(1, steps + 1):
        weights, state, value = step(weights, state, next(stream), turn)
        losses.append(float(value))
        if turn % max(steps // 5, 1) == 0:
            print(
                f"Step {turn:,} of {steps:,}: loss {np.mean(losses):.4f}, {time.monotonic() - started:.0f} s",
                flush=True,
            )
            losses.clear()
    return {name: np.rint(np.asarray(values) / WEIGHT_STEP).astype(np.int16) for name, values in weights.items()}
