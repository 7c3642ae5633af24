import pytest


@pytest.fixture
def auto_avoids_the_kernel(monkeypatch):
    """As in a fresh process, so that "auto" and "fast" are two methods that check each other."""
    monkeypatch.setattr("hwnet.kinds.closure.analysis.lattice._kernel_is_loaded", lambda: False)
