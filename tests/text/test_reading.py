import bz2
import gzip
import io
import lzma
import tarfile

import pytest
from text_kit import PROSE, located, split

import lsazip
from lsazip.text import compressed, decoding, encodings, reading

POLISH = "Zażółć gęślą jaźń: jutro pójdziemy do miasta, żeby kupić świeży chleb i mąkę.\n"
RUSSIAN = "В начале июля, в чрезвычайно жаркое время, под вечер, один молодой человек вышел.\n"
JAPANESE = "今日は天気が良いので、友達と公園へ散歩に行きました。OK です。\n"
SAVED = [
    (POLISH, "iso8859-2"),
    (POLISH, "cp1250"),
    (POLISH, "cp852"),
    ("Rytoj ryte eisime į turgų pirkti šviežios duonos, sūrio ir „žąsų“.\n", "iso8859-13"),
    ("ｶﾀｶﾅ " + JAPANESE, "iso2022_jp_ext"),
    (RUSSIAN, "cp1251"),
    (RUSSIAN, "koi8-r"),
    (RUSSIAN, "cp866"),
    ("Yarın sabah çarşıya gidip taze ekmek, şeker ve yoğurt alacağız.\n", "iso8859-9"),
    ("Αύριο το πρωί θα πάμε στην αγορά για να αγοράσουμε ψωμί.\n", "iso8859-7"),
    ("今天天气很好，我们一起去公园散步，然后回家吃饭。\n", "gbk"),
    ("今天天氣很好，我們一起去公園散步，然後回家吃飯。\n", "big5"),
    (JAPANESE, "shift_jis"),
    (JAPANESE, "euc_jp"),
    (JAPANESE, "iso2022_jp"),
    ("오늘은 날씨가 좋아서 친구와 함께 공원에 갔습니다.\n", "euc_kr"),
]
ZSTD = compressed._zstd()
ASCII = "Nothing in this line tells one encoding from another.\n"


def compress(module, data):
    """zstd checks its content only if asked to."""
    checked = {"options": {ZSTD.CompressionParameter.checksum_flag: 1}} if module is ZSTD else {}
    return module.compress(data, **checked)


def read(data, encoding=None):
    return reading.read_text(io.BytesIO(data), encoding)


@pytest.mark.parametrize("preface", ["", ASCII * 5000], ids=["alone", "late"])
@pytest.mark.parametrize(("text", "encoding"), SAVED, ids=[encoding for _, encoding in SAVED])
def test_the_encodings_in_use_are_detected(text, encoding, preface):
    text = preface + text * 3
    with pytest.warns(UserWarning, match=r"is read as \S+: --encoding"):
        assert read(text.encode(encoding))[0] == text


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("café,3", "latin-1"),
        ("Hääyöaie on pitkä sana", "cp1252"),
        ("Það þýðir já", "cp1252"),
        ("“CAFÉ” and café", "cp1252"),
        (PROSE, "utf-16-le"),
        (RUSSIAN, "utf-16-be"),
        (PROSE, "utf-32"),
        (PROSE, "utf-32-be"),
    ],
)
def test_short_western_texts_and_wide_encodings(text, encoding):
    assert read(text.encode(encoding))[0] == text


@pytest.mark.parametrize(
    "text",
    [
        ASCII * 20_000 + "déjà",
        '<meta charset="iso-8859-1">' + ASCII * 20_000 + "déjà",
        "GIF89a is the start of a picture",
        "\x1b[1mbold\x1b(B\x1b[m é",
        "a +AGE- b ~{<:~}",
        "déjà \ufffd \ufffd",
    ],
    ids=range(6),
)
def test_valid_utf8_is_always_utf8(text):
    assert read(text.encode()) == (text, "utf-8")


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        ("Le cœur a ses raisons, déjà".encode()[:-1], "line 1 is not all utf-8"),
        ("Un été à Paris".encode() + b"\xe9 fin", "after 'Un été à Paris'"),
        ("café\n\n".encode() + "café".encode("cp1252"), "line 3 is not all utf-8"),
    ],
)
def test_damaged_utf8_passes_for_no_other_encoding(data, cause):
    with pytest.raises(lsazip.InputError, match=cause):
        read(data)


@pytest.mark.parametrize(("text", "encoding"), SAVED, ids=[encoding for _, encoding in SAVED])
def test_a_lone_early_letter_does_not_decide_the_encoding(text, encoding):
    text = f"On {max(text)}\n" + ASCII * 1000 + text * 3
    assert read(text.encode(encoding))[0] == text


def test_a_tar_file_is_named_as_one(tmp_path):
    (tmp_path / "a.txt").write_text(ASCII * 500)
    with tarfile.open(tmp_path / "a.tar.gz", "w:gz") as archive:
        archive.add(tmp_path / "a.txt")
    with pytest.raises(lsazip.InputError, match="is a tar file"):
        lsazip.tokenize(tmp_path / "a.tar.gz")


