"""What every other package stands on: errors, limits, files, and the types and ports of a core."""
