import csv
import gzip
import io
import json
import math
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner
from ngram_kit import sentences
from text_kit import use_batches_of

import lsazip
from lsazip.cli.main import cli
from lsazip.models.ngram import LanguageModel
from lsazip.text.signals import signals

TRAIN, TEST = sentences(400, 1), sentences(50, 2, n_words=70)
GOOD, BAD = "w1 w3 w2", "qq zz é"


@pytest.fixture(autouse=True)
def model(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    use_batches_of(100, monkeypatch)
    Path("train.txt").write_text("\n".join(TRAIN) + "\n")
    Path("test.txt").write_text("\n".join(TEST) + "\n")
    model = lsazip.train(TRAIN)
    model.save("m.lsm")
    return model


def run(line, *more, input=None, status=0):
    result = CliRunner().invoke(cli, [*line.split(), *map(str, more)], input=input)
    assert result.exit_code == status, result.output or result.exception
    return result.stderr if status else result.stdout_bytes


def rows(line, *more, input=None):
    return json.loads(run(f"{line} --format json", *more, input=input))


def test_files_folders_and_pipes_train_the_same_model():
    Path("folder").mkdir()
    Path("folder/a.txt.gz").write_bytes(gzip.compress("\r\n".join([*TRAIN[:99], ""]).encode()))
    Path("folder/b.txt").write_text("\n".join([*TRAIN[99:], ""]))
    run("train train.txt -o a.lsm")
    run("train -o b.lsm", input=Path("train.txt").read_bytes())
    run("train folder -o c.lsm")
    assert Path("a.lsm").read_bytes() == Path("b.lsm").read_bytes() == Path("m.lsm").read_bytes()
    assert run("score c.lsm test.txt") == run("score m.lsm test.txt")


def test_the_file_holds_its_settings():
    run("train train.txt -o m.lsm -p KT --order 2 --tokens chars --lowercase --records files")
    [info] = rows("info m.lsm")
    expected = {"kind": "language model", "predictor": "kt", "order": 2, "tokens": "chars"}
    assert info.items() >= expected.items()
    [row] = rows("score m.lsm", input="W1\nw2\n")
    assert (row["tokens"], row["unseen"]) == (6, 0)


def test_a_model_remembers_its_field_and_still_reads_plain_text():
    record = '{"id": 1, "body": "w1 w2"}\n'
    run("train --field body -o m.lsm", input=record)
    assert rows("score m.lsm", input=record) == rows("score m.lsm", input="w1 w2")


def test_training_replaces_only_a_model():
    assert "is an input" in run("train train.txt -o train.txt -f", status=2)
    assert "already exists" in run("train train.txt -o test.txt", status=1)
    before = Path("m.lsm").read_bytes()
    assert "not one whole JSON record" in run("train --records jsonl train.txt -o m.lsm", status=1)
    assert Path("m.lsm").read_bytes() == before
    assert len(list(Path().iterdir())) == 3


def per_byte(model, lines):
    return lsazip.measure(text="\n".join([*lines, ""]), predictor=model, per_byte=True)[
        "bits_per_byte"
    ]


def test_rows_in_every_format(model):
    expected = [
        {
            "record": number,
            "tokens": len(line.split()) + 1,
            "unseen": sum(word not in model.words for word in line.split()),
            "bits": pytest.approx(model.score(line)),
            "perplexity": pytest.approx(model.perplexity(line)),
            "bits_per_byte": pytest.approx(per_byte(model, [line])),
            "cost": pytest.approx(math.log2(model.perplexity(line))),
            **{name: pytest.approx(column[0]) for name, column in signals([line]).items()},
        }
        for number, line in enumerate(TEST, 1)
    ]
    assert rows("score m.lsm test.txt") == rows("score m.lsm test.txt -j 3") == expected
    table = csv.DictReader(io.StringIO(run("score m.lsm test.txt --format csv").decode()))
    assert [{name: float(cell) for name, cell in row.items()} for row in table] == expected
    header, _, first, *_ = run("score m.lsm test.txt").decode().splitlines()
    assert header.split() == list(expected[0])
    assert first.split()[3] == f"{model.score(TEST[0]):.2f}"
    assert rows("score m.lsm", input="") == []
    lines = run("score m.lsm test.txt --format jsonl").splitlines()
    assert list(map(json.loads, lines)) == expected


def test_a_summary(model):
    [row] = rows("score m.lsm test.txt --summary")
    bits, tokens = model.score_many(TEST).sum(), len(" ".join(TEST).split()) + 50
    assert (row["records"], row["tokens"], row["bits"]) == (50, tokens, pytest.approx(bits))
    assert row["perplexity"] == pytest.approx(2 ** (bits / tokens))
    assert row["bits_per_byte"] == pytest.approx(per_byte(model, TEST))
    assert row["bits_per_byte"] > bits / Path("test.txt").stat().st_size


def test_several_files_are_named_and_numbered_apart():
    Path("=a,b").write_text("w1\n")
    found = rows("score m.lsm test.txt =a,b")
    assert [(row["file"], row["record"]) for row in found[-2:]] == [("test.txt", 50), ("=a,b", 1)]
    assert b'\n"\'=a,b",1,2,0,' in run("score m.lsm test.txt =a,b --format csv")


def test_tokens(model):
    run("score m.lsm --per-token t.jsonl", input="w1\nw1 =\n")
    found = [json.loads(line) for line in Path("t.jsonl").read_text().splitlines()]
    bits = pytest.approx(model.surprisal("w1 =")[1][1])
    expected = {"record": 2, "position": 2, "token": "=", "bits": bits, "ngram": 1, "unseen": True}
    assert (len(found), found[3]) == (5, expected | {"layout_bits": 0})
    assert b"\n2,2,=," in run("score m.lsm --per-token -", input="w1\nw1 =\n")


@pytest.mark.parametrize(
    ("name", "encoding", "header", "good", "bad"),
    [
        ("a.txt", "utf-8", "", f" {GOOD} \r\n", f"{BAD}\n"),
        ("a.txt", "utf-16", "", f"{GOOD}\n", f"{BAD}\n"),
        ("a.jsonl", "utf-8", "", f'{{"n":1.50, "text":"{GOOD}"}}\n', f'{{"text": "{BAD}"}}\n'),
        ("a.csv", "utf-8", "\ufefftext\n", f"{GOOD}\n", f"{BAD}\n"),
        ("a.csv", "utf-8", "n;text\r\n", f'007;"{GOOD}\n{GOOD}"\r\n', f"2;{BAD}\r\n"),
    ],
)
def test_a_filter_passes_records_unchanged(name, encoding, header, good, bad):
    Path(name).write_bytes((header + (good + bad) * 20).encode(encoding))
    assert run("score m.lsm --keep-below 50", name) == (header + good * 20).encode(encoding)
    assert run("score m.lsm --keep-above 50", name, name) == (header + bad * 40).encode(encoding)


def test_a_filter_keeps_the_records_of_two_files_apart():
    Path("a").write_text(GOOD)
    assert run("score m.lsm a a --keep-above 0") == f"{GOOD}\n{GOOD}".encode()
    assert run("score m.lsm a a --keep-above 0 --records paragraphs").count(b"\n") == 2


def test_measure_and_compare_take_a_model(model):
    bits = pytest.approx(model.score_many(TEST).sum())
    [row] = rows("measure test.txt", "--model", Path("m.lsm").resolve())
    assert (row["predictor"], row["bits"], row.get("includes_spelling")) == ("m.lsm", bits, None)
    found = rows("compare test.txt -p kt --model m.lsm")
    assert {row["predictor"]: row["bits"] for row in found if row["rank"] == 1} == {"m.lsm": bits}
    assert "not both" in run("measure test.txt -p kt --model m.lsm", status=2)


@pytest.mark.parametrize("name", ["m.arpa", "m.arpa.gz"])
def test_export_and_back(name):
    run("export m.lsm -o", name)
    run("export -o back.lsm", name)
    [expected] = rows("score m.lsm test.txt --summary")
    for model in name, "back.lsm":
        assert rows("score --summary", model, "test.txt") == [pytest.approx(expected)]


@pytest.mark.parametrize(
    ("line", "status", "message"),
    [
        ("score test.txt train.txt", 1, "neither a language model"),
        ("score absent.lsm test.txt", 1, "absent.lsm"),
        ("score m.lsm test.txt --records jsonl", 1, "test.txt: line 3"),
        ("score m.lsm test.txt --records lines --field a", 2, "--field goes with"),
        ("score m.lsm test.txt --summary --keep-below 5", 2, "fills the output"),
        ("score m.lsm test.txt --keep-above 9 --keep-below 5", 2, "no perplexity"),
        ("score m.lsm test.txt --per-token t.txt", 2, ".csv or .jsonl"),
        ("score m.lsm test.txt --keep-above nan", 2, "no perplexity"),
        ("train train.txt -o 5", 2, "give --order 4"),
        ("train train.txt --prune 0 0 1 -o a.lsm", 2, "write --prune 0,0,1"),
        ("train train.txt -o a.lsm.gz", 2, "compressed only as .arpa.gz"),
        ("train train.txt -o a.lsm --temp-dir absent", 1, "absent: no such folder"),
        ("train train.txt -o a.lsm --tokens ids", 1, "train.txt: record 1: 'w"),
        ("export m.lsm -o test.txt", 2, ".arpa"),
        ("export m.lsm -o m.lsm", 2, "is an input"),
    ],
)
def test_mistakes_are_named(line, status, message):
    assert message in run(line, status=status)


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no polite kill")
@pytest.mark.parametrize("line", ["train -o new.lsm", "score m.lsm -j 2 --per-token new.csv"])
def test_a_polite_kill_leaves_no_unfinished_file(line):
    before = set(Path().iterdir())
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-m", "lsazip", *line.split()], **pipes) as process:
        process.stdin.write(b"more than a pipe holds\n" * 10_000)
        process.terminate()
        process.stdin.close()  # Python runs no handler in the middle of a buffered read
        assert process.wait(30) == 128 + signal.SIGTERM
        assert process.stderr.read() == b""
    assert set(Path().iterdir()) == before


@pytest.mark.parametrize("jobs", ["1", "3"])
def test_every_record_before_a_malformed_one_is_scored(jobs):
    Path("bad.jsonl").write_text(f'{{"text": "{GOOD}"}}\n' * 23 + "{oops\n")
    result = CliRunner().invoke(cli, ["score", "m.lsm", "bad.jsonl", "--format=csv", "-j", jobs])
    assert (result.exit_code, len(result.stdout.splitlines())) == (1, 1 + 23)
    assert "line 24" in result.stderr


def test_awkward_tokens_stay_whole_in_both_formats():
    tokens = ['a,"b', "100%s", "=1+1", "é\\", "1", "True"]
    Path("odd,%d.txt").write_text(" ".join(tokens), "utf-8")
    lsazip.train(TRAIN, tokens="whitespace").save("w.lsm")
    for name in ("t.csv", "t.jsonl"):
        run("score w.lsm odd,%d.txt test.txt --per-token", name)
    objects = list(map(json.loads, Path("t.jsonl").read_text("utf-8").splitlines()))[:6]
    cells = list(csv.DictReader(Path("t.csv").read_text("utf-8").splitlines()))[:6]
    assert [each["token"] for each in objects] == tokens
    assert [each["token"] for each in cells] == [*tokens[:2], "'=1+1", *tokens[3:]]
    assert {each["file"] for each in objects + cells} == {"odd,%d.txt"}
    assert objects[0]["unseen"] is True and cells[0]["ngram"] == "1"


def test_a_cluster_gets_the_model_once(monkeypatch):
    import dask
    from distributed import LocalCluster

    opened, open_model = [], LanguageModel.__init__
    local = run("score m.lsm test.txt train.txt")
    monkeypatch.setattr(LanguageModel, "__init__", lambda *a: opened.append(open_model(*a)))
    loopback = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "protocol": "tcp://"}
    monkeypatch.setattr("lsazip.system.cluster.CONNECT_SECONDS", 120)
    with (
        # Dask would drop an idle copy every two seconds, and spill one if this process is large.
        dask.config.set({"distributed.scheduler.active-memory-manager.start": False}),
        LocalCluster(
            n_workers=2, threads_per_worker=1, processes=False, memory_limit=0, **loopback
        ) as cluster,
    ):
        assert run("score m.lsm test.txt train.txt --scheduler", cluster.scheduler_address) == local
    assert len(opened) == 3  # here, and on each worker


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_training_stays_within_a_memory_limit(shared):
    code = """import sys
from lsazip.cli.main import cli
from lsazip.text.signals import signals
cli(sys.argv[1:], standalone_mode=False)
print(open("/proc/self/status").read().partition("VmHWM:")[2].split()[0])"""
    files = [shared / "lm/kjv.train.txt", shared / "lm/warpeace.train.txt"] * 3
    command = [sys.executable, "-c", code, "train", *files, "-o", "big.lsm", "-M", "128M"]
    assert int(subprocess.check_output(command)) < 128 * 1024


