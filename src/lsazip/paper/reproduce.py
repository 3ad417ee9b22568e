"""The tables and figures of the LSA paper, computed afresh and set beside the published values."""

from __future__ import annotations

import os
import warnings
from collections.abc import Iterable, Iterator
from concurrent.futures import Executor
from functools import partial
from typing import Any

from lsazip.errors import InputError
from lsazip.paper import bible, depth, estimator_errors, losses, scaling
from lsazip.paper.items import Item, Reproduction
from lsazip.rows import Row
from lsazip.simulation.limits import MAX_TRIALS, check_seed, check_size
from lsazip.system.workers import Progress, no_progress
from lsazip.text.corpora import Corpus
from lsazip.text.tokens import Tokens, tokenize

NO_BIBLE = (
    "the King James Bible: add --corpus kjv to download it from Project Gutenberg, "
    "or --kjv FILE for a copy of their eBook 10"
)
ITEMS = {
    item.name: item
    for part in (depth, scaling, losses, bible, estimator_errors)
    for item in part.ITEMS
}


def reproduce(
    names: str | Iterable[str] = "all",
    *,
    kjv: str | os.PathLike[str] | Corpus | None = None,
    trials: int | None = None,
    seed: int = 0,
    executor: Executor | None = None,
    progress: Progress = no_progress,
) -> dict[str, list[Row]]:
    """The rows of each item, by name: "table1" to "table8", "figure1" to "figure7" or "all".

    `trials` replaces the paper's numbers of trials. The Bible's items read `kjv`,
    or else the cached corpus; without either they are left out, with a warning.
    """
    items, run = plan(names, kjv, trials, seed)
    run.executor = executor
    return {item.name: rows for item, rows in compute(items, run, progress)}


def plan(
    names: str | Iterable[str],
    kjv: str | os.PathLike[str] | Corpus | None,
    trials: int | None,
    seed: int,
) -> tuple[list[Item], Reproduction]:
    """The items that can be made, and their options. Whatever is wrong is raised now."""
    wanted = {name.lower() for name in ([names] if isinstance(names, str) else names)}
    if (unknown := sorted(wanted - {*ITEMS, "all"})) or not wanted:
        fault = f"there is no item {unknown[0]!r}" if unknown else "name what to reproduce"
        raise ValueError(
            f"{fault}: choose from table1 to table8, figure1 to figure7, amplification and all"
        )
    if trials is not None:
        if trials < 2:
            raise ValueError(f"standard errors need --trials of at least 2, not {trials}")
        check_size("--trials", trials, MAX_TRIALS // 100)
    run = Reproduction(trials, check_seed(seed))
    items = [item for item in ITEMS.values() if wanted & {item.name, "all"}]
    if textual := [item.name for item in items if item.needs_bible]:
        run.bible = _read_bible(kjv)
        if run.bible is None:
            items = [item for item in items if not item.needs_bible]
            if not items:
                raise InputError(f"this needs {NO_BIBLE}")
            warnings.warn(f"left out {', '.join(textual)}, which need {NO_BIBLE}", stacklevel=3)
    return items, run


def compute(
    items: Iterable[Item], run: Reproduction, progress: Progress
) -> Iterator[tuple[Item, list[Row]]]:
    def titled(title: str, _: str, total: int) -> Any:
        return progress(title, total)

    for item in items:
        run.progress = partial(titled, f"{item.name}: {item.title}")
        yield item, item.rows(run)


def _read_bible(source: str | os.PathLike[str] | Corpus | None) -> Tokens | None:
    corpus = Corpus.named("kjv")
    if source is None and not corpus.is_ready:
        return None
    tokens = tokenize(source or corpus, corpus.tokenizer)
    if len(tokens) != corpus.tokens:
        raise InputError(
            f"{source}: is not Project Gutenberg's King James Bible: it has "
            f"{len(tokens):,} tokens, not {corpus.tokens:,}"
        )
    return tokens
