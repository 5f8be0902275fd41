"""Japanese words, bunsetsu and Universal Dependencies trees for spaCy."""

# Else `inspect.signature` would look up the names that are imported only for type checkers.
from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

from .garbage import collection_paused

if TYPE_CHECKING:
    from collections.abc import Callable, Sequence

    from spacy.language import Language
    from spacy.tokens import Doc, Span

    from .formats.arcs import Arc
    from .formats.explanation import Explanations

    type Paths = str | Path | Sequence[str | Path]

__version__ = "0.1.9"


@collection_paused()
def load(
    *,
    hard_wrapped: bool = False,
    probabilities: bool = False,
    config: dict[str, Any] | None = None,
    **options: Any,
) -> Language:
    """The bundled pipeline: our tokenizer and `headfinal_parser`.

    With `hard_wrapped`, only a blank line ends a sentence. With `probabilities`, each bunsetsu's
    head word gets `._.head_probability`. `config` and the other options
    (`vocab`, `disable`, `enable`, `exclude`) are those of `spacy.load`.
    """
    from spacy import util
    from spacy.lang.ja import Japanese

    from . import registry  # noqa: F401

    settings = util.Config(
        {
            "nlp": {
                "lang": "ja",
                "pipeline": ["headfinal_parser"],
                "after_creation": {"@callbacks": "headfinal.Batching.v1"},
                "tokenizer": {
                    "@tokenizers": "headfinal.Tokenizer.v1",
                    "hard_wrapped": hard_wrapped,
                },
            },
            "components": {
                "headfinal_parser": {
                    "factory": "headfinal_parser",
                    "probabilities": probabilities,
                    "hard_wrapped": hard_wrapped,
                }
            },
        }
    )
    overrides = util.dot_to_dict(util.dict_to_dot(config or {}))
    meta = {"name": "headfinal", "version": __version__, "license": "CC BY-SA 4.0"}
    return Japanese.from_config(settings.merge(overrides), meta=meta, **options)


def arcs(doc: Doc) -> list[Arc]:
    """One row for each arc between two bunsetsu of a parsed Doc."""
    from .formats.arcs import arcs

    return arcs(doc)


def render(words: Doc | Span) -> str:
    """The bunsetsu tree of each sentence as SVG, which a notebook shows as a picture."""
    from .formats.picture import render

    return render(words)


def explain(nlp: Language, text: str | Doc, *, best: int = 1) -> Explanations:
    """For each sentence: each bunsetsu's options, and the `best` most probable trees."""
    from .formats.explanation import Explanations
    from .pipeline.explain import explain

    return Explanations(explain(nlp, text, best=best))


def adapt(
    output: str | Path | None = None,
    *,
    model: Language | str | Path | None = None,
    words: Paths = (),
    segmented: Paths = (),
    tagged: Paths = (),
    trees: Paths = (),
    dev: str | Path | None = None,
    encoding: str = "utf-8",
    report: Callable[[str], None] = print,
) -> Language:
    """Adapt the bundled pipeline, or `model`, to the resources in the named files.

    A `model` that is already loaded is changed in place. The result is saved in `output`, if
    that is given. With `dev`, each step's score is reported before and after.
    """
    import spacy

    from .adaptation.adapt import adapt_from_files

    nlp = load() if model is None else spacy.load(model) if isinstance(model, str | Path) else model
    named = {"words": words, "segmented": segmented, "tagged": tagged, "trees": trees}
    paths = {
        kind: [str(p) for p in ([files] if isinstance(files, str | Path) else files)]
        for kind, files in named.items()
    }
    adapt_from_files(
        nlp, paths, Path(output) if output else None, str(dev) if dev else None, encoding, report
    )
    return nlp
