"""Generated texts that lead `fastest` to each of its methods."""

import array
import base64
import csv
import io
import json
import random
import string
import struct

import table_kit
from sample_kit import repetitive, varied


def measurements(count, seed=0):
    """Decimal commas, padding, dropped zeros, long numbers, clocks and gaps."""
    draw, millis, serial = random.Random(seed), 0, 10**17
    stations = {f"st{n}": draw.randrange(9000) for n in range(40)}
    for row in range(count):
        station = draw.choice(list(stations))
        millis, serial = millis + draw.randrange(90_000), serial + draw.randrange(-(10**15), 10**15)
        clock = f"{millis // 3_600_000 % 24:02}:{millis // 60_000 % 60:02}:{millis // 1000 % 60:02}"
        reading = f"{draw.gauss(0, 30):.3f}".rstrip("0").rstrip(".").replace(".", ",")
        yield ";".join(
            [
                f"2026-03-{1 + millis // 86_400_000:02} {clock},{millis % 1000:03}",
                f"{row:06}",
                station,
                str(stations[station]),
                "NA" if draw.random() < 0.02 else reading,
                str(serial),
                f"{draw.randrange(10**11) / 10**9:.9f}\n",
            ]
        )


def catalogue(count, seed=0):
    """Rows with hexadecimals, sorted keys, numerals within text, repeated fields and flags."""
    draw, code = random.Random(seed), 0x2FF0
    words = ["".join(draw.choices(string.ascii_lowercase, k=draw.randint(2, 7))) for _ in range(90)]
    keys = sorted("".join(draw.choices(string.ascii_lowercase[6:], k=3)) for _ in range(count))
    for key in keys:
        code += draw.choice([1, 1, 1, 2, 40])
        name = " ".join(draw.choices(words, k=3))
        yield [
            f"U+{code:04X}",
            key,
            name,
            f"{draw.randrange(9000) / 100:.6f}",
            draw.choice([name, name, name + ", the second"]),
            f"0x{draw.getrandbits(40):x}",
            f"${draw.randrange(10**5) / 100:.2f}",
            *draw.choice(["AB", "AC", "NN"]),
            draw.choice(["", "", "", "a note", 'a "quoted" note,\nin two lines']),
        ]


def as_csv(rows, **dialect):
    out = io.StringIO()
    csv.writer(out, **dialect).writerows(rows)
    return out.getvalue().encode()


def reads(count, seed=0, genome_size=10**6):
    """FASTQ. Its reads overlap if the genome is small."""
    draw = random.Random(seed)
    genome = "".join(draw.choices("ACGT", k=genome_size))
    for number in range(count):
        start = draw.randrange(genome_size - 100)
        qualities = "".join(draw.choices("JF<A-", [40, 5, 2, 2, 1], k=100))
        name = f"@run7:1:{1101 + number // 99}:{draw.randrange(30_000)}:{37 * number}"
        yield f"{name}\n{genome[start : start + 100]}\n+\n{qualities}\n"


def genotypes(count, seed=0):
    """A wide table whose cells have fields of their own."""
    draw = random.Random(seed)
    for row in range(count):
        depths = [draw.randrange(40) for _ in range(60)]
        cells = [
            f"0|{depth % 2}:{depth}:-{depth * 0.3:.2f}:{draw.randrange(9)}" for depth in depths
        ]
        labels = ["2", str(10_000 + 31 * row), ".", "A", "C", ".", "PASS", ".", "GT:DP:GL:GQ"]
        yield "\t".join(labels + cells) + "\n"


def reviews(count):
    lines = varied(30 * count, 900).decode(errors="ignore").replace("\0", "").splitlines()
    for number, line in enumerate(lines):
        fields = [number, number * 7919 % 100_003, number % 5, 10**9 + 77 * number, line.strip()]
        yield "\t".join(map(str, fields)) + "\n"


def polygons(count, seed=0):
    draw, x, y = random.Random(seed), 2.5, 49.1
    points = [
        [round(x := x + draw.gauss(0, 0.002), 5), round(y := y + draw.gauss(0, 0.002), 5)]
        for _ in range(count)
    ]
    return json.dumps({"coordinates": points}, separators=(",", ":")).encode()


def embeddings(count, seed=0, scale=1.0):
    """JSON lines with floats of 32 bits, which Python prints as doubles."""
    draw = random.Random(seed)
    for number in range(count):
        vector = array.array("f", [draw.gauss(0, scale) for _ in range(98)] + [0, 25])
        yield json.dumps({"id": number, "vector": vector.tolist()}) + "\n"


def requests(count, seed=0):
    """A log in which each id turns up in several places for a short while."""
    draw = random.Random(seed)
    ids = [f"{draw.getrandbits(128):032x}" for _ in range(count)]
    for n in range(count):
        request, verb = ids[n // 5 + draw.randrange(3)], draw.choice(["got", "sent", "closed"])
        yield f"10:{n // 60 % 60:02}:{n % 60:02} INFO [{request}] {verb} request {request}\n"


def mail(count, seed=0):
    """With attachments, whose lines are wrapped or not."""
    draw, text = random.Random(seed), varied(200 * count, 900).replace(b"\0", b"")
    spell = [base64.encodebytes, base64.b64encode]
    return b"\n".join(
        text[len(text) * n // count : len(text) * (n + 1) // count]
        + b"\n"
        + draw.choice(spell)(draw.randbytes(draw.randrange(9000)))
        for n in range(count)
    )


def joined(lines):
    return "".join(lines).encode()


def unlike_texts():
    """Long enough to be cut into sections."""
    return repetitive(varied(3000, 500), 300_000) + repetitive(polygons(100), 300_000)


def attachments(seed=0):
    """Runs of base64 with each kind of line end, and with none."""
    data = repetitive(random.Random(seed).randbytes(700), 6001)
    lines = base64.encodebytes(data)
    ends = [b"\n", b"\r", b"\r\n", b"\\n", b""]
    return b"".join(b'"data": "%b",\n' % lines.replace(b"\n", end) for end in ends)


def genomes(count, size, seed=0):
    """FASTA, with sequences that differ in one base of a thousand."""
    draw = random.Random(seed)
    first = draw.choices(b"ACGT", k=size)
    for number in range(count):
        bases = bytearray(first)
        for at in draw.sample(range(size), size // 1000):
            bases[at] = draw.choice(b"ACGT")
        yield f">strain {number}\n{bases.decode()}\n"


def base64_texts():
    """By name: runs in other text, and a run of noise with nothing around it."""
    alone = base64.b64encode(random.Random(0).randbytes(33_000))
    return {"base64": alone, "base64-lines": attachments()}


def samples():
    """By name. With the texts above they use every part of the format."""
    return {
        "deflated": varied(200, 100),
        "words": varied(12_000, 3000),
        "binary": b"".join(struct.pack("<IHB", n * n, n // 9, 1) for n in range(6000)),
        "table": joined(measurements(700)),
        "catalogue": as_csv(catalogue(500)),
        "log": table_kit.log(800),
        "requests": joined(requests(900)),
        "polygons": polygons(2000),
        "embeddings": joined(embeddings(30)),
        "fastq": joined(reads(700, genome_size=3000)),
        "genotypes": joined(genotypes(50)),
        "reviews": joined(reviews(300)),
    }
