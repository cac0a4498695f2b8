"""Refit softlink/_model/coefficients.json on the benchmark tasks and other versions of them.

    python benchmarks/refit.py [--cache FILE]

The four sums are fitted in turn. accuracy.py calls `fit` too, to leave families out, and ablation.py to drop terms.
"""

import json
from pathlib import Path

import numpy as np
import tasks
from examples import examples
from regression import Sample, conditional_logit, logistic

from softlink._compare.rivals import Graph, sigmoid
from softlink._model import Labels, Prediction, terms
from softlink._model import constants as const
from softlink._model.contest import Contest, guess_terms
from softlink._model.log_odds import LogOdds
from softlink._model.logistic import cutoff_for
from softlink._model.match_weight import weigh_facts
from softlink._model.name_field import with_moves
from softlink._model.profile import Profile, SideProfile, multi_match_terms
from softlink._model.relationship import relationship_of, settled
from softlink._model.terms import FIRST_GUESS, LOG_ODDS, MULTI_MATCH, PAIR_TERMS, WEIGHT

TARGET = Path(terms.__file__).with_name("coefficients.json")
F1_WEIGHT = 5  # Of the smooth F1, beside the log loss.
FULL_MULTI_MATCH = 0.4  # With this share of its linked records having a second partner, a table's rate counts as 1.
# The rules that `without` may name, beside the terms.
MOVES, ALIASES, CONTRADICTION, EQUAL_FLOOR = "moves", "aliases", "contradiction", "floor for equal records"


def arguments(description):
    parser = tasks.arguments(description)
    parser.add_argument("--cache", type=Path, help="a file that keeps the compared pairs from run to run")
    return parser


def _size(example, usual):
    """Examples that count for little get fewer pairs."""
    return usual * np.clip(example.weight, 0.1, 2)


def _drawn(example, chances, usual):
    """Hopeless pairs are many and teach little, so few are kept. Return those, and how many each stands for."""
    chances = np.maximum(example.truth > 0, chances.clip(0.02))
    chances = np.minimum(1, chances * _size(example, usual) / chances.sum())
    at = np.flatnonzero(np.random.default_rng(0).random(len(chances)) < chances)
    return at, 1 / chances[at]


def choices(example):
    """Return groups of candidates of which at most one is true, and the group of each."""
    evidence, facts, true = example.evidence, example.facts, example.truth > 0
    likeness = (facts["best field"] + facts["trigram containment"] + facts["lesser cover"]).astype(np.float32)
    if evidence.one_table:
        at, weights = _drawn(example, sigmoid(4 * likeness - 2), 1500)
        groups, weights = np.arange(len(at)), weights / 2
    else:
        sides = [evidence.i] if evidence.is_lookup else [evidence.i, evidence.j]
        records = max(sides, key=lambda side: ((np.bincount(side, true) == 1).sum(), -side.max()))
        partners = np.bincount(records, true).astype(int)
        chances = np.minimum(1, _size(example, 200) / np.bincount(partners)[partners]) * (partners < 2)
        drawn = np.random.default_rng(0).random(len(partners)) < chances
        near = Graph((records, records), len(partners), None).highest(likeness, 2 * const.RIVALS, -9)[records, -1]
        at = np.flatnonzero(drawn[records] & (true | (likeness >= near)))
        chosen, groups = np.unique(records[at], return_inverse=True)
        weights = 1 / chances[chosen]
    picked = {name: facts[name][at] for name in PAIR_TERMS}
    return Sample(picked, example.truth[at], example.pair_weight * weights, example.weight), groups


