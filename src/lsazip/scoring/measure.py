"""One model on one text."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

from lsazip.rows import Row
from lsazip.scoring.compare import run_study
from lsazip.scoring.options import StudyOptions
from lsazip.scoring.per_token import PerToken, run_in_detail
from lsazip.scoring.study import Spec, Study
from lsazip.scoring.trial import Extras
from lsazip.shown import Shown
from lsazip.text.folders import Text
from lsazip.text.in_memory import InMemory, the_text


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
    study = Study([source], [predictor], StudyOptions.given_to("measure", options))
    if len(study.trials) > 1:
        if states or exact:
            raise ValueError(f"--{'states' if states else 'exact'} is for one model, not a sweep")
        swept = run_study(study, per_token=per_token)
        return Measurement(swept.rows, [], {}, [], swept.per_token)
    [trial], [source] = study.trials, study.documents.unread
    if states and trial.model.contexts in (None, "chain"):
        raise ValueError("--states needs --contexts top:M, online or all")
    [document] = study.documents.open(source, locate=per_token or study.reads_text)
    result, costs = run_in_detail(trial, document, Extras(curve, states, per_token, exact))
    if costs is not None:
        result.rows[-1] |= costs.shares()
    file = document.reader.name, document.reader.encoding
    rows, curve_rows = trial.label(result.rows, *file), trial.label(result.curve, *file)
    return Measurement(rows, curve_rows, result.posteriors, result.states, costs)
