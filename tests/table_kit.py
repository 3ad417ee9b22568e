"""Seeded tables, JSON, dumps and logs, and the damage that files come with."""

import csv
import io
import json
import random
import sqlite3
import uuid
from array import array
from datetime import datetime, timedelta

START = datetime(2024, 2, 28, 22, 0)
TOWNS = ["Oslo", "Zürich", "São Paulo", "Paris, Texas", 'The "Hub"', "Kyiv", "Lagos", ""]
WORDS = "the a valve was found open shut again after before night shift and by pump".split()  # noqa: SIM905


def orders(count, seed=0):
    """A header and rows. The total is the price times the quantity, and a town has one code."""
    draw = random.Random(seed)
    rows = [["id", "time", "town", "code", "price", "quantity", "total", "change"]]
    moment = START
    for number in range(count):
        moment += timedelta(seconds=draw.randrange(90))
        town, cents, quantity = draw.randrange(8), draw.randrange(1, 9999), draw.randrange(1, 30)
        money = [f"{amount / 100:.2f}" for amount in (cents, cents * quantity)]
        change = draw.choice(["-0", "NA", "1e-05", *map(str, range(-20, 20))])
        where = [TOWNS[town], f"{7 * town:03}"]
        rows.append([str(number), str(moment), *where, money[0], str(quantity), money[1], change])
    return rows


def as_csv(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **{"lineterminator": "\n", **dialect}).writerows(rows)
    return text.getvalue().encode()


def as_json(rows, between="\n"):
    head, *rest = rows
    records = [dict(zip(head, row, strict=True)) for row in rest]
    for record in records:
        record["sale"] = {"price": float(record.pop("price")), "tags": [record.pop("code"), None]}
    return between.join(map(json.dumps, records)).encode()


def as_dump(rows):
    """What `sqlite3 .dump` writes."""
    database = sqlite3.connect(":memory:")
    database.execute(f"create table orders({' numeric, '.join(rows[0])})")
    database.executemany(f"insert into orders values({','.join('?' * len(rows[0]))})", rows[1:])
    text = "\n".join(database.iterdump())
    database.close()
    return text.encode()


def as_copy(rows):
    """As in pg_dump."""
    lines = ["\t".join(cell or "\\N" for cell in row) for row in rows[1:]]
    head = f"--\n-- Data\n--\n\nCOPY public.orders ({', '.join(rows[0])}) FROM stdin;"
    return "\n".join([head, *lines, "\\.\n"]).encode()


def as_long_insert(rows):
    """As in mysqldump."""
    tuples = ("(" + ",".join(map(repr, row)) + ")" for row in rows[1:])
    return f"INSERT INTO `orders` VALUES {','.join(tuples)};\n".encode()


def notes(count, seed=0):
    """Rows with enough prose for the word model."""
    draw = random.Random(seed)
    rows = orders(count, seed)
    return [[*row, " ".join(draw.choices(WORDS, k=draw.randint(6, 14)))] for row in rows]


def hourly(count, seed=0):
    """Readings that repeat a rough daily shape, above a level that wanders."""
    draw = random.Random(seed)
    shape, level, rows = [draw.randrange(5000) for _ in range(24)], 0, [["time", "load"]]
    for hour in range(count):
        level += draw.randint(-1, 1)
        rows.append([f"{START + timedelta(hours=hour):%d/%m/%Y %H:%M}", shape[hour % 24] + level])
    return rows


def rates(count, seed=0):
    """Quotients of small integers, as Python and R print them, and prices that were singles."""
    draw = random.Random(seed)
    quotients = [draw.randrange(-255, 256) / draw.randrange(16, 80) for _ in range(2 * count)]
    prices = array("f", (draw.randrange(100, 9999) / 100 for _ in range(count)))
    return list(zip(quotients[::2], map("{:.15g}".format, quotients[1::2]), prices, strict=True))


def floats(count, seed=0):
    """Short decimals with the digits that they gain as doubles, as singles and by arithmetic."""
    draw = random.Random(seed)
    doubles = [draw.randrange(-9999, 9999) / 1000 for _ in range(count)]
    styles = ["{0:.18e}", "{0:.17g}", "{1:f}", "{1:.8g}", "{2!r}"]
    pairs = zip(doubles, array("f", (10 * double for double in doubles)), strict=True)
    return [[style.format(*pair, pair[0] * 0.1) for style in styles] for pair in pairs]


