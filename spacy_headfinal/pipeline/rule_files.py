"""A grammar: the text of a rule file, which is what gets stored, and its compiled form."""

from pathlib import Path

from .. import ja
from ..files import read_lines
from ..grammar.matcher import Matcher, levels
from ..grammar.syntax import Language, parse_rules
from ..ja import characters, tags

GRAMMAR_FILE = "grammar.rules"
_JAPANESE = Language(
    {
        "tag": {level for tag in tags.TAGS for level in levels(tag)},
        "form": {level for form in tags.FORMS for level in levels(form)},
    },
    characters.fold_word,
)


class Grammar:
    def __init__(self, text: str, source: str = "the stored grammar") -> None:
        self.text = text
        self.matcher = Matcher(parse_rules(text, source, _JAPANESE))

    @classmethod
    def from_file(cls, path: str | Path | None) -> "Grammar":
        """The built-in grammar if `path` is None."""
        path = ja.GRAMMAR if path is None else path
        return cls("".join(read_lines(path)), str(path))

    def __reduce__(self) -> tuple[type, tuple[str]]:
        return Grammar, (self.text,)
