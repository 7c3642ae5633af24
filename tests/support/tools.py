"""Outside tools that `make test` does not install."""

import os

import pytest


def missing(reason):
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)
