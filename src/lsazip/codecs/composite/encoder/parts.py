"""Cuts a block where its kind of data changes, and gathers what is best coded together."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import groupby, pairwise
from typing import NamedTuple

from lsazip._core.encoders.fields.survey import survey
from lsazip._core.encoders.randomness import sampled_strings
from lsazip._core.encoders.segmenter import find_segments
from lsazip.codecs.composite.encoder import kinds
from lsazip.codecs.composite.format import MOST_CHILDREN, MOST_RUNS
from lsazip.codecs.english.encoder import looks_like_prose
from lsazip.codecs.fields.encoder.hints import may_be_log
from lsazip.codecs.mix.encoder import is_noise, looks_binary
from lsazip.varint import pack_varint

SMALLEST_BLOCK = 20_000
SAMPLE_BITS = 7
# Of a cluster's strings: the share that another must have too, for them to be coded together.
SHARED_IF_ALIKE, SHARED_IF_UNLIKE = 0.05, 0.25
LEAST_SHARE = 0.02  # of all strings. A cluster of text with fewer has little to gain by itself
SLIGHT_TIE = 0.1  # so it joins any with which it has something in common
TEXT_KINDS = {"records", "prose", "text"}


class _Cluster(NamedTuple):
    kind: str
    strings: set[int]


class Segment(NamedTuple):
    part: int
    start: int
    end: int


def find_runs(block: bytes, has_prior: bool) -> list[Segment]:
    """None at all if the block is better left whole."""
    if len(block) < SMALLEST_BLOCK or len(segments := find_segments(block)) == 1:
        return []
    runs = _numbered(segments)
    groups = _group([_describe(part, has_prior) for part in gather(block, runs)])
    runs = _numbered([(run.end, groups[run.part]) for run in runs])
    return runs if 1 < len(runs) <= MOST_RUNS else []


def gather(block: bytes, runs: list[Segment]) -> Iterator[bytes]:
    view = memoryview(block)
    for part in range(1 + max(run.part for run in runs)):
        yield b"".join(view[run.start : run.end] for run in runs if run.part == part)


def pack_runs(runs: list[Segment]) -> bytes:
    return b"".join(bytes([run.part]) + pack_varint(run.end - run.start) for run in runs)


def _numbered(segments: list[tuple[int, int]]) -> list[Segment]:
    """Runs from the ends and labels of segments. Neighbours with one label are joined."""
    parts: dict[int, int] = {}
    ends = [
        (min(parts.setdefault(label, len(parts)), MOST_CHILDREN - 1), list(alike)[-1][0])
        for label, alike in groupby(segments, lambda segment: segment[1])
    ]
    return [Segment(part, start, end) for (_, start), (part, end) in pairwise([(0, 0), *ends])]


def _describe(part: bytes, has_prior: bool) -> _Cluster:
    return _Cluster(_kind_of(part, has_prior), sampled_strings(part, SAMPLE_BITS))


def _kind_of(part: bytes, has_prior: bool) -> str:
    if method := kinds.utf_16_method(part):
        return method.name
    if is_noise(part):
        return "noise"
    if looks_binary(part) or kinds.has_scattered_zeros(part):
        return "binary"
    if kinds.has_sequences(part):
        return "sequences"
    if survey(part) or may_be_log(part):
        return "records"
    return "prose" if has_prior and looks_like_prose(part) else "text"


def _group(clusters: list[_Cluster]) -> list[int]:
    """For each cluster, the one that it is coded with. The largest lead."""
    leaders: list[int] = []
    groups = list(range(len(clusters)))
    least = LEAST_SHARE * sum(len(cluster.strings) for cluster in clusters)
    for number, cluster in sorted(enumerate(clusters), key=lambda pair: -len(pair[1].strings)):
        ties = {leader: _tie(cluster, clusters[leader]) for leader in leaders}
        is_slight = cluster.kind in TEXT_KINDS and len(cluster.strings) < least
        if ties and max(ties.values()) >= (SLIGHT_TIE if is_slight else 1):
            groups[number] = max(ties, key=ties.__getitem__)
        else:
            leaders.append(number)
    return groups


def _tie(cluster: _Cluster, leader: _Cluster) -> float:
    """From 1 up if the cluster has more to learn from the leader than it gains by its own model."""
    shared = len(cluster.strings & leader.strings) / (len(cluster.strings) + 1)
    if cluster.kind == leader.kind:
        return shared / SHARED_IF_ALIKE + (cluster.kind not in TEXT_KINDS)
    return shared / SHARED_IF_UNLIKE
