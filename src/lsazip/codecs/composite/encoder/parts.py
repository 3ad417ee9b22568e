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
from lsazip.codecs.utf_16 import utf_16_encoding
from lsazip.varint import pack_varint

SAMPLE_BITS = 7
# Of a cluster's strings: the share that another must have too, for them to be coded together.
SHARED_IF_ALIKE, SHARED_IF_UNLIKE = 0.05, 0.15
SHARED_BY_CHANCE = 2  # strings, such as runs of spaces
# Text with less than this share of all strings has little to gain by itself. It joins a part on a
# lower affinity, unless it has so many bytes that it would sway the choice of that part's codec.
SLIGHT_SHARE = 0.02
SLIGHT_AFFINITIES = {0.01: 0.0, 0.04: 0.1}  # the least, by a bound on its share of the bytes
TEXT_KINDS = {"records", "prose", "text"}


class _Cluster(NamedTuple):
    kind: str
    size: int
    strings: set[int]


class PartRun(NamedTuple):
    """A stretch of the block that goes to one part."""

    part: int
    start: int
    end: int


def find_runs(block: bytes, has_prior: bool) -> list[PartRun]:
    """None at all if the block is better left whole."""
    if len(segments := find_segments(block)) == 1:
        return []
    runs = _numbered(segments)
    clusters = [_describe(part, has_prior) for part in gather(block, runs)]
    parts, grown = _group(clusters)
    again, _ = _group(grown)  # two parts may have more in common than their leaders had
    runs = _numbered([(run.end, again[parts[run.part]]) for run in runs])
    return runs if 1 < len(runs) <= MOST_RUNS else []


def gather(block: bytes, runs: list[PartRun]) -> Iterator[bytes]:
    view = memoryview(block)
    for part in range(1 + max(run.part for run in runs)):
        yield b"".join(view[run.start : run.end] for run in runs if run.part == part)


def pack_runs(runs: list[PartRun]) -> bytes:
    return b"".join(bytes([run.part]) + pack_varint(run.end - run.start) for run in runs)


def _numbered(segments: list[tuple[int, int]]) -> list[PartRun]:
    """Runs from the ends and labels of segments. Neighbours with one label are joined."""
    parts: dict[int, int] = {}
    ends = [
        (parts.setdefault(label, len(parts)), list(alike)[-1][0])
        for label, alike in groupby(segments, lambda segment: segment[1])
    ]
    return [PartRun(part, start, end) for (_, start), (part, end) in pairwise([(0, 0), *ends])]


def _describe(part: bytes, has_prior: bool) -> _Cluster:
    return _Cluster(_kind_of(part, has_prior), len(part), sampled_strings(part, SAMPLE_BITS))


def _kind_of(part: bytes, has_prior: bool) -> str:
    if encoding := utf_16_encoding(part):
        return encoding
    if is_noise(part):
        return "noise"
    if looks_binary(part) or kinds.has_scattered_zeros(part):
        return "binary"
    if kinds.has_sequences(part):
        return "sequences"
    if survey(part) or may_be_log(part):
        return "records"
    return "prose" if has_prior and looks_like_prose(part) else "text"


def _group(clusters: list[_Cluster]) -> tuple[list[int], list[_Cluster]]:
    """The number of each cluster's part, and the parts. The most varied clusters start them."""
    leaders: list[_Cluster] = []
    parts = [0] * len(clusters)
    n_strings = sum(len(cluster.strings) for cluster in clusters)
    size = sum(cluster.size for cluster in clusters)
    for number, cluster in sorted(enumerate(clusters), key=lambda pair: -len(pair[1].strings)):
        least = _least_affinity(cluster, size, n_strings)
        affinities = [_affinity(cluster, leader) for leader in leaders]
        if affinities and (max(affinities) >= least or len(leaders) == MOST_CHILDREN):
            parts[number] = part = affinities.index(max(affinities))
            kind, n_bytes, strings = leaders[part]
            leaders[part] = _Cluster(kind, n_bytes + cluster.size, strings | cluster.strings)
        else:
            parts[number] = len(leaders)
            leaders.append(cluster)
    return parts, leaders


def _least_affinity(cluster: _Cluster, block_size: int, n_strings: int) -> float:
    """At which a cluster joins a part, rather than start one."""
    if cluster.kind in TEXT_KINDS and len(cluster.strings) < SLIGHT_SHARE * n_strings:
        for share, affinity in SLIGHT_AFFINITIES.items():
            if cluster.size < share * block_size:
                return affinity
    return 1


def _affinity(cluster: _Cluster, leader: _Cluster) -> float:
    """From 1 up if the cluster has more to learn from the leader than it gains by its own model."""
    n_shared = max(len(cluster.strings & leader.strings) - SHARED_BY_CHANCE, 0)
    shared = n_shared / (len(cluster.strings) + 1)
    if cluster.kind == leader.kind:
        return shared / SHARED_IF_ALIKE + (cluster.kind not in TEXT_KINDS)
    return shared / SHARED_IF_UNLIKE
