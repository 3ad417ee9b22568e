"""One predictor on one text."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

from lsazip.rows import Row
from lsazip.scoring.contenders import Spec, choose_contenders
from lsazip.scoring.documents import Documents
from lsazip.scoring.options import Options
from lsazip.scoring.per_token import PerToken, Recording
from lsazip.scoring.scorers import new_scorer
from lsazip.scoring.scores import Extras
from lsazip.text.folders import Text
from lsazip.text.vocabulary import Vocabulary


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
    predictor: Spec = "lsa",
    *,
    per_token: bool = False,
    exact: bool = False,
    states: bool = False,
    curve: bool = False,
    **options: Any,
) -> Measurement:
    """The codelength and redundancy of a path, corpus, binary stream or array of ids.

    The `options` are those of `lsazip measure`. There is one row for each of
    `prefixes`. `per_token` and `states` fill the attributes of those names, for
    the longest prefix. `curve` fills `curve` and `posteriors`, which plots draw.
    """
    asked = Options(**options)
    documents = Documents([text], asked)
    [contender] = choose_contenders([predictor], asked, documents.alphabet)
    if states and contender.contexts in (None, "chain"):
        raise ValueError("--states needs --contexts top:M, online or all")
    terms = documents.read_terms()

    [text] = documents
    reader, batches = documents.open(text, per_token or contender.needs_text)
    recording = Recording(reader.vocabulary, terms)
    scores = new_scorer(contender, terms).score(
        map(recording.keep, batches) if per_token else batches,
        Extras(curve, states, per_token, exact),
    )
    costs = recording.with_bits(scores)
    if costs is not None:
        scores.rows[-1] |= costs.shares()
    return Measurement(
        terms.label(scores.rows, contender, reader.name, reader.encoding),
        terms.label(scores.curve, contender, reader.name, reader.encoding),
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
