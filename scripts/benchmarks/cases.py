"""The table of benchmarks.

The case `group.name` is the function `name` in the module `group`, which takes a `Run`. A module
is imported only when one of its cases runs, so a peer is needed only by the cases that use it.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from benchmarks.inputs import SHARED

CORPORA = [SHARED / "corpora"]
BULK = sorted(SHARED.glob("bulk/*.xz"))
RECORDS = [SHARED / "records"]
LOGS = [
    path for path in [*BULK, *SHARED.glob("records/*")] if {".log", ".jsonl"} & {*path.suffixes}
]
SMALL_RECORDS = [*RECORDS, SHARED / "corpora/gsm8k_test.jsonl", SHARED / "corpora/oui.csv"]
BOOKS = [
    SHARED / "corpora" / name
    for name in [
        "kjv.txt",
        "warpeace.txt",
        "book1",
        "frankenstein.txt",
        "lcet10.txt",
        "alice29.txt",
    ]
]
TRAINING = [
    SHARED / "training" / f"{name}.jsonl.xz"
    for name in ["novels", "science", "reports", "nonfiction", "speeches", "technical"]
]


class Case(NamedTuple):
    summary: str
    paths: Sequence[Path] = CORPORA  # the files that its targets are set for
    is_slow: bool = False  # over about a minute


CASES = {
    # compression
    "levels.sizes": Case("each file at each level, beside the peers"),
    "levels.plot": Case("size against speed, both ways, beside zstd, xz and bsc", BULK, True),
    "levels.plot_with_llm": Case("the same with -p llm: minutes for each MB", BOOKS[-1:], True),
    "levels.hard_inputs": Case("inputs that are made to be slow", is_slow=True),
    "fastest.targets": Case("--fastest beside zstd and xz", [*BULK, *BOOKS[:2]]),
    "fastest.other_data": Case("binary data, small files and noise, beside gzip", BULK),
    "fastest.interfaces": Case("the command, pipes, lsazip.open and lines; memory", BULK),
    "fastest.threads": Case("two threads against one", BULK, True),
    "fastest.kernels": Case("its speed under each vector kernel", BULK),
    "bulk.sizes": Case("real files of many kinds, beside the peers and release 0.2.0", BULK),
    "bulk.speed": Case("the time of the default and --fast on them", BULK),
    "bulk.pieces": Case("the default beside each -p, on pieces of every size", BULK),
    "bulk.spellings": Case("UTF-16 and escaped JSON beside plain UTF-8", BULK),
    "bulk.joined": Case("a tar of unlike files beside the files one by one", BULK),
    "bulk.many_files": Case("two threads against one, on a folder of small files", BULK),
    "english.sizes": Case("the English priors beside mix, on books and pieces", BOOKS),
    "english.kernels": Case("their time under each vector kernel", BOOKS),
    "llm.sizes": Case("-p llm beside --best, on text that is newer than it and on pieces"),
    "llm.books": Case("the same on two whole books", [BOOKS[5], BOOKS[2]], True),
    "llm.speed": Case("its speed and its bits, beside transformers", BOOKS[5:], True),
    "llm.threads": Case("two threads against one, within a block", BOOKS[5:], True),
    "llm.kernels": Case("its speed under each vector kernel", BOOKS[5:]),
    "llm.start_and_memory": Case("the command on a sentence and on a book", BOOKS[2:3], True),
    "tables.sizes": Case("tables, JSON lines, dumps and logs at each level", RECORDS),
    "dictionaries.sizes": Case("small records beside zstd with a dictionary", SMALL_RECORDS),
    "dictionaries.training": Case("training and loading a dictionary", SMALL_RECORDS),

    # the container
    "archives.flushes": Case("logs that are flushed at every line, beside gzip", RECORDS),
    "archives.blocks": Case("the price of small blocks"),
    "archives.long": Case("--long, with and without repeats"),
    "archives.versions": Case("--long on a tar of versions of a source tree, by --on", (), True),
    "archives.file_objects": Case("file objects on 4 KB to 1 GB"),
    "commands.parts": Case("head, --range and --salvage"),
    "commands.live": Case("the delay of a line through --flush-timeout"),
    "commands.memory": Case("the command's memory on 1 GB"),
    "search.lszgrep": Case("lszgrep on 1 GB of JSON lines, beside zstd -dc | grep"),
    "search.index_sizes": Case("logs and JSON lines under --index, beside zstd -19", LOGS),
    "streams.start_up": Case("the command and Python on 4 KB"),
    "streams.threads": Case("two threads against one"),
    "streams.pipe": Case("memory on a long pipe"),

    # measuring
    "predictors.models": Case("the count-based predictors"),
    "predictors.steps": Case("single steps, beside NLTK"),
    "predictors.scale": Case("a huge alphabet, and ten times the tokens", is_slow=True),
    "rivals.counted": Case("the LSA beside Kneser-Ney, PPM, CTW and others"),
    "rivals.neural": Case("the LSA beside a transformer", is_slow=True),
    "states.short_texts": Case("short texts under a small and a large trained model"),
    "states.rivals": Case("coding short texts under the LSA's rivals"),
    "measuring.one_text": Case("tokenising, measure, and per-token rows"),
    "measuring.long": Case("measure on 400 MB"),
    "measuring.small_files": Case("compare on 1,000 files"),
    "measuring.trained": Case("1,000 short texts under --train"),
    "measuring.trained_models": Case("measure --model, beside score_many"),
    "measuring.study": Case("each option of a study, by the command and in Python"),

    # language models
    "ngrams.beside_kenlm": Case("training and scoring a 5-gram, beside KenLM", TRAINING),
    "filtering.beside_kenlm": Case("with a 5-gram, beside a loop over kenlm", TRAINING, True),
    "filtering.english": Case("the speed and memory of filter english", TRAINING),
    "filtering.kinds": Case("what it keeps of a labelled crawl", [SHARED / "curation/crawl.jsonl"]),
    "ngrams.module": Case("lsazip.kenlm beside KenLM's module", TRAINING),
    "ngrams.pruning": Case("pruning by entropy beside pruning by counts", TRAINING),
    "ngrams.merging": Case("interpolate beside a mixture made token by token", TRAINING),
    "ngrams.scale": Case("train, merge and prune at ten times the size", TRAINING, is_slow=True),

    # counts and experiments
    "estimates.speed": Case("every estimator, beside NLTK"),
    "estimates.accuracy": Case("the default estimators beside data amplification", is_slow=True),
    "experiments.speed": Case("simulate, and empirical-bayes"),
    "experiments.reproduce": Case("reproduce all", is_slow=True),
    "experiments.accuracy": Case("empirical-bayes beside Good-Turing and the LSA", is_slow=True),

    # everything
    "interfaces.commands": Case("every command, by the size of its input"),
    "interfaces.functions": Case("every public function, by the size of its input"),
}  # fmt: skip
