import pytest
from threadpoolctl import threadpool_limits

import tests.kinds.classifier.trees.models  # noqa: F401 (loads the libraries whose threads are limited)


@pytest.fixture(autouse=True, scope="module")
def one_thread():
    """OpenMP's threads spin while they wait, which costs far more than these small models."""
    with threadpool_limits(1):
        yield
