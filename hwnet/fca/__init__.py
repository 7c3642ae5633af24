"""Formal concept analysis: contexts, rules, closure by definition, lattices and bases."""
