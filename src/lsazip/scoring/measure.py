"""One predictor on one text."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from lsazip.scoring.conditions import Conditions
from lsazip.scoring.per_token import PerToken, Recording
from lsazip.scoring.prefixes import Row
from lsazip.text.folders import Text
from lsazip.text.tokens import default_tokenizer
from lsazip.text.vocabulary import Vocabulary

if TYPE_CHECKING:
    from lsazip import Rule


@dataclass(frozen=True, eq=False)
class Measurement:
    """The result of `measure`. `result["bits"]` reads the last of its `rows`."""

    rows: list[Row]
    curve: list[Row] = field(repr=False)
    posteriors: dict[int, dict[int, float]] = field(repr=False)
    states: list[Row] = field(repr=False)
    per_token: PerToken | None = field(repr=False)

    def __getitem__(self, column: str) -> Any:
        return self.rows[-1][column]


def measure(
    text: Text,
    predictor: str | Rule = "lsa",
    *,
    order: int | None = None,
    contexts: str | None = None,
    alphabet: int | None = None,
    tokens: str | None = None,
    lowercase: bool = False,
    encoding: str | None = None,
    prefixes: Iterable[int] | None = None,
    coded: bool = False,
    train: Text | None = None,
    frozen: bool = False,
    per_token: bool = False,
    exact: bool = False,
    states: bool = False,
    curve: bool = False,
) -> Measurement:
    """The codelength and redundancy of a path, corpus, binary stream or array of ids.

    The options are those of `lsazip measure`. There is one row for each of
    `prefixes`. `per_token` and `states` fill the attributes of those names, for
    the longest prefix. `curve` fills `curve` and `posteriors`, which plots draw.
    """
    conditions = Conditions(
        [predictor],
        order=order,
        contexts=contexts,
        alphabet=alphabet,
        tokens=tokens or default_tokenizer(text),
        lowercase=lowercase,
        encoding=encoding,
        prefixes=prefixes,
        coded=coded,
        train=train,
        frozen=frozen,
    )
    [(name, scorer)] = conditions.scorers.items()
    if states and scorer.untrained().contexts in (None, "chain"):
        raise ValueError("--states needs --contexts top:M, online or all")

    reader = conditions.reader(text, locate=per_token)
    recording = Recording(reader, conditions.limit) if per_token else None
    scores = scorer.score(
        conditions.ids(recording or reader, reader.name), curve=curve, states=states
    )
    conditions.warn_if_short(reader.name, scores.rows[-1]["tokens"])
    costs = recording.costs(scorer, exact) if recording else None
    if costs is not None:
        scores.rows[-1]["first_occurrence_share"] = costs.first_occurrence_share
    return Measurement(
        conditions.label(scores.rows, reader.name, reader.encoding, name),
        conditions.label(scores.curve, reader.name, reader.encoding, name),
        scores.posteriors,
        _spelled(scores.states, reader.vocabulary),
        costs,
    )


def _spelled(states: list[Row], vocabulary: Vocabulary) -> list[Row]:
    """Each state as the list of its tokens. The shared state is None."""
    return [
        {**row, "state": row["state"] and [vocabulary.text(id) for id in row["state"]]}
        for row in states
    ]
