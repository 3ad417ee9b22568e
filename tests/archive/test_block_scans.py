import random
import zlib

import pytest

from lsazip._core.runtime.checksum import crc32
from lsazip._core.runtime.line_ends import count_line_ends


@pytest.mark.parametrize("size", [0, 1, 8191, 8192, 8193, 8255, 8256, 100_001])
def test_the_checksum_is_that_of_zlib(size):
    draw = random.Random(size)
    data, check = draw.randbytes(size + 3), draw.getrandbits(32)
    assert crc32(data[3:]) == zlib.crc32(data[3:])
    assert crc32(memoryview(data)[3:], check) == zlib.crc32(data[3:], check)


@pytest.mark.parametrize("size", [0, 1, 239, 240, 241, 100_001])
def test_line_ends_are_counted(size):
    data = random.Random(size).randbytes(size)
    assert count_line_ends(data) == data.count(b"\n")
    assert count_line_ends(b"\n" * size) == size
