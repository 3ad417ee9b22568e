"""The layout bits of each token, from what the aligner found."""

from libc.stdint cimport uint8_t, uint32_t

from ..runtime.string_table cimport StringTable


def refund(double n_tokens, double n_unseen, double spent, double shared_bits):
    return unseen_refund(n_tokens, n_unseen, spent, shared_bits)


def price_layout(
    const float[::1] spacing not None,
    bint lowercase,
    list words not None,
    const uint8_t[::1] clings not None,
    list gaps not None,
    const double[::1] spelled_gaps not None,
    const uint32_t[::1] ids not None,
    const uint32_t[::1] gap_of not None,
    const uint8_t[::1] cases not None,
    const uint8_t[::1] has_space not None,
    double[::1] bits not None,
):
    """Fill `bits`. The last of `words` ends a record. `spelled_gaps` has the bits of each gap that
    is not white space, and 0 for the others. A token that `has_space` starts at one.
    """
    cdef StringTable spellings = StringTable(), spaces = StringTable()
    cdef RecordLayout record
    cdef LayoutToken token
    cdef size_t n = ids.shape[0], end = len(words) - 1, first = 0, i = 0, size
    cdef bint is_known = False  # a record is read twice: its flags decide what each token pays
    cdef double paid = 0
    cdef bytes string
    for string in words:
        spellings.append(string or b"\0", len(string) or 1)
    for string in gaps:
        spaces.append(string, len(string))
    record.spacing, record.folds_case, record.expects_cases = &spacing[0], True, lowercase
    start_record(&record)
    with nogil:
        while i < n:
            token.word, token.size = spellings.spelling(ids[i]), spellings.size_of(ids[i])
            token.case, token.clings, token.is_end = cases[i], clings[ids[i]], ids[i] == end
            size = spaces.size_of(gap_of[i])
            token.gap = gap_kind(size, size and spaces.spelling(gap_of[i])[0] == c" ")
            token.gap_bits = spelled_gaps[gap_of[i]] or blank_bits(size)
            if i == first and token.gap != OTHER and not (token.clings or has_space[i]):
                token.gap ^= SWAPPED  # no space starts a record
            add_token(&record, &token)
            if is_known:
                bits[i] = layout_bits(&record) - paid
                paid += bits[i]
            i += 1
            if token.is_end or i == n:
                if is_known:
                    first, is_known = i, False
                    start_record(&record)
                else:
                    i, is_known, paid, record.tail = first, True, 0, -1
                    record.always = record.if_swapped = record.if_cased = 0
