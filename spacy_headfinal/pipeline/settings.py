"""Changes run-time settings on the parts of a loaded pipeline that are ours."""

from typing import Any

from spacy.language import Language


def configure(nlp: Language, **settings: Any) -> None:
    """Each setting goes to whichever of the tokenizer and the components has it."""
    for part in (nlp.tokenizer, *(pipe for _, pipe in nlp.pipeline)):
        if type(part).__module__.startswith(__package__):
            for name, value in settings.items():
                if hasattr(part, name):
                    setattr(part, name, value)
