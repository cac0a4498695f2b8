"""The candidates of every scenario, with what is seen in each and the truth about it.

What partners differ in is learned for each table without labels, under the shipped coefficients, and then kept.
Trying other coefficients takes only arithmetic.
"""

import pickle
import warnings
from collections import Counter
from dataclasses import dataclass, replace

import numpy as np
import tasks
from scenarios import scenarios
from scipy.sparse import coo_array

from softlink._api import driver
from softlink._cluster import LinkLimits, Links, ScoredPairs
from softlink._cluster.clusters import entities
from softlink._compare import Evidence
from softlink._core.pairs import NO_LABELS
from softlink._core.work import Work
from softlink._model import Labels
from softlink._model.aliases import find_leaders
from softlink._model.learning import learn_parameters
from softlink._model.match_weight import read, weigh
from softlink._model.parameters import MatchParameters
from softlink._model.terms import PAIR_TERMS, WEIGHT, shipped

_FACTS = [*PAIR_TERMS, "rarity", "siblings", "namesakes", "equal"]
_GROUP_WEIGHT = 2  # A group of tasks counts as this many.


@dataclass(eq=False, repr=False)
class Example:
    """One scenario of one task."""

    task: str
    family: str
    scenario: str
    weight: float
    evidence: Evidence  # Without its records.
    parameters: MatchParameters
    facts: dict
    name_facts: dict | None  # The same by the name alone, if some links keep little else.
    leaders: tuple
    truth: np.ndarray  # For each pair of records, the share of its pairs of rows that are true.
    answers: np.ndarray  # As in the task.

    @property
    def group(self):
        return self.task.split("/")[0]

    @property
    def pair_weight(self):
        """What one pair counts for, so that a large table counts no more than a small one."""
        tables = self.evidence.tables
        return self.weight / max(self.truth.sum(), 0.1 * min(tables.left.size, tables.right.size), 3)

    def reach(self):
        """Return how many pairs of rows each candidate stands for: in a large entity, many that no search found."""
        evidence, table = self.evidence, self.evidence.tables.left
        if not evidence.one_table:
            return table.copies[evidence.i] * evidence.tables.right.copies[evidence.j].astype(float)
        entity, sizes = self.answers[table.first_rows], np.bincount(self.answers).astype(float)
        found = np.bincount(entity[evidence.i], self.truth, len(sizes))
        reach = np.sqrt(np.maximum(sizes * (sizes - 1) / 2 / np.maximum(found, 1), 1))
        return reach[entity[evidence.i]] * reach[entity[evidence.j]]

    def f1(self, probability, cutoff):
        """Return the F1 of the links, or of the clusters, that these probabilities give."""
        evidence = self.evidence
        if evidence.one_table:
            pairs = Links(evidence.i, evidence.j, probability, probability)
            scored = ScoredPairs(pairs, Labels.none(), cutoff, evidence.tables, LinkLimits(), NO_LABELS, None)
            clusters = entities(scored).clusters
            hits, found, true = map(_pairs_within, (clusters * len(clusters) + self.answers, clusters, self.answers))
        else:
            linked = self.reach() * (probability >= cutoff)
            hits, found, true = linked @ self.truth, linked.sum(), self.answers.shape[1]
        return 2 * hits / (found + true) if found + true else 1.0


def _pairs_within(groups):
    sizes = np.unique(groups, return_counts=True)[1]
    return sizes @ (sizes - 1) // 2


def true_shares(task, evidence):
    left, right, i, j = evidence.tables.left, evidence.tables.right, evidence.i.copy(), evidence.j.copy()
    if task.right is None:
        members = coo_array((np.ones(left.rows), (left.record_of_row, task.truth))).tocsr()
        hits = members[i].multiply(members[j]).sum(axis=1)
    else:
        pairs = left.record_of_row[task.truth[0]], right.record_of_row[task.truth[1]]
        hits = coo_array((np.ones(len(pairs[0])), pairs), (left.size, right.size)).tocsr()[i, j]
    return (hits / (left.copies[i] * right.copies[j])).astype(np.float32)


def _evidence_of(scenario):
    """Return the evidence, and the parameters under which it is read."""
    task = scenario.task
    if scenario.is_lookup:
        options, inputs = replace(task, left=task.right, right=None, right_on=None).call(n_jobs=1)
        fitted = driver.evidence_for_fitting(options, inputs)
        evidence = driver.evidence_for_lookup(options, driver.Inputs(task.left), fitted.tables)
        return evidence, MatchParameters.usual(evidence, fitted.sample.chance)
    options, inputs = task.call(n_jobs=1, one_per=None if scenario.sources is None else "_source")
    evidence = driver.evidence_for_fitting(options, inputs._replace(left=task.left.assign(_source=scenario.sources)))
    return evidence, learn_parameters(evidence, shipped())[0]


def _facts(evidence, parameters):
    rows = read(evidence, parameters, lambda seen: [seen.facts[name].astype(np.float16) for name in _FACTS])
    return dict(zip(_FACTS, rows, strict=True))


def _without_records(evidence):
    """They take most of the memory, and are not needed again."""
    tables, sample = evidence.tables, evidence.sample and replace(evidence.sample, compared=None)
    left, right = replace(tables.left, records=None), replace(tables.right, records=None)
    tables = replace(tables, left=left, right=left if tables.one_table else right, counts=None)
    return replace(evidence, tables=tables, sample=sample, work=Work())


def examples_of(whole):
    found = []
    for scenario in scenarios(whole):
        task = scenario.task
        if not len(task.left) or (task.right is not None and not len(task.right)):
            continue
        try:
            with warnings.catch_warnings(action="ignore", category=UserWarning):
                evidence, parameters = _evidence_of(scenario)
        except ValueError as error:  # New rows may not fit a field that was inferred from the reference.
            print(f"Skipped {whole.name}, {scenario.name}: {error}")
            continue
        if len(evidence.i):
            facts = _facts(evidence, parameters), _facts(evidence, parameters.of_name()) if parameters.moved else None
            weighed = weigh(evidence, parameters, shipped()[WEIGHT])
            leaders = find_leaders(evidence, weighed, parameters, shipped()[WEIGHT])
            names, truth = (whole.name, whole.family, scenario.name), (true_shares(task, evidence), task.truth)
            found.append(
                Example(*names, scenario.weight, _without_records(evidence), parameters, *facts, leaders, *truth)
            )
    return found


def share_group_weights(every):
    versions = {(example.group, example.scenario, example.task) for example in every}
    members = Counter(version[:2] for version in versions)
    for example in every:
        if example.group != example.task:
            example.weight *= _GROUP_WEIGHT / members[example.group, example.scenario]


def examples(data, cache=None):
    """Return the examples of all tasks. They are read from a `cache` file of yours, or written to it."""
    if cache and cache.exists():
        return pickle.loads(cache.read_bytes())
    every = [example for found in tasks.in_parallel(examples_of, tasks.load(data)) for example in found]
    share_group_weights(every)
    if cache:
        cache.write_bytes(pickle.dumps(every))
    return every
