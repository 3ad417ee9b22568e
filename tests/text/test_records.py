import csv
import io
import json
import random
from io import BytesIO

import pandas as pd
import pytest
from text_kit import use_batches_of

from lsazip import InputError, LimitError
from lsazip.text.records import RecordFile, RecordOptions, open_writer, read_records


def read(text, *options, **keywords):
    """The texts of the records, and what is written when all are kept."""
    data, texts, out = text if isinstance(text, bytes) else text.encode(), [], BytesIO()
    with open_writer(out) as writer:
        for batch in RecordFile(BytesIO(data), RecordOptions(*options, **keywords)):
            texts += batch.texts
            writer.write(batch, [True] * len(batch.texts))
    return texts, out.getvalue() if isinstance(text, bytes) else out.getvalue().decode()


def numbered(sources, *options, **keywords):
    batches = read_records(sources, RecordOptions(*options, **keywords))
    return [pair for batch in batches for pair in zip(batch.numbers, batch.texts, strict=True)]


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
    use_batches_of(size, monkeypatch)
    text = text.replace("\n", end)
    assert read(text, kind) == (expected, text)


@pytest.mark.parametrize(
    "text",
    [
        'id,body\n1,a b\n2,"c\nd"\n',
        '\ufeffid;Body\n1;a b\n \n\n2;"c\nd"',
        'My table, 2026\n\n"id"\t"body"\n1\ta b\n2\t"c\nd"\t\t\n',
        'id, body, more\n1, a b\n2, "c\nd", x\n',
        'Body\nMy table, March, 2026\nid,body\n1,a b\n2,"c\nd"\n',
        'Exported,,\nBy,Ann,\n,,\n,body,2024\n1,a b,5\n2,"c\nd",6\n',
        'Source,Survey\n\nid,body\n1,a b\n2,"c\nd"\n',
        'sep=;\nid;"two\nlines";body\n1;x;a b\n2;y;"c\nd"\n',
        'id,body\r1,a b\r2,"c\nd"\r',
        'The bodies of our letters\nbody\na b\n"c\nd"\n',
        'body\na b\n"c\nd"\n',
        'sep=,\nbody\na b\n"c\nd"\n',
        '```csv\nid,body\n1,a b\n2,"c\nd"\n```\n',
        '# Exported, by Ann\n# Rows: 2\nid,body\n1,a b\n2,"c\nd"\n',
        '# id,body\n1,a b\n2,"c\nd"\n',
        'Source,Survey\nRows,2\n\nid,body\n1,a b\n2,"c\nd"\n',
        'Details,,Values\nid,body,n\n1,a b,3\n2,"c\nd",4\n',
        '{"body": "a b"}\n\n\ufeff{"body": "c\\nd"}\n',
    ],
)
def test_files_as_people_save_them(text):
    assert read(text, field="body")[0] == ["a b", "c\nd"]


def test_a_field_may_be_nested():
    assert read('{"a": {"b": "x"}}\n{"a.b": "y"}', field="a.b")[0] == ["x", "y"]
    chat = '{"messages": [{"content": "x"}, {"content": "y"}]}'
    assert [read(chat, field=f"messages.{n}.content")[0] for n in (0, -1)] == [["x"], ["y"]]
    with pytest.raises(InputError, match="line 1 has no field"):
        read(chat, field="messages.2.content")


