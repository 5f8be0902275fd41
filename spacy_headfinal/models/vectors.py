"""Fixed word vectors, reduced and quantised to bytes."""

from typing import NamedTuple

import numpy as np
from spacy.vectors import Vectors

from .. import stored
from ..arrays import Array

FORMAT_VERSION = 1


class WordVectors(NamedTuple):
    keys: Array  # the low 32 bits of spaCy's string hashes, sorted
    rows: Array  # of `table`, for each key
    table: Array  # int8; row 0 is zero and stands for unknown words

    @classmethod
    def empty(cls) -> WordVectors:
        return cls(np.zeros(1, np.uint32), np.zeros(1, np.uint16), np.zeros((1, 1), np.int8))

    @classmethod
    def reduce(cls, vectors: Vectors, width: int) -> WordVectors:
        """Keep the principal components of a spaCy pipeline's vectors."""
        data = np.array(vectors.data, np.float64)
        data /= np.linalg.norm(data, axis=1, keepdims=True).clip(1e-9)
        data -= data.mean(axis=0)
        data = data @ np.linalg.eigh(data.T @ data)[1][:, ::-1][:, :width]
        table = np.vstack((np.zeros(data.shape[1]), data / (4 * data.std()) * 127))
        pairs = np.array(sorted(vectors.key2row.items(), key=lambda pair: pair[1]), np.uint64)
        keys, first = np.unique(pairs[:, 0].astype(np.uint32), return_index=True)
        rows = (pairs[first, 1] + 1).astype(np.min_scalar_type(len(table)))
        return cls(keys, rows, table.round().clip(-127, 127).astype(np.int8))

    def find(self, hashes: list[int]) -> Array:
        wanted = np.array(hashes, np.uint64).astype(np.uint32)
        places = self.keys.searchsorted(wanted) % len(self.keys)
        return self.rows[places] * (self.keys[places] == wanted)

    def to_bytes(self) -> bytes:
        return stored.pack("vectors", FORMAT_VERSION, self._asdict())

    @classmethod
    def from_bytes(cls, data: bytes, source: object = "the data") -> WordVectors:
        content = stored.unpack(data, "vectors", FORMAT_VERSION, source)
        return cls(*(content[name] for name in cls._fields))
