"""The settings of our components. docs/api.md describes each."""

from dataclasses import dataclass
from typing import Any

from spacy.language import Language

BUNDLED = "bundled"


@dataclass
class Settings:
    weights: str | None = BUNDLED
    grammar: str | None = None
    rules: str | None = None
    hard_wrapped: bool = False
    probabilities: bool = False
    three_candidates: bool = False
    beam_width: int = 0
    learn_rate_scale: float = 1.0

    def __post_init__(self) -> None:
        if self.beam_width < 0:
            raise ValueError(f"beam_width is 0 for exact search, or more; not {self.beam_width}")


def configure(nlp: Language, **values: Any) -> None:
    """Change settings for this run, on whichever of the tokenizer and the components has them."""
    parts = [getattr(pipe, "settings", None) for _, pipe in nlp.pipeline]
    for holder in (nlp.tokenizer, *(part for part in parts if isinstance(part, Settings))):
        for name, value in values.items():
            if hasattr(holder, name):
                setattr(holder, name, value)
