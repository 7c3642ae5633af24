"""Outputs respect what is already there."""

import stat

import pytest

import hwnet
from hwnet.base.files import refuse_overwriting

CONTEXT = hwnet.Context([[1, 0]], ["owl"], ["bird", "fish"])


def test_a_read_only_output_is_refused(tmp_path):
    out = tmp_path / "a.cxt"
    out.write_text("mine")
    out.chmod(0o444)
    with pytest.raises(hwnet.InputError, match="read-only"):
        hwnet.write(CONTEXT, out)
    assert out.read_text() == "mine"


def test_an_output_keeps_its_mode(tmp_path):
    out = tmp_path / "a.cxt"
    out.write_text("old")
    out.chmod(0o600)
    hwnet.write(CONTEXT, out)
    assert stat.S_IMODE(out.stat().st_mode) == 0o600 and "owl" in out.read_text()


@pytest.mark.parametrize("link", ["symlink_to", "hardlink_to"])
def test_an_output_that_is_a_link_stays_one(tmp_path, link):
    real, out = tmp_path / "real.cxt", tmp_path / "link.cxt"
    real.write_text("old")
    getattr(out, link)(real)
    hwnet.write(CONTEXT, out)
    assert out.samefile(real) and "owl" in real.read_text()


def test_an_input_is_known_under_another_name(tmp_path):
    source, link = tmp_path / "a.cxt", tmp_path / "b.cxt"
    source.write_text("mine")
    link.symlink_to(source)
    refuse_overwriting(tmp_path / "c.cxt", source, CONTEXT, None)
    with pytest.raises(hwnet.InputError, match="would replace an input"):
        refuse_overwriting(link, CONTEXT, source)