class Case:
    """An example under some coefficients for the match weight."""

    def __init__(self, example, coefficients, without=()):
        self.example, self.without, evidence = example, without, example.evidence
        weighed = weigh_facts(np.zeros(len(evidence.i), np.float16), example.facts, coefficients[WEIGHT])
        if example.name_facts and MOVES not in without:
            by_name = weigh_facts(weighed.score, example.name_facts, coefficients[WEIGHT])
            weighed = with_moves(weighed, by_name, example.parameters)
        self.leaders = (np.arange(len(evidence.i), dtype=np.int32),) * 2 if ALIASES in without else example.leaders
        self.contest = Contest.of(evidence, weighed, self.leaders)

    def picked(self):
        """Draw the pairs to fit on, and above all those that are heavy or nearly their record's best."""
        weight, best = self.contest.weighed.weight, self.contest.highest[:, 0]
        is_close = weight > np.minimum(*(best[nodes] for nodes in self.contest.graph.ends)) - 1
        return _drawn(self.example, np.maximum(sigmoid(weight + 1), 0.4 * is_close), 3000)

    def first_guesses(self):
        """Yield a sample for each side whose records mostly have one partner at most: each one's best candidate."""
        contest, example = self.contest, self.example
        for end in (0,) if example.evidence.is_lookup else (0, 1):
            if contest.graph.is_bipartite and self.true_multi_match_rate(end) < 0.5:
                weight = contest.weighed.weight
                at = np.flatnonzero(weight >= contest.highest[contest.graph.ends[end], 0])
                at = np.random.default_rng(0).permutation(at)[: int(_size(example, 1000))]
                found = guess_terms(weight[at], contest.margin(end)[at])
                yield Sample(found, example.truth[at], example.weight / max(len(at), 10), example.weight)

    def true_multi_match_rate(self, end):
        contest, true = self.contest, (self.example.truth > 0).astype(np.float32)
        partners = contest.graph.total(*(contest.of_leaders(own, lambda span: true[span], 0) for own in (0, 1)))
        partners = partners[contest.graph.counted[end]] if len(contest.graph.counted[end]) else np.zeros(1)
        return min(1, (partners > 1).sum() / max((partners > 0).sum(), 1) / FULL_MULTI_MATCH) ** 0.7

    def multi_matches(self):
        evidence, weight = self.example.evidence, self.example.weight
        if not evidence.is_lookup and not evidence.has_two_sources and self.example.truth.any():
            for end in (0,) if evidence.one_table else (0, 1):
                yield Sample(multi_match_terms(self.contest, end), self.true_multi_match_rate(end), weight, weight)

    def measure(self, coefficients):
        """Take the profile of the tables. Keep the terms of the log odds, and a sample of them to fit on."""
        example, evidence, (at, weights) = self.example, self.example.evidence, self.picked()
        if evidence.is_lookup:
            profile = Profile.of_lookup(SideProfile.unseen(0.0))
        else:
            profile = Profile.of(self.contest, coefficients, (True, True) if evidence.has_two_sources else None)
        odds = LogOdds.by_run(self.contest, profile, example.parameters.records)(slice(None))
        contradiction = odds.contradiction * (CONTRADICTION not in self.without)
        self.odds = LogOdds(odds.terms, contradiction, odds.equal & (EQUAL_FLOOR not in self.without))

        found = {name: np.broadcast_to(values, len(example.truth))[at] for name, values in odds.terms.items()}
        reach = example.reach()
        reach = weights * reach[at] / max(reach @ example.truth, 2)
        weights = weights * example.pair_weight
        self.sample = Sample(found, example.truth[at], weights, example.weight, contradiction[at], reach)

    def probability(self, coefficients):
        evidence, logits = self.example.evidence, self.odds.summed(coefficients[LOG_ODDS])
        prediction = Prediction(self.contest.weighed, sigmoid(logits.astype(float)), self.leaders)
        relationship = (True, False) if evidence.is_lookup else relationship_of(evidence, prediction, None)
        return settled(evidence, prediction, Labels.none(), relationship).probability

    def f1(self, coefficients):
        probability = self.probability(coefficients)
        return self.example.f1(probability, cutoff_for(probability))


def fit(examples, without=()):
    """Return the content of coefficients.json, and each example as a `Case`."""
    chosen = [both for both in map(choices, examples) if len(both[1])]
    coefficients = {WEIGHT: conditional_logit(*zip(*chosen, strict=True), without)}
    cases = [Case(example, coefficients, without) for example in examples]
    coefficients[FIRST_GUESS] = logistic([sample for case in cases for sample in case.first_guesses()])
    coefficients[MULTI_MATCH] = logistic([one for case in cases for one in case.multi_matches()], without, ridge=0.02)
    for case in cases:
        case.measure(coefficients)
    return fit_log_odds(coefficients, cases, without)


def fit_log_odds(coefficients, cases, without):
    """Fit the last sum alone."""
    return coefficients | {LOG_ODDS: logistic([case.sample for case in cases], without, f1_weight=F1_WEIGHT)}, cases


if __name__ == "__main__":
    given = arguments(__doc__).parse_args()
    TARGET.write_text(json.dumps(fit(examples(given.data, given.cache))[0], indent=2) + "\n")
    print(f"Wrote {TARGET.name}")
