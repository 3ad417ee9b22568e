"""The transformer beside --best, and beside `transformers` in 32-bit floats."""

import json
import statistics
import sys
import tempfile
import time
import warnings
from array import array
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import lsazip
from benchmarks.inputs import SHARED, Run, read
from benchmarks.reporting import print_head, print_row, report
from benchmarks.timing import command_cost, cpu_seconds, wall_seconds
from lsazip._core.mixing.bit_coder import BitCoder
from lsazip._core.runtime import simd
from lsazip.codecs.llm.choices import form_of
from lsazip.codecs.llm.format import code_tokens
from lsazip.codecs.llm.pinned import REPOSITORY, REVISION, pinned_model
from lsazip.codecs.llm.splitting import split

ROOT = Path(__file__).resolve().parents[2]
LEVELS = [{}, {"best": True}, {"predictor": "llm"}]
PIECE = 16_384
MOST_BYTES = {"alice29.txt": 17_450, "book1": 125_000}


def manual() -> bytes:
    """Text that is newer than the model."""
    return b"".join(page.read_bytes() for page in sorted(ROOT.glob("docs/**/*.md")))[:100_000]


def pieces() -> Iterator[tuple[str, bytes]]:
    news = map(json.loads, read(SHARED / "bulk/german-news.jsonl.xz").splitlines())
    sources = sorted(ROOT.glob("src/lsazip/archive/*.py"))
    for kind, data in {
        "prose": read(SHARED / "corpora/book1"),
        "mail": read(SHARED / "corpora/news"),
        "wiki": read(SHARED / "bulk/enwiki.xml.xz"),
        "code": b"".join(path.read_bytes() for path in sources),
        "French": read(SHARED / "corpora/fr_bovary.txt"),
        "German": "\n".join(record["text"] for record in news).encode(),
    }.items():
        yield kind, data[len(data) // 2 :][:PIECE]


def tokens_of(data: bytes) -> "array[int]":
    return split(pinned_model(), form_of(data).text_of(data), lambda: None)


def compared(name: str, data: bytes) -> tuple[int, float]:
    usual, best, size = (len(lsazip.compress(data, **o)) for o in LEVELS)
    print_row(name, len(data), usual, best, size, f"{size / best:.2f}")
    return size, size / best


def sizes(run: Run) -> None:
    print_head("Text", "Bytes", "Default", "`--best`", "`-p llm`", "Of `--best`")
    _, newer = compared("this manual", manual())
    ratios = [compared(kind, data)[1] for kind, data in pieces()]
    report("This manual against --best", newer, "x", most=0.72)
    report("Pieces of 16 KB against --best", statistics.geometric_mean(ratios), "x", most=0.62)


def books(run: Run) -> None:
    print_head("Text", "Bytes", "Default", "`--best`", "`-p llm`", "Of `--best`")
    for name, size in [(path.name, compared(path.name, read(path))[0]) for path in run.files]:
        report(name, size, "bytes", most=MOST_BYTES.get(name))


def in_floats(tokens: list[int]) -> tuple[float, float, float]:
    """The bits of one window, and the tokens a second for it and for single steps."""
    import torch
    from transformers import AutoModelForCausalLM

    torch.set_num_threads(1)
    network = AutoModelForCausalLM.from_pretrained(
        REPOSITORY, revision=REVISION, dtype=torch.float32
    )
    ids, losses, caches = torch.tensor([[0, *tokens]]), [], []

    def step() -> None:
        with warnings.catch_warnings(action="ignore"):  # the keyword is about to be renamed
            network(ids[:, :1], past_key_values=caches[0])

    with torch.inference_mode():
        caches.append(network(ids[:, :100]).past_key_values)
        steps = 1 / cpu_seconds(step, 40)
        window = cpu_seconds(lambda: losses.append(network(ids, labels=ids).loss.item()), 1)
    return losses[0] * len(tokens) * 1.4426950408889634, len(tokens) / window, steps


def wall(job: Callable[[], object]) -> float:
    start = time.perf_counter()
    job()
    return time.perf_counter() - start


def speed(run: Run) -> None:
    data, short = read(run.files[0]), manual()[:1000]
    window, n_tokens = tokens_of(manual())[:2047], len(tokens_of(data))
    bits, windows, steps = in_floats(window.tolist())
    lanes = code_tokens(BitCoder(None, int), pinned_model(), None, window, 1, sys.maxsize, id)
    ours = sum(memoryview(lanes.token_bits()).cast("d"))
    report("Bits against 32-bit floats, before mixing", ours / bits, "x", most=1.006)
    report("transformers, a window", windows, "tok/s")
    report("transformers, single steps", steps, "tok/s")
    archives = []
    seconds = cpu_seconds(lambda: archives.append(lsazip.compress(data, "llm", threads=1)), 1)
    report("Compressing", n_tokens / seconds, "tok/s", note=f"{len(data) / seconds:,.0f} B/s")
    report("  against transformers", n_tokens / seconds / windows, "x", least=6)
    seconds = cpu_seconds(lambda: lsazip.decompress(archives[0], threads=1), 1)
    report("Decompressing", n_tokens / seconds, "tok/s", note=f"{len(data) / seconds:,.0f} B/s")
    report("  against transformers", n_tokens / seconds / windows, "x", least=3)
    archive = lsazip.compress(short, "llm")
    rate = len(tokens_of(short)) / cpu_seconds(lambda: lsazip.decompress(archive, threads=1), 3)
    report("Decompressing 1 KB", rate, "tok/s")
    report("  against single steps", rate / steps, "x", least=8)


def threads(run: Run) -> None:
    data = read(run.files[0])[:40_000]
    archive = lsazip.compress(data, "llm")
    for name, job in {
        "Compressing": lambda n: lsazip.compress(data, "llm", threads=n),
        "Decompressing": lambda n: lsazip.decompress(archive, threads=n),
    }.items():
        one, two = (wall(partial(job, n)) for n in (1, 2))
        report(f"{name}, two threads against one", one / two, "x", least=1.7)


def kernels(run: Run) -> None:
    data = read(run.files[0])[:16_384]
    archive, n_tokens = lsazip.compress(data[:1000], "llm"), len(tokens_of(data))
    for kernel in (name for name in simd.KERNELS if name not in ("plain", "sse2")):
        simd.use_kernel(kernel)
        seconds = cpu_seconds(lambda: lsazip.compress(data, "llm", threads=1), 1)
        report(f"Compressing 16 KB under {kernel}", n_tokens / seconds, "tok/s")
        seconds = cpu_seconds(lambda: lsazip.decompress(archive, threads=1), 1)
        report("  decompressing 1 KB", len(tokens_of(data[:1000])) / seconds, "tok/s")


def start_and_memory(run: Run) -> None:
    pinned_model()
    with tempfile.TemporaryDirectory() as folder:
        path, command = Path(folder, "text"), [sys.executable, "-m", "lsazip", "compress"]
        path.write_bytes(b"Thank you very much for your letter.")
        command += ["-kf", "-p", "llm", str(path)]
        report("The command on one sentence", wall_seconds(command, 5), "s", most=0.5)
        path.write_bytes(read(run.files[0]))
        report("Its memory on a book", command_cost(*command).megabytes, "MB", most=1000)
