"""No analysis writes over a file that it reads, under whatever name."""

import os
import shutil

import pytest

import hwnet


@pytest.mark.parametrize("link", [os.link, os.symlink])
@pytest.mark.parametrize(
    ("command", "example", "flag", "out"),
    [
        ("lattice", "shapes.cxt", "-o", "out.csv"),
        ("implications", "shapes.cxt", "-o", "out.csv"),
        ("antichain", "shapes.cxt", "-o", "out.sllp"),
        ("show", "pumps.sllp", "--plot", "out.svg"),
    ],
)
def test_a_command(cli, examples, tmp_path, link, command, example, flag, out):
    source = shutil.copy(examples / example, tmp_path)
    link(source, tmp_path / out)
    outcome = cli(command, source, flag, tmp_path / out)
    assert outcome.status == 2 and "would replace an input" in outcome.err
    assert (tmp_path / example).read_bytes() == (examples / example).read_bytes()


def test_implications_in_python(tmp_path):
    path = tmp_path / "a.csv"
    path.write_text(text := ",a,b\ng,1,1\nh,0,1\n")
    with pytest.raises(hwnet.InputError, match="would replace an input"):
        hwnet.implications(path, path)
    assert path.read_text() == text
