"""Finding and running outside programs."""