def test_training_does_not_replace_a_dictionary():
    lsazip.Dictionary.train(line.encode() for line in TRAIN).save("rows.lsd")
    assert "exists" in run("train train.txt -o rows.lsd", status=1)
    lsazip.Dictionary.load("rows.lsd")


def test_a_wrong_kind_of_file_is_named():
    assert run("score test.txt train.txt", status=1).startswith("lsazip: test.txt is neither")
    assert "--model" in run("measure test.txt -p m.lsm", status=2)
    message = run("train train.txt --tokens fasta -o a.lsm", status=1)
    assert "train.txt: record 1: the text is not FASTA" in message


def test_what_is_still_packed_is_named():
    text = Path("train.txt").read_bytes()
    assert "gzip -d" in run("score m.lsm", input=gzip.compress(text), status=1)
    assert "lsazip -d" in run("train -o a.lsm", input=lsazip.compress(text), status=1)
    dictionary = lsazip.Dictionary.train(text.splitlines())
    Path("a.lsz").write_bytes(lsazip.compress(text, dictionary=dictionary))
    assert "a.lsz: was compressed with a dictionary" in run("score m.lsm a.lsz", status=1)


@pytest.mark.parametrize("name", ["m.arpa", "M.ARPA.gz"])
def test_a_name_that_says_arpa_gets_arpa(model, name):
    expected = run("export m.lsm -o -")
    unpack = gzip.decompress if name.endswith("gz") else bytes
    model.save(name)
    assert unpack(Path(name).read_bytes()) == expected
    lsazip.train(["an earlier one"]).save(name)
    run("train train.txt -o", name)
    assert unpack(Path(name).read_bytes()) == expected