@pytest.mark.parametrize(
    ("kind", "text", "message"),
    [
        ("jsonl", '{"text": "a"}\n\n{"text": "b', "line 3 is not one whole JSON record"),
        ("jsonl", '["a"]', "line 1 is not a JSON object"),
        ("jsonl", '[\n {"text": "a"}\n]', "is one JSON array"),
        ("jsonl", '{"body": "a", "id": 1}', "line 1 has no field 'text': .* 'body', 'id'"),
        ("jsonl", '{"text": null}', "line 1 does not hold a string in the field 'text'"),
        ("jsonl", "[" * 10**5, "line 1 is nested too deeply"),
        ("csv", 'id,text\n1,"a\nb"\n2,c, d\n', "line 4 .* 3 cells, and the header has 2"),
        ("csv", 'id,text\n1,"a\n2,"b" c\n', "line 2 is not a row"),
        ("csv", "id,kind,body\n1,image,a\n2,text,b\n", "no column .* 'id', 'kind', 'body'"),
        ("csv", "who,kind\nann,text\nbo,image\n", "no column .* 'who', 'kind'"),
        ("csv", "kind\nimage\ntext\nsound\n", "no column .* 'kind'"),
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
    use_batches_of(10, monkeypatch)
    with pytest.raises(LimitError, match="over 20 characters"):
        read(text, kind, longest=20)


def folder_of(path, files):
    for name, data in files.items():
        (path / name).write_bytes(data)
    return [path]


JSON, PICTURE = b'{"text": "json"}', bytes(range(256)) * 9


@pytest.mark.parametrize(
    ("files", "options", "expected"),
    [
        ({"README.md": b"# Notes", "a.jsonl": JSON, "b.json": JSON}, {}, ["json", "json"]),
        ({"LICENSE": b"MIT", "_SUCCESS": b"", "part-0": JSON}, {}, ["json"]),
        ({"README.md": b"notes", "a.txt": b"plain"}, {}, ["notes", "plain"]),
        ({"a.txt": b"plain", "b.jsonl": JSON}, {"field": "text"}, ["json"]),
        ({"a.csv": b"text\ncsv", "b.jsonl": JSON}, {"kind": "csv"}, ["csv"]),
        ({"README": b"notes", "a.txt": b"id,text\n1,csv"}, {"kind": "csv"}, ["csv"]),
        ({"a.txt": b"plain", "b.jsonl": JSON}, {"kind": "lines"}, ["plain", JSON.decode()]),
    ],
)
def test_a_folder_holds_one_kind(files, options, expected, tmp_path):
    assert [text for _, text in numbered(folder_of(tmp_path, files), **options)] == expected


def test_a_folder_of_several_kinds_is_refused(tmp_path):
    with pytest.raises(InputError, match=r"mixes jsonl \(b.jsonl\) and plain text \(a.txt\)"):
        numbered(folder_of(tmp_path, {"a.txt": b"plain", "b.jsonl": JSON}))


def test_a_folder_without_a_record_is_refused(tmp_path):
    with pytest.raises(InputError, match="none of the files has a record"):
        numbered(folder_of(tmp_path, {"a.txt": b"", "b.txt": b""}))
    assert numbered([tmp_path / "a.txt"]) == []  # as a stage of a pipeline may leave
    assert numbered(folder_of(tmp_path, {"c.txt": b"plain"})) == [(1, "plain")]


def test_what_is_no_text_in_a_folder_is_skipped_unless_that_is_all(tmp_path):
    skipped = pytest.warns(UserWarning, match=r"skipped .*c\.png")
    with skipped, pytest.raises(InputError, match="none of the files could be read"):
        numbered(folder_of(tmp_path, {"c.png": PICTURE}))
    with pytest.warns(UserWarning, match=r"skipped .*c\.png"):
        assert numbered(folder_of(tmp_path, {"b.jsonl": JSON})) == [(1, "json")]


@pytest.mark.parametrize(
    ("kind", "text", "expected"),
    [
        ("lines", "a\rb\nc\r\n", ["a\rb", "c"]),
        ("paragraphs", "a\r\rb\n\nc", ["a\r\rb", "c"]),
        ("jsonl", '{"text": "a\rb"}\n', ["a\rb"]),
        ("csv", 'id,text\n1,a\rb\n"2",c\rd\n', ["a\rb", "c\rd"]),
    ],
)
def test_a_lone_carriage_return_ends_no_line_among_line_feeds(kind, text, expected):
    assert read(text, kind) == (expected, text)


@pytest.mark.parametrize("size", [3, 1000])
@pytest.mark.parametrize(
    ("kind", "data", "line"),
    [
        ("lines", b"\xc3\xa9\nb\xe2\x80\nc\n", 2),
        ("paragraphs", b"\xc3\xa9\n\nb\nb\xff\n\nc", 4),
        ("jsonl", b'{"text": "\xc3\xa9"}\n\n{"text": "b", "x": "\xff"}\n{"text": "c"}', 3),
        ("jsonl", b'{"text": "\xc3\xa9"}\n{"text": null}\n{"text": "c"}', 2),
        ("csv", b"id,text\n1,\xc3\xa9\n2,b,b\n3,c\n", 3),
        ("csv", b'id,text\n1,\xc3\xa9\n2,"b\n3,"c"\n', 3),
    ],
)
def test_a_bad_record_comes_after_the_others_or_is_skipped(kind, data, line, size, monkeypatch):
    use_batches_of(size, monkeypatch)
    batches = read_records([BytesIO(data)], RecordOptions(kind))
    assert next(batches).texts == ["é"]
    with pytest.raises(InputError, match=f"line {line} "):
        next(batches)
    with pytest.warns(UserWarning, match=f"skipped 1 bad record: line {line} "):
        assert numbered([BytesIO(data)], kind, skip_bad=True) == [(1, "é"), (3, "c")]


def test_a_file_of_bad_records_alone_is_an_error():
    with pytest.raises(InputError, match="has only bad records: line 1 has no field 'body'"):
        numbered([BytesIO(JSON)], field="body", skip_bad=True)


def test_half_a_surrogate_pair_becomes_a_character():
    assert read(json.dumps({"text": "a\ud83d 😀"}))[0] == ["a\ufffd 😀"]


@pytest.mark.parametrize("seed", range(60))
def test_tables_give_the_rows_of_pandas(seed):
    draw, delimiter = random.Random(seed), ",;\t|"[seed % 4]
    parts = ["text", "a", " ", ",", ";", '"', "\n", "7", "é", "\t" * (delimiter != "\t")]
    names = draw.sample(["id", "text", "two\nlines", "a note"], 4)
    rows = [["".join(draw.choices(parts, k=draw.randrange(4))) for _ in names] for _ in range(9)]
    file = io.StringIO(newline="")
    table = csv.writer(file, delimiter=delimiter, quoting=draw.choice([0, 1]))
    table.writerows([names, *rows, [""] * 4, [], ["short"]])
    frame = pd.read_csv(io.StringIO(file.getvalue()), sep=delimiter, dtype=str, na_filter=False)
    assert read(file.getvalue(), "csv")[0] == frame["text"].tolist()


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-32-be", "cp1251"])
def test_kept_records_keep_their_bytes(encoding):
    data = "id,text\r\n1,Вечером мы долго гуляли по берегу реки\r\n".encode(encoding)
    assert read(data, "csv", None, encoding)[1] == data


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


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("kind", ["csv", "jsonl", "paragraphs", "lines"])
def test_any_bytes_give_records_or_our_error(kind, monkeypatch):
    """What is written back is then read as the same records."""
    use_batches_of(7, monkeypatch)
    parts = [b"id,text\n", b"text", b"a", b",", b"\t", b'"', b"\n", b"\n", b"\r\n", b" ", b"\0"]
    parts += [b'{"text": "a"}\n', b"\xff", b"\xc3\xa9", b"7"]
    draw, n_read = random.Random(0), 0
    for _ in range(1500):
        data = b"id,text\n" * draw.randrange(2) + b"".join(
            draw.choices(parts, k=draw.randrange(25))
        )
        try:
            texts, written = read(data, kind, encoding="utf-8", skip_bad=True)
        except InputError:
            continue
        n_read += bool(texts)
        if kind != "csv" or data.startswith(b"id,text\n7"):
            assert read(written, kind, encoding="utf-8")[0] == texts
    assert n_read > 50


@pytest.mark.parametrize(
    "table",
    [
        "name, kind, body\nbob, text, foo\nal, img, bar\n",
        "#id,kind,body\nx,text,foo\ny,img,bar\n",
        "id,kind,body\n\nx,text,foo\ny,text,bar\n",
        "my id,the body\n1,a|text|c\n2,d|e|f\n3,g|h|i\n",
        "#id,kind,body\nx,text,foo\ny,img,Some words\nz,img,bar\n",
        "id,kind,body\n\nx,text,foo\ny,img,bar\n",
        "Content type\ntext\nimage\nsound\n",
        "id,body\nx,text,foo\ny,img,bar\n",
        "Type,text\n\nid,body\n1,a b\n2,c d\n",
    ],
)
def test_a_cell_that_says_the_field_is_no_header(table):
    with pytest.raises(InputError, match="no column is named 'text'"):
        list(RecordFile(BytesIO(table.encode()), RecordOptions("csv")))


def test_a_single_column_may_leave_its_commas_bare():
    table = 'text\nWell, no.\nYes.\n"So; so."\n'  # as where spreadsheets use semicolons
    assert read(table, "csv") == (["Well, no.", "Yes.", "So; so."], table)


def test_a_json_array_is_not_read_as_lines():
    with pytest.raises(InputError, match="is one JSON array"):
        read('[\n {"text": "a"}\n]')


def test_a_terminal_obeys_nothing_in_a_record():
    terminal = BytesIO()
    terminal.isatty = lambda: True
    with open_writer(terminal) as writer:
        for batch in RecordFile(BytesIO("a\x1b[2J\té\x9b\rb\r\n".encode()), RecordOptions()):
            writer.write(batch, [True])
    assert terminal.getvalue().decode() == "a\\x1b[2J\té\\x9b\\x0db\r\n"


def test_other_separators_within_cells_make_no_other_table():
    table = b"id,text\n1,a;text;c\n2,d;e;f\n"
    batches = RecordFile(BytesIO(table), RecordOptions("csv"))
    assert [text for batch in batches for text in batch.texts] == ["a;text;c", "d;e;f"]


def test_only_documentation_is_left_out_of_a_folder(tmp_path):
    (tmp_path / "README.md").write_text("About the data.\n")
    (tmp_path / "data.arrow").write_bytes(bytes(range(256)) * 4)
    with pytest.warns(UserWarning, match="skipped"), pytest.raises(InputError, match="none of"):
        list(read_records([tmp_path], RecordOptions()))
    (tmp_path / "data.arrow").unlink()
    for name in ("cars", "license-plates"):
        (tmp_path / f"{name}.jsonl").write_text(f'{{"text": "{name}"}}\n')
    batches = read_records([tmp_path], RecordOptions())
    assert [text for batch in batches for text in batch.texts] == ["cars", "license-plates"]


@pytest.mark.parametrize(
    ("table", "texts"),
    [
        ("review text\nThanks\nso so\n", ["Thanks", "so so"]),
        ("review text\nok\nNot bad; not good\nso so\n", ["ok", "Not bad; not good", "so so"]),
        (",review text\nAnn,Great\nBo,what a day\n", ["Great", "what a day"]),
        ("#name;review text\nAnn;Great\nBo;what a day\n", ["Great", "what a day"]),
    ],
)
def test_a_first_row_that_fits_the_table_and_has_the_field_is_no_title(table, texts):
    batches = RecordFile(BytesIO(table.encode()), RecordOptions("csv", "review text"))
    assert [text for batch in batches for text in batch.texts] == texts
