import csv
import io

import numpy as np
import pandas as pd
import pytest
from text_kit import located, split

import lsazip
from lsazip.text import pieces
from lsazip.text.tokens import count_tokens

IDS = [7, 7, 3, 7, 5, 9]
MATRIX = np.reshape(IDS, (2, 3))


@pytest.mark.parametrize(
    "text",
    [
        "7 0 4294967295 7",
        "7,0,4294967295,7\r\n",
        "[7, 0, 4294967295, 7]",
        '7.0\n"0"\n4294967295\n7E+00',
    ],
)
def test_decimal_ids(text):
    assert lsazip.tokenize(io.BytesIO(text.encode()), "ids").ids.tolist() == [7, 0, 2**32 - 1, 7]


@pytest.mark.parametrize("text", ["1 -2", "1.5", "1.000", "1,024", "id", "4294967296", "9" * 5000])
def test_what_is_not_an_id_is_named(text):
    with pytest.raises(lsazip.InputError, match="is not an id"):
        split(text, "ids")


def test_ids_as_numpy_saves_them(tmp_path):
    np.savetxt(tmp_path / "ids.txt", [3, 50256, 3])
    np.save(tmp_path / "ids.npy", np.array([[3, 50256, 3]], ">i8"))
    for name in ("ids.txt", "ids.npy"):
        assert lsazip.tokenize(tmp_path / name, "ids").ids.tolist() == [3, 50256, 3]
    for bad in ([-1], [0.5], [[1, 2], [3, 4]], [2**32], np.array([{}])):
        np.save(tmp_path / "ids.npy", bad)
        with pytest.raises(lsazip.InputError, match=r"ids\.npy"):
            lsazip.tokenize(tmp_path / "ids.npy", "ids")


def test_counts_of_sparse_ids():
    ids = np.random.default_rng(0).zipf(1.2, 20_000) * 65_536 % 2**32
    counted = count_tokens(io.BytesIO(" ".join(map(str, ids)).encode()), "ids")
    np.testing.assert_array_equal([counted.ids, counted.counts], np.unique(ids, return_counts=True))


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    "text",
    [
        pd.Series(IDS).to_csv(),
        pd.Series(IDS, name="token id").to_csv(sep="\t"),
        pd.Series(IDS, name="token").to_csv(index=False),
        pd.Series(IDS, index=[4, 90, 2, 11, 0, 3]).to_csv(sep=";"),
        pd.DataFrame(MATRIX).to_csv(),
        pd.DataFrame({"id": IDS, "note": ["a", "1, 2", "", "3", 'x "y"', "z"]}).to_csv(index=False),
        pd.DataFrame({"word": list("aab,cd"), "Token ID": IDS}).to_csv(sep="\t", index=False),
        pd.DataFrame({"word": list("aab,cd"), "input_ids": IDS}).to_csv(),
        "Run 12, ids\n,\n" + pd.Series(IDS).to_csv(quoting=csv.QUOTE_ALL),
        '"","x"\n' + "".join(f'"{row}",{id}\n' for row, id in enumerate(IDS, 1)),
        "My ids\n\n# id\n" + "\n".join(map(str, IDS)),
        "".join(f",{id}\n" for id in IDS),
    ],
)
def test_a_header_and_an_index_are_no_ids(text, newline):
    data = text.replace("\n", newline).encode()
    found = located(data, "ids")
    assert [int(token) for token, _ in found] == IDS
    assert all(data[offset:].lstrip(b'"').startswith(token.encode()) for token, offset in found)


def test_the_index_is_left_out_of_every_piece(monkeypatch):
    monkeypatch.setattr(pieces, "PIECE_CHARS", 50)
    assert split(pd.Series(IDS * 99).to_csv(), "ids") == list(map(str, IDS * 99))


@pytest.mark.parametrize("name", [None, "id"])
@pytest.mark.parametrize("times", [1, 30])
def test_joined_files_repeat_their_header(name, times):
    assert split(pd.Series(IDS * times, name=name).to_csv() * 2, "ids") == [*map(str, IDS)] * (
        2 * times
    )


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (pd.Series(IDS * 4).iloc[::3].to_csv(header=False), "first column is a row number"),
        ("0\t7 7 3\n1\t7 5\n2\t9 1 1 1\n", "first column is a row number"),
        ("7,0\n7,1\n3,2\n", "last column is a row number"),
        (pd.Series(IDS).to_csv(header=False), "first column is a row number"),
        (pd.DataFrame(IDS).to_string(), "first column is a row number"),
        ("     1\t7\n     2\t7\n     3\t3\n", "first column is a row number"),
        (pd.DataFrame(MATRIX).to_csv(index=False), "numbers the columns"),
        (" [1] 7 7 3\n [4] 7 5 9\n", "start with positions"),
        ("id,count\n7,2\n3,1\n", "several columns"),
        (",id,count\n0,7,2\n1,3,1\n", "several columns"),
        (";0\n0;7\n1;1 250\n", "a line has two: '1 250'"),
        ("n,word\n7,a\n3,b\n", "several columns"),
        ("NaN\n7\n3\n", "'NaN' is not an id"),
        ("tensor([7,\n3])", "is not an id"),
    ],
)
def test_other_numbers_beside_the_ids_are_refused(text, cause):
    with pytest.raises(lsazip.InputError, match=cause):
        split(text, "ids")


@pytest.mark.parametrize(
    "text",
    ["0\n1\n2\n3\n4\n5", "0,1,2,3\n1,4,0,5", "0 1 2\n7 7 3", "1,5\n2,5", "1 2 3\n2 3 1\n3 1 2"],
)
def test_ids_that_only_resemble_a_numbering_are_kept(text):
    assert split(text, "ids") == text.replace(",", " ").split()


def test_rows_of_ids_by_first_appearance_are_kept():
    for text in ("0 1\n0 2\n0 3", "\n".join(f"{id} {id + 1}" for id in range(0, 40, 2))):
        assert split(text, "ids") == text.split()
