"""Helpers for the names that users type."""

import difflib
from collections.abc import Iterable


def levels(name: str) -> list[str]:
    """`a-b-c` gives `a`, `a-b` and `a-b-c`: the names by which one may ask for it."""
    parts = name.split("-")
    return ["-".join(parts[:count]) for count in range(1, len(parts) + 1)]


def nearest(name: str, valid: Iterable[str]) -> str:
    return difflib.get_close_matches(name[:100], sorted(valid), n=1, cutoff=0)[0]
