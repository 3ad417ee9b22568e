from .bit_coder cimport BitCoder
from .parsed_text cimport ParsedText


# Code the gaps and cases of a text whose tokens and vocabularies are known.
cdef int code_layout(BitCoder coder, ParsedText text, bint fast) except -1
