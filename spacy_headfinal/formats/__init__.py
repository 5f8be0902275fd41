"""File formats, each to or from a Doc."""
