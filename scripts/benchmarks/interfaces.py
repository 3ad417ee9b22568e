"""Every command and public function on 4 KB and 3 MB of text, and on --megabytes of it.

Each cell is one run in a fresh process: CPU time and peak memory. A command's time includes
start-up, and a function's does not.
"""

import subprocess
from collections.abc import Callable
from pathlib import Path

from benchmarks.inputs import Run, long_text
from benchmarks.reporting import print_head, print_row
from benchmarks.timing import LSAZIP, Cost, command_cost, statement_cost

SIZES = {"4 KB": 4_000, "3 MB": 3_000_000}

# Each runs in a folder that holds `text`. {n} is its length over 5: about its number of words.
COMMANDS = {
    "compress": "lsazip compress -f -T1 text",
    "decompress": "lsazip decompress -c -T1 text.lsz",
    "test": "lsazip test -T1 text.lsz",
    "info": "lsazip info text.lsz",
    "compress --fastest": "lsazip compress -c -T1 --fastest text",
    "compress --fast": "lsazip compress -c -T1 --fast text",
    "compress --best": "lsazip compress -c -T1 --best text",
    "compress --index": "lsazip compress -c -T1 --index text",
    "decompress --shard": "lsazip decompress -T1 --shard 1/2 text.lsz",
    "compress --long": "lsazip compress -c -T1 --long text",
    "compress -p lsa --order 2": "lsazip compress -c -T1 -p lsa --order 2 text",
    "peer: xz -9": "xz -9 -c -T1 text",
    "peer: bzip3": "bzip3 -c text",
    "measure": "lsazip measure text",
    "measure --order 2": "lsazip measure text --order 2",
    "measure -p mix": "lsazip measure text -p mix",
    "measure -p english": "lsazip measure text -p english",
    "measure --per-token": "lsazip measure text --per-token bits.csv",
    "measure --report": "lsazip measure text --report page.html",
    "compare": "lsazip compare text",
    "compare --coded": "lsazip compare text --coded",
    "compare --per-byte": "lsazip compare text --per-byte",
    "dictionary": "lsazip dictionary text -f -o text.lsd",
    "train": "lsazip train text -o text.lsm",
    "interpolate": "lsazip interpolate text.lsm text.lsm -o both.lsm",
    "prune": "lsazip prune text.lsm --threshold 1e-6 -o small.lsm",
    "score": "lsazip score text.lsm text",
    "score english": "lsazip score english text",
    "filter english": "lsazip filter english text",
    "estimate": "lsazip estimate text",
    "smooth": "lsazip smooth text",
    "simulate": "lsazip simulate loss -t zipf:1.5 -d 10000 -n {n} --trials 20",
    "corpus list": "lsazip corpus list",
}

