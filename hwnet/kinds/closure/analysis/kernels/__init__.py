"""The compiled lattice method. Importing its modules loads numba, so do it only for large work."""
