"""The candidates of every scenario, compared once and kept, with the truth about each."""

import warnings
from collections import Counter
from dataclasses import dataclass, field, replace

import numpy as np
import tasks
from scenarios import scenarios
from scipy.sparse import coo_array

from softlink._api import driver
from softlink._compare import Evidence
from softlink._compare.evidence import Compared

# A group of n tasks counts as n ** this many tasks.
GROUP_POWER = 0.4
_CERTAINTY = 10


@dataclass(frozen=True)
class KeptEvidence(Evidence):
    """Evidence that is compared only once, however often it is read."""

    kept: Compared = None

    def read(self, reader):
        return self.kept.read(reader)


@dataclass(eq=False)
class Example:
    """One scenario of one task."""

    task: str
    family: str
    scenario: str
    weight: float
    evidence: KeptEvidence
    chance: list = field(repr=False)
    truth: np.ndarray = field(repr=False)  # For each pair of records, the share of its pairs of rows that are true.

    is_generated: bool = False

    @property
    def importance(self):
        """The loss past which the labels are doubted. Those of generated tables are certain."""
        return self.weight * (_CERTAINTY if self.is_generated else 1)

    @property
    def pair_weight(self):
        """What one pair counts for, so that a large table counts no more than a small one."""
        tables = self.evidence.tables
        return self.weight / max(self.truth.sum(), 0.15 * min(tables.left.size, tables.right.size), 3)


def true_shares(task, evidence):
    left, right, i, j = evidence.tables.left, evidence.tables.right, evidence.i.copy(), evidence.j.copy()
    if task.right is None:
        members = coo_array((np.ones(left.rows), (left.record_of_row, task.truth))).tocsr()
        hits = members[i].multiply(members[j]).sum(axis=1)
    else:
        pairs = left.record_of_row[task.truth[0]], right.record_of_row[task.truth[1]]
        hits = coo_array((np.ones(len(pairs[0])), pairs), (left.size, right.size)).tocsr()[i, j]
    return hits / (left.copies[i] * right.copies[j])


def evidence_of(task, is_lookup):
    """Return the evidence, and how alike random pairs of the fitted tables are."""
    options, inputs = (replace(task, left=task.right, right=None, right_on=None) if is_lookup else task).call(n_jobs=1)
    evidence = fitted = driver.evidence_for_fitting(options, inputs)
    if is_lookup:
        evidence = driver.evidence_for_lookup(options, driver.Inputs(task.left), fitted.tables)
    tables, sample = evidence.tables, evidence.sample
    is_all = sample is not None and len(sample.at) == len(evidence.i)
    kept = sample.compared if is_all else Compared.of(tables, (evidence.i, evidence.j), evidence.work)
    # The records themselves take most of the memory, and are not needed again.
    left, right = replace(tables.left, records=None), replace(tables.right, records=None)
    tables = replace(tables, left=left, right=left if tables.one_table else right, counts=None)
    return KeptEvidence(evidence.i, evidence.j, tables, evidence.work, sample, kept), fitted.sample.chance


def examples(data, *wanted):
    every = list(tasks.load(data, *wanted))
    sizes = Counter(task.group for task in every)
    for whole in every:
        for name, weight, task, is_lookup, is_generated in scenarios(whole):
            if not len(task.left) or (task.right is not None and not len(task.right)):
                continue
            try:
                with warnings.catch_warnings(action="ignore", category=UserWarning):
                    evidence, chance = evidence_of(task, is_lookup)
            except ValueError as error:  # New rows may not fit a field that was inferred from the reference.
                print(f"Skipped {whole.name}, {name}: {error}")
                continue
            if len(evidence.i):
                weight *= sizes[whole.group] ** (GROUP_POWER - 1)
                yield Example(
                    whole.name, whole.family, name, weight, evidence, chance, true_shares(task, evidence), is_generated
                )