SETUP = {
    "data": "data = open('text', 'rb').read()",
    "archive": "archive = open('text.lsz', 'rb').read()",
    "ids": "ids = lsazip.tokenize('text').ids",
    "listed": "listed = lsazip.tokenize('text').ids.tolist()",
    "counts": "counts = numpy.bincount(lsazip.tokenize('text').ids)",
    "model": "model = lsazip.predictor('lsa', 10**6)",
    "chain": "chain = lsazip.predictor('lsa', 10**6, order=2)",
    "kt": "kt = lsazip.predictor('kt', 10**6)",
    "blob": "blob = lsazip.encode(ids, model)",
    "trained": "trained = lsazip.predictor('lsa', 10**6, order=2).extend(ids)",
    "lines": "lines = open('text').read().splitlines()",
    "lm": "lm = lsazip.train(lines)",
    "records": "records = data.splitlines()",
    "english": "english = lsazip.Dictionary.english()",
    "nltk": "import nltk.lm",
    "pyppmd": "import pyppmd",
    "regex": "import regex",
}
# name: (what it needs from SETUP, the statement to time)
FUNCTIONS = {
    "compress": ("data", "lsazip.compress(data, threads=1)"),
    "compress, fastest": ("data", "lsazip.compress(data, fastest=True, threads=1)"),
    "decompress": ("archive", "lsazip.decompress(archive, threads=1)"),
    "peer: PPMd, order 8": ("data pyppmd", "pyppmd.compress(data, max_order=8, mem_size=2**28)"),
    "Compressor, by lines": (
        "data",
        "packer = lsazip.Compressor(threads=1)\n"
        "for line in data.splitlines(True): packer.compress(line)\npacker.flush()",
    ),
    "Decompressor, by 4 KB": (
        "archive",
        "reader = lsazip.Decompressor()\n"
        "for at in range(0, len(archive), 4096): reader.decompress(archive[at : at + 4096])",
    ),
    "open, by lines": ("", "sum(1 for line in lsazip.open('text.lsz', 'rt', threads=1))"),
    "Dictionary.train": ("data records", "lsazip.Dictionary.train(records)"),
    "compress_many, in English": (
        "data records english",
        "english.compress_many(records, threads=1)",
    ),
    "train": ("lines", "lsazip.train(lines)"),
    "interpolate": ("lines lm", "lsazip.interpolate([lm, lm])"),
    "prune": ("lines lm", "lm.prune(threshold=1e-6)"),
    "score_many": ("lines lm", "lm.score_many(lines)"),
    "filter": ("lines", "lsazip.filter(lines)"),
    "tokenize": ("", "lsazip.tokenize('text')"),
    "peer: regex and a dict": (
        "regex",
        "seen = {}\nwords = regex.findall(r'\\w+|\\S', open('text').read())\n"
        "[seen.setdefault(word, len(seen)) for word in words]",
    ),
    "measure": ("", "lsazip.measure('text')"),
    "compare": ("", "lsazip.compare('text')"),
    "codelength, Meter": ("ids model", "lsazip.codelength(ids, model)"),
    "surprisal": ("ids model", "lsazip.surprisal(ids, model)"),
    "encode": ("ids model", "lsazip.encode(ids, model)"),
    "decode": ("ids model blob", "lsazip.decode(blob, model)"),
    "prob and update (kt)": ("listed kt", "for id in listed: kt.prob(id), kt.update(id)"),
    "extend (order 2)": ("ids chain", "chain.extend(ids)"),
    "peer: NLTK's trigram counts": (
        "listed nltk",
        "nltk.lm.NgramCounter([nltk.everygrams(listed, max_len=3)])",
    ),
    "top, distribution": ("ids trained", "trained.top(10), trained.distribution()"),
    "sample, 100 tokens": ("ids trained", "trained.sample(100, seed=0)"),
    "copy": ("ids trained", "trained.copy()"),
    "estimate": ("counts", "lsazip.estimate(counts)"),
    "smooth": ("counts", "lsazip.smooth(counts)"),
    "peer: NLTK's Simple Good-Turing": (
        "counts nltk",
        "nltk.SimpleGoodTuringProbDist(nltk.FreqDist(dict(enumerate(counts.tolist()))))",
    ),
    "Simulation.regret": ("", "lsazip.Simulation('zipf:1.5', {n}, 10**4, trials=20).regret('lsa')"),
    "draw_prior": ("", "lsazip.draw_prior({n}, 10)"),
    "predicted_regret": ("", "lsazip.predicted_regret(2, 10**5, {n})"),
}


def command(name: str, folder: Path, words: int) -> Cost:
    program, *arguments = COMMANDS[name].replace("{n}", str(words)).split()
    return command_cost(*(LSAZIP if program == "lsazip" else [program]), *arguments, folder=folder)


def function(name: str, folder: Path, words: int) -> Cost:
    needs, statement = FUNCTIONS[name]
    setup = "\n".join(SETUP[need] for need in needs.split())
    return statement_cost(setup, statement.replace("{n}", str(words)), folder)


def cell(cost: Cost) -> str:
    seconds = cost.seconds
    time = f"{seconds * 1000:.2g} ms" if seconds < 0.0995 else f"{seconds:.2f} s"
    return f"{time}, {cost.megabytes:.0f} MB"


def print_table(
    title: str, names: list[str], job: Callable[[str, Path, int], Cost], run: Run
) -> None:
    sizes = SIZES | ({f"{run.megabytes} MB": run.megabytes * 10**6} if run.megabytes else {})
    print_head(title, *sizes)
    for label, size in sizes.items():
        (run.folder / label).mkdir()
        (run.folder / label / "text").write_bytes(long_text(run.files, size))
        for line in ("text", "train text -o text.lsm"):
            subprocess.run([*LSAZIP, *line.split()], cwd=run.folder / label, check=True)
    for name in names:
        if run.rows in name and (run.peers or not name.startswith("peer")):
            costs = (job(name, run.folder / label, size // 5) for label, size in sizes.items())
            print_row(name, *map(cell, costs))


def commands(run: Run) -> None:
    print_table("Command", list(COMMANDS), command, run)


def functions(run: Run) -> None:
    print_table("Python", list(FUNCTIONS), function, run)
