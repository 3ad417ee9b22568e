from io import BytesIO

import pytest

from lsazip import InputError, LimitError
from lsazip.text import records
from lsazip.text.records import RecordFormat, RecordReader, read_records


def read(text, *format, **options):
    reader = RecordReader(BytesIO(text.encode()), RecordFormat(*format, **options))
    batches = list(reader)
    raw = "".join(raw for batch in batches for raw in batch.raw_records())
    return [text for batch in batches for text in batch.texts], reader.header + raw


@pytest.mark.parametrize("size", [1, 2, 3, 1000])
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    ("kind", "text", "expected"),
    [
        ("lines", "a\x0cb\n\nc\u2028d", ["a\x0cb", "", "c\u2028d"]),
        ("lines", "", []),
        ("paragraphs", "a\nb\n \n\nc\n", ["a\nb", "c"]),
        ("files", "a\n\nb\n", ["a\n\nb"]),
        ("jsonl", '{"text": "a\\nb", "n": 1}\n{"text": ""}', ["a\nb", ""]),
        ("csv", 'id,text\n1,"a, ""b"""\n2,\n', ['a, "b"', ""]),
    ],
)
def test_records_and_their_characters(kind, text, expected, end, size, monkeypatch):
    monkeypatch.setattr(records, "BATCH_CHARS", size)
    text = text.replace("\n", end)
    assert read(text, kind) == (expected, text)


@pytest.mark.parametrize(
    "text",
    [
        'id,body\n1,a b\n2,"c\nd"\n',
        '\ufeffid;Body\n1;a b\n;\n\n2;"c\nd"',
        'My table, 2026\n\n"id"\t"body"\n1\ta b\n2\t"c\nd"\t\t\n',
        'id, body, more\n1, a b\n2, "c\nd", x\n',
        'body\na b\n"c\nd"\n',
        '{"body": "a b"}\n\n\ufeff{"body": "c\\nd"}\n',
    ],
)
def test_files_as_people_save_them(text):
    assert read(text, field="body")[0] == ["a b", "c\nd"]


def test_a_field_may_be_nested():
    assert read('{"a": {"b": "x"}}\n{"a.b": "y"}', field="a.b")[0] == ["x", "y"]


@pytest.mark.parametrize(
    ("kind", "text", "message"),
    [
        ("jsonl", '{"text": "a"}\n\n{"text": "b', "line 3 is not one whole JSON record"),
        ("jsonl", '["a"]', "line 1 is not a JSON object"),
        ("jsonl", '[\n {"text": "a"}\n]', "is one JSON array"),
        ("jsonl", '{"body": "a", "id": 1}', "line 1 has no field 'text': .* 'body', 'id'"),
        ("jsonl", '{"text": null}', "line 1: the field 'text' does not hold a string"),
        ("jsonl", "[" * 10**5, "line 1 is nested too deeply"),
        ("csv", 'id,text\n1,"a\nb"\n2,c, d\n', "line 4 .* 3 cells, and the header has 2"),
        ("csv", "id,text\n1\n", "line 2 .* 1 cells"),
        ("csv", 'id,text\n1,"a\n2,b\n', "line 2 is not a row"),
        ("csv", "id;body\n1;a\n", "no column is named 'text': .* 'id', 'body'"),
        ("csv", "text,text\na,b\n", "2 columns are named 'text'"),
    ],
    ids=lambda value: value[:30],
)
def test_a_malformed_record_is_named_by_its_line(kind, text, message):
    with pytest.raises(InputError, match=message):
        read(text, kind)


@pytest.mark.parametrize(
    ("kind", "text"), [("lines", "a" * 99), ("paragraphs", "a\n" * 50), ("files", "\na\n" * 50)]
)
def test_a_record_has_a_limit(kind, text, monkeypatch):
    monkeypatch.setattr(records, "BATCH_CHARS", 10)
    with pytest.raises(LimitError, match="over 20 characters"):
        read(text, kind, longest=20)


def test_a_folder_is_read_by_its_files_names(tmp_path):
    files = {"a.txt": b"one\n", "b.jsonl": b'{"text": "two"}', "c.png": bytes(range(256)) * 9}
    for name, data in files.items():
        (tmp_path / name).write_bytes(data)
    with pytest.warns(UserWarning, match=r"skipped .*c\.png"):
        found = [batch.texts for _, batch in read_records([tmp_path], RecordFormat())]
    assert found == [["one"], ["two"]]


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ('1\t"Hello," he said\n2\tb\n', ['"Hello," he said', "b"]),
        ('1\t"Go away\n2\tnow"\n3\t"last', ['"Go away', 'now"', '"last']),
        ('"one\ta\n2\tb\n', ["a", "b"]),
        ('1\t"a\nb ""c"""\n2\t"d\te"\n3\t"f"\n', ['a\nb "c"', "d\te", "f"]),
    ],
)
def test_tab_separated_files_may_quote_or_not(rows, expected):
    text = f"id\ttext\n{rows}"
    assert read(text, "csv") == (expected, text)
