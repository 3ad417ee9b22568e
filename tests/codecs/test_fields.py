"""The field codec gives back the very bytes, takes only what it wins on, and survives damage."""

import csv
import hashlib
import random
from array import array

import pytest
import table_kit as kit
from archive_kit import prose
from clock_kit import cpu_seconds

import lsazip
from lsazip._core.encoders.fields.survey import survey
from lsazip.codecs import table
from lsazip.codecs.fields.encoder.draft import Draft
from lsazip.codecs.fields.encoder.settings import SEARCHES
from lsazip.codecs.levels import choose_level
from lsazip.errors import DamagedError

CODECS = [table.by_name(f"fields{effort}") for effort in (":effort=fast", "", ":effort=best")]
FAST, FIELDS, BEST = CODECS
MIX = table.by_name("mix")
ROWS = kit.orders(900)
BLOCKS = {
    "csv": (kit.as_csv(ROWS), ord(",")),
    "tabs": (kit.as_csv(ROWS, delimiter="\t"), ord("\t")),
    "notes": (kit.as_csv(kit.notes(900), delimiter="|"), ord("|")),
    "series": (kit.as_csv(kit.hourly(2000), delimiter=";"), ord(";")),
    "rates": (kit.as_csv(kit.rates(900)), ord(",")),
    "json lines": (kit.as_json(ROWS), "json"),
    "one line of json": (b"[" + kit.as_json(ROWS, ",") + b"]", "json"),
    "inserts": (kit.as_dump(ROWS), "dump"),
    "one insert": (kit.as_long_insert(ROWS), "dump"),
    "copy": (kit.as_copy(ROWS), ord("\t")),
    "log": (kit.log(900), "log"),
}


def keep_going():
    pass


def round_trip(block, codec=FIELDS):
    payload = codec.encode(block, keep_going)
    assert codec.decode(payload, len(block), keep_going) == block
    return payload


def forced(block, kind, codec=FIELDS, **settings):
    """The payload whether or not it wins, or None if the block passes a limit."""
    try:
        search = SEARCHES[codec.effort]._replace(**settings)
        draft = Draft(codec.format, block, kind, search, keep_going)
        payload = draft.write()
    except DamagedError:
        return None
    assert codec.decode(payload, len(block), keep_going) == block
    return payload


@pytest.mark.parametrize("name", BLOCKS)
def test_each_kind_is_recognised_and_beats_the_word_model(name):
    block, kind = BLOCKS[name]
    assert survey(block) == kind
    assert len(round_trip(block)) < 0.8 * len(MIX.encode(block, keep_going))


@pytest.mark.parametrize(
    ("options", "codec"), [({"fast": True}, FAST), ({}, FIELDS), ({"best": True}, BEST)]
)
def test_every_level_offers_it_the_block(options, codec):
    block = BLOCKS["csv"][0][:12_000]
    archive = lsazip.compress(block, **options)
    assert round_trip(block, codec) in archive
    assert lsazip.decompress(archive) == block


def test_payloads_are_the_same_on_every_machine():
    digest = hashlib.sha256()
    for name in ("notes", "series", "json lines", "log"):
        for codec in CODECS:
            digest.update(forced(*BLOCKS[name], codec))
    digest.update(forced(*BLOCKS["rates"], quotients=True))
    digest.update(forced(kit.as_csv(kit.floats(300)), ord(",")))
    digest.update(forced(*BLOCKS["csv"], order="categories first"))
    assert digest.hexdigest()[:16] == "19dd003122106d67"


def test_columns_that_follow_from_others_are_nearly_free():
    without = kit.as_csv([[*row[1:3], *row[4:6], row[7]] for row in ROWS])
    assert len(round_trip(BLOCKS["csv"][0])) < len(round_trip(without)) + 0.25 * len(ROWS)


def test_a_weighted_sum_is_found():
    draw = random.Random(1)
    rows = [[draw.randrange(10**4) for _ in range(3)] for _ in range(4000)]
    with_sum = [[a, b, c, 3 * a - 2 * b + c] for a, b, c in rows]
    assert len(round_trip(kit.as_csv(with_sum))) < 1.02 * len(round_trip(kit.as_csv(rows)))


def test_a_column_that_lags_another_is_nearly_free():
    series = random.Random(1).choices(range(10**6), k=3000)
    alone, lagged = ([series[n - width : n] for n in range(9, 3000)] for width in (2, 5))
    assert len(round_trip(kit.as_csv(lagged))) < 1.05 * len(round_trip(kit.as_csv(alone)))


