"""`lsazip filter` from end to end, on one thread.

The files are JSON lines with a `text`. They are cut into documents of 3,000 characters.
"""

import json
import sys
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import lsazip
from benchmarks.inputs import Run, read
from benchmarks.reporting import print_head, print_row, report
from benchmarks.timing import LSAZIP, command_cost, unit_seconds

DOCUMENT_CHARS = 3000
# The loop that people write. Like ours, it passes each kept line on as it is.
LOOP = """import json, kenlm, sys, time
model = kenlm.Model(sys.argv[1])
start = time.process_time()
with open("crawl.jsonl", encoding="utf-8") as lines:
    for line in lines:
        if model.perplexity(json.loads(line)["text"]) < 1e9:
            sys.stdout.write(line)
with open("seconds", "w") as file:
    print(time.process_time() - start, file=file)
"""
# So that only the model judges, as in the loop.
LENIENT = ["--max-repetition", "1", "--min-words", "0", "--max-fragments", "1"]


def documents(files: list[Path]) -> Iterator[str]:
    for path in files:
        for line in read(path).splitlines():
            text = json.loads(line)["text"]
            starts = range(0, len(text), DOCUMENT_CHARS)
            yield from (text[start : start + DOCUMENT_CHARS] for start in starts)


def write_crawl(texts: Iterator[str], megabytes: float, folder: Path) -> Path:
    with (path := folder / "crawl.jsonl").open("w") as file:
        for number, text in enumerate(islice(texts, int(megabytes * 1e6 / DOCUMENT_CHARS))):
            file.write(json.dumps({"id": number, "text": text}) + "\n")
    return path


def beside_kenlm(run: Run) -> None:
    """This needs KenLM's module. Its time leaves out loading the model, and ours does not."""
    texts = documents(run.files)
    model = lsazip.train(islice(texts, 3000), predictor="kneser-ney", tokens="whitespace")
    for name in ("m.lsm", "m.arpa"):
        model.save(run.folder / name)
    size = write_crawl(texts, run.megabytes or 80, run.folder).stat().st_size / 1e6
    ours = [*LSAZIP, "filter", "m.lsm", "crawl.jsonl", "-q", "--max-perplexity", "1e9"]
    times = []
    for _ in range(run.runs):
        costs = [command_cost(*ours, *more, folder=run.folder).seconds for more in (LENIENT, [])]
        command_cost(sys.executable, "-c", LOOP, "m.arpa", folder=run.folder)
        times.append([*costs, float((run.folder / "seconds").read_text())])
    own, with_signals, peer = map(min, zip(*times, strict=True))
    report("a 5-gram against json.loads and kenlm", peer / own, "x", least=3)
    report("  speed", size / own, "MB/s")
    report("  with the three signals too", peer / with_signals, "x")


def english(run: Run) -> None:
    """Its target is three times the speed of `score english` in release 0.2.0."""
    costs = []
    for share in (0.1, 1):
        path = write_crawl(documents(run.files), share * (run.megabytes or 40), run.folder)
        command = *LSAZIP, "filter", "english", path, "-q"
        costs.append([command_cost(*command), command_cost(*command, "--keep-best", "30%")])
    data = path.read_bytes()
    unit = unit_seconds(data[:4_000_000], 3) * len(data) / min(len(data), 4_000_000)
    report("filter english", costs[1][0].seconds / unit, "B")
    report("  speed", len(data) / 1e6 / costs[1][0].seconds, "MB/s")
    for name, small, large in zip(("", ", under --keep-best"), *costs, strict=True):
        report(
            f"  memory on ten times the input{name}",
            large.megabytes / small.megabytes,
            "x",
            most=1.1,
        )


def kinds(run: Run) -> None:
    """Each record of the files has a `kind`, of which "article" is the good one."""
    records = [json.loads(line) for path in run.files for line in read(path).splitlines()]
    every, kept = (Counter(x["kind"] for x in some) for some in (records, lsazip.filter(records)))
    print_head("Kind", "Records", "Kept")
    for kind, count in every.most_common():
        print_row(kind, count, kept[kind])
    print()
    report("articles kept", kept.pop("article", 0) / every.pop("article"), least=0.95)
    report("boilerplate kept", kept.pop("boilerplate", 0) / every.pop("boilerplate"), most=0.25)
    report("of any other kind, at most", max(kept[x] / every[x] for x in every), most=0.1)
    report("of them all", kept.total() / every.total(), most=0.03)
