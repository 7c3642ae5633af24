"""Formal concept analysis: lattices, bases, measures and diagrams."""
