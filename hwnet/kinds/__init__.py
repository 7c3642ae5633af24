"""The kinds of source: a folder for each, and one table of them in `registry.py`."""
