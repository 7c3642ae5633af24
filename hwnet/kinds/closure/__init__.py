"""Contexts and rule sets, whose cores compute a closure."""
