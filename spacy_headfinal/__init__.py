"""Japanese words, bunsetsu and Universal Dependencies trees for spaCy."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from spacy.language import Language
    from spacy.tokens import Doc, Span

    from .formats.arcs import Arc
    from .formats.explanation import Explanations

__version__ = "0.1.0"


def load(
    *,
    hard_wrapped: bool = False,
    probabilities: bool = False,
    config: dict[str, Any] | None = None,
    **options: Any,
) -> "Language":
    """The bundled pipeline: our tokenizer and `headfinal_parser`.

    With `hard_wrapped`, only a blank line ends a sentence. With `probabilities`, each bunsetsu's
    head word gets `._.head_probability`. `config` and the other options
    (`vocab`, `disable`, `enable`, `exclude`) are those of `spacy.load`.
    """
    from spacy import util

    from . import registry  # noqa: F401

    settings = util.Config(
        {
            "nlp": {
                "lang": "ja",
                "pipeline": ["headfinal_parser"],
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
    return util.load_model_from_config(
        settings.merge(overrides), meta=meta, auto_fill=True, **options
    )


def arcs(doc: "Doc") -> list["Arc"]:
    """One row for each arc between two bunsetsu of a parsed Doc."""
    from .formats.arcs import arcs

    return arcs(doc)


def render(words: "Doc | Span") -> str:
    """The bunsetsu tree of each sentence as SVG, which a notebook shows as a picture."""
    from .formats.picture import render

    return render(words)


def explain(nlp: "Language", text: "str | Doc", *, best: int = 1) -> "Explanations":
    """For each sentence: each bunsetsu's options, and the `best` most probable trees."""
    from .formats.explanation import Explanations
    from .pipeline.explain import explain

    return Explanations(explain(nlp, text, best=best))