def files(count, seed=0):
    """An inventory that is nearly all text, with a list in one field."""
    draw, rows = random.Random(seed), []
    for _ in range(count):
        path, version = "/".join(draw.choices(WORDS, k=3)), draw.randrange(99)
        versions = [f"{version}.{minor}.0" for minor in range(draw.randrange(1, 9))]
        rows.append([f"/srv/{path}.txt", versions[-1], " ".join(versions)])
    return rows


def log(count, seed=0):
    draw = random.Random(seed)
    moment, tasks, lines = START, [], []
    for _ in range(count):
        moment += timedelta(milliseconds=draw.randrange(3000))
        if len(tasks) < 3 or draw.random() < 0.1:
            tasks = [uuid.UUID(int=draw.getrandbits(128), version=4), *tasks[:5]]
        task, port = draw.choice(tasks), draw.randrange(1024, 65536)
        message = draw.choice(
            [
                f"INFO  [{task}] accepted 10.0.0.{draw.randrange(9)} port {port}",
                f"DEBUG [{task}] mapped 0x{port << 12:08x} in {port % 900 / 1000:.3f} s",
                f"WARN  disk {draw.choice('abc')} is {port % 100}% full",
            ]
        )
        lines.append(f"{moment:%Y-%m-%d %H:%M:%S},{moment.microsecond // 1000:03} {message}\n")
    return "".join(lines).encode()


SCRAPS = [
    *(b'"', b"'", b",", b";", b"\t", b"\n", b"\r\n", b"\r", b"\0", b"\1\2", b"\\", b"\xff", b" "),
    *(b"{", b"}", b"[", b"]", b"(", b")", b":", b"-", b".", b"0", b"00", b"e+", b"\xef\xbb\xbf"),
    *(b"9" * 19, b"9" * 40, b"0." + b"0" * 25, b"-9223372036854775808", b"ffffffffffffffff"),
    *(b"9999-12-31 23:59:60.999999999", b"0001-01-01", b"2023-02-30", b"Feb 29", b"12:00 AM"),
    *(b"1,234,567.80", b"1.234,5", b"INSERT INTO t VALUES(", b"," * 300, b"x" * 300),
]


def damaged(data, draw, count):
    """With pieces cut, doubled and put in, and a start and an end in mid-row."""
    data = bytearray(data[draw.randrange(99) : len(data) - draw.randrange(99)])
    for _ in range(count):
        at, size = draw.randrange(len(data)), int(60 * draw.random() ** 4)
        data[at : at + size] = draw.choice([b"", 2 * data[at : at + size], *SCRAPS])
    return bytes(data)


NUMERALS = [
    "{}",
    "{:.2f}",
    "{:,.1f}",
    "{:+09.3f}",
    "{:.15g}",
    "{:e}",
    "{:.18e}",
    "{:.17g}",
    "{:f}",
    "{:.25f}",
    "${:,.0f}",
    "{:.0f}",
    "{:12.4f} kg",
]
TIMES = [
    "%Y-%m-%d",
    "%d.%m.%y %H:%M:%S",
    "%m/%d/%Y %I:%M %p",
    "%a %b %d %H:%M:%S %Y",
    "%H%M%S",
    "%Y-%m-%dT%H:%M:%S.%fZ",
]


def odd_columns(draw):
    """Columns of any size and style, in which a few values have another style."""

    def column(count):
        scale, step = (
            10.0 ** draw.randint(-9, 20) / draw.choice([1, 1, 7, 360]),
            draw.choice([1, 1, 3, 1000]),
        )
        span, is_single = draw.choice([9, 10**4, 10**9]), draw.random() < 0.3
        styles = draw.sample(NUMERALS + TIMES + ["{:x}", "0x{:08X}", "{:d}"], 2)
        for _ in range(count):
            style, number = styles[draw.random() < 0.1], step * draw.randint(-span, span)
            if style in TIMES:
                yield (START + timedelta(seconds=number % 10**11 / step)).strftime(style)
            elif is_single:
                yield style.format(array("f", [number * scale])[0]) if style in NUMERALS else ""
            else:
                yield style.format(number * scale if style in NUMERALS else int(number * scale))

    count = draw.choice([9, 70, 300])
    return as_csv(zip(*(column(count) for _ in range(4)), strict=True), delimiter="\t")
