"""The scorer that suits a predictor."""

from __future__ import annotations

from typing import TypeAlias

from lsazip.scoring.contenders import Contender
from lsazip.scoring.id_scorer import IdScorer
from lsazip.scoring.terms import Terms
from lsazip.scoring.text_scorer import TextScorer

Scorer: TypeAlias = IdScorer | TextScorer


def new_scorer(contender: Contender, terms: Terms) -> Scorer:
    return TextScorer(contender, terms) if contender.needs_text else IdScorer(contender, terms)
