"""Limits on the shape of text files, beside those of `hwnet.limits` on what they describe."""

from hwnet.limits import Limit

LINES = Limit(20_000_000, "lines")
