"""One predictor on one text."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

from lsazip.rows import Row
from lsazip.scoring.contenders import Spec
from lsazip.scoring.options import Options
from lsazip.scoring.per_token import PerToken, Recording
from lsazip.scoring.scorers import new_scorer
from lsazip.scoring.scores import Extras
from lsazip.scoring.study import Study
from lsazip.shown import Shown
from lsazip.text.batches import text_name
from lsazip.text.folders import Text
from lsazip.text.in_memory import InMemory, the_text
from lsazip.tokenizers.tokenizer import Tokenizer


@dataclass(frozen=True, eq=False)
class Measurement(Shown):
    """The result of `measure`. `result["bits"]` reads the last of its `rows`."""

    rows: list[Row]
    curve: list[Row] = field(repr=False)
    posteriors: dict[int, dict[int, float]] = field(repr=False)
    states: list[Row] = field(repr=False)
    per_token: PerToken | None = field(repr=False)

    def __getitem__(self, column: str) -> Any:
        return self.rows[-1][column]


def measure(
    source: Text | None = None,
    predictor: Spec = "lsa",
    *,
    text: InMemory | None = None,
    per_token: bool = False,
    exact: bool = False,
    states: bool = False,
    curve: bool = False,
    **options: Any,
) -> Measurement:
    """The codelength and redundancy of a path, corpus, binary stream or array of ids.

    Or of a `text` in memory: a string, a list of tokens, or a pandas Series of documents.
    The `options` are those of `lsazip measure`. There is one row for each of `prefixes`, and a
    sweep has those of `compare`. `per_token` and `states` fill the attributes of those names, for
    the longest prefix. `curve` fills `curve` and `posteriors`, which plots draw.
    """
    source = the_text("measure", source, text)
    study = Study([source], [predictor], Options.given_to("measure", options))
    if len(study.trials) > 1:
        from lsazip.scoring.compare import run_study

        if states or exact:
            raise ValueError(f"--{'states' if states else 'exact'} is for one model, not a sweep")
        swept = run_study(study, [False], per_token=per_token)
        return Measurement(swept.rows, [], {}, [], swept.per_token)
    [((_, terms, _), contender)] = study.trials
    if states and contender.contexts in (None, "chain"):
        raise ValueError("--states needs --contexts top:M, online or all")

    scorer, extras = new_scorer(contender, terms), Extras(curve, states, per_token, exact)
    [source] = study.unread
    if study.options.by_byte:
        from lsazip.scoring.loading import Loader

        loader = Loader(study, keep_first=per_token)
        [(tokens, rests)] = loader.load(source).inputs
        scores = scorer.score([tokens], extras._replace(rests=rests))
        recording, encoding = loader.recordings[0], loader.files[0].encodings[0]
    else:  # as it is read
        reader, words, batches = study.documents[0].open(source, per_token or contender.needs_text)
        recording = Recording(words)
        scores = scorer.score(map(recording.keep, batches) if per_token else batches, extras)
        encoding = reader.encoding
    costs = recording.with_bits(scores, terms)
    if costs is not None:
        scores.rows[-1] |= costs.shares()
    return Measurement(
        terms.label(scores.rows, contender, text_name(source), encoding),
        terms.label(scores.curve, contender, text_name(source), encoding),
        scores.posteriors,
        _spelled(scores.states, recording.vocabulary),
        costs,
    )


def _spelled(states: list[Row], vocabulary: Tokenizer) -> list[Row]:
    """Each state as the list of its tokens. The shared state is None."""
    return [
        {**row, "state": row["state"] and [vocabulary.text(id) for id in row["state"]]}
        for row in states
    ]
