"""Time every command and public function on a tiny, a usual and a ten-times input.

The text is WordNet (Debian's dict-wn), on which nothing was tuned. Each cell is one run in a
fresh process: CPU seconds and peak memory. A command's time includes start-up; a function's
does not. The output is the table in docs/performance.md.

    python scripts/bench_everything.py [WORD ...]    # only the jobs whose name has a WORD
"""

import gzip
import subprocess
import sys
import tempfile
from pathlib import Path

WORDNET = Path("/usr/share/dictd/wn.dict.dz")
SIZES = (4_000, 3_000_000, 30_000_000)

# Each runs in a folder that holds `text`. {n} is its length over 5: about its number of words.
COMMANDS = {
    "compress": "lsazip compress -f -T1 text",
    "decompress": "lsazip decompress -c -T1 text.lsz",
    "test": "lsazip test -T1 text.lsz",
    "info": "lsazip info text.lsz",
    "compress --fast": "lsazip compress -c -T1 --fast text",
    "compress -p lsa --order 2": "lsazip compress -c -T1 -p lsa --order 2 text",
    "peer: xz -9": "xz -9 -c -T1 text",
    "peer: bzip3": "bzip3 -c text",
    "measure": "lsazip measure text",
    "measure --order 2": "lsazip measure text --order 2",
    "measure -p mix": "lsazip measure text -p mix",
    "measure --per-token": "lsazip measure text --per-token bits.csv",
    "measure --report": "lsazip measure text --report page.html",
    "compare": "lsazip compare text",
    "compare --coded": "lsazip compare text --coded",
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
    "nltk": "import nltk.lm",
    "pyppmd": "import pyppmd",
    "regex": "import regex",
}
# name: (what it needs from SETUP, the statement to time)
FUNCTIONS = {
    "compress": ("data", "lsazip.compress(data, threads=1)"),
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
    "reproduce": ("", "lsazip.reproduce('table5', trials=2 + {n} // 30_000)"),
}

TIMED_STATEMENT = """import resource, time, numpy, lsazip
[getattr(lsazip, name) for name in lsazip.__all__ if 'lsazip.' + name in {statement!r}]
{setup}
start = time.thread_time()
{statement}
print(time.thread_time() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss)
"""
TIMED_COMMAND = """import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(used.ru_utime + used.ru_stime, used.ru_maxrss)
"""


def command_program(command: str) -> list[str]:
    words = command.split()
    if words[0] == "lsazip":
        words[:1] = [sys.executable, "-m", "lsazip"]
    return [TIMED_COMMAND, *words]


def function_program(needs: str, statement: str) -> list[str]:
    setup = "\n".join(SETUP[need] for need in needs.split())
    return [TIMED_STATEMENT.format(setup=setup, statement=statement)]


def cell(program: list[str], folder: Path) -> str:
    words = str((folder / "text").stat().st_size // 5)
    arguments = [part.replace("{n}", words) for part in program]
    output = subprocess.check_output([sys.executable, "-c", *arguments], cwd=folder)
    seconds, kilobytes = map(float, output.split())
    time = f"{seconds * 1000:.2g} ms" if seconds < 0.0995 else f"{seconds:.2f} s"
    return f"{time}, {kilobytes / 1024:.0f} MB"


def make_folders(root: Path) -> list[Path]:
    folders = [root / str(size) for size in SIZES]
    for folder, size in zip(folders, SIZES, strict=True):
        folder.mkdir()
        with gzip.open(WORDNET) as source, (folder / "text").open("wb") as text:
            for _ in range(size // 1000):  # in pieces: a child's peak starts from its parent's
                text.write(source.read(1000))
        subprocess.run([sys.executable, "-m", "lsazip", "text"], cwd=folder, check=True)
    return folders


def main() -> None:
    tables = {
        "Command": {name: command_program(command) for name, command in COMMANDS.items()},
        "Python": {name: function_program(*job) for name, job in FUNCTIONS.items()},
    }
    with tempfile.TemporaryDirectory() as root:
        folders = make_folders(Path(root))
        for title, programs in tables.items():
            print(f"\n| {title} | 4 KB | 3 MB | 30 MB |\n| --- | ---: | ---: | ---: |")
            for name, program in programs.items():
                if not sys.argv[1:] or any(word in name for word in sys.argv[1:]):
                    cells = " | ".join(cell(program, folder) for folder in folders)
                    print(f"| {name} | {cells} |", flush=True)


if __name__ == "__main__":
    main()
