"""The public functions, a module for each job. `hwnet/__init__.py` offers them."""
