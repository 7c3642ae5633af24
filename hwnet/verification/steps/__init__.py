"""Judging clocked programs, whose cores take steps and remember."""
