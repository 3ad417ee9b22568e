import csv
import errno
import gzip
import io
import json
import re
import sys
from html.parser import HTMLParser
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner
from tokenizers import Tokenizer, models, pre_tokenizers

from lsazip.cli.main import cli
from lsazip.codecs.english.prior import shipped

TRICKY = '<script>alert(1)</script> =1+1 [bold] $x^$ \x1b[31m "a,b" 中文 =1+1\n'
TRICKY_NAME = "=<script>$x^$[bold]\x1b[31m.txt"
RULES = ["laplace", "kt", "braess-sauer", "ristad", "good-turing", "lsa"]
# From Feder, Fogel and Urbanke (2026): distinct, entropy, each rule's redundancy, best depth.
TABLE_7 = {
    10_000: (1160, 7.56, [4.597, 3.846, 3.805, 1.193, 1.066, 1.052], 21),
    30_000: (2119, 7.87, [3.225, 2.512, 2.489, 0.709, 0.606, 0.598], 21),
    100_000: (3839, 8.02, [1.911, 1.359, 1.350, 0.381, 0.310, 0.306], 21),
    300_000: (6922, 8.18, [1.026, 0.679, 0.677, 0.224, 0.170, 0.168], 19),
    915_860: (13_550, 8.48, [0.478, 0.303, 0.302, 0.137, 0.097, 0.095], 15),
}
TABLE_8 = [
    (256, 40, 0.766, 6.315, [7.132, 7.143, 7.254, 9.781, 10.445]),
    (512, 60, 0.837, 6.098, [7.100, 7.113, 7.227, 10.172, 10.868]),
]


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("a.txt").write_text("the cat saw the dog , and the dog saw the bird\n" * 30)
    Path(TRICKY_NAME).write_text(TRICKY, "utf-8")


def run(line, *more, input=None):
    result = CliRunner().invoke(cli, [*line.split(), *map(str, more)], input=input)
    assert result.exit_code == 0, result.output or result.exception
    return result.stdout


def rows(line, *more, input=None):
    return json.loads(run(f"{line} --format json", *more, input=input))


def test_table_7(shared):
    prefixes = ",".join(map(str, TABLE_7))
    found = rows(f"compare --tokens kjv --prefixes {prefixes}", shared / "corpora/kjv.txt")
    for length, (distinct, entropy, redundancies, depth) in TABLE_7.items():
        line = {row["predictor"]: row for row in found if row["tokens"] == length}
        assert [round(line[rule]["redundancy"], 3) for rule in RULES] == redundancies
        lsa = line["lsa"]
        assert (lsa["distinct"], round(lsa["entropy"], 2)) == (distinct, entropy)
        assert (lsa["best_depth"], lsa["rank"]) == (depth, 1)


@pytest.mark.parametrize(("states", "depths", "coverage", "entropy", "bits"), TABLE_8)
def test_table_8(shared, states, depths, coverage, entropy, bits):
    rules = f"-p lsa:max-depth={depths} -p good-turing -p ristad -p kt -p laplace"
    line = f"compare --tokens kjv --contexts top:{states} {rules}"
    found = rows(line, shared / "corpora/kjv.txt")
    assert [row["bits_per_transition"] for row in found] == pytest.approx(bits, abs=0.002)
    assert round(found[0]["state_coverage"], 3) == coverage
    assert found[0]["conditional_entropy"] == pytest.approx(entropy, abs=0.002)


def test_the_formats_agree_and_state_their_terms():
    [row] = rows("measure a.txt --coded")
    [line] = csv.DictReader(io.StringIO(run("measure a.txt --coded --format csv")))
    assert line == {key: "" if value is None else str(value) for key, value in row.items()}
    for command in ("measure", "compare"):
        table = run(f"{command} a.txt --coded")
        for part in ("words", "utf-8", "1,000,000", "bits per token", "unigram", "token ids only"):
            assert part in table
        assert f"{row['redundancy']:.3f}" in table


def test_standard_input_also_feeds_the_baselines():
    piped = rows("compare - -p kt --baselines", input=Path("a.txt").read_bytes())
    assert [{**row, "file": "a.txt"} for row in piped] == rows("compare a.txt -p kt --baselines")


