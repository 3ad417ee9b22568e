import gzip
import io
import json
import random
from pathlib import Path

import pytest
from click.testing import CliRunner

import lsazip
from lsazip.cli.main import cli
from lsazip.text.records import RecordOptions, read_samples


def events(count, seed):
    draw = random.Random(seed)
    kinds = ["signed in", "changed their password", "asked for an invoice"]
    return b"".join(
        b'{"user": %d, "text": "%s"}\n' % (draw.randrange(100), draw.choice(kinds).encode())
        for _ in range(count)
    )


@pytest.fixture(autouse=True)
def samples(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    Path("samples.jsonl").write_bytes(events(300, 0))


def run(command, status=0, **options):
    result = CliRunner().invoke(cli, command.split(), catch_exceptions=False, **options)
    assert result.exit_code == status, result.stderr
    return result


def test_from_samples_to_an_archive_and_back():
    said = run("dictionary samples.jsonl --records lines -o events.lsd").stderr
    dictionary = lsazip.Dictionary.load("events.lsd")
    assert f"{dictionary.held_out.records} held-out samples" in said
    (row,) = json.loads(run("info events.lsd --format json").stdout)
    assert (row["kind"], row["name"], row["samples"]) == ("dictionary", dictionary.name, 300)

    Path("today").write_bytes(events(20, 1))
    run("compress -D events.lsd today")
    assert Path("today.lsz").stat().st_size < 0.5 * len(lsazip.compress(events(20, 1), "mix"))
    assert run("decompress -c -D events.lsd today.lsz").stdout_bytes == events(20, 1)
    assert dictionary.name[:8] in run("decompress -c today.lsz", 1).stderr


def test_pipes_and_compressed_files_give_the_same_dictionary():
    Path("packed.gz").write_bytes(gzip.compress(events(300, 0).replace(b"\n", b"\r\n")))
    run("dictionary samples.jsonl -qo a")
    run("dictionary packed.gz -qo b")
    run("dictionary -qo c", input=events(300, 0))
    assert Path("a").read_bytes() == Path("b").read_bytes() == Path("c").read_bytes()


def test_an_older_dictionary_and_the_samples_are_not_overwritten():
    Path("events.lsd").write_bytes(b"older")
    assert "use -f" in run("dictionary samples.jsonl -o events.lsd", 1).stderr
    assert "is an input" in run("dictionary samples.jsonl -fo samples.jsonl", 2).stderr
    assert Path("events.lsd").read_bytes() == b"older"
    run("dictionary samples.jsonl -fo events.lsd --max-size 60K")
    assert 50_000 < Path("events.lsd").stat().st_size <= 60 * 1024


def test_too_few_samples_get_advice():
    assert "--records lines" in run("dictionary samples.jsonl --records files -o x", 1).stderr
    assert not Path("x").exists()


@pytest.mark.parametrize(
    ("format", "data", "records"),
    [
        (RecordOptions(), b"a\r\n\xff\rb\n\nc", [b"a", b"\xff\rb", b"", b"c"]),
        (RecordOptions("paragraphs"), b"\na\nb\n \n\nc\n", [b"a\nb", b"c"]),
        (RecordOptions("files"), b"a\nb\n", [b"a\nb\n"]),
        (RecordOptions("csv"), b'a,"b\nc"\nd,e\n', [b'a,"b\nc"', b"d,e"]),
        (RecordOptions("jsonl"), b'{"text": "a"}\n', [b'{"text": "a"}']),
        (RecordOptions("jsonl", "text"), b'{"text": "\\u00e9"}\n', ["é".encode()]),
    ],
)
def test_what_a_sample_is(format, data, records):
    assert list(read_samples([io.BytesIO(data)], format)) == records


def test_it_does_not_learn_from_packed_bytes():
    packed = gzip.compress(events(5000, 1))
    assert "gzip -d" in run("dictionary -o a.lsd", status=1, input=packed).stderr
    Path("folder").mkdir()
    Path("folder/packed").write_bytes(packed)
    Path("folder/plain").write_bytes(events(30, 1))
    with pytest.warns(UserWarning, match="skipped"):
        assert list(read_samples(["folder"], RecordOptions())) == events(30, 1).splitlines()
