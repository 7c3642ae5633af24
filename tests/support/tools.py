"""Outside programs, which the Makefile lists and `make test` installs where it can."""

import shutil

import pytest


def missing(reason):
    """In CI, the conftest.py at the root makes this a failure."""
    pytest.skip(reason)


def program(name):
    """Its path."""
    return shutil.which(name) or missing(
        f"{name} is missing; is it in the Makefile's TEST_PROGRAMS?"
    )
