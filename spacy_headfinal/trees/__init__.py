"""Sentences, bunsetsu, the tree search, and the way to and from word-level trees."""
