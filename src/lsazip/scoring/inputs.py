"""What each trial gets of a text: no more than it needs, since it may be sent to a worker."""

from __future__ import annotations

from lsazip.scoring.documents import Document
from lsazip.scoring.per_byte import as_written, side_info
from lsazip.scoring.trial import ModelTrial, TrialInput
from lsazip.text.batches import Batch


def trial_input(trial: ModelTrial, document: Document) -> TrialInput:
    extra = side_info(document, trial) if document.original else []
    if not trial.model.reads_text:
        return TrialInput((Batch(batch.ids) for batch in document.batches), extra)
    if not trial.config.has_records:
        if document.original:
            return TrialInput([as_written(document)], extra)
        if (reads := document.reader.tokenizer.reads) != "text":
            advice = ": add --per-byte" * (reads == "bytes")
            raise ValueError(f"{trial.name} reads text, not --tokens {reads}{advice}")
    return TrialInput((batch._replace(offsets=None) for batch in document.batches), extra)
