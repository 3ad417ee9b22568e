"""The codec `fastest`: its format against the page, its choices, and odd or forged input."""

import base64
import codecs
import csv
import gzip
import io
import lzma
import random
import string
import struct
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import fastest_kit
import fingerprints
import pytest
import reference_fastest
from archive_kit import flip, run
from english_kit import keep_going
from fastest_kit import as_csv, joined
from fastest_rows import marred_rows
from frozen_kit import INDEX, contents, named, sha256
from fuzz_fastest import in_base64, in_sections, odd_columns, odd_words, recordings, write_outline
from fuzz_kit import mutated
from sample_kit import repetitive, varied

import lsazip
from lsazip._core.runtime import simd
from lsazip.archive.frame_reader import FrameReader
from lsazip.codecs import table
from lsazip.codecs.codec import BLOCK_SIZE
from lsazip.codecs.fastest import encoder
from lsazip.varint import unpack_varint

FASTEST = table.by_name("fastest")
SAMPLES = fastest_kit.samples()
EVERY_PART = {
    *("deflate", "NEW", "SAME", "source", "memory", "relative", "width", "decimals", "kept"),
    *("comma", "type", ("records", 0), ("records", 1), ("words", 0), ("words", 1)),
    *("base", "whole base", ("rise", False), ("rise", True), "unit"),
    *("sections", "RECENT", ("stored", 0)),
    *(("line end", end) for end in [*reference_fastest.LINE_ENDS, None]),
    *(("bytes", depth) for depth in range(3)),
    *(("joining", run) for run in range(4)),
    *(("type", number) for number in range(6)),
    ("relative", reference_fastest.STRING, 1),
    *(("parts", count) for count in (1, 2, 3)),
}


def round_trip(data):
    payload = FASTEST.encode(data, keep_going)
    assert FASTEST.decode(payload, len(data), keep_going) == data
    return payload


def parts_used(data):
    seen = set()
    assert reference_fastest.decode(round_trip(data), len(data), seen) == data
    return seen


def test_the_page_is_enough_to_decode_the_frozen_files_which_use_every_part():
    seen = set()
    for name in set(named("good-2-fastest")) - {"good-2-fastest-full-block.lsz"}:
        _, block = FrameReader(io.BytesIO(contents(name)))
        data = reference_fastest.decode(bytes(block.payload), block.size, seen)
        assert sha256(data) == INDEX[name]["sha256"]
    assert seen >= EVERY_PART


@pytest.mark.parametrize("seed", range(12))
def test_the_page_is_enough_to_decode_odd_texts(seed):
    draw = random.Random(seed)
    parts_used((odd_columns if seed % 3 else odd_words)(draw)[:60_000])


@pytest.mark.parametrize(
    ("name", "part"),
    [
        ("words", ("words", 0)),
        ("binary", ("bytes", 0)),
        ("table", "memory"),
        ("catalogue", "base"),
        ("log", ("type", reference_fastest.CLOCK)),
        ("polygons", "relative"),
        ("fastq", ("records", 1)),
        ("genotypes", ("records", 1)),
        ("reviews", ("words", 1)),
    ],
)
def test_each_kind_of_text_gets_its_method(name, part):
    assert part in parts_used(SAMPLES[name])


def test_a_table_of_doubles_with_residues_beats_xz():
    draw = random.Random(0)
    sums = [
        [draw.randrange(999) / 10 + draw.randrange(99) / 10 for _ in range(4)] for _ in range(5000)
    ]
    exact = joined(",".join(map(repr, row)) + "\n" for row in sums)
    assert ("records", 0) in parts_used(exact)
    assert len(round_trip(exact)) < 0.85 * len(lzma.compress(exact))


@pytest.mark.parametrize("line_end", reference_fastest.LINE_ENDS)
def test_base64_within_text_is_set_apart(line_end):
    data = fastest_kit.mail(40).replace(b"\n", line_end)
    assert ("line end", line_end) in parts_used(data)
    assert len(round_trip(data)) < len(lzma.compress(data))


def test_many_short_strings_of_base64_cost_little_more_than_their_bytes():
    draw = random.Random(0)
    data = b"".join(b'{"key": "%b"}\n' % base64.b64encode(draw.randbytes(48)) for _ in range(2000))
    assert len(round_trip(data)) < 1.02 * 48 * 2000


def test_a_tar_of_small_texts_is_written_as_words():
    words = SAMPLES["words"]
    data = b"".join(words[at : at + 1500].ljust(2048, b"\0") for at in range(0, len(words), 1500))
    assert ("words", 0) in parts_used(data)