def test_a_daily_shape_is_learnt():
    """The level's steps hold log2(3) bits each, and the hour's shape none."""
    assert 8 * len(round_trip(kit.as_csv(kit.hourly(8000)))) < 3 * 8000


def test_a_random_id_costs_its_random_bits():
    draw = random.Random(1)
    block = "".join(f"{n},{draw.getrandbits(128):032x}\n" for n in range(3000)).encode()
    assert len(round_trip(block)) < 16.1 * 3000


@pytest.mark.parametrize(
    "block",
    [
        kit.as_csv(ROWS, delimiter=";"),
        kit.as_csv(ROWS, delimiter=";").replace(b".", b","),
        kit.as_csv(ROWS, lineterminator="\r\n"),
        kit.as_csv(ROWS, lineterminator="\r"),
        kit.as_csv(ROWS, quoting=csv.QUOTE_ALL),
        b"\xef\xbb\xbfOrders, by time\n\n" + kit.as_csv(ROWS),
        kit.as_csv([*ROWS[:400], ["a\nb"], [], [*"abcdefghijkl"], *ROWS[400:]])[75:-20],
    ],
    ids=["semicolons", "decimal commas", "crlf", "cr", "quotes", "title", "ragged"],
)
def test_a_table_costs_about_the_same_however_it_is_saved(block):
    assert len(round_trip(block)) < 1.04 * len(round_trip(BLOCKS["csv"][0]))


@pytest.mark.parametrize("name", BLOCKS)
def test_damaged_and_ragged_text_round_trips(name):
    (block, kind), draw, n_coded = BLOCKS[name], random.Random(name), 0
    for attempt in range(24):
        size, n_faults = draw.choice([900, 6000, 20_000]), draw.choice([2, 20, 99])
        text = kit.damaged(block[:size], draw, n_faults)
        splitter = kind if attempt % 3 else draw.choice([ord(","), "json", "dump", "log"])
        n_coded += forced(text, splitter, draw.choice(CODECS)) is not None
    assert n_coded > 16


def test_any_scraps_round_trip():
    draw, n_coded = random.Random(5), 0
    for _ in range(150):
        values = [b"".join(draw.choices(kit.SCRAPS[:-2], k=draw.randint(1, 3))) for _ in range(9)]
        block = b"".join(
            b"%s%d%s,%s\n" % (values[0], n, values[1], draw.choice(values)) for n in range(80)
        )
        n_coded += forced(block, draw.choice([ord(","), "json", "dump", "log"])) is not None
    assert n_coded > 100


def test_numbers_at_the_ends_of_the_range_round_trip():
    """The first and the last differ by a multiple of 3 only modulo 2^64."""
    numbers = [9 * 10**18 - 3 * n for n in range(20)] + [-9 * 10**18 + 2]
    assert (numbers[-1] - numbers[0]) % 2**64 % 3 == 0
    assert forced(kit.as_csv([[number, "a"] for number in numbers]), ord(","))


def test_odd_numbers_and_times_round_trip():
    draw = random.Random(6)
    for _ in range(150):
        assert forced(kit.odd_columns(draw), ord("\t"), quotients=draw.random() < 0.5)


def test_mostly_round_numbers_do_not_pay_for_their_zeros():
    draw = random.Random(1)
    rows = [[n, 1000 * draw.randrange(4096) + (n % 50 == 0)] for n in range(4000)]
    assert 8 * len(round_trip(kit.as_csv(rows))) < 13 * 4000


