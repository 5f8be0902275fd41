"""Work that is done once for each word type."""

import threading
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from .arrays import Array, in_place

# A cache that has grown past this keeps the share of it that it has used most.
MAX_WORD_TYPES = 40_000
_KEPT_SHARE = 0.8
_KEY, _USES = range(2)
_EMPTY = -1

# Given the positions of some keys, the values for each of them, a column at a time.
type Describe = Callable[[Array], Sequence[Any]]


class TypeCache:
    """Columns with a row for each 64-bit key. Keys must be hashes: their top bits pick a slot.

    Arrays taken from `columns` stay right for the numbers given out before they were taken.
    Only `values` is safe to call from several threads.
    """

    def __init__(self, *columns: DTypeLike, pinned: int = 0) -> None:
        """A column's type may have a shape, as `(np.int32, (4,))`. The first `pinned` rows stay."""
        self._types, self._pinned = columns, pinned
        self._lock = threading.Lock()
        self.columns = [np.empty(0, dtype) for dtype in columns]
        self.size = 0
        self._index(np.empty((0, 2), np.uint64), 0)

    def values(self, keys: Array, describe: Describe) -> list[Array]:
        """Each column's value for each key."""
        with self._lock:
            self.trim()
            numbers = self.numbers(keys, describe)
            return [column.take(numbers, 0) for column in self.columns]

    def numbers(self, keys: Array, describe: Describe) -> Array:
        """The row of each key, which holds until `trim`."""
        size = self.size
        if size + len(keys) > len(self._records):
            self._index(self._records[:size], size + len(keys))
        numbers, new = np.empty(len(keys), np.int64), np.empty(len(keys), np.int64)
        try:
            if count := _number(numbers, new, self._slots, self._records, size, keys):
                self._extend(describe(new[:count]), size + count)
        except BaseException:  # such as an interrupt, which must not leave keys without rows
            self._index(self._records[:size], size)
            raise
        return numbers

    def trim(self) -> None:
        if self.size > MAX_WORD_TYPES:
            by_use = self._records[self._pinned : self.size, _USES].argsort(kind="stable")
            most_used = np.sort(by_use[-int(_KEPT_SHARE * MAX_WORD_TYPES) :]) + self._pinned
            kept = np.concatenate((np.arange(self._pinned), most_used))
            records = self._records[kept]
            records[:, _USES] -= records[:, _USES] // 4  # so as to follow a change of subject
            self.columns = [column[kept] for column in self.columns]
            self._index(records, MAX_WORD_TYPES)

    def _extend(self, values: Sequence[Any], size: int) -> None:
        for place, (column, added) in enumerate(zip(self.columns, values, strict=True)):
            if size > len(column):
                self.columns[place] = np.empty((4 * size // 3, *column.shape[1:]), column.dtype)
                self.columns[place][: self.size] = column[: self.size]
            self.columns[place][self.size : size] = added
        self.size = size

    def _index(self, records: Array, room: int) -> None:
        capacity = 1 << max(room, len(records), 255).bit_length()
        self._records = np.zeros((capacity, 2), np.uint64)
        self._slots = np.full(2 * capacity, _EMPTY, np.int32)
        if len(records):
            unused = np.empty(len(records), np.int64)
            _number(unused, unused, self._slots, self._records, 0, records[:, _KEY].copy())
            self._records[: len(records)] = records
        self.size = len(records)

    def __reduce__(self) -> tuple[type, tuple[DTypeLike, ...]]:
        return TypeCache, self._types


@in_place
def _number(
    numbers: Array, new: Array, slots: Array, records: Array, size: int, keys: Array
) -> int:
    """Note each key's number, and where each key that gets a new one first stands. Count those."""
    count = 0
    for position in range(len(keys)):
        key = keys[position]
        slot = np.int64(key >> np.uint64(33)) & (len(slots) - 1)
        while slots[slot] != _EMPTY and records[slots[slot], _KEY] != key:
            slot = (slot + 1) & (len(slots) - 1)
        if slots[slot] == _EMPTY:
            slots[slot] = size + count
            records[size + count, _KEY] = key
            new[count] = position
            count += 1
        numbers[position] = slots[slot]
        records[slots[slot], _USES] += np.uint64(1)
    return count
