"""The table of the LSA and its rivals in docs/predictors.md, and their times against it.

The table's genome is SS_SC84.dna.gz, from Debian's abacas-examples: add it to the files. The case
`neural` needs the extra `transformers`.
"""

import io
import time
from pathlib import Path
from typing import NamedTuple

import lsazip
from benchmarks.inputs import Run
from benchmarks.reporting import print_head, print_row, report
from lsazip.text.reading import read_text

PREDICTORS = [
    "lsa",
    "kneser-ney",
    "kneser-ney:discount=single",
    "pitman-yor",
    "witten-bell",
    "ppm",
    "ppm:escape=c",
    "ctw",
    "ctw:beta=0.05",
]
NEURAL, PASSAGE_CHARS = "hf:distilbert/distilgpt2", 2000


class Corpus(NamedTuple):
    title: str
    tokens: str
    orders: tuple[int, ...]
    alphabet: int | None = None


CORPORA = {
    "kjv.txt": Corpus("Bible", "kjv", (1, 2, 5)),
    "fr_bovary.txt": Corpus("*Madame Bovary*", "words", (1, 2, 5)),
    "zh_hongloumeng.txt": Corpus("*Hong Lou Meng*", "chars", (1, 2, 5)),
    "book1": Corpus("Calgary `book1`", "bytes", (3, 5, 12)),
    "python_stdlib.py.txt": Corpus("Python source", "bytes", (3, 5, 12)),
    "SS_SC84.dna.gz": Corpus("Genome", "fasta", (4, 11), 4),
}


def corpora(run: Run) -> dict[Path, Corpus]:
    paths = {path.name: path for path in run.files}
    return {paths[name]: corpus for name, corpus in CORPORA.items() if name in paths}


def counted(run: Run) -> None:
    chosen = corpora(run)
    cells: dict[str, list[str]] = {spec: [] for spec in PREDICTORS}
    slowest, losses = dict.fromkeys(PREDICTORS, 0.0), []
    for path, corpus in chosen.items():
        options = {"tokens": corpus.tokens, "alphabet": corpus.alphabet}
        costs: dict[str, list[tuple[float, int]]] = {spec: [] for spec in PREDICTORS}
        for order in corpus.orders:
            seconds = {}
            for spec in PREDICTORS:
                start = time.process_time()
                result = lsazip.measure(path, spec, order=order, **options)
                costs[spec].append((result["bits_per_token"], order))
                seconds[spec] = time.process_time() - start
                slowest[spec] = max(slowest[spec], seconds[spec] / seconds["lsa"])
        for place, (ours, order) in enumerate(costs["lsa"]):
            theirs = {spec: found[place][0] for spec, found in costs.items()}
            ahead = [f"`{s}` {b:.3f}" for s, b in theirs.items() if round(b, 3) < round(ours, 3)]
            if ahead:
                losses.append([corpus.title, str(order), f"{ours:.3f}", ", ".join(ahead)])
        best = min(map(min, costs.values()))
        for spec in PREDICTORS:
            bits, order = min(costs[spec])
            mark = "**" if bits == best[0] else ""
            cells[spec].append(f"{mark}{bits:.3f}{mark} ({order})")
    print_head("", *(f"{corpus.title}, `{corpus.tokens}`" for corpus in chosen.values()))
    for spec in PREDICTORS:
        print_row(f"`{spec}`", *cells[spec])
    print_head("", "Order", "`lsa`", "Ahead of it")
    for cells_of_loss in losses:
        print_row(*cells_of_loss)
    for spec in PREDICTORS[1:]:
        report(f"{spec}: time against the LSA, at worst", slowest[spec], "x", most=2)


def neural(run: Run) -> None:
    chosen = corpora(run)
    texts = [read_text(path)[0].replace("\r\n", "\n") for path in chosen]
    passages = [text[len(text) // 2 :][:PASSAGE_CHARS].encode() for text in texts]
    befores = [text[: len(text) // 2].encode() for text in texts]
    print_head("", *(corpus.title for corpus in chosen.values()))
    trained = [
        lsazip.measure(io.BytesIO(data), tokens="bytes", order=12, train=io.BytesIO(before))
        for data, before in zip(passages, befores, strict=True)
    ]
    pretrained = [lsazip.measure(io.BytesIO(data), NEURAL) for data in passages]
    for name, results in {"lsa": trained, NEURAL: pretrained}.items():
        pairs = zip(results, passages, strict=True)
        print_row(f"`{name}`", *(f"{result['bits'] / len(data):.2f}" for result, data in pairs))
