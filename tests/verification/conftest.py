import re

import pytest

import hwnet


@pytest.fixture
def build(tmp_path):
    """Builds `core.v`, and then makes each edit, a pattern and its replacement, once in it."""

    def build(source, *edits, **options):
        folder = hwnet.build(source, tmp_path / "out", name="core", verify=False, **options).path
        text = (folder / "core.v").read_text()
        for pattern, replacement in edits:
            text, count = re.subn(pattern, replacement, text, count=1)
            assert count, f"{pattern} is not in the Verilog"
        (folder / "core.v").write_text(text)
        return folder

    return build
