"""Chooses the instruction set for every module's vector kernels."""

cdef dict SETS = {"plain": PLAIN, "sse2": SSE2, "avx2": AVX2, "avx512-vnni": VNNI, "neon": NEON}
KERNELS = tuple([name for name in SETS if can_run(SETS[name])])  # the fastest comes last
cdef InstructionSet chosen = SETS[KERNELS[len(KERNELS) - 1]]


cdef InstructionSet instruction_set() noexcept nogil:
    return chosen


def use_kernel(name):
    """Switch to one of KERNELS, to check or to time it. They all give the same bits."""
    global chosen
    if name not in KERNELS:
        raise ValueError(f"this processor has no kernel {name!r}")
    chosen = SETS[name]