def test_an_encoding_can_be_named():
    assert read("Þ".encode("cp1252"), "Windows-1251") == ("Ю", "cp1251")
    with pytest.raises(ValueError, match="not a known text encoding"):
        read(b"a", "zip")


@pytest.mark.parametrize("encoding", ["iso2022_jp", "shift_jis", "euc_jp"])
def test_offsets_in_encodings_of_several_bytes(encoding):
    data = (JAPANESE * 3).encode(encoding)
    found = located(data)
    assert [token for token, _ in found] == split(JAPANESE * 3)
    for token, offset in found:
        assert (JAPANESE * 3).startswith(data[:offset].decode(encoding) + token)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
@pytest.mark.parametrize("shift", range(4))
def test_a_sample_that_ends_inside_a_character_is_no_other_encoding(encoding, shift, monkeypatch):
    monkeypatch.setattr(reading, "CHUNK_BYTES", 64)
    for module in (decoding, encodings):
        monkeypatch.setattr(module, "SAMPLE_BYTES", 64)
    text = "a" * shift + "😀" * 50
    assert reading.read_text(io.BytesIO(text.encode(encoding))) == (text, encoding)


def test_a_wrong_byte_after_the_sample_is_an_error():
    with pytest.raises(lsazip.InputError, match=r"not all utf-8.*--encoding"):
        lsazip.tokenize(io.BytesIO(b"word " * 300_000 + b"caf\xe9"))


@pytest.mark.parametrize("data", [bytes(range(256)) * 9, bytes(100), gzip.compress(b"abc" * 99)])
def test_binary_files_suggest_bytes(data):
    with pytest.raises(lsazip.InputError, match="--tokens bytes"):
        lsazip.tokenize(io.BytesIO(data))
    assert lsazip.tokenize(io.BytesIO(data), "bytes").ids.tolist() == list(data)


@pytest.mark.parametrize(
    ("suffix", "module"),
    [(".gz", gzip), (".BZ2", bz2), (".xz", lzma), (".lsz", lsazip), (".zst", ZSTD)],
)
def test_compressed_files(suffix, module, tmp_path):
    path, blob = tmp_path / f"text{suffix}", compress(module, PROSE.encode())
    path.write_bytes(blob)
    assert lsazip.tokenize(path).texts() == split(PROSE)
    for damaged in (blob[:-9], blob[:30] + bytes(9) + blob[39:], b"plain text, not compressed"):
        path.write_bytes(damaged)
        with pytest.raises(lsazip.DamagedError, match="text"):
            lsazip.tokenize(path)


def test_a_callers_stream_stays_open():
    stream = io.BytesIO(b"a b")
    lsazip.tokenize(stream)
    assert not stream.closed


@pytest.mark.parametrize(
    ("suffix", "module"), [(".gz", gzip), (".bz2", bz2), (".xz", lzma), (".zst", ZSTD)]
)
@pytest.mark.parametrize("read_bytes", [1, 1 << 16])
def test_every_stream_of_a_file_is_read_or_reported(
    suffix, module, read_bytes, tmp_path, monkeypatch
):
    monkeypatch.setattr(compressed, "_READ_BYTES", read_bytes)
    path, blob = tmp_path / f"text{suffix}", compress(module, PROSE.encode())
    for data in (blob + blob, blob + bytes(400) + module.compress(b"") + blob + bytes(8)):
        path.write_bytes(data)
        assert reading.read_text(path)[0] == PROSE * 2
    for tail in (b"X" + blob[1:], blob[:20] + bytes(9) + blob[29:], blob[:3], b"\0\0\0\0more text"):
        path.write_bytes(blob + tail)
        with pytest.raises(lsazip.DamagedError, match="text"):
            reading.read_text(path)


@pytest.mark.parametrize(
    ("name", "options", "tokens", "distinct"),
    [
        ("padded.txt.xz", {}, 160, None),
        ("polish.latin2.txt", {}, 75, None),
        ("polish.cp1250.txt", {}, 75, None),
        ("japanese.iso2022.txt", {}, 141, None),
        ("chinese.gbk.txt", {}, 108, None),
        ("soft-hyphen.txt", {}, 7, 5),
        ("turkish.txt", {"lowercase": True}, 3, 1),
        ("thai.txt", {}, 51, None),
        ("ids-with-index.csv", {"tokens": "ids"}, 5, 3),
    ],
)
def test_files_that_are_easy_to_misread(shared, name, options, tokens, distinct):
    ids = lsazip.tokenize(shared / "faults" / name, **options).ids
    assert len(ids) == tokens
    assert distinct in (None, len(set(ids)))
