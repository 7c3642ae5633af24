import pytest

from hwnet import formats
from hwnet.errors import InputError


@pytest.fixture
def saved(tmp_path):
    """Saves text or bytes under a name, and gives the path."""

    def save(name, content):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save


@pytest.fixture
def read(saved):
    return lambda name, content, **options: formats.read(saved(name, content), **options)


@pytest.fixture
def refusal(read):
    """The error that reading gives, which must be one line that names the file."""

    def refuse(name, content, **options):
        with pytest.raises(InputError) as caught:
            read(name, content, **options)
        assert name in str(caught.value)
        assert "\n" not in str(caught.value)
        return caught.value

    return refuse