def test_long_names_share_their_parts():
    draw = random.Random(0)
    parts = ["".join(draw.choices(string.ascii_lowercase, k=8)).title() for _ in range(64)]
    data = joined(f"call the {''.join(draw.choices(parts, k=4))} on it\n" for _ in range(9000))
    assert len(round_trip(data)) < 1.3 * 9000 * 3  # each name holds three bytes


def test_rare_words_that_come_back_soon_are_cheap():
    draw = random.Random(0)
    names = [f"name{number}" for number in range(4000)]
    words = [word for at in range(0, 4000, 8) for word in draw.choices(names[at : at + 8], k=40)]
    nearby = len(round_trip(" ".join(words).encode()))
    draw.shuffle(words)
    assert nearby < 0.65 * len(round_trip(" ".join(words).encode()))


def test_unlike_texts_in_one_block_are_about_as_small_as_apart():
    texts = [
        joined(fastest_kit.measurements(12_000)),
        varied(200_000, 5000),
        joined(fastest_kit.reads(6000)),
    ]
    assert len(round_trip(b"".join(texts))) < 1.06 * sum(len(round_trip(text)) for text in texts)


def test_a_block_is_not_cut_between_a_text_and_its_repeat():
    words, reads = varied(100_000, 5000), joined(fastest_kit.reads(1500))
    apart = len(round_trip(words + reads)) + len(round_trip(words))
    assert len(round_trip(words + reads + words)) < 0.85 * apart


@pytest.mark.parametrize(("head", "tail"), [(512, 0), (0, 1), (1, 10_240)])
def test_zeros_around_a_table_as_in_a_tar_cost_little(head, tail):
    text = joined(fastest_kit.measurements(4000))
    assert len(round_trip(bytes(head) + text + bytes(tail))) < len(round_trip(text)) + 200


def test_noise_between_texts_is_stored_and_must_all_be_there():
    text = repetitive(SAMPLES["words"], 300_000)
    data = text + random.Random(0).randbytes(700_001) + joined(fastest_kit.measurements(4000))
    assert ("stored", 0) in parts_used(data)
    with pytest.raises(lsazip.DamagedError, match="cut short"):
        FASTEST.decode(write_outline([(3, "CHOICE")]) + bytes(99), 100, keep_going)


def test_one_kind_of_text_is_not_cut():
    assert "sections" not in parts_used(joined(fastest_kit.requests(8000)))


def test_sections_must_fill_their_block_and_do_not_nest():
    outline, size = in_sections(*recordings()[1:3])
    texts = SAMPLES["words"][:9000] + SAMPLES["binary"][:9000]
    assert FASTEST.decode(write_outline(outline), size, keep_going) == texts
    nested = [(4, "CHOICE"), (size - 1, "SIZE"), *outline]
    for forged, claimed in [(outline, size - 1), (outline, size + 1), (nested, size)]:
        with pytest.raises(lsazip.DamagedError):
            FASTEST.decode(write_outline(forged), claimed, keep_going)


@pytest.mark.parametrize("name", ["deflated", "binary"])
def test_the_portability_fingerprints_do_not_depend_on_zlib(name, monkeypatch):
    def archive_and_fingerprint(level):
        monkeypatch.setattr(encoder, "DEFLATE_LEVEL", level)
        data, options = SAMPLES[name][:4000], {"fastest": True}
        fingerprint = dict(fingerprints.with_each_kernel("fastest", data, {"again": options}))
        return lsazip.compress(data, **options), fingerprint

    ours, others = archive_and_fingerprint(6), archive_and_fingerprint(0)
    assert ours[0] != others[0]
    assert ours[1] == others[1]


@pytest.mark.parametrize("encoded", [base64.b64encode, base64.encodebytes])
@pytest.mark.parametrize(("head", "tail"), [(b"", b""), (b'{"data": "', b'"}'), (b"=\n", b"\nend")])
def test_one_base64_string_is_about_as_small_as_its_bytes(encoded, head, tail):
    for data in (SAMPLES["binary"], SAMPLES["words"][:-1], random.Random(0).randbytes(45_600)):
        alone = len(FASTEST.encode(data, keep_going) or data)
        assert len(round_trip(head + encoded(data) + tail)) < 1.03 * alone + 200


def test_other_alphabets_are_not_taken_for_base64():
    draw = random.Random(0)
    for alphabet in ("ACGT", string.hexdigits, string.ascii_letters + string.digits):
        data = joined(draw.choices(alphabet, k=40_000))
        assert "base64" not in parts_used(data)


