"""LEB128: a whole number in groups of seven bits, lowest first."""

from lsazip.errors import DamagedError

_MAX_BYTES = 9


def pack_varint(value: int) -> bytes:
    groups = [value >> shift & 0x7F for shift in range(0, max(value.bit_length(), 1), 7)]
    return bytes([group | 0x80 for group in groups[:-1]] + groups[-1:])


def unpack_varint(data: bytes | memoryview, start: int) -> tuple[int, int]:
    """The number at `start`, and the position after it."""
    value = 0
    for place, byte in enumerate(data[start : start + _MAX_BYTES]):
        value |= (byte & 0x7F) << 7 * place
        if byte < 0x80:
            return value, start + place + 1
    raise DamagedError("a length is damaged or cut short")
