"""Fills the table of the digits of each number below 10,000."""

cdef uint32_t _number
for _number in range(10000):
    FOUR_DIGITS[_number] = (
        _number // 1000 | _number // 100 % 10 << 8 | _number // 10 % 10 << 16 | _number % 10 << 24
    )
