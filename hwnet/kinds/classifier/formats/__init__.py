"""A classifier's own file, and the files of its rows."""