@pytest.mark.parametrize("layout", [0, 80, 83])
def test_base64_must_fill_its_block_and_does_not_nest(layout):
    outline, size = in_base64(*recordings()[1:3], layout)
    forged = write_outline(outline)
    assert FASTEST.decode(forged, size, keep_going) == reference_fastest.decode(forged, size)
    nested = [(5, "CHOICE"), [], [], [], *outline]
    uneven = [outline[0], [0], *outline[2:]]
    wide_gap = [outline[0], [9000, 1], *outline[2:]]
    wrong = [(outline, size - 1), (outline, size + 1), (nested, size), (uneven, size)]
    for forged, claimed in [*wrong, (wide_gap, size)]:
        with pytest.raises(lsazip.DamagedError):
            FASTEST.decode(write_outline(forged), claimed, keep_going)


def test_utf16_is_cut_into_its_characters():
    assert ("words", 0) in parts_used(SAMPLES["words"].decode(errors="ignore").encode("utf-16"))


@pytest.mark.parametrize("name", ["table", "catalogue", "log", "requests", "polygons", "genotypes"])
def test_columns_beat_xz(name):
    assert len(round_trip(SAMPLES[name])) < 0.85 * len(lzma.compress(SAMPLES[name]))


def test_a_book_beats_xz(shared):
    book = (shared / "corpora" / "warpeace.txt").read_bytes()
    assert len(round_trip(book)) < 0.85 * 935_580  # xz -9e, by the folder's index


def test_random_bases_take_two_bits_and_overlapping_reads_less():
    def bits(genome_size):
        bases = joined(
            read.split("\n")[1] + "\n" for read in fastest_kit.reads(2000, 0, genome_size)
        )
        return 8 * len(round_trip(bases)) / len(bases)

    assert 1.8 < bits(10**6) < 2.1
    assert bits(5000) < 0.8


@pytest.mark.parametrize("size", [1, 2, 63, 64, 65, 2047, 4096, 8191, 8192, 32_768, 32_769, 70_000])
@pytest.mark.parametrize("name", ["words", "binary", "table", "log"])
def test_small_files_are_about_as_small_as_with_gzip(name, size):
    data = SAMPLES[name][:size]
    assert len(round_trip(data)) <= 1.05 * len(gzip.compress(data, 6))


def test_binary_data_whose_statistics_drift_is_about_as_small_as_with_gzip():
    draw = random.Random(0)
    data = b"".join(
        bytes(draw.choices([0, *draw.randbytes(15)], k=60_000)) + struct.pack("<I", 7) * 99
        for _ in range(20)
    )
    assert len(round_trip(data)) <= 1.05 * len(gzip.compress(data, 6))


def test_noise_is_declined_unless_it_repeats():
    noise = random.Random(0).randbytes(300_000)
    assert FASTEST.encode(noise, keep_going) is None
    assert len(round_trip(noise + noise)) < 1.02 * len(noise)


@pytest.mark.parametrize(
    "unit",
    [
        b"\0",
        b" ",
        b"a",
        b"a ",
        b"\n",
        b"1,",
        b'"',
        b"\\",
        b"\\u4e2d",
        b"\xe4",
        b"12:34:56 ",
        b">a1",
    ],
)
def test_runs(unit):
    assert len(round_trip(unit * 100_000)) < 400


def test_every_numeral_and_time_comes_back_from_a_column_of_any_other():
    draw = random.Random(0)
    odd = ["-0", "-0.0", "0.", ".5", "-", "00", "1.50", "9" * 18, "9" * 19, "-" + "9" * 18, "1,5"]
    odd += ["24:60:00", "99:59:59.9", "-01:02:03", "01:02:03.", "0." + "0" * 17 + "1", "1" * 70_000]
    odd += [".0000000000000001", "-0.000000000000000", "1.0.0000000000004", "9" * 9 + "." + "9" * 9]
    odd += ["47.-1", "5.x", "1.2.3", "--1", "x-", "F" * 16, "0x", "00ff", "aF", "12345678", "-1.5e"]
    forms = ["{:x}", "U+{:04X}", "{}.5e-07", "a7-{}", "{}.000", "0.{}", "{}.125", "-{}"]
    odd += ["0." + "9" * 19, "0.5" + "0" * 20, "16777216.0", "1" + "0" * 19 + ".5", "0.000001"]
    forms += [
        "{}.0009765625",
        "{}",
        "{:04}",
        "-{}.25",
        "{:.3f}",
        "00:00:07.{:03}",
        "{}000000000000000",
    ]
    for form in forms:
        column = [form.format(draw.randrange(999)) for _ in range(900)] + odd
        draw.shuffle(column)
        data = joined(f"{n}\t{cell}\t{n % 7}\t{n * n}\r\n" for n, cell in enumerate(column))
        assert ("records", 0) in parts_used(data)


