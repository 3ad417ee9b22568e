"""The scorer that suits a predictor."""

from __future__ import annotations

from typing import TYPE_CHECKING, TypeAlias

from lsazip.scoring.contenders import Contender
from lsazip.scoring.id_scorer import IdScorer
from lsazip.scoring.terms import Terms

if TYPE_CHECKING:
    from lsazip.scoring.text_scorer import TextScorer

TrialScorer: TypeAlias = "IdScorer | TextScorer"


def new_scorer(contender: Contender, terms: Terms) -> TrialScorer:
    if not contender.needs_text:
        return IdScorer(contender, terms)
    from lsazip.scoring.text_scorer import TextScorer

    return TextScorer(contender, terms)
