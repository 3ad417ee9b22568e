import json

import pytest
from click.testing import CliRunner
from text_kit import located, split

import lsazip
from lsazip.cli.main import cli
from lsazip.text import pieces
from lsazip.text.records import RecordOptions, read_samples

FASTA = "; a note\n>one ACGT é; a long header > all\nACGTac\ngt N\n\n>empty\n>two\nMK*-.\n"


@pytest.mark.parametrize("piece", [1, 3, 7, 1000])
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_only_residues_are_tokens(piece, end, monkeypatch):
    monkeypatch.setattr(pieces, "PIECE_CHARS", piece)
    data = FASTA.replace("\n", end).encode()
    found = located(data, "fasta")
    assert "".join(token for token, _ in found) == "ACGTACGTNMK*-."
    assert all(data[offset : offset + 1].decode().upper() == token for token, offset in found)


def test_files_that_were_joined_without_a_line_end():
    assert split(">a\nAC>b c\nGT\n\ufeff>c\nA", "fasta") == list("ACGTA")


@pytest.mark.parametrize("text", ["@read\nACGT\n+\nIIII\n", ">a\n1 acgt\n", "Prose, not DNA"])
def test_other_files_are_refused(text):
    with pytest.raises(lsazip.InputError, match="is not FASTA"):
        split(text, "fasta")


def test_a_sequence_is_a_record(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (path := tmp_path / "a.fa").write_text(FASTA, "utf-8")
    run = CliRunner().invoke
    assert not run(cli, "train a.fa --tokens fasta --order 11 -p kneser-ney -o a.lsm").exit_code
    rows = json.loads(run(cli, "score a.lsm a.fa --format json").stdout)
    sequences = ["ACGTACGTN", "", "MK*-."]
    twin = lsazip.train(sequences, 11, "kneser-ney", tokens="chars")
    assert [row["bits"] for row in rows] == pytest.approx(twin.score_many(sequences), abs=1e-3)
    assert b"\n".join(read_samples([path], RecordOptions("fasta"))) + b"\n" == FASTA.encode()


def test_dna_fits_an_alphabet_of_four(tmp_path):
    (path := tmp_path / "a.fa").write_text(">a\n" + "ACGTTGCAAC\n" * 50)
    result = lsazip.measure(path, "ctw", tokens="fasta", alphabet=4, order=32)
    assert (result["tokens"], result["distinct"]) == (500, 4)
    assert result["bits"] < 150


def test_measuring_by_record_or_by_byte(tmp_path):
    (path := tmp_path / "a.fa").write_text(FASTA, "utf-8")
    for records in ("fasta", "files"):
        result = lsazip.measure(path, "ppm", tokens="fasta", order=2, records=records)
        assert result["tokens"] == 14 + (3 if records == "fasta" else 1)
    bare = lsazip.measure(text=">\nACGTACGTNMK*-.\n", tokens="fasta", per_byte=True)
    whole = lsazip.measure(path, tokens="fasta", per_byte=True)
    assert whole["bits"] == bare["bits"]
    assert whole["bits_per_byte"] * len(FASTA) > bare["bits_per_byte"] * 17 + 200  # the headers
