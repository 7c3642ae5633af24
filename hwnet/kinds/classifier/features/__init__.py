"""A table's columns as the features and labels of a classifier."""
