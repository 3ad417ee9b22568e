"""Scores a text under a model of its ids."""

from __future__ import annotations

from array import array
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import cast

import numpy as np

import lsazip
from lsazip.predictors.by_record import by_record
from lsazip.scoring.contenders import Contender
from lsazip.scoring.scores import Extras, RowMaker, Scores, TokenBits, stretches
from lsazip.scoring.terms import Terms
from lsazip.text.batches import Batch
from lsazip.tokenizers.arrays import Ids


@dataclass(frozen=True, eq=False)
class IdScorer:
    """Trains its model when first used, so until then it is data that can go to a worker."""

    contender: Contender
    terms: Terms

    @cached_property
    def _start(self) -> lsazip.State:
        """Where every text begins: after the training text, but with none of it as context."""
        _, spec, order, contexts, *_ = self.contender
        model = lsazip.predictor(
            cast("str | lsazip.Rule", spec), self.terms.alphabet, order, contexts
        )
        if self.terms.end is not None:
            model = by_record(model, self.contender.own_contexts)
        if self.terms.training and self.contender.trains:
            model.extend(self.terms.training.ids)
        return model.start()

    def release(self) -> None:
        """Free the trained model."""
        vars(self).pop("_start", None)

    def score(self, batches: Iterable[Batch], extras: Extras) -> Scores:
        """It keeps the ids only for a two-pass model, the coder or the bits of each token."""
        start, coded = self._start, self.terms.coded and self.contender.codes
        frozen = bool(self.contender.trains and self.terms.training and self.terms.training.frozen)
        running = lsazip.Meter(start, frozen) if start.fitted else None
        scores, maker, kept = Scores(), RowMaker(self.terms), array("I")
        for stretch in stretches(batches, self.terms, extras):
            maker.count(stretch.ids)
            if running is None or coded or extras.token_bits:
                kept.frombytes(stretch.ids.tobytes())  # it grows without a second copy
            if running is not None:
                running.feed(stretch.ids)
            if not stretch.needs_row:
                continue
            meter = running or self._fitted_meter(np.array(kept))
            row = maker.row(meter.bits, meter.details())
            if coded and stretch.ends_prefix:
                row["coded_bytes"] = len(lsazip.encode(np.array(kept), start))
            scores.add(row, stretch, extras)
            if extras.curve and (posterior := meter.depth_posterior()):
                scores.posteriors[stretch.end] = posterior
        if extras.states:
            scores.states = meter.states()
        if extras.token_bits:
            ids = np.frombuffer(kept, np.uint32)
            scores.token_bits = TokenBits(ids, lsazip.surprisal(ids, start, extras.exact, frozen))
        refunds = self.contender.exchangeable
        scores.add_rests([rest if refunds else rest._replace(id_bits=0.0) for rest in extras.rests])
        return scores

    def _fitted_meter(self, ids: Ids) -> lsazip.Meter:
        """A two-pass model is fitted to each prefix."""
        meter = lsazip.Meter(self._start.copy().fit(ids))
        meter.feed(ids)
        return meter