def test_the_fuzzers_marred_rows_reach_every_transform_of_a_column():
    seen = set().union(*(parts_used(marred_rows(random.Random(seed))) for seed in range(40)))
    assert seen >= {"width", "kept", "comma", "unit", "base", "whole base", ("rise", True)}
    assert seen >= {("type", number) for number in range(6)} | {("parts", 3), "memory", "relative"}


def test_a_text_with_too_many_strings_is_not_written_as_records():
    draw = random.Random(0)
    ids = ["".join(draw.choices(string.ascii_lowercase, k=5)) for _ in range(15_000)]
    rows = [[n, *ids[5 * n : 5 * n + 5]] for n in range(3000)]
    assert ("records", 0) not in parts_used(as_csv(rows))


@pytest.mark.parametrize("seed", range(20))
def test_columns_of_almost_numerals_come_back(seed):
    draw = random.Random(seed)

    def cell(form):
        text = form.format(draw.randrange(10 ** draw.randint(1, 6)), draw.randrange(1000))
        at = draw.randrange(40)
        return text[:at] + draw.choice("0-.,:aF x") * (at <= len(text)) + text[at + seed % 2 :]

    forms = ["{}", "-{}.{}", "{}.{:03}", "{:05}", "{:X}", "id{:x}", "{}.{} s", "{}00", "{},{}"]
    round_trip(joined("\t".join(map(cell, forms)) + "\n" for _ in range(2000)))


@pytest.mark.parametrize(
    "save",
    [
        lambda rows: as_csv(rows, lineterminator="\r\n"),
        lambda rows: as_csv(rows, quoting=csv.QUOTE_ALL),
        lambda rows: as_csv(rows, delimiter=";"),
        lambda rows: as_csv(rows, delimiter="\t"),
        lambda rows: codecs.BOM_UTF8 + as_csv([["A title"], [], ["code", "key"], *rows]),
        lambda rows: as_csv(row if row[-1] else row[:-1] for row in rows),
        lambda rows: as_csv(rows).partition(b'"quoted')[2],
    ],
    ids=["crlf", "quoted", "semicolons", "tabs", "title", "ragged", "from within quotes"],
)
def test_a_table_as_people_save_it_is_about_as_small(save):
    rows = list(fastest_kit.catalogue(4000))
    assert len(round_trip(save(rows))) < 1.04 * len(round_trip(as_csv(rows, lineterminator="\n")))


def test_line_breaks_in_quoted_fields_cost_no_more_than_spaces():
    rows = [[*row, "\n".join([row[2]] * (len(row[2]) % 7))] for row in fastest_kit.catalogue(3000)]
    flat = [[cell.replace("\n", " ") for cell in row] for row in rows]
    assert len(round_trip(as_csv(rows))) < 1.04 * len(round_trip(as_csv(flat)))


@pytest.mark.parametrize(
    "form",
    [
        '{{"code": "{}", "key": "{}", "name": "{}", "price": {}, "alias": "{}"}}\n',
        "<row><code>{}</code><key>{}</key><name>{}</name><p>{}</p><alias>{}</alias></row>\n",
        "INSERT INTO things VALUES ('{}','{}','{}',{},'{}');\n",
    ],
    ids=["json", "xml", "sql"],
)
def test_records_in_other_forms_are_about_as_small_as_a_table(form):
    rows = [row[:5] for row in fastest_kit.catalogue(4000)]
    records = joined(form.format(*row) for row in rows)
    assert len(round_trip(records)) < 1.1 * len(round_trip(as_csv(rows)))


def test_aligned_numbers_are_about_as_small_as_with_commas():
    draw, levels, rows = random.Random(0), [40.0 * n for n in range(20)], []
    for _ in range(2000):
        levels = [level + draw.gauss(0, 0.01) for level in levels]
        rows.append([f"{level:.3f}" for level in levels])
    aligned = joined("".join(cell.rjust(11) for cell in row) + "\n" for row in rows)
    assert len(round_trip(aligned)) < 1.05 * len(round_trip(as_csv(rows)))


