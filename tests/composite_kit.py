"""Generated data of the kinds that `composite` cuts up or respells."""

import io
import json
import random
import tarfile

import table_kit
from english_kit import STORY

COMPLEMENT = bytes.maketrans(b"ACGT", b"TGCA")
CYRILLIC = str.maketrans("abcdefghijklmnopqrstuvwxyzT", "абцдефгхийклмнопярстувшжызТ")


def story(size, seed=0):
    """English words, which often follow each other as they do in the story."""
    draw, words, taken = random.Random(seed), STORY.split(" "), []
    for _ in range(size // 15 + 1):
        at = draw.randrange(len(words))
        taken += words[at : at + 4]
    return " ".join(taken)[:size]


def cyrillic(size, seed=0):
    return story(size, seed).translate(CYRILLIC)


def documents(text, **options):
    """JSON lines, each with many lines of `text`."""
    pieces = (text[at : at + 2000] for at in range(0, len(text), 2000))
    return "".join(json.dumps({"text": piece}, **options) + "\n" for piece in pieces).encode()


def genome(size, seed=0):
    return bytes(random.Random(seed).choices(b"ACGT", k=size))


def fasta(size, seed=0):
    """With repeats in lower case, and a gap."""
    bases = genome(size // 2, seed)
    bases += b"N" * 70 + bases[: size // 4].lower() + b"R" + bases[::-2]
    return b">chr1 test\n" + b"".join(bases[at : at + 60] + b"\n" for at in range(0, size, 60))


def fastq(n_reads, seed=0, genome_size=2000, length=80, repeats_names=False):
    """Reads of either strand, with some errors."""
    draw, source, lines = random.Random(seed), genome(genome_size, seed), []
    for number in range(n_reads):
        at = draw.randrange(genome_size - length)
        read = bytearray(source[at : at + length - draw.choice([0, 0, 0, 1, 17])])
        read[draw.randrange(len(read))] = draw.choice(b"ACGTN")
        if draw.random() < 0.5:
            read = read.translate(COMPLEMENT)[::-1]
        scores = bytes(draw.choices(b"JFA<-@+", [30, 8, 4, 2, 2, 1, 1], k=len(read)))
        name = b"run7:%d:%d length=%d" % (number // 50, 9 * number, len(read))
        lines += b"@" + name, read, b"+" + name * repeats_names, scores
    return b"\n".join(lines) + b"\n"


def markup(size, seed=0):
    draw, words = random.Random(seed), STORY.split()
    forms = ['<td class="name">{}</td>', '<a href="/wiki/{}" rel="next">see</a>\n', "<b>{}</b> "]
    pieces = (draw.choice(forms).format(draw.choice(words)) for _ in range(size // 12))
    return "".join(pieces).encode()[:size]


def unlike_files(scale=1):
    return [
        table_kit.as_csv(table_kit.orders(300 * scale)),
        story(16_000 * scale).encode(),
        fastq(90 * scale),
        random.Random(0).randbytes(12_000 * scale),
        table_kit.log(200 * scale),
    ]


def tar(files):
    with tarfile.open(fileobj=(out := io.BytesIO()), mode="w") as archive:
        for number, data in enumerate(files):
            info = tarfile.TarInfo(f"file{number}")
            info.size = len(data)
            archive.addfile(info, io.BytesIO(data))
    return out.getvalue()


def samples():
    """Between them they reach every method."""
    upper = json.dumps(story(3000) + "é文😀" * 40).replace("\\n", " ").upper().replace("\\U", "\\u")
    table = table_kit.as_csv(table_kit.orders(400))
    return {
        "utf-16-le": story(3000).encode("utf-16-le") + b"!",
        "utf-16-be": ("\ufeff" + story(3000) + "😀\ud800").encode("utf-16-be", "surrogatepass"),
        "escapes": documents(cyrillic(9000) + "😀\udc00") + b"\xe9\xff",
        "upper-escapes": upper.encode(),
        "copies": table + b"again\n" + table,
        "fastq": fastq(120, repeats_names=True).replace(b"\n", b"\r\n"),
        "fasta": fasta(6000),
        "parts": tar(unlike_files()),
    }
