"""What holds for tests and docstrings alike. The tests' own fixtures are in tests/conftest.py."""

import os
import shutil
from pathlib import Path

import pytest


@pytest.fixture(autouse=True)
def _examples_run_in_a_scratch_folder(request):
    """It has the clone's `examples/`, so that an example can read those and write anything."""
    if isinstance(request.node, pytest.DoctestItem):
        folder = request.getfixturevalue("tmp_path")
        shutil.copytree(Path(__file__).parent / "examples", folder / "examples")
        request.getfixturevalue("monkeypatch").chdir(folder)


def _without_a_skip_in_ci(report):
    if report.skipped and os.environ.get("CI"):
        report.outcome, report.longrepr = "failed", f"nothing is skipped in CI: {report.longrepr}"
        vars(report).pop("wasxfail", None)
    return report


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_runtest_makereport():
    return _without_a_skip_in_ci((yield))


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_make_collect_report():
    return _without_a_skip_in_ci((yield))
