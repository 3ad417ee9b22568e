"""Trains the small network that mixes a text's own counts into the transformer's forecasts.

    python scripts/train_llm_scorer.py ../shared/training scorer.bin

It takes three minutes, and needs PyTorch. Archives depend on the shipped scorer for ever, so a
new one is for a new codec.
"""

import argparse
import inspect
import json
import lzma
import textwrap
from array import array
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import torch

from lsazip._core.codecs.llm.scorer import SCORER_SHAPE, CandidateScorer
from lsazip._core.mixing.bit_coder import BitCoder
from lsazip.codecs.llm.format import SCORER_KIND, code_tokens
from lsazip.codecs.llm.pinned import pinned_model
from lsazip.codecs.llm.splitting import split
from lsazip.priors.prior import Prior

N_FEATURES, N_HIDDEN = SCORER_SHAPE
PRIOR, CHOICE, TAKEN = range(N_FEATURES, N_FEATURES + 3)  # the columns after the features
EPOCHS, BATCH = 16, 256


def texts(folder: Path) -> Iterator[tuple[str, int]]:
    """Each with its number of lanes: prose with long and wrapped lines, manuals and code."""

    def documents(name: str) -> list[str]:
        with lzma.open(folder / f"{name}.jsonl.xz") as file:
            return [json.loads(line)["text"] for line in file]

    def wrapped(text: str, width: int, indent: str = "") -> str:
        paragraphs = filter(str.strip, text.split("\n"))
        return "\n\n".join(textwrap.fill(p, width, initial_indent=indent) for p in paragraphs)

    novels = documents("novels")
    yield novels[7][20_000:110_000], 5
    yield wrapped(novels[30][50_000:85_000], 70), 2
    yield wrapped(novels[50][50_000:200_000], 62, "  "), 8
    yield sorted(documents("technical"), key=len)[-20][:60_000], 3
    yield max(documents("science")[:30], key=len)[:30_000], 1
    yield inspect.getsource(argparse)[:50_000], 3


def examples(text: str, n_lanes: int) -> np.ndarray:
    """A row for each choice that the mixer had, under a scorer that corrects nothing."""
    model, data = pinned_model(), text.encode()
    scorer = CandidateScorer(array("f", [0]) * ((N_FEATURES + 1) * N_HIDDEN + N_FEATURES), 2e-5)
    rows, tokens = scorer.start_recording(), split(model, data, lambda: None)
    code_tokens(BitCoder(None, lambda: None), model, scorer, tokens, n_lanes, len(data), id)
    return np.frombuffer(bytes(rows), np.float32).reshape(-1, TAKEN + 1)


def nats(parameters: list[torch.Tensor], rows: torch.Tensor) -> torch.Tensor:
    hidden, output, direct = parameters
    features, steps = rows[:, :N_FEATURES], (rows[:, CHOICE] == 0).cumsum(0) - 1
    scores = (features @ hidden).relu() @ output + features @ direct + rows[:, PRIOR].log()
    totals = torch.zeros(int(steps[-1]) + 1).index_add(0, steps, scores.exp())
    return totals.log().mean() - (scores * rows[:, TAKEN]).sum() / len(totals)


def fit(rows: np.ndarray) -> np.ndarray:
    torch.manual_seed(0)
    draw, starts = np.random.default_rng(0), np.flatnonzero(rows[:, CHOICE] == 0)
    sizes, n_steps = np.diff(starts, append=len(rows)), EPOCHS * len(starts) // BATCH
    first = [torch.randn(SCORER_SHAPE) / 5, torch.randn(N_HIDDEN) / 20, torch.zeros(N_FEATURES)]
    parameters = [tensor.requires_grad_() for tensor in first]
    optimiser = torch.optim.AdamW(parameters, weight_decay=0.02)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 0.015, n_steps, pct_start=0.1)
    for _ in range(n_steps):
        chosen = draw.integers(len(starts), size=BATCH)
        batch = np.concatenate([rows[starts[i] : starts[i] + sizes[i]] for i in chosen])
        optimiser.zero_grad()
        nats(parameters, torch.from_numpy(batch)).backward()
        optimiser.step()
        schedule.step()
    return np.concatenate([tensor.detach().numpy().ravel() for tensor in parameters])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("training", type=Path, help="the folder of English for training")
    parser.add_argument("output", type=Path)
    arguments = parser.parse_args()
    torch.set_num_threads(1)
    rows = np.vstack([examples(*text) for text in texts(arguments.training)])
    prior = Prior(SCORER_KIND, {}, {"parameters": fit(rows)})
    prior.save(arguments.output, overwrite=True)
    print(prior.name)


if __name__ == "__main__":
    main()
