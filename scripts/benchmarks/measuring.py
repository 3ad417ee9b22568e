"""Reading, measuring and comparing, in B."""

import io
import re
import statistics
import tempfile
import warnings
from collections import deque
from collections.abc import Callable
from functools import partial
from pathlib import Path

import lsazip
from benchmarks.inputs import BIBLE, Run, long_text, main_text, read
from benchmarks.reporting import print_head, print_row, report
from benchmarks.timing import (
    LSAZIP,
    command_cost,
    cpu_seconds,
    unit_seconds,
)
from lsazip.models.model import Model
from lsazip.report.per_token import write_per_token
from lsazip.scoring.loop import evaluate
from lsazip.text.reading import Held
from lsazip.text.records import RecordOptions, read_records

TABLE_7 = "10000,30000,100000,300000,915860"
SMALL_FILES, SMALL_CHARACTERS = 1000, 4000


def command_seconds(*arguments: object, runs: int = 3) -> float:
    return statistics.median(command_cost(*LSAZIP, *arguments).seconds for _ in range(runs))


def split_with_re(path: Path) -> list[int]:
    """The peer: what a researcher would write to number the words of a file."""
    numbers: dict[str, int] = {}
    words = re.findall(r"\w+(?:['’]\w+)*|\S", path.read_text("utf-8-sig", "replace"))
    return [numbers.setdefault(word, len(numbers)) for word in words]


def one_text(run: Run) -> None:
    text = main_text(run.files)
    unit = unit_seconds(read(text))

    def write_csv() -> None:
        with tempfile.TemporaryFile() as stream:
            write_per_token(lsazip.measure(text, per_token=True).per_token, "csv", stream)

    print(f"{text.name}: B = {unit:.3f} s")
    if text.name == BIBLE:
        table = command_seconds("compare", text, "--tokens", "kjv", "--prefixes", TABLE_7)
        report("Table 7, the whole process", table / unit, "B", most=8)
    report("tokenising by words", cpu_seconds(lambda: lsazip.tokenize(text)) / unit, "B", most=1.5)
    report("  the same with re and a dict", cpu_seconds(lambda: split_with_re(text)) / unit, "B")
    report("measure, from the file", cpu_seconds(lambda: lsazip.measure(text)) / unit, "B")
    report("per-token CSV, from the file", cpu_seconds(write_csv) / unit, "B", most=5)


def long(run: Run) -> None:
    text, size = main_text(run.files), (run.megabytes or 400) * 10**6
    with tempfile.NamedTemporaryFile() as file:
        file.write(long_text([text], size))
        file.flush()
        cost = command_cost(*LSAZIP, "measure", file.name)
    per_byte = cpu_seconds(lambda: lsazip.measure(text)) / text.stat().st_size
    what = f"{size // 10**6} MB of text"
    report(f"{what}, cost per byte", cost.seconds / size / per_byte, "x", most=1.5)
    report(f"{what}, peak memory", cost.megabytes, "MB", most=500)


def small_files(run: Run) -> None:
    data = read(main_text(run.files))
    text = data.decode(errors="ignore")
    for number in range(SMALL_FILES):
        start = number * max(len(text) - SMALL_CHARACTERS, 0) // SMALL_FILES
        Path(run.folder, f"{number}.txt").write_text(
            text[start : start + SMALL_CHARACTERS], "utf-8"
        )

    def seconds(alphabet: int, *predictors: str) -> float:
        named = [word for name in predictors for word in ("-p", name)]
        return command_seconds("compare", run.folder, "--alphabet", alphabet, *named)

    report("1,000 files, seven predictors", seconds(10**6) / unit_seconds(data), "B")
    rules = ("kt", "good-turing", "lsa:max-depth=40")  # plain lsa has more depths at a larger d
    ratio = seconds(2**32, *rules) / seconds(10**4, *rules)
    report("1,000 files, d = 2^32 against 10,000", ratio, "x", most=1.5)


