"""The files that hold contexts and rules, a module for each format."""
