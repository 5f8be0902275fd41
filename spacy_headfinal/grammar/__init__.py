"""Rule files, and the candidate heads that they license."""
