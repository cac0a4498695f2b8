"""The last stages where workers hold the candidates: each shard is scored, and each bucket resolved, as a whole is."""

from dataclasses import dataclass
from functools import cached_property, partial
from itertools import pairwise
from typing import NamedTuple

from .. import _cluster, _compare, _model
from .._cluster import Bucket, Judged, Links, Members
from .._compare import Evidence, Nodes, Shard
from .._core.arrays import Array
from .._core.pairs import Pairs
from .._core.peers import RemotePeers, in_step
from .._core.runner import Runner
from .._core.warn import warn
from .._core.work import Work
from .._model import Habits
from .._preprocess import Tables
from .._review.hints import Hints
from .driver import Candidates, decide


@dataclass(frozen=True)
class SpreadLinkage:
    """The scored pairs of one run. All but `tables` are results of the runner, and so is what is made of them."""

    tables: Tables
    outline: Tables  # The same without their partitions.
    buckets: list[Bucket]
    runner: Runner

    @cached_property
    def links(self) -> list[Links]:
        """The linked rows. All links of a row are in one list."""
        return self.runner.keep([self.runner.call(Bucket.links, bucket) for bucket in self.buckets])

    @cached_property
    def members(self) -> list[Members]:
        """The clusters in each bucket."""
        return self.runner.keep([self.runner.call(Bucket.members, bucket) for bucket in self.buckets])

    @property
    def ids(self) -> Array:
        """The cluster id of each row."""
        return self.runner.call(_cluster.ids_of_rows, self.members, self.outline)

    @property
    def centrality(self) -> Array:
        """Each row's summed score with the rest of its cluster."""
        sums = [self.runner.call(Bucket.centrality, *bucket) for bucket in zip(self.buckets, self.members, strict=True)]
        return self.runner.call(_cluster.by_row, self.members, sums)


class _Decided(NamedTuple):
    judged: Judged
    verdict: tuple[float, list[str]]  # The cut-off and the warnings, on which all shards agree.


def link_spread(candidates: Candidates, runner: Runner) -> SpreadLinkage:
    """Learn from the sample here, and leave the rest to the workers."""
    tables, _, evidence, labels, shards = candidates
    assert shards is not None
    assert evidence.sample is not None
    starts, outline, hints = shards.sharding
    habits = runner.share(_model.learn_habits(evidence, labels, _model.shipped())[0])
    nodes = runner.keep([runner.call(Nodes.of, outline, pairs, evidence.sample.records) for pairs in shards.pairs])
    arguments: list[tuple[object, ...]] = [
        (pairs, own_nodes, slice(*span), outline, hints, habits)
        for pairs, own_nodes, span in zip(shards.pairs, nodes, pairwise(starts), strict=True)
    ]
    decided = in_step(runner, _decide, arguments, {_compare.READ: partial(_compare.read_shards, tables)})
    [(cutoff, cautions)] = runner.fetch([runner.call(getattr, decided[0], "verdict")])
    for caution in cautions:
        warn(caution)

    judged, count = [runner.call(getattr, shard, "judged") for shard in decided], len(decided)
    ties = [runner.call(Judged.ties, shard) for shard in judged]
    bucket_of = runner.call(_cluster.bucket_of_records, ties, outline, count)
    dealt = runner.exchange(
        [runner.call(Judged.dealt, shard, bucket_of, count, tables.one_table) for shard in judged], count
    )
    buckets = [runner.call(Bucket.of, pieces, outline, hints, cutoff, bucket_of, at) for at, pieces in enumerate(dealt)]
    return SpreadLinkage(tables, outline, runner.keep(buckets), runner)


def _decide(
    peers: RemotePeers, pairs: Pairs, nodes: Nodes, span: slice, tables: Tables, hints: Hints, habits: Habits
) -> _Decided:
    evidence = Evidence(*pairs, tables, Runner(Work()), shard=Shard(peers, nodes))
    linkage, cautions = decide(Candidates.of(evidence, hints), _model.shipped(), habits, span)
    return _Decided(Judged.of(linkage.scored), (linkage.scored.cutoff, cautions))
