"""Judging diagrams, repairs and joined models against the constraints by definition."""