def test_per_token_formats_agree():
    [row] = rows("measure --tokens whitespace --exact --per-token t.csv", TRICKY_NAME)
    for name in ("t.jsonl", "t.npy"):
        run("measure --tokens whitespace --exact --per-token", name, TRICKY_NAME)
    lines = [json.loads(line) for line in Path("t.jsonl").read_text().splitlines()]
    cells = list(csv.DictReader(io.StringIO(Path("t.csv").read_text("utf-8"))))
    assert [line["token"] for line in lines] == TRICKY.split()
    assert [cell["token"] for cell in cells][1:6] == [
        "'=1+1",
        "[bold]",
        "$x^$",
        r"\x1b[31m",
        '"a,b"',
    ]
    for name in ("position", "offset", "new", "bits"):
        column = np.load("t.npy")[name].astype(float)
        assert [float(line[name]) for line in lines] == pytest.approx(column, abs=1e-9)
        assert [float(cell[name]) for cell in cells] == pytest.approx(column, abs=1e-9)
    assert sum(line["bits"] for line in lines) == pytest.approx(row["bits"], abs=1e-6)
    printed = run("measure --tokens whitespace --exact --per-token -", TRICKY_NAME)
    assert printed == Path("t.csv").read_text("utf-8")


def test_listings_in_every_format():
    line = "measure a.txt --contexts top:1 --states"
    assert rows(line)[0]["states"][1]["state"] == ["the"]
    assert run(f"{line} --format csv").splitlines()[2].startswith("the,120,3,")
    assert "(shared)" in run(line)
    assert len(rows("measure a.txt --costliest 3")[0]["costliest"]) == 3
    assert len(run("measure a.txt --costliest 3 --format csv").splitlines()) == 4


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.links, self.text = set(), [], ""
        self.feed(Path(path).read_text("utf-8"))

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)
        self.links += [value for name, value in attrs if name.endswith(("href", "src"))]

    def handle_data(self, data):
        self.text += data


@pytest.mark.parametrize(("command", "others"), [("measure", []), ("compare", ["a.txt"])])
def test_users_text_stays_text(command, others):
    arguments = ["--tokens", "whitespace", TRICKY_NAME, *others]
    table = run(f"{command} --report r.html --plot p.svg", *arguments)
    assert r"[bold]\x1b[31m.txt" in table
    assert "\x1b" not in table
    assert run(f"{command} --format csv", *arguments).splitlines()[1].startswith("'=<script>")
    for page in (Page("r.html"), Page("p.svg")):
        assert "svg" in page.tags
        assert "script" not in page.tags
        assert all(link.startswith("#") for link in page.links)
        assert r"Redundancy on =<script>$x^$[bold]\x1b[31m.txt" in page.text
    assert TRICKY.replace("\x1b", r"\x1b").strip() in Page("r.html").text


@pytest.mark.parametrize(("name", "magic"), [("p.png", b"\x89PNG"), ("p.PDF", b"%PDF")])
def test_plots(name, magic):
    run("compare a.txt --order 1 --plot", name)
    assert Path(name).read_bytes().startswith(magic)


