"""Files that release 0.2.0 read wrongly, through the command."""

import json

import pytest
from command_kit import call


@pytest.fixture(autouse=True)
def among_the_faults(shared, monkeypatch):
    monkeypatch.chdir(shared / "faults" / "scoring")


@pytest.mark.parametrize(
    ("arguments", "status", "tokens", "said"),
    [
        ("header-in-data.csv", 1, {}, "no column is named 'text'"),
        ("header-two-lines.csv", 0, {1: 9, 2: 8, 3: 9}, ""),
        ("stray-cr.txt", 0, {1: 13, 2: 8, 3: 9}, ""),
        ("empty-row.csv", 0, {1: 9, 2: 1, 3: 8}, ""),
        ("one-column.tsv", 0, {1: 9, 2: 7, 3: 9}, ""),
        ("half-emoji.jsonl", 0, {1: 5}, ""),
        ("bad-byte.jsonl", 1, {1: 6, 2: 6, 3: 6}, "line 4 is not all utf-8"),
        ("null-text.jsonl --skip-bad", 0, {1: 9, 3: 8}, "skipped 1 bad record"),
    ],
)
def test_the_records_and_their_tokens(arguments, status, tokens, said):
    result = call(f"score english {arguments} --format jsonl", status)
    rows = map(json.loads, result.stdout.splitlines())
    assert {row["record"]: row["tokens"] for row in rows} == tokens
    assert said in result.stderr


def test_a_readme_is_no_data():
    kept = call("score english dataset --keep-above 0").stdout.splitlines()
    assert len(list(map(json.loads, kept))) == 2
