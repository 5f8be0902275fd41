"""What the two components of Ushiku et al. share: a Ranker in place of a Thinc model."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any, Self

from spacy.pipeline import Pipe
from spacy.training import Example, validate_examples

from .. import stored
from ..files import write_bytes
from ..words.ranker import Ranker

FORMAT_VERSION = 1
MODEL_FILE = "model"


class LinearPipe(Pipe):
    """It has its own optimiser, so `update` ignores spaCy's and learns at once."""

    kind: str  # names the stored format
    stored_fields: tuple[str, ...]
    name: str
    ranker: Ranker

    def learn(self, example: Example) -> float:
        raise NotImplementedError

    def update(
        self, examples: Iterable[Example], *, losses: dict[str, float] | None = None, **_: Any
    ) -> dict[str, float]:
        examples = list(examples)
        validate_examples(examples, f"{type(self).__name__}.update")
        losses = {} if losses is None else losses
        losses[self.name] = losses.get(self.name, 0.0) + sum(map(self.learn, examples))
        return losses

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        fields = {name: getattr(self, name) for name in self.stored_fields}
        return stored.pack(self.kind, FORMAT_VERSION, {**self.ranker.dump(), **fields})

    def from_bytes(
        self, data: bytes, *, exclude: Iterable[str] = (), source: object = "the data"
    ) -> Self:
        content = stored.unpack(data, self.kind, FORMAT_VERSION, source)
        self.ranker.restore(content)
        for name in self.stored_fields:
            setattr(self, name, content[name])
        return self

    def to_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> None:
        write_bytes(Path(path, MODEL_FILE), self.to_bytes())

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> Self:
        file = Path(path, MODEL_FILE)
        return self.from_bytes(file.read_bytes(), source=file)
