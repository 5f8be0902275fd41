"""The Thinc layers of the classifier."""