def trained(run: Run) -> None:
    path = main_text(run.files)
    words = read(path).split()
    starts = (number * len(words) // SMALL_FILES for number in range(SMALL_FILES))
    lines = [b" ".join(words[start : start + 20]) for start in starts]

    def seconds(count: int, frozen: bool) -> float:
        def run() -> None:
            texts = map(io.BytesIO, lines[:count])
            lsazip.compare(texts, "lsa", train=path, order=2, frozen=frozen)

        return cpu_seconds(run, runs=3)

    for name, frozen in [("adapting", False), ("frozen", True)]:
        ratio = seconds(SMALL_FILES, frozen) / seconds(1, frozen)
        report(f"--train, {name}: 1,000 short texts against one", ratio, "x", most=2)


def study(run: Run) -> None:
    """Each feature of a study, through the command and Python, on 4 KB and on the whole text."""
    import pandas as pd

    data = read(main_text(run.files))
    unit, lines = unit_seconds(data), data.decode(errors="ignore").splitlines(keepends=True)
    texts = ["".join(lines)[:SMALL_CHARACTERS], "".join(lines)]
    print_head("What", "4 KB, command", "4 KB, Python", "Whole, command", "Whole, Python")
    paths = [Path(run.folder, name) for name in ("small.txt", "whole.txt", "held-out.txt")]
    for path, text in zip(paths, [*texts, "".join(lines[-200:])], strict=True):
        path.write_text(text, "utf-8")

    def row(what: str, command: str, job: Callable[[str], object]) -> None:
        cells = [["", ""], ["", ""]]
        for size, (path, text) in enumerate(zip(paths, texts, strict=False)):
            scale, style = (1 / unit, "{:.2g} B") if size else (1000, "{:.0f} ms")
            runs = 1 if size else 3
            if command:
                words = command.format(path, paths[2]).split()
                cells[size][0] = style.format(scale * command_seconds(*words, runs=runs))
            cells[size][1] = style.format(scale * cpu_seconds(partial(job, text), runs))
        print_row(what, *cells[0], *cells[1])

    def measuring(**options: object) -> Callable[[str], object]:
        return lambda text: lsazip.measure(text=text, **options)

    def learning_curve(text: str) -> object:
        sizes = [10**power for power in range(2, 7)]
        return lsazip.measure(paths[2], train_text=text, train_sizes=sizes, order=2, frozen=True)

    def shown(text: str) -> object:
        costs = lsazip.measure(text=text, per_token=True).per_token
        return costs.to_pandas(), costs._repr_html_()

    warnings.simplefilter("ignore")
    row("`measure`", "measure {}", measuring())
    row("`--per-byte`", "measure {} --per-byte", measuring(per_byte=True))
    row("`--order 2`", "measure {} --order 2", measuring(order=2))
    by_line = measuring(order=2, records="lines")
    row("`--order 2 --records lines`", "measure {} --order 2 --records lines", by_line)
    row("`--order 0-3`", "measure {} --order 0-3", measuring(order=range(4)))
    tokens = measuring(tokens=["words", "chars", "bytes"])
    row("three `--tokens`", "measure {} --tokens words --tokens chars --tokens bytes", tokens)
    curve = "measure {1} --train {0} --train-sizes 1e2,1e3,1e4,1e5,1e6 --order 2 --frozen"
    row("five `--train-sizes`", curve, learning_curve)
    row("a list of tokens", "", lambda text: lsazip.measure(text=text.split()))
    row("a Series of lines", "", lambda text: lsazip.measure(text=pd.Series(text.split("\n"))))
    row("per-token frame and display", "", shown)


def _score_rows(model: Model, lines: list[str]) -> None:
    source = Held("lines", "\n".join(lines).encode())
    deque(evaluate(model, read_records([source], RecordOptions()), per_byte=True), 0)


def trained_models(run: Run) -> None:
    lines = read(main_text(run.files)).decode(errors="replace").splitlines()
    held_out, model = lines[len(lines) // 2 :], lsazip.train(lines[: len(lines) // 2])
    text = "\n".join(held_out)
    for name, scorer in [("a 5-gram", model), ("english", lsazip.load("english"))]:
        unit = cpu_seconds(partial(scorer.score_many, held_out))
        report(f"{name}: score_many", len(text) / unit / 1e6, "MB/s")
        work = partial(_score_rows, scorer, held_out)
        report("  score with bits per byte, against it", cpu_seconds(work) / unit, "x")
        for per_byte in (False, True):
            work = partial(lsazip.measure, text=text, predictor=scorer, per_byte=per_byte)
            report(f"  measure{', per byte' * per_byte}, against it", cpu_seconds(work) / unit, "x")
