"""Checking the files in a build folder against its source, with no code of the compiler."""
