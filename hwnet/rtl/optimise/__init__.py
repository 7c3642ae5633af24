"""Smaller logic for the same function, with four-input LUTs in mind."""
