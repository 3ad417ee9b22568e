from ...mixing.bit_coder cimport BitCoder
from ...runtime.buffer cimport Buffer
from .plan cimport Plan
from .words cimport FieldSpeller


# Code a plan in either direction, and check it. A decoder's starts empty. The speller that comes
# back has seen the patterns and templates. `spelled` is as for FieldSpeller.
cdef FieldSpeller code_plan(BitCoder coder, Plan plan, Buffer spelled)