def test_decimal_commas_are_not_taken_for_delimiters():
    draw = random.Random(0)
    rows = [[f"{n + draw.random():.2f}" for _ in range(6)] for n in range(5000)]
    german = as_csv(rows, delimiter=";").replace(b".", b",")
    assert len(round_trip(german)) < 1.01 * len(round_trip(as_csv(rows)))


def test_decimals_with_gaps_are_not_taken_for_hexadecimals():
    draw = random.Random(0)
    rows = [[n, n % 7, n * n, draw.randrange(1000) if n % 23 else "NA"] for n in range(3000)]
    assert ("type", reference_fastest.UPPER_HEX) not in parts_used(as_csv(rows))


@pytest.mark.parametrize("scale", [0.05, 1, 300, 10**5])
def test_singles_that_python_printed_take_less_than_their_four_bytes(scale):
    data = joined(fastest_kit.embeddings(300, scale=scale))
    assert ("type", reference_fastest.SINGLE) in parts_used(data)
    assert len(round_trip(data)) < 4 * 100 * 300


def test_flags_that_go_together_take_the_bits_of_one():
    draw = random.Random(0)
    flags = [draw.choices("0123", k=30) for _ in range(4)]
    rows = [[number, *draw.choice(flags)] for number in range(20_000)]
    assert 8 * len(round_trip(as_csv(rows))) < 2.2 * len(rows)


@pytest.mark.parametrize("seed", range(60))
def test_odd_texts_come_back(seed):
    draw = random.Random(seed)
    data = (odd_columns if seed % 3 else odd_words)(draw)
    round_trip(mutated(draw, data) or b"a")


def test_broken_escapes_and_symbols_that_overlap_come_back():
    parts = [b"\\u2", b"\\u0", b"\\n", b"\xe4\x80", b"\xe2\x80", b"word ", b"ab", b" ", b"\n"]
    data = b"".join(random.Random(0).choices(parts, k=20_000))
    assert ("words", 0) in parts_used(data)


@pytest.mark.parametrize("ending", [b"", b" ", b"  ", b" a", b"\n", b"\xe4\x80", b"\\u4e", b"\\"])
def test_words_of_any_length_come_back_at_both_ends_of_a_block(ending):
    prose = SAMPLES["words"][:9000]
    seen = set()
    for length in range(1, 66):  # so the block also ends at each place in a word of a bitmap
        word = (b"longNameIn\xc3\xa9Parts" * 4)[:length]
        data = word + b" " + prose + b" " + word[::-1] + b" " + b"x" * length + ending
        payload = encoder.encode_block(data)
        assert FASTEST.decode(payload, len(data), keep_going) == data
    assert reference_fastest.decode(payload, len(data), seen) == data
    assert ("words", 0) in seen