def test_singles_that_python_printed_as_doubles_cost_their_own_bits():
    """Between two powers of two there are 2^23 of them."""
    draw = random.Random(1)
    singles = array("f", (2.0 ** (n // 500 - 3) * (1 + draw.random()) for n in range(8000)))
    assert 8 * len(round_trip(kit.as_csv(enumerate(singles)))) < 24 * 8000


@pytest.mark.parametrize("style", ["{!r}", "{:.15g}"])
def test_prices_that_passed_through_singles_cost_no_more(style):
    cents = random.Random(1).choices(range(100, 100_000), k=3000)
    singles = map(style.format, array("f", (amount / 100 for amount in cents)))
    plain = len(round_trip(kit.as_csv(enumerate(cents))))
    assert len(round_trip(kit.as_csv(enumerate(singles)))) < 1.03 * plain


@pytest.mark.parametrize(
    ("style", "most"),
    [
        ("{0:.6e}", 1.06),
        ("{0:.17g}", 1.2),
        ("{0:.18e}", 1.2),
        ("{1:f}", 1.03),
        ("{1:.8g}", 1.03),
        ("{1:.10f}", 1.03),
    ],
)
def test_measurements_cost_about_the_same_however_they_are_printed(style, most):
    """The second operand passed through a single. The third column is the sum of the others."""
    draw, rows = random.Random(1), [[3.0, 700.0, 703.0]]
    for _ in range(2000):
        low, high = (round(x + draw.gauss(0, 0.3), 2) for x in rows[-1][:2])
        rows.append([low, high, round(low + high, 2)])
    printed = [map(style.format, row, array("f", row)) for row in rows]
    assert len(round_trip(kit.as_csv(printed))) < most * len(round_trip(kit.as_csv(rows)))


def test_a_slip_of_arithmetic_costs_under_two_bits():
    cents = random.Random(1).choices(range(100, 100_000), k=3000)
    plain = len(round_trip(kit.as_csv(enumerate(cents))))
    slipped = kit.as_csv(enumerate(amount * 0.1 * 0.1 for amount in cents))
    assert 8 * (len(round_trip(slipped)) - plain) < 2 * 3000


def test_small_doubles_and_bare_fractions_are_numbers():
    draw = random.Random(1)
    small = kit.as_csv([n, draw.uniform(2e-4, 9e-4)] for n in range(2000))
    assert 8 * len(round_trip(small)) < 58 * 2000
    rows = [[n, f"{(n % 300 - 150) / 100:.2f}".replace("0.", ".")] for n in range(9000)]
    assert 8 * len(round_trip(kit.as_csv(rows))) < 0.5 * 9000


def test_quotients_cost_little_more_than_their_two_integers():
    """Those hold 15 bits, where the digits hold 50."""
    for column in list(zip(*kit.rates(3000), strict=True))[:2]:
        assert 8 * len(round_trip(kit.as_csv(enumerate(column)))) < 20 * 3000


def test_a_quotient_of_two_columns_is_nearly_free_even_if_rounded():
    draw = random.Random(1)
    rows = [[draw.randrange(50, 200), draw.randrange(1000, 3000)] for _ in range(3000)]
    plain = len(round_trip(kit.as_csv(rows)))
    for style, most in [("{:.15g}", 1.1), ("{:.1f}", 1.02)]:  # the first pays for its decimals
        shares = [[a, b, style.format(100 * a / b)] for a, b in rows]
        assert len(round_trip(kit.as_csv(shares))) < most * plain


def test_a_wrong_guess_among_two_words_settles_the_value():
    """The word changes in one row of ten, which is 0.47 bits."""
    draw, state, rows = random.Random(1), 0, []
    for number in range(20_000):
        state ^= draw.random() < 0.1
        rows.append([number, ["shut", "open"][state]])
    assert 8 * len(round_trip(kit.as_csv(rows))) < 0.52 * 20_000


def test_a_table_of_text_beats_the_word_model():
    block = kit.as_csv(kit.files(4000), delimiter="\t")
    assert len(round_trip(block)) < 0.9 * len(MIX.encode(block, keep_going))


def test_messages_with_no_times_are_a_log():
    draw = random.Random(1)
    names = [f"lib{a}-{b}" for a in kit.WORDS for b in kit.WORDS]
    steps = ["Preparing to unpack", "Unpacking the files of", "Setting up the package"]
    lines = (f"{step} {name} ({draw.randrange(9)}) ...\n" for name in names for step in steps)
    assert survey("".join(lines).encode()) == "log"


@pytest.mark.parametrize(("n_rows", "winner"), [(90, FIELDS), (2, MIX)])
def test_a_short_block_goes_to_the_word_model_once_and_the_smaller_wins(
    n_rows, winner, monkeypatch
):
    block, seen, encode = kit.as_csv(ROWS[:n_rows] * (90 // n_rows)), [], type(MIX).encode
    monkeypatch.setattr(
        type(MIX), "encode", lambda *arguments: seen.append(arguments[1]) or encode(*arguments)
    )
    assert not FIELDS.offer(block, keep_going).is_final
    codec, payload = choose_level().encode(block, keep_going)
    assert seen == [block]
    assert codec.name == winner.name
    assert len(payload) == min(len(each.encode(block, keep_going)) for each in (FIELDS, MIX))


@pytest.mark.parametrize("count", [1900, 1999, 3900])
def test_row_numbers_are_not_taken_for_round(count):
    block = kit.as_csv([[n, "a"] for n in range(1, count)])
    assert len(forced(block, ord(","))) < 100


def test_thousands_are_told_from_decimals():
    draw = random.Random(1)
    rows = [[a, b, a + b] for a, b in (draw.sample(range(3000), 2) for _ in range(2000))]
    plain = len(round_trip(kit.as_csv(rows, delimiter=";")))
    grouped = kit.as_csv([map("{:,}".format, row) for row in rows], delimiter=";")
    for block in (grouped, grouped.replace(b",", b".")):
        assert len(round_trip(block)) < 1.02 * plain


def test_other_data_is_declined():
    draw = random.Random(3)
    for block in (prose(60_000), draw.randbytes(60_000), bytes(60_000), b"\n" * 60_000):
        assert FIELDS.encode(block, keep_going) is None


def test_copies_cost_no_more_than_under_the_word_model():
    once = many_columns(random.Random(1), 3, 3000)
    assert FIELDS.encode(once, keep_going)
    assert len(lsazip.compress(5 * once)) <= len(lsazip.compress(5 * once, "mix"))


def test_a_sparse_matrix_costs_about_its_entropy():
    """One cell in twenty is set, which is 0.286 bits for each."""
    draw = random.Random(1)
    block = kit.as_csv([[int(draw.random() < 0.05) for _ in range(500)] for _ in range(200)])
    assert 8 * len(round_trip(block)) < 0.31 * 500 * 200


def many_columns(draw, n_columns, n_rows):
    return kit.as_csv([[draw.randrange(99) for _ in range(n_columns)] for _ in range(n_rows)])


def many_templates(draw, count, _):
    marks = ["".join(draw.choices("=:;<>[]", k=5)) for _ in range(count)]
    lines = (
        f"12:00:{n % 60:02} job{marks[n % count]}{draw.randrange(99)}\n" for n in range(4 * count)
    )
    return "".join(lines).encode()


def many_keys(draw, count, _):
    lines = (f'{{"k{draw.randrange(count)}": {n}, "at": {n}}}\n' for n in range(4 * count))
    return "".join(lines).encode()


def many_dots(_, count, __):
    return kit.log(300) + b"." * 40 * count + b"\n" + kit.log(300)


@pytest.mark.parametrize("make", [many_columns, many_templates, many_keys, many_dots])
def test_time_grows_no_faster_than_the_block(make):
    def seconds_per_byte(count):
        block = make(random.Random(count), count, 40)
        assert lsazip.decompress(lsazip.compress(block)) == block
        return cpu_seconds(lambda: lsazip.compress(block, threads=1)) / len(block)

    assert seconds_per_byte(6000) < 5 * seconds_per_byte(300)


@pytest.mark.parametrize("codec", CODECS[1:], ids=str)
@pytest.mark.parametrize("name", ["notes", "series", "log"])
def test_damage_is_reported_or_gives_the_declared_size(name, codec):
    block, draw, reported = BLOCKS[name][0][:12_000], random.Random(4), 0
    payload = forced(block, BLOCKS[name][1], codec)
    for _ in range(40):
        damaged = bytearray(payload)
        damaged[int(len(payload) * draw.random() ** 3)] ^= 1 << draw.randrange(8)
        try:
            assert len(codec.decode(bytes(damaged), len(block), keep_going)) == len(block)
        except DamagedError:
            reported += 1
    assert reported > 30


def test_a_checkpoint_cancels_it():
    def cancel():
        raise KeyboardInterrupt

    block = BLOCKS["csv"][0]
    with pytest.raises(KeyboardInterrupt):
        FIELDS.encode(block, cancel)
    with pytest.raises(KeyboardInterrupt):
        FIELDS.decode(round_trip(block), len(block), cancel)


def test_real_tables_and_logs_beat_the_last_release_and_zpaq(shared):
    with (shared / "records" / "INDEX.tsv").open() as index:
        rows = list(csv.DictReader(index, delimiter="\t"))
    assert rows
    for row in rows:
        data = (shared / "records" / row["file"]).read_bytes()
        archive = lsazip.compress(data)
        assert len(archive) < 0.95 * min(int(row["lsazip_0.1.0"]), int(row["zpaq_m5"])), row["file"]
        assert lsazip.decompress(archive) == data


def test_long_numerals_that_no_format_explains_go_to_the_word_model():
    draw = random.Random(0).randrange
    block = b"".join(b"%d\t%.18e\n" % (n, draw(50) / draw(1, 60) * 1e-20) for n in range(400))
    assert len(FIELDS.encode(block, keep_going)) > len(lsazip.compress(block, "mix"))
    assert lsazip.compress(block) == lsazip.compress(block, "mix")
