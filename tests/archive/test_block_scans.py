import random
import zlib

import pytest

from lsazip._core.runtime.checksum import crc32


@pytest.mark.parametrize("size", [0, 1, 8191, 8192, 8193, 8255, 8256, 100_001])
def test_it_is_the_checksum_of_zlib(size):
    draw = random.Random(size)
    data, check = draw.randbytes(size + 3), draw.getrandbits(32)
    assert crc32(data[3:]) == zlib.crc32(data[3:])
    assert crc32(memoryview(data)[3:], check) == zlib.crc32(data[3:], check)
