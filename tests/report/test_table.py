import io
import json

import numpy as np
import pytest

from lsazip.report.table import write_rows


def written(rows, format, stream=None):
    stream = stream or io.StringIO()
    write_rows(rows, format, stream)
    stream.seek(0)
    return stream.read()


def test_columns_align_for_wide_and_combining_characters():
    rows = [{"word": "中文字", "n": 1234}, {"word": "e\u0301", "n": None}, {"word": "a", "n": 5}]
    assert written(rows, "table").splitlines() == [
        "word        n",
        "------  -----",
        "中文字  1,234",
        "e\u0301",
        "a           5",
    ]


def test_a_narrow_terminal_gets_a_header_of_two_lines(monkeypatch):
    monkeypatch.setenv("COLUMNS", "12")
    terminal = io.StringIO()
    terminal.isatty = lambda: True
    lines = written([{"kt": 1, "good-turing": 2}], "table", terminal).splitlines()
    assert lines == ["     good-", "kt  turing", "--  ------", " 1       2"]


@pytest.mark.parametrize("format", ["table", "json"])
def test_a_stream_that_lacks_a_character_gets_an_escape(format):
    assert r"\u4e2d" in written([{"word": "中"}], format, io.TextIOWrapper(io.BytesIO(), "ascii"))


def test_csv_is_always_utf_8():
    assert written([{"a": "中"}], "csv", io.TextIOWrapper(io.BytesIO(), "ascii")) == "a\n中\n"


def test_json_is_strict():
    rows = [{"a": np.int64(3), "b": np.float32(0.5), "c": float("inf")}]
    assert json.loads(written(rows, "json")) == [{"a": 3, "b": 0.5, "c": None}]


@pytest.mark.parametrize("text", ["=1+1", "+A1", "-A1", "@SUM(A1)", " =1", "'=1"])
def test_formulas_become_text(text):
    assert written([{"a": text}], "csv") == f"a\n'{text}\n"


def test_a_semicolon_starts_no_cell_of_its_own():
    assert written([{"a": "x;=1+1", "b": 2}], "csv") == 'a,b\n"x;=1+1",2\n'


def test_numbers_and_lone_signs_stay_as_they_are():
    assert written([{"a": -1.5, "b": "-", "c": "'tis"}], "csv") == "a,b,c\n-1.5,-,'tis\n"