@pytest.mark.parametrize("unit", [b"a", b"aB", b"-", b" ", b"\xe4\xb8\xad", b"\\u00e9"])
def test_a_word_of_many_kilobytes_comes_back(unit):
    prose = SAMPLES["words"]
    assert ("words", 0) in parts_used(prose + b" " + unit * (9000 // len(unit)) + b" " + prose)


@pytest.mark.parametrize("gap", [1, 62, 63, 64, 65, 127, 128])
def test_rare_words_come_back_at_any_age(gap):
    draw = random.Random(gap)
    names = [bytes(draw.choices(b"bcdfghjklm", k=6)) for _ in range(3000)]
    pairs = zip(names[gap // 2 + 1 :], names, strict=False)
    words = [word for pair in pairs for word in pair[:: draw.choice([1, -1])]]
    data = b"".join(word + draw.choice([b" of the ", b" and a ", b" in "]) for word in words)
    assert ("words", 0) in parts_used(data)


@pytest.mark.parametrize("line_end", reference_fastest.LINE_ENDS)
@pytest.mark.parametrize("width", [56, 60, 61, 76, 32_764, 32_768])
def test_base64_comes_back_with_lines_of_any_width_and_cut_anywhere(width, line_end):
    digits = base64.b64encode(repetitive(random.Random(0).randbytes(7001), 75_000))
    data = b"".join(digits[at : at + width] + line_end for at in range(0, 99_000, width))
    for cut in range(7):
        round_trip(data[cut : len(data) - cut])
        round_trip(b"\\" + data[: 2 * (width + len(line_end)) * (1 + 20_000 // width) - cut])


@pytest.mark.parametrize("unit", [b"\0", b"a,", b"word ", b"\xff\xfe\0\1"])
def test_a_full_block_of_one_copy_comes_back(unit):
    assert len(round_trip((unit * BLOCK_SIZE)[:BLOCK_SIZE])) < 400


def test_a_full_block_that_barely_compresses_is_cut_to_save_memory():
    data = random.Random(0).randbytes(BLOCK_SIZE).translate(bytes(range(128)) * 2)
    payload = round_trip(data)
    assert len(payload) < 0.88 * BLOCK_SIZE
    side = reference_fastest.SideStream(payload[unpack_varint(payload, 0)[1] :][:100])
    assert side.number("CHOICE") == 4  # sections
    assert side.number("SIZE") + 1 == BLOCK_SIZE // 3


def test_long_blocks_of_repeats_are_not_cut_to_save_memory():
    noise = random.Random(0).randbytes(600_000)
    assert len(round_trip(10 * noise)) < 1.05 * len(noise)
    genomes = joined(fastest_kit.genomes(20, 300_000))
    assert len(round_trip(genomes)) < 2 * 300_000 / 4


def test_more_words_and_columns_than_the_tables_hold():
    draw = random.Random(0)
    common = b"the cat sat on the mat and " * 3000
    round_trip((common + b" ".join(b"%x" % n for n in range(200_000))) * 2)
    round_trip(
        joined(f"12:00:{n % 60:02} key{chr(0x100 + n % 5000)} = {n}\n" for n in range(200_000))
    )
    round_trip(
        joined(",".join(map(str, draw.choices(range(999), k=3000))) + "\n" for _ in range(30))
    )


def test_the_bytes_depend_on_neither_kernel_nor_thread_nor_earlier_blocks():
    texts = [*SAMPLES.values(), varied(9000, 500).replace(b"ta", "文\\u2019\\n".encode())]
    expected = [round_trip(text) for text in texts]
    try:
        for kernel in simd.KERNELS:
            simd.use_kernel(kernel)
            round_trip(random.Random(0).randbytes(20_000) * 40)  # leaves noise in the spare memory
            assert [round_trip(text) for text in texts] == expected
    finally:
        simd.use_kernel(simd.KERNELS[-1])
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(round_trip, texts * 3)) == expected * 3


@pytest.mark.parametrize("name", SAMPLES)
def test_a_forged_payload_is_refused_or_has_the_right_size(name):
    data, draw = SAMPLES[name], random.Random(name)
    payload, n_refused = round_trip(data), 0
    for _ in range(150):
        n_refused += 1
        with suppress(lsazip.DamagedError):
            assert len(FASTEST.decode(mutated(draw, payload), len(data), keep_going)) == len(data)
            n_refused -= 1
    assert n_refused > 100
    for size in (len(data) - 1, len(data) + 1):
        with pytest.raises(lsazip.DamagedError):
            FASTEST.decode(payload, size, keep_going)


def test_a_payload_may_not_ask_for_more_work_than_its_block_allows():
    with pytest.raises(lsazip.DamagedError, match="more work"):
        FASTEST.decode(round_trip(bytes(1 << 20)), 1000, keep_going)


def test_seeking_flushing_long_repeats_and_salvage_work_at_this_level():
    pieces = [SAMPLES["words"], SAMPLES["table"], b"one line\n", SAMPLES["words"], SAMPLES["log"]]
    data = b"".join(pieces)
    sender, receiver = lsazip.Compressor(fastest=True, long=1 << 20), lsazip.Decompressor()
    frames = [sender.compress(piece, lsazip.FLUSH_BLOCK) for piece in pieces]
    assert [receiver.decompress(frame) for frame in frames] == pieces
    assert len(frames[3]) < 100

    archive = lsazip.compress(data, fastest=True, block_size=50_000)
    assert {frame.codec for frame in list(FrameReader(io.BytesIO(archive)))[1:] if frame.size} == {
        10
    }
    with lsazip.open(io.BytesIO(archive)) as file:
        file.seek(123_456)
        assert file.read(60_000) == data[123_456:183_456]
    done = run("decompress", "--salvage", input=flip(archive, len(archive) // 2))
    assert done.stdout.startswith(data[:40_000])
    assert done.stdout.endswith(data[-40_000:])


def test_the_command_replaces_a_file_and_restores_it(tmp_path):
    plain = tmp_path / "table.csv"
    plain.write_bytes(SAMPLES["table"])
    assert run("compress", "-1", "--rm", plain).returncode == 0
    assert not plain.exists()
    assert run("decompress", f"{plain}.lsz").returncode == 0
    assert plain.read_bytes() == SAMPLES["table"]
