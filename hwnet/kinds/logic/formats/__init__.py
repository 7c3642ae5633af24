"""The text of a program or a decision table, and the source that it makes."""
