"""Training, querying, merging and pruning a 5-gram.

`module` needs KenLM's Python module, and `beside_kenlm` also `lmplz` and `build_binary` on the
PATH. The files are texts, or JSON lines with a `text`. They are cut into sentences, and the tenth
that follows those trained on is the test.
"""

import math
import re
from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np

import lsazip
import lsazip.kenlm
from benchmarks.inputs import Run
from benchmarks.reporting import report
from benchmarks.timing import (
    LSAZIP,
    command_cost,
    cpu_seconds,
)
from lsazip.text.records import RecordOptions, read_records

MEGABYTES = 10  # of text to train on, unless --megabytes is given
TRAIN = [*LSAZIP, "train", "train.txt", "--tokens", "whitespace"]
KENLM = "lmplz -o 5 -S 100M -T . <train.txt >k.arpa 2>log && build_binary k.arpa k.bin 2>log"


def sentences(files: list[Path]) -> Iterator[str]:
    for batch in read_records(files, RecordOptions(usual_kind="files")):
        for text in batch.texts:
            spaced = " ".join(re.findall(r"\w+|[^\w\s]", text.lower()))
            yield from re.split(r"(?<=[.!?]) ", spaced)


def split(files: list[Path], megabytes: float, folder: Path) -> list[str]:
    """Write train.txt, and return the sentences of the test."""
    source, lines, size = sentences(files), [], 0
    while size < megabytes * 1e6 and (line := next(source, None)) is not None:
        lines.append(line)
        size += len(line.encode()) + 1
    test = list(islice(source, len(lines) // 10))
    if not test:
        lines, test = lines[: -len(lines) // 11], lines[-len(lines) // 11 :]
    (folder / "train.txt").write_text("\n".join(lines) + "\n", "utf-8")
    return test


def open_kenlm(path: Path) -> Any:
    import kenlm

    config = kenlm.Config()
    config.show_progress, config.arpa_complain = False, kenlm.ARPALoadComplain.NONE
    return kenlm.Model(str(path), config)


def speedup(ours: Callable[[], object], theirs: Callable[[], object]) -> float:
    """By turns, so that both meet the same load."""
    times = [(cpu_seconds(ours, 1), cpu_seconds(theirs, 1)) for _ in range(9)]
    return min(time for _, time in times) / min(time for time, _ in times)


def perplexity(bits: list[float]) -> float:
    return 2 ** (sum(bits) / len(bits))


def our_bits(path: Path, test: list[str]) -> list[float]:
    model = lsazip.load(path)
    return [bits for line in test for _, bits in model.surprisal(line)]


def beside_kenlm(run: Run) -> None:
    folder = run.folder
    test = split(run.files, run.megabytes or MEGABYTES, folder)
    theirs = command_cost("sh", "-c", KENLM, folder=folder)
    ours = command_cost(*TRAIN, "-o", "full.lsm", folder=folder)
    command_cost(*TRAIN, "--quantize", "-o", "small.lsm", folder=folder)
    command_cost("sh", "-c", "build_binary -T . trie k.arpa k.trie 2>log", folder=folder)
    size = {path.name: path.stat().st_size / 1e6 for path in folder.iterdir()}
    print(f"KenLM: {theirs.seconds:.1f} s, {size['k.bin']:.0f} MB, {size['k.trie']:.0f} MB trie")
    print(f"ours: {ours.seconds:.1f} s, {size['full.lsm']:.0f} MB, {size['small.lsm']:.0f} MB")
    report("training, against lmplz and build_binary", theirs.seconds / ours.seconds, "x", least=2)
    report("  its memory", ours.megabytes, "MB", most=300)
    report("file, of KenLM's binary", size["full.lsm"] / size["k.bin"], "", most=1)
    report("  quantized, of its trie", size["small.lsm"] / size["k.trie"], "", most=1)
    accuracy(folder, test)
    queries(folder, test)
    arpa(folder, test)


def kenlm_bits(path: Path, test: list[str]) -> tuple[list[float], list[bool]]:
    """Of each token, and whether it was unseen."""
    model = open_kenlm(path)
    scores = [each for line in test for each in model.full_scores(line)]
    return [-each[0] / math.log10(2) for each in scores], [each[2] for each in scores]


def accuracy(folder: Path, test: list[str]) -> None:
    theirs, unseen = kenlm_bits(folder / "k.bin", test)
    ours, small = our_bits(folder / "full.lsm", test), our_bits(folder / "small.lsm", test)
    print(f"perplexity: KenLM {perplexity(theirs):.1f}, ours {perplexity(ours):.1f}")
    report("perplexity, of KenLM's", perplexity(ours) / perplexity(theirs), "", most=0.99)
    seen = [[b for b, new in zip(bits, unseen, strict=True) if not new] for bits in (ours, theirs)]
    report("  without the unseen words", perplexity(seen[0]) / perplexity(seen[1]), "")
    report("  quantized, of ours", perplexity(small) / perplexity(ours), "", most=1.005)


def queries(folder: Path, test: list[str]) -> None:
    report("loading", 1e3 * cpu_seconds(lambda: lsazip.load(folder / "full.lsm")), "ms", most=50)
    ours, theirs = lsazip.load(folder / "full.lsm"), open_kenlm(folder / "k.bin")

    def each(model: Any, lines: list[str]) -> Callable[[], object]:
        return lambda: [model.score(line) for line in lines]

    many = speedup(lambda: ours.score_many(test), each(theirs, test))
    report("score_many, against kenlm.Model.score", many, "x", least=2)
    report("score, line by line", speedup(each(ours, test), each(theirs, test)), "x", least=1)
    again = [test[len(test) // 2]] * 5000
    report("  one line, repeated", speedup(each(ours, again), each(theirs, again)), "x", least=1)


def arpa(folder: Path, test: list[str]) -> None:
    command_cost(*LSAZIP, "export", "full.lsm", "-o", "full.arpa", folder=folder)
    ours, read = our_bits(folder / "full.lsm", test), kenlm_bits(folder / "full.arpa", test)[0]
    change = abs(perplexity(read) / perplexity(ours) - 1)
    report("KenLM's perplexity from our ARPA differs by", 1e6 * change, "ppm", most=1000)
    pairs = zip(
        our_bits(folder / "k.arpa", test), kenlm_bits(folder / "k.bin", test)[0], strict=True
    )
    worst = max(abs(one - other) for one, other in pairs) * math.log10(2)
    report("our scores from its ARPA differ by at most", 1e6 * worst, "e-6", most=100)


def scale(run: Run) -> None:
    """Time and memory for each n-gram, at one size and at ten times that."""
    folder, costs = run.folder, []
    usual = run.megabytes or MEGABYTES
    for megabytes in usual, 10 * usual:
        split(run.files, megabytes, folder)
        cost = command_cost(*TRAIN, "-o", "m.lsm", folder=folder)
        ngrams = sum(lsazip.load(folder / "m.lsm").settings["ngrams"])
        size = (folder / "train.txt").stat().st_size / 1e6
        print(f"{size:.0f} MB: {ngrams:,} n-grams, {cost.seconds:.1f} s, {cost.megabytes:.0f} MB")
        costs.append((cost.seconds / ngrams, cost.megabytes / ngrams))
    report("time for each n-gram, of that at a tenth", costs[1][0] / costs[0][0], "", most=1)
    report("memory for each n-gram", costs[1][1] / costs[0][1], "", most=1)
    cost = command_cost(*TRAIN, "-o", "m.lsm", "--memlimit", "150M", folder=folder)
    report("with --memlimit 150M", cost.megabytes * 1e6 / 2**20, "MiB", most=150)
    report("  its time", cost.seconds, "s")
    lines = (folder / "train.txt").read_bytes().splitlines(True)
    for name, half in ("a", lines[: len(lines) // 2]), ("b", lines[len(lines) // 2 :]):
        (folder / "train.txt").write_bytes(b"".join(half))
        command_cost(*TRAIN, "-o", f"{name}.lsm", folder=folder)
    for line in "prune m.lsm --size 100M", "interpolate a.lsm b.lsm":
        limited = *line.split(), "--memlimit", "200M", "-o", "out.lsm"
        own = command_cost("sh", "-c", '"$@" >log', "sh", *LSAZIP, *limited, folder=folder)
        report(f"{line}, of the time of training", own.seconds / cost.seconds, "", most=3)
        report("  with --memlimit 200M", own.megabytes * 1e6 / 2**20, "MiB", most=200)


def module(run: Run) -> None:
    import kenlm

    test = split(run.files, run.megabytes or MEGABYTES, run.folder)
    command_cost(*TRAIN, "-o", "m.arpa", folder=run.folder)
    path, split_test = run.folder / "m.arpa", [line.split() for line in test]
    peers = (lsazip.kenlm, lsazip.kenlm.Model(path)), (kenlm, open_kenlm(path))

    def by_words(names: ModuleType, model: Any) -> None:
        state, after = names.State(), names.State()
        for words in split_test:
            model.BeginSentenceWrite(state)
            for word in words:
                model.BaseScore(state, word, after)
                state, after = after, state

    def by_lines(_names: ModuleType, model: Any) -> list[float]:
        return [model.score(line) for line in test]

    for name, use in ("BaseScore", by_words), ("score", by_lines):
        ratio = speedup(*(partial(use, *peer) for peer in peers))
        report(f"{name}, against KenLM's", ratio, "x", least=1)
    worst = abs(np.subtract(*(by_lines(*peer) for peer in peers))).max()
    report("the scores differ by at most", 1e6 * worst, "e-6", most=100)
    loading = cpu_seconds(lambda: open_kenlm(path), 1) / cpu_seconds(lambda: lsazip.load(path), 1)
    report("reading ARPA, against KenLM", loading, "x", least=1)


def model_perplexity(model: lsazip.LanguageModel, test: list[str]) -> float:
    totals = model.totals(test)
    return 2 ** (totals["bits"].sum() / totals["tokens"].sum())


def pruning(run: Run) -> None:
    test = split(run.files, run.megabytes or MEGABYTES, run.folder)
    for predictor in "lsa", "kneser-ney":
        train = partial(lsazip.train, run.folder / "train.txt", 4, predictor, tokens="whitespace")
        whole = train()
        print(f"{predictor}: {model_perplexity(whole, test):.1f}")
        for counts in [0, 0, 1], [0, 1], [0, 3]:
            by_counts = train(prune=counts)
            share = sum(by_counts.settings["ngrams"]) / sum(whole.settings["ngrams"])
            small = whole.prune(size=len(by_counts.prior.to_bytes()))
            theirs, ours = model_perplexity(by_counts, test), model_perplexity(small, test)
            print(f"  --prune {counts} keeps {share:.0%}: {theirs:.1f}, by entropy {ours:.1f}")
            report("    by entropy, of that by counts", ours / theirs, "", most=1)


def merging(run: Run) -> None:
    """A model of the first file and a small one of the second, tested on the second."""
    models, megabytes = [], run.megabytes or MEGABYTES
    for file, size in zip(run.files[:2], (megabytes, megabytes / 10), strict=True):
        test = split([file], size, run.folder)
        models.append(lsazip.train(run.folder / "train.txt", tokens="whitespace"))
    dev, test = test[::2], test[1::2]
    merged = lsazip.interpolate(models, tune=dev)
    scores = [[x for line in test for x in each.token_scores(line)] for each in [*models, merged]]
    bits = np.array([[x.bits for x in each] for each in scores])
    unseen = np.array([[x.unseen for x in each] for each in scores])
    for name, kept in ("all words", slice(None)), ("words that both know", ~unseen.any(axis=0)):
        print(f"perplexity of {name}:", *(f"{2 ** each[kept].mean():.1f}" for each in bits))
    lacking = np.array([[len(merged.words) - len(each.words)] for each in models])
    shares = np.where(unseen[:2] & ~unseen[2], 1 / (lacking + 1), 1)
    mixed = merged.settings["weights"] @ (np.exp2(-bits[:2]) * shares)
    ratio = 2 ** (bits[2] + np.log2(mixed)).mean()
    report("merged, of mixing token by token", ratio, "", most=1.02)
