"""Logic programs and decision tables."""