@pytest.mark.parametrize(
    ("line", "status", "cause"),
    [
        ("measure absent.txt", 1, "absent.txt: No such file"),
        ("compare a.txt absent.txt", 1, "absent.txt: No such file"),
        ("measure empty.txt", 1, "empty.txt: is empty"),
        ("compare a.txt empty.txt", 1, "empty.txt: is empty"),
        ("measure a.txt --train empty.txt", 1, "empty.txt: is empty"),
        ("measure folder", 1, "folder: Is a directory"),
        ("compare folder", 1, "no files"),
        ("measure a.txt --alphabet 6", 1, "at least 7, not 6: raise --alphabet"),
        ("measure ids.csv --tokens ids --alphabet 9", 1, "raise --alphabet"),
        ("measure ids.csv --tokens ids", 2, "needs --alphabet"),
        ("measure a.txt --tokens ids --alphabet 9", 1, "'the' is not an id"),
        ("measure a.txt --tokens wordz", 2, "--tokens must be"),
        ("measure a.txt --tokens bytes --lowercase", 2, "--lowercase"),
        ("measure a.txt -p nothing", 2, "nothing"),
        ("compare a.txt -p lsa:width=3", 2, "width"),
        ("measure --corpus nothing", 2, "python-docs"),
        ("measure", 2, "give one FILE"),
        ("compare", 2, "give a FILE"),
        ("measure - --train -", 2, "only once"),
        ("measure a.txt --prefixes 10,000", 2, "not 10,000"),
        ("measure a.txt --prefixes 5,nan", 2, "'nan'"),
        ("compare a.txt -p mix --order 2", 2, "takes no --order"),
        ("measure a.txt --per-token - --costliest 3", 2, "name a file"),
        ("measure a.txt --prefixes 0", 2, "positive"),
        ("simulate -t zipf --plot absent/p.png", 1, "no such folder"),
        ("measure a.txt --order 1,2 --costliest 3", 2, "not a sweep"),
        ("measure a.txt --order 1,2 --contexts all --states", 2, "not a sweep"),
        ("compare a.txt --order 1,x", 2, "'x'"),
        ("compare a.txt --order 1,99", 2, "not 99"),
        ("compare a.txt --tokens chars --tokens words --prefixes 5", 2, "only one --tokens"),
        ("compare a.txt --train-sizes 5", 2, "give --train"),
        ("compare a.txt --train a.txt --train-sizes 0,5", 2, "positive"),
        ("compare a.txt --train a.txt --train-sizes 1-101", 1, "100 lengths"),
        ("compare a.txt --train absent.txt", 1, "absent.txt: No such file or directory\n"),
        ("compare ids.csv --tokens ids --alphabet 10 --per-byte", 2, "need a text"),
        ("compare a.txt --records lines --field text", 2, "--field goes with"),
        ("measure a.txt --records jsonl", 1, "a.txt: line 1 is not"),
        ("score a.txt a.txt --format latex", 2, "--summary"),
        ("estimate a.txt --tokens chars --tokens words", 2, "--tokens is given more than once"),
        ("measure a.txt -p kt -p lsa", 2, "--predictor is given more than once"),
        ("compare a.txt --prefixes 5 --prefixes 9", 2, "--prefixes is given more than once"),
        ("simulate -t uniform -d 10-99 -n 5,6 --trials 1e5 --plot p.png", 2, "60 panels, not 180"),
        ("simulate regret -t uniform -n 1-99 --depths 1-9 --trials 1e5 --plot p.png", 2, "not 99"),
        ("measure a.txt --frozen", 2, "--train"),
        ("measure a.txt --frozen --train a.txt --coded", 2, "--coded"),
        ("measure a.txt --states", 2, "--contexts"),
        ("measure a.txt --plot p.jpg", 2, ".png"),
        ("measure a.txt --report a.txt", 2, ".html"),
        ("measure a.txt --per-token absent/t.csv", 1, "no such folder"),
        ("measure ids.csv --per-token ./ids.csv", 2, "is an input"),
    ],
)
def test_bad_input_gets_one_line(line, status, cause):
    Path("empty.txt").write_text(" \n")
    Path("ids.csv").write_text("1,2,9")
    Path("folder").mkdir()
    result = CliRunner().invoke(cli, line.split())
    assert (result.exit_code, result.stdout) == (status, "")
    assert cause in result.stderr
    assert result.stderr.count("\n") == 1
    assert Path("ids.csv").read_text() == "1,2,9"


@pytest.mark.parametrize(
    ("package", "option"),
    [
        ("matplotlib", "--plot=p.png"),
        ("matplotlib", "--report=r.html"),
        ("tokenizers", "--tokens=hf:x"),
    ],
)
def test_a_missing_extra_names_its_command(package, option, monkeypatch):
    monkeypatch.setitem(sys.modules, package, None)
    result = CliRunner().invoke(cli, ["measure", "a.txt", option])
    assert result.exit_code == 1
    assert re.search(f'pip install "?{package}', result.stderr)


def test_every_row_has_the_standard_keys():
    keys = {"file", "predictor", "order", "contexts", "alphabet", "tokens", "distinct", "entropy"}
    keys |= {"bits", "bits_per_token", "redundancy", "coded_bytes"}
    found = rows("compare a.txt -p kt --baselines --coded", TRICKY_NAME)
    assert all(keys <= row.keys() for row in found)
    assert [row["predictor"] for row in found] == ["kt"] * 3 + [None] * 12


def test_mix_meets_models_with_contexts():
    line = "compare a.txt -p mix -p lsa --order 2"
    alone = rows("measure a.txt -p mix") + rows("measure a.txt --order 2")
    assert [row["bits"] for row in rows(line)] == [row["bits"] for row in alone]
    assert "order 2" in run(line)


def test_an_array_is_read_as_ids():
    np.save("ids.npy", [3, 3, 5])
    [row] = rows("measure ids.npy --alphabet 6")
    assert (row["tokenizer"], row["distinct"]) == ("ids", 2)


