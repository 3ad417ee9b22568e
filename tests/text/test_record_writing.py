"""Parquet, notes on records, and writing one format as another, judged by pandas and pyarrow."""

import datetime
import gzip
import json
from io import BytesIO
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from command_kit import call

from lsazip import DamagedError, InputError
from lsazip.text.gzip_members import GzipMembers
from lsazip.text.reading import open_bytes
from lsazip.text.records import RecordOptions, open_writer, parquet, read_records
from lsazip.text.records.base import RecordNotes

TEXTS = ["one", 'two, "quoted"\nlines', "drop", "café"]
FRAME = pd.DataFrame({"id": ["a", "b", "c", "d"], "text": TEXTS})
KEPT = FRAME[FRAME.text != "drop"].reset_index(drop=True)
SAVE = {
    ".jsonl": lambda path: FRAME.to_json(path, orient="records", lines=True),
    ".csv": lambda path: FRAME.to_csv(path, index=False),
    ".tsv": lambda path: FRAME.to_csv(path, index=False, sep="\t"),
    ".parquet": FRAME.to_parquet,
}
LOAD = {
    ".jsonl": lambda file: pd.json_normalize(list(map(json.loads, file))),
    ".csv": pd.read_csv,
    ".tsv": lambda file: pd.read_csv(file, sep="\t"),
    ".parquet": lambda file: pq.read_table(BytesIO(file.read())).flatten().to_pandas(),
}


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def copy(sources, name, key=None, **options):
    with Path(name).open("wb") as file, open_writer(file, name) as writer:
        for batch in read_records(sources, RecordOptions(live=True, **options)):
            sizes = [float(len(text)) for text in batch.texts if text != "drop"]
            notes = RecordNotes(key, {"size": sizes}, {"size": float}) if key else None
            writer.write(batch, [text != "drop" for text in batch.texts], notes)


def texts_of(source, **options):
    return [
        text for batch in read_records([source], RecordOptions(**options)) for text in batch.texts
    ]


@pytest.mark.parametrize("key", [None, "q"])
@pytest.mark.parametrize("target", LOAD)
@pytest.mark.parametrize("source", SAVE)
def test_any_format_is_written_as_any(source, target, key):
    SAVE[source]("in" + source)
    copy(["in" + source], "out" + target, key)
    expected = KEPT.assign(**{"q.size": KEPT.text.str.len()}) if key else KEPT
    with open_bytes("out" + target) as file:
        pd.testing.assert_frame_equal(LOAD[target](file), expected, check_dtype=False)


@pytest.mark.parametrize("packing", [".gz", ".bz2", ".xz", ".zst", ".lsz"])
@pytest.mark.parametrize("suffix", [".jsonl", ".parquet"])
def test_an_output_is_compressed_by_its_name(suffix, packing):
    SAVE[suffix]("in" + suffix)
    copy(["in" + suffix], name := f"out{suffix}{packing}")
    assert Path(name).read_bytes()[:1] not in b"{P"
    assert texts_of(name) == KEPT.text.tolist()


@pytest.mark.parametrize(
    ("name", "before", "after"),
    [
        (
            "a.jsonl",
            '{"n":1.50,"text":"ab" }\r\n',
            '{"n":1.50,"text":"ab" , "q": {"size": 2.0}}\r\n',
        ),
        ("a.csv", 'text;n\r\n"ab"\r\nc;007;;', 'text;n;q.size\r\n"ab";;2.0\r\nc;007;1.0'),
        ("a.txt", "ab\n", '{"text": "ab", "q": {"size": 2.0}}\n'),
    ],
)
def test_notes_leave_the_rest_of_a_record_alone(name, before, after):
    Path(name).write_bytes(before.encode())
    copy([name], "out", "q")
    assert Path("out").read_bytes() == after.encode()


@pytest.mark.parametrize("suffix", SAVE)
def test_notes_replace_no_field(suffix):
    SAVE[suffix]("in" + suffix)
    copy(["in" + suffix], "once" + suffix, "q")
    with pytest.raises(InputError, match="already has the field 'q'"):
        copy(["once" + suffix], "twice" + suffix, "q")


@pytest.mark.parametrize("target", ["out.csv", "out.parquet"])
def test_a_field_that_comes_late_is_not_lost_in_silence(target, monkeypatch):
    monkeypatch.setattr(parquet, "_ROW_GROUP_BYTES", 1)
    Path("a.jsonl").write_text('{"text": "a"}\n')
    Path("b.jsonl").write_text('{"text": "b", "late": 1}\n')
    with pytest.raises(InputError, match="only later records have the field 'late'"):
        copy(["a.jsonl", "b.jsonl"], target)


def test_all_of_the_first_row_group_decides_the_schema():
    Path("a.jsonl").write_text('{"text": "a", "lang": null, "n": 1}\n')
    Path("b.jsonl").write_text('{"text": "b", "lang": "en", "n": 0.5, "late": [1]}\n')
    copy(["a.jsonl", "b.jsonl", "a.jsonl"], "out.parquet", "q")
    first = {"text": "a", "lang": None, "n": 1, "late": None, "q": {"size": 1}}
    second = first | {"text": "b", "lang": "en", "n": 0.5, "late": [1]}
    assert pq.read_table("out.parquet").to_pylist() == [first, second, first]


def test_json_gets_no_numbers_that_it_lacks():
    numbers = [[float("nan"), float("inf"), 0.5]]
    pq.write_table(pa.table({"text": ["NaN é"], "x": numbers}), "in.parquet")
    copy(["in.parquet"], "out.jsonl")
    assert Path("out.jsonl").read_bytes() == '{"text": "NaN é", "x": [null, null, 0.5]}\n'.encode()