def test_training_on_a_folder_leaves_out_its_own_output():
    Path("folder").mkdir()
    Path("train.txt").rename("folder/train.txt")
    for _ in range(2):
        run("train folder -o folder/m.arpa")
        assert Path("folder/m.arpa").read_bytes() == run("export m.lsm -o -")


@pytest.mark.parametrize("jobs", ["1", "3"])
def test_every_record_before_one_that_cannot_be_split_is_scored(jobs):
    lsazip.train(["1 2 3"], tokens="ids").save("ids.lsm")
    Path("bad.txt").write_text("1 2 3\n" * 40 + "1 two\n3\n")
    result = CliRunner().invoke(cli, ["score", "ids.lsm", "bad.txt", "--format=csv", "-j", jobs])
    assert (result.exit_code, len(result.stdout.splitlines())) == (1, 1 + 40)
    assert "bad.txt: record 41: 'two' is not an id" in result.stderr


@pytest.mark.filterwarnings("default")
@pytest.mark.parametrize("line", ["train -o a.lsm", "score m.lsm"])
def test_markers_within_a_field_are_pointed_out(line):
    for text, warns in ("<s> w1 </s>", True), ("<s>w1</s>", False):
        result = CliRunner().invoke(cli, line.split(), input=f'{{"text": "{text}"}}\n')
        assert ("remove them" in result.stderr) == warns


@pytest.mark.filterwarnings("default")
def test_a_filter_mixes_no_encodings():
    for name in "ascii", "utf-8", "utf-16":
        Path(name).write_bytes(f"{BAD}\n".encode(name, "ignore"))
    for names in "ascii utf-8 utf-8", "utf-8 utf-16", "utf-16 ascii":
        result = CliRunner().invoke(cli, f"score m.lsm --keep-above 0 {names}".split())
        assert ("differ in their encoding" in result.stderr) == ("16" in names) == result.exit_code


def test_a_table_without_rows_keeps_its_header():
    Path("a.csv").write_text("id,text\n")
    assert run("score m.lsm a.csv --keep-below 9") == Path("a.csv").read_bytes()
    assert len(rows("score m.lsm a.csv test.txt")) == 50
    assert rows("score m.lsm a.csv --summary")[0]["records"] == 0
