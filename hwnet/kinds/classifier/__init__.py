"""Dendritic classifiers: trained here, or made from the trees of other libraries."""
