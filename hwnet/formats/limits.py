"""Limits on the shape of text files, beside those of `hwnet.limits` on what they describe."""

from hwnet.limits import Limit

LINES = Limit(20_000_000, "lines")
TABLE_CELLS = Limit(100_000_000, "cells of a many-valued table")
