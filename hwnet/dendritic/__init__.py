"""The dendritic classifier: the SLLP by definition, its quantiser and its trainers."""
