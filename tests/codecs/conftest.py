import pytest

from lsazip._core.mixing import kernels


@pytest.fixture
def each_kernel():
    """An iterator that switches to each kernel that this processor has."""
    assert kernels.KERNELS[0] == "plain"
    yield map(kernels.use_kernel, kernels.KERNELS)
    kernels.use_kernel(kernels.KERNELS[-1])