def test_rows_of_string_views_can_be_dropped():
    pq.write_table(pa.table({"text": pa.array(TEXTS, pa.string_view())}), "in.parquet")
    copy(["in.parquet"], "out.parquet")
    assert texts_of("out.parquet") == KEPT.text.tolist()


def rich_table():
    chats = [[{"content": text}] for text in TEXTS]
    columns = {
        "text": pa.array(TEXTS, pa.large_string()),
        "kind": pa.array("xyxy").dictionary_encode(),
        "day": pa.array([datetime.date(2024, 2, 29)] * 4),
        "small": pa.array([1, None, 3, 4], pa.int8()),
        "blob": [b"\0"] * 4,
        "messages": chats,
    }
    return pa.table(columns).replace_schema_metadata({"origin": "a test"})


@pytest.mark.parametrize("rows", [slice(0, 4), slice(2, 3), slice(0, 0)])
def test_parquet_keeps_its_schema(rows, monkeypatch):
    monkeypatch.setattr(parquet, "_MOST_BATCH_ROWS", 1)
    pq.write_table(rich_table()[rows], "in.parquet", row_group_size=3, compression="gzip")
    copy(["in.parquet"], "out.parquet")
    before, after = pq.read_table("in.parquet"), pq.read_table("out.parquet")
    assert after.schema.equals(before.schema, check_metadata=True)
    assert after.to_pylist() == [row for row in before.to_pylist() if row["text"] != "drop"]
    if after.num_rows:
        assert pq.read_metadata("out.parquet").row_group(0).column(0).compression == "GZIP"


def test_parquet_is_read_by_a_path_and_from_a_pipe():
    pq.write_table(rich_table(), "in.parquet")
    data = Path("in.parquet").read_bytes()
    assert texts_of(BytesIO(data), kind="parquet", field="messages.0.content") == TEXTS
    with pytest.raises(InputError, match="give --records parquet"):
        texts_of(BytesIO(data))


def test_faults_in_parquet_are_named():
    pq.write_table(pa.table({"text": ["a", None, "c"], "n": [1, 2, 3]}), "in.parquet")
    batches = read_records(["in.parquet"], RecordOptions())
    assert next(batches).texts == ["a"]
    with pytest.raises(InputError, match=r"in\.parquet: row 2 does not hold a string"):
        next(batches)
    with pytest.warns(UserWarning, match="skipped 1 bad record"):
        assert texts_of("in.parquet", skip_bad=True) == ["a", "c"]
    with pytest.raises(InputError, match=r"no column is named 'body'.*'text', 'n'"):
        texts_of("in.parquet", field="body")
    Path("cut.parquet").write_bytes(Path("in.parquet").read_bytes()[:-9])
    with pytest.raises(DamagedError, match=r"cut\.parquet: is not sound Parquet"):
        texts_of("cut.parquet")


def test_every_command_reads_parquet_unasked():
    frame = pd.DataFrame({"text": [f"word {n % 7} and {n % 5}" for n in range(99)]})
    frame.to_parquet("a.parquet")
    frame.to_json("a.jsonl", orient="records", lines=True)
    call("train a.parquet -o m.lsm")
    for command in ("score m.lsm", "measure -p kt", "estimate"):
        found, expected = (
            json.loads(call(f"{command} {source} --format json").stdout)[0]["tokens"]
            for source in ("a.parquet", "a.jsonl --field text")
        )
        assert found == expected
    call("dictionary a.parquet -o a.lsd")
    call("dictionary a.jsonl --field text -o b.lsd")
    assert Path("a.lsd").read_bytes() == Path("b.lsd").read_bytes()
    assert json.loads(call("score m.lsm a.parquet --keep-above 0").stdout.splitlines()[0]) == {
        "text": "word 0 and 0"
    }


def test_files_whose_lines_end_differently_share_no_output():
    Path("a.txt").write_bytes(b"one\rtwo\r")
    Path("b.txt").write_bytes(b"three\n")
    with pytest.raises(InputError, match=r"b\.txt and a\.txt differ in their line ends"):
        copy(["a.txt", "b.txt"], "out.txt")


def test_a_table_gets_the_separator_that_its_name_promises():
    Path("a.txt").write_bytes(b"id\ttext\n1\ta\n")
    copy(["a.txt"], "out.csv", field="text")
    assert Path("out.csv").read_bytes() == b"id,text\r\n1,a\r\n"


@pytest.mark.parametrize(
    ("name", "data", "advice"),
    [
        ("a.csv", b"text,stars\nGood,5\nBad,1\n", "give --field text"),
        ("a.xlsx", b"PK\3\4" + bytes(range(256)), "save its sheet as CSV"),
    ],
)
def test_estimate_says_what_is_no_table_of_counts(name, data, advice):
    Path(name).write_bytes(data)
    assert advice in call(f"estimate {name}", status=1).stderr


@pytest.mark.parametrize("n_writes", [0, 1, 50])
def test_gzip_has_the_same_bytes_on_any_number_of_threads(n_writes):
    parts, files = [b"line %d\n" % n for n in range(n_writes)], {1: BytesIO(), 3: BytesIO()}
    for threads, file in files.items():
        with GzipMembers(file, threads, member_bytes=20) as members:
            members.writelines(parts)
    assert files[1].getvalue() == files[3].getvalue() != b""
    assert gzip.decompress(files[3].getvalue()) == b"".join(parts)


def test_a_number_that_python_will_not_read_is_refused_by_name():
    line = BytesIO(b'{"text": "a", "n": ' + b"9" * 5000 + b"}")
    [batch] = read_records([line], RecordOptions())
    with (
        pytest.raises(InputError, match="thousands of digits"),
        open_writer(BytesIO(), "a.csv") as out,
    ):
        out.write(batch, [True])