def test_an_interrupted_list_of_tokens_leaves_the_old_file(monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    Path("t.csv").write_text(old := "position,offset,token,new,bits\n")
    before = set(Path().iterdir())
    monkeypatch.setattr("lsazip.report.row_writer.format_rows", interrupt)
    assert CliRunner().invoke(cli, ["measure", "a.txt", "--per-token", "t.csv"]).exit_code == 130
    assert (Path("t.csv").read_text(), set(Path().iterdir())) == (old, before)


@pytest.mark.parametrize(
    "line", ["measure {0}/deep/b.txt", "compare {0}/deep {0}/a.txt {0}/other/a.txt"]
)
def test_a_report_names_no_folder_above_its_inputs(line, tmp_path):
    for name in ("deep/b.txt", "deep/inner/c.txt", "other/a.txt"):
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text("the dog saw the cat")
    Tokenizer(models.WordLevel({"?": 0}, "?")).save("t.json")
    options = "--train {0}/other/a.txt --tokens hf:{0}/t.json --report r.html --plot p.svg"
    run(f"{line} -p kt {options}".format(tmp_path))
    for page in (Page("r.html"), Page("p.svg")):
        assert tmp_path.parent.name not in page.text
        assert "b.txt" in page.text
        assert "hf:t.json" in page.text
    if line.startswith("compare"):
        assert all(name in Page("r.html").text for name in ("deep/inner/c.txt", "other/a.txt"))
    else:
        assert tmp_path.name not in Page("r.html").text


def test_a_report_names_no_folder_of_a_prior(tmp_path):
    (tmp_path / "epoch=3").mkdir()
    shipped("full").save(path := tmp_path / "epoch=3/own.prior")
    run(f"compare a.txt -p english:prior={path} --model {path} --report r.html")
    assert tmp_path.name not in Page("r.html").text
    assert "english:prior=own.prior" in Page("r.html").text


def test_unseen_words_show_their_whole_cost():
    Path("b.txt").write_text("the fox fox fox fox fox")
    line = "measure b.txt --train a.txt --frozen -p laplace --alphabet 40"
    seen, unseen = -np.log2(121 / 400), -5 * np.log2(1 / 400)
    [row] = rows(f"{line} --costliest 1")
    assert row["unseen_bits_share"] == pytest.approx(unseen / (seen + unseen))
    for shown in (run(f"{line} --report r.html"), Page("r.html").text):
        assert f"{row['unseen_bits_share']:.1%}" in shown
        assert "irst occurrences" not in shown


def test_the_share_of_unknown_tokens_is_reported():
    tokenizer = Tokenizer(models.WordLevel({"[UNK]": 0, "red": 1, "green": 5, "blue": 9}, "[UNK]"))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    tokenizer.save("t.json")
    Path("b.txt").write_text("red blue green")
    Path("c.txt").write_text("red bluegreen green blue")
    options = "-p laplace --tokens hf:t.json"
    known, unknown, total = rows(f"compare b.txt c.txt {options}")
    assert (known["alphabet"], known["bits"]) == (10, pytest.approx(np.log2(10 * 11 * 12)))
    assert [row["unknown_share"] for row in (known, unknown, total)] == [0, 1 / 4, 1 / 7]
    for command in ("measure", "compare"):
        assert "25.00%" in run(f"{command} c.txt {options}")


@pytest.mark.parametrize(
    "line",
    ["measure few.txt", "measure many.txt --train few.txt", "compare few.txt many.txt a.txt"],
)
def test_the_alphabet_that_an_error_names_is_the_least_that_works(line, monkeypatch):
    monkeypatch.setattr("lsazip.text.pieces.PIECE_CHARS", 20)
    Path("few.txt").write_text(" ".join(f"f{number}" for number in range(50)))
    Path("many.txt").write_text(" ".join(f"m{number}" for number in range(70)))
    error = CliRunner().invoke(cli, f"{line} --alphabet 9".split()).stderr
    needed = int(re.search(r"--alphabet (\d+)", error)[1])
    run(f"{line} --alphabet {needed}")
    assert CliRunner().invoke(cli, f"{line} --alphabet {needed - 1}".split()).exit_code == 1


@pytest.mark.parametrize("named", [False, True])
def test_compare_reports_what_it_cannot_read_and_finishes_the_rest(named, monkeypatch):
    Path("folder").mkdir()
    for name in ("a.txt", "forbidden.txt", "z.txt"):
        Path("folder", name).write_text("the dog saw the cat")
    Path("folder/cut.txt.gz").write_bytes(gzip.compress(b"some words " * 99)[:-9])
    Path("folder/mixed.txt").write_bytes("déjà l'été ".encode() + b"\xe9 x")
    inputs, broken = ["folder"], ["cut.txt.gz", "forbidden.txt", "mixed.txt"]
    if named:
        inputs = sorted(map(str, Path("folder").iterdir()))
    else:
        Path("folder/link.txt").symlink_to("nowhere")
        broken.append("link.txt")

    def open_unless_forbidden(path, *arguments, original=Path.open):
        if path.name == "forbidden.txt":  # no mode would keep out the superuser
            raise PermissionError(errno.EACCES, "Permission denied", str(path))
        return original(path, *arguments)

    monkeypatch.setattr(Path, "open", open_unless_forbidden)
    result = CliRunner().invoke(cli, ["compare", *inputs, "-p", "kt", "--format", "json"])
    assert result.exit_code == 1
    files = [Path(row["file"]).name for row in json.loads(result.stdout)]
    assert files == ["a.txt", "z.txt", "(total)"]
    assert all(result.stderr.count(name) == 1 for name in broken)
