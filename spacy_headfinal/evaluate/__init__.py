"""Scores against a treebank."""
