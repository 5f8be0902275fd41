"""Keeps the garbage collector from going over and over what is being loaded."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def collection_paused() -> Iterator[None]:
    """Importing spaCy and Numba makes a great many objects, and hardly any garbage."""
    youngest, *older = gc.get_threshold()
    if youngest:  # else the pause is another's to end, perhaps another thread's
        gc.set_threshold(0)  # not `disable`, which srsly undoes
    try:
        yield
    finally:
        if youngest:
            gc.set_threshold(youngest, *older)
