import pytest

from lsazip._core.runtime import simd


@pytest.fixture
def each_kernel():
    """An iterator that switches to each kernel that this processor has."""
    assert simd.KERNELS[0] == "plain"
    yield map(simd.use_kernel, simd.KERNELS)
    simd.use_kernel(simd.KERNELS[-1])
