"""Contexts and rule sets, and their closure by definition."""
